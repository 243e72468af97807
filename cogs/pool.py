"""/pool"""

from bot.rulesets.pool import POOL
from bot.ui.client import Client
from bot.ui.ruleset_cog import RulesetCog


class Pool(RulesetCog):
    ruleset = POOL


async def setup(bot: Client) -> None:
    await bot.add_cog(Pool(bot))
