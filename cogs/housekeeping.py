"""Work that no command asks for: deadlines, messages still owed, and servers that have removed the bot."""

import logging
import time
from functools import partial

import discord
from discord.ext import commands, tasks

from bot.errors import StorageError, UserError
from bot.game.calls import deadlines
from bot.rules.notation.durations import DAY
from bot.store import outbox, retention, tables
from bot.ui.interactions.commands import Cog
from bot.ui.interactions.invokers import SUGGESTING_SECONDS
from bot.ui.interactions.services import Services

KEPT_AFTER_REMOVAL = 30 * DAY
OWED_AT_MOST = 30 * DAY

log = logging.getLogger(__name__)


class Housekeeping(Cog):
    def __init__(self, bot: Services) -> None:
        super().__init__(bot)
        self._reconciled: set[int] = set()  # The shards whose list of servers has been checked in this run.
        self._cut_off: set[int] = set()  # Those that may be missing news of servers just now.
        self._in_session: dict[int, discord.Guild] = {}

    async def cog_load(self) -> None:
        self.tidy.start()

    async def cog_unload(self) -> None:
        self.tidy.cancel()

    @tasks.loop(seconds=30)
    async def tidy(self) -> None:
        for chore in (self.bot.sender.resume, self._meet_deadlines, self._sweep, self._purge):
            try:
                await chore()
            except Exception:  # Any error would otherwise stop the loop for good.
                log.exception("Housekeeping failed, and will be tried again")

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """An outage comes as on_guild_unavailable instead, and starts no countdown."""
        self._in_session.pop(guild.id, None)
        await self.bot.database.write(partial(retention.mark_left, guild_id=guild.id, when=self._now()))

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._in_session[guild.id] = guild
        await self.bot.database.write(partial(retention.mark_left, guild_id=guild.id, when=None))

    @commands.Cog.listener()
    async def on_guild_role_delete(self, role: discord.Role) -> None:
        """It could no longer be chosen in /gm remove."""
        await self.bot.database.write(partial(tables.remove_role, role_id=role.id))

    @commands.Cog.listener()
    async def on_shard_ready(self, shard_id: int) -> None:
        """A new session replaces each server that is still there, and leaves the others in discord.py's cache."""
        covers = partial(self.bot.serves, shard_id=shard_id)
        # A server in an outage is listed too.
        cached = {guild.id: guild for guild in self.bot.guilds if covers(guild.id)}
        is_new_session = shard_id in self._reconciled
        present = {key for key, guild in cached.items() if not is_new_session or guild is not self._in_session.get(key)}
        self._in_session |= cached
        await self.bot.database.write(partial(retention.reconcile, present=present, covers=covers, now=self._now()))
        self._reconciled.add(shard_id)
        self._cut_off.discard(shard_id)

    @commands.Cog.listener()
    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._cut_off.add(shard_id)

    @commands.Cog.listener()
    async def on_shard_resumed(self, shard_id: int) -> None:
        self._cut_off.discard(shard_id)

    async def _meet_deadlines(self) -> None:
        database, world = self.bot.database, self.bot.world
        for roll_set_id in await database.read(partial(deadlines.overdue, world=world, serves=self.bot.serves)):
            meet = partial(deadlines.meet, world=world, roll_set_id=roll_set_id)
            try:
                recipients = await database.write(meet)
            except StorageError:
                raise
            except Exception as error:  # One call that can't be rolled mustn't hold up the deadlines after it.
                if not isinstance(error, UserError):
                    log.exception("A call couldn't be rolled at its deadline")
                recipients = await database.write(partial(meet, rolling=False))
            self.bot.sender.wake(recipients)

    async def _sweep(self) -> None:
        bot, now = self.bot, self._now()
        bot.prompts.sweep()
        fresh_since = time.monotonic() - SUGGESTING_SECONDS
        bot.recent_memberships = {user: kept for user, kept in bot.recent_memberships.items() if kept[0] > fresh_since}
        if await bot.database.read(partial(outbox.has_stale, now=now, owed_before=now - OWED_AT_MOST)):
            await bot.database.write(partial(outbox.drop_stale, now=now, owed_before=now - OWED_AT_MOST))

    async def _purge(self) -> None:
        """Only on shards that have been reconciled: the bot may have been invited back while it was off."""
        database, cutoff = self.bot.database, self._now() - KEPT_AFTER_REMOVAL
        for guild_id in await database.read(partial(retention.due, left_before=cutoff)):
            if any(self.bot.serves(guild_id, shard_id) for shard_id in self._reconciled - self._cut_off):
                while await database.write(partial(retention.purge_some, guild_id=guild_id, left_before=cutoff)):
                    pass
                await database.empty_journal()

    def _now(self) -> int:
        return int(self.bot.world.clock())


async def setup(bot: Services) -> None:
    await bot.add_cog(Housekeeping(bot))
