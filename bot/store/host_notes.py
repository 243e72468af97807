"""What the bot remembers about itself between runs."""

from bot.store.database import Db


def get(db: Db, name: str) -> str | None:
    row = db.execute("SELECT value FROM host_notes WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else None


def put(db: Db, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO host_notes VALUES (?, ?)", (name, value))
