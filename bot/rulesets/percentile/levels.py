"""Reads `levels`: what a graded spell does on a Minus, a Plus and a Critical."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import cycle

from msgspec import Struct

from bot.errors import UserError
from bot.rules.notation.damage_types import known_type
from bot.text import fold, normal

_NAMES = ("minus", "plus", "crit(?:ical)?")
_LEVEL_NAMED = re.compile(  # One that is left once each place's own name has been taken off.
    rf"(?i)(?:on (?:an? )?)?(?:success )?(?:{'|'.join(_NAMES)}|grievous|fail(?:ure|ed)?)(?: save| success)? ?[:=]"
)
_PARTS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10, "twentieth": 20}
_IN_WORDS = {
    **dict.fromkeys(("full", "normal", "all"), "1"),
    **dict.fromkeys(("half", "halved", "halves"), "1/2"),
    "quartered": "1/4",
    **{
        f"{count}{part}{'s' * (times > 1)}": f"{times}/{size}"
        for part, size in _PARTS.items()
        for times, count in enumerate(("", "two ", "three ", "four ")[: size - 1], start=1)
    },
    **dict.fromkeys(("none", "no", "nothing", "negates", "negated", "unharmed", "unaffected"), "0"),
    **dict.fromkeys(("zero", "nil", "immune", "resisted", "fully resisted", "ignored", "avoided"), "0"),
    **dict.fromkeys(("harmless", "unhurt", "unscathed", "safe", "fine"), "0"),
}
_SHARE_IN_WORDS = re.compile(
    rf"(?:takes? )?(?:a |one )?({'|'.join(_IN_WORDS)})(?:$| (?:damage|dmg|effect|harm|injury)\b| and\b)"
)
_FRACTION = r"(?<![\d/])[1-3] ?/ ?(?:[2-5]|8|10)(?![\d%/])"
_SHARE = re.compile(rf"({_FRACTION}|\d+(?:\.\d+)?(?= ?%|$)) ?%?")
_TAKEN_OFF = re.compile(
    r"[\d./ ]+%? ?(?:damage |dmg )?(?:less|fewer|off|reduc|resist|absor|block|prevent|negat|ignor|avoid|mitigat|lower)"
)
_OF_SOMETHING_ELSE = re.compile(
    r"[\d./ ]+%? (?:of )?(?:speed|slow|move|duration|time|range|distance|strength|stat|skill|act)"
)
_AFTER_A_SHARE = ("damage", "dmg", "effect", "of", "and", "plus", "but", "then", "taken")
_LATE_SHARE = re.compile(
    rf"(?:%|{_FRACTION})(?! (?:to|on|rounds?|turns?|minutes?|hours?|speed|movement)\b(?! (?:the )?(?:damage|dmg)))"
    rf"|^[-+.\d]+$|\b(?:half|{'|'.join(_PARTS)})s? (?:of |damage|dmg)"
)
_SEPARATORS = ("[;|]", ",", r"(?<=[\d%]) ?/ ?| / ", r"(?<=[\d%]) (?=\d)")


class Level(Struct, frozen=True):
    share: Fraction | None = None  # None leaves it to the house.
    words: str = ""
    is_unclear: bool = False  # Its share may be of something else than the damage.

    @property
    def speaks_of_damage(self) -> bool:
        return bool(re.search(r"^\d*d\d[\d\s+-]*$|\b(?:damage|dmg)\b", fold(self.words)))


@lru_cache(maxsize=256)
def read_levels(text: str) -> tuple[Level, ...]:
    # A fraction's slash is set aside, so that `1/2` is a half while `50/25/10` is three levels.
    guarded = re.sub(_FRACTION, lambda found: found[0].replace(" ", "").replace("/", "\0"), normal(text).strip(",;| "))
    guarded = re.sub(r"(?<=\d),(?=\d)" if ";" in guarded else r"(?<=^0),(?=\d)", ".", guarded)  # Decimal commas.
    separator = next((each for each in _SEPARATORS if re.search(each, guarded)), ";")
    parts = [part.strip().replace("\0", "/") for part in re.split(separator, guarded)]
    parts = [
        re.sub(rf"(?i)^(?:success )?{name}(?: save| success)?: ?", "", part) for name, part in zip(cycle(_NAMES), parts)
    ]
    if len(parts) > len(_NAMES) or any(map(_LEVEL_NAMED.match, parts)):
        raise UserError("“levels” takes up to three, for Minus, Plus and Critical in that order: 50%; slowed; 10%.")
    if any(re.match(_FRACTION, part) for part in parts):  # Beside a fraction, 1 is the whole.
        parts = ["100%" if part == "1" else part for part in parts]
    return tuple(map(_level, parts))


def _level(text: str) -> Level:
    if _TAKEN_OFF.match(fold(text)):
        raise UserError(f"“levels” takes the share that gets through, and “{text}” is the share that doesn't.")
    if re.fullmatch(r"(?:double|triple)d?(?: damage)?", fold(text)):
        raise UserError(f"A success takes at most all of it, so “{text}” can't be in “levels”.")
    if worded := _SHARE_IN_WORDS.match(fold(text).replace("-", " ")):
        is_limited = re.match(r" (?:on|for|to|against|until) ", fold(text)[worded.end() :])
        return Level(Fraction(_IN_WORDS[worded[1]]), text, bool(is_limited))
    if _OF_SOMETHING_ELSE.match(fold(text)):
        return Level(None, text)
    figure = _SHARE.match(text)
    if not figure:
        if _LATE_SHARE.search(fold(text)):
            raise UserError(f"In “{text}”, put the share first, from 0% to 100%, as in: 50% and slowed.")
        return Level(None, text)
    share = Fraction(figure[1]) if "/" in figure[1] else Fraction(figure[1]) / 100
    if share > 1 or ("." in figure[1] and "%" not in figure[0]):
        raise UserError("A share in “levels” is a percentage from 0% to 100%, or a fraction such as 1/2.")
    word = re.match(r" ?([^\W\d]+)", fold(text[figure.end() :]))
    is_unclear = bool(word and word[1] not in _AFTER_A_SHARE and not known_type(word[1]))
    return Level(share, text if text[figure.end() :] else "", is_unclear)
