"""An interaction's life: its one callback, and then the webhook that its token opens."""

import asyncio
import math
from dataclasses import dataclass, field

import orjson
from discord import InteractionResponseType as Callback
from discord import InteractionType

from bench.payloads import Json
from bench.stand_in.conditions import Conditions
from bench.stand_in.errors import Code, DiscordError
from bench.stand_in.messages import LOADING, Message, Messages

_REPLIES = {Callback.channel_message, Callback.deferred_channel_message}
_UPDATES = {Callback.message_update, Callback.deferred_message_update}
_ALLOWED = {
    InteractionType.application_command: {*_REPLIES, Callback.modal},
    InteractionType.component: {*_REPLIES, *_UPDATES, Callback.modal},
    InteractionType.modal_submit: {*_REPLIES, *_UPDATES},
    InteractionType.autocomplete: {Callback.autocomplete_result},
}


@dataclass(slots=True)
class Answer:
    """An interaction, and what the bot has made of it."""

    id: int
    kind: InteractionType
    channel_id: int
    user_id: int
    asked_at: float
    pressed: Message | None = None
    deadline: float = math.inf
    callback: Callback | None = None
    deferral: Json | None = None
    seconds: float = 0  # Until the final answer.
    body: Json = field(default_factory=dict)  # The final answer, as the bot sent it.
    message: Json = field(default_factory=dict)  # Its message, as it was then.
    original: Message | None = None  # Its message, as it is now.
    follow_ups: list[Message] = field(default_factory=list)
    expired: bool = False  # The deadline passed with no callback.

    @property
    def token(self) -> str:
        return f"token-{self.id}"

    @property
    def text(self) -> str:
        return orjson.dumps(self.body).decode()


class Interactions:
    def __init__(self, conditions: Conditions, messages: Messages) -> None:
        self.by_token: dict[str, Answer] = {}
        self._conditions, self._messages = conditions, messages
        self._unfinished: dict[int, asyncio.Future[None]] = {}

    def begin(self, answer: Answer) -> asyncio.Future[None]:
        """Gives a future that is done once the interaction has its final answer, or has expired."""
        loop = asyncio.get_running_loop()
        self.by_token[answer.token] = answer
        finished = self._unfinished[answer.id] = loop.create_future()
        if (seconds := self._conditions.answer_within) is not None:
            answer.deadline = answer.asked_at + seconds
            loop.call_later(seconds, self._expire, answer)
        return finished

    def has_deferred(self) -> bool:
        return any(each.deferral and each.id in self._unfinished for each in self.by_token.values())

    def call_back(self, token: str, body: Json) -> Json:
        answer, kind, data = self.by_token.get(token), Callback(body["type"]), body.get("data") or {}
        if answer and answer.callback:
            raise DiscordError(Code.ALREADY_ACKNOWLEDGED)
        if answer is None or answer.expired or self._conditions.clock() >= answer.deadline:
            raise DiscordError(Code.UNKNOWN_INTERACTION)
        if kind not in _ALLOWED[answer.kind] or (kind in _UPDATES and answer.pressed is None):
            raise DiscordError(Code.INVALID_FORM_BODY)
        answer.original, answer.callback = self._apply(answer, kind, data), kind
        if kind is Callback.deferred_channel_message:
            answer.deferral = data
        else:
            self._finish(answer, data)
        return _callback_response(answer, kind)

    def follow_up(self, token: str, body: Json) -> Message:
        answer = self._webhook(token)
        if answer.original and answer.original.loading:
            # Discord puts the first follow-up in the place of a deferral, whose visibility it keeps.
            return self.edit(token, "@original", body)
        answer.follow_ups.append(self._messages.add(answer.channel_id, "follow-up", body, body.get("flags") or 0))
        return answer.follow_ups[-1]

    def find(self, token: str, which: str) -> Message:
        """`which` is "@original", or the id of one of the interaction's own messages."""
        answer = self._webhook(token)
        own = {str(each.id): each for each in (answer.original, *answer.follow_ups) if each}
        message = answer.original if which == "@original" else own.get(which)
        if message is None or message.deleted:
            raise DiscordError(Code.UNKNOWN_MESSAGE)
        return message

    def edit(self, token: str, which: str, body: Json) -> Message:
        message = self._messages.edit(self.find(token, which), body)
        answer = self.by_token[token]
        if message is answer.original and answer.id in self._unfinished:
            self._finish(answer, body)
        return message

    def _apply(self, answer: Answer, kind: Callback, data: Json) -> Message | None:
        """Gives the message that is the interaction's original from now on."""
        if kind in _REPLIES:
            loading = LOADING if kind is Callback.deferred_channel_message else 0
            return self._messages.add(answer.channel_id, "reply", data, (data.get("flags") or 0) | loading)
        if kind is Callback.message_update:
            return self._messages.edit(answer.pressed, data)
        return answer.pressed if kind in _UPDATES else None

    def _webhook(self, token: str) -> Answer:
        answer = self.by_token.get(token)
        if answer is None or answer.callback is None:
            raise DiscordError(Code.UNKNOWN_WEBHOOK)
        if self._conditions.clock() - answer.asked_at >= self._conditions.token_lasts:
            raise DiscordError(Code.INVALID_WEBHOOK_TOKEN)
        return answer

    def _expire(self, answer: Answer) -> None:
        if answer.callback is None:
            answer.expired = True
            self._finish(answer, {})

    def _finish(self, answer: Answer, body: Json) -> None:
        answer.seconds, answer.body = self._conditions.clock() - answer.asked_at, body
        answer.message = dict(answer.original.payload) if answer.original else {}
        finished = self._unfinished.pop(answer.id)
        if not finished.cancelled():
            finished.set_result(None)


def _callback_response(answer: Answer, kind: Callback) -> Json:
    facts, resource = {"id": str(answer.id), "type": answer.kind.value}, {"type": kind.value}
    if message := answer.original:
        facts["response_message_id"] = str(message.id)
        facts |= {"response_message_loading": message.loading, "response_message_ephemeral": message.ephemeral}
        if kind in (Callback.channel_message, Callback.message_update):
            resource["message"] = message.payload
    return {"interaction": facts, "resource": resource}
