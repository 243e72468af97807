"""Finding and erasing what is kept about a user or a server."""

import hashlib
from collections.abc import Callable, Collection
from typing import Any

from msgspec import json, msgpack

from bot.store.database import Db
from bot.store.records import Character, Preset

# With :guild null, a statement covers every server.
_IN_SCOPE = "(:guild IS NULL OR guild_id = :guild)"
_TABLES = f"(SELECT id FROM tables WHERE {_IN_SCOPE})"
_APPOINTED = f"kind IN ('user', 'holder') AND id = :user AND +table_id IN {_TABLES}"
_LASTING = ("effects", "hit_points")
_PURGED_AT_ONCE = 500


def _scope(user_id: int, guild_id: int | None) -> dict[str, Any]:
    return {"user": user_id, "guild": guild_id, "packed": msgpack.encode(user_id)}


def roll_sets_of(db: Db, user_id: int, guild_id: int | None, names: Collection[str] = ()) -> list[int]:
    """Every roll set that holds the user's id or, in its own text, one of these names. It reads them all."""
    mentions = "".join(
        f" OR instr(s.body, :name{n}) OR instr(label, CAST(:name{n} AS TEXT))" for n in range(len(names))
    )
    rows = db.execute(
        f"""SELECT id FROM roll_sets s WHERE table_id IN {_TABLES} AND (
                author_id = :user OR EXISTS (SELECT 1 FROM rolls r WHERE roll_set_id = s.id AND instr(r.body, :packed))
                {mentions}
            ) ORDER BY id""",
        _scope(user_id, guild_id) | {f"name{n}": name.encode() for n, name in enumerate(names)},
    )
    return [roll_set_id for (roll_set_id,) in rows]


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


def tables_that_mention(db: Db, user_id: int, guild_id: int | None) -> list[int]:
    """Those at which some effect or entry of hit points holds the user's id."""
    each = (f"SELECT table_id FROM {name} WHERE table_id IN {_TABLES} AND instr(body, :packed)" for name in _LASTING)
    return [table_id for (table_id,) in db.execute(" UNION ".join(each), _scope(user_id, guild_id))]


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
    return erased.rowcount == _PURGED_AT_ONCE
