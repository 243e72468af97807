"""Characters as JSON and as CSV: writing them, and reading and checking them. See docs/files.md."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct, field

from bot.errors import UserError
from bot.game import spreadsheet
from bot.game.characters import lifecycle as characters
from bot.game.characters import sheets
from bot.game.context import World
from bot.game.history.exports import File, Format
from bot.options import fields_of
from bot.rules.ruleset import Ruleset
from bot.rules.sheet import Gear, Layout, Sheet, Stat, Stats, Value, changed, value_text
from bot.store.records import Character
from bot.text import fold

MAX_FILE = 2_000_000
MAX_IMPORTED = 700
_OWN_COLUMNS = _NAME, _RULESET, _NPC = "name", "ruleset", "npc count"
_NO_RULESET = "none"
_MOST_COLUMNS = 1_000
_GROUP = Stat(_NPC, 1, characters.MAX_GROUP)


class _SheetEntry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    stats: dict[str, Value | float | None] = field(default_factory=dict)
    gear: list[Stats] = field(default_factory=list)


class Entry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    npc_count: int | None = None
    sheets: dict[str, _SheetEntry] = field(default_factory=dict)


class Incoming(Struct):
    name: str
    npc_count: int | None
    has_gear: bool  # A CSV file has none, so it leaves the gear that is there.
    sheets: dict[Ruleset, Sheet] = field(default_factory=dict)


class Reading(Struct, frozen=True):
    characters: list[Incoming]
    ignored_columns: list[str]


def write(world: World, entries: list[Entry], file_format: Format) -> File:
    content = (
        _csv(world, entries) if file_format == "csv" else msgspec.json.format(msgspec.json.encode(entries)) + b"\n"
    )
    if len(content) > MAX_FILE or len(entries) > MAX_IMPORTED:
        raise UserError("That is more than one file can import again. Export a few at a time, with “who”.")
    return File(f"characters.{file_format}", content)


def as_entry(character: Character, its_sheets: dict[str, Sheet]) -> Entry:
    return Entry(
        character.name,
        character.count if character.is_npc else None,
        {
            ruleset: _SheetEntry(dict(sheet.stats), [sheets.gear_options(piece) for piece in sheet.gear])
            for ruleset, sheet in its_sheets.items()
        },
    )


def read(world: World, data: bytes) -> Reading:
    """Parse and check a file. It needs no database, so it can run where it holds up nobody."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("That is a workbook. Save it as CSV, and import that.")
    try:
        text = spreadsheet.decode(data).lstrip("\ufeff")
    except UnicodeError:
        raise UserError("I can't read that file as text. Save it as CSV in UTF-8.") from None
    is_json = text.lstrip()[:1] == "{" or text.lstrip().replace("[", "", 1).lstrip()[:1] in ("{", "]")
    reading = Reading(_read_json(world, text), []) if is_json else _read_csv(world, text)
    if not reading.characters:
        raise UserError("That file has no characters in it.")
    return reading


def _csv(world: World, entries: list[Entry]) -> bytes:
    columns = {name: name for name in (_NAME, _RULESET, *([_NPC] if any(e.npc_count for e in entries) else []))}
    rows: list[dict[str, Any]] = []
    for entry in entries:
        for ruleset, sheet in (entry.sheets or {_NO_RULESET: _SheetEntry()}).items():
            rows.append({_NAME: entry.name, _RULESET: ruleset, _NPC: entry.npc_count})
            for name, value in sheet.stats.items():
                heading = f'"{name}"' if fold(name) in _OWN_COLUMNS else world.ruleset(ruleset).sheet.spelling(name)
                cell = value_text(value) if isinstance(value, bool) else value
                rows[-1][columns.setdefault(fold(heading), heading)] = cell
    if len(columns) > _MOST_COLUMNS:
        raise UserError(f"That would pass the limit of {_MOST_COLUMNS:,} columns. Export it as JSON.")
    lines = [columns.values(), *([row.get(heading) for heading in columns.values()] for row in rows)]
    return spreadsheet.BYTE_ORDER_MARK + b"".join(map(spreadsheet.line, lines))


def _remarks(world: World, rows: list[tuple[int, list[tuple[str, str]]]]) -> list[str]:
    """Columns of people's own, such as Player or Notes: no stat has a name like theirs, and they hold no number."""
    cells = [cell for _, row in rows for cell in row]
    headings = dict.fromkeys(heading for heading, _ in cells if fold(heading) not in _OWN_COLUMNS)
    if len(headings) > _MOST_COLUMNS:
        raise UserError(f"That file has too many columns: the limit is {_MOST_COLUMNS:,}.")
    numeric = {heading for heading, cell in cells if re.fullmatch(r"[\W\d]*\d\W*", cell)}
    layouts = [ruleset.sheet for ruleset in world.rulesets.values()]
    return [each for each in headings if each not in numeric and not any(layout.resembles(each) for layout in layouts)]


