"""Every message that the bot has sent, with its edits, and the files that are attached to anything."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

import orjson

from bench import payloads
from bench.payloads import Json, Snowflakes
from bench.stand_in.conditions import Conditions
from bench.stand_in.errors import Code, DiscordError

T = TypeVar("T")
Kind = Literal["reply", "follow-up", "plain"]

EPHEMERAL, LOADING = 1 << 6, 1 << 7
_LONGEST_NONCE = 25
_PARTS = {"content": str, "embeds": list, "components": list, "attachments": list}


class Version(NamedTuple):
    at: float
    body: Json  # As the bot sent it, so with its `allowed_mentions`.


@dataclass(slots=True)
class Message:
    id: int
    channel_id: int
    kind: Kind
    payload: Json  # As it now stands.
    versions: list[Version] = field(default_factory=list)  # As it was sent, and then each edit.
    deleted: bool = False

    @property
    def sent_at(self) -> float:
        return self.versions[0].at

    @property
    def ephemeral(self) -> bool:
        return bool(self.payload["flags"] & EPHEMERAL)

    @property
    def loading(self) -> bool:
        return bool(self.payload["flags"] & LOADING)

    @property
    def text(self) -> str:
        """Its content, embeds and components, to search in."""
        return orjson.dumps([self.payload[part] for part in ("content", "embeds", "components")]).decode()


class Messages:
    def __init__(self, conditions: Conditions, ids: Snowflakes) -> None:
        self.by_id: dict[int, Message] = {}  # In the order sent, deleted ones included.
        self.posted: list[Json] = []
        self._conditions, self._ids = conditions, ids
        self._by_channel: defaultdict[int, list[Message]] = defaultdict(list)
        self._by_nonce: dict[str, Message] = {}
        self._changed: dict[int, asyncio.Event] = {}

    def in_channel(self, channel: int) -> list[Message]:
        """Oldest first, ephemeral ones included."""
        return [message for message in self._by_channel[channel] if not message.deleted]

    def public_in(self, channel: int) -> list[Message]:
        return [message for message in self.in_channel(channel) if not message.ephemeral]

    async def wait_for(self, channel: int, find: Callable[[list[Message]], T]) -> T:
        """Give what `find` makes of a channel's public messages, as soon as that is anything."""
        while not (found := find(self.public_in(channel))):
            await self._changed.setdefault(channel, asyncio.Event()).wait()
        return found

    def find_public(self, channel: int, message_id: int) -> Message:
        """The channel routes can't reach an ephemeral message."""
        message = self.by_id.get(message_id)
        if message is None or message.channel_id != channel or message.ephemeral or message.deleted:
            raise DiscordError(Code.UNKNOWN_MESSAGE)
        return message

    def add(self, channel: int, kind: Kind, body: Json, flags: int) -> Message:
        message_id = next(self._ids)
        message = self.by_id[message_id] = Message(
            message_id, channel, kind, payloads.empty_message(message_id, channel)
        )
        message.payload["flags"] = flags
        self._by_channel[channel].append(message)
        self._write(message, body)
        return message

    def post(self, channel: int, body: Json) -> Message:
        """Add a plain message or, under `enforce_nonce`, give the recent one with that nonce, in any channel."""
        nonce = str(body.get("nonce") or "")
        if len(nonce) > _LONGEST_NONCE:
            raise DiscordError(Code.INVALID_FORM_BODY)
        earlier = self._by_nonce.get(nonce) if body.get("enforce_nonce") else None
        if earlier and self._conditions.clock() - earlier.sent_at < self._conditions.nonce_lasts:
            return earlier
        message = self.add(channel, "plain", body, (body.get("flags") or 0) & ~EPHEMERAL)
        self.posted.append(message.payload)
        if nonce:
            self._by_nonce[nonce] = message
        return message

    def edit(self, message: Message, body: Json) -> Message:
        """Whatever `body` leaves out is kept, and nothing can change who sees the message."""
        if message.deleted:
            raise DiscordError(Code.UNKNOWN_MESSAGE)
        message.payload["flags"] &= ~LOADING
        message.payload["edited_timestamp"] = payloads.now()
        self._write(message, body)
        return message

    def delete(self, message: Message) -> None:
        message.deleted = True
        self._wake(message.channel_id)

    def _write(self, message: Message, body: Json) -> None:
        message.payload.update({part: body[part] or empty() for part, empty in _PARTS.items() if part in body})
        message.versions.append(Version(self._conditions.clock(), body))
        self._wake(message.channel_id)

    def _wake(self, channel: int) -> None:
        if changed := self._changed.pop(channel, None):
            changed.set()


class Files:
    """Attachments, whether a user's or the bot's."""

    PATH = "/attachments/"

    def __init__(self, ids: Snowflakes) -> None:
        self.origin = ""
        self.contents: dict[str, bytes] = {}  # By attachment id.
        self._ids = ids

    def add(self, content: bytes, filename: str) -> Json:
        own_id = str(next(self._ids))
        self.contents[own_id], url = content, f"{self.origin}{self.PATH}{own_id}"
        return {"id": own_id, "filename": filename, "size": len(content), "url": url, "proxy_url": url}
