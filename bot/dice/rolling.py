"""Rolls an expression with whatever die it is handed."""

from collections.abc import Callable

from msgspec import Struct

from bot.dice.expression import (
    MAX_EXPLOSIONS,
    OPERATIONS,
    Binary,
    Clamp,
    Dice,
    Drop,
    Exact,
    Explode,
    Expression,
    Keep,
    Node,
    Reroll,
    Wrapped,
    bounds,
)

Die = Callable[[int], int]
"""Takes a number of sides, and gives a face from 1 up."""

MOST_FACES_SHOWN = 20
_SYMBOLS = {"+": "+", "-": "−", "*": "×", "/": "÷"}


class Rolled(Struct):
    value: Exact = 0  # Not yet rounded: fractions round down once, at the very end.
    shown: str = ""
    faces: list[int] = []
    sides: list[int] = []


def roll(expression: Expression, die: Die) -> Rolled:
    rolled = Rolled()
    rolled.value, rolled.shown = _evaluate(expression.root, lambda dice, _: _throw(dice, die, rolled))
    return rolled


def roll_extreme(expression: Expression, *, highest: bool, better_by: int = 0) -> Rolled:
    """The highest or lowest result, moved `better_by` points back towards the middle."""
    rolled = Rolled()

    def place(dice: Dice, subtracted: bool) -> tuple[Exact, str]:
        high = highest != subtracted
        faces = [dice.sides if high else 1] * dice.count
        nudge = 0 if rolled.faces else -better_by if high else better_by
        faces[-1] += nudge
        rolled.faces += faces
        rolled.sides += [dice.sides] * dice.count
        value = bounds(dice)[high] + nudge
        return value, f"{dice.text} {value}"

    rolled.value, rolled.shown = _evaluate(expression.root, place)
    return rolled


def _evaluate(
    node: Node, throw: Callable[[Dice, bool], tuple[Exact, str]], subtracted: bool = False
) -> tuple[Exact, str]:
    if isinstance(node, Dice):
        return throw(node, subtracted)
    if isinstance(node, Binary):
        left, left_text = _evaluate(node.left, throw, subtracted)
        right, right_text = _evaluate(node.right, throw, subtracted != (node.symbol in "-/"))
        return OPERATIONS[node.symbol](left, right), f"{left_text} {_SYMBOLS[node.symbol]} {right_text}"
    if isinstance(node, Wrapped):
        value, text = _evaluate(node.inner, throw, subtracted != node.negated)
        return -value if node.negated else value, f"{node.before}{text}{node.after}"
    return node, str(node)


def _throw(dice: Dice, die: Die, rolled: Rolled) -> tuple[Exact, str]:
    sides = dice.sides
    kept = [die(sides) for _ in range(dice.count)]
    rolled.faces += kept
    remarks = ""
    if dice.steps:

        def again() -> int:
            rolled.faces.append(die(sides))
            return rolled.faces[-1]

        kept, remarks = _apply_steps(dice, kept, again)
    rolled.sides += [sides] * (len(rolled.faces) - len(rolled.sides))
    if dice.offset:
        kept = [face + dice.offset for face in kept]
    if len(kept) == 1 and not remarks:
        return kept[0], f"{dice.text} {kept[0]}"
    return sum(kept), f"{dice.text} ({_listed(kept)}{remarks})"


def _apply_steps(dice: Dice, kept: list[int], again: Callable[[], int]) -> tuple[list[int], str]:
    aside: dict[str, list[int]] = {"rerolled": [], "dropped": [], "clamped": []}
    for step in dice.steps:
        match step:
            case Keep(count, highest) | Drop(count, highest):
                order = sorted(range(len(kept)), key=kept.__getitem__, reverse=highest)
                gone = set(order[count:] if isinstance(step, Keep) else order[:count])
                aside["dropped"] += [kept[index] + dice.offset for index in sorted(gone)]
                kept = [face for index, face in enumerate(kept) if index not in gone]
            case Reroll(faces, repeat):
                for index in range(len(kept)):
                    while kept[index] in faces:
                        aside["rerolled"].append(kept[index])
                        kept[index] = again()
                        if not repeat:
                            break
            case Explode(faces):
                for face in tuple(kept):
                    for _ in range(MAX_EXPLOSIONS):
                        if face not in faces:
                            break
                        kept.append(face := again())
            case Clamp():
                aside["clamped"] += [face for face in kept if step.apply(face) != face]
                kept = [step.apply(face) for face in kept]
    return kept, "".join(f"; {why} {_listed(faces)}" for why, faces in aside.items() if faces)


def _listed(faces: list[int]) -> str:
    text = ", ".join(map(str, faces[:MOST_FACES_SHOWN]))
    more = len(faces) - MOST_FACES_SHOWN
    return f"{text}, … {more} more" if more > 0 else text
