"""A stand-in for Discord's gateway and REST API, on loopback, for a bot that runs as a real process."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import orjson
from aiohttp import web

from bench import payloads
from bench.payloads import Json

TOKEN = "stand-in.token.for-loopback"
_COMMAND, _PRESS, _AUTOCOMPLETE, _SUBMIT = 2, 3, 4, 5
_DEFERRED = 5


@dataclass
class Answer:
    guild: int | None
    user_id: int
    asked_at: float
    done: asyncio.Future[None]
    seconds: float = 0  # Until the final answer.
    deferral: Json | None = None
    body: Json = field(default_factory=dict)
    message: Json = field(default_factory=dict)

    @property
    def text(self) -> str:
        return orjson.dumps(self.body).decode()


@dataclass
class Fault:
    """Requests that match get this status."""

    pattern: str
    status: int
    times: int = 1_000_000


class StandIn:
    def __init__(self, servers: int) -> None:
        self.servers = servers
        self.port = 0
        self.faults: list[Fault] = []
        self.posted: list[Json] = []  # Plain messages and DMs, as they now stand.
        self.syncs = self.resumes = 0
        self.upload = b""
        self._sockets: dict[int, web.WebSocketResponse] = {}
        self._shard_count = 1
        self._ids, self._sequence = count(1 << 58), count(1)
        self._waiting: dict[str, Answer] = {}
        self._by_nonce: dict[str, Json] = {}

    @asynccontextmanager
    async def listening(self) -> AsyncIterator["StandIn"]:
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.port = runner.addresses[0][1]
        try:
            yield self
        finally:
            await runner.cleanup()

    @property
    def api_url(self) -> str:
        return f"http://127.0.0.1:{self.port}/api"

    @property
    def gateway_url(self) -> str:
        return f"ws://127.0.0.1:{self.port}/gateway"

    def is_connected(self, shard: int = 0) -> bool:
        return shard in self._sockets and not self._sockets[shard].closed

    def has_deferred(self) -> bool:
        return any(answer.deferral for answer in self._waiting.values())

    async def drop_gateway(self, shard: int = 0) -> None:
        await self._sockets.pop(shard).close(code=4000)

    async def command(self, guild: int | None, user_id: int, name: str, /, **options: Any) -> Answer:
        return await self._interact(_COMMAND, guild, user_id, payloads.command(name, options))

    async def autocomplete(self, guild: int | None, user_id: int, name: str, option: str, typed: str) -> Answer:
        return await self._interact(_AUTOCOMPLETE, guild, user_id, payloads.command(name, {option: typed}, option))

    async def press(self, guild: int | None, user_id: int, message: Json, label: str) -> Answer:
        (button,) = (each for row in message["components"] for each in row["components"] if each["label"] == label)
        data = {"component_type": 2, "custom_id": button["custom_id"]}
        return await self._interact(_PRESS, guild, user_id, data, {"message": message})

    async def submit(self, form: Answer, **texts: str) -> Answer:
        boxes = [{"type": 18, "component": {"type": 4, "custom_id": n, "value": v}} for n, v in texts.items()]
        data = {"custom_id": form.body["custom_id"], "components": boxes}
        return await self._interact(_SUBMIT, form.guild, form.user_id, data)

    def attachment(self, content: bytes) -> Json:
        self.upload, url = content, f"http://127.0.0.1:{self.port}/upload"
        return {"id": "9", "filename": "upload", "size": len(content), "url": url, "proxy_url": url}

    async def _interact(
        self, kind: int, guild: int | None, user_id: int, data: Json, more: Json | None = None
    ) -> Answer:
        number = next(self._ids)
        event = payloads.interaction(number, kind, guild, user_id, data) | (more or {})
        answer = Answer(guild, user_id, time.perf_counter(), asyncio.get_running_loop().create_future())
        self._waiting[str(number)] = answer
        try:
            await self._dispatch(self._sockets[((guild or 0) >> 22) % self._shard_count], "INTERACTION_CREATE", event)
            await answer.done
        finally:
            del self._waiting[str(number)]
        return answer

    async def _dispatch(self, socket: web.WebSocketResponse, name: str, data: Json) -> None:
        await socket.send_str(orjson.dumps({"op": 0, "t": name, "s": next(self._sequence), "d": data}).decode())

    async def _gateway(self, request: web.BaseRequest) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            sent = orjson.loads(frame.data)
            if sent["op"] == 1:
                await socket.send_json({"op": 11})
            elif sent["op"] == 2:
                await self._identify(socket, *sent["d"].get("shard", (0, 1)))
            elif sent["op"] == 6:
                self.resumes += 1
                await self._dispatch(socket, "RESUMED", {})
                self._sockets[int(sent["d"]["session_id"])] = socket
        return socket

    async def _identify(self, socket: web.WebSocketResponse, shard: int, shard_count: int) -> None:
        self._shard_count = shard_count
        numbers = range(shard, self.servers, shard_count)
        ready = {
            "user": payloads.user(payloads.BOT_ID),
            "guilds": [{"id": str(payloads.guild_id(number)), "unavailable": True} for number in numbers],
            "session_id": str(shard),
            "resume_gateway_url": self.gateway_url,
            "shard": [shard, shard_count],
        }
        await self._dispatch(socket, "READY", ready)
        for number in numbers:
            await self._dispatch(socket, "GUILD_CREATE", payloads.guild(number))
        self._sockets[shard] = socket

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path.startswith("/gateway"):
            return await self._gateway(request)
        if request.path == "/upload":
            return web.Response(body=self.upload)
        raw = await request.content.read()
        if self.faults and (refusal := await self._fault(f"{request.method} {request.path}")):
            return refusal
        if request.headers.get("Authorization", f"Bot {TOKEN}") != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        if request.content_type.startswith("multipart"):  # The JSON is the first part.
            raw = raw.split(b"\r\n\r\n", 1)[1].split(b"\r\n--", 1)[0]
        return _json(self._rest(request.method, request.path.split("/")[2:], orjson.loads(raw or b"{}")))

    async def _fault(self, route: str) -> web.Response | None:
        fault = next((each for each in self.faults if each.times and re.search(each.pattern, route)), None)
        if fault is None:
            return None
        fault.times -= 1
        return _json({"message": "Fault", "code": 0, "retry_after": 0.05}, fault.status)

    def _rest(self, method: str, path: list[str], body: Any) -> Any:
        match method, path:
            case "POST", ["interactions", _, token, "callback"]:
                message = self._answer(token, body.get("data") or {}, deferred=body["type"] == _DEFERRED)
                facts = {"id": token, "type": _COMMAND, "response_message_id": message["id"]}
                return {"interaction": facts, "resource": {"type": body["type"], "message": message}}
            case _, ["webhooks", _, token, *_]:
                return self._answer(token, body, deferred=False)
            case "POST", ["channels", channel, "messages"]:
                message = payloads.message(next(self._ids), int(channel), body)
                if self._by_nonce.setdefault(body["nonce"], message) is message:
                    self.posted.append(message)
                return self._by_nonce[body["nonce"]]
            case "PATCH", ["channels", channel, "messages", message_id]:
                edited = payloads.message(int(message_id), int(channel), body)
                for message in self.posted[-200:]:
                    if message["id"] == message_id:
                        message.update(edited)
                return edited
            case "POST", ["users", "@me", "channels"]:
                return payloads.dm_channel(int(body["recipient_id"]))
            case "GET", ["guilds", _, "members", user_id]:
                return payloads.member(int(user_id))
            case "GET", ["users", "@me"]:
                return payloads.user(payloads.BOT_ID)
            case "GET", ["oauth2", "applications", "@me"]:
                return payloads.application()
            case "PUT", ["applications", _, "commands"]:
                self.syncs += 1
                return []
        raise web.HTTPNotFound

    def _answer(self, token: str, body: Json, *, deferred: bool) -> Json:
        answer = self._waiting.get(token)
        channel = payloads.channel_id(answer.guild) if answer and answer.guild else answer.user_id if answer else 0
        form_or_choices = "custom_id" in body or "choices" in body
        message = payloads.message(next(self._ids), channel, {} if form_or_choices else body)
        if answer and not answer.done.done():
            answer.seconds = time.perf_counter() - answer.asked_at
            if deferred:
                answer.deferral = body
            else:
                answer.body, answer.message = body, message
                answer.done.set_result(None)
        return message


def _json(body: Any, status: int = 200) -> web.Response:
    # discord.py takes a 429 without Via for a ban, and reads JSON only under exactly this type.
    headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
    limits = {"X-RateLimit-Limit": "9999", "X-RateLimit-Remaining": "9999", "X-RateLimit-Reset-After": "1"}
    return web.Response(body=orjson.dumps(body), status=status, headers=headers | limits)


async def until(condition: Callable[[], object], seconds: float = 60) -> None:
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.002)
