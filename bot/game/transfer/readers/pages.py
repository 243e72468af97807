"""A character sheet laid out as a page, with each value beside or below its label."""

import re
from itertools import islice, takewhile

from bot.game.spreadsheet import Grid
from bot.game.transfer.readers.labels import (
    ANY_ABILITY,
    COLUMNS_OF_A_SCORE,
    NAMES,
    PARTS_OF_A_STAT,
    SAVES,
    Labels,
    label_key,
    starts_with_number,
)
from bot.game.transfer.records import Record
from bot.rules.abilities import modifier
from bot.text import whole_number

Spot = tuple[int, int]
_BESIDE, _BELOW = (0, 1), (1, 0)
_MOST_CELLS = 5_000
_MOST_PARTS = 8
_WHOLE = frozenset({"total", "max", "maximum"})
_REACH = 3  # Merged cells leave blanks between a label and its value.


def records(grid: Grid, labels: Labels) -> list[Record]:
    filled = (((number, place), cell) for number, row in grid.items() for place, cell in enumerate(row) if cell)
    record = _Page(dict(islice(filled, _MOST_CELLS)), labels).record()
    return [record] if record.pairs else []


class _Page:
    def __init__(self, cells: dict[Spot, str], labels: Labels) -> None:
        self._cells, self._labels = cells, labels
        self._used: set[Spot] = set()
        # A label with a value on both sides follows the page's other labels.
        known = [spot for spot, cell in cells.items() if labels.is_label(cell)]
        self._ways = sorted(
            (_BESIDE, _BELOW), key=lambda way: -sum(self._value(spot, way, 1) is not None for spot in known)
        )

    def record(self) -> Record:
        record = Record("", [])
        words = [spot for spot, cell in self._cells.items() if not starts_with_number(cell)]
        names: dict[str, str] = {}
        scores: set[str] = set()
        # Known labels choose their values first.
        for spot in sorted(words, key=lambda spot: not self._labels.is_label(self._cells[spot])):
            label, key = self._cells[spot], label_key(self._cells[spot])
            if spot in self._used or self._heads_numbers(spot) or not (found := self._find(spot)):
                continue
            at, way = found
            self._used |= {spot, at}
            if key in NAMES:
                names.setdefault(key, self._cells[at])
            elif key in ANY_ABILITY and self._heads(spot, SAVES):
                record.pairs.append((f"{label} save", self._cells[self._whole(at, way)]))
            elif key in ANY_ABILITY and key not in scores:
                scores.add(key)
                record.pairs += self._ability(label, at, way)
            else:
                record.pairs.append((label, self._with_maximum(self._whole(at, way))))
        record.name = next((names[key] for key in NAMES if key in names), "") or self._title()
        record.unread = [self._cells[spot] for spot in words if spot not in self._used]
        return record

    def _heads_numbers(self, spot: Spot) -> bool:
        """Whether this word names a part of other labels' values, as Prof does beside Total."""
        key = label_key(self._cells[spot])
        beside = (self._cells.get((spot[0], spot[1] + step), "") for step in range(1, _MOST_PARTS))
        is_a_part = key in _WHOLE or any(label_key(each) in _WHOLE for each in takewhile(str.isalpha, beside))
        return key in COLUMNS_OF_A_SCORE - SAVES or (is_a_part and key in PARTS_OF_A_STAT)

    def _whole(self, at: Spot, way: Spot) -> Spot:
        """Of a row of numbers, the one that is headed as their total or their maximum, or else the first."""
        spots = self._numbers_from(at, way, _MOST_PARTS) if starts_with_number(self._cells[at]) else []
        whole = next((spot for spot in spots if self._heading(spot, (-way[1], -way[0]), _WHOLE)), None)
        if whole is None:
            return at
        self._used.update(spots)
        return whole

    def _numbers_from(self, at: Spot, way: Spot, most: int) -> list[Spot]:
        spots = [at]
        while len(spots) < most and (more := self._next(spots[-1], way, 1)) and starts_with_number(self._cells[more]):
            spots.append(more)
        return spots

    def _with_maximum(self, at: Spot) -> str:
        """`12 / 20` may take a cell for each part."""
        spots = [(at[0], at[1] + step) for step in range(3)]
        text, slash, most = (self._cells.get(spot, "") for spot in spots)
        if slash not in ("/", "of") or not most:
            return text
        self._used.update(spots)
        return f"{text}/{most}"

    def _find(self, spot: Spot) -> tuple[Spot, Spot] | None:
        reaches = range(1, _REACH + 1 if self._labels.is_label(self._cells[spot]) else 2)
        return next(((at, way) for far in reaches for way in self._ways if (at := self._value(spot, way, far))), None)

    def _value(self, spot: Spot, way: Spot, reach: int) -> Spot | None:
        """The next cell that way, if it is the kind of value that this label takes."""
        at = self._next(spot, way, reach)
        if not at or at in self._used:
            return None
        key, text = label_key(self._cells[spot]), self._cells[at]
        if key in NAMES or key in self._labels.lists or key in SAVES or key in ("class", "race", "alignment"):
            is_item = key in self._labels.lists and text.islower() and label_key(text) not in self._labels.lists
            fits = not starts_with_number(text) and not text.endswith(":") and (is_item or not self._is_heading(text))
            return at if fits or (text.lower() == "poison" and key not in NAMES) else None
        return at if starts_with_number(text) else None

    def _is_heading(self, text: str) -> bool:
        return self._labels.is_label(text) or label_key(text) in COLUMNS_OF_A_SCORE

    def _next(self, spot: Spot, way: Spot, reach: int) -> Spot | None:
        spots = ((spot[0] + way[0] * step, spot[1] + way[1] * step) for step in range(1, reach + 1))
        return next((at for at in spots if at in self._cells), None)

    def _ability(self, label: str, at: Spot, way: Spot) -> list[tuple[str, str]]:
        """An ability may be followed by its score, its modifier and its save, in any order."""
        spots, across = self._numbers_from(at, way, 3), (-way[1], -way[0])
        headings = {spot: self._heading(spot, across) for spot in spots}
        saves = [spot for spot in spots if headings[spot] in SAVES]
        unsigned = [s for s in spots if self._cells[s][0].isdecimal() and not headings[s].startswith(("mod", "sav"))]
        numbers = {spot: whole_number(self._cells[spot]) for spot in spots}
        headed = [spot for spot in spots if headings[spot].startswith("score")]
        headed += [spot for spot in unsigned if headings[spot] == "total" and "mod" not in headings[spots[0]]]
        with_modifier = [spot for spot in unsigned if (n := numbers[spot]) and modifier(n) in numbers.values()]
        score = (headed or with_modifier or unsigned or spots)[0]
        # With its sign, a modifier is refused by a sheet that wants the score.
        sign = "+" if headings[score].startswith("mod") and self._cells[score][0].isdecimal() else ""
        self._used.update(spot for spot in spots if headings[spot] or spot == score)
        pairs = [] if score in saves else [(label, sign + self._cells[score])]
        return pairs + [(f"{label} save", self._cells[spot]) for spot in saves]

    def _heading(self, spot: Spot, way: Spot, keys: frozenset[str] = COLUMNS_OF_A_SCORE) -> str:
        """Which of a score's numbers this is, by the word at the start of its row or the top of its column."""
        for _ in range(12):
            if not (before := self._next(spot, way, 1)):
                break
            spot = before
            if not starts_with_number(self._cells[spot]):
                key = label_key(self._cells[spot])
                return key if key in keys else ""
        return ""

    def _heads(self, spot: Spot, keys: frozenset[str]) -> bool:
        """Whether the abilities in this column stand under one of these headings."""
        while (above := self._next(spot, (-1, 0), 1)) and label_key(self._cells[above]) in ANY_ABILITY:
            spot = above
        return above is not None and label_key(self._cells[above]) in keys

    def _title(self) -> str:
        """The page's first cell, if it stands alone in its row and could be a name."""
        (spot, text), *others = islice(self._cells.items(), 2) if self._cells else [((0, 0), "")]
        alone = not others or others[0][0][0] != spot[0]
        is_name = alone and not self._is_heading(text) and not re.search(r"\d|sheet|^#", text, re.IGNORECASE)
        return text if is_name else ""
