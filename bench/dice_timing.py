"""Prints the microseconds that parsing and rolling take: with `d20`, or else with ours. Run in a fresh process."""

import json
import random
import sys
import time

EVERYDAY = ["1d20+5", "2d6+3", "8d6", "1d100", "4d6kh3", "2d20kh1+7", "1d8+2d6+4", "2d8"]

if "d20" in sys.argv:
    import d20

    def total(text):
        return d20.roll(text).total

else:
    from bot.dice import parse, roll
    from bot.dice.sources import Randomness

    die = Randomness().secret_face

    def total(text):
        return roll(parse(text), die).value


def microseconds(texts):
    began = time.perf_counter()
    for text in texts:
        total(text)
    return (time.perf_counter() - began) / len(texts) * 1e6


pick = random.Random(1).randint
unseen = [f"{pick(2, 6)}d{pick(4, 20)}{'kh2' * (n % 3 == 0)}+{pick(1, 3)}d{pick(4, 12)}+{n}" for n in range(3_000)]
microseconds(EVERYDAY)
cases = {"Everyday": EVERYDAY * 1_000, "Never seen before": unseen, "500d100": ["500d100"] * 100}
print(json.dumps({name: microseconds(texts) for name, texts in cases.items()}))
