"""Answers that both a ruleset's commands and the short ones give."""

import asyncio
from collections.abc import Callable
from functools import partial

from bot.game.characters import sheets
from bot.game.context import TableContext
from bot.game.rolls import odds as exact_odds
from bot.game.rolls.request import Request
from bot.game.roster import names
from bot.rules.ruleset import Ruleset
from bot.ui.interactions import paging, prompts
from bot.ui.interactions.context import InteractionContext
from bot.ui.render.message import say
from bot.ui.render.odds_cards import odds_card
from bot.ui.render.sheet_cards import edit_button, sheet_pages


async def odds(ctx: InteractionContext, request: Callable[[TableContext], Request]) -> None:
    async def answer(each: InteractionContext) -> None:
        report = await each.read_at_length(lambda table: exact_odds.report(table, request(table)))
        await each.reply(await asyncio.to_thread(odds_card, report))

    await prompts.attempt(ctx, answer, "Fill in")


async def sheet(
    ctx: InteractionContext, ruleset_of: Callable[[TableContext], Ruleset], stats: str | None, who: str | None
) -> None:
    def work(table: TableContext) -> tuple[Ruleset, int, str]:
        character = names.find(table, who)
        ruleset = ruleset_of(table)
        replaced = sheets.set_stats(table, ruleset, character, stats) if stats else {}
        return ruleset, character.id, sheets.surprises(table, ruleset, character, replaced) if replaced else ""

    ruleset, character_id, warning = await (ctx.write if stats else ctx.read)(work)
    await show_sheet(ctx, ruleset, character_id, after_edit=bool(stats))
    if warning:
        await ctx.reply(say(warning))


async def show_sheet(
    ctx: InteractionContext, ruleset: Ruleset, character_id: int, *, after_edit: bool, in_place: bool = False
) -> None:
    await paging.show(
        ctx,
        lambda each: each.read(sheets.show, ruleset, character_id),
        partial(sheet_pages, ruleset, brief=after_edit),
        lambda _: [[edit_button("Edit", ctx.table_id, ruleset, character_id)]],
        in_place=in_place,
    )
