"""/triad"""

from bot.ui.interactions.services import Services
from bot.ui.ruleset_cog import RulesetCog
from tests.example.rules import TRIAD


class Triad(RulesetCog):
    ruleset = TRIAD


async def setup(bot: Services) -> None:
    await bot.add_cog(Triad(bot))
