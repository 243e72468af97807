"""Carries a ruling over to the saves that rounds have asked for since, against a condition that it touched."""

from collections.abc import Callable
from itertools import takewhile

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects.inheritance import has_newer_save
from bot.game.rolls.aftermath import Aftermath
from bot.game.rolls.dice_source import DiceSource, thrown_for
from bot.game.rolls.publishing import Revision
from bot.game.rolls.resolver import Resolver
from bot.game.rolls.rollers import caught_up
from bot.game.roster.past_rolls import latest_of
from bot.game.roster.standing import NAMED, for_any_reader, is_known_to_all, is_named
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import is_hidden
from bot.rules.effects import Repeat
from bot.store.records import AppliedEffect, Roll, RollSet
from bot.text import listing

Saves = dict[tuple[str, str], Repeat]
"""The saves that conditions ask for, by the roll that left each and by its key."""

MOST_ROLLS = 150
TOO_MANY = "Too many repeat saves have followed for me to change, so rule on those yourself."
_MOST_SEARCHED = 100  # Of each character's latest roll sets.


def saves_of(roll_set: RollSet, rolls: list[Roll]) -> Saves:
    return {(roll_set.cause(roll), each.key): each.repeat for roll in rolls for each in roll.earned if each.repeat}


def carry_over(ctx: TableContext, first: RollSet, ruled: list[Roll], before: Saves) -> str:
    """Repeats take the new target and bonus, and one that a void excused this round waits again. Gives a remark."""
    aftermath, now = Aftermath(ctx, first), saves_of(first, ruled)
    current = {key: save for key, save in now.items() if save != before.get(key)}
    moot, rolls = Saves(), {first.cause(roll): roll for roll in ruled}
    for (cause, key), save in (pair for pair in before.items() if pair[0] not in now):
        roll = rolls[cause]
        versions = (each for each in aftermath.effects_on(roll) if each.effect.key == key and each.order < roll.order)
        # Those who saw the save also see its repeats change, so a version that they don't know of can't sway that.
        earlier = [each for each in versions if each.effect.name and is_known_to_all(each, policy.who_saw(first, roll))]
        if not earlier and (amended := _as_amended(save, first, roll, key)) != save:
            moot[cause, key] = amended
        elif same := _same_save_among(earlier, save, first):
            current[cause, key] = same
    saves = moot | current
    later = rolled_since(ctx, first, ruled, lambda each: each.is_repeat) if saves else []
    if later is None:
        return TOO_MANY
    overturned = []
    seen = {key: save for key, save in saves.items() if not is_hidden(policy.who_saw(first, rolls[key[0]]))}
    for repeat in later:
        reaching = seen if policy.is_posted(repeat.secrecy) else saves  # A hidden save asks for no posted repeat.
        if asked := [(roll, own) for roll in repeat.rolls if (own := _asked_by(repeat, roll, reaching))]:
            overturned += [repeat.code] if _correct(ctx, repeat, asked, current) else []
    aftermath = Aftermath(ctx, first)  # The repeats have changed what the first one read.
    for roll in ruled if later else ():
        aftermath.note_totals_again(roll)
    return about_overturned(overturned)


def _as_amended(save: Repeat, first: RollSet, roll: Roll, key: str) -> Repeat:
    """For a condition that no longer lands, so that its repeats' cards agree with the first."""
    target = first.amended_target_of(roll)
    bonus = first.amended.get("bonus") if roll.amended_bonus is None else roll.amended_bonus
    # A ruleset's own effect asks for a save of its own, which takes no bonus from the first.
    options = save.options | ({"bonus": bonus} if bonus is not None and key.startswith(NAMED) else {})
    return replace(save, target=save.target if target is None else target, options=options)


def _same_save_among(earlier: list[AppliedEffect], save: Repeat, first: RollSet) -> Repeat | None:
    """That of the version that is left when a landing is taken back, if its repeats could have been the same."""
    left = max(earlier, key=lambda each: each.order, default=None)
    repeat = left.effect.repeat if left and policy.is_as_secret_as(left, first) else None
    return repeat if repeat and repeat.is_asked_by(save.ruleset, save.roll_type, save.options) else None


def about_overturned(codes: list[str]) -> str:
    return f"That changes the outcome of a repeat save too ({listing(codes, most=5)})." if codes else ""


def _correct(ctx: TableContext, repeat: RollSet, asked: list[tuple[Roll, Repeat]], current: Saves) -> bool:
    """One round's repeat, in which these rolls were `asked` for. Whether any outcome has changed."""
    revision, was = Revision(ctx, repeat), [(_numbers(repeat, roll), _has_failed(roll)) for roll, _ in asked]
    if not repeat.original and len(asked) == len(repeat.rolls):
        _follow_together(repeat, [save for _, save in asked])
    resolver = Resolver(ctx, repeat)
    for (roll, save), (numbers, _) in zip(asked, was, strict=True):
        if roll.excused == "closed" and _asked_by(repeat, roll, current) and _is_still_due(resolver, roll):
            roll.excused = None
        if not resolver.kind.carries_on:  # Such a roll reads its numbers from its effect.
            _follow(resolver, roll, save, numbers)
    revision.store()
    if not any(_asked_by(repeat, roll, current) for roll, _ in asked):
        return False  # What it was rolled against never landed, so its outcome is no news.
    revision.tell_of_new_outcomes()
    return [failed for _, failed in was] != [_has_failed(roll) for roll, _ in asked]


