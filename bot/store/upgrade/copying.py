"""Reads each table of the old database and writes the new one, a few rows at a time."""

import logging
import time
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import groupby
from sqlite3 import Connection

from msgspec import DecodeError, json, msgpack

from bot.errors import HostError
from bot.store.records import Character, Kind, TableState
from bot.store.upgrade import effects, old, presets, rolls, spelling
from bot.text import fold

_UNCHANGED = {
    "guilds": "id, name, left_at",
    "tables": "id, guild_id, name, archived, body, seed, seed_number, draws",
    "revealed_seeds": "table_id, number, seed",
    "encounters": "table_id, number, ended_at",
    "gms": "table_id, kind, id, since",
    "chosen_tables": "user_id, table_id",
    "characters": "id, guild_id, npc_table, owner_id, name, key, count, deleted",
}
_DESTINATION = f"""iif(p.user_id = 0, {Kind.CHANNEL:d}, iif(as_gm, {Kind.GM:d}, {Kind.PLAYER:d})),
                   iif(p.user_id = 0, channel_id, p.user_id) AS recipient"""
_POSTS = "posts p CROSS JOIN challenges c ON c.id = challenge_id CROSS JOIN tables t ON t.id = c.table_id"
# Each is the new table and its columns, and the query of the old database that fills them.
_RESHAPED = [
    ("appearances (character_id, table_id, ruleset, roll_set_id)", "SELECT * FROM seats"),
    ("table_characters (table_id, character_id, place)", "SELECT table_id, character_id, 2 FROM party"),
    # A GM could touch every character on the server. They keep those that have had anything to do with their table.
    (
        "table_characters (table_id, character_id)",
        """SELECT table_id, character_id FROM (
               SELECT table_id, character_id FROM (SELECT DISTINCT character_id, table_id FROM seats) met WHERE EXISTS (
                   SELECT 1 FROM seats s CROSS JOIN challenges c ON c.id = challenge_id
                   WHERE (s.character_id, s.table_id) = (met.character_id, met.table_id) AND exposure)
               UNION SELECT table_id, character_id FROM effects
               UNION SELECT only, id FROM characters JOIN (
                   SELECT guild_id, min(id) AS only FROM tables GROUP BY guild_id HAVING count(*) = 1) USING (guild_id)
           ) JOIN characters c ON c.id = character_id WHERE NOT npc_table""",
    ),
    (
        "cards (roll_set_id, message_id, kind, recipient)",
        f"SELECT challenge_id, message_id, {_DESTINATION} FROM posts p WHERE message_id AND recipient",
    ),
    (
        "dm_channels (user_id, channel_id)",
        "SELECT user_id, channel_id FROM posts WHERE user_id AND channel_id AND message_id",
    ),
    # A GM who hears that a channel's card failed is told that it will yet be posted, so it is owed again.
    (
        "outbox (table_id, roll_set_id, version, route, since, kind, recipient)",
        f"""SELECT t.id, c.id, 1, guild_id, unixepoch(), {_DESTINATION} FROM {_POSTS}
            WHERE (wanted > shown OR tell_id AND p.user_id = 0) AND recipient ORDER BY c.id""",
    ),
    (
        "alerts (table_id, user_id, problem)",
        f"""SELECT t.id, tell_id, CASE p.user_id WHEN 0 THEN 'channel' WHEN tell_id THEN 'own dm'
            ELSE 'player''s dm' END FROM {_POSTS} WHERE tell_id IS NOT NULL""",
    ),
]
_ROLL_SET = "roll_sets (id, code, table_id, ruleset, author_id, label, exposure, in_inbox, is_open, topic, body)"
_AT_ONCE = 500
_SHEETS_REMEMBERED = 50_000
_SECONDS_BETWEEN_REPORTS = 2

log = logging.getLogger(__package__)


def copy_everything(source: Connection, target: Connection) -> None:
    """`target` is an empty database of format 2, with a transaction open."""
    try:
        for table, columns in _UNCHANGED.items():
            _insert(target, f"{table} ({columns})", source.execute(f"SELECT {columns} FROM {table}"))
        # Names now fold a few more marks. Of two that would become one, the second keeps its old key.
        target.create_function("fold", 1, fold)
        target.execute("UPDATE OR IGNORE characters SET key = fold(name) WHERE key != fold(name)")
        sheets = source.execute("SELECT character_id, ruleset, edited, body FROM sheets")
        converted = ((*row[:-1], spelling.sheet(row[-1])) for row in sheets)
        _insert(target, "sheets (character_id, ruleset, edited, body)", converted)
        _copy_effects(source, target)
        # An index that is built in one go is quicker to make, and smaller.
        query = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND tbl_name = 'roll_sets' AND sql NOT NULL"
        for name, _ in (indexes := target.execute(query).fetchall()):
            target.execute(f"DROP INDEX {name}")
        _copy_roll_sets(source, target)
        log.info("Upgrading: indexes, cards, parties and presets")
        for _, definition in indexes:
            target.execute(definition)
        for into, query in _RESHAPED:
            _insert(target, into, source.execute(query), repeats=True)
        _copy_presets(source, target)
    except DecodeError as error:
        raise HostError(f"The database holds a damaged record ({error}), so restore a backup.") from error


