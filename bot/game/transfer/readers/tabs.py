"""The characters of a whole workbook, whose tabs may each hold a side, or a part of everyone's stats."""

import re

from bot.game.spreadsheet import Grid
from bot.game.transfer.readers import conventions, tables
from bot.game.transfer.readers.labels import ANY_ABILITY, SAVES, Labels, label_key
from bot.game.transfer.records import Record, is_own_table
from bot.text import fold

_UNNAMED_TAB = re.compile(r"[^\W\d]+ ?\d+|sheet|.*character sheet.*", re.IGNORECASE)
_TAB_OF_THINGS = re.compile(r"spells?|spell ?(?:book|list)|attacks|weapons|items|inventory|equipment|gear|loot|feats")


def records(tabs: dict[str, Grid], labels: Labels) -> list[Record]:
    found = {title: tables.in_grid(grid, labels) for title, grid in tabs.items()}
    wanted = _with_characters(found, labels)
    every, first_of_name = list[Record](), dict[str, tuple[str, Record]]()
    for title, on_tab in found.items():
        if title not in wanted:
            every.append(Record("", [], f"Tab {title}", flaw="It has no characters that I can read."))
            continue
        is_own = is_own_table(on_tab)
        for record in on_tab:
            _follow_title(record, title, is_one_of_several=len(tabs) > 1)
            tab, first = first_of_name.setdefault(fold(record.name), (title, record))
            if is_own or tab == title or not _continues(record, first):
                every.append(record)
            else:
                first.pairs += record.pairs
                first.plain_saves += record.plain_saves
                first.left_out += record.left_out
                first.unread += record.unread
                first.is_monster |= record.is_monster
                first.is_marked_pc |= record.is_marked_pc
    return every


def _with_characters(found: dict[str, list[Record]], labels: Labels) -> set[str]:
    """Beside tabs with known stats, the others are likely to be loot or spells, unless they name the same people."""
    having = {title for title, on_tab in found.items() if tables.known_values(on_tab, labels) > 1}
    wanted = {title for title in having if not _TAB_OF_THINGS.fullmatch(label_key(title))} or having or set(found)
    names = {fold(record.name) for title in wanted for record in found[title]} - {""}
    return wanted | {title for title, on_tab in found.items() if on_tab and all(fold(e.name) in names for e in on_tab)}


def _follow_title(record: Record, title: str, *, is_one_of_several: bool) -> None:
    if not record.name and not record.place and not _UNNAMED_TAB.fullmatch(title):
        record.name = title
    if (side := conventions.names_npcs(title)) is not None and record.name != title and not record.is_marked_pc:
        record.is_monster |= side
        record.is_marked_pc = not record.is_monster
    if label_key(title) in SAVES and is_one_of_several:
        record.pairs = [(f"{name} save" if label_key(name) in ANY_ABILITY else name, v) for name, v in record.pairs]
    if is_one_of_several:
        record.place = f"{record.place} of {title}" if record.place else f"Tab {title}"


def _continues(record: Record, first: Record) -> bool:
    """Two versions of a character, as at two levels, disagree somewhere. So may a player's and a foe of one name."""
    known = {label_key(label): fold(text) for label, text in first.pairs}
    agrees = all(known.get(label_key(label), fold(text)) == fold(text) for label, text in record.pairs)
    are_opposed = (first.is_monster and record.is_marked_pc) or (first.is_marked_pc and record.is_monster)
    return bool(record.name) and agrees and not (are_opposed or record.flaw or first.flaw)
