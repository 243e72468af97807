"""/fairness"""

from typing import Annotated

import discord

from bot.game.history import fairness
from bot.game.history.exports import LARGEST_FILE
from bot.game.history.fairness import Status
from bot.options import Option
from bot.text import plural
from bot.ui.client import Client
from bot.ui.interactions import replies
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.uploads import read_upload
from bot.ui.render.markdown import escape
from bot.ui.render.message import GREEN, RED, Card, embed


class Fairness(Cog):
    group = ("fairness", "Check that the dice were not tampered with")

    @slash("Publish the hash of the seed that this table's open dice come from")
    async def status(self, ctx: InteractionContext) -> None:
        await replies.announce(ctx, _card("Verifiable dice", await ctx.write(fairness.status)))

    @slash("Reveal the seed, so that its dice can be checked, and start a new one")
    async def rotate(self, ctx: InteractionContext) -> None:
        status = await ctx.write(fairness.rotate)
        await replies.announce(ctx, _card("Seed revealed", status), status.channel_id)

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


def _card(title: str, status: Status) -> Card:
    lines = [f"**Hash of the current seed**\n`{status.hash}`", f"{plural(status.rolls, 'open roll')} so far."]
    if status.revealed:
        lines.append(f"**The seed before it**\n`{status.revealed}`")
    lines.append("Once a GM uses `/fairness rotate`, `/fairness verify` recomputes every die that the channel saw.")
    return Card(embeds=[embed(title, "\n".join(lines))])


async def setup(bot: Client) -> None:
    await bot.add_cog(Fairness(bot))
