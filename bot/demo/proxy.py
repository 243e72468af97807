"""The demo's one address. It passes each request to a seat's preview, and adds the files in `page` to simcord's."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp import web
from yarl import URL

from bot.demo.stage import Seat, Stage
from bot.errors import HostError, UserError

_LOOPBACK = "127.0.0.1"
_PAGE = Path(__file__).with_name("page")
_KEY = "X-Simcord-Capability"
_PASSED_ON = (_KEY, "X-Simcord-Context", "Content-Type")
_MOST_BYTES = 27 * 2**20  # Just over simcord's own limit on an upload.


class Proxy:
    def __init__(self, stage: Stage, session: aiohttp.ClientSession) -> None:
        self._stage, self._session = stage, session
        self._seats = {seat.key: seat for seat in stage.seats}
        # simcord refuses to do two things at once.
        self._turn = asyncio.Lock()

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get("/", self._index),
            web.get("/demo/seats", self._list_seats),
            web.static("/demo", _PAGE),
            web.post("/api/pages", self._open_page),
            web.get("/api/state", self._state),
            web.post("/api/action", self._action),
            web.route("*", "/api/{rest:.*}", self._other_api),
            web.get("/{rest:.*}", self._file),
        ]

    async def _index(self, request: web.Request) -> web.Response:
        response = await self._forward(self._stage.seats[0], request)
        ours = (_PAGE / "header.html").read_text(encoding="utf-8")
        response.text = str(response.text).replace("<body>", f"<body>{ours}")
        del response.headers["Content-Length"]
        return response

    async def _file(self, request: web.Request) -> web.Response:
        response = await self._forward(self._stage.seats[0], request)
        # Changing seats loads the page again, and its fonts are over 30 MB.
        response.headers["Cache-Control"] = "max-age=3600"
        response.headers.pop("Pragma", None)
        return response

    async def _list_seats(self, request: web.Request) -> web.Response:
        """Any seat's key opens them all, since one visitor plays everyone."""
        viewer = self._seat(request).viewer
        seats = [
            {
                "key": seat.key,
                "person": seat.viewer.name,
                "personId": str(seat.viewer.id),
                "channel": seat.channel.name,
                "channelId": str(seat.channel.id),
                "unread": seat.unread() if seat.viewer.id == viewer.id else 0,
            }
            for seat in self._stage.seats
        ]
        return web.json_response(seats)

    async def _open_page(self, request: web.Request) -> web.Response:
        """Open at the newest message. simcord would choose the one that was newest when it started."""
        seat = self._seat(request)
        return await self._forward(seat, request, {"target_id": max(seat.messages(), default=None)})

    async def _state(self, request: web.Request) -> web.Response:
        seat = self._seat(request)
        async with self._turn:
            await self._stage.keep_time()
            await seat.catch_up()
            return await self._forward(seat, request)

    async def _action(self, request: web.Request) -> web.Response:
        """Pass on what the visitor did, with a chat message that starts with a slash run as a command."""
        seat = self._seat(request)
        action = await request.json() if request.content_type == "application/json" else {}
        async with self._turn:
            await self._stage.keep_time()
            if action.get("kind") != "send_message" or not (line := action["content"].strip("` \n")).startswith("/"):
                return await self._forward(seat, request)
            try:
                return await self._forward(seat, request, action | await self._as_command(seat, request, line))
            except UserError as error:
                # simcord rejects an empty message, so the page gets a receipt that it knows, and keeps the line.
                receipt = await self._json(seat, request, "/api/action", action | {"content": ""})
                return web.json_response(receipt | {"refusal": str(error)})

    async def _as_command(self, seat: Seat, request: web.Request, line: str) -> dict[str, Any]:
        """The action that simcord's command picker would have sent for this line."""
        name, options = self._stage.parse(line)
        for command in (await self._json(seat, request, "/api/commands"))["entries"]:
            if command["invocation"] == name:
                return {
                    "kind": "run_command",
                    "command_id": command["commandId"],
                    "path": command["path"],
                    "schema_fingerprint": command["schemaFingerprint"],
                    "options": {
                        key: value if isinstance(value, bool) else str(getattr(value, "id", value))
                        for key, value in options.items()
                    },
                }
        raise UserError(f"{seat.viewer.name} can't use /{name} here.")

    async def _other_api(self, request: web.Request) -> web.Response:
        return await self._forward(self._seat(request), request)

    def _seat(self, request: web.Request) -> Seat:
        if seat := self._seats.get(request.headers.get(_KEY, "")):
            return seat
        raise web.HTTPUnauthorized

    async def _forward(self, seat: Seat, request: web.Request, body: Any = None) -> web.Response:
        """The preview's answer to the request, with `body` in place of its own if one is given."""
        url = URL(seat.preview.url).with_path(request.path).with_query(request.query)
        data = None if body else await request.read()
        async with self._session.request(request.method, url, headers=_headers(request), json=body, data=data) as reply:
            return web.Response(status=reply.status, headers=reply.headers, body=await reply.read())

    async def _json(self, seat: Seat, request: web.Request, path: str, body: Any = None) -> Any:
        url = URL(seat.preview.url).with_path(path)
        async with self._session.request("POST" if body else "GET", url, headers=_headers(request), json=body) as reply:
            return await reply.json()


def _headers(request: web.Request) -> dict[str, str]:
    return {name: request.headers[name] for name in _PASSED_ON if name in request.headers}


@asynccontextmanager
async def listening(stage: Stage, port: int) -> AsyncIterator[str]:
    """The address of the first seat, which is served for as long as this is open."""
    async with aiohttp.ClientSession() as session:
        app = web.Application(client_max_size=_MOST_BYTES)
        app.add_routes(Proxy(stage, session).routes())
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, _LOOPBACK, port).start()
            except (OSError, OverflowError):
                raise HostError(f"The demo can't listen on port {port}. Leave out --port for any free one.") from None
            yield f"http://{_LOOPBACK}:{runner.addresses[0][1]}/#{stage.seats[0].key}"
        finally:
            await runner.cleanup()
