"""The global and per-channel rate limits. A window opens with its first request, and then resets all at once."""

import re
import time
from dataclasses import dataclass

from bench.stand_in.conditions import Conditions, Limit
from bench.stand_in.errors import RateLimitError

# discord.py sends a route's requests one at a time until a response tells it that there is room for more.
_PLENTY = {"X-RateLimit-Limit": "9999", "X-RateLimit-Remaining": "9999", "X-RateLimit-Reset-After": "1"}
_CHANNEL_MESSAGES = re.compile(r"/channels/(\d+)/messages")
_BUCKETS = {"POST": "new-messages", "PATCH": "edits"}


@dataclass
class _Window:
    limit: Limit
    resets_at: float
    used: int = 0

    def take(self) -> bool:
        has_room = self.used < self.limit.requests
        self.used += has_room
        return has_room


def counts_globally(path: str) -> bool:
    return not path.startswith(("/interactions/", "/webhooks/"))


class RateLimits:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._windows: dict[str, _Window] = {}

    def admit(self, method: str, path: str) -> dict[str, str]:
        """Count a request and give its response's headers, or raise its 429."""
        conditions, now = self._conditions, self._conditions.clock()
        if conditions.global_limit and counts_globally(path):
            window = self._window("global", conditions.global_limit, now)
            if not window.take():
                raise RateLimitError(window.resets_at - now, is_global=True)
        if conditions.channel_limit and method in _BUCKETS and (channel := _CHANNEL_MESSAGES.match(path)):
            window = self._window(f"{method} {channel[1]}", conditions.channel_limit, now)
            return _admit_to_bucket(_BUCKETS[method], window, window.resets_at - now)
        return _PLENTY

    def _window(self, key: str, limit: Limit, now: float) -> _Window:
        window = self._windows.get(key)
        if window is None or now >= window.resets_at or window.limit != limit:
            window = self._windows[key] = _Window(limit, now + limit.seconds)
        return window


def _admit_to_bucket(bucket: str, window: _Window, seconds_left: float) -> dict[str, str]:
    admitted = window.take()
    headers = {
        "X-RateLimit-Bucket": bucket,
        "X-RateLimit-Limit": str(window.limit.requests),
        "X-RateLimit-Remaining": str(window.limit.requests - window.used),
        "X-RateLimit-Reset": f"{time.time() + seconds_left:.3f}",
        "X-RateLimit-Reset-After": f"{seconds_left:.3f}",
    }
    if not admitted:
        error = RateLimitError(seconds_left)
        error.headers |= headers
        raise error
    return headers
