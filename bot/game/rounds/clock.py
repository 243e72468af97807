"""A table's clock. Nothing else moves it.

A round ticks damage, then ends durations, then asks for the saves that are due.
"""

import math
from collections.abc import Callable, Iterable
from typing import Concatenate, ParamSpec

from msgspec.structs import replace

from bot.errors import UserError
from bot.game import loose_dice, outbox
from bot.game.calls import lapsing, pending
from bot.game.characters import hit_points
from bot.game.context import TableContext
from bot.game.effects import changes, healing, listing
from bot.game.effects.standing import Known, as_known, for_any_reader, has_run_out, is_news_to, table_knows
from bot.game.notices import TimePassed
from bot.game.outbox import Replies, Reply
from bot.game.roster.who import Pick
from bot.game.rounds.repeats import Repeats
from bot.game.rounds.ticks import Bearers, Ticks
from bot.rules.notation.durations import MINUTE, duration_text, parse_duration
from bot.store import tables
from bot.store.records import AppliedEffect, Destination, Kind
from bot.text import listing as in_words

P = ParamSpec("P")
_LENGTHS_KEPT = 4


def next_round(ctx: TableContext, expected: str | None = None) -> Replies:
    """`expected` comes from the button on a round's card, so that two taps make one round."""
    ctx.require_gm("move the clock")
    state = ctx.table.state
    if expected not in (None, _moment(ctx)):
        raise UserError("That round is over already. Press Next round on the latest card, or use /time round.")
    lapsing.offer_to_roll_first(ctx, ctx.round_seconds())
    passage = _Passage(ctx)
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
    passage, state = _Passage(ctx), ctx.table.state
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
        _Passage(ctx).settle_unanswered(roll=False)


def _asked_in_the_open(ctx: TableContext) -> list[AppliedEffect] | None:
    """The conditions that the table knows to allow a save, if any round's call is waiting."""
    if not any(pending.open_repeats(ctx)):
        return None
    return [each for _, each in _Passage(ctx).repeating if table_knows(each)]


def _pass(ctx: TableContext, seconds: int, title: str, *, in_rounds: bool, working: str = "") -> Replies:
    """As that many rounds would go, but skipping those in which nothing happens, so that a quiet month is one step."""
    passage, state, length = _Passage(ctx), ctx.table.state, ctx.round_seconds()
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


def _is_due(applied: AppliedEffect, clock: int, *, a_round: bool) -> bool:
    """A save that is made each round is due in the next, even if rounds have been made shorter since."""
    repeat = applied.effect.repeat
    each_round = repeat is not None and (repeat.rounds, repeat.seconds) == (1, 0)
    return (applied.due_at or 0) <= clock or (a_round and each_round)


def _moment(ctx: TableContext) -> str:
    return f"{ctx.table.state.encounter}.{ctx.table.state.round}"


