"""The bot as a real process, against a stand-in for Discord on loopback."""

import asyncio
import random
import signal
import sqlite3
from collections import Counter
from contextlib import AsyncExitStack, closing

from bench.payloads import guild_id
from bench.processes import bot_process
from bench.stand_in import TOKEN, Fault, Hold, until
from bot.cli import main
from bot.game.secrecy import policy
from bot.store import files, roll_sets
from tests.process.playing import ANN, CHANNEL, GM, GUILD, buttons, nothing_owed, query, save_id, seat, showing


async def test_after_kills_under_load_every_save_is_shown_once(discord, database):
    answered, generator = set(), random.Random(1)

    async def keep_saving(user):
        while True:
            secrecy = "private" if user % 8 == 0 else "open"
            answer = await discord.command(GUILD, user, "codex save", dc=10, secrecy=secrecy)
            answered.add(save_id(answer.body))

    for number in range(6):
        async with bot_process(discord, database) as bot:
            if number == 0:
                await seat(discord)
            players = [asyncio.create_task(keep_saving(1_000 + user)) for user in range(16)]
            enough = len(answered) + generator.randint(20, 80)
            await until(lambda enough=enough: len(answered) >= enough)
            bot.kill()
            for player in players:
                player.cancel()
        assert query(database, "PRAGMA integrity_check") == [("ok",)]
        assert answered <= {code for (code,) in query(database, "SELECT code FROM roll_sets")}

    assert query(database, "SELECT 1 FROM outbox")
    async with bot_process(discord, database):
        await nothing_owed(database)
    for channel, which in ((CHANNEL, "true"), (discord.dm_channel(GM), "in_inbox")):
        committed = Counter(code for (code,) in query(database, f"SELECT code FROM roll_sets WHERE {which}"))
        assert Counter(save_id(card.payload) for card in showing(discord, channel, "footer")) == committed


async def test_a_kill_on_either_side_of_a_request_shows_its_message_once(discord, database):
    async def up_to(hold, user, command, **options):
        discord.faults.insert(0, hold)
        acting.append(asyncio.create_task(discord.command(GUILD, user, command, **options)))
        await until(lambda: hold.held)

    acting, dm = [], discord.dm_channel(GM)
    async with bot_process(discord, database):
        await seat(discord)
        await discord.command(GUILD, ANN, "skill sheet", stats="hero points 2")
        await discord.command(GUILD, GM, "effect add", who="Mira", name="Curse", duration="1 round", hidden=True)
        await up_to(Hold("callback"), ANN, "skill save", difficulty=9, hero_point=True, against="Unanswered")
        await up_to(Hold("callback", after=True), ANN, "codex save", dc=9, against="Answered")
        await up_to(Hold("POST /webhooks"), GM, "time round")
        await up_to(Hold(f"/{dm}/", after=True), GM, "codex save", dc=9, who="Mira", secrecy="secret", against="Sent")
        await up_to(Hold(f"/{CHANNEL}/"), GM, "codex save", dc=9, who="Mira", secrecy="blind", against="Unsent")
    for task in acting:
        task.cancel()
    async with bot_process(discord, database):
        await nothing_owed(database)
        (answered,) = showing(discord, CHANNEL, "Answered")
        await discord.command(GUILD, GM, "gm ruling", save=save_id(answered.payload), action="void")
        await until(lambda: "Void" in answered.text, 10)
        sheet = await discord.command(GUILD, ANN, "character export", format="csv")
    assert [len(showing(discord, CHANNEL, text)) for text in ("Unanswered", "Round 1", "blind")] == [1, 1, 1]
    assert [len(showing(discord, dm, text)) for text in ("Curse", "vs Sent", "Unsent")] == [1, 1, 1]
    (file,) = sheet.body["attachments"]
    assert discord.files.contents[file["id"]].decode().split()[-1].endswith(",1"), "one hero point is left"


async def test_simultaneous_presses_count_once(discord, database):
    async def press_together(users, message, label):
        shown = dict(message.payload)
        answers = await asyncio.gather(*(discord.press(GUILD, user, shown, label) for user in users))
        await nothing_owed(database)
        return [answer for answer in answers if "⚠️" not in answer.text]

    players = range(ANN, ANN + 12)
    async with bot_process(discord, database):
        await seat(discord)
        for player in players[1:]:
            await discord.command(GUILD, player, "character create", name=f"Hero {player}")
        discord.conditions.round_trip = 0.02
        for secrecy in ("open", "hidden-dc"):
            await discord.command(GUILD, GM, "codex call", dc=10, against=secrecy, secrecy=secrecy)
            (call,) = await discord.messages.wait_for(CHANNEL, lambda _: showing(discord, CHANNEL, "Roll with"))
            assert len(await press_together([*players] * 3, call, "Roll")) == len(players)
            assert "Roll" not in buttons(call)
            assert "waiting" not in call.text
        (copy,) = discord.dms_to(GM)
        assert len(copy.versions) < len(players), "presses share the sender's edits"
        assert "waiting" not in copy.text
        assert query(database, "SELECT count(*) FROM rolls") == [(2 * len(players),)]

        await asyncio.gather(*(discord.press(None, GM, dict(copy.payload), "Again") for _ in range(4)))
        await nothing_owed(database)
        assert query(database, "SELECT count(*) FROM roll_sets") == [(3,)]
        assert len(showing(discord, CHANNEL, "Roll with")) == 1

        first = await discord.command(GUILD, GM, "time round")
        assert len(await press_together([GM] * 4, first.original, "Next round")) == 1
        assert [len(showing(discord, CHANNEL, f"Round {number}")) for number in (1, 2, 3)] == [1, 1, 0]


