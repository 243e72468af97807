"""Importing a file: reading it aside, previewing what was read, and storing it."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

import discord
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.characters import sheets, transfer
from bot.game.roster.naming import MAX_NAME
from bot.game.transfer.reading import CODE_PAGES, Reading, read_file
from bot.game.transfer.records import MAX_FILE, Incoming
from bot.options import Field
from bot.rules.ruleset import Ruleset
from bot.text import clip, listing, plural
from bot.ui.interactions import forms, paging, prompts
from bot.ui.interactions.context import InteractionContext
from bot.ui.interactions.files import read_upload
from bot.ui.interactions.forms import Value
from bot.ui.render.markdown import escape
from bot.ui.render.message import Button, pages, say

_REASONS_SHOWN_FIRST = 5
_CODE_PAGES_WITH_BUTTONS = 2
_NPCS, _LEAVE_OUT = "NPCs", "leave out"


async def begin(ctx: InteractionContext, file: discord.Attachment, chosen: Ruleset | None, npcs: bool | None) -> None:
    name = PurePath(file.filename).stem.replace("_", " ")[:MAX_NAME]  # Discord makes underscores of its spaces.
    await _Import(await read_upload(file, MAX_FILE), name, chosen, npcs).show(ctx)


@dataclass(frozen=True)
class _Import:
    """One file, which may be previewed in several code pages and is stored once."""

    data: bytes
    name: str
    chosen: Ruleset | None
    npcs: bool | None
    once: prompts.Once = field(default_factory=prompts.Once)

    async def show(self, ctx: InteractionContext, code_page: str = next(iter(CODE_PAGES))) -> None:
        self.once.check()
        preferred = await ctx.read(lambda table: table.ruleset)
        rulesets = list(ctx.bot.world.rulesets.values())
        async with ctx.bot.limiter.slow_job(ctx.interaction.user.id):
            reading = await asyncio.to_thread(
                read_file,
                self.data,
                rulesets,
                chosen=self.chosen,
                preferred=preferred,
                code_page=code_page,
                name=self.name,
            )
        if not reading.needs_preview:
            return await self._store(ctx, reading)
        await self._preview(ctx, reading, code_page)

    async def _preview(self, ctx: InteractionContext, reading: Reading, code_page: str) -> None:
        self.once.check()
        forecast = await ctx.read(transfer.foresee, reading.characters, self.npcs)
        lines = chain(_about_code_page(reading, code_page), _forecast_lines(reading, forecast, self.npcs))
        preview = await asyncio.to_thread(pages, f"{plural(len(forecast.accepted), 'character')} to import", lines)

        async def loaded(_: InteractionContext) -> list[discord.Embed]:
            return preview

        store = partial(self.once.run, handler=partial(self._store, reading=reading, foreseen=forecast))
        rows = [[ctx.later("Import", store, discord.ButtonStyle.primary)]]
        if _can_be_listed(forecast) and (fields := self._choices(forecast)):
            chosen = partial(self._choose, reading=reading, forecast=forecast, code_page=code_page)
            npcs = [each.name for each, exists in forecast.accepted if each.is_monster and not exists]
            ask = partial(prompts.ask, title="Import", fields=fields, submitted=chosen, filled={_NPCS: npcs})
            rows[0].append(ctx.later("Choose…", ask))
        rows += [self._other_code_pages(ctx, code_page)] if reading.code_pages else []
        await paging.show(ctx, loaded, list, lambda _: rows, in_place=True)

    def _choices(self, forecast: transfer.Forecast) -> list[Field]:
        names = [each.name for each, _ in forecast.accepted]
        new = [each.name for each, exists in forecast.accepted if not exists]
        npcs = forms.choice(_NPCS, "Their sheets and hit points are yours alone", new, many=True)
        left_out = forms.choice(_LEAVE_OUT, "These aren't imported", names, many=True)
        return [npcs] * bool(new and forecast.by_gm and self.npcs is None) + [left_out] * (len(names) > 1)

    async def _choose(
        self,
        ctx: InteractionContext,
        answers: dict[str, Any],
        reading: Reading,
        forecast: transfer.Forecast,
        code_page: str,
    ) -> None:
        npcs, left_out = answers.get(_NPCS, ()), answers.get(_LEAVE_OUT, ())
        asked = {name for field in self._choices(forecast) if field.name == _NPCS for name in field.choices}

        def as_chosen(each: Incoming) -> Incoming:
            is_npc = each.name in npcs
            return replace(each, is_monster=is_npc, npc_count=each.npc_count if is_npc else None, may_be_a_foe=False)

        kept = [as_chosen(e) if e.name in asked else e for e in reading.characters if e.name not in left_out]
        if len(left_out) == len(forecast.accepted):
            raise UserError("That leaves nobody to import.")
        await self._preview(ctx, replace(reading, characters=kept), code_page)

    async def _store(
        self, ctx: InteractionContext, reading: Reading, foreseen: transfer.Forecast | None = None
    ) -> None:
        async def store(each: InteractionContext) -> None:
            done = await each.write(transfer.store, reading.characters, self.npcs, foreseen)
            await each.replace(say(_summary(done)))

        ctx.replaces_prompt = ctx.responder.pressed_in_private  # So that a question leaves no spent preview behind.
        try:
            await prompts.attempt(ctx, store)
        finally:
            ctx.replaces_prompt = False

    def _other_code_pages(self, ctx: InteractionContext, current: str) -> list[Button]:
        names = {f"{alphabet} ({name})": name for name, alphabet in CODE_PAGES.items() if name != current}

        async def submitted(later: InteractionContext, answers: dict[str, Value]) -> None:
            await self.show(later, names[str(answers["code page"])])

        box = forms.choice("code page", "The alphabet that the file was saved in", list(names), required=True)
        usual = islice(names.items(), _CODE_PAGES_WITH_BUTTONS)
        return [
            *(ctx.later(label, partial(self.show, code_page=name)) for label, name in usual),
            ctx.later("Other code page…", partial(prompts.ask, title="Code page", fields=[box], submitted=submitted)),
        ]


def _about_code_page(reading: Reading, code_page: str) -> Iterator[str]:
    if reading.code_pages:
        yield f"This file isn't Unicode, so I read it as {code_page}. If a name looks wrong, choose another code page."
        if doubtful := [each.name for each in reading.characters if not each.name.isascii()]:
            yield f"Check: {escape(listing(doubtful, most=10), 600)}."


def _can_be_listed(forecast: transfer.Forecast) -> bool:
    return len({each.name for each, _ in forecast.accepted}) == len(forecast.accepted) <= forms.MOST_CHOICES


def _forecast_lines(reading: Reading, forecast: transfer.Forecast, npcs: bool | None) -> Iterator[str]:
    reasons = [f"• {escape(reason, 400)}" for reason in (*forecast.refused, *reading.left_out)]
    yield from reasons[:_REASONS_SHOWN_FIRST]
    new = (each for each, is_update in forecast.accepted if not is_update)
    if forecast.by_gm and npcs is None and not all(transfer.becomes_npc(each, npcs, by_gm=True) for each in new):
        how = "press **Choose…**" if _can_be_listed(forecast) else "import with `npcs:True`"
        yield f"Those not marked NPC are players' characters, whose hit points the table sees. For foes, {how}."
    for each, is_update in forecast.accepted:
        count = f" ×{each.npc_count}" if (each.npc_count or 1) > 1 else ""
        kind = f" (NPC{count})" if transfer.becomes_npc(each, npcs, by_gm=forecast.by_gm) else ""
        stats = "; ".join(f"{ruleset.name}: {sheets.stats_text(sheet.stats)}" for ruleset, sheet in each.sheets.items())
        cleared = [name for names in each.cleared.values() for name in names] if is_update else []
        stats += f"; none for {listing(cleared)}" if cleared else ""
        yield f"**{escape(each.name)}**{kind}{' (update)' if is_update else ''} {escape(stats, 700)}"
    yield from reasons[_REASONS_SHOWN_FIRST:]


def _summary(done: transfer.Imported) -> str:
    lists = {"Created": done.created, "Updated": done.updated, "Already the same": done.unchanged}
    lines = [
        f"{what}: {listing([clip(name, 40) for name in names], most=9)}." for what, names in lists.items() if names
    ]
    lines += [f"Left out, {clip(reason, 150)}" for reason in done.refused[:4]]
    lines += [f"And {len(done.refused) - 4} more were left out."] if len(done.refused) > 4 else []
    if party := listing([clip(name, 20) for name in done.to_give], most=4):
        lines.append(f"Now in the party: {party}. /character give hands a character to its player.")
    if done.some_are_benched:
        lines.append("Saves are for your active character. /character use picks another.")
    return "\n".join(lines)
