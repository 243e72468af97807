import pytest

from bot.errors import UserError
from bot.rules.notation.durations import duration_text, parse_duration


@pytest.mark.parametrize(
    ("text", "seconds", "shown"),
    [
        ("3 rounds", 18, "3 rounds"),
        ("3rd", 18, "3 rounds"),
        ("1000 r", 6_000, "1,000 rounds"),
        ("1h 30m", 5_400, "1 hour 30 minutes"),
        ("1 Hour, and 30 mins.", 5_400, "1 hour 30 minutes"),
        ("1.5 hours", 5_400, "1 hour 30 minutes"),
        ("1½ hours", 5_400, "1 hour 30 minutes"),
        ("an hour and a half", 5_400, "1 hour 30 minutes"),
        ("two and a half minutes", 150, "2 minutes 30 seconds"),
        ("half an hour", 1_800, "30 minutes"),
        ("1 turn", 600, "10 minutes"),
        ("for 1 minute", 60, "1 minute"),
        ("a minute 2 rounds", 72, "1 minute 2 rounds"),
        ("1d 4h", 100_800, "1 day 4 hours"),
        ("1d12h30m", 131_400, "1 day 12 hours 30 minutes"),
        ("1w2d", 777_600, "1 week 2 days"),
        ("120 mo", 311_040_000, "120 months"),
    ],
)
def test_a_fixed_duration(text, seconds, shown):
    duration = parse_duration(text)
    assert (duration.seconds(6), duration.text, duration.dice) == (seconds, shown, ())
    assert not duration.until_encounter_ends
    assert parse_duration(shown) == duration


@pytest.mark.parametrize(
    ("text", "dice", "totals", "seconds", "shown"),
    [
        ("1d4 rounds", ["1d4"], [3], 30, "1d4 rounds"),
        ("1D4+1 rds", ["1d4+1"], [5], 50, "1d4+1 rounds"),
        ("1d6 hours", ["1d6"], [2], 7_200, "1d6 hours"),
        ("1W6 turns", ["1d6"], [2], 1_200, "1d6 turns"),
        ("2d6ro1*10 min", ["2d6ro1*10"], [70], 4_200, "2d6ro1*10 minutes"),
        ("1d4-3 minutes", ["1d4-3"], [-2], 60, "1d4-3 minutes"),
        ("d4 hours + d6 rounds 5s", ["d4", "d6"], [1, 2], 3_625, "d4 hours d6 rounds 5 seconds"),
    ],
)
def test_a_rolled_duration(text, dice, totals, seconds, shown):
    duration = parse_duration(text)
    assert [each.text for each in duration.dice] == dice
    assert (duration.seconds(10, totals), duration.text) == (seconds, shown)


@pytest.mark.parametrize(
    "text",
    ["encounter", "this fight", "until the end of the encounter", "For the rest of combat", "until the battle is over"],
)
def test_the_rest_of_the_encounter(text):
    duration = parse_duration(text)
    assert (duration.until_encounter_ends, duration.text) == (True, "until the encounter ends")
    assert parse_duration(duration.text) == duration


@pytest.mark.parametrize(
    ("text", "says"),
    [
        *((text, "with its unit") for text in ("", "3", "1d4", "rounds", "0 rounds", "1h 30", "3 rounds +")),
        ("3 ronds", "Did you mean rounds"),
        ("1 hour or until the fight ends", "can't read"),
        ("1d4h", "1d4 hours for dice, or 1d 4h"),
        ("1.5 rounds", "whole rounds"),
        ("1d4-9 rounds", "never comes to 1"),
        ("120 months 1s", "120 months"),
        ("2d100 months", "120 months"),
        ("11d4 hours 10d4 rounds", "limit is 20"),
        ("d999rr>=2 rounds", "100 throws"),
    ],
)
def test_what_is_unclear_or_too_long_is_refused(text, says):
    with pytest.raises(UserError) as error:
        parse_duration(text)
    assert says in str(error.value)


@pytest.mark.parametrize(
    ("seconds", "round_seconds", "text"),
    [
        (18, 6, "3 rounds"),
        (18, 10, "1 round 8 seconds"),
        (5_400, 6, "1 hour 30 minutes"),
        (5_400, 60, "1 hour 30 minutes"),
        (0, 6, "no time"),
    ],
)
def test_seconds_are_written_in_the_tables_rounds(seconds, round_seconds, text):
    assert duration_text(seconds, round_seconds) == text
