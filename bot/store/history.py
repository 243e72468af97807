"""Questions about the whole of a table's history."""

from pathlib import Path

from bot.store.database import Db


def path_of(db: Db) -> Path:
    return Path(db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()[0])


def rolls_at(db: Db, table_id: int, *, most: int) -> int:
    """It stops counting at `most`."""
    query = """SELECT count(*) FROM (
        SELECT 1 FROM roll_sets s CROSS JOIN rolls ON roll_set_id = s.id WHERE table_id = ? LIMIT ?)"""
    return int(db.execute(query, (table_id, most)).fetchone()[0])


def without_rolls(db: Db, table_id: int) -> list[int]:
    """The roll sets that are players' spells."""
    query = (
        "SELECT id FROM roll_sets s WHERE table_id = ? AND NOT EXISTS (SELECT 1 FROM rolls WHERE roll_set_id = s.id)"
    )
    return [roll_set_id for (roll_set_id,) in db.execute(query, (table_id,))]
