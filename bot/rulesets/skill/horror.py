"""Horror saves, and the saves that get over shock and rage."""

from typing import Annotated, Self

from msgspec.structs import replace

from bot.errors import UserError
from bot.options import Lookup, Option
from bot.rules.check import Term
from bot.rules.effects import Effect
from bot.rules.roll_type import TARGET_BOUNDS, Memory, RollType
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import Stats
from bot.rulesets.skill.heroism import HERO_POINT, with_hero_point
from bot.rulesets.skill.levels import HORROR_BANDS, KINDS, SKILL_CHECK, band, level_modifier, sheet_terms
from bot.rulesets.skill.reactions import BAR_SECONDS, BARRED, Fright, escalate, grip_effect, next_save, reaction_effects
from bot.text import fold, signed

_LAST_FAILURE = "Last failure"


class _MindSave(RollType, frozen=True, kw_only=True):
    def keywords(self) -> list[str | None]:
        return ["horror", "fear", *KINDS["mind"]]

    def usual_damage_type(self) -> None:
        return None

    def mind(self, roller: Roller) -> tuple[Term, ...]:
        return sheet_terms(roller, *KINDS["mind"]) if self.uses_sheet(roller) else ()


class Horror(_MindSave, frozen=True, kw_only=True):
    scene: Annotated[str, Option("The sight, which is remembered by this name", lookup=Lookup.TOPICS)]
    difficulty: Annotated[int | None, Option("Needed the first time", TARGET_BOUNDS)] = None
    threatening: Annotated[bool | None, Option("The scene can do harm")] = None
    hero_point: Annotated[bool | None, HERO_POINT] = None
    # The difficulty, if a player set it. An immunity then holds only at that difficulty.
    players_difficulty: int | None = None

    personal = ("hero_point",)
    turning_advice = "To turn earlier reactions and open calls too, use /skill fear's escalate."

    def validate(self) -> None:
        if self.difficulty is None:
            raise UserError(f"Give a “difficulty” for {self.scene}. It is remembered for next time.")

    def subject(self) -> str:
        return "Horror save"

    def label(self) -> str:
        return self.scene

    def topic(self) -> str:
        return self.scene

    def turned(self, effect: Effect) -> tuple[Effect, ...] | None:
        return escalate(effect, self.scene)

    def recall(self, earlier: Memory[Self] | None, by_gm: bool) -> Stats:
        """What was left out is as it was last time. Once a GM has set the scene, a player can't change it."""
        if earlier is None:
            return {} if by_gm or self.difficulty is None else {"players_difficulty": self.difficulty}
        last = earlier.roll_type
        remembered = (last.difficulty or 0) if earlier.amended_target is None else earlier.amended_target
        binding = earlier.by_gm and not by_gm
        difficulty = remembered if binding or self.difficulty is None else self.difficulty
        threatening = last.threatening if binding or self.threatening is None else self.threatening
        recalled: Stats = {"difficulty": difficulty, "threatening": bool(threatening)}
        if last.players_difficulty is not None and (difficulty == last.difficulty or not (by_gm or binding)):
            recalled["players_difficulty"] = difficulty
        return recalled

    def scopes(self) -> list[str | None]:
        return [self._scope(), self._any_difficulty()]

    def target(self, source: Roller | None) -> Term:
        return Term("", self.difficulty or 0)

    def prepare(self, roller: Roller) -> Setup:
        return with_hero_point(Setup(SKILL_CHECK, self.mind(roller)), roller, self.hero_point)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        scope, shared = self._scope(), self._any_difficulty()
        spent = tuple(each.ending() for each in roller.effects if each.scope == shared and each.key != scope)
        if verdict.grade.success:
            only = "" if self.players_difficulty is None else f" at difficulty {self.players_difficulty}"
            # It is the stronger, so that after a late ruling it outlasts the failures that came since.
            hardened = Effect("Hardened", scope, 1, f"Immune to {self.scene}{only}.", immune=True, scope=scope)
            return Consequences((f"Never needs to save against this scene again{only}.",), effects=(hardened, *spent))
        row, carried = band(-verdict.margin, HORROR_BANDS, roller), level_modifier(verdict.margin)
        fright = Fright("reaction", self.scene, row, bool(self.threatening), self._difficulty(verdict, roller))
        next_time = f"{signed(carried)} on the next save against {self.scene}."
        # Those who didn't see the margin know only the first of these, which the second replaces for the rest.
        unseen = Effect(
            _LAST_FAILURE,
            scope,
            note=f"A hidden penalty on the next save against {self.scene}.",
            scope=scope if self.players_difficulty is None else shared,
        )
        grips = (each for each in roller.effects if each.key == fright.key("grip") and not roller.is_hidden(each))
        freed = [f"This takes the place of {each.name}." for each in grips if not fright.reaction.grip]
        return Consequences(
            (f"{fright.reaction.name}: {fright.reaction.text}", BARRED),
            (next_time, *freed),
            (
                *reaction_effects(fright),
                *spent,
                unseen,
                replace(unseen, note=next_time, bonus=str(carried), tells_margin=True),
            ),
            fright.reaction.name,
        )

    def _difficulty(self, verdict: Verdict, roller: Roller) -> int:
        """The scene's own, without a carried modifier that was counted on its side."""
        unseen = (effect for effect in roller.effects_on(self.tags()) if effect.key in roller.unseen_keys)
        return (verdict.target or 0) + sum(int(effect.bonus or 0) for effect in unseen)

    def _any_difficulty(self) -> str:
        """For a failure at a player's own difficulty, which carries to their next save whatever its difficulty."""
        return f"any scene {fold(self.scene)}"

    def _scope(self) -> str:
        at = "" if self.players_difficulty is None else f" at {self.players_difficulty}"
        return f"scene {fold(self.scene)}{at}"


