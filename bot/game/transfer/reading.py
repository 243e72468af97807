"""Characters from a file, and stats from pasted text. Neither needs a database, so both can run in a thread."""

import codecs
import re
from collections.abc import Container, Iterable, Sequence

from msgspec import Struct

from bot.errors import UserError
from bot.game.roster.naming import MAX_NAME, checked_name
from bot.game.spreadsheet import check_cells
from bot.game.transfer import fitting
from bot.game.transfer.character_files import OwnFile, is_own_json
from bot.game.transfer.mapping import Mapped, Mapper, is_numeric, odd_modifiers
from bot.game.transfer.readers import conventions, json_sources, stat_blocks, tables, tabs, workbooks
from bot.game.transfer.readers.labels import COLUMNS_OF_A_SCORE, NAMES, Labels, label_key, shown
from bot.game.transfer.records import (
    MAX_FILE,
    NPC_COUNT,
    Incoming,
    Record,
    check_count,
    is_own_table,
)
from bot.rules.abilities import proficiency_bonus
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import HP, Changes, Layout, Sheet, entry, entry_key
from bot.rules.sheets.splitting import TwoReadingsError, advice, plain_numbers
from bot.text import clip, fold, listing, normal, plural, tidy, whole_number

CODE_PAGES = {
    "Windows-1252": "Western European",
    "Windows-1250": "Central European",
    "Windows-1251": "Cyrillic",
    "Windows-1253": "Greek",
    "Windows-1254": "Turkish",
    "Windows-1255": "Hebrew",
    "Windows-1256": "Arabic",
    "Windows-1257": "Baltic",
    "CP932": "Japanese",
    "GBK": "Simplified Chinese",
    "Big5": "Traditional Chinese",
    "CP949": "Korean",
    "Macintosh": "Western European, from a Mac",
    "CP850": "Western European, from MS-DOS",
}
"""The choices for a file that isn't Unicode, with what each is for. The first is the default."""

_SO_MANY_OF = re.compile(r"(?i)\b(?:hp|hit ?points|health)\W{0,4}(\d+) ?/ ?(\d+)|(?<!\d)(\d+) ?/ ?(\d+) ?hp\b")
_ONLY_A_LEVEL = re.compile(r"(?i)level:? \d\d?")
_STARRED = re.compile(r"\d(?: ?\([+-]\d\d?\))? ?\*(?![*\w])")
_MOST_LEFT_OUT = 1_000
_MOST_UNREAD = 8
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "That is an old or password-protected Office file. Save it as .xlsx or CSV, and import that.",
    b"%PDF": "I can't read a PDF. Copy the stats out of it, and paste them into a sheet.",
}
_PROFICIENCY = "proficiency"
_NOTHING = (
    "I found no stats in that. A spreadsheet needs a header row such as “name, STR, DEX, hp”, "
    "and text needs labels with their values, such as “STR 16”."
)


class Reading(Struct, frozen=True):
    characters: list[Incoming]
    left_out: list[str]
    needs_preview: bool
    code_pages: tuple[str, ...] = ()


class Pasted(Struct, frozen=True):
    changes: Changes
    name: str | None = None
    left_out: list[str] = []
    needs_preview: bool = False


def read_file(
    data: bytes,
    rulesets: Sequence[Ruleset],
    *,
    chosen: Ruleset | None = None,
    preferred: Ruleset | None = None,
    code_page: str | None = None,
    name: str = "",
) -> Reading:
    """`chosen` is used whatever it leaves out, and `preferred` if it fits. `code_page` is one of `CODE_PAGES`.

    `name` is for a lone character that the file doesn't name.
    """
    if len(data) > MAX_FILE:
        raise UserError(f"That file is too large: the limit is {MAX_FILE // 1_000_000} MB.")
    labels, own, is_unicode = Labels.of(rulesets), OwnFile(rulesets, chosen), True
    if data.startswith(b"PK\x03\x04"):
        records = tabs.records(workbooks.grids(data), labels)
    else:
        text, is_unicode = _decoded(data, code_page)
        records = _records(text, labels, own)
    if is_own_table(records):
        own.read_table(records)
    if is_own := bool(own.found or own.left_out):
        characters, left_out = list(own.found.values()), own.left_out
        for (key, is_monster), each in own.found.items():
            each.has_namesake = (key, not is_monster) in own.found
    else:
        if len(records) == 1 and not records[0].name:
            records[0].name = name
        characters, left_out = _characters(records, rulesets, chosen, preferred)
    if not characters:
        raise UserError(f"Nothing in that file can be imported. {' '.join(left_out[:3])}" if left_out else _NOTHING)
    if len(left_out) > _MOST_LEFT_OUT:
        left_out[_MOST_LEFT_OUT:] = [f"And {len(left_out) - _MOST_LEFT_OUT:,} more."]
    is_clean = is_own and is_unicode and not left_out
    return Reading(characters, left_out, not is_clean, () if is_unicode else tuple(CODE_PAGES))


