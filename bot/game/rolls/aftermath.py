"""What a judged roll does to its character: conditions, effects, hit points and points spent."""

from typing import Literal

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.effects import earned, healing
from bot.game.effects.inheritance import correct_later_landings
from bot.game.effects.recounting import Recount
from bot.game.rolls import conditions, endings
from bot.game.rolls.rollers import continued_effect
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.ledger import Ledger, Ledgers
from bot.game.roster.standing import as_it_was
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import is_known
from bot.rules.effects import Effect
from bot.rules.resolution import Prepared, Result
from bot.rules.setup import Consequences
from bot.store import characters
from bot.store.records import EVERYONE, AppliedEffect, Character, HpEntry, Roll, RollSet


class Aftermath:
    def __init__(self, ctx: TableContext, roll_set: RollSet) -> None:
        self._ctx, self._set = ctx, roll_set
        self._ledgers, self._effects = Ledgers(ctx), EffectsByBearer(ctx)
        self._characters: dict[int, Character | None] = {}

    def apply(self, roll: Roll, prepared: Prepared, result: Result, follows: Consequences) -> Result:
        """Gives the result with what it says of conditions."""
        effects, repeated = list(follows.effects), endings.repeated(self._set, roll)
        if self._set.conditions and result.grade and not result.grade.success and prepared.roll_type.harms_roller():
            earlier = list(roll.effects)
            if roll.result and not roll.earned:  # It lands late, after any rulings on earlier saves.
                earlier = [as_it_was(each, roll.encounter) for each in self.effects_on(roll) if each.order < roll.order]
            result, landed = conditions.inflict(self._set, roll, prepared, result, earlier)
            effects += landed
        if repeated:
            kept = result if effects else replace(result, notes=follows.about_the_dice)
            result, ended = endings.end(roll, kept, repeated, self.effects_on(roll) if roll.result else repeated)
            replaced = endings.replaced_since(roll, repeated, self.effects_on(roll)) if ended else []
            effects += [*ended, *(each.effect.ending() for each in replaced)]
            repeated += replaced
        continued = repeated or list(filter(None, [continued_effect(roll, prepared.roll_type, prepared.roller)]))
        damage = result.damage if prepared.roll_type.harms_roller() else None
        self._store(roll, effects, continued, damage, follows.raises_to)
        return result

    def effects_on(self, roll: Roll) -> list[AppliedEffect]:
        """As they are now, with all that this command has changed."""
        return self._effects[roll.character_id, roll.member] if roll.character_id else []

    def take_back(self, roll: Roll) -> None:
        self._store(roll, [], [], None, 0)
        if roll.spent:
            self.adjust(roll, roll.spent, +1)
            roll.spent = None

    def reveal(self, roll: Roll, user_id: int) -> None:
        if roll.earned and roll.character_id:
            earned.reveal(self._ctx, self._set, roll, user_id, self.effects_on(roll))
        if ledger := self._ledger(roll):
            ledger.make_known(roll.member, user_id, cause=self._set.cause(roll))
            healing.follow_ledger(self._ctx, ledger, roll.member, self.effects_on(roll))
            # The table's card must not change because one player was shown something.
            if roll.hit_points and user_id == EVERYONE:
                self._note_totals(roll, ledger)
            elif roll.hit_points and user_id == roll.owner_id:
                roll.hit_points = replace(roll.hit_points, owner=ledger.known_total(roll.member, user_id))

    def note_totals_again(self, roll: Roll) -> None:
        """For a roll whose repeats have been changed since its own ruling."""
        if roll.hit_points and (ledger := self._ledger(roll)):
            self._note_totals(roll, ledger)

    def adjust(self, roll: Roll, stat: str, by: int) -> None:
        """Spend or refund points. That isn't an edit, so the next card doesn't flag the sheet as changed."""
        db, ruleset = self._ctx.db, self._set.ruleset
        if roll.character_id is None or not characters.exists(db, roll.character_id):
            return
        sheet = characters.sheet(db, roll.character_id, ruleset).sheet
        left = int(sheet.stats.get(stat, 0)) + by
        if left < 0:
            lacks = f"too few {stat} for all its members, who share them" if roll.in_group else f"no {stat} left"
            raise UserError(f"{roll.name} has {lacks}. Add some on the sheet first, or do without.")
        characters.save_sheet(
            db, roll.character_id, ruleset, replace(sheet, stats=sheet.stats | {stat: left}), edit=False
        )

    def _store(
        self, roll: Roll, effects: list[Effect], continued: list[AppliedEffect], damage: int | None, raises_to: int
    ) -> None:
        ctx = self._ctx
        if roll.result and roll.member and (ledger := self._ledger(roll)) and ledger.joined(roll.member) > roll.order:
            roll.hit_points, roll.fell = None, False
            return  # Whoever made this roll was cut from the group, and a newcomer has their number.
        own = self.effects_on(roll) if roll.result or effects else []
        before = [replace(each) for each in own] if roll.result else []
        if (effects or roll.earned) and roll.character_id and characters.exists(ctx.db, roll.character_id):
            earned.apply(ctx, self._set, roll, effects, continued, own)
        if roll.result and own != before:
            correct_later_landings(ctx, before, own, roll.order)
        is_late = roll.result is not None and roll.clock < ctx.table.state.clock
        is_marked = any(each.ends_on_healing for each in effects)
        if not (damage is not None or raises_to or roll.hit_points or is_late or is_marked):
            return
        if not (ledger := self._ledger(roll)):
            roll.hit_points = None  # Its character has been erased, so there is no total to correct.
        elif roll.hit_points or ledger.maximum:
            self._enter(roll, ledger, damage, raises_to, before if is_late and ledger.maximum else None)

    def _enter(
        self, roll: Roll, ledger: Ledger, damage: int | None, raises_to: int, before: list[AppliedEffect] | None
    ) -> None:
        """Put what a roll does to hit points in the ledger. With `before`, the rounds since are counted again."""
        ctx, roll_set, own = self._ctx, self._set, self.effects_on(roll)
        known_to, at = policy.who_saw(roll_set, roll), roll.clock if roll.result else None
        kind: Literal["raise", "damage"] = "raise" if raises_to else "damage"
        entry = HpEntry(roll.member, kind, raises_to or damage or 0, known_to, roll_set.cause(roll))
        is_entered = bool(roll.hit_points or raises_to or damage is not None)
        if roll.hit_points:
            ledger.correct(entry)
        elif is_entered:
            ledger.add(entry, roll.order, at=at)
        # Its card shows the new total, unless those who saw the save know nothing of the ticks.
        moves_ticks = before is not None and known_to in Recount(ctx, roll_set, roll, ledger, before, own).run()
        if moves_ticks and not is_entered:
            ledger.add(entry, roll.order, at=at)
        healing.follow_ledger(ctx, ledger, roll.member, own)
        if is_entered or moves_ticks:
            self._note_totals(roll, ledger)
            roll.fell = roll.fell and (entry.amount > 0 or moves_ticks)

    def _note_totals(self, roll: Roll, ledger: Ledger) -> None:
        if totals := ledger.totals(roll.member):
            roll.hit_points = totals
            if roll.owner_id != ledger.character.owner_id:  # The card is still for whoever had the character then.
                roll.hit_points = replace(totals, owner=ledger.known_total(roll.member, roll.owner_id))
        roll.fell = is_known(policy.who_saw(self._set, roll), None) and ledger.is_down(roll.member)

    def _ledger(self, roll: Roll) -> Ledger | None:
        if (key := roll.character_id) and key not in self._characters:
            self._characters[key] = characters.get(self._ctx.db, self._ctx.table, key, deleted=True)
        return self._ledgers[character] if (character := self._characters.get(key or 0)) else None
