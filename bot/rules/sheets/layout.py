"""Named values with ranges: a character's stats, or a table's house rules."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice

from msgspec import Struct

from bot.errors import UserError
from bot.rules.sheets.splitting import Splitter, advice, slashed
from bot.rules.sheets.stat import SWITCHES, Defence, ListStat, Maximum
from bot.rules.sheets.stat import Stat as Stat
from bot.rules.sheets.stat import Value as Value
from bot.rules.sheets.stat import entry_key as entry_key
from bot.text import clip, closest, fold, normal, squashed, tidy, whole_number, without_save

Stats = dict[str, Value]
Changes = dict[str, Value | None]
"""New values by name. None takes an entry away."""

HP, RESISTANT, IMMUNE, VULNERABLE = "hp", "resistant", "immune", "vulnerable"
MAX_ENTRIES = 100
MAX_ENTRY_NAME = 36
BLANKS = ("", "-", "none", "default")
_JOINT = re.compile(r" ?[/&] ?| or | and ")
_MARKUP = re.compile(r"[*`]|^[#>_]|_$")


def _defence(name: str, *nouns: str, others: tuple[str, ...] = (), takes_amounts: bool = True) -> Defence:
    aliases = (*nouns, *(f"damage {noun}" for noun in nouns), *others)
    return Defence(name, aliases=aliases, group=name, takes_amounts=takes_amounts)


HP_NAMES = (HP, "hit points", "hit point", "hitpoints")
_HP_FORMS = ("{}", "max {}", "maximum {}", "{} max", "{} maximum", "total {}", "max{}")
ON_EVERY_SHEET = (
    Maximum(HP, 1, 99_999, is_count=True, aliases=tuple(f.format(name) for name in HP_NAMES for f in _HP_FORMS)),
    _defence(RESISTANT, "resistance", "resistances", others=("resists", "resist")),
    _defence(IMMUNE, "immunity", "immunities", takes_amounts=False),
    _defence(VULNERABLE, "vulnerability", "vulnerabilities", others=("weakness", "weaknesses", "weak")),
)
_CONDITIONS = (
    "Blinded Charmed Clumsy Confused Controlled Dazzled Deafened Doomed Drained Enfeebled Exhaustion Fascinated "
    "Fatigued Fleeing Frightened Grabbed Grappled Immobilized Incapacitated Invisible Paralyzed Petrified Poisoned "
    "Prone Restrained Sickened Slowed Stunned Stupefied Unconscious"
)
CONDITION_IMMUNITIES = ListStat(
    "condition immunities",
    aliases=("condition immunity", "condition immune"),
    choices=tuple(_CONDITIONS.split()),
    group="conditions",
)
"""On a sheet that has this entry, it keeps fifth edition's and Pathfinder's conditions from landing."""


class Gear(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    bonus: str | None = None
    equipped: bool = True
    traits: Stats = {}


class Sheet(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    stats: Stats = {}
    gear: tuple[Gear, ...] = ()


@dataclass(frozen=True)
class Layout:
    """The entries that a sheet may hold. With `others`, people can add names of their own."""

    stats: tuple[Stat, ...] = ()
    others: Stat | None = None
    example: str = ""
    padding: re.Pattern[str] | None = None  # Words that are no part of a name, like the last in `dodge skill`.

    @cached_property
    def defaults(self) -> Stats:
        return {stat.name: stat.default for stat in self.stats if stat.default is not None}

    @cached_property
    def by_key(self) -> Mapping[str, Stat]:
        """Each stat, under the `entry_key` of its name and of each alias."""
        return {entry_key(name): stat for stat in self.stats for name in (stat.name, *stat.aliases)}

    def known(self, name: str) -> Stat | None:
        """A name may list several of one stat's names, as `Death / Poison` does."""
        if (stat := self.by_key.get(entry_key(name))) or not (parts := self._parts(name)):
            return stat
        return self.by_key[parts[0]] if len(set(parts)) == 1 else self._by_parts.get(parts)

    @cached_property
    def _by_parts(self) -> Mapping[tuple[str, ...], Stat]:
        return {self._parts(key): stat for key, stat in self.by_key.items()}

    def _parts(self, name: str) -> tuple[str, ...]:
        """The keys of the stats that a name lists, whatever their order and spelling. Nothing, if one is unknown."""
        stats = [self.by_key.get(part) for part in _JOINT.split(entry_key(name))]
        return tuple(sorted(entry_key(stat.name) for stat in stats if stat)) if all(stats) else ()

    def without_padding(self, name: str) -> str:
        return self.padding.sub("", name) if self.padding else name

    def stat(self, written: str, existing: Iterable[str] = (), *, is_number: bool = False) -> Stat:
        """The stat that a name means. Quotes insist on a new name that looks like a misspelling.

        With `is_number`, another name for a list, such as Resistance, is free to be an entry of someone's own.
        """
        name = tidy(normal(written))
        insisted = len(name) > 2 and name[0] == name[-1] == '"'
        name = slashed(name[1:-1].strip() if insisted else name)
        own = {entry_key(other): other for other in existing}
        name = name if insisted or entry_key(name) in own else self.without_padding(name)
        same, stat = own.get(entry_key(name)), self.known(name)
        if not (same or insisted):  # `Reflex save` is `Reflex`.
            same = next((own[key] for key in own if without_save(key) == without_save(entry_key(name))), None)
        is_list_alias = isinstance(stat, ListStat) and entry_key(name) != stat.name
        if stat and not (self.others and is_list_alias and (same or is_number)):
            return stat
        if not self.others:
            names = [stat.name for stat in self.stats]
            # A much longer name shares letters by chance, as Petrification does with Perception.
            likely = (key for key in self.by_key if len(key) < len(name) + 3 or key.startswith(fold(name)))
            guess = closest(name, likely, cutoff=0.65)
            hint = f"Did you mean {self.by_key[guess].name}?" if guess else f"There are: {', '.join(names)}."
            raise UserError(f"There is no “{clip(name, 40)}” here. {advice(name) or hint}")
        if not same:
            self._check_new(name, own.values(), insisted, is_number)
        return replace(self.others, name=same or name, no_percent=self.others.no_percent or "Give a plain number.")

    def resembles(self, name: str) -> bool:
        return bool(self.known(name) or self.misspelling_of(name))

    def spelling(self, name: str) -> str:
        """A name as it must be written to be read back onto an empty sheet."""
        try:
            self.stat(name, is_number=True)
        except UserError:
            return f'"{name}"'
        return name

    def read(self, text: str, existing: Iterable[str] = ()) -> Changes:
        """Entries as people type them: `CON 14, ma: 12; Level=3`, or one to a line."""
        for stat in (each for each in self.stats if each.opposites):
            opposite = rf"(?i)\b(?:{'|'.join(stat.opposites)})(?::? yes)?(?= *(?:[,;\n]|$))"
            text = re.sub(opposite, f"{stat.name}: no", text)
        most = MAX_ENTRIES + len(self.stats)
        pairs = list(islice(Splitter(self.known, bool(self.others), self.example).pairs(text), most + 1))
        if len(pairs) > most:
            raise UserError(f"That is too many entries: the limit is {MAX_ENTRIES}.")
        # `write` puts the defaults on lines of their own, so there they give way as its blanks do.
        return self._changes(pairs, existing, self.defaults if "\n" in text else {})

    def write(self, stats: Mapping[str, Value]) -> str:
        """One entry to a line, with a blank for each stat that is worth filling in."""
        of_any_game = (*ON_EVERY_SHEET, CONDITION_IMMUNITIES)
        in_use = {stat.group for stat in self.stats if stat.name in stats and stat not in of_any_game}
        shown = {"", *(in_use or [stat.group for stat in self.stats[:1]])}
        names = (stat.name for stat in self.stats if stat.group in shown or stat.name in stats)
        entries = {name: self.defaults.get(name, "") for name in names} | dict(stats)
        return "\n".join(f"{name}: {value_text(value)}" for name, value in entries.items())

    def _changes(self, pairs: Iterable[tuple[str, str]], existing: Iterable[str], prefilled: Stats) -> Changes:
        changes: Changes = {}
        firm: set[str] = set()
        existing = tuple(existing)
        for name, text in pairs:
            stat = self.stat(name, (*changes, *existing), is_number=whole_number(text) is not None)
            value = _value(stat, text)
            if not text.strip() or (value is not None and value == prefilled.get(stat.name)):
                if changes.get(stat.name) is None and stat.name not in firm:
                    changes[stat.name] = value
            elif stat.name in firm and isinstance(stat, ListStat) and value and changes[stat.name]:
                changes[stat.name] = stat.read(f"{changes[stat.name]}, {value}")
            elif stat.name in firm and changes[stat.name] != value:
                raise UserError(f"{stat.name} is given twice, with different values. Keep one.")
            else:
                changes[stat.name] = value
                firm.add(stat.name)
        return changes

    def _check_new(self, name: str, existing: Iterable[str], insisted: bool, is_number: bool) -> None:
        unusable = len(name) > MAX_ENTRY_NAME or re.search(r'[,;:=|"]|^[\d\s+-]*$', name)
        if unusable or (_MARKUP.search(name) and not insisted):
            raise UserError(
                f"“{clip(name, 40)}” can't name an entry: use words, up to the limit of "
                f'{MAX_ENTRY_NAME} characters, without , ; : = | * or ".'
            )
        if insisted:
            return
        runs_on = len(re.findall(r" [+-]?\d+ ", name)) > 1
        if runs_on or (" " in name and all(self.known(word) for word in name.split())):
            raise UserError(f"Give each of “{name}” its own number, as in: {self.example}")
        # `Tier 2` is no misspelling of `Tier 1`.
        rivals = (other for other in existing if re.findall(r"\d+", other) == re.findall(r"\d+", name))
        meant_list = None if is_number and " " not in name else self._misspelt_list(name)
        if guess := self.misspelling_of(name) or meant_list or closest(name, rivals, cutoff=0.82):
            raise UserError(f'Did you mean {guess}? If “{name}” is right, put it in quotes: "{name}".')

    def misspelling_of(self, name: str) -> str | None:
        return _closest_stat(name, self.stats)

    def _misspelt_list(self, name: str) -> str | None:
        """`resistent fire 5` arrives as the name `resistent fire`."""
        first, *rest = name.split()
        lists = (stat.name for stat in self.stats if isinstance(stat, ListStat) and all(map(stat.holds, rest)))
        return closest(first, lists, cutoff=0.75)


