"""A table's clock. Nothing else moves it.

A round ticks damage, then ends durations, then asks for the saves that are due.
"""

from collections.abc import Callable

from bot.errors import UserError
from bot.game import loose_dice, outbox
from bot.game.characters import hit_points
from bot.game.context import TableContext
from bot.game.effects import changes, listing
from bot.game.effects.standing import Identity, has_run_out, identity, standing, table_knows
from bot.game.notices import EffectView, TimePassed
from bot.game.outbox import Replies, Reply
from bot.game.rounds.repeats import Repeats
from bot.game.rounds.ticks import Bearers, Ticks
from bot.game.secrecy.knowledge import is_known
from bot.rules.notation.durations import duration_text, parse_duration
from bot.store import tables
from bot.store.records import AppliedEffect
from bot.text import listing as in_words


def next_round(ctx: TableContext, expected: str | None = None) -> Replies:
    """`expected` comes from the button on a round's card, so that two taps make one round."""
    ctx.require_gm("move the clock")
    state = ctx.table.state
    if expected not in (None, _moment(ctx)):
        raise UserError("That round is over already. Press Next round on the latest card, or use /time round.")
    passage = _Passage(ctx)
    passage.repeats.roll_unanswered()
    state.round += 1
    passage.step(ctx.round_seconds(), ticks=True, with_cards=True)
    public, own = passage.finish(f"Round {state.round}", next_round=_moment(ctx))
    return outbox.announce(ctx, public) + (outbox.tell(ctx, own) if own else [])


def pass_rounds(ctx: TableContext, count: int) -> Replies:
    ctx.require_gm("move the clock")
    if count == 1:
        return next_round(ctx)
    ctx.table.state.round += count
    title = f"{count:,} rounds go by · Round {ctx.table.state.round}"
    return _pass(ctx, count * ctx.round_seconds(), title, next_round=_moment(ctx))


def pass_time(ctx: TableContext, text: str) -> Replies:
    ctx.require_gm("move the clock")
    duration = parse_duration(text)
    if duration.until_encounter_ends:
        raise UserError("For that, use /time end-encounter.")
    # The question comes before the dice, or asking again would roll them again.
    _confirm(ctx, None if duration.dice else duration.seconds(ctx.round_seconds()))
    seconds, working = loose_dice.seconds_of(ctx, duration)
    return _pass(ctx, seconds, f"Time passes: {duration_text(seconds, ctx.round_seconds())}", working=working)


def end_encounter(ctx: TableContext) -> Replies:
    ctx.require_gm("end an encounter")
    passage, state = _Passage(ctx), ctx.table.state
    tables.record_encounter_end(ctx.db, ctx.table)
    state.encounter, state.round = state.encounter + 1, 0
    present = listing.at_table(ctx)
    passage.note_endings(present, lambda: changes.end_encounter(ctx, present))
    public, own = passage.finish("The encounter is over")
    return outbox.announce(ctx, public) + (outbox.tell(ctx, own) if own else [])


