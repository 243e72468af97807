"""Horror saves, the eight reactions, and getting over them."""

from typing import Annotated, Self

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.options import Lookup, Option
from bot.rules.check import Term
from bot.rules.effects import MINUTE, MONTH, Effect
from bot.rules.roll_type import TARGET_BOUNDS, Consequences, RollType, Setup, Verdict
from bot.rules.roller import Roller
from bot.rules.sheet import Stats
from bot.rulesets.skill.heroism import BARS_HERO_POINTS, HERO_POINT, with_hero_point
from bot.rulesets.skill.levels import HORROR_BANDS, KINDS, SKILL_CHECK, band, level_modifier, sheet_terms
from bot.text import fold, signed


class Reaction(Struct, frozen=True):
    name: str
    text: str
    penalty: str | None = None
    grip: str | None = None  # A state that lasts until it is saved against.
    aftermath: str | None = None  # What lingers for a month.


_REVULSION = "Revolted by any reminder of the scene"
STUNNED, RAGING = "Stunned", "Raging"
THREATENING = (
    Reaction("Stymied", "Shaking: −2 to all actions.", penalty="-2"),
    Reaction("Aversion", "−4 to all actions, and keeps 30 ft away; −6 when cornered.", penalty="-4"),
    Reaction("Mental shock", "Stunned. A mind save every 3 rounds; hourly once three fail.", grip=STUNNED),
    Reaction(
        "Obsession",
        "Flees at any risk. Then a month of revulsion and half recovery.",
        aftermath=f"{_REVULSION}; regains half the usual stamina and power.",
    ),
)
CALM = (
    Reaction("Disgust", "Has to look away."),
    Reaction(
        "Senseless rage",
        "Attacks the scene twice as often. Once it is destroyed, a save each round at −2, −1, then 0.",
        grip=RAGING,
    ),
    Reaction("Nausea", "Shakes and is sick. Can't look, nor stay in an enclosed space."),
    Reaction(
        "Repulsion",
        "Nausea, and runs at 4× speed for 2 rounds or until exhausted. Then a month of revulsion.",
        aftermath=f"{_REVULSION}.",
    ),
)
_BARRED = "No hero points until 10 minutes after the encounter."
_SHOCK_SAVES = 3


def _reaction_effects(scene: str, row: int, threatening: bool, difficulty: int) -> list[Effect]:
    reaction, key = (THREATENING if threatening else CALM)[row], fold(scene)
    data: Stats = {"scene": scene, "row": row, "threatening": threatening, "difficulty": difficulty}
    barring = data | {BARS_HERO_POINTS: True}
    note = f"{scene}: {reaction.text} {_BARRED}"
    effects = [
        Effect(
            reaction.name,
            note,
            reaction.penalty,
            slot=f"reaction {key}",
            rank=row,
            data=barring,
            after_encounter=10 * MINUTE,
        )
    ]
    if reaction.grip:
        note = f"{scene}: until a save with /skill fear recover."
        effects.append(Effect(reaction.grip, note, slot=f"grip {key}", data=barring | {"failures": 0}))
    if reaction.aftermath:
        note = f"{scene}: {reaction.aftermath}"
        effects.append(Effect("Revulsion", note, slot=f"aftermath {key}", data=data, seconds=MONTH))
    return effects


def escalate(effect: Effect) -> list[Effect] | None:
    """What an effect becomes when its scene turns threatening; None if that doesn't change it."""
    if effect.data.get("threatening", True):
        return None
    if not (effect.slot or "").startswith("reaction"):
        return []
    data = effect.data
    return _reaction_effects(str(data["scene"]), int(data["row"]), True, int(data["difficulty"]))


def remove_fear(effect: Effect) -> list[Effect] | None:
    return [] if "row" in effect.data else None


class _MindSave(RollType, frozen=True, kw_only=True):
    def keywords(self) -> list[str | None]:
        return ["horror", "fear", *KINDS["mind"]]

    def mind(self, roller: Roller) -> tuple[Term, ...]:
        return sheet_terms(roller, *KINDS["mind"]) if self.uses_sheet(roller) else ()


