"""A d20 and a saving throw bonus against a DC, with advantage or disadvantage."""

from typing import Annotated, Literal

from bot.dice import parse
from bot.options import Option
from bot.rules.check import Check, Term
from bot.rules.roll_type import TARGET_BOUNDS, Setup, SimpleSave
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, Ruleset, Section
from bot.rules.sheet import Layout, Stat

CHECKS = {
    None: Check(parse("d20")),
    "advantage": Check(parse("2d20kh1")),
    "disadvantage": Check(parse("2d20kl1")),
}


class D20Save(SimpleSave, frozen=True, kw_only=True):
    dc: Annotated[int, Option("The number to meet", TARGET_BOUNDS)]
    kind: Annotated[Literal["fortitude", "reflex", "will"] | None, Option("Which save")] = None
    mode: Annotated[Literal["advantage", "disadvantage"] | None, Option("Roll two, and keep one")] = None

    personal = ("mode",)

    def subject(self) -> str:
        return f"{self.kind or ''} save".strip().capitalize()

    def keywords(self) -> list[str | None]:
        return [self.kind]

    def target(self, source: Roller | None) -> Term:
        return Term("DC", self.dc)

    def prepare(self, roller: Roller) -> Setup:
        from_sheet = roller.terms(self.kind) if self.kind and self.uses_sheet(roller) else ()
        return Setup(CHECKS[self.mode], from_sheet)


D20 = Ruleset(
    name="d20",
    description="A d20 against a DC, with advantage",
    trials={SAVE: D20Save},
    sheet=Layout(tuple(Stat(name, -10, 30) for name in ("fortitude", "reflex", "will")), example="reflex 5"),
    reference=lambda house: [Section("The save", "Roll a d20, add your bonus, and meet the DC.")],
    example="dc:15 bonus:5 mode:advantage",
)
