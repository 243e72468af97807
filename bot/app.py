"""Puts the bot together."""

import inspect
import pkgutil
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import discord
import yarl
from discord.gateway import DiscordWebSocket

from bot.config import Settings
from bot.dice.sources import Randomness
from bot.errors import HostError
from bot.game.context import World
from bot.rules.ruleset import Ruleset
from bot.store.database import Database
from bot.text import listing
from bot.ui.client import Client
from bot.ui.ruleset_cog import RulesetCog


def create_bot(settings: Settings, randomness: Randomness | None = None, extra_cogs: Sequence[str] = ()) -> Client:
    """A bot that, once started, opens its database, loads every module in `cogs` and syncs its commands."""
    point_at(settings)
    world = World(randomness or Randomness())
    return Client(
        Database(settings.database),
        world,
        cog_modules(settings, extra_cogs),
        rulesets=settings.rulesets,
        shard_count=settings.shard_count,
        shard_ids=settings.shard_ids,
        requests_per_second=settings.requests_per_second,
    )


def cog_modules(settings: Settings, extra_cogs: Sequence[str] = ()) -> list[str]:
    """The modules to load, which must hold every ruleset that the settings name."""
    modules = [*_our_cogs(), *extra_cogs]
    if settings.rulesets:
        known = [ruleset.name for ruleset in rulesets_in(modules)]
        if unknown := [name for name in settings.rulesets if name.casefold() not in known]:
            raise HostError(f"There is no ruleset called {unknown[0]}, so choose `rulesets` from {listing(known)}.")
    return modules


def rulesets_in(modules: Sequence[str]) -> list[Ruleset]:
    classes = (each for name in modules for _, each in inspect.getmembers(import_module(name), inspect.isclass))
    return [each.ruleset for each in classes if issubclass(each, RulesetCog) and each is not RulesetCog]


def _our_cogs() -> list[str]:
    """Many bots have a package of this name, and `python -m` looks in the working folder first."""
    folder, found = Path(__file__).resolve().parents[1] / "cogs", find_spec("cogs")
    if found and found.origin and Path(found.origin).resolve().parent != folder:
        raise HostError(f"Python found another project's cogs, at {found.origin}, so run from another folder.")
    return [module.name for module in pkgutil.iter_modules([str(folder)], "cogs.")]


def point_at(settings: Settings) -> None:
    """discord.py keeps its addresses in class attributes, so these hold for the whole process."""
    if settings.api_url:
        discord.http.Route.BASE = settings.api_url.rstrip("/")
    if settings.gateway_url:
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.gateway_url)
