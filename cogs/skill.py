"""/skill"""

from functools import partial
from typing import Annotated, Literal

from bot.errors import UserError
from bot.game import outbox, suggestions
from bot.game.context import TableContext
from bot.game.effects import by_hand
from bot.game.effects.turns import Rule
from bot.game.outbox import Replies
from bot.game.rolls import recall
from bot.game.roster.who_text import PARTY
from bot.game.rounds.clock import excuse_the_recovered, excusing
from bot.options import Option
from bot.rules.roll_type import Bonus
from bot.rulesets.skill import SKILL, reactions
from bot.store.records import Turn
from bot.ui.interactions.commands import Command, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import (
    Rolled,
    SecrecyOption,
    Who,
)
from bot.ui.ruleset_cog import RulesetCog


class Skill(RulesetCog):
    ruleset = SKILL

    def own_commands(self) -> list[Command]:
        return [
            self.roll_command("cast", "Cast a spell, and find the difficulty of its save"),
            self.roll_command("horror", "Save against a horrifying scene", callable_for=True),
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
        scene: Annotated[
            str | None, Option("Which scene; to escalate, the latest calm one", lookup=suggestions.topics)
        ] = None,
        bonus: Bonus = None,
        secrecy: SecrecyOption = None,
        rolled: Rolled = None,
    ) -> None:
        if action == "recover":
            await self.roll(reactions.RECOVER, ctx, who, secrecy, rolled, bonus=bonus, scene=scene)
            return await ctx.write(lambda table: None if table.is_gm else excuse_the_recovered(table))
        if bonus or secrecy or rolled:
            raise UserError(f"Only recover rolls dice. For {action}, leave out “bonus”, “secrecy” and “rolled”.")
        await ctx.act(excusing(_escalate if action == "escalate" else _remove_fear), who, scene)


def _escalate(table: TableContext, who: str | None, scene: str | None) -> Replies:
    table.require_gm("escalate a scene")
    scene = scene or recall.latest_topic(table, SKILL, unless="threatening")
    if scene is None:
        raise UserError("No calm scene is left to turn threatening. To escalate one again, name it in “scene”.")

    def remember(turn: Turn) -> Rule:
        if kind := recall.remember(table, SKILL, scene, "threatening", turn):
            return kind.turned
        raise UserError(f"Nobody has saved against a scene called “{scene}”. Pick one from the suggestions.")

    changed = by_hand.take_a_turn(table, who, remember, "The scene turns threatening")
    return outbox.with_remark(changed, f"{scene} is threatening from now on.")


def _remove_fear(table: TableContext, who: str | None, scene: str | None) -> Replies:
    if changed := by_hand.end_each(
        table, SKILL, who or PARTY, partial(reactions.remove_fear, scene=scene), "Fear removed"
    ):
        return changed
    raise UserError("Nobody there has a reaction that this would change. See /effect list.")


async def setup(bot: Services) -> None:
    await bot.add_cog(Skill(bot))