def _pass(ctx: TableContext, seconds: int, title: str, *, next_round: str | None = None, working: str = "") -> Replies:
    """Goes from one tick or save to the next, so that a month in which nothing happens is a single step."""
    _confirm(ctx, seconds)
    passage, state, length = _Passage(ctx), ctx.table.state, ctx.round_seconds()
    passage.repeats.roll_unanswered()
    end = state.clock + seconds
    while state.clock < end:
        present = passage.present()
        stops = [each.due_at or 0 for _, each in passage.bearers.acting(present, lambda effect: effect.repeat)]
        if passage.bearers.acting(present, lambda effect: effect.ongoing):
            stops.append((state.clock // length + 1) * length)
        stop = max(state.clock + 1, min([end, *stops]))
        passage.step(stop - state.clock, ticks=stop // length > state.clock // length, with_cards=False)
    public, own = passage.finish(title, next_round=next_round, working=working)
    # The GM may have been asked about hidden effects first. So that this doesn't show, their answer is always private.
    private = outbox.tell(ctx, own) if own else []
    if ctx.backstage:
        return outbox.announce(ctx, public) + private
    if not ctx.invoker.can_post:
        return outbox.say("Done.") + outbox.announce(ctx, public) + private
    outbox.owe(ctx, outbox.channel(ctx.invoker.channel_id), public)
    return [Reply(public), *private]


def _confirm(ctx: TableContext, seconds: int | None) -> None:
    """Say what will tick, before it is rolled for everyone."""
    present, bearers, clock = listing.at_table(ctx), Bearers(ctx), ctx.table.state.clock
    acting = bearers.acting(present, lambda effect: effect.ongoing or effect.repeat)
    soon = [
        (pick, e) for pick, e in acting if e.effect.ongoing or seconds is None or (e.due_at or 0) <= clock + seconds
    ]
    if soon:
        what = in_words([f"{pick.name}'s {each.effect.name}" for pick, each in soon], most=10)
        ctx.ask("ticks", f"That will roll the damage and the saves of {what}, for everyone.", {"yes": "Roll it all"})


def _moment(ctx: TableContext) -> str:
    return f"{ctx.table.state.encounter}.{ctx.table.state.round}"


class _Passage:
    """One command's movement of the clock, and what each reader is told of it."""

    def __init__(self, ctx: TableContext) -> None:
        self._ctx, self.bearers, self.repeats = ctx, Bearers(ctx), Repeats(ctx)
        self._ticks = Ticks(ctx, self.bearers)
        self._ended: dict[tuple[Identity, bool], AppliedEffect] = {}

    def present(self) -> list[AppliedEffect]:
        present = listing.at_table(self._ctx)
        self._ctx.budget.spend(steps=2 + len(present) // 2)
        return present

    def step(self, seconds: int, *, ticks: bool, with_cards: bool) -> None:
        present, state = self.present(), self._ctx.table.state
        for pick, applied in self.bearers.acting(present, lambda effect: effect.ongoing) if ticks else ():
            self._ticks.tick(pick, applied, present)

        def move() -> None:
            state.clock += seconds

        self.note_endings(present, move)
        waiting = self.bearers.acting(present, lambda effect: effect.repeat)
        if due := [(pick, each) for pick, each in waiting if (each.due_at or 0) <= state.clock]:
            self.repeats.ask(due, with_cards=with_cards)

    def note_endings(self, present: list[AppliedEffect], move: Callable[[], None]) -> None:
        state = self._ctx.table.state
        running = (*standing(present, state.clock, table_knows), *standing(present, state.clock))
        move()
        self._ended |= {(identity(e), table_knows(e)): e for e in running if has_run_out(e.effect, state.clock)}

    def finish(
        self, title: str, *, next_round: str | None = None, working: str = ""
    ) -> tuple[TimePassed, TimePassed | None]:
        """Store the clock, and tell players of what only they know. Gives the table's report, and any for the GM."""
        ctx, ticks, repeats, ended = self._ctx, self._ticks, self.repeats, list(self._ended.values())
        tables.save(ctx.db, ctx.table)
        changes.sweep(ctx, listing.at_table(ctx))

        def views(which: Callable[[AppliedEffect], object], *, for_gm: bool = False) -> tuple[EffectView, ...]:
            return tuple(listing.views(ctx, filter(which, ended), for_gm=for_gm))

        for user_id in {
            user for each in (*listing.at_table(ctx), *ended) if not table_knows(each) for user in each.known_to
        }:
            own = tuple(
                listing.views(
                    ctx, (e for e in ended if not table_knows(e) and is_known(e.known_to, user_id)), for_gm=False
                )
            )
            report = TimePassed(ctx.table.id, title, ticks.for_reader(user_id), own, repeats.for_reader(user_id))
            if report.ticks or report.ended or report.repeated:
                outbox.tell_player(ctx, user_id, report)
        public = TimePassed(
            ctx.table.id,
            title,
            ticks.for_reader(None),
            views(table_knows),
            repeats.for_reader(None),
            next_round,
            working,
        )
        nothing = TimePassed(ctx.table.id, "For your eyes only")
        private = TimePassed(
            nothing.table_id,
            nothing.title,
            ticks.for_gm(),
            views(lambda each: not table_knows(each) or each.reminder, for_gm=True),
            repeats.for_gm(),
            working=" ".join(list(repeats.problems)[:5]),
            offers_down=hit_points.any_to_fell(self.bearers.ledgers, ticks.picks()),
            uncounted=tuple(ticks.uncounted),
        )
        return public, None if private == nothing else private
