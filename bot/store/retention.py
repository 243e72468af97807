"""Finding and erasing what is kept about a user or a server."""

from collections.abc import Callable, Collection
from typing import Any

from msgspec import json

from bot.store.database import Db
from bot.store.records import Character, Preset

# With :guild null, a statement covers every server.
_IN_SCOPE = "(:guild IS NULL OR guild_id = :guild)"
_TABLES = f"(SELECT id FROM tables WHERE {_IN_SCOPE})"
_APPOINTED = f"kind IN ('user', 'holder') AND id = :user AND +table_id IN {_TABLES}"
_DUE = "SELECT id FROM guilds WHERE left_at <= ?"
_PURGED_AT_ONCE = 500


def _scope(user_id: int, guild_id: int | None) -> dict[str, Any]:
    return {"user": user_id, "guild": guild_id}


def challenges_of(db: Db, user_id: int, guild_id: int | None) -> list[int]:
    """Every challenge that the user started, rolled in or was shown."""
    rows = db.execute(
        f"""SELECT id FROM challenges WHERE id IN (
                SELECT id FROM challenges WHERE author_id = :user
                UNION SELECT challenge_id FROM seats JOIN characters c ON c.id = character_id WHERE owner_id = :user
                UNION SELECT challenge_id FROM posts WHERE user_id = :user AND user_id != 0
            ) AND +table_id IN {_TABLES} ORDER BY id""",
        _scope(user_id, guild_id),
    )
    return [challenge_id for (challenge_id,) in rows]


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


def appointments_of(db: Db, user_id: int, guild_id: int | None) -> list[int]:
    query = f"SELECT DISTINCT table_id FROM gms WHERE {_APPOINTED}"
    return [table_id for (table_id,) in db.execute(query, _scope(user_id, guild_id))]


def effects_known_to(db: Db, user_id: int, guild_id: int | None) -> list[int]:
    """The tables at which some effect mentions the user."""
    query = f"SELECT DISTINCT table_id FROM effects WHERE table_id IN {_TABLES} AND instr(body, CAST(:user AS BLOB))"
    return [table_id for (table_id,) in db.execute(query, _scope(user_id, guild_id))]


def erase_user(db: Db, user_id: int, guild_id: int | None) -> None:
    in_tables = f"(SELECT table_id FROM challenges WHERE id = challenge_id) IN {_TABLES}"
    for statement in (
        f"DELETE FROM characters WHERE owner_id = :user AND {_IN_SCOPE}",
        f"DELETE FROM presets WHERE owner_id = :user AND {_IN_SCOPE}",
        f"DELETE FROM gms WHERE {_APPOINTED}",
        f"DELETE FROM chosen_tables WHERE user_id = :user AND table_id IN {_TABLES}",
        f"DELETE FROM posts WHERE user_id = :user AND user_id != 0 AND {in_tables}",
        f"UPDATE posts SET tell_id = NULL WHERE tell_id = :user AND {in_tables}",
    ):
        db.execute(statement, _scope(user_id, guild_id))


def mark_left(db: Db, guild_id: int, when: int | None) -> None:
    db.execute("UPDATE guilds SET left_at = ? WHERE id = ?", (when, guild_id))


def reconcile(db: Db, present: Collection[int], covers: Callable[[int], bool], now: int) -> None:
    """Catch up with servers that removed or re-added the bot while it was offline."""
    for guild_id, left_at in db.execute("SELECT id, left_at FROM guilds").fetchall():
        if covers(guild_id) and (guild_id in present) == (left_at is not None):
            mark_left(db, guild_id, None if guild_id in present else now)


def is_any_due(db: Db, left_before: int) -> bool:
    return db.execute(_DUE, (left_before,)).fetchone() is not None


def purge_some(db: Db, left_before: int) -> None:
    """Erase a little of one departed server, so that saves needn't wait."""
    row = db.execute(_DUE, (left_before,)).fetchone()
    if not row:
        return
    db.execute("DELETE FROM characters WHERE guild_id = ?", row)
    erased = db.execute(
        """DELETE FROM challenges WHERE id IN (
               SELECT id FROM challenges WHERE table_id IN (SELECT id FROM tables WHERE guild_id = ?) LIMIT ?)""",
        (row[0], _PURGED_AT_ONCE),
    )
    if erased.rowcount < _PURGED_AT_ONCE:
        db.execute("DELETE FROM guilds WHERE id = ?", row)
