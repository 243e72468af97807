"""Effects on characters, in the order that they were added."""

from collections.abc import Iterable
from typing import Any

from msgspec import msgpack

from bot.store.database import Db
from bot.store.records import AppliedEffect

_decode = msgpack.Decoder(AppliedEffect).decode
_AT_TABLE = "FROM effects JOIN characters ON characters.id = character_id WHERE table_id = ?"
_IN_PLAY = f"{_AT_TABLE} AND NOT deleted"


def _read(rows: Iterable[Any]) -> list[AppliedEffect]:
    found = []
    for row_id, body in rows:
        found.append(_decode(body))
        found[-1].id = row_id
    return found


def on_character(db: Db, table_id: int, character_id: int) -> list[AppliedEffect]:
    query = "SELECT id, body FROM effects WHERE character_id = ? AND table_id = ? ORDER BY id"
    return _read(db.execute(query, (character_id, table_id)))


def at_table(db: Db, table_id: int) -> list[AppliedEffect]:
    return _read(db.execute("SELECT id, body FROM effects WHERE table_id = ? ORDER BY id", (table_id,)))


def in_play(db: Db, table_id: int, *, most: int) -> list[AppliedEffect]:
    """Without those on deleted characters, which a long campaign has many of."""
    return _read(db.execute(f"SELECT effects.id, body {_IN_PLAY} ORDER BY effects.id LIMIT ?", (table_id, most)))


def set_aside(db: Db, table_id: int, *, most: int) -> list[AppliedEffect]:
    """The newest of those on deleted characters."""
    query = f"SELECT effects.id, body {_AT_TABLE} AND deleted ORDER BY effects.id DESC LIMIT ?"
    return _read(db.execute(query, (table_id, most)))[::-1]


def count_in_play(db: Db, table_id: int) -> int:
    return int(db.execute(f"SELECT count(*) {_IN_PLAY}", (table_id,)).fetchone()[0])


def add(db: Db, table_id: int, applied: AppliedEffect) -> None:
    query = "INSERT INTO effects (table_id, character_id, body) VALUES (?, ?, ?)"
    applied.id = db.execute(query, (table_id, applied.character_id, msgpack.encode(applied))).lastrowid or 0


def update(db: Db, applied: AppliedEffect) -> None:
    db.execute("UPDATE effects SET body = ? WHERE id = ?", (msgpack.encode(applied), applied.id))


def delete(db: Db, effects: Iterable[AppliedEffect]) -> None:
    db.executemany("DELETE FROM effects WHERE id = ?", [(applied.id,) for applied in effects])
