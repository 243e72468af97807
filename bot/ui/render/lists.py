"""Rolls, effects and hit points as lists."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from bot.game.context import World
from bot.game.notices import EffectView, HpView
from bot.game.secrecy.views import View
from bot.rules.notation.durations import duration_text
from bot.rules.odds import percent
from bot.text import clip
from bot.ui.render import group_text, roll_text
from bot.ui.render.cards import amendments, card_for, what
from bot.ui.render.group_text import Detail
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import Button, Card, embed, in_rows

_ROLLS_IN_AN_ENTRY = 8
_ENTRY_SIZE = 600  # A page of them, with their headings, is within an embed's 6,000.


def history_page(title: str, entries: Sequence[tuple[View, str | None]], world: World) -> Card:
    """A GM gets a button for each entry's own buttons, and anyone for an entry that had to be cut."""
    page, opens = embed(title, "" if entries else "Nothing yet."), []
    for number, (seen, link) in enumerate(entries, start=1):
        has_button = seen.for_gm or len(seen.rolls) > _ROLLS_IN_AN_ENTRY
        heading = escape(what(seen), 110)
        page.add_field(
            name=f"{number}) {heading}" if has_button else heading, value=_history_entry(seen, link), inline=False
        )
        if has_button:
            opens.append(
                Button(clip(f"{number}) {seen.label or seen.subject or 'Open'}", 18), "open", seen.table_id, seen.code)
            )
    if len(entries) == 1 and entries[0][0].for_gm and len(entries[0][0].rolls) <= _ROLLS_IN_AN_ENTRY:
        return Card(embeds=[page], rows=card_for(entries[0][0], world).rows)
    return Card(embeds=[page], rows=in_rows(opens, 2))


def _history_entry(seen: View, link: str | None) -> str:
    shown, more = seen.rolls[:_ROLLS_IN_AN_ENTRY], len(seen.rolls) - _ROLLS_IN_AN_ENTRY
    target = f"{roll_text.target_line(seen.target, 40)} · " if seen.target else ""
    last = f"{target}<t:{seen.time}:R> · {f'[{seen.code}]({link})' if link else seen.code}"
    if spell := seen.spell:
        state = "waiting for the GM" if seen.is_open else spell.state
        return f"✨ **{escape(spell.caster, 60)}** casts · {state}\n{last}"
    ruled = [clip(line, 90) for line in amendments(seen)[:1]]
    for detail in Detail if len(shown) == 1 else (Detail.TOTAL, Detail.LEAST):
        lines = group_text.lines(seen, shown, detail)
        entry = "\n".join([*lines, *([f"… and {more} more"] if more > 0 else []), *ruled, last])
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


def hp_line(seen: HpView) -> str:
    facts = (
        roll_text.damage_taken(seen.taken, noun=False) if seen.taken else "",
        roll_text.hit_points(seen.left, seen.maximum) if seen.left is not None and seen.maximum else "",
        "💀 down" if seen.down else "💀 dead" * seen.dead,
    )
    # Without a word between them, Goblin 5 and 2 damage would read as one number.
    return f"**{escape(seen.bearer, 60)}** {'takes ' * bool(seen.taken)}{' · '.join(filter(None, facts))}"


def effect_lines(effects: Iterable[EffectView], *, in_force: bool = True) -> Iterator[str]:
    """Under their bearers' names. Those who bear just the same share a heading."""
    bearers: dict[tuple[str, ...], list[str]] = {}
    for bearer, own in groupby(effects, lambda seen: seen.bearer):
        bearers.setdefault(tuple(_effect_line(seen, in_force) for seen in own), []).append(bearer)
    for (first, *rest), names in bearers.items():
        yield f"**{escape(', '.join(names), 1_500)}**\n{first}"
        yield from rest


def _effect_line(effect: EffectView, in_force: bool) -> str:
    against = effect.against and effect.against.replace('"', "")
    defence = effect.defence and effect.defence.capitalize()
    gives = " and ".join(
        filter(None, ("Immune" * effect.immune, effect.bonus and roll_text.signed_bonus(effect.bonus), defence))
    )
    does = (
        effect.note or (f"{gives} against {against}" if gives and against else gives),
        effect.ongoing and roll_text.each_round(effect.ongoing),
        "save ends" * effect.save_ends,
    )
    parts = [
        *([*(escape(each, 400) for each in does if each), _lasts(effect)] if in_force else []),
        "hidden" * effect.hidden,
        f"only as {'a player' if effect.hidden else 'the table'} knows it" * effect.over_unseen,
    ]
    line = " · ".join(filter(None, (f"• {escape(effect.name, 200)}", *parts)))
    return f"{line}\n⏰ {escape(effect.reminder, 600)}" if effect.reminder else line


def _lasts(effect: EffectView) -> str:
    left, after = effect.seconds_left, effect.after_encounter
    if left is not None:
        return f"{duration_text(left, effect.round_seconds)} left" if left > 0 else "**due**"
    if after is None or "encounter" in effect.note:
        return ""
    return (
        f"until {duration_text(after, effect.round_seconds)} after the encounter"
        if after
        else "until the encounter ends"
    )
