"""A character's latest roll sets, which a ruling searches for what has followed from a save."""

from collections.abc import Iterator
from itertools import islice

from bot.game.context import TableContext
from bot.store import roll_sets
from bot.store.records import RollSet


def latest_of(ctx: TableContext, character_id: int | None, most: int, ruleset: str | None = None) -> Iterator[RollSet]:
    """Newest first. Each is charged to the command's budget as it is read."""
    only = roll_sets.Filter(ruleset=ruleset, character_id=character_id)
    for each in islice(roll_sets.search(ctx.db, ctx.table.id, only), most):
        ctx.budget.spend(steps=len(each.rolls) // 2)
        yield each
