"""Any dice, with no target. Being a roll type gives `/roll` secrecy, history and verifiable dice."""

from bot.dice import parse, parse_bonus
from bot.errors import UserError
from bot.rules.check import Check, Grade
from bot.rules.roll_type import RollType
from bot.rules.roller import Roller
from bot.rules.ruleset import Ruleset, Shorthand
from bot.rules.setup import Setup
from bot.rules.sheets.layout import Layout

ROLLED = Grade("Rolled", None)


class _Ungraded(Check, frozen=True):
    def grade(self, reading: int, lead: int) -> Grade:
        return ROLLED


class PlainRoll(RollType, frozen=True, kw_only=True):
    dice: str
    title: str | None = None

    is_save = False

    def validate(self) -> None:
        if self.bonus and parse_bonus(self.bonus).changes_the_die:
            raise UserError("For a plain roll, advantage goes with the dice, as in: /roll d20+5 adv.")

    def subject(self) -> str:
        return self.title or "Roll"

    def prepare(self, roller: Roller) -> Setup:
        return Setup(_Ungraded(parse(self.dice)))


PLAIN = Ruleset(
    "roll", "Any dice", {"roll": PlainRoll}, Layout(), lambda house: (), "", Shorthand((), "", ""), house=Layout()
)
