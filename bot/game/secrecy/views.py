"""A roll set as one audience may see it. Cards, lists and exports are drawn from these and nothing else."""

from itertools import groupby
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from bot.game.secrecy import policy
from bot.game.secrecy.policy import Audience, Visibility
from bot.rules.check import Purpose, Throw
from bot.rules.damage import Taken
from bot.rules.resolution import Result
from bot.store.records import Condition, Roll, RollSet, Spell

# Passed on, since the code that draws cards may not import the store.
__all__ = ["Condition", "Spell", "Visibility"]

_IS_WAITING = attrgetter("waiting")


class Uncounted(Struct, frozen=True):
    """For a GM: hidden effects that couldn't count in a roll, and what they would have made of it."""

    names: tuple[str, ...]
    result: Result


class RollView(Struct, frozen=True):
    reference: str
    name: str
    visibility: Visibility
    waiting: bool
    time: int
    character_id: int | None
    owner_id: int | None
    result: Result | None  # None until it is rolled; empty for those who may see only who saved.
    earlier: tuple[Result, ...] = ()
    part: str = ""
    voided_unrolled: bool = False
    sheet_changed: bool = False
    hit_points: tuple[int, int] | None = None  # What is left, and the most.
    fell: bool = False
    own_damage: tuple[Throw, ...] = ()  # Set if a ruling gave this roll other damage than the rest.
    uncounted: Uncounted | None = None
    at_zero_unseen: bool = False  # For a GM: damage that the table doesn't know of leaves no hit points.
    amended_ahead: bool = False  # A ruling has changed its numbers before it is rolled.
    is_npc: bool = False  # For a GM.


class View(Struct, frozen=True):
    code: str
    table_id: int
    ruleset: str | None
    secrecy: str
    is_call: bool
    for_gm: bool
    time: int
    rolls: tuple[RollView, ...]
    deadline: int | None = None
    is_hidden: bool = False  # Some of it is kept from the table.
    shows_one_die: bool = False

    # For those who see an outcome.
    unprompted: bool = False
    is_repeat: bool = False
    roll_type: str | None = None
    subject: str | None = None
    label: str | None = None
    deals_damage: bool = False
    damage: tuple[Throw, ...] = ()
    first_damage: tuple[Throw, ...] | None = None  # Each `first_` is set if a ruling has changed it.
    conditions: tuple[Condition, ...] = ()
    round_seconds: int = 0
    spell: Spell | None = None
    circumstances: tuple[str, ...] = ()

    # For those who see everything of some roll.
    target: Throw | None = None
    first_target: Throw | None = None
    amended_target: int | None = None  # Where each roller has a target of their own.
    carried_target: int | None = None  # The same, if it comes from an earlier save's ruling, or from a preset.
    bonus: str | None = None
    first_bonus: str | None = None

    @property
    def is_open(self) -> bool:
        return self.spell.state == "waiting" if self.spell else any(map(_IS_WAITING, self.rolls))


def view(roll_set: RollSet, audience: Audience) -> View | None:
    """Built up from what the audience may see, so that a new field is hidden until it is listed here."""
    rolls: list[RollView] = []
    best = Visibility.ALL if roll_set.spell else Visibility.NOTHING
    for roll in roll_set.rolls:
        seen = policy.visibility(roll_set, roll, audience)
        # How many items someone carries, or has lost in secret, isn't part of "who saved".
        if seen > Visibility.WHO or (seen is Visibility.WHO and "." not in roll.number):
            rolls.append(_roll_view(roll_set, roll, seen, audience))
            best = max(best, seen)
    if not best:
        return None
    if len(rolls) == 1 and len(roll_set.rolls) > 1:  # Its number would show that there were others.
        rolls = [replace(rolls[0], reference=roll_set.code)]
    secrecy = roll_set.secrecy
    cut = View(
        roll_set.code,
        roll_set.table_id,
        roll_set.ruleset if best > Visibility.WHO else None,
        str(secrecy),
        roll_set.is_call,
        audience.is_gm,
        roll_set.time,
        tuple(rolls),
        roll_set.deadline if roll_set.deadline and roll_set.is_open else None,
        not policy.hides_nothing(secrecy),
        policy.always_shows_a_die(secrecy),
    )
    if best >= Visibility.OUTCOME:
        cut = _with_outcome(cut, roll_set)
    if policy.sees_damage_rolled(best, roll_set):
        first = roll_set.original.damage if roll_set.original else roll_set.damage
        cut = replace(cut, damage=roll_set.damage, first_damage=first if first != roll_set.damage else None)
    return _with_target(cut, roll_set, audience) if best is Visibility.ALL else cut


def shows_more(own: View, public: View | None) -> bool:
    return public is None or replace(own, for_gm=False) != public


