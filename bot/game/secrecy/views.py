"""The one place that decides who sees what. Cards, lists and exports are drawn only from its views."""

from enum import IntEnum
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from bot.rules.check import Purpose, Throw
from bot.rules.effects import EVERYONE, Effect, standing
from bot.rules.resolution import Result
from bot.store.records import Exposure, HiddenOutcome, Roll, RollSet, Secrecy

__all__ = ["Secrecy"]


class Visibility(IntEnum):
    NOTHING = 0
    WHO = 1
    DIE = 2
    OUTCOME = 3
    ALL = 4


class Audience(Struct, frozen=True):
    user_id: int | None = None
    is_gm: bool = False


CHANNEL = Audience()
GM = Audience(is_gm=True)

CHANNEL_SIGHT = {
    Secrecy.OPEN: Visibility.ALL,
    Secrecy.HIDDEN_DC: Visibility.OUTCOME,
    Secrecy.DIE_ONLY: Visibility.DIE,
    Secrecy.PRIVATE: Visibility.WHO,
    Secrecy.BLIND: Visibility.WHO,
    Secrecy.SECRET: Visibility.NOTHING,
}
_NPC_ROLES = frozenset({Purpose.MAIN, Purpose.PRELUDE, Purpose.DAMAGE})
_ROLES = {
    Visibility.DIE: frozenset({Purpose.MAIN}),
    Visibility.OUTCOME: _NPC_ROLES | {Purpose.MODIFIER, Purpose.PRELUDE_MODIFIER},
    Visibility.ALL: frozenset(Purpose),
}


class RollView(Struct, frozen=True):
    reference: str
    name: str
    sight: Visibility
    waiting: bool
    time: int
    character_id: int | None
    owner_id: int | None
    result: Result | None  # None until it is rolled; empty for those who may see only who saved.
    earlier: tuple[Result, ...] = ()
    part: str = ""
    sheet_changed: bool = False
    missed: HiddenOutcome | None = None


class View(Struct, frozen=True):
    code: str
    table_id: int
    ruleset: str | None
    secrecy: Secrecy
    is_call: bool
    for_gm: bool
    time: int
    rolls: tuple[RollView, ...]
    unprompted: bool = False
    trial: str | None = None
    subject: str | None = None
    label: str | None = None
    damage_verb: str = ""
    damage: Throw | None = None
    target: Throw | None = None

    @property
    def is_open(self) -> bool:
        return any(roll.waiting for roll in self.rolls)


def view(challenge: RollSet, audience: Audience) -> View | None:
    """Built up from what the audience may see, so that a new field is hidden until it is listed here."""
    rolls: list[RollView] = []
    best = Visibility.NOTHING
    for roll in challenge.rolls:
        seen = sight(challenge, roll, audience)
        # How many items someone carries, or has lost in secret, isn't part of "who saved".
        if seen > Visibility.WHO or (seen is Visibility.WHO and "." not in roll.number):
            rolls.append(_roll_view(challenge, roll, seen, audience.is_gm))
            best = max(best, seen)
    if not rolls:
        return None
    if len(rolls) == 1 and len(challenge.rolls) > 1:  # Its number would show that there were others.
        rolls = [replace(rolls[0], reference=challenge.code)]
    cut = View(
        challenge.code,
        challenge.table_id,
        challenge.ruleset if best > Visibility.WHO or challenge.secrecy is Secrecy.DIE_ONLY else None,
        challenge.secrecy,
        challenge.is_call,
        audience.is_gm,
        challenge.time,
        tuple(rolls),
    )
    if best < Visibility.OUTCOME:
        return cut
    return replace(
        cut,
        unprompted=not challenge.by_gm,
        trial=challenge.trial,
        subject=challenge.subject,
        label=challenge.label,
        damage_verb=challenge.damage_verb,
        damage=challenge.damage,
        target=challenge.target if best is Visibility.ALL else None,
    )


def sight(challenge: RollSet, roll: Roll, audience: Audience) -> Visibility:
    if audience.is_gm or (roll.known_to and (EVERYONE in roll.known_to or audience.user_id in roll.known_to)):
        return Visibility.ALL
    if challenge.secrecy is Secrecy.PRIVATE and roll.owner_id and audience.user_id == roll.owner_id:
        return Visibility.ALL
    return _channel_sight(challenge.secrecy, roll.npc)