def read_stats(text: str, ruleset: Ruleset, existing: Iterable[str], whose: str = "") -> Pasted:
    """Typed entries are read strictly. From anything else, the stats that the sheet knows are picked out.

    Of several characters, the one called `whose` is read, or else the first.
    """
    layout, existing = ruleset.sheet, tuple(existing)
    labels = Labels.of([ruleset], existing)
    listed = _without_name(text, whose, layout, existing)
    try:
        changes = layout.read(listed, existing)
    except UserError as error:
        if isinstance(error, TwoReadingsError) and not stat_blocks.has_marks(text):
            raise
        is_readable = json_sources.is_json(text) or ("proficient" in existing and _ONLY_A_LEVEL.fullmatch(text.strip()))
        if not (is_readable or stat_blocks.is_more_than_a_list(text, labels) or tables.is_a_table(text, labels)):
            raise
    else:
        # A sheet that takes any name can make entries of a stat block's words.
        has_new_names = any(not layout.known(name) and name not in existing for name in changes)
        if not (has_new_names and stat_blocks.has_marks(text)):
            left_out = [*_wounds(text, changes), *odd_modifiers(normal(text))[:3]]
            left_out += [f"“{whose}” is read as the character's name."] if listed != text else []
            left_out += _near_names((name for name in changes if name not in existing), layout)[:3]
            return Pasted(changes, left_out=left_out, needs_preview=bool(left_out))
    own = OwnFile([ruleset], ruleset)
    records = _records(text, labels, own)
    if is_own_table(records):
        own.read_table(records)
    if own.found or own.left_out:
        return _pasted_export(own, ruleset, existing, whose)
    if not records:
        raise UserError(f"I found no stats in that. Write labels with their values, as in: {layout.example}")
    record = min(records, key=lambda each: fold(each.name) != fold(whose))
    mapper = Mapper(layout, existing)
    mapped = mapper.map([] if record.flaw else record.pairs)
    _work_out_proficiency(mapped, is_proficient="proficient" in existing)
    if mapped.stats:
        mapped.stats |= conventions.needed_over(existing, mapper.map(record.plain_saves).stats)
    has_stars = _STARRED.search(normal(text)) is not None
    left_out = [
        *filter(None, [record.flaw]),
        *_reasons(record, mapped),
        *_no_place(ruleset, [mapped]),
        *_unread([record], records),
        *_wounds(text, mapped.stats),
        *["A * after a score isn't read. For a proficient save, add “proficient” and its ability."] * has_stars,
    ]
    cleared: Changes = dict.fromkeys(name for name in mapped.cleared if name in existing)
    return _pasted(cleared | mapped.stats, record.name, left_out, len(records), ruleset)


def _without_name(text: str, whose: str, layout: Layout, existing: tuple[str, ...]) -> str:
    """A name on a line of its own runs into the first entry, once Discord has dropped the line breaks."""
    named = re.match(rf"(?i){re.escape(whose)}[:,]? +(?=[^\W\d])", text) if whose else None
    entry_name = re.split(r" ?[:=\d+-]", text, maxsplit=1)[0]
    if not named or layout.known(entry_name) or fold(entry_name) in map(fold, existing) or stat_blocks.has_marks(text):
        return text
    return text[named.end() :]


def _near_names(names: Iterable[str], layout: Layout) -> list[str]:
    """A sentence for each name of someone's own that starts or ends in a stat's, as `Orc Dex` does."""
    own = (name for name in names if not layout.known(name))
    endings = ((name, layout.known(name.split()[-1]) or layout.known(name.split()[0])) for name in own)
    return [
        f"“{name}” is kept as it is, and won't count as {stat.name}."
        for name, stat in endings
        if stat and stat.is_number
    ]


