"""A shorter way to answer interactions, which takes a tenth off what a save costs."""

import asyncio
from typing import Any

import aiohttp
import orjson
import yarl
from discord import HTTPException
from discord.http import MultipartParameters, Route, json_or_text
from discord.webhook.async_ import AsyncWebhookAdapter, async_context

_JSON = {"Content-Type": "application/json"}
_TIMEOUT = aiohttp.ClientTimeout(total=60)


class LeanAdapter(AsyncWebhookAdapter):
    """An interaction is answered once, so the first try needs no rate-limit lock, and of Discord's reply
    only the message's id is wanted. A 429 or a 5xx is tried again by discord.py, in its own way."""

    async def create_interaction_response(
        self,
        interaction_id: int,
        token: str,
        *,
        session: aiohttp.ClientSession,
        params: MultipartParameters,
        **proxy: Any,
    ) -> Any:
        if not params.files:
            url = yarl.URL(f"{Route.BASE}/interactions/{interaction_id}/{token}/callback?with_response=1", encoded=True)
            body = orjson.dumps(params.payload)
            async with session.post(url, data=body, headers=_JSON, timeout=_TIMEOUT) as response:
                if response.status == 200:
                    return {"interaction": orjson.loads(await response.read())["interaction"]}
                if 400 <= response.status < 500 and response.status != 429:
                    raise HTTPException(response, await json_or_text(response))
                await asyncio.sleep(min(3, float(response.headers.get("Retry-After", 0))))
        return await super().create_interaction_response(interaction_id, token, session=session, params=params, **proxy)


def install() -> None:
    """For the current task, and every task that it goes on to start."""
    async_context.set(LeanAdapter())  # type: ignore[no-untyped-call]
