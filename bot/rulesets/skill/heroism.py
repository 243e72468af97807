"""Hero points: a d10, declared before the roll."""

from msgspec.structs import replace

from bot.dice import parse
from bot.errors import UserError
from bot.options import Option
from bot.rules.check import Term
from bot.rules.roller import Roller
from bot.rules.setup import Setup
from bot.rulesets.skill.levels import HERO_POINTS
from bot.rulesets.skill.reactions import Fright

HERO_POINT = Option("Spend a hero point for +1d10. On a call, False bars them")
_HERO_DIE = Term("hero point", parse("d10"))


def with_hero_point(setup: Setup, roller: Roller, declared: bool | None) -> Setup:
    if not declared:
        return setup
    if not roller.has_spent:
        _check_allowed(roller)
    return replace(
        setup, modifiers=(*setup.modifiers, _HERO_DIE), spends=HERO_POINTS, extras=(*setup.extras, _HERO_DIE.name)
    )


def _check_allowed(roller: Roller) -> None:
    if not roller.stats.get(HERO_POINTS):
        raise UserError(f"{roller.name} has no hero points left. Roll without one, or add some on the sheet.")
    for effect in roller.effects:
        # A refusal would give a hidden reaction away.
        fright = effect.state_as(Fright)
        if fright and fright.bars_hero_points and not roller.is_hidden(effect):
            raise UserError(f"{effect.name} bars {roller.name}'s hero points. Roll without one.")
