"""Each bearer's stored effects, read once for a command however many members a group has."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from bot.game.context import TableContext
from bot.store import effects
from bot.store.records import AppliedEffect


class EffectsByBearer:
    """The functions in `changes` keep these lists up to date."""

    def __init__(self, ctx: TableContext, already_read: Iterable[AppliedEffect] = ()) -> None:
        """For each character in `already_read`, it must hold all the effects of the members that will be asked for."""
        self._ctx = ctx
        self._read: dict[int, defaultdict[int, list[AppliedEffect]]] = {}
        for character_id, own in groupby(already_read, attrgetter("character_id")):
            members = self._read.setdefault(character_id, defaultdict(list))
            for each in own:
                members[each.member].append(each)

    def __getitem__(self, bearer: tuple[int, int]) -> list[AppliedEffect]:
        ctx, (character_id, member) = self._ctx, bearer
        if character_id not in self._read:
            self._read[character_id] = defaultdict(list)
            found = effects.on_character(ctx.db, ctx.table.id, character_id)
            ctx.budget.spend(steps=len(found) if ctx.is_gm else 0)  # A refusal mustn't tell a player of hidden ones.
            for each in found:
                self._read[character_id][each.member].append(each)
        return self._read[character_id][member]
