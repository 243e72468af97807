"""Routes every press to its handler, by the verb in its custom id."""

import re
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

import discord

from bot.errors import UserError
from bot.ui.interactions.context import Handler, InteractionContext
from bot.ui.render.message import PREFIX

Press = Callable[[InteractionContext, str], Awaitable[None]]
F = TypeVar("F")

_PROMPT_SECONDS = 15 * 60
_PROMPTS_EACH = 30


def on_press(verb: str) -> Callable[[F], F]:
    """Marks a cog's method as the handler of a verb. It is given the exchange and the button's argument."""

    def mark(method: F) -> F:
        vars(method)["verb"] = verb
        return method

    return mark


class Router(discord.ui.DynamicItem[discord.ui.Button[Any]], template=rf"{PREFIX}:([a-z-]+):(\d+):(.*)"):
    @classmethod
    async def from_custom_id(cls, interaction: discord.Interaction, item: Any, match: re.Match[str]) -> Self:
        return cls(item)

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        _, verb, table_id, argument = self.custom_id.split(":", 3)
        press: Press = interaction.client.presses.get(verb, _expired)
        await InteractionContext(interaction, int(table_id) or None).serve(lambda ctx: press(ctx, argument))


class Prompts:
    """The handlers behind buttons on private prompts, such as a confirmation or the next page."""

    def __init__(self) -> None:
        self._by_user: dict[int, dict[str, tuple[float, Handler]]] = {}

    def keep(self, user_id: int, handler: Handler) -> str:
        kept, token = self._by_user.setdefault(user_id, {}), secrets.token_hex(8)
        kept[token] = (time.monotonic() + _PROMPT_SECONDS, handler)
        if len(kept) > _PROMPTS_EACH:
            del kept[next(iter(kept))]
        return token

    async def press(self, ctx: InteractionContext, token: str) -> None:
        kept = self._by_user.get(ctx.interaction.user.id, {}).get(token)
        await (kept[1](ctx) if kept else _expired(ctx, token))

    def sweep(self) -> None:
        now = time.monotonic()
        fresh = {user: {t: kept for t, kept in own.items() if kept[0] > now} for user, own in self._by_user.items()}
        self._by_user = {user: own for user, own in fresh.items() if own}


async def _expired(ctx: InteractionContext, argument: str) -> None:
    raise UserError("That button has expired. Run the command again.")
