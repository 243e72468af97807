"""Saves a second, and memory, under a steady load."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle, islice
from statistics import median
from typing import Any, NamedTuple, TypeVar

from bench.payloads import guild_id
from bench.processes import ROOT, bot_process, cpu_seconds, fresh_discord, resident_megabytes
from bench.report import milliseconds, table
from bench.stand_in import Answer, StandIn

IN_FLIGHT = 32
PATIENCE = 600  # Seconds after which whatever hasn't come is taken to be lost, which stops the benchmark.
REFERENCE_PYTHON = str(ROOT / ".venv-reference" / "bin" / "python")
REFERENCE = (REFERENCE_PYTHON, str(ROOT / "bench" / "reference.py"))
OURS, USUAL = "Saving Grace", "The usual build"
REFERENCE_BOTS = {
    "The floor, with orjson and uvloop": (*REFERENCE, "floor", "fast"),
    USUAL: (*REFERENCE, "usual"),
    "The usual build, with orjson and uvloop": (*REFERENCE, "usual", "fast"),
}
PLAIN = {"ability": "Constitution"}
BURN = {"mechanic": "Burn"}  # About half fail, and each of those leaves a condition.

T = TypeVar("T")
Player = tuple[int, int]


def players_on(servers: int, each: int = 4) -> list[Player]:
    return [(guild_id(number), 1_000 + number * each + seat) for seat in range(each) for number in range(servers)]


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[object]], at_once: int = IN_FLIGHT) -> None:
    async def take_turns() -> None:
        for item in remaining:
            await work(item)

    remaining = iter(items)
    await asyncio.gather(*(take_turns() for _ in range(at_once)))


def accepted(answer: Answer) -> Answer:
    """A bot that refuses is quick, so a refusal must stop the benchmark."""
    if "⚠️" in (answer.body.get("content") or ""):
        raise RuntimeError(f"The bot refused: {answer.text}")
    return answer


async def run_command(stand_in: StandIn, guild: int, user_id: int, name: str, /, **options: Any) -> Answer:
    return accepted(await stand_in.command(guild, user_id, name, **options))


async def make_sheets(stand_in: StandIn, players: Sequence[Player], *, ours: bool = True) -> None:
    async def make(player: Player) -> None:
        if ours:
            await run_command(stand_in, *player, "character create", name=f"Hero {player[1]}")
        await run_command(stand_in, *player, "codex sheet", stats="STR 12, DEX 15, CON 14, INT 10")

    await for_each(players, make)


async def run_saves(
    stand_in: StandIn,
    turns: Iterator[Player],
    going: Callable[[], bool] = lambda: True,
    save: dict[str, str] = BURN,
) -> list[float]:
    """Keep saves in flight until the turns run out, and give the seconds that each took."""
    seconds: list[float] = []

    async def work() -> None:
        for guild, user in turns:
            answer = await stand_in.command(guild, user, "codex save", dc=8 + len(seconds) % 12, **save)
            if "Success" not in answer.text and "Failure" not in answer.text and not answer.deferral:
                raise RuntimeError(f"A save was refused: {answer.text}")
            seconds.append(answer.seconds)
            if not going():
                return

    await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))
    return seconds


class Speed(NamedTuple):
    saves_a_second: float
    cpu_seconds: float  # For each save.
    median_wait: float


@asynccontextmanager
async def speedometer(
    program: Sequence[str], save: dict[str, str] = PLAIN
) -> AsyncIterator[Callable[[int], Awaitable[Speed]]]:
    """Starts a bot and warms it up. Gives a function that times so many saves."""

    async def measure(saves: int) -> Speed:
        began, used = time.perf_counter(), cpu_seconds(bot)
        seconds = await run_saves(stand_in, islice(turns, saves), save=save)
        return Speed(saves / (time.perf_counter() - began), (cpu_seconds(bot) - used) / saves, median(seconds))

    players = players_on(200)
    turns = cycle(players)
    async with fresh_discord(200) as (stand_in, database), bot_process(stand_in, database, program) as bot:
        await make_sheets(stand_in, players, ours=REFERENCE_PYTHON not in program)
        await measure(len(players))
        yield measure


async def throughput(program: Sequence[str]) -> str:
    """The turns are short, so that a machine whose speed drifts treats every bot alike."""
    bots = {name: (each, PLAIN) for name, each in (REFERENCE_BOTS | {OURS: program}).items()}
    bots[f"{OURS}, where a failure leaves a condition"] = (program, BURN)
    async with AsyncExitStack() as running:
        measures = {name: await running.enter_async_context(speedometer(*bot)) for name, bot in bots.items()}
        rounds = [{name: await measure(800) for name, measure in measures.items()} for _ in range(25)]
    rows = [
        [
            name,
            f"{median(each[name].saves_a_second for each in rounds):,.0f}",
            f"{median(each[name].saves_a_second / each[USUAL].saves_a_second for each in rounds):.2f}×",
            f"{median(each[name].cpu_seconds for each in rounds) * 1000:.2f} ms",
            milliseconds(median(each[name].median_wait for each in rounds)),
        ]
        for name in bots
    ]
    return table(["Bot", "Saves a second", "Against the usual build", "CPU for a save", "Median wait"], rows)


async def memory(program: Sequence[str]) -> str:
    players, rows = players_on(2_500), []
    async with fresh_discord(2_500) as (stand_in, database), bot_process(stand_in, database, program) as bot:
        await make_sheets(stand_in, players)
        await stand_in.command(*players[0], "codex odds", dc=12, damage="8d6")
        for done in range(0, 45_001, 15_000):
            await run_saves(stand_in, islice(cycle(players), 15_000 if done else 0))
            rows.append([f"{done:,}", f"{resident_megabytes(bot):.1f} MB"])
    return table(["Saves, with 2,500 servers", "Resident memory"], rows)


async def waits_behind(work: asyncio.Future[Any], stand_in: StandIn, players: Iterator[Player]) -> list[float]:
    """How long each save takes, with one made every 5 ms until the work is done."""
    waits = []
    while not work.done():
        waits += await run_saves(stand_in, islice(players, 1))
        await asyncio.wait([work], timeout=0.005)
    return waits
