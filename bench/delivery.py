"""What a table waits for under Discord's limits: the requests, round trips and queues behind a hidden save.

It uses slash commands and looks only at what reaches Discord, so it can measure any version of the bot.
"""

import asyncio
from collections import Counter
from collections.abc import Sequence
from statistics import median

from bench.load import PATIENCE, for_each, run_command
from bench.payloads import channel_id, guild_id
from bench.processes import bot_process, fresh_discord
from bench.report import table
from bench.stand_in import Answer, Fault, Hold, Message, StandIn

ROUND_TRIP = 0.2
GMS, TIMED_GMS = 1_000, 9
BURST_SERVERS, BURST_EACH = 40, 5
OWED_TO_FAILING, BACKLOG = 5, 175
_HERO = "Mira"

Row = list[str]


class Table:
    """A server with a GM and one player."""

    def __init__(self, stand_in: StandIn, number: int) -> None:
        self._stand_in, self.guild = stand_in, guild_id(number)
        self.gm, self.player = 100_000 + number, 200_000 + number
        self.saves = 0

    async def prepare(self) -> None:
        await run_command(self._stand_in, self.guild, self.gm, "gm add", user=self.gm)
        await run_command(self._stand_in, self.guild, self.player, "character create", name=_HERO)

    async def save(self, *, by_gm: bool = True) -> Answer:
        self.saves += 1
        user_id, options = self.gm if by_gm else self.player, {"dc": 12, "who": _HERO, "secrecy": "blind"}
        return await run_command(self._stand_in, self.guild, user_id, "codex save", **options)

    async def card(self) -> Message:
        """Wait until the channel has a card for every save so far, and give the last."""
        return await self._last_in(channel_id(self.guild))

    async def dm(self) -> Message:
        return await self._last_in(self._stand_in.dm_channel(self.gm))

    async def timed_save(self) -> tuple[float, float]:
        """The seconds until its card, and until its DM."""
        asked_at = (await self.save()).asked_at
        return (await self.card()).sent_at - asked_at, (await self.dm()).sent_at - asked_at

    async def _last_in(self, channel: int) -> Message:
        def cards(messages: list[Message]) -> list[Message]:
            return [each for each in messages if each.payload["embeds"] and _HERO in each.text][self.saves - 1 :]

        async with asyncio.timeout(PATIENCE):
            found = await self._stand_in.messages.wait_for(channel, cards)
        if len(found) > 1:
            raise RuntimeError(f"A save was shown twice: {found[-1].text}")
        return found[0]


async def _seat(stand_in: StandIn, servers: int) -> list[Table]:
    tables = [Table(stand_in, number) for number in range(servers)]
    await for_each(tables, Table.prepare)
    await _until_quiet(stand_in)
    return tables


async def _until_quiet(stand_in: StandIn) -> None:
    """Wait for a second with no request, so that one step's requests aren't put down to the next."""
    seen = None
    while seen != len(stand_in.requests):
        seen = len(stand_in.requests)
        await asyncio.sleep(1)


async def _cost(program: Sequence[str]) -> list[Row]:
    """A GM's first save may have to open their DM channel. A later one shows whether the bot remembers it."""

    async def requests_for_a_save_each(tables: list[Table]) -> str:
        earlier = len(stand_in.requests)
        await for_each(tables, Table.timed_save, at_once=8)
        await _until_quiet(stand_in)
        return f"{sum(each.counted for each in stand_in.requests[earlier:]) / len(tables):.2f}"

    async def round_trips(tables: list[Table]) -> str:
        times = [await each.timed_save() for each in tables]
        return " and ".join(f"{median(seconds) / ROUND_TRIP:.1f}" for seconds in zip(*times, strict=True))

    async with fresh_discord(GMS + TIMED_GMS) as (stand_in, database), bot_process(stand_in, database, program):
        tables = await _seat(stand_in, GMS + TIMED_GMS)
        first, later = [await requests_for_a_save_each(tables[:GMS]) for _ in range(2)]
        stand_in.conditions.imitate_discord(ROUND_TRIP)
        return [
            [f"Rate-limited requests for a GM's blind save, among {GMS:,} GMs", later],
            ["The same, for a GM's first", first],
            ["Round trips until its card, and until its DM", await round_trips(tables[:TIMED_GMS])],
            ["The same, for a GM's first", await round_trips(tables[GMS:])],
        ]


async def _burst(program: Sequence[str], *, by_gm: bool) -> Row:
    """Everyone saves at the same moment, and no GM has had a DM before."""
    async with (
        fresh_discord(BURST_SERVERS) as (stand_in, database),
        bot_process(stand_in, database, program, paced=True),
    ):
        tables = await _seat(stand_in, BURST_SERVERS)
        stand_in.conditions.imitate_discord(ROUND_TRIP)
        answers = await asyncio.gather(*(each.save(by_gm=by_gm) for each in tables * BURST_EACH))
        arrivals = [message.sent_at for each in tables for message in (await each.card(), await each.dm())]
    limited = Counter(request.limited_by for request in stand_in.requests)
    return [
        f"{len(answers)} blind saves by {'GMs' if by_gm else 'players'} over {BURST_SERVERS} servers, all delivered",
        f"{max(arrivals) - answers[0].asked_at:.1f} s, with {limited['global']:,} global 429s, "
        f"{limited['user']:,} others, and {sum(answer.expired for answer in answers)} unanswered",
    ]


async def _neighbour(program: Sequence[str], label: str, owed: int, *, failing: bool = False) -> Row:
    """The bot is killed while it owes one server `owed` saves, and then a healthy server one.

    After the restart, that DM is timed from the bot's first request. So is a third server's new save, from its command.
    """
    async with fresh_discord(3) as (stand_in, database):
        async with bot_process(stand_in, database, program):
            troubled, healthy, third = await _seat(stand_in, 3)
            stand_in.faults = [Hold(r"POST /channels/\d+/messages", times=1_000_000)]
            for each in [troubled] * owed + [healthy]:
                await each.save()
            await _until_quiet(stand_in)
        stand_in.faults = [Fault(f"/channels/{channel_id(troubled.guild)}/messages", 500)] if failing else []
        stand_in.conditions.imitate_discord(ROUND_TRIP)
        earlier = len(stand_in.requests)
        async with bot_process(stand_in, database, program, paced=True):
            _, new = await third.timed_save()
            waited = (await healthy.dm()).sent_at - stand_in.requests[earlier].at
    return [f"A healthy server's DM {label}", f"{waited:.1f} s if owed from before a restart, {new:.1f} s if new"]


async def delivery(program: Sequence[str]) -> str:
    rows = [
        *await _cost(program),
        await _burst(program, by_gm=True),
        await _burst(program, by_gm=False),
        await _neighbour(program, "when it is alone", 0),
        await _neighbour(
            program, f"while another's channel, owed {OWED_TO_FAILING}, answers 500", OWED_TO_FAILING, failing=True
        ),
        await _neighbour(program, f"while another is owed {BACKLOG} saves", BACKLOG),
    ]
    return table([f"With a round trip of {ROUND_TRIP * 1000:.0f} ms", "Result"], rows)
