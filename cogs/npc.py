"""/npc"""

from functools import partial
from typing import Annotated

from bot.game import characters, suggestions
from bot.options import Option
from bot.ui import paging
from bot.ui.client import Client
from bot.ui.commands import Cog, slash
from bot.ui.exchange import Exchange
from bot.ui.message import say
from bot.ui.shared_options import NewName
from bot.ui.sheet_cards import character_pages, sheet_offer


class Npcs(Cog):
    group = ("npc", "The GM's monsters and bystanders")

    @slash("Add an NPC or a group, or change a group's size")
    async def add(
        self,
        exchange: Exchange,
        name: NewName,
        count: Annotated[int | None, Option("How many share the sheet", (1, characters.MAX_GROUP))] = None,
    ) -> None:
        npc, is_new = await exchange.write(characters.add_npc, name, count)
        added = f"Added {npc.name}{f' ×{npc.count}' if npc.count > 1 else ''}. Only GMs see its sheets."
        text = added if is_new else f"{npc.name} now numbers {npc.count}."
        await exchange.reply(sheet_offer(text, self.bot.world, exchange.table_id, npc))

    @slash("This table's NPCs")
    async def list_(self, exchange: Exchange) -> None:
        draw = partial(character_pages, "NPCs", empty="None yet. Add one with `/npc add`.")
        await paging.show(exchange, lambda each: each.read(characters.listed, npcs=True), draw)

    @slash("Put an NPC aside; it can be restored")
    async def remove(
        self, exchange: Exchange, name: Annotated[str, Option("The NPC", lookup=suggestions.npcs, longest=200)]
    ) -> None:
        npc = await exchange.write(characters.delete, name, npc=True)
        await exchange.reply(say(f"{npc.name} is removed. /character restore brings it back."))


async def setup(bot: Client) -> None:
    await bot.add_cog(Npcs(bot))