def _wounds(text: str, read: Container[str]) -> list[str]:
    is_wounded = HP in read and any(len({*found} - {""}) > 1 for found in _SO_MANY_OF.findall(plain_numbers(text)))
    return ["A sheet holds only the most hit points. /hp set says how many are left."] * is_wounded


def _pasted_export(own: OwnFile, ruleset: Ruleset, existing: tuple[str, ...], whose: str) -> Pasted:
    found = [each for each in own.found.values() if each.sheets]
    found.sort(key=lambda each: fold(each.name) != fold(whose))
    name, sheet = (found[0].name, found[0].sheets[ruleset]) if found else ("", Sheet())
    spellings = dict.fromkeys(existing, 0)
    changes: Changes = {(entry(spellings, stat) or (stat,))[0]: value for stat, value in sheet.stats.items()}
    gear = ["Gear comes only with /character import."] if sheet.gear else []
    return _pasted(changes, name, [*own.left_out, *gear], len(found), ruleset)


def _pasted(changes: Changes, name: str, left_out: list[str], count: int, ruleset: Ruleset) -> Pasted:
    if not changes:
        reasons = " ".join(left_out[:3])
        raise UserError(tidy(f"Nothing in that fits a {ruleset.name} sheet. {reasons} Try: {ruleset.sheet.example}"))
    if count > 1:
        left_out.insert(0, f"Only one of {plural(count, 'character')} is read. /character import takes them all.")
    return Pasted(changes, clip(tidy(name), MAX_NAME) or None, left_out, needs_preview=True)


def _decoded(data: bytes, code_page: str | None) -> tuple[str, bool]:
    """The text, and whether it was Unicode."""
    for start, reason in _NOT_TEXT.items():
        if data.startswith(start):
            raise UserError(reason)
    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text, is_unicode = data.decode("utf-16" if is_utf_16 else "utf-8"), True
    except UnicodeDecodeError:
        text, is_unicode = data.decode(code_page or next(iter(CODE_PAGES)), errors="replace"), False
    if "\0" in text:
        raise UserError("I can't read that file as text. Save it as .xlsx, or as CSV, JSON or text in UTF-8.")
    return text.lstrip("\ufeff"), is_unicode


def _records(text: str, labels: Labels, own: OwnFile) -> list[Record]:
    """Our own JSON has more than records can hold, so it goes straight to `own`."""
    if not json_sources.is_json(text):
        return tables.in_text(text.replace("\r\n", "\n").replace("\r", "\n"), labels)
    items = json_sources.objects(text)
    check_count(len(items))
    if is_own_json(items):
        own.read_json(items)
        return []
    found = (json_sources.record(item, f"Entry {n}" if len(items) > 1 else "") for n, item in enumerate(items, 1))
    return [conventions.settled(record, labels) for record in found]


def _characters(
    records: list[Record], rulesets: Sequence[Ruleset], chosen: Ruleset | None, preferred: Ruleset | None
) -> tuple[list[Incoming], list[str]]:
    check_count(sum(bool(record.name and record.pairs) for record in records))
    check_cells(sum(len(record.pairs) for record in records))
    counts = [_take_npc_count(record) for record in records]
    ruleset, why = (chosen, "") if chosen else fitting.choose(records, rulesets, preferred)
    mapper, left_out, imported = Mapper(ruleset.sheet), [why] if why else [], []
    found: dict[str, Incoming] = {}
    marks_the_party = any(record.is_marked_pc for record in records)
    for record, count in zip(records, counts, strict=True):
        mapped, reasons = mapper.map(record.pairs), []
        _work_out_proficiency(mapped, is_proficient=_is_fifth_edition(mapped, ruleset))
        try:
            incoming = _incoming(record, count, mapped, ruleset)
            incoming.cleared[ruleset] = mapped.cleared
            incoming.plain_saves = mapper.map(record.plain_saves).stats
            incoming.may_be_a_foe = marks_the_party and not record.is_marked_pc
            if found.setdefault(fold(incoming.name), incoming) is not incoming:
                raise UserError("That name is in the file already.")
            reasons = _reasons(record, mapped)
            imported.append(mapped)
        except UserError as error:
            reasons = [str(error)]
        left_out += [f"{record.title}: {reason}" if record.title else reason for reason in reasons]
    others = [each for each in found.values() if not each.is_monster]
    if len(others) == 1 < len(found) and not marks_the_party:  # Most likely the monsters' leader.
        others[0].may_be_a_foe = True
    if any(map(_lacks_proficiency, imported)):
        left_out.append("Proficient saves need a bonus. If a sheet has none, add it, as in: proficiency 3.")
    return list(found.values()), left_out + _no_place(ruleset, imported) + _unread(records, records)


