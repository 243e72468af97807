"""The messages that are owed, where cards have been posted, and failures that a GM should hear of."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from bot.store.database import Db
from bot.store.records import Destination, Kind, Owed

_COLUMNS = "id, table_id, kind, recipient, roll_set_id, notice, version, token, since, route"


class Hold(Struct, frozen=True):
    """Keeps the sender off a message that an interaction's reply is about to show."""

    run_id: int
    token: str | None


class GmCopy(Struct, frozen=True):
    user_id: int
    token: str
    expires: int


def _owed(row: Any) -> Owed:
    return Owed(row[0], row[1], Destination(Kind(row[2]), row[3]), *row[4:])


def owe(
    db: Db,
    table_id: int,
    destination: Destination,
    roll_set_id: int | None,
    notice: bytes | None,
    *,
    route: int,
    now: int,
    hold: Hold | None = None,
) -> Owed:
    """Ask for a notice to be sent, or for a card to be sent or brought up to date."""
    run_id, token = (hold.run_id, hold.token) if hold else (None, None)
    card = (int(destination.kind), destination.recipient, roll_set_id)
    # An upsert would need RETURNING, which doubles the cost of the usual case.
    query = "INSERT OR IGNORE INTO outbox VALUES (NULL, ?, ?, ?, ?, ?, 1, ?, ?, ?, ?)"
    added = db.execute(query, (table_id, *card, notice, route, run_id, token, now))
    owed_id, version = added.lastrowid or 0, 1
    if not added.rowcount:
        query = """UPDATE outbox SET version = version + 1, route = ?, held_by = coalesce(?, held_by)
                   WHERE (kind, recipient, roll_set_id) = (?, ?, ?) AND notice IS NULL RETURNING id, version"""
        ((owed_id, version),) = db.execute(query, (route, run_id, *card)).fetchall()
    return Owed(owed_id, table_id, destination, roll_set_id, notice, version, token, now, route)


def next_for(db: Db, recipient: int, run_id: int, serves: Callable[[int], bool]) -> Owed | None:
    """The oldest that this run of the bot may send there."""
    query = f"SELECT {_COLUMNS} FROM outbox WHERE recipient = ? AND held_by IS NOT ? ORDER BY id"
    return next((_owed(row) for row in db.execute(query, (recipient, run_id)) if serves(row[-1])), None)


def recipients(db: Db, run_id: int, serves: Callable[[int], bool]) -> set[int]:
    rows = db.execute("SELECT DISTINCT recipient, route FROM outbox WHERE recipient AND held_by IS NOT ?", (run_id,))
    return {recipient for recipient, route in rows if serves(route)}


