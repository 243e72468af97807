import io
import zipfile

import openpyxl
import pytest

from bot.errors import UserError
from bot.game.transfer.reading import read_stats
from tests.transfer.rulesets import CODEX, D20, MIXED, PERCENTILE, POOL, SKILL, read, scores, stats

PARTY = {
    "Mira": {"Strength": 8, "Dexterity": 16, "Constitution": 12, "hp": 21, "resistant": "fire, cold"},
    "Will": {"Strength": 17, "Dexterity": 10, "Constitution": 15, "hp": 34},
}
ROWS = [
    ["Player", "Character Name", "Class", "STR", "Dex", "Constitution", "HP", "Max HP", "AC", "Resistances"],
    ["Ann", "Mira", "Rogue", 8, "16 (+3)", 12.0, 4, 21, 15, "Fire, Cold"],
    ["Bo", "Will", "Fighter", "+17", 10, 15, 30, 34, 18, "—"],
]
PAGES = {
    "beside": [
        ["Name:", "Mira", "", "Class", "Rogue", "Player", "Ann"],
        [],
        ["STR", 8, "-1", "Hit Points", "", 21],
        ["DEX", 16, "+3", "Speed", 30],
        ["CON", 12, "+1", "Resistances", "fire, cold"],
    ],
    "above": [
        ["", "Name", "Class", "Level"],
        ["", "Mira", "Rogue", 3],
        [],
        ["", "STR", "DEX", "CON", "", "Resistances", "HP"],
        ["", "-1", "+3", "+1", "", "fire, cold", "4/21"],
        ["", 8, 16, 12],
    ],
    "under headings": [
        ["Mira"],
        ["Ability", "Mod", "Score", "", "Max HP", 21],
        ["Strength", -1, 8, "", "Resistances", "fire, cold"],
        ["Dexterity", 3, 16],
        ["Constitution", 1, 12],
    ],
    "within cells": [["Name: Mira", "HP: 21"], ["STR 8", "DEX 16", "CON 12"], ["Resistances: fire, cold", ""]],
}


def csv(rows, separator=","):
    return "\n".join(separator.join(f'"{c}"' if separator in str(c) else str(c) for c in row) for row in rows)


def workbook(**tabs):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append([None if cell == "" else cell for cell in row])
    book.save(file)
    return file.getvalue()


