import pytest

from bot.errors import UserError
from bot.rules.sheets.layout import Layout, Stat, changed
from bot.rulesets.codex import CODEX
from bot.rulesets.d20.sheet import SHEET as D20
from bot.rulesets.mixed import MIXED
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.pool import POOL
from bot.rulesets.skill import SKILL


@pytest.mark.parametrize(
    "text",
    [
        "CON 14, ma: 12; Level=3",
        "con 14\n\nMA : 12\r\nlevel +3\n",
        "CON 14 MA 12 level 3",
        "CON: 14 MA: 12 Level: 3",
        "- CON 14\n• MA 12\n* level 3",
        "CON 14/MA 12 and level 3",
        "CON14,MA12,level3,",
        "Constitution 14.0 | magical_aptitude 12 | lvl 3",
    ],
)
def test_entries_as_people_type_them(text):
    assert PERCENTILE.sheet.read(text) == {"CON": 14, "MA": 12, "level": 3}


def test_signs_switches_and_removal():
    assert SKILL.sheet.read("mind −2, Armored No, mind control + 1, swim: none") == {
        "mind": -2,
        "armoured": False,
        "mind control": 1,
        "swim": None,
    }
    assert POOL.sheet.read("Sixth Sense 2, Tier 2 Armour: 5") == {"Sixth Sense": 2, "Tier 2 Armour": 5}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("COM 14", "Did you mean CON"),
        ("CON", "name and one whole number"),
        ("CON high", "whole number"),
        ("CON 1.5", "whole number"),
        ("CON 14, con 15", "twice"),
        ("14", "name and one whole number"),
    ],
)
def test_what_is_unclear_is_refused(text, says):
    with pytest.raises(UserError, match=says):
        PERCENTILE.sheet.read(text)


def test_a_new_name_that_looks_misspelt_needs_quotes():
    with pytest.raises(UserError, match="Did you mean dexterity"):
        SKILL.sheet.read("dexterty 3")
    assert SKILL.sheet.read('"sport" 3') == SKILL.sheet.read("sport 3", ["sport"]) == {"sport": 3}


@pytest.mark.parametrize(
    "text",
    [
        "Reflex - 13",
        "Reflex-13",
        "Reflex–13",
        "Reflex- 13",
        "Wits 1d4",
        "Wits d4",
        "Charm 13+2",
        "spells 1 5",
        "Grit 3/5",
        "STR DEX CON 8 14 10",
        "**Skills** Stealth +6",
        "Reflex 16 (+3)",
        "Grit 3 (tired)",
        "# Grit 3",
        "Grit 13. 12",
    ],
)
def test_what_could_be_misread_as_a_new_name_is_refused(text):
    with pytest.raises(UserError):
        POOL.sheet.read(text)


def test_a_switch_can_run_on_into_the_next_entry():
    assert SKILL.sheet.read("armoured no dex 3") == {"armoured": False, "dexterity": 3}


SHEETS = [PERCENTILE.sheet, SKILL.sheet, CODEX.sheet, MIXED.sheet, POOL.sheet, D20]


@pytest.mark.parametrize("text", ["Grit 13. Charm 12.", "Grit+13 Charm 12", "Grit\uff1a13\uff0cCharm\uff1a12"])
def test_entries_of_ones_own_are_split_as_meant(text):
    assert POOL.sheet.read(text) == {"Grit": 13, "Charm": 12}


def test_several_stats_cannot_share_a_number():
    with pytest.raises(UserError, match="its own number"):
        SKILL.sheet.read("STR DEX 3")


@pytest.mark.parametrize("text", ["CON +2", "CON: −1", "CON +14", "con+2"])
def test_a_modifier_is_not_taken_for_a_score(text):
    with pytest.raises(UserError, match="the score itself"):
        CODEX.sheet.read(text)


@pytest.mark.parametrize("text", ["CON 16 (+3), STR 8 (−1)", "CON 16(+3) STR 8(-1)", "CON: 16 (+3) STR: 8 (-1)"])
def test_a_score_may_come_with_its_modifier(text):
    assert CODEX.sheet.read(text) == {"Constitution": 16, "Strength": 8}


