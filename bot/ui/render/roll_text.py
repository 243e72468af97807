"""One roll in words: its outcome, its arithmetic and what follows from it. All of it is escaped."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.game.secrecy.views import Condition, RollView, View, Visibility
from bot.rules.check import Purpose, Throw, sum_text
from bot.rules.damage import Taken
from bot.rules.notation.durations import duration_text
from bot.rules.resolution import Result
from bot.text import listing, with_part
from bot.ui.render.markdown import escape
from bot.ui.render.message import BLUE, GOLD, GREEN, GREY, RED

RULINGS = {
    "forfeit": "ruled forfeit",
    "next-worst": "ruled next-worst",
    "reroll": "rolled again",
    "amend": "amended",
    "void": "voided",
    "succeed": "ruled a success",
    "restore": "restored",
}
_REASONS = {"resistant": "resists", "vulnerable": "vulnerable", "immune": "immune", "evasion": "evasion"}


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
        return "waiting" if roll.waiting else "Void" if roll.voided_unrolled else "didn't roll"
    if result.grade is None:
        return "rolled"
    ungraded = result.grade.success is None and result.total is not None
    return number(result.total) if ungraded else result.grade.name


def arithmetic(result: Result, limit: int, *, with_target: bool = True) -> str:
    """`d20 13 + Reflex 13 = 26 vs 28`, or only the dice for those who see no more."""
    modifiers = [throw for throw in result.throws if throw.purpose is Purpose.MODIFIER]
    if not result.opening:
        return "" if result.prelude else escape(" · ".join(t.shown for t in result.throws if t.shown), limit)
    if result.total is None:  # Dice were thrown, but the outcome didn't depend on them.
        return escape(result.opening, limit)
    if result.roll_under:
        named = len(modifiers) > 1 or any(throw.name or throw.shown for throw in modifiers)
        save = number(result.target.total if result.target else 0)
        start, end = (f"{result.opening} vs {sum_text(modifiers) if named else ''}", f" = {save}" if named else save)
        if len(modifiers) == 1 and not modifiers[0].shown:
            start, end = f"{result.opening} vs {sum_text(modifiers)}", ""
    else:
        start = sum_text(modifiers, result.opening)
        end = "" if start.partition(" ")[2] == str(result.total) and not modifiers else f" = {number(result.total)}"
        if result.target and with_target:
            end += f" vs {amount(result.target)}"
    tail = escape(end, limit // 2)
    return escape(start, limit - len(tail)) + tail


def brief(result: Result) -> str:
    """`🎲13→26`: the main die, any die of the GM's, and the total if it is another number."""
    dice = [throw.total for throw in result.throws if throw.purpose in (Purpose.MAIN, Purpose.GM)]
    total = "" if result.total is None or dice == [result.total] else f"{'→' * bool(dice)}{number(result.total)}"
    return "🎲" * bool(dice) + "/".join(map(number, dice)) + total


def amount(throw: Throw, *, exact: bool = False) -> str:
    """`DC 14`, or `attack d20 12 + 9 = 21`."""
    total = str(round(float(throw.exact), 2)) if exact and throw.exact > throw.total > 0 else number(throw.total)
    if not throw.shown or throw.shown == f"{throw.dice} {total}":
        return f"{throw.name} {throw.shown or total}".strip()
    return f"{throw.name} {throw.shown} = {total}".strip()


def target_line(target: Throw, limit: int) -> str:
    text = amount(target) if target.name else f"difficulty {amount(target)}"
    return escape(text[0].upper() + text[1:], limit)


def damage_rolled(throws: Sequence[Throw]) -> str:
    """`2d6 (3, 4) = 7 fire + 2 cold`, as plain text."""
    has_sums = any(each.dice and not each.dice.isdecimal() for each in throws[1:])  # `7 + d6 6 = 6` would mislead.
    return (", and " if has_sums else " + ").join(
        f"{amount(replace(each, name='', total=max(0, each.total)), exact=True)} {each.name}".strip() for each in throws
    )


def damage_taken(taken: Sequence[Taken], *, noun: bool = True) -> str:
    """`**11** fire (resists)`. With several types, their total comes first."""
    parts = [(part.amount, escape(part.type, 30), ", ".join(_REASONS[why] for why in part.reasons)) for part in taken]
    if len(parts) > 1 and not any(amount or why for amount, _, why in parts):
        return "**0** damage"
    if len(parts) > 1:
        each = (f"{amount} {name or 'other'}{f' ({why})' * bool(why)}" for amount, name, why in parts[:6])
        return f"**{sum(part.amount for part in taken)}**{' damage' * noun}: {' + '.join(each)}"
    total, name, why = parts[0]
    return " ".join(filter(None, (f"**{total}**", name, f"({why})" if why else "damage" if noun or not name else "")))


def hit_points(left: int, maximum: int) -> str:
    return f"{'❤️' if left else '💔'} {left}/{maximum}"


def signed_bonus(bonus: str) -> str:
    return (
        f"+{bonus}" if bonus[0].isdecimal() or bonus[:1] + bonus[1:2].strip("0123456789%") == "d" else bonus
    ).replace("-", "−")


