"""Characters in a grid of cells: a row for each, a column for each, or one with its labels scattered over a page."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, zip_longest

from bot.game import spreadsheet
from bot.game.spreadsheet import Grid
from bot.game.transfer.readers import conventions, markup, pages, stat_blocks
from bot.game.transfer.readers.labels import (
    ANY_ABILITY,
    COLUMNS_OF_A_SCORE,
    MONSTER_NAMES,
    NAMES,
    PARTS_OF_A_STAT,
    SAVES,
    Labels,
    label_key,
    starts_with_number,
)
from bot.game.transfer.records import MAX_IMPORTED, NPC_COUNT, RULESET, Pair, Record, is_own_table
from bot.text import fold, whole_number

_SEPARATORS = ",;\t|"
_FIRST_CELL = re.compile(r"([^,;\t]{1,30})([,;\t])(?! )")
_NUMBER_IN_NEXT_CELL = re.compile(r"[^\W\d][,;][+-]?\d")
_ROWS_SEARCHED = 100
_SURELY_A_TABLE = 50
_SUMS = ("total", "totals", "sum", "average", "avg", "mean")
_COUNTS = ("count", "qty", "quantity", "how many", "number appearing", "no appearing")
_ALSO_NAMES = {"will", "dex", "al"}
_MODIFIERS = ("mod", "mods", "modifier")


def in_text(text: str, labels: Labels) -> list[Record]:
    """From CSV, a Markdown table or stat blocks: whichever way of reading it finds the most."""
    text = _with_rows_restored(markup.with_line_breaks(text), labels)
    separator = _separator(text, labels)
    if not separator:
        return stat_blocks.records(text, labels)
    cells = markup.without_rules(text).replace("**", "") if separator == "|" else text
    return _best(spreadsheet.read_csv(cells, separator), text, labels)


def is_a_table(text: str, labels: Labels) -> bool:
    """Whether the text has characters in rows or columns, or one whose values are in the cells beside its labels."""
    records = in_text(text, labels)
    if known_values(records, labels) > 1 and _NUMBER_IN_NEXT_CELL.search(text):
        return True
    return any(each.place and each.name and any(starts_with_number(v) for _, v in each.pairs) for each in records)


def in_grid(grid: Grid, labels: Labels) -> list[Record]:
    text = "\n".join("|".join(filter(None, row)) for row in islice(grid.values(), 10 * _ROWS_SEARCHED))
    return _best(grid, text, labels)


def _with_rows_restored(text: str, labels: Labels) -> str:
    """Discord turns the line breaks in a command's option into spaces, so a row's last cell holds the next name."""
    heading = _FIRST_CELL.match(text)
    if not heading or label_key(heading[1]) not in NAMES or "\n" in text.strip():
        return text
    cells = text.strip().split(heading[2])
    headings = next((place for place, cell in enumerate(cells) if starts_with_number(cell)), 0)
    for step in reversed(range(1, min(headings, spreadsheet.MOST_COLUMNS))):
        joins = range(step, len(cells) - 1, step)
        if (len(cells) - 1) % step == 0 and all(" " in cells[place] for place in joins):
            for place in joins:
                words = cells[place].split(" ")
                in_label = (n for n in range(min(len(words), 5) - 1, 1, -1) if labels.is_label(" ".join(words[:n])))
                end = next(in_label, 1)
                cells[place] = f"{' '.join(words[:end])}\n{' '.join(words[end:])}"
            return heading[2].join(cells)
    return text


def _separator(text: str, labels: Labels) -> str | None:
    """The one that sets the most labels apart, if the text is laid out in cells at all."""
    lines = [line[:20_000] for line in islice(filter(str.strip, text[:200_000].split("\n")), _ROWS_SEARCHED)]
    scores = {}
    for separator in _SEPARATORS:
        rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines if separator in line]
        is_regular = len(rows) > 1 and len(rows) >= 0.7 * len(lines)
        if is_regular or any(label_key(cell) in NAMES for row in rows for cell in row):
            distinct = {cell for row in rows for cell in row}
            scores[separator] = sum(map(labels.is_label, distinct)), len(rows), sum(map(len, rows))
    return max(scores, key=lambda separator: scores[separator], default=None)


def _best(grid: Grid, text: str, labels: Labels) -> list[Record]:
    by_rows = _table(grid, "Row", labels)
    if is_own_table(by_rows):
        return by_rows
    ways = [by_rows, _table(_transposed(grid), "Column", labels)]
    # Read the wrong way, a party with a Will in it has a label too.
    if any(_known(way, labels) - _ALSO_NAMES for way in ways):
        ways = [way if _known(way, labels) - _ALSO_NAMES else [] for way in ways]
    is_sure = any(known_values(way, labels) >= _SURELY_A_TABLE for way in ways)
    ways = [[conventions.settled(record, labels) for record in way] for way in ways]
    if not is_sure:
        found = (conventions.settled(record, labels) for record in pages.records(grid, labels))
        ways.append([conventions.without_plain_saves(record) for record in found])
    if not is_sure and (len(text) <= stat_blocks.LONGEST_TEXT or not by_rows):
        ways.append(stat_blocks.records(text, labels))
    return max(ways, key=lambda way: (known_values(way, labels), bool(way)))


def _known(records: list[Record], labels: Labels) -> frozenset[str]:
    return labels.all.intersection(label_key(label) for each in records[:_ROWS_SEARCHED] for label, _ in each.pairs)


def known_values(records: list[Record], labels: Labels) -> int:
    """The known labels that have values, of each character that has a name or is the only one."""
    named = (record for record in records if record.name or len(records) == 1)
    return sum(labels.count(dict(record.pairs + record.plain_saves).items()) for record in named)


def _transposed(grid: Grid) -> Grid:
    width, height = max(map(len, grid.values()), default=0), max(grid, default=0)
    if height > spreadsheet.MOST_COLUMNS or width > MAX_IMPORTED + _ROWS_SEARCHED:
        return {}
    rows = [grid.get(number, []) for number in range(1, height + 1)]
    columns = ([row[place] if place < len(row) else "" for row in rows] for place in range(width))
    return {number: column for number, column in enumerate(columns, start=1) if any(column)}


def _table(grid: Grid, unit: str, labels: Labels) -> list[Record]:
    first = _header_row(grid, labels)
    if first is None:
        return []
    if _names_rulesets(grid[first]):
        return list(_records(grid, first, unit))
    grid = _with_saves_marked(_with_whole_header(grid, first, labels), first)
    if _has_parts_of_scores(grid, first):
        return []
    records = [record for part in _side_by_side(grid, first, labels) for record in _records(part, first, unit)]
    if unit == "Column" and _is_one_character(records, labels):
        return []
    for record in records:
        record.pairs = list(map(_with_count_named, record.pairs))
    # Names such as Class, STR or Score show that this is not the way to read the grid. One Will may be a person.
    keys = {label_key(record.name) for record in records if record.name} - set(_SUMS)
    labelled, are_parts = len(keys & labels.all), keys & COLUMNS_OF_A_SCORE or len(keys & PARTS_OF_A_STAT) > 1
    in_header = len(labels.all.intersection(map(label_key, grid[first])))
    return [] if are_parts or (labelled >= max(2, in_header) and 2 * labelled >= len(keys)) else records


def _side_by_side(grid: Grid, first: int, labels: Labels) -> list[Grid]:
    """After an empty column, a heading for names that has stats after it starts another table."""
    keys = list(map(label_key, grid[first]))
    names = [place for place, key in enumerate(keys) if key in NAMES]
    starts = [
        place
        for place, end in pairwise((*names[1:], len(keys)))
        if not keys[place - 1] and not labels.on_sheets.isdisjoint(keys[place:end])
    ]
    if not starts:
        return [grid]
    return [
        {number: row[start:end] for number, row in grid.items() if any(row[start:end])}
        for start, end in pairwise((0, *starts, None))
    ]


def _with_count_named(pair: Pair) -> Pair:
    """A bestiary's number appearing may be dice, and is then only a remark. Any other count must be readable."""
    key, text = label_key(pair[0]), pair[1].strip("xX× ")
    is_a_count = key in _COUNTS and (whole_number(text) if key.endswith("appearing") else text.strip("-"))
    return (NPC_COUNT.name, text) if is_a_count else pair


