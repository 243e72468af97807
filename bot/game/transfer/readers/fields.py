"""The labels and values in a stat block's text, whether or not it has kept its line breaks."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from bot.errors import UserError
from bot.game.transfer.readers.labels import (
    ABILITIES,
    ANY_ABILITY,
    BLOCK_MARKS,
    DEFENCES,
    SAVES,
    Labels,
    label_key,
    starts_with_number,
)
from bot.rules.abilities import modifier
from bot.rules.notation.damage_types import known_type
from bot.rules.sheets.stat import LONGEST_LIST
from bot.text import whole_number

_USUAL_SCORE = 8  # Or more.
_MOST_LABELS = 60_000
# Not the start of `2d6`, `1st`, `3/day`, `0.25` or `30 ft`.
_NUMBER = r"(?:[+-] ?)?\d{1,3}(?:,\d{3}|\d{1,3})?(?![\w%]|[./]\w| ?(?:ft|feet)\b)"
_GAP = re.compile(r"""\.?[\s|:="'\[]{0,60}""")
_BETWEEN_LABELS = re.compile(r"\.?[\s|]{1,60}")
_IN_A_ROW = re.compile(rf"[\s|,]{{0,60}}((?:{_NUMBER})(?: ?\( ?[+-]?\d[^()\n]{{0,20}}\))?|-(?![\w-]))")
_TABLE_ROW = re.compile(r" ?\| ?\n ?\|(.{1,400})\| ?$", re.MULTILINE)
_ROW_NAME = re.compile(r"[\s|]{0,60}(scores?|values?|mod(?:ifier)?s?|saves?|saving throws?)\b:?", re.IGNORECASE)
_SINGLE = re.compile(
    r"(?:\d+d\d+(?: ?[+-] ?\d+)?|\d+ ?/ ?\d+|\d+\.\d+|\d+ \+ \d+|" + _NUMBER + r")(?: ?\([^()\n]{0,80}\))?"
)
_STRAY_NUMBER = re.compile(rf" {_NUMBER}")
_MODIFIER_AND_SAVE = re.compile(r"[\s|]{1,20}([+-]\d+|0)\b(?:[\s|]{1,20}([+-]\d+|0)\b)?")
# As in `DEX 16 (+3) save +5`.
_SCORE_AND_SAVE = re.compile(r"(?i)(\d\d?)(?: ?\(?[+-]\d\d?\)?)?(?:,? | ?\()save:? ([+-]\d\d?)\b\)?")
_SCORE_AFTER = re.compile(r"[\s|]{1,20}(\d\d?)(?![\w./])")  # Character sheets print the modifier first.
_END_OF_LIST = re.compile(
    r"(?<![,;])(?<! and)(?<![,;] ) ?\n(?! ?[a-z][^:\n]*$)|\||\. (?![^()\n]*\))|\n ?\n|#", re.MULTILINE
)
_MOD = re.compile(r"(?i)\bmod(?:ifier)?[\s|]*$")
_WORD_AND_SLASH = re.compile(r"[^\W\d] ?/ ?$")
_AFTER_A_TYPE = re.compile(r"(\w+)(?: \d+)?\)? (?=([A-Z]\w+))")
_ABILITY_NAMES = re.compile(rf"(?:(?:{'|'.join(ANY_ABILITY)})\b(?![\s:|]*[+-]?\d)(?:,? and |[, /&+]*))+", re.IGNORECASE)
# Other labels are also ordinary words, or the ends of longer names, as in Iron Will and Magic Resistance.
_CLEAR_ANYWHERE = (BLOCK_MARKS - {"class"}) | ANY_ABILITY | SAVES - {"save"} | {"fort", "fortitude", "hp"}


class Field(Struct, frozen=True):
    start: int
    end: int
    label: str
    value: str  # Empty for a label that stands alone, or whose value can't be made out.


class _Label(Struct, frozen=True):
    start: int
    end: int
    text: str
    key: str


