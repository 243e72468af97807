"""Reads and writes lengths of game time, such as `1h 30m` and `1d4 rounds`."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from bot.dice import Expression, check_lasting, parse
from bot.dice.expression import bounds
from bot.dice.tokens import NUMBER_WORDS, plain, scan
from bot.errors import UserError
from bot.text import clip, did_you_mean, fold, plural

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MONTH = 30 * DAY
MOST_MONTHS = 120

_CLOCK = {"month": MONTH, "week": 7 * DAY, "day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1}
# A round's length is the table's to choose. The limit is judged before that is known, by this one.
_SIZES = _CLOCK | {"round": 10, "turn": 10 * MINUTE}
UNIT_NAMES = tuple(f"{unit}s" for unit in _SIZES)
_SHORT = {"m": "minute", "mins": "minute", "hr": "hour", "hrs": "hour", "secs": "second", "wk": "week", "wks": "week"}
_UNITS = (
    {f"{unit}s"[:length]: unit for unit in (*_CLOCK, "round") for length in range(1, len(unit) + 2)}
    | dict.fromkeys(("rd", "rds", "rnd", "rnds"), "round")
    | dict.fromkeys(("turn", "turns"), "turn")
    | _SHORT
)
# Before a number, `d`, `w`, `ro` and `mi` are dice notation.
_UNIT = re.compile(
    rf"(?<![a-z'])(?!(?:d|w|ro|mi)[\d%<>=])({'|'.join(_UNITS)})(?![a-z])(?:\.(?!\d))?( and a half(?! [a-z]))?"
    r"[ ,]*(?:and\b|(?:plus\b|[+&])(?=.))?[ ,]*"
)
# The `d` of `1d12h30m` and the `w` of `1w2d` are units, though they stand between numbers.
_UNDER_A_DAY = "h|hrs?|m|mins?|s|secs?"
_RUN_TOGETHER = re.compile(rf"(?<=\d)(d(?=\d+(?:{_UNDER_A_DAY})(?![a-z]))|w(?=\d+[dhms]))")
_DAYS_OR_DICE = re.compile(rf"(?<![a-z\d])(\d+)d(4|6|8|10|12|20|100)({_UNDER_A_DAY})\b(?! \d)")
_NUMBER = re.compile(r"\d+|\d{1,3}(?:,\d{3})+|\d*\.\d+")
_FRACTION = re.compile(r"(?:(\d+) )?(\d+/[1-9]\d*)(?: (?:of )?an?)?")
_AMOUNT_WORDS: dict[str, Fraction | int] = {
    **NUMBER_WORDS,
    **dict.fromkeys(("a", "an"), 1),
    **dict.fromkeys(("half", "half a", "half an", "a half"), Fraction(1, 2)),
}
_FIGHT = r"(?:(?:the|this|an?|one|1) )?(?:encounter|fight|combat|battle)"
_ENCOUNTER = re.compile(rf"(?:(?:until|till) )?(?:the )?(?:(?:end|rest) of )?{_FIGHT}(?: ends| is over)?\.?")
_NEXT_TURN = re.compile(r"(?:until|till) (?:the )?(?:(?:end|start) of )?(?:[a-z']+ )?next (?:turn|round)\.?")
_SAVE_ENDS = re.compile(r"\bsave[ds]?\b")
_EXAMPLES = "Give a duration with its unit, such as 3 rounds, 1d4 rounds, 10 minutes, 1h 30m or encounter."


class Duration(Struct, frozen=True):
    """A length of time, which may depend on dice and on how long a round is."""

    fixed_seconds: int = 0
    fixed_rounds: int = 0
    dice: tuple[Expression, ...] = ()
    units: tuple[str, ...] = ()  # What each of the dice counts.
    until_encounter_ends: bool = False

    @property
    def text(self) -> str:
        """The text that `parse_duration` reads back."""
        if self.until_encounter_ends:
            return "until the encounter ends"
        rolled = [f"{dice.text} {unit}s" for dice, unit in zip(self.dice, self.units, strict=True)]
        rounds = [plural(self.fixed_rounds, "round")] if self.fixed_rounds else []
        return " ".join([*rolled, *_counted(self.fixed_seconds, _CLOCK), *rounds])

    def seconds(self, round_seconds: int, totals: Sequence[int] = ()) -> int:
        """The length, given a total for each of `dice`. It is 0 for one that ends with the encounter."""
        sizes = _SIZES | {"round": round_seconds}
        rolled = sum(max(1, total) * sizes[unit] for total, unit in zip(totals, self.units, strict=True))
        return self.fixed_seconds + self.fixed_rounds * round_seconds + rolled


@lru_cache(maxsize=1024)
def parse_duration(text: str) -> Duration:
    """Read amounts with their units, or words for the rest of the encounter."""
    key = fold(plain(text)).removeprefix("for ")
    if _ENCOUNTER.fullmatch(key):
        return Duration(until_encounter_ends=True)
    if _NEXT_TURN.fullmatch(key):
        return Duration(fixed_rounds=1)
    if _SAVE_ENDS.search(key):
        raise UserError("For a save each round, write just “save ends” in a save's “inflicts”: Held, save ends.")
    seconds = rounds = Fraction()
    rolled: list[tuple[Expression, str]] = []
    for amount, unit in _amounts(key):
        if isinstance(amount, Expression):
            rolled.append((amount, unit))
        elif unit == "round":
            rounds += amount
        else:
            seconds += amount * _SIZES[unit]
    if not (seconds or rounds or rolled):
        raise UserError(_EXAMPLES)
    if seconds.denominator > 1 or rounds.denominator > 1:
        raise UserError("A duration comes to whole rounds or seconds, such as 2 rounds or 1.5 hours.")
    duration = Duration(int(seconds), int(rounds), tuple(dice for dice, _ in rolled), tuple(unit for _, unit in rolled))
    check_lasting(duration.dice)
    if duration.seconds(_SIZES["round"], [_most(dice) for dice in duration.dice]) > MOST_MONTHS * MONTH:
        raise UserError(f"That is too long: the limit is {MOST_MONTHS} months.")
    return duration


def mentions_time(text: str) -> bool:
    """Whether text is meant as a duration, even one that will be refused."""
    key = fold(text)
    return bool(_UNIT.search(key) or _ENCOUNTER.search(key) or key.startswith(("for ", "until ", "till ")))


def duration_text(seconds: int, round_seconds: int) -> str:
    """`3 rounds`, or `1 hour 30 minutes`."""
    return " ".join(_counted(seconds, _CLOCK | {"round": round_seconds})) or "no time"


def _counted(seconds: int, sizes: Mapping[str, int]) -> Iterator[str]:
    for unit in sorted(sizes, key=sizes.__getitem__, reverse=True):
        count, seconds = divmod(seconds, sizes[unit])
        if count:
            yield plural(count, unit)


def _amounts(key: str) -> Iterator[tuple[Fraction | Expression, str]]:
    if unclear := _DAYS_OR_DICE.search(key):
        days, number, unit = unclear.groups()
        raise UserError(f"Write {days}d{number} {_UNITS[unit]}s for dice, or {days}d {number}{unit} for days and more.")
    key, position = _RUN_TOGETHER.sub(r"\1 ", key), 0
    for match in _UNIT.finditer(key):
        yield _amount(key[position : match.start()].strip()), _UNITS[match[1]]
        if match[2]:
            yield Fraction(1, 2), _UNITS[match[1]]
        position = match.end()
    if rest := key[position:]:
        guess = did_you_mean(rest.split()[-1], (*UNIT_NAMES, "encounter"), cutoff=0.7)
        raise UserError(f"I can't read “{clip(rest, 40)}”.{guess} {_EXAMPLES}")


def _amount(text: str) -> Fraction | Expression:
    if text in _AMOUNT_WORDS:
        return Fraction(_AMOUNT_WORDS[text])
    if _NUMBER.fullmatch(text):
        return Fraction(text.replace(",", ""))
    if mixed := _FRACTION.fullmatch(text):
        return int(mixed[1] or 0) + Fraction(mixed[2])
    if (whole := text.removesuffix(" and a half")) != text and isinstance(number := _amount(whole), Fraction):
        return number + Fraction(1, 2)
    # Arithmetic without dice is refused, since `2-8 rounds` means a range.
    if text.startswith("-") or not any(token.kind == "dice" for token in scan(text)):
        raise UserError(f"I can't read “{clip(text, 40)}” as an amount. {_EXAMPLES}" if text else _EXAMPLES)
    dice = parse(text)
    if _most(dice) < 1:
        raise UserError(f"{dice.text} never comes to 1. {_EXAMPLES}")
    return dice


def _most(dice: Expression) -> int:
    return math.floor(bounds(dice.root)[1])
