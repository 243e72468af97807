"""One SQLite file. A unit of work is a plain function, run whole on the database's thread."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import aiosqlite

from bot.errors import StorageError
from bot.store.files import connect, passing_fault, prepare

T = TypeVar("T")
Db = sqlite3.Connection
Unit = Callable[[Db], T]

_LARGEST_BATCH = 64
_TURNS_FROM_SOCKET_TO_UNIT = 3
_SECONDS_TO_WAIT_FOR_READERS = 60


class _Connection(aiosqlite.Connection):
    """aiosqlite has no public way to run a function on its thread; this is the one place that reaches in."""

    def __init__(self, connector: Callable[[], Db]) -> None:
        super().__init__(connector, iter_chunk_size=64)
        self._thread.daemon = True  # An embedder that never closes the bot can still exit.

    async def run(self, unit: Unit[T]) -> T:
        try:
            result: T = await self._execute(unit, self._conn)  # type: ignore[no-untyped-call]
        except sqlite3.OperationalError as error:
            raise _explained(error) from error
        return result


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = _Connection(partial(prepare, path))
        self._reader = _Connection(partial(connect, path, read_only=True))
        self._waiting: list[tuple[Unit[Any], asyncio.Future[Any]]] = []
        self._unhurried: list[tuple[Unit[Any], asyncio.Future[Any]]] = []
        self._committer: asyncio.Task[None] | None = None

    async def open(self) -> None:
        await self._writer
        await self._reader

    async def close(self) -> None:
        self.flush()
        if self._committer:
            await self._committer
        await self._reader.close()
        await self._writer.close()

    def write(self, unit: Unit[T]) -> asyncio.Future[T]:
        """All of the unit or none of it. The result arrives only once it is on disk."""
        future = self.write_unhurried(unit)
        self.flush()
        return future

    def write_unhurried(self, unit: Unit[T]) -> asyncio.Future[T]:
        """As `write`, but it causes no commit: it goes ahead of the next unit that does, or with `flush`."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._unhurried.append((unit, future))
        return future

    def flush(self) -> None:
        self._waiting += self._unhurried
        self._unhurried = []
        if self._waiting and not self._committer:
            self._committer = asyncio.create_task(self._commit_waiting())

    async def empty_journal(self) -> None:
        """Copy the write-ahead log into the database and truncate it, so that what was erased isn't left in it."""
        deadline = time.monotonic() + _SECONDS_TO_WAIT_FOR_READERS
        while not await self._writer.run(_truncate_journal) and time.monotonic() < deadline:
            await asyncio.sleep(0.25)

    async def read(self, unit: Unit[T]) -> T:
        """A quick look, which waits for no writer."""
        return await self._reader.run(partial(_in_snapshot, unit))

    async def read_at_length(self, unit: Unit[T]) -> T:
        """Slow work, on a connection and a thread of its own."""
        connection = _Connection(partial(connect, self._path, read_only=True))
        async with connection:
            return await connection.run(partial(_in_snapshot, unit))

    async def _commit_waiting(self) -> None:
        """Units that arrive during one commit share the next, so the disk is synced once for them all."""
        try:
            while self._waiting:
                await self._let_others_arrive()
                batch, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
                try:
                    outcomes = await self._writer.run(partial(_commit, [unit for unit, _ in batch]))
                except Exception as failure:
                    outcomes = [(None, failure)] * len(batch)
                for (_, future), (result, error) in zip(batch, outcomes, strict=True):
                    if future.cancelled():
                        continue
                    if error:
                        future.set_exception(error)
                    else:
                        future.set_result(result)
        finally:
            self._committer = None

    async def _let_others_arrive(self) -> None:
        """Give way while the loop is still adding units: the two threads are slower when they take turns."""
        seen = 0
        while seen < len(self._waiting) < _LARGEST_BATCH:
            seen = len(self._waiting)
            for _ in range(_TURNS_FROM_SOCKET_TO_UNIT):
                await asyncio.sleep(0)


def _commit(units: list[Unit[Any]], db: Db) -> list[tuple[Any, Exception | None]]:
    outcomes: list[tuple[Any, Exception | None]] = []
    # IMMEDIATE waits its turn for the write lock; a plain BEGIN fails when another process has written.
    db.execute("BEGIN IMMEDIATE")
    try:
        for unit in units:
            db.execute("SAVEPOINT unit")
            try:
                outcomes.append((unit(db), None))
            except Exception as error:
                if passing_fault(error) or not db.in_transaction:  # A full disk, say, ends the whole transaction.
                    raise
                db.execute("ROLLBACK TO unit")
                outcomes.append((None, error))
            db.execute("RELEASE unit")  # Or SQLite would keep every unit's old pages in memory until the commit.
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")
    return outcomes


def _truncate_journal(db: Db) -> bool:
    """False if a reader is in the way. It doesn't wait for one, since every write would wait too."""
    (usual,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 0")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {usual}")


def _in_snapshot(unit: Unit[T], db: Db) -> T:
    db.execute("BEGIN")
    try:
        return unit(db)
    finally:
        db.rollback()


def _explained(error: sqlite3.OperationalError) -> Exception:
    reason = passing_fault(error)
    return StorageError(reason) if reason else RuntimeError(f"SQLite refused a statement: {error}")
