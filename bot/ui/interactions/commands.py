"""Builds slash commands from declared options, and the cogs that hold them."""

import inspect
import logging
import re
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Literal, TypeVar

import discord
from discord import app_commands
from discord.ext import commands

from bot.errors import UserError
from bot.game import suggestions
from bot.game.context import TABLE_MARK, TableContext
from bot.game.suggestions import MOST, Suggestions
from bot.game.tables.lookup import enter, tables_run_by
from bot.options import Field, fields_of
from bot.store.database import Db
from bot.text import clip, closest
from bot.ui.delivery.members import UNREACHABLE
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.invokers import identify
from bot.ui.interactions.prompts import attempt
from bot.ui.interactions.services import Services

F = TypeVar("F")
Run = Callable[..., Awaitable[None]]
Command = app_commands.Command[Any, ..., None]

# In a GM's DMs, these options can tell which table is meant.
_HINTS = ("who", "save", "source")
# These may name something new, so they tell only when a suggestion has put its table in them.
_MARKED_HINTS = ("name", "effect", "what")
_STRAY_OPTION = re.compile(r"(?<= )([A-Za-z_]{2,20}):(?=\S)")
_OTHER_WORDS = {
    "dmg": "damage",
    "dc": "target",
    **dict.fromkeys(("private", "blind", "hidden"), "secrecy"),
    "secret": "hidden",
}

log = logging.getLogger(__name__)


def slash(description: str) -> Callable[[F], F]:
    """Marks a cog's method as a command. It is given the context, and then its annotated options."""

    def mark(method: F) -> F:
        vars(method)["slash"] = description
        return method

    return mark


class Cog(commands.Cog):
    """With a `group`, its commands are that group's subcommands; without, they stand alone."""

    group: ClassVar[app_commands.Group | None] = None

    def __init__(self, bot: Services) -> None:
        self.bot = bot
        self._standalone: list[str] = []

    def slash_commands(self) -> list[Command]:
        """Asked for once every cog has loaded, so that a command can depend on the rulesets."""
        return [
            build(method.__name__.strip("_").replace("_", "-"), description, fields_of(method), method)
            for method, description in self._marked("slash")
        ]

    def install(self) -> None:
        self.bot.presses.update({verb: method for method, verb in self._marked("verb")})
        group = next((each for each in self.get_app_commands() if isinstance(each, app_commands.Group)), None)
        for command in self.slash_commands():
            (group or self.bot.tree).add_command(command)
            self._standalone += [] if group else [command.name]

    async def cog_unload(self) -> None:
        for name in self._standalone:
            self.bot.tree.remove_command(name)

    def _marked(self, mark: str) -> list[tuple[Any, Any]]:
        members = {name: member for kind in reversed(type(self).__mro__) for name, member in vars(kind).items()}
        functions = {name: vars(member) for name, member in members.items() if inspect.isfunction(member)}
        return [(getattr(self, name), marks[mark]) for name, marks in functions.items() if mark in marks]


def build(name: str, description: str, fields: Sequence[Field], run: Run) -> Command:
    """`run` is given the context, and by keyword each option that has a value."""
    by_name = {field.name: field for field in fields}

    async def callback(interaction: discord.Interaction, **values: Any) -> None:
        given = {option: value for option, value in values.items() if value is not None}
        hints = () if interaction.guild_id else _hints(given)
        await InteractionContext(interaction, hints=hints).serve(partial(attempt, handler=partial(handle, given)))

    def handle(given: dict[str, Any], ctx: InteractionContext) -> Awaitable[None]:
        for option, typed in given.items():
            if type(typed) is str and ":" in typed and not by_name[option].option.multiline:
                _refuse_stray_option(option, typed, by_name)
        return run(ctx, **{o: value for o, typed in given.items() if (value := by_name[o].accept(typed)) is not None})

    first = inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(callback)["__signature__"] = inspect.Signature([first, *map(_parameter, fields)])
    app_commands.describe(**{field.name: field.option.description for field in fields})(callback)
    completed = {field.name: _completer(field) for field in fields if field.option.examples or field.option.lookup}
    app_commands.autocomplete(**completed)(callback)
    # Nothing is translated, and discord.py would unwrap every option's translatable name at each use.
    return app_commands.Command(name=name, description=description, callback=callback, auto_locale_strings=False)


def _refuse_stray_option(option: str, text: str, names: Collection[str]) -> None:
    """In a pasted command, a misspelt option becomes part of the one before it, so a secret might be posted."""
    for word in _STRAY_OPTION.findall(text[:3_000]):
        if (meant := closest(word, names, cutoff=0.75) or _OTHER_WORDS.get(word.lower())) in names:
            raise UserError(f"“{word}:” has become part of “{option}”. Did you mean the option “{meant}”?")


def _hints(given: Mapping[str, Any]) -> tuple[str, ...]:
    marked = [option for option in _MARKED_HINTS if TABLE_MARK in given.get(option, "")]
    return tuple(clip(given[option], 2_000) for option in (*_HINTS, *marked) if option in given)


def _parameter(field: Field) -> inspect.Parameter:
    annotation: Any = field.type
    if field.choices:
        annotation = Literal[field.choices]
    elif field.option.bounds:
        annotation = app_commands.Range[int, field.option.bounds[0], field.option.bounds[1]]
    default = inspect.Parameter.empty if field.required else None
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _completer(field: Field) -> Callable[[discord.Interaction[Any], Any], Any]:
    examples, lookup = field.option.examples, field.option.lookup
    values: Mapping[str, Any] = examples if isinstance(examples, Mapping) else {name: name for name in examples}

    async def complete(interaction: discord.Interaction[Any], typed: Any) -> list[app_commands.Choice[Any]]:
        text = str(typed)[:200]
        found = [(name, values[name]) for name in suggestions.best(text, values)]
        try:
            if callable(lookup):
                found += await _look_up(interaction, lookup, text)
        except (UserError, *UNREACHABLE):
            return []
        except Exception:
            log.exception("Autocomplete failed for %s", field.name)
        # Discord refuses the whole list if one value is too long, and a shortened value would be wrong.
        fitting = {value: shown for shown, value in reversed(found) if len(str(value)) <= 100}
        ordered = dict.fromkeys(value for _, value in found if value in fitting)
        return [app_commands.Choice(name=clip(fitting[value], 100), value=value) for value in ordered][:MOST]

    return complete


async def _look_up(
    interaction: discord.Interaction[Any], lookup: Callable[[TableContext, str], Suggestions], typed: str
) -> Suggestions:
    """In a DM, across all of the GM's tables."""
    bot: Services = interaction.client
    bot.admit(interaction.user.id)
    invoker = await identify(bot, interaction)

    def look_up(db: Db) -> Suggestions:
        if invoker.guild_id:
            return lookup(enter(db, bot.world, invoker, writing=False), typed)
        contexts = (TableContext(db, bot.world, invoker, table, is_gm=True) for table in tables_run_by(db, invoker))
        ranked = [(rank, pair) for ctx in contexts for rank, pair in enumerate(lookup(ctx, typed))]
        return [pair for _, pair in sorted(ranked, key=lambda item: item[0])]

    return await bot.database.read(look_up)
