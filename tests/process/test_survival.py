"""The bot as a real process, against a stand-in for Discord on loopback."""

import asyncio
import random
import re
import signal
import sqlite3
from contextlib import closing

from bench.payloads import channel_id, guild_id
from bench.processes import bot_process
from bench.stand_in import TOKEN, Fault, until
from bot.cli import main

GUILD, GM, ANN = guild_id(1), 100, 200


def query(database, sql):
    with closing(sqlite3.connect(database)) as db:
        return db.execute(sql).fetchall()


def save_id(card):
    return re.search(r"\b[2-9b-z]{8}\b(?= ·|$)", card["embeds"][0]["footer"]["text"])[0]


async def seat(discord):
    await discord.command(GUILD, GM, "gm add", user=GM)
    await discord.command(GUILD, ANN, "character create", name="Mira")


def dms_to(discord, user):
    return [message for message in discord.posted if message["channel_id"] == str(user)]


async def test_twenty_kills_under_load_lose_no_answered_save_and_no_dm(discord, database):
    answered, generator = set(), random.Random(1)

    async def keep_saving(user):
        while True:
            secrecy = "private" if user % 8 == 0 else "open"
            answer = await discord.command(GUILD, user, "codex save", dc=10, secrecy=secrecy)
            answered.add(save_id(answer.body))

    for number in range(20):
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
        assert answered <= {code for (code,) in query(database, "SELECT code FROM challenges")}

    assert query(database, "SELECT count(*) FROM posts WHERE wanted > shown") != [(0,)]
    hidden = sorted(code for (code,) in query(database, "SELECT code FROM challenges WHERE in_inbox"))
    async with bot_process(discord, database):
        await until(lambda: len(dms_to(discord, GM)) >= len(hidden))
    assert sorted(map(save_id, dms_to(discord, GM))) == hidden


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
    assert len(dms_to(discord, GM)) == 1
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
        discord.faults += [Fault("callback", 429, times=2), Fault("callback", 502, times=1)]
        discord.faults += [Fault("POST .*/messages", 429, times=1), Fault(f"channels/{GM}/messages", 500, times=1)]
        assert "DC 17" in (await discord.command(GUILD, GM, "codex save", dc=17, secrecy="blind")).text
        await until(lambda: dms_to(discord, GM))
    assert [fault.times for fault in discord.faults] == [0] * 4
    assert query(database, "SELECT count(*) FROM challenges") == [(1,)]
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
        assert call["channel_id"] == str(channel_id(GUILD))
        assert "Ward 7" in (await discord.press(GUILD, ANN, call, "Roll")).text

        await discord.command(GUILD, GM, "gm remove", user=GM)
        assert "⚠️" in (await discord.command(None, GM, "gm inbox")).text
    assert discord.syncs == 1


async def test_a_backup_can_be_taken_while_the_bot_runs(discord, database, tmp_path):
    async with bot_process(discord, database):
        await seat(discord)
        assert main(["backup", "--config", str(tmp_path / "game-0.toml"), str(tmp_path / "copy.db")]) == 0
        assert main(["restore", "--config", str(tmp_path / "game-0.toml"), str(tmp_path / "copy.db")]) == 2
    assert query(tmp_path / "copy.db", "SELECT name FROM characters") == [("Mira",)]
