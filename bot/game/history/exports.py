"""History as JSON or CSV files that fit in Discord's messages."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from operator import attrgetter

from msgspec import json

from bot.errors import UserError
from bot.game import spreadsheet
from bot.game.context import TableContext
from bot.game.files import File, Format
from bot.game.history import aside, lists
from bot.game.history.lists import Query, Search
from bot.game.history.rows import Row, RowMaker
from bot.store.database import Db

LARGEST_FILE = 9_000_000  # Discord takes 10 MiB.
_MOST_PARTS = 10
_ROWS_A_WRITE = 20
_QUICK_COMPRESSION = 1  # The default takes as long as all the rest of an export.
_CSV_COLUMNS = (
    *("id", "time", "ruleset", "character", "item", "save", "against", "faces", "total", "target", "outcome"),
    *("success", "damage", "chance", "secrecy", "typed", "ruling"),
    *("damage_types", "defences", "conditions", "hit_points", "fell", "ticks", "repeat", "caster", "deadline"),
)
_SEPARATORS = {"faces": " ", "defences": ", ", "conditions": ", "}
_LISTS = {_CSV_COLUMNS.index(column): between for column, between in _SEPARATORS.items()}
_DAMAGE_TYPES = _CSV_COLUMNS.index("damage_types")
_values = attrgetter(*_CSV_COLUMNS)


def export(ctx: TableContext, query: Query, file_format: Format) -> list[File]:
    work = partial(_export, search=lists.search_for(ctx, query), file_format=file_format)
    return aside.read_table(ctx.db, ctx.table.id, work)


def rows(db: Db, search: Search) -> Iterator[Row]:
    """Oldest first."""
    views = (seen for _, seen in lists.found(db, search, oldest_first=True))
    return RowMaker(db, search.table_id, search.reader).rows(views)


def json_files(name: str, found: Iterable[Row]) -> list[File]:
    return _files(name, "json", b"[\n", map(json.Encoder().encode, found), b",\n", b"\n]\n")


def _export(db: Db, search: Search, file_format: Format) -> list[File]:
    if file_format == "json":
        return json_files("history", rows(db, search))
    lines = (spreadsheet.line(_cells(row)) for row in rows(db, search))
    return _files("history", "csv", spreadsheet.BYTE_ORDER_MARK + spreadsheet.line(_CSV_COLUMNS), lines, b"", b"")


def _cells(row: Row) -> list[object]:
    cells = list(_values(row))
    for place, between in _LISTS.items():
        if (listed := cells[place]) is not None:
            cells[place] = between.join(map(str, listed))
    if row.damage_types:
        cells[_DAMAGE_TYPES] = ", ".join([f"{amount} {name}" for name, amount in row.damage_types.items()])
    return cells


def _files(name: str, extension: str, head: bytes, items: Iterable[bytes], between: bytes, tail: bytes) -> list[File]:
    """One plain file if it fits in a message. Otherwise zip files, each of which holds a whole document."""
    items, first, size = iter(items), [], 0
    for item in items:
        first.append(item)
        if (size := size + len(item) + len(between)) > LARGEST_FILE:
            break
    else:
        return [File(f"{name}.{extension}", head + between.join(first) + tail)]
    files: list[File] = []
    remaining = chain(first, items)
    for opener in remaining:
        if len(files) >= _MOST_PARTS:
            raise UserError("That is too much for one export. Narrow it down with “who” or “ruleset”.")
        stem, buffer = f"{name}-{len(files) + 1}", io.BytesIO()
        with (
            zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=_QUICK_COMPRESSION) as archive,
            archive.open(f"{stem}.{extension}", "w") as part,
        ):
            part.write(head + opener)
            while buffer.tell() <= LARGEST_FILE and (some := list(islice(remaining, _ROWS_A_WRITE))):
                part.write(between + between.join(some))
            part.write(tail)
        files.append(File(f"{stem}.zip", buffer.getvalue()))
    return files
