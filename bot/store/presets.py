"""Saved commands: a table's, for its GMs, or one player's."""

from collections.abc import Callable

from msgspec import json

from bot.store.database import Db
from bot.store.records import Preset, Table
from bot.text import fold

_decode = json.Decoder(Preset).decode
_SHELF = "guild_id = ? AND scope_id = ? AND owner_id = ?"


def _shelf(table: Table, owner_id: int | None) -> tuple[int, int, int]:
    return (table.guild_id, table.guild_id, owner_id) if owner_id else (table.guild_id, table.id, 0)


def of(db: Db, table: Table, owner_id: int | None) -> list[Preset]:
    rows = db.execute(f"SELECT body FROM presets WHERE {_SHELF} ORDER BY key", _shelf(table, owner_id))
    return [_decode(body) for (body,) in rows]


def save(db: Db, table: Table, owner_id: int | None, preset: Preset) -> None:
    values = (*_shelf(table, owner_id), fold(preset.name), json.encode(preset))
    db.execute("INSERT OR REPLACE INTO presets VALUES (?, ?, ?, ?, ?)", values)


def delete(db: Db, table: Table, owner_id: int | None, name: str) -> None:
    db.execute(f"DELETE FROM presets WHERE {_SHELF} AND key = ?", (*_shelf(table, owner_id), fold(name)))


def rewrite_all(db: Db, guild_id: int, change: Callable[[Preset, int | None], Preset]) -> None:
    """Change every preset on a server, given its table if it is a GM's. A new name that is taken replaces the other."""
    for *shelf, key, body in db.execute("SELECT * FROM presets WHERE guild_id = ?", (guild_id,)).fetchall():
        if (changed := change(old := _decode(body), None if shelf[2] else shelf[1])) != old:
            query = f"UPDATE OR REPLACE presets SET key = ?, body = ? WHERE {_SHELF} AND key = ?"
            db.execute(query, (fold(changed.name), json.encode(changed), *shelf, key))
