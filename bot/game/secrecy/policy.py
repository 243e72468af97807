"""What each level of secrecy allows. Other code asks these questions, and never compares levels itself."""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache

from msgspec import Struct

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.secrecy.knowledge import TABLE, KnownTo, is_hidden, is_known
from bot.rules.check import Purpose
from bot.rules.plain import PLAIN
from bot.rules.ruleset import Ruleset
from bot.store.records import EVERYONE, AppliedEffect, Exposure, Roll, RollSet, Secrecy
from bot.store.roll_sets import Findable

NOTHING_HIDDEN = Secrecy.OPEN
ALL_HIDDEN = Secrecy.SECRET


class Visibility(IntEnum):
    """How much of one roll someone sees."""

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

_CHANNEL_SEES = {
    Secrecy.OPEN: Visibility.ALL,
    Secrecy.HIDDEN_DC: Visibility.OUTCOME,
    Secrecy.DIE_ONLY: Visibility.DIE,
    Secrecy.PRIVATE: Visibility.WHO,
    Secrecy.BLIND: Visibility.WHO,
    Secrecy.SECRET: Visibility.NOTHING,
}
_NPC_DICE = frozenset({Purpose.MAIN, Purpose.PRELUDE, Purpose.DAMAGE, Purpose.DURATION})
_DICE_SEEN: dict[Visibility, frozenset[Purpose]] = {
    Visibility.NOTHING: frozenset(),
    Visibility.WHO: frozenset(),
    Visibility.DIE: frozenset({Purpose.MAIN}),
    Visibility.OUTCOME: _NPC_DICE | {Purpose.MODIFIER, Purpose.PRELUDE_MODIFIER, Purpose.SPARE},
    Visibility.ALL: frozenset(Purpose),
}


def asker(ctx: TableContext) -> Audience:
    return Audience(ctx.user_id, ctx.is_gm)


# Who sees a roll.


def visibility(roll_set: RollSet, roll: Roll, audience: Audience) -> Visibility:
    if audience.is_gm or (roll.known_to and is_known(roll.known_to, audience.user_id)):
        return Visibility.ALL
    if roll_set.secrecy is Secrecy.PRIVATE and roll.owner_id and audience.user_id == roll.owner_id:
        return Visibility.ALL
    return _channel_sees(roll_set.secrecy, roll.npc)


def sees_an_outcome(roll_set: RollSet, audience: Audience) -> bool:
    return any(visibility(roll_set, roll, audience) >= Visibility.OUTCOME for roll in roll_set.rolls)


def dice_seen(seen: Visibility, npc: bool) -> frozenset[Purpose]:
    return _NPC_DICE if npc and seen is Visibility.OUTCOME else _DICE_SEEN[seen]


@cache
def public_dice(secrecy: Secrecy, npc: bool) -> frozenset[Purpose]:
    """Which of a roll's dice the channel sees."""
    return dice_seen(_channel_sees(secrecy, npc), npc)


def public_shared_dice(roll_set: RollSet) -> frozenset[Purpose]:
    """Which of the dice that its rolls share the channel sees."""
    npc = all(roll.npc for roll in roll_set.rolls)
    seen = _channel_sees(roll_set.secrecy, npc)
    return dice_seen(seen, npc) - (set() if sees_damage_rolled(seen, roll_set) else {Purpose.DAMAGE})


def sees_damage_rolled(seen: Visibility, roll_set: RollSet) -> bool:
    """Where what is dealt depends on the margin, the damage as it was rolled would give that away."""
    return seen >= (Visibility.ALL if roll_set.damage_tells_margin else Visibility.OUTCOME)


def is_posted(secrecy: Secrecy) -> bool:
    """Whether the channel gets a card."""
    return secrecy is not ALL_HIDDEN


def hides_nothing(secrecy: Secrecy) -> bool:
    return secrecy is NOTHING_HIDDEN


def table_sees_outcome(secrecy: Secrecy) -> bool:
    return _CHANNEL_SEES[secrecy] >= Visibility.OUTCOME


@cache
def owner_is_blind(secrecy: Secrecy) -> bool:
    return not table_sees_outcome(secrecy) and not goes_to_owner(secrecy)


def goes_to_owner(secrecy: Secrecy) -> bool:
    """Whether a character's player gets a message of their own."""
    return secrecy is Secrecy.PRIVATE


def always_shows_a_die(secrecy: Secrecy) -> bool:
    return _CHANNEL_SEES[secrecy] is Visibility.DIE


