"""/effect"""

from typing import Annotated

from bot.game import suggestions
from bot.game.effects import by_hand as effects
from bot.options import Option
from bot.ui.client import Client
from bot.ui.interactions import paging, replies
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.lists import effect_lines
from bot.ui.render.message import pages
from bot.ui.shared_options import Who

_DURATIONS = ("1 round", "3 rounds", "1 minute", "10 minutes", "1 hour", "1 day", "encounter")


class Effects(Cog):
    group = ("effect", "Bonuses, immunities and reminders that last")

    @slash("Put an effect on someone")
    async def add(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("What it is: Bless", longest=50)],
        who: Who = None,
        bonus: Annotated[str | None, Option("A number or dice for saves: -2, 1d4", longest=50)] = None,
        against: Annotated[
            str | None, Option("Only against this label, kind or element", lookup=suggestions.labels)
        ] = None,
        immune: Annotated[bool, Option("No save is needed against it")] = False,
        duration: Annotated[str | None, Option("Until removed if left out", examples=_DURATIONS)] = None,
        hidden: Annotated[bool, Option("Only GMs know of it")] = False,
        reminder: Annotated[str | None, Option("A note for GMs, shown when it ends", longest=300)] = None,
    ) -> None:
        effect = effects.made_by_hand(name, bonus, against, immune, duration, reminder)
        await replies.report(ctx, "Effect added", await ctx.write(effects.add, who, effect, hidden))

    @slash("The effects in force at this table")
    async def list_(
        self,
        ctx: InteractionContext,
        who: Annotated[str | None, Option("Only theirs", lookup=suggestions.anyone, longest=3_000)] = None,
    ) -> None:
        await paging.show(
            ctx,
            lambda each: each.read(effects.listed, who),
            lambda found: pages("Effects", effect_lines(found), "None."),
        )

    @slash("End an effect")
    async def remove(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("The effect", lookup=suggestions.effect_names, longest=200)],
        who: Who = None,
    ) -> None:
        await replies.report(ctx, "Effect removed", await ctx.write(effects.remove, who, name), in_force=False)


async def setup(bot: Client) -> None:
    await bot.add_cog(Effects(bot))
