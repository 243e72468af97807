"""Files that people attach to commands, and files sent back."""

from collections.abc import Sequence

import discord
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.files import File
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.message import say


async def read_upload(file: discord.Attachment, limit: int) -> bytes:
    if file.size > limit:
        raise UserError(f"That file is too large: the limit is {limit // 1_000_000} MB.")
    try:
        return await file.read()
    except discord.HTTPException:
        raise UserError("I couldn't download that file from Discord. Attach it again.") from None


async def send_files(ctx: InteractionContext, text: str, files: Sequence[File]) -> None:
    """One to a message, since Discord's size limit covers all of a message's files."""
    for number, file in enumerate(files):
        await ctx.reply(replace(say("" if number else text), files=[file]))
