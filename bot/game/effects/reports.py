"""Tells of a change to effects: the asker, the table, and any player who alone knows of one."""

from collections.abc import Iterable

from bot.game import outbox
from bot.game.context import TableContext
from bot.game.effects import listing
from bot.game.notices import EffectsChanged
from bot.game.outbox import Replies
from bot.game.roster.standing import table_knows
from bot.store.records import AppliedEffect


def report(
    ctx: TableContext,
    title: str,
    applied: Iterable[AppliedEffect],
    *,
    in_force: bool = True,
    remark: str = "",
    discreet: bool = True,
) -> Replies:
    """The table reads the `remark` too.

    With `discreet`, a GM is answered in private even if nothing hidden was touched, or the form would tell.
    """
    applied = list(applied)
    # A running tally is left out, since its wording may draw on saves that the player doesn't know of.
    private = [each for each in applied if not table_knows(each) and not each.effect.ends_on_healing]
    for user_id in dict.fromkeys(user_id for each in private for user_id in each.known_to):
        known = listing.views(ctx, (each for each in private if user_id in each.known_to), for_gm=False)
        outbox.tell_player(ctx, user_id, EffectsChanged(title, tuple(known), in_force))
    visible = tuple(listing.views(ctx, filter(table_knows, applied), for_gm=False))
    public = EffectsChanged(title, visible, in_force, remark) if visible else None
    if public and not ctx.backstage and not (discreet and ctx.is_gm):
        return outbox.announce(ctx, public)
    own = EffectsChanged(title, tuple(listing.views(ctx, applied, for_gm=ctx.is_gm)), in_force, remark)
    return outbox.announce_apart(ctx, own, public)
