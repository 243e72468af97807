"""Answering a call: by its players, by the GM, or by the passing of time."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import MissingStatsError, NoCharacterError, UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.notices import Text
from bot.game.outbox import Replies
from bot.game.rolls import publishing, saves
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.publishing import Revision
from bot.game.rolls.resolver import Resolver
from bot.game.roster import names
from bot.game.roster.standing import standing, table_knows
from bot.game.secrecy import policy
from bot.options import Field, fields_of
from bot.rules.effects import Repeat
from bot.rules.notation.durations import MINUTE
from bot.rules.resolution import Prepared
from bot.rules.roll_type import RollType, check_bonus
from bot.rules.ruleset import SAVE
from bot.rules.sheets.layout import Stats
from bot.store import characters
from bot.store.records import AppliedEffect, Character, Roll, RollSet
from bot.text import listing

# A GM who called this recently is watching the card, and needs no second message.
_STILL_WATCHING = 5 * MINUTE


class Choices(Struct, frozen=True):
    """What **Roll with…** offers one player."""

    character_id: int | None
    name: str
    fields: tuple[Field, ...]
    advantage: bool
    real_dice: bool
    given: Stats  # What the GM has set for everyone, where that may be known.


def choices(ctx: TableContext, code: str) -> Choices:
    roll_set = publishing.load(ctx, code)
    roll = _own_rolls(ctx, roll_set)[0]
    kinds = _kinds_it_could_be(ctx, roll_set, roll)
    offered = {field.name: field for kind in kinds for field in fields_of(kind) if field.name in kind.personal}
    fields = tuple(field for name, field in offered.items() if roll_set.options.get(name) is not False)
    advantage = any(kind.has_advantage for kind in kinds)
    is_known = not policy.owner_is_blind(roll_set.secrecy)
    given = {name: value for name, value in roll_set.options.items() if is_known and name in offered}
    return Choices(roll.character_id, roll.name, fields, advantage, _may_type(ctx, roll_set), given)


def answer(ctx: TableContext, code: str) -> Replies:
    """Roll for all of the user's waiting characters."""
    roll_set = publishing.load(ctx, code)
    return roll_for(ctx, roll_set, _own_rolls(ctx, roll_set))


def answer_with(
    ctx: TableContext, code: str, character_id: int | None, own: Stats, bonus: str | None, rolled: str | None
) -> Replies:
    """Roll for one of them, with their player's own choices."""
    roll_set = publishing.load(ctx, code)
    return roll_for(ctx, roll_set, _own_rolls(ctx, roll_set, character_id), own, bonus, rolled)


def roll_for(
    ctx: TableContext,
    roll_set: RollSet,
    rolls: Sequence[Roll],
    own: Stats | None = None,
    bonus: str | None = None,
    rolled: str | None = None,
) -> Replies:
    revision, resolver = Revision(ctx, roll_set), Resolver(ctx, roll_set)
    for roll in rolls if own is not None else ():
        _take_choices(resolver, roll, own or {}, bonus)
    if rolled and not _may_type(ctx, roll_set):
        raise UserError("Real dice aren't allowed for this call. Press Roll.")
    dice = DiceSource(ctx, rolled, main_only=not ctx.is_gm and policy.owner_is_blind(roll_set.secrecy))
    with saves.offering_to_fill_in(ctx, roll_set):
        prepared = [(roll, _prepare(resolver, roll)) for roll in rolls]
        ready = _still_needed(resolver, prepared)
        resolver.play(ready, dice if ready else DiceSource(ctx))  # Faces aren't held against someone who is excused.
    spared = [roll for roll in rolls if roll.excused]
    replies = revision.commit(roll for roll, _ in ready)
    replies = outbox.with_remark(replies, f"No longer any need to roll: {names_of(spared)}." if spared else "")
    caller = publishing.calling_gm(ctx, roll_set)
    if not roll_set.is_open and caller != ctx.user_id and ctx.now - roll_set.time >= _STILL_WATCHING:
        revision.notify_table(Text("Everyone has rolled.", (caller,) if caller else ()))
    return replies


