"""The stand-in as a test or a benchmark uses it: to act as users and admins, and to see what the bot has done."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web
from discord import InteractionType

from bench import payloads
from bench.payloads import BOT_ID, EVERY_PERMISSION, Json, Snowflakes
from bench.stand_in import inputs
from bench.stand_in.api import Api
from bench.stand_in.conditions import Conditions
from bench.stand_in.faults import Trouble
from bench.stand_in.gateway import Gateway
from bench.stand_in.interactions import Answer, Interactions
from bench.stand_in.messages import Files, Message, Messages
from bench.stand_in.routes import Routes
from bench.stand_in.servers import Overwrite, Places, Server

Place = int | None  # A channel, a server for its first channel, or None for the user's DMs.


class StandIn:
    def __init__(self, servers: int) -> None:
        self.conditions = Conditions()
        self._ids, self._places = Snowflakes(), Places(servers)
        self.messages, self.files = Messages(self.conditions, self._ids), Files(self._ids)
        self._interactions = Interactions(self.conditions, self.messages)
        self._routes = Routes(self._places, self.messages, self._interactions, self._ids)
        self._api = Api(self.conditions, self._routes, self.files)
        self._gateway = Gateway(self.conditions, self._places)
        self.requests = self._api.requests
        self.posted = self.messages.posted  # Plain messages and DMs, as they now stand.
        self.api_url = self.gateway_url = ""

    @asynccontextmanager
    async def listening(self) -> AsyncIterator["StandIn"]:
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        address = f"127.0.0.1:{runner.addresses[0][1]}"
        self.files.origin, self.api_url = f"http://{address}", f"http://{address}{Api.PATH}"
        self.gateway_url = self._gateway.url = f"ws://{address}{Gateway.PATH}"
        try:
            yield self
        finally:
            self._api.abandon_held()
            await runner.cleanup()

    @property
    def faults(self) -> list[Trouble]:
        return self._api.faults

    @faults.setter
    def faults(self, faults: list[Trouble]) -> None:
        self._api.faults = faults

    # What the bot has done.

    @property
    def syncs(self) -> int:
        return self._routes.syncs

    @property
    def commands(self) -> list[Json]:
        """As last synced."""
        return self._routes.commands

    @property
    def resumes(self) -> int:
        return self._gateway.resumes

    def is_connected(self, shard: int = 0) -> bool:
        return self._gateway.is_connected(shard)

    def has_deferred(self) -> bool:
        return self._interactions.has_deferred()

    def dm_channel(self, user_id: int) -> int:
        return self._places.dm_channel_id(user_id)

    def dms_to(self, user_id: int) -> list[Message]:
        return self.messages.public_in(self.dm_channel(user_id))

    # What users do. Each returns once the bot has given its final answer, or the interaction has expired.

    async def command(self, place: Place, user_id: int, name: str, /, **options: Any) -> Answer:
        data = inputs.command(self._places.server(place or 0), name, options)
        return await self._interact(InteractionType.application_command, place, user_id, data)

    async def autocomplete(self, place: Place, user_id: int, name: str, option: str, typed: str) -> Answer:
        data = inputs.command(None, name, {option: typed}, option)
        return await self._interact(InteractionType.autocomplete, place, user_id, data)

    async def press(self, place: Place, user_id: int, message: Json, label: str) -> Answer:
        """`message` may be an old copy, as on a phone that hasn't caught up."""
        return await self._use(place, user_id, message, inputs.press(message, label))

    async def choose(self, place: Place, user_id: int, message: Json, *labels: str) -> Answer:
        return await self._use(place, user_id, message, inputs.choice(message, labels))

    async def submit(self, form: Answer, /, **answers: Any) -> Answer:
        """By custom id: text, True or False, an option or a list of them, or an attachment."""
        data = inputs.submission(form.body, answers)
        return await self._interact(InteractionType.modal_submit, form.channel_id, form.user_id, data, form.pressed)

    def attachment(self, content: bytes, filename: str = "upload") -> Json:
        return self.files.add(content, filename)

    # What admins and Discord do. A bot that isn't connected hears nothing of it until its next READY.

    def server(self, any_id: int) -> Server:
        """Its members can be made to leave, join and hold roles. With our intents, no event tells of that."""
        if (server := self._places.server(any_id)) is None:
            raise KeyError(f"{any_id} belongs to none of the servers")
        return server

    async def set_overwrite(self, channel: int, role_or_user: int, *, allow: int = 0, deny: int = 0) -> None:
        server = self.server(channel)
        server.overwrites.setdefault(channel, {})[role_or_user] = Overwrite(allow, deny)
        await self._tell_member(server, "CHANNEL_UPDATE", server.channel(channel))

    async def set_role_permissions(self, role: int, permissions: int) -> None:
        server = self.server(role)
        server.role_permissions[role] = permissions
        await self._tell_member(server, "GUILD_ROLE_UPDATE", {"guild_id": str(server.id), "role": server.role(role)})

    async def remove_bot(self, guild: int) -> None:
        """The server keeps the commands, as one does that added the app without its bot."""
        self.server(guild).leave(BOT_ID)
        await self._gateway.send(guild, "GUILD_DELETE", {"id": str(guild)})

    async def add_bot(self, guild: int) -> None:
        server = self.server(guild)
        server.join(BOT_ID)
        # Only a server that is back from an outage, or was promised in READY, says `unavailable: false`.
        joined = {key: value for key, value in server.guild_create().items() if key != "unavailable"}
        await self._gateway.send(guild, "GUILD_CREATE", joined)

    async def drop_gateway(self, shard: int = 0) -> None:
        """The bot can resume its session."""
        await self._gateway.drop(shard)

    async def invalidate_session(self, shard: int = 0) -> None:
        """The bot must identify again, which discord.py does after five seconds."""
        await self._gateway.invalidate(shard)

    async def _tell_member(self, server: Server, name: str, data: Json) -> None:
        if server.has_bot:
            await self._gateway.send(server.id, name, data)

    async def _use(self, place: Place, user_id: int, message: Json, data: Json) -> Answer:
        pressed = self.messages.by_id[int(message["id"])]
        if self._places.server(place or 0) is not self._places.server(pressed.channel_id):
            raise ValueError("That message is somewhere else")
        return await self._interact(InteractionType.component, pressed.channel_id, user_id, data, pressed)

    async def _interact(
        self, kind: InteractionType, place: Place, user_id: int, data: Json, pressed: Message | None = None
    ) -> Answer:
        server = None if place in (None, self.dm_channel(user_id)) else self.server(place)
        setting = self._in_server(server, place, user_id) if server else self._in_dm(user_id)
        answer = Answer(next(self._ids), kind, int(setting["channel_id"]), user_id, self.conditions.clock(), pressed)
        event = {"id": str(answer.id), "application_id": str(BOT_ID), "type": kind.value, "token": answer.token}
        event |= {"version": 1, "data": data, "attachment_size_limit": payloads.LONGEST_UPLOAD, **setting}
        if pressed:
            event["message"] = dict(pressed.payload)
        finished = self._interactions.begin(answer)
        if not await self._gateway.send(server and server.id, "INTERACTION_CREATE", event):
            raise ConnectionError("The bot isn't connected")
        await finished
        return answer

    def _in_server(self, server: Server, place: int, user_id: int) -> Json:
        """Every member may manage the server, so that any of them can appoint its GM."""
        channel = server.channel_ids[0] if place == server.id else place
        return {
            "context": 0,
            "guild_id": str(server.id),
            "channel_id": str(channel),
            "channel": server.channel(channel),
            "member": server.member(user_id) | {"permissions": str(EVERY_PERMISSION)},
            "app_permissions": str(server.bot_permissions(channel)),
        }

    def _in_dm(self, user_id: int) -> Json:
        channel = self._places.open_dm(user_id)
        facts = {"context": 1, "channel_id": channel["id"], "channel": channel, "user": payloads.user(user_id)}
        return facts | {"app_permissions": str(EVERY_PERMISSION)}

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path.startswith(Gateway.PATH):
            return await self._gateway.serve(request)
        if request.path.startswith(Files.PATH):
            content = self.files.contents.get(request.path.removeprefix(Files.PATH))
            await asyncio.sleep(self.conditions.round_trip)
            return web.Response(body=content, status=404 if content is None else 200)
        return await self._api.serve(request)


async def until(condition: Callable[[], object], seconds: float = 60, every: float = 0.002) -> None:
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(every)
