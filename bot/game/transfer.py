"""Characters in and out of files. An import is all or nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from bot.errors import UserError
from bot.game import characters, roster, sheets, spreadsheet
from bot.game.exports import File, Format
from bot.game.session import Session, World
from bot.options import fields_of
from bot.rules.ruleset import Ruleset
from bot.rules.sheet import Gear, Layout, Sheet, Stat, Stats, Value, changed, value_text
from bot.store import characters as stored
from bot.store.records import Character
from bot.text import fold

MAX_FILE = 2_000_000
MAX_IMPORTED = 700
_NAME, _RULESET, _NPC = "name", "ruleset", "npc count"
_GROUP = Stat(_NPC, 1, characters.MAX_GROUP)


class _SheetFile(Struct, forbid_unknown_fields=True, omit_defaults=True):
    stats: dict[str, Value | float | None] = field(default_factory=dict)
    gear: list[Stats] = field(default_factory=list)


class _CharacterFile(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    npc_count: int | None = None
    sheets: dict[str, _SheetFile] = field(default_factory=dict)


class Incoming(Struct):
    name: str
    npc_count: int | None
    has_gear: bool  # A CSV file has none, so it leaves the gear that is there.
    sheets: dict[Ruleset, Sheet] = field(default_factory=dict)


class Imported(Struct, frozen=True):
    created: list[str]
    updated: list[str]
    unchanged: list[str]


class WouldOverwriteError(UserError):
    def __init__(self, sheets: list[str]) -> None:
        super().__init__("That would overwrite existing sheets.")
        self.sheets = sheets


def export(session: Session, file_format: Format, who: str | None) -> File:
    """By default the user's own characters and, for a GM, the table's NPCs."""
    if who:
        chosen = list(dict.fromkeys(pick.character for pick in roster.pick(session, who)))
    else:
        chosen = stored.containing(session.db, session.table, "", npcs=False, owner_id=session.user_id)
        chosen += stored.npcs_of(session.db, session.table) if session.is_gm else []
    if not chosen:
        raise UserError("You have no characters here to export. Make one with /character create.")
    files = [as_file(each, stored.sheets(session.db, each.id)) for each in sorted(chosen, key=lambda c: fold(c.name))]
    if file_format == "csv":
        return File("characters.csv", _csv(session.world, files))
    return File("characters.json", msgspec.json.format(msgspec.json.encode(files)) + b"\n")


def as_file(character: Character, its_sheets: dict[str, Sheet]) -> _CharacterFile:
    return _CharacterFile(
        character.name,
        character.count if character.is_npc else None,
        {
            ruleset: _SheetFile(dict(sheet.stats), [sheets.gear_options(piece) for piece in sheet.gear])
            for ruleset, sheet in its_sheets.items()
        },
    )


def read(world: World, data: bytes) -> list[Incoming]:
    """Parse and check a file. It needs no database, so it can run where it holds up nobody."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("That is a workbook. Save it as CSV, and import that.")
    try:
        text = spreadsheet.decode(data).lstrip("\ufeff")
    except UnicodeError:
        raise UserError("I can't read that file as text. Save it as CSV in UTF-8.") from None
    is_json = text.lstrip()[:1] == "{" or text.lstrip().replace("[", "", 1).lstrip()[:1] in ("{", "]")
    incoming = _read_json(world, text) if is_json else _read_csv(world, text)
    if not incoming:
        raise UserError("That file has no characters in it.")
    return incoming


