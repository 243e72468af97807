"""Answering a call, closing it, and following it with another."""

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import parse_bonus
from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.history import lists as history
from bot.game.outbox import Notice, Receipt, Revision, calling_gm
from bot.game.rolls import saves
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.request import Request
from bot.game.rolls.resolver import Prepared, Resolver, owner_is_blind
from bot.game.roster.picks import Pick
from bot.game.secrecy.views import CHANNEL, CHANNEL_SIGHT, Visibility, sight
from bot.options import Field, fields_of
from bot.rules.ruleset import SAVE, FollowUp, Ruleset
from bot.rules.sheet import Stats
from bot.store import characters
from bot.store.records import Roll, RollSet, Secrecy
from bot.text import listing


class Extras(Struct, frozen=True):
    """What **Roll with…** offers one player."""

    name: str
    fields: tuple[Field, ...]
    real_dice: bool


def extras(ctx: TableContext, code: str) -> Extras:
    challenge = history.load(ctx, code)
    roll = _own_rolls(ctx, challenge)[0]
    ruleset = ctx.world.ruleset(challenge.ruleset)
    # Where the kind of save is hidden, the form mustn't tell it.
    trial = ruleset.trials[SAVE if owner_is_blind(challenge) else challenge.trial]
    offered = [name for name in trial.personal if challenge.options.get(name) is not False]
    fields = tuple(field for field in fields_of(trial) if field.name in offered)
    return Extras(roll.name, fields, _may_type(ctx, challenge))


def answer(
    ctx: TableContext, code: str, own: Stats | None = None, bonus: str | None = None, rolled: str | None = None
) -> Receipt:
    """Roll for all of the user's waiting characters or, with extras, for the first."""
    challenge = history.load(ctx, code)
    rolls = _own_rolls(ctx, challenge)
    revision, resolver = Revision(ctx, challenge), Resolver(ctx, challenge)
    if own is not None:
        rolls = rolls[:1]
        _take_extras(resolver, rolls[0], own, bonus)
    if rolled and not _may_type(ctx, challenge):
        raise UserError("Real dice aren't allowed for this call. Press Roll.")
    cup = DiceSource(ctx, rolled, main_only=owner_is_blind(challenge))
    resolver.play([_prepare(resolver, roll) for roll in rolls], cup)
    return _with_notice(ctx, challenge, revision.commit(rolls))


def roll_the_rest(ctx: TableContext, code: str) -> Receipt:
    challenge = _open_call(ctx, code, "roll for the rest")
    revision, resolver = Revision(ctx, challenge), Resolver(ctx, challenge)
    ready, refusals = [], []
    for roll in challenge.rolls:
        if roll.waiting:
            try:
                ready.append(_prepare(resolver, roll))
            except UserError as refusal:
                refusals.append(refusal)
    if not ready:
        raise refusals[0]
    resolver.play(ready, DiceSource(ctx))
    receipt = revision.commit(prepared.roll for prepared in ready)
    return replace(_with_notice(ctx, challenge, receipt), remark=" ".join(map(str, refusals[:5])))


def close(ctx: TableContext, code: str) -> Receipt:
    challenge = _open_call(ctx, code, "close a call")
    revision = Revision(ctx, challenge)
    for roll in challenge.rolls:
        roll.excused = roll.excused or roll.waiting
    return revision.commit()


def again(ctx: TableContext, code: str, *, failures_only: bool) -> Receipt:
    """The same challenge, with fresh damage."""
    challenge = _finished(ctx, code)
    resolver = Resolver(ctx, challenge)
    secrecy = _secrecy_after(challenge, singles_out=failures_only)
    request = Request(
        resolver.ruleset,
        resolver.trial,
        challenge.who,
        secrecy,
        is_call=challenge.is_call and secrecy is not Secrecy.SECRET,
        picks=_picks(ctx, challenge, failures_only=failures_only),
        amended_target=resolver.lasting_amendment(),
        discreet=True,
    )
    return saves.start(ctx, request)


def sequel_of(ctx: TableContext, code: str) -> tuple[FollowUp, tuple[Field, ...]]:
    """The trial that can follow this one, and what the GM must be asked for it."""
    challenge = _finished(ctx, code)
    ruleset = ctx.world.ruleset(challenge.ruleset)
    sequel = _sequel(ruleset, challenge)
    return sequel, tuple(field for field in fields_of(ruleset.trials[sequel.trial]) if field.name in sequel.asks)


