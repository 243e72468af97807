"""/save, /call, /odds and /sheet."""

import pytest

# Stats, a save, the faces thrown, its arithmetic, and its chance as worked out from the rules.
SAVES = {
    "d20": ("DEX 16, STR 18, prof 2, proficient DEX", {"what": "dex", "target": 15}, [10], "= 15 vs DC 15", "55.0%"),
    "codex": ("CON 14, STR 8, DEX 18", {"what": "fire", "target": 14}, [12], "2 = 14 vs DC 14", "45.0%"),
    "percentile": ("CON 14, MA 12, level 3", {"what": "magic", "target": 40}, [40], "40 vs chance 40", "40.0%"),
    "pool": ("Reflex 13, Grit 15", {"what": "reflex", "target": 28}, [15], "Reflex 13 = 28 vs 28", "30.0%"),
    "mixed": ("poison 15, spells 11", {"what": "poison", "target": 11}, [12, 3], "reads 12 vs 11", "75.0%"),
    "skill": ("dexterity 3, dodge 4, mind 8", {"what": "movement", "target": 15}, [4, 4], "= 15 vs 15", "67.2%"),
}
# A choice of two, and the term of the better one on the sheet above.
BETTER = {
    "d20": ("STR or DEX", "Dexterity 3 + proficiency 2"),
    "codex": ("STR or DEX", "Dexterity 4"),
    "percentile": ("magic or normal", "CON base"),
    "pool": ("Reflex OR Grit", "Grit 15"),
    "mixed": ("poison or spells", "spells 11"),
    "skill": ("movement or mind", "mind 8"),
}


@pytest.mark.parametrize("ruleset", SAVES)
async def test_the_short_commands_follow_the_tables_ruleset(game, ruleset):
    stats, save, faces, arithmetic, chance = SAVES[ruleset]
    await game.gm.ok("table settings", ruleset=ruleset)
    assert f"Mira · {ruleset} sheet" in await game.ann.ok("sheet", stats=stats)
    assert f"{chance} to succeed" in await game.ann.ok("odds", **save)
    game.dice.load(*faces)
    assert arithmetic in await game.gm.ok("save", who="Mira", **save)

    await game.gm.ok("preset add", name="Trap", who="Mira", **save)
    assert await game.gm.suggestions("call", "what", "tra") == ["Trap (preset)"]
    assert await game.ann.suggestions("call", "what", "tra") == []
    assert f"{chance} to succeed" in await game.gm.ok("odds", what="trap")
    for options in (save | {"who": "Mira"}, {"what": "Trap (preset)"}):
        await game.gm.ok("call", **options)
        game.dice.load(*faces)
        await game.ann.press(game.card, "Roll")
        roll = await game.gm.last_roll()
        assert (roll["ruleset"], roll["character"], roll["success"]) == (ruleset, "Mira", True)
    await game.gm.ok("save", what="Trap", target=7, damage="10 cold")
    roll = await game.gm.last_roll()
    assert (roll["target"], roll["damage"] is None) == (7, False)

    either, term = BETTER[ruleset]
    target = {} if ruleset in ("percentile", "mixed") else {"target": 15}
    assert term in await game.ann.ok("odds", what=either, **target)
    await game.gm.ok("save", what=either, who="Mira", secrecy="secret", **target)
    assert term in game.gm.dms[-1]


