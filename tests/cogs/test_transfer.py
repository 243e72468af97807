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


async def test_files_as_people_save_them(game):
    for data in (
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("14", "14,0")).encode(),
        ("Our party, spring,,,\n,,,,\n\n" + CLEAN.replace("\r\n", "\r,,,,\r")).encode(),
        CLEAN.replace("name,ruleset,CON,level", 'Name, "RULESET" ,con, Level').replace("pool", " Pool").encode(),
        CLEAN.replace("13", "+13").replace("\r\n", ",,\n").encode(),
        json.dumps({"name": "Zoë", "sheets": LOOSE_SHEETS}).encode("utf-8-sig"),
    ):
        assert "Created: Zoë." in await game.ann.ok("character import", file=("party.csv", data))
        assert await exported(game.ann, who="zoe", format="csv") == CLEAN.encode("utf-8-sig")
        await game.ann.ok("character delete", name="Zoë")


async def test_a_bad_row_is_named_and_does_not_cost_the_rest(game):
    bad_rows = {
        "Bo,percentile,99,1,": "Row 4 (Bo): CON takes a whole number from 1 to 35",
        "Cy,percentile,14,1.5,": "Row 5 (Cy): level takes a whole number",
        "Di,gurps,14,1,": "Row 6 (Di): “gurps” isn't a ruleset",
        ",pool,,,1": "Row 7: That needs a name",
        "Ed,codex,,,1": "Row 8 (Ed): There is no “Reflex”",
        "zoe,pool,,,1": "Row 9 (zoe): Zoë has two pool sheets",
        "Flo,pool,,,1,7": "Row 10 (Flo): It has more cells than the header",
        "party,pool,,,1": "Row 11 (party): “party” means something else",
        "Exported on Tuesday": "Row 12 (Exported on Tuesday): It names no ruleset",
    }
    text = CLEAN + "\n".join([*bad_rows, "Tor,pool,,,1"])
    preview = await game.ann.ok("character import", file=("party.csv", text.encode()))
    assert preview.private
    assert [says for says in bad_rows.values() if says not in preview] == []
    assert "Zoë" not in await game.ann.ok("character list")
    assert "Created: Zoë.\nLeft out, Tor: Tor belongs to someone else" in await game.ann.press(preview, "Import")
    assert await exported(game.ann, who="zoe", format="csv") == CLEAN.encode("utf-8-sig")
    assert "Reflex **" not in await game.bob.ok("pool sheet")


async def test_a_file_that_cannot_be_read_changes_nothing_and_names_the_cause(game):
    before = await exported(game.ann)
    for text, says in {
        "name,ruleset,armourd\nBo,skill,no\n": "Did you mean armoured",
        "who,what\nBo,pool\n": "no stats",
        "": "header",
        'name,ruleset,Grit\nAda,pool,1\n"Bo,pool,2\nCy,pool,3\n': "Row 3 opens a quote",
        'name,STR,notes\nAda,10,"tall\nBo,12,short\n': "Row 2 opens a quote",
        '[{"name": "Bo", "sheets": {"pool": {"gear": [{"name": "x", "bonus": "1d0"}]}}}]': "Bo, pool: I can't roll",
        '[{"name": 3}]': "name",
        "PK\x03\x04": "workbook",
        "%PDF-1.7": "PDF",
        "x" * 2_000_001: "limit is 2 MB",
        '[{"name":' + "[" * 9_000: "JSON",
    }.items():
        assert says in await game.ann.refused("character import", file=("party.csv", text.encode()))
    assert await exported(game.ann) == before


