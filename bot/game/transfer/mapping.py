"""Labels and values from any source, mapped onto any ruleset's sheet."""

import re
from collections.abc import Iterable

from msgspec import Struct, field

from bot.errors import UserError
from bot.game.transfer.defences import sorted_defences
from bot.game.transfer.readers.labels import NEVER_ROLLED, label_key, shown
from bot.game.transfer.records import Pair
from bot.rules.abilities import modifier
from bot.rules.sheets.layout import BLANKS, HP, MAX_ENTRIES, Layout, Stats, entry_key
from bot.rules.sheets.stat import Defence, ListStat, Stat, Value
from bot.text import clip, fold, normal, whole_number

_HIGHEST_MODIFIER = 10
_USUAL_MODIFIER = 5
_NUMERIC = re.compile(r"[\W\d]*\d\W*")
# Each finds the number that counts in `+3 (16)`, `7 (2d6)`, `2d6 (7)`, `+9 (+11 vs. fear)`.
_SCORES = (re.compile(r"[+-]\d+ ?\((\d+)\)"), re.compile(r"(\d+) ?/? ?[+-]\d+"))
_HIT_POINTS = (
    re.compile(r"[\d,]+ ?\((?:max(?:imum)?\.?:?|of|out of) ?([\d,]+)\)"),
    re.compile(r"[\d,]+ ?\(([\d,]+) max(?:imum)?\)"),
    re.compile(r"([\d,]+) ?(?:\(.*|hp)"),
    re.compile(r"\d+d\d+[ \d+-]*\((\d+)\)"),
)
_OTHER_NUMBERS = (re.compile(r"([+-]?\d+) ?\([^()]*[a-z]{2}[^()]*\)"),)
_WITH_MODIFIER = re.compile(r"\b(\d\d?) ?\(([+-]\d\d?)\)")
_CONDITIONAL = re.compile(r"\(((?:[+-]\d+ [a-z]|(?:dis)?adv|dis\b)[^()]*)\)")
_REMARK = re.compile(r"\d ?\(([^()]*[a-z]{2}[^()]*)\)")


class Cell(Struct, frozen=True):
    """What one label and value mean on a sheet. With no stat, the sheet has no place for them."""

    stat: Stat | None = None
    value: Value | None = None
    error: str = ""
    left_out: tuple[str, ...] = ()
    says_none: bool = False  # Unlike a blank, that takes away an entry that the sheet has.


class Mapped(Struct):
    stats: Stats = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # Values that their stats refuse.
    left_out: list[str] = field(default_factory=list)  # Parts of values that were otherwise read.
    unplaced: list[Pair] = field(default_factory=list)
    cleared: list[str] = field(default_factory=list)  # The entries of which the source says that there is none.


