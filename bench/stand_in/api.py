"""A REST request's way through the network, the token check, the limits and the faults, and the log of it."""

import asyncio
from dataclasses import dataclass
from typing import Any

import orjson
from aiohttp import web

from bench.payloads import LONGEST_UPLOAD
from bench.stand_in.conditions import Conditions
from bench.stand_in.errors import HttpError, RateLimitError
from bench.stand_in.faults import DroppedError, Trouble
from bench.stand_in.limits import RateLimits, counts_globally
from bench.stand_in.messages import Files
from bench.stand_in.routes import Routes

TOKEN = "stand-in.token.for-loopback"
# discord.py takes a 429 without Via for a ban, and reads JSON only under exactly this type.
_HEADERS = {"Via": "1.1 stand-in", "Content-Type": "application/json"}


@dataclass(slots=True)
class Request:
    method: str
    path: str
    body: Any
    at: float  # When it arrived, which is half a round trip after it was sent.
    counted: bool  # Whether it is of a kind that the global limit counts, even if that limit is off.
    status: int | None = None  # None while it is held, or if its connection was dropped.
    limited_by: str | None = None  # A 429's scope: "global" or "user".

    @property
    def route(self) -> str:
        return f"{self.method} {self.path}"


class Api:
    PATH = "/api"

    def __init__(self, conditions: Conditions, routes: Routes, files: Files) -> None:
        self.faults: list[Trouble] = []
        self.requests: list[Request] = []
        self._conditions, self._routes, self._files = conditions, routes, files
        self._limits = RateLimits(conditions)
        self._held: set[asyncio.Task[None]] = set()

    def abandon_held(self) -> None:
        """aiohttp's own clean-up misses a request whose client has gone."""
        for task in self._held:
            task.cancel()

    async def serve(self, received: web.BaseRequest) -> web.Response:
        body, path = await self._read(received), received.path.removeprefix(self.PATH)
        await self._conditions.travel()
        request = Request(received.method, path, body, self._conditions.clock(), counts_globally(path))
        self.requests.append(request)
        try:
            response = await self._respond(request, received)
        except DroppedError:
            await self._conditions.travel()
            if received.transport:
                received.transport.abort()
            return web.Response()
        request.status = response.status
        await self._conditions.travel()
        return response

    async def _respond(self, request: Request, received: web.BaseRequest) -> web.Response:
        headers = {}
        try:
            if request.counted and received.headers.get("Authorization") != f"Bot {TOKEN}":
                raise HttpError(401)
            headers = self._limits.admit(request.method, request.path)
            trouble = next((each for each in self.faults if each.claims(request.route)), None)
            if trouble and not trouble.after:
                await self._suffer(trouble)
            result = self._routes.perform(request.method, request.path, received.query, request.body)
            response = _json(result, 200, headers) if result is not None else web.Response(status=204, headers=headers)
            if trouble and trouble.after:
                await self._suffer(trouble)
        except HttpError as error:
            if isinstance(error, RateLimitError):
                request.limited_by = error.headers["X-RateLimit-Scope"]
            return _json(error.body, error.status, headers | error.headers)
        return response

    async def _suffer(self, trouble: Trouble) -> None:
        task = asyncio.create_task(trouble.strike())
        self._held.add(task)
        task.add_done_callback(self._held.discard)
        await task

    async def _read(self, received: web.BaseRequest) -> Any:
        """The request's JSON, in which each file that came with it has become an attachment."""
        if not received.content_type.startswith("multipart"):
            return orjson.loads(await received.read() or b"{}")
        form = await received.clone(client_max_size=LONGEST_UPLOAD).post()
        body = orjson.loads(form["payload_json"])
        message = body.get("data", body)
        for number, listed in enumerate(message.get("attachments", ())):
            if file := form.get(f"files[{listed['id']}]"):
                with file.file as content:
                    message["attachments"][number] = self._files.add(content.read(), file.filename)
        return body


def _json(body: Any, status: int, headers: dict[str, str]) -> web.Response:
    return web.Response(body=orjson.dumps(body), status=status, headers=_HEADERS | headers)
