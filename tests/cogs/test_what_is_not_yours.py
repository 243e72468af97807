"""What a player, or another table's GM, can't take or spoil."""

import time

import pytest


@pytest.fixture
async def elsewhere(game):
    """A second table, which Bob runs."""
    channel = game.guild.create_text_channel("other")
    await game.env.settle()
    await game.admin.ok("table create", where=channel)
    await game.admin.ok("gm add", where=channel, user=game.bob)
    await game.gm.ok("table settings", ruleset="d20")
    return channel


async def test_forgetting_a_name_leaves_the_same_word_alone_at_other_tables(game, elsewhere):
    await game.gm.ok("preset add", name="Web", what="DEX", target=13, against="Web")
    stranger = game.join("stranger")
    await stranger.ok("character create", where=elsewhere, name="Web")
    await stranger.press(await stranger.ok("privacy forget", where=elsewhere), "Forget me")
    assert "Someone" not in await game.gm.ok("preset list")


async def test_a_gm_cant_give_away_a_character_who_sits_out_at_another_table(game, elsewhere):
    await game.ann.ok("character use", where=elsewhere, name="Mira")
    await game.ann.ok("character use", name="none")
    assert (await game.bob.do("character give", where=elsewhere, name="Mira", player=game.bob)).refused


async def test_another_tables_character_leaves_its_name_free_for_an_npc(game, elsewhere):
    await game.ann.ok("character create", where=elsewhere, name="Dragon")
    await game.gm.ok("npc add", name="Dragon", stats="DEX 18")
    assert "Dexterity **18**" in await game.gm.ok("sheet", who="Dragon")


async def test_a_name_cant_catch_what_the_gm_means_for_others(game):
    await game.gm.ok("npc add", name="Goblin", count=3)
    for name in ("Lich (NPC)", "Mira, Tor", "party except Tor"):
        await game.ann.refused("character create", name=name)
    for name in ("Goblin 2", "Goblin 1-3", "Goblin x2"):
        await game.ann.ok("character create", name=name)
        assert "could be two" in await game.gm.refused("codex sheet", who=name, stats="CON 18")
    assert not game.ann.dms


async def test_a_player_cant_hurt_anothers_character_or_weaken_their_effect(game):
    await game.bob.ok("effect add", name="Rage", bonus="3")
    await game.ann.refused("effect add", name="Rage", who="Tor", bonus="-9")
    await game.ann.refused("effect add", name="Doom", who="Tor", ongoing="999")
    assert "Rage · +3" in await game.bob.ok("effect list")


async def test_choices_that_share_a_name_are_each_offered(game):
    await game.gm.ok("npc add", name="Imp")
    await game.ann.ok("character create", name="Imp")
    for who in ("Imp (PC)", "Imp (NPC)"):
        await game.gm.ok("effect add", name="Bless", who=who)
    await game.gm.press(await game.gm.ok("effect remove", name="Bless"), "Imp (NPC)")
    assert "Bless" in await game.ann.ok("effect list")


async def test_a_removed_tables_deadline_waits_for_it(game, elsewhere):
    await game.ann.ok("character use", where=elsewhere, name="Mira")
    call = await game.bob.ok("d20 call", where=elsewhere, dc=10, deadline="1h")
    await game.admin.ok("table remove", where=elsewhere)
    game.bot.world.clock = lambda: time.time() + 7_200
    await game.env.advance_time(31)
    assert "1 waiting" in call
