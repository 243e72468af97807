"""How slow and how strict the stand-in is."""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Limit(NamedTuple):
    requests: int
    seconds: float


@dataclass
class Conditions:
    """Any of these can be changed while a bot runs. Times are in seconds."""

    round_trip: float = 0
    global_limit: Limit | None = None
    channel_limit: Limit | None = None  # For new messages, and again for edits.
    answer_within: float | None = None  # At 0, an interaction has expired by the time that the bot sees it.
    token_lasts: float = math.inf
    nonce_lasts: float = math.inf
    clock: Callable[[], float] = time.perf_counter

    def imitate_discord(self, round_trip: float = 0) -> None:
        self.round_trip = round_trip
        self.global_limit, self.channel_limit = Limit(50, 1), Limit(5, 5)
        self.answer_within, self.token_lasts = 3, 15 * 60
        self.nonce_lasts = 2 * 60  # Discord says only "the past few minutes".

    async def travel(self) -> None:
        """Wait for as long as an event, a request or a response takes to cross the network."""
        if self.round_trip:
            await asyncio.sleep(self.round_trip / 2)
