"""Carries a ruling over to later rolls that carry on from a ruleset's own effect, such as saves against shock."""

import math

from bot.game.context import TableContext
from bot.game.effects import turns
from bot.game.rolls import publishing
from bot.game.rolls.aftermath import Aftermath
from bot.game.rolls.dice_source import DiceSource, thrown_for
from bot.game.rolls.publishing import Revision
from bot.game.rolls.resolver import MOOT, Resolver
from bot.game.roster.standing import is_named
from bot.game.rulings import repeat_rulings
from bot.rules.resolution import Result
from bot.store.records import AppliedEffect, Roll, RollSet, Turn


def carry_over(ctx: TableContext, first: RollSet, ruled: list[Roll]) -> str:
    """Each is judged again, oldest first, against what the rolls and turns before it have left. Gives a remark."""
    kinds = [name for name, kind in ctx.world.ruleset(first.ruleset).roll_types.items() if kind.carries_on]
    ruled = [roll for roll in ruled if kinds and (roll.is_void or not all(map(is_named, roll.earned)))]
    later = repeat_rulings.rolled_since(ctx, first, ruled, lambda each: each.roll_type in kinds)
    if later is None:
        return repeat_rulings.TOO_MANY
    waiting, overturned = _turns_since(ctx, first, ruled), []
    turned = "Its scene has changed since, so /effect list has what stands now." * any(waiting.values())

    def catch_up(roll: Roll, present: list[AppliedEffect], order: float) -> None:
        due = waiting[roll.bearer]
        while due and due[0][0].order <= order:
            turns.apply(ctx, *due.pop(0), present)

    for roll_set in later:
        revision, resolver = Revision(ctx, roll_set), Resolver(ctx, roll_set)
        flips = []
        for roll in roll_set.rolls:
            if roll.bearer in waiting and roll.result and not roll.is_void:
                catch_up(roll, resolver.aftermath.effects_on(roll), roll.order)
                flips.append(_judge_again(resolver, roll))
        revision.store()
        if any(flips):
            revision.tell_of_new_outcomes()
            overturned.append(roll_set.code)
    aftermath = Aftermath(ctx, first)
    for roll in (each for each in ruled if waiting[each.bearer]):
        catch_up(roll, aftermath.effects_on(roll), math.inf)
    return f"{repeat_rulings.about_overturned(overturned)} {turned}".strip()


def _turns_since(ctx: TableContext, first: RollSet, ruled: list[Roll]) -> dict[object, list[tuple[Turn, turns.Rule]]]:
    """For each roller, oldest first: those of the ruled roll's own topic, or of the saves that it carries on from."""
    ruleset, sets = ctx.world.ruleset(first.ruleset), [first]
    if ruleset.roll_types[first.roll_type].carries_on:
        roots = {each.root for roll in ruled for each in roll.effects if each.root and each.effect.repeat}
        sets = [publishing.load(ctx, code) for code in set(map(RollSet.code_in, roots))]
    found = {
        turn.order: (turn, ruleset.roll_type(each.roll_type, each.current_options).turned)
        for each in sets
        for turn in each.turns
    }

    def since(roll: Roll) -> list[tuple[Turn, turns.Rule]]:
        later = (found[order] for order in sorted(found) if order > roll.order)
        return [each for each in later if each[0].bearers is None or roll.bearer in each[0].bearers]

    return {roll.bearer: since(roll) for roll in ruled}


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