def roll_the_rest(ctx: TableContext, code: str) -> Replies:
    roll_set = open_call(ctx, code, "roll for the rest")
    revision, waiting = Revision(ctx, roll_set), [roll for roll in roll_set.rolls if roll.waiting]
    rolled, refusals = roll_all_waiting(ctx, roll_set, DiceSource(ctx))
    if len(refusals) == len(waiting):
        with saves.offering_to_fill_in(ctx, roll_set):
            raise refusals[0]
    absent = left_out([roll for roll in waiting if roll.excused])
    lacking = listing([each.name for each in refusals if isinstance(each, MissingStatsError)], most=8)
    to_fill_in = f"A stat is missing for {lacking}. Press Roll the rest again to fill it in." if lacking else ""
    others = [str(each) for each in refusals if not isinstance(each, MissingStatsError)]
    return outbox.with_remark(revision.commit(rolled), absent, to_fill_in, *others[:5])


def roll_all_waiting(
    ctx: TableContext, roll_set: RollSet, dice: DiceSource, among: Sequence[Roll] = ()
) -> tuple[list[Roll], list[UserError]]:
    """Gives those that were rolled, and why the others can't be.

    Characters that have been deleted since the call was made, or whose players have left the party, are excused.
    """
    resolver, ready, refusals = Resolver(ctx, roll_set), [], []
    playing = {character.owner_id for character in characters.party(ctx.db, ctx.table.id)}
    for roll in [roll for roll in among or roll_set.rolls if roll.waiting]:
        character = character_of(ctx, roll)
        if not character or (roll.in_party and not roll_set.is_repeat and character.owner_id not in playing):
            excuse([roll])
            continue
        try:
            ready.append((roll, _prepare(resolver, roll)))
        except UserError as refusal:
            refusals.append(refusal)
    resolver.play(ready := _still_needed(resolver, ready), dice)
    return [roll for roll, _ in ready], refusals


def _still_needed(resolver: Resolver, ready: list[tuple[Roll, Prepared]]) -> list[tuple[Roll, Prepared]]:
    """Excuses the rest. Not in a blind call, where that would show what the save is."""
    if not policy.owner_is_blind(resolver.roll_set.secrecy):
        excuse([r for r, _ in ready if r.is_asked_for_a_reason and resolver.rollers.sits_out(r, resolver.kind)])
    return [pair for pair in ready if pair[0].waiting]


def left_out(rolls: Sequence[Roll]) -> str:
    return f"Left out: {names_of(rolls)}." if rolls else ""


def names_of(rolls: Sequence[Roll]) -> str:
    return listing(list(dict.fromkeys(roll.full_name for roll in rolls)), most=8)


def close(ctx: TableContext, code: str) -> Replies:
    roll_set = open_call(ctx, code, "close a call")
    revision = Revision(ctx, roll_set)
    excuse(roll_set.rolls)
    return revision.commit()


def excuse(rolls: Sequence[Roll]) -> None:
    for roll in rolls:
        roll.excused = "closed" if roll.waiting else roll.excused


def open_call(ctx: TableContext, code: str, to: str) -> RollSet:
    ctx.require_gm(to)
    roll_set = publishing.load(ctx, code)
    if not any(roll.waiting for roll in roll_set.rolls):
        raise UserError("This call is over: nobody is left to roll.")
    return roll_set


def is_own(ctx: TableContext, roll: Roll) -> bool:
    """A character that is waiting may have been given away, or deleted, since the call was made."""
    if roll.npc or not roll.waiting:
        return roll.owner_id == ctx.user_id
    character = character_of(ctx, roll)
    return character is not None and character.owner_id == ctx.user_id


def character_of(ctx: TableContext, roll: Roll) -> Character | None:
    return characters.get(ctx.db, ctx.table, roll.character_id or 0)


def _own_rolls(ctx: TableContext, roll_set: RollSet, character_id: int | None = None) -> list[Roll]:
    """Those that are waiting. If there are none, the error says why."""
    own = [roll for roll in roll_set.rolls if character_id in (None, roll.character_id) and is_own(ctx, roll)]
    if waiting := [roll for roll in own if roll.waiting]:
        return waiting
    if any(roll.result for roll in own):
        raise UserError(f"{listing([roll.name for roll in own if roll.result][:5])} already rolled for this call.")
    if own and own[0].is_void:
        raise UserError(f"The GM has voided {own[0].name}'s save, so there is nothing to roll.")
    if own:
        raise UserError(f"The GM has excused {own[0].name}." if roll_set.is_open else "The GM has closed this call.")
    if not ctx.is_gm and not names.active(ctx):
        raise NoCharacterError("You have no character at this table. Make one, and ask the GM to add you to this call.")
    hint = "Press Roll the rest to roll for those who are." if ctx.is_gm else "Ask the GM if they should be."
    raise UserError(f"None of your characters is asked in this call. {hint}")


