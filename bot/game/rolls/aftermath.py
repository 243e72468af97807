"""What a judged roll does to its character: conditions, effects, hit points and points spent."""

from collections.abc import Iterable

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.effects import changes, earned
from bot.game.effects.bearers import EffectsByBearer
from bot.game.effects.inheritance import correct_later_landings, has_newer_save
from bot.game.effects.standing import (
    is_named,
    most_widely_known,
    namesake,
    nearest_namesake,
    new_key,
    renewed,
    standing,
    table_knows,
)
from bot.game.rolls.rollers import continued_effect
from bot.game.roster.ledger import Ledger, Ledgers
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import is_hidden, is_known
from bot.rules.effects import Effect, Repeat
from bot.rules.notation.damage_types import type_named_by
from bot.rules.resolution import Prepared, Result
from bot.rules.roll_type import RollType
from bot.rules.setup import Consequences
from bot.store import characters
from bot.store.records import EVERYONE, AppliedEffect, Condition, HpEntry, Roll, RollSet
from bot.text import listing


class Aftermath:
    def __init__(self, ctx: TableContext, roll_set: RollSet) -> None:
        self._ctx, self._set = ctx, roll_set
        self._ledgers, self._effects = Ledgers(ctx), EffectsByBearer(ctx)

    def apply(self, roll: Roll, prepared: Prepared, result: Result, follows: Consequences) -> Result:
        """Gives the result with what it says of conditions."""
        effects, grade, repeated = list(follows.effects), result.grade, self._repeated_condition(roll)
        if self._set.conditions and grade and not grade.success and prepared.roll_type.harms_roller():
            result = self._inflict(roll, prepared.roll_type, result, effects)
        if repeated and self._set.id and has_newer_save(self._ctx, roll, self._set.id):
            result = replace(result, notes=(f"{repeated.effect.name} has landed again since, so this doesn't end it.",))
        elif repeated:
            ends = bool(grade and grade.success)
            note = f"{'No longer' if ends else 'Still'} {repeated.effect.name}."
            result = replace(result, notes=(note,), headline="ends it" if ends else "")
            effects += [repeated.effect.ending()] if ends else []
        continued = repeated or continued_effect(roll, prepared.roll_type, prepared.roller)
        damage = result.damage if prepared.roll_type.harms_roller() else None
        self._store(roll, effects, continued, damage, follows.heals)
        return result

    def take_back(self, roll: Roll) -> None:
        self._store(roll, [], None, None, 0)
        if roll.spent:
            self.adjust(roll, roll.spent, +1)
            roll.spent = None

    def reveal(self, roll: Roll, user_id: int) -> None:
        if roll.earned and roll.character_id:
            earned.reveal(self._ctx, self._set, roll, user_id, self._effects[roll.character_id, roll.member])
        if ledger := self._ledger(roll):
            ledger.make_known(roll.member, user_id, cause=self._set.cause(roll))
            # The table's card must not change because one player was shown something.
            if roll.hit_points and user_id == EVERYONE:
                self._note_totals(roll, ledger)
            elif roll.hit_points and user_id == roll.owner_id:
                roll.hit_points = replace(roll.hit_points, owner=ledger.known_total(roll.member, user_id))

    def adjust(self, roll: Roll, stat: str, by: int) -> None:
        """Spend or refund points. That isn't an edit, so the next card doesn't flag the sheet as changed."""
        db, ruleset = self._ctx.db, self._set.ruleset
        if roll.character_id is None or not characters.exists(db, roll.character_id):
            return
        sheet = characters.sheet(db, roll.character_id, ruleset).sheet
        left = int(sheet.stats.get(stat, 0)) + by
        if left < 0:
            shared = ", since a group's members share them" * roll.in_group
            raise UserError(f"{roll.name} has no {stat} left{shared}. Roll without, or add some on the sheet.")
        characters.save_sheet(
            db, roll.character_id, ruleset, replace(sheet, stats=sheet.stats | {stat: left}), edit=False
        )

    def _repeated_condition(self, roll: Roll) -> AppliedEffect | None:
        """The condition that asked for this save, unless it is over. A posted card never names a hidden version."""
        if not roll.repeats:
            return None
        versions = [each for each in roll.effects if each.effect.key == roll.repeats and is_named(each.effect)]
        if policy.is_posted(self._set.secrecy):
            versions = list(filter(table_knows, versions))
        return most_widely_known(versions, roll.clock, roll.owner_id, lambda effect: effect.repeat)

    def _store(
        self, roll: Roll, effects: list[Effect], continued: AppliedEffect | None, damage: int | None, heals: int
    ) -> None:
        ctx, had_earned = self._ctx, roll.earned
        if roll.result and roll.member and (ledger := self._ledger(roll)) and ledger.joined(roll.member) > roll.order:
            roll.hit_points, roll.fell = None, False
            return  # Whoever made this roll was cut from the group, and a newcomer has their number.
        if (effects or roll.earned) and roll.character_id and characters.exists(ctx.db, roll.character_id):
            earned.apply(ctx, self._set, roll, effects, continued, self._effects[roll.character_id, roll.member])
        if roll.result and self._set.conditions and is_known(policy.who_saw(self._set, roll), None):
            self._correct_later_landings(roll, had_earned)
        if roll.result and roll.repeats and bool(had_earned) != bool(roll.earned):
            self._correct_later_ticks(roll)
        may_have_ticked = any(each.ongoing for each in (*had_earned, *(roll.earned if roll.result else ())))
        if (damage is None and not (heals or roll.hit_points or may_have_ticked)) or not (ledger := self._ledger(roll)):
            return
        cause = self._set.cause(roll)
        known_to, own = policy.who_saw(self._set, roll), self._effects[ledger.character.id, roll.member]
        if may_have_ticked:  # A hidden save's ticks are only ever what no visible condition was dealing.
            ledger.count_ticks(
                roll.member, cause, _upholding(roll, cause, had_earned, [] if is_hidden(known_to) else own)
            )
        if heals and not is_hidden(known_to):  # The ruleset has ended only those that counted in this roll.
            changes.discard(ctx, (e for e in own if e.effect.ends_on_healing and _uncounted(e, roll)), own)
        entry = HpEntry(roll.member, "heal" if heals else "damage", heals or damage or 0, known_to, cause)
        if not roll.hit_points and not (ledger.maximum and (heals or damage is not None)):
            return
        present = own if self._set.damage or roll.amended_damage else []
        with changes.ending_at_zero(
            ctx, ledger, roll.member, known_to, present, cause if roll.result and not heals else ""
        ):
            (ledger.correct if roll.hit_points else ledger.add)(entry)
        self._note_totals(roll, ledger)
        roll.fell = roll.fell and entry.amount > 0

    def _correct_later_landings(self, roll: Roll, had_earned: tuple[Effect, ...]) -> None:
        was, now = ({each.key: each for each in some if is_named(each)} for some in (had_earned, roll.earned))
        for key in was | now:
            versions = [e for e in self._effects[roll.character_id or 0, roll.member] if e.effect.key == key]
            for each in correct_later_landings(self._ctx, versions, roll.order, was.get(key), now.get(key)):
                if each.root and (ledger := self._ledger(roll)):
                    ledger.count_ticks(roll.member, each.root, {key: each.root} if each.effect.ongoing else {})

    def _correct_later_ticks(self, roll: Roll) -> None:
        """A ruling has changed whether a repeat ended its condition."""
        condition = self._repeated_condition(roll)
        if condition and condition.effect.ongoing and (ledger := self._ledger(roll)):
            ledger.count_ticks_since(condition, roll.clock, counted=not roll.earned)

    def _note_totals(self, roll: Roll, ledger: Ledger) -> None:
        roll.hit_points = ledger.totals(roll.member) or roll.hit_points
        roll.fell = is_known(policy.who_saw(self._set, roll), None) and ledger.is_down(roll.member)

    def _ledger(self, roll: Roll) -> Ledger | None:
        character = roll.character_id and characters.get(self._ctx.db, self._ctx.table, roll.character_id, deleted=True)
        return self._ledgers[character] if character else None

    def _inflict(self, roll: Roll, kind: RollType, result: Result, effects: list[Effect]) -> Result:
        roll_set, landed, notes = self._set, [], []

        def author_knows(applied: AppliedEffect) -> bool:
            return roll_set.by_gm or is_known(applied.known_to, roll_set.author_id)

        for condition in roll_set.conditions:
            old = nearest_namesake(roll.effects, roll.clock, condition.name, roll.owner_id, author_knows)
            if old and old.by_gm and not roll_set.by_gm:  # A player's own save can't weaken what a GM inflicted.
                if all(is_known(old.known_to, user) for user in policy.who_saw(roll_set, roll)):
                    notes.append(f"Already {old.effect.name}.")
                    continue
                old = None
            key = old.effect.key if old else new_key(condition.name, roll_set.cause(roll))
            if roll.result and not (old and table_knows(old)):
                key = self._key_by_now(roll, condition.name) or key
            effect = self._effect(roll, kind, condition, key)
            # Nothing passes on from a hidden effect, since revealing this save would then reveal that too.
            effects.append(renewed(old.effect, effect) if old and table_knows(old) else effect)
            notes += _kept(effect, effects[-1])
            landed += [condition.name] if condition.typed else []
        return replace(result, conditions=tuple(landed), notes=(*result.notes, *notes))

    def _key_by_now(self, roll: Roll, name: str) -> str | None:
        """A condition that a ruling adds late is one with any of its name that the table has seen land since."""
        present = self._effects[roll.character_id or 0, roll.member]
        later = namesake(standing(present, self._ctx.table.state.clock, table_knows), name)
        kept = (each.key for each in roll.earned if is_named(each) and each.name == name)
        return next(kept, later.effect.key if later else None)

    def _effect(self, roll: Roll, kind: RollType, condition: Condition, key: str) -> Effect:
        return Effect(
            condition.name,
            key,
            bonus=condition.bonus,
            ongoing=condition.ongoing,
            repeat=self._repeat(roll, kind, condition.name) if condition.save_ends else None,
            seconds=condition.seconds,
            after_encounter=0 if condition.until_encounter_ends else None,
        )

    def _repeat(self, roll: Roll, kind: RollType, name: str) -> Repeat:
        """The same save at the same target, without its damage."""
        roll_set, gone = self._set, ("damage", *kind.not_repeated)
        options = {option: value for option, value in roll_set.current_options.items() if option not in gone}
        options |= {} if roll.amended_bonus is None else {"bonus": roll.amended_bonus}
        options["inflicts"] = name  # A repeat inflicts nothing, but an effect against the condition counts in it.
        # So does one against the damage that came with it, even if nothing else names its type.
        if (types := {each.name for each in roll_set.damage} - {"", type_named_by(name)}) and not kind.label():
            options["against"] = " and ".join(sorted(types))
        targets = (roll.amended_target, roll_set.amended_target, roll_set.target.total if roll_set.target else None)
        target = next((each for each in targets if each is not None), None)
        return Repeat(
            roll_set.ruleset, roll_set.roll_type, options, roll_set.alternatives, target, supplied=roll.supplied
        )


def _upholding(roll: Roll, cause: str, had_earned: Iterable[Effect], present: list[AppliedEffect]) -> dict[str, str]:
    """For each effect whose ticks still count, the roll that accounts for them.

    That is this one or, once it is overturned, an earlier one whose condition would have dealt the same.
    """
    dealt = {(each.key, each.ongoing) for each in had_earned if each.ongoing}
    earlier = standing((each for each in present if each.order < roll.order), roll.clock, table_knows)
    heirs = {e.effect.key: e.root or "" for e in earlier if (e.effect.key, e.effect.ongoing) in dealt}
    return heirs | {each.key: cause for each in roll.earned if each.ongoing}


def _uncounted(applied: AppliedEffect, roll: Roll) -> bool:
    return not table_knows(applied) or applied.order > roll.order


def _kept(inflicted: Effect, merged: Effect) -> list[str]:
    """Says what a condition has kept of the one that it replaces."""
    parts = {"bonus": "its bonus", "ongoing": "its damage", "repeat": "its save to end it"}
    kept = [words for part, words in parts.items() if getattr(merged, part) and not getattr(inflicted, part)]
    return [f"It keeps {listing(kept)} from before."] if kept else []
