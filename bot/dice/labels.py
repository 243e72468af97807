"""Tells a roll's label from its dice. Whatever could be notation either counts or is refused."""

import re
from collections.abc import Sequence
from functools import lru_cache

from bot.dice import hints
from bot.dice.expression import Expression
from bot.dice.notation import build
from bot.dice.tokens import NUMBER_WORDS, Token, scan
from bot.text import closest, fold

_AS_A_TAG = " If that is only a label, put it in square brackets."
_SEPARATORS = ",:;#!"
# After a two-faced word, these make it notation: `keep two`, `double the damage`.
_OBJECTS = "it them die dice roll rolls result total damage dmg of on if by ones high low top bottom"
_MAKES_NOTATION = {*_OBJECTS.split(), *NUMBER_WORDS}
# Straight after the dice, these are notation whatever follows: `8d6 half fireball`.
_SIZES = ("half", "double", "triple", "max")
# A number after one of these is a modifier that lacks its sign.
_MODIFIERS = "and with bonus penalty mod modifier prof proficiency str dex con int wis cha"
_NEGATIONS = "no not non never without w/o don't ignore ignoring cancel lose super"
_TARGETS = ("dc", "ac", "vs", "lv")


@lru_cache(maxsize=2048)
def parse_labelled(text: str) -> tuple[Expression, str]:
    """Dice, and the words among or after them: `1d8+3 slashing + 2d6 sneak`."""
    tokens = scan(text)
    if tokens and tokens[0].kind == "word":
        raise tokens[0].refusal(hints.hint_for(tokens[0], otherwise="Put the dice first, then a label: d20+5 stealth."))
    notation: list[Token] = []
    labels: list[Sequence[Token]] = []
    place = 0
    while place < len(tokens):
        end = _label_end(tokens, place) if notation and notation[-1].ends_value else place
        if end > place:
            labels.append(tokens[place:end])
            _check_label(labels[-1], notation[-1])
            if end < len(tokens):
                _check_resumption(labels, tokens[end])
                _check_hyphen(tokens[end : end + 2])
        notation += tokens[end : end + 1]
        place = end + 1
    expression = build(notation)
    if labels and not expression.dice_count:
        raise labels[0][0].refusal("There are no dice in that. Try something like 2d6+3 dragon fire.")
    return expression, ", ".join(filter(None, map(_label_text, labels)))


def _label_end(tokens: Sequence[Token], start: int) -> int:
    """Where the label that begins at `start` ends, which is `start` itself if none begins there."""
    depth = 0
    for place in range(start, len(tokens)):
        token, begun = tokens[place], place > start
        before_word = place + 1 < len(tokens) and tokens[place + 1].kind == "word"
        if token.kind == "open" and (begun or before_word):
            depth += 1
        elif token.kind == "close" and depth:
            depth -= 1
        elif token.text == "!":
            if not (before_word if token.spaced else begun):
                return place
        elif not (
            token.kind in ("word", "other")
            or (begun and token.kind == "number")
            or (begun and before_word and token.typed in ("-", "/"))
        ):
            return place
    return len(tokens)


def _check_label(label: Sequence[Token], previous: Token) -> None:
    """Refuse a label that holds, or could be a slip for, notation."""
    first = label[0]
    if not first.spaced and first.text not in _SEPARATORS + "(":
        raise first.refusal(hints.hint_for(first, previous))
    word = ""  # The latest one so far.
    for place, token in enumerate(label):
        key = fold(token.text)
        if token.kind == "number":
            if not word and label[place - 1].text != "#":
                raise first.refusal(hints.hint_for(first, previous))
            starts_a_term = label[place - 1].text == "," and all(each.spaced for each in label[place + 1 : place + 2])
            if starts_a_term or word in _MODIFIERS.split():
                raise token.refusal(hints.ADD + _AS_A_TAG)
        elif hint := _as_notation(key, label[place + 1 : place + 3], leading=not word):
            raise token.refusal(hints.hint_for(token, previous, hint) + _AS_A_TAG * (len(key) > 2))
        if token.kind == "word":
            word = key


def _as_notation(key: str, following: Sequence[Token], *, leading: bool) -> str | None:
    """The hint for a word or symbol that reads as notation where it stands. `leading` is for a label's first word."""
    for piece in (key, *re.split("[/-]", key)):
        if piece in hints.OPERATOR_WORDS:
            return hints.OPERATOR_WORDS[piece]
    if key.startswith(("ad", "dis")) and closest(key, ("advantage", "disadvantage"), cutoff=0.82):
        return hints.EDGE
    if following and (hint := hints.PHRASES.get(f"{key} {fold(following[0].text)}")):
        return hint
    if key in hints.TWO_FACED_WORDS:
        objects = [token for token in following if fold(token.text) != "the"]
        ordinary = objects and objects[0].kind == "word" and fold(objects[0].text) not in _MAKES_NOTATION
        return None if ordinary and not (leading and key in _SIZES) else hints.TWO_FACED_WORDS[key]
    numbered = bool(following) and following[0].kind == "number"
    if key in hints.OPERATOR_LETTERS and (leading or numbered):
        return hints.OPERATOR_LETTERS[key]
    if key == "%" and leading:
        return hints.GENERAL
    slip = leading and numbered and not following[0].spaced and key.isalpha() and len(key) <= 2
    return hints.GENERAL if slip and key not in _TARGETS else None


def _check_resumption(labels: Sequence[Sequence[Token]], token: Token) -> None:
    """Refuse notation after a label unless it plainly belongs to the roll."""
    texts = [fold(each.text) for each in labels[-1]]
    if token.kind == "tag":
        return
    if token.kind == "times":  # `2d6+3 fire * 2` would double only the 3.
        raise token.refusal(hints.SCALE)
    if token.text == "!":
        raise token.refusal("To explode dice, put ! straight after them: 3d6!.")
    commented = any(label[0].text in "#!" for label in labels)
    in_brackets = texts.count("(") > texts.count(")")
    after_number = labels[-1][-1].kind == "number" and token.kind == "sign"
    if commented or in_brackets or after_number or texts[-1] in _NEGATIONS.split():
        raise token.refusal("Put all that counts before the label: d20+5 adv stealth." + _AS_A_TAG)


def _check_hyphen(after_a_label: Sequence[Token]) -> None:
    """The end of `goblin-2` may be part of a name, or a penalty."""
    sign, *rest = after_a_label
    if sign.typed == "-" and not sign.spaced and any(each.kind == "number" and not each.spaced for each in rest):
        raise sign.refusal("To subtract, put a space before the -." + _AS_A_TAG)


def _label_text(label: Sequence[Token]) -> str:
    """The label as typed, less the punctuation that sets it apart from the dice."""
    text = label[0].source[label[0].start : label[-1].end]
    if not re.match(r":\w+:", text):  # An emoji's name keeps its colons.
        text = text.lstrip(_SEPARATORS + " ").rstrip(",:; ")
    return re.sub(r"^\(([^()]*)\)$", r"\1", text).strip()
