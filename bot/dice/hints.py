"""The words and symbols that people mean as notation, each with the spelling that works here."""

import re

from bot.dice.tokens import Token
from bot.text import fold

GENERAL = "That isn't dice notation. Try something like 2d6+3."
EDGE = "Use adv or dis once, on a single die, as in d20+5 adv, or spell it out: 2d20kh1."
SCALE = "Use * or /, with brackets around all that they apply to: (2d6+3)*2. To roll again, repeat the command."
ADD = "Use + or -, and then a number or dice: d20+5."
_KEEP = "Keep dice with kh or kl, and drop them with dh or dl, straight after the dice: 2d20kl1, 4d6dl1."
_REROLL = "Use ro1 to reroll once, or rr1 to keep on: 4d6ro1."
_EXPLODE = "Use ! to explode, as in 3d6!."
_CLAMP = "Use mi or ma for the least or most that a die counts: 8d6mi2."
_COUNT = (
    "Dice are added up here, and successes aren't counted. Roll them plain, as in 6d6, and the card shows the faces."
)
_DIE = "Write dice with a d and their sides, without spaces: 2d6."
_ROUND = "A result is rounded down. To round a half up, add 1 first: (1d6+1)/2."
_REPEAT = "To repeat a roll or make another, use the command again. Put + between them to add them."


def _by_word(words_by_hint: dict[str, str]) -> dict[str, str]:
    return {word: hint for hint, words in words_by_hint.items() for word in fold(words).split()}


OPERATOR_WORDS = _by_word(
    {
        EDGE: "adv advantage disadv disadvantage vorteil nachteil ventaja desventaja vantagem desvantagem avantage "
        "désavantage преимущество преимуществом помеха помехой",
        SCALE: "halve halved doubled tripled twice thrice multiply multiplied divided squared "
        "✖ ➗ \N{ASTERISK OPERATOR} ⋅ ^",
        ADD: "plus minus subtract subtracting плюс минус ± \N{HEAVY PLUS SIGN} ➖",
        _KEEP: "kh kl dh dl highest lowest",
        _REROLL: "rr reroll rerolls rerolled rerolling re-roll",
        _ROUND: "ceil roundup",
        _EXPLODE: "ie open-ended explode explodes exploded exploding",
        _CLAMP: "maximise maximize maximised maximized",
        _COUNT: "< > = ≤ ≥ ≠ successes",
    }
)
"""Never part of a label."""

TWO_FACED_WORDS = _by_word(
    {
        EDGE: "dis",
        SCALE: "half double triple quarter times divide crit",
        ADD: "add adding sub less más menos moins",
        _KEEP: "keep keeping drop dropping discard take best worst higher lower high low",
        _CLAMP: "min max minimum maximum",
    }
)
"""Ordinary words in `keep watch`, and notation in `keep 3`."""

PHRASES = {"round up": _ROUND, "rounded up": _ROUND, "at least": _CLAMP, "at most": _CLAMP, "open ended": _EXPLODE}
"""Pairs of ordinary words that are notation together."""

OPERATOR_LETTERS = _by_word(
    {
        SCALE: "x \u0445",
        _KEEP: "k h l",
        _REROLL: "r ro ir ra",
        _EXPLODE: "e xo",
        _CLAMP: "mi ma",
        _COUNT: "t f cs cf",
        _DIE: "d w \u0434 \u043a",
    }
)
"""Other bots' operators, or ours without their numbers."""

_HINTS = OPERATOR_LETTERS | TWO_FACED_WORDS | OPERATOR_WORDS
_BY_PLACE = (
    (re.compile(r"(?:r[or]?|(?<=!))[<>](?!=)", re.I), "Bots disagree about < and >. Use <= or >=, as in 4d6ro<=2."),
    (re.compile(r"(?<=\d)\.\d"), "Use whole numbers, or divide: 3/2."),
    (re.compile(r"(?<=\d),\d{3}\b"), "Write numbers without commas: 1000."),
    (re.compile(r"[,;]\s*(?:\d|d\d)|(?<=\d)[x#]\s*\d*d\d", re.I), _REPEAT),
    (re.compile(r"%"), "Leave out the %. For percentile dice, write d100."),
    (re.compile(r"[\[\]]"), "A tag is words in square brackets, after its dice: 2d6[fire]."),
)


def hint_for(token: Token, previous: Token | None = None, otherwise: str = GENERAL) -> str:
    """What to write in place of a token that can't stand where it does."""
    if previous and previous.kind == "number" and re.match(r"[kt]\d", token.source[token.start :], re.I):
        return _DIE  # Polish and Swedish dice, which are other games' operators.
    if token.kind == "step":
        return "An operator goes straight after its dice: 4d6dl1+2."
    if previous and previous.ends_value and token.kind in ("dice", "number", "open"):
        return _between(previous, token)
    if token.kind == "close":
        return "A pair of brackets needs both ends, and something inside: (2d6+3)*2."
    placed = (hint for pattern, hint in _BY_PLACE if pattern.match(token.source, token.start))
    return next(placed, _HINTS.get(fold(token.text), otherwise))


def _between(left: Token, right: Token) -> str:
    """The hint for two values with no operator between them."""
    if left.kind == "number" and right.kind == "open" and right.spaced:
        return "Of a stat block's 28 (8d6), give only the dice. To multiply, use *."
    if right.kind != "dice":
        return "Put +, - or * between two numbers."
    if right.text[0].isdecimal():
        return _REPEAT
    if left.source[left.end : right.start].strip():
        return f"To repeat a roll or make another, use the command again. Put + before {right.text} to add it."
    if left.kind == "number":
        return f"Write {left.text}{right.text} for that many dice, or {left.text}+{right.text} to add."
    return "Put + between dice, or use dl1 to drop the lowest."
