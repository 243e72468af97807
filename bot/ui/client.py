"""The Discord client: it starts the services, loads the cogs, and stops in good order."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress

import discord
from discord import app_commands
from discord.ext import commands, tasks

from bot.game.context import World
from bot.store.database import Database
from bot.ui.delivery.members import Members
from bot.ui.delivery.pacing import PacedConnector
from bot.ui.delivery.sender import Sender
from bot.ui.delivery.transport import Transport
from bot.ui.interactions.buttons import Router
from bot.ui.interactions.commands import Cog
from bot.ui.interactions.services import Services
from bot.ui.ruleset_cog import RulesetCog
from bot.ui.syncing import sync_if_changed
from bot.ui.tree import Tree

_SECONDS_TO_FINISH = 15
_SECONDS_TO_SEND = 5
_LONGEST_RATE_LIMIT = 30  # The least that discord.py accepts. Past it, a request raises rather than sleeps.


class Client(Services):
    def __init__(
        self,
        database: Database,
        world: World,
        modules: Sequence[str],
        *,
        rulesets: Collection[str] | None,
        shard_count: int,
        shard_ids: list[int] | None,
        requests_per_second: float,
    ) -> None:
        # Discord's limit is for the whole bot, so each process takes its shards' share.
        share = requests_per_second * len(shard_ids or range(shard_count)) / shard_count
        self._connector = PacedConnector(share)
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=Tree,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            connector=self._connector,
            max_messages=None,
            max_ratelimit_timeout=_LONGEST_RATE_LIMIT,
            shard_count=shard_count,
            shard_ids=shard_ids,
        )
        self.database, self.world, self._modules, self._rulesets = database, world, modules, rulesets
        self.members = Members(self)
        self.sender = Sender(database, world, Transport(self, world, self.members), self.serves)

    async def login(self, token: str) -> None:
        self._connector.open()
        await super().login(token)

    async def setup_hook(self) -> None:
        await self.database.open()
        self.add_dynamic_items(Router)
        for module in self._modules:
            await self.load_extension(module)
        await self._choose_rulesets()
        for cog in self.cogs.values():
            if isinstance(cog, Cog):
                cog.install()
        if self.serves(0):
            self._sync.start()

    async def close(self) -> None:
        """Take nothing new, finish what is in flight, and only then hang up."""
        self._sync.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.working.finish(), _SECONDS_TO_FINISH)
        await self.sender.close(_SECONDS_TO_SEND)
        try:
            await super().close()
        finally:
            await self.database.close()

    @tasks.loop(minutes=10)
    async def _sync(self) -> None:
        if await sync_if_changed(self):
            self._sync.stop()

    async def _choose_rulesets(self) -> None:
        found = {cog.ruleset.name: cog for cog in self.cogs.values() if isinstance(cog, RulesetCog)}
        wanted = [name.casefold() for name in self._rulesets or found]
        self.world.rulesets.update({name: found[name].ruleset for name in wanted})
        for name in found.keys() - wanted:
            await self.remove_cog(found[name].qualified_name)
