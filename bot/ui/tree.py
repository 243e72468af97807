"""The command tree."""

from typing import Any

import discord
from discord import app_commands

from bot.errors import UserError
from bot.ui.interactions.context import InteractionContext


class Tree(app_commands.CommandTree[Any]):
    async def on_error(self, interaction: discord.Interaction[Any], error: app_commands.AppCommandError) -> None:
        """Commands catch their own errors, so this is for those that arise before one is reached."""

        async def report(ctx: InteractionContext) -> None:
            if isinstance(error, app_commands.CommandNotFound | app_commands.CommandSignatureMismatch):
                raise UserError("That command has just changed. Restart Discord, and try again.")
            raise error

        if interaction.type is not discord.InteractionType.autocomplete:
            await InteractionContext(interaction).serve(report)
