"""Forms, built from the same option declarations as commands."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import discord

from bot.options import Field, Option
from bot.text import clip

Value = str | int | bool | list[str]
Filled = Mapping[str, str | list[str] | bool]
"""What a form's boxes hold, before it is checked."""

MOST_INPUTS, MOST_CHOICES = 5, 25
_OPEN_FOR = 60 * 60


def text_box(name: str, hint: str, *, required: bool = False, longest: int = 100, multiline: bool = False) -> Field:
    return Field(name, str, Option(hint, longest=longest, multiline=multiline), required=required)


def choice(name: str, hint: str, choices: Sequence[str], *, required: bool = False, many: bool = False) -> Field:
    return Field(name, str, Option(hint), tuple(choices), required, many=many)


def checked(fields: Sequence[Field], filled: Filled) -> dict[str, Value]:
    """The answers, without those left blank or unticked."""
    answers: dict[str, Value | None] = {}
    for field in fields:
        value = filled.get(field.name, "")
        if isinstance(value, list):
            answers[field.name] = [field.accept(each) for each in value] or None
        else:
            answers[field.name] = value or None if isinstance(value, bool) else field.accept_typed(value)
    return {name: value for name, value in answers.items() if value is not None}


class Form(discord.ui.Modal):
    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        filled: Filled,
        submitted: Callable[[discord.Interaction[Any], Filled], Awaitable[None]],
    ) -> None:
        super().__init__(title=clip(title, 45), timeout=_OPEN_FOR)
        self._submitted = submitted
        # Discord allows five inputs, so switches share one when there are more.
        self._grouped = [field for field in fields if field.type is bool] if len(fields) > MOST_INPUTS else []
        self._inputs = [
            (field, _input(field, filled.get(field.name))) for field in fields if field not in self._grouped
        ]
        for field, component in self._inputs:
            hint = clip(field.option.description, 100) or None
            self.add_item(discord.ui.Label(text=_label(field), description=hint, component=component))
        self._switches: discord.ui.CheckboxGroup[Any] | None = None
        if self._grouped:
            options = [
                discord.CheckboxGroupOption(label=_label(field), value=field.name, default=bool(filled.get(field.name)))
                for field in self._grouped
            ]
            self._switches = discord.ui.CheckboxGroup(
                custom_id="switches", options=options, required=False, min_values=0, max_values=len(options)
            )
            self.add_item(discord.ui.Label(text="Also", component=self._switches))

    async def on_submit(self, interaction: discord.Interaction) -> None:
        ticked = self._switches.values if self._switches else ()
        filled: dict[str, str | list[str] | bool] = {field.name: field.name in ticked for field in self._grouped}
        for field, component in self._inputs:
            if field.choices:
                filled[field.name] = list(component.values) if field.many else "".join(component.values)
            else:
                filled[field.name] = component.value
        await self._submitted(interaction, filled)


def _label(field: Field) -> str:
    words = field.name.replace("_", " ")
    return clip(words[0].upper() + words[1:], 45)


def _input(field: Field, value: str | list[str] | bool | None) -> Any:
    if field.type is bool:
        return discord.ui.Checkbox(custom_id=field.name, default=bool(value))
    if field.choices:
        chosen = value if isinstance(value, list) else [value]
        return discord.ui.Select(
            custom_id=field.name,
            options=[discord.SelectOption(label=each, default=each in chosen) for each in field.choices],
            required=field.required,
            min_values=int(field.required),
            max_values=len(field.choices) if field.many else 1,
        )
    examples = field.option.examples
    return discord.ui.TextInput(
        custom_id=field.name,
        default=str(value) if value else None,
        required=field.required,
        placeholder=None if isinstance(examples, Mapping) else clip(", ".join(examples), 100) or None,
        style=discord.TextStyle.paragraph if field.option.multiline else discord.TextStyle.short,
    )