async def test_a_file_that_is_not_unicode_shows_its_names_and_offers_code_pages(game):
    western = "name;ruleset;Grit\nÉowyn;pool;1\nBjörn;pool;2\nZoë;pool;3\n".encode("cp1252")
    preview = await game.ann.ok("character import", file=("a.csv", western))
    assert "Éowyn, Björn and Zoë" in preview
    assert "Created: Éowyn, Björn and Zoë." in await game.ann.press(preview, "Import")

    preview = await game.ann.ok("character import", file=("a.csv", "name,Grit\nŁukasz,3\n".encode("cp1250")))
    preview = await game.ann.press(preview, "Central European (Windows-1250)")
    assert "Created: Łukasz." in await game.ann.press(preview, "Import")

    preview = await game.ann.ok("character import", file=("a.csv", "name,Grit\nΔήμη,3\n".encode("cp1253")))
    form = await game.ann.press(preview, "Other code page…")
    preview = await form.submit(code_page=["Greek (Windows-1253)"])
    assert "Created: Δήμη." in await game.ann.press(preview, "Import")


async def test_a_large_export_keeps_an_accent_near_its_end(game):
    stats = {f"Rating number {n}": n for n in range(40)}
    entries = [{"name": name, "sheets": {"pool": {"stats": stats}}} for name in (*map(str, range(150)), "Zoë")]
    data = json.dumps(entries, ensure_ascii=False, indent=2).encode()
    assert len(data) > 200_000
    await game.ann.ok("character import", file=("c.json", data))
    assert "Zoë · pool sheet" in await game.ann.ok("pool sheet", who="Zoë")


async def test_entries_that_a_table_lacks_stay_and_those_that_json_would_erase_are_named(game):
    await game.ann.ok("codex sheet", stats="STR 9")
    await game.ann.ok("character import", file=("c.csv", b"name,ruleset,CON\nMira,codex,14\n"))
    assert "Strength **9**\nConstitution **14**" in await game.ann.ok("codex sheet")
    whole = b'{"name": "Mira", "sheets": {"codex": {"stats": {"CON": 14}}}}'
    assert "Mira (codex: Strength)" in await game.ann.ok("character import", file=("c.json", whole))
    preview = await game.gm.ok("character import", file=("c.csv", b"name,CON\nMira,15\n"), ruleset="codex")
    question = await game.gm.press(preview, "Import")
    assert game.ann.dms == []
    await game.gm.press(question, "Overwrite")
    assert "Constitution 15" in game.ann.dms[-1]


async def test_it_asks_before_it_overwrites_and_csv_leaves_gear_alone(game):
    await game.ann.ok("pool sheet", stats="Reflex 1")
    await game.ann.ok("pool gear", name="Charm", bonus="1")
    file = ("c.csv", b"name,ruleset,Reflex\nMira,pool,13\nNew,pool,2\n")
    question = await game.ann.ok("character import", file=file)
    assert "Mira (pool: Reflex)" in question
    await game.ann.press(question, "Cancel")
    assert "New" not in await game.ann.ok("character list")
    done = await game.ann.press(await game.ann.ok("character import", file=file), "Overwrite")
    assert "Created: New.\nUpdated: Mira." in done
    assert "Reflex: d20 +13 + Charm 1" in await game.ann.ok("pool sheet")


async def test_columns_of_remarks_are_left_out_and_named(game):
    file = ("c.csv", b"Player,name,ruleset,Reflex,Notes\nAnn,Mira,pool,13,joined in session 2\n,Blank,none,,\n")
    preview = await game.ann.ok("character import", file=file)
    assert "hold no stats: Player and Notes" in preview
    await game.ann.press(preview, "Import")
    assert (await exported(game.ann, format="csv")).endswith(b"Reflex\r\nBlank,none,\r\nMira,pool,13\r\n")


async def test_a_preview_marks_updates_and_promises_nothing_that_would_be_refused(game):
    preview = await game.ann.ok("character import", file=("c.csv", b"name,Grit\nMira,1\nTor,2\nZed,3\n"))
    for says in ("2 characters to import", "Tor belongs to someone else", "**Mira** (update)", "**Zed** pool"):
        assert says in preview
    assert "**Tor**" not in preview
    assert "someone else" in await game.ann.refused("character import", file=("c.csv", b"name,Grit\nTor,2\n"))


