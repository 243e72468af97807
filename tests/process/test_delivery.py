"""Sending under Discord's limits and faults. The bot shares the test's process here, since none of these kills it."""

import asyncio
import time
from contextlib import asynccontextmanager

import discord as library
import pytest
from discord.ext import commands

from bench.payloads import channel_id, guild_id, role_id
from bench.stand_in import TOKEN, Drop, Fault, Hold, Limit, until
from bot.app import create_bot
from bot.config import Settings
from bot.store import outbox
from bot.store.records import Destination, Kind
from bot.ui.delivery import pacing, sender
from tests.process.playing import ANN, BLIND, BOB, CHANNEL, GM, GUILD, nothing_owed, query, save_id, seat, showing

OTHER, OTHER_GM = guild_id(2), 101
SEND = 1 << 11


class Ping(commands.Cog):
    @library.app_commands.command(description="A command that knows nothing of this project")
    async def ping(self, interaction: library.Interaction):
        await interaction.response.send_message("Pong")


async def setup(bot):
    await bot.add_cog(Ping())


@pytest.fixture
def start(discord, database, monkeypatch):
    # create_bot points these at the stand-in, for the whole process.
    for holder, name in ((library.http.Route, "BASE"), (library.gateway.DiscordWebSocket, "DEFAULT_GATEWAY")):
        monkeypatch.setattr(holder, name, getattr(holder, name))
    monkeypatch.setattr(sender, "_FIRST_PAUSE", 0)

    @asynccontextmanager
    async def running(*extra_cogs):
        settings = Settings(database=database, api_url=discord.api_url, gateway_url=discord.gateway_url)
        async with create_bot(settings, extra_cogs=extra_cogs) as bot:
            task = asyncio.create_task(bot.start(TOKEN))
            await until(lambda: discord.is_connected() and bot.guilds)
            try:
                yield bot
            finally:
                await bot.sender.close(0)
        await task
        await until(lambda: not discord.is_connected())

    return running


@pytest.fixture
async def bot(discord, start):
    async with start() as bot:
        await seat(discord)
        await until(lambda: discord.syncs)
        yield bot


def counted_since(discord, earlier):
    return [request.route for request in discord.requests[earlier:] if request.counted]


async def test_a_plain_cog_is_answered_beside_ours(discord, start):
    async with start(__name__):
        assert (await discord.command(GUILD, ANN, "ping")).message["content"] == "Pong"
        assert "d6" in (await discord.command(GUILD, ANN, "roll", dice="d6")).text
        await until(lambda: discord.syncs)
    assert {"ping", "roll"} <= {command["name"] for command in discord.commands}


async def test_a_gms_blind_save_takes_two_requests_and_neither_waits_for_the_reply(discord, database, start):
    async with start():
        await seat(discord)
        await discord.command(GUILD, GM, "codex save", **BLIND)
        await nothing_owed(database)
    async with start():
        await until(lambda: discord.requests[-1].path.endswith("/commands"))
        earlier = len(discord.requests)
        discord.faults = [everything := Hold("POST", times=3)]
        saving = asyncio.create_task(discord.command(GUILD, GM, "codex save", **BLIND))
        await until(lambda: everything.held == 3, 10)
        everything.release()
        await saving
        await nothing_owed(database)
    sent_to = (CHANNEL, discord.dm_channel(GM))
    assert sorted(counted_since(discord, earlier)) == sorted(f"POST /channels/{each}/messages" for each in sent_to)


