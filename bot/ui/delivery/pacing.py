"""Keeps requests within Discord's global limit, which discord.py only reacts to."""

import asyncio
import time

from pyrate_limiter import InMemoryBucket, Rate, RateItem

# A little over Discord's second, since requests don't all take the same time to get there.
_WINDOW_MILLISECONDS = 1_100


class Pacer:
    """Awaited before each request that counts. A burst goes out at once, as far as the limit allows.

    The rest take their turns in order, so a request waits only for those that came before it.
    """

    def __init__(self, requests_per_second: float) -> None:
        # One is left over for the retries that discord.py makes by itself.
        self._bucket = InMemoryBucket([Rate(max(1, int(requests_per_second) - 1), _WINDOW_MILLISECONDS)])
        self._turn = asyncio.Lock()

    async def __call__(self) -> None:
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
