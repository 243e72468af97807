"""The odds of a save, with nothing rolled and nothing stored."""

from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import Expression, parse
from bot.game.context import TableContext
from bot.game.rolls import saves
from bot.game.rolls.request import Request
from bot.game.rolls.resolver import Prepared, Resolver
from bot.rules import odds
from bot.rules.check import Grade, Term
from bot.rules.effects import standing
from bot.rules.roll_type import Setup, damage_share

_CURVE_POINTS = 21


class RollerOdds(Struct, frozen=True):
    """None stands for what was too much to count exactly."""

    name: str
    modifiers: tuple[Term, ...]
    by_grade: dict[Grade, Fraction] | None
    success: Fraction | None
    ordinary: Fraction | None
    damage: Fraction | None


class Curve(Struct, frozen=True):
    """The chance of success across targets."""

    axis: str
    targets: list[int]
    chances: list[Fraction]
    ordinary: list[Fraction] | None
    current: int | None


class Report(Struct, frozen=True):
    subject: str
    label: str | None
    dice: str
    roll_under: bool
    target: Term | None
    has_damage: bool
    savers: list[RollerOdds]
    any_fails: Fraction | None
    curve: Curve | None


def report(ctx: TableContext, request: Request) -> Report:
    """Counts the effects that the asker knows of."""
    request.trial.validate()
    challenge = saves.draft(ctx, request, saves.pick_savers(ctx, request))
    resolver = Resolver(ctx, challenge, request.trial)
    damage = parse(dice) if (dice := request.trial.damage_dice()) else None
    prepared = []
    for roll in challenge.rolls:
        resolver.load(roll)
        prepared.append(resolver.prepare_with(roll, standing(filter(ctx.knows_of, roll.effects))))
    setups = [each.setup for each in prepared]
    return Report(
        challenge.subject,
        challenge.label,
        setups[0].check.dice.text,
        setups[0].check.roll_under,
        resolver.target or (setups[0].target if len(setups) == 1 else None),
        damage is not None,
        [_saver_odds(each, damage) for each in prepared],
        odds.chance_that_any_fails(setups) if len(setups) > 1 else None,
        _curve(setups[0]) if len(set(setups)) == 1 else None,
    )


def _saver_odds(prepared: Prepared, damage: Expression | None) -> RollerOdds:
    setup = prepared.setup
    by_grade, expected = odds.chances(setup), None
    if by_grade and damage:
        shares = {grade: damage_share(prepared.trial, grade, prepared.saver) for grade in by_grade}
        taken = {grade: odds.expected_damage(damage, share) for grade, share in shares.items()}
        if None not in taken.values():
            expected = sum((chance * (taken[grade] or 0) for grade, chance in by_grade.items()), Fraction(0))
    by_grade = by_grade and {grade: by_grade[grade] for grade in odds.best_first(setup, by_grade)}
    ordinary = setup.check.ordinary()
    beside = odds.success_chance(replace(setup, check=ordinary)) if ordinary else None
    return RollerOdds(prepared.roll.name, setup.modifiers, by_grade, odds.success_chance(setup), beside, expected)


def _curve(setup: Setup) -> Curve | None:
    """From where success is sure to where it is hopeless; for a roll-under save, across its range."""
    check = setup.check
    span = odds.span(setup)
    if setup.settled or span is None:
        return None
    low, high = span
    step = -(-(high - low) // (_CURVE_POINTS + 1)) or 1
    targets = list(range(low - low % step, high + step, step))
    chances = [odds.success_chance(setup.aimed_at(target)) for target in targets]
    ordinary = check.ordinary()
    beside = [odds.success_chance(replace(setup, check=ordinary).aimed_at(t)) for t in targets] if ordinary else []
    if None in (*chances, *beside):
        return None
    amounts = [term.amount for term in (setup.modifiers if check.roll_under else [setup.target]) if term]
    flat = [amount for amount in amounts if isinstance(amount, int)]
    return Curve(
        "Save number" if check.roll_under else "Difficulty",
        targets,
        [chance or Fraction(0) for chance in chances],
        [chance or Fraction(0) for chance in beside] or None,
        sum(flat) if flat == amounts else None,
    )
