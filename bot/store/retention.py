"""Finding and erasing what is kept about a user or a server."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from msgspec import json, msgpack

from bot.rules.sheets.layout import Sheet
from bot.store import characters
from bot.store.database import Db
from bot.store.records import Character, Kind, Preset

# With :guild null, a statement covers every server.
_IN_SCOPE = "(:guild IS NULL OR guild_id = :guild)"
_TABLES = f"(SELECT id FROM tables WHERE {_IN_SCOPE})"
_APPOINTED = f"kind IN ('user', 'holder') AND id = :user AND +table_id IN {_TABLES}"
_PURGED_AT_ONCE = 500


def _scope(user_id: int, guild_id: int | None) -> dict[str, Any]:
    return {"user": user_id, "guild": guild_id, "packed": msgpack.encode(user_id)}


def roll_sets_of(db: Db, user_id: int, guild_id: int | None) -> dict[int, list[int]]:
    """By server, every roll set that holds the user's id or was sent to them. It reads them all."""
    rows = db.execute(
        f"""SELECT guild_id, s.id FROM tables t CROSS JOIN roll_sets s ON s.table_id = t.id WHERE {_IN_SCOPE} AND (
                author_id = :user
                OR EXISTS (SELECT 1 FROM rolls r WHERE roll_set_id = s.id AND instr(r.body, :packed))
                OR EXISTS (SELECT 1 FROM cards WHERE roll_set_id = s.id AND recipient = :user)
            ) ORDER BY s.id""",
        _scope(user_id, guild_id),
    )
    found: dict[int, list[int]] = {}
    for server, roll_set_id in rows:
        found.setdefault(server, []).append(roll_set_id)
    return found


def appearances_of(db: Db, user_id: int, guild_id: int) -> set[int]:
    """The roll sets of the characters that the user has now, whoever had them then."""
    query = """SELECT roll_set_id FROM appearances
               WHERE character_id IN (SELECT id FROM characters WHERE owner_id = ? AND guild_id = ?)"""
    return _column(db, query, (user_id, guild_id))


def servers_that_know(db: Db, user_id: int, guild_id: int | None) -> set[int]:
    """Those that keep something of the user, roll sets aside."""
    query = f"""SELECT guild_id FROM characters WHERE owner_id = :user AND {_IN_SCOPE}
        UNION SELECT guild_id FROM tables WHERE {_IN_SCOPE} AND id IN (
            SELECT table_id FROM effects WHERE instr(body, :packed)
            UNION SELECT table_id FROM hit_points WHERE instr(body, :packed)
            UNION SELECT table_id FROM outbox WHERE instr(notice, :user))"""
    return _column(db, query, _scope(user_id, guild_id))


def roll_sets_that_say(db: Db, guild_id: int, words: Collection[str]) -> set[int]:
    """Those that hold any of these lower-case words, in any case."""
    sets = "FROM roll_sets WHERE table_id IN (SELECT id FROM tables WHERE guild_id = ?1)"
    query = f"""SELECT id, body {sets} UNION ALL SELECT id, CAST(label AS BLOB) {sets} AND label NOT NULL
                UNION ALL SELECT roll_set_id, body FROM rolls WHERE roll_set_id IN (SELECT id {sets})"""
    return set(_that_say(db, query, guild_id, words))


def sheet_copies_that_say(db: Db, guild_id: int, words: Collection[str]) -> list[int]:
    return _that_say(db, "SELECT id, body FROM sheet_copies WHERE guild_id = ?", guild_id, words)


def _that_say(db: Db, query: str, guild_id: int, words: Collection[str]) -> list[int]:
    # SQLite ignores the case of ASCII letters only.
    texts = ((key, body.decode(errors="ignore").lower()) for key, body in db.execute(query, (guild_id,)) if words)
    return [key for key, text in texts if any(word in text for word in words)]


def words_in_use(db: Db, user_id: int, guild_id: int) -> set[str]:
    """The names of other players' characters on a server, and of the stats on any of its sheets."""
    query = """SELECT name FROM characters WHERE guild_id = :guild AND owner_id != :user AND NOT deleted
               UNION SELECT stat.key FROM characters c JOIN sheets s ON s.character_id = c.id,
               json_each(CAST(s.body AS TEXT), '$.stats') stat WHERE guild_id = :guild"""
    return _column(db, query, _scope(user_id, guild_id))


def known_users(db: Db) -> set[int]:
    query = f"""SELECT owner_id FROM characters UNION SELECT owner_id FROM presets UNION SELECT author_id FROM roll_sets
                UNION SELECT id FROM gms WHERE kind != 'role' UNION SELECT user_id FROM dm_channels
                UNION SELECT recipient FROM outbox WHERE kind IN ({Kind.PLAYER:d}, {Kind.GM:d})"""
    return _column(db, query, ()) - {None, 0}


def owner_of(db: Db, character_id: int | None) -> int | None:
    return next(iter(_column(db, "SELECT owner_id FROM characters WHERE id = ?", (character_id,))), None)


def tables_of(db: Db, guild_id: int) -> set[int]:
    """Removed ones too."""
    return _column(db, "SELECT id FROM tables WHERE guild_id = ?", (guild_id,))


def preset_keys(db: Db, guild_id: int) -> set[str]:
    return _column(db, "SELECT key FROM presets WHERE guild_id = ?", (guild_id,))


def _column(db: Db, query: str, values: Sequence[object] | dict[str, Any]) -> set[Any]:
    return {value for (value,) in db.execute(query, values)}


