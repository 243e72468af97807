"""/time"""

from typing import Annotated

from bot.game.rounds import clock
from bot.game.rounds.clock import Tick
from bot.options import Option
from bot.rules.effects import ROUND, duration_text, read_duration
from bot.ui.client import Client
from bot.ui.interactions import replies
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext

_SPANS = ("1 minute", "10 minutes", "1 hour", "8 hours", "1 day", "1 week")


class Time(Cog):
    group = ("time", "Move the table's clock, which ends effects")

    @slash("A round of 10 seconds goes by")
    async def round(
        self, ctx: InteractionContext, count: Annotated[int, Option("How many rounds", (1, 1_000))] = 1
    ) -> None:
        title = "Next round" if count == 1 else f"{count:,} rounds go by"
        await _tell(ctx, title, await ctx.write(clock.pass_time, count * ROUND))

    @slash("Minutes, hours or days go by")
    async def pass_(
        self, ctx: InteractionContext, duration: Annotated[str, Option("How long: 1h 30m", examples=_SPANS)]
    ) -> None:
        seconds = read_duration(duration)
        await _tell(ctx, f"Time passes: {duration_text(seconds)}", await ctx.write(clock.pass_time, seconds))

    @slash("The fight is over, or the scene is left behind")
    async def end_encounter(self, ctx: InteractionContext) -> None:
        await _tell(ctx, "The encounter is over", await ctx.write(clock.end_encounter))


async def _tell(ctx: InteractionContext, title: str, tick: Tick) -> None:
    title += ", ending:" if tick.ended else ""
    await replies.announce(ctx, replies.effects_card(title, tick.ended, in_force=False), tick.channel_id)
    if tick.ended_in_secret:
        await ctx.reply(replies.effects_card("Ended, for your eyes only", tick.ended_in_secret, in_force=False))


async def setup(bot: Client) -> None:
    await bot.add_cog(Time(bot))
