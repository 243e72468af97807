"""/history"""

import asyncio
from typing import Annotated

from bot.game import exports, history, suggestions
from bot.game.exports import Format
from bot.options import Option
from bot.ui import paging, replies
from bot.ui.client import Client
from bot.ui.commands import Cog, slash
from bot.ui.exchange import Exchange
from bot.ui.odds_cards import luck_card

Whose = Annotated[str | None, Option("Only this character's", lookup=suggestions.anyone, longest=200)]
Which = Annotated[str | None, Option("Only this ruleset's", lookup=suggestions.rulesets)]


class History(Cog):
    group = ("history", "Look back over this table's rolls")

    @slash("Past rolls, newest first")
    async def list_(self, exchange: Exchange, who: Whose = None, ruleset: Which = None) -> None:
        await paging.browse_history(exchange, "History", history.Query(who, ruleset))

    @slash("Successes against those expected, and the faces rolled")
    async def luck(self, exchange: Exchange, who: Whose = None, ruleset: Which = None) -> None:
        luck = await exchange.read_at_length(history.luck, history.Query(who, ruleset))
        await exchange.reply(await asyncio.to_thread(luck_card, f"Luck: {who or 'the table'}", luck))

    @slash("Download every roll that you may see")
    async def export(
        self,
        exchange: Exchange,
        format: Annotated[Format, Option("JSON can be verified; CSV is for a spreadsheet")] = "json",
        who: Whose = None,
        ruleset: Which = None,
    ) -> None:
        files = await exchange.read_at_length(exports.export, history.Query(who, ruleset), format)
        await replies.send_files(exchange, "This table's rolls, oldest first.", files)


async def setup(bot: Client) -> None:
    await bot.add_cog(History(bot))
