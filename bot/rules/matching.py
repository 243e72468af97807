"""Whether an effect counts in a roll."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from bot.rules.effects import Effect
from bot.rules.notation.damage_types import ALL, PHYSICAL, covers, known_type, without_false_types
from bot.text import fold, normal, squashed, without_save

_SEPARATOR = re.compile(r"[,;/&]| or | and ", re.IGNORECASE)
_FILLER = re.compile(r"^(?:against|vs\.?) | (?:saves?|saving throws?|damage|effects?|condition)$")
_DAMAGING_STATE = re.compile(r"poisoned|burning|bleeding|frozen")
_STATE = re.compile(
    rf"{_DAMAGING_STATE.pattern}|[a-z]{{2,}}[a-df-z]ed|.* condition"  # Frightened, but not Speed.
    r"|asleep|prone|unconscious|exhaustion|invisible|clumsy|fleeing|off[- ]guard"
)
_AROUND_A_STATE = re.compile(r"(?i)^[a-z]{3,}ly (?=[a-z]+ed\b|asleep)| (?:by|of|from|in|with|via) .*| ?\(.*")
_ALSO_KINDS = ("magic", "mental")  # Types of damage that more often mean a kind of save.
# People name these by their cause or by their result.
_FORMS = (
    "paralysis paralyze paralyse paralyzed paralysed paralyzation",
    "petrification petrify petrified",
    "fear frightened",
    "charm charmed",
    "disease diseased",
    "sleep asleep",
    "stun stunned",
    "exhaustion exhausted",
    "blindness blind blinded",
    "rod rods",
    "staff staves",
    "wand wands",
    "spell spells",
)
_CONDITIONS = {form: forms.split()[0] for forms in _FORMS for form in forms.split()}
_CONDITIONS |= dict.fromkeys(("turn to stone", "turned to stone"), "petrification")


class Tags(Struct, frozen=True):
    """What a roll is, as far as effects care."""

    words: frozenset[str] = frozenset()  # Its kind, mechanic and types of damage, as `keywords` gives them.
    label: str = ""
    scopes: frozenset[str] = frozenset()
    is_save: bool = True  # Effects that name nothing in particular count in every save.
    other_kinds: frozenset[str] = frozenset()  # The kinds of save that it could have been, and isn't.
    riders: frozenset[str] = frozenset()  # Of its words, those that name only a part of what it inflicts.
    conditions: tuple[str, ...] = ()  # Those that it inflicts.
    damage_types: tuple[str, ...] = ()  # An empty one for damage that has none.


@lru_cache(maxsize=2048)
def keyword(text: str) -> str:
    """The form in which words are matched: `Dexterity save` is `dexterity`, and `Flames` is `fire`."""
    bare = _FILLER.sub("", fold(normal(text)).strip('"[] '))
    return _root(bare)


def keywords(words: Iterable[str | None]) -> frozenset[str]:
    return frozenset(keyword(word) for word in words if word)


@lru_cache(maxsize=1024)
def entries(against: str) -> tuple[str, ...]:
    """The separate things that an `against` lists."""
    return tuple(entry for piece in _SEPARATOR.split(normal(against)) if (entry := piece.strip()))


def names_of(condition: str) -> set[str]:
    """Whatever a condition answers to: `Frightened 2` and `Frightened of the dragon` are also `Frightened`."""
    return {condition, _AROUND_A_STATE.sub("", condition).rstrip("0123456789 "), condition.rstrip("0123456789 ")}


def counting(effects: Sequence[Effect], tags: Tags) -> list[Effect]:
    """Those that count in a roll. Immunities to conditions do if between them they leave it no harm to do."""
    wards = [[each for each in effects if wards_off(each, name)] for name in tags.conditions]
    sparing = [each for some in wards for each in some] if all(wards) and not tags.damage_types else []
    return [each for each in effects if applies(each, tags) or each in sparing]


def applies(effect: Effect, tags: Tags) -> bool:
    if effect.scope:
        return effect.scope in tags.scopes
    if not effect.against:
        return tags.is_save
    return any(_is_met_by(effect, entry, tags) for entry in (effect.against, *entries(effect.against)))


def defends(effect: Effect, tags: Tags, damage_type: str) -> list[int | None]:
    """An item for each way in which an effect covers one type of a roll's damage: a flat amount, if it gives one.

    An entry that names a type covers only that.
    """
    if not effect.against:
        return [None]

    def is_covered(entry: str) -> bool:
        key = keyword(entry)
        if effect.immune and names_only_a_condition(entry):
            return fold(entry).strip('" ') == damage_type  # A table may have a type of its own with such a name.
        if key == PHYSICAL and (without_save(entry) != entry or effect.defence == "evasion"):
            return _matches(entry, tags)
        is_no_type = known_type(key) in (None, *_ALSO_KINDS)
        return covers(key, damage_type) or (is_no_type and _is_met_by(effect, entry, tags))

    return [amount for entry, amount in map(split_amount, entries(effect.against)) if is_covered(entry)]


def wards_off(effect: Effect, condition: str) -> bool:
    """Whether an effect is an immunity to a condition."""
    return effect.immune and not keywords(entries(effect.against or "")).isdisjoint(keywords(names_of(condition)))


def names_only_a_condition(entry: str) -> bool:
    """Someone can be immune to being Poisoned, and still be hurt by poison."""
    return _STATE.fullmatch(fold(entry).strip('" ')) is not None


def _is_met_by(effect: Effect, entry: str, tags: Tags) -> bool:
    """An immunity to one condition, or one of several types of damage, is no reason to escape a save's other harm."""
    if not effect.immune:
        return _matches(entry, tags)
    if known_type(keyword(entry)) not in (None, *_ALSO_KINDS) and _deals_other_damage(effect, tags):
        return False
    if not names_only_a_condition(entry) or fold(entry).strip('"[] ') in tags.damage_types:
        return _matches(entry, replace(tags, words=tags.words - tags.riders))
    if tags.damage_types or tags.conditions:
        return False
    if state := _DAMAGING_STATE.match(fold(entry).strip('" ')):  # A poison may do other harm than that.
        return state[0] in re.findall(r"\w+", fold(tags.label))
    # A save against petrification may be made as one against paralysis.
    named = tags.words.intersection(_CONDITIONS.values())
    return _matches(entry, tags) and named <= keywords(entries(effect.against or ""))


