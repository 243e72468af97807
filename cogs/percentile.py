"""/percentile"""

from bot.game.effects import adding
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.percentile.saves import RESISTING
from bot.ui.interactions.commands import Command, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import Who
from bot.ui.ruleset_cog import RulesetCog


class Percentile(RulesetCog):
    ruleset = PERCENTILE

    def own_commands(self) -> list[Command]:
        return [self.roll_command("item", "Roll for one item, or for all that a character carries")]

    @slash("Give up this round's actions for +20 against what is coming")
    async def resist(self, ctx: InteractionContext, who: Who = None) -> None:
        await ctx.act(adding.declare, who, PERCENTILE, RESISTING, "Braced for the round")


async def setup(bot: Services) -> None:
    await bot.add_cog(Percentile(bot))
