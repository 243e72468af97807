"""The database as a file: opening, migrating, backing up and restoring it."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from bot.errors import HostError, PassingHostError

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


def connect(path: Path, *, read_only: bool = False) -> sqlite3.Connection:
    """A connection to a file that exists, with transactions left to the caller."""
    db = sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", timeout=BUSY_SECONDS, isolation_level=None, uri=True)
    db.execute("PRAGMA foreign_keys = ON")
    db.execute(f"PRAGMA query_only = {read_only}")
    return db


def prepare(path: Path) -> sqlite3.Connection:
    """The writing connection, to a database that is created or brought up to date."""
    if sqlite3.sqlite_version_info < (3, 38):
        raise HostError(f"Saving Grace needs SQLite 3.38 or later, and this Python has {sqlite3.sqlite_version}.")
    with _plain_errors(f"The database {path} can't be opened"):
        if not path.exists():
            _create_private(path, exist_ok=True)
        db = connect(path)
        try:
            version = _version(db, path)
            path.chmod(0o600)  # SQLite gives its -wal and -shm files the same mode.
            if 0 < version < FORMAT:
                back_up(path, _unused_name(path, f"version-{version}"))
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA secure_delete = ON")  # What is forgotten shouldn't linger in free pages.
            db.execute("PRAGMA temp_store = MEMORY")  # Savepoints would otherwise spill to a temporary file.
            db.execute("PRAGMA cache_size = -8000")
            db.execute("PRAGMA wal_autocheckpoint = 4000")  # Busy pages are then copied back a quarter as often.
            if version < FORMAT:
                _migrate(db, path)
        except BaseException:
            db.close()
            raise
        return db


def is_safe_to_share() -> bool:
    """Older releases can lose a commit when two processes write and checkpoint at the same instant."""
    _, minor, patch = sqlite3.sqlite_version_info
    return minor > 51 or patch >= {44: 6, 50: 7, 51: 3}.get(minor, 99)


def inspect(path: Path) -> int:
    """Check a database from end to end, changing nothing, and give its format version."""
    with _plain_errors(f"The database {path} can't be read"), closing(connect(path, read_only=True)) as db:
        version = _version(db, path)
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise HostError(f"The database {path} is damaged, so restore a backup.")
    return version


def back_up(path: Path, destination: Path | None = None) -> Path:
    """A consistent copy, which is safe to take while the bot runs."""
    if destination is None or destination.is_dir():
        destination = _unused_name((destination or path.parent) / path.name, "backup")
    with _plain_errors(f"{path} can't be copied to {destination}"), closing(connect(path)) as source:
        _create_private(destination, exist_ok=False)
        try:
            with destination.open("rb+") as file, closing(connect(destination)) as copy:
                # An open snapshot keeps the bot's writes from restarting the copy. Syncing as it goes keeps the
                # bot's own syncs from waiting behind the whole of it.
                source.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
                source.backup(copy, pages=_PAGES_A_STEP, progress=lambda *_: os.fsync(file.fileno()))
                copy.execute("PRAGMA journal_mode = DELETE")  # So that the backup is a single file.
        except BaseException:
            destination.unlink()
            raise
    return destination


def restore(path: Path, backup: Path, renew: Callable[[sqlite3.Connection], None]) -> Path | None:
    """Put a backup in place, after `renew` has worked on it. Gives the name that the old file now has."""
    if not inspect(backup):
        raise HostError(f"{backup} is empty, so there is nothing to restore.")
    _refuse_if_in_use(path)
    incoming = back_up(backup, _unused_name(path, "incoming"))
    with _plain_errors(f"{backup} can't be restored"):
        with closing(prepare(incoming)) as db:
            renew(db)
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


def _refuse_if_in_use(path: Path) -> None:
    try:
        with closing(connect(path)) as db:
            # In WAL mode every open connection holds a shared lock, so this fails while the bot runs.
            db.executescript("PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise HostError(f"The database {path} is in use, so stop the bot first.") from error
        # A missing or damaged database is just what a restore is for.


def _version(db: sqlite3.Connection, path: Path) -> int:
    application, version, objects = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and objects:
        raise HostError(f"{path} belongs to another program, so choose another file for the database.")
    if version > FORMAT:
        raise HostError(f"The database {path} comes from a newer release, so upgrade Saving Grace.")
    return int(version)


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    db.execute("BEGIN IMMEDIATE")
    # Read again under the lock: another process may have got here first.
    if not _version(db, path):
        statement = ""
        for line in _SCHEMA.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):  # executescript would commit half-way.
                db.execute(statement)
                statement = ""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    db.execute("COMMIT")


def _create_private(path: Path, *, exist_ok: bool) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY | (0 if exist_ok else os.O_EXCL), 0o600))


def _unused_name(path: Path, why: str) -> Path:
    stem = f"{path.stem}.{why}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = (path.with_name(f"{stem}{f'-{n}' if n else ''}{path.suffix}") for n in count())
    return next(name for name in names if not name.exists())


@contextmanager
def _plain_errors(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        passing = getattr(error, "sqlite_errorcode", 0) & 0xFF in PASSING_FAULTS
        raise (PassingHostError if passing else HostError)(
            f"{what}: {getattr(error, 'strerror', None) or error}."
        ) from error
