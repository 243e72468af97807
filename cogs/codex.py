"""/codex"""

from bot.rulesets.codex import CODEX
from bot.ui.interactions.services import Services
from bot.ui.ruleset_cog import RulesetCog


class Codex(RulesetCog):
    ruleset = CODEX


async def setup(bot: Services) -> None:
    await bot.add_cog(Codex(bot))
