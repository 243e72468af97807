"""Ways in which one action could give another's secret away."""

import pytest


@pytest.fixture
async def game(game):
    for player in (game.ann, game.bob):
        await player.ok("skill sheet", stats="mind 1")
        await player.ok("percentile gear", name="Cloak", material="cloth")
    return game


async def test_a_private_recovery_does_not_show_a_hidden_difficulty(game):
    await game.gm.ok(
        "skill horror", scene="Pit", difficulty=17, threatening=True, who="Mira", secrecy="hidden-dc", rolled="6 6"
    )
    await game.ann.ok("skill fear", action="recover", secrecy="private")
    assert [row["target"] for row in await game.ann.export()] == [None, None]


async def test_recovering_from_a_hidden_reaction_is_secret(game):
    await game.gm.ok(
        "skill horror", scene="Pit", difficulty=17, threatening=True, who="party", secrecy="blind", rolled="6 6 8 8"
    )
    public = len(game.public())
    assert "Mira" in await game.gm.ok("skill fear", action="recover", who="party")
    assert len(game.public()) == public


async def test_gear_destroyed_in_secret_neither_shows_nor_can_be_mended_by_its_owner(game):
    await game.gm.ok("percentile item", attack="acid", who="party", secrecy="secret", rolled="1 20")
    await game.gm.ok("percentile item", attack="cold", who="party", secrecy="blind", rolled="20 20")
    assert [(row["character"], row["ruleset"]) for row in await game.bob.export()] == [("Mira", None), ("Tor", None)]
    assert await game.bob.export(ruleset="percentile") == []
    await game.ann.ok("percentile gear", name="Cloak", remove=True)
    assert "Cloak destroyed" in await game.gm.ok("effect list")


async def test_an_item_save_shows_nothing_of_an_npc(game):
    for name in ("Assassin", "Lich"):
        await game.gm.ok("npc add", name=name)
    assert (await game.gm.ok("percentile item", attack="acid", who="Mira, Assassin")).private
    await game.gm.ok("percentile gear", who="Lich", name="Phylactery", material="bone")
    assert "Phylactery" in await game.gm.ok("percentile item", attack="acid", who="Lich")
    assert "Phylactery" not in game.card


async def test_editing_a_sheet_cannot_probe_a_blind_call(game):
    await game.gm.ok("skill call", kind="mind", difficulty=15, secrecy="blind")
    await game.ann.ok("skill sheet", stats="mind: none, hero points 1")
    assert not (await (await game.ann.press(game.card, "Roll with…")).submit(hero_point=True)).refused


async def test_a_manager_cannot_move_the_table_out_of_sight_unannounced(game):
    backroom = game.guild.create_text_channel("backroom")
    await game.admin.ok("table create", where=game.guild.create_text_channel("other"))
    assert "A new table" in game.public()[-1]
    await game.admin.ok("table settings", home=backroom, where=backroom)
    assert f"<#{backroom.id}>" in game.public()[-1]