def follow(ctx: TableContext, code: str, answers: Stats, who: str | None) -> Receipt:
    challenge = _finished(ctx, code)
    resolver = Resolver(ctx, challenge)
    sequel = _sequel(resolver.ruleset, challenge)
    options = answers
    if sequel.options:
        result = challenge.rolls[0].result
        if len(challenge.rolls) > 1 or not result or result.total is None or not result.target:
            raise UserError("That needs a single roll that still stands. Make the call with its own command.")
        damage = challenge.damage.total if challenge.damage else None
        options = sequel.options(resolver.trial, result.total - result.target.total, damage, resolver.house) | answers
    secrecy = _secrecy_after(challenge, singles_out=sequel.for_failures)
    if sequel.options and sight(challenge, challenge.rolls[0], CHANNEL) < Visibility.ALL:
        # The new difficulty and damage would give the first roll away.
        secrecy = Secrecy.HIDDEN_DC if CHANNEL_SIGHT[secrecy] >= Visibility.OUTCOME else Secrecy.BLIND
    request = Request(
        resolver.ruleset,
        resolver.ruleset.trial(sequel.trial, options),
        who,
        secrecy,
        is_call=not sequel.for_failures,
        picks=_picks(ctx, challenge, failures_only=True) if sequel.for_failures else None,
        discreet=True,
    )
    return saves.start(ctx, request)


def _sequel(ruleset: Ruleset, challenge: RollSet) -> FollowUp:
    return next(sequel for sequel in ruleset.sequels if sequel.after == challenge.trial)


def _own_rolls(ctx: TableContext, challenge: RollSet) -> list[Roll]:
    own = [roll for roll in challenge.rolls if roll.owner_id == ctx.user_id]
    if waiting := [roll for roll in own if roll.waiting]:
        return waiting
    if any(roll.result for roll in own):
        raise UserError(f"{listing([roll.name for roll in own if roll.result][:5])} already rolled for this call.")
    if own:
        raise UserError("The GM has closed this call.")
    hint = "Press Roll the rest to roll for those who are." if ctx.is_gm else "Ask the GM if they should be."
    raise UserError(f"None of your characters is asked in this call. {hint}")


def _may_type(ctx: TableContext, challenge: RollSet) -> bool:
    """Not for a blind call: the number of dice asked for would say something about it."""
    return (ctx.is_gm or ctx.table.state.typed_dice) and challenge.secrecy is not Secrecy.BLIND


def _take_extras(resolver: Resolver, roll: Roll, own: Stats, bonus: str | None) -> None:
    trial = resolver.trial
    barred = [name for name in own if resolver.challenge.options.get(name) is False]
    if barred:
        raise UserError(f"The GM has barred “{barred[0]}” for this call. Roll without it.")
    if bonus:
        parse_bonus(bonus)
    roll.own_options = {name: value for name, value in own.items() if name in trial.personal}
    roll.own_bonus = bonus
    if not owner_is_blind(resolver.challenge):
        replace(trial, **roll.own_options).validate()


def _prepare(resolver: Resolver, roll: Roll) -> Prepared:
    when_called = roll.sheet
    resolver.load(roll)
    try:
        return resolver.prepare(roll)
    except UserError:
        if not (owner_is_blind(resolver.challenge) and when_called and roll.sheet):
            raise
    # The sheet had what the save needs when the call was made. Naming what has since been taken off it
    # would let a player probe for what the save is.
    layout = resolver.ruleset.sheet
    now = {name: value for name, value in roll.sheet.stats.items() if layout.known(name) or name in when_called.stats}
    roll.sheet = replace(roll.sheet, stats=when_called.stats | layout.defaults | now)
    return resolver.prepare(roll)


def _open_call(ctx: TableContext, code: str, to: str) -> RollSet:
    ctx.require_gm(to)
    challenge = history.load(ctx, code)
    if not challenge.is_open:
        raise UserError("This call is over: nobody is left to roll.")
    return challenge


def _finished(ctx: TableContext, code: str) -> RollSet:
    ctx.require_gm("do that")
    challenge = history.load(ctx, code)
    if waiting := [roll.name for roll in challenge.rolls if roll.waiting]:
        raise UserError(f"This call still waits for {listing(waiting[:5])}. Press Roll the rest or Close first.")
    return challenge


def _with_notice(ctx: TableContext, challenge: RollSet, receipt: Receipt) -> Receipt:
    if challenge.is_open or not receipt.post:
        return receipt
    caller = next((gm for gm in calling_gm(ctx, challenge) if gm != ctx.user_id), None)
    return replace(receipt, notice=Notice("Everyone has rolled.", receipt.post, ctx.table.guild_id, caller))


def _secrecy_after(challenge: RollSet, *, singles_out: bool) -> Secrecy:
    """After a hidden call, anything public about those who failed would show who they are."""
    hidden = CHANNEL_SIGHT[challenge.secrecy] < Visibility.OUTCOME
    return Secrecy.SECRET if singles_out and hidden else challenge.secrecy


def _picks(ctx: TableContext, challenge: RollSet, *, failures_only: bool) -> list[Pick]:
    picks: dict[Pick, None] = {}
    for roll in challenge.rolls:
        failed = roll.result and roll.result.grade and roll.result.grade.success is False
        character = roll.character_id and characters.get(ctx.db, ctx.table, roll.character_id)
        if character and not roll.is_void and (failed or not failures_only):
            picks[Pick(character, roll.member)] = None
    if not picks:
        raise UserError("Nobody failed." if failures_only else "None of those characters is left to roll for.")
    return list(picks)
