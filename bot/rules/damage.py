"""From damage rolled to damage taken: the save's share, and then defences, one type at a time."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from bot.dice.expression import Exact
from bot.rules.check import Throw
from bot.rules.effects import Defence
from bot.rules.matching import Tags, applies, defends
from bot.rules.notation.damage_types import covers, read_type_list
from bot.rules.roller import Roller
from bot.rules.sheets.layout import IMMUNE, RESISTANT, VULNERABLE, Stats

Reason = Literal["evasion", "resistant", "vulnerable", "immune"]


class DamageRules(Struct, frozen=True):
    """How a ruleset's damage differs from the usual."""

    rounds_each_step: bool = False  # The usual is to round once for each type.
    vulnerabilities: Callable[[Stats], Iterable[str]] = lambda stats: ()  # Types that other stats imply.


class Share(Struct, frozen=True):
    """How much of the damage a grade lets through."""

    usual: Fraction = Fraction(1)
    with_evasion: Fraction | None = None
    keeps_a_point: bool = False  # Damage that is reduced stays at least 1.


class Defences(Struct, frozen=True):
    """All that one roller has against one type. Two of a kind count once."""

    immune: bool = False
    halves: bool = False
    doubles: bool = False
    less: int = 0
    more: int = 0
    evasion: bool = False


class Taken(Struct, frozen=True, array_like=True, gc=False):
    """One type of damage, for one roller."""

    type: str
    before: int  # After the save, and before defences.
    amount: int
    reasons: tuple[Reason, ...] = ()


NO_DEFENCES = Defences()


def by_type(throws: Iterable[Throw]) -> dict[str, Exact]:
    """Each damage throw is named for its type."""
    totals: dict[str, Exact] = {}
    for throw in throws:
        totals[throw.name] = totals.get(throw.name, 0) + throw.exact
    return totals


def defences_of(roller: Roller, tags: Tags, damage_type: str, rules: DamageRules) -> Defences:
    def listed(entry: str) -> list[int | None]:
        types = read_type_list(str(roller.stats[entry])) if isinstance(roller.stats.get(entry), str) else ()
        return [amount for name, amount in types if covers(name, damage_type)]

    def granted(defence: Defence) -> list[int | None]:
        return [amount for e in roller.effects if e.defence == defence for amount in defends(e, tags, damage_type)]

    resistant, vulnerable = listed(RESISTANT) + granted("resistant"), listed(VULNERABLE) + granted("vulnerable")
    # An effect's immunity stops a whole save, so here it matters only for damage that allows none.
    shielded = any(e.immune and e.against and defends(e, tags, damage_type) for e in roller.effects)
    return Defences(
        immune=shielded or bool(listed(IMMUNE)),
        halves=None in resistant,
        doubles=None in vulnerable or damage_type in rules.vulnerabilities(roller.stats),
        less=max(filter(None, resistant), default=0),
        more=max(filter(None, vulnerable), default=0),
        evasion=bool(granted("evasion"))
        and (tags.is_save or any(e.defence == "evasion" and applies(e, tags) for e in roller.effects)),
    )


def take(damage_type: str, rolled: Exact, share: Share, defences: Defences, rules: DamageRules) -> Taken:
    def step(value: Exact) -> Exact:
        return math.floor(value) if rules.rounds_each_step else value

    def saved(fraction: Fraction) -> Exact:
        value = max(0, step(rolled)) * fraction
        return 1 if share.keeps_a_point and 0 < value < 1 else step(value)

    amount = before = saved(share.usual)
    reasons: list[Reason] = []
    if defences.evasion and share.with_evasion is not None and share.with_evasion != share.usual:
        amount = saved(share.with_evasion)
        reasons.append("evasion")
    if amount and defences.immune:
        amount, reasons = 0, ["immune"]
    elif amount and defences != NO_DEFENCES:
        # Two of a kind count once, so of a flat amount and a factor, only the stronger does.
        more = defences.more if not defences.doubles or defences.more > amount else 0
        less = defences.less if not defences.halves or 2 * defences.less > amount + more else 0
        amount = max(0, amount + more - less)
        amount = step(Fraction(amount, 2)) if defences.halves and not less else amount
        amount *= 2 if defences.doubles and not more else 1
        reasons += ["resistant"] if defences.halves or defences.less else []
        reasons += ["vulnerable"] if defences.doubles or defences.more else []
    return Taken(damage_type, math.floor(before), math.floor(amount), tuple(reasons))


def take_all(
    throws: Iterable[Throw], share: Share, roller: Roller | None, tags: Tags, rules: DamageRules
) -> tuple[Taken, ...]:
    """With no roller, no defences count."""
    return tuple(
        take(name, rolled, share, defences_of(roller, tags, name, rules) if roller else NO_DEFENCES, rules)
        for name, rolled in by_type(throws).items()
    )
