"""What each of the REST API's routes does."""

from collections.abc import Mapping
from typing import Any

from bench import payloads
from bench.payloads import BOT_ID, Json, Snowflakes
from bench.stand_in.errors import HttpError
from bench.stand_in.interactions import Interactions
from bench.stand_in.messages import Messages
from bench.stand_in.servers import SEND, Places

Query = Mapping[str, str]


class Routes:
    def __init__(self, places: Places, messages: Messages, interactions: Interactions, ids: Snowflakes) -> None:
        self.commands: list[Json] = []
        self.syncs = 0
        self._places, self._messages, self._interactions, self._ids = places, messages, interactions, ids

    def perform(self, method: str, path: str, query: Query, body: Any) -> Any:
        """Give the response's JSON, or None for no content."""
        match method, path.split("/")[1:]:
            case "POST", ["interactions", _, token, "callback"]:
                return self._interactions.call_back(token, body)
            case "POST", ["webhooks", _, token]:
                return self._interactions.follow_up(token, body).payload
            case "GET", ["webhooks", _, token, "messages", which]:
                return self._interactions.find(token, which).payload
            case "PATCH", ["webhooks", _, token, "messages", which]:
                return self._interactions.edit(token, which, body).payload
            case "DELETE", ["webhooks", _, token, "messages", which]:
                return self._messages.delete(self._interactions.find(token, which))
            case _, ["channels", channel, *rest]:
                return self._in_channel(method, int(channel), rest, query, body)
            case "GET", ["guilds", guild]:
                return self._places.joined(int(guild)).guild()
            case "GET", ["guilds", guild, "roles"]:
                return self._places.joined(int(guild)).roles()
            case "GET", ["guilds", guild, "members", user_id]:
                return self._places.joined(int(guild)).member(int(user_id))
            case "POST", ["users", "@me", "channels"]:
                return self._places.open_dm(int(body["recipient_id"]))
            case "GET", ["users", "@me", "guilds"]:
                return _page([each.summary() for each in self._places.servers if each.has_bot], query, 200)
            case "GET", ["users", user_id]:
                return payloads.user(BOT_ID if user_id == "@me" else int(user_id))
            case "GET", ["oauth2", "applications", "@me"]:
                return payloads.application()
            case "GET", ["applications", _, "commands"]:
                return self.commands
            case "PUT", ["applications", _, "commands"]:
                return self._sync(body)
        raise HttpError(404)

    def _in_channel(self, method: str, channel: int, path: list[str], query: Query, body: Any) -> Any:
        found, messages = self._places.channel(channel, SEND if method == "POST" else 0), self._messages
        match method, path:
            case "GET", []:
                return found
            case "POST", ["messages"]:
                return messages.post(channel, body).payload
            case "GET", ["messages"]:
                history = [message.payload for message in messages.public_in(channel)]
                return _page(history, query, 50, from_newest=True)[::-1]
            case "GET", ["messages", which]:
                return messages.find_public(channel, int(which)).payload
            case "PATCH", ["messages", which]:
                return messages.edit(messages.find_public(channel, int(which)), body).payload
            case "DELETE", ["messages", which]:
                return messages.delete(messages.find_public(channel, int(which)))
        raise HttpError(404)

    def _sync(self, commands: list[Json]) -> list[Json]:
        """A command keeps its id for as long as it keeps its name."""
        known = {command["name"]: command["id"] for command in self.commands}
        facts = {"application_id": str(BOT_ID), "version": str(next(self._ids))}
        self.commands = [each | facts | {"id": known.get(each["name"]) or str(next(self._ids))} for each in commands]
        self.syncs += 1
        return self.commands


def _page(items: list[Json], query: Query, default_limit: int, *, from_newest: bool = False) -> list[Json]:
    """The part of `items`, which rise by id, that `before`, `after` and `limit` ask for."""
    after, before = int(query.get("after", 0)), int(query.get("before", 1 << 64))
    limit = int(query.get("limit", default_limit))
    within = [item for item in items if after < int(item["id"]) < before]
    return within[-limit:] if "before" in query or (from_newest and "after" not in query) else within[:limit]
