import json

import pytest

from bot.errors import UserError
from bot.game.transfer.reading import read_stats
from tests.transfer.rulesets import CODEX, D20, MIXED, POOL, SKILL, read, stats

FIVE = {"Death": 10, "Wands": 14, "Paralysis": 13, "Breath": 16, "Spells": 15}
BOOKS = [
    ("Paralyzation/Poison/Death Magic", "Rod/Staff/Wand", "Petrification/Polymorph", "Breath Weapon", "Spell"),
    ("Paralyzation, Poison, or Death Magic", "Rod, Staff, or Wand", "Petrification or Polymorph", "Breath", "Spell"),
    ("Death Ray or Poison", "Magic Wands", "Paralysis or Turn to Stone", "Dragon Breath", "Rods, Staves or Spells"),
    ("Death / Poison", "Wands", "Paralysis / Petrify", "Breath Attacks", "Spells / Rods / Staves"),
]


def pasted(text, ruleset=D20):
    return read_stats(text, ruleset, [])


@pytest.mark.parametrize("names", BOOKS)
def test_old_school_saves_as_the_books_print_them(names):
    own = [name.replace(", or", " or").replace(", ", "/") for name in names]
    pairs = list(zip(names, FIVE.values(), strict=True))
    plain = ", ".join(f"{name} {number}" for name, number in pairs)
    block = "Aldo\nAC 4; hp 17; THAC0 20\n" + "\n".join(f"{name}: {number}" for name, number in pairs)
    table = "Name," + ",".join(f'"{name}"' for name in names) + "\nAldo,10,14,13,16,15"
    for ruleset, wanted in ((D20, FIVE), (MIXED, dict(zip(own, FIVE.values(), strict=True)))):
        assert pasted(plain, ruleset).changes == wanted
        assert stats(read(table, chosen=ruleset), ruleset) == {"Aldo": wanted}
        for text in (block, block.replace("\n", " "), f"**HP** 17, {plain}"):
            assert pasted(text, ruleset).changes == wanted | {"hp": 17}, text


@pytest.mark.parametrize(
    ("ruleset", "text", "changes", "named"),
    [
        (CODEX, "CON 14, AC 15, resistant fire, immune poison, vulnerable cold",
         {"Constitution": 14, "resistant": "fire", "immune": "poison", "vulnerable": "cold"}, "AC"),
        (D20, "AC 15, resistant to fire and acid immune to poison, proficient DEX CON",
         {"resistant": "fire, acid", "immune": "poison", "proficient": "Dexterity, Constitution"}, "AC"),
        (POOL, "Reflex 13, AC 15, hp 20, evasion", {"Reflex": 13, "hp": 20}, "/effect add defence:evasion"),
        (POOL, "Will Power 4, Speed Boost 2, Speed 30 ft", {"Will Power": 4, "Speed Boost": 2}, "30 ft"),
        (MIXED, "Name: Cy\nDeath Ray 9\npoison 45%\nSpells 30%", {"Death Ray": 9}, "Spells 30%"),
        (MIXED, "Name: Cy\nSaves: Death Ray 9\nSave vs. Spells 15", {"Death Ray": 9, "Spells": 15}, ""),
        (D20, "AC 15, resistant fire, evasion", {"resistant": "fire"}, "/effect add defence:evasion"),
        (D20, "Name: Cy\nSTR 9\nLucky: yes", {"Strength": 9}, "Lucky: yes"),
        (D20, "HP 30; Resistances all damage 5 (except force, or vitality; double vs. non-magical), fire 5",
         {"hp": 30, "resistant": "fire 5"}, "vitality"),
        (D20, "HP 30; Resistances cold 2, all 5 (except force, void", {"hp": 30, "resistant": "cold 2"}, "void"),
        (MIXED, "Name: Cy\nDeath/Spells: 12\nAC 4", {"Death/Spells": 12}, "AC"),
        (D20, "HP 30; Resistances all 5 except force, vitality, or spirit, fire 5",
         {"hp": 30, "resistant": "fire 5"}, "spirit"),
        (D20, "HP 30; Resistances physical 10 (except adamantine, bludgeoning), fire 5; Weaknesses silver 5",
         {"hp": 30, "resistant": "fire 5"}, "silver 5"),
        (D20, "Fort +8, HP 30, Weaknesses cold iron 5", {"Fortitude": 8, "hp": 30}, "cold iron 5"),
        (POOL, "Grit 8, HP 30, Weaknesses cold iron 5", {"Grit": 8, "hp": 30}, "cold iron 5"),
        (D20, "Fort 5 Ref 8 HP 20 Perception 6", {"Fortitude": 5, "Reflex": 8, "hp": 20}, "Perception"),
        (D20, "Fort +8 (+10 vs poison), Ref +3", {"Fortitude": 8, "Reflex": 3}, "+10 vs poison"),
        (D20, "DEX 16, prof 2, saves dex, int",
         {"Dexterity": 16, "proficiency": 2, "proficient": "Dexterity, Intelligence"}, ""),
    ],
)  # fmt: skip
def test_what_is_not_read_is_named(ruleset, text, changes, named):
    found = pasted(text, ruleset)
    assert (found.changes, found.needs_preview) == (changes, True)
    assert named in " ".join(found.left_out)