def _deals_other_damage(effect: Effect, tags: Tags) -> bool:
    listed = keywords(entries(effect.against or ""))
    return any(tags.damage_types) and not all(any(covers(key, each) for key in listed) for each in tags.damage_types)


@lru_cache(maxsize=1024)
def split_amount(entry: str) -> tuple[str, int | None]:
    """`fire 5` is a type with a flat amount. Anything else is left whole."""
    name, _, number = entry.rpartition(" ")
    is_flat = number.isdecimal() and len(number) <= 4 and (keyword(name) == ALL or known_type(keyword(name)))
    return (name, int(number)) if is_flat else (entry, None)


def _matches(entry: str, tags: Tags) -> bool:
    key = keyword(entry)
    # `Mind` and `Magic saves` name a kind of save, whatever words another kind has in its label.
    if key in tags.other_kinds and (without_save(entry) != entry or not known_type(key)):
        return fold(entry) == fold(tags.label)
    if squashed(key) in map(squashed, tags.words):
        return True
    wanted, label = _words(entry), without_false_types(tags.label) if known_type(key) else tags.label
    return bool(wanted) and f" {wanted} " in f" {_words(label)} "


@lru_cache(maxsize=2048)
def _words(text: str) -> str:
    return " ".join(map(_root, re.findall(r"\w+", keyword(text))))


def _root(word: str) -> str:
    return known_type(word) or _CONDITIONS.get(word, word)
