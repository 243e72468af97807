"""The card for a save, a group or a call. It is given only a view, so it has nothing to leak."""

from collections import Counter

import discord
from discord import ButtonStyle

from bot.game.context import World
from bot.game.secrecy.views import RollView, Secrecy, View, Visibility
from bot.rules.odds import percent
from bot.rules.plain import PLAIN
from bot.rules.ruleset import Ruleset
from bot.ui.render import roll_text
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import BLUE, GREEN, GREY, RED, Button, Card, embed
from bot.ui.render.roll_text import Detail

_DESCRIPTION = 4_096
_GROUP_BUDGET = 5_000  # Of the 6,000 that a message's embeds may hold.
_DETAILED_UP_TO = 5
_MOST_PINGED = 75
RULING_BUTTONS = {
    "inspect": "Inspect",
    "amend": "Amend",
    "void": "Void",
    "reveal": "Reveal",
    "reroll": "Reroll",
    "forfeit": "Forfeit",
    "next-worst": "Next-worst",
}


def card_for(seen: View, world: World) -> Card:
    ruleset = world.ruleset(seen.ruleset) if seen.ruleset else PLAIN
    alone = len(seen.rolls) == 1 and not seen.is_open
    embeds = [_single(seen, seen.rolls[0], ruleset)] if alone else _group(seen, ruleset)
    if seen.for_gm:
        return Card(embeds=embeds, rows=_gm_buttons(seen, ruleset))
    waiting = list(dict.fromkeys(roll.owner_id for roll in seen.rolls if roll.waiting and roll.owner_id))
    pinged = waiting[:_MOST_PINGED]
    return Card(" ".join(f"<@{owner}>" for owner in pinged), embeds, _table_buttons(seen, ruleset), mentions=pinged)


def what(seen: View) -> str:
    """`Reflex save vs Voidroo`, as plain text."""
    subject = seen.subject or "Hidden roll"
    return f"{subject} vs {seen.label}" if seen.label else subject


def _single(seen: View, roll: RollView, ruleset: Ruleset) -> discord.Embed:
    who = f"{roll.name}: {roll.part}" if roll.part else roll.name
    lines = roll_text.full_text(seen, roll)
    if ruleset.veil and roll.sight is Visibility.DIE:
        lines.append(f"{ruleset.veil.title}: only the GM knows the outcome.")
    title = f"{who} · {what(seen)}" if seen.subject else who
    result = roll.result
    chance = f"{percent(result.chance)} chance" if result and result.chance is not None else ""
    return embed(title, "\n".join(lines), roll_text.look(roll)[1], _footer(seen, chance, roll.reference))


def _group(seen: View, ruleset: Ruleset) -> list[discord.Embed]:
    facts = []
    if seen.target:
        facts.append(roll_text.target_line(seen.target, 200))
    if seen.damage:
        facts.append(f"Damage {escape(roll_text.amount(seen.damage), 200)}")
    if ruleset.veil and not seen.for_gm:
        facts.append(f"{ruleset.veil.title}: only the GM knows the outcomes.")
    lines = [*([*facts, ""] if facts else []), *_lines(seen), "", _tally(seen)]
    descriptions = [""]
    for line in lines:
        if size(descriptions[-1]) + size(line) >= _DESCRIPTION:
            descriptions.append("")
        descriptions[-1] += f"{line}\n"
    title = what(seen) if seen.subject else "The GM calls for a save" if seen.is_call else "Hidden rolls"
    embeds = [embed("" if n else title, text.strip(), _colour(seen)) for n, text in enumerate(descriptions)]
    chances = {roll.result.chance for roll in seen.rolls if roll.result and roll.result.chance is not None}
    spread = " to ".join(dict.fromkeys(map(percent, (min(chances), max(chances))))) if chances else ""
    embeds[-1].set_footer(text=_footer(seen, spread and f"{spread} chance", seen.code))
    return embeds


def _lines(seen: View) -> list[str]:
    """With as much detail as fits."""
    each = _GROUP_BUDGET // len(seen.rolls) - 1
    for detail in Detail if len(seen.rolls) <= _DETAILED_UP_TO else (Detail.TOTAL, Detail.LEAST):
        lines = [roll_text.line(seen, roll, detail, each) for roll in seen.rolls]
        if sum(map(size, lines)) + len(lines) <= _GROUP_BUDGET:
            break
    return lines


