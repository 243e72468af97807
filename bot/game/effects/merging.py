"""Effects of one name merge: which one a new effect replaces, and what it keeps of that."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from bot.game.roster.standing import NAMED, changes_saves, is_named, known_by, standing, table_knows
from bot.rules.effects import Effect
from bot.rules.notation.inflicts import degree_of, without_degree
from bot.store.records import AppliedEffect
from bot.text import whole_number


def new_key(name: str, unique: object = None) -> str:
    """Without `unique`, the one that a GM's effects of that name share, so that rulings can come in any order."""
    return f"{NAMED}{without_degree(name)} {unique or ''}"


def ever_called(versions: Sequence[AppliedEffect], name: str) -> list[AppliedEffect]:
    """Every version of the effects that have had this name."""
    bare = without_degree(name)
    keys = {each.effect.key for each in versions if without_degree(each.effect.name) == bare}
    return [each for each in versions if each.effect.key in keys]


def namesake(in_force: Iterable[AppliedEffect], name: str) -> AppliedEffect | None:
    """The effect that a new one of this name merges with."""
    same = [
        each for each in in_force if is_named(each.effect) and without_degree(each.effect.name) == without_degree(name)
    ]
    return max(same, key=lambda each: (table_knows(each), each.by_gm), default=None)


def nearest_namesake(
    versions: Sequence[AppliedEffect],
    clock: int,
    name: str,
    owner_id: int | None,
    author_knows: Callable[[AppliedEffect], bool],
) -> AppliedEffect | None:
    """The table's, or else the owner's, or else the author's. So what a reader doesn't know can't sway the choice."""
    if not (versions := ever_called(versions, name)):
        return None
    owners = (each for each in known_by(versions, clock, owner_id) if author_knows(each))
    choices = (known_by(versions, clock, None), owners, standing(versions, clock, author_knows))
    return next(filter(None, (namesake(each, name) for each in choices)), None)


def with_gaps_noted(given: Effect) -> Effect:
    """A named effect as someone gave it, with what it doesn't speak of. Its duration is always its own."""
    gaps = ("ongoing", "repeat", *(() if changes_saves(given) else ("bonus", "immune", "defence", "against")))
    return replace(given, left_out=tuple(name for name in gaps if not getattr(given, name)))


def renewed(old: Effect, new: Effect) -> Effect:
    """A new effect in place of one of its name."""
    spares_before = 0 if changes_saves(new) else old.spares_before
    return replace(new, key=old.key, spares_before=spares_before, **inherited(old, new))


def inherited(old: Effect, new: Effect) -> dict[str, Any]:
    """The parts that the new one leaves out. A penalty that went by the old one's degree follows the new degree."""
    kept = {name: getattr(old, name) for name in new.left_out}
    was, now, penalty = degree_of(old.name), degree_of(new.name), whole_number(kept.get("bonus") or "")
    if was and now and was != now and penalty and penalty % was == 0:
        kept["bonus"] = f"{penalty // was * now:+}"
    return kept
