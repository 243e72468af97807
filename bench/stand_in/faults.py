"""Trouble that a test asks for, by adding it to the stand-in's `faults`. The first that matches a request applies."""

import asyncio
import re
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field

from bench.stand_in.errors import Code, DiscordError, HttpError, RateLimitError


class DroppedError(Exception):
    """The connection is to be cut, with no response."""


@dataclass
class Trouble(ABC):
    pattern: str  # Searched for in text such as "POST /channels/1/messages".
    _: KW_ONLY
    times: int = 1_000_000  # Counts down.
    after: bool = False  # Whether the request takes effect first.

    def claims(self, route: str) -> bool:
        """Whether it applies to this request, which uses up one of its times."""
        matches = bool(self.times and re.search(self.pattern, route))
        self.times -= matches
        return matches

    @abstractmethod
    async def strike(self) -> None:
        """Raise what the bot is to get, or return to let the request go on."""


@dataclass
class Fault(Trouble):
    """Answers with an HTTP status, or with one of Discord's error codes and the status that belongs to it."""

    status: int = 500
    _: KW_ONLY
    code: int = 0
    retry_after: float = 0.05

    def __post_init__(self) -> None:
        if self.code:
            self.status = Code(self.code).status

    async def strike(self) -> None:
        if self.status == 429:
            raise RateLimitError(self.retry_after, code=self.code)
        raise DiscordError(Code(self.code)) if self.code else HttpError(self.status)


class Drop(Trouble):
    """Cuts the connection."""

    async def strike(self) -> None:
        raise DroppedError


@dataclass
class Hold(Trouble):
    """Keeps requests waiting, so that a test can act, or kill the bot, at an exact point.

    Unless `after` is set, a request that is never released never takes effect.
    """

    held: int = field(default=0, init=False)  # How many requests have reached it.
    _released: asyncio.Event = field(default_factory=asyncio.Event, init=False)
    times: int = field(default=1, kw_only=True)

    def release(self) -> None:
        self._released.set()

    async def strike(self) -> None:
        self.held += 1
        await self._released.wait()