@pytest.mark.parametrize("ruleset", [CODEX, D20, MIXED, POOL, SKILL])
def test_hit_points_after_what_is_left_of_them(ruleset):
    for text in ("hp 12/20", "HP: 12/20", "Hit Points 0 / 20", "hp: 12 / 20 immune: none"):
        assert pasted(text, ruleset).changes["hp"] == 20
    assert len(pasted("DEX 14 hp 12 / 20 STR 9", ruleset).changes) == 3


@pytest.mark.parametrize(
    ("ruleset", "text", "says"),
    [
        (MIXED, "poison 45%, spells 30%", "“chance”"),
        (POOL, "Grit 45%", "plain number"),
        (D20, "Death 25%", "on a d20"),
        (D20, "hp 20/12", "not “20/12”"),
        (D20, "temp hp 5", "only the maximum"),
        (D20, "DEX 12, evasion", "/effect add defence:evasion"),
        (D20, "Perception 6", "There are:"),
        (D20, "Wands/Spells 12", "There is no"),
        (MIXED, "AC 4, hp 9, resistant fire, poison 12", "semicolon"),
    ],
)
def test_what_would_be_misread_is_refused(ruleset, text, says):
    with pytest.raises(UserError, match=says):
        pasted(text, ruleset)


@pytest.mark.parametrize(
    "text",
    [
        "Name,Wren\nAbility,Modifier,Score\nSTR,2,15\nDEX,3,17\nHP,12,/,20",
        "Name,Wren\n,Mod,Score\nSTR,2,15\nDEX,3,17\nHP,20,",
        "Character Name,Wren,Player,Dee\nAbility,Score,Modifier,Save\nStrength,15,2,2\nDexterity,17,3,3\nHP,20,,",
        "Name,Wren\nAbility,Base,Racial,Total\nSTR,13,2,15\nDEX,16,1,17\nHP,20,,",
        "Name,Wren\nSTR,2,15\nDEX,3,17\nHP,20,",
        "Name,Wren,Player,Dee\nSTR,15,2,2\nDEX,17,3,5\nHP,20,,",
        "Name,Wren,\nSTR,DEX,HP\n2,3,20\n15,17,",
        "Name,Ability scores,,Hit points,\n,STR,DEX,Now,Max\nWren,15,17,3,20",
        "Name,STR,,DEX,,HP\n,Mod,Score,Mod,Score,\nWren,2,15,3,17,20",
        ",Modifiers,,Scores,,\nName,STR,DEX,STR,DEX,HP\nWren,2,3,15,17,20",
    ],
)
def test_scores_are_told_from_modifiers(text):
    assert stats(read(text, preferred=CODEX), CODEX) == {"Wren": {"Strength": 15, "Dexterity": 17, "hp": 20}}


@pytest.mark.parametrize(
    "text",
    [
        "WIS 16, spellcasting ability Wisdom",
        "Name: Mira WIS: 16 Spellcasting Ability: WIS Class: Cleric",
        "**WIS** 16\nSpellcasting. Its spellcasting ability is Wisdom (spell save DC 14).",
        "**WIS** 16\nIt casts one spell, using Wisdom as the spellcasting ability (spell save DC 14):",
        "Name,WIS,Spellcasting ability\nMira,16,Wisdom",
    ],
)
def test_the_ability_that_casts_spells(text):
    assert pasted(text, CODEX).changes == {"Wisdom": 16, "casting stat": "Wisdom"}


