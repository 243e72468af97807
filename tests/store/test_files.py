import asyncio
import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from bot.cli import main
from bot.errors import HostError, PassingHostError, UserError
from bot.store import files
from bot.store.database import Database


def query(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "data" / "game.db"
    files.prepare(path).close()
    query(path, "INSERT INTO guilds VALUES (1, 'First', NULL)")
    query(path, "INSERT INTO tables (id, guild_id, body, seed) VALUES (1, 1, '{}', 'old seed')")
    return path


@pytest.fixture
def config(path):
    config = path.parent / "config.toml"
    config.write_text(f'database = "{path.name}"')
    return ["--config", str(config)]


async def test_it_is_durable_and_readable_by_its_owner_alone(path):
    database = Database(path)
    await database.open()
    settings = await database.write(
        lambda db: db.execute("SELECT * FROM pragma_synchronous, pragma_journal_mode").fetchone()
    )
    files.back_up(path)
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()}
    await database.close()
    assert settings == (2, "wal")
    assert len(modes) == 4
    assert set(modes.values()) == {0o600}


@pytest.mark.parametrize("is_quick", [False, True])
@pytest.mark.parametrize("last", [4, 20])
@pytest.mark.parametrize(
    ("failure", "writes_first"), [(ZeroDivisionError, True), (UserError, True), (UserError, False)]
)
async def test_a_unit_that_fails_takes_none_of_its_batch_with_it(path, is_quick, last, failure, writes_first):
    def add(number):
        def unit(db):
            if number != 3 or writes_first:
                db.execute("INSERT INTO guilds VALUES (?, '', NULL)", (number,))
            if number == 3:
                raise failure("No.")
            return number

        return unit

    database = Database(path)
    await database.open()
    writes = (database.write(add(number), is_quick=is_quick) for number in range(2, last + 1))
    first, failed, *rest = await asyncio.gather(*writes, return_exceptions=True)
    await database.close()
    assert (first, type(failed), rest) == (2, failure, list(range(4, last + 1)))
    assert query(path, "SELECT id FROM guilds") == [(number,) for number in range(1, last + 1) if number != 3]


def test_a_newer_or_foreign_database_is_refused_untouched(path, tmp_path):
    query(path, "PRAGMA user_version = 99")
    query(tmp_path / "other.db", "CREATE TABLE recipes (name)")
    (tmp_path / "notes.db").write_text("Not a database at all, but longer than its header would be. " * 5)
    for refused, says in [
        (path, "newer release"),
        (tmp_path / "other.db", "another program"),
        (tmp_path / "notes.db", "not a database"),
    ]:
        before = refused.read_bytes()
        with pytest.raises(HostError, match=says):
            files.prepare(refused)
        assert refused.read_bytes() == before


def test_restore_keeps_the_file_it_replaces_and_rotates_every_seed(path, config, tmp_path):
    backup = tmp_path / "copy.db"
    assert main(["backup", *config, str(backup)]) == 0
    assert main(["backup", *config, str(backup)]) == 2
    untouched = backup.read_bytes()
    query(path, "UPDATE guilds SET name = 'Later'")
    assert main(["restore", *config, str(backup)]) == 0
    (kept,) = path.parent.glob("*replaced*")
    assert (query(path, "SELECT name FROM guilds"), query(kept, "SELECT name FROM guilds")) == (
        [("First",)],
        [("Later",)],
    )
    assert query(path, "SELECT seed FROM revealed_seeds") == [("old seed",)]
    assert query(path, "SELECT length(seed) FROM tables") == [(64,)]
    assert backup.read_bytes() == untouched


def test_restore_refuses_a_bad_backup_or_a_database_in_use(path, config, tmp_path, capsys):
    shutil.copy(path, tmp_path / "copy.db")
    (tmp_path / "empty.db").touch()
    (tmp_path / "cut.db").write_bytes(path.read_bytes()[:9000])
    for name in ("missing.db", "empty.db", "cut.db"):
        assert main(["restore", *config, str(tmp_path / name)]) == 2
    with closing(files.prepare(path)):
        assert main(["restore", *config, str(tmp_path / "copy.db")]) == 2
    assert "stop the bot first" in capsys.readouterr().err
    assert sorted(file.name for file in path.parent.iterdir()) == ["config.toml", "game.db"]