class Mapper:
    """Remembers each label and value, since the rows of a file repeat them.

    `exact` is for our own formats, whose labels are taken as written and whose numbers must all have a place.
    """

    def __init__(self, layout: Layout, existing: Iterable[str] = (), *, exact: bool = False) -> None:
        self.layout, self._existing, self._exact = layout, tuple(existing), exact
        self._stats: dict[tuple[str, bool], Stat | str | None] = {}
        self._scores = {stat.name for stat in layout.stats if stat.is_score}
        self._cells: dict[Pair, Cell] = {}

    def map(self, pairs: Iterable[Pair]) -> Mapped:
        mapped = Mapped()
        seen: dict[str, Value] = {}
        refused_scores = 0
        for label, text in pairs:
            cell = self.cell(label, text)
            mapped.left_out += cell.left_out
            refused_scores += bool(cell.error and cell.stat and cell.stat.is_score)
            if cell.error:
                mapped.errors.append(cell.error)
            elif not cell.stat:
                mapped.unplaced.append((label, text))
            elif cell.says_none:
                mapped.cleared.append(cell.stat.name)
            elif cell.value is not None:
                name = cell.stat.name
                first = seen.setdefault(entry_key(name), cell.value)
                if first == cell.value:
                    mapped.stats[name] = cell.value
                elif isinstance(cell.stat, ListStat) and (both := _joined(cell.stat, mapped.stats[name], cell.value)):
                    mapped.stats[name] = both
                else:
                    mapped.errors.append(f"{name} is given twice, as {first} and then as {cell.value}.")
        mapped.cleared = [name for name in mapped.cleared if name not in mapped.stats]
        scores = {name: int(value) for name, value in mapped.stats.items() if name in self._scores}
        if not self._exact and scores and max(scores.values()) <= _USUAL_MODIFIER and len(scores) + refused_scores > 2:
            mapped.stats = {name: value for name, value in mapped.stats.items() if name not in scores}
            mapped.errors.append(
                "The abilities all look like modifiers. Give the scores, or the saves, as in DEX save +2."
            )
        if len(mapped.stats) > MAX_ENTRIES:
            return Mapped(errors=[f"That is too many entries: the limit is {MAX_ENTRIES} on a sheet."])
        return mapped

    def cell(self, label: str, text: str) -> Cell:
        if (cell := self._cells.get((label, text))) is None:
            cell = self._cells[label, text] = self._read(label, fold(normal(text)))
        return cell

    def _read(self, label: str, text: str) -> Cell:
        kind = label, is_numeric(text)
        if kind not in self._stats:
            self._stats[kind] = self._stat(*kind)
        stat = self._stats[kind]
        if not isinstance(stat, Stat):
            return Cell(error=stat or "")
        if text in (*BLANKS, "n/a") and not (text == "none" and isinstance(stat.default, bool)):
            return Cell(stat, says_none=text == "none")
        left_out: list[str] = []
        if isinstance(stat, Defence) and not is_numeric(text):
            types, reasons = sorted_defences(text)
            text, left_out = ", ".join(types), [f"{stat.name} {reason}" for reason in reasons]
        is_new = not self._exact and stat not in self.layout.stats and stat.name not in self._existing
        if is_new and (guess := self.layout.misspelling_of(stat.name)):
            left_out.append(f"“{stat.name}” is kept as it is spelt, and won't count as {guess}.")
        if stat.is_number and (remark := _CONDITIONAL.search(text)):
            why = "isn't tracked" if stat.name == HP else "counts only sometimes. Add it as an effect"
            left_out.append(f"{stat.name} “{clip(remark[1], 120)}” {why}.")
        elif stat.is_number and stat.name != HP and (remark := _REMARK.search(text)):
            left_out.append(f"{stat.name} “{clip(remark[1], 120)}” isn't read.")
        left_out += odd_modifiers(text) if stat.is_score else []
        try:
            return Cell(stat, stat.read(_plain(stat, text)) if text else None, left_out=tuple(left_out))
        except UserError as error:
            return Cell(stat, error=str(error))

    def _stat(self, label: str, is_number: bool) -> Stat | str | None:
        """The stat, or why there is none, or None for a remark."""
        layout = self.layout
        if not self._exact:
            label = layout.without_padding(label.strip()[:100])
            stat = layout.known(label_key(label))
            if stat and not (is_number and isinstance(stat, Defence)):
                return stat
            if label_key(label) in NEVER_ROLLED:
                return None
            label = f'"{shown(label)}"'
        if not is_number and not (self._exact and layout.resembles(label.strip('"'))):
            return None
        try:
            return layout.stat(label, self._existing, is_number=is_number)
        except UserError as error:
            return str(error) if self._exact else None


def odd_modifiers(text: str) -> list[str]:
    """A sentence for each `16 (+5)`, where the second number isn't the usual modifier and so may be a save."""
    odd = (found for found in _WITH_MODIFIER.finditer(text) if whole_number(found[2]) != modifier(int(found[1])))
    return [f"Of “{each[0]}”, only the score is read. If {each[2]} is a save, give that apart." for each in odd]


def is_numeric(text: str) -> bool:
    return len(text) < 20 and _NUMERIC.fullmatch(text) is not None


def _plain(stat: Stat, text: str) -> str:
    """A value without the remarks that files put around it."""
    if not stat.is_number:
        return text
    # No modifier is this high, so a spreadsheet's `+13` can only be a score.
    if stat.is_score and (whole_number(text) or 0) > _HIGHEST_MODIFIER:
        return text.lstrip("+ ")
    patterns = _SCORES if stat.is_score else _HIT_POINTS if stat.name == HP else _OTHER_NUMBERS
    return next((match[1] for pattern in patterns if (match := pattern.fullmatch(text))), text)


def _joined(stat: ListStat, first: Value, second: Value) -> str | None:
    """Two lists as one, or None if they contradict each other."""
    try:
        return stat.read(f"{first}, {second}")
    except UserError:
        return None
