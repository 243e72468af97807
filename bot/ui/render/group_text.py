"""One roller's part of a group's card: a line that fits a phone, and further lines for whatever doesn't."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile

from bot.game.secrecy.views import RollView, View
from bot.rules.check import FAILURE, SUCCESS
from bot.rules.resolution import Result
from bot.ui.render import roll_text
from bot.ui.render.markdown import escape, size

_WIDTH = 41  # The characters that fit on a line of an embed at 390 px.
_NAME = 32
_SEPARATOR = " · "
_PLAIN = 8  # The rank of a plain Success or Failure.


class Detail(Enum):
    ARITHMETIC = auto()
    TOTAL = auto()
    LEAST = auto()


def lines(seen: View, rolls: Sequence[RollView], detail: Detail, limit: int = 35) -> list[str]:
    """The text for each roll. `limit` is kept to only at the least detail."""
    if detail is Detail.LEAST:
        return [_least(roll, limit) for roll in rolls]
    drawn = list(takewhile(bool, (_text(seen, roll, detail, says_outcome=True) for roll in rolls)))
    # The icon says as much as a plain Success or Failure does, so those go unless they fit on every line.
    return drawn if len(drawn) == len(rolls) else [_text(seen, roll, detail, says_outcome=False) for roll in rolls]


def _text(seen: View, roll: RollView, detail: Detail, *, says_outcome: bool) -> str:
    """Empty if there is no room to say a plain outcome."""
    result, head = roll.result, f"{roll_text.look(roll)[0]} **{roll_text.name(roll, _NAME)}**"
    if not result:
        return f"{head} {roll_text.outcome(roll)}{' · ⚖️ amended' * roll.amended_ahead}"
    facts = [fact for fact in _facts(seen, roll, result, detail) if fact[0] and (says_outcome or fact[1] != _PLAIN)]
    # A name is in bold, which is about a quarter wider.
    room, kept = _WIDTH - _width(head) - (_width(head) - 3) // 4 + len(_SEPARATOR) - 1, set()
    for text, _ in sorted(facts, key=lambda fact: fact[1]):
        if _width(text) + len(_SEPARATOR) <= room:
            room -= _width(text) + len(_SEPARATOR)
            kept.add(text)
    if any(rank == _PLAIN and text not in kept for text, rank in facts):
        return ""
    rest = [text for text, _ in facts if text not in kept]
    further = [*_packed(rest, _SEPARATOR), *_further_lines(seen, roll, result, detail)]
    shown = _SEPARATOR.join(text for text, _ in facts if text in kept)
    first = f"{head}{':' * shown.startswith('**')} {shown}".rstrip()  # Or a number in bold would run into the name.
    return "\n".join([first, *(f"↳ {line}" for line in further)])


def _facts(seen: View, roll: RollView, result: Result, detail: Detail) -> Iterator[tuple[str, int]]:
    """In the order of reading, each with its claim to a place on the first line: the lowest first."""
    is_plain = result.grade in (SUCCESS, FAILURE)
    if result.grade or not result.throws:
        yield roll_text.outcome(roll), _PLAIN if is_plain else 3
    if detail is Detail.TOTAL or not result.opening:
        own_target = result.target if result.target != seen.target else None
        yield roll_text.brief(result) + (f" vs {roll_text.number(own_target.total)}" if own_target else ""), 2
    if result.taken:
        yield roll_text.damage_taken(result.taken, noun=False), 0
    yield "💀 down" * roll.fell, 1
    yield roll_text.hit_points(*roll.hit_points) if roll.hit_points and not roll.fell else "", 5
    yield from ((escape(name, 30), 4) for name in result.conditions)
    yield escape(result.headline, 40), 4
    extras = [name for name in result.extras if name != "bonus" or result.ruling or not seen.bonus]
    if detail is Detail.ARITHMETIC and result.opening:  # The arithmetic names those that were added.
        extras = [name for name in extras if all(throw.name != name for throw in result.throws)]
    yield from ((escape(f"with {name}", 30), 6) for name in extras[:4])
    yield f"⚖️ {roll_text.RULINGS[result.ruling]}" if result.ruling else "", 1


def _further_lines(seen: View, roll: RollView, result: Result, detail: Detail) -> Iterator[str]:
    if detail is Detail.ARITHMETIC:
        yield from _packed(escape(result.prelude, 200).split())
        if result.opening:
            working = roll_text.arithmetic(result, 300, with_target=result.target != seen.target)
            yield from _packed(re.split(r" (?=[+−] |vs )", working))
        if result.notes and not result.headline:
            yield from _packed(escape(result.notes[0], 150).split())
    if result.ruling and roll.earlier:
        yield from _packed(f"at first {roll_text.past(roll, roll.earlier[0], 0)}".split())
    for line in roll_text.for_the_gm(roll):
        yield from _packed(line.replace("**", "").split())


def _least(roll: RollView, limit: int) -> str:
    facts = _fewest_facts(roll, roll.result) if roll.result else ""
    return f"{roll_text.look(roll)[0]} {roll_text.name(roll, max(5, limit - size(facts) - 4))} {facts}".rstrip()


def _fewest_facts(roll: RollView, result: Result) -> str:
    """The icon has to stand for the outcome, and a star for whatever else changed the numbers."""
    rolled = roll_text.brief(result).removeprefix("🎲")
    rolled = rolled if "/" in rolled else rolled.split("→")[-1]
    changed = any(name != "bonus" for name in result.extras) or any(part.reasons for part in result.taken)
    marks = "✳" * changed + "⚖️" * bool(result.ruling) + "💀" * roll.fell
    return _SEPARATOR.join(filter(None, (rolled + marks, "" if result.damage is None else f"**{result.damage}**")))


def _packed(pieces: Iterable[str], between: str = " ") -> list[str]:
    packed: list[str] = []
    for piece in pieces:
        if packed and _width(packed[-1] + between + piece) <= _WIDTH - 2:
            packed[-1] += between + piece
        else:
            packed.append(piece)
    return packed


@lru_cache(maxsize=1024)
def _width(text: str) -> int:
    """An emoji takes two places, and markup none."""
    return size(text.replace("**", "").replace("\\", "")) + text.count("✅") + text.count("❌")
