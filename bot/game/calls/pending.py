"""What still waits for someone: calls for their players, and players' spells for the GM."""

from collections.abc import Iterator
from heapq import merge
from itertools import islice

from msgspec import Struct

from bot.game import dispatch
from bot.game.calls import answers, spells
from bot.game.context import TableContext
from bot.game.secrecy import policy
from bot.game.secrecy.views import View, view
from bot.store import roll_sets
from bot.store.records import RollSet

_MOST_LISTED = 25
_OPEN_CALLS_SEARCHED, _ROLLS_SEARCHED = 200, 2_000
# Many a spell needs no save, so a casting that nobody resolves stops waiting after this many more commands.
_CASTINGS_SEARCHED = 20


class Pending(Struct, frozen=True):
    entries: list[tuple[View, str | None]]  # Oldest first, each with the address of its card.
    has_older: bool = False


def listed(ctx: TableContext) -> Pending:
    """For a GM, all that waits for anyone."""
    found: Iterator[RollSet]
    if ctx.is_gm:
        recent = islice(roll_sets.search(ctx.db, ctx.table.id, roll_sets.Filter()), _CASTINGS_SEARCHED)
        castings = [each for each in recent if spells.is_unresolved_casting(ctx, each)]
        found = merge(open_calls(ctx), castings, key=lambda each: -each.id)
    else:
        found = (each for each in open_calls(ctx) if _is_theirs(ctx, each))
    newest = list(islice(found, _MOST_LISTED + 1))
    views = ((each, view(each, policy.asker(ctx))) for each in reversed(newest[:_MOST_LISTED]))
    has_older = len(newest) > _MOST_LISTED or sum(len(each.rolls) for each in newest) > _ROLLS_SEARCHED
    return Pending([(seen, dispatch.link_to(ctx, each.id)) for each, seen in views if seen], has_older)


def _is_theirs(ctx: TableContext, call: RollSet) -> bool:
    """Whether it waits for the asker, or is their own spell."""
    return (
        call.author_id == ctx.user_id if call.spell else any(r.waiting and answers.is_own(ctx, r) for r in call.rolls)
    )


def open_calls(ctx: TableContext) -> Iterator[RollSet]:
    """Newest first, and only as many as are quick to read."""
    rolls = 0
    for call in islice(roll_sets.search(ctx.db, ctx.table.id, roll_sets.Filter(is_open=True)), _OPEN_CALLS_SEARCHED):
        yield call
        if (rolls := rolls + len(call.rolls)) > _ROLLS_SEARCHED:
            return


def open_repeats(ctx: TableContext) -> Iterator[RollSet]:
    """The calls that rounds have made, and that still wait."""
    return roll_sets.search(ctx.db, ctx.table.id, roll_sets.Filter(is_open_repeat=True))
