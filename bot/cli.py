"""The `saving-grace` command."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bot import hosting
from bot.app import cog_modules, rulesets_in
from bot.config import load_settings
from bot.dice.sources import Randomness
from bot.errors import HostError, PassingHostError, UserError
from bot.game.history import restoring
from bot.game.history.fairness import verify_file
from bot.store import backups, files

# So that a service manager can tell what is worth a restart.
EXIT_TRY_AGAIN = 1
EXIT_NEEDS_FIXING = 2


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    os.umask(0o077)
    try:
        return int(options.act(options) or 0)
    except (HostError, UserError) as error:
        print(error, file=sys.stderr)
        return EXIT_TRY_AGAIN if isinstance(error, PassingHostError) else EXIT_NEEDS_FIXING
    except KeyboardInterrupt:
        return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="saving-grace", description="A Discord bot for tabletop saving throws.")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    made = {}
    for act in (run, demo, check, backup, restore, verify):
        made[act] = verbs.add_parser(act.__name__, help=act.__doc__, description=act.__doc__)
        made[act].add_argument("--config", type=Path, metavar="FILE", help="a TOML file of settings")
        made[act].set_defaults(act=act)
    made[demo].add_argument("--port", type=int, default=0, help="on loopback; any free one by default")
    made[demo].add_argument("--no-browser", action="store_true", help="only print the address")
    made[backup].add_argument(
        "file", nargs="?", default="", help="a new file, or a folder/; beside the database by default"
    )
    made[restore].add_argument("file", type=Path, help="the backup")
    made[verify].add_argument("file", type=Path, help="a JSON file from /history export")
    made[verify].add_argument("--seed", action="append", default=[], help="a seed revealed since the export")
    return parser


def run(options: argparse.Namespace) -> None:
    """Connect to Discord and serve."""
    hosting.run(load_settings(options.config))


def demo(options: argparse.Namespace) -> None:
    """Try the bot in a browser, with no token."""
    try:
        from bot.demo import serve
    except ModuleNotFoundError:
        raise HostError("The demo needs an extra, so run `make demo` or `pip install '.[demo]'`.") from None
    serve(options.port, open_browser=not options.no_browser)


def check(options: argparse.Namespace) -> None:
    """Test the config, the database and the token, and print the invite link."""
    hosting.check(load_settings(options.config))


def backup(options: argparse.Namespace) -> None:
    """Copy the database, even while the bot runs."""
    database, typed = load_settings(options.config).database, options.file
    with _stoppable():
        made = files.back_up(database, Path(typed) if typed else None, is_folder=typed.endswith(("/", os.sep)))
    print(f"Backed up to {made}")


def restore(options: argparse.Namespace) -> None:
    """Put a backup in place of the database, which is kept."""
    settings = load_settings(options.config)
    hosting.set_up_logging()
    forgotten = files.salvage(settings.database, backups.forgotten)
    renew = partial(restoring.renew, Randomness(), rulesets_in(cog_modules(settings)), forgotten or [])
    with _stoppable():
        kept = files.restore(settings.database, options.file, renew)
    print("Restored, with a new seed for every table." + (f" The old database is now {kept}" if kept else ""))
    if forgotten is None:
        print("No record could be read of who has used /privacy forget since the backup, so they must do so again.")


def verify(options: argparse.Namespace) -> int:
    """Recompute the dice in an export."""
    try:
        verification = verify_file(options.file.read_bytes(), options.seed)
    except OSError as error:
        raise HostError(f"{options.file} can't be read: {error.strerror}.") from None
    print(verification)
    return int(bool(verification.wrong) or (verification.unrevealed > 0 and not verification.verified))


@contextmanager
def _stoppable() -> Iterator[None]:
    """Ctrl+C or SIGTERM ends the work as a failure, once it has cleared up after itself."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        raise PassingHostError("That was stopped before it had finished.") from None
    finally:
        signal.signal(signal.SIGTERM, previous)