@dataclass(frozen=True)
class SheetLayout(Layout):
    """The layout of a character's sheet, whose `stats` end with hit points and defences."""

    def __post_init__(self) -> None:
        own = (stat for stat in self.stats if stat not in ON_EVERY_SHEET)
        object.__setattr__(self, "stats", (*own, *ON_EVERY_SHEET))


def changed(stats: Stats, changes: Changes) -> Stats:
    """A change replaces its entry, however that was spelt."""
    keys = {entry_key(name) for name in changes}
    kept = {name: value for name, value in stats.items() if name in changes or entry_key(name) not in keys}
    result = {name: value for name, value in (kept | changes).items() if value is not None}
    if len(result) > MAX_ENTRIES:
        raise UserError(f"That is too many entries: the limit is {MAX_ENTRIES} on a sheet.")
    return result


def entry(stats: Mapping[str, Value], name: str) -> tuple[str, Value] | None:
    """An entry and its own spelling, whatever the case, spaces or plural that it is asked for with."""
    if name in stats:
        return name, stats[name]
    key = squashed(name)
    alike = (other for other in stats if squashed(other) == key)
    best = min(alike, key=lambda other: entry_key(other) != entry_key(name), default=None)
    return None if best is None else (best, stats[best])


def value_text(value: Value) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _value(stat: Stat, text: str) -> Value | None:
    key = fold(text)
    is_switch = isinstance(stat.default, bool) and key in SWITCHES
    return None if key in BLANKS and not is_switch else stat.read(text)


@lru_cache(maxsize=4096)
def _closest_stat(name: str, stats: tuple[Stat, ...]) -> str | None:
    return closest(name, (stat.name for stat in stats if not isinstance(stat, ListStat)), cutoff=0.8)
