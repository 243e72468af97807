"""After a ruling, makes the rounds since deal what they would have, had the save gone that way at the time."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from bot.game.context import TableContext
from bot.game.effects import healing
from bot.game.effects.changes import interval
from bot.game.effects.defences import Defender
from bot.game.roster.death import is_dead
from bot.game.roster.ledger import Ledger
from bot.game.roster.past_rolls import latest_of
from bot.game.roster.standing import by_identity, dealing, is_known_to_all, table_knows
from bot.game.roster.who import Pick
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import TABLE, KnownTo, is_hidden
from bot.store import characters
from bot.store.records import AppliedEffect, Dealt, HpEntry, Roll, RollSet, Secrecy

MOST_ROUNDS = 100  # In which a ruling deals damage that wasn't dealt at the time.
_MOST_SEARCHED = 30
_Ticks = list[tuple[HpEntry, Dealt]]


class Recount:
    """`before` is the bearer's effects as they were before the ruling, and `present` is them now."""

    def __init__(
        self,
        ctx: TableContext,
        roll_set: RollSet,
        roll: Roll,
        ledger: Ledger,
        before: list[AppliedEffect],
        present: list[AppliedEffect],
    ) -> None:
        self._ctx, self._set, self._roll, self._ledger = ctx, roll_set, roll, ledger
        self._before, self._present = before, present
        self._changed = set[KnownTo]()
        self._dealt: defaultdict[str, defaultdict[int, _Ticks]] = defaultdict(lambda: defaultdict(list))
        for entry in ledger.entries(roll.member):
            for tick in entry.ticks:
                if tick.clock >= roll.clock:
                    self._dealt[entry.effect_key or ""][tick.clock].append((entry, tick))

    def run(self) -> set[KnownTo]:
        """Gives those who know of each tick that it has changed."""
        roll, before, after = self._roll, _by_key(self._before), _by_key(self._present)
        earned = {each.key for each in roll.earned}
        for key in dict.fromkeys([*after, *before, *(key for key in self._dealt if key not in earned)]):
            was, now = before.get(key, []), after.get(key, [])
            for clock in self._rounds(key, now) if was != now or not now or self._changes_fate else ():
                dosed = [] if self._was_dead(self._before, clock) else self._doses(was, clock)
                dosing = [] if self._was_dead(self._present, clock) else now
                self._recount(self._dealt[key][clock], dosed, dosing, clock)
        # An NPC that the ruling raises takes the rounds that passed it over while it was down.
        if roll.npc and not is_hidden(policy.who_saw(self._set, roll)) and not self._ledger.is_down(roll.member):
            for key, now in after.items():
                for clock in self._rounds(key, now):
                    if not self._dealt[key][clock] and not self._was_dead(self._present, clock):
                        self._recount(self._dealt[key][clock], [], now, clock)
        return self._changed

    @cached_property
    def _changes_fate(self) -> bool:
        return healing.signs_of_death(self._ctx, self._before) != healing.signs_of_death(self._ctx, self._present)

    def _was_dead(self, applied: list[AppliedEffect], clock: int) -> bool:
        """Rounds pass over those whom the table has seen die."""
        if not healing.signs_of_death(self._ctx, applied):
            return False
        self._ctx.budget.spend(steps=len(applied) // 2)
        return is_dead(self._ctx, [each for each in applied if each.began <= clock], TABLE)

    @cached_property
    def _defender(self) -> Defender:
        then = characters.sheet_copy(self._ctx.db, self._roll.sheet_id)
        return Defender(self._ctx, self._ledger.character, {self._set.ruleset: then} if self._roll.sheet_id else {})

    def _rounds(self, key: str, versions: list[AppliedEffect]) -> list[int]:
        """When each round since began. Those in which the effect didn't tick are worked out from the clock."""
        state, known, others = self._ctx.table.state, sorted(self._dealt[key]), list[int]()
        start = max(self._roll.clock, self._ledger.revived(self._roll.member))
        last = max((each.effect.ends_at or state.clock for each in versions if each.effect.name), default=0)
        for (since, length), (until, _) in pairwise((*state.round_lengths, (state.clock, 0))):
            rounds = range(max(start, since), min(until - length + 1, last), length)[:MOST_ROUNDS]
            others += (at for at in rounds if bisect_right(known, at - length) == bisect_left(known, at + length))
        return sorted([*known, *others[:MOST_ROUNDS]])

    def _doses(self, versions: list[AppliedEffect], clock: int) -> list[AppliedEffect]:
        self._ctx.budget.spend(steps=len(versions) // 2)
        return dealing([each for each in versions if each.began <= clock], clock, self._ledger.character.owner_id)

    def _recount(self, ticks: _Ticks, was: list[AppliedEffect], versions: list[AppliedEffect], clock: int) -> None:
        """One round of one effect. It is left alone if it was dealt by a version that is no longer kept."""
        cause, now = self._set.cause(self._roll), self._doses(versions, clock)
        old_doses = {each.effect.ongoing for each in was}
        counted = [entry for entry, tick in ticks if tick.amount]
        if any(entry.cause != cause and entry.dose not in old_doses for entry in counted):
            return
        if list(map(_source, was)) == list(map(_source, now)) and (now or not counted):
            return
        amounts, already = dict[int, int](), 0
        for version in now:
            is_new = version.effect.ongoing not in old_doses
            if found := self._tick_of(version, ticks, clock, may_roll=is_new):
                amounts[found[0].id] = max(0, found[1].full - already)
                already += amounts[found[0].id]
        for entry, tick in ticks:
            if tick.amount != (amount := amounts.get(entry.id, 0)):
                tick.amount = amount
                self._ctx.budget.spend(steps=3)
                self._ledger.add_up(entry)
                self._changed.add(entry.known_to)

    def _tick_of(
        self, version: AppliedEffect, ticks: _Ticks, clock: int, *, may_roll: bool
    ) -> tuple[HpEntry, Dealt] | None:
        """This version's, from among the round's `ticks` or added to them. Dice that were rolled then are kept."""
        alike = [(entry, tick) for entry, tick in ticks if entry.dose == version.effect.ongoing]
        if own := [pair for pair in alike if (pair[0].cause, pair[0].known_to) == (version.root, version.known_to)]:
            return own[0]
        pick = Pick(self._ledger.character, self._roll.member)
        has_ticked = any(is_known_to_all(entry, version.known_to) for entry, _ in ticks)
        # Dice that the table never saw mustn't come into the open with another version.
        if usable := [tick for entry, tick in alike if table_knows(entry) or not table_knows(version)]:
            full = usable[0].full
        elif (alike or may_roll) and (has_ticked or self._is_certain(version, pick, clock)):
            then = [each for each in self._present if each.began <= clock]
            _, taken = self._defender.tick(pick, version, then, clock)
            full = sum(part.amount for part in taken)
        else:
            return None
        tick = Dealt(clock, full, 0)
        ticks.append((self._ledger.add_tick(version, tick), tick))
        return ticks[-1]

    def _is_certain(self, version: AppliedEffect, pick: Pick, clock: int) -> bool:
        """Not after a save that would have been asked for, and that might have ended it."""
        due, repeat = version.due_at, version.effect.repeat
        while repeat and due is not None and due <= clock:
            if (version.effect.key, due, policy.for_repeat(version)) not in self._repeats_made:
                return False
            due += max(1, interval(self._ctx, repeat))
        return not self._ledger.is_down(pick.member, at=clock)

    @cached_property
    def _repeats_made(self) -> set[tuple[str, int, Secrecy]]:
        """The key, time and secrecy of each. A condition that a ruling has put back no longer knows of its own."""
        bearer = self._roll.bearer
        rolls = (
            (roll, each.secrecy) for each in latest_of(self._ctx, bearer[0], _MOST_SEARCHED) for roll in each.rolls
        )
        own = ((roll, secrecy) for roll, secrecy in rolls if roll.result and roll.bearer == bearer)
        return {(key, roll.clock, secrecy) for roll, secrecy in own for key in roll.repeats}


def _by_key(applied: list[AppliedEffect]) -> dict[str, list[AppliedEffect]]:
    """The versions of each effect that deals damage."""
    return {each[0].effect.key: each for each in by_identity(applied) if any(e.effect.ongoing for e in each)}


def _source(version: AppliedEffect) -> tuple[object, ...]:
    return version.effect.ongoing, version.root, version.known_to
