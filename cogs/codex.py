"""/codex"""

from bot.rulesets.codex import CODEX
from bot.ui.client import Client
from bot.ui.ruleset_cog import RulesetCog


class Codex(RulesetCog):
    ruleset = CODEX


async def setup(bot: Client) -> None:
    await bot.add_cog(Codex(bot))
