"""CSV as spreadsheets write and read it."""

import csv
import io
from collections.abc import Iterable, Iterator

from bot.errors import UserError
from bot.text import fold

# A spreadsheet runs a cell that starts with one of these as a formula. A leading apostrophe stops it, so
# text that already starts with one gets another.
_NEEDS_GUARD = tuple("=+-@\t\r'")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932"]
_SEPARATORS = ",;\t|"
BYTE_ORDER_MARK = "\ufeff".encode()  # Without it, Excel reads UTF-8 as the local code page.


def line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(f"'{c}" if isinstance(c, str) and c.startswith(_NEEDS_GUARD) else c for c in cells)
    return text.getvalue().encode()


def decode(data: bytes) -> str:
    import chardet  # Most runs never need the memory that it takes.

    return data.decode(chardet.detect(data, include_encodings=_ENCODINGS)["encoding"] or "utf-8")


def records(text: str, required: tuple[str, ...]) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each row under the header, numbered as a spreadsheet would, as its filled cells with their headings."""
    header, rows = _find_header(text, required)
    repeated = [fold(heading) for heading in header]
    try:
        for number, row in rows:
            cells = [_unguarded(cell) for cell in row]
            filled = [(column, cell) for column, cell in enumerate(cells) if cell]
            if not filled or [fold(cell) for cell in cells] == repeated:
                continue
            for column, _ in filled:
                if column >= len(header) or not header[column]:
                    raise UserError(f"Row {number}, column {column + 1} has a value, but that column has no heading.")
            yield number, [(header[column], cell) for column, cell in filled]
    except csv.Error as error:
        raise UserError(f"That file isn't well-formed CSV: {error}.") from None


def _find_header(text: str, required: tuple[str, ...]) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The separator is the one that splits some row into the required headings."""
    for separator in _SEPARATORS:
        rows = enumerate(csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True), 1)
        try:
            for _, row in rows:
                if set(required) <= {fold(cell) for cell in row}:
                    return [_unguarded(cell) for cell in row], rows
        except csv.Error:
            continue
    raise UserError(f"I can't find a header row with the columns {' and '.join(required)}. Add one, and save as CSV.")


def _unguarded(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_NEEDS_GUARD) else cell
