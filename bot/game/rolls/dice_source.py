"""Chooses where each die comes from: typed faces, the table's seed, or the secret source."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from msgspec.structs import replace

from bot.dice import roll, roll_extreme
from bot.dice.sources import TypedFaces
from bot.game.context import TableContext
from bot.rules.check import Draw, Purpose, Term, Throw
from bot.rules.resolution import Source, as_throw, dice_of
from bot.store import tables
from bot.store.records import Roll

# A GM may leave these out of `rolled`, and the bot then throws them.
_OPTIONAL = (Purpose.GM, Purpose.TARGET, Purpose.DAMAGE, Purpose.DURATION)
_THE_ROLL = (Purpose.MAIN, Purpose.SPARE)


class DiceSource:
    """The dice of one interaction."""

    def __init__(self, ctx: TableContext, rolled: str | None = None, *, main_only: bool = False) -> None:
        self._ctx = ctx
        self.typed = TypedFaces(rolled) if rolled else None
        self._main_only = main_only
        self._drawn = 0

    def source(self, public: frozenset[Purpose], *, provable: bool = True) -> Source:
        """Dice with a `public` purpose come from the seed. No others touch it, or its count.

        Without `provable`, the roll's own dice don't either: a proof would show that one of two had been kept.
        """
        ctx, randomness = self._ctx, self._ctx.world.randomness

        def throw(term: Term, purpose: Purpose) -> Throw:
            dice = dice_of(term)
            if not term.hidden or ctx.is_gm:  # A refusal mustn't tell a player of a hidden effect.
                ctx.budget.spend(dice=dice.cost, steps=2 + len(dice.text) // 4)
            if self.typed and dice.cost and self._is_typed(term, purpose, self.typed):
                return as_throw(term, purpose, roll(dice, self.typed), typed=True)
            if not provable and purpose in _THE_ROLL and Purpose.MAIN in public:
                return as_throw(term, purpose, roll(dice, randomness.unproven_face))
            if purpose not in public or term.hidden or not dice.cost:
                return as_throw(term, purpose, roll(dice, randomness.secret_face))
            if not randomness.gives_proofs:
                return as_throw(term, purpose, roll(dice, randomness.unproven_face))
            if not self._drawn:
                tables.count_draw(ctx.db, ctx.table)
            draw = Draw(ctx.table.seed_number, ctx.table.draws, ctx.invoker.interaction_id, self._drawn)
            return as_throw(term, purpose, roll(dice, self._public_face), draw=draw)

        return throw

    def _is_typed(self, term: Term, purpose: Purpose, typed: TypedFaces) -> bool:
        if self._main_only:
            return purpose in (Purpose.MAIN, Purpose.PRELUDE)
        return not term.hidden and (purpose not in _OPTIONAL or typed.remaining > 0)

    def _public_face(self, sides: int) -> int:
        ctx, index = self._ctx, self._drawn
        self._drawn += 1
        return ctx.world.randomness.public_face(
            ctx.table.seed, ctx.table.draws, ctx.invoker.interaction_id, index, sides
        )


def reusing(throws: Iterable[Throw], fresh: Source) -> Source:
    """The same dice as before wherever the same term comes up again."""
    unused = [throw for throw in throws if throw.dice]

    def throw(term: Term, purpose: Purpose) -> Throw:
        wanted = _mark(purpose, term.name, dice_of(term).text)
        for place, earlier in enumerate(unused):
            if _mark(earlier.purpose, earlier.name, earlier.dice) == wanted:
                return replace(unused.pop(place), name=term.name, purpose=purpose)
        for place, earlier in sorted(enumerate(unused), key=lambda each: each[1].name != term.name):
            is_its_own = purpose is Purpose.DAMAGE or (purpose is Purpose.MODIFIER and earlier.name == term.name)
            if earlier.purpose is purpose and is_its_own and (reworked := _with_faces_of(earlier, term)):
                del unused[place]
                return reworked
        return fresh(term, purpose)

    return throw


def _with_faces_of(earlier: Throw, term: Term) -> Throw | None:
    """`4d6+3` with the faces of `4d6`. None unless it throws just the same dice."""
    faces = deque(earlier.faces)
    try:
        rolled = roll(dice_of(term), lambda sides: min(sides, faces.popleft()))
    except IndexError:
        return None
    is_same = bool(earlier.faces) and tuple(rolled.sides) == earlier.sides
    return as_throw(term, earlier.purpose, rolled, typed=earlier.typed, draw=earlier.draw) if is_same else None


def thrown_for(roll: Roll) -> list[Throw]:
    """Its dice since any reroll, including those that an amendment has left out and that another may want back."""
    found = defaultdict[object, list[Throw]](list)
    for result in filter(None, (roll.result, *reversed(roll.earlier))):
        places = Counter[object]()
        for throw in result.throws:
            places[mark := _mark(throw.purpose, throw.name, throw.dice)] += 1
            found[mark] += [throw] if places[mark] > len(found[mark]) else []
        if result.ruling == "reroll":
            break
    return [throw for throws in found.values() for throw in throws]


def _mark(purpose: Purpose, name: str, dice: str) -> object:
    """Either of two d20s may be the one kept, and damage keeps its dice when its type is corrected."""
    return Purpose.MAIN if purpose is Purpose.SPARE else purpose, name if purpose is not Purpose.DAMAGE else "", dice


def forfeiting(better_by: int, *, roll_under: bool) -> Source:
    """Every die at its worst for the roller, with the main roll `better_by` points better."""

    def throw(term: Term, purpose: Purpose) -> Throw:
        main = purpose in _THE_ROLL
        return as_throw(
            term, purpose, roll_extreme(dice_of(term), highest=roll_under and main, better_by=better_by * main)
        )

    return throw
