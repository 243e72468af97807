"""The Discord client, and the services that its cogs share."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import discord
from discord import app_commands
from discord.ext import commands

from bot.errors import UserError
from bot.game.context import World
from bot.store.database import Database
from bot.ui.delivery.sender import Sender
from bot.ui.interactions.buttons import Press, Prompts, Router
from bot.ui.interactions.commands import Cog
from bot.ui.interactions.limits import Limiter
from bot.ui.interactions.tree import Tree

PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, embed_links=True, attach_files=True
)
_SECONDS_TO_FINISH = 20


class Client(commands.AutoShardedBot):
    def __init__(
        self, database: Database, world: World, modules: Sequence[str], shard_count: int, shard_ids: list[int] | None
    ) -> None:
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=Tree,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            shard_count=shard_count,
            shard_ids=shard_ids,  # type: ignore[arg-type]
        )
        self.database, self.world, self._modules = database, world, modules
        self.courier, self.limiter, self.prompts = Sender(self), Limiter(), Prompts()
        self.presses: dict[str, Press] = {"later": self.prompts.press}
        self._in_flight = 0
        self._drained: asyncio.Event | None = None

    async def setup_hook(self) -> None:
        await self.database.open()
        self.add_dynamic_items(Router)
        for module in self._modules:
            await self.load_extension(module)
        for cog in self.cogs.values():
            if isinstance(cog, Cog):
                cog.install()
        if self.shard_ids is None or 0 in self.shard_ids:
            await self.tree.sync()

    def serves(self, guild_id: int, shard_id: int | None = None) -> bool:
        """Whether a server is on that shard or, by default, on any of this process's."""
        own = (guild_id >> 22) % (self.shard_count or 1)
        return own == shard_id if shard_id is not None else self.shard_ids is None or own in self.shard_ids

    def admit(self, user_id: int) -> None:
        if self._drained:
            raise UserError("I'm restarting, so nothing was done. Try again in a moment.")
        self.limiter.admit(user_id)

    @contextmanager
    def working(self) -> Iterator[None]:
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            if self._drained and not self._in_flight:
                self._drained.set()

    async def close(self) -> None:
        """Take nothing new, finish what is in flight, and only then hang up."""
        self._drained = self._drained or asyncio.Event()
        if self._in_flight:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._drained.wait(), _SECONDS_TO_FINISH)
        try:
            await super().close()
        finally:
            await self.database.close()
