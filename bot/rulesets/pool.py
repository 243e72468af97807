"""Dice pool: d20 + a Rating + equipped gear, against a Difficulty or an attack."""

import re
from collections.abc import Collection
from typing import Annotated, Self

from msgspec.structs import replace

from bot.dice import MAX_LENGTH, parse
from bot.errors import UserError
from bot.options import Lookup, Option
from bot.rules.check import Check, Term
from bot.rules.named_saves import check_name, damage_type_of, entry_for, subject_of
from bot.rules.roll_type import TARGET_BOUNDS, SimpleSave
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, GearOptions, Ruleset, Section, Shorthand
from bot.rules.setup import Setup
from bot.rules.sheets.layout import HP, SheetLayout, Stat
from bot.text import fold, signed

D20 = Check(parse("d20"))
SHEET = SheetLayout(others=Stat("Rating"), example="Reflex 13, Grit 8, hp 24", padding=re.compile(r"(?i) rating$"))
_A_RATING = "a Rating. Name one such as Reflex"
_NOT_ONE_RATING = re.compile(r"[,;]| (?:or|and) ", re.IGNORECASE)


class PoolSave(SimpleSave, frozen=True, kw_only=True):
    rating: Annotated[str | None, Option("The Rating to add: Reflex", lookup=Lookup.SHEET_ENTRIES)] = None
    difficulty: Annotated[int | None, Option("The total to meet", TARGET_BOUNDS)] = None
    attack: Annotated[str | None, Option("Dice that set the Difficulty: d20+9", longest=MAX_LENGTH)] = None

    def validate(self) -> None:
        self.exactly_one("difficulty", "attack")
        if self.attack:
            parse(self.attack)
        if self.attack and re.fullmatch(r"\+ ?\d+", self.attack):
            raise UserError(f"Did you mean d20{self.attack}? For a fixed number, give “difficulty”.")
        check_name(self.rating, SHEET, _A_RATING)

    def subject(self) -> str:
        return subject_of(self.rating)

    def usual_damage_type(self) -> str | None:
        return super().usual_damage_type() or damage_type_of(self.rating)

    def keywords(self) -> list[str | None]:
        return [self.rating]

    def target(self, source: Roller | None) -> Term:
        return Term.of("attack", parse(self.attack)) if self.attack else Term("", self.difficulty or 0)

    def prepare(self, roller: Roller) -> Setup:
        if not self.rating or not self.uses_sheet(roller):
            return Setup(D20)
        rating = entry_for(self.rating, roller)
        return Setup(D20, roller.terms(rating) + roller.gear_terms("rating", rating))


class PoolGear(GearOptions, frozen=True, kw_only=True):
    rating: Annotated[
        str | None, Option("The Rating it helps; every Rating if left out", lookup=Lookup.SHEET_ENTRIES)
    ] = None

    def settled(self, given: Collection[str]) -> Self:
        check_name(self.rating, SHEET, _A_RATING)
        if fold(self.rating or "") in ("all", "any", "every", "all saves", "none"):
            return replace(self, rating=None)
        if "rating" in given and _NOT_ONE_RATING.search(self.rating or ""):
            raise UserError("“rating” takes just one Rating's name. For gear that helps every one, write all.")
        return self


def _pools(roller: Roller) -> list[Section]:
    lines = []
    for rating, value in roller.stats.items():
        if rating == HP or not isinstance(value, int):
            continue
        gear = [f" + {piece.name} {_amount(piece)}" for piece in roller.gear_terms("rating", rating)]
        lines.append(f"{rating}: d20 {signed(int(value))}{''.join(gear)}")
    return [Section("Pools", "\n".join(lines))] if lines else []


def _amount(term: Term) -> str:
    return str(term.amount) if isinstance(term.amount, int) else term.amount.text


POOL = Ruleset(
    name="pool",
    description="Dice pool saves: d20 + a Rating + gear",
    roll_types={SAVE: PoolSave},
    sheet=SHEET,
    gear=PoolGear,
    derive=_pools,
    example="bonus:13+1d4 difficulty:28",
    shorthand=Shorthand(("rating",), "difficulty", "what:Reflex target:28"),
    reference=lambda house: [
        Section(
            "The save",
            "Roll a d20, and add the Rating that the GM names and whatever your equipped gear gives it. "
            "You succeed by meeting the Difficulty. A natural 1 or 20 means nothing special.",
        ),
        Section("The Difficulty", "The GM states it, or an attack is rolled once for all of its targets."),
        Section("Ratings", "Name them as you like on the sheet. Add dice or flat bonuses with /pool gear."),
    ],
)
