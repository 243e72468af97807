"""The types of damage, by every name that people give them."""

import re
from functools import lru_cache

from bot.errors import UserError
from bot.text import clip, closest, fold, normal

ALL = "all"
PHYSICAL = "physical"
EVASION_ADVICE = "Evasion is an effect: use /effect add defence:evasion, and name its save in “against”."
_WEAPON_TYPES = ("bludgeoning", "piercing", "slashing")
# The types that a label can name, each with the other words that plainly mean it.
_ELEMENTS = {
    "fire": "flame flames flaming fiery burn burning lava ignis",
    "cold": "ice icy frost freeze freezing frozen glacies",
    "lightning": "electricity electric electrical fulgur",
    "acid": "acidic",
    "poison": "poisoned poisonous venom venomous",
    "thunder": "sonic",
    "necrotic": "",
    "radiant": "",
    "psychic": "",
}
# In a label these name a type too, but an effect against one of them is against that alone.
_COMPOUNDS = {
    "fire": "fireball firebolt firestorm hellfire wildfire dragonfire",
    "cold": "frostbite",
    "thunder": "thunderwave thunderclap",
}
# These tell which of several conditions some damage belongs to, and nothing else.
_CONDITIONS = {
    "fire": "burned burnt scorched ablaze aflame ignited",
    "cold": "chilled frostbitten",
    "lightning": "shocked electrocuted",
    "acid": "corroded",
    "bleed": "bleed bleeding",
}
# These are types only when they are given as one: Magic Missile and Spirit Guardians name neither of theirs.
_OTHERS = "force mental spirit void vitality bleed precision holy unholy magic earth water air"
_RENAMED = {"bleeding": "bleed", "magical": "magic", "positive": "vitality", "negative": "void"}
# Well-known things that deal none of the type in their names.
_MISLEADING = re.compile(r"\b(?:sacred flame|faerie fire|cold iron|(?:fire|frost) giants?|ice devils?)\b")
TYPES = (*_ELEMENTS, *_WEAPON_TYPES, PHYSICAL, *_OTHERS.split())
PLAIN_TYPES = frozenset({*_ELEMENTS, *_WEAPON_TYPES, "force"})  # Two of these never make a phrase, as holy water does.
_BY_ELEMENT_WORD = {word: name for name, words in _ELEMENTS.items() for word in (name, *words.split())}
_BY_LABEL_WORD = _BY_ELEMENT_WORD | {word: name for name, words in _COMPOUNDS.items() for word in words.split()}
_BY_WORD = {name: name for name in TYPES} | _BY_ELEMENT_WORD | _RENAMED
_OWNER = re.compile(r"^.*'s (?!breath)")
_BARE_NAME = re.compile(r"[^\W\d_][\w' -]{0,30}")
_MARKED_NAME = re.compile(r'[^\[\]"]{1,50}')
_LISTED_TYPE = re.compile(
    r"""(\[[^\]]+\]|"[^"]+"|[^\W\d_]+)(?: damage\b)?(?: ?(\d{1,4})(?![\w.]))?(?: and\b|[\s,;/&])*"""
)


def known_type(word: str) -> str | None:
    """The type that a word means, if it is one of the usual ones."""
    return _BY_WORD.get(fold(word).removesuffix(" damage"))


def read_type(text: str, *, allow_new: bool = False) -> str:
    """A type's name. A table's own type is written in brackets or quotes, unless `allow_new` accepts it bare."""
    key = fold(normal(text))
    marked = key[:1] + key[-1:] in ("[]", '""')
    name = key[1:-1].strip() if marked else key
    if found := known_type(name):
        return found
    if key == "evasion":
        raise UserError(EVASION_ADVICE)
    if '"' not in key and (guess := closest(name, _BY_WORD, cutoff=0.75)):
        raise UserError(f'Did you mean {_BY_WORD[guess]}? For a type of your own, write ["{clip(name, 40)}"].')
    name = name.strip('" ')
    if not (_MARKED_NAME.fullmatch(name) if marked else allow_new and _BARE_NAME.fullmatch(name)):
        raise UserError(f"“{clip(name, 40)}” isn't a type of damage. Write one such as fire, or your own as [shadow].")
    return name


@lru_cache(maxsize=1024)
def type_named_by(label: str) -> str | None:
    """The one type that a label such as `Cone of Cold` plainly names."""
    named = {_BY_LABEL_WORD.get(word) for word in re.findall(r"\w+", without_false_types(label))} - {None}
    return named.pop() if len(named) == 1 else None


def without_false_types(label: str) -> str:
    """Faerie Fire isn't fire, and nor is a Fire Giant's boulder, though a Fire Drake's breath is."""
    return _MISLEADING.sub("", _OWNER.sub("", fold(label)))


def type_of_condition(name: str) -> str | None:
    """The type of damage that a condition such as Bleeding stands for."""
    words = set(re.findall(r"\w+", fold(name)))
    named = (kind for kind, names in _CONDITIONS.items() if not words.isdisjoint(names.split()))
    return type_named_by(name) or next(named, None) or next(filter(None, map(known_type, sorted(words))), None)


def covers(listed: str, damage_type: str) -> bool:
    """Whether a defence against `listed` applies to damage of this type, which is empty if it has none."""
    return listed in (ALL, damage_type) or (listed == PHYSICAL and damage_type in (*_WEAPON_TYPES, "bleed"))


@lru_cache(maxsize=1024)
def read_type_list(text: str) -> tuple[tuple[str, int | None], ...]:
    """A sheet's `fire cold` or `fire 5, cold 10`: each type, with its flat amount if it has one."""
    key, position = fold(normal(text)), 0
    found: dict[str, int | None] = {}
    while position < len(key):
        item = _LISTED_TYPE.match(key, position)
        if not item:
            raise UserError(f"“{clip(text, 40)}” isn't a list of damage types, such as: fire, cold.")
        name, amount = ALL if item[1] == ALL else read_type(item[1]), int(item[2]) if item[2] else None
        if found.setdefault(name, amount) != amount:
            raise UserError(f"{name} is listed twice, with different amounts. Keep one.")
        position = item.end()
    return tuple(found.items())


def type_text(name: str) -> str:
    """The text that `read_type` reads back."""
    return name if name in TYPES else f'["{name}"]'


def type_list_text(types: tuple[tuple[str, int | None], ...]) -> str:
    """The text that `read_type_list` reads back."""
    spelt = ((name if name == ALL else type_text(name), amount) for name, amount in types)
    return ", ".join(name if amount is None else f"{name} {amount}" for name, amount in spelt)
