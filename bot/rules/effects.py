"""Lasting effects. Rulesets return them as data; the game applies them."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.rules.sheet import Stats
from bot.text import fold, plural

EVERYONE = 0
"""Stands for the whole table in a list of user ids."""

ROUND = 10
MINUTE = 60
DAY = 86_400
MONTH = 30 * DAY
_UNITS = {"month": MONTH, "week": 7 * DAY, "day": DAY, "hour": 3_600, "minute": MINUTE, "round": ROUND, "second": 1}
_SPELLINGS = {"m": MINUTE, "mins": MINUTE, "hr": 3_600, "hrs": 3_600, "secs": 1, "rd": ROUND, "rds": ROUND}
_SPAN = re.compile(r"(\d{1,9}|an?(?= ))\s*([a-z]+)(?:[\s,]+and\b)?[\s,]*")
LONGEST_DURATION = 120 * MONTH


class Effect(Struct, frozen=True, omit_defaults=True):
    """Effects are only ever added, so that a ruling can take one back and a hidden save disturbs none.

    Of those that share a `slot`, one stands: the highest `rank`, and then the newest. An effect with no
    name stands only to cancel the others in its slot.
    """

    name: str
    note: str = ""
    bonus: str | None = None
    immune: bool = False
    against: str | None = None  # A tag that the roll must carry. Those that rulesets make start with @.
    ruleset: str | None = None
    disables: str | None = None  # A piece of gear, by its folded name.
    slot: str | None = None
    rank: int = 0
    data: Stats = {}
    tells_margin: bool = False  # If so, it is hidden from whoever couldn't see the target.
    seconds: int | None = None
    after_encounter: int | None = None  # Ends this many seconds after the encounter does.

    # The game fills in the rest.
    id: int = 0
    known_to: tuple[int, ...] = (EVERYONE,)
    ends_at: int | None = None
    order: int = 0
    root: str | None = None  # The save that began it. A ruleset passes this on to an effect that continues it.
    origin: str | None = None  # The secrecy of the save that earned it.
    reminder: str | None = None
    added_by_owner: bool = False

    @property
    def hidden(self) -> bool:
        return EVERYONE not in self.known_to

    def is_known_to(self, user_id: int | None) -> bool:
        return EVERYONE in self.known_to or user_id in self.known_to

    def made_known(self, to: int) -> "Effect":
        return self if self.is_known_to(to) else replace(self, known_to=(*self.known_to, to))


def standing(effects: Iterable[Effect]) -> tuple[Effect, ...]:
    """The effects in force, once each slot has been decided."""
    winners: dict[object, Effect] = {}
    for place, effect in enumerate(effects):
        slot = (effect.ruleset, effect.slot) if effect.slot else place
        rival = winners.get(slot)
        if not rival or (effect.rank, effect.order) >= (rival.rank, rival.order):
            winners[slot] = effect
    return tuple(effect for effect in winners.values() if effect.name)


def read_duration(text: str) -> int:
    """Seconds, from `3 rounds` or `1h 30m`."""
    key, position, seconds = fold(text), 0, 0
    while span := _SPAN.match(key, position):
        units = [size for name, size in _UNITS.items() if f"{name}s".startswith(span[2])]
        size = _SPELLINGS.get(span[2]) or (units[0] if units else None)
        if size is None:
            break
        seconds += size * (int(span[1]) if span[1].isdecimal() else 1)
        position = span.end()
    if position < len(key) or not seconds:
        raise UserError("Give a duration with its unit, such as 3 rounds, 10 minutes or 1h 30m.")
    if seconds > LONGEST_DURATION:
        raise UserError(f"That is too long: the limit is {duration_text(LONGEST_DURATION)}.")
    return seconds


def duration_text(seconds: int) -> str:
    parts = []
    for name, size in _UNITS.items():
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(plural(count, name))
    return " ".join(parts) or "no time"
