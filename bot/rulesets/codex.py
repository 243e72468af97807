"""Codex: d20 + an ability modifier, against 8 + level + the source's modifier."""

import re
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import parse
from bot.errors import MissingStatsError, UserError
from bot.options import Lookup, Option
from bot.rules.abilities import ABILITIES, modifier
from bot.rules.check import Check, Grade, Term
from bot.rules.matching import names_of, wards_off
from bot.rules.notation.damage_types import known_type
from bot.rules.notation.durations import parse_duration
from bot.rules.notation.inflicts import Inflicts, parse_inflicts
from bot.rules.roll_type import TARGET_BOUNDS, SimpleSave, quoted
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, Ruleset, Section, Shorthand
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import SheetLayout, Stat, Stats
from bot.text import fold, guess_or_choices, listing, signed, without_save

D20 = Check(parse("d20"))
NO_SAVE = Grade("No save", None)
BASE_DC = 8
LEVELS = range(1, 11)
CASTING_STAT = "casting stat"
SHEET = SheetLayout(
    (
        *(Stat(ability, 1, 20, aliases=(ability[:3],), is_score=True) for ability in ABILITIES),
        Stat(
            CASTING_STAT,
            default="Intelligence",
            choices=ABILITIES,
            aliases=("casting", "casting ability", "spellcasting ability", "spellcasting stat"),
        ),
    ),
    example="STR 18, DEX 12, CON 14, INT 16, hp 24",
)


class Mechanic(Struct, frozen=True):
    ability: str | None = None  # What resists it. With none, there is no save.
    element: str | None = None
    damage_type: str | None = None
    synonyms: tuple[str, ...] = ()

    @property
    def other_names(self) -> tuple[str, ...]:
        return tuple(name for name in (self.element, self.damage_type, *self.synonyms) if name)


HELPFUL = "Helpful"
MECHANICS = {
    "Burn": Mechanic("Constitution", "Ignis", "fire"),
    "Freeze": Mechanic("Strength", "Glacies", "cold"),
    "Paralyze": Mechanic("Constitution", "Fulgur", "lightning", ("paralyse", "paralysis", "paralyzed", "paralysed")),
    "Sludge": Mechanic("Strength", "Terra", synonyms=("sludged",)),
    "Poisoned": Mechanic("Constitution", damage_type="poison"),
    "Diseased": Mechanic("Constitution", synonyms=("disease",)),
    "Wet": Mechanic(element="Aqua"),
    "Corrode": Mechanic(synonyms=("corroded", "corroding", "corrosion")),
    "Broken": Mechanic(),
    HELPFUL: Mechanic(synonyms=("augment", "blessing", "help")),
}
_LISTED = {name: f"{name} ({each.element})" if each.element else name for name, each in MECHANICS.items()}
_MECHANIC_NAMES = {
    fold(spelling): name for name, each in MECHANICS.items() for spelling in (name, _LISTED[name], *each.other_names)
}
_BY_ELEMENT = {fold(each.element): name for name, each in MECHANICS.items() if each.element}
_ONLY_DETAILS = re.compile(r"(?i)[-+−\d](?!.*persistent)|d\d|(?:save ends|for|until)\b")  # As in `2 rounds`.
_ENCOUNTER = parse_duration("encounter")


def casting_modifier(caster: Roller) -> int:
    ((_, score),) = caster.need(str(caster.stats[CASTING_STAT]))
    return modifier(score)


def martial_modifier(fighter: Roller) -> int:
    return max(modifier(score) for _, score in fighter.need("Strength", "Dexterity"))


