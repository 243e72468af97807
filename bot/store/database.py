"""One SQLite file. A unit of work is a plain function, run whole. Commits, and waits for the lock, are on a thread."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from bot.errors import UserError
from bot.store.connection import Connection, Db, Unit
from bot.store.files import connect, passing_fault, prepare
from bot.store.journal import Journal

__all__ = ["Database", "Db", "Unit"]

T = TypeVar("T")
_Outcome = tuple[Any, Exception | None]

_LARGEST_BATCH = 64
_MANY_UNITS = 8
_TURNS_FROM_SOCKET_TO_UNIT = 3


class _Job(NamedTuple):
    unit: Unit[Any]
    future: asyncio.Future[Any]
    is_quick: bool


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = Connection(partial(prepare, path))
        self._reader = Connection(partial(connect, path, read_only=True))
        self._writers_turn = asyncio.Lock()
        self._journal = Journal(path, self._writer, self._writers_turn)
        self._waiting: list[_Job] = []
        self._unhurried: tuple[list[Unit[Any]], asyncio.Future[list[Any]]] | None = None
        self._must_flush = False
        self._committer: asyncio.Task[None] | None = None

    async def open(self) -> None:
        await self._writer
        await self._reader
        await self._journal.take_over()

    async def close(self) -> None:
        self.flush()
        if self._committer:
            await self._committer
        await self._journal.settle()
        await self._reader.close()
        await self._writer.close()

    def write(self, unit: Unit[T], *, is_quick: bool = False) -> asyncio.Future[T]:
        """All of the unit or none of it. The result arrives only once it is on disk.

        A unit that `is_quick` may run on the event loop. Two threads that take turns at one interpreter are slower
        than one, but the loop must never be held for long.
        """
        future: asyncio.Future[T] = self._start_committing().get_loop().create_future()
        self._waiting.append(_Job(unit, future, is_quick))
        return future

    def write_unhurried(self, unit: Unit[Any]) -> asyncio.Future[list[Any]]:
        """Causes no commit: it goes ahead of the next unit that does, or with `flush`.

        All that go together count as one quick unit, and share the future of their results.
        """
        units, future = self._unhurried = self._unhurried or ([], asyncio.get_running_loop().create_future())
        units.append(unit)
        return future

    def flush(self) -> None:
        if self._unhurried:
            self._must_flush = True
            self._start_committing()

    async def empty_journal(self) -> None:
        """So that what was erased isn't left in the write-ahead log."""
        await self._journal.empty()

    async def read(self, unit: Unit[T]) -> T:
        """A quick look, which waits for no writer."""
        return await self._reader.run(partial(_in_snapshot, unit))

    async def read_at_length(self, unit: Unit[T]) -> T:
        """Slow work, on a connection and a thread of its own."""
        connection = Connection(partial(connect, self._path, read_only=True))
        async with connection:
            return await connection.run(partial(_in_snapshot, unit))

    def _start_committing(self) -> asyncio.Task[None]:
        self._committer = self._committer or asyncio.create_task(self._commit_waiting())
        return self._committer

    async def _commit_waiting(self) -> None:
        """Units that arrive during one commit share the next, so the disk is synced once for them all."""
        try:
            while self._waiting or self._must_flush:
                await self._let_others_arrive()
                if self._unhurried:
                    self._waiting.insert(0, _Job(partial(_run_all, self._unhurried[0]), self._unhurried[1], True))
                self._unhurried, self._must_flush = None, False
                batch, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
                try:
                    async with self._writers_turn:
                        outcomes = await self._commit(batch)
                except Exception as failure:
                    outcomes = [(None, failure)] * len(batch)
                _hand_over(batch, outcomes)
                self._journal.keep_short()
        finally:
            self._committer = None

    async def _commit(self, batch: list[_Job]) -> list[_Outcome]:
        writer, units, is_quick = self._writer, [job.unit for job in batch], all(job.is_quick for job in batch)
        await writer.run(_begin)
        try:
            if is_quick:
                outcomes = writer.run_here(partial(_together if len(units) >= _MANY_UNITS else _apart, units))
            else:
                outcomes = await writer.run(partial(_apart, units))
            await writer.run(Db.commit)
        except Exception:
            await writer.run(Db.rollback)
            raise
        return outcomes

    async def _let_others_arrive(self) -> None:
        """If only a few units wait, give way for as long as the loop goes on adding more."""
        seen = 0
        while seen < len(self._waiting) < (_LARGEST_BATCH if seen else _MANY_UNITS):
            seen = len(self._waiting)
            for _ in range(_TURNS_FROM_SOCKET_TO_UNIT):
                await asyncio.sleep(0)


def _begin(db: Db) -> None:
    # IMMEDIATE waits its turn for the write lock; a plain BEGIN fails when another process has written.
    db.execute("BEGIN IMMEDIATE")


def _apart(units: list[Unit[Any]], db: Db) -> list[_Outcome]:
    return [_in_savepoint(unit, db) for unit in units]


def _together(units: list[Unit[Any]], db: Db) -> list[_Outcome]:
    """A savepoint copies each page that is written, so many units share one. If that must be undone, they run apart."""
    outcomes, error = _in_savepoint(partial(_run_all, [partial(_unless_it_has_written, unit) for unit in units]), db)
    return _apart(units, db) if error else outcomes


def _unless_it_has_written(unit: Unit[Any], db: Db) -> _Outcome:
    """A refusal that has changed nothing needs no undoing. Any other failure is raised."""
    changes = db.total_changes
    try:
        return unit(db), None
    except UserError as refusal:
        if db.total_changes != changes:
            raise
        return None, refusal


def _in_savepoint(unit: Unit[Any], db: Db) -> _Outcome:
    db.execute("SAVEPOINT unit")
    try:
        outcome: _Outcome = unit(db), None
    except Exception as error:
        if passing_fault(error) or not db.in_transaction:  # A full disk, say, ends the whole transaction.
            raise
        db.execute("ROLLBACK TO unit")
        outcome = None, error
    db.execute("RELEASE unit")  # Or SQLite would keep every unit's old pages in memory until the commit.
    return outcome


def _run_all(units: list[Unit[Any]], db: Db) -> list[Any]:
    return [unit(db) for unit in units]


def _hand_over(batch: list[_Job], outcomes: list[_Outcome]) -> None:
    for (_, future, _), (result, error) in zip(batch, outcomes, strict=True):
        if future.cancelled():
            continue
        if error:
            future.set_exception(error)
        else:
            future.set_result(result)


def _in_snapshot(unit: Unit[T], db: Db) -> T:
    db.execute("BEGIN")
    try:
        return unit(db)
    finally:
        db.rollback()
