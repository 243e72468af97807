"""A d20 save. Its name says which game's rules apply."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Annotated

from msgspec.structs import replace

from bot.errors import NoCharacterError, UserError
from bot.options import Option
from bot.rules.abilities import ABILITIES, modifier
from bot.rules.check import Check, Grade, Term
from bot.rules.damage import Share
from bot.rules.effects import Effect
from bot.rules.matching import Tags, entries
from bot.rules.named_saves import damage_type_of
from bot.rules.notation.inflicts import DELAY_ADVICE
from bot.rules.roll_type import TARGET_BOUNDS, Doubt, SimpleSave
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import entry_key
from bot.rulesets.d20 import dying
from bot.rulesets.d20.checks import CRITICAL_FAILURE, CRITICAL_SUCCESS, DEATH_SAVE, DEGREES, HIGHEST, LOWEST, PLAIN
from bot.rulesets.d20.dying import DEATH_SAVE_DC, DYING
from bot.rulesets.d20.sheet import OLD_SCHOOL_SAVES, PATHFINDER_SAVES, PROFICIENCY, PROFICIENT, SHEET, save_entry
from bot.text import closest, fold, listing, normal

KINDS = (*ABILITIES, DYING, *PATHFINDER_SAVES, *OLD_SCHOOL_SAVES)
_FAMILIES = (
    {DYING: "dying"} | dict.fromkeys(PATHFINDER_SAVES, "Pathfinder") | dict.fromkeys(OLD_SCHOOL_SAVES, "old school")
)
_OTHER_WORDS_FOR_DEAD = frozenset({"death", "instant death", "die", "dies", "killed", "slain"})
_TURNS = re.compile(r"(?i)(?:\d|\bone|\ba) ?turns?\b")
_KIND_NAMES = {entry_key(DYING): DYING} | {key: stat.name for key, stat in SHEET.by_key.items() if stat.name in KINDS}
_AROUND_A_KIND = re.compile(
    r"^(?:basic )?(?:(?:save|saving throw) )?(?:(?:vs\.?|versus|against) )?| (?:save|saving throw)$"
)


def ability_terms(roller: Roller, ability: str) -> tuple[Term, ...]:
    """The save as the sheet lists it, or else the ability's modifier and any proficiency."""
    if save_entry(ability) in roller.stats:
        return roller.terms(save_entry(ability))
    proficient = ability in str(roller.stats.get(PROFICIENT, ""))
    (_, score), *bonus = roller.need(ability, *([PROFICIENCY] if proficient else []))
    return (Term(ability, modifier(score)), *(Term(name, value) for name, value in bonus))


