"""The few ways in which a result reaches people."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace as changed
from functools import partial

import discord
from msgspec.structs import replace

from bot.errors import MissingStatsError, StorageError
from bot.game import history, sheets
from bot.game.effects import Change, EffectView
from bot.game.exports import File
from bot.game.publishing import Receipt
from bot.game.session import Session
from bot.rules.effects import EVERYONE
from bot.store import posts
from bot.ui import forms
from bot.ui.cards import card_for
from bot.ui.exchange import UNREACHABLE, Exchange, Handler
from bot.ui.lists import effect_lines, history_page
from bot.ui.message import Button, Card, pages, say

Work = Callable[[Session], Receipt]
Pages = Callable[[Exchange], Awaitable[tuple[Sequence[discord.Embed], Sequence[Sequence[Button]]]]]

log = logging.getLogger(__name__)


async def start(exchange: Exchange, work: Work) -> None:
    """Make a new challenge, answer with its card, and send whatever else it is owed."""
    try:
        receipt = await exchange.write(work)
    except MissingStatsError as error:
        return await offer_to_fill_in(exchange, error, lambda later: start(later, work))
    seen, post, database = receipt.view, receipt.post, exchange.bot.database
    assert seen is not None
    owed = receipt.owed
    card = card_for(seen, exchange.bot.world)
    try:
        is_the_card = post is not None and post.user_id == EVERYONE
        message_id = await exchange.reply(say("Rolled.") if seen == receipt.public_view else card, public=is_the_card)
    except UNREACHABLE as error:
        # The roll stands. It goes out as a plain message instead.
        log.warning("A reply failed: %s", type(error).__name__)
        if post:
            await database.write(lambda db: posts.owe(db, post))
        owed = True
    else:
        if post:
            sent = replace(post, channel_id=exchange.interaction.channel_id, message_id=message_id)
            await exchange.bot.courier.note_reply(sent)
        elif seen.is_open:
            exchange.bot.courier.watch(receipt.challenge_id, exchange.interaction)
    if owed:
        await exchange.deliver(receipt.challenge_id)


async def revise(exchange: Exchange, work: Work) -> None:
    """Change a stored challenge, answer, and bring every message that shows it up to date."""
    try:
        receipt = await exchange.write(work)
    except MissingStatsError as error:
        return await offer_to_fill_in(exchange, error, lambda later: revise(later, work))
    assert receipt.view is not None
    card, post, pressed = (card_for(receipt.view, exchange.bot.world), receipt.post, exchange.interaction.message)
    try:
        # An answer to a press isn't rate-limited, so that is the way to edit the public card if it can be.
        on_the_card = post and pressed and pressed.id == post.message_id and receipt.view == receipt.public_view
        if post and on_the_card and await exchange.update(card):
            await exchange.bot.database.write(lambda db: posts.settle(db, post))
        else:
            own_buttons = card.rows if receipt.view.for_gm else ()
            await exchange.replace(Card(say(receipt.remark).content, card.embeds, own_buttons))
    except (*UNREACHABLE, StorageError) as error:
        log.warning("A reply failed: %s", type(error).__name__)
    await exchange.deliver(receipt.challenge_id)
    if receipt.notice:
        await exchange.bot.courier.notify(receipt.notice)


async def offer_to_fill_in(
    exchange: Exchange, error: MissingStatsError, then: Handler, label: str = "Fill in and roll"
) -> None:
    character_id = error.character_id
    if character_id is None:
        raise error
    layout = exchange.bot.world.ruleset(error.ruleset).sheet
    stats = [layout.stat(name, [name]) for name in error.stats[: forms.MOST_INPUTS]]
    fields = [forms.text_box(stat.name, stat.hint, required=True, longest=20) for stat in stats]

    async def submitted(later: Exchange, answers: forms.Answers) -> None:
        await later.write(sheets.fill_in, error.ruleset, character_id, answers)
        await then(later)

    async def pressed(later: Exchange) -> None:
        await forms.ask(later, f"{error.name}'s sheet", fields, submitted)

    await exchange.reply(say(f"⚠️ {error}", exchange.later(label, pressed, discord.ButtonStyle.primary)))


async def announce(exchange: Exchange, card: Card, also_in: int | None = None) -> None:
    """Public news. From a DM, the table hears of it only through the channel `also_in`."""
    await exchange.reply(card, public=True)
    if also_in and not await exchange.bot.courier.announce(also_in, card):
        await exchange.reply(say("That is done, but I couldn't post it in the table's home channel."))


async def report(exchange: Exchange, title: str, change: Change, *, in_force: bool = True) -> None:
    """What happened to some effects. The table hears only of those that it knows."""
    public = effects_card(title, change.public, in_force=in_force)
    if change.public and change.channel_id is None:
        return await announce(exchange, public)
    await exchange.reply(effects_card(title, change.own, in_force=in_force))
    if change.channel_id:
        await exchange.bot.courier.announce(change.channel_id, public)


def effects_card(title: str, effects: Sequence[EffectView], *, in_force: bool = True) -> Card:
    first, *rest = pages(title, effect_lines(effects, in_force=in_force))
    return Card(embeds=[first.set_footer(text="… and more") if rest else first])


async def turn_pages(exchange: Exchange, build: Pages, number: int = 0, *, turning: bool = False) -> None:
    """Each turn builds the pages afresh, so it shows only what the reader may see by then."""
    embeds, rows = await build(exchange)
    number = min(number, len(embeds) - 1)
    arrows = [
        exchange.later(label, partial(turn_pages, build=build, number=to, turning=True))
        for label, to in (("Previous", number - 1), ("Next", number + 1))
        if 0 <= to < len(embeds)
    ]
    card = Card(embeds=[embeds[number]], rows=[arrows, *rows])
    await (exchange.replace(card) if turning else exchange.reply(card))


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


async def confirm(exchange: Exchange, question: str, label: str, then: Handler) -> None:
    async def cancelled(later: Exchange) -> None:
        await later.replace(say("Cancelled. Nothing was changed."))

    go_ahead = exchange.later(label, then, discord.ButtonStyle.danger)
    await exchange.reply(say(question, go_ahead, exchange.later("Cancel", cancelled)))


async def send_files(exchange: Exchange, text: str, files: Sequence[File]) -> None:
    """One to a message, since Discord's size limit covers all of a message's files."""
    for number, file in enumerate(files):
        await exchange.reply(changed(say("" if number else text), files=[file]))
