"""Discord's wire formats, as far as the bots read them."""

from typing import Any

Json = dict[str, Any]

BOT_ID = 1 << 40
EVERY_PERMISSION = str((1 << 51) - 1)
_WHEN = "2026-01-01T00:00:00+00:00"
_OPTION_TYPES = {str: 3, int: 4, bool: 5}


def guild_id(number: int) -> int:
    """Server `number` is on shard `number % shard_count`."""
    return ((1 << 30) + number) << 22


def channel_id(guild: int, number: int = 0) -> int:
    return guild + 1 + number


def user(user_id: int) -> Json:
    return {"id": str(user_id), "username": f"user{user_id}", "discriminator": "0", "avatar": None}


def member(user_id: int) -> Json:
    return {"user": user(user_id), "roles": [], "joined_at": _WHEN, "flags": 0, "deaf": False, "mute": False}


def application() -> Json:
    facts = {"id": str(BOT_ID), "name": "Bot", "description": "", "icon": None, "verify_key": "", "flags": 0}
    return facts | {"bot_public": True, "bot_require_code_grant": False, "owner": user(1)}


def channel(guild: int, number: int = 0) -> Json:
    facts = {"id": str(channel_id(guild, number)), "type": 0, "name": f"channel-{number}", "position": number}
    return facts | {"guild_id": str(guild), "permission_overwrites": []}


def dm_channel(user_id: int) -> Json:
    return {"id": str(user_id), "type": 1, "recipients": [user(user_id)]}


def guild(number: int) -> Json:
    """A middling server: 20 channels and 10 roles."""
    own = guild_id(number)
    role = {"name": "role", "permissions": "0", "position": 0, "colors": {"primary_color": 0}}
    return {
        "id": str(own),
        "name": f"Server {number}",
        "unavailable": False,
        "member_count": 50,
        "channels": [channel(own, each) for each in range(20)],
        "roles": [role | {"id": str(own + 100 * each)} for each in range(10)],
        "members": [member(BOT_ID)],
    }


def message(message_id: int, in_channel: int, body: Json) -> Json:
    return {
        "id": str(message_id),
        "channel_id": str(in_channel),
        "type": 0,
        "author": user(BOT_ID),
        "content": body.get("content") or "",
        "embeds": body.get("embeds") or [],
        "components": body.get("components") or [],
        "flags": body.get("flags") or 0,
        "attachments": [],
        "mentions": [],
        "mention_roles": [],
        "timestamp": _WHEN,
        "edited_timestamp": None,
    }


def command(name: str, options: Json, focused: str | None = None) -> Json:
    """`user` and `file` options are resolved as Discord would."""
    group, *subcommand = name.split()
    values, resolved = [], {}
    for option, value in options.items():
        kind = _OPTION_TYPES.get(type(value))
        if option == "user":
            resolved["users"], kind, value = {str(value): user(value)}, 6, str(value)
        elif option == "file":
            resolved["attachments"], kind, value = {value["id"]: value}, 11, value["id"]
        values.append({"name": option, "type": kind, "value": value, "focused": option == focused})
    nested = [{"name": subcommand[0], "type": 1, "options": values}] if subcommand else values
    return {"id": "1", "name": group, "type": 1, "options": nested, "resolved": resolved}


def interaction(interaction_id: int, kind: int, guild: int | None, user_id: int, data: Json) -> Json:
    """Every member may manage the server, so that any of them can appoint its GM."""
    facts = {"id": str(interaction_id), "application_id": str(BOT_ID), "type": kind, "token": str(interaction_id)}
    facts |= {"version": 1, "data": data, "attachment_size_limit": 10 << 20, "app_permissions": EVERY_PERMISSION}
    if guild is None:
        return facts | {"channel": dm_channel(user_id), "user": user(user_id), "context": 1}
    manager = member(user_id) | {"permissions": EVERY_PERMISSION}
    return facts | {"guild_id": str(guild), "channel": channel(guild), "member": manager, "context": 0}
