"""Servers, tables, their GMs, clocks and seeds."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import json

from bot.store.database import Db
from bot.store.records import Table, TableState

GmKind = Literal["user", "role", "holder"]

_decode_state = json.Decoder(TableState).decode
_SELECT = """
    SELECT t.id, t.guild_id, g.name, t.name, t.archived, t.body, t.seed, t.seed_number, t.draws,
           t.gm_channel_id, g.left_at IS NOT NULL,
           (SELECT group_concat(kind || ' ' || id || ' ' || since) FROM gms WHERE table_id = t.id)
    FROM tables t JOIN guilds g ON g.id = t.guild_id
"""
# Four plain look-ups are quicker than IN or OR, for which SQLite builds a temporary index.
_AROUND = " UNION ALL ".join(
    f"{_SELECT} WHERE {match} AND NOT t.archived"
    for match in ("t.id = ?1", "t.id = ?2", "t.id = ?3", "t.gm_channel_id = ?1")
)


def _table(row: Sequence[Any]) -> Table:
    table = Table(row[0], row[1], row[2], row[3], bool(row[4]), _decode_state(row[5]), *row[6:11])
    if row[11]:
        gms = {"user": table.gm_users, "role": table.gm_roles, "holder": table.role_holders}
        for appointment in row[11].split(","):
            kind, number, since = appointment.split()
            gms[kind][int(number)] = int(since)
    return table


def get(db: Db, table_id: int) -> Table | None:
    row = db.execute(f"{_SELECT} WHERE t.id = ?", (table_id,)).fetchone()
    return _table(row) if row else None


def around(db: Db, channel_id: int | None, category_id: int | None, guild_id: int) -> tuple[Table | None, list[Table]]:
    """The table that covers a channel, and those whose GMs' channel it is. Every command asks, so it is one query."""
    found = {row[0]: _table(row) for row in db.execute(_AROUND, (channel_id, category_id, guild_id)).fetchall()}
    table = found.get(channel_id) or found.get(category_id) or found.get(guild_id)
    return table, [each for each in found.values() if channel_id and each.gm_channel_id == channel_id]


def covering(db: Db, channel_id: int | None, category_id: int | None, guild_id: int) -> Table | None:
    """The channel's own table, or else its category's, or else the server's."""
    return around(db, channel_id, category_id, guild_id)[0]


def with_gm_channel(db: Db, channel_id: int) -> list[Table]:
    return _live(db, "t.gm_channel_id = ?", channel_id)


def possibly_run_by(db: Db, user_id: int) -> list[Table]:
    where = "t.id IN (SELECT table_id FROM gms WHERE kind IN ('user', 'holder') AND id = ?)"
    return _live(db, where, user_id)


def in_guild(db: Db, guild_id: int) -> list[Table]:
    return _live(db, "t.guild_id = ?", guild_id)


def _live(db: Db, where: str, value: int) -> list[Table]:
    rows = db.execute(f"{_SELECT} WHERE {where} AND NOT t.archived", (value,))
    return [_table(row) for row in rows]


def save(db: Db, table: Table) -> None:
    """A table that is in use also ends any countdown to erasing its server."""
    db.execute(
        "INSERT INTO guilds (id, name) VALUES (?, ?) ON CONFLICT DO UPDATE SET name = excluded.name, left_at = NULL",
        (table.guild_id, table.guild_name),
    )
    db.execute(
        """INSERT INTO tables (id, guild_id, name, archived, body, seed, gm_channel_id)
           VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
           ON CONFLICT DO UPDATE SET name = ?3, archived = ?4, body = ?5, gm_channel_id = ?7""",
        (
            table.id,
            table.guild_id,
            table.own_name,
            table.archived,
            json.encode(table.state),
            table.seed,
            table.gm_channel_id,
        ),
    )


def add_gm(db: Db, table_id: int, kind: GmKind, gm_id: int, now: float) -> None:
    db.execute("INSERT OR REPLACE INTO gms VALUES (?, ?, ?, ?)", (table_id, kind, gm_id, int(now)))


def remove_gm(db: Db, table_id: int, kind: GmKind, gm_id: int) -> bool:
    query = "DELETE FROM gms WHERE table_id = ? AND kind = ? AND id = ?"
    was_listed = db.execute(query, (table_id, kind, gm_id)).rowcount > 0
    if kind == "role":  # With no GM role left, nobody holds one.
        query = """DELETE FROM gms WHERE table_id = :id AND kind = 'holder'
                   AND NOT EXISTS (SELECT 1 FROM gms WHERE table_id = :id AND kind = 'role')"""
        db.execute(query, {"id": table_id})
    return was_listed


def remove_role(db: Db, role_id: int) -> None:
    for (table_id,) in db.execute("SELECT table_id FROM gms WHERE kind = 'role' AND id = ?", (role_id,)).fetchall():
        remove_gm(db, table_id, "role", role_id)


def chosen_by(db: Db, user_id: int) -> int | None:
    row = db.execute("SELECT table_id FROM chosen_tables WHERE user_id = ?", (user_id,)).fetchone()
    return int(row[0]) if row else None


def choose(db: Db, user_id: int, table_id: int) -> None:
    db.execute("INSERT OR REPLACE INTO chosen_tables VALUES (?, ?)", (user_id, table_id))


def count_draw(db: Db, table: Table) -> None:
    table.draws += 1
    db.execute("UPDATE tables SET draws = ? WHERE id = ?", (table.draws, table.id))


def rotate_seed(db: Db, table_id: int, seed: str) -> None:
    db.execute("INSERT INTO revealed_seeds SELECT id, seed_number, seed FROM tables WHERE id = ?", (table_id,))
    query = "UPDATE tables SET seed = ?, seed_number = seed_number + 1, draws = 0 WHERE id = ?"
    db.execute(query, (seed, table_id))


def revealed_seeds(db: Db, table_id: int) -> dict[int, str]:
    return dict(db.execute("SELECT number, seed FROM revealed_seeds WHERE table_id = ?", (table_id,)))


def record_encounter_end(db: Db, table: Table) -> None:
    db.execute("INSERT INTO encounters VALUES (?, ?, ?)", (table.id, table.state.encounter, table.state.clock))


def encounter_end(db: Db, table_id: int, number: int) -> int | None:
    query = "SELECT ended_at FROM encounters WHERE table_id = ? AND number = ?"
    row = db.execute(query, (table_id, number)).fetchone()
    return int(row[0]) if row else None