class CodexSave(SimpleSave, frozen=True, kw_only=True):
    mechanic: Annotated[str | None, Option("What is inflicted: Burn", examples=list(_LISTED.values()))] = None
    ability: Annotated[str | None, Option("Or the ability to save with", examples=ABILITIES)] = None
    dc: Annotated[int | None, Option("The number to meet", TARGET_BOUNDS)] = None
    level: Annotated[int | None, Option("Or the spell's or skill's level", (LEVELS[0], LEVELS[-1]))] = None
    source: Annotated[str | None, Option("With level: who uses it", lookup=Lookup.SOURCES, longest=200)] = None
    source_modifier: Annotated[int | None, Option("With level: their modifier", (-5, 5))] = None
    via: Annotated[Literal["spell", "skill"] | None, Option("With level: a spell unless you say")] = None

    source_option = "source"

    def validate(self) -> None:
        self.at_most_one("dc", "level")
        if self.level is None:
            self.refuse("source", "source_modifier", "via", because="without “level” there is no formula")
        else:
            self.exactly_one("source", "source_modifier")
        if self.needs_dice():
            self.exactly_one("dc", "level")
        if self.mechanic and self.ability and self._named_ability() != self._ability():
            raise UserError(f"{self._mechanic()} isn't resisted with that. Leave out “ability”.")
        self._ability()

    def remarks(self) -> list[str]:
        if not self.needs_dice() and (unused := self.given("dc", "level", "bonus", "on_success")):
            return [f"{self._mechanic()} allows no save, so {quoted(unused)} made no difference."]
        if self.via and self.source_modifier is not None:
            return ["“source_modifier” gives the modifier outright, so “via” made no difference."]
        return []

    def subject(self) -> str:
        return f"{ability} save" if (ability := self._ability()) else "Save"

    def label(self) -> str | None:
        mechanic = self._mechanic()
        return f"{self.against} ({mechanic})" if self.against and mechanic else self.against or mechanic

    def keywords(self) -> list[str | None]:
        mechanic, ability = self._mechanic(), self._ability()
        other_names = MECHANICS[mechanic].other_names if mechanic else ()
        return [self.against, mechanic, *other_names, ability, ability and ability[:3]]

    def usual_damage_type(self) -> str | None:
        mechanic = self._mechanic()
        return (MECHANICS[mechanic].damage_type if mechanic else None) or super().usual_damage_type()

    def conditions(self) -> tuple[Inflicts, ...]:
        """A mechanic is a condition until the encounter ends, unless `inflicts` names it and says otherwise."""
        mechanic, inflicted = self._mechanic(), self.inflicted()
        if mechanic in (None, HELPFUL) or self.inflicts_nothing():
            return super().conditions()
        if inflicted and self._inflicts_its_mechanic():
            return (replace(inflicted, duration=inflicted.duration or (None if inflicted.save_ends else _ENCOUNTER)),)
        return (Inflicts(mechanic, _ENCOUNTER), *super().conditions())

    def inflicted(self) -> Inflicts | None:
        """A condition has its mechanic's name if it is this save's own, or is called by its element."""
        own = self._mechanic()
        if own and _ONLY_DETAILS.match(self.inflicts or ""):
            return parse_inflicts(f"{own}, {self.inflicts}")
        if not (typed := super().inflicted()):
            return None
        named = (
            own if own and _mechanic_named(each) == own else _BY_ELEMENT.get(fold(each), each) for each in typed.names
        )
        name, *others = dict.fromkeys(named)
        return replace(typed, name=name, others=tuple(others))

    def wants_source(self) -> bool:
        return self.level is not None and not self.given("source", "source_modifier")

    def target(self, source: Roller | None) -> Term | None:
        if not self.needs_dice():
            return None
        if self.level is None:
            return Term("DC", self.dc or 0)
        from_sheet = martial_modifier if self.via == "skill" else casting_modifier
        return Term("DC", BASE_DC + self.level + (from_sheet(source) if source else self.source_modifier or 0))

    def prepare(self, roller: Roller) -> Setup:
        if not self.needs_dice():
            return Setup(D20, automatic=NO_SAVE)
        ability = self._ability()
        if not ability or not self.uses_sheet(roller):
            return Setup(D20)
        ((name, score),) = roller.need(ability)
        return Setup(D20, (Term(name, modifier(score)),))

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        mechanic = self._mechanic()
        if not mechanic or verdict.grade.success or self._inflicts_its_mechanic() or self.inflicts_nothing():
            return super().conclude(verdict, roller)
        if any(wards_off(effect, mechanic) for effect in roller.effects):
            return Consequences()
        return Consequences(("It takes effect." if mechanic == HELPFUL else f"{mechanic} takes effect.",))

    def needs_dice(self) -> bool:
        return not self.mechanic or self._ability() is not None

    def _inflicts_its_mechanic(self) -> bool:
        inflicted = self.inflicted()
        names = (name for each in inflicted.names for name in names_of(each)) if inflicted else ()
        return bool(self.mechanic) and self._mechanic() in map(_mechanic_named, names)

    def _mechanic(self) -> str | None:
        if not self.mechanic:
            return None
        if name := _mechanic_named(self.mechanic):
            return name
        hint = " Give it as “ability”." if _ability_named(self.mechanic) else guess_or_choices(self.mechanic, MECHANICS)
        raise UserError(f"“{self.mechanic}” isn't a mechanic.{hint}")

    def _ability(self) -> str | None:
        return MECHANICS[self._mechanic() or ""].ability if self.mechanic else self._named_ability()

    def _named_ability(self) -> str | None:
        if not self.ability:
            return None
        if name := _ability_named(self.ability):
            return name
        hint = " Give it as “mechanic”." if _mechanic_named(self.ability) else guess_or_choices(self.ability, ABILITIES)
        raise UserError(f"“{self.ability}” isn't an ability.{hint}")


