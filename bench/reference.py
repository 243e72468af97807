"""The bots that ours is measured against. They have their own environment, to keep d20 out of ours.

floor: only replies. usual: a sheet look-up, d20 and one default aiosqlite commit for each roll.
mix: the usual build with damage, effects, groups, DMs and calls, and one commit for each interaction.
With `fast`, each gets the orjson and uvloop that our bot uses.
"""

import sys

if "fast" not in sys.argv:
    sys.modules["orjson"] = None

import asyncio
import logging
import tomllib
from pathlib import Path

import aiosqlite
import d20
import discord
import reference_mix
import uvloop
import yarl
from discord import app_commands

config = tomllib.loads(Path(sys.argv[-1]).read_text())
discord.http.Route.BASE = config["api_url"]
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(config["gateway_url"])
client = discord.Client(intents=discord.Intents(guilds=True))
codex = app_commands.Group(name="codex", description="Saves")
tree = app_commands.CommandTree(client)
tree.add_command(codex)


@codex.command()
async def sheet(interaction: discord.Interaction, stats: str):
    await client.db.execute("INSERT INTO sheets VALUES (?, ?, ?)", (interaction.guild_id, interaction.user.id, 2))
    await client.db.commit()
    await interaction.response.send_message(stats, ephemeral=True)


@codex.command()
async def save(interaction: discord.Interaction, ability: str, dc: int):
    if "floor" in sys.argv:
        await interaction.response.send_message("Success")
        return
    who = (interaction.guild_id, interaction.user.id)
    async with client.db.execute("SELECT modifier FROM sheets WHERE guild = ? AND user = ?", who) as rows:
        (modifier,) = await rows.fetchone()
    result = d20.roll(f"1d20+{modifier}")
    await client.db.execute("INSERT INTO rolls VALUES (?, ?, ?, ?, ?)", (*who, ability, result.total, dc))
    await client.db.commit()
    outcome = "Success" if result.total >= dc else "Failure"
    await interaction.response.send_message(embed=discord.Embed(title=outcome, description=f"{result} vs {dc}"))


async def main():
    discord.utils.setup_logging(level=logging.ERROR)
    if "mix" in sys.argv:
        reference_mix.install(tree)
    async with aiosqlite.connect(config["database"]) as client.db, client:
        await client.db.execute("CREATE TABLE sheets (guild, user, modifier, PRIMARY KEY (guild, user))")
        await client.db.execute("CREATE TABLE rolls (guild, user, against, total, dc)")
        await client.db.execute("CREATE TABLE effects (guild, user, bonus, PRIMARY KEY (guild, user))")
        await client.start(config["token"])


(uvloop.run if "fast" in sys.argv else asyncio.run)(main())