async def test_a_column_that_looks_misspelt_is_pointed_out_and_a_noun_after_a_skill_is_dropped(game):
    await game.gm.ok("table settings", ruleset="skill")
    sheet = b"Name,Dex,Dodge Skill,Mind,Mind Ctrl,Swim\nZed,3,4,1,2,2\n"
    preview = await game.ann.ok("character import", file=("party.csv", sheet))
    assert preview.text.count("won't count as") == 1
    assert "won't count as mind control" in preview
    await game.ann.press(preview, "Import")
    await game.bob.ok("sheet", stats="dexterity 3, dodge skill +4, Elemental school +2")
    for who, total in (("Zed", 15), ("Tor", 17)):
        await game.gm.ok("skill save", kind="movement", difficulty=15, school="elemental", who=who, rolled="4 4")
        assert (await game.gm.last_roll())["total"] == total


async def test_a_skills_attribute_in_brackets_doesnt_hide_it_in_pasted_lines(game):
    text = b"Name: Kara\nDexterity 3\nDodge (Dex) +4\nEndurance (Con): 1\n"
    preview = await game.ann.ok("character import", file=("kara.txt", text), ruleset="skill")
    assert "dexterity 3, dodge 4, endurance 1" in preview


async def test_a_previewed_update_makes_no_twin_after_a_rename(game):
    preview = await game.ann.ok("character import", file=("c.csv", b"name,CON\nMira,15\nZed,9\n"), ruleset="codex")
    await game.ann.ok("character rename", new_name="Myra")
    done = await game.ann.press(preview, "Import")
    assert "Created: Zed." in done
    assert "Mira: It has been renamed or deleted since the preview" in done


async def test_only_players_characters_are_said_to_join_the_party(game):
    preview = await game.gm.ok(
        "character import", file=("m.csv", b"name,Qty,DEX\nKai,,14\nLu,,12\nOrc,3,12"), ruleset="d20"
    )
    assert "Now in the party: Kai and Lu." in await game.gm.press(preview, "Import")
    assert "Kai" not in await game.gm.ok("roll", dice="d20")


async def test_a_preview_is_refused_once_its_gm_has_been_removed(game):
    preview = await game.gm.ok("character import", file=("m.csv", b"name,DEX\nKai,14"), ruleset="d20")
    await game.admin.ok("gm remove", user=game.gm)
    assert "since the preview" in await game.gm.press(preview, "Import")


async def test_a_file_may_name_its_own_type_of_damage_as_a_sheet_does(game):
    preview = await game.ann.ok(
        "character import", file=("m.csv", b"name,DEX,resistant\nMira,14,[shadow]"), ruleset="d20"
    )
    await game.ann.press(preview, "Import")
    assert "shadow" in await game.ann.ok("d20 sheet")


async def test_a_lone_character_among_a_gms_monsters_stays_out_of_the_party(game):
    foes = b"Name,Qty,DEX,HP\nSkeleton,4,14,13\nVampire,,18,144"
    preview = await game.gm.ok("character import", file=("foes.csv", foes), ruleset="d20")
    assert "**Vampire** (NPC)" in preview
    await game.gm.press(preview, "Import")
    assert "Vampire" not in await game.ann.do("hp list")


@pytest.mark.parametrize("file_format", ["json", "csv"])
async def test_a_character_and_an_npc_of_one_name_come_back_from_an_export(game, file_format):
    await game.gm.ok("npc add", name="Lich")
    await game.ann.ok("character create", name="Lich")
    exported = await game.gm.ok("character export", who="Lich (PC), Lich (NPC)", format=file_format)
    other = await game.another_server()
    await other.seat()
    await other.gm.ok("character import", file=(f"characters.{file_format}", await exported.file()))
    assert "Lich" in await other.gm.ok("npc list")
    assert "Lich" in await other.gm.ok("character list")


