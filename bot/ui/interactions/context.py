"""One interaction, from arrival to answer: units of work, replies, deferring and errors."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import aiohttp
import discord

from bot.errors import NoCharacterError, StorageError, UserError, WhichTableError
from bot.game.context import Invoker, TableContext, enter
from bot.game.outbox import take_news
from bot.text import clip
from bot.ui.interactions.invokers import identify
from bot.ui.render.message import Button, Card, say

if TYPE_CHECKING:
    from bot.store.database import Db
    from bot.ui.client import Client

P = ParamSpec("P")
T = TypeVar("T")
Handler = Callable[["InteractionContext"], Awaitable[None]]

DEFER_AFTER = 1.5  # Seconds, of the three that Discord allows.
UNREACHABLE = (discord.HTTPException, aiohttp.ClientError, OSError, TimeoutError)
MAKE_A_CHARACTER = Button("Make a character", "make", style=discord.ButtonStyle.primary)

log = logging.getLogger(__name__)


class InteractionContext:
    def __init__(
        self, interaction: discord.Interaction[Any], table_id: int | None = None, hints: tuple[str, ...] = ()
    ) -> None:
        self.interaction = interaction
        self.bot: Client = interaction.client
        self.table_id = table_id
        self.in_dm = interaction.guild_id is None
        self._hints = hints
        self._visitor: Invoker | None = None
        self._place = ""
        self._is_gm = False
        self._has_news = False
        self._timer: asyncio.TimerHandle | None = None
        self._deferral: asyncio.Task[Any] | None = None
        self._answered = False
        self._busy_seconds = 0.0

    async def serve(self, handler: Handler) -> None:
        """Whatever the handler does, the user gets an answer."""
        self._timer = asyncio.get_running_loop().call_later(DEFER_AFTER, self._defer)
        with self.bot.working():
            try:
                self.bot.admit(self.interaction.user.id)
                await handler(self)
                if self._has_news and self._answered and (news := await self.write(take_news)):
                    await self.reply(say(news))
            except Exception as error:
                await self._apologise(error, handler)
            finally:
                self._timer.cancel()
                self.bot.limiter.charge(self.interaction.user.id, self._busy_seconds)

    async def visitor(self) -> Invoker:
        if self._visitor is None:
            self._visitor = await identify(self.bot, self.interaction)
            self._visitor.table_id, self._visitor.hints = self.table_id, self._hints
        return self._visitor

    async def write(self, work: Callable[Concatenate[TableContext, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a game function as one transaction. It is on disk when this returns."""
        visitor = await self.visitor()
        return await self.bot.database.write(
            lambda db: self._metered(work, self._enter(db, visitor, True), args, kwargs)
        )

    async def read(self, work: Callable[Concatenate[TableContext, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        visitor = await self.visitor()
        return await self.bot.database.read(
            lambda db: self._metered(work, self._enter(db, visitor, False), args, kwargs)
        )

    async def read_at_length(
        self, work: Callable[Concatenate[TableContext, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        visitor = await self.visitor()
        async with self.bot.limiter.slow_job(visitor.user_id):
            return await self.bot.database.read_at_length(
                lambda db: work(self._enter(db, visitor, False), *args, **kwargs)
            )

    async def deliver(self, challenge_id: int) -> None:
        """Send the messages that a challenge is owed. A GM then hears of any that failed."""
        self._has_news |= await self.bot.courier.deliver(challenge_id) and self._is_gm

    async def reply(self, card: Card, *, public: bool = False) -> int | None:
        """Answer, or follow up an answer. Private unless it says otherwise. Gives the message's id."""
        return await self._send(self._placed(card), ephemeral=not (public or self.in_dm))

    async def update(self, card: Card) -> bool:
        """Answer by changing the message whose button was pressed. False if it is too late for that."""
        if not await self._begin_answer():
            return False
        await self.interaction.response.edit_message(**self._placed(card).to_edit())
        self._answered = True
        return True

    async def replace(self, card: Card) -> None:
        """Put a private card in place of the private message that was pressed, or else reply with it."""
        pressed = self.interaction.message
        if not (pressed and (pressed.flags.ephemeral or self.in_dm) and await self.update(card)):
            await self.reply(card)

    async def open_form(self, form: discord.ui.Modal) -> None:
        if not await self._begin_answer():
            raise UserError("That took too long for me to open the form. Try again.")
        await self.interaction.response.send_modal(form)

    def later(self, label: str, handler: Handler, style: discord.ButtonStyle = discord.ButtonStyle.secondary) -> Button:
        """A button for a private prompt. Its handler is kept in memory, for a quarter of an hour."""
        token = self.bot.prompts.keep(self.interaction.user.id, handler)
        return Button(label, "later", self.table_id or 0, token, style)

    def _enter(self, db: "Db", visitor: Invoker, writing: bool) -> TableContext:
        ctx = enter(db, self.bot.world, visitor, writing=writing)
        self.table_id, self._is_gm = ctx.table.id, ctx.is_gm
        self._place = ctx.table.place if self.in_dm else ""
        self._has_news = ctx.has_news()
        return ctx

    def _metered(self, work: Callable[..., T], ctx: TableContext, args: Any, kwargs: Any) -> T:
        began = time.thread_time()
        try:
            return work(ctx, *args, **kwargs)
        finally:
            self._busy_seconds += time.thread_time() - began

    async def _send(self, card: Card, *, ephemeral: bool) -> int | None:
        interaction = self.interaction
        if card.is_slow_to_send and not self._answered:
            self._defer()
        if await self._begin_answer():
            sent = await interaction.response.send_message(**card.to_send(), ephemeral=ephemeral)
            self._answered = True
            return sent.message_id
        if self._deferral and not self._answered:
            # The deferral was private, as it had to be before the secrecy was known, and an edit stays so.
            stays_private = ephemeral or self.in_dm
            edited = await interaction.edit_original_response(**(card if stays_private else say("Done.")).to_edit())
            self._answered = True
            if stays_private:
                return edited.id
        return (await interaction.followup.send(**card.to_send(), ephemeral=ephemeral, wait=True)).id

    def _placed(self, card: Card) -> Card:
        return card.placed(self._place) if self._place else card

    def _defer(self) -> None:
        if self._deferral:
            return
        # Without `thinking`, a deferred press would ignore `ephemeral` and go on to edit the public message.
        deferring = self.interaction.response.defer(ephemeral=not self.in_dm, thinking=True)
        self._deferral = asyncio.create_task(deferring)

    async def _begin_answer(self) -> bool:
        """Whether the interaction's one direct response is still to be had."""
        if self._timer:
            self._timer.cancel()
        if self._deferral:
            await self._deferral
        return not self.interaction.response.is_done()

    async def _apologise(self, error: Exception, handler: Handler) -> None:
        if isinstance(error, WhichTableError):
            again = self.later("", handler)
            choices = [replace(again, label=clip(name, 80), table_id=key) for key, name in error.tables.items()]
            card = replace(say(f"⚠️ {error}"), rows=[[choice] for choice in choices[:5]])
        elif isinstance(error, UserError):
            card = say(f"⚠️ {error}", *([MAKE_A_CHARACTER] if isinstance(error, NoCharacterError) else []))
        elif isinstance(error, StorageError):
            log.warning("%s: %s", error, error.__cause__)
            if self._answered:  # What was answered was stored; only housekeeping failed.
                return
            card = say(f"⚠️ {error}, so nothing was rolled or changed. Try again in a moment.")
        else:
            reference = secrets.token_hex(4)
            log.error("Unexpected error, reference %s", reference, exc_info=error)
            card = say(f"⚠️ Something went wrong. Check /history list before you roll again. Reference: {reference}")
        try:
            await self._send(self._placed(card), ephemeral=True)
        except UNREACHABLE as failure:
            log.warning("An error couldn't be reported to its user: %s", type(failure).__name__)
