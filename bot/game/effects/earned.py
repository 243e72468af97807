"""The effects that rolls earn, and what rulings and reveals do to them."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.roster.standing import identity, is_named, standing, table_knows
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import KnownTo, is_known
from bot.rules.effects import Effect
from bot.store.records import EVERYONE, AppliedEffect, Roll, RollSet, Secrecy
from bot.text import fold


def apply(
    ctx: TableContext,
    roll_set: RollSet,
    roll: Roll,
    earned: Sequence[Effect],
    carried_on: Sequence[AppliedEffect],
    present: list[AppliedEffect],
) -> None:
    """Make a roll's effects those in `earned`.

    One that it had earned already keeps whatever has become of it since: it may have been revealed, changed or
    removed. One that it no longer earns goes, together with the versions that carried it on.
    """
    assert roll.character_id is not None
    cause = roll_set.cause(roll)
    before = {_mark(effect): effect for effect in roll.earned}
    roll.earned = tuple(effect if effect.key else replace(effect, key=cause) for effect in earned)
    now = {_mark(effect): effect for effect in roll.earned}
    dropped = {effect.key for mark, effect in before.items() if mark not in now}
    own = [each for each in present if cause in (each.cause, each.root)]
    gone = (each for each in own if each.effect.key in dropped)
    # A later save that ended a condition still stands, should this one be restored. So does what was added by hand.
    changes.discard(
        ctx, (e for e in gone if e.cause == cause or (e.cause and e.effect.name) or not is_named(e.effect)), present
    )
    for mark, effect in now.items():
        if mark in before and effect.key not in dropped:
            versions = (e for e in own if (e.effect.key, e.effect.tells_margin) == (effect.key, effect.tells_margin))
            for each in versions if before[mark] != effect else ():
                changes.amend(ctx, each, _corrected(each.effect, before[mark], effect))
            continue
        continued = max(carried_on, key=lambda each: each.effect.key == effect.key, default=None)
        new = AppliedEffect(
            roll.character_id,
            roll.member,
            effect,
            _who_knows(roll_set, roll, effect, continued),
            _order(roll, effect, continued, present),
            None if is_named(effect) else roll_set.ruleset,
            cause,
            (continued and continued.root) or cause,
            _origin(roll_set, roll, effect, present),
            player_id=roll_set.author_id if is_named(effect) and not roll_set.by_gm else None,
            by_gm=roll_set.by_gm,
        )
        changes.take_over_reminder(ctx, new, present)
        changes.land(ctx, new, present, (roll.clock, roll.encounter))


def reveal(ctx: TableContext, roll_set: RollSet, roll: Roll, user_id: int, present: list[AppliedEffect]) -> None:
    """Make known what a roll earned, and what has become of that."""
    cause = roll_set.cause(roll)
    own = [each for each in present if cause in (each.cause, each.root)]
    for each in own:
        # Its target is no secret now, so later saves against it needn't hide that.
        if user_id == EVERYONE and not _repeats_another(roll_set, each.effect):
            each.origin = policy.NOTHING_HIDDEN
    # What a reader knows of acts, so one that was replaced or removed unknown to them would start again.
    clock = ctx.table.state.clock
    believed = standing(present, clock, lambda each: each in own or is_known(each.known_to, user_id))
    true = standing(present, clock, lambda each: each.order >= roll.order or is_known(each.known_to, user_id))
    over = {identity(each) for each in believed if each in own and each not in true}
    changes.make_known(ctx, (each for each in own if identity(each) not in over), user_id)


def _mark(effect: Effect) -> tuple[str, str, bool]:
    return effect.key, effect.name, effect.tells_margin


def _order(roll: Roll, effect: Effect, continued: AppliedEffect | None, present: list[AppliedEffect]) -> int:
    """Where an effect goes among its versions: at its roll's place, unless it is the ending of the one continued."""
    if effect.name or not continued or effect.key != continued.effect.key or not is_named(effect):
        return roll.order
    if effect.key not in roll.repeats:  # It shared the save, and what has replaced it since isn't ended.
        return continued.order
    since = [e for e in present if identity(e) == identity(continued) and continued.order < e.order < roll.order]
    last = max((each.order for each in since if each.known_to == continued.known_to), default=continued.order)
    # The end of a hidden version spares a later visible one, and any end spares a hidden one with a save of its own.
    others = (each for each in since if each.order > last)
    spares = any(table_knows(each) or each.effect.repeat not in (None, continued.effect.repeat) for each in others)
    return last if spares else roll.order


def _origin(roll_set: RollSet, roll: Roll, effect: Effect, present: list[AppliedEffect]) -> Secrecy | None:
    """The secrecy of the save whose target the effect holds."""
    if _repeats_another(roll_set, effect):
        return next(each.origin for each in (*roll.effects, *present) if each.effect.repeat is effect.repeat)
    return policy.NOTHING_HIDDEN if EVERYONE in roll.known_to else roll_set.secrecy


def _repeats_another(roll_set: RollSet, effect: Effect) -> bool:
    """Whether a condition has kept `save ends` from an earlier save that inflicted it."""
    own = (fold(each.name) for whole in roll_set.conditions if whole.save_ends for each in whole.apart())
    return is_named(effect) and effect.repeat is not None and fold(effect.name) not in own


def _who_knows(roll_set: RollSet, roll: Roll, effect: Effect, continued: AppliedEffect | None) -> KnownTo:
    """An effect is known to those who saw enough of its save to work it out."""
    # Whoever knows of a condition sees it end, but not what else that save earned.
    if continued and roll_set.is_repeat and (effect.key == continued.effect.key or not is_named(continued.effect)):
        return continued.known_to
    return policy.who_saw(roll_set, roll, the_numbers=effect.tells_margin or (roll.npc and not is_named(effect)))


def _corrected(current: Effect, was: Effect, now: Effect) -> Effect:
    """A stored effect, with only what a ruling has changed."""
    fields = ("note", "bonus", "repeat")
    changed = {name: getattr(now, name) for name in fields if getattr(current, name) == getattr(was, name)}
    state = {key: value for key, value in now.state.items() if was.state.get(key) != value and key in current.state}
    return replace(current, state=current.state | state, **changed)
