"""Answers one interaction within Discord's rules: once, in three seconds, and as privately as was meant."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

import discord

from bot.errors import UserError
from bot.ui.render.message import Card, say

T = TypeVar("T")

DEFER_AFTER = 1.5  # Seconds, of the three that Discord allows.
_ALREADY_ANSWERED = 40060


class Responder:
    def __init__(self, interaction: discord.Interaction[Any]) -> None:
        self.interaction = interaction
        self.in_dm = interaction.guild_id is None
        self.has_answered = self.has_followed_up = False
        self._timer = interaction.client.loop.call_later(DEFER_AFTER, self._defer)
        self._deferral: asyncio.Task[Any] | None = None

    def stop_waiting(self) -> None:
        self._timer.cancel()

    @property
    def pressed_in_private(self) -> bool:
        pressed = self.interaction.message
        return pressed is not None and (pressed.flags.ephemeral or self.in_dm)

    async def send(self, card: Card, *, ephemeral: bool) -> int | None:
        """Answer, or follow up an answer. Gives the message's id."""
        interaction = self.interaction
        if card.is_slow_to_send and not self.has_answered:
            self._defer()
        if await self._can_respond():
            sent = await _unless_repeated(interaction.response.send_message(**card.to_send(), ephemeral=ephemeral))
            self.has_answered = True
            return sent.message_id if sent else (await interaction.original_response()).id
        if self._deferral and not self.has_answered:
            # The deferral was private, as it had to be before the secrecy was known, and an edit stays so.
            stays_private = ephemeral or self.in_dm
            edited = await interaction.edit_original_response(**(card if stays_private else say("Done.")).to_edit())
            self.has_answered = True
            if stays_private:
                return edited.id
        self.has_followed_up = True
        return (await interaction.followup.send(**card.to_send(), ephemeral=ephemeral, wait=True)).id

    async def update(self, card: Card) -> int | None:
        """Answer by changing the message whose button was pressed, and give its id. None if it is too late for that."""
        if not self.interaction.message or not await self._can_respond():
            return None
        await _unless_repeated(self.interaction.response.edit_message(**card.to_edit()))
        self.has_answered = True
        return self.interaction.message.id

    async def open_form(self, form: discord.ui.Modal) -> None:
        if not await self._can_respond():
            raise UserError("That took too long for me to open the form. Try again.")
        await self.interaction.response.send_modal(form)

    def _defer(self) -> None:
        if not self._deferral:
            # Without `thinking`, a deferred press would ignore `ephemeral` and go on to edit the public message.
            self._deferral = asyncio.create_task(
                _unless_repeated(self.interaction.response.defer(ephemeral=not self.in_dm, thinking=True))
            )

    async def _can_respond(self) -> bool:
        """Whether the interaction's one direct response is still to be had."""
        self._timer.cancel()
        if self._deferral:
            await self._deferral
        return not (self.has_answered or self._deferral or self.interaction.response.is_done())


async def _unless_repeated(response: Awaitable[T]) -> T | None:
    """discord.py sends a response again after a 5xx. If the first had landed, the second is refused."""
    try:
        return await response
    except discord.HTTPException as error:
        if error.code != _ALREADY_ANSWERED:
            raise
        return None
