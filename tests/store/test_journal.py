import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.store import journal
from bot.store.database import Database

LONGEST = 200_000


@pytest.fixture
async def database(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "LONGEST", LONGEST)
    database = Database(tmp_path / "game.db")
    await database.open()
    await database.write(lambda db: db.execute("CREATE TABLE filler (body)"))
    yield database
    await database.close()


async def fill(database, size):
    await database.write(lambda db: db.execute("INSERT INTO filler VALUES (randomblob(?))", (size,)))


async def write_until_the_log_is_short(database, log):
    """Gives the number of rows that it added."""
    rows = 0
    async with asyncio.timeout(20):
        while log.stat().st_size > LONGEST:
            await fill(database, 1)
            await asyncio.sleep(0.02)
            rows += 1
    return rows


def after_a_crash(folder):
    """The verdict on a copy of the files as they are now, and its number of rows."""
    copy = shutil.copytree(folder, folder.with_name(f"{folder.name}-copy"), ignore=shutil.ignore_patterns("*-shm"))
    with closing(sqlite3.connect(copy / "game.db")) as db:
        return db.execute("SELECT *, (SELECT count(*) FROM filler) FROM pragma_integrity_check").fetchone()


async def test_a_long_log_is_copied_back_while_writes_go_on(database, tmp_path):
    await fill(database, 5 * LONGEST)
    rows = await write_until_the_log_is_short(database, tmp_path / "game.db-wal")
    assert rows > 0
    assert after_a_crash(tmp_path) == ("ok", 1 + rows)


async def test_a_long_read_keeps_its_snapshot_and_the_log_shrinks_once_it_is_over(database, tmp_path):
    with closing(sqlite3.connect(tmp_path / "game.db", isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM filler")
        for _ in range(20):
            await fill(database, LONGEST)
        assert reader.execute("SELECT count(*) FROM filler").fetchone() == (0,)
    rows = await write_until_the_log_is_short(database, tmp_path / "game.db-wal")
    assert rows > 0
    assert after_a_crash(tmp_path) == ("ok", 20 + rows)
