"""Named values with ranges: a character's stats, or a table's house rules."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from msgspec import Struct

from bot.errors import UserError
from bot.text import clip, closest, did_you_mean, fold, listing, normal, tidy, whole_number

Value = int | bool | str
Stats = dict[str, Value]
Changes = dict[str, Value | None]
"""New values by name. None takes an entry away."""

HP, RESISTANT, IMMUNE, VULNERABLE = "hp", "resistant", "immune", "vulnerable"
MAX_ENTRIES = 100
MAX_ENTRY_NAME = 30
_SWITCHES = dict.fromkeys(("yes", "y", "true", "on", "1"), True) | dict.fromkeys(
    ("no", "n", "none", "false", "off", "0"), False
)
_BLANKS = ("", "-", "none", "default")
_SEPARATOR = re.compile(
    r"""[;\n|]
    | ,(?!\d+(?![^\s,;|]))  # Not a decimal comma, which gets its own error.
    | (?<=\d)\s*(?:/|\sand\s)(?!\s*\d)
    | (?:(?<=\syes)|(?<=\sno))\s(?=\s*[^\W\d])""",
    re.VERBOSE | re.IGNORECASE,
)
# Without a colon, these could be read in two ways: `Reflex - 13`, `Wits 1d4`, `Charm 13+2`.
_UNCLEAR = re.compile(r"[^:=]*(?: - \d+|\d ?[d+-] ?\d+| d\d+)", re.IGNORECASE)
_NUMBER = r"[+-]? ?\d[\d.,]*%?"
# `CON 14 MA 12` and `CON: 14 MA: 12` are two entries each, and `Tier 2 Armour: 5` is one.
_RUN_ON = re.compile(r"(\d%?) (?=[^\d +-]\D{0,40}\d)")
_RUN_ON_WITH_COLONS = re.compile(r"([:=] ?[+-]?\w+%?) (?=[^:=]{1,40}[:=])")
_ENTRY = (
    re.compile(r"(.+?)\s*[:=]\s*(.*)"),
    re.compile(rf"(.*?[^\s\d+-].*?)\s*({_NUMBER})"),
    re.compile(r"(.+)\s+(\S+)"),
)


class Gear(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    bonus: str | None = None
    equipped: bool = True
    traits: Stats = {}


class Sheet(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    stats: Stats = {}
    gear: tuple[Gear, ...] = ()


@dataclass(frozen=True, eq=False)
class Stat:
    """A whole number, unless it has choices or its default is a switch."""

    name: str
    low: int = -999
    high: int = 999
    default: Value | None = None
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    is_score: bool = False  # An ability score, which people confuse with its modifier.
    setting: str = ""  # A house value with this description is also an option of /table settings.

    @property
    def hint(self) -> str:
        return f"As on your sheet, from {self.low} to {self.high}" if self.low >= 0 else "As on your sheet"

    def read(self, text: str) -> Value:
        key = fold(text)
        value: Value | None
        if isinstance(self.default, bool):
            value, wanted = _SWITCHES.get(key), "yes or no"
        elif self.choices:
            matches = [choice for choice in self.choices if fold(choice).startswith(key)]
            value = key if key in self.choices else matches[0] if len(matches) == 1 else None
            wanted = listing(self.choices, "or")
        else:
            value = whole_number(key.removesuffix("%"))
            value = value if value is not None and self.low <= value <= self.high else None
            wanted = f"a whole number from {self.low} to {self.high}"
        if value is None:
            raise UserError(f"{self.name} takes {wanted}, not “{clip(text, 40)}”.")
        return value


@dataclass(frozen=True)
class Layout:
    """The entries that a sheet may hold. With `others`, people can add names of their own."""

    stats: tuple[Stat, ...] = ()
    others: Stat | None = None
    example: str = ""

    @cached_property
    def defaults(self) -> Stats:
        return {stat.name: stat.default for stat in self.stats if stat.default is not None}

    @cached_property
    def _by_key(self) -> dict[str, Stat]:
        return {entry_key(name): stat for stat in self.stats for name in (stat.name, *stat.aliases)}

    def known(self, name: str) -> Stat | None:
        return self._by_key.get(entry_key(name))

    def stat(self, written: str, existing: Iterable[str] = ()) -> Stat:
        """The stat that a name means. Quotes insist on a new name that looks like a misspelling."""
        name = tidy(normal(written))
        insisted = len(name) > 2 and name[0] == name[-1] == '"'
        name = name[1:-1].strip() if insisted else name
        if stat := self.known(name):
            return stat
        names = [stat.name for stat in self.stats]
        if not self.others:
            hint = did_you_mean(name, names) or f" There are: {', '.join(names)}."
            raise UserError(f"There is no “{clip(name, 40)}” here.{hint}")
        if len(name) > MAX_ENTRY_NAME or re.search(r'[,;:=|"]|^[\d\s+-]*$', name):
            raise UserError(
                f"“{clip(name, 40)}” can't name an entry: use words, up to the limit of "
                f'{MAX_ENTRY_NAME} characters, without , ; : = | or ".'
            )
        same = next((other for other in existing if entry_key(other) == entry_key(name)), None)
        if not same and not insisted and (guess := self._misspelling_of(name)):
            raise UserError(f'Did you mean {guess}? If “{name}” is right, put it in quotes: "{name}".')
        return Stat(same or name, self.others.low, self.others.high)

    def resembles(self, name: str) -> bool:
        return bool(self.known(name) or self._misspelling_of(name))

    def spelling(self, name: str) -> str:
        """A name as it must be written to be read back onto an empty sheet."""
        return f'"{name}"' if not self.known(name) and self._misspelling_of(name) else name

    def read(self, text: str, existing: Iterable[str] = ()) -> Changes:
        """Entries as people type them: `CON 14, ma: 12; Level=3`, or one to a line."""
        pieces = (" ".join(piece.split()).removeprefix("- ").lstrip("•* ") for piece in _SEPARATOR.split(normal(text)))
        split = ((_RUN_ON_WITH_COLONS if re.search("[:=]", p) else _RUN_ON).sub(r"\1;", p) for p in pieces)
        entries = [entry for piece in split for entry in piece.split(";") if entry]
        if len(entries) > MAX_ENTRIES + len(self.stats):
            raise UserError(f"That is too many entries: the limit is {MAX_ENTRIES}.")
        return self.read_pairs(map(self._split, entries), existing)

    def read_pairs(self, pairs: Iterable[tuple[str, str]], existing: Iterable[str] = ()) -> Changes:
        changes: Changes = {}
        for name, text in pairs:
            stat = self.stat(name, (*existing, *changes))
            is_switch = isinstance(stat.default, bool) and fold(text) in _SWITCHES
            value = None if fold(text) in _BLANKS and not is_switch else stat.read(text)
            if changes.setdefault(stat.name, value) != value:
                raise UserError(f"{stat.name} is given twice, with different values. Keep one.")
        return changes

    def write(self, stats: Mapping[str, Value]) -> str:
        """One entry to a line, with a blank for each stat still to fill in."""
        entries = dict.fromkeys((stat.name for stat in self.stats), "") | self.defaults | dict(stats)
        return "\n".join(f"{name}: {value_text(value)}" for name, value in entries.items())

    def _misspelling_of(self, name: str) -> str | None:
        return _closest_stat(name, self.stats)

    def _split(self, entry: str) -> tuple[str, str]:
        if len(entry) <= 4 * MAX_ENTRY_NAME and not self.known(entry) and not _UNCLEAR.fullmatch(entry):
            for pattern in _ENTRY:
                if match := pattern.fullmatch(entry):
                    return match[1], match[2]
        raise UserError(f"“{clip(entry, 40)}” needs a name and one whole number, as in: {self.example}")


@dataclass(frozen=True)
class SheetLayout(Layout):
    """The layout of a character's sheet."""


def changed(stats: Stats, changes: Changes) -> Stats:
    result = {name: value for name, value in (stats | changes).items() if value is not None}
    if len(result) > MAX_ENTRIES:
        raise UserError(f"That is too many entries: the limit is {MAX_ENTRIES} on a sheet.")
    return result


def entry(stats: Mapping[str, Value], name: str) -> tuple[str, Value] | None:
    """An entry and its own spelling, whatever the case it is asked for in."""
    if name in stats:
        return name, stats[name]
    key = entry_key(name)
    return next(((other, value) for other, value in stats.items() if entry_key(other) == key), None)


def value_text(value: Value) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


@lru_cache(maxsize=4096)
def _closest_stat(name: str, stats: tuple[Stat, ...]) -> str | None:
    return closest(name, (stat.name for stat in stats), cutoff=0.8)


@lru_cache(maxsize=4096)
def entry_key(name: str) -> str:
    return fold(name).replace("_", " ").replace("-", " ")
