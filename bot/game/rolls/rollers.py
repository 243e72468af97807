"""Copies what a roll needs of its character into the roll, and turns that into what a ruleset sees."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects.changes import next_order
from bot.game.effects.defences import DEFENCES, Defender
from bot.game.roster.ledger import Ledger
from bot.game.roster.standing import (
    identity,
    is_known_to_all,
    is_named,
    known_by,
    standing,
    table_knows,
    without_superseded,
)
from bot.game.secrecy.knowledge import TABLE, KnownTo, is_known, reader_knows
from bot.rules.roll_type import RollType
from bot.rules.roller import Extra, Roller
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import Sheet, Stats
from bot.store import characters, effects
from bot.store.records import AppliedEffect, Roll

_STEPS_A_ROLL = 40

Counts = Callable[[AppliedEffect], bool]


class Rollers:
    """Reads each sheet, and each character's effects, once."""

    def __init__(self, ctx: TableContext, ruleset: Ruleset, house: Stats) -> None:
        self._ctx, self._ruleset = ctx, ruleset
        self.house = ruleset.house.defaults | house
        self._copies: dict[int, Sheet] = {0: Sheet()}
        self._current: dict[int, tuple[int, bool | None]] = {}
        self._borrowed: dict[int, Stats] = {}
        self._effects: dict[int, list[AppliedEffect]] = {}

    def load(self, roll: Roll, kinds: Sequence[RollType]) -> None:
        """Note the sheet and effects as they are now, so that a ruling can replay the roll."""
        ctx, character_id, state = self._ctx, roll.character_id, self._ctx.table.state
        roll.time, roll.clock, roll.encounter = ctx.now, state.clock, state.encounter
        ctx.budget.spend(steps=_STEPS_A_ROLL * len(kinds))
        if character_id is None:
            return
        roll.sheet_id = self.sheet_id(character_id)
        roll.sheet_changed = bool(self._current[character_id][1])
        borrowed = self._borrowed_defences(character_id, roll.sheet_id) if kinds[0].damage_text() else {}
        given = {name: value for name, value in roll.supplied.items() if name not in DEFENCES}
        roll.supplied = {}
        if supplied := borrowed | given | ctx.invoker.answers.stats.get(character_id, {}):
            on_sheet = self._copies[roll.sheet_id].stats
            roll.supplied = {name: value for name, value in supplied.items() if name not in on_sheet}
        if character_id not in self._effects:
            self._effects[character_id] = effects.on_character(ctx.db, ctx.table.id, character_id)
            ctx.budget.spend(steps=len(self._effects[character_id]))
        present = [each for each in self._effects[character_id] if each.member == roll.member]
        roll.order, roll.effects = next_order(ctx, present), ()
        if present:
            scopes = {None, *(scope for kind in kinds for scope in kind.scopes())}
            relevant = (e for e in present if e.ruleset in (None, self._ruleset.name) and e.effect.scope in scopes)
            # A public tally still counts what a hidden save has replaced, even where only the GM knows of either.
            roll.effects = tuple(relevant) if kinds[0].tells_of_effects() else without_superseded(relevant, state.clock)
            ctx.budget.spend(steps=5 * len(roll.effects) * len(kinds))

    def _borrowed_defences(self, character_id: int, copy_id: int) -> Stats:
        """A table may use another game's save now and then, and its creatures are as tough in that."""
        ctx = self._ctx
        if ctx.table.state.ruleset == self._ruleset.name or not self._copies[copy_id].stats.keys().isdisjoint(DEFENCES):
            return {}
        if character_id not in self._borrowed:
            character = characters.get(ctx.db, ctx.table, character_id)
            self._borrowed[character_id] = Defender(ctx, character).listed if character else {}
        return self._borrowed[character_id]

    def catch_up(self, roll: Roll, present: list[AppliedEffect]) -> None:
        """Take in rulings on the earlier rolls that a running tally counts."""
        keys = {each.effect.key for each in (*roll.effects, *present) if each.effect.ends_on_healing}
        roll.effects = caught_up(roll, present, keys)

    def sits_out(self, roll: Roll, kind: RollType, reader: KnownTo = TABLE) -> bool:
        """Whether, as far as the table, or one player, or a GM knows, there is no need for this roll."""
        roller = self.roller(roll, lambda each: reader_knows(reader, each.known_to))
        return kind.sits_out(roller, partial(self.hit_points, roll, reader))

    def hit_points(self, roll: Roll, reader: KnownTo) -> int | None:
        """Those of a player's character now, as the table, or one player, or a GM knows them."""
        character = characters.get(self._ctx.db, self._ctx.table, roll.character_id or 0)
        ledger = Ledger(self._ctx, character) if character and not character.is_npc else None
        if not ledger or not (totals := ledger.totals(roll.member)):
            return None
        return ledger.known_total(roll.member, reader[0]) if reader else totals.true

    def sheet_id(self, character_id: int) -> int:
        """The id of a copy of the sheet as it is now."""
        if character_id not in self._current:
            ctx = self._ctx
            stored = characters.sheet(ctx.db, character_id, self._ruleset.name)
            copy_id = stored.copy_id
            if copy_id is None:  # Odds store nothing, so their copy lives only here.
                args = (ctx.db, ctx.table.guild_id, character_id, self._ruleset.name)
                copy_id = characters.copy_sheet(*args) if ctx.writing else -character_id
            self._copies[copy_id], self._current[character_id] = stored.sheet, (copy_id, stored.edited)
        return self._current[character_id][0]

    def sheet(self, copy_id: int) -> Sheet:
        if copy_id not in self._copies:
            self._copies[copy_id] = characters.sheet_copy(self._ctx.db, copy_id)
        return self._copies[copy_id]

    def mark_sheet_seen(self, character_id: int) -> None:
        """From here on, a card says if the sheet has changed."""
        if self._current.get(character_id, (0, False))[1] is not False:
            characters.mark_sheet_seen(self._ctx.db, character_id, self._ruleset.name)

    def source(self, name: str, character_id: int, copy_id: int, supplied: Stats) -> Roller:
        stats = self._ruleset.sheet.defaults | self.sheet(copy_id).stats | supplied
        return Roller(name, self._ruleset.name, self.house, character_id, stats)

    def roller(
        self,
        roll: Roll,
        counts: Counts,
        bonus: str | None = None,
        unseen: Iterable[AppliedEffect] = (),
    ) -> Roller:
        bonuses: tuple[Extra, ...] = (Extra("bonus", bonus),) if bonus else ()
        bonuses += (Extra("own bonus", roll.own_bonus),) if roll.own_bonus else ()
        if roll.character_id is None:
            return Roller(roll.name, self._ruleset.name, self.house, bonuses=bonuses, part=roll.part)
        sheet = self.sheet(roll.sheet_id)
        stats = self._ruleset.sheet.defaults | sheet.stats | roll.supplied
        roller = Roller(
            roll.name,
            self._ruleset.name,
            self.house,
            roll.character_id,
            stats,
            sheet.gear,
            bonuses=bonuses,
            part=roll.part,
            has_spent=bool(roll.spent),
        )
        return _with_effects(roller, standing(roll.effects, roll.clock, counts), unseen) if roll.effects else roller


