"""Other kinds of answer: public news, changes to effects, confirmations and files."""

from collections.abc import Sequence
from dataclasses import replace as changed

import discord

from bot.game.effects.by_hand import Change, EffectView
from bot.game.history.exports import File
from bot.ui.interactions.context import Handler, InteractionContext
from bot.ui.render.lists import effect_lines
from bot.ui.render.message import Card, pages, say


async def announce(ctx: InteractionContext, card: Card, also_in: int | None = None) -> None:
    """Public news. From a DM, the table hears of it only through the channel `also_in`."""
    await ctx.reply(card, public=True)
    if also_in and not await ctx.bot.courier.announce(also_in, card):
        await ctx.reply(say("That is done, but I couldn't post it in the table's home channel."))


async def report(ctx: InteractionContext, title: str, change: Change, *, in_force: bool = True) -> None:
    """What happened to some effects. The table hears only of those that it knows."""
    public = effects_card(title, change.public, in_force=in_force)
    if change.public and change.channel_id is None:
        return await announce(ctx, public)
    await ctx.reply(effects_card(title, change.own, in_force=in_force))
    if change.channel_id:
        await ctx.bot.courier.announce(change.channel_id, public)


def effects_card(title: str, effects: Sequence[EffectView], *, in_force: bool = True) -> Card:
    first, *rest = pages(title, effect_lines(effects, in_force=in_force))
    return Card(embeds=[first.set_footer(text="… and more") if rest else first])


async def confirm(ctx: InteractionContext, question: str, label: str, then: Handler) -> None:
    async def cancelled(later: InteractionContext) -> None:
        await later.replace(say("Cancelled. Nothing was changed."))

    go_ahead = ctx.later(label, then, discord.ButtonStyle.danger)
    await ctx.reply(say(question, go_ahead, ctx.later("Cancel", cancelled)))


async def send_files(ctx: InteractionContext, text: str, files: Sequence[File]) -> None:
    """One to a message, since Discord's size limit covers all of a message's files."""
    for number, file in enumerate(files):
        await ctx.reply(changed(say("" if number else text), files=[file]))
