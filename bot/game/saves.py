"""Starting a challenge: a save that is rolled now, or a call that waits for its players."""

from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import parse
from bot.errors import UserError
from bot.game import roster
from bot.game.cup import Cup
from bot.game.publishing import Receipt, publish
from bot.game.resolver import Resolver, owner_is_blind
from bot.game.roster import Pick
from bot.game.secrecy import effects_that_count, exposure
from bot.game.session import Session
from bot.options import fields_of
from bot.rules.effects import standing
from bot.rules.plain import PLAIN
from bot.rules.ruleset import Ruleset
from bot.rules.trial import Trial, options_of
from bot.store import challenges, characters
from bot.store.records import Challenge, Exposure, Roll, Secrecy

MAX_BONUS_DICE = 5_000


class Request(Struct, frozen=True):
    ruleset: Ruleset
    trial: Trial
    who: str | None = None
    secrecy: Secrecy | None = None
    rolled: str | None = None
    is_call: bool = False
    picks: list[Pick] | None = None  # In place of `who`, for a repeat.
    amended_target: int | None = None
    inherited: Secrecy = Secrecy.OPEN  # From an earlier save that this one would give away.
    discreet: bool = False  # The command's own options mustn't be seen.


def start(session: Session, request: Request) -> Receipt:
    _check_permission(session, request)
    request = recall(session, request)
    if request.is_call:
        request = replace(request, trial=_left_to_players(request.trial))
    request.trial.validate()
    picks = request.picks or pick_savers(session, request)
    challenge = draft(session, request, picks)
    resolver = Resolver(session, challenge, request.trial)
    for roll in challenge.rolls:
        resolver.load(roll)
    challenge.secrecy = _secrecy(session, request, _inherited_secrecy(session, resolver, request.inherited))
    split_into_parts(session, resolver)
    check_bonus(request.trial.bonus, len(challenge.rolls))

    as_reply = _can_reply_in_public(session, request, challenge)
    channel_id = session.visitor.channel_id if as_reply else None
    if not as_reply and challenge.secrecy is not Secrecy.SECRET:
        channel_id = session.public_channel()

    if request.is_call and not owner_is_blind(challenge):
        prepared = [resolver.prepare(roll) for roll in challenge.rolls if roll.npc]
    else:  # A gap in a sheet is the GM's to hear of now: telling a player later would show what the save is.
        prepared = [resolver.prepare(roll) for roll in challenge.rolls]
    cup = Cup(session, request.rolled, main_only=not session.is_gm and owner_is_blind(challenge))
    resolver.play([each for each in prepared if each.roll.npc or not request.is_call], cup)
    return publish(session, challenge, channel_id=channel_id, as_reply=as_reply)


def recall(session: Session, request: Request) -> Request:
    """Fill in what the table remembers about the topic. Players recall only what the channel saw."""
    topic = request.trial.topic()
    if not topic:
        return request
    least = Exposure.NOTHING if session.is_gm else Exposure.TARGET
    only = challenges.Filter(least, request.ruleset.name, topic=topic)
    earlier = None
    for candidate in islice(challenges.search(session.db, session.table.id, only), 50):
        if earlier is None or candidate.by_gm:  # The GM's word outlasts a player's.
            earlier = candidate
        if candidate.by_gm:
            break
    if earlier is None:
        return request
    trial = request.trial.recall(Resolver(session, earlier).trial, earlier.amended_target)
    if trial == request.trial or exposure(earlier) is Exposure.TARGET:
        return replace(request, trial=trial)
    # A difficulty that was hidden stays hidden when it is remembered, unless the GM says otherwise.
    return replace(request, trial=trial, inherited=_most_secret(earlier.secrecy, Secrecy.HIDDEN_DC))


def pick_savers(session: Session, request: Request) -> list[Pick]:
    return roster.pick(session, request.who or (roster.PARTY if request.is_call else None))


def draft(session: Session, request: Request, picks: list[Pick]) -> Challenge:
    """A challenge with a place for each saver, and nothing rolled."""
    ruleset, trial = request.ruleset, request.trial
    source_name = trial.source_name()
    source = roster.find(session, source_name, anyones=True) if source_name else None
    rolls = [_roll_for(pick) for pick in picks] or [Roll("", session.visitor.name, owner_id=session.user_id)]
    return Challenge(
        code=session.world.randomness.code(),
        table_id=session.table.id,
        ruleset=ruleset.name,
        trial=next(name for name, kind in ruleset.trials.items() if kind is type(trial)),
        options=options_of(trial),
        secrecy=Secrecy.OPEN,
        subject=trial.subject(),
        time=int(session.world.clock()),
        author_id=session.user_id,
        by_gm=session.is_gm,
        is_call=request.is_call,
        label=trial.label(),
        topic=trial.topic(),
        damage_verb=trial.damage_verb,
        who=request.who,
        house=session.table.state.house.get(ruleset.name, {}),
        source=characters.sheet(session.db, source.id, ruleset.name)[0] if source else None,
        source_id=source.id if source else None,
        source_is_npc=bool(source and source.is_npc),
        amended_target=request.amended_target,
        rolls=rolls,
    )


