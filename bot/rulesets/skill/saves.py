"""Skill saves: 2d8 + an attribute + a skill, with cover, schools and the edge of an area."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Literal

from msgspec.structs import replace

from bot.errors import UserError
from bot.options import Lookup, Option
from bot.rules.check import Check, Grade, Purpose, Term, Throw, Thrower, sum_text
from bot.rules.damage import DamageRules, defences_of
from bot.rules.notation.damage import parse_damage
from bot.rules.notation.damage_types import known_type, read_type, type_named_by, type_text
from bot.rules.roll_type import ON_SUCCESS, TARGET_BOUNDS, Save
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import Stats
from bot.rulesets.skill.heroism import HERO_POINT, with_hero_point
from bot.rulesets.skill.levels import (
    ARMOURED,
    ATTRIBUTES,
    BASE_DIFFICULTY,
    CONTROL_BANDS,
    DAMAGE_TAKEN,
    EDGE_ESCAPE,
    KINDS,
    SHEET,
    SKILL_CHECK,
    TWO_D8,
    SkillCheck,
    band,
    entry_name,
    level_modifier,
    sheet_terms,
    skill_on,
)
from bot.text import fold, guess_or_choices, signed, without_save

ESCAPED = Grade("Escaped", True, exceptional=True)
NO_SAVE = Grade("No save", False)
CONTROL = ("Weakened: a hold becomes a slow.", "Loses initiative, and no more.", "No effect.")
COVERS = {
    "Buckler: 10%": 10,
    "Bush or concealment: 20%": 20,
    "Small rocks: 30%": 30,
    "Medium shield: 40%": 40,
    "Solid wall or parapet: 50%": 50,
    "Large shield: 60%": 60,
    "Castellations: 80%": 80,
    "Arrow slit: over 90%": 95,
}
SPELL_LEVEL = Option("The spell's level: the difficulty is 10 more", (0, 99))
SCHOOL = Option("The spell's school: levels in it are added", lookup=Lookup.SHEET_ENTRIES, longest=30)
KIND = Option("A kind of save, or sheet entries: strength + swim", examples=list(KINDS))
_DOUBLED = ("fire", "cold")
_MOST_ENTRIES = 4
_USED_FOR = {
    "horror": "/skill horror",
    **dict.fromkeys(("fire", "ice", "cold", "electricity", "poison", "paralysis"), "physical"),
    **dict.fromkeys(("charm", "fear"), "mind"),
    **dict.fromkeys(("illusion", "stealth"), "sensory"),
}
_STANDARD = {stat.name for stat in SHEET.stats}


def cover_bonus(percent: int, prepared: bool) -> int:
    full = 10 if percent > 90 else percent // 10
    return full if prepared else full // 2


def vulnerabilities(stats: Stats) -> tuple[str, ...]:
    return () if stats.get(ARMOURED, True) else _DOUBLED


class EdgeCheck(SkillCheck, frozen=True):
    """A movement save to leap clear comes first, and its level helps the save proper."""

    leap: tuple[Term, ...]
    difficulty: int
    escape_on: int

    total_tells_target = True
    holds_modifiers = True
    early_grade = ESCAPED

    def throw(self, thrower: Thrower) -> int | None:
        dice = thrower(Term("", TWO_D8), Purpose.PRELUDE)
        if dice >= self.escape_on:
            return None
        total = dice + sum(thrower(term, Purpose.PRELUDE_MODIFIER) for term in self.leap)
        return thrower(Term("", TWO_D8), Purpose.MAIN) + self._help(total)

    def explain(self, throws: Sequence[Throw], reading: int | None) -> tuple[str, str]:
        if reading is None:
            return f"Edge: {throws[0].shown}, a critical leap clear of the area", ""
        *leap, main = throws
        total = sum(throw.total for throw in leap)
        helped = self._help(total)
        line = f"Edge: {sum_text(leap)} = {total} vs {self.difficulty}, for {signed(helped)}"
        return line, f"{main.shown} + edge {helped}"

    def aimed_at(self, target: int) -> Check:
        return replace(self, difficulty=target)

    def _help(self, total: int) -> int:
        return max(0, level_modifier(total - self.difficulty))


class SkillSave(Save, frozen=True, kw_only=True):
    kind: Annotated[str | None, KIND] = None
    difficulty: Annotated[int | None, Option("The total to meet", TARGET_BOUNDS)] = None
    spell_level: Annotated[int | None, SPELL_LEVEL] = None
    school: Annotated[str | None, SCHOOL] = None
    cover: Annotated[int | None, Option("Cover, in percent", (0, 100), examples=COVERS)] = None
    prepared: Annotated[bool, Option("Saw it coming and ducked: cover counts in full")] = False
    edge: Annotated[bool, Option("At the area's edge: try to leap clear first")] = False
    hero_point: Annotated[bool | None, HERO_POINT] = None
    element: Annotated[
        str | None,
        Option("The type of damage: fire and cold double on the unarmoured", examples=("fire", "cold", "electricity")),
    ] = None
    response_spell: Annotated[bool, Option("A response spell halves the damage")] = False
    no_save: Annotated[bool, Option("Only mages of the school get a save")] = False
    item: Annotated[str | None, Option("A held or worn item, which saves on its bearer's mind")] = None
    on_success: Annotated[Literal["reduces", "control", "negates"] | None, ON_SUCCESS] = None

    kinds = tuple(KINDS)
    personal = ("cover", "prepared", "edge", "hero_point", "response_spell")
    not_repeated = (*personal, "no_save")

    def validate(self) -> None:
        self.exactly_one("difficulty", "spell_level")
        if re.search(r"(?i)[,+/]| or ", entry_name(self.school or "")):
            raise UserError("“school” is one school: the spell's own.")
        if self.item and self._kind() != "mind":
            raise UserError("An item saves on its bearer's mind. Leave out “kind”.")
        if self.item:
            self.refuse("inflicts", because="an item takes no conditions")
        element = self.usual_damage_type()
        if self.element and self.damage and element not in self._damage_types():
            raise UserError(f"The damage has another type than {element}. Leave out “element”, or the damage's type.")
        if not self._depends_on_position():
            self.refuse("cover", "edge", because=f"a {self._kind()} save gets no help from where you stand")
        if self.cover is None:
            self.refuse("prepared", because="there is no “cover” to duck behind")
        if not self.damage:
            self.refuse("response_spell", because="there is no “damage” to halve")
        if self.on_success == "control":
            self.refuse("damage", because="mind control deals none")

    def check_rollers(self, rollers: Iterable[Roller]) -> None:
        """A skill that someone lacks counts 0, but one that everyone lacks is a slip."""
        name, *others = self._entries() or ("",)
        sheets = [each.stats for each in rollers]
        summed = (name, *others) if others else ()
        for added in (each for each in summed if each not in _STANDARD and not any(skill_on(s, each) for s in sheets)):
            _refuse_slip(added, sheets)
        if name and not others and name not in _STANDARD and not any(skill_on(each, name) for each in sheets):
            hint = f" For that, use {_USED_FOR[name]}." if name in _USED_FOR else guess_or_choices(name, KINDS)
            raise UserError(f"“{self.kind}” is neither a kind of save nor on the sheet of anyone who saves.{hint}")

    def remarks(self) -> list[str]:
        if len(named := self._entries() or ()) == 1 and _USED_FOR.get(named[0]) in KINDS:
            return [f"That adds the sheet's {named[0]} alone. For a save against it, use {_USED_FOR[named[0]]}."]
        if self.damage and "" in self._damage_types() and (element := type_named_by(self.school or "")):
            return [f"A school gives damage no type. If it is {element}, amend it to say so."]
        if self.element and not self.damage:
            return [f"There is no “damage”, so “element” only brings in effects against {self.usual_damage_type()}."]
        return []

    def circumstances(self) -> list[str]:
        facts = (
            self.school and f"School: {self.school}",
            self.no_save and "Only its mages get a save",
            self.cover and f"Cover {self.cover}%{', prepared' * self.prepared}",
            self.edge and "At the edge",
            self.response_spell and "Response spell",
            self.hero_point is False and "No hero points",
        )
        return [fact for fact in facts if isinstance(fact, str) and fact]

    def subject(self) -> str:
        name = f"{self._kind()} save".strip().capitalize()
        return f"{name} for {self.item}" if self.item else name

    def keywords(self) -> list[str | None]:
        short = (name[:3] for name in self._entries() if name in ATTRIBUTES)
        return [self._kind(), *self._entries(), *short, self.school, self.element]

    def usual_damage_type(self) -> str | None:
        if not self.element:
            return super().usual_damage_type()
        if len({known_type(word) for word in re.findall(r"\w+", self.element)} - {None, "magic"}) > 1:
            raise UserError("“element” is one type. For several, write them in “damage”: 2d6 fire + 1d6 cold.")
        return type_named_by(self.element) or read_type(self.element, allow_new=True)

    def options_for_damage(self, damage: str) -> Stats:
        types = [part.type for part in parse_damage(damage)]
        has_another_type = self.element and all(types) and self.usual_damage_type() not in types
        return {"damage": damage, "element": type_text(types[0])} if has_another_type else {"damage": damage}

    def harms_roller(self) -> bool:
        return not self.item

    def target(self, source: Roller | None) -> Term:
        return Term("", self._difficulty())

    def prepare(self, roller: Roller) -> Setup:
        entries = self._entries()
        terms = sheet_terms(roller, *entries) if entries and self.uses_sheet(roller) else ()
        school = sheet_terms(roller, self.school) if self.school else ()
        school = tuple(term for term in school if term.amount)
        is_mage = any(isinstance(term.amount, int) and term.amount > 0 for term in school)
        terms += tuple(term for term in school if term not in terms)
        if self.cover and self._depends_on_position():
            name = "cover" if self.prepared else "unprepared cover"
            terms += (Term(name, cover_bonus(self.cover, self.prepared)),)
        automatic = NO_SAVE if self.no_save and not is_mage else None
        check = self._edge_check(roller) if self.edge and self._depends_on_position() else SKILL_CHECK
        extras = ("response spell",) * self.response_spell
        if self.damage and self._armour_matters():
            extras += ("no armour" if vulnerabilities(roller.stats) else "armour",)
        return with_hero_point(Setup(check, terms, automatic=automatic, extras=extras), roller, self.hero_point)

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        return self._share_by_level(grade, roller) / (1 + self.response_spell)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        notes, details = [], []
        grade = verdict.grade
        if self.on_success == "control":
            level = len(CONTROL) - 1 if grade == ESCAPED else band(verdict.margin, CONTROL_BANDS, roller)
            notes.append(CONTROL[level] if grade.success else "Full effect.")
        elif self.on_success == "reduces" and not self.damage:
            notes.append(f"{self._share_by_level(grade, roller) * 100}% effect.")
        if self._armour_matters() and (self.damage or not self.inflicts):  # A repeat deals no damage.
            details.append(self._armour_detail(roller))
        if self.school and not skill_on(roller.stats, entry_name(self.school)):
            details.append(f"No levels in {self.school}.")
        elif self.school and entry_name(self.school) in self._entries():
            details.append(f"{self.school.capitalize()} counts once, as the save's own skill.")
        if self.edge and grade == NO_SAVE:
            details.append("No save, so no leap from the edge.")
        if self.item and self.damage:
            details.append("The item takes the damage, and not its bearer.")
        if self.response_spell:
            details.append("A response spell halves the damage.")
        if self.prepared and self.cover:
            details.append("Ducking takes a spot roll, and 5 seconds of action or initiative.")
        headline = notes[0].split(":")[0].split(",")[0].rstrip(".").lower() if notes else ""
        return Consequences(tuple(notes), tuple(details), headline=headline)

    def _depends_on_position(self) -> bool:
        """Cover and an area's edge are no help to the mind or the senses, whichever skill goes with them."""
        attributes = set(self._entries()).intersection(ATTRIBUTES)
        return not (attributes and attributes <= {"mind", "perception"})

    def _damage_types(self) -> set[str]:
        return {part.type for part in self.damage_parts()} or {self.usual_damage_type() or ""}

    def _armour_matters(self) -> bool:
        return not self.item and not self._damage_types().isdisjoint(_DOUBLED)

    def _armour_detail(self, roller: Roller) -> str:
        if vulnerabilities(roller.stats):
            return "Unarmoured: double damage."
        types = self._damage_types().intersection(_DOUBLED)
        doubled = any(defences_of(roller, self.tags(), name, DamageRules()).doubles for name in types)
        return "Armoured, but vulnerable." if doubled else "Armoured: not doubled."

    def _share_by_level(self, grade: Grade, roller: Roller) -> Fraction:
        if grade in DAMAGE_TAKEN and self.on_success in (None, "reduces"):
            return Fraction(roller.house_number(DAMAGE_TAKEN[grade]), 100)
        return Fraction(not grade.success)

    def _difficulty(self) -> int:
        return BASE_DIFFICULTY + self.spell_level if self.spell_level is not None else self.difficulty or 0

    def _edge_check(self, roller: Roller) -> EdgeCheck:
        leap = sheet_terms(roller, *KINDS["movement"]) if self.uses_sheet(roller) else ()
        as_movement = replace(self, kind="movement", school=None)
        leap += tuple(term for extra in roller.extras(as_movement.tags()) for term in extra.terms())
        return EdgeCheck(TWO_D8, leap, self._difficulty(), roller.house_number(EDGE_ESCAPE))

    def _kind(self) -> str:
        """Entries that add up to one of the four kinds are that kind."""
        entries = self._entries()
        return next((kind for kind, pair in KINDS.items() if set(pair) == set(entries)), " + ".join(entries))

    def _entries(self) -> tuple[str, ...]:
        return _entries_in(self.kind or ("mind" if self.item else ""))


