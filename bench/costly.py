"""The costliest commands that the limits allow, by how long they make a neighbouring server wait."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from bench.load import Player, make_sheets, run_command, waits_behind
from bench.mix import SHEETS
from bench.payloads import Json, guild_id
from bench.processes import OUR_BOT, bot_process, fresh_discord, resident_megabytes
from bench.report import milliseconds, table
from bench.stand_in import Answer, StandIn
from bench.tour import code_of

GMS_AT_A_TABLE, NEIGHBOURS = 20, 200
MOST_EFFECTS = MOST_GEAR = 50
_CONFIRMATIONS = {"Roll it all", "Import", "Overwrite"}
_SECONDS_FOR_WHAT_FOLLOWS = 0.02  # The cards that a command owes are drawn after its answer.


class Timing(NamedTuple):
    others_wait: float
    takes: float
    command: str


def is_refusal(answer: Answer) -> bool:
    return "⚠️" in (answer.body.get("content") or "")


class Table:
    """A server whose commands are timed while, in another, a player saves every few milliseconds."""

    def __init__(self, stand_in: StandIn, number: int, neighbours: Iterator[Player]) -> None:
        self.stand_in, self.timings = stand_in, list[Timing]()
        self._guild, self._neighbours = guild_id(number), neighbours
        # GMs take turns, since heavy work soon uses up one user's commands for the minute.
        self._gms = [100_000 + number * 100 + seat for seat in range(GMS_AT_A_TABLE)]
        self._turns = cycle(self._gms)

    async def prepare(self) -> None:
        for gm in self._gms:
            await run_command(self.stand_in, self._guild, gm, "gm add", user=gm)

    async def set_up(self, command: str, /, **options: Any) -> Answer:
        """A command that isn't timed."""
        return await run_command(self.stand_in, self._guild, next(self._turns), command, **options)

    async def attempt(self, command: str, /, **options: Any) -> Answer:
        """Run a command that may be refused, and say yes if it asks."""
        gm = next(self._turns)
        answer = await self._timed(f"/{command}", self.stand_in.command(self._guild, gm, command, **options))
        while asked := _CONFIRMATIONS.intersection(_labels(answer.message)):
            answer = await self._timed(f"/{command}", self.stand_in.press(self._guild, gm, answer.message, min(asked)))
        if "Reference:" in answer.text or "a minute" in answer.text:
            raise RuntimeError(f"/{command} failed: {answer.text}")
        return answer

    async def run(self, command: str, /, **options: Any) -> Answer:
        if is_refusal(answer := await self.attempt(command, **options)):
            raise RuntimeError(f"/{command} was refused: {answer.text}")
        return answer

    async def press(self, answer: Answer, label: str) -> Answer:
        return await self._timed(label, self.stand_in.press(self._guild, answer.user_id, answer.message, label))

    async def largest(self, most: int, attempt: Callable[[int], Awaitable[Answer]]) -> tuple[int, Answer]:
        """Search for the largest size that is accepted, so that the measure follows any change to the limits."""
        accepted, least, size = None, 0, most
        while least < most:
            if is_refusal(answer := await attempt(size)):
                most = size - 1
            else:
                least, accepted = size, answer
            size = (least + most + 1) // 2
        if accepted is None:
            raise RuntimeError(f"No size was accepted: {answer.text}")
        return least, accepted

    async def goblins(self, ruleset: str = "codex") -> None:
        await self.run("npc add", name="Goblin", count=100)
        await self.run(f"{ruleset} sheet", who="Goblin", stats=f"{SHEETS[ruleset]}, hp 9000, resistant fire")

    async def seat(self, name: str, player: int) -> None:
        await run_command(self.stand_in, self._guild, player, "character create", name=name)
        await run_command(self.stand_in, self._guild, player, "codex sheet", stats=f"{SHEETS['codex']}, hp 9000")

    async def _timed(self, command: str, asking: Awaitable[Answer]) -> Answer:
        async def whole() -> Answer:
            answer = await asking
            await asyncio.sleep(_SECONDS_FOR_WHAT_FOLLOWS)
            return answer

        running = asyncio.create_task(whole())
        waits = await waits_behind(running, self.stand_in, self._neighbours)
        self.timings.append(Timing(max(waits), running.result().seconds, command))
        return running.result()


def _labels(message: Json) -> list[str]:
    return [button.get("label") for row in message.get("components", ()) for button in row["components"]]


async def _past_the_limits(at: Table) -> str:
    await at.goblins()
    at.timings.clear()
    for bonus in ("+".join(["d5000rr>=2"] * 27), "1000d6"):
        if not is_refusal(await at.attempt("codex save", who="Goblin", ability="Dexterity", dc=9, bonus=bonus)):
            raise RuntimeError(f"{bonus} was rolled")
    return "100 NPCs with 27 terms of `d5000rr>=2`, refused"


