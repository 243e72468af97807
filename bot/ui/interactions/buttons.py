"""Routes every press to its handler, by the verb in its custom id."""

import re
from collections.abc import Callable
from typing import Any, Self, TypeVar

import discord

from bot.errors import UserError
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.prompts import attempt
from bot.ui.render.message import PREFIX

F = TypeVar("F")


def on_press(verb: str) -> Callable[[F], F]:
    """Marks a cog's method as the handler of a verb. It is given the context and the button's argument.

    Verbs are in the custom ids of cards that are already posted, so one can't be renamed.
    """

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

        async def press(ctx: InteractionContext) -> None:
            if handler := ctx.bot.presses.get(verb):
                return await attempt(ctx, lambda each: handler(each, argument))
            if verb == "later" and (kept := ctx.bot.prompts.handler(interaction.user.id, argument)):
                return await attempt(ctx, kept)
            raise UserError("That button has expired. Run the command again.")

        await InteractionContext(interaction, int(table_id) or None).serve(press)