def _refuse_slip(added: str, sheets: list[Stats]) -> None:
    """For a skill that nobody has. In `dodge - 2` and `dodge DC 15`, more than a name has been typed."""
    first, *rest = re.split(r"[ -]", added)
    if re.search(r"\d", added) or (rest and (first in _STANDARD or any(skill_on(each, first) for each in sheets))):
        raise UserError(
            f"Nobody who saves has “{added}”. Give only names in “kind”, and a number as “bonus” or “difficulty”. "
            "If it is a skill of that name, set it to 0 on a sheet."
        )
    if guess := SHEET.misspelling_of(added):
        raise UserError(f"Nobody who saves has {added}. Did you mean {guess}?")


@lru_cache(maxsize=256)
def _entries_in(kind: str) -> tuple[str, ...]:
    if not kind or (named := without_save(fold(kind))) in KINDS:
        return KINDS[named] if kind else ()
    written = [without_save(name.strip()) for name in fold(kind).split("+")]
    if numbers := [name for name in written if name.isdecimal()]:
        raise UserError(f"“kind” adds up what is on the sheet. Give {numbers[0]} as “bonus”.")
    # `mind` is both a kind and an attribute, and in a sum it is the attribute.
    spelt_out = (each for name in written for each in ((name,) if name in ATTRIBUTES else KINDS.get(name, (name,))))
    names = tuple(map(entry_name, spelt_out))
    if not all(names) or not len(set(names)) == len(names) <= _MOST_ENTRIES:
        raise UserError(f"“kind” adds up to {_MOST_ENTRIES} different attributes and skills: strength + swim.")
    # The chapter's “dodge save” adds dexterity too.
    return next((pair for pair in KINDS.values() if names == pair[1:]), names)
