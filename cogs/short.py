"""/save, /call, /odds and /sheet, which follow the table's own ruleset."""

from functools import partial

from bot.game.calls import deadlines, shorthand
from bot.game.calls.shorthand import Short
from bot.game.tables import settings
from bot.rules.roll_type import Bonus, Condition, Damage
from bot.ui import flows
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import (
    Deadline,
    Label,
    OnSuccess,
    Rolled,
    SecrecyOption,
    StatsText,
    Target,
    Targets,
    What,
    Who,
    Whose,
    secrecy_of,
)


class ShortCommands(Cog):
    @slash("Roll a save now")
    async def save(
        self,
        ctx: InteractionContext,
        what: What = None,
        target: Target = None,
        damage: Damage = None,
        against: Label = None,
        bonus: Bonus = None,
        who: Who = None,
        on_success: OnSuccess = None,
        inflicts: Condition = None,
        secrecy: SecrecyOption = None,
        rolled: Rolled = None,
    ) -> None:
        short = Short(what, target, damage, against, bonus, who, on_success, inflicts, secrecy_of(secrecy), rolled)
        await ctx.act(shorthand.start, short)

    @slash("Ask for saves, which players roll with one tap; for a player, cast a spell")
    async def call(
        self,
        ctx: InteractionContext,
        what: What = None,
        target: Target = None,
        damage: Damage = None,
        against: Label = None,
        bonus: Bonus = None,
        who: Targets = None,
        on_success: OnSuccess = None,
        inflicts: Condition = None,
        secrecy: SecrecyOption = None,
        deadline: Deadline = None,
    ) -> None:
        given = (what, target, damage, against, bonus, who, on_success, inflicts, secrecy_of(secrecy))
        await ctx.act(shorthand.start, Short(*given, deadline=deadlines.read(deadline), is_call=True))

    @slash("The exact chances of a save, with nothing rolled")
    async def odds(
        self,
        ctx: InteractionContext,
        what: What = None,
        target: Target = None,
        damage: Damage = None,
        against: Label = None,
        bonus: Bonus = None,
        who: Who = None,
        on_success: OnSuccess = None,
    ) -> None:
        short = Short(what, target, damage, against, bonus, who, on_success)
        await flows.odds(ctx, partial(shorthand.for_odds, short=short))

    @slash("See or set a character's stats")
    async def sheet(self, ctx: InteractionContext, stats: StatsText = None, who: Whose = None) -> None:
        await flows.sheet(ctx, settings.ruleset_in_play, stats, who)


async def setup(bot: Services) -> None:
    await bot.add_cog(ShortCommands(bot))
