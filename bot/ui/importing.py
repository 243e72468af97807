"""Importing a file: reading it aside, previewing what was read, and storing it."""

import asyncio
from collections.abc import Iterator
from functools import partial

import discord

from bot.game.characters import sheets, transfer
from bot.game.transfer.reading import CODE_PAGES, Reading, read_file
from bot.rules.ruleset import Ruleset
from bot.text import clip, listing, plural
from bot.ui.interactions import forms, paging, prompts
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.forms import Value
from bot.ui.render.markdown import escape
from bot.ui.render.message import Button, pages, say

_REASONS_SHOWN_FIRST = 5


async def begin(
    ctx: InteractionContext, data: bytes, chosen: Ruleset | None, npcs: bool | None, code_page: str | None = None
) -> None:
    preferred, is_gm = await ctx.read(lambda table: (table.ruleset, table.is_gm))
    rulesets = list(ctx.bot.world.rulesets.values())
    async with ctx.bot.limiter.slow_job(ctx.interaction.user.id):
        reading = await asyncio.to_thread(
            read_file, data, rulesets, chosen=chosen, preferred=preferred, code_page=code_page
        )

    async def store(later: InteractionContext) -> None:
        await later.replace(say(_summary(await later.write(transfer.store, reading.characters, npcs))))

    if not reading.needs_preview:
        return await prompts.attempt(ctx, store)

    async def choose_code_page(later: InteractionContext) -> None:
        names = {f"{CODE_PAGES[name]} ({name})": name for name in reading.code_pages}

        async def submitted(each: InteractionContext, answers: dict[str, Value]) -> None:
            await begin(each, data, chosen, npcs, names[str(answers["code page"])])

        field = forms.choice("code page", "The alphabet that the file was saved in", list(names), required=True)
        await prompts.ask(later, "If the names look wrong", [field], submitted)

    async def loaded(each: InteractionContext) -> Reading:
        return reading

    once = prompts.Once()
    buttons: list[Button] = [
        ctx.later(
            "Import", partial(once.run, handler=partial(prompts.attempt, handler=store)), discord.ButtonStyle.primary
        )
    ]
    buttons += [ctx.later("Code page…", choose_code_page)] if reading.code_pages else []
    preview = pages(
        f"{plural(len(reading.characters), 'character')} to import", _preview(reading, npcs, is_gm, code_page)
    )
    await paging.show(ctx, loaded, lambda _: preview, lambda _: [buttons], in_place=True)


def _preview(reading: Reading, npcs: bool | None, is_gm: bool, code_page: str | None) -> Iterator[str]:
    if reading.code_pages:
        yield f"This file isn't Unicode, so check its names. It was read as {code_page or reading.code_pages[0]}."
    reasons = [f"-# {escape(reason, 400)}" for reason in reading.left_out]
    yield from reasons[:_REASONS_SHOWN_FIRST]
    for each in reading.characters:
        kind = " (NPC)" if transfer.becomes_npc(each, npcs, by_gm=is_gm) else ""
        stats = "; ".join(f"{ruleset.name}: {sheets.stats_text(sheet.stats)}" for ruleset, sheet in each.sheets.items())
        yield f"**{escape(each.name)}**{kind} {escape(stats, 700)}"
    yield from reasons[_REASONS_SHOWN_FIRST:]


def _summary(done: transfer.Imported) -> str:
    lists = {"Created": done.created, "Updated": done.updated, "Already the same": done.unchanged}
    lines = [
        f"{what}: {listing([clip(name, 40) for name in names], most=9)}." for what, names in lists.items() if names
    ]
    lines += [f"Left out, {clip(reason, 150)}" for reason in done.refused[:4]]
    lines += [f"And {len(done.refused) - 4} more were left out."] if len(done.refused) > 4 else []
    lines += ["They are in the party. /character give hands each to their player."] if done.to_give else []
    return "\n".join(lines)