class _Passage:
    """One command's movement of the clock, and what each reader is told of it."""

    def __init__(self, ctx: TableContext) -> None:
        self._ctx, self.bearers, self.repeats = ctx, Bearers(ctx), Repeats(ctx)
        self._ticks = Ticks(ctx, self.bearers)
        self._ended: dict[Known, AppliedEffect] = {}
        self.ticking: list[tuple[Pick, AppliedEffect]] = []
        self.repeating: list[tuple[Pick, AppliedEffect]] = []
        self._read_effects()

    def settle_unanswered(self, *, roll: bool) -> None:
        if self.repeats.settle_unanswered(self.repeating, self._by_bearer, roll=roll):
            self._read_effects()

    def step(self, seconds: int, *, ticks: bool, with_cards: bool) -> None:
        state = self._ctx.table.state
        self._ctx.budget.spend(steps=2 + len(self._present) // 10)
        if not state.round_lengths or state.round_lengths[-1][1] != self._ctx.round_seconds():
            state.round_lengths = (*state.round_lengths, (state.clock, self._ctx.round_seconds()))[-_LENGTHS_KEPT:]
        for pick, applied in self.ticking if ticks else ():
            self._ticks.tick(pick, applied, self._by_bearer[pick.bearer])
        before, state.clock = state.clock, state.clock + seconds
        if any(before < (each.effect.ends_at or 0) <= state.clock for each in self._present):
            self._note_endings(for_any_reader(self._present, before))
        self.ticking = [(pick, each) for pick, each in self.ticking if self.bearers.is_standing(each)]
        self.repeating = [(pick, each) for pick, each in self.repeating if self.bearers.is_standing(each)]
        if due := [(pick, each) for pick, each in self.repeating if _is_due(each, state.clock, a_round=with_cards)]:
            self.repeats.ask(due, with_cards=with_cards)
            self._read_effects()

    def end_encounter(self) -> None:
        running = list(for_any_reader(self._present, self._ctx.table.state.clock))
        changes.end_encounter(self._ctx, [*self._present, *listing.set_aside(self._ctx)])
        self._note_endings(running)
        self.settle_unanswered(roll=False)

    def still_going(self) -> str:
        """What the table knows will deal damage, or ask for a save, in the next round."""
        going = [(pick, each) for pick, each in (*self.ticking, *self.repeating) if table_knows(each)]
        names = list(dict.fromkeys(f"{pick.name}'s {each.effect.name}" for pick, each in going))
        return f"Still going: {in_words(names, most=6)}." if names else ""

    def _read_effects(self) -> None:
        self._present = listing.at_table(self._ctx)
        self._ctx.budget.spend(steps=2 + 2 * len(self._present))
        self._by_bearer: dict[tuple[int, int], list[AppliedEffect]] = {}
        for each in self._present:
            self._by_bearer.setdefault(each.bearer, []).append(each)
        self.ticking = self.bearers.acting(self._present, lambda effect: effect.ongoing)
        self.repeating = self.bearers.acting(self._present, lambda effect: effect.repeat)

    def _note_endings(self, running: Iterable[AppliedEffect]) -> None:
        ended = [each for each in running if has_run_out(each.effect, self._ctx.table.state.clock)]
        self._read_effects()
        # A horror reaction isn't said to end while the shock or rage that came with it goes on.
        going_on = {(each.root, each.known_to) for _, each in self.repeating if each.ruleset}
        self._ended |= {as_known(each): each for each in ended if (each.root, each.known_to) not in going_on}

    def finish(
        self, title: str, *, next_round: str | None = None, working: str = ""
    ) -> tuple[TimePassed, TimePassed | None]:
        """Store the clock, and tell players of what only they know. Gives the table's report, and any for the GM."""
        ctx = self._ctx
        tables.save(ctx.db, ctx.table)
        for pick in dict.fromkeys(self._ticks.picks()):
            own = self._by_bearer.get(pick.bearer, [])
            healing.follow_ledger(ctx, self.bearers.ledgers[pick.character], pick.member, own)
        changes.sweep(ctx, self._present)
        # Hidden effects decide how the time was cut into steps, so the order of those steps mustn't show.
        self._ended = dict(sorted(self._ended.items(), key=lambda item: (item[1].order, item[1].id)))
        hidden = (each for each in (*self._present, *self._ended.values()) if not table_knows(each))
        for user_id in {user_id for each in hidden for user_id in each.known_to}:
            if (report := self._for_reader(user_id, title)) != TimePassed(ctx.table.id, title):
                outbox.tell_player(ctx, user_id, report)
        return replace(self._for_reader(None, title), next_round=next_round, working=working), self._for_gm()

    def _for_reader(self, user_id: int | None, title: str) -> TimePassed:
        """For the table, what it knows of. For a player, only what they know of besides."""
        ended = (each for each in self._ended.values() if is_news_to(each, user_id) and self.bearers.is_standing(each))
        views = tuple(listing.views(self._ctx, ended, for_gm=False))
        return TimePassed(
            self._ctx.table.id, title, self._ticks.for_reader(user_id), views, self.repeats.for_reader(user_id)
        )

    def _for_gm(self) -> TimePassed | None:
        """Only what the table's report doesn't tell them."""
        nothing = TimePassed(self._ctx.table.id, "For your eyes only")
        ended = (each for each in self._ended.values() if not table_knows(each) or each.reminder)
        report = replace(
            nothing,
            ticks=self._ticks.for_gm(),
            ended=tuple(listing.views(self._ctx, ended, for_gm=True)),
            repeated=self.repeats.for_gm(),
            working=" ".join(list(self.repeats.problems)[:5]),
            offers_down=hit_points.any_to_fell(self.bearers.ledgers, self._ticks.picks()),
            uncounted=tuple(self._ticks.uncounted),
        )
        return None if report == nothing else report
