"""Plays a roll set through its ruleset, for the first time or again under a ruling."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.effects.reading import ongoing_damage
from bot.game.rolls.aftermath import Aftermath
from bot.game.rolls.dice_source import DiceSource, forfeiting, reusing
from bot.game.rolls.request import roll_types
from bot.game.rolls.rollers import Counts, Rollers, carrying_on_the_owners, catch_up_with, continued_effect
from bot.game.roster.standing import standing, table_knows
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import GMS_ONLY, is_hidden, is_known
from bot.rules.check import IMMUNE, Purpose, Term, Throw
from bot.rules.matching import applies, wards_off
from bot.rules.notation.damage import DamagePart
from bot.rules.notation.inflicts import Inflicts
from bot.rules.odds import QUICK, rough_lead, success_chance
from bot.rules.resolution import Prepared, Result, Ruling, Source, Thrown, judge, throw_dice, value_of
from bot.rules.roll_type import RollType, assemble
from bot.rules.setup import Consequences
from bot.store import characters
from bot.store.records import AppliedEffect, Condition, HiddenOutcome, Roll, RollSet
from bot.text import fold, listing

_SPARE_FACES = 3
_IMMUNE_FACES = "faces for the immune"
_NEEDLESS = "This doesn't count: there was no need to roll it."
_HEALED_UNSEEN = "They have hit points again, so there was no need to roll."
MOOT = "This doesn't count: what it was rolled against had ended, or never began."


class Resolver:
    def __init__(
        self, ctx: TableContext, roll_set: RollSet, rollers: Rollers | None = None, kinds: list[RollType] | None = None
    ) -> None:
        self.ctx, self.roll_set = ctx, roll_set
        self.ruleset = ctx.world.ruleset(roll_set.ruleset)
        has_source = roll_set.source_id is not None
        self.kinds = kinds or roll_types(
            self.ruleset, roll_set.roll_type, roll_set.current_options, roll_set.alternatives, has_source
        )
        self.kind = self.kinds[0]
        self.rollers = rollers or Rollers(ctx, self.ruleset, roll_set.house)
        # Every other table waits while a card's chances are counted, so a roll set's rolls share one budget.
        self._odds_budget = QUICK // (len(roll_set.rolls) * len(self.kinds) or 1)

    @cached_property
    def aftermath(self) -> Aftermath:
        return Aftermath(self.ctx, self.roll_set)

    @cached_property
    def target(self) -> Term | None:
        roll_set = self.roll_set
        if roll_set.source_id is None:
            return self.kind.target(None)
        source = characters.get(self.ctx.db, self.ctx.table, roll_set.source_id)
        name = source.name if source else "The source"
        return self.kind.target(
            self.rollers.source(name, roll_set.source_id, roll_set.source_sheet_id, roll_set.source_supplied)
        )

    def lasting_amendment(self) -> int | None:
        """The amended target that Again or a preset should keep. An attack is rolled afresh instead."""
        if self.target and not isinstance(self.target.amount, int):
            return None
        own = {roll.amended_target for roll in self.roll_set.rolls if not roll.is_void}
        return own.pop() if len(own) == 1 and None not in own else self.roll_set.amended_target

    def load(self, roll: Roll) -> None:
        self.rollers.load(roll, self.kinds)

    def prepare(self, roll: Roll) -> Prepared:
        """Whatever a ruleset does, only what a player knows of decides whether their roll is refused."""
        secrecy = self.roll_set.secrecy
        counts: Counts = partial(policy.counts_in, secrecy, roll)
        if roll.effects and roll.npc and policy.table_sees_outcome(secrecy) and self.kind.tells_of_effects():
            counts = _not_from_a_hidden_save
        counts = carrying_on_the_owners(roll, counts)
        if not roll.effects or roll.npc or not policy.owner_is_blind(secrecy):
            return self.prepare_with(roll, counts)

        def owner_knows(applied: AppliedEffect) -> bool:
            return is_known(applied.known_to, roll.owner_id)

        as_known = None if self.ctx.is_gm else self.prepare_with(roll, owner_knows)
        try:
            return self.prepare_with(roll, counts)
        except UserError:
            return as_known or self.prepare_with(roll, owner_knows)

    def prepare_with(self, roll: Roll, counts: Counts) -> Prepared:
        """Of several alternatives, the one that gives this roller the best chance."""
        roll_set = self.roll_set
        bonus = self.kind.bonus if roll.amended_bonus is None else roll.amended_bonus
        unseen = filter(partial(policy.counts_unseen, roll_set.secrecy, roll), roll.effects)
        roller = self.rollers.roller(roll, counts if roll_set.by_gm else _keeping_presets(counts), bonus, unseen)
        amended = roll_set.amended_target_of(roll)
        choices, own = [], roll_set.own_options_of(roll)
        for kind in self.kinds:
            kind = replace(kind, **own) if own else kind
            setup = assemble(kind, roller, self.target, amended if len(self.kinds) == 1 else None)
            if self.ctx.is_gm:
                self.ctx.budget.spend(steps=len(setup.modifiers))
            choices.append(Prepared(kind, roller, setup, self.ruleset.damage))
        if len(choices) == 1:
            return choices[0]
        best = self._best(choices)  # An amended target belongs to the chosen save, so it has no say in the choice.
        return best if amended is None else replace(best, setup=assemble(best.roll_type, roller, self.target, amended))

    def play(self, rolls: Sequence[tuple[Roll, Prepared]], dice: DiceSource) -> None:
        """Roll for the first time. Typed faces go to the rollers, then the attack, the damage and any duration."""
        thrown = self._throw_each(rolls, dice)
        self._throw_shared(dice)
        if dice.typed:  # Someone may have thrown real dice for a roll that turned out to need none.
            dice.typed.expect_none_left(_SPARE_FACES * sum(each.reading is None for each in thrown))
        for (roll, prepared), faces in zip(rolls, thrown, strict=True):
            if roll.is_asked_for_a_reason and is_hidden(readers := policy.who_saw(self.roll_set, roll)):
                roll.is_needless = self.rollers.sits_out(roll, self.kind, readers)
            self._spend(roll, prepared, faces)
            self._judge(roll, prepared, faces, None)
            if roll.character_id and not roll.npc and policy.hides_nothing(self.roll_set.secrecy):
                self.rollers.mark_sheet_seen(roll.character_id)

    def replay(self, roll: Roll, dice: DiceSource, ruling: Ruling, keep: Iterable[Throw]) -> None:
        """Resolve a roll again as it now stands, with the dice in `keep` and fresh ones for the rest."""
        self.ctx.budget.spend(steps=40 + 3 * len(roll.effects))
        if self.kind.tells_of_effects():
            self.rollers.catch_up(roll, self.aftermath.effects_on(roll))
        is_moot = self.kind.carries_on and not self._carries_on_still(roll)
        prepared = self.prepare(roll)
        check, source = prepared.setup.check, reusing(keep, self._source(roll, dice))
        if roll.forfeit is None:
            thrown = self._throw(roll, prepared, source)
        elif (reading := check.forfeit_reading(roll.forfeit)) is None:
            thrown = self._throw(roll, prepared, forfeiting(roll.forfeit, roll_under=check.roll_under))
        else:
            worst = forfeiting(0, roll_under=check.roll_under)
            thrown = self._throw(
                roll, prepared, lambda term, why: (worst if why is Purpose.MODIFIER else source)(term, why)
            )
            thrown = replace(thrown, reading=reading)
        self._spend(roll, prepared, thrown)
        self._judge(roll, prepared, thrown, ruling, is_moot=is_moot)

    def throw_again(self, roll: Roll, dice: DiceSource, keep: Iterable[Throw]) -> tuple[Throw, ...]:
        """The dice of a roll as it now stands, with nothing judged or stored."""
        return self._throw(roll, self.prepare(roll), reusing(keep, self._source(roll, dice))).throws

    def throw_damage(
        self, parts: Iterable[DamagePart], dice: DiceSource, keep: Iterable[Throw] = ()
    ) -> tuple[Throw, ...]:
        source = reusing(keep, self._shared_source(dice))
        return tuple(value_of(Term.of(part.type, part.dice), Purpose.DAMAGE, source) for part in parts)

    def _carries_on_still(self, roll: Roll) -> bool:
        continued = continued_effect(roll, self.kind, self.prepare(roll).roller)
        return continued is None or catch_up_with(continued, roll, self.aftermath.effects_on(roll))

    def _best(self, choices: Sequence[Prepared]) -> Prepared:
        """The likeliest to succeed. Where that ties, or is too much to count, the furthest ahead, or best defended."""
        chances = [success_chance(each.setup, self._odds_budget) for each in choices]
        merits = [
            (0 if None in chances else chance or 0, rough_lead(each.setup), len(each.roller.effects_on(each.tags())))
            for chance, each in zip(chances, choices, strict=True)
        ]
        return choices[merits.index(max(merits))]

    def _source(self, roll: Roll, dice: DiceSource) -> Source:
        public = policy.public_dice(self.roll_set.secrecy, roll.npc)
        return dice.source(public, provable=not (roll.npc and self.kind.has_advantage))

    def _shared_source(self, dice: DiceSource) -> Source:
        return dice.source(policy.public_shared_dice(self.roll_set))

    def _throw_each(self, rolls: Sequence[tuple[Roll, Prepared]], dice: DiceSource) -> list[Thrown]:
        """Faces that were typed for someone who turns out to be immune mustn't pass to other dice."""
        thrown, immune, has_their_faces = [], [], self.ctx.invoker.answers.choices.get(_IMMUNE_FACES) == "yes"
        for roll, prepared in rolls:
            thrown.append(self._throw(roll, prepared, self._source(roll, dice)))
            if dice.typed and prepared.setup.automatic == IMMUNE and not thrown[-1].throws:
                immune.append(roll.full_name)
                if has_their_faces:
                    throw_dice(prepared.setup, self._source(roll, dice))
        if (
            immune
            and dice.typed
            and dice.typed.remaining
            and (any(each.throws for each in thrown) or self._has_shared_dice())
        ):
            question = f"Immune, and needing no dice: {listing(immune, most=6)}. Does “rolled” have faces for them?"
            self.ctx.ask(_IMMUNE_FACES, question, {"yes": "Yes, skip those", "no": "No"})
        return thrown

    def _has_shared_dice(self) -> bool:
        is_attack = self.target is not None and not isinstance(self.target.amount, int)
        durations = (each.duration and each.duration.dice for each in self.kind.conditions())
        return is_attack or any(durations) or any(part.dice.cost for part in self.kind.damage_parts())

    def _throw(self, roll: Roll, prepared: Prepared, source: Source) -> Thrown:
        automatic, secrecy = prepared.setup.automatic, self.roll_set.secrecy
        # If no die were asked for or shown, that would give away an immunity.
        must_seem_usual = automatic == IMMUNE and not roll.npc and policy.owner_is_blind(secrecy)
        if automatic and not must_seem_usual and not policy.always_shows_a_die(secrecy):
            return Thrown()
        return throw_dice(prepared.setup, source)

    def _throw_shared(self, dice: DiceSource) -> None:
        roll_set, target = self.roll_set, self.target
        if target and not roll_set.target:
            if roll_set.amended_target is not None:
                target = Term(target.name if isinstance(target.amount, int) else "", roll_set.amended_target)
            roll_set.target = value_of(target, Purpose.TARGET, lambda *term: self._shared_source(dice)(*term))
        if not roll_set.damage and (parts := self.kind.damage_parts()):
            roll_set.damage = self.throw_damage(parts, dice)
        if not roll_set.conditions and not roll_set.is_repeat and (conditions := self.kind.conditions()):
            roll_set.conditions = tuple(self._condition(each, dice, each is conditions[-1]) for each in conditions)

    def _condition(self, inflicts: Inflicts, dice: DiceSource, is_last: bool) -> Condition:
        """The one that was typed, if any, comes after a ruleset's own."""
        duration = inflicts.duration
        condition = Condition(
            inflicts.name,
            inflicts.bonus,
            inflicts.ongoing and ongoing_damage(inflicts.ongoing, inflicts.name),
            inflicts.save_ends,
            until_encounter_ends=bool(duration and duration.until_encounter_ends),
            typed=is_last and self.kind.inflicted() is not None,
            others=inflicts.others,
        )
        if not duration or duration.until_encounter_ends:
            return condition
        throws = tuple(self._shared_source(dice)(Term("", each), Purpose.DURATION) for each in duration.dice)
        seconds = duration.seconds(self.roll_set.round_seconds, [math.floor(each.exact) for each in throws])
        return replace(condition, seconds=seconds, duration_dice=throws)

    def _spend(self, roll: Roll, prepared: Prepared, thrown: Thrown) -> None:
        """After a ruling, a roll pays or is refunded if it now differs in whether it used the point."""
        stat, secrecy = prepared.setup.spends, self.roll_set.secrecy
        if not stat or roll.character_id is None:
            return
        if not policy.is_posted(secrecy):
            raise UserError(f"Nobody can spend {stat} on a save that they don't know about. Leave that out.")
        uses_it = (thrown.reading is not None and not prepared.setup.automatic) or policy.owner_is_blind(secrecy)
        if uses_it != bool(roll.spent):
            self.aftermath.adjust(roll, stat, -1 if uses_it else +1)
            roll.spent = stat if uses_it else None

    def _judge(
        self, roll: Roll, prepared: Prepared, thrown: Thrown, ruling: Ruling | None, *, is_moot: bool = False
    ) -> None:
        damage = self.roll_set.damage if roll.amended_damage is None else roll.amended_damage
        verdict = partial(
            judge,
            is_npc=roll.npc,
            attack=self.roll_set.target,
            damage=damage,
            odds_budget=self._odds_budget,
            ruled_a_success=roll.ruled_a_success,
        )
        result, follows = verdict(prepared, thrown)
        if why_not := _NEEDLESS if roll.is_needless else MOOT if is_moot else "":
            result, follows = replace(result, notes=(why_not,), headline="doesn't count"), Consequences()
        if roll.ruled_a_success and ruling != "succeed":  # The card names only the latest ruling.
            result = replace(result, notes=("Still ruled a success.", *result.notes))
        roll.hidden_outcome = None
        if self.kind.tells_of_effects() and not why_not and self._is_healed_unseen(roll):
            roll.hidden_outcome = HiddenOutcome((), replace(result, notes=(_HEALED_UNSEEN,)))
        elif not all(map(table_knows, roll.effects)) and roll.forfeit is None and not why_not:
            roll.hidden_outcome = self._hidden_outcome(roll, prepared, result, lambda *args: verdict(*args)[0])
        if ruling or roll.own_options:
            own = (f"{name.replace('_', ' ')}{' off' * (not value)}" for name, value in roll.own_options.items())
            result = replace(result, ruling=ruling, extras=tuple(dict.fromkeys((*result.extras, *own))))
        if roll.result:
            roll.earlier += (roll.result,)
        had_effect = roll.earned or roll.hit_points
        if damage or follows.effects or follows.raises_to or had_effect or roll.repeats or self.roll_set.conditions:
            result = self.aftermath.apply(roll, prepared, result, follows)
        roll.result = result

    def _is_healed_unseen(self, roll: Roll) -> bool:
        readers = policy.who_saw(self.roll_set, roll)
        return self.rollers.hit_points(roll, readers) == 0 and bool(self.rollers.hit_points(roll, GMS_ONLY))

    def _hidden_outcome(
        self, roll: Roll, prepared: Prepared, actual: Result, judged: Callable[[Prepared, Thrown], Result]
    ) -> HiddenOutcome | None:
        """What the roll would have come to if hidden effects had counted, where that differs."""
        if tuple(each.effect for each in standing(roll.effects, roll.clock)) == prepared.roller.effects:
            return None
        try:
            shadow = self.prepare_with(roll, lambda applied: True)
        except UserError:
            return None
        result = judged(
            shadow, self._throw(roll, shadow, reusing(actual.throws, DiceSource(self.ctx).source(frozenset())))
        )
        if (result.grade, result.damage, result.notes) == (actual.grade, actual.damage, actual.notes):
            return None
        return HiddenOutcome(_responsible(roll, prepared, shadow), result)


