"""The odds of a save, with nothing rolled and nothing stored."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from bot.dice.distribution import Weights
from bot.game.context import TableContext
from bot.game.rolls import drafts, saves
from bot.game.rolls.request import Request
from bot.game.secrecy.knowledge import asker_knows
from bot.rules import odds
from bot.rules.check import Grade, Term
from bot.rules.damage import NO_DEFENCES, DamageRules, Defences, Share, defences_of, take
from bot.rules.notation.damage import DamagePart
from bot.rules.resolution import Prepared
from bot.rules.setup import Setup
from bot.text import with_part

_MOST_DAMAGE_CASES = 60_000
_CURVE_POINTS = 21


class RollerOdds(Struct, frozen=True):
    """None stands for what was too much to count exactly."""

    name: str
    modifiers: tuple[Term, ...]
    advantage: int
    target: Term | None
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
    damage_types: tuple[str, ...]  # Empty if there is no damage. Damage with no type has an empty name.
    rollers: list[RollerOdds]
    any_fails: Fraction | None
    curve: Curve | None


def report(ctx: TableContext, request: Request) -> Report:
    """Counts the effects and defences that the asker knows of."""
    resolver = drafts.draft(ctx, request, for_odds=True).resolver
    # Expected damage is what a roller takes, so there is none to give for a roll that deals it.
    roll_set, parts = resolver.roll_set, () if resolver.kind.deals_damage else resolver.kind.damage_parts()
    with saves.offering_to_fill_in(ctx, roll_set):
        prepared = [
            resolver.prepare_with(roll, lambda each: asker_knows(ctx, each.known_to)) for roll in roll_set.rolls
        ]
    setups, damage = [each.setup for each in prepared], ExpectedDamage(parts, resolver.ruleset.damage)
    budget = odds.budget_for_each(setups)
    return Report(
        roll_set.subject,
        roll_set.label,
        setups[0].check.dice.text,
        setups[0].check.roll_under,
        tuple(dict.fromkeys(part.type for part in parts)),
        [
            _roller_odds(with_part(roll.full_name, roll.part), each, damage, budget)
            for roll, each in zip(roll_set.rolls, prepared, strict=True)
        ],
        odds.chance_that_any_fails(setups, budget) if len(setups) > 1 else None,
        _curve(setups[0]) if len(set(setups)) == 1 else None,
    )


class ExpectedDamage:
    """Works out each different share and defence once, with the same `take` that a roll uses."""

    def __init__(self, parts: Sequence[DamagePart], rules: DamageRules) -> None:
        types = dict.fromkeys(part.type for part in parts)
        self._weights = {
            name: odds.damage_weights([part.dice for part in parts if part.type == name]) for name in types
        }
        self._rules, self._cases_left = rules, _MOST_DAMAGE_CASES
        self._means: dict[tuple[str, Share, Defences], Fraction | None] = {}

    def of(self, prepared: Prepared, by_grade: dict[Grade, Fraction]) -> Fraction | None:
        expected, defender = Fraction(0), prepared.defender()
        for name, weights in self._weights.items():
            defences = defences_of(defender, prepared.tags(), name, self._rules) if defender else NO_DEFENCES
            for grade, chance in by_grade.items():
                case = (name, prepared.share(grade), defences)
                if case not in self._means:
                    self._means[case] = self._mean(*case, weights)
                if (mean := self._means[case]) is None:
                    return None
                expected += chance * mean
        return expected if self._weights else None

    def _mean(self, name: str, share: Share, defences: Defences, weights: Weights | None) -> Fraction | None:
        self._cases_left -= len(weights or ())
        if weights is None or self._cases_left < 0:
            return None
        taken = (take(name, value, share, defences, self._rules).amount * weight for value, weight in weights.items())
        return Fraction(sum(taken), sum(weights.values()))


def _roller_odds(name: str, prepared: Prepared, damage: ExpectedDamage, budget: int) -> RollerOdds:
    setup = prepared.setup
    by_grade = odds.chances(setup, budget)
    expected = damage.of(prepared, by_grade) if by_grade else None
    by_grade = by_grade and {grade: by_grade[grade] for grade in odds.best_first(setup, by_grade)}
    ordinary = setup.check.ordinary()
    beside = odds.success_chance(replace(setup, check=ordinary), budget) if ordinary else None
    success = odds.success_chance(setup, budget)
    return RollerOdds(name, setup.modifiers, setup.check.advantage, setup.target, by_grade, success, beside, expected)


def _curve(setup: Setup) -> Curve | None:
    """From where success is sure to where it is hopeless; for a roll-under save, across its range."""
    check = setup.check
    span = odds.span(setup)
    if setup.automatic or span is None:
        return None
    low, high = span
    amounts = [term.amount for term in (setup.modifiers if check.roll_under else [setup.target]) if term]
    flat = [amount for amount in amounts if isinstance(amount, int)]
    current = sum(flat) if flat == amounts else None
    step = -(-(high - low) // (_CURVE_POINTS + 1)) or 1
    # The steps are laid out from the current target, so that it has a bar of its own.
    targets = list(range(low - (low - (current or 0)) % step, high + step, step))
    if current is not None and current not in targets:
        targets = sorted([*targets, current])
    budget = odds.budget_for_each(setup.aimed_at(target) for target in targets)
    chances = [odds.success_chance(setup.aimed_at(target), budget) for target in targets]
    ordinary = check.ordinary()
    beside = [odds.success_chance(replace(setup, check=ordinary).aimed_at(t)) for t in targets] if ordinary else []
    if None in (*chances, *beside):
        return None
    return Curve(
        "Save number" if check.roll_under else "Difficulty",
        targets,
        [chance or Fraction(0) for chance in chances],
        [chance or Fraction(0) for chance in beside] or None,
        current,
    )
