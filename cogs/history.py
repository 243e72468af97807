"""/history"""

import asyncio
from typing import Annotated

from bot.game import suggestions
from bot.game.history import exports
from bot.game.history import lists as history
from bot.game.history.exports import Format
from bot.options import Option
from bot.ui.client import Client
from bot.ui.interactions import paging, replies
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.odds_cards import luck_card

Whose = Annotated[str | None, Option("Only this character's", lookup=suggestions.anyone, longest=200)]
Which = Annotated[str | None, Option("Only this ruleset's", lookup=suggestions.rulesets)]


class History(Cog):
    group = ("history", "Look back over this table's rolls")

    @slash("Past rolls, newest first")
    async def list_(self, ctx: InteractionContext, who: Whose = None, ruleset: Which = None) -> None:
        await paging.browse_history(ctx, "History", history.Query(who, ruleset))

    @slash("Successes against those expected, and the faces rolled")
    async def luck(self, ctx: InteractionContext, who: Whose = None, ruleset: Which = None) -> None:
        luck = await ctx.read_at_length(history.luck, history.Query(who, ruleset))
        await ctx.reply(await asyncio.to_thread(luck_card, f"Luck: {who or 'the table'}", luck))

    @slash("Download every roll that you may see")
    async def export(
        self,
        ctx: InteractionContext,
        format: Annotated[Format, Option("JSON can be verified; CSV is for a spreadsheet")] = "json",
        who: Whose = None,
        ruleset: Which = None,
    ) -> None:
        files = await ctx.read_at_length(exports.export, history.Query(who, ruleset), format)
        await replies.send_files(ctx, "This table's rolls, oldest first.", files)


async def setup(bot: Client) -> None:
    await bot.add_cog(History(bot))
