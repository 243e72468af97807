"""Text as people type it: tidying, comparing, shortening and guessing."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

# Controls, direction overrides, and the fillers that pass for blanks.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b\u200e\u200f"
    "\u202a-\u202e\u2060-\u206f\u2800\u3164\ud800-\udfff\ufeff\uffa0]"
)
# Accents, joiners and variation selectors: kept in a name, but ignored when names are compared.
_DECORATION = re.compile("[\u0300-\u036f\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef]")
_KEYBOARD = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {"\u2044": "/", "\u3001": ",", "\u3002": "."}
)
# NFKC would turn `1½` into `11/2` and `2²` into `22`, so those are set apart from their neighbours first.
_SET_APART = str.maketrans(
    {fraction: f" {fraction}" for fraction in "¼½¾⅓⅔⅕⅛"} | {power: f"^{power}" for power in "⁰¹²³⁴⁵⁶⁷⁸⁹"}
)
_PLURAL = re.compile(r"(?<=x)es$|(?<=\w\w[^isu])s$")
_NO_GAPS = str.maketrans("", "", " -_")
_INTEGER = re.compile(r"([+-]?) ?(\d{1,12})(?:[.,]0{1,2})?")
_SAVE = re.compile(r" (?:saves?|saving throws?)$", re.IGNORECASE)


def tidy(text: str) -> str:
    """One line, with single spaces and nothing invisible. Text that shows nothing becomes empty."""
    line = " ".join(_INVISIBLE.sub("", text).split())
    return line if fold(line) else ""


def normal(text: str) -> str:
    """What every parser reads: full-width forms, and the quotes and dashes that phones substitute, made plain."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text).translate(_SET_APART)).translate(_KEYBOARD)


@lru_cache(maxsize=2048)
def fold(text: str) -> str:
    """The form in which names are compared: no case, accents or typographic variants."""
    bare = _DECORATION.sub("", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(bare.translate(_KEYBOARD).split())


@lru_cache(maxsize=2048)
def squashed(text: str) -> str:
    """Folded, singular and with nothing between its words: `Will Power` is `willpower`, and `Reflexes` is `reflex`."""
    return _PLURAL.sub("", fold(text).translate(_NO_GAPS))


def whole_number(text: str) -> int | None:
    """Read `13`, `+13`, `−2` or a spreadsheet's `13.0`."""
    match = _INTEGER.fullmatch(fold(normal(text)))
    return int(match[1] + match[2]) if match else None


def signed(number: int) -> str:
    return f"{number:+}".replace("-", "−")


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listing(words: Sequence[str], conjunction: str = "and", *, most: int | None = None) -> str:
    """`a, b and c`, ending in `and 3 more` if there are over `most`."""
    if most and len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def closest(typed: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_key = {fold(name): name for name in names}
    matches = difflib.get_close_matches(fold(typed), by_key, n=1, cutoff=cutoff)
    return by_key[matches[0]] if matches else None


def did_you_mean(typed: str, names: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to append to an error, or nothing."""
    guess = closest(typed, names, cutoff)
    return f" Did you mean {guess}?" if guess else ""


def guess_or_choices(typed: str, names: Collection[str]) -> str:
    """A sentence to append to an error, for a set of names that is short enough to list."""
    return did_you_mean(typed, names) or f" Choose {listing(list(names), 'or')}."


def misspelling_of(typed: str, names: Iterable[str]) -> str | None:
    """The name that `typed` is one slip away from. It is stricter than `closest`, for where any word is allowed."""
    key, names = fold(typed), list(names)
    swapped = {key[:n] + key[n + 1] + key[n] + key[n + 2 :] for n in range(1, len(key) - 1)}
    return next((name for name in names if fold(name) in swapped), None) or closest(key, names, cutoff=0.86)


def without_save(name: str) -> str:
    """`Reflex`, from `Reflex save` or `Reflex saving throws`."""
    return _SAVE.sub("", name)


def versus(subject: str, label: str | None) -> str:
    return f"{subject} vs {label}" if label else subject


def with_part(name: str, part: str) -> str:
    """`Mira: Cloak`, for an item that saves by itself."""
    return f"{name}: {part}" if part else name
