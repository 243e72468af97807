"""Challenges, each stored whole with its rolls."""

import heapq
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import Any

from msgspec import Struct, json

from bot.store.database import Db
from bot.store.records import Exposure, RollSet, Secrecy
from bot.text import fold

_decode = json.Decoder(RollSet).decode
_NO_CURSOR = 2**63 - 1


class Filter(Struct, frozen=True):
    """`ruleset` goes with `character_id` or `topic`; `author_id` and `inbox` each stand alone."""

    exposure: Exposure = Exposure.NOTHING
    ruleset: str | None = None
    character_id: int | None = None
    author_id: int | None = None
    topic: str | None = None
    inbox: bool = False


def _challenge(row: Any) -> RollSet:
    challenge = _decode(row[1])
    challenge.id = row[0]
    return challenge


def _in_inbox(challenge: RollSet) -> bool:
    return challenge.secrecy is not Secrecy.OPEN or any(roll.npc or roll.missed for roll in challenge.rolls)


def add(db: Db, challenge: RollSet, exposure: Exposure) -> bool:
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
    for character_id in {challenge.source_id, *(roll.character_id for roll in challenge.rolls)} - {None}:
        seat = (character_id, challenge.table_id, challenge.ruleset, challenge.id)
        db.execute("INSERT INTO seats VALUES (?, ?, ?, ?)", seat)
    return True


def update(db: Db, challenge: RollSet, exposure: Exposure) -> None:
    db.execute(
        "UPDATE challenges SET author_id = ?, exposure = ?, in_inbox = ?, body = ? WHERE id = ?",
        (challenge.author_id, int(exposure), _in_inbox(challenge), json.encode(challenge), challenge.id),
    )


def get(db: Db, challenge_id: int) -> RollSet | None:
    row = db.execute("SELECT id, body FROM challenges WHERE id = ?", (challenge_id,)).fetchone()
    return _challenge(row) if row else None


def by_code(db: Db, table_id: int, code: str) -> RollSet | None:
    query = "SELECT id, body FROM challenges WHERE code = ? AND +table_id = ?"
    row = db.execute(query, (code, table_id)).fetchone()
    return _challenge(row) if row else None


def search(
    db: Db, table_id: int, only: Filter, *, before: int | None = None, oldest_first: bool = False
) -> Iterator[RollSet]:
    """Lazily, so that a caller who stops early has read no more of a long history than it needed."""
    return map(_challenge, _rows(db, "body", table_id, only, before, oldest_first))


def recent_labels(db: Db, table_id: int, exposure: Exposure) -> list[str]:
    recent = islice(_rows(db, "label", table_id, Filter(exposure), None, False), 200)
    return list(dict.fromkeys(label for _, label in recent if label))


def _rows(db: Db, column: str, table_id: int, only: Filter, before: int | None, oldest_first: bool) -> Iterator[Any]:
    """History is indexed by ruleset and merged here: an index across rulesets would slow down every save."""
    source, place = "challenges c", "c.table_id = :table AND c.id < :before"
    position, rulesets = "c.id", [only.ruleset]
    if only.character_id:  # CROSS JOIN makes SQLite walk the character's seats in order.
        source, position = "seats s CROSS JOIN challenges c ON c.id = s.challenge_id", "s.challenge_id"
        place = "(s.character_id, s.table_id, s.ruleset) = (:character, :table, :ruleset) AND s.challenge_id < :before"
    elif only.inbox:
        source, place = "challenges c INDEXED BY challenges_in_inbox", f"{place} AND in_inbox"
    elif only.author_id:
        place += " AND author_id = :author"
    elif only.topic:
        source, place = (
            "challenges c INDEXED BY challenges_by_topic",
            f"{place} AND topic = :topic AND ruleset = :ruleset",
        )
    else:
        place += " AND ruleset = :ruleset"
    if only.ruleset is None and ":ruleset" in place:
        rulesets = list(_rulesets_played(db, table_id))
    query = f"""SELECT c.id, {column} FROM {source} WHERE {place} AND exposure >= :exposure
                ORDER BY {position} {"ASC" if oldest_first else "DESC"}"""
    values = {
        "table": table_id,
        "before": before or _NO_CURSOR,
        "exposure": int(only.exposure),
        "character": only.character_id,
        "author": only.author_id,
        "topic": only.topic and fold(only.topic),
    }
    with ExitStack() as cursors:
        each = [cursors.enter_context(closing(db.execute(query, values | {"ruleset": name}))) for name in rulesets]
        yield from heapq.merge(*each, reverse=not oldest_first)


def _rulesets_played(db: Db, table_id: int) -> Iterator[str]:
    """One step along the index for each, where DISTINCT would read all of it."""
    query, name = "SELECT min(ruleset) FROM challenges WHERE table_id = ? AND ruleset > ?", ""
    while name := db.execute(query, (table_id, name)).fetchone()[0]:
        yield name


def topics(db: Db, table_id: int, exposure: Exposure, key: str) -> list[str]:
    """The label of the latest challenge on each topic."""
    rows = db.execute(
        """SELECT label, max(id) AS latest FROM challenges INDEXED BY challenges_by_topic
           WHERE table_id = ? AND topic IS NOT NULL AND instr(topic, ?) AND exposure >= ?
           GROUP BY topic ORDER BY latest DESC LIMIT 25""",
        (table_id, key, int(exposure)),
    )
    return [label for label, _ in rows]
