"""Asks Discord who is where."""

from typing import Any

import aiohttp
import discord

from bot.game.dispatch import Membership, Table

UNREACHABLE = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError, TimeoutError)
_VIEW = discord.Permissions(view_channel=True).value
_ADMINISTRATOR = discord.Permissions(administrator=True).value
_ROLE = 0
_UNKNOWN_MEMBER = 10007


class Members:
    """It uses raw requests, since the server may be in another process's cache, or in none."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client

    async def membership(self, guild_id: int, user_id: int) -> Membership | None:
        """None if the user, or the bot, has left. No event tells of a member leaving, so it is asked afresh."""
        try:
            member = await self._client.http.get_member(guild_id, user_id)
        except (discord.NotFound, discord.Forbidden):
            return None
        joined_at = discord.utils.parse_time(member.get("joined_at"))
        return Membership(frozenset(map(int, member["roles"])), joined_at.timestamp() if joined_at else 0)

    async def has_left(self, guild_id: int, user_id: int) -> bool:
        """False if it is the bot that has left, since it may be invited back."""
        try:
            await self._client.http.get_member(guild_id, user_id)
        except (discord.NotFound, discord.Forbidden) as error:
            return error.code == _UNKNOWN_MEMBER
        return False

    async def why_not_private(self, table: Table, channel_id: int) -> str | None:
        """Why a channel isn't fit for a table's secrets, or None if it lets in only GMs, the bot and admin roles."""
        try:
            channel: Any = await self._client.http.get_channel(channel_id)
        except (discord.NotFound, discord.Forbidden):
            return "I can't see that channel."
        overwrites = {int(each["id"]): each for each in channel.get("permission_overwrites", ())}
        allowed = {key for key, each in overwrites.items() if int(each["allow"]) & _VIEW}
        denied = {key for key, each in overwrites.items() if int(each["deny"]) & _VIEW} - allowed
        roles = {key for key in allowed if int(overwrites[key]["type"]) == _ROLE}
        if not (roles <= table.gm_roles.keys() and table.guild_id in denied) and (
            name := await self._other_role(table, roles, denied)
        ):
            return f"{name} can view it, and that isn't a GM role."
        bot_id = self._client.user.id if self._client.user else 0
        for user_id in allowed - roles - {bot_id}:
            membership = await self.membership(table.guild_id, user_id)
            if membership is None or not table.has_gm(user_id, membership):
                return "someone who isn't a GM can view it."
        return None

    async def _other_role(self, table: Table, allowed: set[int], denied: set[int]) -> str | None:
        """The name of a role that can view the channel, and isn't a GM's, an administrator's or the bot's own."""
        for role in await self._client.http.get_roles(table.guild_id):
            role_id, permissions = int(role["id"]), int(role["permissions"])
            by_default = permissions & _VIEW and denied.isdisjoint((role_id, table.guild_id))
            is_ours = self._client.user is not None and str((role.get("tags") or {}).get("bot_id")) == str(
                self._client.user.id
            )
            is_trusted = (
                role_id in table.gm_roles or is_ours or (permissions & _ADMINISTRATOR and role_id != table.guild_id)
            )
            if (role_id in allowed or by_default or permissions & _ADMINISTRATOR) and not is_trusted:
                return "everyone" if role_id == table.guild_id else f"the role {role['name']}"
        return None
