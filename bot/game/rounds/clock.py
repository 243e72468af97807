"""The commands that move a table's clock. Nothing else does."""

import math
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from bot.errors import UserError
from bot.game import loose_dice, outbox
from bot.game.calls import lapsing, pending
from bot.game.context import TableContext
from bot.game.effects import listing
from bot.game.notices import TimePassed
from bot.game.outbox import Replies, Reply
from bot.game.roster.standing import table_knows
from bot.game.rounds.passage import Passage
from bot.game.rounds.ticks import Bearers
from bot.rules.notation.durations import MINUTE, duration_text, parse_duration
from bot.store import tables
from bot.store.records import AppliedEffect, Destination, Kind
from bot.text import listing as in_words

P = ParamSpec("P")


def next_round(ctx: TableContext, expected: str | None = None) -> Replies:
    """`expected` comes from the button on a round's card, so that two taps make one round."""
    ctx.require_gm("move the clock")
    state = ctx.table.state
    if expected not in (None, _moment(ctx)):
        raise UserError("That round is over already. Press Next round on the latest card, or use /time round.")
    lapsing.offer_to_roll_first(ctx, ctx.round_seconds())
    passage = Passage(ctx)
    passage.settle_unanswered(roll=True)
    state.round += 1
    passage.step(ctx.round_seconds(), ticks=True, with_cards=True)
    public, own = passage.finish(f"Round {state.round}", next_round=_moment(ctx))
    replies = outbox.announce(ctx, public) + _tell_gm(ctx, own)
    passage.repeats.post_cards()
    return replies


def pass_rounds(ctx: TableContext, count: int) -> Replies:
    ctx.require_gm("move the clock")
    if count == 1:
        return next_round(ctx)
    _confirm(ctx, count * ctx.round_seconds())
    return _pass(ctx, count * ctx.round_seconds(), f"{count:,} rounds go by", in_rounds=True)


def pass_time(ctx: TableContext, text: str) -> Replies:
    ctx.require_gm("move the clock")
    duration = parse_duration(text)
    if duration.until_encounter_ends:
        raise UserError("For that, use /time end-encounter.")
    # The question comes before the dice, or asking again would roll them again.
    _confirm(ctx, None if duration.dice else duration.seconds(ctx.round_seconds()))
    seconds, working = loose_dice.seconds_of(ctx, duration)
    title = f"Time passes: {duration_text(seconds, ctx.round_seconds())}"
    in_rounds = not duration.fixed_seconds and set(duration.units) <= {"round"}
    in_rounds |= seconds < MINUTE and not seconds % ctx.round_seconds()  # The title gives those as rounds.
    return _pass(ctx, seconds, title, in_rounds=in_rounds, working=working)


def end_encounter(ctx: TableContext) -> Replies:
    ctx.require_gm("end an encounter")
    lapsing.offer_to_roll_first(ctx, 0, ends_encounter=True)
    passage, state = Passage(ctx), ctx.table.state
    tables.record_encounter_end(ctx.db, ctx.table)
    state.encounter, state.round = state.encounter + 1, 0
    passage.end_encounter()
    public, own = passage.finish("The encounter is over", working=passage.still_going())
    return outbox.announce(ctx, public) + _tell_gm(ctx, own)


def excusing(work: Callable[Concatenate[TableContext, P], Replies]) -> Callable[Concatenate[TableContext, P], Replies]:
    """Follows work that may end conditions by excusing whoever a round is still asking to save against one."""

    def then_excuse(ctx: TableContext, /, *args: P.args, **kwargs: P.kwargs) -> Replies:
        before, replies = _asked_in_the_open(ctx), work(ctx, *args, **kwargs)
        if _asked_in_the_open(ctx) != before:  # Or a hidden change would show, by tidying a public card.
            excuse_the_recovered(ctx)
        return replies

    return then_excuse


def excuse_the_recovered(ctx: TableContext) -> None:
    if any(pending.open_repeats(ctx)):
        Passage(ctx).settle_unanswered(roll=False)


def _asked_in_the_open(ctx: TableContext) -> list[AppliedEffect] | None:
    """The conditions that the table knows to allow a save, if any round's call is waiting."""
    if not any(pending.open_repeats(ctx)):
        return None
    return [each for _, each in Passage(ctx).repeating if table_knows(each)]


def _pass(ctx: TableContext, seconds: int, title: str, *, in_rounds: bool, working: str = "") -> Replies:
    """As that many rounds would go, but skipping those in which nothing happens, so that a quiet month is one step."""
    passage, state, length = Passage(ctx), ctx.table.state, ctx.round_seconds()
    passage.settle_unanswered(roll=True)
    end = state.clock + seconds
    while state.clock < end:
        waits = [(each.due_at or 0) - state.clock for _, each in passage.repeating]
        waits += [length] if passage.ticking else []
        rounds = max(1, math.ceil(min(waits, default=seconds) / length))
        step = min(rounds * length, end - state.clock)
        passage.step(step, ticks=_ends_a_round(ctx, step), with_cards=False)
    if in_rounds:
        state.round += seconds // length
        title += f" · Round {state.round:,}"
    public, own = passage.finish(title, next_round=_moment(ctx) if in_rounds else None, working=working)
    # The GM may have been asked about hidden effects first. So that this doesn't show, their answer is always private.
    private = _tell_gm(ctx, own)
    if ctx.backstage:
        return outbox.announce(ctx, public) + private
    if not ctx.invoker.can_post:
        return outbox.say("Done.") + outbox.announce(ctx, public) + private
    outbox.owe(ctx, outbox.channel(ctx.invoker.channel_id), public)
    return [Reply(public), *private]


def _confirm(ctx: TableContext, seconds: int | None) -> None:
    """Say what will tick, before it is rolled for everyone, and what a call would miss."""
    present, bearers, clock = listing.at_table(ctx), Bearers(ctx), ctx.table.state.clock
    acting = bearers.acting(present, lambda effect: effect.ongoing or effect.repeat)
    end = math.inf if seconds is None else clock + seconds
    ticks = seconds is None or _ends_a_round(ctx, seconds)
    soon = [(pick, e) for pick, e in acting if (e.effect.ongoing and ticks) or (e.due_at or math.inf) <= end]
    if soon:
        what = in_words([f"{pick.name}'s {each.effect.name}" for pick, each in soon], most=10)
        ctx.ask("ticks", f"That will roll any damage and saves of {what}, for everyone.", {"yes": "Roll it all"})
    lapsing.offer_to_roll_first(ctx, end - clock)


def _ends_a_round(ctx: TableContext, seconds: int) -> bool:
    """Odd seconds add up, so that several short passes tick as often as one long one."""
    return ctx.table.state.clock % ctx.round_seconds() + seconds >= ctx.round_seconds()


def _tell_gm(ctx: TableContext, report: TimePassed | None) -> Replies:
    """Co-GMs share it too, if they have a channel."""
    if report and (channel_id := ctx.table.gm_channel_id):
        outbox.owe(ctx, Destination(Kind.GM_CHANNEL, channel_id), report)
    return outbox.tell(ctx, report) if report else []


def _moment(ctx: TableContext) -> str:
    return f"{ctx.table.state.encounter}.{ctx.table.state.round}"
