"""Answers that are longer than a message."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import discord
from msgspec.structs import replace

from bot.game.history import lists
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.lists import history_page
from bot.ui.render.message import Button, Card

T = TypeVar("T")
Rows = Sequence[Sequence[Button]]


async def show(
    ctx: InteractionContext,
    load: Callable[[InteractionContext], Awaitable[T]],
    draw: Callable[[T], Sequence[discord.Embed | Card]],
    buttons: Callable[[T], Rows] = lambda _: (),
    *,
    number: int = 0,
    in_place: bool = False,
) -> None:
    """Each turn of the page loads afresh, so it shows only what the reader may see by then."""
    loaded = await load(ctx)
    pages = draw(loaded)
    number = min(number, len(pages) - 1)
    arrows = [
        ctx.later(label, partial(show, load=load, draw=draw, buttons=buttons, number=to, in_place=True))
        for label, to in (("Previous", number - 1), ("Next", number + 1))
        if 0 <= to < len(pages)
    ]
    page = pages[number]
    card = page if isinstance(page, Card) else Card(embeds=[page])
    await (ctx.replace if in_place else ctx.reply)(replace(card, rows=[*card.rows, *buttons(loaded), arrows]))


async def browse_history(ctx: InteractionContext, title: str, query: lists.Query, trail: tuple[int, ...] = ()) -> None:
    """`trail` holds where each page so far began, which is the way back."""
    page = await ctx.read(lists.page, query, trail[-1] if trail else None)
    ways = {"Newer": trail[:-1] if trail else None, "Older": (*trail, page.older) if page.older else None}
    arrows = [
        ctx.later(label, partial(browse_history, title=title, query=query, trail=way))
        for label, way in ways.items()
        if way is not None
    ]
    card = history_page(title, page.entries, ctx.bot.world)
    await ctx.replace(replace(card, rows=[*card.rows, arrows]))