def _tally(seen: View) -> str:
    counts = Counter(map(_standing, seen.rolls))
    order = ("saved", "failed", "rolled", "no result", "waiting")
    return f"**{' · '.join(f'{counts[word]} {word}' for word in order if counts[word])}**"


def _standing(roll: RollView) -> str:
    if roll.waiting:
        return "waiting"
    if roll.result and not roll.result.grade:
        return "rolled"
    success = roll.result and roll.result.grade and roll.result.grade.success
    return "no result" if success is None else "saved" if success else "failed"


def _colour(seen: View) -> int:
    standings = set(map(_standing, seen.rolls))
    if "waiting" in standings or {"saved", "failed"} <= standings:
        return BLUE
    return GREEN if "saved" in standings else RED if "failed" in standings else GREY


def _footer(seen: View, chance: str, reference: str) -> str:
    graded = any(roll.result and roll.result.grade and roll.result.grade.success is not None for roll in seen.rolls)
    marks = {
        "typed in": any(throw.typed for roll in seen.rolls if roll.result for throw in roll.result.throws),
        "unprompted": seen.unprompted and graded,
        "sheet changed": any(roll.sheet_changed for roll in seen.rolls if roll.result),
        seen.secrecy.value: seen.secrecy not in (Secrecy.OPEN, Secrecy.DIE_ONLY),
        "GM's copy": seen.for_gm,
    }
    return " · ".join(part for part in (chance, reference, *(mark for mark, on in marks.items() if on)) if part)


def _button(seen: View, label: str, verb: str, style: ButtonStyle = ButtonStyle.secondary) -> Button:
    return Button(label, verb, seen.table_id, seen.code, style)


def _closing_buttons(seen: View) -> list[Button]:
    return [_button(seen, "Roll the rest", "rest"), _button(seen, "Close", "close")]


def _table_buttons(seen: View, ruleset: Ruleset) -> list[list[Button]]:
    rows = []
    if seen.is_open:
        rows = [[_button(seen, "Roll", "roll", ButtonStyle.primary), _button(seen, "Roll with…", "with")]]
        rows.append(_closing_buttons(seen))
    extra = [_button(seen, "GM tools", "tools")] if seen.is_call and not seen.is_open else []
    extra += [_button(seen, s.label, "sequel") for s in ruleset.sequels if s.after == seen.trial and not s.for_failures]
    if ruleset.veil:
        extra.append(Button("What is this?", "explain", argument=ruleset.name))
    return [*rows, extra]


def _gm_buttons(seen: View, ruleset: Ruleset) -> list[list[Button]]:
    is_group = seen.is_call or len(seen.rolls) > 1
    any_failed = "failed" in map(_standing, seen.rolls)
    first = []
    if seen.is_open:
        first = _closing_buttons(seen)
    else:
        if is_group:
            first = [_button(seen, "Again", "again", ButtonStyle.primary)]
            first += [_button(seen, "Again for those who failed", "failed")] if any_failed else []
        sequels = (
            s for s in ruleset.sequels if s.after == seen.trial and ((is_group and any_failed) or not s.for_failures)
        )
        first += [_button(seen, sequel.label, "sequel") for sequel in sequels]
    reference = seen.rolls[0].reference if len(seen.rolls) == 1 else seen.code
    if any(roll.missed for roll in seen.rolls):
        first.append(Button("Reveal and amend", "count", seen.table_id, reference, ButtonStyle.primary))
    has_dice = any(roll.result and roll.result.throws for roll in seen.rolls)
    all_seen = seen.secrecy is Secrecy.OPEN and all(roll.owner_id for roll in seen.rolls)
    applies = dict.fromkeys(("reroll", "forfeit", "next-worst"), has_dice)
    applies["reveal"] = not all_seen and any(roll.result for roll in seen.rolls)
    rulings = [
        Button(label, "rule", seen.table_id, f"{action} {reference}")
        for action, label in RULING_BUTTONS.items()
        if applies.get(action, True)
    ]
    split = 3 + applies["reveal"]
    return [first, rulings[:split], rulings[split:]]
