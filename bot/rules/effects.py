"""Lasting effects, as data. Rulesets return them, and the game applies them."""

from typing import Literal, TypeVar

from msgspec import Struct, convert, to_builtins

from bot.rules.sheets.layout import Stats

Defence = Literal["resistant", "vulnerable", "evasion"]


class State(Struct, frozen=True, tag=True):
    """A base for what a ruleset keeps in its effects. Give each subclass a `tag`, since the tag is stored."""

    def stored(self) -> Stats:
        values: Stats = to_builtins(self)
        return values


S = TypeVar("S", bound=State)


class Repeat(Struct, frozen=True, array_like=True, gc=False):
    """The save that an effect asks for at intervals."""

    ruleset: str
    roll_type: str
    options: Stats
    alternatives: tuple[Stats, ...] = ()
    target: int | None = None  # In place of the one that the options would give.
    rounds: int = 1
    seconds: int = 0
    supplied: Stats = {}  # Stats that the GM gave for the first save, since the sheet lacks them.

    def is_asked_by(self, ruleset: str, roll_type: str, options: Stats) -> bool:
        """Whether a round's call is this save, whatever a ruling or the end of a condition has changed of it."""
        changing = dict.fromkeys(("inflicts", "came_with", "against", "bonus"), "")
        return (self.ruleset, self.roll_type, self.options | changing) == (ruleset, roll_type, options | changing)


class Effect(Struct, frozen=True, array_like=True, gc=False):
    """Something that lasts on a character. It replaces earlier effects with its `key`, unless they are stronger.

    An effect with no name does nothing but end the others with its key.
    """

    name: str
    key: str = ""  # If empty, the game chooses one.
    strength: int = 0
    note: str = ""
    bonus: str | None = None
    immune: bool = False
    defence: Defence | None = None
    against: str | None = None  # What it counts against, in a user's words.
    scope: str | None = None  # Or, a ruleset's own mark that a roll must carry.
    ongoing: str | None = None  # Damage each round.
    repeat: Repeat | None = None
    disables: str | None = None  # A piece of gear, by its folded name.
    state: Stats = {}
    tells_margin: bool = False  # If so, it is hidden from whoever couldn't see the target.
    ends_on_healing: bool = False

    # It ends at the first of these. The game turns `rounds` and `seconds` into `ends_at` when it lands.
    rounds: int | None = None
    seconds: int | None = None
    after_encounter: int | None = None  # Seconds after the encounter ends.
    ends_at: int | None = None
    ends_with: int | None = None  # The encounter from whose end `ends_at` was counted, if it was.
    left_out: tuple[str, ...] = ()  # The fields that it takes from an effect of its name that it replaces.
    spares_before: int = 0  # Hidden namesakes from before this order stay in force, for those who know of them.
    tells_preset: bool = False  # If it counted in a save that a player starts, that would give a preset's name away.

    def state_as(self, kind: type[S]) -> S | None:
        """The ruleset's own facts, if they are of this kind."""
        return convert(self.state, kind) if self.state.get("type") == kind.__struct_config__.tag else None

    def ending(self) -> "Effect":
        """The effect that ends this one."""
        return Effect("", self.key, self.strength)
