"""Carries a ruling over to later rolls that carry on from a ruleset's own effect, such as saves against shock."""

from bot.game.context import TableContext
from bot.game.effects.standing import is_named
from bot.game.rolls.dice_source import DiceSource, thrown_for
from bot.game.rolls.publishing import Revision
from bot.game.rolls.resolver import MOOT, Resolver
from bot.game.rulings import repeat_rulings
from bot.rules.resolution import Result
from bot.store.records import Roll, RollSet


def carry_over(ctx: TableContext, first: RollSet, ruled: list[Roll]) -> str:
    """Each is judged again, oldest first, against what the ones before it have left. Gives a remark."""
    kinds = [name for name, kind in ctx.world.ruleset(first.ruleset).roll_types.items() if kind.carries_on]
    ruled = [roll for roll in ruled if kinds and (roll.is_void or not all(map(is_named, roll.earned)))]
    later = repeat_rulings.rolled_since(ctx, first, ruled, lambda each: each.roll_type in kinds)
    if later is None:
        return repeat_rulings.TOO_MANY
    bearers, overturned = {(roll.character_id, roll.member) for roll in ruled}, []
    for roll_set in later:
        revision, resolver = Revision(ctx, roll_set), Resolver(ctx, roll_set)
        rolls = (roll for roll in roll_set.rolls if (roll.character_id, roll.member) in bearers and not roll.is_void)
        flips = [_judge_again(resolver, roll) for roll in rolls if roll.result]
        revision.store()
        if any(flips):
            revision.tell_of_new_outcomes()
            overturned.append(roll_set.code)
    return repeat_rulings.about_overturned(overturned)


def _judge_again(resolver: Resolver, roll: Roll) -> bool:
    """Whether a success has become a failure, or the reverse. A card that would read the same isn't marked amended."""
    was, earlier = roll.result, roll.earlier
    resolver.aftermath.take_back(roll)
    resolver.replay(roll, DiceSource(resolver.ctx), "amend", keep=thrown_for(roll))
    assert was is not None
    assert roll.result is not None
    if _gist(roll.result) == _gist(was):
        roll.result, roll.earlier = was, earlier
    return roll.result.failed != was.failed


def _gist(result: Result) -> object:
    return result.grade, result.total, result.target, MOOT in result.notes
