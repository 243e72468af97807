"""What holds for any text, tried on seeded samples."""

import random
from contextlib import suppress

import pytest

from bot.dice import parse, parse_bonus, parse_labelled, roll
from bot.errors import UserError
from bot.rules.notation.damage import damage_text, parse_damage
from bot.rules.notation.durations import parse_duration
from bot.rules.notation.inflicts import parse_inflicts

ADDITIONS = (
    "+3|+ 2d6|-1|- d4|−2|\uff0b5|*2|/ 2|x2|×3|1d4|+|-|*|plus 5|minus 1d4|plus|times 2|divided by 2|half|halved|double"
    "|adv|dis|disadv|with advantage|at disadvantage|(adv)|drop lowest|keep highest|keep 2|kh1|dl1|ro1|rr1|mi2|r1|ie"
    "|reroll 1s|exploding|>4|t4"
)
PIECES = [
    *"0123456789d%Fw+-*/()![]<>=,.#\"' −²½٣ſİ\u0131к\n",
    *(
        "kh",
        "dl",
        "ro",
        "rr",
        "mi",
        "adv",
        "dis",
        "d20",
        "1000",
        "4d6",
        " plus ",
        " drop lowest",
        " keep s\u0131x best",
    ),
    *(" fire", "[cold]", '["x"]', " damage", " and ", "7 (2d6)", " rounds", "h", " turn", "half ", " save ends", "Hex"),
    *("+1", "+d4", "2d6", " ", ", "),
]


def meaning(expression):
    """The dice as they were read, and what they came to."""
    generator = random.Random(1)
    rolled = roll(expression, lambda sides: generator.randint(1, sides))
    return rolled.shown, rolled.value


def of_roll(text):
    return meaning(parse_labelled(text)[0])


def of_bonus(text):
    bonus = parse_bonus(text)
    return bonus.dice and meaning(bonus.dice), bonus.advantage, bonus.disadvantage


def of_damage(text):
    return [(meaning(part.dice), part.type) for part in parse_damage(text)]


@pytest.mark.parametrize(
    ("read", "words"),
    [
        (of_roll, ["", "", "stealth", "dragon fire", "(sneak)", "on goblin 2", "🔥"]),
        (of_bonus, ["", "", "[Bless]"]),
        (of_damage, ["", "fire", "cold damage", "[acid]"]),
    ],
)
def test_adding_a_term_a_sign_or_an_operators_word_changes_the_roll_or_is_refused(read, words):
    generator, changed = random.Random(2), 0
    for _ in range(60):
        first, second = generator.choice(["d20", "4d6", "1d8+3", "2d10kh1"]), generator.choice(["+2", "+2-d4", "+3d6"])
        pieces = [first, generator.choice(words[:5]), second, generator.choice(words)][: generator.choice([2, 4])]
        before = read(" ".join(pieces))
        for addition in ADDITIONS.split("|"):
            place = generator.randint(1, len(pieces))
            if addition == "+" and place < len(pieces):
                continue  # `d20 + +2` is d20+2, just as it says.
            text = " ".join([*pieces[:place], addition, *pieces[place:]])
            with suppress(UserError):
                assert read(text) != before, text
                changed += 1
    assert changed > 500


def accepted(read, opening):
    """Each jumble of notation that `read` takes. Any error but ours fails the test."""
    generator, found = random.Random(3), []
    for _ in range(4_000):
        text = generator.choice(["", opening]) + "".join(generator.choices(PIECES, k=generator.randint(0, 5)))
        with suppress(UserError):
            found.append(read(text))
    assert len(set(found)) > 40
    return found


@pytest.mark.parametrize("read", [parse, lambda text: parse_labelled(text)[0], lambda text: parse_bonus(text).dice])
def test_an_expressions_text_parses_back_to_the_same_roll(read):
    for expression in filter(None, accepted(read, "4d6")):
        again = parse(expression.text)
        assert (again.root, again.cost) == (expression.root, expression.cost), expression.text
        assert abs(meaning(expression)[1]) <= 10**9


def test_damage_text_parses_back_to_the_same_parts():
    for parts in accepted(parse_damage, "2d6 fire"):
        again = parse_damage(damage_text(parts))
        assert [(part.dice.root, part.type) for part in again] == [(part.dice.root, part.type) for part in parts]


def test_a_durations_text_parses_back_to_the_same_duration():
    for duration in accepted(lambda text: parse_duration(f"{text} rounds"), "1h "):
        assert parse_duration(duration.text) == duration


def test_what_a_condition_holds_can_be_read_again():
    for condition in accepted(parse_inflicts, "Hexed, "):
        assert parse_inflicts(condition.name).name == condition.name
        assert not condition.bonus or parse_bonus(condition.bonus, lasting=True)
        assert not condition.ongoing or parse_damage(condition.ongoing)