def _with_whole_header(grid: Grid, first: int, labels: Labels) -> Grid:
    """A header may take two rows, with each cell of the upper one spanning several of the lower."""
    header, below, after = grid[first], grid.get(first + 1, []), grid.get(first + 2, [])
    names = next((place for place, cell in enumerate(header) if label_key(cell) in NAMES), 0)
    is_between = not any(below[names : names + 1]) and any(after[names : names + 1])
    if is_between and any(below) and not any(map(starts_with_number, below)):
        rest = {number: row for number, row in grid.items() if number != first + 1}
        return rest | {first: list(_joined(header, below, labels))}
    return grid | {first: list(_joined(grid.get(first - 1, []), header, labels))}


def _with_saves_marked(grid: Grid, first: int) -> Grid:
    """The abilities that follow a heading such as Saving Throws, which has no values of its own, are saves."""
    header, are_saves = list(grid[first]), False
    rows = list(islice((row for number, row in grid.items() if number > first), _ROWS_SEARCHED))
    for place, key in enumerate(map(label_key, grid[first])):
        if are_saves and key in ANY_ABILITY:
            header[place] += " save"
        else:
            are_saves = key in SAVES and not any(any(row[place : place + 1]) for row in rows)
    return grid | {first: header}


def _joined(upper: list[str], lower: list[str], labels: Labels) -> Iterator[str]:
    group = ability = ""
    has_many_saves = sum(label_key(each) in SAVES for each in lower) > 1
    for top, low in zip_longest(upper, lower, fillvalue=""):
        group = top or group
        group_key, key = label_key(group), label_key(low)
        if key in ANY_ABILITY and (group_key in SAVES or "modifier" in group_key or group_key in _MODIFIERS):
            yield f"{low} {'save' if group_key in SAVES else 'modifier'}"
        elif group_key in labels.on_sheets and key in PARTS_OF_A_STAT:
            yield group if key in ("value", "total") else f"{group} {low}"
        elif ability and key in SAVES and not top:  # As in DEX, Mod, Save.
            yield f"{ability} save"
        else:
            yield low or top
        ability = low if key in ANY_ABILITY and has_many_saves else ability if key in _MODIFIERS else ""


