"""A condition that lands again keeps what its own save leaves out, so a ruling on the first must reach those parts."""

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.effects.standing import table_knows
from bot.rules.effects import Effect
from bot.store import roll_sets
from bot.store.records import AppliedEffect, Roll

_PARTS = {"bonus": "bonus", "ongoing": "ongoing", "repeat": "save_ends"}  # Each with its name in a Condition.


def correct_later_landings(
    ctx: TableContext, versions: list[AppliedEffect], order: int, was: Effect | None, now: Effect | None
) -> list[AppliedEffect]:
    """`versions` are one condition's, after a ruling on the roll at `order`, which earned `was` and earns `now`.

    Gives those whose damage each round has changed.
    """
    versions = sorted((each for each in versions if each.effect.name), key=lambda each: each.order)
    visible = [each for each in versions if each.order <= order and table_knows(each)]
    earlier = next((each.effect for each in reversed(visible) if each.order < order), None)
    later, changed = [each for each in versions if each.order > order and each.cause], []
    for part, given in _PARTS.items():
        old, new = (getattr(effect, part) if effect else None for effect in (was or earlier, now or earlier))
        for each in later if old != new else ():
            if _gave(ctx, each, given):
                if table_knows(each):  # Those after it kept that one instead.
                    break
            elif getattr(each.effect, part) == old:
                if part == "repeat" and visible:  # The target is as secret as the save that it came from.
                    each.origin = visible[-1].origin
                changes.amend(ctx, each, replace(each.effect, **{part: new}))
                changed += [each] * (part == "ongoing")
    return changed


def has_newer_save(ctx: TableContext, roll: Roll, call_id: int) -> bool:
    """Whether the condition that a repeat is for has landed again since its call, with a save of its own."""
    versions = (each for each in roll.effects if each.effect.key == roll.repeats and table_knows(each))
    return any(_gave(ctx, each, "save_ends", after=call_id) for each in versions if each.effect.name and each.cause)


def _gave(ctx: TableContext, applied: AppliedEffect, part: str, after: int = 0) -> bool:
    """Whether the save that landed this version gave that part itself, and has a higher id than `after`."""
    conditions = roll_sets.conditions_of(ctx.db, (applied.cause or "").partition("-")[0], after=after)
    return any(getattr(each, part) for each in conditions if each.name == applied.effect.name)
