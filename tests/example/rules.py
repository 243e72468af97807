"""Three six-sided dice and a trait, against a difficulty."""

from typing import Annotated, Literal

from bot.dice import parse
from bot.options import Option
from bot.rules.check import Check, Term
from bot.rules.roll_type import TARGET_BOUNDS, SimpleSave
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, Ruleset, Section, Shorthand
from bot.rules.setup import Setup
from bot.rules.sheets.layout import SheetLayout, Stat

TRAITS = ("body", "wits", "nerve")
USUAL, CAREFUL = Check(parse("3d6")), Check(parse("4d6kh3"))


class TraitSave(SimpleSave, frozen=True, kw_only=True):
    difficulty: Annotated[int | None, Option("The total to meet", TARGET_BOUNDS)] = None
    trait: Annotated[Literal["body", "wits", "nerve"] | None, Option("Which trait")] = None
    careful: Annotated[bool, Option("Roll a fourth die, and drop the lowest")] = False

    personal = ("careful",)

    def validate(self) -> None:
        self.exactly_one("difficulty")

    def subject(self) -> str:
        return f"{self.trait or ''} save".strip().capitalize()

    def target(self, source: Roller | None) -> Term:
        return Term("", self.difficulty or 0)

    def prepare(self, roller: Roller) -> Setup:
        from_sheet = roller.terms(self.trait) if self.trait and self.uses_sheet(roller) else ()
        return Setup(CAREFUL if self.careful else USUAL, from_sheet)


TRIAD = Ruleset(
    name="triad",
    description="3d6 and a trait against a difficulty",
    roll_types={SAVE: TraitSave},
    sheet=SheetLayout(tuple(Stat(name, -5, 10) for name in TRAITS), example="wits 2"),
    reference=lambda house: [Section("The save", "Roll 3d6, add your trait, and meet the difficulty.")],
    example="difficulty:12 bonus:2",
    shorthand=Shorthand(("trait",), "difficulty", "what:wits target:12", TRAITS),
)
