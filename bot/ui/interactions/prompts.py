"""Asks for what a request lacks, with a form or with buttons, and then carries on with it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import discord
from msgspec.structs import replace

from bot.errors import ChoiceError, MissingStatsError, StorageError, UserError
from bot.game.characters import sheets
from bot.game.context import Answers
from bot.options import Field
from bot.text import clip
from bot.ui.interactions import forms
from bot.ui.interactions.context import Handler, InteractionContext
from bot.ui.interactions.forms import Filled, Value
from bot.ui.render.message import Card, in_rows, say

Submitted = Callable[[InteractionContext, dict[str, Value]], Awaitable[None]]
_LONGEST_BOX = 4_000
_PRIMARY = discord.ButtonStyle.primary


class Once:
    """Shared by the buttons of one prompt, so that a second tap, or a second form, does nothing."""

    def __init__(self) -> None:
        self._used = False

    def check(self) -> None:
        if self._used:
            raise UserError("That has been done already.")

    async def run(self, ctx: InteractionContext, handler: Handler) -> None:
        """A try that is refused doesn't count."""
        self.check()
        self._used = True
        try:
            await handler(ctx)
        except (UserError, StorageError):
            self._used = False
            raise


async def attempt(ctx: InteractionContext, handler: Handler, fill_in: str = "Fill in and roll") -> None:
    """Run a handler. If it needs a choice or a stat, ask, and run it again with the answer."""
    try:
        await handler(ctx)
    except (ChoiceError, MissingStatsError) as error:
        ctx.take_refusal(error)
        hints = ctx.hints

        async def again(later: InteractionContext, answers: Answers) -> None:
            later.hints, later.answers, later.replaces_prompt = hints, answers, True
            await attempt(later, handler, fill_in)

        await ctx.reply(
            _choices(ctx, error, again) if isinstance(error, ChoiceError) else _fill_in(ctx, error, again, fill_in)
        )


async def ask(
    ctx: InteractionContext, title: str, fields: Sequence[Field], submitted: Submitted, filled: Filled | None = None
) -> None:
    """Open a form. If its answers are refused, a button reopens it with what was typed."""
    table_id = ctx.table_id

    async def take(later: InteractionContext, typed: Filled) -> None:
        try:
            answers = forms.checked(fields, typed)
            await attempt(later, lambda each: submitted(each, dict(answers)))
        except UserError as error:
            later.take_refusal(error)
            reopen = later.later(
                "Correct it", partial(ask, title=title, fields=fields, submitted=submitted, filled=typed), _PRIMARY
            )
            later.replaces_prompt = False
            await later.reply(later.refusal(error, reopen))

    async def on_submit(interaction: discord.Interaction[Any], typed: Filled) -> None:
        await InteractionContext(interaction, table_id).serve(partial(take, typed=typed))

    await ctx.responder.open_form(forms.Form(title, fields, filled or {}, on_submit))


async def edit_text(
    ctx: InteractionContext,
    title: str,
    name: str,
    hint: str,
    text: str,
    submitted: Callable[[InteractionContext, str], Awaitable[None]],
) -> None:
    """One filled-in box of many lines."""
    if len(text) > _LONGEST_BOX:
        raise UserError(f"That is too long for one of Discord's forms. Change it with the command's “{name}”.")
    box = forms.text_box(name, hint, longest=_LONGEST_BOX, multiline=True)
    await ask(ctx, title, [box], lambda later, answers: submitted(later, str(answers.get(name, ""))), {name: text})


def confirmation(
    ctx: InteractionContext, question: str, actions: dict[str, Handler], *, style: discord.ButtonStyle = _PRIMARY
) -> Card:
    """A question with a button for each action, and Cancel. Only one of them can be carried out."""
    once = Once()
    buttons = [
        ctx.later(clip(label, 80), partial(once.run, handler=action), style) for label, action in actions.items()
    ]
    return Card(
        say(question).content, rows=in_rows([*buttons[:20], ctx.later("Cancel", partial(once.run, handler=_cancelled))])
    )


async def _cancelled(ctx: InteractionContext) -> None:
    await ctx.replace(say("Cancelled. Nothing was changed."))


Again = Callable[[InteractionContext, Answers], Awaitable[None]]


def _choices(ctx: InteractionContext, error: ChoiceError, again: Again) -> Card:
    def answered(answer: str) -> Handler:
        answers = replace(ctx.answers, choices={**ctx.answers.choices, error.key: answer})

        async def pressed(later: InteractionContext) -> None:
            if error.keep:
                await later.write(error.keep, answer)
            await again(later, answers)

        return pressed

    labels = list(error.choices.values())
    numbered = labels if len(set(labels)) == len(labels) else [f"{n}) {each}" for n, each in enumerate(labels, start=1)]
    return confirmation(ctx, str(error), dict(zip(numbered, map(answered, error.choices), strict=True)))


def _fill_in(ctx: InteractionContext, error: MissingStatsError, again: Again, label: str) -> Card:
    character_id, layout, once = error.character_id or 0, ctx.bot.world.ruleset(error.ruleset).sheet, Once()
    stats = [layout.stat(name, [name]) for name in error.stats[: forms.MOST_INPUTS]]
    fields = [forms.text_box(stat.name, stat.hint, required=True, longest=20) for stat in stats]
    answers = replace(ctx.answers, character_id=ctx.answers.character_id or error.active_id)

    async def carry_on(later: InteractionContext, typed: dict[str, Value]) -> None:
        given = {stat.name: stat.read(str(typed[stat.name])) for stat in stats}
        if error.for_this_roll:
            so_far = {**answers.stats, character_id: answers.stats.get(character_id, {}) | given}
            return await again(later, replace(answers, stats=so_far))
        await later.write(sheets.fill_in, error.ruleset, character_id, given)
        await again(later, answers)

    async def pressed(later: InteractionContext) -> None:
        once.check()
        await ask(
            later, f"{error.name}'s sheet", fields, lambda each, typed: once.run(each, partial(carry_on, typed=typed))
        )

    return say(f"⚠️ {error}", ctx.later(label, pressed, _PRIMARY))
