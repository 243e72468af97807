"""/pool"""

from bot.rulesets.pool import POOL
from bot.ui.interactions.services import Services
from bot.ui.ruleset_cog import RulesetCog


class Pool(RulesetCog):
    ruleset = POOL


async def setup(bot: Services) -> None:
    await bot.add_cog(Pool(bot))
