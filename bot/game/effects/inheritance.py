"""A condition that lands again keeps what its own save leaves out, so a ruling on the first must reach those parts."""

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.effects.standing import table_knows
from bot.rules.effects import Effect
from bot.store import roll_sets
from bot.store.records import AppliedEffect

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


def _gave(ctx: TableContext, applied: AppliedEffect, part: str) -> bool:
    """Whether the save that landed this version gave that part itself."""
    roll_set = roll_sets.by_code(ctx.db, ctx.table.id, (applied.cause or "").partition("-")[0])
    own = (each for each in roll_set.conditions if each.name == applied.effect.name) if roll_set else ()
    return any(getattr(each, part) for each in own)
