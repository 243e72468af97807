"""Percentile saves: roll a d100 at or under the save number."""

import re
from fractions import Fraction
from typing import Annotated, Literal

from bot.dice import parse
from bot.errors import UserError
from bot.options import Option
from bot.rules.check import FAILURE, SUCCESS, Check, Grade, Term
from bot.rules.effects import ROUND, Effect
from bot.rules.roll_type import NOTHING_FOLLOWS, ON_SUCCESS, Consequences, Save, Setup, Verdict
from bot.rules.roller import Roller
from bot.rulesets.percentile.tables import AUTOMATIC_FAILURE, base_save, critical_limit, grievous_limit
from bot.text import fold, whole_number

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
_SHARES_IN_WORDS = {"full": 100, "half": 50, "quarter": 25, "none": 0}
_EARNED = {CRITICAL: 10, GRIEVOUS: 25}
_SINGLE_TARGET = "@single target"

RESISTING = Effect(
    "Actively resisting",
    note=(
        "+20 on Normal, Magic and Mental saves against single-target effects. The price: no actions this "
        "round; DEF 0, apart from gear that protects without being wielded; melee attacks hit automatically, "
        "and roll at +20 for a critical or grievous hit; ranged attacks are at +20."
    ),
    bonus="20",
    against=_SINGLE_TARGET,
    slot="resisting",
    seconds=ROUND,
    after_encounter=0,
)


class SavingThrow(Check, frozen=True):
    roll_under = True
    total_tells_target = True

    def grade(self, reading: int, lead: int) -> Grade:
        if reading >= AUTOMATIC_FAILURE or reading > lead:
            return FAILURE
        if reading <= grievous_limit(lead):
            return GRIEVOUS
        if reading <= critical_limit(lead):
            return CRITICAL
        return PLUS if reading <= lead // 2 else MINUS


class Disbelief(SavingThrow, frozen=True):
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
    area: Annotated[bool, Option("An area effect, which active resisting doesn't help against")] = False
    levels: Annotated[
        str | None, Option("Graded: the effect on a Minus, Plus and Critical: 50%, slowed, 10%", longest=200)
    ] = None
    on_success: Annotated[Literal["half", "negates", "graded"] | None, ON_SUCCESS] = None

    def validate(self) -> None:
        if self.chance is None:
            self.exactly_one("kind", "chance")
        if self._mode() != "graded":
            self.refuse("levels", because="it is for a graded save")
        elif self.kind == "disbelieve":
            raise UserError("Disbelieve has no levels of success, so it can't be graded. Use half or negates.")
        self._levels()

    def subject(self) -> str:
        return "Disbelieve" if self.kind == "disbelieve" else f"{self.kind or ''} save".strip().capitalize()

    def keywords(self) -> list[str | None]:
        resistible = self.kind in ("normal", "magic", "mental") and not self.area
        return [self.kind, self._spell_tag(), _SINGLE_TARGET if resistible else None]

    def prepare(self, roller: Roller) -> Setup:
        check = _DISBELIEF if self.kind == "disbelieve" else _SAVING_THROW
        if self.chance is not None:
            return Setup(check, (Term("chance", self.chance),))
        return Setup(check, sheet_terms(roller, self.kind) if self.kind and self.uses_sheet(roller) else ())

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        if not grade.success:
            return Fraction(1)
        if self._mode() == "graded" and grade in GRADED:
            given, _ = self._levels().get(grade, (None, ""))
            return Fraction(roller.house_number(GRADED[grade]) if given is None else given, 100)
        return Fraction(_HALVED[grade] if self._mode() == "half" else 0, 100)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        grade = verdict.grade
        if not grade.success:
            roll, save = verdict.total or 0, verdict.target or 0
            automatic = self.kind != "disbelieve" and AUTOMATIC_FAILURE <= roll <= save
            return Consequences(details=("Natural 96+: that always fails.",) if automatic else ())
        notes = ["Still sees the illusion, but knows it for one."] if self.kind == "disbelieve" else []
        if text := self._levels().get(grade, (None, ""))[1]:
            notes.append(text)
        elif not self.damage and self._mode() != "negates":
            share = self.share(grade, roller)
            notes.append(f"{share * 100}% effect." if share else "No effect.")
        if self._mode() == "negates" and grade in _EARNED:
            return self._earn(grade)
        return Consequences(tuple(notes)) if notes else NOTHING_FOLLOWS

    def _earn(self, grade: Grade) -> Consequences:
        bonus, tag = _EARNED[grade], self._spell_tag()
        if not tag:
            return Consequences((f"Earns +{bonus} against the same spell. Give “against” to have it tracked.",))
        note = f"+{bonus} against {self.against} until the encounter ends."
        name = f"{grade.name.split()[0]} save"
        effect = Effect(name, note, str(bonus), against=tag, slot=tag, rank=bonus, after_encounter=0)
        return Consequences((note,), effects=(effect,))

    def _spell_tag(self) -> str | None:
        return f"@spell {fold(self.against)}" if self.against else None

    def _mode(self) -> str:
        halves = self.damage and self.kind != "disbelieve"
        return self.on_success or ("graded" if self.levels else "half" if halves else "negates")

    def _levels(self) -> dict[Grade, tuple[int | None, str]]:
        """For each grade that `levels` covers: the percentage that it starts with, and the spell's own words."""
        if not self.levels:
            return {}
        separators = ("[;|]", ",", r"(?<=[\d%]) ?/ ?| / ", r"(?<=[\d%]) (?=\d)")
        separator = next((each for each in separators if re.search(each, self.levels)), ";")
        parts = [part.strip() for part in re.split(separator, self.levels.rstrip(",;| "))]
        if len(parts) > len(GRADED):
            raise UserError("“levels” takes up to three, for Minus, Plus and Critical: 50%; slowed; 10%.")
        levels = {}
        for grade, part in zip(GRADED, parts, strict=False):
            figure = re.match(r"([-+\d.]+) ?(?:%|$)(.*)", part)
            share = whole_number(figure[1]) if figure else _SHARES_IN_WORDS.get(fold(part))
            if figure and not (share is not None and 0 <= share <= 100):
                raise UserError("A percentage in “levels” is a whole number from 0 to 100.")
            levels[grade] = (share, "" if figure and not figure[2] else part)
        return levels
