"""One roll in words: its outcome, its arithmetic and what follows from it. All of it is escaped."""

from msgspec.structs import replace

from bot.game.secrecy import RollView, Sight, View
from bot.rules.check import Role, Throw, sum_text
from bot.rules.resolution import Result
from bot.ui.markdown import escape
from bot.ui.message import BLUE, GOLD, GREEN, GREY, RED

RULINGS = {
    "forfeit": "ruled forfeit",
    "next-worst": "ruled next-worst",
    "reroll": "rolled again",
    "amend": "amended",
    "void": "voided",
}


def look(roll: RollView) -> tuple[str, int]:
    """Its icon and its colour."""
    result = roll.result
    if result is None:
        return ("⏳" if roll.waiting else "➖"), GREY
    if result.grade is None:
        return ("🎲" if result.throws else "🔒"), GREY
    if result.grade.success is None:
        return ("🎲", BLUE) if result.total is not None else ("➖", GREY)
    if not result.grade.success:
        return "❌", RED
    return ("🌟", GOLD) if result.grade.exceptional else ("✅", GREEN)


def outcome(roll: RollView) -> str:
    result = roll.result
    if result is None:
        return "waiting" if roll.waiting else "didn't roll"
    if result.grade is None:
        return "rolled"
    ungraded = result.grade.success is None and result.total is not None
    return _number(result.total) if ungraded else result.grade.name


def arithmetic(result: Result, limit: int, *, with_target: bool = True) -> str:
    """`d20 13 + Reflex 13 = 26 vs 28`, or only the dice for those who see no more."""
    modifiers = [throw for throw in result.throws if throw.role is Role.MODIFIER]
    if not result.opening:
        return "" if result.prelude else escape(" · ".join(t.shown for t in result.throws if t.shown), limit)
    if result.roll_under:
        named = len(modifiers) > 1 or any(throw.name or throw.shown for throw in modifiers)
        save = _number(result.target.total if result.target else 0)
        start, end = (f"{result.opening} vs {sum_text(modifiers) if named else ''}", f" = {save}" if named else save)
        if len(modifiers) == 1 and not modifiers[0].shown:
            start, end = f"{result.opening} vs {sum_text(modifiers)}", ""
    else:
        start = sum_text(modifiers, result.opening)
        end = "" if start.endswith(f" {result.total}") and not modifiers else f" = {_number(result.total)}"
        if result.target and with_target:
            end += f" vs {amount(result.target)}"
    tail = escape(end, limit // 2)
    return escape(start, limit - len(tail)) + tail


def brief(result: Result) -> str:
    """The least that still says what was rolled."""
    if result.total is not None:
        return _number(result.total)
    return " ".join(_number(throw.total) for throw in result.throws if throw.role is Role.MAIN)


def amount(throw: Throw) -> str:
    """`DC 14`, or `attack d20 12 + 9 = 21`."""
    total = _number(throw.total)
    if not throw.shown or throw.shown == f"{throw.dice} {total}":
        return f"{throw.name} {throw.shown or total}".strip()
    return f"{throw.name} {throw.shown} = {total}".strip()


def name(roll: RollView, limit: int) -> str:
    """Shortened in the middle, so that a group's numbers survive."""
    full = f"{roll.name}: {roll.part}" if roll.part else roll.name
    stem, _, number = full.rpartition(" ")
    if not number.isdecimal() or not stem or len(number) > 3:
        return escape(full, limit)
    return f"{escape(stem, max(1, limit - len(number) - 1))} {number}"


def full_text(seen: View, roll: RollView) -> list[str]:
    """The lines of a card that has one roll."""
    result = roll.result
    if result is None:
        return [f"{look(roll)[0]} {outcome(roll).capitalize()}"]
    if roll.sight is Sight.WHO:
        return ["🔒 Rolled out of sight."]
    heading = outcome(roll) if result.grade else arithmetic(result, 200)
    lines = [f"### {look(roll)[0]} {heading}"]
    if result.grade:
        lines += [escape(result.prelude, 400), arithmetic(result, 1_400)]
    if result.damage is not None and seen.damage:
        share = f"{result.share} of " if result.share else ""
        working = f" ({escape(share + amount(seen.damage), 300)})" if share or seen.damage.shown else ""
        lines.append(f"{seen.damage_verb} **{result.damage}** damage{working}")
    lines += [escape(note, 250) for note in result.notes[:2]]
    lines += [f"-# {escape(detail, 150)}" for detail in result.details[:3]]
    return [line for line in (*lines, ruling_line(roll), missed_line(roll)) if line]


def ruling_line(roll: RollView) -> str:
    if not roll.result or not roll.result.ruling or not roll.earlier:
        return ""
    return f"⚖️ {RULINGS[roll.result.ruling].capitalize()} by the GM. At first: {past(roll, roll.earlier[0], 250)}"


def past(roll: RollView, result: Result, limit: int) -> str:
    named = outcome(replace(roll, result=result)) if result.grade else ""
    return ", ".join(part for part in (named, arithmetic(result, limit)) if part)


def missed_line(roll: RollView) -> str:
    if not roll.missed:
        return ""
    names = ", ".join(effect.name for effect in roll.missed.effects if effect.name) or "a recovery"
    would_be = roll.missed.result
    damage = "" if would_be.damage is None else f", {would_be.damage} damage"
    grade = outcome(replace(roll, result=would_be))
    return f"👁️ Hidden, so not counted: {escape(names, 150)}. That would make it **{grade}**{damage}."


def line(seen: View, roll: RollView, detail: int, limit: int) -> str:
    """One roll of a group. Detail 2 has the arithmetic, 1 the total, and 0 leaves the outcome to the icon."""
    result, icon = roll.result, look(roll)[0]
    parts = [outcome(roll)] if detail and not (result and not result.grade and result.throws) else []
    if result:
        own_target = bool(result.target and result.target != seen.target)
        if detail == 2:
            working = arithmetic(result, 300, with_target=own_target)
            parts += [escape(result.prelude, 200), working, *(escape(note, 150) for note in result.notes[:1])]
        elif brief(result) not in parts:
            target = f" vs {_number(result.target.total)}" if detail and own_target and result.target else ""
            parts.append(brief(result) + target)
        if result.ruling:
            parts.append(f"⚖️ {RULINGS[result.ruling]}" if detail else "⚖️")
        if roll.missed:
            parts.append("👁️ a hidden effect would change this" if detail else "👁️")
        if result.damage is not None:
            parts.append(f"**{result.damage}** damage" if detail else f"**{result.damage}**")
    rest = " · ".join(part for part in parts if part)
    if not detail:
        return f"{icon} {name(roll, max(5, limit - len(rest) - 6))} {rest}".rstrip()
    return f"{icon} **{name(roll, 220 if detail == 2 else 60)}** {rest}"


def _number(value: int | None) -> str:
    return str(value).replace("-", "−")
