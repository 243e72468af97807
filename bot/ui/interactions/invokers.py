"""Turns an interaction into the plain facts that the game needs."""

import asyncio
import time
from functools import partial

import discord

from bot.game.context import Invoker
from bot.game.dispatch import Membership
from bot.game.tables.lookup import servers_to_confirm
from bot.ui.interactions.services import Services

_TO_POST = discord.Permissions(view_channel=True, embed_links=True, send_messages=True).value
_TO_POST_IN_THREADS = discord.Permissions(view_channel=True, embed_links=True, send_messages_in_threads=True).value
_TO_MANAGE = discord.Permissions(manage_guild=True, administrator=True).value
SUGGESTING_SECONDS = 20


async def identify(bot: Services, interaction: discord.Interaction) -> Invoker:
    user, guild, channel, pressed = interaction.user, interaction.guild, interaction.channel, interaction.message
    shared = partial(
        Invoker,
        user.id,
        user.display_name,
        interaction.id,
        channel_id=interaction.channel_id,
        token=interaction.token,
        message_id=pressed.id if pressed else None,
    )
    if guild is None or not isinstance(user, discord.Member):
        is_suggesting = interaction.type is discord.InteractionType.autocomplete
        return shared(memberships=await _memberships(bot, user.id, may_be_stale=is_suggesting))
    roles = frozenset(user._roles)  # Member.roles is empty until the server is cached.
    needed, parent = _TO_POST, channel
    is_member = bot.get_guild(guild.id) is not None
    if isinstance(channel, discord.Thread):
        needed = _TO_POST_IN_THREADS
        parent = channel.parent or (
            await bot.fetch_channel(channel.parent_id) if is_member else discord.Object(channel.parent_id)
        )  # type: ignore[assignment]
    return shared(
        guild_id=guild.id,
        guild_name=guild.name,
        parent_id=parent.id if parent else None,
        category_id=getattr(parent, "category_id", None),
        memberships={guild.id: Membership(roles, user.joined_at.timestamp() if user.joined_at else 0)},
        manages_server=bool(interaction.permissions.value & _TO_MANAGE),
        can_post=is_member and interaction.app_permissions.value & needed == needed,
        bot_is_member=is_member,
    )


async def _memberships(bot: Services, user_id: int, *, may_be_stale: bool) -> dict[int, Membership]:
    """In each server where the user may be a GM. Only suggestions, which come with every key, reuse an answer."""
    servers = list(await bot.database.read(partial(servers_to_confirm, user_id=user_id)))
    asked_at, recent = bot.recent_memberships.get(user_id, (0, {}))
    if not servers or (may_be_stale and asked_at and time.monotonic() - asked_at < SUGGESTING_SECONDS):
        return recent if servers else {}
    bot.limiter.admit(user_id, len(servers) - 1)  # Each is a request, from a budget that all share.
    found = await asyncio.gather(*(bot.members.membership(guild_id, user_id) for guild_id in servers))
    memberships = {guild_id: each for guild_id, each in zip(servers, found, strict=True) if each is not None}
    bot.recent_memberships[user_id] = time.monotonic(), memberships
    return memberships
