"""Hero points: a d10, declared before the roll."""

from msgspec.structs import replace

from bot.dice import parse
from bot.errors import UserError
from bot.options import Option
from bot.rules.check import Term
from bot.rules.roll_type import Setup
from bot.rules.roller import Roller
from bot.rulesets.skill.levels import HERO_POINTS

HERO_POINT = Option("Spend a hero point for +1d10. On a call, False bars them")
BARS_HERO_POINTS = "bars hero points"
_HERO_DIE = Term("hero point", parse("d10"))


def with_hero_point(setup: Setup, roller: Roller, declared: bool | None) -> Setup:
    if not declared:
        return setup
    if not roller.has_spent:
        _check_allowed(roller)
    return replace(setup, modifiers=(*setup.modifiers, _HERO_DIE), spends=HERO_POINTS)


def _check_allowed(roller: Roller) -> None:
    if not roller.stats.get(HERO_POINTS):
        raise UserError(f"{roller.name} has no hero points left. Roll without one, or add some on the sheet.")
    for effect in roller.effects:
        # A refusal would give a hidden reaction away.
        if BARS_HERO_POINTS in effect.data and not effect.hidden:
            raise UserError(f"{effect.name} bars {roller.name}'s hero points. Roll without one.")