def _take_npc_count(record: Record) -> str:
    counts = [pair for pair in record.pairs if entry_key(pair[0]) == NPC_COUNT.name]
    for pair in counts:
        record.pairs.remove(pair)
    return counts[0][1] if counts else ""


def _incoming(record: Record, npc_count: str, mapped: Mapped, ruleset: Ruleset) -> Incoming:
    if record.flaw:
        raise UserError(record.flaw)
    if not mapped.stats:
        reasons = " ".join(_reasons(record, mapped)[:2])
        raise UserError(
            f"{reasons} So it is left out." if reasons else f"It has no stats that a {ruleset.name} sheet holds."
        )
    if not record.name:
        how = "" if record.place else " Add one, as in “Name: Mira”, or paste the stats into a sheet."
        raise UserError(f"It has stats but no name.{how}")
    count = int(NPC_COUNT.read(npc_count)) if npc_count else None
    return Incoming(checked_name(record.name), count, record.is_monster or bool(count), {ruleset: Sheet(mapped.stats)})


def _lacks_proficiency(mapped: Mapped) -> bool:
    return "proficient" in mapped.stats and _PROFICIENCY not in mapped.stats


def _is_fifth_edition(mapped: Mapped, ruleset: Ruleset) -> bool:
    """Whether all its numbers belong with a proficiency, so that a sheet which it updates may be using one."""
    proficiency = ruleset.sheet.known(_PROFICIENCY)
    groups = {stat.group for name in mapped.stats if (stat := ruleset.sheet.known(name)) and stat.is_number}
    return proficiency is not None and groups - {""} == {proficiency.group}


def _work_out_proficiency(mapped: Mapped, *, is_proficient: bool = False) -> None:
    """Fifth edition's follows from a character's level. `is_proficient` is for a sheet that may have such saves."""
    is_wanted = _lacks_proficiency(mapped) or (is_proficient and _PROFICIENCY not in mapped.stats)
    pair = next((each for each in mapped.unplaced if label_key(each[0]) in ("level", "lvl")), None)
    if pair and is_wanted and 1 <= (level := whole_number(pair[1]) or 0) <= 20:
        mapped.stats[_PROFICIENCY] = proficiency_bonus(level)
        mapped.unplaced.remove(pair)
        mapped.left_out.append(f"Level {level} gives proficiency {mapped.stats[_PROFICIENCY]}.")


def _reasons(record: Record, mapped: Mapped) -> list[str]:
    return list(dict.fromkeys([*mapped.errors, *record.left_out, *mapped.left_out]))


def _no_place(ruleset: Ruleset, all_mapped: list[Mapped]) -> list[str]:
    """One sentence for all the labels that were passed over, with those of numbers first."""
    pairs = sorted(
        (pair for mapped in all_mapped for pair in mapped.unplaced), key=lambda pair: not is_numeric(pair[1])
    )
    names = [shown(label) for label in dict.fromkeys(label for label, _ in pairs)]
    return [f"A {ruleset.name} sheet has no place for {clip(listing(names, 'or'), 300)}."] if names else []


def _unread(read: list[Record], everyone: list[Record]) -> list[str]:
    """One sentence for all the other text, but for names and bare headings."""
    expected = {"ability", *NAMES, *COLUMNS_OF_A_SCORE, *(fold(record.name) for record in everyone)}
    texts = dict.fromkeys(text.strip(" ,.:#-\"'[]") for record in read for text in record.unread)
    pieces = [text for text in texts if any(map(str.isalpha, text)) and _without_name_label(text) not in expected]
    quoted = listing([f"“{clip(text, 30)}”" for text in pieces], most=_MOST_UNREAD)
    return [f"Not read: {quoted}. {advice(' '.join(pieces))}".strip()] if pieces else []


def _without_name_label(text: str) -> str:
    label, _, name = fold(text).partition(":")
    return name.strip(" \"'") if name and label in NAMES else fold(text)
