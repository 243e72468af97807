"""The card for a save, a group or a call. It is given only a view, so it has nothing to leak."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

import discord

from bot.game.context import World
from bot.game.secrecy.views import Condition, RollView, Spell, View, Visibility
from bot.rules.odds import percent
from bot.rules.plain import PLAIN
from bot.rules.ruleset import Ruleset
from bot.text import versus, with_part
from bot.ui.render import buttons, group_text, roll_text
from bot.ui.render.group_text import Detail
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import BLUE, GREEN, GREY, RED, Card, embed

_DESCRIPTION = 4_096
_GROUP_BUDGET = 4_700  # Of the 6,000 that a message's embeds may hold.
# Past these, a card is too long to read or to fit, so no time is spent on drawing it that way.
_MOST_ROLLS_AT = {Detail.ARITHMETIC: 5, Detail.TOTAL: 110}
_MOST_PINGED = 75
_IS_TYPED = attrgetter("typed")


def card_for(seen: View, world: World) -> Card:
    ruleset = ruleset_of(seen, world)
    if seen.spell:
        embeds = [_spell(seen, seen.spell)]
    elif len(seen.rolls) == 1 and not seen.is_open:
        embeds = [_single(seen, seen.rolls[0], ruleset)]
    else:
        embeds = _group(seen, ruleset)
    if seen.for_gm:
        return Card(embeds=embeds, rows=buttons.for_a_gm(seen, ruleset))
    if not seen.is_open:
        return Card(embeds=embeds, rows=buttons.for_the_table(seen, ruleset))
    pinged = list(dict.fromkeys(roll.owner_id for roll in seen.rolls if roll.waiting and roll.owner_id))[:_MOST_PINGED]
    return Card(
        " ".join(f"<@{owner}>" for owner in pinged), embeds, buttons.for_the_table(seen, ruleset), mentions=pinged
    )


def ruleset_of(seen: View, world: World) -> Ruleset:
    """A card can be drawn without its ruleset, if that is hidden or is no longer loaded."""
    return world.rulesets.get(seen.ruleset or "", PLAIN)


def what(seen: View) -> str:
    """`Reflex save vs Voidroo`, as plain text."""
    return versus(seen.subject or "Hidden roll", seen.label)


def amendments(seen: View) -> list[str]:
    """What a ruling on the whole of it has changed."""
    was = []
    if seen.first_target:
        was.append(roll_text.target_line(seen.first_target, 60))
    if seen.first_damage is not None:
        was.append(
            f"{sum(max(0, each.total) for each in seen.first_damage)} damage" if seen.first_damage else "no damage"
        )
    if seen.first_bonus:
        was.append(escape(f"bonus {seen.first_bonus}", 60))
    lines = [f"⚖️ Amended by the GM. At first: {', '.join(was)}"] if was else []
    if seen.amended_target is not None:
        lines.append(f"⚖️ Target amended by the GM to {seen.amended_target}")
    if seen.carried_target is not None:
        lines.append(f"⚖️ The GM's {seen.carried_target} stands in for the sheet's number")
    return lines


def _spell(seen: View, spell: Spell) -> discord.Embed:
    subject = seen.subject or "Save"
    save = (
        f"{subject.removesuffix(' save')} {spell.target}"
        if spell.target and subject != "Save"
        else spell.target or subject
    )
    damage = f"{spell.damage} damage" if (spell.damage or "").isdecimal() else spell.damage
    lines = [
        escape(" · ".join(filter(None, (save, damage))), 700),
        escape(" · ".join(spell.terms), 400),
        f"Bonus {escape(roll_text.signed_bonus(seen.bonus), 100)}" if seen.bonus else "",
        f"Inflicts {escape(spell.inflicts, 400)}" if spell.inflicts else "",
        f"At {escape(spell.targets, 600)}" if spell.targets else "",
        {"waiting": "⏳ Waiting for the GM.", "resolved": "Resolved by the GM.", "dismissed": "Dismissed."}[
            spell.state
        ],
    ]
    title = f"{spell.caster} casts {seen.label}" if seen.label else f"{spell.caster} calls for a save"
    return embed(title, "\n".join(filter(None, lines)), BLUE if seen.is_open else GREY, seen.code)


def _single(seen: View, roll: RollView, ruleset: Ruleset) -> discord.Embed:
    who = with_part(roll.name, roll.part)
    lines, result = roll_text.full_text(seen, roll), roll.result
    if ruleset.hidden_die and roll.visibility is Visibility.DIE:
        lines.append(f"{ruleset.hidden_die.title}: only the GM knows the outcome.")
    if seen.conditions and not (result and (result.conditions or result.failed)):
        lines += _inflicts(seen, "Would have inflicted", filter(_IS_TYPED, seen.conditions))
    if (seen.first_target or (seen.carried_target, seen.amended_target) != (None, None)) and not roll.earlier:
        lines += amendments(seen)
    chance = f"{percent(result.chance)} chance" if result and result.chance is not None else ""
    title = f"{who} · {what(seen)}" if seen.subject else who
    return embed(title, "\n".join(lines), roll_text.look(roll)[1], _footer(seen, chance, roll.reference))


def _group(seen: View, ruleset: Ruleset) -> list[discord.Embed]:
    facts = [
        roll_text.target_line(seen.target, 120) if seen.target else "",
        f"Bonus {escape(roll_text.signed_bonus(seen.bonus), 60)}" if seen.bonus else "",
        escape(" · ".join(seen.circumstances), 200),
        f"Damage {escape(roll_text.damage_rolled(seen.damage), 200)}" if seen.damage else "",
        *_inflicts(seen, "Inflicts", seen.conditions),
        f"{ruleset.hidden_die.title}: only the GM knows the outcomes."
        if ruleset.hidden_die and any(roll.visibility is Visibility.DIE for roll in seen.rolls)
        else "",
        *amendments(seen),
        f"⏰ The rest are rolled <t:{seen.deadline}:R>" if seen.deadline else "",
    ]
    facts = list(filter(None, facts))
    descriptions = [""]
    for line in (*facts, *[""] * bool(facts), *_lines(seen), "", _tally(seen)):
        if size(descriptions[-1]) + size(line) >= _DESCRIPTION:
            descriptions.append("")
        descriptions[-1] += f"{line}\n"
    title = what(seen) if seen.subject else "The GM calls for a save" if seen.is_call else "Hidden rolls"
    embeds = [embed("" if n else title, text.strip(), _colour(seen)) for n, text in enumerate(descriptions)]
    embeds[-1].set_footer(text=_footer(seen, "", seen.code))
    return embeds


def _inflicts(seen: View, verb: str, conditions: Iterable[Condition]) -> list[str]:
    return [f"{verb} {escape(roll_text.condition_text(each.apart(), seen.round_seconds), 200)}" for each in conditions]


def _lines(seen: View) -> list[str]:
    """With as much detail as fits."""
    count = len(seen.rolls)
    each = _GROUP_BUDGET // count - 1
    for detail in (level for level in Detail if count <= _MOST_ROLLS_AT.get(level, count)):
        lines = group_text.lines(seen, seen.rolls, detail, each)
        if sum(map(size, lines)) + len(lines) <= _GROUP_BUDGET:
            break
    return lines


def _tally(seen: View) -> str:
    counts = Counter(map(_tally_word, seen.rolls))
    order = ("saved", "failed", "rolled", "no save", "no result", "waiting")
    return f"**{' · '.join(f'{counts[word]} {word}' for word in order if counts[word])}**"


def _tally_word(roll: RollView) -> str:
    if roll.waiting:
        return "waiting"
    if roll.result and not roll.result.grade:
        return "rolled"
    grade = roll.result and roll.result.grade
    if grade and grade.success is None and grade.name.lower() == "no save":
        return "no save"
    success = grade and grade.success
    return "no result" if success is None else "saved" if success else "failed"


def _colour(seen: View) -> int:
    words = set(map(_tally_word, seen.rolls))
    if "waiting" in words or {"saved", "failed"} <= words:
        return BLUE
    return GREEN if "saved" in words else RED if "failed" in words else GREY


def _footer(seen: View, chance: str, reference: str) -> str:
    typed = judged = sheet_changed = False
    for roll in seen.rolls:
        if result := roll.result:
            typed |= any(map(_IS_TYPED, result.throws))
            judged |= result.grade is not None and result.grade.success is not None
            sheet_changed |= roll.sheet_changed
    marks = (
        "typed in" * typed,
        "unprompted" * (seen.unprompted and judged),
        "sheet changed" * sheet_changed,
        seen.secrecy * (seen.is_hidden and not seen.shows_one_die),
        "GM's copy" * seen.for_gm,
    )
    return " · ".join(filter(None, (chance, reference, *marks)))
