"""The only ways in which stored effects change."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects.merging import new_key
from bot.game.roster.standing import by_identity, has_run_out, identity, is_over, standing
from bot.game.secrecy.knowledge import GMS_ONLY, KnownTo, asker_knows, is_hidden, made_known
from bot.rules.effects import Effect, Repeat
from bot.store import effects, tables
from bot.store.records import AppliedEffect

# Earlier versions are kept for rulings to fall back on, but not without end.
_VERSIONS_KEPT = 6
_ENDED_KEPT = 6
_MARKS_KEPT = 12  # A running tally ends all at once, and its last count is within this many marks.
_KEPT_FOR_RULINGS = 600  # Seconds on the table's clock, once an effect is over.
MAX_EARNED = 200
_ORDER = attrgetter("order")


def next_order(ctx: TableContext, present: Iterable[AppliedEffect]) -> int:
    """The time, in milliseconds, and later than any of these."""
    return max([int(ctx.world.clock() * 1000), *map(_ORDER, present)]) + 1


def land(
    ctx: TableContext, new: AppliedEffect, present: list[AppliedEffect], began: tuple[int, int] | None = None
) -> None:
    """Add an effect beside those `present` on its bearer. `began` is a clock and an encounter, if not now."""
    clock, encounter = began or (ctx.table.state.clock, ctx.table.state.encounter)
    new.effect, new.began, new.encounter = _timed(ctx, new.effect, clock, encounter), clock, encounter
    if new.effect.repeat and new.due_at is None:
        new.due_at = clock + interval(ctx, new.effect.repeat)
    # Only those known to the same people make room: a hidden effect must never push out a visible one.
    _forget_ended(ctx, new, present)
    peers = [each for each in present if bool(each.cause) == bool(new.cause) and each.known_to == new.known_to]
    versions = sorted((e for e in peers if identity(e) == identity(new)), key=lambda e: (e.effect.strength, e.order))
    if surplus := versions[: 1 - _VERSIONS_KEPT]:
        in_force = standing(versions, clock)  # An old one still is, if all since have been milder.
        discard(ctx, [each for each in surplus if each not in in_force], present)
    elif new.cause:
        discard(ctx, peers[: 1 - MAX_EARNED], present)
    effects.add(ctx.db, ctx.table.id, new)
    present.append(new)


def take_over_reminder(ctx: TableContext, new: AppliedEffect, present: list[AppliedEffect]) -> None:
    """The versions that a new one replaces lose their reminder. Unless it has one, the GM keeps that apart."""
    for old in [
        each for each in present if each.reminder and identity(each) == identity(new) and each.order <= new.order
    ]:
        name, key = old.effect.name, new_key(old.effect.name, f"reminder {old.id}")
        marker = Effect(name, key, ends_at=old.effect.ends_at, after_encounter=old.effect.after_encounter)
        if not new.reminder:
            land(ctx, AppliedEffect(*old.bearer, marker, GMS_ONLY, old.order, reminder=old.reminder), present)
        old.reminder = None
        effects.update(ctx.db, old)


def discard(ctx: TableContext, gone: Iterable[AppliedEffect], present: list[AppliedEffect] | None = None) -> None:
    """Delete single versions, so that earlier ones count again."""
    if gone := list(gone):
        effects.delete(ctx.db, gone)
    if gone and present:
        ids = {each.id for each in gone}
        present[:] = [each for each in present if each.id not in ids]


def end(
    ctx: TableContext, applied: AppliedEffect, known_to: KnownTo, present: list[AppliedEffect], *, keep: bool = True
) -> None:
    """End an effect for those who know that it has ended. Without `keep`, nothing of it is left for rulings."""
    if is_hidden(known_to) and known_to != applied.known_to:
        ending = AppliedEffect(*applied.bearer, applied.effect.ending(), known_to, next_order(ctx, present))
        return land(ctx, replace(ending, ruleset=applied.ruleset, root=applied.root), present)
    # A player can't shed a version that they don't know of along with the one that they see.
    versions = [each for each in present if identity(each) == identity(applied)]
    known = (each for each in versions if asker_knows(ctx, each.known_to))
    gone = [each for each in known if is_hidden(each.known_to) or not is_hidden(known_to)]
    if gone != versions or not keep:
        return discard(ctx, gone, present)
    # It is kept behind its ending, so that a ruling knows how long it lasted.
    readers = tuple(dict.fromkeys(user for each in gone for user in each.known_to)) if is_hidden(known_to) else known_to
    return land_ending(ctx, applied, applied.effect.ending(), readers, present)


def land_ending(
    ctx: TableContext, applied: AppliedEffect, ending: Effect, known_to: KnownTo, present: list[AppliedEffect]
) -> None:
    """One that is no roll's doing, and so outlasts any ruling."""
    land(ctx, AppliedEffect(*applied.bearer, ending, known_to, next_order(ctx, present), applied.ruleset), present)


