"""The GM's prerogative: rulings on a roll or a whole call."""

from typing import Literal

from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import publishing
from bot.game.rolls.dice_source import DiceSource, thrown_for
from bot.game.rolls.publishing import Revision
from bot.game.rolls.resolver import Resolver
from bot.game.rulings import recoveries, repeat_rulings, tallies
from bot.game.rulings.amending import NO_AMENDMENT, Amendment, allow_for_extras, allow_for_extras_ahead, amend
from bot.game.secrecy.policy import GM
from bot.game.secrecy.views import View, view
from bot.rules.check import Grade
from bot.rules.resolution import Result, Ruling
from bot.store.records import Roll, RollSet
from bot.text import listing

Action = Literal["inspect", Ruling]
VOID = Grade("Void", None)
MAX_RULINGS = 20
MAX_REPLACED = 300  # In one roll set, whose every change reads and compares them all.
_FORFEITS = {"forfeit": 0, "next-worst": 1}


def select(ctx: TableContext, reference: str, to: str) -> tuple[RollSet, list[Roll]]:
    ctx.require_gm(to)
    code, number = publishing.reference_in(ctx, reference)
    roll_set = publishing.load(ctx, code)
    rolls = [roll for roll in roll_set.rolls if number in ("", roll.number or "1")]
    if number and not rolls:
        raise UserError(f"{code} has no roll numbered {number}. Pick one from the suggestions.")
    return roll_set, rolls


def inspect(ctx: TableContext, reference: str) -> View:
    roll_set, rolls = select(ctx, reference, "use a GM's tools")
    seen = view(roll_set, GM)
    assert seen is not None
    chosen = {roll_set.reference(roll) for roll in rolls}
    return replace(seen, rolls=tuple(roll for roll in seen.rolls if roll.reference in chosen))


def rule(ctx: TableContext, reference: str, ruling: Ruling, amendment: Amendment = NO_AMENDMENT) -> Replies:
    roll_set, rolls = select(ctx, reference, "make a ruling")
    if (ruling == "amend") == (amendment == NO_AMENDMENT):
        raise UserError("Amend takes the right “target”, “bonus” or “damage”, and no other ruling does.")
    if roll_set.spell:
        raise UserError("That is a player's spell. Dismiss it, or press Resolve and rule on the call that follows.")
    rolled, unrolled = _those_affected(rolls, ruling)
    if ruling != "void" and any(len(roll.earlier) >= MAX_RULINGS for roll in rolled):
        raise UserError(f"That roll has reached the limit of {MAX_RULINGS} rulings. Void it and roll anew.")
    if ruling != "void" and sum(len(roll.earlier) for roll in roll_set.rolls) + len(rolled) > MAX_REPLACED:
        raise UserError(f"Its rolls would pass the limit of {MAX_REPLACED} rulings in all. Void it and roll anew.")
    if amendment.target is not None and (meanings := Resolver(ctx, roll_set).kind.meanings_of(amendment.target)):
        meant = ctx.ask("target", "Which do you mean?", {label: label for label in meanings})
        amendment = replace(amendment, target=meanings[meant])
    revision, dice = Revision(ctx, roll_set), DiceSource(ctx)
    roll_set.drop_spent_deadline(ctx.now)
    saves = repeat_rulings.saves_of(roll_set, rolled)
    were_dead = tallies.the_dead(ctx, rolled)
    own_bonus = rolls[0].own_bonus  # An amendment may replace it.
    if ruling == "amend":
        amend(Resolver(ctx, roll_set), rolls, amendment, dice)
    resolver = Resolver(ctx, roll_set)
    for roll in rolled:
        assert roll.result is not None
        if ruling == "void":
            _void(resolver, roll, roll.result)
            continue
        keep = [] if ruling == "reroll" else thrown_for(roll)
        if amendment.target is not None and roll.result.roll_under:
            throws = roll.result.throws
            if amendment.bonus is not None:  # Its dice are thrown first, since the target has to allow for them.
                throws = resolver.throw_again(roll, dice, keep)
                keep = [*throws, *keep]
            allow_for_extras(resolver, roll, amendment.target, throws)
        if ruling not in ("amend", "restore"):
            roll.ruled_a_success = ruling == "succeed"
            roll.forfeit = roll.forfeit if ruling == "succeed" else _FORFEITS.get(ruling)
        resolver.replay(roll, dice, ruling, keep)
    for roll in unrolled:
        roll.excused = "void" if ruling == "void" else None
        if amendment.target is not None:
            allow_for_extras_ahead(resolver, roll, amendment.target)
    repeats = "" if roll_set.is_repeat else repeat_rulings.carry_over(ctx, roll_set, rolled, saves)
    replaced = f"That replaces the player's own {own_bonus} too. To keep it, amend again with both."
    replies = conclude(resolver, revision, rolled)
    if not resolver.kind.tells_of_effects():  # A ruling on a death save gives the count itself.
        tallies.tell_of_fates(ctx, revision, rolled, were_dead)
    return outbox.with_remark(replies, repeats, replaced if own_bonus and not rolls[0].own_bonus else "")


def conclude(resolver: Resolver, revision: Revision, ruled: list[Roll]) -> Replies:
    """Store rolls that have been judged again, and carry their outcomes into the saves that came after."""
    ctx, roll_set = resolver.ctx, resolver.roll_set
    repeat_rulings.judge_overtaken(ctx, roll_set, ruled)
    replies = revision.commit(ruled)
    revision.tell_of_new_outcomes()
    recovered = recoveries.carry_over(ctx, roll_set, ruled)
    counts = tallies.carry_over(ctx, revision, roll_set, ruled) if resolver.kind.tells_of_effects() else ""
    later = listing(list(roll_set.followed.values()))
    followed = f"What followed it ({later}) is unchanged. Rule on that too, if need be." if later else ""
    return outbox.with_remark(replies, followed, recovered, counts)


def _those_affected(rolls: list[Roll], ruling: Ruling) -> tuple[list[Roll], list[Roll]]:
    """Those who have rolled, and those who haven't. A ruling on a whole call leaves void rolls void."""
    if ruling == "restore":
        rolls = [roll for roll in rolls if roll.is_void]
    elif ruling == "void" or len(rolls) > 1:
        rolls = [roll for roll in rolls if not roll.is_void]
    rolled = [roll for roll in rolls if roll.result]
    unrolled = [
        roll for roll in rolls if not roll.result and (roll.is_void or (roll.waiting and ruling in ("void", "amend")))
    ]
    if ruling == "succeed":
        rolled = [
            roll
            for roll in rolled
            if roll.result and (roll.result.failed or (roll.is_void and roll.earlier[-1].failed))
        ]
        if not rolled:
            raise UserError("There is no failed save there to turn into a success.")
    elif ruling in (*_FORFEITS, "reroll"):
        rolled = [roll for roll in rolled if roll.result and roll.result.throws]
    if not rolled and not unrolled:
        reason = "nothing there is void" if ruling == "restore" else "it is void, has no dice, or hasn't been made"
        raise UserError(f"There is no roll there to rule on: {reason}.")
    return rolled, unrolled


def _void(resolver: Resolver, roll: Roll, result: Result) -> None:
    roll.earlier += (result,)
    roll.result = Result(VOID, result.throws, roll_under=result.roll_under, total_tells_target=True, ruling="void")
    roll.hidden_outcome = None
    resolver.aftermath.take_back(roll)
