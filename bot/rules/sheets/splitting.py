"""Typed entries, such as `CON 14, ma: 12; resistant fire, cold`, split into names and values."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bot.errors import UserError
from bot.rules.notation.damage_types import EVASION_ADVICE, known_type
from bot.rules.sheets.stat import LONGEST_LIST, Defence, ListStat, Maximum, Stat
from bot.text import clip, normal

_LONGEST_ENTRY = 120
_MOST_WORDS_IN_A_NAME = 5
_SEPARATOR = re.compile(
    r""",(?!\d+(?![^\s,]))  # Not a comma inside a number.
    | (?<=[\d)])\ ?(?:/|\ and\ |\.)(?!\ ?\d)
    | (?<=\d)\.(?=\ )
    | (?<=\d)\ \+\ (?=[^\W\d])
    | (?:(?<=\ yes)|(?<=\ no))\ (?=[^\W\d])""",
    re.VERBOSE | re.IGNORECASE,
)
# `CON 14 MA 12` and `CON: 14 MA: 12` are two entries each, and `Tier 2 Armour: 5` is one.
_RUN_ON = re.compile(r"(\d[%)]?) (?=[^\d (/+-]\D{0,40}\d)")
_RUN_ON_WITH_COLONS = re.compile(r"([:=] ?[+-]?\w+%?(?: ?/ ?\d+| ?\([+-]?\d+\))?) (?=[^:=(]{1,40}[:=])")
# But two numbers before a colon are too many for one name: `Reflex 13 Will 10 Toughness: 8`.
_BEFORE_A_LONE_COLON = re.compile(r"^(?:[^\d:=]{1,40} [+-]?\d{1,5} ){2,}[^\d:=]{1,40}[:=] ?[+-]?\d+$")
_HEADING = re.compile(r"(?i)^(?:skills|attributes|ratings|schools): (?=[^\W\d]\D{0,40}\d)")
# `Dodge 4 Armour none` has no second number to show that it is two.
_RUN_ON_TO_A_WORD = re.compile(
    r"(?i)(\d[%)]?) (?=(?P<name>[^\W\d][^\d,:=]{0,40}?)(?:(?P<colon> ?[:=] ?)| )(?:none|default|yes|no)\b)"
)
_AFTER_A_NUMBER = re.compile(r"(?<=[\d%)]) (?=[^\W\d])")
_WITH_COLON = re.compile(r"(.+?) ?[:=] ?(.*)")
_WITHOUT_COLON = (
    re.compile(r"(.*?[^\s\d+-].*?) ?([+-]? ?\d[\d.,]*%?(?: ?\( ?[+-]? ?\d+ ?\))?)"),
    re.compile(r"(.+) (\S+)"),
)
# Without a colon, these could be read in two ways: `Wits 1d4`, `Charm 13+2`, `spells 1 5`, `Grit 3/5`.
_UNCLEAR = re.compile(r"\d ?[d+/-] ?\d+$| d\d+$| [+-]?\d+[.,]? [+-]?\d", re.IGNORECASE)
_DASHED = re.compile(r"(.*[^\s\d(-])(?:- ?| - )(\d+)")
_ENTRY_START = re.compile(r"(?:^[-•* ]*|, ?|[\d%)][./]? (?:and )?|\b(?:yes|no) )(?=[^\W\d])", re.IGNORECASE)
_AFTER_LIST_NAME = re.compile(r" ?([:=])? ?(?:(?:to|in) )?", re.IGNORECASE)
_WORD = re.compile(r"""\[[^\]]{1,40}\]|"[^"]{1,40}"|[^\W\d][\w']*""")
_NAME_WORD = re.compile(r"[ /-]?[^\W\d]+")
_NUMBER_NEXT = re.compile(r" ?[+-]? ?\d")
_COLON_NEXT = re.compile(r" ?[:=]")
_VALUE_AHEAD = re.compile(r"[^,]*?[\d:=]")
_NAME_WITH_COMMAS = re.compile(
    r"(?:^|(?<=[\d;|]))[,. ]{0,2}+([^\W\d]+(?:, [^\W\d]+){1,3},? or )(?=[^\W\d][^\d\n,;]{0,30}(?:\d|$))", re.MULTILINE
)
_A_WHOLE_ENTRY = r"(?m)(?:^|(?<=[,;])) ?{}(?= ?(?:[,;]|$))"
_VALUE_FIRST = re.compile(_A_WHOLE_ENTRY.format(r"(?<!\d,)(\d{1,5}) ([^\W\d][^\d\n,;]{1,30}?)"))
_TYPE_FIRST = re.compile(_A_WHOLE_ENTRY.format(r"([^\W\d]{3,12}) ([^\W\d]{6,16})( \d{1,4})?"))
_SAVE_AFTER_A_SCORE = re.compile(
    r"(?i)\b([^\W\d]{3,12}):? (\d\d?(?: ?\([+-]\d\d?\))?)(?:,? | ?\()save:? ([+-]\d\d?)\)?"
)
_KEPT_ELSEWHERE = {
    re.compile(r"\bevasion\b", re.IGNORECASE): EVASION_ADVICE,
    re.compile(r"\b(?:temp\w*|current) h(?:p|it points)\b", re.IGNORECASE): "A sheet holds only the maximum: see /hp.",
    re.compile(r"^(?:level|lvl)$", re.IGNORECASE): "A d20 sheet holds the bonus that it brings, as “proficiency”.",
    re.compile(r"\b(?:magic|mental|luck|normal) saves?\b", re.IGNORECASE): "Saves are worked out from the stats.",
}


