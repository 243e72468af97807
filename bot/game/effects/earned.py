"""What rolls do to a character: the effects that they earn and the points that they spend."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.secrecy.views import who_may_know
from bot.rules.effects import Effect
from bot.store import characters, effects, tables
from bot.store.records import AppliedEffect, Roll, RollSet

# Effects that have been superseded are kept for rulings to fall back on, but not without end.
_KEPT_IN_A_SLOT = 5
MAX_EARNED = 200


def in_force(effect: Effect, clock: int) -> bool:
    return effect.ends_at is None or effect.ends_at > clock


def relevant(
    borne: Iterable[AppliedEffect], member: int, clock: int, ruleset: str, tags: Collection[str]
) -> tuple[Effect, ...]:
    """Leaves out those that belong to another ruleset, or to another spell or scene."""
    return tuple(
        effect
        for effect in (each.effect for each in borne if each.member == member)
        if in_force(effect, clock)
        and effect.ruleset in (None, ruleset)
        and (effect.against in tags or not (effect.against or "").startswith("@"))
    )


def timed(ctx: TableContext, effect: Effect, clock: int, encounter: int) -> Effect:
    """The effect as it stands now, had it begun at that time and in that encounter."""
    ends = [] if effect.seconds is None else [clock + effect.seconds]
    if effect.after_encounter is not None and encounter < ctx.table.state.encounter:
        ended = tables.encounter_end(ctx.db, ctx.table.id, encounter) or 0
        ends.append(ended + effect.after_encounter)
        effect = replace(effect, after_encounter=None)
    return replace(effect, ends_at=min(ends, default=None))


def settle(ctx: TableContext, challenge: RollSet, roll: Roll, earned: tuple[Effect, ...]) -> None:
    """Make the roll's effects those in `earned`.

    One that it had earned already keeps whatever has become of it since: it may have been revealed, changed or
    removed. One that it no longer earns goes, together with those that carried it on.
    """
    before, roll.earned = {effect.slot: effect for effect in roll.earned}, earned
    if roll.character_id is None or not characters.exists(ctx.db, roll.character_id):
        return
    cause = challenge.reference(roll)
    borne = effects.on_character(ctx.db, ctx.table.id, roll.character_id)
    kept = {e.slot: e for e in earned if e.slot in before and before[e.slot].name == e.name}
    for each in borne:
        if cause not in (each.cause, each.effect.root):
            continue
        slot = each.effect.slot
        if slot in kept:
            _correct(ctx, each, before[slot], kept[slot])
        elif len(kept) < len(before):
            effects.delete(ctx.db, [each])
    for effect in earned:
        if effect.slot in kept:
            continue
        effect = replace(
            timed(ctx, effect, roll.clock, roll.encounter),
            ruleset=challenge.ruleset,
            known_to=who_may_know(challenge, roll, effect),
            order=challenge.id,
            root=effect.root or cause,
            origin=challenge.secrecy.value,
        )
        if in_force(effect, ctx.table.state.clock):
            _make_room(ctx, [each for each in borne if each.member == roll.member], effect)
            effects.add(ctx.db, ctx.table.id, AppliedEffect(roll.character_id, effect, roll.member, cause))


def _correct(ctx: TableContext, borne: AppliedEffect, was: Effect, now: Effect) -> None:
    changed = {name: getattr(now, name) for name in ("note", "bonus") if getattr(now, name) != getattr(was, name)}
    data = {key: value for key, value in now.data.items() if was.data.get(key) != value and key in borne.effect.data}
    borne.effect = replace(borne.effect, data=borne.effect.data | data, **changed)
    effects.update(ctx.db, borne)


def make_known(ctx: TableContext, borne: Iterable[AppliedEffect], to: int) -> None:
    for each in borne:
        each.effect = each.effect.made_known(to)
        effects.update(ctx.db, each)


def _make_room(ctx: TableContext, borne: list[AppliedEffect], new: Effect) -> None:
    # Only among those known to the same people: a hidden effect must never push out a visible one.
    peers = [each for each in borne if each.cause and each.effect.known_to == new.known_to]
    rivals = sorted((each for each in peers if each.effect.slot == new.slot), key=lambda each: each.effect.rank)
    effects.delete(ctx.db, rivals[: 1 - _KEPT_IN_A_SLOT] or peers[: 1 - MAX_EARNED])


def adjust(ctx: TableContext, roll: Roll, ruleset: str, stat: str, by: int) -> None:
    """Spend or refund points. That isn't an edit, so the next card doesn't flag the sheet as changed."""
    if roll.character_id is None or not characters.exists(ctx.db, roll.character_id):
        return
    sheet, _ = characters.sheet(ctx.db, roll.character_id, ruleset)
    left = int(sheet.stats.get(stat, 0)) + by
    if left < 0:
        raise UserError(f"{roll.name} has no {stat} left. Roll without, or add some on the sheet.")
    sheet = replace(sheet, stats=sheet.stats | {stat: left})
    characters.save_sheet(ctx.db, roll.character_id, ruleset, sheet, edit=False)