def _not_from_a_hidden_save(applied: AppliedEffect) -> bool:
    return table_knows(applied) or applied.origin is None or policy.table_sees_outcome(applied.origin)


def _responsible(roll: Roll, actual: Prepared, shadow: Prepared) -> tuple[AppliedEffect, ...]:
    """The uncounted effects that bear on a roll, so that revealing them reveals nothing else."""
    counted, tags = actual.roller.effects, shadow.roll_type.tags_for(shadow.roller)
    displaced = {effect.key for effect in counted if effect not in shadow.roller.effects}
    piece = fold(actual.roller.part)  # A container's part has its liquid's name, and more in brackets.
    gear = {piece, piece.rpartition(" (")[0], *(fold(term.name) for term in actual.setup.modifiers)} - {""}
    conditions = shadow.roll_type.condition_names()
    uncounted = [each for each in roll.effects if not table_knows(each) and each.effect not in counted]

    def bears(applied: AppliedEffect) -> bool:
        effect = applied.effect
        acts = effect.bonus or effect.immune or (effect.defence and actual.roll_type.damage_text())
        counts = (
            effect in shadow.roller.effects and acts and (applies(effect, tags) or not (effect.against or effect.bonus))
        )
        wards = effect in shadow.roller.effects and any(wards_off(effect, name) for name in conditions)
        return bool(counts) or wards or effect.key in displaced or effect.disables in gear

    return tuple([each for each in uncounted if bears(each)] or uncounted)


def _keeping_presets(counts: Counts) -> Counts:
    """For a save that a player starts, who could otherwise try names until one of a GM's presets matched."""
    return lambda applied: counts(applied) and not (applied.effect.tells_preset and applied.by_gm)
