"""The labels to look for: those of the rulesets' sheets, and those that published stat blocks use."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from bot.rules import abilities
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import CONDITION_IMMUNITIES, ON_EVERY_SHEET, entry_key
from bot.rules.sheets.stat import Defence, ListStat
from bot.text import clip, normal, tidy


def _keys(text: str) -> tuple[str, ...]:
    return tuple(key.strip() for key in text.split(","))


ABILITIES = tuple(map(str.lower, abilities.ABILITIES))
ANY_ABILITY = frozenset((*ABILITIES, *(ability[:3] for ability in ABILITIES)))
MODIFIER_SAVES = frozenset(_keys("fortitude, fort, reflex, ref, will"))
OLD_SCHOOL_SAVES = {"d": "Death", "w": "Wands", "p": "Paralysis", "b": "Breath", "s": "Spells"}
SAVES = frozenset(_keys("saving throws, saving throw, saves, save, sv"))
DEFENCES = frozenset(
    name for stat in ON_EVERY_SHEET if isinstance(stat, Defence) for name in (stat.name, *stat.aliases)
)
NAMES = _keys(
    "name, character name, character, monster name, creature name, npc name, monster, creature, npc, pc, hero, player"
)
"""Headings of a column of names, best first."""

MONSTER_NAMES = frozenset(_keys("monster name, creature name, npc name, monster, creature, npc"))
_CHALLENGE = frozenset(_keys("cr, challenge, challenge rating"))
MONSTER_MARKS = _CHALLENGE | {"morale", "ml", "creature"}
ARMOUR_CLASS = frozenset(_keys("ac, armor class, armour class"))
NEVER_ROLLED = frozenset(
    _keys(
        "hit dice, hd, thac0, passive perception, xp, current hp, current hit points, hp current, temp hp, "
        "temporary hp, temporary hit points, mv, ml, npc count"
    )
).union(ARMOUR_CLASS, _CHALLENGE)
"""Numbers that no save adds or needs, so that not even a sheet that takes any name wants them."""

BLOCK_MARKS = frozenset(
    _keys("speed, movement, initiative, senses, languages, skills, gear, items, class, race, alignment, al")
).union(MONSTER_MARKS, NEVER_ROLLED, _keys("actions, traits, melee, ranged"))
"""Labels that a stat block has besides those of a sheet."""

COLUMNS_OF_A_SCORE = frozenset(_keys("score, scores, value, total, mod, mods, modifier, modifiers, bonus")) | SAVES
PARTS_OF_A_STAT = COLUMNS_OF_A_SCORE.union(
    _keys("max, maximum, current, now, temp, base, ability, prof, proficiency, item, misc, magic, racial")
)
_INCIDENTAL = BLOCK_MARKS | frozenset(_keys("level, lvl, proficiency, proficiency bonus, id, age, gold, gp, page"))
_PUBLISHED = frozenset(
    (*ANY_ABILITY, *MODIFIER_SAVES, *map(str.lower, OLD_SCHOOL_SAVES.values()), *SAVES, *DEFENCES, *BLOCK_MARKS)
) | {CONDITION_IMMUNITIES.name, "level", "proficiency bonus", "perception"}


@dataclass(frozen=True)
class Labels:
    on_sheets: frozenset[str]
    lists: frozenset[str]  # Those whose values are words.

    @classmethod
    def of(cls, rulesets: Iterable[Ruleset], existing: Iterable[str] = ()) -> Self:
        stats = [item for ruleset in rulesets for item in ruleset.sheet.by_key.items()]
        lists = {key for key, stat in stats if isinstance(stat, ListStat) or not stat.is_number}
        keys = {key for key, _ in stats} | set(map(entry_key, existing))
        return cls(frozenset(keys), frozenset(lists | DEFENCES | {CONDITION_IMMUNITIES.name}))

    @cached_property
    def all(self) -> frozenset[str]:
        return self.on_sheets | _PUBLISHED

    def is_label(self, text: str) -> bool:
        key = label_key(text)
        return key in self.all or key in NAMES

    def count(self, pairs: Iterable[tuple[str, str]]) -> int:
        """How many of these are a known label with a value of its kind."""
        keyed = ((label_key(label), text) for label, text in pairs)
        return sum(key in self.all and starts_with_number(text) != (key in self.lists) for key, text in keyed)


def starts_with_number(text: str) -> bool:
    return text.lstrip("+-−– ")[:1].isdecimal()


def is_incidental(label: str) -> bool:
    """Whether a label says nothing about which ruleset fits."""
    return label_key(label) in _INCIDENTAL


def shown(label: str) -> str:
    return clip(tidy(normal(label[:100])).strip("*_:.= "), 40)


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """`**Hit Points:**`, `hitPoints` and `Hit Points (HP)` are all `hit points`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", shown(label))
    text = re.sub(r" ?\((?:[A-Z]{2,3}|[Ss]core)\)$|(?<=\w)[ _][Ss]core$", "", text)
    return " ".join(re.sub(r"[(),.]", " ", entry_key(text)).split())
