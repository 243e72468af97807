import pytest

from bot.dice import Bonus, parse, parse_bonus
from bot.errors import UserError


@pytest.mark.parametrize(
    ("text", "dice", "advantage", "disadvantage"),
    [
        ("1d4", "1d4", False, False),
        ("−2", "-2", False, False),
        ("-10%", "-10", False, False),
        ("5% + 1d10%", "5 + 1d10", False, False),
        ("adv", None, True, False),
        ("with disadvantage", None, False, True),
        ("ADV and dis", None, True, True),
        ("1d4 adv", "1d4", True, False),
        ("1d20 dis", "1d20", False, True),
        ("1d4+adv", "1d4", True, False),
        ("adv+2", "+2", True, False),
        ("+2, advantage", "+2", True, False),
        ("disadv, -1d4", "-1d4", False, True),
        ("1d4 (adv) + 2", "1d4 + 2", True, False),
    ],
)
def test_advantage_is_set_apart_from_the_dice(text, dice, advantage, disadvantage):
    bonus = parse_bonus(text)
    assert bonus == Bonus(dice and parse(dice), advantage, disadvantage)
    assert not dice or bonus.dice.root == parse(dice).root


@pytest.mark.parametrize(
    "text", ["", ",", "%", "-adv", "2 - adv + 1", "adv adv", "no adv", "2 adv 3", "1d4 bless", "d4*50%", "10%%", "1, 2"]
)
def test_what_is_unclear_is_refused(text):
    with pytest.raises(UserError):
        parse_bonus(text)


@pytest.mark.parametrize(("within", "past", "says"), [("20d4", "20d4+d6", "20"), ("d100rr>=2", "d101rr>=2", "100")])
def test_a_lasting_bonus_has_lower_limits(within, past, says):
    assert parse_bonus(within, lasting=True).dice == parse(within)
    assert parse_bonus(past).dice == parse(past)
    with pytest.raises(UserError, match=f"limit is {says}"):
        parse_bonus(past, lasting=True)
