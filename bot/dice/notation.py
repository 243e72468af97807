"""Reads dice notation, and refuses anything that could mean two things.

sum     = product {("+" | "-") product}
product = factor {("*" | "/") factor}
factor  = ["+" | "-"] (number | dice {step} | "(" sum ")") {tag}
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from bot.dice import hints
from bot.dice.expression import Binary, Exact, Expression, Node, Wrapped, bounds
from bot.dice.steps import MAX_DICE, read_dice
from bot.dice.tokens import MAX_LENGTH, Token, scan, spelling
from bot.errors import UserError

MAX_NUMBER = 1_000_000
MAX_RESULT = 1_000_000_000
MAX_NESTING = 10
MAX_COST = 10_000
MAX_LASTING_DICE = 20
MAX_LASTING_COST = 100

_END = Token("end", "", False, "", 0, 0)


@lru_cache(maxsize=2048)
def parse(text: str) -> Expression:
    """Dice and numbers, with no label."""
    return build(scan(text))


def build(tokens: Sequence[Token], longest: int = MAX_LENGTH) -> Expression:
    """The expression that these tokens spell. Every one of them must have a part in it."""
    if not tokens:
        raise UserError("Give a number or dice, such as 2d6+3.")
    text = spelling(tokens)
    if len(text) > longest:
        raise UserError(f"That is too long once it is spelt out: the limit is {longest} characters.")
    parser = _Parser(spell_out_edge(tokens))
    root = parser.whole()
    cost = math.ceil(parser.throws)
    _check_amount(parser.dice_count, cost, MAX_DICE, MAX_COST)
    # Sums of dice and numbers that are within their own limits can't reach this one.
    if parser.multiplies or cost > parser.dice_count:
        low, high = bounds(root)
        if max(-low, high) > MAX_RESULT:
            raise UserError(f"That could come to more than the limit of {MAX_RESULT:,}.")
    return Expression(root, text, parser.dice_count, cost)


def check_lasting(expressions: Iterable[Expression]) -> None:
    """Refuse more dice than something that is rolled again and again, such as an effect, may have."""
    every = list(expressions)
    count, cost = sum(each.dice_count for each in every), sum(each.cost for each in every)
    _check_amount(count, cost, MAX_LASTING_DICE, MAX_LASTING_COST)


def _check_amount(count: int, cost: int, most_dice: int, most_throws: int) -> None:
    if count > most_dice:
        raise UserError(f"That is too many dice: the limit is {most_dice:,}.")
    if cost > most_throws:
        raise UserError(f"That is too many rerolls and explosions: the limit is {most_throws:,} throws on average.")


def spell_out_edge(tokens: Sequence[Token]) -> Sequence[Token]:
    """Turn `adv` or `dis` into a second die and a keep. It belongs to the d20 wherever it is written."""
    edges = [place for place, token in enumerate(tokens) if token.kind == "edge"]
    if not edges:
        return tokens
    place, edge = edges[-1], tokens[edges[-1]]
    if len(edges) > 1:
        raise edge.refusal(hints.EDGE)
    if place and not tokens[place - 1].ends_value:
        raise edge.refusal("That would add another d20. Write it first, or after the die: d20 adv.")
    if place + 1 < len(tokens) and tokens[place + 1].kind == "step":
        raise tokens[place + 1].refusal("Put adv or dis after the die's operators: d20ro1 adv.")
    rest = [*tokens[:place], *tokens[place + 1 :]]
    keep = replace(edge, kind="step", text="kh1" if edge.text[0] in "aA" else "kl1", spaced=False)
    if not place and not (rest and rest[0].kind == "dice"):  # `adv+5` brings its own d20.
        return [replace(edge, kind="dice", text="2d20"), keep, *rest]
    every = {index: read_dice(token, ())[0] for index, token in enumerate(rest) if token.kind == "dice"}
    candidates = [index for index, dice in every.items() if dice.sides == 20] or list(every)
    if len(candidates) != 1 or every[candidates[0]].count != 1:
        raise edge.refusal(hints.EDGE)
    die = candidates[0]
    after = _after_steps(rest, die + 1)
    if any(token.text[0] == "!" for token in rest[die:after]):
        raise edge.refusal(hints.EDGE)
    rest[die] = replace(rest[die], text=f"2{every[die].text}")
    rest.insert(after, keep)
    return rest


def _after_steps(tokens: Sequence[Token], place: int) -> int:
    while place < len(tokens) and tokens[place].kind == "step":
        place += 1
    return place


class _Parser:
    """One method for each rule of the grammar. It counts dice and throws as it goes."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = [*tokens, _END]
        self._place = self._depth = self.dice_count = 0
        self.throws: Exact = 0
        self.multiplies = False

    def whole(self) -> Node:
        root = self._sum()
        if self._tokens[self._place] is not _END:
            raise self._unexpected()
        return root

    def _sum(self) -> Node:
        node = self._product()
        while (token := self._tokens[self._place]).kind == "sign":
            self._place += 1
            node = Binary("+" if token.text == "+" else "-", node, self._product())
        return node

    def _product(self) -> Node:
        node = self._factor()
        while (token := self._tokens[self._place]).kind == "times":
            self._place += 1
            self.multiplies = True
            right, divides = self._factor(), token.text in "/÷"
            if divides and math.prod(bounds(right)) <= 0:  # Its ends have opposite signs, or one is 0.
                raise token.refusal("That could divide by zero.")
            node = Binary("/" if divides else "*", node, right)
        return node

    def _factor(self) -> Node:
        first = self._tokens[self._place]
        if first.kind == "sign":
            # `d20 + +2` is how macros add a signed number, but a doubled word is a slip.
            if self._place and "plus" in (first.typed.lower(), self._tokens[self._place - 1].typed.lower()):
                raise first.refusal(hints.ADD)
            self._place += 1
        node = self._value()
        while (tag := self._tokens[self._place]).kind == "tag":
            _check_tag(tag)
            self._place += 1
            node = Wrapped(node, after=f" {tag.text}")
        return Wrapped(node, "−") if first.text == "-" else node

    def _value(self) -> Node:
        token = self._tokens[self._place]
        if token.kind == "dice":
            first_step = self._place + 1
            self._place = _after_steps(self._tokens, first_step)
            dice, throws = read_dice(token, self._tokens[first_step : self._place])
            self.dice_count += dice.count
            self.throws += throws
            return dice
        if token.kind == "number":
            self._place += 1
            if (number := int(token.text)) > MAX_NUMBER:
                raise token.refusal(f"The limit for a number is {MAX_NUMBER:,}.")
            return number
        if token.kind == "open":
            return self._brackets()
        raise self._unexpected(hints.ADD if self._place else hints.GENERAL)

    def _brackets(self) -> Node:
        if self._depth == MAX_NESTING:
            raise self._tokens[self._place].refusal(f"The limit is {MAX_NESTING} levels of brackets.")
        self._place += 1
        self._depth += 1
        inner = self._sum()
        if self._tokens[self._place].kind != "close":
            raise self._unexpected()
        self._place += 1
        self._depth -= 1
        return Wrapped(inner, "(", ")")

    def _unexpected(self, otherwise: str = hints.GENERAL) -> UserError:
        token, previous = self._tokens[self._place], self._tokens[self._place - 1]
        if token is _END:
            return previous.refusal("It stops short. Try something like 2d6+3.", after=True)
        if token.kind == "word" and token.spaced and previous.ends_value:
            otherwise = "Leave out the words, or put them in square brackets: 1d4[Bless]."
        return token.refusal(hints.hint_for(token, previous, otherwise))


def _check_tag(tag: Token) -> None:
    """A tag changes nothing, so `d20[+5]` and `d20[adv]` mustn't pass for one."""
    kinds = {token.kind for token in scan(tag.text[1:-1])}
    if "word" not in kinds and (kinds & {"dice", "edge"} or kinds >= {"sign", "number"}):
        raise tag.refusal("Square brackets hold a tag, which doesn't count. Leave them out: d20+5 adv.")
