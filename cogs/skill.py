"""/skill"""

from typing import Annotated, Literal

from bot.errors import UserError
from bot.game.effects import by_hand as effects
from bot.options import Option
from bot.rules.roll_type import Bonus
from bot.rulesets.skill import SKILL, horror
from bot.ui.client import Client
from bot.ui.interactions import replies
from bot.ui.interactions.commands import Command, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.ruleset_cog import RulesetCog
from bot.ui.shared_options import Rolled, SecrecyOption, Who


class Skill(RulesetCog):
    ruleset = SKILL

    def own_commands(self) -> list[Command]:
        return [
            self.trial_command("cast", "Cast a spell, and find the difficulty of its save"),
            self.trial_command("horror", "Save against a horrifying scene", callable_for=True),
        ]

    @slash("Deal with horror reactions")
    async def fear(
        self,
        ctx: InteractionContext,
        action: Annotated[
            Literal["escalate", "recover", "remove"],
            Option("The scene turns threatening; a save against shock or rage; or remove fear"),
        ],
        who: Who = None,
        bonus: Bonus = None,
        secrecy: SecrecyOption = None,
        rolled: Rolled = None,
    ) -> None:
        if action == "recover":
            return await self.roll(horror.Recovery, ctx, who, secrecy, rolled, bonus=bonus)
        if bonus or secrecy or rolled:
            raise UserError(f"Only recover rolls dice. For {action}, leave out “bonus”, “secrecy” and “rolled”.")
        escalating = action == "escalate"
        change = await ctx.write(effects.rewrite, SKILL, who, horror.escalate if escalating else horror.remove_fear)
        await replies.report(ctx, "The scene turns threatening" if escalating else "Fear removed", change)


async def setup(bot: Client) -> None:
    await bot.add_cog(Skill(bot))
