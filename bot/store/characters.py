"""Characters, NPCs, their sheets, and who is in the party."""

from collections.abc import Sequence
from typing import Any

from msgspec import json

from bot.rules.sheet import Sheet
from bot.store.database import Db
from bot.store.records import Character, Table
from bot.text import fold

_decode_sheet = json.Decoder(Sheet).decode
_SELECT = "SELECT c.id, c.name, c.owner_id, c.count FROM characters c"
_AT_TABLE = "c.guild_id = :guild AND c.npc_table IN (0, :npcs)"


def _select(db: Db, rest: str, values: Sequence[Any] | dict[str, Any]) -> list[Character]:
    return [Character(*row) for row in db.execute(f"{_SELECT} {rest}", values)]


def _scope(table: Table, npcs: bool) -> dict[str, Any]:
    return {"guild": table.guild_id, "npcs": table.id if npcs else 0}


def get(db: Db, table: Table, character_id: int) -> Character | None:
    values = _scope(table, npcs=True) | {"id": character_id}
    return next(iter(_select(db, f"WHERE c.id = :id AND {_AT_TABLE} AND NOT deleted", values)), None)


def named(db: Db, table: Table, key: str, *, npcs: bool) -> list[Character]:
    return _select(db, f"WHERE {_AT_TABLE} AND key = :key AND deleted = 0", _scope(table, npcs) | {"key": key})


def containing(
    db: Db, table: Table, key: str, *, npcs: bool, owner_id: int | None, deleted: bool = False, most: int = -1
) -> list[Character]:
    """Best first: an exact name, then those that start with the key, then those in play at this table."""
    return _select(
        db,
        f"""WHERE {_AT_TABLE} AND instr(key, :key) AND (deleted > 0) = :deleted
            {"AND owner_id = :owner" if owner_id else ""}
            ORDER BY key != :key, instr(key, :key) > 1,
                     NOT (npc_table OR c.id IN (SELECT character_id FROM party WHERE table_id = :table)),
                     key, deleted DESC
            LIMIT :most""",
        _scope(table, npcs) | {"key": key, "owner": owner_id, "deleted": deleted, "table": table.id, "most": most},
    )


def npcs_of(db: Db, table: Table) -> list[Character]:
    return _select(db, "WHERE guild_id = ? AND npc_table = ? AND NOT deleted ORDER BY key", (table.guild_id, table.id))


def count_like(db: Db, table: Table, character: Character, *, deleted: bool) -> int:
    """How many characters share this one's owner, or for an NPC its table."""
    whose, value = ("npc_table", table.id) if character.is_npc else ("owner_id", character.owner_id)
    query = f"SELECT count(*) FROM characters WHERE guild_id = ? AND {whose} = ? AND (deleted > 0) = ?"
    return int(db.execute(query, (table.guild_id, value, deleted)).fetchone()[0])


def save(db: Db, table: Table, character: Character) -> None:
    """Add, change or bring back a character."""
    db.execute(
        """INSERT INTO characters VALUES (?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT (id)
           DO UPDATE SET name = excluded.name, key = excluded.key, count = excluded.count, deleted = 0""",
        (
            character.id,
            table.guild_id,
            table.id if character.is_npc else 0,
            character.owner_id,
            character.name,
            fold(character.name),
            character.count,
        ),
    )


def delete(db: Db, character_id: int) -> None:
    """Set a character aside, whole, so that it can be restored."""
    db.execute(
        """UPDATE characters AS c SET deleted = 1 + (
               SELECT max(deleted) FROM characters WHERE (guild_id, npc_table, key) = (c.guild_id, c.npc_table, c.key)
           ) WHERE id = ?""",
        (character_id,),
    )
    db.execute("DELETE FROM party WHERE character_id = ?", (character_id,))


def active(db: Db, table_id: int, user_id: int) -> Character | None:
    rest = "JOIN party p ON p.character_id = c.id WHERE p.table_id = ? AND p.user_id = ?"
    row = db.execute(f"{_SELECT} {rest}", (table_id, user_id)).fetchone()
    return Character(*row) if row else None


def party(db: Db, table_id: int) -> list[Character]:
    return _select(db, "JOIN party p ON p.character_id = c.id WHERE p.table_id = ? ORDER BY key", (table_id,))


def tables_played_at(db: Db, character_id: int) -> list[int]:
    return [table for (table,) in db.execute("SELECT table_id FROM party WHERE character_id = ?", (character_id,))]


def set_active(db: Db, table_id: int, user_id: int, character_id: int | None) -> None:
    db.execute("DELETE FROM party WHERE table_id = ? AND user_id = ?", (table_id, user_id))
    if character_id:
        db.execute("INSERT INTO party VALUES (?, ?, ?)", (table_id, user_id, character_id))


def sheet(db: Db, character_id: int, ruleset: str) -> tuple[Sheet, bool | None]:
    """The sheet, and whether it was edited after its last open save; None if there has been none."""
    query = "SELECT body, edited FROM sheets WHERE character_id = ? AND ruleset = ?"
    row = db.execute(query, (character_id, ruleset)).fetchone()
    return (_decode_sheet(row[0]), None if row[1] is None else bool(row[1])) if row else (Sheet(), False)


def sheets(db: Db, character_id: int) -> dict[str, Sheet]:
    rows = db.execute("SELECT ruleset, body FROM sheets WHERE character_id = ? ORDER BY ruleset", (character_id,))
    return {ruleset: sheet for ruleset, body in rows if (sheet := _decode_sheet(body)) != Sheet()}


def save_sheet(db: Db, character_id: int, ruleset: str, body: Sheet, *, edit: bool = True) -> None:
    db.execute(
        """INSERT INTO sheets VALUES (?1, ?2, ?3, NULL) ON CONFLICT
           DO UPDATE SET body = ?3, edited = iif(?4 AND edited IS NOT NULL AND body != ?3, 1, edited)""",
        (character_id, ruleset, json.encode(body), edit),
    )


def mark_sheet_seen(db: Db, character_id: int, ruleset: str) -> None:
    db.execute("UPDATE sheets SET edited = 0 WHERE character_id = ? AND ruleset = ?", (character_id, ruleset))


def exists(db: Db, character_id: int) -> bool:
    """True of deleted characters too, until they are erased."""
    return db.execute("SELECT 1 FROM characters WHERE id = ?", (character_id,)).fetchone() is not None
