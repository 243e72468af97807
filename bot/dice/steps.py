"""Reads one set of dice with its operators, such as `4d6ro1dl1`, and works out how many throws it takes."""

import re
from collections.abc import Sequence
from fractions import Fraction

from bot.dice.expression import MAX_EXPLOSIONS, Clamp, Dice, Drop, Exact, Explode, Keep, Reroll, Step
from bot.dice.tokens import Token

MAX_DICE = 1_000
MAX_SIDES = 10_000
MAX_STEPS = 4
MAX_EXPECTED_THROWS = 5_000

_STEP = re.compile(r"([a-z]+|!)(<=|>=|=)?(\d*)")
_NAMED_SIDES = {"%": 100, "f": 3}
_TOO_LONG = f"That would go on too long: the limit is {MAX_EXPECTED_THROWS:,} throws on average."


def read_dice(token: Token, operators: Sequence[Token]) -> tuple[Dice, Exact]:
    """The dice, and the throws to expect of them."""
    written_count, _, kind = token.text.lower().partition("d")
    count = int(written_count or 1)
    sides = _NAMED_SIDES.get(kind) or int(kind)
    if not 1 <= count <= MAX_DICE:
        raise token.refusal(f"Roll from 1 die to the limit of {MAX_DICE:,}.")
    if not 1 <= sides <= MAX_SIDES:
        raise token.refusal(f"A die has from 1 side to the limit of {MAX_SIDES:,}.")
    fudge = kind == "f"
    text = f"{count if count > 1 else ''}d{'F' if fudge else sides}"
    steps: tuple[Step, ...] = ()
    throws: Exact = count
    if operators:
        text += "".join([operator.text for operator in operators]).lower()
        steps, throws = _read_steps(operators, count, sides, fudge)
    return Dice(text, count, sides, steps, -2 if fudge else 0), throws


def _read_steps(operators: Sequence[Token], count: int, sides: int, fudge: bool) -> tuple[tuple[Step, ...], Exact]:
    if len(operators) > MAX_STEPS:
        raise operators[MAX_STEPS].refusal(f"The limit is {MAX_STEPS} operators on one set of dice.")
    steps: list[Step] = []
    fewest, exploded = count, False
    in_play: Exact = count  # No fewer than the dice to expect at this step.
    throws: Exact = count
    for token in operators:
        step = _read_step(token, sides)
        if isinstance(step, Keep | Drop):
            fewest = _left_by(step, fewest, exploded, token)
            in_play = min(in_play, step.count) if isinstance(step, Keep) else in_play - step.count
        elif fudge:
            raise token.refusal("Fudge dice can only be kept or dropped.")
        elif not isinstance(step, Clamp):
            # An earlier step may have moved every die onto these faces, so only the first step meets fair dice.
            affected = in_play if steps else Fraction(count * len(step.faces), sides)
            more = affected * _throws_once_begun(step, sides, token)
            if (throws := throws + more) > MAX_EXPECTED_THROWS:
                raise token.refusal(_TOO_LONG)
            if isinstance(step, Explode):
                if exploded:
                    raise token.refusal("Dice explode once: use a single !.")
                in_play, exploded = in_play + more, True
        steps.append(step)
    return tuple(steps), throws


def _read_step(token: Token, sides: int) -> Step:
    ((name, comparison, digits),) = _STEP.findall(token.text.lower())
    if name[0] in "kd":
        return (Keep if name[0] == "k" else Drop)(int(digits or 1), highest=name[-1] != "l")
    face = int(digits or sides)
    if not 1 <= face <= sides:
        raise token.refusal(f"A d{sides} has no such face.")
    if name[0] == "m":
        return Clamp(face, minimum=name == "mi")
    faces = range(1 if comparison == "<=" else face, (sides if comparison == ">=" else face) + 1)
    return Explode(faces) if name == "!" else Reroll(faces, repeat=name == "rr")


def _left_by(step: Keep | Drop, dice: int, exploded: bool, token: Token) -> int:
    """The fewest dice that a keep or a drop can leave."""
    left = min(dice, step.count) if isinstance(step, Keep) else dice - step.count
    if left < 1:
        raise token.refusal("That leaves no dice.")
    if not exploded and (dice == 1 or step.count > dice):
        raise token.refusal("Roll more dice than you keep: 2d20kh1.")
    return left


def _throws_once_begun(step: Reroll | Explode, sides: int, token: Token) -> Exact:
    """The further throws to expect of one die that shows a face to be rerolled or exploded."""
    if isinstance(step, Reroll) and not step.repeat:
        return 1
    again = Fraction(len(step.faces), sides)
    if again == 1:
        raise token.refusal(_TOO_LONG)
    cut_short = again**MAX_EXPLOSIONS if isinstance(step, Explode) else 0
    return (1 - cut_short) / (1 - again)
