import json

import pytest

from bot.errors import UserError
from bot.game.transfer.character_files import as_entry, write
from bot.game.transfer.reading import read_stats
from bot.rules.sheets.layout import Gear, Sheet
from tests.transfer.rulesets import PERCENTILE, POOL, RULESETS, read, stats

CLEAN = "name,ruleset,CON,level,Reflex\r\nZoë,percentile,14,3,\r\nZoë,pool,,,13\r\n"
ZOE = {"Zoë": {"percentile": Sheet({"CON": 14, "level": 3}), "pool": Sheet({"Reflex": 13})}}
LOOSE_SHEETS = {"Pool": {"stats": {"Reflex": "+13"}}, "percentile": {"stats": {"con": 14.0, "level": 3}}}
SHEETS = {
    "percentile": Sheet({"CON": 14, "level": 0, "magic talent": -5, "hp": 1200, "resistant": "fire 5, cold"}),
    "skill": Sheet({"mind": -1, "sport": 2, "armoured": False, "immune": 'poison, ["shadow"]'}),
    "codex": Sheet({"Intelligence": 16, "casting stat": "Wisdom", "vulnerable": "physical, all 2"}),
    "mixed": Sheet({"Poison": 12, "name": 3, "ruleset": 4, "cr": 5, "saves": 6, "Resistance": 7}),
    "pool": Sheet(
        {"Reflex": 13, "Reflx": 1, "@risk": 2, "**Odd**": 3}, (Gear("Charm", "1d4", False, {"rating": "Reflex"}),)
    ),
    "d20": Sheet({"Dexterity": 9, "proficient": "Dexterity, Wisdom", "Wisdom save": -1, "Death": 12}),
}


def sheets(reading):
    return {each.name: {ruleset.name: sheet for ruleset, sheet in each.sheets.items()} for each in reading.characters}


@pytest.mark.parametrize("file_format", ["json", "csv"])
def test_an_export_reads_back_the_same(file_format):
    entries = [as_entry("=1+1; a|b", None, SHEETS), as_entry("Name", None, {}), as_entry("Will", 6, {})]
    reading = read(write(RULESETS, entries, file_format))
    kept = SHEETS if file_format == "json" else {name: Sheet(sheet.stats) for name, sheet in SHEETS.items()}
    assert sheets(reading) == {"=1+1; a|b": kept, "Name": {}, "Will": {}}
    assert [each.npc_count for each in reading.characters] == [None, None, 6]
    assert {each.complete for each in reading.characters} == {file_format == "json"}
    assert (reading.left_out, reading.needs_preview, reading.code_pages) == ([], False, ())


@pytest.mark.parametrize("file_format", ["json", "csv"])
def test_the_sheet_of_a_ruleset_that_is_not_loaded_is_exported(file_format):
    entries = [as_entry("Tor", None, {"skill": SHEETS["skill"], "retired": Sheet({"Pluck": 3})})]
    reading = read(write([], entries, file_format))
    assert sheets(reading) == {"Tor": {"skill": SHEETS["skill"]}}
    assert "“retired” isn't a ruleset here" in reading.left_out[0]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|"),
        "Player,Ann\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";").replace("14", "14,0"),
        "Our party, spring,,,\n,,,,\n\n" + CLEAN.replace("\r\n", "\r,,,,\r"),
        CLEAN.replace("name,ruleset,CON,level", 'Name, "RULESET" ,con, Level').replace("pool", " Pool"),
        CLEAN.replace("13", "+13").replace("14", "+14").replace("\r\n", ",,\n"),
        json.dumps({"name": "Zoë", "sheets": LOOSE_SHEETS}).encode("utf-8-sig"),
    ],
)
def test_files_as_people_save_them(data):
    reading = read(data)
    assert (sheets(reading), reading.needs_preview) == (ZOE, False)


def test_unicode_is_read_right_however_late_its_first_accent():
    entries = [as_entry(f"Ann {number}", None, {"d20": SHEETS["d20"]}) for number in range(699)]
    assert read(write(RULESETS, [*entries, as_entry("Zoë", None, {})], "json")).characters[-1].name == "Zoë"


@pytest.mark.parametrize(
    ("names", "code_page"),
    [(["Éowyn", "Björn", "Zoë"], None), (["Łukasz"], "Windows-1250"), (["Иван"], "Windows-1251"), (["ソラ"], "CP932")],
)
def test_a_file_that_is_not_unicode_offers_code_pages(names, code_page):
    data = ("name;ruleset;Grit\n" + "".join(f"{name};pool;3\n" for name in names)).encode(code_page or "cp1252")
    reading = read(data, code_page=code_page)
    assert (list(stats(reading, POOL)), reading.needs_preview) == (names, True)
    assert reading.code_pages[0] == "Windows-1252"
    assert all(read(data, code_page=offered).characters for offered in reading.code_pages[:8])


@pytest.mark.parametrize("later", ["", "\nBo,pool,2,\n", '\nBo,pool,2,"brave, loud"\n'])
def test_an_unclosed_quote_names_its_row(later):
    with pytest.raises(UserError, match="Row 3 opens a quote"):
        read('name,ruleset,Grit,Notes\nCy,pool,3,"two\nlines"\nAda,pool,1,"shy' + later)


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("Bo,percentile,99,1,", "CON takes"),
        ("Bo,percentile,+2,1,", "the score itself"),
        ("Bo,percentile,14,1.5,", "level takes"),
        ("Bo,gurps,14,1,", "isn't a ruleset"),
        (",pool,,,1", "needs a name"),
        ("Bo,codex,,,1", "no “Reflex”"),
        ("zoe,pool,,,1", "two pool sheets"),
        ("Bo,pool,,,1,7", "more cells"),
        ("Exported on Tuesday", "names no ruleset"),
    ],
)
def test_a_bad_row_is_named_and_costs_no_other(row, says):
    reading = read(CLEAN + row)
    assert (sheets(reading), reading.needs_preview) == (ZOE, True)
    (reason,) = reading.left_out
    assert reason.startswith("Row 4")
    assert says in reason


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("name,ruleset,armourd\nBo,skill,no\n", "Did you mean armoured"),
        ('[{"name": "Bo", "sheets": {"pool": {"gear": [{"name": "x", "bonus": "1d0"}]}}}]', "Bo, pool"),
        ('[{"name": 3}]', "Character 1"),
        ("[]", "no stats"),
    ],
)
def test_a_file_with_nothing_good_in_it_is_refused(text, says):
    with pytest.raises(UserError, match=says):
        read(text)


def test_columns_of_remarks_are_left_out_and_named():
    reading = read("Player,name,ruleset,Reflex,Spells\nAnn,Mira,pool,13,two of level 2\n")
    assert stats(reading, POOL) == {"Mira": {"Reflex": 13}}
    assert reading.left_out == ["These hold no stats: Player and Spells."]


def test_a_chosen_ruleset_takes_only_its_own_sheets():
    reading = read(CLEAN, chosen=PERCENTILE)
    assert list(sheets(reading)["Zoë"]) == ["percentile"]
    assert "Row 3" in reading.left_out[0]


def test_an_export_can_be_pasted():
    pasted = read_stats(json.dumps({"name": "Zoë", "sheets": LOOSE_SHEETS}), POOL, ["reflex"])
    assert (pasted.name, pasted.changes, pasted.needs_preview) == ("Zoë", {"reflex": 13}, True)