class Scanner:
    def __init__(self, text: str, labels: Labels) -> None:
        self._text, self._lists = text, labels.lists
        self._labels = list(_labels_in(text, labels))
        self.left_out: list[tuple[int, str]] = []

    def fields(self) -> Iterator[Field]:
        position, saves_from, scores = 0, -1, set[str]()
        for place, label in enumerate(self._labels):
            if label.start < position:
                continue
            after = self._skip_gap(label.end)
            # The abilities that follow `Saving Throws` give saves, and not scores.
            in_saves = saves_from >= 0 and self._text[saves_from : label.start].strip(" \n|:,;-&/") in ("", "and")
            if label.key in SAVES:
                found = [self._proficient(label, after)]
            elif label.key in self._lists:
                found = [self._list(place, after)]
            else:
                found = self._run(place) or self._single(label, after)
            is_small = (
                (whole_number(found[0].value) or 0) < _USUAL_SCORE and "(" not in found[0].value and len(found) == 1
            )
            is_no_score = found[0].value[:1] in "+-" or label.key in scores or is_small
            is_save = in_saves and label.key in ANY_ABILITY and is_no_score
            for field in found:
                yield Field(field.start, field.end, f"{field.label} save", field.value) if is_save else field
            scores.update(label_key(field.label) for field in found if field.value)
            position = found[-1].end
            heads_a_column = _MOD.search(self._text, max(0, label.start - 12), label.start)  # As in MOD SAVE.
            saves_from = position if (label.key in SAVES and not heads_a_column) or is_save else -1

    def _skip_gap(self, position: int) -> int:
        gap = _GAP.match(self._text, position)
        return gap.end() if gap else position

    def _proficient(self, label: _Label, after: int) -> Field:
        names = _ABILITY_NAMES.match(self._text, after)
        if (
            names
            and len(names[0].split()) < len(ABILITIES)
            and not _SINGLE.match(self._text, self._skip_gap(names.end()))
        ):
            return Field(label.start, names.end(), "proficient", names[0].strip(", /&+").replace("+", ","))
        return Field(label.start, label.end, label.text, "")

    def _single(self, label: _Label, after: int) -> list[Field]:
        if label.key in ANY_ABILITY and (both := _SCORE_AND_SAVE.match(self._text, after)):
            parts = ((label.text, both[1]), (f"{label.text} save", both[2]))
            return [Field(label.start, both.end(), name, text) for name, text in parts]
        value = _SINGLE.match(self._text, after)
        if not value:
            return [Field(label.start, label.end, label.text, "")]
        score = _SCORE_AFTER.match(self._text, value.end()) if label.key in ANY_ABILITY else None
        if score and value[0][0] in "+-" and whole_number(value[0]) == modifier(int(score[1])):
            return [Field(label.start, score.end(), label.text, score[1])]
        more = _MODIFIER_AND_SAVE.match(self._text, value.end()) if label.key in ANY_ABILITY else None
        # A second number is kept with the first, so that the two are refused and neither is guessed at.
        stray = None if more else _STRAY_NUMBER.match(self._text, value.end())
        text = value[0] + (stray[0] if stray else "")
        found = [Field(label.start, (more or stray or value).end(), label.text, text)]
        if more and more[2]:
            found.append(Field(label.start, more.end(), f"{label.text} save", more[2]))
        return found

    def _run(self, place: int) -> list[Field]:
        """Labels in a row, and then their values in a row."""
        run = [self._labels[place]]
        for label in self._labels[place + 1 : place + 30]:
            if label.key in SAVES | self._lists or not _BETWEEN_LABELS.fullmatch(self._text, run[-1].end, label.start):
                break
            run.append(label)
        if len(run) == 1:
            return []
        values, end = self._cells_below(run) or self._row(run[-1].end)
        if len(values) == 2 * len(run) and all(value[0] in "+-0" for value in values[1::2]):
            values = values[::2] if all(value[0].isdigit() for value in values[::2]) else values
        if not values or len(values) % len(run):
            # A heading may stand before the real labels, but a row of abilities that lacks a value can't be matched.
            is_one_score = len(values) == 1 or (len(values) == 3 and values[1][0] in "+-")
            if not values or is_one_score or not all(label.key in ANY_ABILITY for label in run):
                return []
            names = " ".join(label.text for label in run)
            self.left_out.append((run[0].start, f"“{names}” has {len(values)} values, so I can't match them up."))
            return [Field(run[0].start, end, names, "")]
        saves: list[str] = []
        while (row := _ROW_NAME.match(self._text, end)) and len((more := self._row(end))[0]) == len(run):
            saves, end = more[0] if row[1].lower().startswith("sav") else saves, more[1]
        named = [*zip((label.text for label in run), values, strict=False)]
        named += zip((f"{label.text} save" for label in run), saves, strict=False)
        return [Field(run[0].start, end, label, value) for label, value in named]

    def _cells_below(self, run: list[_Label]) -> tuple[list[str], int] | None:
        """In a table, the bars match values to labels even where one is missing or isn't a number."""
        row = _TABLE_ROW.match(self._text, run[-1].end)
        cells = [cell.strip() or "-" for cell in row[1].split("|")] if row else []
        if not row or len(cells) != len(run) or _ROW_NAME.match(cells[0]) or not any(map(starts_with_number, cells)):
            return None
        return cells, row.end()

    def _row(self, position: int) -> tuple[list[str], int]:
        name = _ROW_NAME.match(self._text, position)
        position, values = name.end() if name else position, list[str]()
        while len(values) < 100 and (value := _IN_A_ROW.match(self._text, position)):
            values.append(value[1])
            position = value.end()
        return values, position

    def _list(self, place: int, start: int) -> Field:
        """Words, up to the end of the line or the next label."""
        label, text = self._labels[place], self._text
        if text.startswith(".", label.end):  # The name of a trait, such as `Resistance.`
            return Field(label.start, label.end, label.text, "")
        stop = _END_OF_LIST.search(text, start, start + LONGEST_LIST)
        end = stop.start() if stop else min(len(text), start + LONGEST_LIST)
        for other in self._labels[place + 1 : place + 30]:
            has_value = _SINGLE.match(text, self._skip_gap(other.end)) or text.startswith(":", other.end)
            is_an_item = known_type(other.key) or other.key in ANY_ABILITY or not _is_clear(other.text, other.key)
            starts_an_entry = other.key in self._lists or (has_value and not known_type(other.key))
            if other.start < end and (not is_an_item or starts_an_entry):
                end = max(start, other.start)
        # With the line breaks lost, a capital after the last item starts something else.
        for word in _AFTER_A_TYPE.finditer(text, start, end) if label.key in DEFENCES else ():
            if known_type(word[1]) and not known_type(word[2]) and word[1].islower():
                end = word.end()
                break
        value = ", ".join(text[start:end].split("\n")) if text[label.end : start].count("\n") else text[start:end]
        return Field(label.start, end, label.text, " ".join(re.sub(r"""[]["']""", "", value).split()).strip(",; "))


