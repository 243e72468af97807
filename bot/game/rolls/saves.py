"""Starts a roll set: a save that is rolled now, or a call that waits for its players."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bot.errors import MissingStatsError, UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import publishing
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.drafts import draft
from bot.game.rolls.request import Request
from bot.game.rolls.resolver import Resolver
from bot.game.roster import names
from bot.game.secrecy import policy
from bot.rules.plain import PLAIN
from bot.store import characters
from bot.store.records import Roll, RollSet
from bot.text import listing, plural


def start(ctx: TableContext, request: Request) -> Replies:
    return start_set(ctx, request)[1]


def start_set(ctx: TableContext, request: Request) -> tuple[RollSet, Replies]:
    _check_permission(ctx, request)
    drafted = draft(ctx, request)
    roll_set = drafted.resolver.roll_set
    # Anyone can read the options behind a public reply, so they must hold nothing hidden.
    as_reply = policy.hides_nothing(roll_set.secrecy) and not (request.discreet or drafted.names_npcs or ctx.backstage)
    if policy.is_posted(roll_set.secrecy) and not as_reply:
        ctx.public_channel()
    main_only = not ctx.is_gm and policy.owner_is_blind(roll_set.secrecy)
    dice, remarks = DiceSource(ctx, request.rolled, main_only=main_only), list(drafted.remarks)
    roll_those_due(drafted.resolver, roll_set.rolls, dice)
    remarks += _slips(drafted.resolver) if roll_set.is_call and request.slots is None else []
    if dice.typed and dice.typed.remaining and not main_only:
        remarks.append(f"“rolled” had {plural(dice.typed.remaining, 'face')} more than this needed.")
    return roll_set, outbox.with_remark(publishing.publish(ctx, roll_set, as_reply=as_reply), *remarks)


def roll_those_due(resolver: Resolver, rolls: Sequence[Roll], dice: DiceSource) -> None:
    """In a call, players' characters wait, unless there is no die for them to roll."""
    roll_set = resolver.roll_set
    blind = policy.owner_is_blind(roll_set.secrecy)
    asks = roll_set.is_call and (blind or resolver.kind.needs_dice())
    with offering_to_fill_in(resolver.ctx, roll_set):
        prepared = [(roll, resolver.prepare(roll)) for roll in rolls if roll.npc or not asks]
        # Asking a player for a stat later on would give a blind save away, so their sheets are checked now.
        for roll in rolls if asks and blind else ():
            resolver.prepare(roll)
        resolver.play(prepared, dice)


def _slips(resolver: Resolver) -> list[str]:
    """What would stop players from answering a call, so that the GM hears of it first. If all, it is refused."""
    waiting = [roll for roll in resolver.roll_set.rolls if roll.waiting]
    refusals, doubts = list[UserError](), list[UserError]()
    for roll in waiting:
        try:
            with offering_to_fill_in(resolver.ctx, resolver.roll_set):
                resolver.prepare(roll)
        except MissingStatsError as error:  # Its player is asked for that.
            doubts += [error] * error.may_be_a_slip
        except UserError as refusal:
            refusals.append(refusal)
    if refusals and len(refusals) == len(waiting):
        raise refusals[0]
    if doubts and len(doubts) == len(waiting):
        resolver.ctx.ask("slip", f"Nobody can roll that yet. {doubts[0]}", {"yes": "Call anyway"})
    return [str(refusal) for refusal in refusals[:3]]


@contextmanager
def offering_to_fill_in(ctx: TableContext, roll_set: RollSet) -> Iterator[None]:
    """Says whether the asker may give a missing stat, and whether it may be put on the sheet."""
    try:
        yield
    except MissingStatsError as error:
        character = characters.get(ctx.db, ctx.table, error.character_id or 0)
        if not character or not (ctx.is_gm or character.owner_id == ctx.user_id):
            raise UserError(f"{error.name}'s sheet has no {listing(error.stats, 'or')}. Ask them to add it.") from None
        layout, sheet = (
            ctx.world.ruleset(error.ruleset).sheet,
            characters.sheet(ctx.db, character.id, error.ruleset).sheet,
        )
        try:
            for name in error.stats:
                layout.stat(name, sheet.stats)
        except UserError:  # It looks like a misspelling, so filling it in would make a second entry.
            raise UserError(str(error)) from None
        error.active_id = active.id if (active := names.active(ctx)) else None
        if policy.owner_is_blind(roll_set.secrecy) and character.owner_id not in (None, ctx.user_id):
            error.for_this_roll = True
            error.args = (
                f"{error} Its player would see a change to the sheet, so I'll use the number for this save alone.",
            )
        raise


def _check_permission(ctx: TableContext, request: Request) -> None:
    if request.is_call and request.rolled:
        raise UserError("Leave out “rolled”: in a call, players roll for themselves.")
    if request.deadline and not request.is_call:
        raise UserError("Leave out “deadline”: it is for a call.")
    if ctx.is_gm:
        return
    state = ctx.table.state
    if request.is_call:
        ctx.require_gm("call for saves")
    if request.ruleset.hidden_die or (state.gm_only and request.ruleset is not PLAIN):
        ctx.require_gm("start that save" if request.ruleset.hidden_die else "start saves at this table")
    if request.rolled and not state.typed_dice:
        raise UserError("Only a GM can type in real dice here. Leave out “rolled”, or ask about /table settings.")
