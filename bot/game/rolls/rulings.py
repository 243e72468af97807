"""The GM's prerogative: rulings on a roll or a whole call, and showing what was hidden."""

from typing import Literal

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.effects import earned as earning
from bot.game.history import lists as history
from bot.game.outbox import Notice, Post, Receipt, Revision
from bot.game.rolls import saves
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.resolver import Resolver
from bot.game.secrecy.views import GM, Secrecy, View, view
from bot.rules.check import Grade, Purpose, Throw
from bot.rules.effects import EVERYONE
from bot.rules.resolution import Result
from bot.store import effects
from bot.store.records import Roll, RollSet

Action = Literal["inspect", "forfeit", "next-worst", "reroll", "amend", "void"]
VOID = Grade("Void", None)
MAX_RULINGS = 20


def inspect(ctx: TableContext, reference: str) -> View:
    challenge, rolls = _select(ctx, reference, "inspect a roll")
    seen = view(challenge, GM)
    assert seen is not None
    chosen = {challenge.reference(roll) for roll in rolls}
    return replace(seen, rolls=tuple(roll for roll in seen.rolls if roll.reference in chosen))


def rule(
    ctx: TableContext, reference: str, action: Action, target: int | None = None, bonus: str | None = None
) -> Receipt:
    challenge, rolls = _select(ctx, reference, "make a ruling")
    if action == "amend" and target is None and bonus is None:
        raise UserError("To amend, give the right “target” or “bonus”.")
    if action != "amend" and (target is not None or bonus is not None):
        raise UserError("Only amend takes “target” and “bonus”. Leave them out.")
    whole = len(rolls) == len(challenge.rolls)
    revision = Revision(ctx, challenge)
    revives = len(rolls) == 1 and action != "void"  # A ruling on a whole call leaves void rolls void.
    standing = [roll for roll in rolls if roll.result and (revives or not roll.is_void)]
    waiting = [roll for roll in rolls if roll.waiting]
    if action in ("forfeit", "next-worst", "reroll"):
        standing, waiting = [roll for roll in standing if roll.result and roll.result.throws], []
    if not standing and not waiting:
        raise UserError("There is no roll there to rule on: it is void, has no dice, or hasn't been made.")
    if action != "void" and any(len(roll.earlier) >= MAX_RULINGS for roll in standing):
        raise UserError(f"That roll has reached the limit of {MAX_RULINGS} rulings. Void it and roll anew.")
    if action == "amend":
        _amend(challenge, rolls, target, bonus, whole=whole)
    resolver, cup = Resolver(ctx, challenge), DiceSource(ctx)
    for roll in standing:
        if action == "void":
            _void(ctx, challenge, roll)
            continue
        if target is not None and bonus is None:
            _allow_for_extras(resolver, roll, target)
        if action != "amend":
            roll.forfeit = {"forfeit": 0, "next-worst": 1}.get(action)
        resolver.replay(roll, cup, action, keep=() if action == "reroll" or not roll.result else roll.result.throws)
    for roll in waiting:
        roll.excused = action == "void"
    return revision.commit(standing)


def reveal(ctx: TableContext, reference: str, user_id: int | None) -> Receipt:
    """Show rolls in full, with the effects that they earned, to one player or to the table."""
    challenge, rolls = _select(ctx, reference, "reveal a roll")
    rolls = [roll for roll in rolls if roll.result]
    if not rolls:
        raise UserError("Nothing has been rolled there yet.")
    revision, to = Revision(ctx, challenge), user_id or EVERYONE
    for roll in rolls:
        roll.known_to = tuple(dict.fromkeys((*roll.known_to, to)))
        if roll.character_id and roll.earned:
            cause = challenge.reference(roll)
            borne = effects.on_character(ctx.db, ctx.table.id, roll.character_id)
            earning.make_known(ctx, (each for each in borne if each.cause == cause), to)
    if user_id:
        return replace(revision.commit(also=[Post(challenge.id, user_id)]), remark="Shown to them by DM.")
    receipt = revision.commit(also=[Post(challenge.id, EVERYONE, channel_id=ctx.public_channel())])
    card = receipt.post
    notice = Notice("The GM has revealed a roll.", card, ctx.table.guild_id) if card and card.message_id else None
    return replace(receipt, notice=notice, remark="Shown to the table.")


def reveal_and_amend(ctx: TableContext, reference: str) -> Receipt:
    """Count the hidden effects that would have changed an outcome, which means making them known."""
    challenge, rolls = _select(ctx, reference, "reveal an effect")
    rolls = [roll for roll in rolls if roll.missed]
    if not rolls:
        raise UserError("No hidden effect is left that would change that outcome.")
    revision, resolver, cup = Revision(ctx, challenge), Resolver(ctx, challenge), DiceSource(ctx)
    for roll in rolls:
        assert roll.missed is not None
        to = roll.owner_id if challenge.secrecy is Secrecy.PRIVATE and roll.owner_id else EVERYONE
        ids = {effect.id for effect in roll.missed.effects}
        borne = effects.on_character(ctx.db, ctx.table.id, roll.character_id or 0)
        earning.make_known(ctx, (each for each in borne if each.effect.id in ids), to)
        roll.effects = tuple(effect.made_known(to) if effect.id in ids else effect for effect in roll.effects)
        resolver.replay(roll, cup, "amend", keep=roll.missed.result.throws)
    return revision.commit(rolls)


def _select(ctx: TableContext, reference: str, to: str) -> tuple[RollSet, list[Roll]]:
    ctx.require_gm(to)
    code, _, number = history.reference_in(reference).partition("-")
    challenge = history.load(ctx, code)
    rolls = [roll for roll in challenge.rolls if number in ("", roll.number)]
    if not rolls:
        raise UserError(f"{code} has no roll numbered {number}. Pick one from the suggestions.")
    return challenge, rolls


def _amend(challenge: RollSet, rolls: list[Roll], target: int | None, bonus: str | None, *, whole: bool) -> None:
    if target is not None:
        if all(roll.result and not roll.result.target and not challenge.target for roll in rolls):
            raise UserError("That roll has no target to amend.")
        for roll in rolls:
            roll.amended_target = None if whole else target
        if whole:
            challenge.amended_target = target
            challenge.target = challenge.target and Throw(
                "" if challenge.target.dice else challenge.target.name, target, Purpose.TARGET
            )
    if bonus is not None:
        saves.check_bonus(bonus, len(rolls))
        for roll in rolls:
            roll.amended_bonus = None if whole else bonus
            # On one roll the new bonus is the whole of it. On a call, players keep what they added.
            roll.own_bonus = None if len(rolls) == 1 else roll.own_bonus
        if whole:
            challenge.amended_bonus = bonus


def _allow_for_extras(resolver: Resolver, roll: Roll, target: int) -> None:
    """A roll-under save's amended number stands in for the sheet's part, so take off what was added to that."""
    if roll.result and roll.result.roll_under:
        prepared = resolver.prepare(roll)
        extras = len(prepared.saver.extra_terms(prepared.trial.tags()))
        roll.amended_target = target - sum(throw.total for throw in roll.result.throws[::-1][:extras])


def _void(ctx: TableContext, challenge: RollSet, roll: Roll) -> None:
    assert roll.result is not None
    roll.earlier += (roll.result,)
    roll.result = Result(
        VOID, roll.result.throws, roll_under=roll.result.roll_under, total_tells_target=True, ruling="void"
    )
    roll.missed = None
    earning.settle(ctx, challenge, roll, ())
    if roll.spent:
        earning.adjust(ctx, roll, challenge.ruleset, roll.spent, +1)
        roll.spent = None
