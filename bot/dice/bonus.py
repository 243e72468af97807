"""Reads a bonus: dice or a number to add to a roll, and whether the roll has advantage or disadvantage."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from bot.dice.expression import Expression
from bot.dice.notation import build, check_lasting
from bot.dice.tokens import JOINERS, Token, scan


class Bonus(Struct, frozen=True):
    """Advantage and disadvantage belong to the roll that gets the bonus, and never change `dice`."""

    dice: Expression | None
    advantage: bool
    disadvantage: bool

    @property
    def changes_the_die(self) -> bool:
        return self.advantage or self.disadvantage


@lru_cache(maxsize=2048)
def parse_bonus(text: str, *, lasting: bool = False) -> Bonus:
    """Read `-2`, `1d4 adv` or `-10%`. A `lasting` bonus is added to roll after roll, so it may have few dice."""
    tokens, edges = _without_edges(scan(text))
    dice = build(_without_percent_signs(tokens)) if tokens or not edges else None
    if dice and lasting:
        check_lasting([dice])
    return Bonus(dice, advantage="a" in edges, disadvantage="d" in edges)


def _without_edges(tokens: Sequence[Token]) -> tuple[list[Token], set[str]]:
    """The tokens less `adv`, `dis` and what joins those to the rest; and the first letters of those found."""
    rest: list[Token] = []
    edges: set[str] = set()
    after_edge = False
    for token in tokens:
        if token.kind == "edge":
            while rest and rest[-1].text.lower() in (*JOINERS, "+"):
                rest.pop()
            if (letter := token.text[0].lower()) in edges or (rest and not rest[-1].ends_value):
                raise token.refusal("Write adv or dis once, beside the rest of the bonus: 1d4 adv.")
            edges.add(letter)
            after_edge = True
        elif not (after_edge and token.text.lower() in JOINERS):
            rest.append(token)
            after_edge = False
    return rest, edges


def _without_percent_signs(tokens: Sequence[Token]) -> Sequence[Token]:
    """Percentile games write their points as `-10%`. In a product, the sign would mean a share, so it is left in."""
    if any(token.kind == "times" for token in tokens):
        return tokens
    return [
        token
        for place, token in enumerate(tokens)
        if not (token.text == "%" and place and tokens[place - 1].kind in ("number", "dice"))
    ]
