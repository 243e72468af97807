"""/time"""

from typing import Annotated

from discord import app_commands

from bot.game.rounds import clock
from bot.options import Option
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services

_SPANS = ("1 minute", "10 minutes", "1 hour", "8 hours", "1 day", "1 week")


class Time(Cog):
    group = app_commands.Group(
        name="time", description="Move the table's clock: damage ticks, effects end, saves come round"
    )

    @slash("A round goes by")
    async def round(
        self, ctx: InteractionContext, count: Annotated[int, Option("How many rounds", (1, 1_000))] = 1
    ) -> None:
        await ctx.act(clock.pass_rounds, count)

    @on_press("round")
    async def next_round(self, ctx: InteractionContext, expected: str) -> None:
        await ctx.act(clock.next_round, expected)

    @slash("Minutes, hours or days go by")
    async def pass_(
        self, ctx: InteractionContext, duration: Annotated[str, Option("How long: 1h 30m", examples=_SPANS)]
    ) -> None:
        await ctx.act(clock.pass_time, duration)

    @slash("The fight is over, or the scene is left behind")
    async def end_encounter(self, ctx: InteractionContext) -> None:
        await ctx.act(clock.end_encounter)


async def setup(bot: Services) -> None:
    await bot.add_cog(Time(bot))
