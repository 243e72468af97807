"""/percentile"""

from msgspec.structs import replace

from bot.game.effects import by_hand as effects
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.percentile.saves import RESISTING
from bot.ui.client import Client
from bot.ui.interactions import replies
from bot.ui.interactions.commands import Command, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.ruleset_cog import RulesetCog
from bot.ui.shared_options import Who


class Percentile(RulesetCog):
    ruleset = PERCENTILE

    def own_commands(self) -> list[Command]:
        return [self.trial_command("item", "Roll for one item, or for all that a character carries")]

    @slash("Give up this round's actions for +20 against what is coming")
    async def resist(self, ctx: InteractionContext, who: Who = None) -> None:
        change = await ctx.write(effects.add, who, replace(RESISTING, ruleset=PERCENTILE.name))
        await replies.report(ctx, "Braced for the round", change)


async def setup(bot: Client) -> None:
    await bot.add_cog(Percentile(bot))
