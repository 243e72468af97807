"""One entry of a sheet or of house rules, and the values that it takes."""

import re
from dataclasses import dataclass
from functools import lru_cache

from bot.errors import UserError
from bot.rules.notation.damage_types import ALL, known_type, read_type_list, type_list_text
from bot.text import clip, fold, guess_or_choices, listing, normal, whole_number

Value = int | bool | str
LONGEST_LIST = 400
_CONDITION_ADVICE = "A d20 sheet has “condition immunities”, and /effect add has “immune” and “against”."
SWITCHES = dict.fromkeys(("yes", "y", "true", "on", "1"), True) | dict.fromkeys(
    ("no", "n", "none", "false", "off", "0"), False
)
_WITH_MODIFIER = re.compile(r"(\d+) ?\( ?(?:[+-] ?\d+|0) ?\)")
_AMONG_CHOICES = ("and", "in", "save", "saves", "saving", "throws")
_THOUSANDS = re.compile(r"\d{1,3},\d{3}")


@dataclass(frozen=True, eq=False)
class Stat:
    """A whole number, unless it has choices or its default is a switch."""

    name: str
    low: int = -999
    high: int = 999
    default: Value | None = None
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    opposites: tuple[str, ...] = ()  # Words that turn a switch off.
    is_score: bool = False  # An ability score, which people confuse with its modifier.
    is_count: bool = False  # Something that people gain, so that a sign would read as a change.
    setting: str = ""  # A house value with this description is also an option of /table settings.
    group: str = ""  # The Edit box leaves out a group of stats until one of them is set.
    no_percent: str = ""  # Why a percentage is refused. Without a reason, its sign is ignored.

    @property
    def hint(self) -> str:
        if self.is_score:
            return f"The score, from {self.low} to {self.high}, and not its modifier"
        return f"As on your sheet, from {self.low} to {self.high}" if self.low >= 0 else "As on your sheet"

    @property
    def is_number(self) -> bool:
        return not (self.choices or isinstance(self.default, bool) or isinstance(self, ListStat))

    def read(self, text: str) -> Value:
        key = fold(normal(text))
        value: Value | None
        if isinstance(self.default, bool):
            value, wanted = SWITCHES.get(key), "yes or no"
        elif self.choices:
            value, wanted = self._choice(key), listing(self.choices, "or")
        else:
            value, wanted = self._number(key), f"a whole number from {self.low:,} to {self.high:,}"
        if value is None:
            raise UserError(f"{self.name} takes {wanted}, not “{clip(text, 40)}”.")
        return value

    def _choice(self, key: str) -> str | None:
        matches = [choice for choice in self.choices if fold(choice).startswith(key)]
        return key if key in self.choices else matches[0] if len(matches) == 1 else None

    def _number(self, key: str) -> int | None:
        if self.is_score and key.startswith(("+", "-")):
            raise UserError(
                f"“{clip(key, 40)}” looks like a modifier. {self.name} takes the score itself, "
                f"from {self.low} to {self.high}, with no sign. On a d20 sheet, a save itself is as in: DEX save +2."
            )
        if self.is_score and key.endswith("%"):
            raise UserError(f"{self.name} takes the score itself, and not a percentage. Saves are worked out from it.")
        if self.no_percent and self.low > 0 and key.startswith("+"):
            raise UserError(f"“{clip(key, 40)}” looks like a modifier, and {self.name} takes the number needed.")
        if self.is_count and key.startswith("+"):
            raise UserError(f"{self.name} takes the whole amount, and “{clip(key, 40)}” looks like a change to it.")
        if self.is_score and (both := _WITH_MODIFIER.fullmatch(key)):
            key = both[1]
        if self.high >= 1_000 and _THOUSANDS.fullmatch(key):
            key = key.replace(",", "")
        if self.no_percent and key.endswith("%"):
            raise UserError(f"{self.name} can't be “{clip(key, 40)}”. {self.no_percent}")
        number = whole_number(key.removesuffix("%"))
        return number if number is not None and self.low <= number <= self.high else None


@dataclass(frozen=True, eq=False)
class Maximum(Stat):
    """A number that may be written after what is left of it, as in `12/20`."""

    def _number(self, key: str) -> int | None:
        left, _, most = key.rpartition("/")
        number, now = super()._number(most.strip()), whole_number(left or "0")
        return number if number is not None and now is not None and now <= number else None


@dataclass(frozen=True, eq=False)
class ListStat(Stat):
    """Any of its choices, kept in their order as `Dexterity, Constitution`."""

    def holds(self, word: str) -> bool:
        return len(word) > 2 and self._choice(fold(word)) is not None

    def read(self, text: str) -> str:
        words = [word for word in re.findall(r"[^\s,;/&.]+", fold(normal(text))) if word not in _AMONG_CHOICES]
        for word in words or [text]:
            if not self.holds(word):
                raise UserError(f"{self.name} can't list “{clip(word, 40)}”.{guess_or_choices(word, self.choices)}")
        chosen = {self._choice(word) for word in words}
        return ", ".join(choice for choice in self.choices if choice in chosen)


@dataclass(frozen=True, eq=False)
class Defence(ListStat):
    """Types of damage, kept as `type_list_text` writes them."""

    takes_amounts: bool = True

    def holds(self, word: str) -> bool:
        return word.startswith(("[", '"')) or fold(word) == ALL or known_type(word) is not None

    def read(self, text: str) -> str:
        if re.search(r'(?<!")\bpoisoned\b', fold(text)):
            raise UserError(f"Poisoned is a condition. {_CONDITION_ADVICE} For the damage, write: {self.name} poison")
        types = read_type_list(text) if len(text) <= LONGEST_LIST else ()
        written = type_list_text(types)
        if not 0 < len(written) <= LONGEST_LIST:
            raise UserError(f"{self.name} takes types of damage, up to the limit of {LONGEST_LIST} characters.")
        for name, amount in types:
            if amount is not None and not (amount and self.takes_amounts):
                raise UserError(f"“{name} {amount}” means nothing here. Write: {self.name} {name}")
        return written


@lru_cache(maxsize=4096)
def entry_key(name: str) -> str:
    return fold(name).replace("_", " ").replace("-", " ")
