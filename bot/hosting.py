"""Running the bot as a process, and checking that it can run."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import aiohttp
import discord

from bot.app import cog_modules, create_bot, point_at
from bot.config import Settings
from bot.errors import HostError, PassingHostError
from bot.store import files
from bot.ui.render.table_cards import invite_url

_WRONG_SHARDS = (4010, 4011)
_AUTHENTICATION_FAILED = 4004


def run(settings: Settings) -> None:
    token = settings.required_token()
    set_up_logging()
    if settings.shard_ids and len(settings.shard_ids) < settings.shard_count and not files.is_safe_to_share():
        logging.getLogger(__name__).warning(
            "This SQLite has a rare fault when processes share a file; see docs/hosting.md"
        )
    files.upgrade(settings.database)  # Before connecting, so that a signal stops it at once.
    # SQLite lets go of the interpreter for every statement. At the default of 5 ms, getting it back from a
    # thread that is busy with an export would stall everyone's saves.
    sys.setswitchinterval(0.0005)
    # Each command makes hundreds of short-lived objects, so the default of 700 collects on nearly every one.
    # Collecting the middle generation often keeps each of its pauses short.
    gc.set_threshold(10_000, 2, 50)
    _run_async(_serve(settings, token))


def check(settings: Settings) -> None:
    cog_modules(settings)
    print("The config is sound.")
    if settings.database.exists():
        version = files.inspect(settings.database)
        pending = f" The next start upgrades it to format {files.FORMAT}." if 0 < version < files.FORMAT else ""
        print(f"The database {settings.database} is sound, at format {version}.{pending}")
    else:
        files.prepare(settings.database).close()
        print(f"The database {settings.database} is new.")
    set_up_logging(logging.ERROR)
    _run_async(_check_token(settings))


async def _serve(settings: Settings, token: str) -> None:
    bot, stop = create_bot(settings), asyncio.Event()
    # Otherwise each full collection walks everything that was imported, and every table waits.
    gc.collect()
    gc.freeze()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows has no such handlers; Ctrl+C still cancels.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with bot:
        running, stopping = asyncio.create_task(bot.start(token)), asyncio.create_task(stop.wait())
        await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        if not stopping.cancel():
            logging.getLogger(__name__).info("Stopping, once the commands in flight are answered")
        await bot.close()
        running.cancel()
        with _plain_errors(), suppress(asyncio.CancelledError):
            await running


async def _check_token(settings: Settings) -> None:
    token = settings.required_token()
    point_at(settings)
    async with discord.Client(intents=discord.Intents.none()) as client:
        with _plain_errors():
            await client.login(token)
        print(f"Discord accepts the token, for {client.user}. Invite it with:")
        print(invite_url(client.application_id or 0))


@contextmanager
def _plain_errors() -> Iterator[None]:
    refused = HostError("Discord refused the token, so copy a new one from the developer portal.")
    try:
        yield
    except discord.LoginFailure:
        raise refused from None
    except discord.ConnectionClosed as error:
        if error.code in _WRONG_SHARDS:
            raise HostError("Discord refused these shards, so raise shard_count or correct shard_ids.") from None
        if error.code == _AUTHENTICATION_FAILED:
            raise refused from None
        raise PassingHostError(f"Discord closed the connection with code {error.code}.") from None
    except (aiohttp.ClientError, discord.HTTPException, OSError) as error:
        if isinstance(error, discord.HTTPException) and 400 <= error.status < 429:
            raise HostError(f"Discord refused a request at start-up: {' '.join(error.text.split())}") from None
        raise PassingHostError(f"Discord can't be reached just now ({type(error).__name__}).") from None


def set_up_logging(level: int = logging.INFO) -> None:
    logging.basicConfig(level=level, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    logging.getLogger("discord.client").setLevel(max(level, logging.WARNING))


def _run_async(work: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "win32":
        asyncio.run(work)
    else:
        import uvloop

        uvloop.run(work)