def _insert(target: Connection, into: str, rows: Iterable[Sequence[object]], *, repeats: bool = False) -> None:
    """With `repeats`, a row whose key is there already is skipped."""
    marks = ", ".join("?" * (into.count(",") + 1))
    target.executemany(f"INSERT INTO {into} VALUES ({marks}){' ON CONFLICT DO NOTHING' * repeats}", rows)


def _copy_effects(source: Connection, target: Connection) -> None:
    found = source.execute(
        """SELECT e.table_id, character_id, owner_id, t.body, e.id, e.body FROM effects e
           JOIN characters c ON c.id = character_id JOIN tables t ON t.id = e.table_id
           ORDER BY character_id, e.table_id, e.id"""
    )
    for (table_id, character_id, owner_id, state), group in groupby(found, lambda row: row[:4]):
        borne = {row[4]: json.decode(row[5], type=old.Borne) for row in group}
        applied = effects.applied(list(borne.values()), owner_id, json.decode(state, type=TableState).clock)
        rows = [(key, table_id, character_id, msgpack.encode(each)) for key, each in zip(borne, applied, strict=True)]
        _insert(target, "effects (id, table_id, character_id, body)", rows)
    # Rolls refer to effects that have since ended, so their ids mustn't be given out again.
    target.execute("DELETE FROM sqlite_sequence WHERE name = 'effects'")
    _insert(target, "sqlite_sequence (name, seq)", source.execute("SELECT * FROM sqlite_sequence"))


def _copy_roll_sets(source: Connection, target: Connection) -> None:
    @lru_cache(maxsize=_SHEETS_REMEMBERED)
    def copy_sheet(guild_id: int, character_id: int | None, body: bytes) -> int:
        if body in (b"", b"{}"):
            return 0
        query = "INSERT INTO sheet_copies (guild_id, body) VALUES (?, ?)"
        return target.execute(query, (guild_id, spelling.sheet(body))).lastrowid or 0

    ((total,),) = source.execute("SELECT count(*) FROM challenges")
    found = source.execute(
        """SELECT c.id, code, table_id, ruleset, author_id, label, exposure, in_inbox, guild_id, c.body
           FROM challenges c CROSS JOIN tables t ON t.id = table_id ORDER BY c.id"""
    )
    decode, encode = json.Decoder(old.Challenge).decode, msgpack.Encoder().encode
    done, reported = 0, time.monotonic()
    while batch := found.fetchmany(_AT_ONCE):
        set_rows, roll_rows = [], list[tuple[int, int, bytes]]()
        for *columns, guild_id, body in batch:
            new = rolls.roll_set(decode(body), columns[0], partial(copy_sheet, guild_id))
            roll_rows += [(columns[0], position, encode(roll)) for position, roll in enumerate(new.rolls)]
            is_open, new.rolls = new.is_open, []
            set_rows.append((*columns, is_open, new.topic and fold(new.topic), encode(new)))
        _insert(target, _ROLL_SET, set_rows)
        _insert(target, "rolls (roll_set_id, position, body)", roll_rows)
        done += len(batch)
        if done in (len(batch), total) or time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
            log.info("Upgrading: %s of %s saves (%d%%)", f"{done:,}", f"{total:,}", 100 * done // total)
            reported = time.monotonic()


def _copy_presets(source: Connection, target: Connection) -> None:
    found = source.execute("SELECT guild_id, scope_id, owner_id, key, body FROM presets")
    for (guild_id, scope_id, owner_id), shelf in groupby(found, lambda row: row[:3]):
        nameable = source.execute(
            """SELECT deleted, id, name, owner_id, count FROM characters
               WHERE guild_id = ? AND npc_table IN (0, ?) ORDER BY deleted DESC""",
            (guild_id, 0 if owner_id else scope_id),
        ).fetchall()
        present, deleted = ([Character(*row[1:]) for row in nameable if bool(row[0]) is gone] for gone in (False, True))
        for *identity, body in shelf:
            new = presets.preset(json.decode(body, type=old.Preset), owner_id, present, deleted)
            _insert(target, "presets (guild_id, scope_id, owner_id, key, body)", [(*identity, json.encode(new))])
            ids = {new.source_id, *(item.character_id for item in new.who)}
            brought = [(scope_id, each.id) for each in present if each.id in ids and not (each.is_npc or owner_id)]
            _insert(target, "table_characters (table_id, character_id)", brought, repeats=True)
    target.execute("UPDATE OR IGNORE presets SET key = fold(key) WHERE key != fold(key)")
