from collections import Counter
from fractions import Fraction

import icepool
import pytest

from bot.dice import parse, roll
from bot.dice.distribution import Budget, TooHardError, distribution
from tests.brute_force import every_way


def exact(text, steps=10**7):
    weights = distribution(parse(text).root, Budget(steps))
    return {value: Fraction(weight, sum(weights.values())) for value, weight in weights.items()}


SMALL = """3d6 2d4-d6+1 4dF 4dFkh2 -d4*d4 d6/d4 (d8+1)/2-d3 4d4dl1 5d3dh1dl1 3d6kl2 2d4ro1 3d4ro<=2kh2 3d4kh2mi3
2d6ma4 d2! d3ro1! adv d6*100+d4"""


@pytest.mark.parametrize("text", SMALL.split())
def test_it_equals_rolling_every_face(text):
    counted = Counter()
    for value, chance in every_way(lambda die: roll(parse(text), die).value):
        counted[value] += chance
    assert exact(text) == counted


@pytest.mark.parametrize(
    ("text", "die"),
    [
        ("20d12", 20 @ icepool.d12),
        ("10d10kh4", icepool.d10.highest(10, 4)),
        ("3d6!", 3 @ icepool.d6.explode(depth=20)),
        ("4d6rr<=2dl1", icepool.d6.reroll([1, 2], depth="inf").highest(4, 3)),
    ],
)
def test_it_agrees_with_icepool(text, die):
    assert exact(text) == dict(zip(die.outcomes(), die.probabilities(), strict=True))


@pytest.mark.parametrize("text", ["1000d10000", "4d6!kh3", "500d100kh250", "99d99*99d99"])
def test_what_is_too_much_is_declined(text):
    with pytest.raises(TooHardError):
        exact(text, 4_000_000)
