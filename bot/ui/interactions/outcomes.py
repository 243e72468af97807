"""Answers a command or a press that made or changed a challenge."""

import logging
from collections.abc import Callable

import discord
from msgspec.structs import replace

from bot.errors import MissingStatsError, StorageError
from bot.game.characters import sheets
from bot.game.context import TableContext
from bot.game.outbox import Receipt
from bot.rules.effects import EVERYONE
from bot.store import posts
from bot.ui.interactions import forms
from bot.ui.interactions.context import UNREACHABLE, Handler, InteractionContext
from bot.ui.render.cards import card_for
from bot.ui.render.message import Card, say

Work = Callable[[TableContext], Receipt]

log = logging.getLogger(__name__)


async def start(ctx: InteractionContext, work: Work) -> None:
    """Make a new challenge, answer with its card, and send whatever else it is owed."""
    try:
        receipt = await ctx.write(work)
    except MissingStatsError as error:
        return await offer_to_fill_in(ctx, error, lambda later: start(later, work))
    seen, post, database = receipt.view, receipt.post, ctx.bot.database
    assert seen is not None
    owed = receipt.owed
    card = say("Rolled.") if seen == receipt.public_view else card_for(seen, ctx.bot.world)
    try:
        is_the_card = post is not None and post.user_id == EVERYONE
        message_id = await ctx.reply(card, public=is_the_card)
    except UNREACHABLE as error:
        # The roll stands. It goes out as a plain message instead.
        log.warning("A reply failed: %s", type(error).__name__)
        if post:
            await database.write(lambda db: posts.owe(db, post))
        owed = True
    else:
        if post:
            sent = replace(post, channel_id=ctx.interaction.channel_id, message_id=message_id)
            await ctx.bot.courier.note_reply(sent)
        elif seen.is_open:
            ctx.bot.courier.watch(receipt.challenge_id, ctx.interaction)
    if owed:
        await ctx.deliver(receipt.challenge_id)


async def revise(ctx: InteractionContext, work: Work) -> None:
    """Change a stored challenge, answer, and bring every message that shows it up to date."""
    try:
        receipt = await ctx.write(work)
    except MissingStatsError as error:
        return await offer_to_fill_in(ctx, error, lambda later: revise(later, work))
    assert receipt.view is not None
    card, post, pressed = (card_for(receipt.view, ctx.bot.world), receipt.post, ctx.interaction.message)
    try:
        # An answer to a press isn't rate-limited, so that is the way to edit the public card if it can be.
        on_the_card = post and pressed and pressed.id == post.message_id and receipt.view == receipt.public_view
        if post and on_the_card and await ctx.update(card):
            await ctx.bot.database.write(lambda db: posts.settle(db, post))
        else:
            own_buttons = card.rows if receipt.view.for_gm else ()
            await ctx.replace(Card(say(receipt.remark).content, card.embeds, own_buttons))
    except (*UNREACHABLE, StorageError) as error:
        log.warning("A reply failed: %s", type(error).__name__)
    await ctx.deliver(receipt.challenge_id)
    if receipt.notice:
        await ctx.bot.courier.notify(receipt.notice)


async def offer_to_fill_in(
    ctx: InteractionContext, error: MissingStatsError, then: Handler, label: str = "Fill in and roll"
) -> None:
    character_id = error.character_id
    if character_id is None:
        raise error
    layout = ctx.bot.world.ruleset(error.ruleset).sheet
    stats = [layout.stat(name, [name]) for name in error.stats[: forms.MOST_INPUTS]]
    fields = [forms.text_box(stat.name, stat.hint, required=True, longest=20) for stat in stats]

    async def submitted(later: InteractionContext, answers: forms.Answers) -> None:
        await later.write(sheets.fill_in, error.ruleset, character_id, answers)
        await then(later)

    async def pressed(later: InteractionContext) -> None:
        await forms.ask(later, f"{error.name}'s sheet", fields, submitted)

    await ctx.reply(say(f"⚠️ {error}", ctx.later(label, pressed, discord.ButtonStyle.primary)))
