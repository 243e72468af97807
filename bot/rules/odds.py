"""Exact odds, counted with the same `throw` and `grade` that resolve a roll."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import accumulate
from operator import add

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import Expression
from bot.dice.distribution import Budget, TooHardError, Weights, combine, distribution, floored
from bot.dice.expression import OPERATIONS, bounds
from bot.rules.check import Check, Grade, Purpose, Term
from bot.rules.setup import Setup

# Budgets, in steps of about 60 ns. A card's footer is worked out while other saves wait.
QUICK = 200_000
THOROUGH = 4_000_000
_STEPS_A_PATH = 60
_MOST_JOINT_CASES = 3_000

Chances = dict[Grade, Fraction]


class _Ladder(Struct, frozen=True):
    """Every possible lead in order, with the weight of all the leads below each."""

    leads: list[int]
    below: list[int]


def chances(setup: Setup, budget: int = THOROUGH) -> Chances | None:
    """The chance of each grade, or None if there is too much to count."""
    if setup.automatic:
        return {setup.automatic: Fraction(1)}
    flat, dice = 0, []
    for term in setup.modifiers:
        if isinstance(term.amount, int):
            flat += term.amount
        else:
            dice.append(term.amount)
    target = setup.target.amount if setup.target else 0
    if isinstance(target, int):
        return _chances(setup.check, flat - target, tuple(dice), None, budget)
    return _chances(setup.check, flat, tuple(dice), target, budget)


def success_chance(setup: Setup, budget: int = THOROUGH) -> Fraction | None:
    by_grade = chances(setup, budget)
    if by_grade is None:
        return None
    successes = [chance for grade, chance in by_grade.items() if grade.success]
    return reduce(add, successes) if successes else Fraction(0)


def budget_for_each(setups: Iterable[Setup]) -> int:
    """One thorough budget, split between those of the setups whose dice have to be counted apart."""
    apart = {(each.check, *(t.amount for t in each.modifiers if not isinstance(t.amount, int))) for each in setups}
    return THOROUGH // len(apart)


def chance_that_any_fails(setups: Sequence[Setup], budget: int = THOROUGH) -> Fraction | None:
    """An attack is rolled once for everyone, so their failures are counted together for each attack."""
    shared = setups[0].target
    alike = Counter(setups)
    targets = _weights(shared.amount, THOROUGH) if shared and isinstance(shared.amount, Expression) else None
    if shared and isinstance(shared.amount, Expression) and not targets:
        return None
    cases = [(int(target), weight) for target, weight in targets.items()] if targets else [(None, 1)]
    if len(cases) * len(alike) > _MOST_JOINT_CASES:
        return None
    all_succeed = {target: Fraction(weight) for target, weight in cases}
    for setup, count in alike.items():  # One setup at a time, so that its dice stay in the cache.
        for target in all_succeed:
            chance = success_chance(setup if target is None else replace(setup, target=Term("", target)), budget)
            if chance is None or len(cases) * count * chance.denominator.bit_length() > QUICK:
                return None
            all_succeed[target] *= chance**count
    return 1 - sum(all_succeed.values(), Fraction(0)) / sum(weight for _, weight in cases)


def rough_lead(setup: Setup) -> Fraction:
    """How far ahead of the target a roller starts, with dice at the middle of their range. It only ranks setups."""

    def middle(amount: int | Expression) -> Fraction:
        return Fraction(sum(bounds(amount if isinstance(amount, int) else amount.root)), 2)

    added = sum(middle(term.amount) for term in setup.modifiers)
    advantage = setup.check.advantage * middle(setup.check.dice) / 3  # The better of two is about a third higher.
    return added + advantage - middle(setup.target.amount if setup.target else 0)


def best_first(setup: Setup, grades: Iterable[Grade]) -> list[Grade]:
    """Grades are first met in order of reading, and a roll-under check's best reading is its lowest."""
    ordered = list(grades) if setup.check.roll_under else list(grades)[::-1]
    return sorted(ordered, key=lambda grade: (not grade.success, not grade.exceptional))


def span(setup: Setup) -> tuple[int, int] | None:
    """The targets between which the chance of success changes."""
    readings = [reading for reading in _readings(setup.check, THOROUGH) or () if reading is not None]
    if not readings:
        return None
    if setup.check.roll_under:
        return min(readings) - 1, max(readings)
    ranges = [bounds(t.amount if isinstance(t.amount, int) else t.amount.root) for t in setup.modifiers]
    lowest, highest = (sum(math.floor(ends[side]) for ends in ranges) for side in (0, 1))
    return min(readings) + lowest, max(readings) + highest + 1


