import pytest

from bot.errors import UserError
from bot.rules.effects import read_duration
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.pool import POOL
from bot.rulesets.skill import SKILL


@pytest.mark.parametrize(
    "text",
    [
        "CON 14, ma: 12; Level=3",
        "con 14\n\nMA : +12\r\nlevel 3\n",
        "CON 14 MA 12 level 3",
        "CON: 14 MA: 12 Level: 3",
        "- CON 14\n• MA 12\n* level 3",
        "CON 14/MA 12 and level 3",
        "CON14,MA12,level3,",
        "Constitution 14.0 | magical_aptitude 12 | lvl 3",
    ],
)
def test_entries_as_people_type_them(text):
    assert PERCENTILE.sheet.read(text) == {"CON": 14, "MA": 12, "level": 3}


def test_signs_switches_and_removal():
    assert SKILL.sheet.read("mind −2, Armored No, mind control + 1, swim: none") == {
        "mind": -2,
        "armoured": False,
        "mind control": 1,
        "swim": None,
    }
    assert POOL.sheet.read("Sixth Sense 2, Tier 2 Armour: 5") == {"Sixth Sense": 2, "Tier 2 Armour": 5}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("COM 14", "Did you mean CON"),
        ("CON", "name and one whole number"),
        ("CON high", "whole number"),
        ("CON 1.5", "whole number"),
        ("CON 14, con 15", "twice"),
        ("14", "name and one whole number"),
    ],
)
def test_what_is_unclear_is_refused(text, says):
    with pytest.raises(UserError, match=says):
        PERCENTILE.sheet.read(text)


def test_a_new_name_that_looks_misspelt_needs_quotes():
    with pytest.raises(UserError, match="Did you mean dexterity"):
        SKILL.sheet.read("dexterty 3")
    assert SKILL.sheet.read('"sport" 3') == SKILL.sheet.read("sport 3", ["sport"]) == {"sport": 3}


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("3 rounds", 30),
        ("1h 30m", 5400),
        ("an hour and 5 mins", 3900),
        ("2 Days", 172_800),
        ("1 month", 2_592_000),
        ("10 min", 600),
    ],
)
def test_durations(text, seconds):
    assert read_duration(text) == seconds


@pytest.mark.parametrize("text", ["3", "soon", "0 rounds", "1 fortnight", "1.5 hours", "999999 weeks", "-1 hour"])
def test_unclear_durations(text):
    with pytest.raises(UserError):
        read_duration(text)


@pytest.mark.parametrize("text", ["Reflex - 13", "Wits 1d4", "Wits d4", "Charm 13+2"])
def test_what_could_be_misread_as_a_new_name_is_refused(text):
    with pytest.raises(UserError):
        POOL.sheet.read(text)


def test_a_switch_can_run_on_into_the_next_entry():
    assert SKILL.sheet.read("armoured no dex 3") == {"armoured": False, "dexterity": 3}
