"""The real bot in simcord's browser preview, on loopback, with a table already set."""

import asyncio
import tempfile
import webbrowser
from pathlib import Path

import discord

from bot.demo.proxy import listening
from bot.demo.stage import staged


def serve(port: int, *, open_browser: bool) -> None:
    """Run the demo until it is interrupted. Port 0 is any free one."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_serve(Path(folder) / "demo.db", port, open_browser))


async def _serve(database: Path, port: int, open_browser: bool) -> None:
    async with staged(database) as stage, listening(stage, port) as url:
        print(f"The demo is at {url}\nCtrl+C ends it. Nothing is kept.", flush=True)
        if open_browser:
            webbrowser.open(url)
        await asyncio.Event().wait()
