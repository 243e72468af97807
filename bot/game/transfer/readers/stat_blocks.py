"""Stat blocks, plain or Markdown, one or many: where each starts, and whose it is."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from bot.errors import UserError
from bot.game.transfer.readers import markup
from bot.game.transfer.readers.conventions import FIVE_SAVES, settled, spelt_out, without_plain_saves
from bot.game.transfer.readers.fields import Field, Scanner
from bot.game.transfer.readers.labels import (
    ANY_ABILITY,
    ARMOUR_CLASS,
    BLOCK_MARKS,
    MODIFIER_SAVES,
    SAVES,
    Labels,
    label_key,
)
from bot.game.transfer.readers.names import Clue, possible_names
from bot.game.transfer.records import Record, check_count
from bot.rules.notation.damage_types import known_type
from bot.rules.sheets.layout import HP
from bot.rules.sheets.splitting import plain_numbers
from bot.text import fold, normal

LONGEST_TEXT = 1_000_000
_MOST_LINES = 50_000
_WORDS = r"[^\W\d_][^\W\d]*+(?:[ '-][^\W\d]++){0,2}"
_OWN_ENTRY = re.compile(
    rf"""(?:^:?|(?<=[,;|])|(?<=\d)(?=\ [A-Z]))\ ?({_WORDS}(?:(?:\ ?/\ ?|\ or\ ){_WORDS}){{0,3}})
        (?:\ ?[:=|]\ ?|\ )([+-]?\d{{1,3}}%?)(?=\ ?(?:$|[,;|])|\ [A-Z])
    | (?<=\ )([^\W\d_]++(?:/[^\W\d_]++)*):\ ?([+-]?\d{{1,3}}%?)(?=\ |$)  # Mid-line, only a colon marks a label.
    """,
    re.MULTILINE | re.VERBOSE,
)
_HEADINGS = SAVES | {"skills", "senses"}
_REMARK = re.compile(r"\d \([^()]*[a-z]{2}")
_GOVERNING_ABILITY = re.compile(rf"(?i)(?<=[^\W\d]) ?\((?:{'|'.join(sorted(ANY_ABILITY))}|per|min)\)(?=:? ?[+-]?\d)")
_IN_BRACKETS = re.compile(r"\([^()\n]{0,200}\)")
_OF_AN_ATTACK = re.compile(r"\b(?:attack|dc|damage|hit|range|reach|recharge)\b", re.IGNORECASE)
_MARKS = re.compile(
    r"""\*\*\w|__\w|(?:^|\s)\#+\ \w|\|\ ?:?--|^---|<t[dr]|\t[^\t\n]+\t
    | \(\d+d\d+|\(\d+\ ?hp\)|non-?magical|cold\ iron|\d\ ?(?:ft|feet)\b
    | \b(?:saving\ throws:?|saves:|condition\ immunities|skills)\s+[^\W\d]|\barmou?r\ class\b
    | \bsaves\ (?:str|dex|con|int|wis|cha|fort)|\bthac0\b
    | (?:^|[\n|])\s*(?:character\ )?name\ ?[:,;|\t]\s*["']?[^\W\d]""",
    re.IGNORECASE | re.VERBOSE,
)
# `DEX CON 14 10`, `16 +3` or `+3 16`.
_VALUES_IN_A_ROW = re.compile(r"[^\W\d][\s|,]+[^\W\d]+[\s|]+\d+(?: ?\([+-]\d+\))?[\s|,]+\d|\d[\s|]+[+-]\d|[+-]\d \d")
_VALUE_BELOW = re.compile(r"[^\W\d] *\n\s*[+-]?\d")
_IN_A_BLOCK = BLOCK_MARKS | {"perception", "level"}
_ENOUGH_FOR_A_BLOCK = 4
# Whatever a block has only one of, under each of its labels.
_ONCE_EACH = (
    {key: key[:3] for key in (*ANY_ABILITY, *MODIFIER_SAVES, "death")}
    | dict.fromkeys(ARMOUR_CLASS, "ac")
    | dict.fromkeys((HP, "hit points", "max hp"), HP)
)
_HIT_POINTS_FIRST = re.compile(r"(?im)(?<=[,;] )(\d{1,4}) ?hp(?= ?(?:[,;]|$))")
_TYPE_FIRST = re.compile(r"(?im)(?:^|(?<=[,;] ))([a-z]+) (resistance|immunity|vulnerability)(?= ?(?:[,;]|$))")
_NUMBER_FIRST = re.compile(rf"\b(\d{{1,3}}) ({'|'.join(sorted(ANY_ABILITY))}|hp|ac)\b", re.IGNORECASE)
_NUMBERS_FIRST = re.compile(
    rf"{_NUMBER_FIRST.pattern}(?:[\s,;]{{1,4}}{_NUMBER_FIRST.pattern}){{1,9}}+(?![\s:=|]{{0,9}}[+-]?\d| saves?\b)",
    re.IGNORECASE,
)


def has_marks(text: str) -> bool:
    """Whether the text has something that a typed list of entries never has."""
    return bool(_MARKS.search(text) or FIVE_SAVES.search(text))


def is_more_than_a_list(text: str, labels: Labels) -> bool:
    """For text that fails as a typed list: whether it is a stat block or a table, rather than a mistake."""
    if has_marks(text):
        return True
    record = next(iter(records(text, labels)), Record("", []))
    keys = {label_key(label) for label, _ in record.pairs} & labels.all
    if len(keys) > 1 and (_VALUES_IN_A_ROW.search(normal(text)) or _VALUE_BELOW.search(text)):
        return True
    if len(record.pairs) > 1 and record.name and text.lstrip().startswith(f"{record.name}\n"):
        return True
    if keys & labels.on_sheets and (keys & _IN_A_BLOCK - labels.on_sheets or _REMARK.search(text)):
        return True
    if len(keys) > 1 and keys & {"resistances", "immunities", "weaknesses"}:
        return True
    return len(keys) >= _ENOUGH_FOR_A_BLOCK and bool(record.name or record.left_out)


def _labels_first(text: str) -> str:
    """Turns `30 hp`, `fire resistance` and `17 STR 13 DEX` round.

    The last label of such a run has no number after it, which tells it from `Level 5 STR 17`.
    """
    text = _HIT_POINTS_FIRST.sub(r"hp \1", text)
    text = _TYPE_FIRST.sub(lambda each: f"|{each[2]}: {each[1]}|" if known_type(each[1]) else each[0], text)
    return _NUMBERS_FIRST.sub(lambda run: "|" + _NUMBER_FIRST.sub(r"\2 \1", run[0]) + "|", text)


def records(source: str, labels: Labels) -> list[Record]:
    if len(source) > LONGEST_TEXT or source.count("\n") > _MOST_LINES:
        raise UserError(f"That is too much text: the limit is 1 MB, in {_MOST_LINES:,} lines. Import it in parts.")
    text = _GOVERNING_ABILITY.sub("", plain_numbers(spelt_out(_labels_first(markup.plain_text(source)))))
    scanner = Scanner(text, labels)
    # A label with no value may be the start of a longer name, as in `Breath Weapon 16`.
    found = [
        each
        for each in scanner.fields()
        if each.value or label_key(each.label) not in labels.all or label_key(each.label) in _HEADINGS
    ]
    names = possible_names(text, found, labels)
    starts = sorted(names)
    # The fields between one possible name and the next.
    sections: dict[int, list[Field]] = {}
    found = sorted([*found, *_own_entries(text, found, labels)], key=lambda field: field.start)
    for field in found:
        if field.value:
            sections.setdefault(bisect_right(starts, field.start), []).append(field)
    blocks: list[tuple[int, Record]] = []
    seen: set[str] = set()
    previous = 0
    for place, fields in sections.items():
        candidates = [names[start] for start in starts[previous:place]]
        name, clue = max(reversed(candidates), key=lambda each: each[1], default=("", None))
        keys = {key for field in fields if (key := _ONCE_EACH.get(label_key(field.label)))}
        current = blocks[-1][1] if blocks else None
        if not current or ((keys & seen or clue is Clue.LABEL) and name and fold(name) != fold(current.name)):
            blocks.append((fields[0].start if blocks else 0, current := Record(name, [])))
            check_count(len(blocks))
            seen = set()
        elif not current.name and not seen:
            current.name = name
        current.pairs += [(field.label, field.value) for field in fields]
        seen, previous = seen | keys, place

    def record_at(position: int) -> Record:
        return blocks[bisect_right(blocks, position, key=lambda block: block[0]) - 1][1]

    for position, reason in scanner.left_out if blocks else ():
        record_at(position).left_out.append(reason)
    for position, between in _gaps(text, found) if blocks else ():
        record_at(position).unread += re.split(r"[\n;|]", between)
    return [without_plain_saves(settled(record, labels)) for _, record in blocks]


def _own_entries(text: str, fields: list[Field], labels: Labels) -> Iterator[Field]:
    """Other labels with a number each, for a sheet that takes any name."""
    for position, gap in _gaps(text, fields):
        between, start = _IN_BRACKETS.sub(lambda remark: "#" * len(remark[0]), gap), position + len(gap)
        # A label in lower case after a number is prose, as in `regains 10 hit points`.
        for match in _OWN_ENTRY.finditer(between + "#" * text[start : start + 1].islower()):
            label = 1 if match[1] else 3
            if not (_OF_AN_ATTACK.search(match[label]) or labels.is_label(match[label])):
                yield Field(position + match.start(label), position + match.end(), match[label], match[label + 1])


def _gaps(text: str, fields: list[Field]) -> Iterator[tuple[int, str]]:
    """The text between the fields, and where each piece of it starts."""
    position = 0
    for field in fields:
        yield position, text[position : field.start]
        position = field.end
    yield position, text[position:]
