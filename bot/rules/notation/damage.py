"""Reads damage as people write it, such as `2d6 fire + 1d6 cold`, into dice for each type."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import MAX_LENGTH, Expression
from bot.dice.expression import Binary, bounds
from bot.dice.hints import hint_for
from bot.dice.notation import build, spell_out_edge
from bot.dice.tokens import JOINERS, Token, scan
from bot.errors import UserError
from bot.rules.notation.damage_types import read_type, type_text
from bot.text import fold

# Stored damage is spelt out and perhaps scaled, so it can be longer than the text that was typed.
_LONGEST = 3 * MAX_LENGTH
_FILLERS = ("damage", "dmg", "point", "points", "of")
_RANGE = re.compile(r"\(?(\d+) ?- ?(\d+)")


class DamagePart(Struct, frozen=True):
    """Dice of one type, which is empty if none was given."""

    dice: Expression
    type: str


class _Term(Struct, frozen=True):
    """One thing that is added or subtracted, with its sign, and the token that gives its type."""

    tokens: list[Token]
    type: str
    named_by: Token | None

    @property
    def subtracted(self) -> bool:
        return _unsigned(self.tokens)[0].text == "-"

    @property
    def adds_dice(self) -> bool:
        return not self.subtracted and any(token.kind == "dice" for token in self.tokens)


@lru_cache(maxsize=1024)
def parse_damage(text: str) -> tuple[DamagePart, ...]:
    """The parts in the order typed. A type covers the terms back to the previous type."""
    if re.search(r"(?i)[,;(] ?(?:or )?half\b", text):
        raise UserError("Give only the damage. Half on a success is the usual thing, and “on_success” changes that.")
    if re.search(r"(?i)\b(?:non-? ?)?magical (?!damage)[a-z]", text):
        raise UserError("Leave out “magical” or “nonmagical”, since no defence here depends on that.")
    tokens = spell_out_edge(_without_averages(_as_notation(scan(text, _LONGEST))))
    build(tokens, _LONGEST)  # The grammar and the limits apply to the whole.
    parts = tuple(
        DamagePart(build(_unsigned([token for term in terms for token in term.tokens])), damage_type)
        for terms, damage_type in _grouped(_terms(tokens))
    )
    if len(damage_text(parts)) > _LONGEST:
        raise UserError("That damage has too many parts. Add up those of each type.")
    return parts


def check_amounts(parts: Iterable[DamagePart]) -> None:
    """Refuse damage or healing that could only come to nothing, as a range such as `2-12` would."""
    for part in parts:
        if not part.dice.dice_count:
            _check_fixed_amount(part.dice)


def _check_fixed_amount(amount: Expression) -> None:
    low, high = map(int, found.groups()) if (found := _RANGE.match(amount.text)) else (0, 0)
    if low < high:
        dice = f"{low}d{high // low}" if low and not high % low else f"1d{high - low + 1}{low - 1:+}"
        raise UserError(f"Give dice in place of the range {low}-{high}, such as {dice}.")
    if bounds(amount.root)[1] < 0:
        raise UserError(f"{amount.text} comes to less than nothing. Give an amount of 0 or more.")


def damage_text(parts: Iterable[DamagePart]) -> str:
    """The text that `parse_damage` reads back as these parts."""
    return " + ".join(with_type(part.dice.text, part.type) for part in parts)


def with_usual_type(text: str, earlier: Sequence[str]) -> str:
    """New damage that gives only the amount keeps the type of what it replaces. With several, it must say."""
    parts = parse_damage(text)
    if not any(earlier) or any(part.type for part in parts):
        return text
    if len(set(earlier)) > 1:
        types = " and ".join(dict.fromkeys(each or "untyped" for each in earlier))
        raise UserError(f"The damage was {types}, so say which the new damage is, as in: 12 {max(earlier)}")
    return damage_text(replace(part, type=earlier[0]) for part in parts)


def scaled(text: str, numerator: int, denominator: int) -> str:
    """Damage text with every part multiplied by a fraction, and nothing rounded."""
    top, bottom = Fraction(numerator, denominator).as_integer_ratio()
    factor = f"*{top}" * (top != 1) + f"/{bottom}" * (bottom != 1)
    pieces = []
    for part in parse_damage(text):
        dice = f"({part.dice.text})" if factor and isinstance(part.dice.root, Binary) else part.dice.text
        pieces.append(with_type(dice + factor, part.type))
    return damage_text(parse_damage(" + ".join(pieces)))


def with_type(dice: str, damage_type: str) -> str:
    return f"{dice} {type_text(damage_type)}" if damage_type else dice


def _as_notation(tokens: Sequence[Token]) -> list[Token]:
    """Types become tags, `and` or a comma after a type becomes a plus, and words such as `damage` are left out."""
    notation: list[Token] = []
    place = 0
    while place < len(tokens):
        token, key = tokens[place], fold(tokens[place].text)
        ahead = tokens[place + 1 : place + 3]
        after_value = bool(notation) and notation[-1].ends_value
        after_words = after_value and (notation[-1].kind == "tag" or tokens[place - 1].kind == "word")
        if after_value and key == "(" and [each.kind for each in ahead] == ["word", "close"]:
            notation.append(_as_tag(ahead[0], notation[-1]))
            place += 2
        elif after_words and key in JOINERS:
            if ahead and ahead[0].kind != "sign" and fold(ahead[0].text) not in JOINERS:
                notation.append(replace(token, kind="sign", text="+", spaced=True))
        elif token.kind == "times" and place and tokens[place - 1].kind == "word":
            raise token.refusal("Put the type last, and brackets around all that is multiplied: (2d6+3)*2 fire.")
        elif not (after_value and (key in _FILLERS or (key == "." and not ahead))):
            if token.kind == "word" and not after_value:
                raise token.refusal("Write the dice, and then their type: 2d6 fire + 1d6 cold.")
            notation.append(_as_tag(token, notation[-1]) if token.kind == "word" else token)
        place += 1
    return notation


def _as_tag(word: Token, previous: Token) -> Token:
    try:
        return replace(word, kind="tag", text=f"[{read_type(word.text)}]")
    except UserError as error:
        if fold(word.text).startswith(("half", "halve")):
            raise word.refusal("For half on a success, leave that to “on_success”. To halve it all: 8d6/2.") from None
        if fold(word.text).startswith(("persistent", "ongoing")):
            raise word.refusal("Damage each round goes in “inflicts”, as in: 2d6 persistent fire.") from None
        joins = fold(word.text) in JOINERS
        raise word.refusal("Use + to add: 2d6 + 3." if joins else hint_for(word, previous, str(error))) from None


def _without_averages(tokens: list[Token]) -> list[Token]:
    """A stat block's `28 (8d6)` becomes `8d6`."""
    for place in reversed(range(len(tokens) - 1)):
        number, bracket = tokens[place : place + 2]
        added = not place or (place > 1 and tokens[place - 1].text == "+" and tokens[place - 2].ends_value)
        if not (added and number.kind == "number" and bracket.kind == "open" and bracket.spaced):
            continue
        end = _closing(tokens, place + 1)
        if end is None or next((each.kind for each in tokens[end + 1 :] if each.kind != "tag"), "sign") != "sign":
            continue
        dice = build(tokens[place + 2 : end])
        if not dice.dice_count or not -2 < sum(bounds(dice.root)) - 2 * int(number.text) < 2:
            raise number.refusal(f"That isn't the average of {dice.text}. Give one or the other, or multiply with *.")
        tokens[place : end + 1] = [replace(tokens[place + 2], spaced=number.spaced), *tokens[place + 3 : end]]
    return tokens