async def test_a_burst_is_paced_and_each_destination_keeps_its_order(discord, database, start, monkeypatch):
    # Discord's limits, with a second that is half as long.
    monkeypatch.setattr(pacing, "_WINDOW_MILLISECONDS", 800)
    async with start():
        await seat(discord)
        await seat(discord, OTHER, OTHER_GM)
        await until(lambda: discord.syncs)
        await asyncio.sleep(0.5)
        discord.conditions.global_limit, discord.conditions.channel_limit = Limit(50, 0.5), Limit(5, 0.05)
        tables = {GUILD: GM, OTHER: OTHER_GM}
        await asyncio.gather(
            *(discord.command(guild, gm, "codex save", **BLIND) for _ in range(15) for guild, gm in tables.items())
        )
        await nothing_owed(database)
    assert not [request for request in discord.requests if request.limited_by == "global"]
    for guild, gm in tables.items():
        rolled = [code for (code,) in query(database, f"SELECT code FROM roll_sets WHERE table_id={guild} ORDER BY id")]
        assert len(rolled) == 15
        for channel in (channel_id(guild), discord.dm_channel(gm)):
            assert [save_id(card.payload) for card in showing(discord, channel, "Mira")] == rolled


async def test_a_bad_destination_delays_only_itself(discord, database, bot):
    await seat(discord, OTHER, OTHER_GM)
    limited = Fault(f"/channels/{discord.dm_channel(GM)}/", 429, retry_after=200)
    discord.faults = [failing := Fault(f"/channels/{CHANNEL}/", 503), limited]
    answers = [await discord.command(GUILD, GM, "codex save", **BLIND) for _ in range(3)]
    await discord.command(OTHER, OTHER_GM, "codex save", **BLIND)
    await until(lambda: discord.dms_to(OTHER_GM) and showing(discord, channel_id(OTHER), "Mira"), 10)
    assert not showing(discord, CHANNEL, "Mira")
    failing.times = 0
    await until(lambda: len(showing(discord, CHANNEL, "Mira")) == 3, 10)
    assert [save_id(card.payload) for card in showing(discord, CHANNEL, "Mira")] == [save_id(a.body) for a in answers]
    assert sum(request.status == 429 for request in discord.requests) == 1, "it keeps to retry_after"
    assert not any(answer.follow_ups for answer in answers), "there is nothing for the GM to put right"


async def test_passing_faults_are_retried_and_only_closed_dms_get_that_advice(discord, database, bot):
    dm = f"POST /channels/{discord.dm_channel(GM)}/"
    faults = [Fault(dm, 429, times=1), Fault(dm, 503, times=1), Fault(dm, 401, times=1), Drop(dm, times=1, after=True)]
    faults += [Fault("/members/", 503, times=1), Fault("@me/channels", code=40003, times=1)]
    for number, fault in enumerate(reversed(faults), 1):
        discord.faults = [fault]
        await discord.command(GUILD, ANN, "codex save", dc=17, secrecy="blind")
        await until(lambda number=number: len(discord.dms_to(GM)) == number and not bot.sender._lanes, 10)
        assert fault.times == 0
    assert not query(database, "SELECT * FROM alerts")

    discord.faults = [Fault("/members/", 503, times=1)]
    assert "Discord didn't answer me just now. Try again" in (await discord.command(None, GM, "gm inbox")).text
    discord.faults = [Fault(dm, code=50007)]
    answer = await discord.command(GUILD, GM, "codex save", **BLIND)
    await until(lambda: answer.follow_ups, 10)
    assert "allow DMs" in answer.follow_ups[0].text
    assert len(discord.dms_to(GM)) == len(faults)


async def test_a_gm_who_loses_the_role_or_leaves_while_a_dm_waits_gets_nothing(discord, database, bot):
    server, role, leaver, demoted = discord.server(GUILD), role_id(GUILD, 1), 102, 103
    await discord.command(GUILD, GM, "gm add", role=role)
    for user in (leaver, demoted):
        server.set_roles(user, [role])
        await discord.command(GUILD, user, "npc add", name=f"Imp {user}")
    discord.faults = [down := Fault("POST /users/@me/channels", 503)]
    await discord.command(GUILD, ANN, "codex save", dc=17, secrecy="blind")
    await until(lambda: all(user in bot.sender._pauses for user in (leaver, demoted)), 10)
    server.leave(leaver)
    server.set_roles(demoted, [])
    down.times = 0
    await nothing_owed(database)
    assert [len(showing(discord, discord.dm_channel(user), "DC 17")) for user in (GM, leaver, demoted)] == [1, 0, 0]


