"""Reads a whole command line, such as `/codex save mechanic:Burn dc:14`, as Discord does when one is pasted."""

import difflib
import re
from collections.abc import Collection
from typing import Any

import simcord
from discord import AppCommandOptionType, app_commands

from bot.errors import UserError

Mentionable = simcord.MemberActor | simcord.ChannelHandle


def parse(line: str, tree: app_commands.CommandTree[Any], named: Collection[Mentionable]) -> tuple[str, dict[str, Any]]:
    """The command's full name and its options. `named` has the people and channels that an option may name."""
    command, rest = _command(line.strip().removeprefix("/"), tree)
    name = command.qualified_name
    options = {option.display_name: option for option in command.parameters}
    first = next((key for key, option in options.items() if option.required), None)
    if first and rest.strip() and not re.match(r"\s*\w+:", rest):  # Discord opens a required option by itself.
        rest = f" {first}:{rest}"
    typed = _split(name, rest, options)
    if missing := [f"{key}:" for key, option in options.items() if option.required and key not in typed]:
        raise UserError(f"/{name} needs {' and '.join(missing)}. To be offered the options, type its name and Enter.")
    return name, {key: _value(options[key], text, named) for key, text in typed.items()}


def _command(line: str, tree: app_commands.CommandTree[Any]) -> tuple[app_commands.Command[Any, ..., Any], str]:
    commands = {each.qualified_name: each for each in tree.walk_commands() if isinstance(each, app_commands.Command)}
    for name, command in commands.items():
        if found := re.match(r"\s+".join(map(re.escape, name.split())) + r"(?!\S)", line, re.IGNORECASE):
            return command, line[found.end() :]
    typed = " ".join(word for word in line.lower().split()[:2] if ":" not in word)
    close = [name for name in commands if name.startswith(f"{typed} ")] or difflib.get_close_matches(typed, commands)
    raise UserError(f"There is no /{typed}. Try {', '.join(f'/{name}' for name in close or ['help'])}.")


def _split(command: str, text: str, names: Collection[str]) -> dict[str, str]:
    """Each option's text, which runs up to the next option's name."""
    if not (pattern := "|".join(map(re.escape, names))):
        if text:
            raise UserError(f"/{command} has no options.")
        return {}
    stray, *parts = re.split(rf"(?<=\s)((?ai:{pattern})):", text)
    if stray.strip():
        spellings = " ".join(f"{name}:" for name in names)
        raise UserError(f"“{stray.strip()}” doesn't start with an option of /{command}, which has {spellings}")
    typed: dict[str, str] = {}
    for name, value in zip(map(str.lower, parts[::2]), map(str.strip, parts[1::2]), strict=True):
        if name in typed or not value:
            raise UserError(f"Give {name}: once, with a value after it.")
        typed[name] = value
    return typed


def _value(option: app_commands.Parameter, text: str, named: Collection[Mentionable]) -> Any:
    name = option.display_name
    if option.choices:
        return _pick(name, text, [(choice.name, str(choice.value), choice.value) for choice in option.choices])
    match option.type:
        case AppCommandOptionType.string:
            _check_range(option, len(text), "characters")
            return text
        case AppCommandOptionType.integer | AppCommandOptionType.number:
            return _number(option, text)
        case AppCommandOptionType.boolean:
            return _pick(name, text, [("True", "yes", True), ("False", "no", False)])
        case AppCommandOptionType.user | AppCommandOptionType.mentionable | AppCommandOptionType.channel:
            kind = simcord.ChannelHandle if option.type is AppCommandOptionType.channel else simcord.MemberActor
            offered = [(str(each.name), each.mention, each) for each in named if isinstance(each, kind)]
            return _pick(name, text.lstrip("@#"), offered)
    raise UserError(
        f"{name}: can't be pasted. Type the command's name and Enter, and then pick the {option.type.name}."
    )


def _pick(name: str, text: str, offered: list[tuple[str, str, Any]]) -> Any:
    """The value of the (label, other spelling, value) that the text names."""
    for label, spelling, value in offered:
        if text.casefold() in (label.casefold(), spelling.casefold()):
            return value
    raise UserError(f"{name}: is one of {', '.join(label for label, _, _ in offered)}.")


def _number(option: app_commands.Parameter, text: str) -> float:
    whole = option.type is AppCommandOptionType.integer
    try:
        number = int(text) if whole else float(text)
    except ValueError:
        raise UserError(f"{option.display_name}: is a {'whole ' if whole else ''}number, not “{text}”.") from None
    _check_range(option, number)
    return number


def _check_range(option: app_commands.Parameter, amount: float, unit: str = "") -> None:
    if option.min_value is not None and amount < option.min_value:
        raise UserError(f"{option.display_name}: is at least {option.min_value} {unit}".strip() + ".")
    if option.max_value is not None and amount > option.max_value:
        raise UserError(f"{option.display_name}: is at most {option.max_value} {unit}".strip() + ".")