async def test_sigterm_finishes_what_is_in_flight(discord, database):
    async with bot_process(discord, database) as bot:
        await seat(discord)
        with closing(sqlite3.connect(database, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            saving = asyncio.create_task(discord.command(GUILD, GM, "mixed save", need=17, against="Nightshade"))
            await discord.command(GUILD, ANN, "character list")  # Events come in order, so the save has begun.
            bot.send_signal(signal.SIGTERM)
            await until(lambda: "Stopping" in database.with_suffix(".log").read_text())
            assert "restarting" in (await discord.command(GUILD, ANN, "roll", dice="d6")).text
        assert "Nightshade" in (await saving).text
        assert await bot.wait() == 0
    assert len(discord.dms_to(GM)) == 1
    log = database.with_suffix(".log").read_text()
    assert not any(secret in log for secret in (TOKEN, "Nightshade", "Traceback"))


async def test_work_held_up_by_a_lock_is_deferred_in_private(discord, database):
    async with bot_process(discord, database):
        await seat(discord)
        with closing(sqlite3.connect(database, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            saving = asyncio.create_task(discord.command(GUILD, GM, "codex save", dc=17, secrecy="blind"))
            await until(discord.has_deferred)
        answer = await saving
    assert answer.deferral["flags"] & 64
    assert "DC 17" in answer.text


async def test_it_rides_out_a_dropped_gateway_and_429_and_5xx_replies(discord, database):
    async with bot_process(discord, database):
        await seat(discord)
        await discord.drop_gateway()
        await until(discord.is_connected)
        assert discord.resumes == 1
        discord.faults += [Fault("callback", 429, times=1)]
        discord.faults += [Fault("POST .*/messages", 429, times=1), Fault(f"/{discord.dm_channel(GM)}/", 500, times=1)]
        assert "DC 17" in (await discord.command(GUILD, GM, "codex save", dc=17, secrecy="blind")).text
        await until(lambda: discord.dms_to(GM))
    assert [fault.times for fault in discord.faults] == [0] * 3
    assert query(database, "SELECT count(*) FROM roll_sets") == [(1,)]
    assert len(discord.posted) == 2


async def test_two_shards_share_a_file_and_a_dm_acts_on_the_others_server(discord, database):
    async with (
        bot_process(discord, database, shard=0, shard_count=2),
        bot_process(discord, database, shard=1, shard_count=2),
    ):
        await seat(discord)
        busy = [discord.command(guild_id(n % 4), 1_000 + n, "codex save", dc=10) for n in range(200)]
        assert all("chance" in answer.text for answer in await asyncio.gather(*busy))

        await discord.command(None, GM, "effect add", who="Mira", name="Ward", bonus="7")
        await discord.command(None, GM, "codex call", dc=12)
        await until(lambda: any(message["components"] for message in discord.posted))
        call = discord.posted[-1]
        assert call["channel_id"] == str(CHANNEL)
        assert "Ward 7" in (await discord.press(GUILD, ANN, call, "Roll")).text

        await discord.command(GUILD, GM, "gm remove", user=GM)
        assert "⚠️" in (await discord.command(None, GM, "gm inbox")).text
    assert discord.syncs == 1


async def test_a_deadline_that_passed_while_the_bot_was_off_fires_once_over_two_shards(discord, database):
    async with bot_process(discord, database):
        await seat(discord)
        call = await discord.command(GUILD, GM, "codex call", dc=10, deadline="1h")
    with closing(files.connect(database)) as db:
        overdue = roll_sets.by_code(db, GUILD, save_id(call.body))
        overdue.deadline -= 3_601
        roll_sets.update(db, overdue, policy.findable(overdue))
    async with AsyncExitStack() as stack:
        shards = (bot_process(discord, database, shard=shard, shard_count=2) for shard in (0, 1))
        await asyncio.gather(*map(stack.enter_async_context, shards))
        await until(lambda: "Roll" not in buttons(call.original), 10)
        await nothing_owed(database)
    assert len(showing(discord, CHANNEL, "The deadline has passed")) == 1
    assert len(showing(discord, CHANNEL, overdue.code)) == 1


async def test_a_backup_can_be_taken_while_the_bot_runs(discord, database, tmp_path):
    async with bot_process(discord, database):
        await seat(discord)
        assert main(["backup", "--config", str(tmp_path / "game-0.toml"), str(tmp_path / "copy.db")]) == 0
        assert main(["restore", "--config", str(tmp_path / "game-0.toml"), str(tmp_path / "copy.db")]) == 2
    assert query(tmp_path / "copy.db", "SELECT name FROM characters") == [("Mira",)]