def test_restore_replaces_a_damaged_database(path, config):
    backup = files.back_up(path)
    path.write_bytes(b"ruined" * 999)
    assert main(["restore", *config, str(backup)]) == 0
    assert query(path, "SELECT name FROM guilds") == [("First",)]


def test_a_locked_database_is_worth_a_restart(path, monkeypatch):
    monkeypatch.setattr(files, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(path)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        with pytest.raises(PassingHostError):
            files.prepare(path)


def test_a_backup_into_a_folder_that_is_not_there_makes_it(path, config, tmp_path):
    for _ in range(2):
        assert main(["backup", *config, f"{tmp_path}/nightly/"]) == 0
    made = list((tmp_path / "nightly").iterdir())
    assert [query(each, "SELECT name FROM guilds") for each in made] == [[("First",)]] * 2
    assert main(["backup", *config, f"{made[0]}/"]) == 2


def test_a_backup_of_nothing_leaves_nothing(path, config, tmp_path):
    path.unlink()
    assert main(["backup", *config, f"{tmp_path}/nightly/"]) == 2
    assert not (tmp_path / "nightly").exists()


def test_a_backup_that_is_stopped_fails_and_leaves_no_file(path, config, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert main(["backup", *config, f"{tmp_path}/nightly/"]) == 1
    assert not list((tmp_path / "nightly").iterdir())


def test_a_backup_that_is_killed_leaves_no_file_with_a_backups_name(path, tmp_path):
    script = f"""
import os, pathlib
from bot.store import files
os.fsync = lambda _: os.kill(os.getpid(), 9)
files.back_up(pathlib.Path({str(path)!r}), pathlib.Path({str(tmp_path)!r}, "nightly", "copy.db"))"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    (left,) = (tmp_path / "nightly").iterdir()
    assert left.name.startswith(".")
    assert left.name.endswith("partial")
    os.utime(left, (0, 0))
    assert [files.back_up(path, left.parent)] == list(left.parent.iterdir())


async def test_those_who_were_forgotten_since_a_backup_stay_forgotten(game, tmp_path):
    async def forget(person):
        await person.press(await person.ok("privacy forget"), "Forget me")

    await forget(game.bob)
    await game.bob.ok("character create", name="Returner")
    await game.ann.ok("codex save", dc=10)
    first, second = (files.back_up(game.settings.database, tmp_path / name) for name in ("first.db", "second.db"))
    await forget(game.ann)
    live = files.back_up(game.settings.database, tmp_path / "elsewhere" / "live.db")
    live.with_name("config.toml").write_text('database = "live.db"')
    # The second restore can learn of it only from the first.
    for backup in (first, second):
        assert main(["restore", "--config", str(live.with_name("config.toml")), str(backup)]) == 0
        assert query(live, "SELECT name FROM characters") == [("Returner",)]
        assert query(live, "SELECT author_id FROM roll_sets") == [(None,)]
        assert b"Mira" not in live.read_bytes()
        assert game.ann.id.to_bytes(8) not in live.read_bytes()


async def test_forgetting_again_after_a_restore_keeps_a_name_that_is_also_a_kind_of_save(game, tmp_path):
    await game.ann.ok("character create", name="Will")
    await game.bob.ok("codex save", dc=10, against="Will sapper")
    backup = files.back_up(game.settings.database, tmp_path / "backup.db")
    await game.ann.press(await game.ann.ok("privacy forget"), "Forget me")
    live = files.back_up(game.settings.database, tmp_path / "elsewhere" / "live.db")
    live.with_name("config.toml").write_text('database = "live.db"')
    assert main(["restore", "--config", str(live.with_name("config.toml")), str(backup)]) == 0
    assert query(live, "SELECT label FROM roll_sets") == [("Will sapper",)]
