"""/privacy"""

from functools import partial

from bot.game.history import privacy
from bot.ui.client import Client
from bot.ui.interactions import replies
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.message import say

_ANONYMISED_AT_ONCE = 100


class Privacy(Cog):
    group = ("privacy", "See or erase what is kept about you")

    @slash("Download your data: this server's or, from a DM, every server's")
    async def export(self, ctx: InteractionContext) -> None:
        visitor = await ctx.visitor()
        async with self.bot.limiter.slow_job(visitor.user_id):
            files = await self.bot.database.read_at_length(partial(privacy.export, visitor=visitor))
        await replies.send_files(ctx, "This is what I keep about you.", files)

    @slash("Erase your data: this server's or, from a DM, every server's")
    async def forget(self, ctx: InteractionContext) -> None:
        scope = "every" if ctx.in_dm else "this"
        question = (
            f"This erases your characters, presets and GM posts on {scope} server, "
            "and can't be undone. Your rolls stay in the history, with no name on them."
        )
        await replies.confirm(ctx, question, "Forget me", self._forget)

    async def _forget(self, ctx: InteractionContext) -> None:
        """In small steps, so that others' saves go on. The characters go last: they are how the rolls are found."""
        visitor, database = await ctx.visitor(), self.bot.database
        async with self.bot.limiter.slow_job(visitor.user_id):
            found = await database.read_at_length(partial(privacy.to_anonymise, visitor=visitor))
            for first in range(0, len(found), _ANONYMISED_AT_ONCE):
                some = found[first : first + _ANONYMISED_AT_ONCE]
                await database.write(partial(privacy.anonymise, user_id=visitor.user_id, challenge_ids=some))
            await database.write(partial(privacy.erase, visitor=visitor))
        await ctx.replace(say("You are forgotten. Messages already posted in Discord stay where they are."))


async def setup(bot: Client) -> None:
    await bot.add_cog(Privacy(bot))
