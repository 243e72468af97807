"""/history"""

import asyncio
from typing import Annotated

import discord

from bot.game import suggestions
from bot.game.files import Format
from bot.game.history import exports, lists
from bot.game.outbox import Reply
from bot.options import Option
from bot.ui.interactions import paging
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.files import send_files
from bot.ui.interactions.services import Services
from bot.ui.render.odds_cards import luck_card

Whose = Annotated[
    str | None, Option("Only this character's. A GM can name an NPC too", lookup=suggestions.anyone, longest=200)
]
Which = Annotated[str | None, Option("Only this ruleset's", lookup=suggestions.rulesets)]


class History(Cog):
    group = discord.app_commands.Group(name="history", description="Look back over this table's rolls")

    @slash("Past rolls, newest first")
    async def list_(self, ctx: InteractionContext, who: Whose = None, ruleset: Which = None) -> None:
        await paging.browse_history(ctx, "History", lists.Query(who, ruleset))

    @on_press("open")
    async def open(self, ctx: InteractionContext, code: str) -> None:
        await ctx.act(lambda table: [Reply(lists.one(table, code))])

    @slash("Successes against those expected, and the faces rolled")
    async def luck(self, ctx: InteractionContext, who: Whose = None, ruleset: Which = None) -> None:
        luck = await ctx.read_at_length(lists.luck, lists.Query(who, ruleset))
        await ctx.reply(await asyncio.to_thread(luck_card, f"Luck: {luck.whose or 'the table'}", luck))

    @slash("Download every roll that you may see")
    async def export(
        self,
        ctx: InteractionContext,
        format: Annotated[Format, Option("JSON can be verified; CSV is for a spreadsheet")] = "json",
        who: Whose = None,
        ruleset: Which = None,
    ) -> None:
        files = await ctx.read_at_length(exports.export, lists.Query(who, ruleset), format)
        await send_files(ctx, "This table's rolls, oldest first.", files)


async def setup(bot: Services) -> None:
    await bot.add_cog(History(bot))
