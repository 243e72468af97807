"""Saves that come round again."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.calls import answers, pending
from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.notices import Repeated
from bot.game.rolls import drafts, publishing, saves
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.request import Request, Slot
from bot.game.roster.standing import Known, as_known, is_named, is_news_to, table_knows
from bot.game.roster.who import Pick
from bot.game.secrecy import policy
from bot.rules.effects import Repeat
from bot.rules.notation.inflicts import without_degree
from bot.store.records import AppliedEffect, Roll, RollSet

_Bearing = tuple[Pick, AppliedEffect]


class _Due(Struct):
    """One save, and those effects on one bearer that it would end."""

    pick: Pick
    effects: list[AppliedEffect]

    @property
    def name(self) -> str:
        names = {without_degree(each.effect.name): each.effect.name for each in self.effects}
        return " and ".join(sorted(names.values()))

    @property
    def save(self) -> Repeat:
        """Of the conditions that landed together, it is against only those that are left."""
        first = self.effects[0].effect
        assert first.repeat is not None
        options = first.repeat.options | ({"inflicts": self.name} if is_named(first) else {})
        return replace(first.repeat, options=options)

    def slot(self) -> Slot:
        return Slot(self.pick, supplied=self.save.supplied, repeats=tuple(each.effect.key for each in self.effects))


class Repeats:
    """Asks for the saves that are due, and keeps count for the report."""

    def __init__(self, ctx: TableContext) -> None:
        self._ctx, self._dice = ctx, DiceSource(ctx)
        self._rolled: dict[Known, tuple[AppliedEffect, Repeated]] = {}
        self._unposted: list[RollSet] = []
        self.problems: dict[str, None] = {}

    def settle_unanswered(
        self, repeating: list[_Bearing], present: Mapping[Any, list[AppliedEffect]], *, roll: bool
    ) -> bool:
        """Excuse those whose condition isn't among the `repeating`, and perhaps roll the rest. False if none waited."""
        ctx = self._ctx
        visible: dict[object, _Bearing] = {
            (pick.bearer, each.effect.key): (pick, each) for pick, each in repeating if table_knows(each)
        }
        unanswered = [each for each in pending.open_repeats(ctx) if each.ruleset in ctx.world.rulesets]
        for roll_set in unanswered:
            revision, group, rolled = publishing.Revision(ctx, roll_set), [], list[Roll]()
            for each in [each for each in roll_set.rolls if each.waiting]:
                # If a ruling has taken a condition back, an earlier one of its name may be left, with another save.
                asking = {e.effect.key for e in present.get(each.bearer, ()) if _could_ask_for(roll_set, e)}
                if found := list(filter(None, (visible.get((each.bearer, k)) for k in each.repeats if k in asking))):
                    group.append(_Due(found[0][0], [applied for _, applied in found]))
                else:
                    answers.excuse([each])
            answers.follow_amendment(roll_set, [each.effects[0] for each in group])
            if roll:
                rolled, refusals = answers.roll_all_waiting(ctx, roll_set, self._dice)
                self._note_problems(group, refusals)
                answers.excuse(roll_set.rolls)
                self._count(roll_set, group)
            revision.store(rolled)
        return bool(unanswered)

    def ask(self, due: list[_Bearing], *, with_cards: bool) -> None:
        """Those who make the same save share a roll set. Without cards, everyone is rolled for at once."""
        groups: dict[object, list[_Due]] = {}
        for _, applied in due:
            changes.schedule_next_save(self._ctx, applied)
        for each in _by_save(due):
            save, secrecy = json.encode(replace(each.save, supplied={})), policy.for_repeat(each.effects[0])
            # If two hidden targets shared a call, that would show them to be equal.
            first = "" if policy.hides_nothing(secrecy) else RollSet.code_in(each.effects[0].root)
            groups.setdefault((each.name, secrecy, save, first), []).append(each)
        for group in groups.values():
            try:
                roll_set = self._start(group, as_call=with_cards)
            except UserError as error:
                self._note_problems(group, [error])
                continue
            if with_cards:
                self._unposted.append(roll_set)
            else:
                publishing.add(self._ctx, roll_set)
            if not with_cards or not policy.is_posted(roll_set.secrecy):
                self._count(roll_set, group)

    def post_cards(self) -> None:
        """Apart from `ask`, so that they can follow the round's own card."""
        for roll_set in self._unposted:
            publishing.post(self._ctx, roll_set)

    def for_reader(self, user_id: int | None) -> tuple[Repeated, ...]:
        """For the table, what it knows of. A player learns besides only that a hidden condition of theirs is over."""
        counts = [count for applied, count in self._rolled.values() if is_news_to(applied, user_id)]
        return tuple(counts) if user_id is None else tuple(replace(each, rolled=0) for each in counts if each.succeeded)

    def for_gm(self) -> tuple[Repeated, ...]:
        return tuple(count for applied, count in self._rolled.values() if not table_knows(applied))

    def _note_problems(self, group: list[_Due], refusals: list[UserError]) -> None:
        self._ctx.budget.spend()  # Running out of budget refuses the whole command.
        self.problems |= dict.fromkeys(f"No save against {group[0].name}: {each}" for each in refusals)

    def _start(self, group: list[_Due], *, as_call: bool) -> RollSet:
        # A single round must always fit. When many pass, each save also pays for storing it and what it ends.
        self._ctx.budget.spend(steps=60 + (0 if as_call else 80 * len(group)))
        repeat, secrecy = group[0].save, policy.for_repeat(group[0].effects[0])
        request = Request(
            self._ctx.world.ruleset(repeat.ruleset),
            repeat.roll_type,
            repeat.options,
            [each.slot() for each in group],
            secrecy=secrecy,
            is_call=as_call and policy.is_posted(secrecy),
            alternatives=repeat.alternatives,
            amended_target=repeat.target,
            repeat_of=group[0].name,
        )
        resolver = drafts.draft(self._ctx, request).resolver
        saves.roll_those_due(resolver, resolver.roll_set.rolls, self._dice)
        return resolver.roll_set

    def _count(self, roll_set: RollSet, group: list[_Due]) -> None:
        rolls = {roll.bearer: roll for roll in roll_set.rolls}
        for due in group:
            roll = rolls[due.pick.bearer]
            for applied in due.effects:
                # A success that earned nothing came too late: its condition had landed again.
                ended = any(each.key == applied.effect.key or not is_named(applied.effect) for each in roll.earned)
                if roll.result and (ended or roll.result.failed):
                    _, before = self._rolled.get(as_known(applied), (None, None))
                    rolled = 1 + (before.rolled if before else 0)
                    count = Repeated(due.pick.name, applied.effect.name, rolled, not roll.result.failed)
                    self._rolled[as_known(applied)] = applied, count


def _by_save(due: list[_Bearing]) -> list[_Due]:
    """Conditions that landed together hold the very same save, which names them all."""
    found: dict[object, _Due] = {}
    for pick, applied in due:
        save = json.encode(applied.effect.repeat) if is_named(applied.effect) else applied.id
        found.setdefault((pick.bearer, save, policy.for_repeat(applied)), _Due(pick, [])).effects.append(applied)
    return list(found.values())


def _could_ask_for(call: RollSet, applied: AppliedEffect) -> bool:
    repeat = applied.effect.repeat
    if not repeat or not table_knows(applied):
        return False
    return not is_named(applied.effect) or repeat.is_asked_by(call.ruleset, call.roll_type, call.options)