def condition_text(conditions: Sequence[Condition], round_seconds: int) -> str:
    """How `inflicts` was read, as plain text. The conditions share their duration and their save."""
    first = conditions[0]
    lasts = duration_text(first.seconds, round_seconds) if first.seconds is not None else ""
    rolled = ", ".join(throw.shown for throw in first.duration_dice)
    lasts = "until the encounter ends" if first.until_encounter_ends else f"{lasts} ({rolled})" if rolled else lasts
    if len(conditions) > 1:
        names = [f"{each.name} ({does})" if (does := _what_it_does(each)) else each.name for each in conditions]
        shared = ", ".join(filter(None, (lasts, "save ends" * first.save_ends)))
        return listing(names) + f"; {'both' if len(names) == 2 else 'all'}: {shared}" * bool(shared)
    return ", ".join(filter(None, (first.name, lasts, _what_it_does(first), "save ends" * first.save_ends)))


def each_round(ongoing: str) -> str:
    """With no type, nothing else would say that it is damage."""
    return f"{ongoing}{' damage' * ongoing[-1].isdecimal()} each round"


def _what_it_does(condition: Condition) -> str:
    bonus = condition.bonus and f"{signed_bonus(condition.bonus)} to saves"
    return ", ".join(filter(None, (bonus, condition.ongoing and each_round(condition.ongoing))))


def name(roll: RollView, limit: int) -> str:
    """Shortened in the middle, so that a group's numbers survive."""
    full = with_part(roll.name, roll.part)
    stem, _, number = full.rpartition(" ")
    if not number.isdecimal() or not stem or len(number) > 3:
        return escape(full, limit)
    return f"{escape(stem, max(1, limit - len(number) - 1))} {number}"


def full_text(seen: View, roll: RollView) -> list[str]:
    """The lines of a card that has one roll."""
    result = roll.result
    if result is None:
        return [f"{look(roll)[0]} {outcome(roll).capitalize()}"]
    if roll.visibility is Visibility.WHO:
        return ["🔒 Rolled out of sight."]
    heading = outcome(roll) if result.grade else arithmetic(result, 200)
    lines = [f"### {look(roll)[0]} {heading}"]
    if result.grade:
        lines += [result.prelude and escape(result.prelude, 400), arithmetic(result, 1_200)]
    if result.taken:
        working = _damage_working(result, roll.own_damage or seen.damage)
        lines.append(f"{'Deals' if seen.deals_damage else 'Takes'} {damage_taken(result.taken)}{working}")
    if roll.hit_points or roll.fell:
        lines.append(
            " · ".join(filter(None, (roll.hit_points and hit_points(*roll.hit_points), "💀 Down" * roll.fell)))
        )
    for note in result.notes[:3]:
        lines.append(escape(note, 250))
    # An immunity may have kept some of them from landing.
    if landed := [each for whole in seen.conditions for each in whole.apart() if each.name in result.conditions]:
        lines.append(f"Now {escape(condition_text(landed, seen.round_seconds), 300)}")
    for detail in result.details[:3]:
        lines.append(escape(detail, 150))
    return list(filter(None, (*lines, ruling_line(roll), *for_the_gm(roll))))


def ruling_line(roll: RollView) -> str:
    if not roll.result or not roll.result.ruling or not roll.earlier:
        return ""
    return f"⚖️ {RULINGS[roll.result.ruling].capitalize()} by the GM. At first: {past(roll, roll.earlier[0], 250)}"


def past(roll: RollView, result: Result, limit: int) -> str:
    """A result that a ruling has replaced. With a `limit` of 0, its dice are left out."""
    named = outcome(replace(roll, result=result)) if result.grade else ""
    dice = arithmetic(result, limit) if limit else "" if result.grade else brief(result)
    return ", ".join(
        filter(
            None, (named, escape(result.headline, 40), dice, "" if result.damage is None else f"{result.damage} damage")
        )
    )


def for_the_gm(roll: RollView) -> list[str]:
    """What would have been different, but for something that the table doesn't know."""
    lines = ["👁️ At 0 from damage that the table hasn't seen."] if roll.at_zero_unseen and not roll.fell else []
    if roll.uncounted:
        names, would_be = ", ".join(roll.uncounted.names) or "an earlier save or cure", roll.uncounted.result
        damage = "" if would_be.damage is None else f", {would_be.damage} damage"
        grade = outcome(replace(roll, result=would_be))
        only_notes = roll.result and (would_be.grade, would_be.damage) == (roll.result.grade, roll.result.damage)
        instead = f"That would make it **{grade}**{damage}."
        if only_notes and would_be.notes:
            instead = f"With it: {escape(would_be.notes[0], 200)}"
        lines.append(f"👁️ Hidden, so not counted: {escape(names, 150)}. {instead}")
    return lines


def number(value: int | None) -> str:
    return str(value).replace("-", "−")


def _damage_working(result: Result, rolled: Sequence[Throw]) -> str:
    exact = sum(max(0, each.exact) for each in rolled)  # A fraction is kept until after the save and the defences.
    total = int(exact) if exact == int(exact) or result.damage == int(exact) else round(float(exact), 2)
    evades = any("evasion" in part.reasons for part in result.taken)  # Evasion takes the place of the usual share.
    share = f"{float(Fraction(*result.share)) * 100:.4g}% of {total}" if result.share and not evades else ""
    share = share or (
        f"{total} rolled" if result.damage != total and any(part.reasons for part in result.taken) else ""
    )
    working = ": ".join(filter(None, (share, " + ".join(each.shown for each in rolled if each.shown))))
    return f" · {escape(working, 300)}" if working else ""
