"""Runs long work in a process of its own.

A thread would share the interpreter's lock with every other table's commands, and slow both sides many times over.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypeVar

from bot.errors import UserError
from bot.store import files, history
from bot.store.database import Db

T = TypeVar("T")

MOST_ROLLS_IN_A_THREAD = 2_000  # Fewer are done sooner than a process can start.
_MOST_BYTES_MAPPED = 2_000_000_000


def run(work: Callable[[], T]) -> T:
    """Wait for it. The work and its result must be able to be pickled."""
    # -P and the path make it load this very code, whatever the working folder holds.
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, input=pickle.dumps(work), stdout=subprocess.PIPE, env=environment, check=True)
    result: T
    result, refusal = pickle.loads(done.stdout)
    if refusal:
        raise UserError(refusal)
    return result


def read(db: Db, work: Callable[[Db], T], *, rolls: int) -> T:
    """Run work that reads about so many rolls: here if they are few, and otherwise on a fresh connection."""
    return work(db) if rolls <= MOST_ROLLS_IN_A_THREAD else run(partial(in_snapshot, history.path_of(db), work))


def read_table(db: Db, table_id: int, work: Callable[[Db], T]) -> T:
    """As `read`, for work that goes through a table's history."""
    return read(db, work, rolls=history.rolls_at(db, table_id, most=MOST_ROLLS_IN_A_THREAD + 1))


def in_snapshot(path: Path, work: Callable[[Db], T]) -> T:
    with closing(files.connect(path, read_only=True)) as db:
        # A table's rolls are scattered through the file, and mapping it lets the system read ahead.
        db.execute(f"PRAGMA mmap_size = {_MOST_BYTES_MAPPED}")
        db.execute("BEGIN")
        return work(db)


def _serve() -> None:
    gc.disable()  # The work makes many small objects and no cycles, so looking for those only slows it.
    answer: tuple[object, str | None]
    try:
        answer = pickle.load(sys.stdin.buffer)(), None
    except UserError as error:
        answer = None, str(error)
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
