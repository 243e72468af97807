"""/npc"""

from functools import partial
from typing import Annotated

from discord import app_commands

from bot.game import suggestions
from bot.game.characters import falling, hp_views, lifecycle, sheets
from bot.game.characters.lifecycle import Character
from bot.game.context import TableContext
from bot.game.roster.naming import MAX_GROUP
from bot.game.tables import settings
from bot.options import Option
from bot.rules.ruleset import Ruleset
from bot.ui import flows
from bot.ui.interactions import paging
from bot.ui.interactions.buttons import on_press
from bot.ui.interactions.commands import Cog, slash
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.services import Services
from bot.ui.interactions.shared_options import NewName, StatsText
from bot.ui.render.message import say
from bot.ui.render.sheet_cards import character_pages, sheet_offer

Which = Annotated[
    str, Option("NPCs, with commas between: Goblin 1-3, Ogre", lookup=suggestions.npc_lists, longest=3_000)
]


class Npcs(Cog):
    group = app_commands.Group(name="npc", description="The GM's monsters and bystanders")

    @slash("Add an NPC or a group, or change a group's size")
    async def add(
        self,
        ctx: InteractionContext,
        name: NewName,
        count: Annotated[int | None, Option("How many share the sheet", (1, MAX_GROUP))] = None,
        stats: StatsText = None,
    ) -> None:
        def work(table: TableContext) -> tuple[Character, bool, list[Ruleset], str]:
            npc, is_new = lifecycle.add_npc(table, name, count, may_exist=bool(stats))
            rulesets = [settings.ruleset_in_play(table)] if stats else table.rulesets
            replaced = sheets.set_stats(table, rulesets[0], npc, stats) if stats else {}
            had = f"{npc.name} was here already, and had {sheets.stats_text(replaced)}. " if replaced else ""
            return npc, is_new, rulesets, "" if is_new else had + hp_views.wounds_of(table, npc)

        npc, is_new, rulesets, warning = await ctx.write(work)
        if stats:
            await flows.show_sheet(ctx, rulesets[0], npc.id, after_edit=True)
        else:
            added = f"Added {npc.name}{f' ×{npc.count}' if npc.count > 1 else ''}. Only GMs see its sheets."
            text = added if is_new else f"{npc.name} now numbers {npc.count}."
            await ctx.reply(sheet_offer(text, rulesets, ctx.table_id, npc))
        if warning:
            await ctx.reply(say(warning))

    @slash("This table's NPCs")
    async def list_(self, ctx: InteractionContext) -> None:
        draw = partial(character_pages, "NPCs", empty="None yet. Add one with `/npc add`.")
        await paging.show(ctx, lambda each: each.read(lifecycle.listed, npcs=True), draw)

    @slash("Fell NPCs, so that they make no more saves")
    async def down(self, ctx: InteractionContext, who: Which) -> None:
        await ctx.act(falling.fell, who)

    @on_press("fell")
    async def fell_those_at_zero(self, ctx: InteractionContext, _: str) -> None:
        await ctx.act(falling.fell, None)

    @slash("Raise NPCs, with all their hit points")
    async def revive(self, ctx: InteractionContext, who: Which) -> None:
        await ctx.act(falling.revive, who)

    @slash("Put an NPC aside; it can be restored")
    async def remove(
        self, ctx: InteractionContext, name: Annotated[str, Option("The NPC", lookup=suggestions.npcs, longest=200)]
    ) -> None:
        npc = await ctx.write(lifecycle.delete, name, npc=True)
        await ctx.reply(say(f"{npc.name} is removed. /character restore brings it back."))


async def setup(bot: Services) -> None:
    await bot.add_cog(Npcs(bot))