def amend(ctx: TableContext, applied: AppliedEffect, effect: Effect) -> None:
    applied.effect = effect
    effects.update(ctx.db, applied)


def suspend(ctx: TableContext, ending: AppliedEffect, *, is_suspended: bool) -> None:
    """A suspended ending has its order negated: it goes before every version, ends none, and can be put back."""
    if is_suspended != (ending.order < 0):
        ending.order = -ending.order
        effects.update(ctx.db, ending)


def note_at_zero(ctx: TableContext, applied: AppliedEffect, at_zero: bool) -> None:
    applied.at_zero = at_zero
    effects.update(ctx.db, applied)


def make_known(ctx: TableContext, applied: Iterable[AppliedEffect], user_id: int) -> None:
    for each in applied:
        each.known_to = made_known(each.known_to, user_id)
        effects.update(ctx.db, each)


def schedule_next_save(ctx: TableContext, applied: AppliedEffect) -> None:
    assert applied.effect.repeat is not None
    applied.due_at = ctx.table.state.clock + interval(ctx, applied.effect.repeat)
    effects.update(ctx.db, applied)


def end_encounter(ctx: TableContext, applied: Iterable[AppliedEffect]) -> None:
    """Start the countdown of those that last until some time after it."""
    for each in applied:
        if each.effect.after_encounter is not None:
            amend(ctx, each, _timed(ctx, each.effect, ctx.table.state.clock, ctx.table.state.encounter - 1))


def sweep(ctx: TableContext, applied: Iterable[AppliedEffect]) -> None:
    """Delete effects of which every version is long over. A reminder stays until a GM removes it."""
    by = ctx.table.state.clock - _KEPT_FOR_RULINGS
    for versions in by_identity(applied):
        if all(has_run_out(e.effect, by) and not e.reminder if e.effect.name else e.began <= by for e in versions):
            discard(ctx, versions)


def _forget_ended(ctx: TableContext, new: AppliedEffect, present: list[AppliedEffect]) -> None:
    """An effect that a save ended is kept in case of a ruling on that save, but only the latest few are."""
    if len(present) <= _ENDED_KEPT:
        return
    clock = ctx.table.state.clock
    ended = [each for each in by_identity(present) if each[0].known_to == new.known_to and is_over(each, clock)]
    ended.sort(key=lambda versions: max(each.order for each in versions))
    marks = [versions for versions in ended if any(each.effect.ends_on_healing for each in versions)]
    others = [versions for versions in ended if versions not in marks]
    discard(ctx, (each for versions in (*marks[:-_MARKS_KEPT], *others[:-_ENDED_KEPT]) for each in versions), present)


def interval(ctx: TableContext, repeat: Repeat) -> int:
    return repeat.rounds * ctx.round_seconds() + repeat.seconds


def _timed(ctx: TableContext, effect: Effect, clock: int, encounter: int) -> Effect:
    """The effect as it stands now, had it begun at that time and in that encounter."""
    ends = [] if effect.ends_at is None else [effect.ends_at]
    if effect.rounds is not None or effect.seconds is not None:
        ends.append(clock + (effect.rounds or 0) * ctx.round_seconds() + (effect.seconds or 0))
    after = effect.after_encounter
    if after is not None and encounter < ctx.table.state.encounter:
        ends.append((tables.encounter_end(ctx.db, ctx.table.id, encounter) or 0) + after)
        effect, after = replace(effect, ends_with=encounter if ends[-1] == min(ends) else None), None
    return replace(effect, rounds=None, seconds=None, after_encounter=after, ends_at=min(ends, default=None))
