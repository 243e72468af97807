"""What every 2d8 roll shares: the levels of success, the sheet and the house values."""

import re
from bisect import bisect_right
from itertools import pairwise

from bot.dice import parse
from bot.errors import UserError
from bot.rules.check import FAILURE, Check, Grade, Term
from bot.rules.named_saves import check_name
from bot.rules.roller import Roller
from bot.rules.sheets.layout import Layout, SheetLayout, Stat, Stats, Value, entry
from bot.text import closest

TWO_D8 = parse("2d8")
BASE_DIFFICULTY = 10

# Each level by the margin at which it starts. A level's modifier is its place in this list.
LEVELS = {
    0: Grade("Marginal", True),
    2: Grade("Good", True),
    4: Grade("Very Good", True),
    7: Grade("Excellent", True, exceptional=True),
    12: Grade("Outstanding", True, exceptional=True),
}
_STARTS, _GRADES = tuple(LEVELS), tuple(LEVELS.values())
_WORST_MODIFIER = -6
_SHORTEST_ABBREVIATION = 4
_ADDABLE = "an attribute, a skill or a school"

ATTRIBUTES = ("strength", "dexterity", "constitution", "intelligence", "mind", "perception")
KINDS = {
    "movement": ("dexterity", "dodge"),
    "physical": ("constitution", "endurance"),
    "mind": ("mind", "mind control"),
    "sensory": ("perception", "spot"),
}
HERO_POINTS = "hero points"
ARMOURED = "armoured"
# As in `Dodge (Dex) 4` and `elemental skill of +4`.
_AN_ATTRIBUTE = "|".join(f"{name}|{name[:3]}" for name in ATTRIBUTES)
_PADDING = re.compile(
    rf"(?i)^(?:the )?school of |(?<=\w)(?: (?:skill|school|of|at|lvl|levels?|ranks?)| ?\((?:{_AN_ATTRIBUTE})\)){{1,4}}$"
)
SHEET = SheetLayout(
    (
        *(Stat(name, -99, 99, aliases=(name[:3],)) for name in ATTRIBUTES),
        *(Stat(skill, -99, 99, default=0) for _, skill in KINDS.values()),
        Stat(HERO_POINTS, 0, 999, default=0, is_count=True, aliases=("hero point", "heropoints")),
        Stat(
            ARMOURED,
            default=True,
            aliases=("armored", "armour", "armor"),
            opposites=("unarmoured", "unarmored", "no armour", "no armor"),
        ),
    ),
    others=Stat("skill or school", -99, 99),
    example="dexterity 3, dodge 4, elemental 2, hp 24",
    padding=_PADDING,
)

DAMAGE_TAKEN = {grade: f"{grade.name.lower()} damage" for grade in _GRADES}
CONTROL_BANDS = ("control loses initiative from", "control shrugged off from")
HORROR_BANDS = ("aversion from", "shock from", "obsession from")
CASTING_FAILS = "casting fails from"
EDGE_ESCAPE = "edge escape on"
HOUSE = Layout(
    (
        *(Stat(name, 0, 100, share) for name, share in zip(DAMAGE_TAKEN.values(), (80, 60, 40, 20, 0), strict=True)),
        *(Stat(name, 0, 99, margin) for name, margin in zip(CONTROL_BANDS, (2, 4), strict=True)),
        *(Stat(name, 1, 99, margin) for name, margin in zip(HORROR_BANDS, (2, 4, 6), strict=True)),
        Stat(CASTING_FAILS, 1, 99, default=10),
        Stat(EDGE_ESCAPE, 2, 17, default=16),
    ),
    example="marginal damage: 75",
)


def check_house(house: Stats) -> None:
    for bands in (CONTROL_BANDS, HORROR_BANDS):
        for earlier, later in pairwise(bands):
            if int(house[earlier]) > int(house[later]):
                raise UserError(f"“{later}” can't be lower than “{earlier}”.")


def band(amount: int, starts: tuple[str, ...], roller: Roller) -> int:
    """How many of these house thresholds the amount reaches."""
    return sum(amount >= roller.house_number(name) for name in starts)


def level_modifier(margin: int) -> int:
    if margin >= 0:
        return bisect_right(_STARTS, margin) - 1
    return max(_WORST_MODIFIER, -(-margin // 2) - 1)


class SkillCheck(Check, frozen=True):
    lowest_success = LEVELS[0]

    def grade(self, reading: int, lead: int) -> Grade:
        margin = reading + lead
        return FAILURE if margin < 0 else _GRADES[level_modifier(margin)]


SKILL_CHECK = SkillCheck(TWO_D8)


def entry_name(written: str) -> str:
    """An attribute's or a skill's own name. Refuses the sheet's other entries, which can't be added to a roll."""
    check_name(written, SHEET, _ADDABLE)
    stat = SHEET.known(written)
    if stat and stat.name in (HERO_POINTS, ARMOURED):
        raise UserError(f"“{written}” isn't {_ADDABLE}.")
    return stat.name if stat and stat.is_number else written


def skill_on(stats: Stats, name: str) -> tuple[str, Value] | None:
    """A sheet's entry for a skill or school, which it may call `Elemental magic`."""
    bare = re.sub(r"(?i) magic$", "", SHEET.without_padding(name))
    spellings = (name, SHEET.without_padding(name), f"{bare} magic", bare, f"school of {bare}")
    return next(filter(None, (entry(stats, each) for each in spellings)), None)


def sheet_terms(roller: Roller, *written: str) -> tuple[Term, ...]:
    """Attributes must be on the sheet. A skill or school that isn't counts 0, unless it looks mistyped."""
    names = [entry_name(name) for name in written]
    roller.need(*(name for name in names if name in ATTRIBUTES))
    terms, numbers = [], [name for name, value in roller.stats.items() if not isinstance(value, str)]
    for name in names:
        found = skill_on(roller.stats, name)
        if not found and (guess := closest(name, (*numbers, *ATTRIBUTES), cutoff=0.85) or _in_full(name, numbers)):
            raise UserError(
                f"{roller.name}'s sheet has no {name}. Did you mean {guess}? If not, set it to 0 on the sheet."
            )
        terms.append(Term(found[0], int(found[1])) if found else Term(f"untrained {name}", 0))
    return tuple(terms)


def _in_full(name: str, entries: list[str]) -> str | None:
    """The entry whose first word this is the start of, as `electro` is of `electromagnetic`."""
    start = re.compile(rf"{re.escape(name)}\w", re.IGNORECASE)
    return next(filter(start.match, entries), None) if len(name) >= _SHORTEST_ABBREVIATION else None
