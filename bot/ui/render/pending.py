"""/pending: one call to a page, with its buttons, under a summary of them all."""

from msgspec.structs import replace

from bot.game.calls.pending import Pending
from bot.game.context import World
from bot.game.secrecy.views import View
from bot.text import clip, listing
from bot.ui.render.cards import card_for, what
from bot.ui.render.markdown import escape
from bot.ui.render.message import Card

_SUMMARISED = 9


def pending_pages(pending: Pending, world: World) -> list[Card]:
    summary, pages = [_holding_up(seen) for seen, _ in pending.entries], []
    for place, (seen, link) in enumerate(pending.entries):
        lines = [f"• {line}" for line in summary]
        lines[place] = f"▸ {summary[place]}" + (f" · [card]({link})" if link else "")
        first = max(0, min(place - _SUMMARISED // 2, len(lines) - _SUMMARISED))
        last = [f"-# {place + 1} of {len(lines)}"] if len(lines) > _SUMMARISED else []
        last += ["-# Older calls are listed once these are over."] if pending.has_older else []
        card = card_for(seen, world)
        rows = card.rows if seen.for_gm else card.rows[:1]  # A call's second row is the GM's.
        content = "\n".join([*lines[first : first + _SUMMARISED], *last])
        pages.append(replace(card, content=content, rows=rows, mentions=()))
    return pages or [Card("Nothing is waiting.")]


def _holding_up(seen: View) -> str:
    names = listing(list(dict.fromkeys(clip(roll.name, 20) for roll in seen.rolls if roll.waiting)), most=4)
    if names:
        return escape(f"{clip(what(seen), 40)}: waiting for {names}", 140)
    caster, spell = (seen.spell.caster, seen.label) if seen.spell else (seen.rolls[0].name, seen.subject)
    return escape(f"{clip(caster, 20)} · {clip(spell or what(seen), 40)}: waiting for the GM", 140)
