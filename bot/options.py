"""Options, declared once as `Annotated[type, Option(...)]`, for commands and forms alike."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from bot.errors import UserError
from bot.text import fold, listing, tidy, whole_number


class Lookup(Enum):
    """Suggestions that a ruleset can ask for, and that depend on the table."""

    LABELS = auto()
    TOPICS = auto()
    SOURCES = auto()
    SHEET_ENTRIES = auto()
    GEAR = auto()


@dataclass(frozen=True)
class Option:
    description: str
    bounds: tuple[int, int] | None = None
    examples: Sequence[str] | Mapping[str, int] = ()
    lookup: Lookup | Callable[..., Any] | None = None
    longest: int = 100
    multiline: bool = False


@dataclass(frozen=True)
class Field:
    """An option together with the name, type and default that it was declared with."""

    name: str
    type: Any
    option: Option
    choices: tuple[str, ...] = ()
    required: bool = False
    default: Any = None
    many: bool = False  # In a form, several of the choices can be ticked.

    def accept(self, value: Any) -> Any:
        """Check a value here, since Discord's own checks are only a courtesy of its client."""
        option = self.option
        if isinstance(value, str):
            if len(value) > option.longest:
                raise UserError(f"“{self.name}” is too long: the limit is {option.longest:,} characters.")
            value = (value.strip() if option.multiline else tidy(value)) or None
        if value is None:
            if self.required:
                raise UserError(f"“{self.name}” can't be blank.")
            return self.default
        if option.bounds and not option.bounds[0] <= value <= option.bounds[1]:
            raise UserError(f"“{self.name}” runs from {option.bounds[0]:,} to {option.bounds[1]:,}.")
        if self.choices and value not in self.choices and fold(value) in self.choices:
            return fold(value)
        if self.choices and value not in self.choices:
            raise UserError(f"“{self.name}” is {listing(self.choices, 'or')}.")
        return value

    def accept_typed(self, text: str) -> Any:
        """As `accept`, for a form's text box."""
        if self.type is not int or not text.strip():
            return self.accept(text)
        number = whole_number(text.strip().removesuffix("%"))
        if number is None:
            raise UserError(f"“{self.name}” takes a whole number.")
        return self.accept(number)


@cache
def fields_of(declaration: Callable[..., Any]) -> tuple[Field, ...]:
    """The options among a function's parameters or a class's fields."""
    hints = get_type_hints(declaration, include_extras=True)
    return tuple(
        _field(parameter, *get_args(hints[name]))
        for name, parameter in inspect.signature(declaration).parameters.items()
        if get_origin(hints.get(name)) is Annotated
    )


def _field(parameter: inspect.Parameter, kind: Any, option: Option) -> Field:
    if get_origin(kind) in (Union, UnionType):
        (kind,) = (member for member in get_args(kind) if member is not NoneType)
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    required = parameter.default is parameter.empty
    default = None if required else parameter.default
    return Field(parameter.name, str if choices else kind, option, choices, required, default)
