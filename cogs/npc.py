"""/npc"""

from functools import partial
from typing import Annotated

from bot.game import suggestions
from bot.game.characters import lifecycle as characters
from bot.options import Option
from bot.ui.client import Client
from bot.ui.interactions import paging
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.message import say
from bot.ui.render.sheet_cards import character_pages, sheet_offer
from bot.ui.shared_options import NewName


class Npcs(Cog):
    group = ("npc", "The GM's monsters and bystanders")

    @slash("Add an NPC or a group, or change a group's size")
    async def add(
        self,
        ctx: InteractionContext,
        name: NewName,
        count: Annotated[int | None, Option("How many share the sheet", (1, characters.MAX_GROUP))] = None,
    ) -> None:
        npc, is_new = await ctx.write(characters.add_npc, name, count)
        added = f"Added {npc.name}{f' ×{npc.count}' if npc.count > 1 else ''}. Only GMs see its sheets."
        text = added if is_new else f"{npc.name} now numbers {npc.count}."
        await ctx.reply(sheet_offer(text, self.bot.world, ctx.table_id, npc))

    @slash("This table's NPCs")
    async def list_(self, ctx: InteractionContext) -> None:
        draw = partial(character_pages, "NPCs", empty="None yet. Add one with `/npc add`.")
        await paging.show(ctx, lambda each: each.read(characters.listed, npcs=True), draw)

    @slash("Put an NPC aside; it can be restored")
    async def remove(
        self,
        ctx: InteractionContext,
        name: Annotated[str, Option("The NPC", lookup=suggestions.npcs, longest=200)],
    ) -> None:
        npc = await ctx.write(characters.delete, name, npc=True)
        await ctx.reply(say(f"{npc.name} is removed. /character restore brings it back."))


async def setup(bot: Client) -> None:
    await bot.add_cog(Npcs(bot))
