"""One interaction, from arrival to answer: its units of work, its replies and its errors."""

import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import discord
from msgspec import Struct, structs

from bot.errors import NoCharacterError, NotInServerError, StorageError, UserError
from bot.game import dispatch
from bot.game.context import NO_ANSWERS, Invoker, TableContext
from bot.game.dispatch import GmCopy, Kind, Owed
from bot.game.notices import Text
from bot.game.outbox import Replies, Reply, asker, mark_follow_ups, owe
from bot.game.secrecy.views import View
from bot.game.tables.lookup import enter, has_something_to_note
from bot.store import outbox
from bot.store.database import Db
from bot.ui.delivery.members import UNREACHABLE
from bot.ui.delivery.transport import TOKEN_SECONDS
from bot.ui.interactions.invokers import identify
from bot.ui.interactions.responder import Responder
from bot.ui.interactions.services import Services
from bot.ui.render.message import Button, Card, say
from bot.ui.render.notices import draw_reply
from bot.ui.render.table_cards import MAKE_A_CHARACTER, invite_button

P = ParamSpec("P")
T = TypeVar("T")
Handler = Callable[["InteractionContext"], Awaitable[None]]

_UNKNOWN_INTERACTION = 10062
_SECONDS_TO_HEAR_OF_FAILURES = 5

log = logging.getLogger(__name__)


class _Done(Struct, Generic[T], frozen=True):
    """What a unit of work hands back."""

    value: T
    table: TableContext
    has_alerts: bool
    has_note: bool
    seconds: float


