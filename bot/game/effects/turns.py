"""A turn changes the effects that a topic's rolls have left, as when a scene turns threatening."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.roster.standing import for_any_reader
from bot.rules.effects import Effect
from bot.store.records import AppliedEffect, Turn

Rule = Callable[[Effect], Sequence[Effect] | None]
"""What an effect becomes, or None if it stays as it is."""


def apply(ctx: TableContext, turn: Turn, rule: Rule, present: list[AppliedEffect]) -> list[AppliedEffect]:
    """Add new versions of one bearer's effects, each as hidden as the old. After a ruling, this is done afresh."""
    earlier = [each for each in present if each.came_before(turn.order)]
    if all(rule(each.effect) is None for each in earlier):
        return []  # What the turn changed may be long over and deleted, while what it left is still in force.
    last_time = [each for each in present if each.turn == turn.order]
    changes.discard(ctx, last_time, present)
    versions = {
        (effect.key, old.known_to): replace(old, effect=effect, cause=None, due_at=None, turn=turn.order)
        for old in sorted(for_any_reader(earlier, turn.clock), key=lambda each: (each.order, each.id))
        for effect in rule(old.effect) or ()
    }
    for new in versions.values():
        for same in (each for each in last_time if (each.order, each.effect.name) == (new.order, new.effect.name)):
            new.due_at, new.known_to = same.due_at, same.known_to  # It may have been saved against, or revealed.
        changes.land(ctx, new, present, (turn.clock, turn.encounter))
    return list(versions.values())
