"""Keeps Discord's list of commands the same as ours."""

import hashlib
import logging
from functools import partial

import orjson

from bot.errors import StorageError
from bot.store import host_notes
from bot.ui.delivery.members import UNREACHABLE
from bot.ui.interactions.services import Services

_NOTE = "synced commands"

log = logging.getLogger(__name__)


async def sync_if_changed(bot: Services) -> bool:
    """False if it should be tried again. Discord allows few syncs, and the old commands mostly work meanwhile."""
    ours = bot.tree.get_commands()
    payload = orjson.dumps([bot.application_id, *(command.to_dict(bot.tree) for command in ours)])
    digest = hashlib.sha256(payload).hexdigest()
    try:
        if await bot.database.read(partial(host_notes.get, name=_NOTE)) == digest and await _are_there(bot):
            return True
        await bot.tree.sync()
        await bot.database.write(partial(host_notes.put, name=_NOTE, value=digest))
    except (*UNREACHABLE, StorageError) as error:
        log.warning("The commands couldn't be synced, and will be tried again: %s", error)
        return False
    return True


async def _are_there(bot: Services) -> bool:
    """Something else may have used the same token since."""
    return {each.name for each in await bot.tree.fetch_commands()} == {each.name for each in bot.tree.get_commands()}
