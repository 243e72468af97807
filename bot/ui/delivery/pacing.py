"""Keeps requests within Discord's global limit, which discord.py only reacts to."""

import asyncio
import time
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from pyrate_limiter import InMemoryBucket, Rate, RateItem

# A little over Discord's second, since requests don't all take the same time to get there.
_WINDOW_MILLISECONDS = 1_100


class PacedConnector(aiohttp.TCPConnector):
    """Holds requests beneath discord.py, so that its own queues and retries can't bunch them up again.

    They wait before they take a connection. Opening one takes time, in which the next burst could catch up with
    them, so they are counted again once they have it.
    """

    def __init__(self, requests_per_second: float) -> None:
        self._to_connect, self._to_send = _Gate(requests_per_second), _Gate(requests_per_second)

    def open(self) -> None:
        """Call this before logging in. aiohttp's own set-up needs a running loop, and a bot can be built without."""
        super().__init__(limit=0)  # Any number of connections, as with discord.py's own connector.

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        if aiohttp.hdrs.AUTHORIZATION not in req.headers:  # Answers to interactions carry no token, and don't count.
            return await super().connect(req, *args, **kwargs)
        await self._to_connect.wait()
        connection = await super().connect(req, *args, **kwargs)
        try:
            await self._to_send.wait()
        except asyncio.CancelledError:
            connection.close()
            raise
        return connection


class _Gate:
    """A burst goes through at once, as far as the limit allows, and the rest take their turns in order."""

    def __init__(self, requests_per_second: float) -> None:
        self._bucket = InMemoryBucket([Rate(max(1, int(requests_per_second)), _WINDOW_MILLISECONDS)])
        self._turn = asyncio.Lock()

    async def wait(self) -> None:
        async with self._turn:
            while seconds := self._take_or_wait():
                await asyncio.sleep(seconds)

    def _take_or_wait(self) -> float:
        """Count a request and give 0, or else give the seconds until there is room for it."""
        request = RateItem("request", int(time.monotonic() * 1000))
        self._bucket.leak(request.timestamp)
        if self._bucket.put(request):
            return 0
        wait = self._bucket.waiting(request)
        assert isinstance(wait, int), "only buckets in other processes answer with a coroutine"
        return (max(wait, 0) + 1) / 1000