def with_part(data, name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for part in old.namelist():
            new.writestr(part, content if part == name else old.read(part))
    return file.getvalue()


SAVED_AS = [csv, lambda rows: csv(rows, ";"), lambda rows: csv(rows, "\t"), lambda rows: workbook(Sheet1=rows)]


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("rows", [ROWS, list(zip(*ROWS, strict=True)), [["Our party", "spring"], [], *ROWS, ROWS[0]]])
def test_a_row_or_a_column_for_each_character(saved, rows):
    reading = read(saved(rows))
    assert stats(reading) == PARTY
    assert reading.left_out == ["A d20 sheet has no place for current HP, AC, Player or Class."]
    assert reading.needs_preview
    assert not any(each.complete or each.is_monster for each in reading.characters)


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("page", PAGES)
def test_labels_scattered_over_a_page(saved, page):
    from_level_3 = {"proficiency": 2} if page == "above" else {}
    assert stats(read(saved(PAGES[page]))) == {"Mira": PARTY["Mira"] | from_level_3}


def test_saves_on_a_page_are_not_taken_for_scores():
    rows = [
        ["Name", "Tor"],
        ["Saving Throws", "", "", "Abilities"],
        ["STR", 5, "", "STR", 16],
        ["DEX", 3, "", "DEX", 12],
    ]
    assert stats(read(csv(rows))) == {"Tor": {"Strength": 16, "Dexterity": 12, "Strength save": 5, "Dexterity save": 3}}


def test_a_tab_for_each_character():
    reading = read(workbook(Tor=[["STR", 16], ["HP", 9]], Sheet2=PAGES["beside"], Loot=[["Item", "gp"], ["Rope", 1]]))
    assert stats(reading) == {"Tor": {"Strength": 16, "hp": 9}, "Mira": PARTY["Mira"]}
    assert "Tab Loot: It has no characters that I can read." in reading.left_out


@pytest.mark.parametrize("line_break", ["\n", " "])
def test_a_pasted_markdown_table(line_break):
    text = "| Name | STR | Notes | HP |\n|:--|--:|---|---|\n| **Tor** | 16 | | 9 |\n| Ada | 7 | shy | 4 |"
    pasted = read_stats(text.replace("\n", line_break), D20, [])
    assert (pasted.name, pasted.changes) == ("Tor", {"Strength": 16, "hp": 9})
    assert list(stats(read(text))) == ["Tor", "Ada"]


def test_names_need_no_heading():
    assert (
        stats(read(",STR,hp\nTor,16,9\n"))
        == stats(read("Nom,STR,hp\nTor,16,9\n"))
        == {"Tor": {"Strength": 16, "hp": 9}}
    )


def test_monsters_with_their_saves_in_one_cell():
    reading = read('name,cr,saves,npc count\nRat,1/8,D12 W13 P14 B15 S16,6\nImp,1,"Dex +5, Cha +4",\n')
    assert stats(reading)["Rat"] == {"Death": 12, "Wands": 13, "Paralysis": 14, "Breath": 15, "Spells": 16}
    assert stats(reading)["Imp"] == {"Dexterity save": 5, "Charisma save": 4}
    assert [(each.npc_count, each.is_monster) for each in reading.characters] == [(6, True), (None, True)]


def test_a_bad_row_is_named_and_costs_no_other():
    reading = read("name,STR,hp\nAda,9,4\nBo,+2,5\n,8,3\nada,7,7\nCy,1,2,3\nTotal,27,21\nSaved on Monday\n")
    assert stats(reading) == {"Ada": {"Strength": 9, "hp": 4}, "Bo": {"hp": 5}}
    assert [reason[:5] for reason in reading.left_out] == [f"Row {number}" for number in range(3, 9)]


SIX = "name,STR,DEX,CON,INT,WIS,CHA,AC\nTor,{},12,14,10,9,8,15"


@pytest.mark.parametrize(
    ("text", "preferred", "fits"),
    [
        (SIX.format(18), None, D20),
        (SIX.format(18), CODEX, CODEX),
        (SIX.format(21), CODEX, D20),
        (SIX.format(18), PERCENTILE, D20),
        (SIX.format(18), SKILL, D20),
        ("name,Str,Dex,Con,Int,Perception,Fort,Ref,Will\nTor,4,1,2,0,6,9,5,7", None, D20),
        ("name,Fort,Ref,Will,hp\nTor,9,5,7,20", CODEX, D20),
        ("name,CON,MA,WP,level\nTor,14,12,15,3", D20, PERCENTILE),
        ("name,dexterity,dodge,mind,swim\nTor,3,4,0,2", None, SKILL),
        ("name,Reflex,Grit\nTor,13,0", None, POOL),
        ("name,Reflex,Will\nTor,13,2", POOL, POOL),
        ("name,poison,spells\nTor,12,15", MIXED, MIXED),
        ("name,hp\nTor,12", SKILL, SKILL),
        ("name,STR,DEX,CON,INT,WIS,CHA,Stealth,Perception,Dodge\nTor,10,12,14,8,9,10,3,4,1", None, D20),
        ("name,STR,DEX,CON,INT,WIS,CHA,DEX save\nTor,10,12,14,8,9,10,3", CODEX, CODEX),
        ("name,DEX,Stealth,Perception\nTor,12,3,4", D20, D20),
    ],
)
def test_the_ruleset_that_fits(text, preferred, fits):
    assert list(read(text, preferred=preferred).characters[0].sheets) == [fits]


def test_modifiers_are_refused_at_a_table_that_wants_scores():
    with pytest.raises(UserError, match="looks like a modifier"):
        read("name,STR,DEX,CON\nTor,+2,+1,-1", preferred=D20)


def test_a_chosen_ruleset_is_used_whatever_it_leaves_out():
    reading = read(SIX.format(21), chosen=CODEX)
    assert stats(reading, CODEX)["Tor"] | {"Strength": 21} == scores(21, 12, 14, 10, 9, 8)
    assert "Row 2 (Tor): Strength takes a whole number from 1 to 20" in reading.left_out[0]


BOOK, TAB = workbook(Sheet1=ROWS), "xl/worksheets/sheet1.xml"
CELLS = (
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{}</sheetData></worksheet>'
)


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (lambda: "", "no stats"),
        (lambda: "STR,16\nDEX,12", "no name"),
        (lambda: "name,STR\n" + "".join(f"N{number},9\n" for number in range(701)), "limit is 700"),
        (lambda: "name," + "x," * 900_000, "limit is 1,000"),
        (lambda: "name,STR\n" + "x,9\n" * 20_000, "limit is 10,000"),
        (lambda: "x" * 2_000_001, "limit is 2 MB"),
        (lambda: b"%PDF-1.7", "PDF"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0", "as text"),
        (lambda: b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (lambda: BOOK[:900], "damaged"),
        (lambda: with_part(BOOK, TAB, "<a><b>"), "damaged"),
        (lambda: with_part(BOOK, TAB, '<!DOCTYPE a [<!ENTITY b "c">]>' + CELLS), "damaged"),
        (lambda: with_part(BOOK, TAB, " " * 9_000_000), "too large"),
        (lambda: with_part(BOOK, TAB, CELLS.format("<row/>" * 200_000)), "too large"),
        (lambda: with_part(BOOK, TAB, CELLS.format('<row><c r="XFD1"/></row>' * 200)), "too large"),
    ],
)
def test_what_cannot_be_read_names_the_cause(data, says):
    with pytest.raises(UserError, match=says):
        read(data())


def test_a_formula_with_no_result_is_named_and_a_percentage_is_read_as_it_shows():
    reading = read(workbook(Party=[["Name", "DEX", "HP"], ["Lyra", 16, "=10+14"]]), chosen=D20)
    assert "“=10+14”" in " ".join(reading.left_out)
    book, file = (
        openpyxl.load_workbook(io.BytesIO(workbook(Party=[["Name", "Spell", "Wand"], ["Sim", 1, 12]]))),
        io.BytesIO(),
    )
    book.active["B2"].number_format = "0%"
    book.save(file)
    reading = read(file.getvalue(), chosen=MIXED)
    assert (stats(reading, MIXED), "“100%”" in " ".join(reading.left_out)) == ({"Sim": {"Wand": 12}}, True)


def test_a_count_is_read_or_its_row_is_named():
    reading = read("Name,Qty,DEX\nBat,x3,15\nRat,lots,11\nOwl,,13", chosen=D20)
    assert {each.name: each.npc_count for each in reading.characters} == {"Bat": 3, "Owl": None}
    assert "Rat" in reading.left_out[0]


def test_a_row_of_modifiers_isnt_taken_for_scores():
    reading = read("Name,STR,DEX,CON,HP\nGoblin,-1,2,0,7\nOrc,3,1,3,15\nBat,2,15,8,1", chosen=D20)
    bat = {"Strength": 2, "Dexterity": 15, "Constitution": 8, "hp": 1}
    assert stats(reading, D20) == {"Goblin": {"hp": 7}, "Orc": {"hp": 15}, "Bat": bat}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Save,Mod,Prof,Total\nFortitude,2,3,5\nReflex,2,3,5\nWill,1,5,6", {"Fortitude": 5, "Reflex": 5, "Will": 6}),
        ("Save,Ability,Prof,Item,Total\nFortitude,2,3,1,6\nReflex,2,3,0,5", {"Fortitude": 6, "Reflex": 5}),
        ("Save,Mod,Prof,Total\nDEX,3,2,5\nCON,1,0,1", {"Dexterity save": 5, "Constitution save": 1}),
        (",Current,Max\nHP,10,24\n\nSTR,8\nDEX,16", {"hp": 24, "Strength": 8, "Dexterity": 16}),
        ("STR,8\nDEX,16\n,Current,Max\nHP,10,24", {"hp": 24, "Strength": 8, "Dexterity": 16}),
        ("HP,10,/,24\nSTR,8\nDEX,16", {"hp": 24, "Strength": 8, "Dexterity": 16}),
    ],
)
@pytest.mark.parametrize("top", ["Name,Lia\n\n", "Name,Lia\n", ""])
def test_of_a_stats_parts_the_total_or_the_maximum_counts(text, wanted, top):
    assert stats(read(top + text, preferred=D20, name="Lia")) == {"Lia": wanted}


