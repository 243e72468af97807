from itertools import permutations

import pytest

from bot.errors import UserError
from bot.rules.notation.durations import parse_duration
from bot.rules.notation.inflicts import Inflicts, parse_inflicts

MINUTE = parse_duration("1 minute")


def test_the_details_come_in_any_order():
    expected = Inflicts("Poisoned", parse_duration("1d4 rounds"), "-2", "1d6 poison", save_ends=True)
    for details in permutations(["1d4 rounds", "-2", "1d6 poison", "save ends"]):
        assert parse_inflicts(", ".join(["Poisoned", *details])) == expected


@pytest.mark.parametrize(
    "name",
    ["Frightened 2", "Doomed 12", "Hunter’s Mark", "Cursed (Mummy Rot)", "Marked for Death", "Locked in Combat", "🔥"],
)
def test_a_name_is_kept_as_typed(name):
    assert parse_inflicts(name) == Inflicts(name)
    assert parse_inflicts(f"{name} for 1 minute") == Inflicts(name, MINUTE)


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        (" 1d4 rounds", {"duration": parse_duration("1d4 rounds")}),
        (" - 1 minute", {"duration": MINUTE}),
        (" until the end of the fight", {"duration": parse_duration("encounter")}),
        (", a round", {"duration": parse_duration("1 round")}),
        (" (save ends)", {"save_ends": True}),
        (" (1 minute, Save Ends).", {"duration": MINUTE, "save_ends": True}),
        ("\uff0c−1d4", {"bonus": "-1d4"}),
        (": -10%", {"bonus": "-10%"}),
        (" with disadvantage", {"bonus": "with disadvantage"}),
        (", -2, dis", {"bonus": "-2, dis"}),
        (", 1d6 poison each round", {"ongoing": "1d6 poison"}),
        (", ongoing 5 fire", {"ongoing": "5 fire"}),
        (", 1d6 persistent poison damage", {"ongoing": "1d6 poison"}),
        (", 1d6 persistent bleed", {"ongoing": "1d6 bleed", "others": ("Persistent bleed",)}),
        (", 1d6 fire + 2[cold]/round", {"ongoing": "1d6 fire + 2 cold"}),
        (", 1d6 per round", {"ongoing": "1d6"}),
    ],
)
def test_details_are_read_as_meant(details, expected):
    assert parse_inflicts(f"Poisoned{details}") == Inflicts("Poisoned", **expected)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        *((text, "Give a name") for text in ("", ", 1 minute", "2", "-2", "1d4 rounds", "save ends", "disadvantage")),
        *(
            (f"Poisoned{rest}", "isn't just a name")
            for rest in (" 1d4", "-2", " 3 ronds", " one minute", " for 3", " 1d4 rounds -2", " sav ends", " dis")
        ),
        ("Poisoned, 2", "+2 or -2"),
        ("Poisoned 1 minute, 1d4", "+1d4 or -1d4"),
        ("Poisoned, 1d4 adv", "+1d4 or -1d4"),
        ("Poisoned, Blinded", "can't read “Blinded”"),
        ("Poisoned, 1d6 posion", "Did you mean poison"),
        ("Poisoned, 3 ronds", "Did you mean rounds"),
        ("Poisoned, sav ends", "Did you mean save ends"),
        ("Poisoned, 1d6 poison each turn", "damage each round"),
        ("Poisoned, -2 each round", "damage each round"),
        ("Poisoned, 1 hour, 2 rounds", "one duration"),
        ("Poisoned, -2, -1", "one bonus"),
        ("Poisoned, dis, dis", "once"),
        ("Poisoned, 1 fire, 1 cold", "Join damage"),
        ("Poisoned (save ends), save ends", "once"),
        ("Poisoned, -21d4", "limit is 20"),
        ("Poisoned, 11d6 fire + 10d6 cold", "limit is 20"),
        ("Poisoned, d200rr>=2 fire", "100 throws"),
        ("x" * 51, "50 characters"),
    ],
)
def test_what_is_repeated_unclear_or_unknown_is_refused(text, says):
    with pytest.raises(UserError) as error:
        parse_inflicts(text)
    assert says in str(error.value)
