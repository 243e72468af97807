import time

from bot.rules.notation.durations import DAY
from tests.cogs.test_privacy import dump, on_disk, play


async def days_pass(game, days):
    game.bot.world.clock = lambda: time.time() + days * DAY
    await game.env.advance_time(31)


async def test_a_servers_data_goes_30_days_after_the_bot_is_removed(game):
    await play(game)
    other = await game.another_server()
    await other.ann.ok("character create", name="Stays")
    game.bot.dispatch("guild_remove", game.bot.get_guild(game.guild.id))
    await game.env.settle()
    await days_pass(game, 29)
    assert "Mira" in dump(game)
    await days_pass(game, 31)
    assert not any(trace in dump(game) for trace in ("Mira", "Poison", str(game.guild.id), str(game.ann.id)))
    assert b"mira" not in on_disk(game)
    assert "Stays" in dump(game)


async def test_neither_an_outage_nor_a_return_loses_anything(game):
    guild = game.bot.get_guild(game.guild.id)
    for event in ("guild_remove", "guild_join", "guild_unavailable"):
        game.bot.dispatch(event, guild)
        await game.env.settle()
    await days_pass(game, 90)
    assert "Mira" in dump(game)


async def test_a_removal_while_the_bot_was_offline_is_noticed(game):
    game.sql("INSERT INTO guilds VALUES (77, 'Gone', NULL)")
    await game.restart()
    assert game.sql("SELECT name FROM guilds WHERE left_at") == [("Gone",)]


async def test_a_return_while_the_bot_was_offline_loses_nothing(game):
    game.sql("UPDATE guilds SET left_at = ?", int(time.time()) - 40 * DAY)
    await game.restart()
    await days_pass(game, 90)
    assert "Mira" in await game.ann.ok("character list")


async def new_session(game, *servers):
    """What Discord sends after it has invalidated a session: the servers that the bot is now in."""
    state, user = game.bot._connection, game.bot.user
    listed = [{"id": str(server.guild.id), "unavailable": True} for server in servers]
    me = {"id": str(user.id), "username": user.name, "discriminator": "0", "avatar": None}
    with game.env._bot_scope():
        state.parse_ready({"user": me, "guilds": listed, "shard": [0, 1]})
    await game.env.settle()


async def test_a_removal_during_an_invalidated_session_is_noticed(game):
    other = await game.another_server()
    await other.ann.ok("character create", name="Stays")
    await new_session(game, other)
    await new_session(game, other)
    await days_pass(game, 31)
    assert ("Mira" in dump(game), "Stays" in dump(game)) == (False, True)


async def test_nothing_is_purged_while_news_of_a_return_may_be_on_its_way(game):
    game.sql("UPDATE guilds SET left_at = ?", int(time.time()))
    game.bot.dispatch("shard_disconnect", 0)
    await days_pass(game, 31)
    await new_session(game, game)
    await days_pass(game, 62)
    assert "Mira" in dump(game)


async def test_a_server_with_the_commands_but_no_bot_keeps_its_data_by_playing_and_is_offered_the_invitation(game):
    backstage = game.guild.create_text_channel("backstage")
    await game.env.settle()
    game.bot._connection._remove_guild(game.bot.get_guild(game.guild.id))
    for days, command, options in ((0, "codex save", {"dc": 10}), (40, "character list", {})):
        await days_pass(game, days)
        await new_session(game)
        assert game.sql("SELECT count(left_at) FROM guilds") == [(1,)]
        await game.ann.ok(command, **options)
    await days_pass(game, 90)
    assert "Mira" in await game.ann.ok("character list")
    assert (await game.ann.refused("codex save", dc=10, secrecy="blind")).buttons == ["Invite me"]
    assert (await game.gm.refused("table settings", gm_channel=backstage)).buttons == ["Invite me"]