def split_into_parts(session: Session, resolver: Resolver) -> None:
    """Give each saver a roll for each of their parts, and number the rolls."""
    challenge, rolls, refusals = resolver.challenge, [], []
    for seat, roll in enumerate(challenge.rolls, start=1):
        effects = effects_that_count(challenge.secrecy, roll)
        if not session.is_gm:
            effects = standing(effect for effect in effects if effect.is_known_to(session.user_id))
        try:
            parts = resolver.trial.parts(resolver.saver(roll, effects))
        except UserError as refusal:
            refusals.append(refusal)
            continue
        if len(parts) == len(challenge.rolls) == 1:
            roll.part = parts[0]
            return
        numbers = [str(seat), *(f"{seat}.{place}" for place in range(2, len(parts) + 1))]
        rolls += [replace(roll, number=number, part=part) for number, part in zip(numbers, parts, strict=True)]
    if not rolls:
        raise refusals[0]
    roster.check_size(len(rolls))
    challenge.rolls = rolls


def _left_to_players(trial: Trial) -> Trial:
    """On a call, a personal switch that is normally unset can only bar: True spends nobody's points."""
    switches = (field.name for field in fields_of(type(trial)) if field.type is bool and field.default is None)
    return replace(trial, **{name: None for name in switches if name in trial.personal and getattr(trial, name)})


def _roll_for(pick: Pick) -> Roll:
    character = pick.character
    return Roll("", pick.name, character.id, character.owner_id, character.is_npc, pick.member)


def _check_permission(session: Session, request: Request) -> None:
    if request.is_call and request.rolled:
        raise UserError("Leave out “rolled”: in a call, players roll for themselves.")
    if session.is_gm:
        return
    state = session.table.state
    if request.is_call:
        session.require_gm("call for saves")
    if request.ruleset.veil or (state.gm_only and request.ruleset is not PLAIN):
        session.require_gm("start that save" if request.ruleset.veil else "start saves at this table")
    if request.secrecy is Secrecy.SECRET:
        session.require_gm("roll in secret")
    if request.rolled and not state.typed_dice:
        raise UserError("Only a GM can type in real dice here. Leave out “rolled”, or ask about /table settings.")


def check_bonus(bonus: str | None, rolls: int) -> None:
    if bonus and parse(bonus).dice_count * rolls > MAX_BONUS_DICE:
        raise UserError(f"That is too many bonus dice: the limit is {MAX_BONUS_DICE:,} over all the rolls.")


def _inherited_secrecy(session: Session, resolver: Resolver, inherited: Secrecy) -> Secrecy:
    """That of the most hidden save that any of the savers is carrying on from."""
    for roll in resolver.challenge.rolls:
        known = [effect for effect in roll.effects if session.is_gm or effect.is_known_to(session.user_id)]
        cause = known and resolver.trial.continues(resolver.saver(roll, standing(known)))
        if cause and cause.origin:
            inherited = _most_secret(inherited, Secrecy(cause.origin))
    return inherited


def _most_secret(first: Secrecy, second: Secrecy) -> Secrecy:
    return first if first is second else max(first, second, key=list(Secrecy).index)


def _secrecy(session: Session, request: Request, inherited: Secrecy) -> Secrecy:
    table = session.table
    if request.secrecy is Secrecy.SECRET and request.is_call:
        raise UserError("A call asks players in public, so it can't be secret. Use blind, or roll a save.")
    usual = Secrecy.OPEN if request.ruleset is PLAIN else table.state.secrecy
    usual = Secrecy.SECRET if session.in_dm and not request.is_call else usual
    secrecy = request.secrecy or usual
    if not (request.secrecy and session.is_gm):
        secrecy = _most_secret(secrecy, inherited)
    if secrecy is Secrecy.SECRET and (request.is_call or not session.is_gm):
        secrecy = Secrecy.BLIND  # The nearest thing, for a save that its player knows about.
    if request.ruleset.veil and secrecy is not Secrecy.SECRET:
        return Secrecy.DIE_ONLY
    if secrecy is not Secrecy.OPEN and not (table.gm_users or table.gm_roles):
        raise UserError("A hidden save needs a GM to see it, and this table has none. Appoint one with /gm add.")
    return secrecy


def _can_reply_in_public(session: Session, request: Request, challenge: Challenge) -> bool:
    """Anyone can read the options behind a public reply, so they must hold nothing hidden."""
    hidden = request.discreet or challenge.source_is_npc or any(roll.npc for roll in challenge.rolls)
    return challenge.secrecy is Secrecy.OPEN and not (hidden or request.is_call or session.in_dm)