@lru_cache(maxsize=256)
def _mechanic_named(text: str) -> str | None:
    """A mechanic answers to its type of damage too, so `fire` is Burn."""
    return _MECHANIC_NAMES.get(fold(text)) or _MECHANIC_NAMES.get(known_type(text) or "")


@lru_cache(maxsize=256)
def _ability_named(text: str) -> str | None:
    stat = SHEET.known(without_save(fold(text)))
    return stat.name if stat and stat.name in ABILITIES else None


def _what(text: str) -> Stats:
    if ability := _ability_named(text):
        return {"ability": ability}
    if mechanic := _mechanic_named(without_save(fold(text))):
        return {"mechanic": mechanic}
    raise UserError(f"“{text}” isn't a mechanic or an ability.{guess_or_choices(text, [*MECHANICS, *ABILITIES])}")


def _derive(roller: Roller) -> list[Section]:
    scores = [(name, int(roller.stats[name])) for name in ABILITIES if name in roller.stats]
    saves = ", ".join(f"{name} {signed(modifier(score))}" for name, score in scores)
    sections = [Section("Saves", saves)] if saves else []
    columns = {}
    for heading, name, work_out in (("Spell", "Casting", casting_modifier), ("Skill", "Martial", martial_modifier)):
        try:
            columns[heading] = work_out(roller)
            sections.append(Section(f"{name} modifier", signed(columns[heading])))
        except MissingStatsError as error:
            sections.append(Section(f"{name} modifier", f"Needs {listing(error.stats)}."))
    if columns:
        rows = [[level, *(BASE_DC + level + value for value in columns.values())] for level in LEVELS]
        sections.append(Section("Save DCs", rows=[["Level", *columns], *rows]))
    return sections


def _reference(house: Stats) -> list[Section]:
    scores = [[f"{max(1, low)}–{low + 1}" if low else 1, signed(modifier(low))] for low in range(0, 20, 2)]
    return [
        Section(
            "The save",
            "Roll a d20 and add the ability's modifier. Meet a DC of 8 + level + the source's modifier: "
            "the casting stat's for a spell, or the better of Strength and Dexterity for a skill.",
        ),
        Section(
            "Mechanics",
            rows=[["Mechanic", "Save"], *([_LISTED[name], MECHANICS[name].ability or "none"] for name in MECHANICS)],
        ),
        Section("Modifiers", rows=[["Score", "Modifier"], *scores, [20, signed(modifier(20))]]),
    ]


CODEX = Ruleset(
    name="codex",
    description="Codex saves: d20 + an ability against a DC",
    roll_types={SAVE: CodexSave},
    sheet=SHEET,
    derive=_derive,
    reference=_reference,
    example="mechanic:Burn bonus:2 level:3 source_modifier:3",
    shorthand=Shorthand(("mechanic", "ability"), "dc", "what:Burn target:14", (*_LISTED.values(), *ABILITIES), _what),
)
