"""A roll before its dice, the verdict on them, and what follows from that."""

from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from bot.rules.check import Check, Grade, Term, Throw
from bot.rules.effects import Effect


class Setup(Struct, frozen=True):
    """One roller's check, with all that is added to it."""

    check: Check
    modifiers: tuple[Term, ...] = ()
    target: Term | None = None  # A ruleset sets it only where it differs between rollers; see RollType.target.
    automatic: Grade | None = None  # If set, no die is rolled.
    spends: str | None = None  # A stat that loses a point.
    extras: tuple[str, ...] = ()  # The effects and typed bonuses that count.
    details: tuple[str, ...] = ()  # Why an effect that applies doesn't count.

    def aimed_at(self, target: int) -> "Setup":
        """The same roll against another number, as when the GM amends it."""
        if self.check.roll_under:
            return replace(self, modifiers=(Term("", target),))
        name = self.target.name if self.target and isinstance(self.target.amount, int) else ""
        return replace(self, check=self.check.aimed_at(target), target=Term(name, target))


class Verdict(Struct, frozen=True):
    """A graded roll, from which a roll type draws its consequences."""

    setup: Setup
    grade: Grade
    throws: tuple[Throw, ...]
    reading: int | None  # The dice before modifiers; None if the grade didn't come from them.
    margin: int
    target: int | None


class Consequences(Struct, frozen=True):
    notes: tuple[str, ...] = ()  # For whoever sees the outcome.
    details: tuple[str, ...] = ()  # Only for whoever sees the sheet and the target too.
    effects: tuple[Effect, ...] = ()
    headline: str = ""  # A word or two of the notes, for a line in a group.
    share: Fraction | None = None  # Of the damage, where RollType.share can't tell from the grade.
    raises_to: int = 0  # Hit points, if the roller has fewer.
    about_the_dice: tuple[str, ...] = ()  # Notes that hold for a repeat of the save too.


NOTHING_FOLLOWS = Consequences()
