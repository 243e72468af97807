"""/hp"""

from typing import Annotated

from discord import app_commands

from bot.dice import MAX_LENGTH
from bot.game.characters import hit_points, hp_views
from bot.options import Option
from bot.ui.interactions import paging
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import Bearers, Who
from bot.ui.render.lists import hp_line
from bot.ui.render.message import pages

Hidden = Annotated[bool, Option("For a GM: the players don't learn of it")]


class HitPoints(Cog):
    group = app_commands.Group(name="hp", description="Hit points, for sheets that have hp")

    @slash("Take hit points off")
    async def damage(
        self,
        ctx: InteractionContext,
        amount: Annotated[str, Option("A number or dice; with a type, defences count: 2d6 fire", longest=MAX_LENGTH)],
        who: Who = None,
        hidden: Hidden = False,
    ) -> None:
        await ctx.act(hit_points.change, "damage", who, amount, hidden=hidden)

    @slash("Give hit points back, up to the sheet's hp")
    async def heal(
        self,
        ctx: InteractionContext,
        amount: Annotated[str, Option("A number or dice, or full", longest=MAX_LENGTH)],
        who: Who = None,
        hidden: Hidden = False,
    ) -> None:
        await ctx.act(hit_points.change, "heal", who, amount, hidden=hidden)

    @slash("Say how many hit points are left")
    async def set(
        self,
        ctx: InteractionContext,
        amount: Annotated[str, Option("A number or dice, or full", longest=MAX_LENGTH)],
        who: Who = None,
        hidden: Hidden = False,
    ) -> None:
        await ctx.act(hit_points.change, "set", who, amount, hidden=hidden)

    @slash("Everyone's hit points, as far as you know")
    async def list_(self, ctx: InteractionContext, who: Bearers = None) -> None:
        empty = "Nobody in the party has `hp` on their sheet. Add it with `/sheet stats:hp 20`."
        await paging.show(
            ctx,
            lambda each: each.read(hp_views.listed, who),
            lambda found: pages("Hit points", map(hp_line, found), empty),
        )

    @on_press("hp")
    async def list_all(self, ctx: InteractionContext, _: str) -> None:
        await self.list_(ctx)


async def setup(bot: Services) -> None:
    await bot.add_cog(HitPoints(bot))
