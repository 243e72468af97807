import json

import pytest

CLEAN = "name,ruleset,CON,level,Reflex\r\nZoë,percentile,14,3,\r\nZoë,pool,,,13\r\n"
LOOSE_SHEETS = {"Pool": {"stats": {"Reflex": "+13"}}, "percentile": {"stats": {"con": 14.0, "level": 3}}}


async def exported(person, **options):
    return await (await person.ok("character export", **options)).file()


async def furnish(person):
    await person.ok("character rename", new_name="=1+1")
    for ruleset, stats in {
        "percentile": "CON 14, level 0, magic talent -5",
        "skill": 'dexterity -1, "sport" 2, armoured no, hero points 3',
        "codex": "INT 16, casting stat wisdom",
        "mixed": "Poison 12, name 3",
        "pool": "Reflex 13, poison 1, @risk 2",
    }.items():
        await person.ok(f"{ruleset} sheet", stats=stats)


async def test_export_import_export_loses_nothing(game):
    await furnish(game.ann)
    await game.ann.ok("pool gear", name="Charm", bonus="1d4", rating="Reflex", equipped=False)
    await game.ann.ok("percentile gear", name="Oil", material="oil", container="pottery", power_level=2)
    await game.ann.ok("character create", name="Blank")
    other = await game.another_server()
    first = await exported(game.ann)
    assert "Created: =1+1 and Blank" in await other.ann.ok("character import", file=("c.json", first))
    assert await exported(other.ann) == first
    assert "Already the same" in await other.ann.ok("character import", file=("c.json", first))


async def test_csv_keeps_formulas_as_text_and_imports_back_unchanged(game):
    await furnish(game.ann)
    sheet = await exported(game.ann, format="csv")
    assert b"\n'=1+1,skill," in sheet
    assert b",'@risk" in sheet
    assert "Already the same" in await game.ann.ok("character import", file=("c.csv", sheet))
    other = await game.another_server()
    await other.ann.ok("character import", file=("c.csv", sheet))
    assert await exported(other.ann, format="csv") == sheet


async def test_npcs_stay_npcs(game):
    await game.gm.ok("npc add", name="Goblin", count=6)
    for file_format in ("json", "csv"):
        file = (f"c.{file_format}", await exported(game.gm, format=file_format))
        await game.ann.refused("character import", file=file)
        await game.gm.ok("npc remove", name="Goblin")
        await game.gm.ok("character import", file=file)
        assert "×6" in await game.gm.ok("npc list")
    assert b"Goblin" not in await exported(game.ann)


@pytest.mark.parametrize(("before", "after", "totals"), [(1, 2, [6, 10]), (3, 1, [6])])
async def test_an_import_that_resizes_an_npc_keeps_the_first_ones_effects(game, before, after, totals):
    await game.gm.ok("npc add", name="Orc", count=before)
    await game.gm.ok("effect add", who="Orc 1" if before > 1 else "Orc", name="Curse", bonus="-4")
    file = ("c.csv", f"name,ruleset,npc count\nOrc,none,{after}\n".encode())
    await game.gm.press(await game.gm.do("character import", file=file), "Overwrite")
    await game.gm.ok("codex save", who="Orc", dc=10, rolled="10 " * after)
    assert [row["total"] for row in await game.gm.export()] == totals


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("14", "14,0")).encode(),
        ("Our party, spring,,,\n,,,,\n\n" + CLEAN.replace("\r\n", "\r,,,,\r")).encode(),
        CLEAN.replace("name,ruleset,CON,level", 'Name, "RULESET" ,con, Level').replace("pool", " Pool").encode(),
        CLEAN.replace("13", "+13").replace("\r\n", ",,\n").encode(),
        json.dumps({"name": "Zoë", "sheets": LOOSE_SHEETS}).encode("utf-8-sig"),
    ],
)
async def test_files_as_people_save_them(game, data):
    await game.ann.ok("character import", file=("party.csv", data))
    assert await exported(game.ann, who="zoe", format="csv") == CLEAN.encode("utf-8-sig")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (CLEAN + "Bo,percentile,99,1,\n", "Row 4, column CON"),
        ("Title\n\n" + CLEAN + "Bo,percentile,14,1.5,\n", "Row 6, column level"),
        (CLEAN + "Bo,gurps,14,1,\n", "Row 4, column ruleset"),
        (CLEAN + ",pool,,,1\n", "Row 4, column name"),
        (CLEAN + "Bo,codex,,,1\n", "Row 4, column Reflex"),
        (CLEAN + "zoe,pool,,,1\n", "two pool sheets"),
        (CLEAN + "Bo,pool,,,1,7\n", "Row 4, column 6"),
        (CLEAN + "Tor,pool,,,1\n", "someone else"),
        (CLEAN + "Exported on Tuesday\n", "Row 4, column ruleset"),
        ("name,ruleset,armourd\nBo,skill,no\n", "Did you mean armoured"),
        ("who,what\nBo,pool\n", "header"),
        ("", "header"),
        ('[{"name": "Bo", "sheets": {"pool": {"gear": [{"name": "x", "bonus": "1d0"}]}}}]', "Bo, pool, gear"),
        ('[{"name": 3}]', "name"),
        ("PK\x03\x04", "workbook"),
        pytest.param("x" * 2_000_001, "limit is 2 MB", id="too large"),
        pytest.param('[{"name":' + "[" * 9_000, "JSON", id="too deep"),
    ],
)
async def test_an_import_is_all_or_nothing_and_names_the_cause(game, text, says):
    before = await exported(game.ann)
    assert says in await game.ann.refused("character import", file=("party.csv", text.encode()))
    assert await exported(game.ann) == before


async def test_it_asks_before_it_overwrites_and_csv_leaves_gear_alone(game):
    await game.ann.ok("pool sheet", stats="Reflex 1")
    await game.ann.ok("pool gear", name="Charm", bonus="1")
    file = ("c.csv", b"name,ruleset,Reflex\nMira,pool,13\nNew,pool,2\n")
    question = await game.ann.ok("character import", file=file)
    assert "Mira (pool)" in question
    await game.ann.press(question, "Cancel")
    assert "New" not in await game.ann.ok("character list")
    done = await game.ann.press(await game.ann.ok("character import", file=file), "Overwrite")
    assert "Created: New.\nUpdated: Mira." in done
    assert "Reflex: d20 +13 + Charm 1" in await game.ann.ok("pool sheet")


async def test_columns_of_remarks_are_left_out_and_named(game):
    file = ("c.csv", b"Player,name,ruleset,Reflex,Notes\nAnn,Mira,pool,13,joined in session 2\n,Blank,none,,\n")
    assert "hold no stats: Player and Notes" in await game.ann.ok("character import", file=file)
    assert (await exported(game.ann, format="csv")).endswith(b"Reflex\r\nBlank,none,\r\nMira,pool,13\r\n")
