"""A trial is one kind of roll: its options, and the rules that turn them into a check."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from bot.dice import MAX_LENGTH
from bot.errors import NoCharacterError, UserError
from bot.options import Lookup, Option
from bot.rules.check import IMMUNE, Check, Grade, Term, Throw
from bot.rules.effects import Effect
from bot.rules.roller import ANY_SAVE, Roller
from bot.rules.sheet import Stats
from bot.text import fold, listing

TARGET_BOUNDS = (-999, 9_999)
Bonus = Annotated[str | None, Option("A number or dice to add: -2, 1d4", longest=MAX_LENGTH)]
ON_SUCCESS = Option("What a success does to the damage")


class Setup(Struct, frozen=True):
    """One roller's roll, ready for the dice."""

    check: Check
    modifiers: tuple[Term, ...] = ()
    target: Term | None = None  # Only where it differs between savers; see RollType.target.
    settled: Grade | None = None  # If set, no die is rolled.
    spends: str | None = None  # A stat that loses a point.

    def aimed_at(self, target: int) -> "Setup":
        """The same roll against another number, as when the GM amends it."""
        if self.check.roll_under:
            return replace(self, modifiers=(Term("", target),))
        name = self.target.name if self.target and isinstance(self.target.amount, int) else ""
        return replace(self, check=self.check.aimed_at(target), target=Term(name, target))


class Verdict(Struct, frozen=True):
    """A graded roll, from which a trial draws its consequences."""

    setup: Setup
    grade: Grade
    throws: tuple[Throw, ...]
    total: int | None
    target: int | None

    @property
    def margin(self) -> int:
        return (self.total or 0) - (self.target or 0)


class Consequences(Struct, frozen=True):
    notes: tuple[str, ...] = ()  # For whoever sees the outcome.
    details: tuple[str, ...] = ()  # Only for whoever sees the sheet and the target too.
    effects: tuple[Effect, ...] = ()
    share: Fraction | None = None  # Of the damage, where RollType.share can't tell from the grade.


NOTHING_FOLLOWS = Consequences()


class RollType(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Annotated fields become the command's options. Subclasses write `subject` and `prepare`."""

    bonus: Bonus = None

    personal: ClassVar[tuple[str, ...]] = ()  # Options that each player may set for themselves in a call.
    is_save: ClassVar[bool] = True
    damage_verb: ClassVar[str] = "Takes"

    def validate(self) -> None:
        """Refuse options that contradict each other or can't apply."""

    def subject(self) -> str:
        """What the card calls this roll: `Reflex save`."""
        raise NotImplementedError

    def prepare(self, roller: Roller) -> Setup:
        """The check and the sheet's modifiers. `assemble` adds effects and bonuses."""
        raise NotImplementedError

    def target(self, source: Roller | None) -> Term | None:
        """The number or dice that everyone rolls against."""
        return None

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        """How much of the damage this grade lets through."""
        return Fraction(not grade.success)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        return NOTHING_FOLLOWS

    def label(self) -> str | None:
        """What is resisted."""
        return None

    def damage_dice(self) -> str | None:
        return None

    def keywords(self) -> Iterable[str | None]:
        """Words besides the label that an effect's `against` can match."""
        return ()

    def source_name(self) -> str | None:
        """A character whose sheet `target` needs."""
        return None

    def parts(self, roller: Roller) -> list[str]:
        """The things that each roll separately for this roller, such as the items they carry."""
        return [""]

    def topic(self) -> str | None:
        """A name under which the table remembers this trial, for `recall`."""
        return None

    def recall(self, earlier: Self, target: int | None) -> Self:
        """Fill in what was left out, from the last trial on the same topic and its amended target."""
        return self

    def continues(self, roller: Roller) -> Effect | None:
        """The effect that this roll carries on from. The roll is as secret as the save that earned it."""
        return None

    def tags(self) -> set[str]:
        tags = {fold(word) for word in (self.label(), *self.keywords()) if word}
        return tags | {ANY_SAVE} if self.is_save else tags

    def uses_sheet(self, roller: Roller) -> bool:
        """False for someone with no character, whose `bonus` then stands in for the sheet."""
        if roller.character_id is None and not roller.bonuses:
            raise NoCharacterError(
                f"A {self.subject()} needs a sheet, and you have no active character here. "
                "Make one, pick one with /character use, or give your whole modifier as “bonus”."
            )
        return roller.character_id is not None

    def given(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name) is not None and getattr(self, name) is not False]

    def at_most_one(self, *names: str) -> None:
        if len(given := self.given(*names)) > 1:
            raise UserError(f"Give {_quoted(given, 'or')}, not {'both' if len(given) == 2 else 'all'}.")

    def exactly_one(self, *names: str) -> None:
        self.at_most_one(*names)
        if not self.given(*names):
            raise UserError(f"This needs {_quoted(names, 'or')}. Add it and try again.")

    def refuse(self, *names: str, because: str) -> None:
        if given := self.given(*names):
            raise UserError(f"Leave out {_quoted(given, 'and')}: {because}.")


class Save(RollType, frozen=True, kw_only=True):
    """What the five rulesets' saves have in common."""

    against: Annotated[str | None, Option("What is resisted: Hold Person", lookup=Lookup.LABELS)] = None
    damage: Annotated[str | None, Option("A number or dice: 8d6", longest=MAX_LENGTH)] = None

    def label(self) -> str | None:
        return self.against

    def damage_dice(self) -> str | None:
        return self.damage


class SimpleSave(Save, frozen=True, kw_only=True):
    """A save that either halves or negates."""

    on_success: Annotated[Literal["half", "negates"] | None, ON_SUCCESS] = None

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        if not grade.success:
            return Fraction(1)
        halves = (self.on_success or roller.house.get(DAMAGE_ON_SUCCESS, "half")) == "half"
        return Fraction(halves, 2)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        halved = verdict.grade.success and self.on_success == "half" and not self.damage
        return Consequences(("Half effect.",)) if halved else NOTHING_FOLLOWS


DAMAGE_ON_SUCCESS = "damage on success"
"""The house value that `SimpleSave` falls back on."""


def assemble(trial: RollType, roller: Roller, target: Term | None, amended: int | None = None) -> Setup:
    """A roller's whole roll: the ruleset's part, as any ruling amended it, and then effects and bonuses."""
    setup, tags = trial.prepare(roller), trial.tags()
    setup = replace(setup, target=setup.target or target)
    if amended is not None:
        setup = setup.aimed_at(amended)
    immune = any(effect.immune for effect in roller.effects_on(tags))
    return replace(
        setup, modifiers=setup.modifiers + roller.extra_terms(tags), settled=IMMUNE if immune else setup.settled
    )


def damage_share(trial: RollType, grade: Grade, roller: Roller) -> Fraction:
    return Fraction(0) if grade == IMMUNE else trial.share(grade, roller)


def options_of(trial: RollType) -> Stats:
    """The options that were given, as they are stored."""
    options: Stats = to_builtins(trial)
    return options


def _quoted(names: Iterable[str], conjunction: str) -> str:
    return listing([f"“{name}”" for name in names], conjunction)