class TwoReadingsError(UserError):
    """The text could mean either of two things, so no other way of reading it should be tried."""


def plain_numbers(text: str) -> str:
    """`20 of 25` becomes `20/25`, `is 4` becomes `4`, and a number needed loses the plus of `14+`."""
    text = re.sub(r"(?<=[^\W\d]) is (?=[+-]?\d)", " ", text)
    return re.sub(r"(?m)(?<=\d)\+(?= ?(?:[,;]|$))", "", re.sub(r"(?i)(?<=\d) (?:out )?of (?=\d)", "/", text))


def slashed(text: str) -> str:
    """Commas divide entries, so a name such as `Rods, Staves or Spells` becomes `Rods/Staves or Spells`."""
    return _NAME_WITH_COMMAS.sub(
        lambda name: name[0].replace(name[1], name[1].replace(", or ", " or ").replace(", ", "/")), text
    )


def advice(text: str) -> str:
    """Where something goes that people often try to put on a sheet, or nothing."""
    return next((sentence for pattern, sentence in _KEPT_ELSEWHERE.items() if pattern.search(text)), "")


@dataclass(frozen=True)
class Splitter:
    known: Callable[[str], Stat | None]
    takes_own_names: bool
    example: str

    def pairs(self, text: str) -> Iterator[tuple[str, str]]:
        for line in re.split(r"[;\r\n|]", self._in_usual_order(slashed(plain_numbers(normal(text))))):
            rest = " ".join(line.split())
            rest = _HEADING.sub("", rest) if self.takes_own_names else rest
            while found := self._first_list(rest):
                start, name_end, value_start, end = found
                yield from self._single_values(rest[:start].removesuffix(" and "))
                yield rest[start:name_end], rest[value_start:end].rstrip(" ,.").removesuffix(" and")
                rest = rest[end:]
            yield from self._single_values(rest)

    def _in_usual_order(self, text: str) -> str:
        """`16 DEX`, `fire resistance` and `CON 14, save +5` are rewritten with each name before its value."""

        def name_first(match: re.Match[str]) -> str:
            stat = self.known(match[2])
            return f"{match[2]} {match[1]}" if stat and stat.is_number else match[0]

        def defence_first(match: re.Match[str]) -> str:
            is_own_entry = self.known(f"{match[1]} {match[2]}") or (self.takes_own_names and match[3])
            is_a_defence = known_type(match[1]) and isinstance(self.known(match[2]), Defence) and not is_own_entry
            return f";{match[2]}: {match[1]}{match[3] or ''};" if is_a_defence else match[0]

        def whose_save(match: re.Match[str]) -> str:
            return f"{match[1]} {match[2]}, {match[1]} save {match[3]}" if self.known(f"{match[1]} save") else match[0]

        text = _SAVE_AFTER_A_SCORE.sub(whose_save, _VALUE_FIRST.sub(name_first, text))
        return _TYPE_FIRST.sub(defence_first, text)

    def _single_values(self, text: str) -> Iterator[tuple[str, str]]:
        if not self.takes_own_names:  # So no name holds a number, and a known one after a number starts an entry.
            text = _AFTER_A_NUMBER.sub(lambda gap: ", " if self._name_at(gap.string, gap.end()) else " ", text)
        for piece in _SEPARATOR.split(_RUN_ON_TO_A_WORD.sub(self._parted, text)):
            piece = re.sub(r"^(?:- |• ?|\* ?(?!.*\*))", "", piece.strip())
            piece = _BEFORE_A_LONE_COLON.sub(lambda entries: _RUN_ON.sub(r"\1;", entries[0]), piece)
            run_on = _RUN_ON_WITH_COLONS if re.search("[:=]", piece) else _RUN_ON
            for entry in filter(None, run_on.sub(r"\1;", piece).split(";")):
                yield from self._entry(entry)

    def _parted(self, match: re.Match[str]) -> str:
        """With a colon, the number may be part of someone's own name for an entry, as in `Tier 2 Armour: none`."""
        return f"{match[1]}, " if not match["colon"] or self.known(match["name"]) else match[0]

    def _entry(self, entry: str) -> Iterator[tuple[str, str]]:
        short = len(entry) <= _LONGEST_ENTRY
        if short and (match := _WITH_COLON.fullmatch(entry)):
            name, value = match.groups()
            # Someone typed the next entry on a blank line of the Edit box.
            inner = self._name_at(value, 0)
            if inner and self.known(name) and _VALUE_AHEAD.match(value, inner[1]):
                yield name, ""
                yield from self._single_values(value)
            else:
                yield name, value
            return
        if short and (match := _DASHED.fullmatch(entry)):
            name, number = match.groups()
            raise UserError(f"“{entry}” could be read in two ways. Write {name} {number}, or {name} -{number}.")
        if short and not self.known(entry) and not _UNCLEAR.search(entry):
            for pattern in _WITHOUT_COLON:
                if match := pattern.fullmatch(entry):
                    yield match[1], match[2]
                    return
        stat, end = self._name_at(entry, 0) or (None, 0)
        if not (isinstance(stat, Maximum) and "/" in entry[end:]):
            wanted = f"“{clip(entry, 40)}” needs a name and one whole number, as in: {self.example}"
            raise UserError(advice(entry) or wanted)
        yield entry[:end], entry[end:].strip()

    def _name_at(self, text: str, position: int) -> tuple[Stat, int] | None:
        """The stat with the longest name that starts here, and where that name ends."""
        found, end = None, position
        for _ in range(_MOST_WORDS_IN_A_NAME):
            if not (word := _NAME_WORD.match(text, end)):
                break
            end = word.end()
            if stat := self.known(text[position:end]):
                found = stat, end
        return found

    def _first_list(self, line: str) -> tuple[int, int, int, int] | None:
        """Where the name of the line's first list starts and ends, and where its value does."""
        for before in _ENTRY_START.finditer(line):
            stat, name_end = self._name_at(line, before.end()) or (None, 0)
            if not isinstance(stat, ListStat) or not (gap := _AFTER_LIST_NAME.match(line, name_end)):
                continue
            first, has_colon = _WORD.match(line, gap.end()), bool(gap[1])
            # `Resistance 5` and `Immune System: 3` are entries of someone's own.
            if first and (has_colon or not _COLON_NEXT.match(line, first.end())):
                return before.end(), name_end, gap.end(), self._list_end(stat, line, gap.end(), has_colon)
        return None

    def _list_end(self, stat: ListStat, line: str, start: int, has_colon: bool) -> int:
        """A list runs past commas, up to the name of the next entry."""
        takes_amounts = isinstance(stat, Defence) and stat.takes_amounts
        for word in _WORD.finditer(line, start, start + LONGEST_LIST):
            at, before = word.start(), line[start : word.start()].rstrip()
            if word[0].lower() in ("and", "damage") and not self._name_at(line, at):
                continue
            other, name_end = self._name_at(line, at) or (None, word.end())
            if name_end > word.end() or not stat.holds(word[0]):
                if other or (before and _VALUE_AHEAD.match(line, at)):
                    return at
                continue
            has_number = _NUMBER_NEXT.match(line, name_end)
            could_be_entry = bool(before) and (other is not None or self.takes_own_names)
            if _COLON_NEXT.match(line, name_end) or (has_number and could_be_entry and not takes_amounts):
                return at
            if could_be_entry and before.endswith(",") and not has_colon:
                starts_a_name = self.takes_own_names and self._own_name_follows(stat, line, name_end)
                if starts_a_name or (has_number and not before[-2:-1].isdigit()):
                    raise TwoReadingsError(
                        f"“{word[0]}” could be part of {stat.name}, or start another entry. "
                        f"Write “{stat.name}:” with a colon, and end its list with a semicolon."
                    )
        return len(line)

    def _own_name_follows(self, stat: ListStat, line: str, position: int) -> bool:
        """Whether a listed word may be the first of a name such as `Fire Lore 3`."""
        word = _WORD.match(line, position + 1) if line[position : position + 1] == " " else None
        if not word or stat.holds(word[0]) or word[0].lower() in ("and", "damage"):
            return False
        return not self._name_at(line, word.start()) and bool(_VALUE_AHEAD.match(line, position))
