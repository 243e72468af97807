"""Where a stat block gives its name, which usually has no label."""

import re
from bisect import bisect_right
from enum import IntEnum, auto

from bot.game.transfer.readers.fields import Field
from bot.game.transfer.readers.labels import (
    Labels,
)

_SIZE = r"(?:Tiny|Small|Medium|Large|Huge|Gargantuan)"
_NAMED = re.compile(r"""(?:^|\|)[- ]{0,9}(?:character )?name ?[:|=][ |"']{0,9}(?=[^\W\d])""", re.I | re.M)
_NAME_ENDS = re.compile(rf"""[|\n#;]|["']\s|["']$|:| [x×]\d|(?<=\w)[ ,.]+(?={_SIZE}(?: or \w+)? \w+(?:,| \(| of ))""")
_HEADING = re.compile(r"(?:^| )#{1,6} ", re.MULTILINE)
_UNDER_A_NAME = re.compile(
    rf"^(?:{_SIZE} \w[^\n]{{0,60}},|Creature -?\d|(?:AC|Armou?r Class)\b)"
    r"|(?<=\w)(?:[:,.]? (?=AC -?\d+ ?[\[,])| (?=Creature -?\d))",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_A_NAME = re.compile(
    rf"(?i:\b(?:stats?|statistics|scores|abilities|attributes|combat|defen[cs]es?|offen[cs]e|details|info\w*|sheet)\b)"
    rf"|^{_SIZE} (?:.*,|[a-z])|^[A-Z]{{1,2}} {_SIZE}|\.$|^\W*$|[ ][+-]\d"
)
_ENDS_IN_A_NUMBER = re.compile(r"[^\d\n]{1,40}\d+ ?(?:[\n,;]|$)")
_LONGEST_TITLE = 60
_LONE_LINE = re.compile(r"\n ?\n(?=[^\W\d][^\d\n.:|]{0,40}\n)")


class Clue(IntEnum):
    """How sure it is that some words are a name."""

    LONE_LINE = auto()
    TITLE = auto()
    LABEL = auto()


def possible_names(text: str, fields: list[Field], labels: Labels) -> dict[int, tuple[str, Clue]]:
    """What may be a character's name, by where it starts."""
    starts = dict.fromkeys((match.end() for match in _LONE_LINE.finditer(text)), Clue.LONE_LINE)
    starts |= dict.fromkeys((match.end() for match in _HEADING.finditer(text)), Clue.TITLE)
    for match in _UNDER_A_NAME.finditer(text):
        above = text[max(0, match.start() - 200) : match.start()]
        starts[match.start() - len(above) + above.rstrip().rfind("\n") + 1] = Clue.TITLE
    first_line = len(text) - len(text.lstrip("-| \n"))
    if not _ENDS_IN_A_NUMBER.match(text, first_line):
        starts[first_line] = Clue.TITLE
    starts |= dict.fromkeys((match.end() for match in _NAMED.finditer(text)), Clue.LABEL)
    filled = [field for field in fields if field.value]
    names = {}
    for start, clue in starts.items():
        following = bisect_right(filled, start - 1, key=lambda field: field.start)
        is_in_a_field = following and filled[following - 1].end > start
        end = min(start + 100, filled[following].start if following < len(filled) else len(text))
        if not is_in_a_field and (name := _name_in(text[start:end], clue is Clue.LABEL, labels)):
            names[start] = name, clue
    return names


def _name_in(text: str, is_labelled: bool, labels: Labels) -> str:
    name = _NAME_ENDS.split(text, maxsplit=1)[0]
    if is_labelled:  # With the line breaks lost, the next key follows the name.
        return (name.rpartition(" ")[0] or name if text.startswith(f"{name}:") else name).strip(" ,")
    is_a_key = text.startswith(f"{name}:") and text[len(name) + 1 :].strip(" |")
    name = name.strip(" ,")
    return "" if is_a_key or len(name) > _LONGEST_TITLE or _NOT_A_NAME.search(name) or labels.is_label(name) else name
