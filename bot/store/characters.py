"""Characters, NPCs, their sheets, and who is in the party."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from msgspec import Struct, json

from bot.rules.sheets.layout import Sheet
from bot.store.database import Db
from bot.store.records import Character, Table
from bot.text import fold

_decode_sheet = json.Decoder(Sheet).decode
_SELECT = "SELECT c.id, c.name, c.owner_id, c.count FROM characters c"
_AT_TABLE = "c.guild_id = :guild AND c.npc_table IN (0, :npcs)"
_BROUGHT = "SELECT character_id FROM table_characters WHERE table_id = :table"


class Seat(IntEnum):
    """Where a character stands at a table that they have been brought to."""

    BENCHED = 0
    ALSO = 1  # In the party, beside their player's active character.
    ACTIVE = 2


class StoredSheet(Struct, frozen=True):
    sheet: Sheet
    edited: bool | None = False  # Since its last open save; None if there has been none.
    copy_id: int | None = 0  # None until a roll has used it as it now is.


def _select(db: Db, rest: str, values: Sequence[Any] | dict[str, Any]) -> list[Character]:
    return [Character(*row) for row in db.execute(f"{_SELECT} {rest}", values)]


def _scope(table: Table, npcs: bool) -> dict[str, Any]:
    return {"guild": table.guild_id, "npcs": table.id if npcs else 0}


def get(db: Db, table: Table, character_id: int, *, deleted: bool = False) -> Character | None:
    """With `deleted`, even one that is."""
    values = _scope(table, npcs=True) | {"id": character_id, "deleted": deleted}
    return next(iter(_select(db, f"WHERE c.id = :id AND {_AT_TABLE} AND (:deleted OR NOT deleted)", values)), None)


def named(db: Db, table: Table, key: str, *, npcs: bool) -> list[Character]:
    return _select(db, f"WHERE {_AT_TABLE} AND key = :key AND deleted = 0", _scope(table, npcs) | {"key": key})


def named_as_members(db: Db, table: Table, key: str, count: int) -> list[Character]:
    """NPCs and characters at this table with the name of one of a group's members, such as `goblin 2`."""
    number = "CAST(substr(key, length(:key) + 2) AS INTEGER)"
    return _select(
        db,
        f"""WHERE {_AT_TABLE} AND key > :key || ' 0' AND key < :key || ' :' AND deleted = 0
            AND key = :key || ' ' || {number} AND {number} BETWEEN 1 AND :count
            AND (npc_table OR c.id IN ({_BROUGHT}))""",
        _scope(table, npcs=True) | {"key": key, "count": count, "table": table.id},
    )


