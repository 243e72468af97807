"""/percentile"""

from msgspec.structs import replace

from bot.game import effects
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.percentile.saves import RESISTING
from bot.ui import replies
from bot.ui.client import Client
from bot.ui.commands import Command, slash
from bot.ui.exchange import Exchange
from bot.ui.ruleset_cog import RulesetCog
from bot.ui.shared_options import Who


class Percentile(RulesetCog):
    ruleset = PERCENTILE

    def own_commands(self) -> list[Command]:
        return [self.trial_command("item", "Roll for one item, or for all that a character carries")]

    @slash("Give up this round's actions for +20 against what is coming")
    async def resist(self, exchange: Exchange, who: Who = None) -> None:
        change = await exchange.write(effects.add, who, replace(RESISTING, ruleset=PERCENTILE.name))
        await replies.report(exchange, "Braced for the round", change)


async def setup(bot: Client) -> None:
    await bot.add_cog(Percentile(bot))