def _has_failed(roll: Roll) -> bool:
    return roll.result is not None and roll.result.failed


def _follow_together(repeat: RollSet, saves: list[Repeat]) -> None:
    """A target or a bonus that all of a repeat's rolls now have becomes the whole card's."""
    targets, bonuses = {save.target for save in saves}, {save.options.get("bonus") for save in saves}
    if repeat.target and len(targets) == 1:
        repeat.amended_target = target = targets.pop()
        repeat.target = replace(repeat.target, total=repeat.target.total if target is None else target)
    if len(bonuses) == 1 and (bonus := bonuses.pop()):
        repeat.options = repeat.options | {"bonus": bonus}


def judge_overtaken(ctx: TableContext, landing: RollSet, ruled: list[Roll]) -> None:
    """A repeat that was waiting when its condition landed again ends that only if the landing doesn't stand."""
    orders = {each.bearer: each.order for each in ruled}
    for repeat in _repeats_before(ctx, landing, ruled):
        revision, resolver = Revision(ctx, repeat), Resolver(ctx, repeat)
        for roll in repeat.rolls:
            came_after = roll.order > orders.get(roll.bearer, roll.order)
            if not roll.result or roll.is_void or not came_after:
                continue
            now = caught_up(roll, resolver.aftermath.effects_on(roll), set(roll.repeats))
            if any(
                has_newer_save(replace(roll, effects=now), key) != has_newer_save(roll, key) for key in roll.repeats
            ):
                roll.effects = now
                resolver.replay(roll, DiceSource(ctx), "amend", keep=thrown_for(roll))
        revision.store()


def _repeats_before(ctx: TableContext, landing: RollSet, ruled: list[Roll]) -> list[RollSet]:
    """Those that the round of the landing had asked for. Only players' characters keep a repeat waiting."""
    found: dict[int, RollSet] = {}
    has_a_save = any(each.save_ends for each in landing.conditions)
    for roll in (each for each in ruled if has_a_save and each.character_id and not each.npc):
        for each in latest_of(ctx, roll.character_id, _MOST_SEARCHED):
            if each.is_repeat and any(asked.asked_at <= roll.order for asked in each.rolls):
                if each.rolls[0].clock < roll.clock:
                    break
                found[each.id] = each
    return list(found.values())


def rolled_since(
    ctx: TableContext, first: RollSet, ruled: list[Roll], is_wanted: Callable[[RollSet], bool]
) -> list[RollSet] | None:
    """The later roll sets of those who were ruled on, oldest first. None if they hold too many rolls."""
    found: dict[int, RollSet] = {}
    for character_id in {roll.character_id for roll in ruled if roll.character_id}:
        latest = latest_of(ctx, character_id, _MOST_SEARCHED, first.ruleset)
        for each in takewhile(lambda each: each.id > first.id, latest):
            found |= {each.id: each} if is_wanted(each) else {}
            if sum(len(repeat.rolls) for repeat in found.values()) > MOST_ROLLS:
                return None
    return [found[key] for key in sorted(found)]


def _asked_by(repeat: RollSet, roll: Roll, saves: Saves) -> Repeat | None:
    """The save as it now stands, if one of the ruled rolls' conditions asked for this repeat."""
    versions = (
        each for each in roll.effects if each.effect.key in roll.repeats and policy.may_show_target_of(repeat, each)
    )
    for each in versions:
        if save := saves.get((_begun_by(each), each.effect.key)):
            return save
        if each.effect.repeat and "repeat" in each.effect.left_out:  # It has landed again since, and kept its save.
            kept = (save for (_, key), save in saves.items() if key == each.effect.key)
            return next((s for s in kept if s.is_asked_by(repeat.ruleset, repeat.roll_type, repeat.options)), None)
    return None


def _begun_by(applied: AppliedEffect) -> str:
    """A condition that lands again is the new save's. A ruleset's own effect stays its first's."""
    return (applied.cause if is_named(applied.effect) else applied.root) or ""


def _is_still_due(resolver: Resolver, roll: Roll) -> bool:
    """Whether this round asked for the repeat, and its condition hasn't ended."""
    clock = resolver.ctx.table.state.clock
    in_force = for_any_reader(resolver.aftermath.effects_on(roll), clock)
    return roll.clock == clock and any(each.effect.key in roll.repeats for each in in_force)


def _numbers(repeat: RollSet, roll: Roll) -> tuple[object, object]:
    """Its target and its bonus."""
    bonus = repeat.options.get("bonus") if roll.amended_bonus is None else roll.amended_bonus
    return repeat.amended_target_of(roll), bonus


def _follow(resolver: Resolver, roll: Roll, save: Repeat, was: tuple[object, object]) -> None:
    """An amendment of the whole repeat stands."""
    ctx, repeat, bonus = resolver.ctx, resolver.roll_set, save.options.get("bonus")
    if roll.is_void or repeat.original or was == (save.target, bonus):
        return
    roll.amended_target = None if save.target == repeat.amended_target else save.target
    roll.amended_bonus = None if bonus == repeat.options.get("bonus") else str(bonus)
    if roll.result:
        resolver.replay(roll, DiceSource(ctx), "amend", keep=thrown_for(roll))