@pytest.mark.parametrize("number_format", ["+0;-0", "\\+0;\\-0;0", '"+"#;-#', "[Green]+0;[Red]-0"])
def test_a_cell_that_shows_a_sign_is_read_with_it(number_format):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["Name", "DEX", "HP"], ["Zz", 3, 20]):
        book.active.append(row)
    book.active["B2"].number_format = number_format
    book.save(saved)
    assert stats(read(saved.getvalue(), preferred=D20)) == {"Zz": {"hp": 20}}


def test_a_tabs_title_can_say_that_it_holds_npcs():
    data = workbook(Party=[["Name", "DEX", "HP"], ["Aria", 14, 20]], NPCs=[["Name", "DEX", "HP"], ["Spy", 12, 9]])
    assert [each.is_monster for each in read(data, preferred=D20).characters] == [False, True]


def test_a_characters_rows_on_several_tabs_are_put_together():
    reading = read(
        workbook(
            Stats=[["Name", "STR", "DEX", "HP"], ["Mira", 8, 16, 21], ["Tor", 17, 10, 34]],
            Saves=[["Name", "STR", "DEX"], ["Mira", "-1", "+5"]],
            Spells=[["Name", "Level", "Damage"], ["Fireball", 3, "8d6"], ["Sleep", 1, ""]],
        )
    )
    assert stats(reading) == {
        "Mira": {"Strength": 8, "Dexterity": 16, "hp": 21, "Strength save": -1, "Dexterity save": 5},
        "Tor": {"Strength": 17, "Dexterity": 10, "hp": 34},
    }