def _with_outcome(cut: View, roll_set: RollSet) -> View:
    return replace(
        cut,
        unprompted=not roll_set.by_gm,
        is_repeat=roll_set.is_repeat,
        roll_type=roll_set.roll_type,
        subject=roll_set.subject,
        label=roll_set.label,
        deals_damage=roll_set.deals_damage,
        conditions=roll_set.conditions,
        round_seconds=roll_set.round_seconds,
        spell=roll_set.spell,
        circumstances=roll_set.circumstances,
    )


def _with_target(cut: View, roll_set: RollSet, audience: Audience) -> View:
    bonus, original = roll_set.amended.get("bonus", roll_set.options.get("bonus")), roll_set.original
    amended = None if roll_set.target else roll_set.amended_target
    cut = replace(cut, target=roll_set.target, bonus=None if bonus is None else str(bonus))
    if roll_set.original:
        cut = replace(cut, amended_target=amended)
    elif amended is not None:
        in_full = (roll for roll in roll_set.rolls if policy.visibility(roll_set, roll, audience) is Visibility.ALL)
        if all(roll.amended_target in (None, amended) for roll in in_full):
            cut = replace(cut, carried_target=amended)
    if not original:
        return cut
    return replace(
        cut,
        first_target=original.target if original.target != roll_set.target else None,
        first_bonus=(original.bonus or "0") if original.bonus != bonus else None,
    )


def _roll_view(roll_set: RollSet, roll: Roll, seen: Visibility, audience: Audience) -> RollView:
    results = [_cut(result, seen, roll.npc) for result in (*roll.earlier, roll.result) if result]
    sees_outcome = seen >= Visibility.OUTCOME
    if not sees_outcome and roll.earlier:
        # Of all the rulings, only a new throw of a visible die shows.
        first, *rest = (result for result, _ in groupby(results))
        results = [first, *(replace(result, ruling="reroll") for result in rest)]
    points, hidden = roll.hit_points, roll.hidden_outcome if audience.is_gm else None
    amendments = (roll.amended_target, roll.amended_bonus, roll.amended_damage)
    return RollView(
        roll_set.reference(roll),
        roll.full_name,
        seen,
        roll.waiting,
        roll.time if results else 0,
        roll.character_id,
        roll.owner_id,
        results[-1] if results else None,
        tuple(results[:-1]),
        roll.part if seen is Visibility.ALL or (sees_outcome and not roll.npc) else "",
        roll.excused == "void",
        roll.sheet_changed and sees_outcome and not roll.npc,
        _hit_points(roll_set, roll, audience) if points and sees_outcome else None,
        roll.fell and sees_outcome,
        (roll.amended_damage or ()) if policy.sees_damage_rolled(seen, roll_set) else (),
        Uncounted(tuple(dict.fromkeys(e.effect.name for e in hidden.effects if e.effect.name)), hidden.result)
        if hidden
        else None,
        audience.is_gm and points is not None and points.at_zero_unseen and bool(roll.npc or roll.owner_id),
        seen is Visibility.ALL and roll.waiting and amendments != (None, None, None),
        audience.is_gm and roll.npc,
    )


def _hit_points(roll_set: RollSet, roll: Roll, audience: Audience) -> tuple[int, int] | None:
    points = roll.hit_points
    assert points is not None
    if audience.is_gm:
        return points.true, points.maximum
    if roll.npc:
        return None
    if policy.visibility(roll_set, roll, policy.CHANNEL) >= Visibility.OUTCOME:
        return points.table, points.maximum
    return (points.owner, points.maximum) if audience.user_id == roll.owner_id else None


def _cut(result: Result, seen: Visibility, npc: bool) -> Result:
    if seen is Visibility.ALL:
        return result
    purposes = policy.dice_seen(seen, npc)
    dice = tuple(_faces_only(throw) for throw in result.throws if throw.faces and throw.purpose in purposes)
    if seen < Visibility.OUTCOME:
        return Result(throws=dice)
    outcome = Result(
        result.grade,
        dice,
        # An NPC's defences are its GM's secret.
        taken=tuple(Taken(part.type, part.before, part.before) for part in result.taken) if npc else result.taken,
        headline=result.headline,
        notes=result.notes,
        conditions=result.conditions,
        ruling=result.ruling,
    )
    if result.roll_under:  # The total is then only the die.
        return replace(outcome, total=result.total)
    if npc or result.total_tells_target:
        return outcome
    return replace(outcome, throws=result.throws, opening=result.opening, total=result.total, extras=result.extras)


def _faces_only(throw: Throw) -> Throw:
    """Without the name, or any number that was written beside the dice."""
    whole = throw.purpose in (Purpose.MAIN, Purpose.PRELUDE)
    faces = ", ".join(f"d{sides} {face}" for sides, face in zip(throw.sides[:20], throw.faces, strict=False))
    shown, total = (throw.shown, throw.total) if whole else (faces, sum(throw.faces))
    return Throw("", total, throw.purpose, "", shown, throw.faces, throw.sides, typed=throw.typed, draw=throw.draw)
