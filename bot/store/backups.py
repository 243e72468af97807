"""The queries that a restore needs."""

from typing import NamedTuple

from bot.store.database import Db


class Forgotten(NamedTuple):
    user_hash: bytes
    guild_id: int  # 0 is every server.
    time: int


def table_ids(db: Db) -> list[int]:
    return [table_id for (table_id,) in db.execute("SELECT id FROM tables")]


def forgotten(db: Db) -> list[Forgotten]:
    return [Forgotten(*row) for row in db.execute("SELECT user_hash, guild_id, time FROM forgotten ORDER BY time")]


def note_if_new(db: Db, entry: Forgotten) -> bool:
    """False if the database already has it, or a later one."""
    query = "INSERT INTO forgotten VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET time = ?3 WHERE time < ?3"
    return db.execute(query, entry).rowcount > 0
