"""Puts one owed message on Discord, if its recipient may still have it."""

import time

import discord
from discord.http import Route
from msgspec import Struct
from msgspec.structs import replace

from bot.game.context import World
from bot.game.dispatch import Dispatch, Kind, Membership, message_link
from bot.game.secrecy.views import View
from bot.ui.delivery.members import Members
from bot.ui.render.message import Card
from bot.ui.render.notices import draw

TOKEN_SECONDS = 14 * 60
_VOUCH_SECONDS = 30
_UNKNOWN_MESSAGE, _ARCHIVED_THREAD = 10008, 50083
_NOT_OUR_CHANNEL = (10003, 50001)  # As when a database is moved to another bot.


class NotPrivateError(Exception):
    """The GMs' channel can't be used, for this reason."""


class Shown(Struct, frozen=True):
    message_id: int | None = None  # None if nothing was sent, or if it isn't a card that can be edited.
    new_dm_channel_id: int | None = None
    is_new: bool = False
    gm_has_left: bool = False


class _Known(Struct, frozen=True):
    membership: Membership | None
    up_to: int  # It holds for messages that were owed before it was learnt.
    at: float


class Transport:
    def __init__(self, client: discord.Client, world: World, members: Members) -> None:
        self._client, self._world, self._members = client, world, members
        self._known: dict[int, dict[int, _Known]] = {}  # By user, and then by server.

    def vouch(self, user_id: int, guild_id: int, membership: Membership | None, up_to: int) -> None:
        """An interaction says who its user is, which saves asking Discord."""
        self._known.setdefault(user_id, {})[guild_id] = _Known(membership, up_to, time.monotonic())

    def forget(self, user_id: int) -> None:
        self._known.pop(user_id, None)

    async def show(self, dispatch: Dispatch) -> Shown:
        kind, recipient = dispatch.owed.destination.kind, dispatch.owed.destination.recipient
        if dispatch.content is None:
            return Shown()
        if arrived := await self._arrived_as_a_reply(dispatch):
            return arrived
        card = draw(dispatch.content, self._world)
        if kind is Kind.GM_COPY:
            return await self._edit_copy(dispatch, card)
        if kind is Kind.GM_CHANNEL and (reason := await self._members.why_not_private(dispatch.table, recipient)):
            raise NotPrivateError(reason)
        if kind in (Kind.CHANNEL, Kind.GM_CHANNEL):
            return await self._put(dispatch, card, recipient, dispatch.table.guild_id)
        if not dispatch.is_for(recipient, membership := await self._membership(dispatch, recipient)):
            may_have_left = membership is None and dispatch.is_a_players_hidden_save
            return Shown(gm_has_left=may_have_left and await self._members.has_left(dispatch.table.guild_id, recipient))
        if kind is Kind.PLAYER and isinstance(dispatch.content, View):  # The table's card has the buttons.
            card = Card(embeds=card.embeds)
        return await self._dm(dispatch, card.placed(dispatch.table.place), recipient)

    async def _dm(self, dispatch: Dispatch, card: Card, user_id: int) -> Shown:
        if dispatch.dm_channel_id:
            try:
                return await self._put(dispatch, card, dispatch.dm_channel_id, None)
            except discord.HTTPException as error:
                if error.code not in _NOT_OUR_CHANNEL:
                    raise
        channel = await self._client.create_dm(discord.Object(user_id))
        return replace(await self._put(dispatch, card, channel.id, None), new_dm_channel_id=channel.id)

    async def _put(self, dispatch: Dispatch, card: Card, channel_id: int, guild_id: int | None) -> Shown:
        channel, owed, content = self._client.get_partial_messageable(channel_id), dispatch.owed, dispatch.content
        if dispatch.message_id and not isinstance(content, View):
            card = replace(card, content=f"{card.content} {message_link(guild_id, channel_id, dispatch.message_id)}")
        elif dispatch.message_id and isinstance(content, View):
            try:
                await channel.get_partial_message(dispatch.message_id).edit(**card.to_edit())
                return Shown(dispatch.message_id)
            except discord.HTTPException as error:
                # Nothing in an archived thread can be edited, but a new message wakes it.
                if error.code not in (_UNKNOWN_MESSAGE, _ARCHIVED_THREAD):
                    raise
                if error.code == _UNKNOWN_MESSAGE and not content.is_call and guild_id:
                    return Shown()  # Someone deleted that card on purpose.
            card = replace(card, mentions=())  # Its players have been pinged once.
        # With a nonce, Discord drops the repeat if a crash came between sending and noting it.
        sent = await channel.send(
            **card.to_send(), nonce=f"{owed.since % 10**7}-{owed.id}-{(dispatch.message_id or 0) % 997}"
        )
        return Shown(sent.id, is_new=True)

    async def _edit_copy(self, dispatch: Dispatch, card: Card) -> Shown:
        copy = dispatch.copy
        if not copy or copy.expires < self._world.clock():
            return Shown()
        # Someone who has left the server can't see a private reply there, so a GM by name needs no look-up.
        if copy.user_id in dispatch.table.gm_users or dispatch.is_for(
            copy.user_id, await self._membership(dispatch, copy.user_id)
        ):
            webhook = discord.Webhook.partial(self._client.application_id or 0, copy.token, client=self._client)
            # Its words are left alone: they are the reply's own, such as a remark or the table's name in a DM.
            changes = {part: value for part, value in card.to_edit().items() if part != "content"}
            await webhook.edit_message(dispatch.owed.destination.recipient, **changes)
        self.forget(copy.user_id)
        return Shown()

    async def _membership(self, dispatch: Dispatch, user_id: int) -> Membership | None:
        guild_id, owed = dispatch.table.guild_id, dispatch.owed
        known = self._known.get(user_id, {}).get(guild_id)
        if known and owed.id <= known.up_to and owed.version == 1 and time.monotonic() - known.at < _VOUCH_SECONDS:
            return known.membership
        membership = await self._members.membership(guild_id, user_id)
        self.vouch(user_id, guild_id, membership, dispatch.newest_id)
        return membership

    async def _arrived_as_a_reply(self, dispatch: Dispatch) -> Shown | None:
        """After a crash, or an error that may have come too late, only Discord knows whether a reply got there."""
        owed = dispatch.owed
        if not owed.token or dispatch.message_id or self._world.clock() - owed.since > TOKEN_SECONDS:
            return None
        # discord.py reaches this route only through a live interaction.
        route = Route(
            "GET",
            "/webhooks/{webhook_id}/{webhook_token}/messages/@original",
            webhook_id=self._client.application_id,
            webhook_token=owed.token,
        )
        try:
            message = await self._client.http.request(route)
        except discord.HTTPException as error:
            if error.status >= 500:
                raise
            return None
        flags, is_public = discord.MessageFlags(), owed.destination.kind is Kind.CHANNEL
        flags.value = message.get("flags") or 0
        if flags.loading or (owed.route and flags.ephemeral == is_public):
            return None
        return Shown(None if flags.ephemeral else int(message["id"]), is_new=True)
