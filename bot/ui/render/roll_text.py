"""One roll in words: its outcome, its arithmetic and what follows from it. All of it is escaped."""

from enum import Enum, auto

from msgspec.structs import replace

from bot.game.secrecy.views import RollView, View, Visibility
from bot.rules.check import Purpose, Throw, sum_text
from bot.rules.resolution import Result
from bot.ui.render.markdown import escape, size
from bot.ui.render.message import BLUE, GOLD, GREEN, GREY, RED

RULINGS = {
    "forfeit": "ruled forfeit",
    "next-worst": "ruled next-worst",
    "reroll": "rolled again",
    "amend": "amended",
    "void": "voided",
}


class Detail(Enum):
    ARITHMETIC = auto()
    TOTAL = auto()
    LEAST = auto()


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
    modifiers = [throw for throw in result.throws if throw.role is Purpose.MODIFIER]
    if not result.opening:
        return "" if result.prelude else escape(" · ".join(t.shown for t in result.throws if t.shown), limit)
    if result.total is None:  # Dice were thrown, but the outcome didn't depend on them.
        return escape(result.opening, limit)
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
    """`🎲13→26`: the main dice, and the total if it is another number."""
    dice = [throw.total for throw in result.throws if throw.role is Purpose.MAIN]
    total = [] if result.total is None or result.total in dice else [result.total]
    return "🎲" * bool(dice) + "→".join(map(_number, (*dice, *total)))


def amount(throw: Throw) -> str:
    """`DC 14`, or `attack d20 12 + 9 = 21`."""
    total = _number(throw.total)
    if not throw.shown or throw.shown == f"{throw.dice} {total}":
        return f"{throw.name} {throw.shown or total}".strip()
    return f"{throw.name} {throw.shown} = {total}".strip()


def target_line(target: Throw, limit: int) -> str:
    text = amount(target) if target.name else f"difficulty {amount(target)}"
    return escape(text[0].upper() + text[1:], limit)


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
    if roll.sight is Visibility.WHO:
        return ["🔒 Rolled out of sight."]
    heading = outcome(roll) if result.grade else arithmetic(result, 200)
    lines = [f"### {look(roll)[0]} {heading}"]
    if result.grade:
        lines += [escape(result.prelude, 400), arithmetic(result, 1_400)]
    if result.damage is not None and seen.damage:
        share = f"{result.share} of {seen.damage.total}" if result.share else ""
        working = ": ".join(part for part in (share, seen.damage.shown) if part)
        lines.append(f"{seen.damage_verb} **{result.damage}** damage{f' · {escape(working, 300)}' if working else ''}")
    lines += [escape(note, 250) for note in result.notes[:2]]
    lines += [escape(detail, 150) for detail in result.details[:3]]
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


def line(seen: View, roll: RollView, detail: Detail, limit: int = 35) -> str:
    """One roll of a group. `limit` is kept to only at the least detail."""
    result, icon = roll.result, look(roll)[0]
    if detail is Detail.LEAST:
        facts = _least(result) if result else ""
        return f"{icon} {name(roll, max(5, limit - size(facts) - 4))} {facts}".rstrip()
    parts = [] if result and result.throws and not result.grade else [outcome(roll)]
    if result:
        own_target = result.target if result.target != seen.target else None
        if detail is Detail.ARITHMETIC:
            parts += [escape(result.prelude, 200), arithmetic(result, 300, with_target=bool(own_target))]
            parts += [escape(note, 150) for note in result.notes[:1]]
        else:
            parts.append(brief(result) + (f" vs {_number(own_target.total)}" if own_target else ""))
            parts.append(escape(f"with {', '.join(result.counted)}", 60) if result.counted else "")
            parts += [escape(note.split(":")[0].rstrip("."), 40) for note in result.notes[:1]]
        parts += [escape(text.split(":")[0], 40) for text in result.details if ":" in text]
        parts.append(f"⚖️ {RULINGS[result.ruling]}" if result.ruling else "")
        parts.append("👁️ a hidden effect would change this" if roll.missed else "")
        parts.append("" if result.damage is None else f"**{result.damage}** damage")
    return f"{icon} **{name(roll, 220 if detail is Detail.ARITHMETIC else 60)}** {' · '.join(filter(None, parts))}"


def _least(result: Result) -> str:
    """The icon has to stand for the outcome."""
    rolled = brief(result).split("→")[-1].removeprefix("🎲")
    return " · ".join(
        filter(None, (rolled + "⚖️" * bool(result.ruling), "" if result.damage is None else f"**{result.damage}**"))
    )


def _number(value: int | None) -> str:
    return str(value).replace("-", "−")
