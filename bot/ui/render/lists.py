"""Rolls and effects as lists."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import discord

from bot.game.effects.by_hand import EffectView
from bot.game.secrecy.views import View
from bot.rules.effects import duration_text
from bot.rules.odds import percent
from bot.ui.render import roll_text
from bot.ui.render.cards import what
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import embed
from bot.ui.render.roll_text import Detail

_ROLLS_IN_AN_ENTRY = 8
_ENTRY_SIZE = 600  # A page of them, with their headings, is within an embed's 6,000.


def history_page(title: str, views: list[View]) -> discord.Embed:
    page = embed(title, "" if views else "Nothing yet.")
    for seen in views:
        page.add_field(name=escape(what(seen), 120), value=_history_entry(seen), inline=False)
    return page


def _history_entry(seen: View) -> str:
    shown, more = seen.rolls[:_ROLLS_IN_AN_ENTRY], len(seen.rolls) - _ROLLS_IN_AN_ENTRY
    target = f"{roll_text.target_line(seen.target, 40)} · " if seen.target else ""
    last = f"{target}<t:{seen.time}:R> · {seen.code}"
    for detail in Detail if len(shown) == 1 else (Detail.TOTAL, Detail.LEAST):
        lines = [roll_text.line(seen, roll, detail) for roll in shown]
        entry = "\n".join([*lines, *([f"… and {more} more"] if more > 0 else []), last])
        if size(entry) <= _ENTRY_SIZE:
            break
    return entry


def inspection(seen: View) -> list[str]:
    """Everything about each roll, with every result that a ruling replaced."""
    blocks = []
    for roll in seen.rolls:
        lines = [line.removeprefix("### ") for line in roll_text.full_text(seen, roll) if not line.startswith("⚖")]
        result = roll.result
        chance = f" · {percent(result.chance)} chance" if result and result.chance is not None else ""
        blocks.append("\n".join([f"**{roll_text.name(roll, 120)}** · {roll.reference}{chance}", *lines]))
        later = [*roll.earlier[1:], result]
        for earlier, ruled in zip(roll.earlier, later, strict=False):
            ruling = roll_text.RULINGS.get((ruled and ruled.ruling) or "", "changed")
            blocks.append(f"⚖️ Before it was {ruling}: {roll_text.past(roll, earlier, 300)}")
        blocks.append("")
    return blocks


def effect_lines(effects: Iterable[EffectView], *, in_force: bool = True) -> Iterator[str]:
    """Under their bearers' names. Those who bear just the same share a heading."""
    bearers: dict[tuple[str, ...], list[str]] = {}
    for bearer, own in groupby(effects, lambda seen: seen.bearer):
        bearers.setdefault(tuple(_effect_line(seen, in_force) for seen in own), []).append(bearer)
    for (first, *rest), names in bearers.items():
        yield f"**{escape(', '.join(names), 1_500)}**\n{first}"
        yield from rest


def _effect_line(seen: EffectView, in_force: bool) -> str:
    effect = seen.effect
    against = "" if not effect.against or effect.against.startswith("@") else f" against {effect.against}"
    does = effect.note
    if not does and (effect.immune or effect.bonus):
        bonus = effect.bonus or ""
        does = ("Immune" if effect.immune else bonus if bonus[0] in "+-−" else f"+{bonus}") + against
    parts = [*([escape(does, 400), _lasts(seen)] if in_force else []), "hidden" if effect.hidden else ""]
    line = " · ".join(filter(None, (f"• {escape(effect.name, 200)}", *parts)))
    return f"{line}\n⏰ {escape(effect.reminder, 600)}" if effect.reminder else line


def _lasts(seen: EffectView) -> str:
    after = seen.effect.after_encounter
    if seen.seconds_left is not None:
        return f"{duration_text(seen.seconds_left)} left" if seen.seconds_left > 0 else "**due**"
    if after is None or "encounter" in seen.effect.note:
        return ""
    return f"until {duration_text(after)} after the encounter" if after else "until the encounter ends"