def test_a_header_of_two_rows():
    reading = read("Name,Saves,Ability scores,,HP\n,DEX,STR,DEX,\nPike,2,14,10,25\nQuill,4,8,15,14\n,1,9,9,9")
    assert stats(reading) == {
        "Pike": {"Dexterity save": 2, "Strength": 14, "Dexterity": 10, "hp": 25},
        "Quill": {"Dexterity save": 4, "Strength": 8, "Dexterity": 15, "hp": 14},
    }
    assert reading.left_out == ["Row 5: It has stats but no name."]


def test_a_page_of_modifiers_gives_no_scores():
    with pytest.raises(UserError, match="looks like a modifier"):
        read("Name,Wren\nAbility,Modifier\nSTR,2\nDEX,3", chosen=CODEX)


@pytest.mark.parametrize("heading", ["Count", "Qty", "No. Appearing"])
def test_a_column_of_counts_makes_groups(heading):
    text = f"Name,{heading},Reflex\nDrone,6,4\nTurret,,1"
    reading = read(text, chosen=POOL)
    assert stats(reading, POOL) == {"Drone": {"Reflex": 4}, "Turret": {"Reflex": 1}}
    assert [each.npc_count for each in reading.characters] == [6, None]
    assert pasted(text, POOL).changes == {"Reflex": 4}


def test_a_bestiary_under_the_key_monster():
    imp = {"name": "Imp", "hp": {"average": 10}, "dex": 17, "save": {"dex": "+5"}, "conditionImmune": ["poisoned"]}
    imp["resist"] = ["cold", {"resist": ["piercing", "slashing"], "note": "in darkness", "cond": True}]
    reading = read(json.dumps({"_meta": {}, "monster": [imp], "legendaryGroup": [{"name": "Lair"}]}))
    defences = {"resistant": "cold", "condition immunities": "Poisoned"}
    assert stats(reading) == {"Imp": {"hp": 10, "Dexterity": 17, "Dexterity save": 5} | defences}
    assert "piercing, slashing, in darkness" in " ".join(reading.left_out)


@pytest.mark.parametrize(
    ("ruleset", "text", "changes"),
    [
        (D20, "16 dex, 14 con, 22 hp", {"Dexterity": 16, "Constitution": 14, "hp": 22}),
        (D20, "DEX 14, fire resistance, poison immunity", {"Dexterity": 14, "resistant": "fire", "immune": "poison"}),
        (D20, "fire resistance 5, cold resistance, hp 1,200", {"resistant": "fire 5, cold", "hp": 1200}),
        (
            D20,
            "CON 14 save +5, dex 16 (save +3)",
            {"Constitution": 14, "Constitution save": 5, "Dexterity": 16, "Dexterity save": 3},
        ),
        (D20, "prof +2, proficient in dex and int saves", {"proficiency": 2, "proficient": "Dexterity, Intelligence"}),
        (POOL, "Fire Resistance 5, cold resistance", {"Fire Resistance": 5, "resistant": "cold"}),
    ],
)
def test_a_value_may_come_before_its_name(ruleset, text, changes):
    assert pasted(text, ruleset).changes == changes


def test_hit_dice_mark_a_monster_unless_it_has_a_level():
    blocks = (
        "Orc\nAC 6 [13], HD 1 (4hp), SV D12 W13 P14 B15 S16\n\nOgre\nAC 5 [14], HD 4+1 (19hp), SV D10 W11 P12 B13 S14"
    )
    for text, are_monsters in (
        (blocks, [True, True]),
        ("Name,HD,hp\nOrc,1,4", [True]),
        ("Name,Level,HD,hp\nLia,3,3,17", [False]),
    ):
        assert [each.is_monster for each in read(text, chosen=D20).characters] == are_monsters


def test_each_abilitys_save_may_follow_it():
    reading = read("Name,DEX,Mod,Save,CON,Mod,Save\nLia,16,+3,+5,12,+1,+2", chosen=D20)
    assert stats(reading) == {"Lia": {"Dexterity": 16, "Dexterity save": 5, "Constitution": 12, "Constitution save": 2}}


def test_saves_with_no_sign_are_still_saves():
    wanted = {"Dexterity save": 5, "Constitution save": 2}
    assert pasted("Saving Throws: DEX 5, CON 2").changes == wanted
    assert stats(read("Name,Kael\nHP,24\nSaving Throws\nDEX,5\nCON,2", chosen=D20)) == {"Kael": wanted | {"hp": 24}}


