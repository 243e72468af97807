"""Carries a ruling over to the saves that rounds have asked for since, against a condition that it touched."""

from itertools import islice, takewhile

from bot.game.context import TableContext
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.publishing import Revision
from bot.game.rolls.resolver import Resolver
from bot.game.secrecy import policy
from bot.rules.effects import Repeat
from bot.store import roll_sets
from bot.store.records import Roll, RollSet

MOST_ROLLS = 150
_MOST_SEARCHED = 100  # Of each character's latest roll sets.


def carry_over(ctx: TableContext, first: RollSet, ruled: list[Roll]) -> str:
    """Repeats take the new target and bonus, and one that a void excused this round waits again. Gives a remark."""
    saves = {(first.cause(roll), each.key): each.repeat for roll in ruled for each in roll.earned if each.repeat}
    later = _repeats_since(ctx, first, {roll.character_id or 0 for roll in ruled if roll.earned}) if saves else []
    if later is None:
        return "Too many repeat saves have followed for me to change, so rule on those yourself."
    for repeat in later:
        asked = [(roll, save) for roll in repeat.rolls if (save := _asked_by(repeat, roll, saves))]
        if not asked:
            continue
        revision, resolver = Revision(ctx, repeat), Resolver(ctx, repeat)
        changed = [roll for roll, save in asked if _follow(resolver, roll, save)]
        if changed:
            revision.store()
            revision.tell_of_new_outcomes()
    return ""


def _repeats_since(ctx: TableContext, first: RollSet, character_ids: set[int]) -> list[RollSet] | None:
    """Oldest first, or None if they hold too many rolls."""
    found: dict[int, RollSet] = {}
    for character_id in character_ids:
        latest = roll_sets.search(
            ctx.db, ctx.table.id, roll_sets.Filter(ruleset=first.ruleset, character_id=character_id)
        )
        for each in islice(takewhile(lambda each: each.id > first.id, latest), _MOST_SEARCHED):
            found |= {each.id: each} if each.is_repeat else {}
            ctx.budget.spend(steps=len(each.rolls) // 2)
            if sum(len(repeat.rolls) for repeat in found.values()) > MOST_ROLLS:
                return None
    return [found[key] for key in sorted(found)]


def _asked_by(repeat: RollSet, roll: Roll, saves: dict[tuple[str, str], Repeat]) -> Repeat | None:
    """The save as it now stands, if one of the ruled rolls' conditions asked for this repeat."""
    versions = (
        each for each in roll.effects if each.effect.key == roll.repeats and policy.may_show_target_of(repeat, each)
    )
    return next(filter(None, (saves.get((each.cause or "", each.effect.key)) for each in versions)), None)


def _follow(resolver: Resolver, roll: Roll, save: Repeat) -> bool:
    """False if nothing changes. A ruling on the repeat itself stands."""
    ctx, repeat = resolver.ctx, resolver.roll_set
    if not roll.result:
        waits_again = roll.excused == "closed" and roll.clock == ctx.table.state.clock
        roll.excused = None if waits_again else roll.excused
        return waits_again
    target = repeat.amended_target if roll.amended_target is None else roll.amended_target
    bonus = resolver.kind.bonus if roll.amended_bonus is None else roll.amended_bonus
    if roll.is_void or repeat.original or (target, bonus) == (save.target, save.options.get("bonus")):
        return False
    roll.amended_target = save.target
    roll.amended_bonus = str(save.options["bonus"]) if "bonus" in save.options else None
    resolver.replay(roll, DiceSource(ctx), "amend", keep=roll.result.throws)
    return True
