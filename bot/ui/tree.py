"""The command tree."""

from typing import Any

import discord
from discord import app_commands

from bot.errors import UserError
from bot.ui.exchange import Exchange


class Tree(app_commands.CommandTree[Any]):
    async def interaction_check(self, interaction: discord.Interaction[Any]) -> bool:
        """Run a command here, and stop the tree, if no option needs converting to a user, role or file.

        Converting every option that it has, given or not, is 6% of what a save costs.
        """
        data: Any = interaction.data
        if interaction.type is not discord.InteractionType.application_command or data.get("resolved"):
            return True
        command = interaction.command
        if not isinstance(command, app_commands.Command):
            return True
        options = (data["options"][0] if command.parent else data).get("options", ())
        values = {option["name"]: option["value"] for option in options}
        if not command.extras["required"] <= values.keys() <= command.extras["options"]:
            return True  # Sent from before a change to the command, which the tree reports.
        callback: Any = command.callback
        await callback(interaction, **values)
        return False

    async def on_error(self, interaction: discord.Interaction[Any], error: app_commands.AppCommandError) -> None:
        """Commands catch their own errors, so this is for those that arise before one is reached."""

        async def report(exchange: Exchange) -> None:
            if isinstance(error, app_commands.CommandNotFound | app_commands.CommandSignatureMismatch):
                raise UserError("That command has just changed. Restart Discord, and try again.")
            raise error

        if interaction.type is not discord.InteractionType.autocomplete:
            await Exchange(interaction).serve(report)
