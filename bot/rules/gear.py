"""A piece of gear, to and from the options of `gear`."""

from msgspec import to_builtins

from bot.errors import UserError
from bot.rules.roll_type import check_bonus
from bot.rules.ruleset import GearOptions, Ruleset
from bot.rules.sheets.layout import Gear, Stats

MAX_GEAR = 50


def checked_gear(ruleset: Ruleset, given: Stats, old: Gear | None = None) -> Gear:
    """A piece of gear from its options, over those that it had."""
    if ruleset.gear is None:
        raise UserError(f"The {ruleset.name} ruleset has no gear.")
    options = ruleset.gear(**(gear_options(old) if old else {}) | given).settled(given)  # type: ignore[arg-type]
    values: Stats = to_builtins(options)
    if options.bonus:
        check_bonus(options.bonus, has_advantage=False, lasting=True)
    traits = {name: value for name, value in values.items() if name not in GearOptions.__struct_fields__}
    bonus = None if options.bonus == "0" else options.bonus
    return Gear(options.name or "", bonus, options.equipped is not False, traits)


def gear_options(gear: Gear) -> Stats:
    bonus = {"bonus": gear.bonus} if gear.bonus else {}
    return {"name": gear.name, "equipped": gear.equipped, **bonus, **gear.traits}
