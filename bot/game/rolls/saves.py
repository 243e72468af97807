"""Starting a challenge: a save that is rolled now, or a call that waits for its players."""

from msgspec.structs import replace

from bot.dice import parse_bonus
from bot.errors import MissingStatsError, UserError
from bot.game.context import TableContext
from bot.game.outbox import Receipt, publish
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.recall import choose_secrecy, recall
from bot.game.rolls.request import Request
from bot.game.rolls.resolver import Resolver, owner_is_blind
from bot.game.roster import picks as roster
from bot.game.roster.picks import Pick
from bot.game.secrecy.views import effects_that_count
from bot.options import fields_of
from bot.rules.effects import standing
from bot.rules.plain import PLAIN
from bot.rules.roll_type import RollType, options_of
from bot.store import characters
from bot.store.records import Roll, RollSet, Secrecy

MAX_BONUS_DICE = 5_000


def start(ctx: TableContext, request: Request) -> Receipt:
    _check_permission(ctx, request)
    request = recall(ctx, request)
    if request.is_call:
        request = replace(request, trial=_left_to_players(request.trial))
    request.trial.validate()
    picks = request.picks or pick_savers(ctx, request)
    challenge = draft(ctx, request, picks)
    resolver = Resolver(ctx, challenge, request.trial)
    for roll in challenge.rolls:
        resolver.load(roll)
    challenge.secrecy = choose_secrecy(ctx, request, resolver)
    as_reply = _can_reply_in_public(ctx, request, challenge)  # While every NPC that was named is still listed.
    split_into_parts(ctx, resolver)
    check_bonus(request.trial.bonus, len(challenge.rolls))

    channel_id = ctx.visitor.channel_id if as_reply else None
    if not as_reply and challenge.secrecy is not Secrecy.SECRET:
        channel_id = ctx.public_channel()

    prepared = [resolver.prepare(roll) for roll in challenge.rolls if roll.npc or not request.is_call]
    if request.is_call and owner_is_blind(challenge):
        _check_sheets_now(resolver)
    cup = DiceSource(ctx, request.rolled, main_only=not ctx.is_gm and owner_is_blind(challenge))
    resolver.play(prepared, cup)
    return publish(ctx, challenge, channel_id=channel_id, as_reply=as_reply)


def _check_sheets_now(resolver: Resolver) -> None:
    try:
        for roll in resolver.challenge.rolls:
            resolver.prepare(roll)
    except MissingStatsError as error:
        error.args = (f"{error} Asking the player would give the save away.",)
        raise


def pick_savers(ctx: TableContext, request: Request) -> list[Pick]:
    return roster.pick(ctx, request.who or (roster.PARTY if request.is_call else None))


def draft(ctx: TableContext, request: Request, picks: list[Pick]) -> RollSet:
    """A challenge with a place for each saver, and nothing rolled."""
    ruleset, trial = request.ruleset, request.trial
    source_name = trial.source_name()
    source = roster.find(ctx, source_name, anyones=True) if source_name else None
    rolls = [_roll_for(pick) for pick in picks] or [Roll("", ctx.visitor.name, owner_id=ctx.user_id)]
    return RollSet(
        code=ctx.world.randomness.code(),
        table_id=ctx.table.id,
        ruleset=ruleset.name,
        trial=next(name for name, kind in ruleset.trials.items() if kind is type(trial)),
        options=options_of(trial),
        secrecy=Secrecy.OPEN,
        subject=trial.subject(),
        time=int(ctx.world.clock()),
        author_id=ctx.user_id,
        by_gm=ctx.is_gm,
        is_call=request.is_call,
        label=trial.label(),
        topic=trial.topic(),
        damage_verb=trial.damage_verb,
        who=request.who and roster.without_table(ctx, request.who) if ctx.in_dm else request.who,
        house=ctx.table.state.house.get(ruleset.name, {}),
        source=characters.sheet(ctx.db, source.id, ruleset.name)[0] if source else None,
        source_name=source_name,
        source_id=source.id if source else None,
        source_is_npc=bool(source and source.is_npc),
        amended_target=request.amended_target,
        rolls=rolls,
    )


def split_into_parts(ctx: TableContext, resolver: Resolver) -> None:
    """Give each saver a roll for each of their parts, and number the rolls."""
    challenge, rolls, refusals = resolver.challenge, [], []
    seat = 0
    for roll in challenge.rolls:
        try:
            parts = _parts(ctx, resolver, roll)
        except UserError as refusal:
            refusals.append(refusal)
            continue
        seat += 1
        if len(parts) == len(challenge.rolls) == 1:
            roll.part = parts[0]
            return
        numbers = [str(seat), *(f"{seat}.{place}" for place in range(2, len(parts) + 1))]
        rolls += [replace(roll, number=number, part=part) for number, part in zip(numbers, parts, strict=True)]
    if not rolls:
        raise refusals[0]
    roster.check_size(len(rolls))
    challenge.rolls = rolls


def _parts(ctx: TableContext, resolver: Resolver, roll: Roll) -> list[str]:
    """Nobody is left out, or refused, for a reason that the table doesn't know."""
    secrecy = resolver.challenge.secrecy
    counted = effects_that_count(secrecy, roll)
    if not ctx.is_gm:
        counted = standing(filter(ctx.knows_of, counted))
    try:
        return resolver.trial.parts(resolver.saver(roll, counted))
    except UserError:
        if secrecy is Secrecy.SECRET:
            raise
        return resolver.trial.parts(resolver.saver(roll, standing(e for e in roll.effects if not e.hidden)))


def _left_to_players(trial: RollType) -> RollType:
    """On a call, a personal switch that is normally unset can only bar: True spends nobody's points."""
    switches = (field.name for field in fields_of(type(trial)) if field.type is bool and field.default is None)
    return replace(trial, **{name: None for name in switches if name in trial.personal and getattr(trial, name)})


def _roll_for(pick: Pick) -> Roll:
    character = pick.character
    return Roll("", pick.name, character.id, character.owner_id, character.is_npc, pick.member)


def _check_permission(ctx: TableContext, request: Request) -> None:
    if request.is_call and request.rolled:
        raise UserError("Leave out “rolled”: in a call, players roll for themselves.")
    if ctx.is_gm:
        return
    state = ctx.table.state
    if request.is_call:
        ctx.require_gm("call for saves")
    if request.ruleset.veil or (state.gm_only and request.ruleset is not PLAIN):
        ctx.require_gm("start that save" if request.ruleset.veil else "start saves at this table")
    if request.secrecy is Secrecy.SECRET:
        ctx.require_gm("roll in secret")
    if request.rolled and not state.typed_dice:
        raise UserError("Only a GM can type in real dice here. Leave out “rolled”, or ask about /table settings.")


def check_bonus(bonus: str | None, rolls: int) -> None:
    if bonus:
        parse_bonus(bonus, MAX_BONUS_DICE // rolls)


def _can_reply_in_public(ctx: TableContext, request: Request, challenge: RollSet) -> bool:
    """Anyone can read the options behind a public reply, so they must hold nothing hidden."""
    hidden = request.discreet or challenge.source_is_npc or any(roll.npc for roll in challenge.rolls)
    return challenge.secrecy is Secrecy.OPEN and not (hidden or request.is_call or ctx.in_dm)
