"""Reads dice notation, and refuses anything that could mean two things."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args
from msgspec.structs import replace

from bot.dice.expression import (
    Binary,
    Clamp,
    Dice,
    Drop,
    Explode,
    Expression,
    Keep,
    Node,
    Reroll,
    Step,
    Wrapped,
    bounds,
    dice_in,
)
from bot.errors import UserError
from bot.text import clip, normal

MAX_LENGTH = 300
MAX_DICE = 1_000
MAX_SIDES = 10_000
MAX_NUMBER = 1_000_000
MAX_RESULT = 1_000_000_000
MAX_NESTING = 10
MAX_STEPS = 4
MAX_LASTING_DICE = 20  # In a bonus that is added to roll after roll.
MAX_EXPECTED_THROWS = 5_000

_GRAMMAR = r"""
?start: sum
?sum: product | sum SIGN product -> binary
?product: factor | product TIMES factor -> binary
?factor: atom | SIGN atom -> signed
?atom: NUMBER -> number
     | DICE STEP* -> dice
     | EDGE -> edge_die
     | "(" sum ")" -> brackets
     | atom TAG -> tagged
     | atom EDGE -> edged

DICE.2: /[0-9]*d([0-9]+|%|f(?![a-z]{3}))/i
STEP: /(k[hl]?|d[hl])[0-9]+|(?<!\s)(k[hl]?|d[hl])(?![a-z])|(r[or](<=|>=|=)?|m[ia])[0-9]+|!((<=|>=|=)?[0-9]+)?/i
EDGE: /(adv|dis|(dis)?advantage)(?![a-z0-9])/i
NUMBER: /[0-9]+/
SIGN: /[+-]/
TIMES: /[*×\/÷]/
TAG: /\[[^\[\]]+\]/
%ignore /\s+/
"""
_STEP = re.compile(r"([a-z]+|!)(<=|>=|=)?([0-9]*)")
# What follows the dice is a label only if it couldn't be an attempt at more notation.
_LIKE_NOTATION = re.compile(
    r"""[\d+\-*/×÷()\[\]<>=!%.,]
    | ([a-z]{1,2}[<>=]*\d | [a-z]{1,2}[<>=] | d% | (r[or]?|e|m[ia]|d|df|k[hl]?|d[hl])(?!\S) | x\s*\d)
    | (adv|dis|(dis)?advantage)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_mentions_edge = re.compile("adv|dis", re.IGNORECASE).search
_multiplies = re.compile("[*×/÷]").search
_AMBIGUOUS = (
    (re.compile(r"(r[or]|!)?[<>](?!=)", re.I), "Bots disagree about < and >. Use <= or >=, as in 4d6ro<=2."),
    (re.compile(r"r(?![a-z])", re.I), "Bots disagree about r. Use ro1 to reroll once, or rr1 to keep on."),
    (re.compile(r"e(?![a-z])", re.I), "Bots disagree about e. Use ! to explode, as in 3d6!."),
    (re.compile(r"d\d", re.I), "Put + between dice, or use dl1 to drop the lowest."),
    (re.compile(r"\d"), "Put + or - between two numbers."),
)


class _Refusal(Exception):
    def __init__(self, position: int | None, reason: str) -> None:
        self.position = position or 0
        self.reason = reason


@lru_cache(maxsize=2048)
def parse(text: str) -> Expression:
    return _read(text, labelled=False)[0]


def parse_bonus(text: str, most_dice: int = MAX_LASTING_DICE) -> Expression:
    """Dice that are added to a roll."""
    if re.match(r"\s*(adv|dis)", text, re.IGNORECASE):
        raise UserError("A bonus is added to the roll, so adv or dis would add a whole d20. Give a number or dice.")
    if (bonus := parse(text)).dice_count > most_dice:
        raise UserError(f"That is too many bonus dice: the limit here is {most_dice:,}.")
    return bonus


def parse_labelled(text: str) -> tuple[Expression, str]:
    """Dice, and the words that follow them: `2d6+3 dragon fire`."""
    return _read(text, labelled=True)


