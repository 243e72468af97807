"""Starts bots as real processes, pointed at a stand-in."""

import asyncio
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from bench.stand_in import TOKEN, StandIn, until

ROOT = Path(__file__).parents[1]
RUN = ("run", "--config")
OUR_BOT = (sys.executable, "-m", "bot", *RUN)


def write_config(stand_in: StandIn, database: Path, shard: int = 0, shard_count: int = 1, more: str = "") -> Path:
    config = database.with_name(f"{database.stem}-{shard}.toml")
    config.write_text(
        f"token = '{TOKEN}'\ndatabase = '{database}'\nshard_count = {shard_count}\nshard_ids = [{shard}]\n"
        f"api_url = '{stand_in.api_url}'\ngateway_url = '{stand_in.gateway_url}'\n{more}"
    )
    return config


@asynccontextmanager
async def bot_process(
    stand_in: StandIn,
    database: Path,
    program: Sequence[str] = OUR_BOT,
    shard: int = 0,
    shard_count: int = 1,
    folder: Path = ROOT,
    *,
    paced: bool = False,
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Its output is added to a .log file beside the database.

    Unless it is `paced`, this checkout's bot is told that there is no global limit to keep to.
    """
    more = "requests_per_second = 1_000_000\n" if program == OUR_BOT and not paced else ""
    config = write_config(stand_in, database, shard, shard_count, more)
    environment = {name: value for name, value in os.environ.items() if name != "DISCORD_TOKEN"}
    log = database.with_suffix(".log")
    with log.open("ab") as output:
        process = await asyncio.create_subprocess_exec(
            *program, config, cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        await until(lambda: stand_in.is_connected(shard) or process.returncode is not None)
        if process.returncode is not None:
            raise RuntimeError(f"The bot didn't start:\n{log.read_text()}")
        yield process
    except TimeoutError as error:
        error.add_note(f"The bot's log ends:\n{log.read_text()[-3_000:]}")
        raise
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
        await until(lambda: not stand_in.is_connected(shard))


@asynccontextmanager
async def fresh_discord(servers: int) -> AsyncIterator[tuple[StandIn, Path]]:
    """A stand-in, and where to put a new database: in the checkout, since a temporary folder may be in memory."""
    with tempfile.TemporaryDirectory(dir=ROOT) as folder:
        async with StandIn(servers).listening() as stand_in:
            yield stand_in, Path(folder) / "bench.db"


def resident_megabytes(process: asyncio.subprocess.Process, *, peak: bool = False) -> float:
    """On Linux."""
    found = re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def cpu_seconds(process: asyncio.subprocess.Process) -> float:
    """Of all its threads, on Linux."""
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
