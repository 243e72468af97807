"""From a setup to a result: first the dice are thrown, then they are judged."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import Expression, Rolled
from bot.rules.check import IMMUNE, Draw, Grade, Purpose, Term, Throw
from bot.rules.damage import DamageRules, Share, Taken, take_all
from bot.rules.effects import Effect
from bot.rules.matching import Tags, wards_off
from bot.rules.odds import stored_chance, success_chance
from bot.rules.roll_type import RollType
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import CONDITION_IMMUNITIES
from bot.text import listing

Source = Callable[[Term, Purpose], Throw]
"""Gives a value to a term that holds dice."""

Ruling = Literal["forfeit", "next-worst", "reroll", "succeed", "amend", "void", "restore"]


class Thrown(Struct, frozen=True):
    reading: int | None = None
    throws: tuple[Throw, ...] = ()


class Prepared(Struct, frozen=True):
    """All that the rules need to roll for one roller."""

    roll_type: RollType
    roller: Roller
    setup: Setup
    damage_rules: DamageRules

    def tags(self) -> Tags:
        """For matching defences, and so not worked out for a roller whose effects grant none."""
        return self.roll_type.tags_for(self.roller) if any(effect.defence for effect in self.roller.effects) else Tags()

    def share(self, grade: Grade) -> Share:
        if grade == IMMUNE:
            return Share(Fraction(0))
        if self.setup.automatic == grade:  # Evasion needs a save to work with, or a ruling in its place.
            return Share(self.roll_type.share(grade, self.roller))
        return self.roll_type.full_share(grade, self.setup.check, self.roller)

    def warded_off(self) -> list[str]:
        """The conditions that can't land on this roller."""
        wards = [effect for effect in self.roller.effects if effect.immune]
        if isinstance(listed := self.roller.stats.get(CONDITION_IMMUNITIES.name), str):
            wards.append(Effect("", immune=True, against=listed))
        names = self.roll_type.condition_names() if wards else ()
        return [name for name in names if any(wards_off(effect, name) for effect in wards)]

    def defender(self) -> Roller | None:
        """Whose defences meet the damage."""
        return self.roller if self.roll_type.harms_roller() else None


class Result(Struct, frozen=True, array_like=True, gc=False):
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
    taken: tuple[Taken, ...] = ()
    share: tuple[int, int] | None = None  # The part of the damage that the save let through, unless it is all.
    headline: str = ""
    notes: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()  # The effects, bonuses and choices that changed its numbers.
    conditions: tuple[str, ...] = ()
    ruling: Ruling | None = None

    @property
    def damage(self) -> int | None:
        return sum(part.amount for part in self.taken) if self.taken else None

    @property
    def failed(self) -> bool:
        return self.grade is not None and self.grade.success is False


def value_of(term: Term, purpose: Purpose, source: Source) -> Throw:
    return Throw(term.name, term.amount, purpose) if isinstance(term.amount, int) else source(term, purpose)


def throw_dice(setup: Setup, source: Source) -> Thrown:
    throws: list[Throw] = []

    def thrower(term: Term, purpose: Purpose) -> int:
        throws.append(value_of(term, purpose, source))
        return throws[-1].total

    reading = setup.check.throw(thrower)
    if setup.check.advantage and throws[0].total != reading:  # The second die is the one that was kept.
        throws = [replace(throws[0], purpose=Purpose.SPARE), replace(throws[1], purpose=Purpose.MAIN)]
    if reading is not None:
        throws += [value_of(term, Purpose.MODIFIER, source) for term in setup.modifiers]
    return Thrown(reading, tuple(throws))


def judge(
    prepared: Prepared,
    thrown: Thrown,
    attack: Throw | None,
    damage: tuple[Throw, ...],
    *,
    odds_budget: int,
    ruled_a_success: bool = False,
    is_npc: bool = False,
) -> tuple[Result, Consequences]:
    """Grade the dice and work out what follows. `attack` and `damage` were thrown once, for everyone."""
    setup, check, throws = prepared.setup, prepared.setup.check, thrown.throws
    verdict, total, target = _grade(setup, thrown, attack)
    if ruled_a_success and not verdict.grade.success:
        verdict = replace(verdict, grade=check.lowest_success, reading=None, margin=0)
    grade, follows = verdict.grade, _consequences(prepared, verdict)
    taken: tuple[Taken, ...] = ()
    part = None
    if damage:
        share = prepared.share(grade) if follows.share is None else Share(follows.share)
        taken = take_all(damage, share, prepared.defender(), prepared.tags(), prepared.damage_rules)
        part = None if share.usual == 1 else share.usual.as_integer_ratio()
    chance = None if setup.automatic or grade.success is None else success_chance(setup, odds_budget)
    warded = prepared.warded_off() if not grade.success else []
    spared, why = [f"Immune to {listing(warded)}."] * bool(warded), []
    if warded and is_npc:  # Players read the notes, but not the details, which may tell of its sheet.
        spared, why = [f"Not {listing(warded, 'or')}."], spared
    dice = [throw for throw in throws if throw.purpose is not Purpose.MODIFIER]
    prelude, opening = check.explain(dice, thrown.reading) if throws else ("", "")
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
        part,
        follows.headline,
        (*follows.about_the_dice, *follows.notes, *spared),
        (*why, *follows.details, *setup.details),
        setup.extras if throws else (),
    )
    return result, follows


def _grade(setup: Setup, thrown: Thrown, attack: Throw | None) -> tuple[Verdict, int | None, Throw | None]:
    """The verdict, with the total and the target that it compared."""
    check, reading = setup.check, thrown.reading
    if setup.automatic or reading is None:
        return Verdict(setup, setup.automatic or check.early_grade, thrown.throws, None, 0, None), None, None
    added = sum([throw.total for throw in thrown.throws if throw.purpose is Purpose.MODIFIER])
    if check.roll_under:
        verdict = Verdict(setup, check.grade(reading, added), thrown.throws, reading, added - reading, added)
        return verdict, reading, Throw("", added, Purpose.TARGET)
    target = value_of(setup.target, Purpose.TARGET, lambda *_: attack or Throw("", 0)) if setup.target else None
    needed = target.total if target else 0
    grade = check.grade(reading, added - needed)
    return Verdict(setup, grade, thrown.throws, reading, reading + added - needed, needed), reading + added, target


def _consequences(prepared: Prepared, verdict: Verdict) -> Consequences:
    roll_type, roller = prepared.roll_type, prepared.roller
    if verdict.grade != IMMUNE:
        return roll_type.conclude(verdict, roller)
    causes = (effect for effect in roller.effects_on(roll_type.tags_for(roller)) if effect.immune)
    return replace(roll_type.when_immune(roller), details=tuple(f"{e.name}: no save needed." for e in causes))


def as_throw(term: Term, purpose: Purpose, rolled: Rolled, *, typed: bool = False, draw: Draw | None = None) -> Throw:
    value = rolled.value
    fraction = None if value.denominator == 1 else value.as_integer_ratio()
    text, faces, sides = dice_of(term).text, tuple(rolled.faces), tuple(rolled.sides)
    return Throw(term.name, math.floor(value), purpose, text, rolled.shown, faces, sides, fraction, typed, draw)


def dice_of(term: Term) -> Expression:
    assert isinstance(term.amount, Expression), "a source is only asked about dice"
    return term.amount