async def _long_bonuses(at: Table) -> str:
    async def save(bonus: str) -> Answer:
        return await at.attempt("codex save", who="Goblin", ability="Dexterity", dc=9, bonus=bonus)

    await at.goblins()
    dice, _ = await at.largest(128, lambda size: save(f"{size}d6"))
    terms, _ = await at.largest(100, lambda size: save("+".join(["d4"] * size)))
    await at.largest(37, lambda size: save("+".join(["2d6kh1"] * size)))
    return f"100 NPCs with a bonus of {dice} dice, or of {terms} terms"


async def _rulings(at: Table) -> str:
    await at.goblins()
    await at.run("npc add", name="Orc", count=50)
    await at.run("codex sheet", who="Orc", stats=f"{SHEETS['codex']}, hp 9000")
    options = {"mechanic": "Burn", "dc": 18, "damage": "20d6 fire + 20d6 cold", "secrecy": "blind"}
    copy = await at.run(
        "codex save", who="Goblin, Orc", inflicts="Sick, 1d4 rounds, -1d4, 1d6 poison, save ends", **options
    )
    await at.press(copy, "Again")
    code = code_of(copy)
    await at.run("gm reveal", save=code)
    await at.run("gm ruling", save=code, action="amend", target=25)
    while not is_refusal(await at.attempt("gm ruling", save=code, action="reroll")):
        pass
    await at.run("gm ruling", save=code, action="void")
    for command in ("hp list", "effect list", "history list", "gm inbox", "time end-encounter"):
        await at.run(command)
    return "150 NPCs with damage and a condition, then Again, a reveal, rulings and lists"


async def _effects(at: Table) -> str:
    await at.goblins()
    rolled_with = 0
    for number in range(1, MOST_EFFECTS + 1):
        if is_refusal(await at.attempt("effect add", who="Goblin", name=f"Ward {number}", bonus="1d4")):
            break
        if number in (1, 2, 3) or number % 5 == 0:
            refused = is_refusal(await at.attempt("codex save", who="Goblin", mechanic="Burn", dc=999))
            rolled_with = rolled_with if refused else number
    for command in ("effect list", "time round"):
        await at.attempt(command)
    await at.attempt("hp heal", who="Goblin", amount="1")
    await at.attempt("effect remove", who="Goblin", name="Ward 1")
    await at.attempt("codex odds", who="Goblin", ability="Dexterity", dc=9)
    return f"100 NPCs with up to {number} effects each, who can save with {rolled_with}"


async def _gear(at: Table) -> str:
    await at.run("npc add", name="Dragon")
    await at.run("pool sheet", who="Dragon", stats=SHEETS["pool"])
    for number in range(MOST_GEAR):
        await at.set_up("pool gear", who="Dragon", name=f"Charm {number}", bonus="20d6")
        await at.set_up("effect add", who="Dragon", name=f"Ward {number}", bonus="20d6")
    for command in ("pool save", "pool odds"):
        await at.attempt(command, who="Dragon", rating="Reflex", difficulty=7_000)
    return f"{MOST_GEAR} pieces of gear and {MOST_EFFECTS} effects of 20d6 on one sheet"


async def _time(at: Table) -> str:
    await at.goblins()
    await at.run("codex save", who="Goblin", ability="Dexterity", dc=99, inflicts="Sick, 1d4 poison, save ends")
    await at.run("time round")
    rounds, _ = await at.largest(64, lambda size: at.attempt("time pass", duration=f"{size} rounds"))
    await at.run("time end-encounter")
    await at.run("npc remove", name="Goblin")
    await at.run("npc add", name="Troll")
    await at.run("codex sheet", who="Troll", stats=f"{SHEETS['codex']}, hp 9000")
    await at.run("codex save", who="Troll", ability="Dexterity", dc=99, inflicts="Sick, 1 poison, save ends")
    alone, _ = await at.largest(1_024, lambda size: at.attempt("time pass", duration=f"{size} rounds"))
    return f"Passing the most rounds of ticks and saves: {rounds} for 100 NPCs, or {alone} for one"


async def _long_fight(at: Table) -> str:
    """Each NPC ends just short of where its older hit points are folded into a total."""
    squads, save = [f"Squad {letter}" for letter in "ABCD"], {"ability": "Dexterity", "dc": 99, "damage": "1d4"}
    await at.goblins()
    for name in squads:
        await at.run("npc add", name=name, count=10)
        await at.run("codex sheet", who=name, stats=f"{SHEETS['codex']}, hp 9000")
    for who, times in (("Goblin", 35), *((name, 390) for name in squads)):
        for _ in range(times):
            await at.set_up("hp damage", who=who, amount="1")
    for size in range(1, len(squads) + 1):
        await at.attempt("codex save", who=", ".join(squads[:size]), **save)
        await at.attempt("hp heal", who=", ".join(squads[:size]), amount="1")
    await at.run("codex save", who="Goblin", inflicts="Sick, 1 poison, save ends", **save)
    await at.run("time round")
    await at.run("hp list")
    return "140 NPCs with the longest histories of hit points"


