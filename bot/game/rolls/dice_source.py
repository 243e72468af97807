"""Chooses where each die comes from: typed faces, the table's seed, or the secret source."""

import math
from collections.abc import Iterable
from fractions import Fraction

from bot.dice import Expression, Rolled, roll, roll_extreme
from bot.dice.sources import TypedFaces
from bot.errors import UserError
from bot.game.context import TableContext
from bot.rules.check import Draw, Purpose, Term, Throw
from bot.rules.resolution import Source
from bot.store import tables

MAX_DICE_AT_ONCE = 10_000
# A GM may leave these out of `rolled`, and the bot then throws them.
_OPTIONAL = (Purpose.GM, Purpose.TARGET, Purpose.DAMAGE)


class DiceSource:
    """The dice of one interaction."""

    def __init__(self, ctx: TableContext, rolled: str | None = None, *, main_only: bool = False) -> None:
        self._session = ctx
        self.typed = TypedFaces(rolled) if rolled else None
        self._main_only = main_only
        self._drawn = self._asked_for = 0

    def source(self, public: frozenset[Purpose]) -> Source:
        """Dice in the `public` roles come from the seed. No others touch it, or its count."""

        def throw(term: Term, role: Purpose) -> Throw:
            dice = _dice(term)
            if not dice.dice_count:
                return as_throw(term, role, roll(dice, self._secret_face))
            self._asked_for += 0 if term.hidden and not self._session.is_gm else dice.dice_count
            if self._asked_for > MAX_DICE_AT_ONCE:
                raise UserError(f"That is too many dice: the limit is {MAX_DICE_AT_ONCE:,} over all the rolls.")
            if self.typed and self._is_typed(term, role, self.typed):
                return as_throw(term, role, roll(dice, self.typed), typed=True)
            if role not in public or term.hidden:
                return as_throw(term, role, roll(dice, self._secret_face))
            table = self._session.table
            if not self._drawn:
                tables.count_draw(self._session.db, table)
            draw = Draw(table.seed_number, table.draws, self._session.visitor.interaction_id, self._drawn)
            return as_throw(term, role, roll(dice, self._public_face), draw=draw)

        return throw

    def _is_typed(self, term: Term, role: Purpose, typed: TypedFaces) -> bool:
        if self._main_only:
            return role in (Purpose.MAIN, Purpose.PRELUDE)
        return not term.hidden and (role not in _OPTIONAL or typed.remaining > 0)

    def _secret_face(self, sides: int) -> int:
        return self._session.world.randomness.secret_face(sides)

    def _public_face(self, sides: int) -> int:
        ctx, index = self._session, self._drawn
        self._drawn += 1
        return ctx.world.randomness.public_face(
            ctx.table.seed, ctx.table.draws, ctx.visitor.interaction_id, index, sides
        )


def reusing(throws: Iterable[Throw], fresh: Source) -> Source:
    """The same dice as before wherever the same term comes up again."""
    unused = [throw for throw in throws if throw.dice]

    def throw(term: Term, role: Purpose) -> Throw:
        for place, earlier in enumerate(unused):
            if (earlier.role, earlier.name, earlier.dice) == (role, term.name, _dice(term).text):
                return unused.pop(place)
        return fresh(term, role)

    return throw


def forfeiting(better_by: int, *, roll_under: bool) -> Source:
    """Every die at its worst for the saver, with the main roll `better_by` points better."""

    def throw(term: Term, role: Purpose) -> Throw:
        highest = roll_under and role is Purpose.MAIN
        nudge = better_by if role is Purpose.MAIN else 0
        return as_throw(term, role, roll_extreme(_dice(term), highest=highest, better_by=nudge))

    return throw


def as_throw(term: Term, role: Purpose, rolled: Rolled, *, typed: bool = False, draw: Draw | None = None) -> Throw:
    value = rolled.value
    fraction = value.as_integer_ratio() if isinstance(value, Fraction) and value.denominator > 1 else None
    faces, sides = tuple(rolled.faces), tuple(rolled.sides)
    return Throw(
        term.name, math.floor(value), role, _dice(term).text, rolled.shown, faces, sides, fraction, typed, draw
    )


def _dice(term: Term) -> Expression:
    assert isinstance(term.amount, Expression), "a source is only asked about dice"
    return term.amount