def containing(
    db: Db, table: Table, key: str, *, npcs: bool, user_id: int, others: bool, deleted: bool = False, most: int = -1
) -> list[Character]:
    """The user's own characters and, with `others`, those brought to this table.

    Best first: an exact name, then those that start with the key, then those in play here.
    """
    return _select(
        db,
        f"""WHERE {_AT_TABLE} AND instr(key, :key) AND (deleted > 0) = :deleted
            AND (npc_table OR owner_id = :owner OR :others AND c.id IN ({_BROUGHT}))
            ORDER BY key != :key, instr(key, :key) > 1,
                     NOT (npc_table OR c.id IN ({_BROUGHT} AND place)),
                     key, deleted DESC
            LIMIT :most""",
        _scope(table, npcs)
        | {"key": key, "owner": user_id, "others": others, "deleted": deleted, "table": table.id, "most": most},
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
        """INSERT INTO characters VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0) ON CONFLICT (id)
           DO UPDATE SET npc_table = ?3, owner_id = ?4, name = ?5, key = ?6, count = ?7, deleted = 0""",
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
    db.execute("UPDATE table_characters SET place = 0 WHERE character_id = ?", (character_id,))


def active(db: Db, table_id: int, user_id: int) -> Character | None:
    rest = "JOIN table_characters p ON p.character_id = c.id WHERE p.table_id = ? AND c.owner_id = ? AND place = 2"
    row = db.execute(f"{_SELECT} {rest}", (table_id, user_id)).fetchone()
    return Character(*row) if row else None


def party(db: Db, table_id: int) -> list[Character]:
    rest = "JOIN table_characters p ON p.character_id = c.id WHERE p.table_id = ? AND place ORDER BY key"
    return _select(db, rest, (table_id,))


def places(db: Db, character_id: int) -> dict[int, Seat]:
    """By each table that the character has been brought to."""
    rows = db.execute("SELECT table_id, place FROM table_characters WHERE character_id = ?", (character_id,))
    return {table_id: Seat(place) for table_id, place in rows}


def bring(db: Db, table_id: int, character_id: int, place: Seat | None = None) -> None:
    """With no `place`, a character that is there already keeps theirs."""
    db.execute(
        """INSERT INTO table_characters VALUES (?1, ?2, coalesce(?3, 0))
           ON CONFLICT DO UPDATE SET place = ?3 WHERE ?3 NOT NULL""",
        (table_id, character_id, None if place is None else int(place)),
    )


def bench(db: Db, table_id: int, user_id: int, *, companions_too: bool) -> None:
    db.execute(
        """UPDATE table_characters SET place = 0 WHERE table_id = ? AND place >= ?
           AND character_id IN (SELECT id FROM characters WHERE owner_id = ?)""",
        (table_id, int(Seat.ALSO if companions_too else Seat.ACTIVE), user_id),
    )


def leave_every_table(db: Db, character_id: int) -> None:
    db.execute("DELETE FROM table_characters WHERE character_id = ?", (character_id,))


def sheet(db: Db, character_id: int, ruleset: str) -> StoredSheet:
    query = "SELECT body, edited, copy_id FROM sheets WHERE character_id = ? AND ruleset = ?"
    row = db.execute(query, (character_id, ruleset)).fetchone()
    if not row:
        return StoredSheet(Sheet())
    return StoredSheet(_decode_sheet(row[0]), None if row[1] is None else bool(row[1]), row[2])


def sheets(db: Db, character_id: int) -> dict[str, Sheet]:
    rows = db.execute("SELECT ruleset, body FROM sheets WHERE character_id = ? ORDER BY ruleset", (character_id,))
    return {ruleset: sheet for ruleset, body in rows if (sheet := _decode_sheet(body)) != Sheet()}


def save_sheet(db: Db, character_id: int, ruleset: str, body: Sheet, *, edit: bool = True) -> None:
    """Without `edit`, the next card won't say that the sheet changed."""
    db.execute(
        """INSERT INTO sheets VALUES (?1, ?2, ?3, NULL, NULL) ON CONFLICT
           DO UPDATE SET body = ?3, edited = iif(?4 AND edited IS NOT NULL, 1, edited), copy_id = NULL
           WHERE body != ?3""",
        (character_id, ruleset, json.encode(body), edit),
    )


def copy_sheet(db: Db, guild_id: int, character_id: int, ruleset: str) -> int:
    """Keep the sheet as it now is, for the rolls that use it until it next changes."""
    where, key = "WHERE character_id = ? AND ruleset = ?", (character_id, ruleset)
    copy_id = db.execute(
        f"INSERT INTO sheet_copies SELECT NULL, ?, body FROM sheets {where}", (guild_id, *key)
    ).lastrowid
    db.execute(f"UPDATE sheets SET copy_id = ? {where}", (copy_id, *key))
    return copy_id or 0


def sheet_copy(db: Db, copy_id: int) -> Sheet:
    row = db.execute("SELECT body FROM sheet_copies WHERE id = ?", (copy_id,)).fetchone()
    return _decode_sheet(row[0]) if row else Sheet()


def mark_sheet_seen(db: Db, character_id: int, ruleset: str) -> None:
    db.execute("UPDATE sheets SET edited = 0 WHERE character_id = ? AND ruleset = ?", (character_id, ruleset))


def exists(db: Db, character_id: int) -> bool:
    """True of deleted characters too, until they are erased."""
    return db.execute("SELECT 1 FROM characters WHERE id = ?", (character_id,)).fetchone() is not None
