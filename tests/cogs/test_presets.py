"""Presets, and Again, which both repeat a save."""

import pytest

BREATH = {"what": "DEX", "target": 13, "damage": "2d6 fire + 4 cold", "inflicts": "Scorched, -1"}


@pytest.fixture
async def game(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.ann.ok("sheet", stats="DEX 10, resistant fire")
    await game.bob.ok("sheet", stats="DEX 10")
    return game


async def column(game, name, last):
    return [row[name] for row in (await game.gm.export())[-last:]]


async def test_a_preset_is_made_without_rolling_and_used_with_changes(game):
    before = game.counts()
    assert (await game.gm.ok("preset add", name="Breath", **BREATH, deadline="1h")).private
    assert game.counts() == before
    game.dice.load(5, 5, 12, 13)
    assert (await game.gm.ok("preset use", name="breath")).private
    call = game.card
    assert (call.stored.interaction_metadata, "<t:" in call) == (None, True)
    await game.gm.press(call, "Roll the rest")
    assert await column(game, "damage", 2) == [5 + 4, 5 + 2]

    game.dice.load(1, 1, 12)
    await game.gm.ok("preset use", name="Breath", who="Mira", secrecy="hidden-dc", bonus="2")
    await game.ann.press(game.card, "Roll")
    row = await game.ann.last_roll()
    assert (row["total"], row["success"], row["target"]) == (12 + 2 - 1, True, None)  # She is Scorched.

    public = len(game.public())
    await game.gm.ok("preset use", name="Breath", secrecy="secret")
    await game.gm.ok("preset add", name="Gas", what="DEX", target=9, secrecy="secret")
    await game.gm.ok("preset use", name="Gas")
    assert (await column(game, "character", 4), len(game.public())) == (["Mira", "Tor"] * 2, public)


async def test_a_preset_that_could_not_be_used_is_not_kept(game):
    for wrong in (
        {"what": "DXE"},
        {"damage": "2d6 fier"},
        {"inflicts": "Slowed, 2 ronds"},
        {"who": "Nobody"},
        {"bonus": "lots"},
        {"secrecy": "secret", "deadline": "1h"},
        {"save": "abcdefgh"},
    ):
        await game.gm.refused("preset add", name="Breath", **BREATH | wrong)
    await game.gm.refused("preset add", name="Breath")
    await game.ann.refused("preset add", name="Breath", **BREATH, secrecy="blind")
    await game.gm.ok("preset add", name="Fire breath", **BREATH)
    assert "Replace it" in (await game.gm.ok("preset add", name="fire BREATH", what="STR", target=9)).buttons
    for part in ("ire", "Fire"):
        assert "Fire breath" in await game.gm.refused("preset remove", name=part)
    await game.gm.refused("preset use", name="Fire breath", bonus="lots")
    assert "Scorched" in await game.gm.ok("preset list")

    await game.gm.ok("npc add", name="Traitor")
    await game.gm.ok("preset add", name="Poison (all 3)", target=9, who="Traitor")
    await game.gm.refused("preset use", name="poi")
    await game.gm.ok("preset remove", name="Poison (all 3)")


async def test_a_players_preset_casts_their_spell(game):
    await game.ann.ok("call", **BREATH, against="Fireball", who="them")
    await game.ann.ok("preset add", name="Boom")
    assert "At them" not in await game.ann.ok("preset use", name="Boom")
    spell = await game.ann.ok("call", what="Boom", target=15, who="Tor")
    assert all(part in spell for part in ("Mira casts Fireball", "DC 15", "4 cold", "Scorched", "At Tor"))
    await game.ann.refused("preset use", name="Boom", secrecy="secret")
    await (await game.gm.press(spell, "Resolve")).submit(targets=["Tor"])
    assert "DC 15" in game.card


async def test_a_preset_of_an_open_call_stays_open_at_a_secret_table(game):
    await game.gm.ok("table settings", secrecy="secret")
    await game.gm.ok("call", target=11, secrecy="open")
    await game.gm.ok("preset add", name="Trap")
    await game.gm.ok("preset add", name="Usual", target=12)
    await game.gm.ok("preset use", name="Trap")
    assert "DC 11" in game.card
    await game.gm.ok("preset use", name="Usual")
    assert "blind" in game.card


async def test_presets_and_again_keep_characters_and_not_their_names(game):
    for name, intelligence in (("Orc", 10), ("Orc Archmage", 20)):
        await game.gm.ok("npc add", name=name)
        await game.gm.ok("codex sheet", who=name, stats=f"INT {intelligence}")
    await game.bob.ok("character create", name="Mirabel")
    copy = await game.gm.ok("codex call", level=2, source="Orc", who="Mira")
    await game.gm.ok("preset add", name="Hex")
    await game.gm.press(copy, "Roll the rest")
    await game.ann.ok("character rename", name="Mira", new_name="Zoe")
    await game.gm.ok("character rename", name="Orc", new_name="Grub")
    for repeat in (game.gm.press(copy, "Again"), game.gm.ok("preset use", name="Hex")):
        await repeat
        assert ("DC 10" in game.card, "Zoe" in game.card, "Mirabel" in game.card) == (True, True, False)
    assert "source Grub, who Zoe" in await game.gm.ok("preset list")
    await game.ann.ok("character delete", name="Zoe")
    await game.gm.refused("preset use", name="Hex")


async def test_an_amendment_lasts_through_again_and_a_preset(game):
    await game.gm.ok("effect add", who="party", name="Bless", bonus="10")
    copy = await game.gm.ok("percentile save", who="party", chance=6, secrecy="hidden-dc", rolled="70 70")
    await game.gm.ok("gm ruling", save=copy.id, action="amend", target=60)
    await game.gm.ok("preset add", name="Sleep")
    await game.gm.press(copy, "Again")
    await game.gm.ok("preset use", name="Sleep")
    assert await column(game, "target", 6) == [60] * 6

    await game.gm.ok("mixed call", need=2, damage="40")
    await game.gm.ok("gm ruling", save=game.card.id, action="amend", target=12, damage="4 acid", bonus="1")
    await game.gm.ok("preset add", name="Gas")
    copy = await game.gm.ok("preset use", name="Gas")
    await game.gm.press(copy, "Roll the rest")
    assert await column(game, "target", 2) == [12, 12]
    assert all(part in copy for part in ("4 acid", "+1"))


async def test_again_has_fresh_typed_damage_and_inflicts_anew_once_a_card(game):
    game.dice.load(5, 5, 20, 20)
    call = await game.gm.ok("call", **BREATH)
    await game.gm.press(call, "Roll the rest")
    copy, other_copy = await game.gm.press(call, "GM tools"), await game.gm.press(call, "GM tools")
    game.dice.load(6, 6, 1, 1)
    second = await game.gm.press(copy, "Again")
    await game.restart()
    before = game.counts()
    assert (await game.gm.press(other_copy, "Again")).refused
    assert game.counts() == before
    await game.gm.press(second, "Roll the rest")
    assert await column(game, "damage", 2) == [6 + 4, 12 + 4]
    assert "Scorched" in await game.bob.ok("effect list")


async def test_again_leaves_out_whoever_is_no_longer_there(game):
    players = {name: game.join(name) for name in ("Cy", "Di")}
    for name, player in players.items():
        await player.ok("character create", name=name)
    await game.gm.ok("npc add", name="Rat", count=4)
    copy = await game.gm.ok("call", target=10, who="party, Rat")
    await (await game.gm.rule(copy, "Void")).submit(whose=["1. Cy"])
    await game.gm.press(copy, "Roll the rest")
    await game.gm.ok("npc add", name="Rat", count=3)
    await game.gm.ok("npc down", who="Rat 1")
    await game.gm.ok("character use", name="none", player=game.bob)
    await players["Di"].ok("character delete", name="Di")
    assert "Left out: Di, Tor and Rat 4" in await game.gm.press(copy, "Again")
    everyone = ("Cy", "Di", "Mira", "Tor", "Rat 1", "Rat 2", "Rat 3", "Rat 4")
    assert [name for name in everyone if f"**{name}**" in game.card] == ["Mira", "Rat 2", "Rat 3"]


async def test_after_a_hidden_call_with_a_deadline_those_who_failed_roll_again_in_secret(game):
    copy = await game.gm.ok("call", target=10, secrecy="private", deadline="1h")
    game.dice.load(1, 20)
    await game.gm.press(copy, "Roll the rest")
    public, dms = len(game.public()), len(game.ann.dms)
    assert "secret" in await game.gm.press(copy, "Again for those who failed")
    assert (await column(game, "character", 2), len(game.public()), len(game.ann.dms)) == (["Tor", "Mira"], public, dms)


async def test_a_preset_with_a_target_of_its_own_needs_no_source(game):
    await game.gm.ok("table settings", ruleset="codex")
    await game.gm.ok("npc add", name="Mage", stats="INT 16, casting stat intelligence")
    await game.gm.ok("codex call", mechanic="Sludge", level=10, source="Mage")
    await game.gm.ok("preset add", name="Mud")
    await game.gm.ok("npc remove", name="Mage")
    await game.gm.refused("call", what="Mud")
    await game.gm.ok("call", what="Mud", target=12)
    assert "DC 12" in game.card


async def test_a_target_given_with_a_preset_means_what_it_would_without_one(game):
    await game.gm.ok("mixed save", chance=35, who="Mira")
    await game.gm.ok("preset add", name="Pit")
    await game.gm.ok("save", what="Pit", target=20, rolled="30 10")
    assert (await game.gm.last_roll())["target"] == 101 - 20
    await game.gm.ok("table settings", ruleset="percentile")
    await game.gm.ok("preset add", name="Trap", what="luck")
    await game.gm.ok("save", what="Trap", who="Mira", target=60, rolled="60")
    assert (await game.gm.last_roll())["success"]


async def test_a_graded_preset_can_be_made_a_save_for_half(game):
    await game.gm.ok("percentile save", chance=50, levels="75%; 40%; 5%", damage="20", who="Mira")
    await game.gm.ok("preset add", name="Cloud")
    await game.gm.ok("save", what="Cloud", on_success="half", rolled="45")
    assert "Takes **10**" in game.card


async def test_effects_count_against_a_presets_name_which_stays_off_the_card(game):
    await game.gm.ok("effect add", who="Tor", name="Brave", bonus="3", against="fear")
    await game.gm.ok("preset add", name="Aura of fear", what="DEX", target=13)
    await game.gm.ok("save", what="Aura of fear", who="Tor", rolled="10")
    assert (await game.bob.last_roll())["total"] == 13
    assert "Aura" not in game.card.text + str(await game.bob.export())


async def test_a_percentile_bonus_is_earned_against_a_preset(game):
    await game.gm.ok("table settings", ruleset="percentile")
    await game.gm.ok("preset add", name="Hold", target=60)
    await game.gm.ok("save", what="Hold", who="Tor", rolled="8")
    await game.gm.ok("save", what="Hold", who="Tor", rolled="70")
    assert (await game.bob.last_roll())["target"] == 70
    assert "Hold" not in await game.bob.ok("effect list")


@pytest.mark.parametrize(("answer", "total"), [("No, leave that out", 8), ("Yes, keep it", 13)])
async def test_a_savers_own_cover_is_kept_only_if_the_gm_says_so(game, answer, total):
    await game.gm.ok("skill sheet", who="Tor", stats="dexterity 0")
    await game.gm.ok("skill save", who="Tor", kind="movement", difficulty=12, cover=50, prepared=True)
    await game.gm.press(await game.gm.ok("preset add", name="Darts"), answer)
    game.dice.load(4, 4)
    await game.gm.ok("preset use", name="Darts", who="Tor")
    assert (await game.gm.last_roll())["total"] == total


async def test_none_drops_a_presets_deadline(game):
    assert "1 day 12 hours" in await game.gm.ok("preset add", name="Trap", what="DEX", target=15, deadline="1d12h")
    for deadline, is_shown in (({}, True), ({"deadline": "none"}, False)):
        await game.gm.ok("call", what="Trap", **deadline)
        assert ("<t:" in game.card) is is_shown


async def test_a_plain_rolls_preset_takes_no_target(game):
    await game.ann.ok("roll", dice="d20+5")
    await game.ann.ok("preset add", name="Hit")
    assert "no target" in await game.ann.refused("save", what="Hit", target=15)


async def test_a_change_to_a_preset_leaves_a_save_a_save_and_a_roll_a_roll(game):
    for command, options, name in (
        ("roll", {"dice": "d20+5"}, "Stab"),
        ("save", {"what": "DEX", "target": 10}, "Duck"),
    ):
        await game.ann.ok(command, **options)
        await game.ann.ok("preset add", name=name)
        await game.ann.press(await game.ann.ok("preset add", name=name, bonus="2"), "Replace it")
        game.dice.load(10)
        await game.ann.ok("preset use", name=name)
    assert (await column(game, "total", 3))[::2] == [10 + 5 + 2, 10 + 2]


async def test_a_player_is_asked_before_saving_against_their_own_spell(game):
    await game.ann.ok("preset add", name="Zap", what="DEX", target=12, damage="2d6")
    await game.ann.press(await game.ann.ok("save", what="Zap"), "Cast it")
    assert "Mira casts Zap" in game.card