def _with_effects(roller: Roller, counted: list[AppliedEffect], unseen: Iterable[AppliedEffect]) -> Roller:
    return replace(
        roller,
        effects=tuple([each.effect for each in counted]),
        hidden_keys=frozenset([each.effect.key for each in counted if not table_knows(each)]),
        unseen_keys=frozenset([each.effect.key for each in unseen if each in counted]),
    )


def continued_effect(roll: Roll, kind: RollType, roller: Roller) -> AppliedEffect | None:
    """The effect that a roll carries on from, by its ruleset's own rules."""
    if not roller.effects:
        return None
    effect = kind.continues(roller)
    return next((each for each in roll.effects if each.effect is effect), None)


def caught_up(roll: Roll, present: list[AppliedEffect], keys: Container[str | None]) -> tuple[AppliedEffect, ...]:
    """A roll's effects, with those of these keys as rulings have since left the versions that came before it."""
    now = (replace(each) for each in present if each.effect.key in keys and each.came_before(roll.order))
    return (*(each for each in roll.effects if each.effect.key not in keys), *now)


def catch_up_with(continued: AppliedEffect, roll: Roll, present: list[AppliedEffect]) -> bool:
    """Take in rulings on the saves that a roll carries on from. False if they have left it nothing to carry on."""
    keys = {each.effect.key for each in roll.effects if each.root == continued.root}
    now = caught_up(roll, present, keys)
    # Nothing that its readers don't know of may decide this.
    versions = [e for e in now if identity(e) == identity(continued) and is_known_to_all(e, continued.known_to)]
    if not versions:  # In a long run of saves, the earliest versions make way for the latest.
        return any((identity(each), each.root) == (identity(continued), continued.root) for each in present)
    if [each.effect.name for each in standing(versions, roll.clock)] != [continued.effect.name]:
        return False
    roll.effects = now
    return True


def carrying_on_the_owners(roll: Roll, counts: Counts) -> Counts:
    """A ruleset's effect that its bearer's player knows of must run its course, or they would learn of a later one."""
    if roll.npc or not roll.repeats:
        return counts
    own = (each for each in known_by(roll.effects, roll.clock, roll.owner_id) if each.effect.key in roll.repeats)
    if all(is_named(each.effect) for each in own):
        return counts
    return lambda each: counts(each) and (each.effect.key not in roll.repeats or is_known(each.known_to, roll.owner_id))
