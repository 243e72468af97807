"""Carries a ruling over to a running tally, such as the count of death saves."""

from bot.game.context import TableContext
from bot.game.effects import listing
from bot.game.notices import Text
from bot.game.rolls import publishing
from bot.game.rolls.aftermath import Aftermath
from bot.game.rolls.dice_source import DiceSource, thrown_for
from bot.game.rolls.publishing import Revision
from bot.game.rolls.resolver import Resolver
from bot.game.roster import names
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.death import is_dead
from bot.game.roster.standing import for_any_reader, table_knows
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import TABLE
from bot.store.records import AppliedEffect, Roll, RollSet

_MOST_TOLD = 8
_MOST_RECOUNTED = 8  # Of one roller's later rolls.


def carry_over(ctx: TableContext, revision: Revision, roll_set: RollSet, ruled: list[Roll]) -> str:
    """Later cards keep the count that they had, so the table hears how it now stands. Gives the same for the GM."""
    for_gm, for_table = list[str](), list[str]()
    for roll in ruled[:_MOST_TOLD]:
        later = _since(roll, Aftermath(ctx, roll_set).effects_on(roll))
        for cause in list(dict.fromkeys(each.cause for each in later if each.cause))[:_MOST_RECOUNTED]:
            _judge_again(ctx, cause)
        present = Aftermath(ctx, roll_set).effects_on(roll)
        later += _healed_since(roll_set.cause(roll), present)
        marks = [each for each in listing.known(ctx, present) if each.effect.ends_on_healing]
        if policy.table_sees_outcome(roll_set.secrecy) and any(map(table_knows, later)):
            for_table.append(_tally(ctx, roll, list(filter(table_knows, marks))))
        if not all(map(table_knows, later)) or (later and not for_table):
            for_gm.append(_tally(ctx, roll, [each for each in marks if not table_knows(each)] or marks))
    if for_table:
        revision.notify_table(Text(" ".join(for_table)))
    return " ".join(for_gm)


def the_dead(ctx: TableContext, rolls: list[Roll]) -> set[int]:
    """Those of these players' characters whom the table has seen die."""
    present, ids = EffectsByBearer(ctx), {roll.character_id for roll in rolls if roll.character_id and not roll.npc}
    return {each for each in ids if is_dead(ctx, present[each, 1], TABLE)}


def tell_of_fates(ctx: TableContext, revision: Revision, ruled: list[Roll], were_dead: set[int]) -> None:
    """A ruling on a fall also decides whether the death saves after it count."""
    dead = the_dead(ctx, ruled)
    changed = {roll.character_id: roll.name for roll in ruled if roll.character_id in dead ^ were_dead}
    news = [
        f"{names.now_called(ctx, key, name)} is {'dead' if key in dead else 'no longer dead'}."
        for key, name in changed.items()
    ]
    if news:
        revision.notify_table(Text(" ".join(news[:_MOST_TOLD])))


def _since(roll: Roll, present: list[AppliedEffect]) -> list[AppliedEffect]:
    """The marks that later rolls have left, and the endings with which they have cleared any, oldest first."""
    keys = {each.effect.key for each in present if each.effect.ends_on_healing}
    later = (each for each in present if each.effect.key in keys and each.order > roll.order)
    return sorted((each for each in later if each.root or each.effect.ends_on_healing), key=lambda each: each.order)


def _healed_since(cause: str, present: list[AppliedEffect]) -> list[AppliedEffect]:
    """The endings of a roll's own mark."""
    return [each for each in present if each.effect.key == cause and not each.effect.name]


def _judge_again(ctx: TableContext, cause: str) -> None:
    """For a roll that was moot and now counts, or that cleared the tally and is now moot. Others need no change."""
    roll_set = publishing.load(ctx, RollSet.code_in(cause))
    revision, resolver = Revision(ctx, roll_set), Resolver(ctx, roll_set)
    kind = resolver.kind
    for roll in (each for each in roll_set.rolls if roll_set.cause(each) == cause):
        was_moot = kind.comes_too_late(resolver.prepare(roll).roller)
        left_a_mark = any(each.ends_on_healing for each in roll.earned)
        resolver.rollers.catch_up(roll, present := resolver.aftermath.effects_on(roll))
        # A mark that healing has ended since stays out of the count, whatever its roll would now say.
        is_ended = left_a_mark and not any(
            each.cause == cause for each in for_any_reader(present, ctx.table.state.clock)
        )
        roller = resolver.prepare(roll).roller
        is_moot = kind.sits_out(roller, lambda: 0) if was_moot else kind.comes_too_late(roller)
        if is_moot != was_moot and was_moot == left_a_mark and not is_ended:
            resolver.replay(roll, DiceSource(ctx), "amend", keep=thrown_for(roll))
            revision.store()
            revision.tell_of_new_outcomes()


def _tally(ctx: TableContext, roll: Roll, marks: list[AppliedEffect]) -> str:
    now = f"{marks[0].effect.name}: {marks[0].effect.note}" if marks else "clear."
    return (
        f"With all that has come since, {names.now_called(ctx, roll.character_id, roll.full_name)}'s count is now {now}"
    )
