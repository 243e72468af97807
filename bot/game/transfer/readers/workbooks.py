"""The tabs of an .xlsx workbook as grids, within a cap on time and memory."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from bot.errors import UserError
from bot.game import spreadsheet
from bot.game.spreadsheet import Grid

_MOST_PARTS = 1_000
_MOST_UNPACKED = 8_000_000
_MOST_TAGS = 150_000
_MOST_ATTRIBUTES = 400_000
_MOST_TAGS_OVER_TABS = 1_500_000
_MOST_CELLS = 1_500_000  # Counting the blanks before and between those that are filled.
_NEEDLESS = ("xl/drawings/", "xl/charts/", "xl/chartsheets/", "xl/theme/", "xl/calcChain", "xl/pivot", "xl/external")
# A formula that no spreadsheet program has opened has no value. As its own text, it is refused by name.
_NEVER_WORKED_OUT = re.compile(rb'<c (r="\w{2,12}"(?: s="\d{1,6}")?)><f>([^<]{1,200})</f>(?:<v ?/>|<v></v>)')
_SIGNED_FORMAT = re.compile(r'(?:\[\w+\])?["\\]?\+')
_TOO_LARGE = "That workbook is too large once it is unpacked. Save the tab with the stats as CSV, and import that."
_UNREADABLE = "That isn't an .xlsx workbook, or it is damaged. Save it again as .xlsx or CSV, and import that."


def grids(data: bytes) -> dict[str, Grid]:
    """Each visible tab that holds anything, by its title. A formula gives the value that was last saved for it."""
    import openpyxl  # Most runs never need the memory that it takes.

    # It warns of each feature that it would lose on saving, and nothing is saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    tabs, budget = {}, _Budget()
    try:
        book = openpyxl.load_workbook(_repacked(data), read_only=True, data_only=True, keep_links=False)
        for tab in book.worksheets:
            if tab.sheet_state == "visible":
                tab.reset_dimensions()
                tabs[tab.title[:40]] = budget.padded(spreadsheet.grid(budget.rows(tab.iter_rows())))
    except UserError:
        raise
    except Exception as error:  # A damaged workbook can raise almost anything, from the zip, the XML or their use.
        raise UserError(_UNREADABLE) from error
    return {title: grid for title, grid in tabs.items() if grid}


class _Budget:
    def __init__(self) -> None:
        self._left = _MOST_CELLS

    def rows(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[list[str]]:
        for row in rows:
            self._spend(len(row) or 1)
            yield list(map(_shown, row))

    def padded(self, grid: Grid) -> Grid:
        """A workbook leaves off the blanks that end a row, which CSV would have."""
        width = max(map(len, grid.values()), default=0)
        self._spend(width * len(grid))
        return {number: row + [""] * (width - len(row)) for number, row in grid.items()}

    def _spend(self, cells: int) -> None:
        self._left -= cells
        if self._left < 0:
            raise UserError(_TOO_LARGE)


def _shown(cell: Any) -> str:
    """As CSV would have it: a cell that shows 40% holds 0.4, and one that shows +3 holds 3."""
    if (value := cell.value) is None:
        return ""
    if cell.data_type != "n" or cell.number_format in (None, "General"):
        return str(value)
    sign = "+" * (value >= 0 and _SIGNED_FORMAT.match(cell.number_format) is not None)
    return f"{sign}{value * 100:g}%" if "%" in cell.number_format else f"{sign}{value}"


def _repacked(data: bytes) -> io.BytesIO:
    """The XML that holds cells, measured as it is unpacked, since a zip file can lie about its sizes."""
    parts, room = {}, _MOST_UNPACKED
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if len(archive.filelist) > _MOST_PARTS:
            raise UserError(_TOO_LARGE)
        for part in archive.filelist:
            if not part.filename.endswith((".xml", ".rels")) or part.filename.startswith(_NEEDLESS):
                continue
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UserError(_UNREADABLE)
            with archive.open(part) as source:
                xml = parts[part.filename] = source.read(room + 1)
            room -= len(xml)
            if room < 0:
                raise UserError(_TOO_LARGE)
    _check_xml(list(parts.values()))
    repacked = io.BytesIO()
    with zipfile.ZipFile(repacked, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, _NEVER_WORKED_OUT.sub(rb'<c \1 t="str"><v>=\2</v>', xml))
    return repacked


def _check_xml(parts: list[bytes]) -> None:
    # A document type can define entities that expand without end, and UTF-16 would hide one.
    if any(b"<!DOCTYPE" in xml or b"\0" in xml for xml in parts):
        raise UserError(_UNREADABLE)
    tags = [xml.count(b"<") - xml.count(b"</") for xml in parts]
    # Any number of tabs can point at the same part.
    over_tabs = max(tags, default=0) * sum(xml.count(b"sheetId") for xml in parts)
    attributes = sum(xml.count(b"=") for xml in parts)
    if sum(tags) > _MOST_TAGS or attributes > _MOST_ATTRIBUTES or over_tabs > _MOST_TAGS_OVER_TABS:
        raise UserError(_TOO_LARGE)
