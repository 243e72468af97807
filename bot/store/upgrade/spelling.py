"""Respells what people typed, wherever today's readers would refuse it or read it differently."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from msgspec import json
from msgspec.structs import replace

from bot.dice.notation import parse, spell_out_edge
from bot.dice.steps import read_dice
from bot.dice.tokens import Token, scan, spelling
from bot.errors import UserError
from bot.rules.notation.damage import parse_damage
from bot.rules.notation.damage_types import read_type, type_named_by
from bot.rules.sheets.layout import HP, ON_EVERY_SHEET, Sheet, Stats, entry_key
from bot.text import fold

_RESERVED = {name for stat in ON_EVERY_SHEET for name in (stat.name, *(stat.aliases if stat.name == HP else ()))}
_NAME_AN_ENTRY = ("rating", "kind", "school")
_DOUBLED = {"fire": r"\b(fire|flame|lava)|fire\b", "cold": r"\b(cold|ice|frost)"}


@lru_cache(maxsize=4096)
def dice(text: str) -> str:
    return _readable(text, parse)


@lru_cache(maxsize=4096)
def bonus(text: str) -> str:
    """`1d4 adv` was the better of two d4s, and would now give the whole roll advantage."""
    with suppress(UserError):
        text = spelling(spell_out_edge(scan(text)))
    return dice(text)


@lru_cache(maxsize=4096)
def damage(text: str) -> str:
    return _readable(text, parse_damage)


def entry(name: str) -> str:
    """Hit points and defences have taken names that a Rating or a skill could have, so `HP` becomes `own HP`."""
    return f"own {name.strip()}" if entry_key(name) in _RESERVED else name


def sheet(body: bytes) -> bytes:
    old = json.decode(body, type=Sheet)
    gear = (replace(each, bonus=each.bonus and bonus(each.bonus), traits=options(each.traits)) for each in old.gear)
    return json.encode(Sheet({entry(name): value for name, value in old.stats.items()}, tuple(gear)))


def options(old: Stats) -> Stats:
    return {name: _option(name, value) if isinstance(value, str) else value for name, value in old.items()}


def doubled_type(old_options: Stats) -> str:
    """Fire or cold, if a skill save's `element` made it double on the unarmoured. Other damage had no type."""
    element = fold(str(old_options["element"])) if "element" in old_options else ""
    return next((name for name, words in _DOUBLED.items() if element and re.search(words, element)), "")


@lru_cache(maxsize=4096)
def _option(name: str, text: str) -> str:
    if name in _NAME_AN_ENTRY:
        return "+".join(map(entry, text.split("+")))
    if name == "element":
        return _element(text)
    respell = {"bonus": bonus, "damage": damage, "attack": dice, "dice": dice}.get(name)
    return respell(text) if respell else text


def _element(text: str) -> str:
    """It was free text, and is now a type of damage."""
    if doubled := doubled_type({"element": text}):
        return text if type_named_by(text) == doubled else doubled
    try:
        type_named_by(text) or read_type(text, allow_new=True)
    except UserError:
        return '"{}"'.format(re.sub(r'[\[\]"]', " ", text)[:40].strip() or "other")
    return text


def _readable(text: str, read: Callable[[str], object]) -> str:
    """Text that `read` accepts, if leaving out what never changed a result is enough."""
    for mend in (list, _without_idle_keeps, lambda tokens: _without_idle_keeps(_without_tags(tokens))):
        with suppress(UserError):
            mended = spelling(mend(scan(text)))
            read(mended)
            return mended
    return text


def _without_tags(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.kind != "tag"]


def _without_idle_keeps(tokens: list[Token]) -> list[Token]:
    """`d20kh1` and `2d6kh3` keep every die."""
    kept: list[Token] = []
    start = 0
    for token in spell_out_edge(tokens):
        if token.kind == "dice":
            start = len(kept)
        elif token.kind == "step" and token.text[0] in "kKdD":
            try:
                read_dice(kept[start], [*kept[start + 1 :], token])
            except UserError:
                continue
        kept.append(token)
    return kept
