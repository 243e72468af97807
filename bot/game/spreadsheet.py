"""CSV as spreadsheets write and read it, and the grid of cells that any spreadsheet becomes."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from bot.errors import UserError

Grid = dict[int, list[str]]
"""The rows that hold anything, by the numbers that a spreadsheet gives them."""

MOST_COLUMNS = 1_000
MOST_CELLS = 150_000
_MOST_ROWS = 10_000
_LONGEST_CELL = 500
# A spreadsheet runs a cell that starts with one of these as a formula. A leading apostrophe stops it, so
# text that already starts with one gets another.
_NEEDS_GUARD = tuple("=+-@\t\r'")
BYTE_ORDER_MARK = "\ufeff".encode()  # Without it, Excel reads UTF-8 as the local code page.


def line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(f"'{c}" if isinstance(c, str) and c.startswith(_NEEDS_GUARD) else c for c in cells)
    return text.getvalue().encode()


def read_csv(text: str, separator: str) -> Grid:
    return grid(_csv_rows(text, separator))


def grid(rows: Iterable[Sequence[str]]) -> Grid:
    filled: Grid = {}
    cells = 0
    for number, row in enumerate(rows, start=1):
        if not any(row):
            continue
        if any(row[MOST_COLUMNS:]):
            raise UserError(f"Row {number} has too many columns: the limit is {MOST_COLUMNS:,}. Delete some.")
        if len(filled) == _MOST_ROWS:
            raise UserError(f"That has too many rows: the limit is {_MOST_ROWS:,}. Import it in parts.")
        cells += sum(map(bool, row))
        check_cells(cells)
        filled[number] = [cell and _unguarded(cell.strip()[:_LONGEST_CELL]) for cell in row[:MOST_COLUMNS]]
    return filled


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise UserError(f"That has too many values: the limit is {MOST_CELLS:,}. Delete those that aren't stats.")


def _csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    # The extra line makes a quote that is left open in the last row span lines, like any other.
    source = io.StringIO(text.rstrip("\r\n") + "\n\n", newline=None)
    rows = csv.reader(source, delimiter=separator, skipinitialspace=True)
    number, lines_read, start = 1, 0, 0
    try:
        for row in rows:
            # Stray quotes are harmless within a line, but one that spans lines may have swallowed other rows.
            end = source.tell()
            if rows.line_num > lines_read + 1:
                source.seek(start)
                lines = source.read(end - start).splitlines(keepends=True)
                next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
            yield row
            number, lines_read, start = number + 1, rows.line_num, end
    except csv.Error:
        raise UserError(
            f'Row {number} opens a quote (") and never closes it, or has a cell far too long. Fix it, and try again.'
        ) from None


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_NEEDS_GUARD) else cell