async def test_what_an_expired_interaction_committed_is_announced(discord, database, bot):
    await discord.command(GUILD, ANN, "codex sheet", stats="hp 20")
    await discord.command(GUILD, GM, "codex call", dc=23, secrecy="private")
    (call,) = await discord.messages.wait_for(CHANNEL, lambda _: showing(discord, CHANNEL, "Roll with"))
    discord.conditions.answer_within = 0
    gms, anns = discord.dm_channel(GM), discord.dm_channel(ANN)
    expected = [
        (discord.press(GUILD, ANN, call.payload, "Roll"), anns, "DC 23"),
        (discord.command(GUILD, GM, "time round"), CHANNEL, "Round 1"),
        (discord.command(GUILD, GM, "gm add", user=BOB), CHANNEL, f"<@{BOB}>"),
        (discord.command(GUILD, ANN, "codex save", dc=11), CHANNEL, "DC 11"),
        (discord.command(GUILD, ANN, "codex save", dc=12, secrecy="private"), anns, "DC 12"),
        (discord.command(GUILD, GM, "codex save", dc=13, who="Mira", secrecy="secret"), gms, "DC 13"),
        (discord.command(GUILD, ANN, "skill sheet", stats="mind 2"), anns, "/skill sheet, but it was done"),
        (discord.command(GUILD, GM, "hp damage", who="Mira", amount="7"), CHANNEL, "13/20"),
        (discord.command(GUILD, GM, "effect add", who="Mira", name="Curse", hidden=True), gms, "Curse"),
    ]
    for acting, _, _ in expected:
        assert (await acting).expired
    await until(lambda: all(showing(discord, channel, text) for _, channel, text in expected), 10)
    await nothing_owed(database)
    assert {text: len(showing(discord, channel, text)) for _, channel, text in expected} == {
        text: 1 for _, _, text in expected
    }
    assert not showing(discord, CHANNEL, "DC 13") + showing(discord, CHANNEL, "Curse")


async def test_a_reply_that_landed_before_its_request_failed_is_shown_once(discord, database, bot):
    await discord.command(GUILD, GM, "effect add", who="Mira", name="Curse", duration="1 round", hidden=True)
    discord.faults = [Fault("callback", 502, times=2, after=True), Drop("callback", times=1, after=True)]
    save, round_, _ = await asyncio.gather(
        discord.command(GUILD, ANN, "codex save", dc=11),
        discord.command(GUILD, GM, "time round"),
        discord.command(GUILD, ANN, "codex save", dc=12),
    )
    await nothing_owed(database)
    await discord.command(GUILD, GM, "gm ruling", save=save_id(save.body), action="void")
    await nothing_owed(database)
    assert [len(showing(discord, CHANNEL, text)) for text in ("DC 11", "Round 1", "DC 12")] == [1, 1, 1]
    assert "Void" in save.original.text
    assert ["Curse" in each.text for each in round_.follow_ups] == [True]


async def test_a_card_that_cannot_be_posted_gets_advice_and_follows_once_that_is_put_right(discord, database, bot):
    # A private thread that the bot hasn't joined looks open to it, and then refuses.
    discord.faults = [closed := Fault(f"POST /channels/{CHANNEL}/", code=50001)]
    answer = await discord.command(GUILD, GM, "codex call", dc=10, against="Gas", secrecy="hidden-dc")
    await until(lambda: answer.follow_ups, 10)
    assert "In a private thread, mention me" in answer.follow_ups[0].text
    closed.times = 0
    await discord.command(GUILD, ANN, "roll", dice="d6")
    await nothing_owed(database)
    assert len(showing(discord, CHANNEL, "Gas")) == 1

    await discord.set_overwrite(CHANNEL, GUILD, deny=SEND)
    answer = await discord.command(None, GM, "codex call", dc=10, against="Trap", secrecy="hidden-dc")
    await until(lambda: answer.follow_ups, 10)
    assert "home channel" in answer.follow_ups[0].text
    new_home = channel_id(GUILD, 1)
    await discord.command(new_home, GM, "table settings", home=new_home)
    await until(lambda: showing(discord, new_home, "Trap"), 10)


