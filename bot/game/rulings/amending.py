"""Gives rolls another target, bonus or damage, before they are judged again."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.rolls import validation
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.resolver import Resolver
from bot.rules.check import Purpose, Throw
from bot.rules.notation.damage import with_usual_type
from bot.rules.roll_type import check_bonus
from bot.rules.sheets.layout import Stats
from bot.store.records import Original, Roll
from bot.text import fold


class Amendment(Struct, frozen=True):
    target: int | None = None
    bonus: str | None = None
    damage: str | None = None


NO_AMENDMENT = Amendment()


def amend(resolver: Resolver, rolls: list[Roll], amendment: Amendment, dice: DiceSource) -> None:
    roll_set = resolver.roll_set
    whole = len(rolls) == len(roll_set.rolls)
    if whole and not roll_set.original:
        roll_set.original = Original(roll_set.target, roll_set.damage, resolver.kind.bonus)
    if (target := amendment.target) is not None:
        if all(roll.result and not roll.result.target and not roll.is_void and not roll_set.target for roll in rolls):
            raise UserError("That roll has no target to amend.")
        for roll in rolls:
            roll.amended_target = None if whole else target
        if whole:
            roll_set.amended_target, old = target, roll_set.target
            roll_set.target = old and Throw("" if old.dice else old.name, target, Purpose.TARGET)
    if (bonus := amendment.bonus) is not None:
        check_bonus(bonus, resolver.kind.has_advantage)
        for roll in rolls:
            roll.amended_bonus = None if whole else bonus
            # On one roll the new bonus is the whole of it. On a call, players keep what they added.
            roll.own_bonus = None if len(rolls) == 1 and roll.result else roll.own_bonus
        roll_set.amended = roll_set.amended | ({"bonus": bonus} if whole else {})
    if (damage := amendment.damage) is not None:
        if "damage" not in resolver.kind.__struct_fields__:
            raise UserError("That roll can't have damage.")
        options: Stats = {"damage": ""}
        if fold(damage) != "none":
            options = resolver.kind.options_for_damage(with_usual_type(damage, [each.name for each in roll_set.damage]))
        kind = replace(resolver.kind, **options)
        if not roll_set.is_repeat:
            validation.validate([kind])
        thrown = resolver.throw_damage(kind.damage_parts(), dice, keep=roll_set.damage)
        for roll in rolls:
            roll.amended_damage = None if whole else thrown
        if whole:
            roll_set.damage, roll_set.amended = thrown, roll_set.amended | options


def allow_for_extras(resolver: Resolver, roll: Roll, target: int, throws: tuple[Throw, ...]) -> None:
    """A roll-under save's amended number stands in for the sheet's part, so take off what is added to that."""
    prepared = resolver.prepare(roll)
    extras = sum(len(extra.terms()) for extra in prepared.roller.extras(prepared.roll_type.tags()))
    roll.amended_target = target - sum(throw.total for throw in throws[::-1][:extras])


def allow_for_extras_ahead(resolver: Resolver, roll: Roll, target: int) -> None:
    """The same for someone who has yet to roll. Dice, and what they add themselves, will count on top."""
    with suppress(UserError):  # Their sheet lacks something, and they will be asked for it.
        prepared = resolver.prepare(roll)
        terms = (term for extra in prepared.roller.extras(prepared.roll_type.tags()) for term in extra.terms())
        if prepared.setup.check.roll_under and (flat := sum(t.amount for t in terms if isinstance(t.amount, int))):
            roll.amended_target = target - flat