class Recovery(_MindSave, frozen=True, kw_only=True):
    """The save that shock or rage allows, against the difficulty that caused it."""

    scene: str | None = None

    carries_on = True

    def subject(self) -> str:
        return "Save to recover"

    def label(self) -> str | None:
        return self.scene

    def continues(self, roller: Roller) -> Effect | None:
        for effect in roller.effects:
            fright = effect.state_as(Fright)
            if fright and fright.part == "grip" and fold(self.scene or fright.scene) == fold(fright.scene):
                return effect
        return None

    def parts(self, roller: Roller) -> list[str]:
        self._fright(roller)  # Refusing here leaves out those of a group who have nothing to recover from.
        return [""]

    def prepare(self, roller: Roller) -> Setup:
        fright = self._fright(roller)
        penalty = min(0, fright.failures - 2) if fright.is_rage else 0
        terms = (*self.mind(roller), *([Term("rage", penalty)] if penalty else []))
        return Setup(SKILL_CHECK, terms, Term("", fright.difficulty))

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        if verdict.grade.success:
            return self._recover(roller)
        fright = self._fright(roller)
        fright = replace(fright, failures=fright.failures + 1)
        return Consequences((next_save(fright),), effects=(grip_effect(fright),))

    def when_immune(self, roller: Roller) -> Consequences:
        return self._recover(roller)

    def _recover(self, roller: Roller) -> Consequences:
        """The shock or rage ends, and leaves only the bar on hero points."""
        fright = self._fright(roller)
        key, state = fright.key("reaction"), replace(fright, part="bar").stored()
        bar = Effect("Shaken", key, note=f"{fright.scene}: no hero points.", state=state)
        reaction = next((effect for effect in roller.effects if effect.key == key), None)
        if reaction and reaction.after_encounter is not None:
            bar = replace(bar, after_encounter=BAR_SECONDS)
        elif fright.is_rage:  # The rulebook counts its ten minutes from the calming down.
            bar = replace(bar, seconds=BAR_SECONDS)
        else:
            bar = replace(bar, ends_at=reaction.ends_at) if reaction else bar.ending()
        over = f"No longer {(fright.reaction.grip or '').lower()}"
        others = ((each, each.state_as(Fright)) for each in roller.effects if not roller.is_hidden(each))
        still = [
            f"Still {each.name.lower()} by {other.scene}."
            for each, other in others
            if other and other.part == "grip" and other.scene != fright.scene
        ]
        over += f" by {fright.scene}" * bool(still)
        return Consequences(
            (f"{over}.", *still[:2]), effects=(Effect("", fright.key("grip")), bar), headline="recovers"
        )

    def _fright(self, roller: Roller) -> Fright:
        if (grip := self.continues(roller)) and (fright := grip.state_as(Fright)):
            return fright
        there = f" at {self.scene}" if self.scene else ""
        raise UserError(f"{roller.name} shows no shock or rage{there} to recover from. See /effect list.")