def _read_csv(world: World, text: str) -> Reading:
    found: dict[tuple[str, bool], Incoming] = {}
    rows = list(spreadsheet.records(text, (_NAME, _RULESET)))
    remarks = dict.fromkeys(_remarks(world, rows))
    for number, cells in rows:
        own = {fold(heading): cell for heading, cell in cells if fold(heading) in _OWN_COLUMNS}
        stats = [(heading, cell) for heading, cell in cells if fold(heading) not in own and heading not in remarks]
        with _at(f"Row {number}, column {_NPC}"):
            count = int(_GROUP.read(own[_NPC])) if _NPC in own else None
        with _at(f"Row {number}, column {_NAME}"):
            name = characters.checked_name(own.get(_NAME, ""))
            incoming = found.setdefault((fold(name), bool(count)), Incoming(name, count, has_gear=False))
        _check_count(len(found))
        if fold(own.get(_RULESET, "")) == _NO_RULESET and not stats:
            continue
        with _at(f"Row {number}, column {_RULESET}"):
            ruleset = _ruleset(world, own.get(_RULESET, ""), incoming)
        incoming.sheets[ruleset] = Sheet(_stats(ruleset.sheet, stats, f"Row {number}, column"))
    return Reading(list(found.values()), list(remarks))


def _read_json(world: World, text: str) -> list[Incoming]:
    try:
        parsed = msgspec.json.decode(text, type=list[Entry] | Entry, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"That isn't JSON as /character export writes it: {error}.") from None
    files: list[Entry] = parsed if isinstance(parsed, list) else [parsed]
    _check_count(len(files))
    found: dict[tuple[str, bool], Incoming] = {}
    for number, file in enumerate(files, start=1):
        with _at(f"Character {number}"):
            count = None if file.npc_count is None else int(_GROUP.read(str(file.npc_count)))
            incoming = Incoming(characters.checked_name(file.name), count, has_gear=True)
            if found.setdefault((fold(incoming.name), bool(count)), incoming) is not incoming:
                raise UserError(f"{incoming.name} is in the file twice. Keep one.")
        for name, sheet in file.sheets.items():
            with _at(incoming.name):
                ruleset = _ruleset(world, name, incoming)
            # These names were accepted once already, so none is taken for a misspelling.
            pairs = [(f'"{stat}"', str(value)) for stat, value in sheet.stats.items() if value is not None]
            stats = _stats(ruleset.sheet, pairs, f"{incoming.name}, {ruleset.name},")
            with _at(f"{incoming.name}, {ruleset.name}, gear"):
                incoming.sheets[ruleset] = Sheet(stats, _gear(ruleset, sheet.gear))
    return list(found.values())


def _ruleset(world: World, name: str, incoming: Incoming) -> Ruleset:
    ruleset = world.rulesets.get(fold(name))
    if ruleset is None:
        wrong = f"“{name[:40]}” isn't a ruleset" if name else "It is empty"
        raise UserError(f"{wrong}. Use one of {', '.join(world.rulesets)}, or delete the row.")
    if ruleset in incoming.sheets:
        raise UserError(f"{incoming.name} has two {ruleset.name} sheets. Keep one.")
    return ruleset


def _stats(layout: Layout, pairs: list[tuple[str, str]], where: str) -> Stats:
    stats: Stats = {}
    for name, text in pairs:
        with _at(f"{where} {name[:40]}"):
            for stat, value in layout.read_pairs([(name, text)], stats).items():
                if value is not None and stats.get(stat, value) != value:
                    raise UserError(f"{stat} is given twice, with different values. Keep one.")
                stats = stats if value is None else changed(stats, {stat: value})
    return stats


def _gear(ruleset: Ruleset, pieces: list[Stats]) -> tuple[Gear, ...]:
    fields = {field.name: field for field in fields_of(ruleset.gear)} if ruleset.gear else {}
    gear: dict[str, Gear] = {}
    for piece in pieces:
        piece = piece | {"bonus": str(piece["bonus"])} if "bonus" in piece else piece
        for name, value in piece.items():
            if name not in fields or type(value) is not fields[name].type:
                raise UserError(f"“{name[:40]}” isn't something that gear has, or its value is of the wrong type.")
        accepted = {name: fields[name].accept(value) for name, value in piece.items()}
        checked = sheets.checked_gear(ruleset, {name: value for name, value in accepted.items() if value is not None})
        if not checked.name or gear.setdefault(fold(checked.name), checked) is not checked:
            raise UserError("Each piece needs a name of its own.")
    return tuple(gear.values())


def _check_count(count: int) -> None:
    if count > MAX_IMPORTED:
        raise UserError(f"That is too many characters: the limit is {MAX_IMPORTED} in a file.")


@contextmanager
def _at(where: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{where}: {error} Nothing was imported.") from None
