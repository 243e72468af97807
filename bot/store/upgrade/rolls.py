"""Roll sets and their rolls."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

from msgspec.structs import replace

from bot.rules.check import Grade, Purpose, Throw
from bot.rules.damage import Taken
from bot.rules.resolution import Result
from bot.store.records import AppliedEffect, HiddenOutcome, Named, Original, Roll, RollSet
from bot.store.upgrade import effects, old, spelling
from bot.text import fold

CopySheet = Callable[[int | None, bytes], int]
"""Gives the id of a stored copy of a character's sheet."""

_NOT_SAVES = ("roll", "item", "cast")
_BONUSES = ("bonus", "own bonus", "hero point")


def roll_set(was: old.Challenge, number: int, copy_sheet: CopySheet) -> RollSet:
    """Without what its row's columns hold. `number` is its id, which orders the effects that it earns."""
    options, damage_type = spelling.options(was.options), spelling.doubled_type(was.options)
    if was.source_id:
        options.pop("source", None)
    damage = (_throw(was.damage, damage_type),) if was.damage else ()
    target, who = _throw(was.target) if was.target else None, _who(was)
    by_party = bool(who) and who[0].kind == "party"
    ruled = was.amended_target is not None and any(roll.earlier for roll in was.rolls)
    original = None
    if ruled or was.amended_bonus is not None:
        first = next((roll.earlier[0].target for roll in was.rolls if roll.earlier and ruled and target), None)
        original = Original(_throw(first) if first else target, damage, str(options.get("bonus", "")) or None)
    return RollSet(
        code="",
        table_id=0,
        ruleset="",
        author_id=None,
        label=None,
        roll_type=was.trial,
        options=options,
        secrecy=was.secrecy,
        subject=was.subject,
        time=was.time,
        by_gm=was.by_gm,
        is_call=was.is_call,
        is_save=was.trial not in _NOT_SAVES,
        deals_damage=was.damage_verb == "Deals",
        topic=was.topic,
        amended={} if was.amended_bonus is None else {"bonus": spelling.bonus(was.amended_bonus)},
        amended_target=was.amended_target,
        original=original,
        who=who,
        house=was.house,
        source_id=was.source_id,
        source_sheet_id=copy_sheet(was.source_id, bytes(was.source)),
        target=target,
        damage=damage,
        rolls=[_roll(roll, number, copy_sheet, damage_type, by_party) for roll in was.rolls],
    )


def _who(was: old.Challenge) -> tuple[Named, ...]:
    """From those who rolled, since the names that were typed may have changed hands."""
    if not was.who:
        return (Named("party"),) if was.is_call else ()
    pieces = [piece.strip() for piece in fold(was.who).split(",")]
    members: dict[int, list[int]] = {}
    for roll in was.rolls:
        if roll.character_id and (roll.npc or "party" not in pieces or fold(roll.name) in pieces):
            members.setdefault(roll.character_id, []).append(roll.member)
    named = [Named("party")] if "party" in pieces else []
    for character_id, numbers in members.items():
        whole = 0 in numbers or not any(map(str.isdecimal, was.who))
        chosen = [None] if whole else [(number, number) for number in dict.fromkeys(numbers)]
        named += [Named("character", character_id, each) for each in chosen]
    return tuple(named)


def _roll(was: old.Roll, order: int, copy_sheet: CopySheet, damage_type: str, by_party: bool) -> Roll:
    missed = was.missed
    hidden = HiddenOutcome(_effects(was, missed.effects), _result(missed.result, damage_type)) if missed else None
    return Roll(
        was.number,
        was.name.removesuffix(f" {was.member}") if was.member else was.name,
        was.character_id,
        was.owner_id,
        was.npc,
        was.member or 1,
        in_group=was.member > 0,
        in_party=by_party and not was.npc,
        part=was.part,
        sheet_id=copy_sheet(was.character_id, bytes(was.sheet)),
        effects=_effects(was, was.effects),
        sheet_changed=was.sheet_changed,
        time=was.time,
        clock=was.clock,
        encounter=was.encounter,
        order=order,
        own_options=was.own_options,
        own_bonus=was.own_bonus and spelling.bonus(was.own_bonus),
        amended_target=was.amended_target,
        amended_bonus=was.amended_bonus and spelling.bonus(was.amended_bonus),
        forfeit=was.forfeit,
        excused="closed" if was.excused else None,
        result=_result(was.result, damage_type) if was.result else None,
        earlier=tuple([_result(each, damage_type) for each in was.earlier]),
        hidden_outcome=hidden,
        earned=effects.earned(was.earned) if was.earned else (),
        spent=was.spent,
        known_to=was.known_to,
    )


def _effects(roll: old.Roll, noted: Sequence[old.Effect]) -> tuple[AppliedEffect, ...]:
    # With its origin, a modifier hidden by one difficulty would count in a ruling, though it didn't in the roll.
    noted = [replace(effect, origin=None) if effect.tells_margin else effect for effect in noted]
    borne = [old.Borne(roll.character_id or 0, effect, roll.member, effect.root) for effect in noted]
    return effects.applied(borne, roll.owner_id, roll.clock) if borne else ()


def _result(was: old.Result, damage_type: str) -> Result:
    return Result(
        Grade(was.grade.name, was.grade.success, was.grade.exceptional) if was.grade else None,
        tuple([_throw(throw) for throw in was.throws]),
        was.prelude,
        was.opening,
        was.total,
        _throw(was.target) if was.target else None,
        was.roll_under,
        was.total_tells_target,
        was.chance,
        taken=() if was.damage is None else (Taken(damage_type, was.damage, was.damage),),
        share=_share(was.share) if was.share else None,
        notes=was.notes,
        details=was.details,
        extras=(*was.counted, *[t.name for t in was.throws if t.name in _BONUSES and t.role is Purpose.MODIFIER]),
        ruling=was.ruling,
    )


@lru_cache(maxsize=256)
def _share(percentage: str) -> tuple[int, int]:
    return (Fraction(percentage.removesuffix("%")) / 100).limit_denominator(10_000).as_integer_ratio()


def _throw(was: old.Throw, name: str = "") -> Throw:
    """A ruling keeps a throw's faces only if its dice are spelt as the option's now are."""
    respell = spelling.bonus if was.role in (Purpose.MODIFIER, Purpose.PRELUDE_MODIFIER) else spelling.dice
    dice = was.dice and respell(was.dice)
    return Throw(
        name or was.name, was.total, was.role, dice, was.shown, was.faces, was.sides, was.fraction, was.typed, was.draw
    )
