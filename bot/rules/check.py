"""The core of a roll: which dice are thrown, and how their reading is graded."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from fractions import Fraction
from typing import ClassVar

from msgspec import Struct

from bot.dice import Expression
from bot.dice.expression import bounds


class Term(Struct, frozen=True):
    """A named number, or named dice still to be rolled."""

    name: str
    amount: int | Expression
    hidden: bool = False  # It comes from an effect that the table doesn't know of.

    @classmethod
    def of(cls, name: str, dice: Expression, hidden: bool = False) -> "Term":
        """A term for these dice, or for their value if there is nothing to roll."""
        fixed = None if dice.dice_count else bounds(dice.root)[0]
        return cls(name, fixed if isinstance(fixed, int) else dice, hidden)


class Purpose(IntEnum):
    """What a term does in a roll, which decides who sees it and what a forfeit does to it."""

    MAIN = 0
    MODIFIER = 1
    PRELUDE = 2  # Dice of a roll that comes before the main one.
    PRELUDE_MODIFIER = 3
    GM = 4
    TARGET = 5
    DAMAGE = 6
    SPARE = 7  # With advantage or disadvantage, the die that isn't kept.
    DURATION = 8


class Draw(Struct, frozen=True, array_like=True, gc=False):
    """Where verifiable faces came from: the first has this index, and the rest follow on."""

    seed_number: int
    count: int
    interaction: int
    index: int


class Throw(Struct, frozen=True, array_like=True, gc=False):
    """A term once it has a value."""

    name: str
    total: int
    purpose: Purpose = Purpose.MODIFIER
    dice: str = ""
    shown: str = ""
    faces: tuple[int, ...] = ()
    sides: tuple[int, ...] = ()
    fraction: tuple[int, int] | None = None  # The value before rounding, where that differs.
    typed: bool = False
    draw: Draw | None = None

    @property
    def exact(self) -> int | Fraction:
        return Fraction(*self.fraction) if self.fraction else self.total


class Grade(Struct, frozen=True, array_like=True, gc=False):
    """The outcome of a roll. `success` is None where there is no verdict."""

    name: str
    success: bool | None
    exceptional: bool = False


SUCCESS = Grade("Success", True)
FAILURE = Grade("Failure", False)
IMMUNE = Grade("Immune", True, exceptional=True)

Thrower = Callable[[Term, Purpose], int]


class _WithAdvantage(Struct, frozen=True, kw_only=True):
    """A base of its own keeps these fields keyword-only, so that subclasses of Check can add required ones."""

    advantage: int = 0  # 1 keeps the better of two throws, and -1 the worse.
    cancelled: bool = False  # The roller has both, and so neither.


class Check(_WithAdvantage, frozen=True):
    """Roll the dice, add the modifiers, meet the target. Subclasses change the reading or the grades.

    Rolls and odds both go through `throw` and `grade`, so they can't disagree. Odds are cached by
    check, so a check's fields must hold everything that those two methods depend on.
    """

    dice: Expression

    roll_under: ClassVar[bool] = False  # The modifiers then add up to the target.
    total_tells_target: ClassVar[bool] = False
    holds_modifiers: ClassVar[bool] = False  # If so, each roller's check differs, and is counted afresh.
    is_one_of_few: ClassVar[bool] = False  # If so, it is worth counting once however long that takes.
    early_grade: ClassVar[Grade] = SUCCESS
    lowest_success: ClassVar[Grade] = SUCCESS

    def throw(self, thrower: Thrower) -> int | None:
        """The reading before modifiers, or None if the roll ends at once, with `early_grade`."""
        die = Term("", self.dice)
        first = thrower(die, Purpose.MAIN)
        if not self.advantage:
            return first
        return (max if self.advantage > 0 else min)(first, thrower(die, Purpose.SPARE))

    def grade(self, reading: int, lead: int) -> Grade:
        """`lead` is the modifiers less the target. Each grade must cover one unbroken run of leads."""
        return SUCCESS if reading + lead >= 0 else FAILURE

    def explain(self, throws: Sequence[Throw], reading: int | None) -> tuple[str, str]:
        """A line to go before the arithmetic, if any, and the way that the arithmetic opens."""
        if not self.advantage:
            return "", throws[0].shown + " (advantage and disadvantage cancel)" * self.cancelled
        kept, spare = sorted(throws, key=lambda throw: throw.purpose)
        return "", f"{kept.shown} ({'advantage' if self.advantage > 0 else 'disadvantage'}; dropped {spare.total})"

    def forfeit_reading(self, better_by: int) -> int | None:
        """The reading that a forfeit imposes, where turning the dice to their worst wouldn't give it."""
        return None

    def aimed_at(self, target: int) -> "Check":
        """This check with another target, for those that hold one."""
        return self

    def ordinary(self) -> "Check | None":
        """The plain check whose odds should be shown beside this one's."""
        return None


def sum_text(throws: Iterable[Throw], opening: str = "") -> str:
    """`d20 13 + Reflex 13 − curse d4 2`: every number with its name."""
    text = opening
    for throw in throws:
        value = throw.shown or str(throw.total).replace("-", "−")
        compound = _is_compound(value)
        negative = value.startswith("−") and not compound
        value = f"({value})" if compound and throw.name else value.removeprefix("−" if negative else "")
        value = f"({value})" if throw.name[-1:].isdecimal() and value.isdecimal() else value  # As in Frightened 2.
        sign = (" − " if negative else " + ") if text else "−" if negative else ""
        text += f"{sign}{throw.name} {value}" if throw.name else sign + value
    return text


def _is_compound(shown: str) -> bool:
    depth = 0
    for character in shown[1:]:
        depth += (character == "(") - (character == ")")
        if depth <= 0 and character in "+−×÷":
            return True
    return False
