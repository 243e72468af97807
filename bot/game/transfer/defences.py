"""A stat block's list of defences, sorted into the types that a sheet can hold and what it can't."""

import re
from itertools import takewhile

from bot.rules.notation.damage_types import ALL, PHYSICAL, covers, known_type
from bot.rules.sheets.splitting import advice
from bot.text import clip, fold, normal

_BRACKETS = r"\((?:[^()]|\([^()]*\))*+\)?"  # One that is never closed runs to the end.
_ITEM = re.compile(rf"""(?:{_BRACKETS}|\["[^"]*"\]|(?! and | or )[^,/&])+""")
_OWN_TYPE = re.compile(r"""\[(?:"[^"]+"|[^"\]]+)\](?: \d+)?""")
_CONDITION = re.compile(
    r"\b(?:from|while|when|unless|except|but|that|made|against|by|if|in|non-? ?magic\w*|magical)\b|\("
)


def sorted_defences(text: str) -> tuple[list[str], list[str]]:
    """The types that always count, and a reason for each part that is left out."""
    kept: list[str] = []
    conditional: list[str] = []
    others: list[str] = []
    # Brackets are closed up first, since a semicolon or a comma inside them divides nothing.
    key = re.sub(_BRACKETS, lambda inside: inside[0].replace(";", ","), fold(normal(text)))
    for group in key.split(";"):
        items = [re.sub(r"^(?:and|or|to)\b ?", "", item.strip(" .")) for item in _ITEM.findall(group)]
        items = [item for item in items if item.strip("- ") not in ("", "none")]
        limited = _under_a_condition(items)
        conditional += [", ".join(items[place] for place in sorted(limited))] if limited else []
        for place, item in enumerate(items):
            if place not in limited:
                (kept if _is_types(item) else others).append(item)
    reasons = [f"“{clip(each, 120)}” counts only sometimes. Add it as an effect when it does." for each in conditional]
    if others:
        listed = clip(", ".join(others), 120)
        reasons.append(f"“{listed}” names no type of damage, and a sheet holds only those. {advice(listed)}".strip())
    return kept, reasons


def _is_types(item: str) -> bool:
    if _OWN_TYPE.fullmatch(item):
        return True
    words = [word for word in item.split() if word != "damage"]
    names = [word for word in words if not word.isdecimal()]
    # `poisoned` is a condition, and `holy water 5` and `magic fire` are each one thing.
    if not names or words[0].isdecimal() or "poisoned" in names:
        return False
    if len(names) > 1 and ("magic" in names or len(words) not in (len(names), 2 * len(names))):
        return False
    return all(name == ALL or known_type(name) for name in names)


def _under_a_condition(items: list[str]) -> set[int]:
    """The places of the items that a condition limits, as in `fire, piercing, and slashing from nonmagical attacks`."""
    limited: set[int] = set()
    for place, item in enumerate(items):
        if not _CONDITION.search(item):
            continue
        limited.add(place)
        if re.match(r"[^(]*\b(?:except|but)\b", item):  # The exceptions run on, up to an item with its own amount.
            limited.update(takewhile(lambda other: not items[other][-1].isdigit(), range(place + 1, len(items))))
        if any(character.isdigit() for character in item):  # With an amount, each item has its own exceptions.
            continue
        if any(covers(PHYSICAL, word) for word in re.findall(r"\w+", item)):
            for side in (range(place - 1, -1, -1), range(place + 1, len(items))):
                for other in side:
                    if not covers(PHYSICAL, items[other].removesuffix(" damage")):
                        break
                    limited.add(other)
        elif known_type(item.split()[0]) and "(" not in item:
            limited.update(range(place))
    return limited