def test_a_misspelling_of_ones_own_entry_needs_quotes():
    for attempt in (lambda: POOL.sheet.stat("Reflx", ["Reflex"]), lambda: POOL.sheet.read("Reflex 13, Reflx 14")):
        with pytest.raises(UserError, match="Did you mean Reflex"):
            attempt()
    assert POOL.sheet.read('"Reflx" 14, reflex 2', ["Reflex"]) == {"Reflx": 14, "Reflex": 2}
    assert POOL.sheet.read("Armour 2: 5, Might 1", ["Armour 1", "Fight"]) == {"Armour 2": 5, "Might": 1}


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize(
    ("text", "stats"),
    [
        ("resistant fire cold", {"resistant": "fire, cold"}),
        ("resistant fire, cold, hp 20", {"resistant": "fire, cold", "hp": 20}),
        ("Hit Points 20 resistant to Fire and Ice", {"hp": 20, "resistant": "fire, cold"}),
        ("resistant fire 5, cold 10 max hp 1,200", {"resistant": "fire 5, cold 10", "hp": 1200}),
        ("damage immunities: poison, weaknesses cold 5.", {"immune": "poison", "vulnerable": "cold 5"}),
        ("resistant fire damage immune acid damage", {"resistant": "fire", "immune": "acid"}),
        ("hp: 9 resistant: fire, poison 2 immune: acid", {"hp": 9, "resistant": "fire, poison 2", "immune": "acid"}),
        ("vulnerable: [shadow], all 3; immune none", {"vulnerable": '["shadow"], all 3', "immune": None}),
    ],
)
def test_every_sheet_has_hit_points_and_defences(sheet, text, stats):
    assert sheet.read(text) == stats
    kept = changed({}, stats)
    assert changed(sheet.defaults, sheet.read(sheet.write(kept), kept)) == sheet.defaults | kept


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("resistant fier", "Did you mean fire"),
        ("resistant fier 5", "Did you mean fire"),
        ("resistant fire, clod", "Did you mean cold"),
        ("resistent fire", "Did you mean resistant"),
        ("resistent fire 5", "Did you mean resistant"),
        ("immune fire 5", "Write: immune fire"),
        ("hp 0", "from 1 to 99,999"),
    ],
)
def test_a_wrong_defence_is_refused(sheet, text, says):
    with pytest.raises(UserError, match=says):
        sheet.read(text)


def test_house_rules_have_no_hit_points():
    assert Layout((Stat("step"),)).known("hp") is None


def test_a_type_that_could_also_be_an_entry():
    with pytest.raises(UserError, match="semicolon"):
        MIXED.sheet.read("resistant fire, poison 12")
    with pytest.raises(UserError, match="semicolon"):
        SKILL.sheet.read("resistant cold, fire lore 3")
    for text in ("resistant fire; poison 12", "resistant fire, poison: 12"):
        assert MIXED.sheet.read(text) == {"resistant": "fire", "poison": 12}
    assert PERCENTILE.sheet.read("immune fire, magic talent 5") == {"immune": "fire", "magic talent": 5}


def test_entries_that_only_sound_like_defences_stay_ones_own():
    stats = POOL.sheet.read("Resistance 5, Immune System: 3")
    assert stats == {"Resistance": 5, "Immune System": 3}
    assert changed({}, POOL.sheet.read(POOL.sheet.write(stats), stats)) == stats
    assert changed({"HP": 7}, POOL.sheet.read("hp 9", ["HP"])) == {"hp": 9}


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("proficient DEX CON", {}),
        ("proficient in con and Dexterity, STR 14", {"Strength": 14}),
        ("proficient: DEX, CON WIS save +6 prof +2", {"Wisdom save": 6, "proficiency": 2}),
        ("Fort +5 proficient DEX/CON Death/Poison 12, staves 16", {"Fortitude": 5, "Death": 12, "Spells": 16}),
    ],
)
def test_the_d20_sheet(text, more):
    assert D20.read(text) == {"proficient": "Dexterity, Constitution", **more}


@pytest.mark.parametrize("layout", [*SHEETS, PERCENTILE.house, SKILL.house, MIXED.house])
def test_the_edit_box_gives_way_to_the_example_that_it_suggests(layout):
    box, wanted = layout.write({}), layout.defaults | layout.read(layout.example)
    for text in (f"{box}\n{layout.example}", f"{layout.example}\n{box}"):
        assert changed({}, layout.read(text)) == wanted


def test_an_entry_can_be_typed_on_a_blank_line_of_the_edit_box():
    assert CODEX.sheet.read("Strength: \nhp: STR 18, DEX 12") == {"Strength": 18, "hp": None, "Dexterity": 12}


def test_the_edit_box_shows_only_the_games_in_use():
    assert D20.write({"Reflex": 7, "immune": "fire"}) == "Fortitude: \nReflex: 7\nWill: \nhp: \nimmune: fire"
    assert len(D20.write({}).splitlines()) == 9
    assert POOL.sheet.write({"Grit": 3}) == "hp: \nGrit: 3"
