import random

import pytest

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
        ("adv d20+2", [3, 15], 17, "2d20kh1 (15; dropped 3) + 2"),
        ("d4+d20ro1 disadv", [2, 1, 15, 9], 11, "d4 2 + 2d20ro1kl1 (9; rerolled 1; dropped 15)"),
        ("adv-d20", [3, 15, 4], 11, "2d20kh1 (15; dropped 3) − d20 4"),
        ("10-4-3", [], 3, "10 − 4 − 3"),
        ("d20+-2", [7], 5, "d20 7 + −2"),
        ("2d6[fire] + 1 [cold]", [3, 4], 8, "2d6 (3, 4) [fire] + 1 [cold]"),
    ],
)
def test_dice_are_rolled_as_meant(text, faces, value, shown):
    result = rolled(text, *faces)
    assert (result.value, result.shown, result.faces) == (value, shown, faces)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("1d20 ＋5", "1d20 +5"),  # noqa: RUF001
        ("２ｄ６＋３", "2d6+3"),  # noqa: RUF001
        ("2 к6", "2d6"),
        ("2 д6", "2d6"),
        ("3W6", "3d6"),
        ("2 d6 + 1", "2d6 + 1"),
        ("1d20 plus 5 MINUS 1d4", "1d20 + 5 - 1d4"),
        ("4d6 drop lowest", "4d6 dl1"),
        ("5d6 dropping the two highest dice", "5d6 dh2"),
        ("4d6 (keep best 3) + 1", "4d6 kh3 + 1"),
        ("4d6 keep lowest three", "4d6 kl3"),
        ("d20+5 with advantage", "d20+5 advantage"),
        ("d20 (w/ disadv.)", "d20 disadv"),
    ],
)
def test_other_spellings_are_made_plain(text, plain):
    assert parse(text).text == plain
    assert parse(text).root == parse(plain).root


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
        ("6d6>4", "successes aren't counted"),
        ("4d6 t4", "successes aren't counted"),
        ("6 4d6", "repeat a roll"),
        ("6x4d6", "repeat a roll"),
        ("2d20L1", "2d20kl1"),
        ("4d6-L", "4d6dl1"),
        ("4d6 ie", "3d6!"),
        ("2k6", "2d6"),
        ("2d 6", "2d6"),
        ("d20+2 d6", "2d6 for that many dice, or 2+d6"),
        ("d20+1,000", "without commas"),
        ("d20²", "Use * or /"),
        ("d20 + plus 5", "▸plus"),
        ("d20 keep highest", "more dice than you keep"),
        ("4d6kh5", "more dice than you keep"),
        ("d20[+5]", "doesn't count"),
        ("d20 [adv]", "doesn't count"),
        ("adv ro1", "d20ro1 adv"),
        ("d20 adv dis", "once"),
        ("d6/2+1/(d2-1)", "1▸/("),
        ("(d6", "stops short"),
        ("d6)", "both ends"),
        ("+".join(["d5000rr>=2"] * 27), "10,000 throws"),
        ("1000d6rr>=2", "5,000 throws"),
        ("d6" + "㎒" * 150, "limit is 300"),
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


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ("7*3", 0),
        ("8d6+d4", 9),
        ("4d6dl1mi2", 4),
        ("d20 adv", 2),
        ("6d6ro1", 7),  # One die in six is thrown again.
        ("10d6rr1", 12),  # Each takes 6/5 throws.
        ("10d6!", 12),
        ("d6!+d6!", 3),  # 2.4, rounded once.
        ("d5000rr>=2", 5000),
        ("d10000!>=2", 21),  # The chain is cut at 20 explosions.
    ],
)
def test_cost_is_the_throws_to_expect(text, cost):
    assert parse(text).cost == cost


@pytest.mark.parametrize("text", ["50d6ma1ro1", "50d6rr<=5!", "50d6!>=3rr>=2", "50d20kh5rr>=10", "50d8mi8!ro8"])
def test_stacked_operators_never_cost_more_than_stated(text):
    generator = random.Random(1)
    throws = [len(roll(parse(text), lambda sides: generator.randint(1, sides)).faces) for _ in range(40)]
    assert sum(throws) / len(throws) <= parse(text).cost * 1.05


@pytest.mark.parametrize("text", ["", " ", "2d6 fire", "d20 # luck", "1d20 ! Attack", "d20 stealth +2", "10%"])
def test_parse_takes_no_label(text):
    with pytest.raises(UserError):
        parse(text)
