"""Turns an interaction into the plain facts that the game needs."""

import asyncio
from typing import TYPE_CHECKING

import discord

from bot.game.context import Invoker, servers_to_confirm
from bot.store.records import Membership

if TYPE_CHECKING:
    from bot.ui.client import Client

_TO_POST = discord.Permissions(view_channel=True, embed_links=True, send_messages=True).value
_TO_POST_IN_THREADS = discord.Permissions(view_channel=True, embed_links=True, send_messages_in_threads=True).value
_TO_MANAGE = discord.Permissions(manage_guild=True, administrator=True).value


async def identify(bot: "Client", interaction: discord.Interaction) -> Invoker:
    user, guild, channel = interaction.user, interaction.guild, interaction.channel
    if guild is None or not isinstance(user, discord.Member):
        servers = list(await bot.database.read(lambda db: servers_to_confirm(db, user.id)))
        bot.limiter.admit(user.id, max(0, len(servers) - 1))  # Each is a request, from a budget that all share.
        found = await asyncio.gather(*(membership_of(bot, guild_id, user.id) for guild_id in servers))
        memberships = {guild_id: each for guild_id, each in zip(servers, found, strict=True) if each is not None}
        return Invoker(
            user.id, user.display_name, interaction.id, channel_id=interaction.channel_id, memberships=memberships
        )
    roles = frozenset(user._roles)  # Member.roles is empty until the server is cached.
    needed, parent = _TO_POST, channel
    if isinstance(channel, discord.Thread):
        needed = _TO_POST_IN_THREADS
        parent = channel.parent or await bot.fetch_channel(channel.parent_id)  # type: ignore[assignment]
    return Invoker(
        user.id,
        user.display_name,
        interaction.id,
        guild.id,
        guild.name,
        interaction.channel_id,
        parent.id if parent else None,
        getattr(parent, "category_id", None),
        {guild.id: Membership(roles, user.joined_at.timestamp() if user.joined_at else 0)},
        bool(interaction.permissions.value & _TO_MANAGE),
        interaction.app_permissions.value & needed == needed,
    )


async def membership_of(bot: "Client", guild_id: int, user_id: int) -> Membership | None:
    """None if the user, or the bot, has left. Asked afresh each time: no event tells of a member leaving."""
    try:
        member = await bot.http.get_member(guild_id, user_id)  # The server may be on another shard.
    except (discord.NotFound, discord.Forbidden):
        return None
    joined_at = discord.utils.parse_time(member.get("joined_at"))
    return Membership(frozenset(map(int, member["roles"])), joined_at.timestamp() if joined_at else 0)
