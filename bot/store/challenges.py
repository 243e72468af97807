"""Challenges, each stored whole with its rolls."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, json

from bot.store.database import Db
from bot.store.records import Challenge, Exposure, Secrecy
from bot.text import fold

_decode = json.Decoder(Challenge).decode
_NO_CURSOR = 2**63 - 1


class Filter(Struct, frozen=True):
    exposure: Exposure = Exposure.NOTHING
    ruleset: str | None = None
    character_id: int | None = None
    author_id: int | None = None
    topic: str | None = None
    inbox: bool = False


def _challenge(row: Any) -> Challenge:
    challenge = _decode(row[1])
    challenge.id = row[0]
    return challenge


def _in_inbox(challenge: Challenge) -> bool:
    return challenge.secrecy is not Secrecy.OPEN or any(roll.npc or roll.missed for roll in challenge.rolls)


def add(db: Db, challenge: Challenge, exposure: Exposure) -> bool:
    """False if the code is taken."""
    cursor = db.execute(
        "INSERT INTO challenges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (code) DO NOTHING",
        (
            challenge.code,
            challenge.table_id,
            challenge.ruleset,
            challenge.author_id,
            int(exposure),
            _in_inbox(challenge),
            challenge.label,
            challenge.topic and fold(challenge.topic),
            json.encode(challenge),
        ),
    )
    if not cursor.rowcount:
        return False
    challenge.id = cursor.lastrowid or 0
    for character_id in {roll.character_id for roll in challenge.rolls if roll.character_id}:
        db.execute("INSERT INTO seats VALUES (?, ?, ?)", (character_id, challenge.table_id, challenge.id))
    return True


def update(db: Db, challenge: Challenge, exposure: Exposure) -> None:
    db.execute(
        "UPDATE challenges SET author_id = ?, exposure = ?, in_inbox = ?, body = ? WHERE id = ?",
        (challenge.author_id, int(exposure), _in_inbox(challenge), json.encode(challenge), challenge.id),
    )


def get(db: Db, challenge_id: int) -> Challenge | None:
    row = db.execute("SELECT id, body FROM challenges WHERE id = ?", (challenge_id,)).fetchone()
    return _challenge(row) if row else None


def by_code(db: Db, table_id: int, code: str) -> Challenge | None:
    query = "SELECT id, body FROM challenges WHERE code = ? AND +table_id = ?"
    row = db.execute(query, (code, table_id)).fetchone()
    return _challenge(row) if row else None


def search(
    db: Db, table_id: int, only: Filter, *, before: int | None = None, oldest_first: bool = False
) -> Iterator[Challenge]:
    """Lazily, so that a caller who stops early has read no more of a long history than it needed."""
    conditions = {
        "c.ruleset = ?": only.ruleset,
        "c.author_id = ?": only.author_id,
        "c.topic = ?": only.topic and fold(only.topic),
        "c.exposure >= ?": int(only.exposure),
        "s.character_id = ?": only.character_id,
    }
    used = {condition: value for condition, value in conditions.items() if value}
    source, table, position = "challenges c", "c.table_id", "c.id"
    if only.character_id:  # CROSS JOIN makes SQLite walk the character's seats in order.
        source = "seats s CROSS JOIN challenges c ON c.id = s.challenge_id"
        table, position = "s.table_id", "s.challenge_id"
    elif only.inbox:
        source = "challenges c INDEXED BY challenges_in_inbox"
    where = " AND ".join([f"{table} = ?", f"{position} < ?", *used, *(["c.in_inbox"] if only.inbox else [])])
    rows = db.execute(
        f"SELECT c.id, c.body FROM {source} WHERE {where} ORDER BY {position} {'ASC' if oldest_first else 'DESC'}",
        (table_id, before or _NO_CURSOR, *used.values()),
    )
    try:
        yield from map(_challenge, rows)
    finally:
        rows.close()


def recent_labels(db: Db, table_id: int, exposure: Exposure) -> list[str]:
    query = "SELECT label FROM challenges WHERE table_id = ? AND exposure >= ? ORDER BY id DESC LIMIT 200"
    return list(dict.fromkeys(label for (label,) in db.execute(query, (table_id, int(exposure))) if label))


def topics(db: Db, table_id: int, exposure: Exposure, key: str) -> list[str]:
    """The label of the latest challenge on each topic."""
    rows = db.execute(
        """SELECT label, max(id) AS latest FROM challenges INDEXED BY challenges_by_topic
           WHERE table_id = ? AND topic IS NOT NULL AND instr(topic, ?) AND exposure >= ?
           GROUP BY topic ORDER BY latest DESC LIMIT 25""",
        (table_id, key, int(exposure)),
    )
    return [label for label, _ in rows]
