"""Saves a second, and memory, under a steady load."""

import asyncio
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from bench.payloads import guild_id
from bench.processes import OUR_BOT, ROOT, bot_process, resident_megabytes
from bench.report import table
from bench.stand_in import StandIn

IN_FLIGHT = 32
REFERENCE_PYTHON = str(ROOT / ".venv-reference" / "bin" / "python")
_REFERENCE = (REFERENCE_PYTHON, str(ROOT / "bench" / "reference.py"))
OURS, USUAL = "Saving Grace", "The usual build"
BOTS = {
    "The floor, with orjson and uvloop": (*_REFERENCE, "floor", "fast"),
    USUAL: (*_REFERENCE, "usual"),
    "The usual build, with orjson and uvloop": (*_REFERENCE, "usual", "fast"),
    OURS: OUR_BOT,
}

Player = tuple[int, int]


def players_on(servers: int, each: int = 4) -> list[Player]:
    return [(guild_id(number), 1_000 + number * each + seat) for seat in range(each) for number in range(servers)]


async def make_sheets(stand_in: StandIn, players: Sequence[Player], *, ours: bool = True) -> None:
    async def work(remaining: Iterator[Player]) -> None:
        for guild, user in remaining:
            if ours:
                await stand_in.command(guild, user, "character create", name=f"Hero {user}")
            await stand_in.command(guild, user, "codex sheet", stats="STR 12, DEX 15, CON 14, INT 10")

    remaining = iter(players)
    await asyncio.gather(*(work(remaining) for _ in range(IN_FLIGHT)))


async def run_saves(
    stand_in: StandIn, turns: Iterator[Player], going: Callable[[], bool] = lambda: True
) -> list[float]:
    """Keep saves in flight until the turns run out, and give the seconds that each took."""
    seconds: list[float] = []

    async def work() -> None:
        for guild, user in turns:
            answer = await stand_in.command(guild, user, "codex save", mechanic="Burn", dc=8 + len(seconds) % 12)
            if "Success" not in answer.text and "Failure" not in answer.text and not answer.deferral:
                raise RuntimeError(f"A save was refused: {answer.text}")
            seconds.append(answer.seconds)
            if not going():
                return

    await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))
    return seconds


async def saves_a_second(program: Sequence[str], saves: int) -> tuple[float, float]:
    """With the median seconds that one took."""
    players = players_on(200)
    with tempfile.TemporaryDirectory(dir=ROOT) as folder:
        async with StandIn(200).listening() as stand_in, bot_process(stand_in, Path(folder) / "bench.db", program):
            await make_sheets(stand_in, players, ours=REFERENCE_PYTHON not in program)
            await run_saves(stand_in, iter(players))
            began = time.perf_counter()
            seconds = await run_saves(stand_in, islice(cycle(players), saves))
            return saves / (time.perf_counter() - began), median(seconds)


async def throughput() -> str:
    rounds = [{name: await saves_a_second(program, 6_000) for name, program in BOTS.items()} for _ in range(5)]
    rows = [
        [
            name,
            f"{median(each[name][0] for each in rounds):,.0f}",
            f"{median(each[name][0] / each[USUAL][0] for each in rounds):.2f}×",
            f"{median(each[name][1] for each in rounds) * 1000:.1f} ms",
        ]
        for name in BOTS
    ]
    return table(["Bot", "Saves a second", "Against the usual build", "Median wait"], rows)


async def memory() -> str:
    players, rows = players_on(2_500), []
    with tempfile.TemporaryDirectory(dir=ROOT) as folder:
        async with StandIn(2_500).listening() as stand_in, bot_process(stand_in, Path(folder) / "bench.db") as bot:
            await make_sheets(stand_in, players)
            await stand_in.command(*players[0], "codex odds", dc=12, damage="8d6")
            for done in range(0, 100_001, 25_000):
                await run_saves(stand_in, islice(cycle(players), 25_000 if done else 0))
                rows.append([f"{done:,}", f"{resident_megabytes(bot):.1f} MB"])
    return table(["Saves, with 2,500 servers", "Resident memory"], rows)