class InteractionContext:
    def __init__(
        self, interaction: discord.Interaction[Any], table_id: int | None = None, hints: tuple[str, ...] = ()
    ) -> None:
        self.interaction = interaction
        self.bot: Services = interaction.client
        self.table_id, self.hints, self.answers = table_id, hints, NO_ANSWERS
        self.in_dm = interaction.guild_id is None
        self.replaces_prompt = False  # Its first private answer takes the place of the question that was pressed.
        self.responder = Responder(interaction)
        self._invoker: Invoker | None = None
        self._place = ""
        self._is_gm = self._has_alerts = self._has_note = self._has_committed = False
        self._woken: set[int] = set()

    async def serve(self, handler: Handler) -> None:
        """Whatever the handler does, the user gets an answer."""
        with self.bot.working:
            try:
                self.bot.admit(self.interaction.user.id)
                await handler(self)
                await self._afterwards()
            except Exception as error:
                await self._apologise(error)
            finally:
                self.responder.stop_waiting()

    async def invoker(self) -> Invoker:
        invoker = self._invoker = self._invoker or await identify(self.bot, self.interaction)
        if self.table_id or self.hints or self.answers is not invoker.answers:
            return structs.replace(invoker, table_id=self.table_id, hints=self.hints, answers=self.answers)
        return invoker

    # Units of work.

    async def write(self, work: Callable[Concatenate[TableContext, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a game function as one transaction. It is on disk when this returns."""
        done = await self._commit(lambda table: work(table, *args, **kwargs))
        self._wake(self._recipients(done.table))
        return done.value

    async def read(self, work: Callable[Concatenate[TableContext, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        unit = await self._unit(lambda table: work(table, *args, **kwargs), writing=False)
        return self._take(await self.bot.database.read(unit)).value

    async def read_at_length(
        self, work: Callable[Concatenate[TableContext, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        unit = await self._unit(lambda table: work(table, *args, **kwargs), writing=False)
        async with self.bot.limiter.slow_job(self.interaction.user.id):
            return self._take(structs.replace(await self.bot.database.read_at_length(unit), seconds=0)).value

    async def act(
        self, work: Callable[Concatenate[TableContext, P], Replies], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Write, and send the replies that come of it. All else that it owes goes out at the same time."""
        done = await self._commit(lambda table: mark_follow_ups(table, work(table, *args, **kwargs)), is_quick=True)
        recipients = self._recipients(done.table)
        # Messages in this channel follow a public reply, as a round's calls follow its card.
        after = {self.interaction.channel_id or 0} & recipients if done.value and done.value[0].public else set()
        self._wake(recipients - after)
        try:
            for reply in done.value:
                await self._show(reply)
        finally:
            self._wake(after)

    # Answers that nothing is owed for.

    async def reply(self, card: Card) -> int | None:
        """A private answer, or a follow-up to one. Gives the message's id."""
        if self.replaces_prompt:
            return await self.replace(card)
        return await self.responder.send(self._placed(card), ephemeral=not self.in_dm)

    async def replace(self, card: Card) -> int | None:
        """Put a private card in place of the private message that was pressed, or else reply with it."""
        self.replaces_prompt = False
        updated = await self.responder.update(self._placed(card)) if self.responder.pressed_in_private else None
        return updated or await self.reply(card)

    def later(self, label: str, handler: Handler, style: discord.ButtonStyle = discord.ButtonStyle.secondary) -> Button:
        """A button for a private prompt. Its handler is kept in memory, for a quarter of an hour."""
        token = self.bot.prompts.keep(self.interaction.user.id, handler)
        return Button(label, "later", self.table_id or 0, token, style)

    async def _commit(self, work: Callable[[TableContext], T], *, is_quick: bool = False) -> _Done[T]:
        done = self._take(await self.bot.database.write(await self._unit(work, writing=True), is_quick=is_quick))
        self._has_committed = True
        return done

    async def _unit(self, work: Callable[[TableContext], T], *, writing: bool) -> Callable[[Db], _Done[T]]:
        invoker, world = await self.invoker(), self.bot.world
        if not writing:
            await self.bot.sender.store_notes()

        def unit(db: Db) -> "_Done[T]":
            began, ctx = time.perf_counter(), enter(db, world, invoker, writing=writing)
            try:
                value = work(ctx)
            except UserError as error:
                error.table_id, error.seconds = ctx.table.id, time.perf_counter() - began
                raise
            has_note = not writing and has_something_to_note(ctx)
            return _Done(value, ctx, dispatch.has_alerts(ctx), has_note, time.perf_counter() - began)

        return unit

    def _take(self, done: _Done[T]) -> _Done[T]:
        table = done.table
        self.table_id, self._is_gm = table.table.id, table.is_gm
        self._place = table.table.place if self.in_dm else ""
        self._has_alerts, self._has_note = done.has_alerts, self._has_note or done.has_note
        self.bot.limiter.charge(self.interaction.user.id, done.seconds)
        return done

    def _recipients(self, table: TableContext) -> set[int]:
        """Those who are now owed something. The sender needn't ask Discord about this user, who has just been seen."""
        if not (table.owed or table.wake or self.bot.sender.has_pauses):
            return set()
        invoker, guild_id = table.invoker, table.table.guild_id
        if own := [owed.id for owed in table.owed if owed.destination.recipient == invoker.user_id]:
            self.bot.sender.transport.vouch(invoker.user_id, guild_id, invoker.memberships.get(guild_id), max(own))
        retried = {
            each for each in (invoker.channel_id, table.table.state.home_id) if each and self.bot.sender.is_stuck(each)
        }
        return {owed.destination.recipient for owed in table.owed} | table.wake | retried

    def _wake(self, recipients: set[int]) -> None:
        if recipients:
            self._woken |= recipients
            self.bot.sender.wake(recipients)

    async def _show(self, reply: Reply) -> None:
        sender, owed = self.bot.sender, reply.owed
        try:
            message_id = await self._send(reply)
        except Exception as error:
            if owed:
                may_have_arrived = isinstance(error, UNREACHABLE) and getattr(error, "code", 0) != _UNKNOWN_INTERACTION
                sender.reply_failed(owed, may_have_arrived=may_have_arrived)
            if not isinstance(error, UNREACHABLE):
                raise
            return log.warning("A reply failed: %s", type(error).__name__)
        if owed and self._missed_its_card(reply, message_id):
            return sender.reply_failed(owed, may_have_arrived=False)
        if owed:
            self._note_arrival(owed, message_id if reply.public or self.in_dm else None)
        seen = reply.content
        if not (isinstance(seen, View) and seen.for_gm and message_id) or reply.brief:
            return
        if not owed or owed.destination.kind is Kind.GM_COPY:
            copy = GmCopy(self.interaction.user.id, self.interaction.token, int(self.bot.world.clock()) + TOKEN_SECONDS)
            sender.note(partial(outbox.note_copy, code=seen.code, message_id=message_id, copy=copy))

    def _missed_its_card(self, reply: Reply, message_id: int | None) -> bool:
        """Whether a reply that was to edit a lasting card came too late, and is a new message instead."""
        pressed = self.interaction.message
        return bool(reply.in_place and (reply.public or self.in_dm) and pressed and message_id != pressed.id)

    def _note_arrival(self, owed: Owed, message_id: int | None) -> None:
        self.bot.sender.reply_arrived(owed, message_id, is_follow_up=self.responder.has_followed_up)
        if self.in_dm and (channel_id := self.interaction.channel_id):
            self.bot.sender.note(
                partial(outbox.note_dm_channel, user_id=self.interaction.user.id, channel_id=channel_id)
            )

    async def _send(self, reply: Reply) -> int | None:
        card = draw_reply(reply, self.bot.world)
        if not reply.public:
            return await (self.replace if reply.in_place else self.reply)(card)
        if not reply.in_place:
            return await self.responder.send(card, ephemeral=False)
        return await self.responder.update(card) or await self.reply(Card(embeds=card.embeds))

    async def _afterwards(self) -> None:
        """A GM hears of messages that have failed, this command's included."""
        if self._has_note:
            await self.write(lambda ctx: None)
        if self._is_gm and self._woken:
            await self.bot.sender.wait_for(self._woken, _SECONDS_TO_HEAR_OF_FAILURES)
            self._has_alerts = self._has_alerts or self.bot.sender.has_failed(self._woken)
        if self._has_alerts and self.responder.has_answered and (advice := await self.write(dispatch.take_alerts)):
            await self.reply(say(advice))

    def _placed(self, card: Card) -> Card:
        return card.placed(self._place) if self._place else card

    def refusal(self, error: UserError, *buttons: Button) -> Card:
        if isinstance(error, NoCharacterError):
            buttons = (*buttons, MAKE_A_CHARACTER)
        elif isinstance(error, NotInServerError):
            buttons = (*buttons, invite_button(self.bot.application_id or 0))
        return say(f"⚠️ {error}", *buttons)

    def take_refusal(self, error: UserError) -> None:
        """Work that was refused still names its table, and counts against its user."""
        self.table_id = error.table_id or self.table_id
        self.bot.limiter.charge(self.interaction.user.id, error.seconds)

    async def _apologise(self, error: Exception) -> None:
        if isinstance(error, UserError):
            self.take_refusal(error)
            card = self.refusal(error)
        elif isinstance(error, StorageError):
            log.warning("%s: %s", error, error.__cause__)
            if self.responder.has_answered:  # What was answered was stored; only housekeeping failed.
                return
            done = "only part of that was done" if self._has_committed else "nothing was rolled or changed"
            card = say(f"⚠️ {error}, so {done}. Try again in a moment.")
        elif isinstance(error, UNREACHABLE):  # A reply that is owed has been left to the sender instead.
            log.warning("Discord failed a request: %s", type(error).__name__)
            advice = "It was done all the same." if self._has_committed else "Try again in a moment."
            card = say(f"⚠️ Discord didn't answer me just now. {advice}")
        else:
            reference = secrets.token_hex(4)
            log.error("Unexpected error, reference %s", reference, exc_info=error)
            card = say(f"⚠️ Something went wrong. Check /history list before you roll again. Reference: {reference}")
        try:
            await self.responder.send(self._placed(card), ephemeral=True)
        except UNREACHABLE as failure:
            log.warning("An error couldn't be reported to its user: %s", type(failure).__name__)
            if self._has_committed and isinstance(error, UNREACHABLE) and not self.responder.has_answered:
                await self._confirm_by_dm()

    async def _confirm_by_dm(self) -> None:
        """Discord has told the user that their command failed, and it didn't."""
        command = self.interaction.command
        what = f"/{command.qualified_name}" if command else "last tap"
        notice = Text(f"Discord lost my answer to your {what}, but it was done, so there is no need to repeat it.")
        with suppress(StorageError, UserError):
            await self.write(lambda table: owe(table, asker(table), notice))
