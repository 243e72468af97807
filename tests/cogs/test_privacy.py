import json
import time

from bot.rules.notation.durations import DAY


def dump(game):
    tables = game.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")
    return repr([game.sql(f"SELECT * FROM {table}") for (table,) in tables])


def on_disk(game):
    """The database and its journal, in lower case."""
    return b"".join(path.read_bytes() for path in game.settings.database.parent.glob("test.db*")).lower()


async def play(game):
    await game.ann.ok("pool sheet", stats="Grit 4")
    await game.ann.ok("percentile save", chance=999, against="Sleep", secrecy="private")
    await game.ann.ok("preset add", name="Mine")
    await game.gm.ok("effect add", who="Tor", name="Mark", hidden=True)
    await game.gm.ok("gm reveal", effect="Mark", user=game.ann)
    await game.gm.ok("codex save", who="Mira, Tor", dc=10, secrecy="blind", against="Poison")
    await game.ann.ok("codex sheet", stats="INT 10")
    await game.gm.ok("codex save", who="Tor", level=1, source="Mira")
    await game.gm.ok("codex save", who="Mira", dc=10, secrecy="secret", against="Curse")


async def test_an_export_has_all_of_a_players_own_and_nothing_hidden(game):
    await play(game)
    account = json.loads(await (await game.ann.ok("privacy export")).file())
    rolls = json.loads(await game.ann.followups[0].file())
    assert account["characters"][0]["character"]["sheets"]["pool"] == {"stats": {"Grit": 4}}
    assert [preset["name"] for preset in account["presets"]] == ["Mine"]
    assert [(row["character"], row["against"]) for row in rolls] == [("Mira", "Sleep"), ("Mira", None)]


async def test_forgetting_erases_the_person_and_leaves_the_history_whole(game):
    await play(game)
    await game.gm.ok("codex call", dc=10)
    call, before = game.card, await game.gm.export()
    await game.ann.press(await game.ann.dm("privacy forget"), "Forget me")
    assert str(game.ann.id) not in dump(game)
    assert "Mira" not in dump(game)
    for row in before:
        row["character"] = row["character"].replace("Mira", "Someone")
    assert await game.gm.export() == before
    await game.bob.press(call, "Roll")
    await game.gm.ok("gm ruling", save=before[0]["id"], action="reroll")
    assert "Tor" in await game.bob.ok("character list")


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
    game.sql("UPDATE guilds SET left_at = ?", int(time.time()))
    await game.restart()
    await days_pass(game, 90)
    assert "Mira" in await game.ann.ok("character list")
