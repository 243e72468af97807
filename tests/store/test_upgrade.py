"""Upgrading as it happens to a file, and the conversions that the old game doesn't reach."""

import logging
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bot.cli import main
from bot.errors import HostError, PassingHostError
from bot.store import files
from bot.store.records import Character, Named, Secrecy
from bot.store.upgrade import old, presets, spelling
from tests.store.format_1 import SEEN, write_database
from tests.store.test_files import query

SAVES = len(SEEN["saves"])
GUILD, GM, ANN = SEEN["ids"][:3]


@pytest.fixture
def path(tmp_path):
    return write_database(tmp_path / "data" / "game.db")


def everything(path):
    with closing(sqlite3.connect(path)) as db:
        return [*db.execute("PRAGMA user_version"), *db.iterdump()]


def test_an_upgrade_shows_progress_keeps_the_old_file_and_ends_in_the_current_schema(path, tmp_path, caplog):
    before = everything(path)
    with caplog.at_level(logging.INFO):
        files.prepare(path).close()
    assert f"{SAVES} of {SAVES} saves (100%)" in caplog.text
    (kept,) = set(path.parent.iterdir()) - {path}
    assert everything(kept) == before
    files.prepare(tmp_path / "new.db").close()
    for question in ("SELECT name, sql FROM sqlite_schema ORDER BY name", "PRAGMA journal_mode", "PRAGMA user_version"):
        assert query(path, question) == query(tmp_path / "new.db", question)
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert query(path, "PRAGMA foreign_key_check") == []


@pytest.mark.parametrize("killed_on", ["saves", "is kept as", "the swap"])
def test_a_kill_part_way_loses_nothing(path, killed_on):
    before = everything(path)
    script = f"""
import functools, logging, os, pathlib, sqlite3
from bot.store import files

def die(*_):
    os.kill(os.getpid(), 9)

class Dying(sqlite3.Connection):
    def backup(self, target, **options):
        target.execute("PRAGMA cache_size = 1")  # So that pages reach the disk before the commit.
        super().backup(target, **options or dict(pages=20, progress=die))

sqlite3.connect = functools.partial(sqlite3.connect, factory=Dying)
logging.basicConfig(level=logging.INFO)
logging.getLogger().handlers[0].emit = lambda record: {killed_on!r} in record.msg and die()
files.prepare(pathlib.Path({str(path)!r}))"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert everything(path) == before
    files.prepare(path).close()
    assert query(path, "SELECT count(*) FROM roll_sets") == [(SAVES,)]
    assert not list(path.parent.glob(".*"))


def test_a_damaged_record_stops_the_upgrade_and_changes_nothing(path):
    query(path, "UPDATE challenges SET body = substr(body, 1, 50) WHERE id = 9")
    before = everything(path)
    with pytest.raises(HostError, match="damaged"):
        files.prepare(path)
    assert everything(path) == before
    assert list(path.parent.iterdir()) == [path]


def test_it_waits_for_the_old_release_to_stop_and_happens_once(path, monkeypatch):
    with closing(sqlite3.connect(path)) as running, monkeypatch.context() as patch:
        running.execute("SELECT * FROM guilds").fetchall()
        patch.setattr(files, "BUSY_SECONDS", 0.01)
        with pytest.raises(PassingHostError, match="stop the bot first"):
            files.prepare(path)
    with ThreadPoolExecutor() as shards:
        list(shards.map(lambda _: files.prepare(path).close(), range(3)))
    assert len(list(path.parent.glob("*version-1*"))) == 1
    assert query(path, "SELECT count(*) FROM roll_sets") == [(SAVES,)]


def test_an_old_backup_is_restored_upgraded_and_left_as_it_was(path, tmp_path):
    before, live = path.read_bytes(), tmp_path / "live" / "live.db"
    files.prepare(live).close()
    (tmp_path / "config.toml").write_text('database = "live/live.db"')
    assert main(["restore", "--config", str(tmp_path / "config.toml"), str(path)]) == 0
    assert query(live, "SELECT count(*), user_version FROM roll_sets, pragma_user_version") == [(SAVES, 2)]
    assert query(live, "SELECT seed_number FROM tables") == [(3,)]
    assert sorted(each.name.split("-")[0] for each in live.parent.iterdir()) == ["live.db", "live.replaced"]
    assert path.read_bytes() == before


def test_failures_reach_the_gm_and_a_gm_keeps_only_the_characters_of_their_table(path):
    query(path, f"UPDATE posts SET tell_id = {GM} WHERE challenge_id = {SAVES}")
    query(path, f"INSERT INTO tables (id, guild_id, body, seed) VALUES (7, {GUILD}, '{{}}', '')")
    query(path, "INSERT INTO party SELECT 7, owner_id, id FROM characters WHERE name = 'Spare'")
    files.prepare(path).close()
    assert query(path, "SELECT problem FROM alerts") == [("channel",), ("own dm",), ("player's dm",)]
    assert sorted(query(path, "SELECT kind FROM outbox")) == [(0,), (1,)]
    brought = "SELECT name, table_id, place FROM table_characters JOIN characters ON id = character_id ORDER BY name"
    assert query(path, brought) == [("Mirabel", GUILD, 2), ("Spare", 7, 2), ("Tor", GUILD, 2)]


def test_what_was_typed_is_respelt_only_where_it_must_be():
    for name, typed, stored in [
        ("bonus", "+1d4[Bless] - 2", "+1d4[Bless] - 2"),
        ("bonus", "d20kh1", "d20"),
        ("bonus", "2d6kh3ro1 + 4d6kh3", "2d6ro1 + 4d6kh3"),
        ("bonus", "d4+1 dis", "2d4kl1+1"),
        ("bonus", "d6[+2]", "d6"),
        ("dice", "d20+5 adv", "d20+5 adv"),
        ("damage", "8d6[fire]", "8d6[fire]"),
        ("damage", "(d6[fire]+d6[cold])*2", "(d6+d6)*2"),
        ("element", "Iceberg", "cold"),
        ("element", "dragon fire", "dragon fire"),
        ("element", "acd", '"acd"'),
        ("kind", "strength + Hit Points", "strength +own Hit Points"),
        ("rating", "Resistance", "Resistance"),
    ]:
        assert spelling.options({name: typed}) == {name: stored}


def test_a_presets_names_become_ids():
    present = [Character(1, "Orc", None, 5), Character(2, "Orc", 9), Character(3, "Lynx 3", None)]
    for who, owner_id, named in [
        ("orc (npc) #2, Orc (PC)", 0, [Named("character", 1, (2, 2)), Named("character", 2)]),
        ("lynx 3,, party", 0, [Named("character", 3), Named("party")]),
        ("Ghost, Nobody", 0, [Named("character", 4), Named("character", 0)]),
        ("or", 9, [Named("character", 2)]),
    ]:
        was = old.Preset("Trap", "codex", "save", {"source": "Lich"}, Secrecy.OPEN, who=who)
        new = presets.preset(was, owner_id, present, [Character(4, "Ghost", None)])
        assert (list(new.who), new.options, new.secrecy) == (named, {"source": "Lich"}, None)
