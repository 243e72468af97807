"""The real bot in simcord's browser preview, on loopback, with a table already set."""

import asyncio
import tempfile
import webbrowser
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import discord
import simcord

from bot.app import create_bot
from bot.config import Settings
from bot.ui.render.message import Card, embed

# Each character's player and sheets.
PARTY = {
    "Troppus": {
        "skill": "dexterity 3, dodge 4, constitution 4, endurance 2, mind 0, perception 1, hero points 2",
        "percentile": "CON 22, MA 8, WP 12, Luck 14, PER 11, level 4",
        "codex": "STR 18, DEX 12, CON 16, INT 8",
        "mixed": "poison 11, spells 15",
    },
    "Simeon": {
        "skill": "dexterity 1, dodge 2, electromagnetic 3, constitution 1, mind 3, perception 2, hero points 1",
        "percentile": "CON 11, MA 21, WP 18, Luck 10, PER 16, level 4",
        "codex": "STR 9, DEX 13, CON 12, INT 17",
        "mixed": "poison 14, spells 12",
    },
    "Snablet": {
        "skill": "intelligence 2, elemental 4, dexterity 1, constitution 0, mind 2, perception 1, armoured no",
        "percentile": "CON 9, MA 24, WP 17, Luck 12, PER 13, level 3",
        "codex": "STR 8, DEX 12, CON 10, INT 16",
        "mixed": "poison 14, spells 12",
    },
    "Johnny": {
        "skill": "dexterity 4, dodge 3, constitution 2, mind 1, perception 3, hero points 1",
        "percentile": "CON 13, MA 10, WP 11, Luck 25, PER 18, level 2",
        "codex": "STR 11, DEX 18, CON 14, INT 10",
        "mixed": "poison 13, spells 16",
        "pool": "Reflex 13",
    },
}
BREATH = {
    "kind": "movement",
    "difficulty": 14,
    "element": "fire",
    "against": "Dragon's breath",
    "damage": "6d6",
    "who": "party, Goblin",
}
SUGGESTIONS = """\
**Viewing as** picks who you are. Press **Roll** as a player, or **Roll the rest** as the GM, and then **Again**.

Type a command's name, press Enter, and then pick its options:
Johnny: `/pool save`, rating Reflex, difficulty 28
Troppus: `/skill odds`, kind movement, difficulty 15
GM: `/mixed save`, kind poison, who Simeon
Anyone: `/help`

Hidden results go to [the GM's DMs]({dms})."""
IN_THE_DMS = "These are the GM's DMs. Press **Refresh** to see new ones. Commands work here too."


async def set_the_table(env: Any, channel: Any, gm: Any, players: dict[str, Any]) -> None:
    """Everything is done with the commands that people would use."""
    await gm.slash(channel, "gm add", user=gm)
    for name, sheets in PARTY.items():
        await players[name].slash(channel, "character create", name=name)
        for ruleset, stats in sheets.items():
            await players[name].slash(channel, f"{ruleset} sheet", stats=stats)
    await players["Johnny"].slash(channel, "pool gear", name="Alacrity Charm", bonus="1d4", rating="Reflex")
    await players["Troppus"].slash(channel, "percentile gear", name="Healing draught", material="potion")
    await gm.slash(channel, "npc add", name="Goblin", count=6)
    await gm.slash(channel, "skill sheet", who="Goblin", stats="dexterity 2, dodge 1, constitution 0, mind -1")
    for message_id in list(env.backend.messages[channel.id]):
        env.backend.delete_message(channel.id, message_id)


@asynccontextmanager
async def staged(database: Path, port: int = 0) -> AsyncIterator[tuple[Any, Any]]:
    """The previews of the table and of the GM's DMs, at the opening scene."""
    bot = create_bot(Settings(database=database))
    async with AsyncExitStack() as stack:
        stack.push_async_callback(bot.database.close)
        env = await stack.enter_async_context(simcord.run(bot, check_errors=False))
        bot.world.clock = lambda: env.now().timestamp()
        env.backend.bot_user.name = "Saving Grace"
        owner = env.create_user("GM")
        guild = env.create_guild("The Dragon's Den", owner=owner)
        channel, gm = guild.create_text_channel("tuesday-game"), guild.add_member(owner)
        players = {name: guild.add_member(env.create_user(name)) for name in PARTY}
        await env.settle()
        await set_the_table(env, channel, gm, players)

        await bot.courier.whisper(gm.id, Card(IN_THE_DMS))
        dms = await stack.enter_async_context(env.preview(owner.dm_channel, viewers=[owner], layout="channel"))
        await gm.slash(channel, "skill call", **BREATH)
        await bot.courier.announce(channel.id, Card(embeds=[embed("Try it", SUGGESTIONS.format(dms=dms.url))]))
        env._preview = None  # A preview shows one conversation, and simcord would otherwise allow only one.
        table = env.preview(channel, viewers=[gm, *players.values()], layout="channel", port=port)
        yield await stack.enter_async_context(table), dms


def serve(port: int, *, open_browser: bool) -> None:
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_serve(Path(folder) / "demo.db", port, open_browser))


async def _serve(database: Path, port: int, open_browser: bool) -> None:
    async with staged(database, port) as (table, dms):
        print(f"The table:    {table.url}\nThe GM's DMs: {dms.url}\nCtrl+C ends the demo. Nothing is kept.", flush=True)
        if open_browser:
            webbrowser.open(table.url)
        await table.wait_closed()