def apply(session: Session, incoming: list[Incoming], overwrite: bool) -> Imported:
    done, replaced = Imported([], [], []), []
    for each in incoming:
        character, is_new = _place(session, each)
        changes = False
        for ruleset, sheet in each.sheets.items():
            old, _ = stored.sheet(session.db, character.id, ruleset.name)
            new = sheet if each.has_gear else replace(old, stats=sheet.stats)
            if new != old:
                changes = True
                replaced += [f"{character.name} ({ruleset.name})"] if old != Sheet() else []
                sheets.save(session, ruleset, character, new)
        if each.npc_count not in (None, character.count):
            changes = True
            replaced.append(f"{character.name} (count)")
            stored.save(session.db, session.table, replace(character, count=each.npc_count))
        (done.created if is_new else done.updated if changes else done.unchanged).append(character.name)
    if replaced and not overwrite:
        raise WouldOverwriteError(replaced)
    return done


def _place(session: Session, incoming: Incoming) -> tuple[Character, bool]:
    is_npc = incoming.npc_count is not None
    if is_npc:
        session.require_gm("import NPCs")
    found = stored.named(session.db, session.table, fold(incoming.name), npcs=session.is_gm)
    # A row that doesn't say it is an NPC still means the GM's NPC, if that is the only one of the name.
    if existing := [each for each in found if each.is_npc == is_npc] or ([] if is_npc else found):
        return roster.editable(session, existing[0]), False
    character = characters.add(session, incoming.name, None if is_npc else session.user_id, incoming.npc_count or 1)
    if not is_npc and not roster.active(session):
        stored.set_active(session.db, session.table.id, session.user_id, character.id)
    return character, True


def _csv(world: World, files: list[_CharacterFile]) -> bytes:
    columns = {_NAME: _NAME, _RULESET: _RULESET} | ({_NPC: _NPC} if any(f.npc_count for f in files) else {})
    rows: list[dict[str, Any]] = []
    for file in files:
        for ruleset, sheet in (file.sheets or {"": _SheetFile()}).items():
            row: dict[str, Any] = {_NAME: file.name, _RULESET: ruleset, _NPC: file.npc_count}
            for name, value in sheet.stats.items():
                heading = (
                    f'"{name}"'
                    if fold(name) in (_NAME, _RULESET, _NPC)
                    else world.ruleset(ruleset).sheet.spelling(name)
                )
                row[columns.setdefault(fold(heading), heading)] = (
                    value_text(value) if isinstance(value, bool) else value
                )
            rows.append(row)
    lines = [columns.values(), *([row.get(heading) for heading in columns.values()] for row in rows)]
    return spreadsheet.BYTE_ORDER_MARK + b"".join(map(spreadsheet.line, lines))


def _read_csv(world: World, text: str) -> list[Incoming]:
    found: dict[tuple[str, bool], Incoming] = {}
    for number, cells in spreadsheet.records(text, (_NAME, _RULESET)):
        own = {fold(heading): cell for heading, cell in cells if fold(heading) in (_NAME, _RULESET, _NPC)}
        stats = [(heading, cell) for heading, cell in cells if fold(heading) not in own]
        with _at(f"Row {number}, column {_NPC}"):
            count = int(_GROUP.read(own[_NPC])) if _NPC in own else None
        with _at(f"Row {number}, column {_NAME}"):
            name = characters.checked_name(own.get(_NAME, ""))
            incoming = found.setdefault((fold(name), bool(count)), Incoming(name, count, has_gear=False))
        _check_count(len(found))
        if _RULESET not in own and not stats:
            continue
        with _at(f"Row {number}, column {_RULESET}"):
            ruleset = _ruleset(world, own.get(_RULESET, ""), incoming)
        incoming.sheets[ruleset] = Sheet(_stats(ruleset.sheet, stats, f"Row {number}, column"))
    return list(found.values())


def _read_json(world: World, text: str) -> list[Incoming]:
    try:
        parsed = msgspec.json.decode(text, type=list[_CharacterFile] | _CharacterFile, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"That isn't JSON as /character export writes it: {error}.") from None
    files: list[_CharacterFile] = parsed if isinstance(parsed, list) else [parsed]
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
        raise UserError(f"“{name[:40]}” isn't a ruleset. Use one of {', '.join(world.rulesets)}.")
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
