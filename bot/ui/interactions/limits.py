"""Keeps any one user from starving the rest."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.errors import UserError

COMMANDS_A_MINUTE = 600
_SECONDS_A_COMMAND = 0.01
_SLOW_JOBS_AT_ONCE = 3


class Limiter:
    def __init__(self) -> None:
        self._minute_began = time.monotonic()
        self._counts: defaultdict[int, float] = defaultdict(float)
        self._busy: set[int] = set()
        self._slots = asyncio.Semaphore(_SLOW_JOBS_AT_ONCE)

    def admit(self, user_id: int, cost: int = 1) -> None:
        if not 0 <= (now := time.monotonic()) - self._minute_began < 60:
            self._minute_began = now
            self._counts.clear()
        self._counts[user_id] += cost
        if self._counts[user_id] > COMMANDS_A_MINUTE:
            raise UserError(f"The limit is {COMMANDS_A_MINUTE} commands a minute. Wait a moment, and try again.")

    def charge(self, user_id: int, seconds: float) -> None:
        """Work that keeps the database from others counts as many commands."""
        self._counts[user_id] += seconds // _SECONDS_A_COMMAND

    @asynccontextmanager
    async def slow_job(self, user_id: int) -> AsyncIterator[None]:
        if user_id in self._busy:
            raise UserError("I'm still working on your last request. Try again when it is done.")
        self._busy.add(user_id)
        try:
            async with self._slots:
                yield
        finally:
            self._busy.discard(user_id)
