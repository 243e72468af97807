"""What a command asks to be rolled."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from bot.game.roster.who import Pick
from bot.game.secrecy.policy import NOTHING_HIDDEN
from bot.rules.roll_type import RollType
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import Stats
from bot.store.records import Named, Secrecy

__all__ = ["Secrecy"]  # Passed on, so that commands need nothing from the store.


class Slot(Struct, frozen=True):
    """A roller who is known already, with what carries over from an earlier roll."""

    pick: Pick
    amended_target: int | None = None
    supplied: Stats = {}
    repeats: tuple[str, ...] = ()


class Request(Struct, frozen=True):
    ruleset: Ruleset
    roll_type: str
    options: Stats
    # Who rolls is the first of these that is given, or else the party for a call and the active character for a save.
    slots: Sequence[Slot] | None = None
    who: str | None = None
    named: tuple[Named, ...] = ()
    secrecy: Secrecy | None = None
    rolled: str | None = None
    is_call: bool = False
    deadline: int | None = None  # In seconds from now.
    alternatives: tuple[Stats, ...] = ()
    source_id: int | None = None
    amended_target: int | None = None
    inherited: Secrecy = NOTHING_HIDDEN  # From an earlier save that this one would give away.
    discreet: bool = False  # The command's own options mustn't be seen.
    repeat_of: str | None = None  # The names of the effects whose save a round is asking for.
    label: str | None = None  # For the card, where the roll type gives none.


def roll_types(
    ruleset: Ruleset, name: str, options: Mapping[str, object], alternatives: Sequence[Stats], has_source: bool
) -> list[RollType]:
    """One for each alternative. A source is kept by its id, so its option gets a stand-in for the name."""
    source_option = ruleset.roll_types[name].source_option
    shared = {**options, source_option: "the source"} if has_source and source_option else options
    if not alternatives:
        return [ruleset.roll_type(name, shared)]
    distinct: dict[tuple[str, str | None], RollType] = {}  # `Death or Poison` is one save, by two names.
    for alternative in alternatives:
        kind = ruleset.roll_type(name, {**shared, **alternative})
        distinct.setdefault((kind.subject(), kind.label()), kind)
    return list(distinct.values())
