"""Servers with their members, roles and channels, and users' DM channels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from discord import Permissions

from bench import payloads
from bench.payloads import BOT_ID, Json
from bench.stand_in.errors import Code, DiscordError

_EVERYONE_MAY = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    use_application_commands=True,
).value
_ADMINISTRATOR = Permissions(administrator=True).value
VIEW, SEND = Permissions(view_channel=True).value, Permissions(send_messages=True).value
_DM_IDS_FROM = 1 << 48


class Membership(NamedTuple):
    roles: tuple[int, ...] = ()
    joined_at: str = "2020-01-01T00:00:00+00:00"


class Overwrite(NamedTuple):
    allow: int = 0
    deny: int = 0


@dataclass
class Server:
    """Every user, and the bot, is a member with no roles until something changes that."""

    id: int
    role_permissions: dict[int, int] = field(default_factory=dict)
    overwrites: dict[int, dict[int, Overwrite]] = field(default_factory=dict)  # By channel, then by role or user.
    _members: dict[int, Membership | None] = field(default_factory=dict)

    @property
    def has_bot(self) -> bool:
        return self.has_member(BOT_ID)

    @property
    def channel_ids(self) -> range:
        return range(payloads.channel_id(self.id), payloads.channel_id(self.id, payloads.CHANNELS))

    @property
    def role_ids(self) -> list[int]:
        return [payloads.role_id(self.id, number) for number in range(payloads.ROLES)]

    def has_member(self, user_id: int) -> bool:
        return self._membership(user_id) is not None

    def leave(self, user_id: int) -> None:
        self._members[user_id] = None

    def join(self, user_id: int) -> None:
        self._members[user_id] = Membership(joined_at=payloads.now())

    def set_roles(self, user_id: int, roles: Iterable[int]) -> None:
        self._members[user_id] = self._present(user_id)._replace(roles=tuple(roles))

    def bot_permissions(self, channel: int) -> int:
        """The roles' permissions, and then the channel's overwrites: for @everyone, for roles and for the member."""
        roles = (self._membership(BOT_ID) or Membership()).roles
        granted = _union(map(self._permissions_of, (self.id, *roles)))
        if granted & _ADMINISTRATOR:
            return payloads.EVERY_PERMISSION
        if overwrites := self.overwrites.get(channel):
            for targets in ([self.id], roles, [BOT_ID]):
                found = [overwrites[target] for target in targets if target in overwrites]
                granted = granted & ~_union(each.deny for each in found) | _union(each.allow for each in found)
        return granted

    def member(self, user_id: int) -> Json:
        return payloads.member(user_id, *self._present(user_id))

    def role(self, role_id: int) -> Json:
        return payloads.role(role_id, self._permissions_of(role_id))

    def roles(self) -> list[Json]:
        return [self.role(each) for each in self.role_ids]

    def channel(self, channel: int) -> Json:
        overwrites = [
            {"id": str(target), "type": 0 if target in self.role_ids else 1, "allow": str(allow), "deny": str(deny)}
            for target, (allow, deny) in self.overwrites.get(channel, {}).items()
        ]
        return payloads.channel(self.id, channel, overwrites)

    def summary(self) -> Json:
        return {"id": str(self.id), "name": f"Server {payloads.server_number(self.id)}", "icon": None, "features": []}

    def guild(self) -> Json:
        return self.summary() | {"owner_id": str(payloads.OWNER_ID), "roles": self.roles()}

    def guild_create(self) -> Json:
        contents = {"channels": [self.channel(each) for each in self.channel_ids], "members": [self.member(BOT_ID)]}
        return self.guild() | contents | {"unavailable": False, "member_count": 50}

    def _permissions_of(self, role_id: int) -> int:
        return self.role_permissions.get(role_id, _EVERYONE_MAY if role_id == self.id else 0)

    def _membership(self, user_id: int) -> Membership | None:
        return self._members.get(user_id, Membership())

    def _present(self, user_id: int) -> Membership:
        if (membership := self._membership(user_id)) is None:
            raise DiscordError(Code.UNKNOWN_MEMBER)
        return membership


class Places:
    """Everywhere that a message can go."""

    def __init__(self, servers: int) -> None:
        self.servers = [Server(payloads.guild_id(number)) for number in range(servers)]
        self._recipients: dict[int, int] = {}

    def server(self, any_id: int) -> Server | None:
        """The server that an id belongs to, whether or not the bot is in it."""
        number = payloads.server_number(any_id)
        return self.servers[number] if 0 <= number < len(self.servers) else None

    def joined(self, guild: int) -> Server:
        """A server that the bot asks about."""
        server = self.server(guild)
        if server is None or server.id != guild or not server.has_bot:
            raise DiscordError(Code.UNKNOWN_GUILD)
        return server

    def dm_channel_id(self, user_id: int) -> int:
        return user_id + _DM_IDS_FROM

    def open_dm(self, user_id: int) -> Json:
        self._recipients[self.dm_channel_id(user_id)] = user_id
        return self.channel(self.dm_channel_id(user_id))

    def channel(self, channel: int, needs: int = VIEW) -> Json:
        """A channel that the bot asks for, which is refused unless it has the permissions that it `needs`."""
        if channel in self._recipients:
            return payloads.dm_channel(channel, self._recipients[channel])
        server = self.server(channel)
        if server is None or channel not in server.channel_ids:
            raise DiscordError(Code.UNKNOWN_CHANNEL)
        granted = server.bot_permissions(channel)
        if not (server.has_bot and granted & VIEW):
            raise DiscordError(Code.MISSING_ACCESS)
        if needs & ~granted:
            raise DiscordError(Code.MISSING_PERMISSIONS)
        return server.channel(channel)


def _union(permissions: Iterable[int]) -> int:
    union = 0
    for each in permissions:
        union |= each
    return union