def allows_typed_answers(secrecy: Secrecy) -> bool:
    """Not in a blind call, where the number of dice asked for would say something about it."""
    return secrecy is not Secrecy.BLIND


def concerns_gm(roll: Roll) -> bool:
    """Whether something hidden would have changed a roll that was made in the open."""
    points = roll.hit_points
    return roll.hidden_outcome is not None or (points is not None and points.at_zero_unseen)


def findable(roll_set: RollSet) -> Findable:
    in_inbox = not hides_nothing(roll_set.secrecy)
    for roll in roll_set.rolls:
        in_inbox = in_inbox or roll.npc or concerns_gm(roll)
    return Findable(exposure(roll_set) if in_inbox else Exposure.TARGET, in_inbox)


def exposure(roll_set: RollSet) -> Exposure:
    best = max([visibility(roll_set, roll, CHANNEL) for roll in roll_set.rolls], default=Visibility.ALL)
    if best >= Visibility.OUTCOME:
        return Exposure.TARGET if best is Visibility.ALL else Exposure.LABEL
    return Exposure.EXISTENCE if best or any(roll.known_to for roll in roll_set.rolls) else Exposure.NOTHING


def searchable(ctx: TableContext, by_players: Exposure) -> Exposure:
    """The least exposure of what a search may turn up for the asker."""
    return Exposure.NOTHING if ctx.is_gm else by_players


# What a roll may use, and who knows what follows from it.


def counts_in(secrecy: Secrecy, roll: Roll, applied: AppliedEffect) -> bool:
    """An effect counts only where nobody who doesn't know of it could work it out."""
    if roll.npc or owner_is_blind(secrecy) or counts_unseen(secrecy, roll, applied):
        return True
    return is_known(applied.known_to, roll.owner_id if goes_to_owner(secrecy) else None)


def counts_unseen(secrecy: Secrecy, roll: Roll, applied: AppliedEffect) -> bool:
    """A modifier that is hidden only because a difficulty was can count on the side of another hidden one."""
    both_hidden_dc = secrecy is Secrecy.HIDDEN_DC and applied.origin is Secrecy.HIDDEN_DC
    return both_hidden_dc and applied.effect.tells_margin and is_hidden(applied.known_to) and not roll.npc


def who_saw(roll_set: RollSet, roll: Roll, *, the_numbers: bool = False) -> KnownTo:
    """Those who saw a roll's outcome or, with `the_numbers`, all of it."""
    needed = Visibility.ALL if the_numbers else Visibility.OUTCOME
    if visibility(roll_set, roll, CHANNEL) >= needed:
        return TABLE
    candidates = dict.fromkeys(user for user in (roll.owner_id, *roll.known_to) if user)
    return tuple(user for user in candidates if visibility(roll_set, roll, Audience(user)) >= needed)


def table_saw_it_earned(applied: AppliedEffect) -> bool:
    """True too of an NPC's effect that the table can't name, so long as it saw the outcome that caused it."""
    return not is_hidden(applied.known_to) or (applied.origin is not None and table_sees_outcome(applied.origin))


def who_must_know(roll_set: RollSet, roll: Roll) -> int:
    """To whom an effect is revealed so that it can count in this roll."""
    return roll.owner_id if goes_to_owner(roll_set.secrecy) and roll.owner_id else EVERYONE


# The secrecy of a new roll.


def choose(ctx: TableContext, ruleset: Ruleset, asked: Secrecy | None, inherited: Secrecy, *, is_call: bool) -> Secrecy:
    """`inherited` is from earlier saves that this one would give away. Only a GM can ask for less."""
    if asked is Secrecy.SECRET:
        ctx.require_gm("roll in secret")
        if is_call:
            instead = "Roll a save instead" + ", or use secrecy:blind" * (not ruleset.hidden_die)
            raise UserError(f"A call asks players in public, so it can't be secret. {instead}.")
    if asked is Secrecy.HIDDEN_DC and ruleset is PLAIN:
        raise UserError("A plain roll has no difficulty to hide. Use open, private, blind or secret.")
    secrecy = as_asked(ctx, ruleset, asked, is_call=is_call)
    if not (asked and ctx.is_gm):
        secrecy = stricter(secrecy, inherited)
    if secrecy is Secrecy.SECRET and (is_call or not ctx.is_gm):
        secrecy = Secrecy.BLIND  # The nearest thing, for a save that its player knows about.
    if ruleset.hidden_die and secrecy is not Secrecy.SECRET:
        return Secrecy.DIE_ONLY
    if secrecy is not Secrecy.OPEN and not ctx.table.has_any_gm:
        raise UserError("A hidden save needs a GM to see it, and this table has none. Appoint one with /gm add.")
    return secrecy