@pytest.mark.parametrize("title", ["Session 3 villains", "Bosses", "NPC", "Encounter 2"])
def test_a_tabs_title_says_whose_side_it_holds(title):
    header = ["Name", "STR", "DEX"]
    reading = read(workbook(**{"The party": [header, ["Mira", 8, 16]], title: [header, ["Lich", 11, 16]]}))
    assert {each.name: each.is_monster for each in reading.characters} == {"Mira": False, "Lich": True}


def test_a_defence_may_follow_its_type_in_a_stat_block_too():
    text = "DEX 16, hp 24, AC 15, resistant fire, poison immunity, cold resistance, acid vulnerability"
    defences = {"resistant": "fire, cold", "immune": "poison", "vulnerable": "acid"}
    assert read_stats(text, D20, ()).changes == {"Dexterity": 16, "hp": 24, **defences}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Saving Throws: Dex +6, Con +2 (advantage vs poison)", "“advantage vs poison” counts only sometimes"),
        ("Saving Throws: Dex +6 (with ring), Con +2", "“with ring” isn't read"),
        ("DEX 16*, CON 14, level 5", "A * after a score isn't read"),
    ],
)
def test_a_mark_or_a_remark_after_a_number_is_never_dropped_in_silence(text, named):
    assert named in " ".join(read_stats(text, D20, ()).left_out)