def _read(text: str, *, labelled: bool) -> tuple[Expression, str]:
    if len(text) > MAX_LENGTH:
        raise UserError(f"Those dice are too long: the limit is {MAX_LENGTH} characters.")
    text = text.strip()
    try:
        return _expression(text), ""
    except _Refusal as refusal:
        before, rest = text[: refusal.position], text[refusal.position :]
        if labelled and before[-1:].isspace() and rest and not _LIKE_NOTATION.match(normal(rest)):
            with suppress(_Refusal):
                return _expression(before), rest.removeprefix("#").strip()
        place = f"{clip(before[::-1], 30)[::-1]}▸{clip(rest, 30)}"
        raise UserError(f"I can't roll “{place}”. {refusal.reason}") from None


def _expression(text: str) -> Expression:
    if text.count("(") > MAX_NESTING:
        _check_nesting(text)
    try:
        parsed: Any = _parser().parse(normal(text))
    except UnexpectedCharacters as error:
        raise _unreadable(text, error.pos_in_stream) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise _Refusal(len(text), "It stops short. Try something like 2d6+3.") from None
        raise _unreadable(text, error.token.start_pos) from None
    root: Node = _apply_edges(parsed) if _mentions_edge(text) else parsed
    count = sum(dice.count for dice in dice_in(root))
    if count > MAX_DICE:
        raise UserError(f"That is too many dice: the limit is {MAX_DICE:,}.")
    if _multiplies(text) or "!" in text:  # Sums of dice and numbers within their limits can't reach this one.
        _check_range(root, text)
    return Expression(root, text.strip(), count)


def _check_range(root: Node, text: str) -> None:
    try:
        low, high = bounds(root)
    except ZeroDivisionError:
        slash = re.search("[/÷]", text)
        raise _Refusal(slash and slash.start(), "That could divide by zero.") from None
    if max(-low, high) > MAX_RESULT:
        raise UserError(f"That could come to more than the limit of {MAX_RESULT:,}.")


