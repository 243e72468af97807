"""Damage each round."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bot.game import loose_dice
from bot.game.characters import hit_points
from bot.game.context import TableContext
from bot.game.effects.defences import Defender
from bot.game.effects.standing import Identity, identity, standing, table_knows
from bot.game.notices import Tick
from bot.game.roster.ledger import Ledgers
from bot.game.roster.who import Pick
from bot.game.secrecy.knowledge import GMS_ONLY, is_known
from bot.rules.damage import Taken
from bot.rules.effects import Effect
from bot.rules.notation.damage import parse_damage
from bot.store import characters
from bot.store.records import AppliedEffect, Character, HpEntry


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
        """The effects that do something, on those who are standing.

        Each acts once, in its most widely known version: if a hidden version stopped a visible one, that would show.
        """
        keys = {identity(each) for each in present if does(each.effect)}
        versions, clock = [each for each in present if identity(each) in keys], self._ctx.table.state.clock

        def owner_knows(applied: AppliedEffect) -> bool:
            pick = self.pick(applied)
            return is_known(applied.known_to, pick.character.owner_id if pick else None)

        found: dict[Identity, tuple[Pick, AppliedEffect]] = {}
        for knows in (table_knows, owner_knows, lambda applied: True):
            for each in standing(versions, clock, knows):
                if does(each.effect) and (pick := self.pick(each)) and not self._is_down(pick):
                    found.setdefault(identity(each), (pick, each))
        return list(found.values())

    def _is_down(self, pick: Pick) -> bool:
        return pick.character.is_npc and self.ledgers[pick.character].is_down(pick.member)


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
        self._totals: dict[Identity, _Total] = {}
        self.uncounted: dict[str, None] = {}

    def tick(self, pick: Pick, applied: AppliedEffect, present: list[AppliedEffect]) -> None:
        ctx, effect, ledger = self._ctx, applied.effect, self._bearers.ledgers[pick.character]
        own = [each for each in present if each.bearer == pick.bearer]
        ctx.budget.spend(steps=15 + len(present) // 20 + len(own))
        parts = parse_damage(effect.ongoing or "")
        throws = [loose_dice.throw(ctx, part.dice, part.type, hidden=not table_knows(applied)) for part in parts]
        if pick.character.id not in self._defenders:
            self._defenders[pick.character.id] = Defender(ctx, pick.character)
        defender = self._defenders[pick.character.id]
        taken = defender.take(pick, throws, own, applied.known_to, effect.name)
        hidden = [each.effect.name for each in own if each.effect.defence and not table_knows(each)]
        if hidden and taken != defender.take(pick, throws, own, GMS_ONLY, effect.name):
            self.uncounted |= dict.fromkeys(hidden)
        if ledger.maximum:
            amount = sum(part.amount for part in taken)
            ledger.add(HpEntry(pick.member, "damage", amount, applied.known_to, applied.root, effect.key))
        total = self._totals.setdefault(identity(applied), _Total(pick, applied))
        total.times += 1
        for part in taken:
            old = total.by_type.get(part.type, Taken(part.type, 0, 0))
            total.by_type[part.type] = Taken(
                part.type, old.before + part.before, old.amount + part.amount, part.reasons or old.reasons
            )

    def picks(self) -> list[Pick]:
        return [total.pick for total in self._totals.values()]

    def for_reader(self, user_id: int | None) -> tuple[Tick, ...]:
        """For the table, what it knows of. For a player, only what they know of besides."""
        known = (t for t in self._totals.values() if is_known(t.applied.known_to, user_id))
        return self._views((t for t in known if not (user_id and table_knows(t.applied))), user_id, as_gm=False)

    def for_gm(self) -> tuple[Tick, ...]:
        """Only what the table's card doesn't tell them."""

        def differs(total: _Total) -> bool:
            totals = self._bearers.ledgers[total.pick.character].totals(total.pick.member)
            defended = total.pick.character.is_npc and any(part.reasons for part in total.by_type.values())
            return (
                defended or not table_knows(total.applied) or (totals is not None and totals.true == 0 < totals.table)
            )

        return self._views(filter(differs, self._totals.values()), None, as_gm=True)

    def _views(self, totals: Iterable[_Total], user_id: int | None, *, as_gm: bool) -> tuple[Tick, ...]:
        views = []
        for total in totals:
            taken, pick = tuple(total.by_type.values()), total.pick
            if pick.character.is_npc and not as_gm:
                taken = tuple(Taken(part.type, part.before, part.before) for part in taken)
            after = hit_points.view(self._bearers.ledgers[pick.character], pick, user_id, as_gm=as_gm, taken=taken)
            views.append(Tick(total.applied.effect.name, after, total.times))
        return tuple(views)
