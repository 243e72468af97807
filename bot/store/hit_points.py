"""Each character's ledger of hit points at a table."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec import msgpack

from bot.store.database import Db
from bot.store.records import HpEntry

_decode = msgpack.Decoder(HpEntry).decode


def of(db: Db, table_id: int, character_id: int) -> dict[int, list[HpEntry]]:
    """By member, oldest first."""
    found: dict[int, list[HpEntry]] = {}
    query = "SELECT id, body FROM hit_points WHERE character_id = ? AND table_id = ? ORDER BY id"
    for row_id, body in db.execute(query, (character_id, table_id)):
        entry = _decode(body)
        entry.id = row_id
        found.setdefault(entry.member, []).append(entry)
    return {member: sorted(entries, key=attrgetter("place")) for member, entries in found.items()}


def characters_at(db: Db, table_id: int) -> list[int]:
    query = "SELECT DISTINCT character_id FROM hit_points WHERE table_id = ?"
    return [character_id for (character_id,) in db.execute(query, (table_id,))]


def add(db: Db, table_id: int, character_id: int, entry: HpEntry) -> None:
    query = "INSERT INTO hit_points (table_id, character_id, body) VALUES (?, ?, ?)"
    entry.id = db.execute(query, (table_id, character_id, msgpack.encode(entry))).lastrowid or 0


def update(db: Db, entry: HpEntry) -> None:
    db.execute("UPDATE hit_points SET body = ? WHERE id = ?", (msgpack.encode(entry), entry.id))


def delete(db: Db, entries: Iterable[HpEntry]) -> None:
    db.executemany("DELETE FROM hit_points WHERE id = ?", [(entry.id,) for entry in entries])