async def _crowd(at: Table) -> str:
    async def save_in_private(size: int) -> Answer:
        who = ", ".join(f"H{number}" for number in range(size))
        return await at.attempt("codex save", who=who, ability="Dexterity", dc=9, damage="8d6", secrecy="private")

    for number in range(150):
        await at.seat(f"H{number}", number + 1)
    size, copy = await at.largest(100, save_in_private)
    await at.run("gm ruling", save=code_of(copy), action="reroll")
    for _ in range(200):
        await at.set_up("codex call", ability="Wisdom", dc=9)
    await at.run("codex save", who="H0", ability="Dexterity", dc=9)
    for command in ("pending", "time round"):
        await at.run(command)
    return f"A private save for {size} players and a ruling on it, then 200 open calls for 150"


async def _odds(at: Table) -> str:
    await at.goblins()
    await at.largest(256, lambda size: at.attempt("codex odds", dc=14, bonus=f"{size}d100"))
    await at.largest(256, lambda size: at.attempt("codex odds", dc=14, damage=f"{size}d100"))
    await at.largest(64, lambda size: at.attempt("codex odds", dc=14, bonus=f"{2 * size}d20kh{size}"))
    await at.attempt("codex odds", who="Goblin", ability="Dexterity", dc=14, damage="20d6 fire + 20d6 cold")
    return "The largest odds: many d100s, kept dice, and 100 NPCs with two types of damage"


async def _import(at: Table, sheets_of: Callable[[int], Json]) -> float:
    """Gives the file's megabytes."""
    entries = [
        {"name": f"Extra {number}", "sheets": sheets_of(number)} | ({"npc_count": 1} if number < 500 else {})
        for number in range(700)
    ]
    content = json.dumps(entries, separators=(",", ":")).encode()
    answer = await at.run("character import", file=at.stand_in.attachment(content, "characters.json"))
    if "Left out" in answer.text:
        raise RuntimeError(f"Not all were imported: {answer.text}")
    return len(content) / 1e6


async def _import_gear(at: Table) -> str:
    def sheets_of(number: int) -> Json:
        """No two bonuses are alike, so that each must be parsed."""
        gear = [{"name": f"Charm {piece}", "bonus": f"1d{piece + 2}+2d6kh1+{number}"} for piece in range(MOST_GEAR)]
        return {"pool": {"stats": {"Reflex": 13}, "gear": gear}}

    size = await _import(at, sheets_of)
    return f"Importing 700 characters with {MOST_GEAR} pieces of gear each, {size:.1f} MB"


async def _import_sheets(at: Table) -> str:
    entries = {name: [entry.rpartition(" ") for entry in stats.split(", ")] for name, stats in SHEETS.items()}
    sheets = {name: {"stats": {label: int(value) for label, _, value in each}} for name, each in entries.items()}
    await _import(at, lambda _: sheets)
    await at.attempt("character export")
    return "Importing 700 characters with a sheet for every ruleset, and an export"


async def _verify(at: Table) -> str:
    await at.set_up("roll", dice="1000d6")
    await at.set_up("fairness rotate")
    (exported,) = (await at.set_up("history export")).body["attachments"]
    row = json.dumps(json.loads(at.stand_in.files.contents[exported["id"]])[0], separators=(",", ":"))
    copies = 9_990_000 // (len(row) + 1)
    answer = await at.run("fairness verify", file=at.stand_in.attachment(f"[{','.join([row] * copies)}]".encode()))
    if f"{copies * 1_000:,} dice verified" not in answer.text:
        raise RuntimeError(f"Not all were verified: {answer.text}")
    return f"Verifying 10 MB, which is {copies * 1_000:,} dice"


async def _measure(program: Sequence[str], cases: Sequence[Callable[[Table], Awaitable[str]]]) -> str:
    rows, neighbours = [], [(guild_id(0), 1_000 + number) for number in range(NEIGHBOURS)]
    async with fresh_discord(len(cases) + 1) as (stand_in, database), bot_process(stand_in, database, program) as bot:
        await make_sheets(stand_in, neighbours)
        for number, case in enumerate(cases, 1):
            at = Table(stand_in, number, cycle(neighbours))
            await at.prepare()
            name = await case(at)
            worst, longest = max(at.timings), max(each.takes for each in at.timings)
            rows.append([name, f"{longest:.2f} s", milliseconds(worst.others_wait), f"`{worst.command}`"])
        peak = f"The bot's memory peaked at {resident_megabytes(bot, peak=True):.0f} MB."
    return f"{table(['Work', 'Its slowest command', 'Longest wait for others', 'Behind'], rows)}\n\n{peak}"


async def costly() -> str:
    cases = (
        _past_the_limits,
        _long_bonuses,
        _rulings,
        _effects,
        _gear,
        _time,
        _long_fight,
        _crowd,
        _odds,
        _import_sheets,
    )
    return await _measure(OUR_BOT, cases)


async def files(program: Sequence[str]) -> str:
    return await _measure(program, (_import_gear, _verify))
