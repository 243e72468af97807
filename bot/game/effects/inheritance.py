"""A condition that lands again keeps what its own save leaves out, so a ruling on the first must reach those parts."""

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.effects.standing import as_it_was, is_named, standing, table_knows
from bot.rules.effects import Effect
from bot.store.records import AppliedEffect, Roll


def correct_later_landings(
    ctx: TableContext, before: list[AppliedEffect], present: list[AppliedEffect], order: int
) -> None:
    """`before` is a bearer's effects as they were before a ruling on the roll at `order`."""
    later = (each for each in present if each.order > order and is_named(each.effect))
    for each in sorted(later, key=lambda each: each.order):
        was, now = _replaced_by(each, before), _replaced_by(each, present)
        inherited = {part: _part(now, part) for part in each.effect.left_out if _part(was, part) != _part(now, part)}
        if "repeat" in inherited and now:  # The target is as secret as the save that it came from.
            each.origin = now.origin
        if inherited:
            changes.amend(ctx, each, replace(each.effect, **inherited))


def _part(source: AppliedEffect | None, name: str) -> object:
    return getattr(source.effect if source else Effect(""), name)


def _replaced_by(landing: AppliedEffect, applied: list[AppliedEffect]) -> AppliedEffect | None:
    """The version that the table knew of when this one landed or, for one added by hand and hidden, any."""
    is_unseen = not landing.cause and not table_knows(landing)
    earlier = (each for each in applied if each.effect.key == landing.effect.key and each.order < landing.order)
    then = (as_it_was(each, landing.encounter) for each in earlier)
    return next(iter(standing(then, landing.began, lambda each: is_unseen or table_knows(each))), None)


def has_newer_save(roll: Roll) -> bool:
    """Whether the condition that a repeat is for has landed again since its call, with a save of its own."""
    versions = (each for each in roll.effects if each.effect.key == roll.repeats and table_knows(each))
    newer = (each for each in versions if each.order >= roll.asked_at and each.effect.name and each.cause)
    return any("repeat" not in each.effect.left_out for each in newer)
