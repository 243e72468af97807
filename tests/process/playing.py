"""What the tests against the stand-in share."""

import re
import sqlite3
from contextlib import closing

from bench.payloads import channel_id, guild_id
from bench.stand_in import until

GUILD, GM, ANN, BOB = guild_id(1), 100, 200, 201
CHANNEL = channel_id(GUILD)
BLIND = {"dc": 17, "who": "Mira", "secrecy": "blind"}


def query(database, sql):
    with closing(sqlite3.connect(database)) as db:
        return db.execute(sql).fetchall()


def save_id(card):
    return re.search(r"\b[2-9b-z]{8}\b(?= ·|$)", card["embeds"][0]["footer"]["text"])[0]


def buttons(message):
    return [button["label"] for row in message.payload["components"] for button in row["components"]]


def showing(discord, channel, text):
    """The messages in a channel, or in DMs, that aren't ephemeral and hold this text."""
    return [message for message in discord.messages.public_in(channel) if text in message.text]


async def seat(discord, guild=GUILD, gm=GM):
    await discord.command(guild, gm, "gm add", user=gm)
    await discord.command(guild, ANN, "character create", name="Mira")


async def nothing_owed(database):
    await until(lambda: not query(database, "SELECT 1 FROM outbox"), 20, every=0.03)
