"""The database as a file: opening, upgrading, backing up and restoring it."""

import errno
import logging
import os
import random
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from types import NoneType
from typing import TypeVar

from bot.errors import HostError, PassingHostError
from bot.store.upgrade import copy_everything

T = TypeVar("T")

APPLICATION_ID = 0x53764772  # "SvGr"
BUSY_SECONDS = 5.0
_PAGES_A_STEP = 2_000
# By primary result code, which is the low byte of an extended one.
PASSING_FAULTS = {
    sqlite3.SQLITE_BUSY: "My database is busy",
    sqlite3.SQLITE_FULL: "My disk is full",
    sqlite3.SQLITE_IOERR: "I can't write to my disk",
}
FORMAT = 2
_SCHEMA = Path(__file__).with_name("schema.sql")
_PARTIAL = ".saving-grace-partial"
_ABANDONED_AFTER = 3_600  # Seconds for which nothing has been written to a partial file.

log = logging.getLogger(__name__)

# For a value of any other type than a number or text, sqlite3 goes through a slow search unless it has an adapter.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(bytes, bytes)
sqlite3.register_adapter(NoneType, lambda _: None)


def connect(path: Path, *, read_only: bool = False) -> sqlite3.Connection:
    """A connection to a file that exists. Transactions are left to the caller, as is using one thread at a time."""
    address = f"{path.resolve().as_uri()}?mode=rw"
    db = sqlite3.connect(address, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    db.execute("PRAGMA foreign_keys = ON")
    db.execute(f"PRAGMA query_only = {read_only}")
    return db


def prepare(path: Path) -> sqlite3.Connection:
    """The writing connection, to a database that is created or brought up to date."""
    if sqlite3.sqlite_version_info < (3, 38):
        raise HostError(f"Saving Grace needs SQLite 3.38 or later, and this Python has {sqlite3.sqlite_version}.")
    upgrade(path)
    with _plain_errors(f"The database {path} can't be opened"):
        if not path.exists():
            _create_private(path)
        db = connect(path)
        try:
            is_new = not _version(db, path)
            path.chmod(0o600)  # SQLite gives its -wal and -shm files the same mode.
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA secure_delete = ON")  # What is forgotten shouldn't linger in free pages.
            db.execute("PRAGMA temp_store = MEMORY")  # Savepoints would otherwise spill to a temporary file.
            db.execute("PRAGMA cache_size = -4000")
            if is_new:
                db.execute("BEGIN IMMEDIATE")
                if not _version(db, path):  # Another process may have got here first.
                    _create_tables(db)
                db.execute("COMMIT")
        except BaseException:
            db.close()
            raise
        return db


def upgrade(path: Path, *, keep_backup: bool = True) -> None:
    """Bring an old database up to date. It is converted in a file apart, and then changes in one transaction."""
    with _plain_errors(f"The database {path} can't be opened"):
        if not path.exists() or not _is_old(path):
            return
    with _plain_errors(f"The database {path} can't be upgraded"), closing(_connect_alone(path, BUSY_SECONDS)) as db:
        if _version(db, path) == FORMAT:  # Another process got here first.
            return
        log.info("Upgrading %s to format %d. It is safe to stop: the next start begins again", path, FORMAT)
        _sweep_partial_files(path.parent, of=f"{path.stem}.", idle_seconds=0)
        with _partial_file(path) as partial, closing(connect(partial)) as new:
            # A failure throws this file away, so it needs no journal.
            new.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -64000; BEGIN")
            _create_tables(new)
            copy_everything(db, new)
            new.execute("COMMIT")
            if keep_backup:
                _copy(db, kept := _unused_name(path, "version-1"))
                log.info("Upgrading: the old database is kept as %s", kept)
            log.info("Upgrading: putting the new database in place")
            db.execute("PRAGMA synchronous = FULL")
            new.backup(db)
    log.info("Upgraded")


def is_safe_to_share() -> bool:
    """Older releases can lose a commit when two processes write and checkpoint at the same instant."""
    _, minor, patch = sqlite3.sqlite_version_info
    return minor > 51 or patch >= {44: 6, 50: 7, 51: 3}.get(minor, 99)


def inspect(path: Path) -> int:
    """Run SQLite's quick check, changing no data, and give its format version."""
    with _plain_errors(f"The database {path} can't be read"), closing(connect(path, read_only=True)) as db:
        version = _version(db, path)
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise HostError(f"The database {path} is damaged, so restore a backup.")
    return version


def back_up(path: Path, destination: Path | None = None, *, is_folder: bool = False) -> Path:
    """A consistent copy, which is safe to take while the bot runs. A folder that isn't there is made."""
    if destination is None or is_folder or destination.is_dir():
        destination = _unused_name((destination or path.parent) / path.name, "backup")
    with _plain_errors(f"{path} can't be copied to {destination}"), closing(connect(path)) as source:
        _copy(source, destination)
    return destination


def restore(path: Path, backup: Path, renew: Callable[[sqlite3.Connection], None]) -> Path | None:
    """Put a backup in place, once `renew` has worked on it in a transaction. Gives the old file's new name."""
    if not inspect(backup):
        raise HostError(f"{backup} is empty, so there is nothing to restore.")
    with suppress(sqlite3.Error):  # A missing or damaged database is just what a restore is for.
        try:
            _connect_alone(path, 0).close()
        except PassingHostError as error:
            raise HostError(str(error)) from None
    with _plain_errors(f"{backup} can't be restored"), _partial_file(path) as incoming:
        with closing(connect(backup, read_only=True)) as source:
            _copy_pages(source, incoming)
        upgrade(incoming, keep_backup=False)
        with closing(prepare(incoming)) as db:
            db.execute("BEGIN IMMEDIATE")
            renew(db)
            db.execute("COMMIT")
        if hasattr(os, "chown") and os.geteuid() == 0:  # Or the bot's own user couldn't open it.
            owner = (path if path.exists() else path.parent).stat()
            os.chown(incoming, owner.st_uid, owner.st_gid)
        kept = _unused_name(path, "replaced") if path.exists() else None
        for suffix in ("", "-wal", "-shm"):
            # A journal left behind would be applied to the wrong database.
            if (old := Path(f"{path}{suffix}")).exists():
                old.rename(f"{kept or _unused_name(path, 'stray')}{suffix}")
        incoming.rename(path)
    return kept


def salvage(path: Path, read: Callable[[sqlite3.Connection], T]) -> T | None:
    """What can be read from a database that may be missing, damaged or of another format."""
    with suppress(sqlite3.Error), closing(connect(path, read_only=True)) as db:
        return read(db)
    return None


def _is_old(path: Path) -> bool:
    with closing(connect(path)) as db:
        return 0 < _version(db, path) < FORMAT


def _connect_alone(path: Path, patience: float) -> sqlite3.Connection:
    """A connection that keeps all others out. It can't be had while a bot runs, which always holds a shared lock."""
    deadline = time.monotonic() + patience
    while True:
        db = connect(path)
        try:
            db.executescript("PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.Error as error:
            db.close()  # Two that waited with their locks held would shut each other out.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            if time.monotonic() >= deadline:
                raise PassingHostError(f"The database {path} is in use, so stop the bot first.") from error
            time.sleep(random.uniform(0.01, 0.1))
        else:
            return db


def _copy(source: sqlite3.Connection, destination: Path) -> None:
    """The file gets its name only once it is whole."""
    if destination.exists():
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    with _partial_file(destination) as partial:
        _copy_pages(source, partial)
        partial.rename(destination)


def _copy_pages(source: sqlite3.Connection, destination: Path) -> None:
    with destination.open("rb+") as file, closing(connect(destination)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        # An open snapshot keeps the bot's writes from restarting the copy. Syncing as it goes keeps the bot's own
        # syncs from waiting behind the whole of it.
        source.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
        source.backup(copy, pages=_PAGES_A_STEP, progress=lambda *_: os.fsync(file.fileno()))
        source.rollback()
    with closing(connect(destination)) as copy:
        copy.execute("PRAGMA journal_mode = DELETE")  # So that the copy is a single file.


@contextmanager
def _partial_file(path: Path) -> Iterator[Path]:
    """An empty, hidden file beside `path`, which is deleted afterwards unless it has been renamed."""
    _sweep_partial_files(path.parent, of="", idle_seconds=_ABANDONED_AFTER)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}{_PARTIAL}")
    _create_private(partial)
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def _sweep_partial_files(folder: Path, *, of: str, idle_seconds: float) -> None:
    """Delete what a process that was killed has left."""
    for each in folder.glob(f".*{_PARTIAL}*"):
        with suppress(OSError):
            if each.name.startswith(f".{of}") and time.time() - each.stat().st_mtime >= idle_seconds:
                each.unlink()


def _version(db: sqlite3.Connection, path: Path) -> int:
    application, version, objects = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and objects:
        raise HostError(f"{path} belongs to another program, so choose another file for the database.")
    if version > FORMAT:
        raise HostError(f"The database {path} comes from a newer release, so upgrade Saving Grace.")
    return int(version)


def _create_tables(db: sqlite3.Connection) -> None:
    statement = ""
    for line in _SCHEMA.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):  # executescript would commit half-way.
            db.execute(statement)
            statement = ""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _unused_name(path: Path, why: str) -> Path:
    stem = f"{path.stem}.{why}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = (path.with_name(f"{stem}{f'-{n}' if n else ''}{path.suffix}") for n in count())
    return next(name for name in names if not name.exists())


def passing_fault(error: Exception) -> str | None:
    """What is wrong, if it may work on another try. Errors from Python's own module have no code."""
    return PASSING_FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


@contextmanager
def _plain_errors(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise (PassingHostError if passing_fault(error) else HostError)(
            f"{what}: {getattr(error, 'strerror', None) or error}."
        ) from error
