"""Discord's wire formats, as far as the bots read them, and the ids of the stand-in's servers."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

BOT_ID, OWNER_ID = 1 << 40, 1
CHANNELS, ROLES = 20, 10  # In each server, which makes it a middling one.
EVERY_PERMISSION = (1 << 51) - 1
LONGEST_UPLOAD = 10 << 20
_EPOCH_MILLISECONDS = 1_420_070_400_000
_TIME_SHIFT = 22  # An id holds the milliseconds since Discord's epoch above this many bits.


class Snowflakes:
    """Rising ids that hold the time, as Discord's do: a bot can read an interaction's age from its id."""

    def __init__(self) -> None:
        self._last = 0

    def __next__(self) -> int:
        self._last = max(self._last + 1, (int(time.time() * 1000) - _EPOCH_MILLISECONDS) << _TIME_SHIFT)
        return self._last


def guild_id(number: int) -> int:
    """Server `number` is on shard `number % shard_count`."""
    return ((1 << 30) + number) << _TIME_SHIFT


def channel_id(guild: int, number: int = 0) -> int:
    return guild + 1 + number


def role_id(guild: int, number: int) -> int:
    """Role 0 is @everyone."""
    return guild + 100 * number


def server_number(any_id: int) -> int:
    """The number of the server that a server's, channel's or role's id belongs to."""
    return (any_id >> _TIME_SHIFT) - (1 << 30)


def shard_of(guild: int | None, shard_count: int) -> int:
    return ((guild or 0) >> _TIME_SHIFT) % shard_count


def now() -> str:
    return datetime.now(UTC).isoformat()


def user(user_id: int) -> Json:
    facts = {"id": str(user_id), "username": f"user{user_id}", "discriminator": "0", "avatar": None}
    return facts | {"bot": True} if user_id == BOT_ID else facts


def member(user_id: int, roles: Iterable[int], joined_at: str) -> Json:
    facts = {"user": user(user_id), "roles": [str(each) for each in roles], "joined_at": joined_at}
    return facts | {"flags": 0, "deaf": False, "mute": False}


def role(own_id: int, permissions: int) -> Json:
    facts = {"id": str(own_id), "name": "role", "permissions": str(permissions)}
    return facts | {"position": 0, "colors": {"primary_color": 0}}


def application() -> Json:
    facts = {"id": str(BOT_ID), "name": "Bot", "description": "", "icon": None, "verify_key": "", "flags": 0}
    return facts | {"bot_public": True, "bot_require_code_grant": False, "owner": user(OWNER_ID)}


def channel(guild: int, own_id: int, overwrites: list[Json]) -> Json:
    number = own_id - channel_id(guild)
    facts = {"id": str(own_id), "type": 0, "name": f"channel-{number}", "position": number}
    return facts | {"guild_id": str(guild), "permission_overwrites": overwrites}


def dm_channel(own_id: int, user_id: int) -> Json:
    return {"id": str(own_id), "type": 1, "recipients": [user(user_id)]}


def empty_message(message_id: int, in_channel: int) -> Json:
    return {
        "id": str(message_id),
        "channel_id": str(in_channel),
        "type": 0,
        "author": user(BOT_ID),
        "content": "",
        "embeds": [],
        "components": [],
        "flags": 0,
        "attachments": [],
        "mentions": [],
        "mention_roles": [],
        "timestamp": now(),
        "edited_timestamp": None,
    }
