"""Lasting effects, in the order that they were added."""

from collections.abc import Iterable
from typing import Any

from msgspec import json
from msgspec.structs import replace

from bot.store.database import Db
from bot.store.records import AppliedEffect

_decode = json.Decoder(AppliedEffect).decode


def _read(rows: Iterable[Any]) -> list[AppliedEffect]:
    found = []
    for row_id, body in rows:
        borne = _decode(body)
        borne.effect = replace(borne.effect, id=row_id)
        found.append(borne)
    return found


def on_character(db: Db, table_id: int, character_id: int) -> list[AppliedEffect]:
    query = "SELECT id, body FROM effects WHERE character_id = ? AND table_id = ? ORDER BY id"
    return _read(db.execute(query, (character_id, table_id)))


def at_table(db: Db, table_id: int) -> list[AppliedEffect]:
    return _read(db.execute("SELECT id, body FROM effects WHERE table_id = ? ORDER BY id", (table_id,)))


def add(db: Db, table_id: int, borne: AppliedEffect) -> None:
    query = "INSERT INTO effects (table_id, character_id, body) VALUES (?, ?, ?)"
    db.execute(query, (table_id, borne.character_id, json.encode(borne)))


def update(db: Db, borne: AppliedEffect) -> None:
    db.execute("UPDATE effects SET body = ? WHERE id = ?", (json.encode(borne), borne.effect.id))


def delete(db: Db, effects: Iterable[AppliedEffect]) -> None:
    db.executemany("DELETE FROM effects WHERE id = ?", [(borne.effect.id,) for borne in effects])