@pytest.mark.parametrize("before", ["DEX save +4", "proficiency 3, proficient DEX"])
@pytest.mark.parametrize("is_file", [True, False])
async def test_a_save_that_is_just_the_modifier_replaces_an_older_one(game, before, is_file):
    await game.ann.ok("d20 sheet", stats=f"DEX 18, {before}")
    if is_file:
        page = b"Name,Mira\n\nSTR,DEX,CON\n16,12,14\n\nSaving throws\nDexterity,1\n"
        preview = await game.ann.ok("character import", file=("mira.csv", page), ruleset="d20")
        await game.ann.press(await game.ann.press(preview, "Import"), "Overwrite")
    else:
        preview = await game.ann.ok("d20 sheet", stats="AC 15 Mod Save STR 16 +3 +3 DEX 12 +1 +1 CON 14 +2 +2")
        await game.ann.press(preview, "Import")
    await game.gm.ok("d20 save", kind="DEX", dc=13, who="Mira", rolled="10")
    assert (await game.gm.last_roll())["total"] == 11


async def test_a_row_that_could_be_an_npc_or_a_players_character_goes_to_neither(game):
    await game.gm.ok("npc add", name="Goblin")
    page = ("h.csv", b"Name,DEX,hp\nGoblin,18,99")
    assert "(NPC)" in await game.gm.ok("character import", file=page, ruleset="d20")
    await game.ann.ok("character create", name="Goblin")
    assert "share that name" in await game.gm.refused("character import", file=page, ruleset="d20")
    await game.gm.press(await game.gm.ok("character import", file=page, ruleset="d20", npcs=True), "Import")
    assert "99" not in await game.ann.ok("d20 sheet")
    assert game.ann.dms == []


async def test_where_a_file_marks_the_party_the_rest_are_npcs(game):
    rows = b"Name,Type,DEX,HP\nKai,PC,14,13\nLu,PC,12,9\nVampire,Undead,18,144"
    await game.gm.press(await game.gm.ok("character import", file=("all.csv", rows), ruleset="d20"), "Import")
    listed = await game.ann.do("hp list")
    assert ("Vampire" in listed, "Vampire" in await game.gm.ok("npc list")) == (False, True)


async def test_a_gm_chooses_the_npcs_and_whom_to_leave_out(game):
    rows = b"Name,DEX,HP\nKai,14,13\nLu,12,9\nVampire,18,144\nSpare,10,10"
    preview = await game.gm.ok("character import", file=("all.csv", rows), ruleset="d20")
    form = await game.gm.press(preview, "Choose…")
    assert (await form.submit(leave_out=["Kai", "Lu", "Vampire", "Spare"])).refused
    chosen = await (await game.gm.press(preview, "Choose…")).submit(NPCs=["Vampire"], leave_out=["Spare"])
    assert "**Vampire** (NPC)" in chosen
    await game.gm.press(chosen, "Import")
    assert sorted(name for (name,) in game.sql("SELECT name FROM characters")) == [
        "Kai",
        "Lu",
        "Mira",
        "Tor",
        "Vampire",
    ]
    assert "Vampire" not in await game.ann.do("hp list")


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("CON prof,resistant,condition immunities", "yes,fire,Poisoned", "no,none,None"),
        ("Saving Throws,Damage Resistances,Condition Immunities", "Con,fire,Poisoned", "none,NONE,none"),
    ],
)
async def test_a_cell_that_says_none_takes_an_entry_away_and_a_blank_does_not(game, header, first, second):
    async def preview(cells):
        file = ("party.csv", f"Name,CON,proficiency,{header}\nBrom,16,4,{cells}\n".encode())
        return await game.ann.ok("character import", file=file, ruleset="d20")

    await game.ann.press(await preview(first), "Import")
    assert "CON +7" in await game.ann.ok("d20 sheet", who="Brom")
    assert "Already the same" in await game.ann.press(await preview("yes,-," if "prof" in header else ",-,"), "Import")
    shown = await preview(second)
    assert "none for" in shown
    await game.ann.press(await game.ann.press(shown, "Import"), "Overwrite")
    sheet = (await game.ann.ok("d20 sheet", who="Brom")).text
    assert "CON +3" in sheet
    assert "fire" not in sheet
    assert "Poisoned" not in sheet