def damage_weights(parts: Sequence[Expression]) -> Weights | None:
    """The unrounded totals that some damage dice can come to together, or None if there are too many."""
    total: Weights = {0: 1}
    budget = Budget(THOROUGH)
    try:
        for dice in parts:
            if (weights := _weights(dice, THOROUGH, whole=False)) is None:
                return None
            total = combine(total, weights, OPERATIONS["+"], budget)
    except TooHardError:
        return None
    return total


def percent(chance: Fraction | float) -> str:
    """One decimal, and never 0 or 100 unless it is."""
    tenths = math.floor(chance * 1000 + (0.5 + 1e-9))
    if 0 < chance < 1 and tenths in (0, 1000):
        return ">99.9%" if tenths else "<0.1%"
    return f"{tenths // 10}.{tenths % 10}%"


def stored_chance(chance: Fraction) -> float:
    """As a float that is 0 or 1 only if the chance is."""
    numerator, denominator = chance.as_integer_ratio()
    return float(numerator) if denominator == 1 else min(max(numerator / denominator, 1e-12), 1 - 1e-12)


@lru_cache(maxsize=8)
def _weights(dice: Expression, budget: int, whole: bool = True) -> Weights | None:
    if whole:
        exact = _weights(dice, budget, whole=False)
        return exact and floored(exact)
    try:
        return distribution(dice.root, Budget(budget))
    except TooHardError:
        return None


@lru_cache(maxsize=2048)
def _chances(
    check: Check, flat: int, added: tuple[Expression, ...], target: Expression | None, budget: int
) -> Chances | None:
    # A check that a whole group shares is counted once, so it needn't fit one roller's part of the budget.
    shared = THOROUGH if check.is_one_of_few else max(budget, QUICK)
    readings = _readings(check, budget if check.holds_modifiers else shared)
    ladder = _ladder(added, target, budget)
    if readings is None or ladder is None:
        return None
    weights: Counter[Grade] = Counter()
    for reading, reading_weight in readings.items():
        runs = [(check.early_grade, ladder.below[-1])] if reading is None else _runs(check, reading, flat, ladder)
        for grade, weight in runs:
            weights[grade] += weight * reading_weight
    total = sum(weights.values())
    return {grade: Fraction(weight, total) for grade, weight in weights.items()}


def _runs(check: Check, reading: int, flat: int, ladder: _Ladder) -> Iterator[tuple[Grade, int]]:
    """Each grade holds one run of leads, so bisection finds its end without grading them all."""
    start = 0

    def differs(lead: int) -> bool:
        return check.grade(reading, flat + lead) != grade

    while start < len(ladder.leads):
        grade = check.grade(reading, flat + ladder.leads[start])
        end = bisect_left(ladder.leads, True, start + 1, key=differs)
        yield grade, ladder.below[end] - ladder.below[start]
        start = end


@lru_cache(maxsize=16)
def _ladder(added: tuple[Expression, ...], target: Expression | None, steps: int) -> _Ladder | None:
    budget, leads = Budget(steps), dict[int | Fraction, int]({0: 1})
    try:
        for symbol, dice in [*(("+", dice) for dice in added), *([("-", target)] if target else [])]:
            leads = combine(leads, floored(distribution(dice.root, budget)), OPERATIONS[symbol], budget)
    except TooHardError:
        return None
    ordered = sorted(leads)
    return _Ladder([int(lead) for lead in ordered], [0, *accumulate(leads[lead] for lead in ordered)])


class _Fork(Exception):
    def __init__(self, dice: Expression) -> None:
        self.dice = dice


@lru_cache(maxsize=256)
def _readings(check: Check, budget: int) -> dict[int | None, int] | None:
    """Run `throw` down every path that its dice could take."""
    tallies: Counter[tuple[int | None, int]] = Counter()  # By reading and by the path's denominator.
    paths: list[tuple[tuple[int, ...], int, int]] = [((), 1, 1)]
    for path, weight, scale in paths:
        try:
            tallies[_follow(check, path), scale] += weight
        except _Fork as fork:
            weights = _weights(fork.dice, min(budget, QUICK))
            if not weights or len(paths) + len(weights) > budget // _STEPS_A_PATH:
                return None
            scale *= sum(weights.values())
            paths += [((*path, int(value)), weight * ways, scale) for value, ways in weights.items()]
    common = math.lcm(*(scale for _, scale in tallies))
    readings: Counter[int | None] = Counter()
    for (reading, scale), weight in sorted(tallies.items(), key=lambda tally: (tally[0][0] is None, tally[0][0])):
        readings[reading] += weight * common // scale
    return readings


def _follow(check: Check, path: tuple[int, ...]) -> int | None:
    totals = iter(path)

    def thrower(term: Term, purpose: Purpose) -> int:
        if isinstance(term.amount, int):
            return term.amount
        if (total := next(totals, None)) is None:
            raise _Fork(term.amount)
        return total

    return check.throw(thrower)