def _depths(tokens: Sequence[Token]) -> Iterator[int]:
    """How many brackets are open after each token."""
    return accumulate((token.kind == "open") - (token.kind == "close") for token in tokens)


def _closing(tokens: Sequence[Token], opening: int) -> int | None:
    return next((place for place, depth in enumerate(_depths(tokens[opening:]), opening) if not depth), None)


def _unsigned(tokens: list[Token]) -> list[Token]:
    """The tokens without any plus in front."""
    return _unsigned(tokens[1:]) if tokens[0].text == "+" else tokens


def _terms(tokens: Sequence[Token]) -> Iterator[_Term]:
    start = 0
    for place, depth in enumerate(_depths(tokens)):
        if place and not depth and tokens[place].kind == "sign" and tokens[place - 1].ends_value:
            yield from _typed_terms(list(tokens[start:place]))
            start = place
    yield from _typed_terms(list(tokens[start:]))


def _typed_terms(tokens: list[Token]) -> Iterator[_Term]:
    """One term; or several, if it is only a pair of brackets with types inside."""
    tags = [token for token in tokens if token.kind == "tag"]
    body = _unsigned(tokens)
    if tags and body[0].kind == "open" and _closing(body, 0) == len(body) - 1:
        yield from _terms([replace(body[0], kind="sign", text="+"), *_unsigned(body[1:-1])])
        return
    types = [read_type(tag.text) for tag in tags]
    for tag, damage_type in zip(tags, types, strict=True):
        if damage_type != types[0]:
            raise tag.refusal("Give each type its own dice, and each set of dice one type: 2d6*2 fire + 1d6*2 cold.")
    yield _Term([token for token in tokens if token.kind != "tag"], *((types[0], tags[0]) if tags else ("", None)))


def _grouped(terms: Iterable[_Term]) -> list[tuple[list[_Term], str]]:
    groups: list[tuple[list[_Term], str]] = []
    waiting: list[_Term] = []
    for term in terms:
        waiting.append(term)
        if not term.named_by:
            continue
        if groups and all(each.subtracted for each in waiting):
            # Damage is never below 0, so as a part of its own this would take nothing off.
            if term.type != groups[-1][1] and term.named_by.typed[0] != "[":
                raise term.named_by.refusal("Subtract from the type that it lessens: 2d6-1 fire.")
            groups[-1][0].extend(waiting)
        else:
            groups.append((waiting, term.type))
        waiting = []
    while groups and waiting and not waiting[0].adds_dice:
        groups[-1][0].append(waiting.pop(0))
    return [*groups, (waiting, "")] if waiting else groups
