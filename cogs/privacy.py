"""/privacy"""

from functools import partial

import discord
from discord import app_commands

from bot.game.history import forgetting, privacy
from bot.ui.interactions import prompts
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.files import send_files
from bot.ui.interactions.services import Services
from bot.ui.render.message import say

_ANONYMISED_AT_ONCE = 5  # Each may hold a hundred rolls.


class Privacy(Cog):
    group = app_commands.Group(name="privacy", description="See or erase what is kept about you")

    @slash("Download your data: this server's or, from a DM, every server's")
    async def export(self, ctx: InteractionContext) -> None:
        invoker = await ctx.invoker()
        async with self.bot.limiter.slow_job(invoker.user_id):
            files = await self.bot.database.read_at_length(
                partial(privacy.export, world=self.bot.world, invoker=invoker)
            )
        await send_files(ctx, "This is what I keep about you.", files)

    @slash("Erase your data: this server's or, from a DM, every server's")
    async def forget(self, ctx: InteractionContext) -> None:
        question = (
            f"This erases your characters, presets and GM posts on {'every' if ctx.in_dm else 'this'} server, "
            "and can't be undone. Your rolls stay in the history, with no name on them."
        )
        await ctx.reply(
            prompts.confirmation(ctx, question, {"Forget me": self._forget}, style=discord.ButtonStyle.danger)
        )

    async def _forget(self, ctx: InteractionContext) -> None:
        """In small steps, so that others' saves go on."""
        user_id, guild_id = ctx.interaction.user.id, ctx.interaction.guild_id
        database, sender, now = self.bot.database, self.bot.sender, int(self.bot.world.clock())
        async with self.bot.limiter.slow_job(user_id):
            await database.write(lambda db: None)  # Notes of the latest cards may still be waiting for a commit.
            rulesets = self.bot.world.rulesets.values()
            traces = await database.read_at_length(lambda db: forgetting.traces(db, user_id, guild_id, rulesets))
            for trace in traces:
                for first in range(0, len(trace.roll_set_ids), _ANONYMISED_AT_ONCE):
                    some = trace.roll_set_ids[first : first + _ANONYMISED_AT_ONCE]
                    step = partial(forgetting.anonymise, trace=trace, roll_set_ids=some, now=now)
                    sender.wake(await database.write(step))
            erase = partial(forgetting.erase, user_id=user_id, guild_id=guild_id, found=traces, now=now)
            sender.wake(await database.write(erase))
            await database.empty_journal()
        await ctx.replace(say("You are forgotten. Messages already posted in Discord stay where they are."))


async def setup(bot: Services) -> None:
    await bot.add_cog(Privacy(bot))
