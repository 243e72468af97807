"""Copies the write-ahead log back into the database, while writes go on.

Left to itself, SQLite does that inside a commit, and every table waits. After a long read, which holds the copying up,
the wait is long too.
"""

import asyncio
import logging
import os
import time
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from bot.store.connection import Connection, Db
from bot.store.files import connect

LONGEST = 16_000_000  # Bytes.
_PASSES = 3
_PAGES_IN_A_MOMENT = 500
_SECONDS_BETWEEN_TRIES = 0.25
_SECONDS_TO_WAIT_FOR_READERS = 60

log = logging.getLogger(__name__)


class Journal:
    def __init__(self, path: Path, writer: Connection, writers_turn: asyncio.Lock) -> None:
        self._path, self._writer, self._writers_turn = path, writer, writers_turn
        self._file = Path(f"{path.resolve()}-wal")
        self._copying: asyncio.Task[None] | None = None
        self._next_try = 0.0

    async def take_over(self) -> None:
        await self._writer.run(_leave_to_the_bot)

    def keep_short(self) -> None:
        """For after each commit."""
        with suppress(OSError):  # The commit has been made, whatever has become of the file since.
            if not self._copying and time.monotonic() >= self._next_try and self._file.stat().st_size > LONGEST:
                self._copying = asyncio.create_task(self._copy_back())

    async def settle(self) -> None:
        if self._copying:
            await self._copying

    async def empty(self) -> None:
        """Copy all of it back, and truncate it."""
        deadline = time.monotonic() + _SECONDS_TO_WAIT_FOR_READERS
        while True:
            async with self._writers_turn:
                if await self._writer.run(_truncate) or time.monotonic() > deadline:
                    return
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)

    async def _copy_back(self) -> None:
        """The log starts again only once all of it is copied, so writes wait for the little that they added last."""
        try:
            if await asyncio.to_thread(self._catch_up):
                async with self._writers_turn:
                    await self._writer.run(_checkpoint)
        except Exception as error:
            log.warning("The write-ahead log couldn't be copied back, so it goes on growing: %s", error)
        finally:
            self._copying, self._next_try = None, time.monotonic() + _SECONDS_BETWEEN_TRIES

    def _catch_up(self) -> bool:
        """Each pass takes what was written during the one before. False if a reader is in the way."""
        with closing(connect(self._path, read_only=True)) as reader, closing(connect(self._path)) as db:
            for _ in range(_PASSES):
                # Older releases lose data if a commit starts the log again just as a checkpoint begins. While a read
                # is open, either the log can't start again or the checkpoint copies nothing.
                reader.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
                if not _checkpoint(db):
                    return False
                reader.rollback()
                os.fsync(self._descriptor)  # SQLite leaves this to the checkpoint that reaches the log's end.
        return True

    @cached_property
    def _descriptor(self) -> int:
        """It is never closed, since closing any of a file's descriptors drops all the process's locks on that file."""
        return os.open(self._path, os.O_RDWR)


def _leave_to_the_bot(db: Db) -> None:
    db.execute("PRAGMA wal_autocheckpoint = 0")
    db.execute(f"PRAGMA journal_size_limit = {LONGEST}")  # Or the file would keep the greatest size that it has had.


def _checkpoint(db: Db) -> bool:
    """Whether it has copied all of the log, or nearly."""
    is_busy, pages, copied = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return not is_busy and pages - copied <= _PAGES_IN_A_MOMENT


def _truncate(db: Db) -> bool:
    """False if a reader is in the way. It doesn't wait for one, since every write would wait too."""
    (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 0")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual}")
