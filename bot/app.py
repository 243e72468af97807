"""Puts the bot together."""

import pkgutil
from collections.abc import Sequence
from pathlib import Path

import discord
import yarl
from discord.gateway import DiscordWebSocket

import cogs
from bot.config import Settings
from bot.dice.sources import Randomness
from bot.errors import HostError
from bot.game.context import World
from bot.store.database import Database
from bot.ui.client import Client


def create_bot(settings: Settings, randomness: Randomness | None = None, extra_cogs: Sequence[str] = ()) -> Client:
    """A bot that, once started, opens its database, loads every module in `cogs` and syncs its commands."""
    point_at(settings)
    if Path(cogs.__path__[0]).resolve().parent != Path(__file__).resolve().parents[1]:
        raise HostError(f"Python found another project's cogs, in {cogs.__path__[0]}, so run from another folder.")
    modules = [module.name for module in pkgutil.iter_modules(cogs.__path__, f"{cogs.__name__}.")]
    world = World(randomness or Randomness())
    return Client(
        Database(settings.database),
        world,
        [*modules, *extra_cogs],
        rulesets=settings.rulesets,
        shard_count=settings.shard_count,
        shard_ids=settings.shard_ids,
        requests_per_second=settings.requests_per_second,
    )


def point_at(settings: Settings) -> None:
    """discord.py keeps its addresses in class attributes, so these hold for the whole process."""
    if settings.api_url:
        discord.http.Route.BASE = settings.api_url.rstrip("/")
    if settings.gateway_url:
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.gateway_url)
