"""Takes a user's id, and the names that they played under, out of any stored record."""

import re
from collections.abc import Collection
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bot.game.roster.standing import NAMED
from bot.rules.check import Grade
from bot.store.records import Roll
from bot.text import fold

T = TypeVar("T")

FORGOTTEN = "Someone"

# By the name of a field or an option. Any other text is read by the rules, and must stay as it is.
_TYPED = {
    "against",
    "inflicts",
    "item",
    "label",
    "name",
    "note",
    "preset",
    "reminder",
    "scene",
    "spell",
    "targets",
    "title",
}
_QUOTING = {"conditions", "details", "extras", "headline", "notes", "part", "subject", "topic"}
_IN_NOTICES = {"bearer", "caster", "effect", "remark", "text", "uncounted", "working"}
_WORDS = _TYPED | _QUOTING | _IN_NOTICES
_PROSE = {"against", "label", "name", "preset", "reminder"}
_FOLDED = {"effect_key", "key", "repeats", "scope"}
_TAG = re.compile(r"\[[^\[\]]+\]")
_ONE_USER = {"author_id", "owner_id", "player_id"}
_USERS = {"gm_users", "known_to", "mentions"}


class Scrubber:
    def __init__(
        self,
        user_id: int,
        names: Collection[str],
        mark: int = 0,
        kept: Collection[str] = (),
        spared: Collection[str] = (),
    ) -> None:
        """`mark` tells this user's names from those of others who have been forgotten.

        `kept` has longer names that hold one of theirs, and that stay whole. Those in `spared` stay in prose.
        """
        self._spared = set(map(fold, spared))
        self._kept = set(map(fold, kept))
        self._user_id = user_id
        self._stand_ins = {name: f"{mark}.{place}" for place, name in enumerate(sorted(set(map(fold, names))))}
        longest_first = sorted(spellings({*names, *kept}), key=len, reverse=True)
        either = "|".join(map(re.escape, longest_first))
        self._pattern = re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.IGNORECASE) if names else None

    def __call__(self, record: T) -> T:
        """A copy of the record, with everything in it scrubbed."""
        scrubbed: T = self._scrub(record, "")
        return scrubbed

    def _scrub(self, value: Any, field: str) -> Any:
        match value:
            # Tor's aura and Pip's aura must stay two effects.
            case str() if self._pattern and field in _FOLDED and value.startswith(NAMED):
                own = value.removeprefix(NAMED)
                return NAMED + self._pattern.sub(
                    lambda name: self._unless_kept(name[0], self._stand_ins.get(fold(name[0]), "")), own
                )
            case str() if self._pattern and (field in _WORDS or field in _FOLDED):
                stand_in = fold(FORGOTTEN) if field in _FOLDED else FORGOTTEN
                spared = self._spared if field in _PROSE else ()
                return self._pattern.sub(
                    lambda name: name[0] if fold(name[0]) in spared else self._unless_kept(name[0], stand_in), value
                )
            case str() if self._pattern and "[" in value:  # In dice, only a tag is free text.
                return _TAG.sub(lambda tag: self._scrub(tag[0], "name"), value)
            case int() if field in _ONE_USER and value == self._user_id:
                return None
            case tuple() if field in _USERS:
                return tuple(user_id for user_id in value if user_id != self._user_id)
            case tuple() | list():
                return type(value)(self._scrub(each, field) for each in value)
            case dict():
                return {name: self._scrub(each, name) for name, each in value.items()}
            case Struct() if not isinstance(value, Grade):
                fields = {name: self._scrub(getattr(value, name), name) for name in value.__struct_fields__}
                # Another's character keeps its name, even if that holds the forgotten one.
                return replace(value, **fields | ({"name": value.name} if isinstance(value, Roll) else {}))
        return value

    def _unless_kept(self, name: str, stand_in: str) -> str:
        return name if fold(name) in self._kept else stand_in


def spellings(names: Collection[str]) -> set[str]:
    """Each name in lower case, both as it was typed and as keys hold it."""
    return {*map(str.lower, names), *map(fold, names)}
