"""Keeps requests within Discord's global limit, which discord.py only reacts to."""

import asyncio
import time

import aiohttp
from pyrate_limiter import InMemoryBucket, Rate, RateItem

# A little over Discord's second, since requests don't all take the same time to get there.
_WINDOW_MILLISECONDS = 1_100

_Request = aiohttp.TraceRequestStartParams | aiohttp.TraceRequestHeadersSentParams


def pacing(requests_per_second: float) -> aiohttp.TraceConfig:
    """Holds requests beneath discord.py, so that its own queues and retries can't bunch them up again.

    They wait before they take a connection. Opening one takes time, in which the next burst could catch up with
    them, so they are counted again as they are written.
    """
    trace = aiohttp.TraceConfig()
    trace.on_request_start.append(_Gate(requests_per_second).wait)
    trace.on_request_headers_sent.append(_Gate(requests_per_second).wait)
    return trace


class _Gate:
    """A burst goes through at once, as far as the limit allows, and the rest take their turns in order."""

    def __init__(self, requests_per_second: float) -> None:
        self._bucket = InMemoryBucket([Rate(max(1, int(requests_per_second)), _WINDOW_MILLISECONDS)])
        self._turn = asyncio.Lock()

    async def wait(self, _session: object, _state: object, request: _Request) -> None:
        if aiohttp.hdrs.AUTHORIZATION in request.headers:  # Answers to interactions carry no token, and don't count.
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
