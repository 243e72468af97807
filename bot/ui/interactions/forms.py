"""Forms, built from the same option declarations as commands."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

import discord

from bot.errors import UserError
from bot.options import Field, Option
from bot.text import clip
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.message import say

Answers = dict[str, Any]
Submitted = Callable[[InteractionContext, Answers], Awaitable[None]]

MOST_INPUTS = 5
_OPEN_FOR = 60 * 60


def text_box(name: str, hint: str, *, required: bool = False, longest: int = 100, multiline: bool = False) -> Field:
    return Field(name, str, Option(hint, longest=longest, multiline=multiline), required=required)


async def ask(
    ctx: InteractionContext,
    title: str,
    fields: Sequence[Field],
    submitted: Submitted,
    filled_in: Mapping[str, str] | None = None,
) -> None:
    """Open a form. `submitted` is given the checked answers, without those left blank or unticked."""
    await ctx.open_form(_Form(ctx.table_id, title, fields, submitted, filled_in or {}))


async def edit_text(ctx: InteractionContext, title: str, name: str, hint: str, text: str, submitted: Submitted) -> None:
    """One filled-in box of many lines."""
    await ask(ctx, title, [text_box(name, hint, longest=4_000, multiline=True)], submitted, {name: text})


class _Form(discord.ui.Modal):
    def __init__(
        self,
        table_id: int | None,
        title: str,
        fields: Sequence[Field],
        submitted: Submitted,
        filled_in: Mapping[str, str],
    ) -> None:
        super().__init__(title=clip(title, 45), timeout=_OPEN_FOR)
        self._table_id, self._fields, self._submitted = table_id, fields, submitted
        # Discord allows five inputs, so switches share one when there are more.
        grouped = [field for field in fields if field.type is bool] if len(fields) > MOST_INPUTS else []
        self._inputs = [(field, _input(field, filled_in.get(field.name))) for field in fields if field not in grouped]
        for field, component in self._inputs:
            hint = clip(field.option.description, 100) or None
            self.add_item(discord.ui.Label(text=_label(field), description=hint, component=component))
        self._switches: discord.ui.CheckboxGroup[Any] | None = None
        if grouped:
            options = [discord.CheckboxGroupOption(label=_label(field), value=field.name) for field in grouped]
            self._switches = discord.ui.CheckboxGroup(
                custom_id="switches", options=options, required=False, min_values=0, max_values=len(options)
            )
            self.add_item(discord.ui.Label(text="Also", component=self._switches))

    async def on_submit(self, interaction: discord.Interaction) -> None:
        await InteractionContext(interaction, self._table_id).serve(self._submit)

    async def _submit(self, ctx: InteractionContext) -> None:
        """If it is refused, a button reopens it with what was typed."""
        try:
            await self._submitted(ctx, self._answers())
        except UserError as error:
            typed = {field.name: _typed(field, box) for field, box in self._inputs if field.type is not bool}
            reopen = partial(ask, title=self.title, fields=self._fields, submitted=self._submitted, filled_in=typed)
            await ctx.reply(say(f"⚠️ {error}", ctx.later("Correct it", reopen, discord.ButtonStyle.primary)))

    def _answers(self) -> Answers:
        answers: Answers = dict.fromkeys(self._switches.values if self._switches else (), True)
        for field, component in self._inputs:
            if isinstance(component, discord.ui.Checkbox):
                value = component.value or None
            else:
                value = field.accept_typed(_typed(field, component))
            if value is not None:
                answers[field.name] = value
        return answers


def _typed(field: Field, component: Any) -> str:
    return "".join(component.values) if field.choices else str(component.value)


def _label(field: Field) -> str:
    words = field.name.replace("_", " ")
    return clip(words[0].upper() + words[1:], 45)


def _input(field: Field, value: str | None) -> Any:
    custom_id = field.name
    if field.type is bool:
        return discord.ui.Checkbox(custom_id=custom_id)
    if field.choices:
        options = [discord.SelectOption(label=choice, default=choice == value) for choice in field.choices]
        return discord.ui.Select(
            custom_id=custom_id, options=options, required=field.required, min_values=int(field.required)
        )
    examples = field.option.examples
    return discord.ui.TextInput(
        custom_id=custom_id,
        default=value or None,
        required=field.required,
        placeholder=None if isinstance(examples, Mapping) else clip(", ".join(examples), 100) or None,
        style=discord.TextStyle.paragraph if field.option.multiline else discord.TextStyle.short,
    )
