"""What every interaction can reach through its client."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any

from discord.ext import commands

from bot.errors import UserError
from bot.game.context import World
from bot.game.dispatch import Membership
from bot.store.database import Database
from bot.ui.delivery.members import Members
from bot.ui.delivery.sender import Sender
from bot.ui.interactions.limits import Limiter

_PROMPT_SECONDS = 15 * 60
_PROMPTS_EACH = 60


class Prompts:
    """The handlers behind buttons on private prompts, such as a confirmation or the next page."""

    def __init__(self) -> None:
        self._by_user: dict[int, dict[str, tuple[float, Callable[..., Awaitable[None]]]]] = {}

    def keep(self, user_id: int, handler: Callable[..., Awaitable[None]]) -> str:
        kept, token = self._by_user.setdefault(user_id, {}), secrets.token_hex(8)
        kept[token] = (time.monotonic() + _PROMPT_SECONDS, handler)
        if len(kept) > _PROMPTS_EACH:
            del kept[next(iter(kept))]
        return token

    def handler(self, user_id: int, token: str) -> Callable[..., Awaitable[None]] | None:
        kept = self._by_user.get(user_id, {}).get(token)
        return kept[1] if kept else None

    def sweep(self) -> None:
        now = time.monotonic()
        fresh = {user: {t: kept for t, kept in own.items() if kept[0] > now} for user, own in self._by_user.items()}
        self._by_user = {user: own for user, own in fresh.items() if own}


class Working:
    """Counts the interactions in flight: each is served inside `with` this."""

    def __init__(self) -> None:
        self.is_ending = False
        self._in_flight = 0
        self._drained = asyncio.Event()

    def __enter__(self) -> None:
        self._in_flight += 1

    def __exit__(self, *_: object) -> None:
        self._in_flight -= 1
        if self.is_ending and not self._in_flight:
            self._drained.set()

    async def finish(self) -> None:
        """Take nothing new, and wait for what is in flight."""
        self.is_ending = True
        if self._in_flight:
            await self._drained.wait()


class Services(commands.AutoShardedBot):
    """The part of the client that interactions use. It is apart from the rest, which uses them."""

    database: Database
    world: World
    sender: Sender
    members: Members

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.limiter, self.prompts, self.working = Limiter(), Prompts(), Working()
        self.presses: dict[str, Callable[..., Awaitable[None]]] = {}
        self.recent_memberships: dict[int, tuple[float, dict[int, Membership]]] = {}  # For suggestions in DMs.

    def serves(self, guild_id: int, shard_id: int | None = None) -> bool:
        """Whether a server is on that shard or, by default, on any of this process's. DMs count as server 0."""
        own = (guild_id >> 22) % (self.shard_count or 1)
        return own == shard_id if shard_id is not None else self.shard_ids is None or own in self.shard_ids

    def admit(self, user_id: int) -> None:
        if self.working.is_ending:
            raise UserError("I'm restarting, so nothing was done. Try again in a moment.")
        self.limiter.admit(user_id)
