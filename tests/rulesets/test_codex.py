async def test_the_chapters_caster_and_warrior(game):
    await game.bob.ok("codex sheet", stats="INT 16, STR 18, DEX 12")
    await game.ann.ok("codex sheet", stats="CON 14")
    for level, via, dc in [(3, "spell", 14), (8, "spell", 19), (2, "skill", 14), (6, "skill", 18)]:
        for face, success in [(dc - 2, True), (dc - 3, False)]:
            await game.gm.ok(
                "codex save", who="Mira", mechanic="Burn", level=level, source="Tor", via=via, rolled=str(face)
            )
            row = await game.gm.last_roll()
            assert (row["target"], row["success"]) == (dc, success)
    assert "45.0%" in await game.ann.ok("codex odds", mechanic="Burn", level=3, source_modifier=3)


async def test_the_modifier_of_every_score(game):
    for score in range(1, 21):
        await game.ann.ok("codex sheet", stats=f"wis {score}")
        await game.gm.ok("codex save", who="Mira", ability="WIS", dc=10, rolled="10")
    modifiers = [row["total"] - 10 for row in await game.gm.export()]
    assert modifiers == [-5, -4, -4, -3, -3, -2, -2, -1, -1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5]


async def test_every_mechanic_by_either_name(game):
    await game.ann.ok("codex sheet", stats="STR 20, CON 12")
    saves = {
        "Constitution 1": "Burn ignis Paralyze Fulgur poisoned Diseased",
        "Strength 5": "Freeze GLACIES Sludge Terra",
    }
    for term, names in saves.items():
        for name in names.split():
            assert term in await game.ann.ok("codex save", mechanic=name, dc=10)
    for name in ("Wet", "aqua", "Corrode", "Broken", "blessing"):
        assert "No save" in await game.ann.ok("codex save", mechanic=name)
        assert (await game.ann.last_roll())["faces"] == []
    for suggestion in await game.ann.suggestions("codex save", "mechanic"):
        await game.ann.ok("codex save", mechanic=suggestion, dc=10)


async def test_no_natural_1_or_20(game):
    assert "Success" in await game.gm.ok("codex save", dc=10, bonus="9", rolled="1")
    assert "Failure" in await game.gm.ok("codex save", dc=21, rolled="20")


async def test_the_sheet_shows_both_modifiers_and_their_dcs(game):
    await game.ann.ok("codex sheet", stats="INT 8, WIS 16, STR 9, DEX 19, casting stat: wisdom")
    sheet = await game.ann.ok("codex sheet")
    assert "Casting modifier\n+3" in sheet
    assert "Martial modifier\n+4" in sheet
    rows = [line.split() for line in sheet.text.splitlines()]
    assert all([str(level), str(11 + level), str(12 + level)] in rows for level in range(1, 11))


async def test_options_that_contradict_each_other(game):
    for options in [
        {"dc": 10, "level": 2, "source_modifier": 1},
        {"level": 2},
        {"level": 2, "source": "Tor", "source_modifier": 1},
        {"dc": 10, "via": "skill"},
        {"mechanic": "Burn", "ability": "STR", "dc": 10},
        {"mechanic": "Burn"},
    ]:
        await game.ann.refused("codex save", **options)
    assert "Did you mean Freeze" in await game.ann.refused("codex save", mechanic="Freez", dc=10)


async def test_an_npc_source_is_the_gms_alone(game):
    await game.gm.ok("npc add", name="Lich")
    await game.gm.ok("codex sheet", who="Lich", stats="INT 20")
    assert (await game.gm.ok("codex save", who="Mira", level=9, source="Lich")).private
    assert "DC 22" in game.card
    assert "Lich" not in game.card
    assert "can't find" in await game.ann.refused("codex save", level=1, source="Lich")
    assert await game.ann.suggestions("codex save", "source") == ["Mira", "Tor"]


async def test_a_groups_odds_where_there_is_no_save(game):
    assert (await game.gm.ok("codex odds", who="party", mechanic="Wet")).text.count("No save") == 2


async def test_a_mechanic_gives_its_type_and_leaves_its_condition(game):
    await game.ann.ok("codex sheet", stats="STR 10, CON 10")
    for typed, condition in {"fire": "Burn", "cold": "Freeze", "lightning": "Paralyze", "poison": "Poisoned"}.items():
        card = await game.gm.ok("codex save", who="Mira", mechanic=typed, dc=10, damage="6", rolled="9")
        assert f"**6** {typed}" in card
        assert condition in await game.ann.ok("effect list")
    await game.gm.ok("codex save", who="Mira", mechanic="Sludge", dc=10, rolled="10")
    assert "Sludge" not in await game.ann.ok("effect list")
    await game.gm.ok("time end-encounter")
    assert "None." in await game.ann.ok("effect list")


async def test_a_mechanic_with_no_save_lands_at_once_and_says_what_it_left_unused(game):
    call = await game.gm.ok("codex call", mechanic="Wet", dc=10, bonus="2")
    assert "Roll" not in call.buttons
    assert "“dc” and “bonus” made no difference" in game.gm.followups[0]
    await game.gm.ok("codex save", mechanic="Broken", rolled="5")
    assert "1 face more than this needed" in game.gm.followups[0]
    assert "Wet" in await game.bob.ok("effect list")
    await game.gm.ok("codex save", level=2, source_modifier=4, via="skill")
    assert "“via” made no difference" in game.gm.followups[0]


async def test_filling_in_is_offered_only_for_a_source_that_the_asker_may_edit(game):
    await game.ann.ok("codex sheet", stats="CON 10")
    hit = {"mechanic": "Burn", "level": 2, "source": "Tor"}
    assert (await game.ann.refused("codex save", **hit)).buttons == []
    assert (await game.gm.refused("codex save", who="Mira", **hit)).buttons == ["Fill in and roll"]
