"""Presets, which named their characters and now hold their ids."""

import re
from collections.abc import Iterator, Sequence

from bot.store.records import Character, Named, Preset, Secrecy
from bot.store.upgrade import old, spelling
from bot.text import fold

_PART_OF_GROUP = re.compile(r"(.+?) ?(?:[x×] ?(?P<count>\d{1,9})|#?(?P<member>\d{1,9}))")
_KIND = re.compile(r"(.+) \((n?pc)\)")
_MOST_COMMAS = 5


def preset(was: old.Preset, owner_id: int, present: Sequence[Character], deleted: Sequence[Character]) -> Preset:
    """The characters are those that its user could name."""
    options = spelling.options(was.options)
    # A source that can't be found keeps its name, which is looked up again at each use.
    if source := "source" in options and _find(fold(str(options["source"])), present):
        del options["source"]
    present, deleted = ([c for c in some if owner_id in (0, c.owner_id)] for some in (present, deleted))
    return Preset(
        was.name,
        was.ruleset,
        was.trial,
        options,
        secrecy=None if was.secrecy is Secrecy.OPEN else was.secrecy,  # Open stood for the table's default.
        is_call=was.is_call,
        who=tuple(_named(key, present, deleted) for key in _pieces(fold(was.who or ""), [*present, *deleted])),
        source_id=source.id if source else None,
        amended_target=was.amended_target,
    )


def _pieces(who: str, characters: Sequence[Character]) -> Iterator[str]:
    """A name may hold commas, so the longest run of pieces that is one wins."""
    pieces = who.split(",")
    while pieces:
        runs = range(min(len(pieces), _MOST_COMMAS + 1), 1, -1)
        length = next((n for n in runs if _exact(",".join(pieces[:n]).strip(), characters)), 1)
        if key := ",".join(pieces[:length]).strip():
            yield key
        del pieces[:length]


def _named(key: str, present: Sequence[Character], deleted: Sequence[Character]) -> Named:
    """A name that fits nobody becomes someone who has been deleted."""
    if key == "party":
        return Named("party")
    for characters in (present, deleted):
        part = None if _exact(key, characters) else _PART_OF_GROUP.fullmatch(key)
        if part and (group := _find(part[1], characters)):
            if part["count"]:
                return Named("character", group.id, count=int(part["count"]))
            return Named("character", group.id, (int(part["member"]), int(part["member"])))
        if character := _find(key, characters):
            return Named("character", character.id)
    return Named("character")


def _find(key: str, characters: Sequence[Character]) -> Character | None:
    """By its whole name, or else as the only one whose name starts with the key or holds it."""
    starting = [each for each in characters if fold(each.name).startswith(key)]
    found = _exact(key, characters) or starting or [each for each in characters if key in fold(each.name)]
    return found[0] if len({fold(each.name) for each in found}) == 1 else None


def _exact(key: str, characters: Sequence[Character]) -> list[Character]:
    found = [each for each in characters if fold(each.name) == key]
    if not found and (kind := _KIND.fullmatch(key)):
        return [each for each in _exact(kind[1], characters) if each.is_npc == (kind[2] == "npc")]
    return found
