"""The three ways in which a d20 is graded."""

from bot.dice import parse
from bot.rules.check import FAILURE, SUCCESS, Check, Grade

CRITICAL_SUCCESS = Grade("Critical Success", True, exceptional=True)
CRITICAL_FAILURE = Grade("Critical Failure", False)
_DEGREES = (CRITICAL_FAILURE, FAILURE, SUCCESS, CRITICAL_SUCCESS)
_CRITICAL_MARGIN = 10
LOWEST, HIGHEST = 1, 20


class Degrees(Check, frozen=True):
    """Pathfinder's four degrees of success. A natural 20 is a step better, and a natural 1 a step worse."""

    def grade(self, reading: int, lead: int) -> Grade:
        margin = reading + lead
        degree = (margin > -_CRITICAL_MARGIN) + (margin >= 0) + (margin >= _CRITICAL_MARGIN)
        degree += (reading == HIGHEST) - (reading == LOWEST)
        return _DEGREES[min(max(degree, 0), len(_DEGREES) - 1)]


class DeathSave(Check, frozen=True):
    """A natural 1 fails and a natural 20 succeeds, whatever is added."""

    def grade(self, reading: int, lead: int) -> Grade:
        return {LOWEST: FAILURE, HIGHEST: SUCCESS}.get(reading) or super().grade(reading, lead)


_D20 = parse("d20")
PLAIN, DEGREES, DEATH_SAVE = Check(_D20), Degrees(_D20), DeathSave(_D20)
