"""A condition that lands again keeps what its own save leaves out, so a ruling on the first must reach those parts."""

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.effects.merging import inherited
from bot.game.roster.standing import as_it_was, identity, is_known_to_all, is_named, standing, table_knows
from bot.rules.effects import Effect
from bot.store.records import AppliedEffect, Roll


def correct_later_landings(
    ctx: TableContext, before: list[AppliedEffect], present: list[AppliedEffect], order: int
) -> None:
    """`before` is a bearer's effects as they were before a ruling on the roll at `order`."""
    named = (each for each in present if is_named(each.effect))
    for each in sorted(named, key=lambda each: (abs(each.order), each.id)):
        if each.effect.name and each.order > order:
            _inherit(ctx, each, _replaced_by(each, before), _replaced_by(each, present))
        elif each.cause and not each.effect.name:
            changes.suspend(ctx, each, is_suspended=_ends_what_allows_no_save(each, present))


def _inherit(ctx: TableContext, landing: AppliedEffect, was: AppliedEffect | None, now: AppliedEffect | None) -> None:
    """It takes whatever differs between the version that it used to replace and the one that it now does."""
    before, after = (inherited(source.effect if source else Effect(""), landing.effect) for source in (was, now))
    parts = {name: part for name, part in after.items() if part != before[name]}
    if "repeat" in parts:
        landing.due_at = (landing.due_at or landing.began + ctx.round_seconds()) if parts["repeat"] else None
        landing.origin = now.origin if now else landing.origin  # The target is as secret as its own save.
    if parts:
        changes.amend(ctx, landing, replace(landing.effect, **parts))


def _ends_what_allows_no_save(ending: AppliedEffect, present: list[AppliedEffect]) -> bool:
    """For a repeat's success. It goes by the last version before it that its readers know of, if there is one."""
    named = (each for each in present if identity(each) == identity(ending) and each.effect.name)
    earlier = [each for each in named if each.order <= abs(ending.order)]
    latest = max(earlier, key=lambda each: (is_known_to_all(each, ending.known_to), each.order), default=None)
    return latest is not None and latest.effect.repeat is None


def _replaced_by(landing: AppliedEffect, applied: list[AppliedEffect]) -> AppliedEffect | None:
    """The version that the table knew of when this one landed or, for one added by hand and hidden, any."""
    is_unseen = not landing.cause and not table_knows(landing)
    earlier = (each for each in applied if each.effect.key == landing.effect.key and each.order < landing.order)
    then = (as_it_was(each, landing.encounter) for each in earlier)
    return next(iter(standing(then, landing.began, lambda each: is_unseen or table_knows(each))), None)


def has_newer_save(roll: Roll, key: str) -> bool:
    """Whether a condition that a repeat is for has landed again since its call, with a save of its own."""
    versions = (each for each in roll.effects if each.effect.key == key and table_knows(each))
    newer = (each for each in versions if each.order >= roll.asked_at and each.effect.name and each.cause)
    return any("repeat" not in each.effect.left_out for each in newer)
