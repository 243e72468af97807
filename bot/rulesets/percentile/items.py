"""Item saves: a d20 against the table of materials and attacks."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from msgspec.structs import replace

from bot.dice import parse
from bot.errors import UserError
from bot.options import Option
from bot.rules.check import Check, Grade, Term
from bot.rules.effects import Effect
from bot.rules.matching import Tags
from bot.rules.roll_type import RollType
from bot.rules.roller import Roller
from bot.rules.ruleset import GearOptions
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import Gear, Stats
from bot.rulesets.percentile.saves import Kind
from bot.rulesets.percentile.tables import ATTACKS, ITEM_SAVES, LIQUIDS
from bot.text import fold, listing

# fmt: off
Solid = Literal[
    "bone", "cloth", "glass", "leather", "metal", "paper", "pottery", "rock", "rope", "thick-wood", "thin-wood"
]
Material = Literal[Solid, "oil", "potion"]
Attack = Literal[
    "acid", "crushing-blow", "disintegration", "fall", "magical-fire", "normal-fire", "cold", "lightning",
    "electricity",
]
# fmt: on
POTTERY_CRUSHED = "pottery crushing blow"
GONE = Grade("No longer carried", None)
UNAFFECTED = Grade("Unaffected", True)
_D20 = Check(parse("d20"))
_POWER_LEVEL = Option("A magic item's power level", (1, 99))
_SAFE_FALL = 5


def item_target(material: str, attack: str, house: Stats) -> int | None:
    if (material, attack) == ("pottery", "crushing-blow"):
        return int(house[POTTERY_CRUSHED])
    return ITEM_SAVES[material][list(ATTACKS).index(attack)]


class PercentileGear(GearOptions, frozen=True, kw_only=True):
    kind: Annotated[Kind | None, Option("The save it helps; all four if left out")] = None
    material: Annotated[Material | None, Option("What it is made of, for item saves")] = None
    power_level: Annotated[int | None, _POWER_LEVEL] = None
    container: Annotated[Solid | None, Option("What holds a potion or oil; glass if left out")] = None

    def settled(self, given: Collection[str]) -> Self:
        if self.material in LIQUIDS:
            return self
        if "container" in given:
            raise UserError("Only a potion or an oil has a “container”. Set “material” to one of those.")
        return replace(self, container=None)


class ItemSave(RollType, frozen=True, kw_only=True):
    attack: Annotated[Attack, Option("What the item suffers")]
    material: Annotated[Material | None, Option("One item; leave out for all that “who” carries")] = None
    power_level: Annotated[int | None, _POWER_LEVEL] = None
    fall_feet: Annotated[int | None, Option("How far it falls", (0, 100_000))] = None
    soft_landing: Annotated[bool, Option("It lands on something soft: +5")] = False
    gradual: Annotated[bool, Option("The cold comes on slowly: +2")] = False
    container: Annotated[Solid | None, Option("Roll for a liquid's container too")] = None

    is_save = False

    def validate(self) -> None:
        if self.attack != "fall":
            self.refuse("fall_feet", "soft_landing", because="this attack isn't a fall")
        if self.attack != "cold":
            self.refuse("gradual", because="this attack isn't cold")
        if not self.material:
            self.refuse("power_level", because="carried gear has its own")
        if self.material not in LIQUIDS:
            self.refuse("container", because="it goes with a “material” of potion or oil")

    def remarks(self) -> list[str]:
        is_unknown = self.attack == "fall" and self.fall_feet is None
        return [f"With no “fall_feet”, it fell just over {_SAFE_FALL} ft, which has no penalty."] * is_unknown

    def subject(self) -> str:
        return "Item save"

    def label(self) -> str:
        return self.attack.replace("-", " ")

    def tags(self) -> Tags:
        # A bearer's own protection from acid doesn't reach their pack.
        return Tags(frozenset({"item", "items"}), is_save=False)

    def parts(self, roller: Roller) -> list[str]:
        gear = [self._loose_item()] if self.material else roller.intact_gear()
        if parts := list(_parts_of(gear)):
            return parts
        advice = "Add gear with /percentile gear, or give /percentile item a “material”."
        nothing = "has nothing left" if len(gear) < len(roller.gear) else "carries nothing"
        raise UserError(" ".join([f"{roller.name} {nothing} with a material.", *self.left_out(roller), advice]))

    def left_out(self, roller: Roller) -> list[str]:
        names = [] if self.material else [gear.name for gear in roller.intact_gear() if "material" not in gear.traits]
        return [f"Left out for want of a material: {roller.name}'s {listing(names)}."] if names else []

    def prepare(self, roller: Roller) -> Setup:
        if roller.part not in self._carried(roller):  # It was taken off the sheet while a call waited.
            return Setup(_D20, automatic=GONE)
        gear, material = self._carried(roller)[roller.part]
        target = item_target(material, self.attack, roller.house)
        if target is None or (self.fall_feet is not None and self.fall_feet <= _SAFE_FALL):
            return Setup(_D20, automatic=UNAFFECTED)
        is_container = material != gear.traits["material"]
        modifiers = {
            "power level": 0 if is_container else int(gear.traits.get("power_level", 1)) - 1,
            "fall": 1 - self.fall_feet // _SAFE_FALL if self.fall_feet else 0,
            "soft landing": 5 * self.soft_landing,
            "gradual": 2 * self.gradual,
        }
        terms = tuple(Term(name, amount) for name, amount in modifiers.items() if amount)
        return Setup(_D20, terms, Term(material.replace("-", " "), target))

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        if verdict.grade == GONE:
            return Consequences()
        gear, material = self._carried(roller)[roller.part]
        is_lost = not self.material and gear not in roller.intact_gear()  # In a save that the table didn't see.
        notes = ["It had been destroyed already."] * is_lost
        if not verdict.grade.success:
            notes.append("Destroyed." if material == gear.traits["material"] else "It breaks, and spills.")
        elif material in LIQUIDS and self.attack == "acid":
            notes.append("It survives, but is probably spoiled by the acid.")
        if self.material in LIQUIDS and not self.container:
            notes.append(
                "This covers the liquid. Its container saves by itself: give “container” to roll for that too."
            )
        headline = "item destroyed" if material == gear.traits["material"] else "breaks, and spills"
        if verdict.grade.success or self.material:
            return Consequences(tuple(notes), headline="" if verdict.grade.success else headline)
        key = fold(gear.name)
        lost = Effect(f"{gear.name} destroyed", f"lost {key}", note=f"Lost to {self.label()}.", disables=key)
        return Consequences(tuple(notes), effects=(lost,), headline=headline)

    def _loose_item(self) -> Gear:
        traits: Stats = {"material": self.material or "", "container": self.container or ""}
        name = (self.material or "").replace("-", " ")
        return Gear(name, traits=traits | {"power_level": self.power_level or 1})

    def _carried(self, roller: Roller) -> dict[str, tuple[Gear, str]]:
        return _parts_of([self._loose_item()] if self.material else list(roller.gear))


def _parts_of(carried: list[Gear]) -> dict[str, tuple[Gear, str]]:
    """Each thing that saves by itself, with its material."""
    parts = {}
    for gear in carried:
        if material := gear.traits.get("material"):
            parts[gear.name] = (gear, str(material))
        if material in LIQUIDS and (container := gear.traits.get("container", "glass")):
            parts[f"{gear.name} ({container} container)"] = (gear, str(container))
    return parts