class D20Save(SimpleSave, frozen=True, kw_only=True):
    kind: Annotated[str | None, Option("Such as DEX, Dying, Reflex or Breath", examples=KINDS)] = None
    dc: Annotated[int | None, Option("The number to meet", TARGET_BOUNDS)] = None

    has_advantage = True

    def validate(self) -> None:
        kind, inflicted = self._kind(), self.inflicted()
        if inflicted and inflicted.duration and fold(dying.DEAD) in map(fold, inflicted.names):
            raise UserError(f"Death has no duration. {DELAY_ADVICE}")
        if inflicted and not _OTHER_WORDS_FOR_DEAD.isdisjoint(map(fold, inflicted.names)):
            raise UserError(f"For a failure to kill, call the condition {dying.DEAD}.")
        if kind not in (None, *OLD_SCHOOL_SAVES) and _TURNS.search(self.inflicts or ""):
            raise UserError("A turn could be a round or, as in old-school games, 10 minutes. Write rounds or minutes.")
        if kind == DYING:
            self.refuse("damage", "inflicts", "on_success", because="a death save has rules of its own")
            if self.dc not in (None, DEATH_SAVE_DC):
                self.refuse("dc", because=f"a death save is always against {DEATH_SAVE_DC}")
        elif kind in OLD_SCHOOL_SAVES:
            self.refuse("dc", because=f"the sheet gives the number needed.{_dying_hint(kind)}".rstrip("."))
        else:
            self.exactly_one("dc")

    def doubt(self, rollers: Sequence[Roller]) -> Doubt | None:
        """Both old-school games and fifth edition have a “death save”."""
        death = OLD_SCHOOL_SAVES[0]
        is_plain = (
            self._kind() == death and "death" in entry_key(self.kind or "") and not self.given("damage", "inflicts")
        )
        if not is_plain or any(death in each.stats for each in rollers):
            return None
        return Doubt("Which death save?", {"Fifth edition's": {"kind": DYING}, "Old school's": {}})

    def family(self) -> str:
        return _FAMILIES.get(self._kind() or "", "")

    def subject(self) -> str:
        kind = self._kind()
        return "Death save" if kind == DYING else f"{kind} save" if kind else "Save"

    def usual_damage_type(self) -> str | None:
        return super().usual_damage_type() or damage_type_of(self.kind)

    def keywords(self) -> list[str | None]:
        kind = self._kind()
        if kind in OLD_SCHOOL_SAVES:  # Poison uses the Death save, but not every Death save is against poison.
            typed = re.split(r"/| or ", _AROUND_A_KIND.sub("", entry_key(self.kind or "")))
            return [kind, *typed, "magic" if kind in ("Wands", "Spells") else None]
        stat = SHEET.known(kind) if kind else None
        return [kind, *(stat.aliases if stat else ())]

    def tags(self) -> Tags:
        """An immunity to death is no help against poison, which only shares its save, nor against dying."""
        tags, kind = super().tags(), self._kind()
        is_stone = kind == "Paralysis" and not tags.words.isdisjoint(("petrification", "polymorph"))
        is_not_death = kind == DYING or (kind == "Death" and "death" not in entry_key(self.kind or ""))
        return (
            replace(tags, riders=tags.riders | {"paralysis" if is_stone else "death"})
            if is_stone or is_not_death
            else tags
        )

    def state_called(self, condition: str, roller: Roller) -> Effect | None:
        return dying.inflicted(condition, roller)

    def sits_out(self, roller: Roller, hit_points: Callable[[], int | None]) -> bool:
        fate = dying.fate_of(roller)
        return fate == dying.DEAD or (self._kind() == DYING and bool(hit_points() or fate != DYING))

    def comes_too_late(self, roller: Roller) -> bool:
        return self._kind() == DYING and dying.fate_of(roller) == dying.DEAD

    def tells_of_effects(self) -> bool:
        return self._kind() == DYING

    def target(self, source: Roller | None) -> Term | None:
        dc = DEATH_SAVE_DC if self._kind() == DYING else self.dc
        return None if dc is None else Term("DC", dc)

    def prepare(self, roller: Roller) -> Setup:
        kind = self._kind()
        if kind is None or kind == DYING:
            return Setup(DEATH_SAVE if kind else PLAIN)
        if kind in OLD_SCHOOL_SAVES:
            return Setup(PLAIN, target=self._number_needed(kind, roller))
        if kind in PATHFINDER_SAVES:
            return Setup(DEGREES, roller.terms(kind) if self.uses_sheet(roller) else ())
        return Setup(PLAIN, ability_terms(roller, kind) if self.uses_sheet(roller) else ())

    def share(self, grade: Grade, roller: Roller) -> Fraction:
        critical = {CRITICAL_SUCCESS: Fraction(0), CRITICAL_FAILURE: Fraction(2)}
        if grade in critical:
            return critical[grade]
        is_basic = not self.on_success and fold(self.kind or "").startswith("basic ")  # Whatever the house's rule is.
        return Fraction(1, 2) if is_basic and grade.success else super().share(grade, roller)

    def full_share(self, grade: Grade, check: Check, roller: Roller) -> Share:
        share = super().full_share(grade, check, roller)
        if self._kind() not in PATHFINDER_SAVES:
            return share
        with_evasion = None if share.with_evasion is None else Fraction(not grade.success)
        return Share(share.usual, with_evasion, keeps_a_point=True)

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        kind = self._kind()
        if kind == DYING:
            return dying.count(verdict, roller)
        follows = Consequences() if verdict.grade == CRITICAL_SUCCESS else super().conclude(verdict, roller)
        if kind not in PATHFINDER_SAVES or verdict.reading not in (LOWEST, HIGHEST):
            return follows
        # Said even where there is no step left to take, since leaving it out would hint at a hidden DC.
        step = f"Natural {verdict.reading}: one step {'better' if verdict.reading == HIGHEST else 'worse'}."
        return replace(follows, about_the_dice=(step,))

    def _number_needed(self, kind: str, roller: Roller) -> Term:
        if roller.character_id is None:
            raise NoCharacterError(
                f"A {kind} save reads its number from a sheet, so it needs a character.{_dying_hint(kind)}"
            )
        if kind not in roller.stats:
            raise roller.lacking((kind,), _dying_hint(kind))
        return roller.terms(kind)[0]

    def _kind(self) -> str | None:
        return _kind_named(self.kind) if self.kind else None


@lru_cache(maxsize=256)
def _kind_named(text: str) -> str:
    name = _AROUND_A_KIND.sub("", entry_key(normal(text)))
    if name in _KIND_NAMES:
        return _KIND_NAMES[name]
    if len(listed := entries(name)) > 1 and all(each in _KIND_NAMES for each in listed):
        hint = f"For each saver's better one, write {' or '.join(_KIND_NAMES[each] for each in listed)}."
    elif re.search(r"\b(?:dis)?adv", name):
        hint = "Give only its name here, and adv or dis as “bonus”."
    elif name == "concentration":
        hint = "That is a Constitution save."
    elif re.search(r"\d", name):
        option = "bonus" if re.search(r"[+-] ?\d", text) else "dc"
        hint = f"Give only its name here, and the number as “{option}”."
    elif guess := closest(name, _KIND_NAMES, cutoff=0.7):
        hint = f"Did you mean {_KIND_NAMES[guess]}?"
    else:
        hint = f"A spell's name goes in “against”. Choose {listing(KINDS, 'or')}."
    raise UserError(f"“{text}” isn't a save that I know. {hint}")


def _dying_hint(kind: str) -> str:
    return f" For fifth edition's death save, use {DYING}." if kind == OLD_SCHOOL_SAVES[0] else ""
