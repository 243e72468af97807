"""Saves that come round again."""

from msgspec import json
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.calls import answers
from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.effects.standing import Identity, identity, table_knows
from bot.game.notices import Repeated
from bot.game.rolls import drafts, publishing, saves
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.request import Place, Request
from bot.game.roster.who import Pick
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import is_known
from bot.store import roll_sets
from bot.store.records import AppliedEffect, RollSet


class Repeats:
    """Asks for the saves that are due, and keeps count for the report."""

    def __init__(self, ctx: TableContext) -> None:
        self._ctx, self._dice = ctx, DiceSource(ctx)
        self._rolled: dict[Identity, tuple[AppliedEffect, Repeated]] = {}
        self.problems: dict[str, None] = {}

    def roll_unanswered(self) -> None:
        ctx = self._ctx
        for roll_set in list(roll_sets.search(ctx.db, ctx.table.id, roll_sets.Filter(is_open=True))):
            if roll_set.is_repeat and roll_set.ruleset in ctx.world.rulesets:
                revision = publishing.Revision(ctx, roll_set)
                rolled, _ = answers.roll_all_waiting(ctx, roll_set, self._dice)
                answers.excuse(roll_set.rolls)
                revision.store(rolled)

    def ask(self, due: list[tuple[Pick, AppliedEffect]], *, with_cards: bool) -> None:
        """Those who make the same save share a roll set. Without cards, everyone is rolled for at once."""
        groups: dict[object, list[tuple[Pick, AppliedEffect]]] = {}
        for pick, applied in due:
            assert applied.effect.repeat is not None
            changes.schedule_next_save(self._ctx, applied)
            save = json.encode(replace(applied.effect.repeat, supplied={}))
            groups.setdefault((applied.effect.name, policy.for_repeat(applied), save), []).append((pick, applied))
        for group in groups.values():
            try:
                roll_set = self._start(group, as_call=with_cards)
            except UserError as error:
                self._ctx.budget.spend()  # Running out of budget refuses the whole command.
                self.problems[f"No save against {group[0][1].effect.name}: {error}"] = None
                continue
            (publishing.post if with_cards else publishing.add)(self._ctx, roll_set)
            if not with_cards or not policy.is_posted(roll_set.secrecy):
                self._count(roll_set, group)

    def for_reader(self, user_id: int | None) -> tuple[Repeated, ...]:
        """For the table, what it knows of. A player learns besides only that a hidden condition of theirs is over."""
        if user_id is None:
            return tuple(count for applied, count in self._rolled.values() if table_knows(applied))
        hidden = ((applied, count) for applied, count in self._rolled.values() if not table_knows(applied))
        return tuple(
            replace(c, rolled=0) for applied, c in hidden if c.succeeded and is_known(applied.known_to, user_id)
        )

    def for_gm(self) -> tuple[Repeated, ...]:
        return tuple(count for applied, count in self._rolled.values() if not table_knows(applied))

    def _start(self, group: list[tuple[Pick, AppliedEffect]], *, as_call: bool) -> RollSet:
        first = group[0][1]
        repeat, secrecy = first.effect.repeat, policy.for_repeat(first)
        assert repeat is not None
        request = Request(
            self._ctx.world.ruleset(repeat.ruleset),
            repeat.roll_type,
            repeat.options,
            [Place(pick, supplied=(e.effect.repeat or repeat).supplied, repeats=e.effect.key) for pick, e in group],
            secrecy=secrecy,
            is_call=as_call and policy.is_posted(secrecy),
            alternatives=repeat.alternatives,
            amended_target=repeat.target,
            repeat_of=first.effect.name,
        )
        resolver = drafts.draft(self._ctx, request).resolver
        saves.roll_those_due(resolver, resolver.roll_set.rolls, self._dice)
        return resolver.roll_set

    def _count(self, roll_set: RollSet, group: list[tuple[Pick, AppliedEffect]]) -> None:
        results = {(roll.character_id, roll.member): roll.result for roll in roll_set.rolls}
        for pick, applied in group:
            if result := results.get(pick.bearer):
                before = self._rolled[identity(applied)][1].rolled if identity(applied) in self._rolled else 0
                self._rolled[identity(applied)] = (
                    applied,
                    Repeated(pick.name, applied.effect.name, before + 1, not result.failed),
                )