def as_asked(ctx: TableContext, ruleset: Ruleset, asked: Secrecy | None, *, is_call: bool) -> Secrecy:
    """Or else the default, for this table and for where the asker is."""
    usual = Secrecy.OPEN if ruleset is PLAIN else ctx.table.state.secrecy
    return asked or (Secrecy.SECRET if ctx.backstage and not is_call else usual)


def why_not_as_asked(asked: Secrecy | None, chosen: Secrecy) -> str:
    if asked in (None, chosen):
        return ""
    if chosen is Secrecy.DIE_ONLY:
        return f"This isn't {asked}: here the table sees the player's die and nothing more, unless a save is secret."
    return f"This is {chosen}, not {asked}, since it would otherwise give away an earlier save."


def stricter(first: Secrecy, second: Secrecy) -> Secrecy:
    if first is second:
        return first
    if {first, second} == {Secrecy.HIDDEN_DC, Secrecy.PRIVATE}:  # Each shows something that the other hides.
        return Secrecy.BLIND
    return max(first, second, key=_STRICTNESS.index)


def most_open(secrecies: Iterable[Secrecy]) -> Secrecy:
    return min(secrecies, key=_STRICTNESS.index)


_STRICTNESS = (Secrecy.OPEN, Secrecy.HIDDEN_DC, Secrecy.PRIVATE, Secrecy.DIE_ONLY, Secrecy.BLIND, Secrecy.SECRET)


def for_recalling(earlier: RollSet) -> Secrecy:
    """A target that was hidden stays hidden when it is remembered."""
    if exposure(earlier) is Exposure.TARGET:
        return Secrecy.OPEN
    return stricter(earlier.secrecy, Secrecy.HIDDEN_DC) if hides_nothing(earlier.secrecy) else earlier.secrecy


def for_continuing(applied: AppliedEffect, *, by_gm: bool) -> Secrecy:
    """For a roll that carries on from an effect. Even who rolls would show who has a hidden one."""
    return Secrecy.SECRET if by_gm and is_hidden(applied.known_to) else applied.origin or Secrecy.OPEN


def for_repeat(applied: AppliedEffect) -> Secrecy:
    """For the save that a round asks for. Revealing only an effect doesn't show the save that caused it."""
    origin = applied.origin or Secrecy.OPEN
    return origin if table_sees_outcome(origin) and not is_hidden(applied.known_to) else Secrecy.SECRET


def is_as_secret_as(applied: AppliedEffect, roll_set: RollSet) -> bool:
    """Whether the save that earned an effect had the same secrecy."""
    return applied.origin is roll_set.secrecy


def may_show_target_of(repeat: RollSet, applied: AppliedEffect) -> bool:
    return for_repeat(applied) is repeat.secrecy


def for_following(earlier: RollSet, *, singles_out: bool = False, uses_numbers: bool = False) -> Secrecy:
    """After a hidden roll, anything public about those who failed would show who they are, and any new target
    that came from its numbers would show those."""
    if singles_out and not table_sees_outcome(earlier.secrecy):
        return Secrecy.SECRET
    if uses_numbers and visibility(earlier, earlier.rolls[0], CHANNEL) < Visibility.ALL:
        return Secrecy.HIDDEN_DC if table_sees_outcome(earlier.secrecy) else Secrecy.BLIND
    return earlier.secrecy


def to_keep(ctx: TableContext, secrecy: Secrecy) -> Secrecy | None:
    """A preset that was open only by default follows the table, in case that becomes more secret."""
    return None if secrecy is ctx.table.state.secrecy is Secrecy.OPEN else secrecy


def for_preset(ctx: TableContext, kept: Secrecy | None, *, is_call: bool) -> Secrecy | None:
    """A save from backstage is secret unless the GM says otherwise there and then."""
    return None if ctx.backstage and not is_call else kept


def _channel_sees(secrecy: Secrecy, npc: bool) -> Visibility:
    return min(_CHANNEL_SEES[secrecy], Visibility.OUTCOME) if npc else _CHANNEL_SEES[secrecy]
