from fractions import Fraction

import pytest

from bot.dice import roll
from bot.errors import UserError
from bot.rules.notation.damage import damage_text, parse_damage, scaled


def at_most(text):
    return [(roll(part.dice, lambda sides: sides).value, part.type) for part in parse_damage(text)]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("8d6", "8d6:"),
        ("8d6 fire", "8d6:fire"),
        ("８ｄ６ Flames", "8d6:fire"),  # noqa: RUF001
        ("8d6[fire]", "8d6:fire"),
        ("8d6 (fire)", "8d6:fire"),
        ("20[fire]", "20:fire"),
        ("2d6 points of cold damage", "2d6:cold"),
        ("2d6 fire + 1d6 cold", "2d6:fire 1d6:cold"),
        ("2d6 fire, and 1d6 cold", "2d6:fire 1d6:cold"),
        ("1d6 fire + 1d8 cold + 1d4 fire", "1d6:fire 1d8:cold 1d4:fire"),
        ("1d8+3 slashing plus 2d6 fire damage", "1d8+3:slashing 2d6:fire"),
        ("28 (8d6) fire damage", "8d6:fire"),
        ("7 (2d6) piercing damage plus 10 (3d6) fire damage", "2d6:piercing 3d6:fire"),
        ("19 (2d10 + 8) piercing damage.", "2d10+8:piercing"),
        ("2d6 fire + 3 + 1d6 cold", "2d6:fire 3+1d6:cold"),
        ("2d6 fire + 3", "2d6+3:fire"),
        ("2d6 fire - 1d4", "2d6-1d4:fire"),
        ("2d6 fire + 1d6", "2d6:fire 1d6:"),
        ("2d6 fire + 3 + 1d6 - 1", "2d6+3:fire 1d6-1:"),
        ("8d6[fire] - 2[ward]", "8d6-2:fire"),
        ("2d6[Shadow] + 1[+1 sword]", "2d6:shadow 1:+1sword"),
        ('2d6["fier"]', "2d6:fier"),
        ("(2d6[fire]+3)*2", "(2d6+3)*2:fire"),
        ("(2d6[fire]+1d4[fire])/2", "(2d6+1d4)/2:fire"),
        ("1+(2d6[fire]+1d6[cold])", "1+2d6:fire 1d6:cold"),
        ("d20[fire]+1d4[cold] adv", "2d20kh1:fire 1d4:cold"),
    ],
)
def test_each_type_gets_its_dice(text, parts):
    read = parse_damage(text)
    assert [f"{part.dice.text}:{part.type}".replace(" ", "") for part in read] == parts.split()
    assert parse_damage(damage_text(read)) == read


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("2d6 fier", "Did you mean fire"),
        ("2d6[fier]", "Did you mean fire"),
        ("2d6 shadow", "[shadow]"),
        ("fire 8d6", "and then their type"),
        ("2d6 fire cold", "its own dice"),
        ("(2d6[fire]+1d6[cold])*2", "its own dice"),
        ("2d6 fire 1d6 cold", "Put +"),
        ("2d6+3 fire * 2", "(2d6+3)*2 fire"),
        ("8d6 half", "on_success"),
        ("8d6 fire - 2 cold", "2d6-1 fire"),
        ("2 (8d6)", "average"),
        ("2(1d4)", "between two numbers"),
        ("1,000", "without commas"),
        ("2d6 fire +", "stops short"),
        ("600d6 fire + 600d6 cold", "limit is 1,000"),
        ("", "Give a number or dice"),
    ],
)
def test_what_is_unclear_is_refused(text, says):
    with pytest.raises(UserError) as error:
        parse_damage(text)
    assert says in str(error.value)


def test_the_text_is_canonical():
    assert damage_text(parse_damage("7 (2d6) Icy damage and 3[void]+d4")) == "2d6 cold + 3 void + d4"


def test_the_longest_damage_that_can_be_typed_is_read_back():
    parts = parse_damage("+".join(["1[q]", "2[z]"] * 30))
    assert len(parts) == 60
    assert parse_damage(damage_text(parts)) == parts


@pytest.mark.parametrize(
    ("text", "fraction", "expected"),
    [
        ("100", (1, 2), [(50, "")]),
        ("1d8+3 slashing + 2d6 fire + d4", (1, 2), [(Fraction(11, 2), "slashing"), (6, "fire"), (2, "")]),
        ("2d6[shadow] - 1", (3, 1), [(33, "shadow")]),
        ("7/2 cold", (2, 3), [(Fraction(7, 3), "cold")]),
        ("2d6 fire", (4, 4), [(12, "fire")]),
        ("2d6 fire", (0, 1), [(0, "fire")]),
    ],
)
def test_scaling_multiplies_every_part_and_rounds_none(text, fraction, expected):
    assert at_most(scaled(text, *fraction)) == expected
