"""A parsed dice expression."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from msgspec import Struct

Exact = int | Fraction
MAX_EXPLOSIONS = 20
OPERATIONS: dict[str, Callable[[Any, Any], Exact]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
}


class Keep(Struct, frozen=True):
    count: int
    highest: bool


class Reroll(Struct, frozen=True):
    faces: range
    repeat: bool


class Explode(Struct, frozen=True):
    faces: range


class Clamp(Struct, frozen=True):
    limit: int
    minimum: bool

    def apply(self, value: int) -> int:
        return max(value, self.limit) if self.minimum else min(value, self.limit)


class Drop(Struct, frozen=True):
    count: int
    highest: bool


Step = Keep | Drop | Reroll | Explode | Clamp


class Dice(Struct, frozen=True):
    """Like dice, and the steps applied to them from left to right."""

    text: str
    count: int
    sides: int
    steps: tuple[Step, ...] = ()
    offset: int = 0  # A Fudge die is a d3 that counts two less.


class Binary(Struct, frozen=True):
    symbol: Literal["+", "-", "*", "/"]
    left: "Node"
    right: "Node"


class Wrapped(Struct, frozen=True):
    """Brackets, a tag or a minus sign around another node."""

    inner: "Node"
    before: str = ""
    after: str = ""

    @property
    def negated(self) -> bool:
        return self.before == "−"


Node = int | Dice | Binary | Wrapped


@dataclass(frozen=True, slots=True)
class Expression:
    """`text` parses back to the same roll, so it alone is compared. `cost` is the throws to expect, rounded up."""

    root: Node = field(compare=False)
    text: str
    dice_count: int = field(compare=False)
    cost: int = field(compare=False)


def bounds(node: Node) -> tuple[Exact, Exact]:
    """A range that holds every result. Raises ZeroDivisionError if a divisor's range holds zero."""
    if isinstance(node, int):
        return node, node
    if isinstance(node, Dice):
        return _dice_bounds(node)
    if isinstance(node, Wrapped):
        low, high = bounds(node.inner)
        return (-high, -low) if node.negated else (low, high)
    left, right = bounds(node.left), bounds(node.right)
    if node.symbol == "/" and right[0] <= 0 <= right[1]:
        raise ZeroDivisionError
    operation = OPERATIONS[node.symbol]
    corners = [operation(a, b) for a in left for b in right]
    return min(corners), max(corners)


def _dice_bounds(dice: Dice) -> tuple[int, int]:
    fewest = most = dice.count
    low, high = 1, dice.sides
    for step in dice.steps:
        match step:
            case Keep(count):
                fewest, most = min(fewest, count), min(most, count)
            case Drop(count):
                fewest, most = fewest - count, most - count
            case Clamp():
                low, high = step.apply(low), step.apply(high)
            case _:
                low, high = min(low, 1), max(high, dice.sides)
                if isinstance(step, Explode):
                    most *= MAX_EXPLOSIONS + 1
                elif step.repeat and step.faces.start == 1:
                    low = step.faces.stop
    return fewest * (low + dice.offset), most * (high + dice.offset)