def channel_roles(secrecy: Secrecy, npc: bool) -> frozenset[Purpose]:
    """Which of a roll's dice the channel sees, and can therefore verify."""
    return _roles(_channel_sight(secrecy, npc), npc)


def exposure(challenge: RollSet) -> Exposure:
    best = max([sight(challenge, roll, CHANNEL) for roll in challenge.rolls])
    if best >= Visibility.OUTCOME:
        return Exposure.TARGET if best is Visibility.ALL else Exposure.LABEL
    return Exposure.EXISTENCE if best or any(roll.known_to for roll in challenge.rolls) else Exposure.NOTHING


def owner_sees_outcome(secrecy: Secrecy) -> bool:
    return secrecy in (Secrecy.OPEN, Secrecy.HIDDEN_DC, Secrecy.PRIVATE)


def effects_that_count(secrecy: Secrecy, roll: Roll) -> tuple[Effect, ...]:
    """An effect counts only where nobody who doesn't know of it could work it out."""
    if not roll.effects:
        return ()
    if roll.npc or not owner_sees_outcome(secrecy):
        return standing(roll.effects)
    viewer = roll.owner_id if secrecy is Secrecy.PRIVATE else None
    return standing(effect for effect in roll.effects if effect.is_known_to(viewer))


def who_may_know(challenge: RollSet, roll: Roll, effect: Effect) -> tuple[int, ...]:
    """An earned effect is known to those who saw enough of its save to deduce it."""
    needed = Visibility.ALL if effect.tells_margin or roll.npc else Visibility.OUTCOME
    if sight(challenge, roll, CHANNEL) >= needed:
        return (EVERYONE,)
    candidates = dict.fromkeys(user for user in (roll.owner_id, *roll.known_to) if user)
    return tuple(user for user in candidates if sight(challenge, roll, Audience(user)) >= needed)


def _channel_sight(secrecy: Secrecy, npc: bool) -> Visibility:
    return min(CHANNEL_SIGHT[secrecy], Visibility.OUTCOME) if npc else CHANNEL_SIGHT[secrecy]


def _roles(seen: Visibility, npc: bool) -> frozenset[Purpose]:
    return _NPC_ROLES if npc and seen is Visibility.OUTCOME else _ROLES.get(seen, frozenset())


def _roll_view(challenge: RollSet, roll: Roll, seen: Visibility, for_gm: bool) -> RollView:
    results = [_cut(result, seen, roll.npc) for result in (*roll.earlier, roll.result) if result]
    if seen < Visibility.OUTCOME and roll.earlier:
        # Of all the rulings, only a new throw of a visible die shows.
        first, *rest = (result for result, _ in groupby(results))
        results = [first, *(replace(result, ruling="reroll") for result in rest)]
    sees_outcome = seen >= Visibility.OUTCOME
    return RollView(
        challenge.reference(roll),
        roll.name,
        seen,
        roll.waiting,
        roll.time,
        roll.character_id,
        roll.owner_id,
        results[-1] if results else None,
        tuple(results[:-1]),
        roll.part if seen is Visibility.ALL or (sees_outcome and not roll.npc) else "",
        roll.sheet_changed and sees_outcome and not roll.npc,
        roll.missed if for_gm else None,
    )


def _cut(result: Result, seen: Visibility, npc: bool) -> Result:
    if seen is Visibility.ALL:
        return result
    roles = _roles(seen, npc)
    dice = tuple(_faces_only(throw) for throw in result.throws if throw.faces and throw.role in roles)
    if seen < Visibility.OUTCOME:
        return Result(throws=dice)
    outcome = Result(result.grade, dice, damage=result.damage, notes=result.notes, ruling=result.ruling)
    if result.roll_under:  # The total is then only the die.
        return replace(outcome, total=result.total)
    if npc or result.total_tells_target:
        return outcome
    return replace(outcome, throws=result.throws, opening=result.opening, total=result.total, counted=result.counted)


def _faces_only(throw: Throw) -> Throw:
    """Without the name, or any number that was written beside the dice."""
    whole = throw.role in (Purpose.MAIN, Purpose.PRELUDE)
    shown = (
        throw.shown if whole else ", ".join(f"d{s} {f}" for s, f in zip(throw.sides[:20], throw.faces, strict=False))
    )
    total = throw.total if whole else sum(throw.faces)
    return Throw("", total, throw.role, "", shown, throw.faces, throw.sides, typed=throw.typed, draw=throw.draw)
