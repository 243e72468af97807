import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.dice import parse, parse_labelled, roll
from bot.errors import UserError


def rolled(text, *faces):
    left = list(faces)
    result = roll(parse(text), lambda sides: left.pop(0))
    assert not left
    return result


@pytest.mark.parametrize(
    ("text", "faces", "value", "shown"),
    [
        ("D20 + 5", [7], 12, "d20 7 + 5"),
        ("d20−1", [7], 6, "d20 7 − 1"),
        ("+d20+5", [7], 12, "d20 7 + 5"),
        ("-1d4", [3], -3, "−d4 3"),
        ("d%", [100], 100, "d100 100"),
        ("4dF", [1, 2, 3, 3], 1, "4dF (-1, 0, 1, 1)"),
        ("(2d6+1)*2", [3, 4], 16, "(2d6 (3, 4) + 1) × 2"),
        ("1+2*3", [], 7, "1 + 2 × 3"),
        ("d6/2*2", [5], 5, "d6 5 ÷ 2 × 2"),
        ("4d6dl1", [1, 6, 2, 5], 13, "4d6dl1 (6, 2, 5; dropped 1)"),
        ("4d6dh", [1, 6, 2, 5], 8, "4d6dh (1, 2, 5; dropped 6)"),
        ("4d6k3", [1, 6, 2, 5], 13, "4d6k3 (6, 2, 5; dropped 1)"),
        ("2d20KL1", [9, 4], 4, "2d20kl1 (4; dropped 9)"),
        ("2d6!", [6, 2, 6, 1], 15, "2d6! (6, 2, 6, 1)"),
        ("d6!>=5", [5, 1], 6, "d6!>=5 (5, 1)"),
        ("2d6ro<=2", [1, 5, 2], 7, "2d6ro<=2 (2, 5; rerolled 1)"),
        ("d6rr1", [1, 1, 4], 4, "d6rr1 (4; rerolled 1, 1)"),
        ("2d6mi3", [1, 5], 8, "2d6mi3 (3, 5; clamped 1)"),
        ("2d6ma4", [1, 5], 5, "2d6ma4 (1, 4; clamped 5)"),
        ("adv+2", [3, 15], 17, "2d20kh1 (15; dropped 3) + 2"),
        ("d20+1d4 dis", [3, 15, 4], 7, "2d20kl1 (3; dropped 15) + d4 4"),
        ("d20adv", [3, 15], 15, "2d20kh1 (15; dropped 3)"),
        ("2d6[fire] + 1 [cold]", [3, 4], 8, "2d6 (3, 4) [fire] + 1 [cold]"),
    ],
)
def test_dice_are_rolled_as_meant(text, faces, value, shown):
    result = rolled(text, *faces)
    assert (result.value, result.shown, result.faces) == (value, shown, faces)


@pytest.mark.parametrize(
    ("text", "dice", "label"),
    [
        ("2d6+3 dragon fire", "2d6+3", "dragon fire"),
        ("d20 disarm the trap", "d20", "disarm the trap"),
        ("d20 adv sneak", "d20 adv", "sneak"),
        ("d20 khan's axe", "d20", "khan's axe"),
        ("d20 # for luck", "d20", "for luck"),
        ("d20 attack 2", "d20", "attack 2"),
        ("2d6 K'thar attack", "2d6", "K'thar attack"),
        ("2d6 kämpfen", "2d6", "kämpfen"),
        ("d8 🔥", "d8", "🔥"),
        ("d20 dfense", "d20", "dfense"),
        ("3d6 rolling stats", "3d6", "rolling stats"),
    ],
)
def test_a_trailing_label(text, dice, label):
    expression, found = parse_labelled(text)
    assert (expression.text, found) == (dice, label)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1d6 2", "1d6 ▸2"),
        ("1d6 d8", "1d6 ▸d8"),
        ("2+1d0", "2+▸1d0"),
        ("1/0", "1▸/0"),
        ("1/(d2-1)", "divide by zero"),
        ("0d8", "▸0d8"),
        ("3d6q2", "3d6▸q2"),
        ("3d6 q2", "3d6 ▸q2"),
        ("2d6 x2", "▸x2"),
        ("2d6+", "stops short"),
        ("2d6 + fire", "▸fire"),
        ("1.5", "1▸.5"),
        ("4d6r1", "ro1"),
        ("4d6 r1", "ro1"),
        ("3d6e", "!"),
        ("4d6ro<2", "<="),
        ("4d6>3", ">="),
        ("3d6!>4", ">="),
        ("4d6d1", "dl1"),
        ("2d6dl2", "no dice"),
        ("d6ro7", "no such face"),
        ("2d20 adv", "single die"),
        ("d20+adv", "another d20"),
        ("4d6 kh", "▸kh"),
        ("1d1!", "limit"),
        ("d6rr<=6", "limit"),
        ("8888888d88888888", "limit of 1,000"),
        ("d10001", "limit of 10,000"),
        ("600d6+600d6", "limit is 1,000"),
        ("(" * 11 + "1" + ")" * 11, "10 levels"),
        ("(" * 400 + "1" + ")" * 400, "limit is 300"),
        ("9" * 5000, "limit is 300"),
        ("1000000*1000000", "limit"),
    ],
)
def test_errors_point_at_the_place_or_name_the_limit(text, says):
    with pytest.raises(UserError) as error:
        parse_labelled(text)
    assert says in str(error.value)


def test_many_faces_are_shortened_and_all_counted():
    result = rolled("500d100", *[50] * 500)
    assert result.value == 25_000
    assert result.shown.endswith("… 480 more)")


def test_a_die_explodes_twenty_times_at_most():
    assert rolled("d6!", *[6] * 21).value == 126


PIECES = [*"0123456789d%F+-*/()![]<>= −²٣ſİ\n", "kh", "dl", "ro", "rr", "mi", "adv", "dis", "d20", "1000", "4d6"]


@settings(max_examples=1500)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@example("2d6mİ3")
@example("1" + "+1" * 149)
@example("d20 d\u0131s")
def test_any_text_gives_a_result_or_one_of_our_errors_with_bounded_work(text):
    try:
        expression, _ = parse_labelled(text)
    except UserError:
        return
    generator = random.Random(1)
    result = roll(expression, lambda sides: generator.randint(1, sides))
    assert abs(result.value) <= 10**9
    assert len(result.faces) < 25_000
