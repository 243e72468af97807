"""Casting a spell, whose margin can sharpen its save or its damage."""

from fractions import Fraction
from typing import Annotated, Literal

from bot.errors import UserError
from bot.options import Lookup, Option
from bot.rules.check import Term, Throw, sum_text
from bot.rules.notation.damage import scaled, with_type
from bot.rules.notation.damage_types import type_named_by
from bot.rules.notation.inflicts import Inflicts, parse_inflicts
from bot.rules.resolution import Result
from bot.rules.roll_type import Condition, Damage, RollType
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import Stats
from bot.rulesets.skill.levels import (
    BASE_DIFFICULTY,
    CASTING_FAILS,
    SKILL_CHECK,
    entry_name,
    level_modifier,
    sheet_terms,
)
from bot.rulesets.skill.reactions import Fright
from bot.rulesets.skill.saves import SCHOOL, SPELL_LEVEL


class Cast(RollType, frozen=True, kw_only=True):
    spell_level: Annotated[int, SPELL_LEVEL]
    school: Annotated[str | None, SCHOOL] = None
    damage: Damage = None
    boost: Annotated[Literal["save", "damage"] | None, Option("What the casting's margin changes")] = None
    spell: Annotated[str | None, Option("Its name: Fireball", lookup=Lookup.LABELS)] = None
    inflicts: Condition = None

    is_save = False
    deals_damage = True

    def validate(self) -> None:
        entry_name(self.school or "")
        if self.boost == "damage" and not self.damage:
            raise UserError("There is no damage to boost. Give “damage”, or boost the save.")

    def subject(self) -> str:
        return f"Casting {self.spell}" if self.spell else "Casting"

    def keywords(self) -> list[str | None]:
        return ["cast", "casting"]

    def usual_damage_type(self) -> str | None:
        return type_named_by(self.spell) if self.spell else None

    def inflicted(self) -> Inflicts | None:
        return parse_inflicts(self.inflicts) if self.inflicts else None

    def damage_text(self) -> str | None:
        return self.damage

    def damage_tells_margin(self) -> bool:
        return self.boost == "damage"

    def target(self, source: Roller | None) -> Term:
        return Term("", BASE_DIFFICULTY + self.spell_level)

    def prepare(self, roller: Roller) -> Setup:
        names = ["intelligence", *([self.school] if self.school else [])]
        terms = sheet_terms(roller, *names) if self.uses_sheet(roller) else ()
        # A horror reaction hampers all actions, and not only saves.
        fear = [
            Term(e.name, int(e.bonus), roller.is_hidden(e)) for e in roller.effects if e.bonus and e.state_as(Fright)
        ]
        return Setup(SKILL_CHECK, (*terms, *fear))

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        margin = verdict.margin
        if _fizzles(margin, roller.house):
            return Consequences(("The spell does nothing.",), share=Fraction(0))
        parts = f"10 + level {self.spell_level}"
        if self.boost == "save":
            parts = sum_text([Throw("casting", level_modifier(margin))], parts)
        return Consequences(
            () if margin >= 0 else (f"It still goes off{', weakened' if self.boost else ''}.",),
            (
                f"The save is at difficulty {self.save_difficulty(margin)} ({parts}).",
                *["With no “boost”, the margin changes nothing."] * bool(margin and not self.boost),
                *[f"It inflicts {self.inflicts}."] * bool(self.inflicts),
            ),
            share=Fraction(self.damage_tenths(margin), 10),
        )

    def save_difficulty(self, margin: int) -> int:
        return BASE_DIFFICULTY + self.spell_level + (level_modifier(margin) if self.boost == "save" else 0)

    def damage_tenths(self, margin: int) -> int:
        return max(0, 10 + margin) if self.boost == "damage" else 10


def save_against(cast: RollType, result: Result, damage: tuple[Throw, ...], house: Stats) -> Stats:
    """The options of the save that a casting forces."""
    assert isinstance(cast, Cast)
    margin = (result.total or 0) - (result.target.total if result.target else 0)
    margin = max(0, margin) if result.grade and result.grade.success else margin  # It may have been ruled a success.
    if _fizzles(margin, house):
        raise UserError("That spell did nothing, so there is no save to call for.")
    rolled = " + ".join(with_type(str(max(0, part.total)), part.name) for part in damage)
    tenths = cast.damage_tenths(margin)
    options = {
        "difficulty": cast.save_difficulty(margin),
        "school": cast.school,
        "against": cast.spell,
        "inflicts": cast.inflicts,
        # Left as a fraction, so that it is rounded once, after the save.
        "damage": (rolled if tenths == 10 else scaled(rolled, tenths, 10)) if damage else None,
    }
    return {name: value for name, value in options.items() if value is not None}


def _fizzles(margin: int, house: Stats) -> bool:
    return -margin >= int(house[CASTING_FAILS])
