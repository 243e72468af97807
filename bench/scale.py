"""How quick the bot stays on a large database, and while it is doing something slow."""

import asyncio
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from itertools import cycle
from pathlib import Path
from statistics import median

from bench.load import run_command, run_saves, waits_behind
from bench.payloads import guild_id
from bench.populate import BIG, GMS, player_on, populate
from bench.processes import ROOT, bot_process, resident_megabytes
from bench.report import milliseconds, p99, table
from bench.stand_in import StandIn
from bench.tour import Tour

SAVES, SERVERS = 1_000_000, 10_000
ROUNDS = 100


async def scale() -> str:
    with tempfile.TemporaryDirectory(dir=ROOT) as folder:
        large, small = Path(folder) / "large.db", Path(folder) / "small.db"
        populate(large, SAVES, SERVERS)
        populate(small, SAVES // 10, SERVERS // 10)
        size = f"A million saves take {large.stat().st_size / 1e9:.2f} GB."
        async with StandIn(SERVERS).listening() as stand_in, bot_process(stand_in, large) as bot:
            async with StandIn(SERVERS // 10).listening() as lesser, bot_process(lesser, small):
                latency = await _latency(Tour(stand_in), Tour(lesser))
            disturbed = await _while_busy(stand_in, large)
            memory = f"With 10,000 servers, and after that export, the process holds {resident_megabytes(bot):.0f} MB."
    return "\n\n".join([latency, disturbed, f"{size} {memory}"])


async def _latency(large: Tour, small: Tour) -> str:
    await asyncio.sleep(5)  # For the servers to arrive.
    for number in range(ROUNDS + 2):
        for tour in (large, small):
            if number == 2:
                tour.seconds.clear()
            await tour.once()
    every = [[each for times in tour.seconds.values() for each in times] for tour in (large, small)]
    ratios = {name: median(times) / median(small.seconds[name]) for name, times in large.seconds.items()}
    slowest = sorted(ratios, key=lambda name: -p99(large.seconds[name]))[:4]
    rows = [[f"All {len(ratios)}", *_figures(*every)]]
    for name in dict.fromkeys([*slowest, *sorted(ratios, key=lambda name: -ratios[name])[:2]]):
        rows.append([f"`{name}`", *_figures(large.seconds[name], small.seconds[name])])
    return table(["Interaction", "Median", "p99", "Median against a tenth of the size", "p99 against it"], rows)


def _figures(large: list[float], small: list[float]) -> list[str]:
    ratios = [f"{measure(large) / measure(small):.2f}×" for measure in (median, p99)]
    return [milliseconds(median(large)), milliseconds(p99(large)), *ratios]


async def _while_busy(stand_in: StandIn, database: Path) -> str:
    async def back_up() -> None:
        command = (sys.executable, "-m", "bot", "backup", "--config", database.with_name("large-0.toml"))
        await (await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.DEVNULL)).wait()

    async def measure(name: str, job: Callable[[], Awaitable[object]]) -> list[str]:
        others = cycle((guild_id(number), player_on(number)) for number in range(1, SERVERS))
        began, running = time.perf_counter(), asyncio.ensure_future(job())
        waits = await run_saves(stand_in, others, lambda: not running.done())
        await running
        row = [name, f"{time.perf_counter() - began:.2f} s", milliseconds(p99(waits)), milliseconds(max(waits))]
        singly = await waits_behind(running := asyncio.ensure_future(job()), stand_in, others)
        await running
        return [*row, milliseconds(max(singly))]

    jobs = {
        "None": lambda: asyncio.sleep(2),
        "`/history luck`": lambda: run_command(stand_in, BIG, GMS[0], "history luck"),
        "Exporting 100,000 saves": lambda: run_command(stand_in, BIG, GMS[1], "history export"),
        "A backup": back_up,
    }
    rows = [await measure(name, job) for name, job in jobs.items()]
    return table(["Slow work", "It takes", "p99 of others' saves", "Their longest", "Longest, one at a time"], rows)
