"""A connection to the database, with a thread of its own."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

import aiosqlite

from bot.errors import StorageError
from bot.store.files import passing_fault

T = TypeVar("T")
Db = sqlite3.Connection
Unit = Callable[[Db], T]


class Connection(aiosqlite.Connection):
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

    def run_here(self, unit: Unit[T]) -> T:
        """On the caller's thread, which must know that the connection's own is idle."""
        try:
            return unit(self._conn)
        except sqlite3.OperationalError as error:
            raise _explained(error) from error


def _explained(error: sqlite3.OperationalError) -> Exception:
    reason = passing_fault(error)
    return StorageError(reason) if reason else RuntimeError(f"SQLite refused a statement: {error}")
