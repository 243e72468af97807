"""Percentile saves: roll a d100 at or under the save number."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import takewhile
from typing import Annotated, Literal

from msgspec.structs import replace

from bot.dice import parse
from bot.errors import UserError
from bot.options import Option
from bot.rules.check import FAILURE, SUCCESS, Check, Grade, Term
from bot.rules.effects import Effect
from bot.rules.matching import Tags
from bot.rules.roll_type import ON_SUCCESS, Doubt, Save
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rulesets.percentile.levels import Level, read_levels
from bot.rulesets.percentile.tables import AUTOMATIC_FAILURE, base_save, critical_limit, grievous_limit
from bot.text import fold, listing

Kind = Literal["normal", "magic", "mental", "luck", "disbelieve"]
KINDS = {"normal": ("CON",), "magic": ("MA",), "mental": ("WP",), "luck": ("Luck",), "disbelieve": ("MA", "PER")}

MINUS = Grade("Success Minus", True)
PLUS = Grade("Success Plus", True)
CRITICAL = Grade("Critical Success", True, exceptional=True)
GRIEVOUS = Grade("Grievous Success", True, exceptional=True)
GRADED = {MINUS: "graded minus", PLUS: "graded plus", CRITICAL: "graded critical"}
DISBELIEVE_PER_LEVEL = "disbelieve per level"
_PER_LEVEL = 2
_HALVED = {SUCCESS: 50, MINUS: 50, PLUS: 50, CRITICAL: 25, GRIEVOUS: 0}
_EARNED = {CRITICAL: 10, GRIEVOUS: 25}
_EARNED_NAMES = {CRITICAL: "Critical save", GRIEVOUS: "Grievous save"}
_SINGLE_TARGET = "single target"

RESISTING = Effect(
    "Actively resisting",
    note=(
        "+20 on Normal, Magic and Mental saves against single-target effects. The price: no actions this "
        "round; DEF 0, apart from gear that protects without being wielded; melee attacks hit automatically, "
        "and roll at +20 for a critical or grievous hit; ranged attacks are at +20."
    ),
    bonus="20",
    key="resisting",
    scope=_SINGLE_TARGET,
    rounds=1,
    after_encounter=0,
)


class SavingThrow(Check, frozen=True):
    roll_under = True
    total_tells_target = True
    lowest_success = MINUS

    def grade(self, reading: int, lead: int) -> Grade:
        if reading >= AUTOMATIC_FAILURE or reading > lead:
            return FAILURE
        if reading <= grievous_limit(lead):
            return GRIEVOUS
        if reading <= critical_limit(lead):
            return CRITICAL
        return PLUS if reading <= lead // 2 else MINUS


class Disbelief(SavingThrow, frozen=True):
    lowest_success = SUCCESS

    def grade(self, reading: int, lead: int) -> Grade:
        return SUCCESS if reading <= lead else FAILURE


_SAVING_THROW, _DISBELIEF = SavingThrow(parse("d100")), Disbelief(parse("d100"))


def sheet_terms(roller: Roller, kind: str) -> tuple[Term, ...]:
    *stats, (_, level) = roller.need(*KINDS[kind], "level")
    average = sum(value for _, value in stats) // len(stats)
    per_level = roller.house_number(DISBELIEVE_PER_LEVEL) if kind == "disbelieve" else _PER_LEVEL
    talent = int(roller.stats[f"{kind} talent"])
    return (
        Term(f"{'/'.join(KINDS[kind])} base", base_save(average)),
        Term("level bonus", per_level * level),
        *([Term("talent", talent)] if talent else []),
        # Gear for every save doesn't reach Disbelieve, which isn't one.
        *roller.gear_terms("kind", kind, or_any=kind != "disbelieve"),
    )


class PercentileSave(Save, frozen=True, kw_only=True):
    kind: Annotated[Kind | None, Option("Which save on the sheet")] = None
    chance: Annotated[int | None, Option("A save number to use in place of the sheet's", (0, 999))] = None
    area: Annotated[bool | None, Option("An area effect, which active resisting doesn't help against")] = None
    levels: Annotated[
        str | None, Option("Graded: the effect on a Minus, Plus and Critical: 50%, slowed, 10%", longest=200)
    ] = None
    on_success: Annotated[Literal["half", "negates", "graded"] | None, ON_SUCCESS] = None

    kinds = tuple(KINDS)

    def validate(self) -> None:
        if self.chance is None:
            self.exactly_one("kind", "chance")
        if self._mode() != "graded":
            self.refuse("levels", because="it is for a graded save")
        elif self.kind == "disbelieve":
            raise UserError("Disbelieve has no levels of success, so it can't be graded. Use half or negates.")
        for level in self._levels().values():
            if self.damage and level.is_unclear:
                raise UserError(f"Is “{level.words}” a share of the damage? Put any share first: 50% and slowed.")
            if self.damage and level.share is None and level.speaks_of_damage:
                raise UserError(f"In “levels”, give “{level.words}” as a share of the damage, such as 25% or 1/4.")

    def remarks(self) -> list[str]:
        if self.area and self.kind in ("luck", "disbelieve"):
            return [f"Actively resisting never helps {self.kind.title()}, so “area” made no difference."]
        return []

    def doubt(self, rollers: Sequence[Roller]) -> Doubt | None:
        """The chapter's +20 is for effects with one target, so a save for several may well be an area's."""
        resisting = [each.name for each in rollers if any(effect.scope == _SINGLE_TARGET for effect in each.effects)]
        if len(rollers) < 2 or not resisting or self.area is not None or self.kind in ("luck", "disbelieve"):
            return None
        question = f"Actively resisting: {listing(list(dict.fromkeys(resisting)), most=6)}. Is this an area effect?"
        return Doubt(question, {"Yes, so no +20": {"area": True}, "No, it targets each": {"area": False}})

    def circumstances(self) -> list[str]:
        return ["An area effect"] if self.area else []

    def subject(self) -> str:
        return "Disbelieve" if self.kind == "disbelieve" else f"{self.kind or ''} save".strip().capitalize()

    def keywords(self) -> list[str | None]:
        return [self.kind, *KINDS.get(self.kind or "", ())]

    def scopes(self) -> list[str | None]:
        resistible = self.kind != "luck" and not self.area
        as_typed = self.against and f"spell {fold(self.against)}"  # Bonuses from format 1 are marked so.
        return [self._spell_scope(), as_typed, _SINGLE_TARGET if resistible else None]

    def tags(self) -> Tags:
        """Disbelieve isn't a saving throw, so only effects that name it, or illusions, count."""
        names = frozenset({"disbelieve", "illusion", "illusions"})
        return Tags(names, is_save=False) if self.kind == "disbelieve" else super().tags()

    def prepare(self, roller: Roller) -> Setup:
        check = _DISBELIEF if self.kind == "disbelieve" else _SAVING_THROW
        if self.chance is not None:
            return Setup(check, (Term("chance", self.chance),))
        return Setup(check, sheet_terms(roller, self.kind) if self.kind and self.uses_sheet(roller) else ())

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        if not grade.success:
            return Fraction(1)
        if self._mode() == "graded" and grade in GRADED:
            levels = self._levels()
            if (given := levels.get(grade, Level()).share) is not None:
                return given
            # The house's share stands in, but a better success never takes more than the spell gives a lesser one.
            lesser = (levels.get(each, Level()).share for each in takewhile(lambda each: each != grade, GRADED))
            return min([Fraction(roller.house_number(GRADED[grade]), 100), *(e for e in lesser if e is not None)])
        return Fraction(_HALVED[grade] if self._mode() == "half" else 0, 100)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        grade = verdict.grade
        if not grade.success:
            roll, save = verdict.reading or 0, verdict.target or 0
            automatic = self.kind != "disbelieve" and AUTOMATIC_FAILURE <= roll <= save
            return Consequences(details=("Natural 96+: that always fails.",) if automatic else ())
        notes = ["Still sees the illusion, but knows it for one."] if self.kind == "disbelieve" else []
        if text := self._levels().get(grade, Level()).words:
            notes.append(text)
        elif not self.damage and self._mode() != "negates":
            share = self.share(grade, roller)
            notes.append(f"{float(share) * 100:.3g}% effect." if share else "No effect.")
        if self._mode() == "negates" and grade in _EARNED:
            return self._earn(grade, roller)
        headline = "" if self.kind == "disbelieve" else notes[-1].rstrip(".") if notes else ""
        return Consequences(tuple(notes), headline=headline)

    def _earn(self, grade: Grade, roller: Roller) -> Consequences:
        bonus, scope = _EARNED[grade], self._spell_scope()
        if not scope:
            return Consequences((f"Earns +{bonus} against the same spell. Give “against” to have it tracked.",))
        spell = self.against or "that spell"
        note = f"+{bonus} against {spell} until the encounter ends."
        lasting = Effect(_EARNED_NAMES[grade], scope, bonus, note, str(bonus), scope=scope, after_encounter=0)
        earned = (replace(lasting, tells_preset=not self.against),)
        higher = next((effect for effect in roller.effects if effect.key == scope and effect.strength > bonus), None)
        if higher is None:
            return Consequences((note,), effects=earned, headline=f"earns +{bonus}")
        stands = (f"The earlier +{higher.strength} against {spell} stands; they don't add up.",)
        if roller.is_hidden(higher):
            return Consequences((note,), stands, earned, f"earns +{bonus}")
        return Consequences(stands, effects=earned)

    def _spell_scope(self) -> str | None:
        spell = fold(self.danger() or "").replace("-", " ").rstrip("!.")
        return f"spell {spell.removeprefix('the ').removesuffix(' spell')}" if spell else None

    def _mode(self) -> str:
        halves = self.damage and self.kind != "disbelieve"
        return self.on_success or ("graded" if self.levels else "half" if halves else "negates")

    def _levels(self) -> dict[Grade, Level]:
        return dict(zip(GRADED, read_levels(self.levels), strict=False)) if self.levels else {}