def characters_of(db: Db, user_id: int, guild_id: int | None) -> list[tuple[int, bool, Character]]:
    """With each its server, and whether it is deleted."""
    rows = db.execute(
        f"""SELECT guild_id, deleted, id, name, owner_id, count FROM characters
            WHERE owner_id = :user AND {_IN_SCOPE} ORDER BY guild_id, key""",
        _scope(user_id, guild_id),
    )
    return [(guild, bool(deleted), Character(*rest)) for guild, deleted, *rest in rows]


def presets_of(db: Db, user_id: int, guild_id: int | None) -> list[Preset]:
    query = f"SELECT body FROM presets WHERE owner_id = :user AND {_IN_SCOPE}"
    return [json.decode(body, type=Preset) for (body,) in db.execute(query, _scope(user_id, guild_id))]


def spells_of(db: Db, user_id: int, guild_id: int | None) -> list[int]:
    query = f"""SELECT id FROM roll_sets s WHERE author_id = :user AND +table_id IN {_TABLES}
                AND NOT EXISTS (SELECT 1 FROM rolls WHERE roll_set_id = s.id)"""
    return sorted(_column(db, query, _scope(user_id, guild_id)))


def appointments_of(db: Db, user_id: int, guild_id: int | None) -> list[int]:
    query = f"SELECT DISTINCT table_id FROM gms WHERE {_APPOINTED}"
    return [table_id for (table_id,) in db.execute(query, _scope(user_id, guild_id))]


def rewrite_sheet_copies(db: Db, copy_ids: Iterable[int], change: Callable[[Sheet], Sheet]) -> None:
    for copy_id in copy_ids:
        body = json.encode(change(characters.sheet_copy(db, copy_id)))
        db.execute("UPDATE sheet_copies SET body = ? WHERE id = ?", (body, copy_id))
        db.execute("UPDATE sheets SET copy_id = NULL WHERE copy_id = ?", (copy_id,))  # It is no longer a true copy.


def notices_owed(db: Db, table_id: int) -> list[tuple[int, bytes]]:
    return db.execute("SELECT id, notice FROM outbox WHERE table_id = ? AND notice NOT NULL", (table_id,)).fetchall()


def rewrite_notice(db: Db, owed_id: int, notice: bytes) -> None:
    db.execute("UPDATE outbox SET notice = ? WHERE id = ?", (notice, owed_id))


def erase_user(db: Db, user_id: int, guild_id: int | None, now: int) -> None:
    in_tables = f"(SELECT table_id FROM roll_sets WHERE id = roll_set_id) IN {_TABLES}"
    for statement in (
        f"DELETE FROM characters WHERE owner_id = :user AND {_IN_SCOPE}",
        f"DELETE FROM presets WHERE owner_id = :user AND {_IN_SCOPE}",
        f"DELETE FROM gms WHERE {_APPOINTED}",
        f"DELETE FROM gm_copies WHERE user_id = :user AND {in_tables}",
        f"DELETE FROM outbox WHERE recipient = :user AND table_id IN {_TABLES}",
        *(
            f"DELETE FROM {name} WHERE user_id = :user AND table_id IN {_TABLES}"
            for name in ("chosen_tables", "alerts")
        ),
        "DELETE FROM dm_channels WHERE user_id = :user",
    ):
        db.execute(statement, _scope(user_id, guild_id))
    db.execute("INSERT OR REPLACE INTO forgotten VALUES (?, ?, ?)", (user_hash(user_id), guild_id or 0, now))


def user_hash(user_id: int) -> bytes:
    return hashlib.sha256(f"forgotten {user_id}".encode()).digest()


def mark_left(db: Db, guild_id: int, when: int | None) -> None:
    db.execute("UPDATE guilds SET left_at = ? WHERE id = ?", (when, guild_id))


def reconcile(db: Db, present: Collection[int], covers: Callable[[int], bool], now: int) -> None:
    """Catch up with servers that removed or re-added the bot while it was offline."""
    for guild_id, left_at in db.execute("SELECT id, left_at FROM guilds").fetchall():
        if covers(guild_id) and (guild_id in present) == (left_at is not None):
            mark_left(db, guild_id, None if guild_id in present else now)


def due(db: Db, left_before: int) -> list[int]:
    return [guild_id for (guild_id,) in db.execute("SELECT id FROM guilds WHERE left_at <= ?", (left_before,))]


def purge_some(db: Db, guild_id: int, left_before: int) -> bool:
    """Erase a little of a departed server, so that saves needn't wait. True while there is more."""
    if not db.execute("SELECT 1 FROM guilds WHERE id = ? AND left_at <= ?", (guild_id, left_before)).fetchone():
        return False
    db.execute("DELETE FROM characters WHERE guild_id = ?", (guild_id,))
    erased = db.execute(
        """DELETE FROM roll_sets WHERE id IN (
               SELECT id FROM roll_sets WHERE table_id IN (SELECT id FROM tables WHERE guild_id = ?) LIMIT ?)""",
        (guild_id, _PURGED_AT_ONCE),
    )
    if erased.rowcount < _PURGED_AT_ONCE:
        db.execute("DELETE FROM guilds WHERE id = ?", (guild_id,))
        db.execute(
            """DELETE FROM dm_channels WHERE NOT EXISTS (SELECT 1 FROM characters WHERE owner_id = user_id)
               AND NOT EXISTS (SELECT 1 FROM gms WHERE kind IN ('user', 'holder') AND id = user_id)"""
        )
    return erased.rowcount == _PURGED_AT_ONCE
