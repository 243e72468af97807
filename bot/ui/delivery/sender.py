"""Sends and edits the messages that challenges are owed: plain cards in channels, and DMs."""

import asyncio
import logging
import time
from typing import TYPE_CHECKING, Any

import discord
from msgspec.structs import replace

from bot.game import outbox as publishing
from bot.game.outbox import Dispatch, Notice, Post
from bot.game.secrecy.views import View
from bot.store import posts
from bot.ui.interactions.context import UNREACHABLE
from bot.ui.interactions.invokers import membership_of
from bot.ui.render.cards import card_for
from bot.ui.render.message import Card

if TYPE_CHECKING:
    from bot.ui.client import Client

_PAUSE_BETWEEN_EDITS = 1.0  # Discord allows about five edits in five seconds in a channel.
_TOKEN_SECONDS = 14 * 60
_UNKNOWN_MESSAGE, _ARCHIVED_THREAD = 10008, 50083
_PASSING = (30046, 40003)  # Too many edits to old messages, and opening DMs too fast.

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, bot: "Client") -> None:
        self._bot = bot
        self._rounds: dict[int, asyncio.Task[bool]] = {}
        self._asked_again: set[int] = set()
        self._replies: list[Post] = []
        self._copies: dict[int, tuple[float, discord.Interaction[Any]]] = {}

    async def deliver(self, challenge_id: int) -> bool:
        """True if anything failed. Requests that come during a round share the next one."""
        if challenge_id in self._rounds:
            self._asked_again.add(challenge_id)
        else:
            self._rounds[challenge_id] = asyncio.create_task(self._deliver_until_current(challenge_id))
        return await asyncio.shield(self._rounds[challenge_id])

    async def resume(self) -> None:
        """Send what a crash or an outage left owing, for this process's servers."""
        now = time.monotonic()
        self._copies = {key: copy for key, copy in self._copies.items() if copy[0] > now}
        for challenge_id, guild_id in await self._bot.database.read(posts.owed):
            if self._bot.serves(guild_id) and challenge_id not in self._rounds:
                await self.deliver(challenge_id)

    async def note_reply(self, post: Post) -> None:
        """Remember where a card is, so that a ruling can correct it. One write serves all that are waiting."""
        self._replies.append(post)
        if len(self._replies) == 1:
            try:
                await asyncio.sleep(0)
            finally:
                replies, self._replies = self._replies, []
            await self._bot.database.write(lambda db: posts.record(db, replies))

    def watch(self, challenge_id: int, interaction: discord.Interaction[Any]) -> None:
        """Bring the GM's ephemeral copy of a call up to date when it ends, while the token lasts."""
        self._copies[challenge_id] = (time.monotonic() + _TOKEN_SECONDS, interaction)

    async def announce(self, channel_id: int, card: Card) -> bool:
        """A plain message that isn't stored, since it tells nothing that can't be looked up."""
        try:
            await self._bot.get_partial_messageable(channel_id).send(**card.to_send())
        except UNREACHABLE as error:
            log.info("A notice couldn't be posted: %s", type(error).__name__)
            return False
        return True

    async def whisper(self, user_id: int, card: Card) -> bool:
        try:
            channel = await self._bot.create_dm(discord.Object(user_id))
        except UNREACHABLE:
            return False
        return await self.announce(channel.id, card)

    async def notify(self, notice: Notice) -> None:
        card = notice.card
        if card.channel_id:
            text = f"<@{notice.mention}> {notice.text}" if notice.mention else notice.text
            link = f" https://discord.com/channels/{notice.guild_id}/{card.channel_id}/{card.message_id}"
            mentions = [notice.mention] if notice.mention else []
            await self.announce(card.channel_id, Card(text + link if card.message_id else text, mentions=mentions))

    async def _deliver_until_current(self, challenge_id: int) -> bool:
        failed = False
        try:
            while True:
                self._asked_again.discard(challenge_id)
                dispatch = await self._bot.database.read(lambda db: publishing.dispatch(db, challenge_id))
                if dispatch is None:
                    return failed
                outcomes = [await self._attempt(dispatch, post) for post in dispatch.owed]
                failed |= not all(outcomes)
                await self._refresh_copy(dispatch, challenge_id)
                if challenge_id not in self._asked_again:
                    return failed
                if dispatch.owed:
                    await asyncio.sleep(_PAUSE_BETWEEN_EDITS)
        finally:
            del self._rounds[challenge_id]

    async def _attempt(self, dispatch: Dispatch, post: Post) -> bool:
        tell = None
        try:
            membership = await membership_of(self._bot, dispatch.table.guild_id, post.user_id) if post.user_id else None
            if seen := dispatch.view_for(post, membership):
                post = await self._show(post, seen, dispatch)
        except UNREACHABLE as error:
            status = getattr(error, "status", 0)
            log.info("A message couldn't be delivered: %s %s", type(error).__name__, status or "")
            tell = dispatch.who_to_tell(post)
            if not 400 <= status < 500 or status == 429 or getattr(error, "code", 0) in _PASSING:
                # It stays owed, and housekeeping tries it again.
                await self._bot.database.write(lambda db: posts.note_failure(db, post, tell))
                return False
        if not await self._bot.database.write(lambda db: posts.settle(db, post, tell)):
            self._asked_again.add(post.challenge_id)
        return tell is None

    async def _show(self, post: Post, seen: View, dispatch: Dispatch) -> Post:
        card = card_for(seen, self._bot.world)
        if post.user_id:
            card = card.placed(dispatch.table.place)
        channel_id = post.channel_id or (await self._bot.create_dm(discord.Object(post.user_id))).id
        channel = self._bot.get_partial_messageable(channel_id)
        if post.message_id:
            try:
                await channel.get_partial_message(post.message_id).edit(**card.to_edit())
                return post
            except discord.HTTPException as error:
                # Nothing in an archived thread can be edited, but a new message wakes it.
                if error.code not in (_UNKNOWN_MESSAGE, _ARCHIVED_THREAD):
                    raise
                if error.code == _UNKNOWN_MESSAGE and not seen.is_call and not post.user_id:
                    return post  # Someone deleted that card on purpose.
            card = Card(card.content, card.embeds, card.rows)  # Its players have been pinged once.
        # With a nonce, Discord drops the repeat if a crash came between sending and noting it.
        nonce = f"{seen.code}{post.user_id % 10**9}-{post.wanted}"[:25]
        sent = await channel.send(**card.to_send(), nonce=nonce)
        return replace(post, channel_id=channel_id, message_id=sent.id)

    async def _refresh_copy(self, dispatch: Dispatch, challenge_id: int) -> None:
        if challenge_id not in self._copies or dispatch.is_open:
            return
        _, interaction = self._copies.pop(challenge_id)
        gm_id = interaction.user.id
        try:
            membership = await membership_of(self._bot, dispatch.table.guild_id, gm_id)
            if seen := dispatch.view_for(Post(challenge_id, gm_id, as_gm=True), membership):
                await interaction.edit_original_response(**card_for(seen, self._bot.world).to_edit())
        except UNREACHABLE:
            log.debug("A GM's copy is gone; the call's GM tools button gives another")
