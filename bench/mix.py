"""Saves a second on a mix of every ruleset, with damage, effects, a group, a hidden save and a call."""

import asyncio
import time
from collections.abc import Sequence
from statistics import median
from typing import Any, NamedTuple

from bench.load import OURS, PATIENCE, REFERENCE, REFERENCE_BOTS, USUAL, accepted, for_each, run_command, speedometer
from bench.payloads import channel_id, guild_id
from bench.processes import OUR_BOT, bot_process, fresh_discord
from bench.report import table
from bench.stand_in import Message, StandIn

TABLES, ROUNDS, GOBLINS = 100, 3, 6
SHEETS = {
    "codex": "STR 12, DEX 15, CON 14, INT 10",
    "d20": "STR 12, DEX 15, CON 14, WIS 10",
    "percentile": "CON 14, MA 12, WP 15, Luck 9, PER 11, level 3",
    "skill": "dexterity 3, dodge 4, mind 2, intelligence 2, elemental 3",
    "mixed": "poison 12",
    "pool": "Reflex 13",
}
PLAYERS_SAVES = {
    "codex": {"mechanic": "Burn", "dc": 14, "damage": "8d6"},
    "d20": {"kind": "Dexterity", "dc": 14, "damage": "8d6[fire]"},
    "percentile": {"kind": "magic", "against": "Fireball", "damage": "6d6"},
    "skill": {"kind": "movement", "difficulty": 15, "damage": "6d6"},
    "pool": {"rating": "Reflex", "difficulty": 25, "damage": "3d6+2"},
}
PARTY = len(PLAYERS_SAVES)
# A round is a save by each player, the GM's mixed save and goblins' save, and a call with a press by each player.
SAVES_A_ROUND = PARTY + 1 + GOBLINS + PARTY
INTERACTIONS_A_ROUND = PARTY + 2 + 1 + PARTY
_USUAL_ON_PLAIN_SAVES = f"{USUAL}, on plain saves"


class Rates(NamedTuple):
    saves: float
    interactions: float
    counted_requests: float = 0


class Table:
    def __init__(self, stand_in: StandIn, number: int) -> None:
        self._stand_in, self._guild = stand_in, guild_id(number)
        self._gm, *self._players = range(1_000 + number * 10, 1_000 + number * 10 + 1 + PARTY)

    async def prepare(self, *, ours: bool) -> None:
        if ours:
            await self._run(self._gm, "gm add", user=self._gm)
            await self._run(self._gm, "npc add", name="Goblin", count=GOBLINS)
        await self._run(self._gm, "codex sheet", who="Goblin", stats=SHEETS["codex"])
        for player in self._players:
            if ours:
                await self._run(player, "character create", name=f"Hero {player}")
            for ruleset in SHEETS if ours else ["codex"]:
                await self._run(player, f"{ruleset} sheet", stats=SHEETS[ruleset])
            await self._run(player, "effect add", name="Bless", bonus="1d4")

    async def play_round(self) -> None:
        """It ends when the GM has their DM and the call's card shows that everyone has rolled."""
        stand_in, channel, gm = self._stand_in, channel_id(self._guild), self._gm
        dms = len(stand_in.dms_to(gm))
        await self._run(gm, "mixed save", who=f"Hero {self._players[0]}", kind="poison", damage="2d6")
        # The call comes early, so that nobody presses its button before the bot has heard that its card is up.
        await self._run(gm, "skill call", **PLAYERS_SAVES["skill"] | {"kind": "mind"})
        for player, (ruleset, options) in zip(self._players, PLAYERS_SAVES.items(), strict=True):
            await self._run(player, f"{ruleset} save", **options)
        await self._run(gm, "codex save", who="Goblin", **PLAYERS_SAVES["codex"])
        (call,) = await stand_in.messages.wait_for(channel, _open_calls)
        for player in self._players:
            accepted(await stand_in.press(self._guild, player, call.payload, "Roll"))
        await stand_in.messages.wait_for(channel, lambda messages: not _open_calls(messages))
        await stand_in.messages.wait_for(stand_in.dm_channel(gm), lambda messages: len(messages) > dms)

    async def _run(self, user_id: int, name: str, /, **options: Any) -> None:
        await run_command(self._stand_in, self._guild, user_id, name, **options)


def _open_calls(messages: list[Message]) -> list[Message]:
    return [
        message
        for message in messages
        if any(each.get("label") == "Roll" for row in message.payload["components"] for each in row["components"])
    ]


async def _play(program: Sequence[str], *, ours: bool) -> Rates:
    async def play_rounds(each: Table) -> None:
        for _ in range(ROUNDS):
            await each.play_round()

    async with (
        fresh_discord(TABLES) as (stand_in, database),
        bot_process(stand_in, database, program),
        asyncio.timeout(PATIENCE),
    ):
        tables = [Table(stand_in, number) for number in range(TABLES)]
        await for_each(tables, lambda each: each.prepare(ours=ours))
        await for_each(tables, Table.play_round)
        began, earlier = time.perf_counter(), len(stand_in.requests)
        await for_each(tables, play_rounds)
        seconds, counted = time.perf_counter() - began, sum(each.counted for each in stand_in.requests[earlier:])
    rounds_a_second = TABLES * ROUNDS / seconds
    return Rates(SAVES_A_ROUND * rounds_a_second, INTERACTIONS_A_ROUND * rounds_a_second, counted / seconds)


async def _take_turns() -> dict[str, Rates]:
    async with speedometer(REFERENCE_BOTS[USUAL]) as measure:
        plain = (await measure(2_000)).saves_a_second
    return {
        _USUAL_ON_PLAIN_SAVES: Rates(plain, plain),
        USUAL: await _play((*REFERENCE, "mix"), ours=False),
        OURS: await _play(OUR_BOT, ours=True),
    }


async def mix() -> str:
    turns = [await _take_turns() for _ in range(3)]
    rows = [
        [
            name,
            *(f"{median(rates):,.0f}" for rates in zip(*(each[name] for each in turns), strict=True)),
            *(
                f"{median(each[name].saves / each[other].saves for each in turns):.2f}×"
                for other in (USUAL, _USUAL_ON_PLAIN_SAVES)
            ),
        ]
        for name in turns[0]
    ]
    rates = ["Saves a second", "Interactions a second", "Rate-limited requests a second"]
    return table(["Bot", *rates, "Saves against the usual build", "Against its plain saves"], rows)