@pytest.mark.parametrize(
    ("ruleset", "text", "names"),
    [
        (POOL, "Name,Body,Reflex,Grit\nWill,3,13,2\nSara,2,9,4", ["Will", "Sara"]),
        (POOL, "Name,Will,Sara,Tor\nBody,3,2,1\nReflex,13,9,4", ["Will", "Sara", "Tor"]),
        (MIXED, "Name,Poison,Dragon,Magic\nWill,13,13,12\nSara,12,9,14", ["Will", "Sara"]),
        (D20, "Name,STR,DEX,CON\nWill,10,12,14\nDex,9,9,9", ["Will", "Dex"]),
    ],
)
def test_people_may_be_called_will_and_dex(ruleset, text, names):
    assert list(stats(read(text, chosen=ruleset), ruleset)) == names


@pytest.mark.parametrize("strength", ["16 +3 +3", "6 -2 -2"])
def test_every_block_with_columns_for_modifiers_and_saves_gives_its_scores(strength):
    block = f"AC 11\nHP 58 (9d8 + 18)\nMOD SAVE MOD SAVE\nStr {strength} Dex 8 -1 +1\nCR 3"
    wanted = {"hp": 58, "Strength": int(strength.split()[0]), "Dexterity": 8, "Dexterity save": 1}
    assert stats(read(f"Mummy\n{block}\n\nGhoul\n{block}", chosen=D20)) == {"Mummy": wanted, "Ghoul": wanted}


@pytest.mark.parametrize("heading", ["DEX", "Dex", "Will"])
@pytest.mark.parametrize("names", [["Zoe", "Bjorn"], ["Al", "Bo"]])
def test_a_single_column_of_numbers_has_a_character_in_each_row(heading, names):
    assert list(stats(read(f"Name,{heading}\n{names[0]},12\n{names[1]},13", preferred=D20))) == names


@pytest.mark.parametrize("second", ["Monster", "Name"])
def test_tables_may_stand_side_by_side(second):
    reading = read(f"Name,DEX,HP,,{second},WIS,Qty\nAb,12,20,,Orc,7,3\nCy,9,8,,,,\n".encode(), preferred=D20)
    assert stats(reading) == {"Ab": {"Dexterity": 12, "hp": 20}, "Cy": {"Dexterity": 9, "hp": 8}, "Orc": {"Wisdom": 7}}
    assert [each.npc_count for each in reading.characters] == [None, None, 3]


@pytest.mark.parametrize("separator", [",", "|"])
def test_a_page_with_modifiers_above_its_scores_and_saves_below(separator):
    page = "Name,Ada\nSTR,DEX,CON\n1,3,2\n12,16,14\nSaving throws\nSTR,1\nDEX,6\nCON,2\nHP,20"
    assert stats(read(page.replace(",", separator).encode(), preferred=D20)) == {
        "Ada": {"Strength": 12, "Dexterity": 16, "Constitution": 14, "Dexterity save": 6, "hp": 20}
    }


@pytest.mark.parametrize("page", [b"Name,HP,Max HP,DEX\nAda,5,22,14", b"Name,Max HP,HP,DEX\nAda,22,5,14"])
def test_hit_points_beside_their_maximum_are_named_as_left_out(page):
    reading = read(page, preferred=D20)
    assert stats(reading)["Ada"]["hp"] == 22
    assert reading.left_out == ["A d20 sheet has no place for current HP."]


def test_what_is_left_of_hit_points_is_never_taken_for_the_most():
    reading = read(b"Name,DEX,HP,Max HP\nAa,12,0,20\nBb,13,7,", preferred=D20)
    assert stats(reading) == {"Aa": {"Dexterity": 12, "hp": 20}, "Bb": {"Dexterity": 13}}
    assert reading.left_out == ["A d20 sheet has no place for current HP."]


def test_a_dash_under_saving_throws_means_none():
    page = "Name,DEX,Saving Throws,Condition Immunities\nWight,14,Dex +5,\nRat,10,—,—"
    assert read(page.encode(), preferred=D20).left_out == []


def test_a_level_among_typed_stats_is_set_aside():
    found = pasted("level 3, dex 16, con 14, hp 24")
    assert found.changes == {"Dexterity": 16, "Constitution": 14, "hp": 24}
    assert found.left_out == ["A d20 sheet has no place for level."]


