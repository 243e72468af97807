"""/d20"""

from bot.rulesets.d20 import D20
from bot.ui.interactions.services import Services
from bot.ui.ruleset_cog import RulesetCog


class D20Saves(RulesetCog):
    ruleset = D20


async def setup(bot: Services) -> None:
    await bot.add_cog(D20Saves(bot))