def _check_nesting(text: str) -> None:
    depth = 0
    for bracket in re.finditer("[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if depth > MAX_NESTING:
            raise _Refusal(bracket.start(), f"The limit is {MAX_NESTING} levels of brackets.")


def _unreadable(text: str, position: int | None) -> _Refusal:
    hints = (hint for pattern, hint in _AMBIGUOUS if pattern.match(text, position or 0))
    return _Refusal(position, next(hints, "That isn't dice notation. Try something like 2d6+3."))


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def number(self, token: Token) -> Node:
        if int(token) > MAX_NUMBER:
            raise _Refusal(token.start_pos, f"The limit for a number is {MAX_NUMBER:,}.")
        return int(token)

    def dice(self, token: Token, *steps: Token) -> Node:
        written_count, kind = token.lower().split("d")
        count = int(written_count or 1)
        sides = {"%": 100, "f": 3}.get(kind) or int(kind)
        if not 1 <= count <= MAX_DICE:
            raise _Refusal(token.start_pos, f"Roll from 1 die to the limit of {MAX_DICE:,}.")
        if not 1 <= sides <= MAX_SIDES:
            raise _Refusal(token.start_pos, f"A die has from 1 side to the limit of {MAX_SIDES:,}.")
        text = f"{count if count > 1 else ''}d{'F' if kind == 'f' else sides}{''.join(steps).lower()}"
        dice = Dice(text, count, sides, offset=-2 if kind == "f" else 0)
        return replace(dice, steps=_steps(dice, steps)) if steps else dice

    def binary(self, left: Node, symbol: Token, right: Node) -> Node:
        written: Any = {"×": "*", "÷": "/"}.get(symbol, str(symbol))
        return Binary(written, left, right)

    def signed(self, sign: Token, inner: Node) -> Node:
        return Wrapped(inner, "−") if sign == "-" else inner

    def brackets(self, inner: Node) -> Node:
        return Wrapped(inner, "(", ")")

    def tagged(self, inner: Node, tag: Token) -> Node:
        return Wrapped(inner, after=f" {tag}")

    def edge_die(self, edge: Token) -> Node:
        if edge.column != 1:
            raise _Refusal(edge.start_pos, "That would add another d20. Write it first, or after the die: d20 adv.")
        return _twice(Dice("d20", 1, 20), edge)

    def edged(self, inner: Node, edge: Token) -> Node:
        return Wrapped(inner, after=edge)  # A marker that _apply_edges takes out again.


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def _steps(dice: Dice, tokens: tuple[Token, ...]) -> tuple[Step, ...]:
    if len(tokens) > MAX_STEPS:
        raise _Refusal(tokens[MAX_STEPS].start_pos, f"The limit is {MAX_STEPS} operators on one set of dice.")
    steps: list[Step] = []
    left = dice.count
    throws = float(dice.count)
    for token in tokens:
        step = _step(token, dice.sides)
        if isinstance(step, Keep | Drop):
            left = min(left, step.count) if isinstance(step, Keep) else left - step.count
            if left < 1:
                raise _Refusal(token.start_pos, "That leaves no dice.")
        elif dice.offset:
            raise _Refusal(token.start_pos, "Fudge dice can only be kept or dropped.")
        elif isinstance(step, Explode) or (isinstance(step, Reroll) and step.repeat):
            stops = dice.sides - len(step.faces)
            if not stops or (throws := throws * dice.sides / stops) > MAX_EXPECTED_THROWS:
                reason = f"That would go on too long: the limit is {MAX_EXPECTED_THROWS:,} throws on average."
                raise _Refusal(token.start_pos, reason)
        if isinstance(step, Explode) and any(isinstance(earlier, Explode) for earlier in steps):
            raise _Refusal(token.start_pos, "Dice explode once: use a single !.")
        steps.append(step)
    return tuple(steps)


def _step(token: Token, sides: int) -> Step:
    match = _STEP.fullmatch(token.casefold())
    if not match:
        raise _Refusal(token.start_pos, "That isn't dice notation.")
    name, comparison, digits = match.groups()
    if name[0] in "kd":
        return (Keep if name[0] == "k" else Drop)(int(digits or 1), highest=name[-1] != "l")
    face = int(digits or sides)
    if not 1 <= face <= sides:
        raise _Refusal(token.start_pos, f"A d{sides} has no such face.")
    if name[0] == "m":
        return Clamp(face, minimum=name == "mi")
    faces = range(1 if comparison == "<=" else face, (sides if comparison == ">=" else face) + 1)
    return Explode(faces) if name == "!" else Reroll(faces, repeat=name == "rr")


def _twice(die: Dice, edge: Token) -> Dice:
    highest = edge[0] in "aA"
    text = f"2{die.text}k{'h' if highest else 'l'}1"
    return replace(die, text=text, count=2, steps=(*die.steps, Keep(1, highest)))


def _apply_edges(root: Node) -> Node:
    """`adv` belongs to the d20 wherever it is written, so `d20+1d4 adv` doubles the right die."""
    edges: list[Token] = []
    every = list(dice_in(root))
    candidates = [dice for dice in every if dice.sides == 20] or every

    def rebuild(node: Node, doubled: Dice | None) -> Node:
        if isinstance(node, Binary):
            return Binary(node.symbol, rebuild(node.left, doubled), rebuild(node.right, doubled))
        if isinstance(node, Wrapped):
            inner = rebuild(node.inner, doubled)
            if isinstance(node.after, Token):
                edges.append(node.after)
                return inner
            return replace(node, inner=inner)
        return doubled if doubled and node is candidates[0] else node

    bare = rebuild(root, None)
    if not edges:
        return root
    single = len(candidates) == 1 and candidates[0].count == 1
    if len(edges) > 1 or not single or any(isinstance(step, Explode) for step in candidates[0].steps):
        raise _Refusal(edges[-1].start_pos, "Use adv or dis once, on a single die, or spell it out: 2d20kh1.")
    return rebuild(bare, _twice(candidates[0], edges[0]))
