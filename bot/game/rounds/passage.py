"""What happens as the clock moves: a round ticks damage, then ends durations, then asks for the saves that are due."""

from collections.abc import Iterable

from msgspec.structs import replace

from bot.game import outbox
from bot.game.characters import falling
from bot.game.context import TableContext
from bot.game.effects import changes, healing, listing
from bot.game.notices import TimePassed
from bot.game.roster.standing import Known, as_known, for_any_reader, has_run_out, is_news_to, table_knows
from bot.game.roster.who import Pick
from bot.game.rounds.repeats import Repeats
from bot.game.rounds.ticks import Bearers, Ticks
from bot.store import tables
from bot.store.records import AppliedEffect
from bot.text import listing as in_words

_LENGTHS_KEPT = 4


class Passage:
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
        return f"Still acting in rounds to come: {in_words(names, most=6)}." if names else ""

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
            offers_down=falling.any_to_fell(self.bearers.ledgers, self._ticks.picks()),
            uncounted=tuple(self._ticks.uncounted),
        )
        return None if report == nothing else report


def _is_due(applied: AppliedEffect, clock: int, *, a_round: bool) -> bool:
    """A save that is made each round is due in the next, even if rounds have been made shorter since."""
    repeat = applied.effect.repeat
    each_round = repeat is not None and (repeat.rounds, repeat.seconds) == (1, 0)
    return (applied.due_at or 0) <= clock or (a_round and each_round)
