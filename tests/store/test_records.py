"""Stored records are read by the order of their fields, or by their names, so neither may change."""

from pathlib import Path

from msgspec import inspect

from bot.game.notices import Notice
from bot.rules.sheets.layout import Sheet
from bot.store.records import AppliedEffect, Exposure, HpEntry, Kind, Preset, RollSet, TableState

STORED = (RollSet, AppliedEffect, HpEntry, Preset, TableState, Sheet, Notice, Kind, Exposure)
PINNED = Path(__file__).with_name("format_2.txt")


def shapes(kind, found):
    """Adds each struct's fields and each enum's values, however deep they lie."""
    if isinstance(kind, inspect.StructType):
        found[kind.tag or kind.cls.__name__] = [field.encode_name for field in kind.fields]
    elif isinstance(kind, inspect.EnumType):
        found[kind.cls.__name__] = [f"{member.name}={member.value}" for member in kind.cls]
    inner = [getattr(kind, name, None) for name in ("item_type", "value_type")]
    inner += [*getattr(kind, "types", ()), *getattr(kind, "item_types", ())]
    for each in filter(None, [*inner, *(field.type for field in getattr(kind, "fields", ()))]):
        shapes(each, found)
    return found


def test_stored_records_only_ever_grow_at_the_end():
    current = {name: fields for kind in STORED for name, fields in shapes(inspect.type_info(kind), {}).items()}
    for line in PINNED.read_text(encoding="utf-8").splitlines():
        name, fields = line.split(": ")
        assert current[name][: len(fields.split())] == fields.split(), name
