"""/d20"""

from bot.ui.client import Client
from bot.ui.ruleset_cog import RulesetCog
from tests.sixth.rules import D20


class D20Saves(RulesetCog):
    ruleset = D20


async def setup(bot: Client) -> None:
    await bot.add_cog(D20Saves(bot))