async def test_each_saver_uses_their_own_better_one(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.ann.ok("sheet", stats="STR 8, DEX 16")
    await game.bob.ok("sheet", stats="STR 18, DEX 12")
    await game.gm.ok("save", what="STR or DEX", target=14, who="party", rolled="10 10")
    assert [row["total"] for row in await game.gm.export()] == [13, 14]
    assert await game.gm.suggestions("save", "what", "STR or de") == ["STR or Dexterity"]


async def test_errors_name_the_options_that_the_short_commands_have(game):
    await game.gm.ok("table settings", ruleset="d20")
    for command in ("save", "call", "odds"):
        assert "needs “target”" in await game.gm.refused(command, what="DEX", who="Mira")
        assert "“dc”" not in await game.gm.do(command, what="Dying", target=12, who="Mira")
    assert "Did you mean Dexterity" in await game.ann.refused("save", what="Dexterty", target=10)
    await game.gm.ok("table settings", ruleset="percentile")
    assert "needs “what” or “target”" in await game.ann.refused("save")


async def test_with_no_ruleset_the_bot_asks_and_carries_on_and_keeps_only_a_gms_answer(game):
    question = await game.ann.ok("sheet", stats="DEX 16")
    assert question.private
    assert "Dexterity **16**" in await game.ann.press(question, "D20")
    assert "45.0%" in await game.ann.press(await game.ann.ok("odds", what="DEX", target=15), "D20")
    question = await game.ann.ok("save", what="DEX", target=15)
    game.dice.load(12)
    await game.ann.press(question, "D20")
    assert "d20 12 + Dexterity 3 = 15" in game.card
    assert "not chosen" in await game.ann.ok("table settings")
    question = await game.gm.ok("call", what="DEX", target=15)
    await game.gm.press(question, "D20")
    assert "2 waiting" in game.card
    assert "Dexterity **16**" in await game.ann.ok("sheet")


async def test_a_preset_and_a_kind_of_one_name_can_each_be_chosen(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.gm.ok("preset add", name="Breath", what="DEX", target=18)
    preset, kind = await game.gm.suggestions("call", "what", "breath")
    for what, title in {preset: "Dexterity save", "Breath": "Dexterity save", kind: "Breath save"}.items():
        await game.gm.ok("call", what=what)
        assert title in game.card


async def test_a_preset_that_is_mistyped_or_gone_is_not_taken_for_a_rating(game):
    await game.gm.ok("table settings", ruleset="pool")
    await game.gm.ok("preset add", name="Poisoned wine", what="Grit", target=18)
    assert "Did you mean the preset Poisoned wine" in await game.gm.refused("call", what="Posioned wine")
    assert "no preset" in await game.gm.refused("call", what="Ambush (preset)", target=10)
    assert "Poisoned" not in await game.ann.refused("save", what="Posioned wine")


async def test_a_kept_call_that_was_open_by_default_follows_the_table(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.gm.ok("call", target=15, damage="4")
    await game.gm.ok("preset add", name="Trap")
    assert "Damage" not in await game.gm.ok("save", what="Trap", damage="none")
    await game.gm.ok("table settings", secrecy="blind")
    await game.gm.ok("call", what="Trap")
    assert "blind" in game.card
    assert "DC" not in game.card


async def test_a_kept_spell_goes_by_its_presets_name(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.ann.ok("call", what="DEX", target=14, who="tor")
    await game.ann.ok("preset add", name="Grease")
    card = await game.ann.ok("call", what="Grease", who="tor")
    assert "Mira casts Grease" in card
    form = await game.gm.press(card, "Resolve")
    assert [each["label"] for each in form.inputs["targets"]["options"]] == ["Tor", "Mira"]


async def test_the_table_sees_who_joins_and_a_stray_tap_keeps_the_game(empty):
    picker = await empty.admin.ok("gm add", user=empty.gm)
    invitation = await empty.gm.press(picker, "D20")
    await (await empty.ann.press(invitation, "Join")).submit(name="Mira")
    await (await empty.ann.press(invitation, "Join")).submit(stats="DEX 14")
    assert sum("Mira joins the party" in each for each in empty.public()) == 1
    assert "Change to codex" in (await empty.gm.press(picker, "Codex")).buttons
    assert "d20 sheet" in await empty.ann.ok("sheet")
    assert "party" in await empty.gm.refused("hp heal", amount="full")


async def test_the_ruleset_that_is_picked_stays_though_the_command_is_refused(empty):
    await empty.admin.ok("gm add", user=empty.gm)
    assert (await empty.gm.press(await empty.gm.do("call", what="DEX", target=15), "D20")).refused
    assert "Ruleset: **d20**" in await empty.gm.ok("table settings")


async def test_a_preset_is_changed_by_adding_it_again(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.ann.ok("preset add", name="Fireball", what="DEX", target=14, damage="8d6")
    await game.ann.press(await game.ann.do("preset add", name="Fireball", target=15), "Replace it")
    card = await game.ann.ok("call", what="Fireball")
    assert all(part in card for part in ("casts Fireball", "Dexterity", "DC 15", "8d6"))


async def test_a_castings_preset_takes_no_target(game):
    await game.gm.ok("skill cast", spell_level=3, bonus="2")
    await game.gm.ok("preset add", name="Bolt")
    await game.gm.refused("save", what="Bolt", target=15)


async def test_a_preset_made_from_another_goes_by_its_own_name(game):
    await game.gm.ok("table settings", ruleset="d20")
    for person in (game.ann, game.gm):
        await person.ok("preset add", name="Fireball", what="DEX", target=14, damage="8")
        await person.ok("preset add", name="Lightning Bolt", what="Fireball")
        await person.ok("call", what="Lightning Bolt")
        assert "8 lightning" in game.card
        assert "Fireball" not in game.card
