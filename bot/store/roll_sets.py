"""Roll sets, and their rolls, each in a row of its own."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from bot.store.database import Db
from bot.store.records import Exposure, Roll, RollSet
from bot.text import fold

_encode = msgpack.Encoder().encode
_decode_set, _decode_roll = msgpack.Decoder(RollSet).decode, msgpack.Decoder(Roll).decode
_COLUMNS = "s.code, s.table_id, s.ruleset, s.author_id, s.label, s.body"
_NO_CURSOR = 2**63 - 1
_FIRST_PAGE, _LONGEST_PAGE = 4, 512


class Findable(Struct, frozen=True):
    """Which searches may turn a roll set up."""

    exposure: Exposure
    in_inbox: bool


class Filter(Struct, frozen=True):
    """Set at most one of the last six. `ruleset` is ignored beside `author_id` and the last three."""

    exposure: Exposure = Exposure.NOTHING
    ruleset: str | None = None
    character_id: int | None = None
    author_id: int | None = None
    topic: str | None = None
    inbox: bool = False
    is_open: bool = False
    is_open_repeat: bool = False


def is_taken(db: Db, code: str) -> bool:
    return db.execute("SELECT 1 FROM roll_sets WHERE code = ?", (code,)).fetchone() is not None


def add(db: Db, roll_set: RollSet, findable: Findable) -> None:
    """Store a new roll set, under its own id if it has one."""
    identity = (roll_set.id or None, roll_set.code, roll_set.table_id, roll_set.ruleset)
    query = "INSERT INTO roll_sets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    roll_set.id = db.execute(query, (*identity, *_changeable(roll_set, findable))).lastrowid or 0
    _write_rolls(db, roll_set, ())


def update(db: Db, roll_set: RollSet, findable: Findable) -> None:
    """Only the rolls that have changed are written."""
    db.execute(
        """UPDATE roll_sets SET (author_id, label, exposure, in_inbox, is_open, topic, deadline, is_repeat, body)
           = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?""",
        (*_changeable(roll_set, findable), roll_set.id),
    )
    _write_rolls(db, roll_set, _roll_bodies(db, roll_set.id))


def get(db: Db, roll_set_id: int) -> RollSet | None:
    row = db.execute(f"SELECT s.id, {_COLUMNS} FROM roll_sets s WHERE id = ?", (roll_set_id,)).fetchone()
    return _roll_set(db, row) if row else None


def by_code(db: Db, table_id: int, code: str) -> RollSet | None:
    query = f"SELECT s.id, {_COLUMNS} FROM roll_sets s WHERE code = ? AND +table_id = ?"
    row = db.execute(query, (code, table_id)).fetchone()
    return _roll_set(db, row) if row else None


def search(
    db: Db, table_id: int, only: Filter, *, before: int | None = None, oldest_first: bool = False
) -> Iterator[RollSet]:
    """Lazily, so that a caller who stops early has read no more of a long history than it needed."""
    return (_roll_set(db, row) for row in _rows(db, _COLUMNS, table_id, only, before, oldest_first))


def past_deadline(db: Db, now: float) -> list[tuple[int, int]]:
    """The id of each such call, and its server."""
    query = """SELECT s.id, t.guild_id FROM roll_sets s JOIN tables t ON t.id = s.table_id
               WHERE deadline <= ? AND NOT t.archived"""
    return db.execute(query, (now,)).fetchall()


def has_been_seen(db: Db, table_id: int, character_id: int) -> bool:
    """Whether the character has rolled where players could tell."""
    found = search(db, table_id, Filter(Exposure.EXISTENCE, character_id=character_id))
    return any(roll.character_id == character_id for roll_set in islice(found, 20) for roll in roll_set.rolls)


def recent_labels(db: Db, table_id: int, exposure: Exposure) -> list[str]:
    recent = islice(_rows(db, "label", table_id, Filter(exposure), None, False), 200)
    return list(dict.fromkeys(label for _, label in recent if label))


def topics(db: Db, table_id: int, exposure: Exposure, key: str) -> list[str]:
    """The label of the latest roll set on each topic."""
    rows = db.execute(
        """SELECT label, max(id) AS latest FROM roll_sets INDEXED BY roll_sets_by_topic
           WHERE table_id = ? AND topic IS NOT NULL AND instr(topic, ?) AND exposure >= ?
           GROUP BY topic ORDER BY latest DESC LIMIT 25""",
        (table_id, key, int(exposure)),
    )
    return [label for label, _ in rows]


def _changeable(roll_set: RollSet, findable: Findable) -> tuple[Any, ...]:
    """The columns from `author_id` on. The body leaves out what other columns and rows hold."""
    body = replace(roll_set, code="", table_id=0, ruleset="", author_id=None, label=None, rolls=[], id=0)
    is_open, topic = roll_set.is_open, roll_set.topic and fold(roll_set.topic)
    searchable = (int(findable.exposure), findable.in_inbox, is_open, topic, roll_set.deadline if is_open else None)
    return roll_set.author_id, roll_set.label, *searchable, roll_set.is_repeat, _encode(body)


def _write_rolls(db: Db, roll_set: RollSet, stored: Sequence[bytes]) -> None:
    for position, roll in enumerate(roll_set.rolls):
        body = _encode(roll)
        if position >= len(stored) or stored[position] != body:
            db.execute("INSERT OR REPLACE INTO rolls VALUES (?, ?, ?)", (roll_set.id, position, body))
    newcomers = {roll.character_id for roll in roll_set.rolls[len(stored) :]}
    for character_id in (newcomers if stored else newcomers | {roll_set.source_id}) - {None}:
        query = "INSERT OR IGNORE INTO appearances SELECT id, ?, ?, ? FROM characters WHERE id = ?"
        db.execute(query, (roll_set.table_id, roll_set.ruleset, roll_set.id, character_id))


def _roll_bodies(db: Db, roll_set_id: int) -> list[bytes]:
    rows = db.execute("SELECT body FROM rolls WHERE roll_set_id = ? ORDER BY position", (roll_set_id,))
    return [body for (body,) in rows]


def _roll_set(db: Db, row: Any) -> RollSet:
    found = _decode_set(row[-1])
    found.id, found.code, found.table_id, found.ruleset, found.author_id, found.label = row[:-1]
    found.rolls = list(map(_decode_roll, _roll_bodies(db, found.id)))
    return found


def _rows(db: Db, columns: str, table_id: int, only: Filter, before: int | None, oldest_first: bool) -> Iterator[Any]:
    """History is indexed by ruleset and merged here: an index across rulesets would slow down every save."""
    source, place = "roll_sets s", "s.table_id = :table"
    position, rulesets = "s.id", [only.ruleset]
    if only.character_id:  # CROSS JOIN makes SQLite walk the character's appearances in order.
        source, position = "appearances a CROSS JOIN roll_sets s ON s.id = a.roll_set_id", "a.roll_set_id"
        place = "(a.character_id, a.table_id, a.ruleset) = (:character, :table, :ruleset)"
    elif only.inbox:
        source, place = f"{source} INDEXED BY roll_sets_in_inbox", f"{place} AND in_inbox"
    elif only.is_open:
        source, place = f"{source} INDEXED BY roll_sets_open", f"{place} AND is_open"
    elif only.is_open_repeat:
        source, place = f"{source} INDEXED BY roll_sets_open_repeats", f"{place} AND is_open AND is_repeat"
    elif only.author_id:
        place += " AND author_id = :author"
    elif only.topic:
        source, place = f"{source} INDEXED BY roll_sets_by_topic", f"{place} AND topic = :topic AND ruleset = :ruleset"
    else:
        place += " AND ruleset = :ruleset"
    if only.ruleset is None and ":ruleset" in place:
        rulesets = list(_rulesets_played(db, table_id))
    query = f"""SELECT s.id, {columns} FROM {source} WHERE {place} AND exposure >= :exposure
                AND {position} > :after AND {position} < :before
                ORDER BY {position} {"ASC" if oldest_first else "DESC"} LIMIT :most"""
    values = {
        "table": table_id,
        "after": 0,
        "before": before or _NO_CURSOR,
        "exposure": int(only.exposure),
        "character": only.character_id,
        "author": only.author_id,
        "topic": only.topic and fold(only.topic),
    }
    each = [_in_pages(db, query, values | {"ruleset": name}, oldest_first) for name in rulesets]
    return heapq.merge(*each, reverse=not oldest_first)


def _in_pages(db: Db, query: str, values: dict[str, Any], oldest_first: bool) -> Iterator[Any]:
    """No cursor stays open between rows: a search that is abandoned may be cleaned up on another thread."""
    most = _FIRST_PAGE
    while rows := db.execute(query, values | {"most": most}).fetchall():
        yield from rows
        if len(rows) < most:
            return
        values = values | {"after" if oldest_first else "before": rows[-1][0]}
        most = min(4 * most, _LONGEST_PAGE)


def _rulesets_played(db: Db, table_id: int) -> Iterator[str]:
    """One step along the index for each, where DISTINCT would read all of it."""
    query, name = "SELECT min(ruleset) FROM roll_sets WHERE table_id = ? AND ruleset > ?", ""
    while name := db.execute(query, (table_id, name)).fetchone()[0]:
        yield name