def _labels_in(text: str, labels: Labels) -> Iterator[_Label]:
    previous_end = 0
    for count, match in enumerate(_pattern(labels.all).finditer(text)):
        if count > _MOST_LABELS:
            raise UserError("That is too much text to search for stats. Import it in parts.")
        if not match[1]:
            continue
        key, before = label_key(match[1]), text[max(previous_end, match.start() - 3) : match.start()].rstrip(" ")
        follows_a_word = before.rstrip("'-")[-1:].isalpha() and not _follows_a_list(text, match, key)
        follows_a_slash = _WORD_AND_SLASH.search(text, max(0, match.start() - 4), match.start())
        is_yaml_key = match[1].islower() and text.startswith(":", match.end())
        if not (follows_a_word or follows_a_slash) or is_yaml_key or _is_clear(match[1], key):
            previous_end = match.end()
            yield _Label(match.start(), match.end(), match[1], key)


def _follows_a_list(text: str, label: re.Match[str], key: str) -> bool:
    """Whether this is the second defence of `resistant fire immune poison`."""
    if key not in DEFENCES:
        return False
    before, after = text[max(0, label.start() - 20) : label.start()], text[label.end() : label.end() + 20]
    words = [*before.split()[-1:], *re.findall(r"\w+", after.removeprefix(" to "))[:1]]
    return len(words) == 2 and all(map(known_type, words))


def _is_clear(written: str, key: str) -> bool:
    """Whether this is a label even in the middle of a line."""
    is_distinct = key in _CLEAR_ANYWHERE or " " in key or (key in DEFENCES and key.endswith("es"))
    return written.isupper() or (written[0].isupper() and is_distinct)


@lru_cache(maxsize=16)
def _pattern(keys: frozenset[str]) -> re.Pattern[str]:
    """Any label, the longest first. What is in brackets is a remark, such as a shield's hit points."""
    by_initial: dict[str, list[str]] = {}
    # `SAVE Str 18` is the end of one table's header and the start of its first row.
    wanted = (key for key in keys if key and not (key.startswith("save ") and key[5:] in ANY_ABILITY))
    for key in sorted(wanted, key=len, reverse=True):
        by_initial.setdefault(key[0], []).append(",?[ _-]".join(map(re.escape, key[1:].split(" "))))
    names = "|".join(f"{re.escape(initial)}(?:{'|'.join(rests)})" for initial, rests in by_initial.items())
    return re.compile(rf"\([^()\n]{{0,200}}\)|(?<!\w)({names})(?![^\W\d]|\d+[^\W\d])", re.IGNORECASE)
