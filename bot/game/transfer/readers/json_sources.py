"""JSON from other programs: Foundry's dnd5e actors, Pathbuilder, the 5e SRD API, and plain objects."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from bot.errors import UserError
from bot.game.transfer.readers import foundry
from bot.game.transfer.readers.labels import ABILITIES, NAMES, label_key
from bot.game.transfer.records import Pair, Record
from bot.rules.abilities import modifier
from bot.rules.sheets.layout import CONDITION_IMMUNITIES, HP, RESISTANT
from bot.text import clip

_MOST_CONTAINERS = 150_000
_MOST_KEYS = 1_000
_PREAMBLE = re.compile(
    r"\s*+(?:(?://|#).*+\s++){0,20}+(?:```(?:json)?\s*+)?"
)  # Comment lines, or a code block's fence.
_START = re.compile(_PREAMBLE.pattern + r"""(?:\{\s*+["}]|\[\s*+(?:[{\]]|\[\s*+[\[{"\d]))""")
_GROUPS_OF_STATS = ("abilities", "ability scores", "stats", "attributes", "ratings", "save", "saves", "saving throws")
_OTHER_LABELS = {"resist": RESISTANT, "condition immune": CONDITION_IMMUNITIES.name}
_PATHBUILDER_SAVES = {"Fortitude": "con", "Reflex": "dex", "Will": "wis"}
_RESILIENT_RUNES = {"resilient": 1, "greaterresilient": 2, "majorresilient": 3}


class _HitPointParts(Struct):
    ancestryhp: int
    classhp: int
    bonushp: int = 0
    per_level: int = msgspec.field(default=0, name="bonushpPerLevel")


class _Armour(Struct):
    worn: bool = False
    res: str | None = None


class _Build(Struct):
    name: str
    level: int
    abilities: dict[str, Any]
    attributes: _HitPointParts
    proficiencies: dict[str, int | None]
    mods: dict[str, dict[str, int]] = {}
    armor: list[_Armour] = []
    resistances: list[str] = []


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def objects(text: str) -> list[dict[str, Any]]:
    """The file's one object, or each of its list."""
    if text.count("{") + text.count("[") > _MOST_CONTAINERS:
        raise UserError("That JSON has too many parts. Export fewer characters at a time.")
    try:
        parsed = msgspec.json.decode(
            _PREAMBLE.sub("", text, count=1).rstrip().rstrip("`"), type=list[dict[str, Any]] | dict[str, Any]
        )
    except RecursionError:
        raise UserError("That JSON is nested too deeply to be a character. Export it again.") from None
    except msgspec.DecodeError as error:
        raise UserError(f"I can't read that JSON: {error}. Export it again, and import the whole file.") from None
    if isinstance(parsed, list):
        return parsed
    # An API's answer wraps its list, under a name such as `results`.
    lists = {key: each for key, each in parsed.items() if type(each) is list and {type(x) for x in each} == {dict}}
    wrapped = [each for key, each in lists.items() if key in NAMES] or list(lists.values())
    is_one = (parsed.keys() - lists.keys()) & {*NAMES, "sheets", "build"}
    return wrapped[0] if len(wrapped) == 1 and not is_one else [parsed]


def record(item: dict[str, Any], place: str) -> Record:
    try:
        if "build" in item or "keyability" in item:
            found = _pathbuilder(msgspec.convert(item.get("build", item), _Build, strict=False))
        elif isinstance(system := item.get("system", item.get("data")), dict):
            found = foundry.record(item | {"system": system})
        else:
            found = _plain(item)
    except (msgspec.ValidationError, KeyError) as error:
        flaw = f"It isn't a Foundry dnd5e actor or a Pathbuilder export as I know them ({clip(str(error), 100)})."
        found = Record(str(item.get("name", ""))[:100], [], flaw=f"{flaw} Paste its stats into a sheet instead.")
    found.place = place
    return found


def _pathbuilder(build: _Build) -> Record:
    """The export has only the parts of each number: its `will` is a rank of proficiency."""
    scores = {name: msgspec.convert(build.abilities[name[:3]], int, strict=False) for name in ABILITIES}
    modifiers = {name[:3]: modifier(score) for name, score in scores.items()}
    runes = [_RESILIENT_RUNES.get((each.res or "").lower().replace(" ", ""), 0) for each in build.armor if each.worn]
    pairs = [(name.title(), str(score)) for name, score in scores.items()]
    for save, ability in _PATHBUILDER_SAVES.items():
        rank, bonuses = build.proficiencies[save.lower()] or 0, dict(build.mods.get(save, {}))
        # Newer exports list the rune among the item bonuses, and those don't stack.
        item_bonus = max([bonuses.pop("Item Bonus", 0), *runes])
        total = (rank and rank + build.level) + modifiers[ability] + item_bonus + sum(bonuses.values())
        pairs.append((save, f"{total:+}"))
    parts = build.attributes
    hit_points = parts.ancestryhp + parts.bonushp + build.level * (parts.classhp + parts.per_level + modifiers["con"])
    pairs += [(HP, str(hit_points)), (RESISTANT, ", ".join(build.resistances))]
    return Record(build.name, [pair for pair in pairs if pair[1]])


def _plain(item: dict[str, Any]) -> Record:
    """Keys are labels. The SRD API's monsters are such objects, with their saves among their `proficiencies`."""
    if len(item) > _MOST_KEYS:
        raise UserError(f"That JSON has too many keys for a character: the limit is {_MOST_KEYS:,}.")
    by_key = {label_key(label): value for label, value in item.items()}
    name_key = next((key for key in NAMES if isinstance(by_key.get(key), str)), None)
    pairs: list[Pair] = []
    for label, value in item.items():
        key = label_key(label)
        if key == "proficiencies" and isinstance(value, list):
            pairs += _saves_among(value)
        elif isinstance(value, dict) and key in _GROUPS_OF_STATS:
            suffix = " save" if key.startswith("sav") else ""
            pairs += [(inner + suffix, _text(each)) for inner, each in value.items()]
        elif key != name_key:
            pairs.append((_OTHER_LABELS.get(key, label), _text(value)))
    return Record(by_key[name_key][:100] if name_key else "", [pair for pair in pairs if pair[1]])


def _saves_among(proficiencies: list[Any]) -> list[Pair]:
    named = [(_text(each.get("proficiency", each)), each.get("value")) for each in proficiencies if type(each) is dict]
    return [(f"{name[-3:]} save", _text(value)) for name, value in named if name.startswith("Saving Throw")]


def _text(value: Any) -> str:
    """A list's items are set apart by semicolons, so that a condition on one doesn't reach the others."""
    items = value if isinstance(value, list) else [value]
    inner = (_gist(each) if type(each) is dict else each for each in items)
    return "; ".join(str(each) for each in inner if isinstance(each, str | int | float))[:500]


def _gist(item: dict[str, Any]) -> Any:
    """An object's name or number. Anything else, such as a defence with a note, is a remark in brackets."""
    if found := next(filter(None, map(item.get, ("name", "max", "average", "value"))), None):
        return found
    values = (each for value in item.values() for each in (value if type(value) is list else [value]))
    words = [each for each in values if type(each) is str]
    return f"({', '.join(words)})" if words else None
