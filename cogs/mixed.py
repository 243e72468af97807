"""/mixed"""

from bot.rulesets.mixed import MIXED
from bot.ui.interactions.services import Services
from bot.ui.ruleset_cog import RulesetCog


class Mixed(RulesetCog):
    ruleset = MIXED


async def setup(bot: Services) -> None:
    await bot.add_cog(Mixed(bot))
