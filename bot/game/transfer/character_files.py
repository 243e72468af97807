"""Our own JSON and CSV: writing them, and reading them back. See docs/files.md."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from bot.errors import UserError
from bot.game import spreadsheet
from bot.game.roster.naming import checked_name
from bot.game.transfer.mapping import Mapper
from bot.game.transfer.records import (
    MAX_FILE,
    MAX_IMPORTED,
    NPC_COUNT,
    RULESET,
    Incoming,
    Pair,
    Record,
    check_count,
)
from bot.options import fields_of
from bot.rules.gear import MAX_GEAR, checked_gear, gear_options
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import Gear, Sheet, Stats, Value, value_text
from bot.text import clip, fold, listing

_OWN_COLUMNS = _NAME, _RULESET, _NPC = "name", RULESET, NPC_COUNT.name
_NO_RULESET = "none"


class _SheetEntry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    stats: dict[str, Value | float | None] = field(default_factory=dict)
    gear: list[Stats] = field(default_factory=list)


class Entry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    npc_count: int | None = None
    sheets: dict[str, _SheetEntry] = field(default_factory=dict)


def as_entry(name: str, npc_count: int | None, sheets: dict[str, Sheet]) -> Entry:
    written = {
        ruleset: _SheetEntry(dict(sheet.stats), [gear_options(piece) for piece in sheet.gear])
        for ruleset, sheet in sheets.items()
    }
    return Entry(name, npc_count, written)


def write(rulesets: Sequence[Ruleset], entries: list[Entry], file_format: Literal["json", "csv"]) -> bytes:
    is_csv = file_format == "csv"
    content = _csv(rulesets, entries) if is_csv else msgspec.json.format(msgspec.json.encode(entries)) + b"\n"
    if len(content) > MAX_FILE or len(entries) > MAX_IMPORTED:
        raise UserError("That is more than one file can import again. Export a few at a time, with “who”.")
    return content


def _csv(rulesets: Sequence[Ruleset], entries: list[Entry]) -> bytes:
    layouts = {ruleset.name: ruleset.sheet for ruleset in rulesets}
    columns = {name: name for name in (_NAME, _RULESET, *([_NPC] if any(e.npc_count for e in entries) else []))}
    headings: dict[tuple[str, str], str] = {}
    rows: list[dict[str, Any]] = []
    for entry in entries:
        for ruleset, sheet in (entry.sheets or {_NO_RULESET: _SheetEntry()}).items():
            rows.append({_NAME: entry.name, _RULESET: ruleset, _NPC: entry.npc_count})
            for name, value in sheet.stats.items():
                if (ruleset, name) not in headings:
                    # Quotes are always safe, so they serve for a ruleset that isn't loaded.
                    is_plain = ruleset in layouts and fold(name) not in _OWN_COLUMNS
                    heading = layouts[ruleset].spelling(name) if is_plain else f'"{name}"'
                    headings[ruleset, name] = columns.setdefault(fold(heading), heading)
                rows[-1][headings[ruleset, name]] = value_text(value) if isinstance(value, bool) else value
    if len(columns) > spreadsheet.MOST_COLUMNS or len(columns) + sum(map(len, rows)) > spreadsheet.MOST_CELLS:
        raise UserError("That would have more columns or cells than a CSV file can import again. Export it as JSON.")
    lines = [columns.values(), *([row.get(heading) for heading in columns.values()] for row in rows)]
    return spreadsheet.BYTE_ORDER_MARK + b"".join(map(spreadsheet.line, lines))


def is_own_json(items: list[dict[str, Any]]) -> bool:
    return any("sheets" in item for item in items) or all(item.keys() <= {"name", "npc_count"} for item in items)


class OwnFile:
    """The characters of one file. A sheet with anything wrong in it is left out whole, and costs no other."""

    def __init__(self, rulesets: Sequence[Ruleset], chosen: Ruleset | None) -> None:
        self._mappers = {ruleset: Mapper(ruleset.sheet, exact=True) for ruleset in rulesets}
        self._chosen = chosen
        self._remarks: dict[str, None] = {}
        self.found: dict[tuple[str, bool], Incoming] = {}
        self.left_out: list[str] = []

    def read_json(self, items: list[dict[str, Any]]) -> None:
        for number, item in enumerate(items, start=1):
            with self._or_left_out(f"Character {number}"):
                entry = msgspec.convert(item, Entry, strict=False)
                incoming = _incoming(entry.name, "" if entry.npc_count is None else str(entry.npc_count), True)
                if _key(incoming) in self.found:
                    raise UserError(f"{incoming.name} is in the file twice.")
                for name, sheet in entry.sheets.items():
                    with self._or_left_out(f"{incoming.name}, {clip(name, 40)}"):
                        # These names were accepted once already, so none is taken for a misspelling.
                        pairs = [(f'"{stat}"', str(value)) for stat, value in sheet.stats.items() if value is not None]
                        self._add_sheet(incoming, name, pairs, sheet.gear)
                if incoming.sheets or not entry.sheets:
                    self.found[_key(incoming)] = incoming
        self._name_remarks()

    def read_table(self, records: list[Record]) -> None:
        for record in records:
            own = {fold(label): text for label, text in record.pairs if fold(label) in _OWN_COLUMNS}
            pairs = [pair for pair in record.pairs if fold(pair[0]) not in _OWN_COLUMNS]
            with self._or_left_out(record.title):
                if record.flaw or record.left_out:
                    raise UserError(record.flaw or record.left_out[0])
                incoming = _incoming(record.name, own.get(_NPC, ""), False)
                incoming = self.found.get(_key(incoming), incoming)
                if fold(own.get(_RULESET, "")) != _NO_RULESET or any(text[-1].isdigit() for _, text in pairs):
                    self._add_sheet(incoming, own.get(_RULESET, ""), pairs, [])
                else:
                    self._remarks |= dict.fromkeys(label for label, _ in pairs)
                self.found[_key(incoming)] = incoming
            check_count(len(self.found))
        self._name_remarks()

    def _add_sheet(self, incoming: Incoming, ruleset_name: str, pairs: list[Pair], gear: list[Stats]) -> None:
        ruleset = self._ruleset(ruleset_name)
        if ruleset in incoming.sheets:
            raise UserError(f"{incoming.name} has two {ruleset.name} sheets.")
        mapped = self._mappers[ruleset].map(pairs)
        if mapped.errors:
            raise UserError(mapped.errors[0])
        incoming.sheets[ruleset] = Sheet(mapped.stats, _gear(ruleset, gear))
        incoming.cleared[ruleset] = mapped.cleared
        self.left_out += [f"{incoming.name}: {reason}" for reason in mapped.left_out]
        self._remarks |= dict.fromkeys(label for label, _ in mapped.unplaced)

    def _ruleset(self, name: str) -> Ruleset:
        ruleset = next((each for each in self._mappers if each.name == fold(name)), None) if name else self._chosen
        if ruleset is None:
            wrong = f"“{clip(name, 40)}” isn't a ruleset here" if name else "It names no ruleset"
            raise UserError(f"{wrong}. Use {listing([each.name for each in self._mappers], 'or')}.")
        if self._chosen not in (None, ruleset):
            raise UserError(f"It is a {ruleset.name} sheet, and another ruleset was asked for.")
        return ruleset

    def _name_remarks(self) -> None:
        if self._remarks:
            self.left_out.append(f"These hold no stats: {clip(listing(list(self._remarks)), 300)}.")

    @contextmanager
    def _or_left_out(self, where: str) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.left_out.append(f"{where}: {error}")
        except msgspec.ValidationError as error:
            self.left_out.append(f"{where}: That isn't as /character export writes it: {clip(str(error), 120)}.")


def _incoming(name: str, npc_count: str, complete: bool) -> Incoming:
    count = int(NPC_COUNT.read(npc_count)) if npc_count else None
    return Incoming(checked_name(name), count, is_monster=count is not None, complete=complete)


def _key(incoming: Incoming) -> tuple[str, bool]:
    return fold(incoming.name), incoming.is_monster


def _gear(ruleset: Ruleset, pieces: list[Stats]) -> tuple[Gear, ...]:
    if len(pieces) > MAX_GEAR:
        raise UserError(f"The limit is {MAX_GEAR} pieces of gear on a sheet.")
    fields = {field.name: field for field in fields_of(ruleset.gear)} if ruleset.gear else {}
    gear: dict[str, Gear] = {}
    for piece in pieces:
        piece = piece | {"bonus": str(piece["bonus"])} if "bonus" in piece else piece
        for name, value in piece.items():
            if name not in fields or type(value) is not fields[name].type:
                raise UserError(f"“{name[:40]}” isn't something that gear has, or its value is of the wrong type.")
        accepted = {name: fields[name].accept(value) for name, value in piece.items()}
        checked = checked_gear(ruleset, {name: value for name, value in accepted.items() if value is not None})
        if not checked.name or gear.setdefault(fold(checked.name), checked) is not checked:
            raise UserError("Each piece of gear needs a name of its own.")
    return tuple(gear.values())
