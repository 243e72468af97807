"""A condition that lands again keeps what its own save leaves out, so a ruling on the first must reach those parts."""

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.effects.standing import is_named, standing, table_knows
from bot.store import roll_sets
from bot.store.records import AppliedEffect, Roll, RollSet

_PARTS = {"bonus": "bonus", "ongoing": "ongoing", "repeat": "save_ends"}  # Each with its name in a Condition.


def correct_later_landings(
    ctx: TableContext, before: list[AppliedEffect], present: list[AppliedEffect], order: int
) -> None:
    """`before` is a bearer's effects as they were before a ruling on the roll at `order`."""
    later = (each for each in present if each.order > order and is_named(each.effect))
    for each in sorted(later, key=lambda each: each.order):
        was, now = _replaced_by(each, before), _replaced_by(each, present)
        for part, given in _PARTS.items() if each.effect.name else ():
            old, new = (getattr(source.effect, part) if source else None for source in (was, now))
            if old != new and getattr(each.effect, part) == old and not _gave(ctx, each, given):
                if part == "repeat" and now:  # The target is as secret as the save that it came from.
                    each.origin = now.origin
                changes.amend(ctx, each, replace(each.effect, **{part: new}))


def _replaced_by(landing: AppliedEffect, applied: list[AppliedEffect]) -> AppliedEffect | None:
    """The version that the table knew of when this one landed or, for one added by hand and hidden, any."""
    is_unseen = not landing.cause and not table_knows(landing)
    earlier = (each for each in applied if each.effect.key == landing.effect.key and each.order < landing.order)
    return next(iter(standing(earlier, landing.began, lambda each: is_unseen or table_knows(each))), None)


def has_newer_save(ctx: TableContext, roll: Roll) -> bool:
    """Whether the condition that a repeat is for has landed again since its call, with a save of its own."""
    versions = (each for each in roll.effects if each.effect.key == roll.repeats and table_knows(each))
    return any(
        _gave(ctx, each, "save_ends")
        for each in versions
        if each.order >= roll.asked_at and each.effect.name and each.cause
    )


def _gave(ctx: TableContext, applied: AppliedEffect, part: str) -> bool:
    """Whether the save that landed this version gave that part itself."""
    conditions = roll_sets.conditions_of(ctx.db, RollSet.code_in(applied.cause))
    return any(getattr(each, part) for each in conditions if each.name == applied.effect.name)
