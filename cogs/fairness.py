"""/fairness"""

from typing import Annotated

import discord

from bot.game.history import fairness
from bot.game.history.exports import LARGEST_FILE
from bot.options import Option
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.files import read_upload
from bot.ui.interactions.services import Services
from bot.ui.render.markdown import escape
from bot.ui.render.message import GREEN, RED, Card, embed


class Fairness(Cog):
    group = discord.app_commands.Group(name="fairness", description="Check that the dice were not tampered with")

    @slash("Publish the hash of the seed that this table's open dice come from")
    async def status(self, ctx: InteractionContext) -> None:
        await ctx.act(fairness.status)

    @slash("Reveal the seed, so that its dice can be checked, and start a new one")
    async def rotate(self, ctx: InteractionContext) -> None:
        await ctx.act(fairness.rotate)

    @slash("Recompute the dice whose seeds have been revealed")
    async def verify(
        self,
        ctx: InteractionContext,
        file: Annotated[discord.Attachment | None, Option("A JSON export; the table's history if left out")] = None,
    ) -> None:
        data = await read_upload(file, LARGEST_FILE + 1_000_000) if file else None
        verification = await ctx.read_at_length(fairness.verify_table, data)
        await ctx.reply(
            Card(embeds=[embed("Verification", escape(str(verification)), RED if verification.wrong else GREEN)])
        )


async def setup(bot: Services) -> None:
    await bot.add_cog(Fairness(bot))