async def test_a_channel_that_stays_shut_is_reported_once_and_a_deleted_one_is_given_up(discord, database, bot):
    shut, deleted = channel_id(GUILD, 1), channel_id(GUILD, 2)
    discord.faults = [Fault(f"/channels/{shut}/", code=50001), Fault(f"/channels/{deleted}/", code=10003)]
    for channel in (shut, deleted):
        answer = await discord.command(channel, GM, "codex save", **BLIND)
        await until(lambda answer=answer: answer.follow_ups, 10)
    assert query(database, "SELECT recipient FROM outbox") == [(shut,)]
    earlier, bot.sender._pauses[shut].until = len(discord.requests), 0
    await bot.sender.resume()
    await bot.sender.wait_for([shut], 10)
    assert counted_since(discord, earlier) == [f"POST /channels/{shut}/messages"]
    assert not query(database, "SELECT * FROM alerts")


async def test_a_stale_dm_channel_or_an_unreadable_message_stops_no_dm(discord, database, bot, logged_errors):
    def spoil(db):
        outbox.note_dm_channel(db, GM, 12_345)
        outbox.owe(db, GUILD, Destination(Kind.GM, GM), None, b"{}", route=GUILD, now=int(time.time()))

    await bot.database.write(spoil)
    await discord.command(GUILD, GM, "codex save", **BLIND)
    await nothing_owed(database)
    assert ["DC 17" in message.text for message in discord.dms_to(GM)] == [True]
    assert query(database, "SELECT channel_id FROM dm_channels") == [(discord.dm_channel(GM),)]
    assert "couldn't be read" in logged_errors.pop().msg


async def test_those_who_have_yet_to_roll_stay_highlighted(discord, database, bot):
    await discord.command(GUILD, BOB, "character create", name="Tor")
    for secrecy in ("open", "private"):  # One is edited by the press's reply, and the other by the sender.
        await discord.command(GUILD, GM, "codex call", dc=10, secrecy=secrecy)
        await nothing_owed(database)
        call = showing(discord, CHANNEL, "Roll with")[-1]
        await discord.press(GUILD, ANN, call.payload, "Roll")
        await until(lambda call=call: len(call.versions) > 1, 10)
        assert list(map(int, call.versions[-1].body["allowed_mentions"]["users"])) == [BOB]


async def test_in_dms_only_a_gm_is_looked_up_and_only_suggestions_reuse_the_answer(discord, database, bot):
    await seat(discord, OTHER)
    await nothing_owed(database)
    earlier = len(discord.requests)
    await discord.autocomplete(None, BOB, "codex save", "who", "M")
    assert "⚠️" in (await discord.command(None, BOB, "gm inbox")).text
    assert not counted_since(discord, earlier)
    for typed in ("M", "Mi", "Mir"):
        assert "Mira" in (await discord.autocomplete(None, GM, "codex save", "who", typed)).text
    assert len(counted_since(discord, earlier)) == 2
    for guild in (GUILD, OTHER):
        discord.server(guild).leave(GM)
    assert "⚠️" in (await discord.command(None, GM, "gm inbox")).text


async def test_commands_are_synced_only_when_they_differ_and_a_failure_stops_nothing(discord, database, start):
    for fault in (Fault("PUT", 429, retry_after=600), Fault("PUT", code=30034), Hold("PUT")):
        discord.faults, fault.times = [fault], 1
        async with start():
            await until(lambda fault=fault: not fault.times, 10)
            assert "d6" in (await discord.command(GUILD, ANN, "roll", dice="d6")).text
    assert discord.syncs == 0
    for extra_cogs, syncs in (((), 1), ((), 1), ((__name__,), 2)):
        async with start(*extra_cogs) as bot:
            await until(lambda: not bot._sync.is_running(), 10)
        assert discord.syncs == syncs
