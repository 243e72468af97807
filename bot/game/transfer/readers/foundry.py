"""An actor exported from Foundry's dnd5e system, which leaves out whatever it can work out again."""

import math
import re
from typing import Any

import msgspec
from msgspec import Struct, field

from bot.game.transfer.readers.labels import ABILITIES
from bot.game.transfer.records import Pair, Record
from bot.rules.abilities import modifier, proficiency_bonus
from bot.rules.notation.damage_types import PHYSICAL, covers
from bot.rules.sheets.layout import CONDITION_IMMUNITIES, HP, IMMUNE, RESISTANT, VULNERABLE
from bot.text import clip, whole_number

Formula = str | int | None
_CHANGES_A_SAVE = re.compile(
    r"abilities\.(?:save|\w+\.(?:value|proficient|bonuses\.save))|attributes\.hp|traits\.d[irvm]"
)


class _Bonuses(Struct, frozen=True):
    save: Formula = None
    level: Formula = None
    overall: Formula = None


class _Ability(Struct):
    value: int
    proficient: float | None = 0
    bonuses: _Bonuses = _Bonuses()


class _HitPoints(Struct, frozen=True):
    value: int | None = None
    max: int | None = None
    bonuses: _Bonuses = _Bonuses()


class _Attributes(Struct, frozen=True):
    hp: _HitPoints = _HitPoints()


class _Details(Struct, frozen=True):
    cr: float | None = None


class _Trait(Struct, frozen=True):
    value: list[str] = []
    bypasses: list[str] = []
    custom: str | None = None
    amount: dict[str, Formula] = {}


class _Traits(Struct):
    dr: _Trait = field(default_factory=_Trait)
    di: _Trait = field(default_factory=_Trait)
    dv: _Trait = field(default_factory=_Trait)
    dm: _Trait = field(default_factory=_Trait)
    ci: _Trait = field(default_factory=_Trait)


class _GlobalBonuses(Struct, frozen=True):
    abilities: _Bonuses = _Bonuses()


class _System(Struct):
    abilities: dict[str, _Ability]
    attributes: _Attributes = _Attributes()
    details: _Details = _Details()
    traits: _Traits = field(default_factory=_Traits)
    bonuses: _GlobalBonuses = _GlobalBonuses()


class _Effect(Struct):
    name: str = ""
    label: str = ""
    disabled: bool = False
    transfer: bool = False
    changes: list[dict[str, Any]] = []


class _Item(Struct):
    type: str = ""
    system: dict[str, Any] = {}
    data: dict[str, Any] = {}  # Its name before Foundry 10.
    effects: list[_Effect | str] = []


class _Advancement(Struct):
    type: str = ""
    value: Any = None


class _Class(Struct, rename="camel"):
    levels: int = 1
    hit_dice: str = ""
    hd: dict[str, Any] = {}
    advancement: list[_Advancement] | dict[str, _Advancement] = []


class _Actor(Struct):
    name: str
    system: _System
    type: str = ""
    items: list[_Item] = []
    effects: list[_Effect] = []


def record(item: dict[str, Any]) -> Record:
    actor = msgspec.convert(item, _Actor, strict=False)
    found = Record(actor.name, [], is_monster=actor.type == "npc")
    system = actor.system
    classes = [msgspec.convert(i.system or i.data, _Class, strict=False) for i in actor.items if i.type == "class"]
    level = sum(each.levels for each in classes)
    challenge = system.details.cr if found.is_monster and math.isfinite(system.details.cr or 0) else 0
    proficiency = proficiency_bonus(int(max(challenge or 0, level, 1)))
    abilities = {name.title(): system.abilities[name[:3]] for name in ABILITIES}
    found.pairs += [(name, str(ability.value)) for name, ability in abilities.items()]
    if proficient := [name for name, ability in abilities.items() if ability.proficient]:
        found.pairs += [("proficiency", str(proficiency)), ("proficient", ", ".join(proficient))]
    to_all = _flat(system.bonuses.abilities.save, found)
    for name, ability in abilities.items():
        if bonus := to_all + _flat(ability.bonuses.save, found):
            found.pairs.append(
                (f"{name} save", str(modifier(ability.value) + proficiency * (name in proficient) + bonus))
            )
    found.pairs += [pair for pair in (_hit_points(system, classes, found), *_defences(system.traits)) if pair[1]]
    if system.traits.dm.amount:
        found.left_out.append(
            "Damage modifications aren't read. Add each as a defence with a number: resistant fire 5."
        )
    found.left_out += _effects_left_out(actor)
    return found


def _flat(formula: Formula, found: Record) -> int:
    number = whole_number(str(formula or 0))
    if number is None:
        found.left_out.append(f"The bonus “{clip(str(formula), 40)}” isn't a plain number. Add it as an effect.")
    return number or 0


def _hit_points(system: _System, classes: list[_Class], found: Record) -> Pair:
    """A character's maximum is usually null, and comes from what each level of each class gave."""
    hit_points = system.attributes.hp
    if hit_points.max:
        return HP, str(hit_points.max)
    gains = [gain for each in classes for gain in _gains(each)]
    if not gains:
        found.left_out.append("It has no maximum of hit points, so any hp is the number that it has now.")
        return HP, str(hit_points.value or "")
    per_die, per_level = modifier(system.abilities["con"].value), _flat(hit_points.bonuses.level, found)
    total = sum(max(gain + per_die, 1) + per_level for gain in gains) + _flat(hit_points.bonuses.overall, found)
    return HP, str(total)


def _gains(its_class: _Class) -> list[int]:
    sides = whole_number(str(its_class.hd.get("denomination") or its_class.hit_dice).lstrip("d")) or 0
    steps = its_class.advancement
    choices = [
        choice
        for step in (steps.values() if isinstance(steps, dict) else steps)
        if step.type == "HitPoints"
        for level, choice in msgspec.convert(step.value or {}, dict[int, int | str], strict=False).items()
        if level <= its_class.levels
    ]
    return [{"max": sides, "avg": sides // 2 + 1}.get(str(each)) or whole_number(str(each)) or 0 for each in choices]


def _defences(traits: _Traits) -> list[Pair]:
    pairs = []
    for label, trait in ((RESISTANT, traits.dr), (IMMUNE, traits.di), (VULNERABLE, traits.dv)):
        # Older versions wrote `physical` for nonmagical weapons.
        limited = [name for name in trait.value if name == PHYSICAL or (trait.bypasses and covers(PHYSICAL, name))]
        always = ", ".join(name for name in trait.value if name not in limited)
        sometimes = f"{', '.join(limited)} from ordinary weapons" if limited else ""
        pairs.append((label, "; ".join(filter(None, (always, sometimes, trait.custom)))[:500]))
    return [*pairs, (CONDITION_IMMUNITIES.name, ", ".join(traits.ci.value))]


def _effects_left_out(actor: _Actor) -> list[str]:
    carried = [each for item in actor.items for each in item.effects if isinstance(each, _Effect) and each.transfer]
    return [
        f"Foundry's effect “{clip(effect.name or effect.label, 40)}” isn't counted. Add it here as an effect."
        for effect in (*actor.effects, *carried)
        if not effect.disabled and any(_CHANGES_A_SAVE.search(str(change.get("key"))) for change in effect.changes)
    ]
