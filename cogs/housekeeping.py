"""Work that no command asks for: messages still owed, and the data of servers that have removed the bot."""

import logging
from functools import partial

import discord
from discord.ext import commands, tasks

from bot.rules.effects import DAY
from bot.store import retention
from bot.ui.client import Client
from bot.ui.interactions.commands import Cog

KEPT_AFTER_REMOVAL = 30 * DAY

log = logging.getLogger(__name__)


class Housekeeping(Cog):
    async def cog_load(self) -> None:
        self.tidy.start()

    async def cog_unload(self) -> None:
        self.tidy.cancel()

    @tasks.loop(seconds=30)
    async def tidy(self) -> None:
        try:
            self.bot.prompts.sweep()
            await self.bot.courier.resume()
            cutoff = self._now() - KEPT_AFTER_REMOVAL
            while await self.bot.database.read(partial(retention.is_any_due, left_before=cutoff)):
                await self.bot.database.write(partial(retention.purge_some, left_before=cutoff))
        except Exception:  # Any error would otherwise stop the loop for good.
            log.exception("Housekeeping failed, and will be tried again")

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """An outage comes as on_guild_unavailable instead, and starts no countdown."""
        await self.bot.database.write(partial(retention.mark_left, guild_id=guild.id, when=self._now()))

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.bot.database.write(partial(retention.mark_left, guild_id=guild.id, when=None))

    @commands.Cog.listener()
    async def on_shard_ready(self, shard_id: int) -> None:
        present = {guild.id for guild in self.bot.guilds}  # Those in an outage are listed too.
        covers = partial(self.bot.serves, shard_id=shard_id)
        await self.bot.database.write(partial(retention.reconcile, present=present, covers=covers, now=self._now()))

    def _now(self) -> int:
        return int(self.bot.world.clock())


async def setup(bot: Client) -> None:
    await bot.add_cog(Housekeeping(bot))
