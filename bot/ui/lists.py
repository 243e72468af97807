"""Rolls and effects as lists."""

from bot.game.effects import EffectView
from bot.game.secrecy import View
from bot.rules.effects import duration_text
from bot.rules.odds import percent
from bot.ui import roll_text
from bot.ui.cards import what
from bot.ui.markdown import escape

_ROLLS_IN_AN_ENTRY = 6


def history_entry(seen: View, limit: int) -> str:
    """A heading and a line for each roll, as far as `limit` allows."""
    heading = f"-# {escape(what(seen), 90)} · <t:{seen.time}:R> · {seen.code}"
    for detail, shown in ((2, 1), (1, _ROLLS_IN_AN_ENTRY), (0, _ROLLS_IN_AN_ENTRY)):
        lines = [roll_text.line(seen, roll, detail, 35) for roll in seen.rolls[:shown]]
        more = [f"… and {len(seen.rolls) - shown} more"] if len(seen.rolls) > shown else []
        entry = "\n".join([heading, *lines, *more])
        if len(entry) <= limit and (detail < 2 or not more):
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


def effect_line(seen: EffectView, *, timing: bool = True) -> str:
    effect = seen.effect
    against = "" if not effect.against or effect.against.startswith("@") else f" against {effect.against}"
    does = effect.note
    if not does and (effect.immune or effect.bonus):
        bonus = effect.bonus or ""
        does = ("Immune" if effect.immune else bonus if bonus[0] in "+-−" else f"+{bonus}") + against
    parts = [escape(does, 400), _lasts(seen) if timing else "", "hidden" if effect.hidden else ""]
    line = f"**{escape(seen.bearer, 110)}**: {escape(effect.name, 200)}"
    line = " · ".join(part for part in (line, *parts) if part)
    return f"{line}\n⏰ {escape(effect.reminder, 600)}" if effect.reminder else line


def _lasts(seen: EffectView) -> str:
    after = seen.effect.after_encounter
    if seen.seconds_left is not None:
        return f"{duration_text(seen.seconds_left)} left" if seen.seconds_left > 0 else "**due**"
    if after is None or "encounter" in seen.effect.note:
        return ""
    return f"until {duration_text(after)} after the encounter" if after else "until the encounter ends"