def test_a_second_table_may_have_its_names_in_another_column():
    reading = read(b"Player,Character,DEX,hp\nAnn,Cora,12,10\n\nName,Count,DEX,hp\nOrc,3,9,15", preferred=D20)
    assert [(each.name, each.npc_count) for each in reading.characters] == [("Cora", None), ("Orc", 3)]


@pytest.mark.parametrize(("heading", "no", "yes"), [("NPC", "no", "Yes"), ("NPC?", "", "✓"), ("Type", "PC", "Monster")])
def test_a_column_can_say_who_is_an_npc(heading, no, yes):
    text = f"Name,{heading},DEX\nAria,{no},14\nOgre,{yes},8\n"
    assert [each.is_monster for each in read(text, chosen=D20).characters] == [False, True]


@pytest.mark.parametrize(
    ("heading", "no", "yes"), [("save", "0", "1"), ("save", "", "x"), ("Save", "FALSE", "TRUE"), ("prof", "", "1")]
)
def test_ticks_under_saves_are_proficiencies(heading, no, yes):
    text = f"Name,STR,DEX,CON,Proficiency,STR {heading},DEX {heading},CON {heading}\nAria,10,16,14,2,{no},{yes},{yes}"
    scores = {"Strength": 10, "Dexterity": 16, "Constitution": 14, "proficiency": 2}
    assert stats(read(text, chosen=D20), D20) == {"Aria": scores | {"proficient": "Dexterity, Constitution"}}


def test_ones_and_zeros_that_the_scores_allow_are_saves():
    sheet = stats(read("Name,STR,DEX,CON,STR save,DEX save,CON save\nRat,10,12,10,0,1,1", chosen=D20), D20)["Rat"]
    assert sheet["Constitution save"] == 1
    assert "proficient" not in sheet


@pytest.mark.parametrize("joint", [" & ", " + ", " and ", "/"])
def test_a_cell_of_saves_may_join_them_in_any_way(joint):
    reading = read(f"Name,DEX,CHA,Prof,Saving Throws\nElan,14,18,3,DEX{joint}CHA")
    assert stats(reading)["Elan"]["proficient"] == "Dexterity, Charisma"


def test_what_a_cell_of_saves_has_besides_is_quoted():
    assert "Chr" in " ".join(read('Name,DEX,CHA,Prof,Saving Throws\nElan,14,18,3,"Dex, Chr"').left_out)
    assert pasted("Saves: Dex +5 & Wis +3").changes == {"Dexterity save": 5, "Wisdom save": 3}


@pytest.mark.parametrize("rest", ["", ", AC 15"])
@pytest.mark.parametrize("entry", ["DEX 16 save +5", "DEX 16 (+3) save +5", "Dex: 16 (save +5)"])
def test_a_save_may_follow_its_score(entry, rest):
    assert pasted(f"{entry}, CON 14{rest}").changes == {"Dexterity": 16, "Dexterity save": 5, "Constitution": 14}


def test_proficient_saves_with_no_bonus_get_a_warning():
    assert "need a bonus" in " ".join(read("Name,DEX,CHA,Saving Throws\nElan,14,18,DEX").left_out)


@pytest.mark.parametrize(("level", "bonus"), [(1, 2), (4, 2), (5, 3), (16, 5), (17, 6)])
def test_proficiency_comes_from_the_level_if_it_is_not_given(level, bonus):
    assert stats(read(f"Name,Level,DEX,CON,Saving Throws\nAda,{level},16,12,Dex"))["Ada"]["proficiency"] == bonus
    assert pasted(f"Dex 16 Con 14\nAC 15\nSaving throws: Dex\nLevel {level} rogue").changes["proficiency"] == bonus


@pytest.mark.parametrize("gap", ["\n", " ", ", "])
@pytest.mark.parametrize("entries", [("17 STR", "13 DEX", "15 CON", "28 HP"), ("STR 17", "DEX 13", "CON 15", "HP 28")])
def test_numbers_may_go_before_their_labels_under_a_heading(entries, gap):
    wanted = {"Strength": 17, "Dexterity": 13, "Constitution": 15, "hp": 28}
    assert pasted(gap.join(("Level 5 fighter", *entries))).changes == wanted
    assert pasted(gap.join(("Level 5", *entries))).changes == wanted
