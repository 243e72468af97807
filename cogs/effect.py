"""/effect"""

from typing import Annotated

from discord import app_commands

from bot.game import suggestions
from bot.game.effects import adding, by_hand
from bot.game.effects import listing as effects
from bot.game.effects.reading import Wanted
from bot.game.rounds.clock import excusing
from bot.options import Option
from bot.rules.effects import Defence
from bot.ui.interactions import paging
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import Bearers
from bot.ui.render.lists import effect_lines
from bot.ui.render.message import pages

_DURATIONS = ("1 round", "3 rounds", "1 minute", "10 minutes", "1 hour", "1 day", "encounter")


class Effects(Cog):
    group = app_commands.Group(name="effect", description="Bonuses, defences, conditions and reminders that last")

    @slash("Put an effect on someone")
    async def add(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("What it is: Bless", longest=50)],
        who: Bearers = None,
        bonus: Annotated[str | None, Option("A number or dice for saves: -2, 1d4", longest=50)] = None,
        against: Annotated[
            str | None, Option("Only against this type, kind or label", lookup=suggestions.labels)
        ] = None,
        immune: Annotated[bool | None, Option("No save is needed against it")] = None,
        defence: Annotated[Defence | None, Option("What it does to damage")] = None,
        ongoing: Annotated[str | None, Option("Damage each round: 1d6 fire", longest=50)] = None,
        duration: Annotated[str | None, Option("Until removed if left out", examples=_DURATIONS)] = None,
        hidden: Annotated[bool | None, Option("Only GMs know of it")] = None,
        reminder: Annotated[str | None, Option("A note for GMs, shown when it ends", longest=300)] = None,
    ) -> None:
        await ctx.act(
            adding.add, who, Wanted(name, bonus, against, immune, defence, ongoing, duration, hidden, reminder)
        )

    @slash("The effects in force at this table")
    async def list_(self, ctx: InteractionContext, who: Bearers = None) -> None:
        await paging.show(
            ctx,
            lambda each: each.read(effects.listed, who),
            lambda found: pages("Effects", effect_lines(found), "None."),
        )

    @on_press("effects")
    async def list_all(self, ctx: InteractionContext, _: str) -> None:
        await self.list_(ctx)

    @slash("End an effect")
    async def remove(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("The effect", lookup=suggestions.effect_names, longest=200)],
        who: Bearers = None,
    ) -> None:
        await ctx.act(excusing(by_hand.remove), who, name)


async def setup(bot: Services) -> None:
    await bot.add_cog(Effects(bot))