class Horror(_MindSave, frozen=True, kw_only=True):
    scene: Annotated[str, Option("The sight, which is remembered by this name", lookup=Lookup.TOPICS)]
    difficulty: Annotated[int | None, Option("Needed the first time", TARGET_BOUNDS)] = None
    threatening: Annotated[bool | None, Option("The scene can do harm")] = None
    hero_point: Annotated[bool | None, HERO_POINT] = None

    personal = ("hero_point",)

    def validate(self) -> None:
        if self.difficulty is None:
            raise UserError(f"Give a “difficulty” for {self.scene}. It is remembered for next time.")

    def subject(self) -> str:
        return "Horror save"

    def label(self) -> str:
        return self.scene

    def topic(self) -> str:
        return self.scene

    def recall(self, earlier: Self, target: int | None) -> Self:
        remembered = earlier.difficulty if target is None else target
        return replace(
            self,
            difficulty=remembered if self.difficulty is None else self.difficulty,
            threatening=earlier.threatening if self.threatening is None else self.threatening,
        )

    def keywords(self) -> list[str | None]:
        return [*super().keywords(), self._tag()]

    def target(self, source: Roller | None) -> Term:
        return Term("", self.difficulty or 0)

    def prepare(self, roller: Roller) -> Setup:
        return with_hero_point(Setup(SKILL_CHECK, self.mind(roller)), roller, self.hero_point)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        tag = self._tag()
        if verdict.grade.success:
            hardened = Effect("Hardened", f"Immune to {self.scene}.", immune=True, against=tag, slot=tag)
            return Consequences(("Never needs to save against this scene again.",), effects=(hardened,))
        row, carried = band(-verdict.margin, HORROR_BANDS, roller), level_modifier(verdict.margin)
        reaction = (THREATENING if self.threatening else CALM)[row]
        next_time = f"{signed(carried)} on the next save against {self.scene}."
        return Consequences(
            (f"{reaction.name}: {reaction.text}", _BARRED),
            (next_time,),
            (
                *_reaction_effects(self.scene, row, bool(self.threatening), verdict.target or 0),
                Effect("Last failure", next_time, str(carried), against=tag, slot=tag, tells_margin=True),
            ),
        )

    def _tag(self) -> str:
        return f"@scene {fold(self.scene)}"


class Recovery(_MindSave, frozen=True, kw_only=True):
    """The save that shock or rage allows, against the difficulty that caused it."""

    def subject(self) -> str:
        return "Save to recover"

    def continues(self, roller: Roller) -> Effect | None:
        return next((effect for effect in roller.effects if "failures" in effect.data), None)

    def parts(self, roller: Roller) -> list[str]:
        self._grip(roller)  # Refusing here leaves out those of a group who have nothing to recover from.
        return [""]

    def prepare(self, roller: Roller) -> Setup:
        grip = self._grip(roller)
        penalty = min(0, int(grip.data["failures"]) - 2) if grip.name == RAGING else 0
        terms = (*self.mind(roller), *([Term("rage", penalty)] if penalty else []))
        return Setup(SKILL_CHECK, terms, Term("", int(grip.data["difficulty"])))

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        grip = self._grip(roller)
        state = grip.name.lower()
        if verdict.grade.success:
            return Consequences((f"No longer {state}.",), effects=(Effect("", slot=grip.slot, root=grip.root),))
        failures = int(grip.data["failures"]) + 1
        if grip.name == RAGING:
            note = "Still raging. Save again next round."
        elif failures < _SHOCK_SAVES:
            note = "Still stunned. Save again in 3 rounds."
        else:
            note = "In deep shock. Save again in an hour."
        data = grip.data | {"failures": failures}
        return Consequences((note,), effects=(Effect(grip.name, note, slot=grip.slot, data=data, root=grip.root),))

    def _grip(self, roller: Roller) -> Effect:
        if grip := self.continues(roller):
            return grip
        raise UserError(f"{roller.name} shows no shock or rage to recover from. See /effect list.")
