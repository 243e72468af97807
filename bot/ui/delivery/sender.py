"""Sends what the outbox owes. Each recipient has a lane of its own, so a bad one delays nobody else."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import discord
from discord.ext import tasks
from msgspec.structs import replace

from bot.errors import StorageError
from bot.game.context import World
from bot.game.dispatch import (
    Dispatch,
    Kind,
    Owed,
    next_for,
    note_failure,
    note_gm_has_left,
    note_shown,
    send_by_dm_instead,
)
from bot.store import outbox
from bot.store.database import Database, Db
from bot.ui.delivery.members import UNREACHABLE
from bot.ui.delivery.transport import NotPrivateError, Shown, Transport

Note = Callable[[Db], int | None]
"""Stores a fact about a reply, and gives any recipient for whom that leaves work."""

QUICK_RETRY = 0.25
_FIRST_PAUSE, _LONGEST_PAUSE = 2, 3_600
_SOON = 30  # A longer pause is left to housekeeping.
_SECONDS_TO_STORE_NOTES = 0.5  # A read goes ahead even if the database is locked.
_PASSING = (30046, 40003)  # Too many edits to old messages, and opening DMs too fast.
_EXPIRED_INTERACTION = 50027

log = logging.getLogger(__name__)


@dataclass
class _Pause:
    until: float
    length: float
    needs_fixing: bool  # Someone must change a permission, so any sign of life is worth another try.
    is_reported: bool  # The GMs have been told, and no command has asked for more since.


class Sender:
    def __init__(self, database: Database, world: World, transport: Transport, serves: Callable[[int], bool]) -> None:
        self._database, self._world, self.transport, self._serves = database, world, transport, serves
        self._lanes: dict[int, asyncio.Task[None]] = {}
        self._woken: set[int] = set()
        self._pauses: dict[int, _Pause] = {}
        self._refused: set[int] = set()
        self._notes: list[Note] = []
        self._notes_stored: asyncio.Future[list[Any]] | None = None
        self._is_closed = False

    def wake(self, recipients: Iterable[int]) -> None:
        """There is something new for these. A lane runs only while it has work."""
        for recipient in recipients:
            pause = self._pauses.get(recipient)
            if pause:
                pause.is_reported = False
            if not pause or pause.needs_fixing or pause.until <= time.monotonic():
                self._start(recipient)

    @property
    def has_pauses(self) -> bool:
        return bool(self._pauses)

    def is_stuck(self, recipient: int | None) -> bool:
        return recipient in self._pauses and self._pauses[recipient or 0].needs_fixing

    def has_failed(self, recipients: Iterable[int]) -> bool:
        """Whether a message to any of these has lately been refused."""
        return not self._refused.isdisjoint(recipients)

    async def wait_for(self, recipients: Iterable[int], seconds: float) -> None:
        if lanes := [self._lanes[recipient] for recipient in recipients if recipient in self._lanes]:
            await asyncio.wait(lanes, timeout=seconds)

    async def resume(self) -> None:
        """Take up what a crash or an outage left owing."""
        owed = await self._database.read(partial(outbox.recipients, run_id=self._world.run_id, serves=self._serves))
        self._pauses = {recipient: pause for recipient, pause in self._pauses.items() if recipient in owed}
        self._refused.clear()
        self._wake_when_due(owed)

    async def close(self, seconds: float) -> None:
        await self.wait_for(list(self._lanes), seconds)
        self._is_closed = True
        self._tick.cancel()
        for lane in self._lanes.values():
            lane.cancel()

    def note(self, unit: Note) -> None:
        """Store something about a reply. It shares the next commit, so that an open save costs only one."""
        stored_together = self._database.write_unhurried(unit)
        if stored_together is not self._notes_stored:
            self._notes, self._notes_stored = [], stored_together
            stored_together.add_done_callback(partial(self._follow_notes, self._notes))
            self._keep_ticking()
        self._notes.append(unit)

    async def store_notes(self) -> None:
        """Commit what is waiting, so that the next read finds the message id of a card that was just posted."""
        if self._notes_stored and not self._notes_stored.done():
            self._database.flush()
            await asyncio.wait([self._notes_stored], timeout=_SECONDS_TO_STORE_NOTES)

    def reply_arrived(self, owed: Owed, message_id: int | None, *, is_follow_up: bool) -> None:
        self.note(lambda db: None if note_shown(db, owed, message_id) else owed.destination.recipient)
        # Two things can't wait for the next commit. Edits may have crossed, and left the card wrong. And after a
        # crash, Discord can be asked only about an interaction's first answer.
        if owed.version > 1 or is_follow_up:
            self._database.flush()

    def reply_failed(self, owed: Owed, *, may_have_arrived: bool) -> None:
        def release(db: Db) -> int:
            outbox.release(db, owed.id, keep_token=may_have_arrived)
            return owed.destination.recipient

        self.note(release)
        self._database.flush()

    def _follow_notes(self, notes: list[Note], done: asyncio.Future[list[Any]]) -> None:
        if not (error := done.exception()):
            self.wake(filter(None, done.result()))
        elif not isinstance(error, StorageError):
            log.error("Notes couldn't be stored", exc_info=error)
        elif not self._is_closed:  # A message that is held would otherwise wait for a restart.
            for note in notes:
                self.note(note)

    @tasks.loop(seconds=1)
    async def _tick(self) -> None:
        if not self._tick.current_loop:  # A loop's first turn comes at once.
            return
        self._database.flush()
        self._wake_when_due(list(self._pauses))
        if all(pause.until > time.monotonic() + _SOON for pause in self._pauses.values()):
            self._tick.stop()

    def _keep_ticking(self) -> None:
        if not self._tick.is_running():
            self._tick.start()

    def _wake_when_due(self, recipients: Iterable[int]) -> None:
        now = time.monotonic()
        for recipient in recipients:
            if recipient not in self._pauses or self._pauses[recipient].until <= now:
                self._start(recipient)

    def _start(self, recipient: int) -> None:
        if recipient in self._lanes:
            self._woken.add(recipient)
        elif recipient and not self._is_closed:
            self._lanes[recipient] = asyncio.create_task(self._drain(recipient))

    async def _drain(self, recipient: int) -> None:
        next_owed = partial(next_for, world=self._world, recipient=recipient, serves=self._serves)
        try:
            while True:
                self._woken.discard(recipient)
                dispatch = await self._database.read(next_owed)
                if dispatch and not await self._attempt(dispatch):
                    return
                self._pauses.pop(recipient, None)
                if not dispatch and recipient not in self._woken:
                    return
        except StorageError as error:
            log.warning("Sending is paused: %s", error)
            self._pause(recipient, needs_fixing=False)
        finally:
            del self._lanes[recipient]
            self.transport.forget(recipient)

    async def _attempt(self, dispatch: Dispatch, *, is_retry: bool = False) -> bool:
        """False if the lane must wait, with this message still at its head."""
        owed = dispatch.owed
        try:
            shown = await self.transport.show(dispatch)
        except NotPrivateError as reason:
            return await self._by_dm_instead(dispatch, str(reason))
        except UNREACHABLE as error:
            log.info("A message couldn't be delivered: %s %s", type(error).__name__, getattr(error, "status", ""))
            if isinstance(error, discord.HTTPException) and not _will_pass(error):
                return await self._take_refusal(dispatch, error)
            if is_retry or isinstance(error, discord.RateLimited):
                return self._pause(owed.destination.recipient, getattr(error, "retry_after", 0), needs_fixing=False)
            await asyncio.sleep(QUICK_RETRY)
            return await self._attempt(dispatch, is_retry=True)
        except Exception:  # It would fail the same way each time, and hold up all that follows.
            log.exception("A message couldn't be drawn")
            shown = Shown()
        await self._database.write(partial(_note, owed=owed, shown=shown), is_quick=True)
        return True

    async def _take_refusal(self, dispatch: Dispatch, error: discord.HTTPException) -> bool:
        """Tell the GMs. A message for the table is kept if they can put things right, and any other is given up."""
        owed, kind, recipient = dispatch.owed, dispatch.owed.destination.kind, dispatch.owed.destination.recipient
        if kind is Kind.GM_CHANNEL:
            return await self._by_dm_instead(dispatch, "I can't post there.")
        if not (recipient in self._pauses and self._pauses[recipient].is_reported):
            await self._database.write(partial(note_failure, dispatch=dispatch))
            self._refused.add(recipient)
        can_be_moved = error.status == 404 and recipient == dispatch.table.state.home_id
        if kind is Kind.CHANNEL and (error.status == 403 or can_be_moved):
            return self._pause(recipient, _SOON, needs_fixing=True)
        await self._database.write(partial(_note, owed=owed, shown=Shown()))
        return True

    async def _by_dm_instead(self, dispatch: Dispatch, reason: str) -> bool:
        self.wake(await self._database.write(partial(send_by_dm_instead, dispatch=dispatch, reason=reason)))
        return True

    def _pause(self, recipient: int, at_least: float = 0, *, needs_fixing: bool) -> bool:
        earlier = self._pauses.get(recipient)
        length = min(2 * earlier.length if earlier else _FIRST_PAUSE, _LONGEST_PAUSE if needs_fixing else _SOON)
        self._pauses[recipient] = _Pause(time.monotonic() + max(length, at_least), length, needs_fixing, needs_fixing)
        self._keep_ticking()
        return False


def _will_pass(error: discord.HTTPException) -> bool:
    """Whether the same request may work later, with no change at its destination."""
    is_token_refused = error.status == 401 and error.code != _EXPIRED_INTERACTION  # Until the host sets a new one.
    return error.status >= 500 or error.status == 429 or error.code in _PASSING or is_token_refused


def _note(db: Db, owed: Owed, shown: Shown) -> None:
    if shown.gm_has_left:
        note_gm_has_left(db, owed)
    if shown.new_dm_channel_id:
        outbox.note_dm_channel(db, owed.destination.recipient, shown.new_dm_channel_id)
    # Discord may have answered with a message from an earlier try, so a card that has changed since is edited again.
    note_shown(db, replace(owed, version=1) if shown.is_new else owed, shown.message_id)
