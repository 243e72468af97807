"""Plays a challenge's rolls through its ruleset, for the first time or again under a ruling."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.effects import earned as earning
from bot.game.rolls.dice_source import DiceSource, forfeiting, reusing
from bot.game.secrecy.views import channel_roles, effects_that_count, owner_sees_outcome
from bot.rules.check import IMMUNE, Purpose, Term, Throw
from bot.rules.effects import Effect, standing
from bot.rules.resolution import Result, Source, Thrown, judge, throw_dice, value_of
from bot.rules.roll_type import RollType, Setup, assemble
from bot.rules.roller import Roller
from bot.rules.sheet import Sheet
from bot.store import characters, effects
from bot.store.records import AppliedEffect, HiddenOutcome, Roll, RollSet, Secrecy
from bot.text import fold

_SPARE_FACES = 3


class Prepared(Struct, frozen=True):
    roll: Roll
    trial: RollType
    saver: Roller
    setup: Setup


class Resolver:
    def __init__(self, ctx: TableContext, challenge: RollSet, trial: RollType | None = None) -> None:
        self.session = ctx
        self.challenge = challenge
        self.ruleset = ctx.world.ruleset(challenge.ruleset)
        self.trial = trial or self.ruleset.trial(challenge.trial, challenge.amended_options)
        self.house = self.ruleset.house.defaults | challenge.house
        self._sheets: dict[int, tuple[Sheet, bool | None]] = {}
        self._borne: dict[int, list[AppliedEffect]] = {}
        source = None
        if challenge.source is not None:
            stats = self.ruleset.sheet.defaults | challenge.source.stats
            source = Roller(self.trial.source_name() or "", self.ruleset.name, self.house, challenge.source_id, stats)
        self.target = self.trial.target(source)

    def load(self, roll: Roll) -> None:
        """Copy the saver's sheet and effects into the roll as they are now, so that it can be replayed."""
        ctx, character_id = self.session, roll.character_id
        state = ctx.table.state
        roll.time, roll.clock, roll.encounter = int(ctx.world.clock()), state.clock, state.encounter
        if character_id is None:
            return
        if character_id not in self._sheets:
            self._sheets[character_id] = characters.sheet(ctx.db, character_id, self.ruleset.name)
            self._borne[character_id] = effects.on_character(ctx.db, ctx.table.id, character_id)
        roll.sheet, edited = self._sheets[character_id]
        roll.sheet_changed = bool(edited)
        if borne := self._borne[character_id]:
            roll.effects = earning.relevant(borne, roll.member, state.clock, self.ruleset.name, self.trial.tags())

    def saver(self, roll: Roll, counted: tuple[Effect, ...]) -> Roller:
        bonus = self.trial.bonus if roll.amended_bonus is None else roll.amended_bonus
        bonuses = (("bonus", bonus), ("own bonus", roll.own_bonus))
        terms = tuple([Term.read(name, text) for name, text in bonuses if text])
        if roll.sheet is None:
            return Roller(roll.name, self.ruleset.name, self.house, bonuses=terms, part=roll.part)
        stats = self.ruleset.sheet.defaults | roll.sheet.stats
        name = roll.name.removesuffix(f" {roll.member}") if roll.member else roll.name  # A group shares one sheet.
        who = Roller(name, self.ruleset.name, self.house, roll.character_id, stats, roll.sheet.gear, counted, terms)
        return replace(who, part=roll.part, has_spent=bool(roll.spent)) if roll.part or roll.spent else who

    def lasting_amendment(self) -> int | None:
        """The amended target that a repeat should keep. An attack is rolled afresh instead."""
        return None if self.target and not isinstance(self.target.amount, int) else self.challenge.amended_target

    def prepare(self, roll: Roll) -> Prepared:
        """Whatever a ruleset does, only what a player knows of decides whether their roll is refused."""
        counted = effects_that_count(self.challenge.secrecy, roll)
        if not roll.effects or roll.npc or not owner_is_blind(self.challenge):
            return self.prepare_with(roll, counted)
        known = standing(effect for effect in roll.effects if effect.is_known_to(roll.owner_id))
        as_known = None if self.session.is_gm else self.prepare_with(roll, known)
        try:
            return self.prepare_with(roll, counted)
        except UserError:
            return as_known or self.prepare_with(roll, known)

    def prepare_with(self, roll: Roll, counted: tuple[Effect, ...]) -> Prepared:
        trial = replace(self.trial, **roll.own_options) if roll.own_options else self.trial
        saver = self.saver(roll, counted)
        amended = self.challenge.amended_target if roll.amended_target is None else roll.amended_target
        return Prepared(roll, trial, saver, assemble(trial, saver, self.target, amended))

    def play(self, rolls: Sequence[Prepared], cup: DiceSource) -> None:
        """Roll for the first time. Typed faces go to the savers first, then to the attack, then to damage."""
        thrown = [self._throw(prepared, self._source(prepared.roll, cup)) for prepared in rolls]
        self._throw_shared(cup)
        if cup.typed:  # Someone may have thrown real dice for a roll that turned out to need none.
            cup.typed.expect_none_left(_SPARE_FACES * sum(dice.reading is None for dice in thrown))
        for prepared, dice in zip(rolls, thrown, strict=True):
            roll = prepared.roll
            self._spend(prepared)
            self._judge(prepared, dice, None)
            seen = self.challenge.secrecy is Secrecy.OPEN and not roll.npc
            if seen and roll.character_id and self._sheets[roll.character_id][1] is not False:
                characters.mark_sheet_seen(self.session.db, roll.character_id, self.ruleset.name)

    def replay(self, roll: Roll, cup: DiceSource, ruling: str, keep: Iterable[Throw]) -> None:
        """Resolve a roll again as it now stands, with the dice in `keep` and fresh ones for the rest."""
        prepared = self.prepare(roll)
        check, source = prepared.setup.check, reusing(keep, self._source(roll, cup))
        if roll.forfeit is None:
            dice = self._throw(prepared, source)
        elif (reading := check.forfeit_reading(roll.forfeit)) is None:
            dice = self._throw(prepared, forfeiting(roll.forfeit, roll_under=check.roll_under))
        else:
            worst = forfeiting(0, roll_under=check.roll_under)
            dice = self._throw(prepared, lambda term, role: (worst if role is Purpose.MODIFIER else source)(term, role))
            dice = replace(dice, reading=reading)
        if not roll.spent:  # A void roll that is brought back pays again.
            self._spend(prepared)
        self._judge(prepared, dice, ruling)

    def _source(self, roll: Roll, cup: DiceSource) -> Source:
        return cup.source(channel_roles(self.challenge.secrecy, roll.npc))

    def _throw(self, prepared: Prepared, source: Source) -> Thrown:
        settled = prepared.setup.settled
        # If no die were asked for or shown, that would give away an immunity.
        must_seem_usual = settled == IMMUNE and not prepared.roll.npc and owner_is_blind(self.challenge)
        if settled and not must_seem_usual and self.challenge.secrecy is not Secrecy.DIE_ONLY:
            return Thrown()
        return throw_dice(prepared.setup, source)

    def _throw_shared(self, cup: DiceSource) -> None:
        challenge, damage = self.challenge, self.trial.damage_dice()
        source = cup.source(channel_roles(challenge.secrecy, all(roll.npc for roll in challenge.rolls)))
        if self.target and not challenge.target:
            amended = challenge.amended_target
            challenge.target = value_of(self.target if amended is None else Term("", amended), Purpose.TARGET, source)
        if damage and not challenge.damage:
            challenge.damage = value_of(Term.read("", damage), Purpose.DAMAGE, source)

    def _spend(self, prepared: Prepared) -> None:
        roll, stat = prepared.roll, prepared.setup.spends
        if not stat or roll.character_id is None:
            return
        if self.challenge.secrecy is Secrecy.SECRET:
            raise UserError(f"Nobody can spend {stat} on a save that they don't know about. Leave that out.")
        if not prepared.setup.settled or owner_is_blind(self.challenge):
            earning.adjust(self.session, roll, self.ruleset.name, stat, -1)
            roll.spent = stat

    def _judge(self, prepared: Prepared, dice: Thrown, ruling: str | None) -> None:
        roll, challenge = prepared.roll, self.challenge
        result, earned = judge(prepared.trial, prepared.saver, prepared.setup, dice, challenge.target, challenge.damage)
        if roll.result:
            roll.earlier += (roll.result,)
        roll.result = replace(result, ruling=ruling) if ruling else result
        roll.missed = self._missed(prepared, result) if roll.effects else None
        if earned or roll.earned:
            earning.settle(self.session, challenge, roll, earned)

    def _missed(self, prepared: Prepared, actual: Result) -> HiddenOutcome | None:
        """Whether hidden effects that didn't count would have changed the outcome."""
        roll = prepared.roll
        everything = standing(roll.effects)
        if everything == prepared.saver.effects or roll.forfeit is not None:
            return None
        try:
            shadow = self.prepare_with(roll, everything)
        except UserError:
            return None
        dice = self._throw(shadow, reusing(actual.throws, DiceSource(self.session).source(frozenset())))
        result, _ = judge(shadow.trial, shadow.saver, shadow.setup, dice, self.challenge.target, self.challenge.damage)
        if (result.grade, result.damage, result.notes) == (actual.grade, actual.damage, actual.notes):
            return None
        return HiddenOutcome(_responsible(prepared, shadow), result)


def _responsible(actual: Prepared, shadow: Prepared) -> tuple[Effect, ...]:
    """The uncounted effects that bear on a roll, so that revealing them reveals nothing else."""
    counted, everything = actual.saver.effects, shadow.saver.effects
    applying = [effect for effect in shadow.saver.effects_on(shadow.trial.tags()) if effect.bonus or effect.immune]
    displaced = {effect.slot for effect in counted if effect not in everything}
    worn = {fold(term.name) for term in actual.setup.modifiers}
    uncounted = [effect for effect in actual.roll.effects if effect.hidden and effect not in counted]
    bearing = [e for e in uncounted if e in applying or e.slot in displaced or e.disables in worn]
    return tuple(bearing or uncounted)


def owner_is_blind(challenge: RollSet) -> bool:
    return not owner_sees_outcome(challenge.secrecy)
