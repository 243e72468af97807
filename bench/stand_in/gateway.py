"""The gateway: each shard's session, and the events that are sent on it."""

from itertools import count

import orjson
from aiohttp import web

from bench import payloads
from bench.payloads import Json
from bench.stand_in.conditions import Conditions
from bench.stand_in.servers import Places

_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME, _INVALID_SESSION, _HELLO, _HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11


class Gateway:
    PATH = "/gateway"

    def __init__(self, conditions: Conditions, places: Places) -> None:
        self.url = ""
        self.resumes = 0
        self._conditions, self._places = conditions, places
        self._sockets: dict[int, web.WebSocketResponse] = {}
        self._shard_count = 1
        self._sequence = count(1)

    def is_connected(self, shard: int) -> bool:
        return shard in self._sockets and not self._sockets[shard].closed

    async def drop(self, shard: int) -> None:
        await self._sockets.pop(shard).close(code=4000)

    async def invalidate(self, shard: int) -> None:
        await self._sockets.pop(shard).send_json({"op": _INVALID_SESSION, "d": False})

    async def send(self, guild: int | None, name: str, data: Json) -> bool:
        """Send an event to a server's shard. It is lost, and this gives False, if that shard isn't connected."""
        await self._conditions.travel()
        shard = payloads.shard_of(guild, self._shard_count)
        if not self.is_connected(shard):
            return False
        await self._dispatch(self._sockets[shard], name, data)
        return True

    async def serve(self, request: web.BaseRequest) -> web.StreamResponse:
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            sent = orjson.loads(frame.data)
            if sent["op"] == _HEARTBEAT:
                await socket.send_json({"op": _HEARTBEAT_ACK})
            elif sent["op"] == _IDENTIFY:
                await self._identify(socket, *sent["d"].get("shard", (0, 1)))
            elif sent["op"] == _RESUME:
                self.resumes += 1
                await self._dispatch(socket, "RESUMED", {})
                self._sockets[int(sent["d"]["session_id"])] = socket
        return socket

    async def _identify(self, socket: web.WebSocketResponse, shard: int, shard_count: int) -> None:
        self._shard_count = shard_count
        servers = [
            each for each in self._places.servers if each.has_bot and payloads.shard_of(each.id, shard_count) == shard
        ]
        ready = {
            "user": payloads.user(payloads.BOT_ID),
            "guilds": [{"id": str(server.id), "unavailable": True} for server in servers],
            "session_id": str(shard),
            "resume_gateway_url": self.url,
            "shard": [shard, shard_count],
        }
        await self._dispatch(socket, "READY", ready)
        for server in servers:
            await self._dispatch(socket, "GUILD_CREATE", server.guild_create())
        self._sockets[shard] = socket

    async def _dispatch(self, socket: web.WebSocketResponse, name: str, data: Json) -> None:
        event = {"op": _DISPATCH, "t": name, "s": next(self._sequence), "d": data}
        await socket.send_str(orjson.dumps(event).decode())
