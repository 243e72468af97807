"""Damage each round."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from bot.game.characters import hp_views
from bot.game.context import TableContext
from bot.game.effects import healing
from bot.game.effects.defences import Defender
from bot.game.notices import Tick
from bot.game.roster.ledger import Ledgers
from bot.game.roster.standing import (
    Known,
    as_known,
    by_identity,
    dealing,
    identity,
    is_news_to,
    most_widely_known,
    table_knows,
)
from bot.game.roster.who import Pick
from bot.rules.damage import Taken
from bot.rules.effects import Effect
from bot.store import characters
from bot.store.records import AppliedEffect, Character, Dealt


class Bearers:
    """The characters whom effects are on, read once however many rounds go by."""

    def __init__(self, ctx: TableContext) -> None:
        self._ctx, self.ledgers = ctx, Ledgers(ctx)
        self._characters: dict[int, Character | None] = {}

    def pick(self, applied: AppliedEffect) -> Pick | None:
        """None for a character who is gone."""
        if applied.character_id not in self._characters:
            self._characters[applied.character_id] = characters.get(self._ctx.db, self._ctx.table, applied.character_id)
        character = self._characters[applied.character_id]
        return Pick(character, applied.member) if character else None

    def acting(
        self, present: list[AppliedEffect], does: Callable[[Effect], object]
    ) -> list[tuple[Pick, AppliedEffect]]:
        """The effects that do something, on those who are standing. Each acts once, whatever its versions."""
        keys, found = {identity(each) for each in present if does(each.effect)}, []
        dead = healing.known_dead(self._ctx, present)
        for versions in by_identity(each for each in present if identity(each) in keys and each.bearer not in dead):
            if self.is_standing(versions[0]) and (pick := self.pick(versions[0])):
                version = most_widely_known(versions, self._ctx.table.state.clock, pick.character.owner_id, does)
                found += [(pick, version)] if version else []
        return sorted(found, key=lambda pair: (not table_knows(pair[1]), pair[1].id))

    def is_standing(self, applied: AppliedEffect) -> bool:
        pick = self.pick(applied)
        return pick is not None and not (pick.character.is_npc and self.ledgers[pick.character].is_down(pick.member))


@dataclass
class _Total:
    pick: Pick
    applied: AppliedEffect
    by_type: dict[str, Taken] = field(default_factory=dict)
    times: int = 0


class Ticks:
    """Deals each round's damage, and adds it up for the report."""

    def __init__(self, ctx: TableContext, bearers: Bearers) -> None:
        self._ctx, self._bearers = ctx, bearers
        self._defenders: dict[int, Defender] = {}
        self._totals: dict[Known, _Total] = {}
        self.uncounted: dict[str, None] = {}

    def tick(self, pick: Pick, applied: AppliedEffect, own: list[AppliedEffect]) -> None:
        """`own` is all of that bearer's effects. A hidden version that deals more adds the rest out of sight."""
        dealt, versions = 0, [each for each in own if identity(each) == identity(applied)]
        if versions != [applied]:
            versions = dealing(versions, self._ctx.table.state.clock, pick.character.owner_id)
        for each in versions:
            dealt += self._deal(pick, each, own, dealt)

    def _deal(self, pick: Pick, applied: AppliedEffect, own: list[AppliedEffect], already: int) -> int:
        """Gives the damage, which leaves out what has been dealt `already`."""
        ctx, ledger = self._ctx, self._bearers.ledgers[pick.character]
        if pick.character.id not in self._defenders:
            self._defenders[pick.character.id] = Defender(ctx, pick.character)
        defender, clock = self._defenders[pick.character.id], ctx.table.state.clock
        throws, in_full = defender.tick(pick, applied, own, clock)
        taken = _less(in_full, already)
        amount = sum(part.amount for part in taken)
        if ledger.maximum:
            ledger.add_tick(applied, Dealt(clock, sum(part.amount for part in in_full), amount))
            ledger.shorten(pick.member)
        if already and not amount:
            return 0
        self.uncounted |= dict.fromkeys(defender.uncounted(pick, throws, own, applied.known_to, applied.effect.name))
        total = self._totals.setdefault(as_known(applied), _Total(pick, applied))
        total.times += 1
        for part in taken:
            old = total.by_type.get(part.type, Taken(part.type, 0, 0))
            total.by_type[part.type] = Taken(
                part.type, old.before + part.before, old.amount + part.amount, part.reasons or old.reasons
            )
        return amount

    def picks(self) -> list[Pick]:
        return [total.pick for total in self._totals.values()]

    def for_reader(self, user_id: int | None) -> tuple[Tick, ...]:
        """For the table, what it knows of. For a player, only what they know of besides."""
        return self._views((t for t in self._totals.values() if is_news_to(t.applied, user_id)), user_id, as_gm=False)

    def for_gm(self) -> tuple[Tick, ...]:
        """Only what the table's card doesn't tell them."""

        def differs(total: _Total) -> bool:
            left = self._bearers.ledgers[total.pick.character].totals(total.pick.member)
            defended = total.pick.character.is_npc and any(part.reasons for part in total.by_type.values())
            return defended or not table_knows(total.applied) or (left is not None and left.at_zero_unseen)

        return self._views(filter(differs, self._totals.values()), None, as_gm=True)

    def _views(self, dealt: Iterable[_Total], user_id: int | None, *, as_gm: bool) -> tuple[Tick, ...]:
        views = []
        for total in dealt:
            taken, pick = tuple(total.by_type.values()), total.pick
            if pick.character.is_npc and not as_gm:
                taken = tuple(Taken(part.type, part.before, part.before) for part in taken)
            after = hp_views.view(self._bearers.ledgers[pick.character], pick, user_id, as_gm=as_gm, taken=taken)
            views.append(Tick(total.applied.effect.name, after, total.times))
        return tuple(views)


def _less(taken: Iterable[Taken], by: int) -> list[Taken]:
    lessened = []
    for part in taken:
        lessened.append(replace(part, amount=max(0, part.amount - by)))
        by = max(0, by - part.amount)
    return lessened
