"""Refuses a save whose options can't go together, before anyone is looked up."""

from collections.abc import Sequence

from bot.errors import UserError
from bot.rules.notation.damage import check_amounts
from bot.rules.roll_type import RollType, check_bonus


def validate(kinds: Sequence[RollType]) -> None:
    for kind in kinds:
        kind.validate()
    first = kinds[0]
    check_bonus(first.bonus, first.has_advantage)
    check_amounts(first.damage_parts())
    if inflicted := first.inflicted():
        check_bonus(inflicted.bonus, first.has_advantage, lasting=True)
        if inflicted.save_ends and not first.needs_dice():
            raise UserError("That allows no save, so no save can end it. Leave out “save ends”.")
    for kind in kinds[1:]:
        if _all_but_modifiers(kind) != _all_but_modifiers(first):
            hint = " Give the damage a type." * (kind.damage_parts() != first.damage_parts())
            raise UserError(f"Those differ in more than what is added to the roll, so I can't choose.{hint}")


def _all_but_modifiers(kind: RollType) -> object:
    return kind.family(), kind.damage_parts(), kind.conditions(), kind.label(), kind.target(None)
