"""From a setup to a result: first the dice are thrown, then they are judged."""

import math
from collections.abc import Callable
from fractions import Fraction

from msgspec import Struct

from bot.rules.check import IMMUNE, Grade, Purpose, Term, Throw
from bot.rules.effects import Effect
from bot.rules.odds import QUICK, stored_chance, success_chance
from bot.rules.roll_type import Consequences, RollType, Setup, Verdict, damage_share
from bot.rules.roller import Roller

Source = Callable[[Term, Purpose], Throw]
"""Gives a value to a term that holds dice."""


class Thrown(Struct, frozen=True):
    reading: int | None = None
    throws: tuple[Throw, ...] = ()


class Result(Struct, frozen=True, omit_defaults=True):
    """Every field has a default, so that a cut-down copy can be built from only what may be seen."""

    grade: Grade | None = None
    throws: tuple[Throw, ...] = ()
    prelude: str = ""
    opening: str = ""
    total: int | None = None
    target: Throw | None = None
    roll_under: bool = False
    total_tells_target: bool = False
    chance: float | None = None
    damage: int | None = None
    share: str = ""
    notes: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()  # The effects among its modifiers.
    ruling: str | None = None


def value_of(term: Term, role: Purpose, source: Source) -> Throw:
    return Throw(term.name, term.amount, role) if isinstance(term.amount, int) else source(term, role)


def throw_dice(setup: Setup, source: Source) -> Thrown:
    throws: list[Throw] = []

    def thrower(term: Term, role: Purpose) -> int:
        throws.append(value_of(term, role, source))
        return throws[-1].total

    reading = setup.check.throw(thrower)
    if reading is not None:
        throws += [value_of(term, Purpose.MODIFIER, source) for term in setup.modifiers]
    return Thrown(reading, tuple(throws))


def judge(
    trial: RollType, roller: Roller, setup: Setup, thrown: Thrown, attack: Throw | None, damage: Throw | None
) -> tuple[Result, tuple[Effect, ...]]:
    """`attack` and `damage` were thrown once, for everyone."""
    check, reading, throws = setup.check, thrown.reading, thrown.throws
    added = sum([throw.total for throw in throws if throw.role is Purpose.MODIFIER])
    total, target = None, None
    if setup.settled or reading is None:
        grade = setup.settled or check.early_grade
    elif check.roll_under:
        grade, total, target = check.grade(reading, added), reading, Throw("", added, Purpose.TARGET)
    else:
        target = value_of(setup.target, Purpose.TARGET, lambda *_: attack or Throw("", 0)) if setup.target else None
        grade, total = check.grade(reading, added - (target.total if target else 0)), reading + added

    if grade == IMMUNE:
        causes = (effect for effect in roller.effects_on(trial.tags()) if effect.immune)
        follows = Consequences(details=tuple(f"{effect.name}: no save needed." for effect in causes))
    else:
        follows = trial.conclude(Verdict(setup, grade, throws, total, target.total if target else None), roller)
    taken, share = None, Fraction(1)
    if damage:
        share = damage_share(trial, grade, roller) if follows.share is None else follows.share
        taken = max(0, math.floor(damage.exact * share))
    chance = None if setup.settled or grade.success is None else success_chance(setup, QUICK)
    prelude, opening = (
        check.explain([t for t in throws if t.role is not Purpose.MODIFIER], reading) if throws else ("", "")
    )
    result = Result(
        grade,
        throws,
        prelude,
        opening,
        total,
        target,
        check.roll_under,
        check.total_tells_target,
        None if chance is None else stored_chance(chance),
        taken,
        "" if share == 1 else f"{share.numerator * 100 / share.denominator:g}%",
        follows.notes,
        follows.details,
        tuple([e.name for e in roller.effects if any(throw.name == e.name for throw in throws)]),
    )
    return result, follows.effects
