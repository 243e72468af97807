"""History as a file, from views alone: what the asker may not see is null."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from msgspec import json

from bot.dice.sources import commitment
from bot.errors import UserError
from bot.game import spreadsheet
from bot.game.context import TableContext
from bot.game.files import File, Format
from bot.game.history import lists as history
from bot.game.secrecy.views import RollView, View, Visibility
from bot.rules.check import Throw
from bot.rules.resolution import Result
from bot.store import tables
from bot.store.database import Db
from bot.store.records import Table

Row = dict[str, Any]

FACE_LISTS = ("faces", "attack_faces", "damage_faces", "duration_faces")
LARGEST_FILE = 9_000_000  # Discord takes 10 MiB.
_MOST_PARTS = 10
_CSV_COLUMNS = (
    *("id", "time", "ruleset", "character", "item", "save", "against", "faces", "total", "target", "outcome"),
    *("success", "damage", "chance", "secrecy", "typed", "ruling"),
    *("damage_types", "conditions", "hit_points", "fell"),
)


class Seeds:
    """A table's seeds as players may know them: every hash, and the seeds that have been revealed."""

    def __init__(self, db: Db, table: Table) -> None:
        self.revealed = tables.revealed_seeds(db, table.id)
        every = self.revealed | {table.seed_number: table.seed}
        self.hashes = {number: commitment(seed) for number, seed in every.items()}


def export(ctx: TableContext, query: history.Query, file_format: Format) -> list[File]:
    found = rows(ctx, query)
    if file_format == "json":
        return json_files("history", found)
    lines = (spreadsheet.line(_cell(row[column]) for column in _CSV_COLUMNS) for row in found)
    return _files("history", "csv", spreadsheet.BYTE_ORDER_MARK + spreadsheet.line(_CSV_COLUMNS), lines, b"", b"")


def json_files(name: str, found: Iterable[Row]) -> list[File]:
    return _files(name, "json", b"[\n", map(json.encode, found), b",\n", b"\n]\n")


def rows(ctx: TableContext, query: history.Query) -> Iterator[Row]:
    seeds = Seeds(ctx.db, ctx.table)
    for seen in history.views(ctx, query, oldest_first=True):
        yield from (row_for(seen, roll, seeds) for roll in seen.rolls if roll.result)


def row_for(seen: View, roll: RollView, seeds: Seeds) -> Row:
    assert roll.result is not None
    informed = roll.visibility >= Visibility.OUTCOME
    durations = tuple(throw for condition in seen.conditions for throw in condition.duration_dice)
    return {
        "id": roll.reference,
        "time": datetime.fromtimestamp(roll.time, UTC).isoformat(),
        "ruleset": seen.ruleset,
        "character": roll.name,
        "item": roll.part or None,
        "save": seen.subject if informed else None,
        "against": seen.label if informed else None,
        "secrecy": seen.secrecy,
        "call": seen.is_call,
        "repeat": seen.is_repeat if informed else None,
        **_result(roll.result, (roll.own_damage or seen.damage, durations) if informed else ((), ()), seeds),
        "hit_points": roll.hit_points and roll.hit_points[0],
        "fell": roll.fell if informed else None,
        "earlier": [_result(result, ((), ()), seeds) for result in roll.earlier],
    }


def _result(result: Result, shared: tuple[Sequence[Throw], Sequence[Throw]], seeds: Seeds) -> Row:
    """`shared` holds the dice of the damage and of any duration."""
    informed, target = result.grade is not None, result.target
    lists = dict(zip(FACE_LISTS, (result.throws, [target] if target else [], *shared), strict=True))
    proofs, faces = [], dict[str, list[int] | None]()
    for name, throws in lists.items():
        listed: list[int] = []
        for throw in throws:
            if draw := throw.draw:
                proofs.append(
                    {
                        "list": name,
                        "start": len(listed),
                        "sides": throw.sides,
                        "hash": seeds.hashes[draw.seed_number],
                        "seed": seeds.revealed.get(draw.seed_number),
                        "count": draw.count,
                        "interaction": str(draw.interaction),  # Too large for some JSON readers.
                        "index": draw.index,
                    }
                )
            listed += throw.faces
        faces[name] = listed if listed or (informed and name == "faces") else None
    return {
        **faces,
        "terms": [{"name": throw.name or throw.shown, "value": throw.total} for throw in result.throws] or None,
        "total": result.total,
        "target": target and target.total,
        "outcome": result.grade and result.grade.name,
        "success": result.grade and result.grade.success,
        "damage": result.damage,
        "damage_types": {part.type: part.amount for part in result.taken if part.type} or None,
        "defences": list(dict.fromkeys(reason for part in result.taken for reason in part.reasons)) or None,
        "conditions": list(result.conditions) or None,
        "chance": result.chance,
        "notes": [*result.notes, *result.details] if informed else None,
        "typed": any(throw.typed for throw in result.throws) if informed or result.throws else None,
        "ruling": result.ruling,
        "proofs": proofs,
    }


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(f"{amount} {name}" for name, amount in value.items())
    return " ".join(map(str, value)) if isinstance(value, list) else value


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
            zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(f"{stem}.{extension}", "w") as part,
        ):
            part.write(head + opener)
            for item in remaining:
                part.write(between + item)
                if buffer.tell() > LARGEST_FILE:
                    break
            part.write(tail)
        files.append(File(f"{stem}.zip", buffer.getvalue()))
    return files
