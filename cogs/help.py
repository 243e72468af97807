"""/help"""

from bot.game import guidance
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.render.help_cards import help_card


class Help(Cog):
    @slash("How to use Saving Grace")
    async def help(self, ctx: InteractionContext) -> None:
        await ctx.reply(help_card(None if ctx.in_dm else await ctx.read(guidance.reader), self.bot.world))


async def setup(bot: Services) -> None:
    await bot.add_cog(Help(bot))