def _kinds_it_could_be(ctx: TableContext, roll_set: RollSet, roll: Roll) -> list[type[RollType]]:
    """As far as its player knows: a blind call could be a save in any ruleset that they or the table play."""
    ruleset = ctx.world.ruleset(roll_set.ruleset)
    if not policy.owner_is_blind(roll_set.secrecy) or ruleset.hidden_die:
        return [ruleset.roll_types[roll_set.roll_type]]
    played = {ctx.table.state.ruleset, *characters.sheets(ctx.db, roll.character_id or 0)}
    return [each.roll_types[SAVE] for name, each in ctx.world.rulesets.items() if name in played]


def _may_type(ctx: TableContext, roll_set: RollSet) -> bool:
    return ctx.is_gm or (ctx.table.state.typed_dice and policy.allows_typed_answers(roll_set.secrecy))


def _take_choices(resolver: Resolver, roll: Roll, own: Stats, bonus: str | None) -> None:
    roll_set, kind = resolver.roll_set, resolver.kind
    if barred := [name for name in own if roll_set.options.get(name) is False]:
        raise UserError(f"The GM has barred “{barred[0]}” for this call. Roll without it.")
    check_bonus(
        bonus, any(each.has_advantage for each in _kinds_it_could_be(resolver.ctx, roll_set, roll)), lasting=True
    )
    roll.own_options, roll.own_bonus = {name: value for name, value in own.items() if name in kind.personal}, bonus
    if roll.own_options and not policy.owner_is_blind(roll_set.secrecy):
        replace(kind, **roll.own_options).validate()


def follow_amendment(call: RollSet, conditions: list[AppliedEffect]) -> None:
    """If nobody has answered a round's call, and all their saves now have another target, its card takes that."""
    repeats = [repeat for each in conditions if (repeat := each.effect.repeat) and _is_asked_by(call, each, repeat)]
    targets = {repeat.target for repeat in repeats}
    if call.target and len(repeats) == len(call.rolls) and len(targets) == 1 and (target := targets.pop()) is not None:
        call.amended_target, call.target = target, replace(call.target, total=target)


def _is_asked_by(call: RollSet, condition: AppliedEffect, repeat: Repeat) -> bool:
    """False if another save has inflicted the condition since: its target isn't this call's, and may be hidden."""
    has_its_bonus = repeat.options.get("bonus") == call.options.get("bonus")
    is_the_same_save = has_its_bonus and repeat.is_asked_by(call.ruleset, call.roll_type, call.options)
    return not call.original and is_the_same_save and policy.may_show_target_of(call, condition)


def _prepare(resolver: Resolver, roll: Roll) -> Prepared:
    ctx, when_called, supplied = resolver.ctx, roll.sheet_id, roll.supplied
    if character := character_of(ctx, roll):
        roll.name, roll.owner_id = character.name, character.owner_id
    resolver.load(roll)
    if roll.sheet_id != when_called and policy.owner_is_blind(resolver.roll_set.secrecy):
        roll.sheet_changed = True  # Only its GM sees that, and no open save may ever show it.
    for condition in standing(roll.effects, roll.clock, table_knows) if roll.repeats else ():
        repeat = condition.effect.repeat if condition.effect.key in roll.repeats else None
        # The save that began it may have been amended since this call was made.
        if repeat and roll.amended_target is None and _is_asked_by(resolver.roll_set, condition, repeat):
            roll.amended_target = None if repeat.target == resolver.roll_set.amended_target else repeat.target
    try:
        return resolver.prepare(roll)
    except UserError:
        if not policy.owner_is_blind(resolver.roll_set.secrecy):
            raise
    # The sheet had what the save needs when the call was made. Naming what has since been taken off it
    # would let a player probe for what the save is.
    layout, now = resolver.ruleset.sheet, resolver.rollers.sheet(roll.sheet_id).stats
    roll.sheet_id = when_called
    roll.supplied = supplied | layout.defaults | {name: value for name, value in now.items() if layout.known(name)}
    return resolver.prepare(roll)
