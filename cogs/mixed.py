"""/mixed"""

from bot.rulesets.mixed import MIXED
from bot.ui.client import Client
from bot.ui.ruleset_cog import RulesetCog


class Mixed(RulesetCog):
    ruleset = MIXED


async def setup(bot: Client) -> None:
    await bot.add_cog(Mixed(bot))
