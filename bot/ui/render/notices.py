"""Draws whatever the outbox holds."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from discord import ButtonStyle
from msgspec.structs import replace

from bot.game.context import World
from bot.game.notices import (
    EffectsChanged,
    EffectView,
    GmChanged,
    HitPointsChanged,
    HpView,
    Invitation,
    Notice,
    Repeated,
    SeedStatus,
    TableChanged,
    Text,
    TimePassed,
)
from bot.game.outbox import Reply
from bot.game.secrecy.views import View
from bot.text import listing, plural
from bot.ui.render import roll_text, table_cards
from bot.ui.render.buttons import mark_down
from bot.ui.render.cards import card_for
from bot.ui.render.lists import effect_lines, hp_line
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import PAGE_SIZE, Button, Card, embed, in_rows, say

_LINES_ON_A_PHONE = 18


def draw(content: View | Notice, world: World) -> Card:
    match content:
        case View():
            return card_for(content, world)
        case Text(text, mentions):
            pings = "".join(f"<@{user_id}> " for user_id in mentions)
            return Card(pings + escape(text, 1_650 - len(pings)), mentions=mentions)
        case GmChanged():
            return table_cards.gm_change_card(content, world.rulesets)
        case TableChanged(title, summary, remark):
            return table_cards.table_card(title, summary, remark)
        case Invitation():
            return table_cards.invitation_card(content)
        case EffectsChanged(title, effects, in_force, remark):
            lines = list(effect_lines(effects, in_force=in_force))
            return _list(title, lines, [Button("All effects", "effects")], last=escape(remark, 400))
        case HitPointsChanged():
            return _hit_points(content)
        case TimePassed():
            return _time_passed(content)
        case SeedStatus():
            return _seed(content)


def draw_reply(reply: Reply, world: World) -> Card:
    card, seen = draw(reply.content, world), reply.content
    if reply.brief:
        card = Card("Posted.", rows=card.rows)
    elif isinstance(seen, View) and not reply.public and not seen.for_gm:  # The table's card has the buttons.
        card = Card(embeds=card.embeds)
    return (
        replace(card, content=f"{say(reply.remark).content}\n{card.content}".strip()[:1_650]) if reply.remark else card
    )


def _list(title: str, lines: Sequence[str], rest: Sequence[Button], *buttons: Button, last: str = "") -> Card:
    """As many lines as fit a phone. If that isn't all, `rest` lead to full lists."""
    kept, length = list[str](), 0
    for line in lines:
        length += size(line) + 1
        if kept and (len(kept) >= _LINES_ON_A_PHONE or length > PAGE_SIZE - size(last)):
            break
        kept.append(line)
    cut = len(lines) - len(kept)
    text = "\n".join(filter(None, (*kept, f"… and {cut} more" if cut else "", last)))
    return Card(embeds=[embed(title, text)], rows=in_rows([*buttons, *(rest if cut else ())], 3))


def _hit_points(change: HitPointsChanged) -> Card:
    working = escape(roll_text.damage_rolled(change.thrown), 300) or "in full"
    is_on_each_line = working.isdecimal() and all(each.taken or str(each.left) == working for each in change.totals)
    last = "\n".join([*[f"Amount: {working}"] * (not is_on_each_line), *_uncounted(change.uncounted)])
    buttons = [mark_down(change.table_id)] if change.offers_down else []
    buttons += _reveal_buttons(change.table_id, change.uncounted)
    rest = [Button("All hit points", "hp", change.table_id)]
    return _list(change.title, [hp_line(each) for each in change.totals], rest, *buttons, last=last)


def _time_passed(time: TimePassed) -> Card:
    buttons = (
        [Button("Next round", "round", time.table_id, time.next_round, ButtonStyle.primary)] if time.next_round else []
    )
    buttons += [mark_down(time.table_id)] if time.offers_down else []
    buttons += _reveal_buttons(time.table_id, time.uncounted)
    lines = list(_events(time))
    if not lines and not time.working:
        return Card(f"⏱️ **{escape(time.title)}**", rows=[buttons])
    rest = [Button("All hit points", "hp", time.table_id)] if time.ticks else []
    rest += [Button("All effects", "effects", time.table_id)]
    return _list(time.title, lines, rest, *buttons, last=escape(time.working, 600))


def _events(time: TimePassed) -> Iterator[str]:
    ordered = sorted(time.ticks, key=lambda tick: (tick.effect, -tick.times))
    last = {tick.on.bearer: tick for tick in ordered}  # A total is what is left after all of them.
    for (effect, times), ticks in groupby(ordered, lambda tick: (tick.effect, tick.times)):
        yield f"🩸 {escape(effect, 100)}{f', {times} rounds' if times > 1 else ''}"
        yield from (hp_line(t.on if last[t.on.bearer] is t else HpView(t.on.bearer, taken=t.on.taken)) for t in ticks)
    repeated: dict[Repeated, list[str]] = {}
    for each in time.repeated:
        repeated.setdefault(replace(each, effect=""), []).append(each.effect)
    for each, effects in repeated.items():
        tries = f", in {each.rolled} saves" if each.rolled > 1 else ""
        fate = "shakes off" if each.succeeded else "doesn't shake off"
        icon = "✅" if each.succeeded else "❌"
        yield f"{icon} **{escape(each.bearer, 60)}** {fate} {escape(listing(effects, most=4), 200)}{tries}"
    ended: dict[EffectView, list[str]] = {}
    for seen in time.ended:
        ended.setdefault(EffectView("", seen.name, hidden=seen.hidden, reminder=seen.reminder), []).append(seen.bearer)
    for seen, bearers in ended.items():
        whom = escape(", ".join(dict.fromkeys(bearers)), 1_500)
        line = f"⌛ {escape(seen.name, 200)} ends for **{whom}**{' · hidden' * seen.hidden}"
        yield f"{line}\n⏰ {escape(seen.reminder, 600)}" if seen.reminder else line
    yield from _uncounted(time.uncounted)


def _uncounted(names: Sequence[str]) -> Iterator[str]:
    if names:
        yield f"👁️ Hidden, so not counted against damage in the open: {escape(', '.join(names), 200)}."


def _reveal_buttons(table_id: int, names: Sequence[str]) -> list[Button]:
    return [Button(f"Reveal {name}"[:40], "uncover", table_id, name[:50]) for name in names[:2]]


def _seed(status: SeedStatus) -> Card:
    lines = [f"**Hash of the current seed**\n`{status.hash}`", f"{plural(status.rolls, 'open roll')} so far."]
    if status.revealed:
        lines.append(f"**The seed before it**\n`{status.revealed}`")
    lines.append("Once a GM uses `/fairness rotate`, `/fairness verify` recomputes the dice that came from it.")
    return Card(embeds=[embed(status.title, "\n".join(lines))])