def newest_id(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM outbox").fetchone()[0])


def finish(db: Db, owed: Owed) -> bool:
    """Strike off a message, unless its card has changed meanwhile or another edit has struck it off."""
    return db.execute("DELETE FROM outbox WHERE id = ? AND version = ?", (owed.id, owed.version)).rowcount > 0


def release(db: Db, owed_id: int, *, keep_token: bool) -> None:
    db.execute("UPDATE outbox SET held_by = NULL, token = iif(?, token, NULL) WHERE id = ?", (keep_token, owed_id))


def forget_token(db: Db, owed_id: int) -> None:
    db.execute("UPDATE outbox SET token = NULL WHERE id = ?", (owed_id,))


def redirect(db: Db, table_id: int, old: Destination, new: Destination) -> None:
    """Send elsewhere whatever has never been posted at the old destination."""
    db.execute(
        """UPDATE OR REPLACE outbox AS o SET kind = ?, recipient = ? WHERE (table_id, kind, recipient) = (?, ?, ?)
           AND held_by IS NULL AND (notice NOT NULL OR NOT EXISTS (
               SELECT 1 FROM cards c
               WHERE (c.roll_set_id, c.kind, c.recipient) = (o.roll_set_id, o.kind, o.recipient)))""",
        (int(new.kind), new.recipient, table_id, int(old.kind), old.recipient),
    )


def drop_stale(db: Db, now: int, owed_before: int) -> None:
    db.execute("DELETE FROM outbox WHERE since < ?", (owed_before,))
    db.execute("DELETE FROM gm_copies WHERE expires < ?", (now,))


def has_stale(db: Db, now: int, owed_before: int) -> bool:
    query = "SELECT 1 FROM outbox WHERE since < ? UNION ALL SELECT 1 FROM gm_copies WHERE expires < ? LIMIT 1"
    return db.execute(query, (owed_before, now)).fetchone() is not None


def cards_of(db: Db, roll_set_id: int) -> dict[Destination, int | None]:
    """Everywhere that a roll set is shown or is owed, with the message's id once it has one."""
    rows = db.execute(
        f"""SELECT kind, recipient, NULL FROM outbox WHERE roll_set_id = ?1 AND notice IS NULL
            UNION ALL SELECT kind, recipient, message_id FROM cards WHERE roll_set_id = ?1
            UNION ALL SELECT {Kind.GM_COPY:d}, message_id, message_id FROM gm_copies WHERE roll_set_id = ?1""",
        (roll_set_id,),
    )
    return {Destination(Kind(kind), recipient): message_id for kind, recipient, message_id in rows}


def note_card(db: Db, roll_set_id: int, destination: Destination, message_id: int) -> None:
    query = "INSERT OR REPLACE INTO cards SELECT id, ?, ?, ? FROM roll_sets WHERE id = ?"
    db.execute(query, (int(destination.kind), destination.recipient, message_id, roll_set_id))


def forget_card(db: Db, roll_set_id: int, destination: Destination) -> None:
    query = "DELETE FROM cards WHERE (roll_set_id, kind, recipient) = (?, ?, ?)"
    db.execute(query, (roll_set_id, int(destination.kind), destination.recipient))


def note_copy(db: Db, code: str, message_id: int, copy: GmCopy) -> None:
    """Unless that message is one of the roll set's cards, which are kept up to date already."""
    query = """INSERT OR REPLACE INTO gm_copies SELECT id, ?1, ?2, ?3, ?4 FROM roll_sets WHERE code = ?5
               AND NOT EXISTS (SELECT 1 FROM cards WHERE roll_set_id = roll_sets.id AND message_id = ?1)"""
    db.execute(query, (message_id, copy.user_id, copy.token, copy.expires, code))


def gm_copy(db: Db, roll_set_id: int, message_id: int) -> GmCopy | None:
    query = "SELECT user_id, token, expires FROM gm_copies WHERE roll_set_id = ? AND message_id = ?"
    row = db.execute(query, (roll_set_id, message_id)).fetchone()
    return GmCopy(*row) if row else None


def dm_channel(db: Db, user_id: int) -> int | None:
    row = db.execute("SELECT channel_id FROM dm_channels WHERE user_id = ?", (user_id,)).fetchone()
    return int(row[0]) if row else None


def note_dm_channel(db: Db, user_id: int, channel_id: int) -> None:
    db.execute("INSERT OR REPLACE INTO dm_channels VALUES (?, ?)", (user_id, channel_id))


def alert(db: Db, table_id: int, user_id: int, problem: str) -> None:
    db.execute("INSERT OR IGNORE INTO alerts SELECT id, ?, ? FROM tables WHERE id = ?", (user_id, problem, table_id))


def has_alerts(db: Db, table_id: int, user_id: int) -> bool:
    query = "SELECT 1 FROM alerts WHERE table_id = ? AND user_id = ?"
    return db.execute(query, (table_id, user_id)).fetchone() is not None


def take_alerts(db: Db, table_id: int, user_id: int) -> list[str]:
    query = "DELETE FROM alerts WHERE table_id = ? AND user_id = ? RETURNING problem"
    return [problem for (problem,) in db.execute(query, (table_id, user_id)).fetchall()]
