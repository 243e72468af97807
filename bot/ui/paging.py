"""Answers that are longer than a message."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import discord

from bot.game import history
from bot.ui.exchange import Exchange
from bot.ui.lists import history_page
from bot.ui.message import Button, Card

T = TypeVar("T")
Draw = Callable[[T], Sequence[discord.Embed]]
Rows = Sequence[Sequence[Button]]


async def show(
    exchange: Exchange,
    load: Callable[[Exchange], Awaitable[T]],
    draw: Draw[T],
    buttons: Callable[[T], Rows] = lambda _: (),
    *,
    number: int = 0,
    in_place: bool = False,
) -> None:
    """Each turn of the page loads afresh, so it shows only what the reader may see by then."""
    loaded = await load(exchange)
    embeds = draw(loaded)
    number = min(number, len(embeds) - 1)
    arrows = [
        exchange.later(label, partial(show, load=load, draw=draw, buttons=buttons, number=to, in_place=True))
        for label, to in (("Previous", number - 1), ("Next", number + 1))
        if 0 <= to < len(embeds)
    ]
    card = Card(embeds=[embeds[number]], rows=[arrows, *buttons(loaded)])
    await (exchange.replace(card) if in_place else exchange.reply(card))


async def browse_history(exchange: Exchange, title: str, query: history.Query, trail: tuple[int, ...] = ()) -> None:
    """`trail` holds where each page so far began, which is the way back."""
    page = await exchange.read(history.page, query, trail[-1] if trail else None)
    ways = {"Newer": trail[:-1] if trail else None, "Older": (*trail, page.older) if page.older else None}
    arrows = [
        exchange.later(label, partial(browse_history, title=title, query=query, trail=way))
        for label, way in ways.items()
        if way is not None
    ]
    await exchange.replace(Card(embeds=[history_page(title, page.views)], rows=[arrows]))
