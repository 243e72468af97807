"""Exact distributions, as whole-number weights. Work is paid for up front from a budget."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from operator import sub

from bot.dice.expression import (
    MAX_EXPLOSIONS,
    OPERATIONS,
    Binary,
    Clamp,
    Dice,
    Drop,
    Exact,
    Explode,
    Keep,
    Node,
    Reroll,
    Wrapped,
)

Weights = dict[Exact, int]

# In steps of a running sum, which is the unit of the budget.
_PAIR_COST = 4
_FRACTION_COST = 60
_BITS_PER_STEP = 300


class TooHardError(Exception):
    """Counting would take too long. Odds are declined then, never estimated."""


class Budget:
    def __init__(self, steps: int) -> None:
        self._steps = steps

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise TooHardError


def distribution(node: Node, budget: Budget) -> Weights:
    if isinstance(node, int):
        return {node: 1}
    if isinstance(node, Wrapped):
        inner = distribution(node.inner, budget)
        return {-value: weight for value, weight in inner.items()} if node.negated else inner
    if isinstance(node, Dice):
        return _with_steps(node, budget) if node.steps else _add_plain({0: 1}, node, 1, budget)
    left = distribution(node.left, budget)
    right = node.right
    if node.symbol in "+-" and isinstance(right, Dice) and not right.steps and _is_whole(left):
        return _add_plain(left, right, 1 if node.symbol == "+" else -1, budget)
    return combine(left, distribution(right, budget), OPERATIONS[node.symbol], budget, _divides(node))


def combine(
    left: Weights, right: Weights, operation: Callable[[Exact, Exact], Exact], budget: Budget, fractions: bool = False
) -> Weights:
    size = 1 + _bits(left) * _bits(right) // _BITS_PER_STEP**2
    budget.spend(len(left) * len(right) * (_FRACTION_COST if fractions else _PAIR_COST) * size)
    combined: Weights = {}
    for a, a_weight in left.items():
        for b, b_weight in right.items():
            value = operation(a, b)
            combined[value] = combined.get(value, 0) + a_weight * b_weight
    return combined


def floored(weights: Weights) -> Weights:
    whole: Counter[Exact] = Counter()
    for value, weight in weights.items():
        whole[math.floor(value)] += weight
    return whole


def _bits(weights: Weights) -> int:
    return max(weights.values()).bit_length()


def _is_whole(weights: Weights) -> bool:
    return all(isinstance(value, int) for value in weights)


def _divides(node: Node) -> bool:
    if isinstance(node, Binary):
        return node.symbol == "/" or _divides(node.left) or _divides(node.right)
    return isinstance(node, Wrapped) and _divides(node.inner)


def _add_plain(weights: Weights, dice: Dice, sign: int, budget: Budget) -> Weights:
    """Adding a fair die is a sliding window over a running sum, which is linear where pairing is not."""
    low, high = int(min(weights)), int(max(weights))
    sides, count = dice.sides, dice.count
    bits = _bits(weights) + count * sides.bit_length()
    budget.spend(count * (high - low + sides * (count + 1) // 2) * (1 + bits // (3 * _BITS_PER_STEP)))
    row = [weights.get(value, 0) for value in range(low, high + 1)]
    for _ in range(count):
        running = list(accumulate(row + [0] * (sides - 1)))
        row = running[:sides] + list(map(sub, running[sides:], running))
    low += count * min(sign * (1 + dice.offset), sign * (sides + dice.offset))
    return {low + index: weight for index, weight in enumerate(row) if weight}


def _with_steps(dice: Dice, budget: Budget) -> Weights:
    budget.spend(dice.sides * len(dice.steps) * _PAIR_COST)
    die: Weights = dict.fromkeys(range(1, dice.sides + 1), 1)
    ranks = range(dice.count)  # The places that count, with the dice sorted lowest first.
    for position, step in enumerate(dice.steps, start=1):
        selected = len(ranks) < dice.count
        match step:
            case Keep(count, highest):
                ranks = ranks[-count:] if highest else ranks[:count]
            case Drop(count, highest):
                ranks = ranks[: len(ranks) - count] if highest else ranks[count:]
            case Clamp():  # It keeps the dice in order, so it may as well come before a selection.
                clamped: Counter[Exact] = Counter()
                for face, weight in die.items():
                    clamped[step.apply(int(face))] += weight
                die = clamped
            case Reroll() if not selected:
                die = _rerolled(die, step, dice.sides)
            case Explode() if not selected and position == len(dice.steps):
                die = _exploded(die, step, dice.sides, budget)
            case _:
                raise TooHardError
    die = {face + dice.offset: weight for face, weight in die.items()}
    if len(ranks) < dice.count:
        return _sum_of_ranks(die, dice.count, ranks, budget)
    total = die
    for _ in range(dice.count - 1):
        total = combine(total, die, OPERATIONS["+"], budget)
    return total


def _rerolled(die: Weights, step: Reroll, sides: int) -> Weights:
    landings = [face for face in range(1, sides + 1) if not (step.repeat and face in step.faces)]
    again = sum(weight for face, weight in die.items() if face in step.faces)
    result = Counter({face: weight * len(landings) for face, weight in die.items() if face not in step.faces})
    result.update(dict.fromkeys(landings, again))
    return +result


def _exploded(die: Weights, step: Explode, sides: int, budget: Budget) -> Weights:
    fair: Weights = dict.fromkeys(range(1, sides + 1), 1)
    chain = fair  # The last die that the limit allows doesn't explode.
    for first in [fair] * (MAX_EXPLOSIONS - 1) + [die]:
        scale = sum(chain.values())
        longer = Counter({face: weight * scale for face, weight in first.items() if face not in step.faces})
        if exploding := {face: weight for face, weight in first.items() if face in step.faces}:
            longer.update(combine(exploding, chain, OPERATIONS["+"], budget))
        chain = longer
    return chain


def _sum_of_ranks(die: Weights, count: int, ranks: range, budget: Budget) -> Weights:
    """Deal out the faces from lowest to highest, tracking how many dice are placed and their kept sum."""
    placed: list[Counter[Exact]] = [Counter({0: 1}), *(Counter() for _ in range(count))]
    size = 1 + count * sum(die.values()).bit_length() // _BITS_PER_STEP
    for face, weight in sorted(die.items()):
        budget.spend(sum((len(sums) + 4) * (count - done) for done, sums in enumerate(placed)) * 6 * size)
        for done in reversed(range(count)):
            for more in range(1, count - done + 1):
                ways = math.comb(count - done, more) * weight**more
                added = face * max(0, min(done + more, ranks.stop) - max(done, ranks.start))
                for total, so_far in placed[done].items():
                    placed[done + more][total + added] += so_far * ways
    return placed[count]
