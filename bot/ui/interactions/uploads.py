"""Files that people attach to commands."""

import discord

from bot.errors import UserError


async def read_upload(file: discord.Attachment, limit: int) -> bytes:
    if file.size > limit:
        raise UserError(f"That file is too large: the limit is {limit // 1_000_000} MB.")
    try:
        return await file.read()
    except discord.HTTPException:
        raise UserError("I couldn't download that file from Discord. Attach it again.") from None
