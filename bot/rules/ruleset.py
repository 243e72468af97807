"""Everything that the rest of the bot knows about a ruleset."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from msgspec import Struct

from bot.options import Lookup, Option
from bot.rules.check import Throw
from bot.rules.damage import DamageRules
from bot.rules.effects import Effect
from bot.rules.resolution import Result
from bot.rules.roll_type import DAMAGE_ON_SUCCESS, RollType
from bot.rules.roller import Roller
from bot.rules.sheets.layout import Layout, Stat, Stats

SAVE = "save"
ROUND_SECONDS = "round seconds"
"""The house value with which a ruleset gives its tables another length of round."""
USUAL_ROUND_SECONDS = 10
SIMPLE_HOUSE = Layout(
    (Stat(DAMAGE_ON_SUCCESS, default="half", choices=("half", "negates")),), example=f"{DAMAGE_ON_SUCCESS}: negates"
)


class Section(Struct, frozen=True):
    """A heading with text, a table, or both. The table's first row is its header."""

    title: str
    text: str = ""
    rows: Sequence[Sequence[object]] = ()


class GearOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The options of `gear`. Those that a subclass adds are kept as the piece's traits."""

    name: Annotated[str | None, Option("The piece; leave out to list all", lookup=Lookup.GEAR, longest=50)] = None
    bonus: Annotated[str | None, Option("A number or dice that it adds: 2, 1d4", longest=50)] = None
    equipped: Annotated[bool | None, Option("Only equipped gear gives its bonus")] = None

    def settled(self, given: Collection[str]) -> Self:
        """Refuse any of the `given` options that can't apply, and drop old traits that no longer do."""
        return self


@dataclass(frozen=True)
class FollowUp:
    """A button that lets the GM follow one type of roll with another."""

    label: str
    after: str
    roll_type: str
    asks: tuple[str, ...]  # Options of the new roll to ask the GM for.
    for_failures: bool = False  # Rolled at once for those who failed, rather than called for.
    suggests: Mapping[str, str] = field(default_factory=dict)  # Answers to fill the form in with.
    options: Callable[[RollType, Result, tuple[Throw, ...], Stats], Stats] | None = None
    """Further options, from the first roll, its result, the damage rolled and the house values."""


@dataclass(frozen=True)
class Shorthand:
    """How the short commands' `what` and `target` become the options of a ruleset's save."""

    options: tuple[str, ...]  # Those that `what` can fill.
    target: str
    example: str  # Options for /save that work with the sheet's own example.
    kinds: Sequence[str] = ()  # What `what` suggests. If empty, it suggests the entries on people's sheets.
    read: Callable[[str], Stats] | None = None  # Needed unless `what` goes into the first option as it is.
    other_targets: tuple[str, ...] = ()  # Options that `target` replaces instead, in a preset that has one.


@dataclass(frozen=True, eq=False)
class Ruleset:
    name: str
    description: str
    roll_types: Mapping[str, type[RollType]]
    sheet: Layout
    reference: Callable[[Stats], Sequence[Section]]  # The look-up tables, given the house values.
    example: str  # Options for `save` that work with no character, with which the tests try every ruleset.
    shorthand: Shorthand
    derive: Callable[[Roller], Sequence[Section]] = lambda roller: ()
    house: Layout = SIMPLE_HOUSE
    check_house: Callable[[Stats], None] = lambda house: None
    gear: type[GearOptions] | None = None
    damage: DamageRules = field(default_factory=DamageRules)
    # How one of its effects is listed, given all of its effects that the reader knows of on that bearer.
    as_listed: Callable[[Effect, Sequence[Effect]], Effect] | None = None
    # Whether all of those leave that bearer dead.
    is_dead: Callable[[Sequence[Effect]], bool] | None = None
    # Its own effects that a GM may give with /effect add, by their folded names.
    states: Mapping[str, Effect] = field(default_factory=dict)
    follow_ups: Sequence[FollowUp] = ()
    # If set, only a GM starts a roll, the channel sees just the main die, and a button gives this text.
    hidden_die: Section | None = None

    @property
    def has_advantage(self) -> bool:
        return any(kind.has_advantage for kind in self.roll_types.values())

    def roll_type(self, name: str, options: Mapping[str, Any]) -> RollType:
        return self.roll_types[name](**options)