def _has_parts_of_scores(grid: Grid, first: int) -> bool:
    """Whether what would be characters are headed Score and Modifier, as on one character's page."""
    rows = islice((row for number, row in grid.items() if number > first), _ROWS_SEARCHED)
    columns = ([label_key(cell) for cell in column if cell] for column in zip_longest(*rows))
    return any(
        {"score", *_MODIFIERS}.intersection(keys) and 2 * sum(key in COLUMNS_OF_A_SCORE for key in keys) >= len(keys)
        for keys in columns
    )


def _is_one_character(columns: list[Record], labels: Labels) -> bool:
    """Whether the other columns of stats are one character's other numbers, with no names of their own."""
    names = [each.name for each in columns if any(label_key(label) in labels.on_sheets for label, _ in each.pairs)]
    return len(names) > 1 and (not any(names[1:]) or "player" in map(label_key, names))


def _names_rulesets(headings: Iterable[str]) -> bool:
    """Whether this is our own format, in which every row is a character and every heading is as written."""
    return any(fold(heading) == RULESET for heading in headings)


def _header_row(grid: Grid, labels: Labels) -> int | None:
    """Of the rows with more words than numbers, the first that heads names, or else the one with most labels."""
    scores = {}
    for number, row in islice(grid.items(), _ROWS_SEARCHED):
        words = [cell for cell in row if cell and not starts_with_number(cell)]
        if 2 * len(words) > sum(map(bool, row)) and len(row) > 1:
            keys = {label_key(cell) for cell in words}
            has_name = len(words) > 1 and not keys.isdisjoint(NAMES)
            known = len(keys & labels.all)
            scores[number] = _names_rulesets(words), has_name, min(known, 1) if has_name else known, len(words) > 1
    return max(scores, key=lambda number: scores[number], default=None)


def _name_column(header: list[str], below: list[list[str]]) -> int | None:
    """The column that is headed as names, or else the first that holds words."""
    keys = ["" if heading.startswith('"') else label_key(heading) for heading in header]
    if name := next((name for name in NAMES if name in keys), None):
        return keys.index(name)
    for place in range(min(len(header), 3)):
        cells = [row[place] for row in below if place < len(row) and row[place]]
        if cells and keys[place] != RULESET and 2 * sum(map(starts_with_number, cells)) < len(cells):
            return place
    return None


def _records(grid: Grid, first: int, unit: str) -> Iterator[Record]:
    header = _as_header(grid[first])
    rows = [(number, row) for number, row in grid.items() if number > first]
    names = _name_column(header, [row for _, row in rows[:_ROWS_SEARCHED]])
    if names is None:
        return
    for number, row in rows:
        if _is_another_header(row, header, names):
            header = _as_header(row)
            names = names if (found := _name_column(row, [])) is None else found
            continue
        name = row[names] if names < len(row) else ""
        record = Record(name, [], f"{unit} {number}", is_monster=label_key(header[names]) in MONSTER_NAMES)
        for place, cell in enumerate(row):
            if not cell or place == names:
                continue
            if place >= len(header):
                record.flaw = "It has more cells than the header, so they may be in the wrong columns."
            elif header[place]:
                record.pairs.append((header[place], cell))
            elif not record.left_out:
                record.left_out.append(f"“{cell[:40]}” has no heading.")
        if fold(name) in _SUMS and not _names_rulesets(header):
            record.flaw = "That is a sum, and not a character."
        yield record


def _as_header(row: list[str]) -> list[str]:
    return row if _names_rulesets(row) else conventions.with_current_hp_marked(row)


def _is_another_header(row: list[str], header: list[str], names: int) -> bool:
    """A header may be repeated, or start a second table below the first."""
    if any(map(starts_with_number, row)):
        return False
    same = [cell for cell in row[names : names + 1] if label_key(cell) == label_key(header[names])]
    for_names = {fold(cell) for cell in same or (cell for cell in row if label_key(cell) in NAMES)}
    return bool(for_names) and bool({*map(fold, row)} & {*map(fold, header)} - {"", *for_names})
