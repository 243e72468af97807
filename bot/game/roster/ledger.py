"""Hit points. They are kept as a ledger, and each reader's total is a replay of the entries that they know of."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from operator import attrgetter

from msgspec import Struct

from bot.game.context import TableContext
from bot.game.secrecy.knowledge import (
    GMS_ONLY,
    TABLE,
    KnownTo,
    asker_knows,
    is_hidden,
    is_known,
    made_known,
    reader_knows,
)
from bot.rules.sheets.layout import HP
from bot.store import characters, hit_points
from bot.store.records import EVERYONE, AppliedEffect, Character, Dealt, HitPoints, HpEntry

# Once a ledger is this long, its older half is folded into its totals, and rulings on those saves no longer move them.
MOST_ENTRIES = 400
_MOST_IN_A_GROUP = 4_000  # Shared among its members, since all of their entries are read at once.
_MOST_TICKS = 20  # In one entry.
_PLACE, _UNSEEN = attrgetter("place"), attrgetter("unseen")
_NONE = frozenset[int]()


class Step(Struct, frozen=True):
    entry: HpEntry
    before: int
    after: int


class Ledger:
    """One character's, at one table, with the entries of each member of a group kept apart."""

    def __init__(self, ctx: TableContext, character: Character) -> None:
        self._ctx, self.character = ctx, character
        self._entries = _read_once(ctx, character.id)
        sheets = characters.sheets(ctx.db, character.id)
        having = {name: int(sheet.stats[HP]) for name, sheet in sheets.items() if HP in sheet.stats}
        self.maximum = having.get(ctx.table.state.ruleset or "") or next(iter(having.values()), None)

    def entries(self, member: int) -> list[HpEntry]:
        return self._entries.setdefault(member, [])

    def totals(self, member: int) -> HitPoints | None:
        return self._totals(self.entries(member)) if self.maximum else None

    def known_total(self, member: int, user_id: int | None) -> int:
        """As a player knows it."""
        return self._replay(self.entries(member), lambda entry: is_known(entry.known_to, user_id))

    def steps(self, member: int, reader: KnownTo) -> list[Step]:
        """Each entry that the table, or one player, or a GM knows of, with what it made of their total."""
        read = [each for each in self.entries(member) if reader_knows(reader, each.known_to)]
        totals = [self.maximum or 0, *self._running(read)]
        return list(map(Step, read, totals, totals[1:]))

    def is_down(self, member: int, *, at: int | None = None) -> bool:
        """Now, or when a round began at that time. Only NPCs fall."""
        if not self.character.is_npc or not (entries := self._entries.get(member)):
            return False
        entries = entries if at is None else entries[: bisect_left(entries, (at, True, 0), key=_PLACE)]
        return any(entry.kind == "down" for entry in entries) or (bool(self.maximum) and not self._seen_total(entries))

    def joined(self, member: int) -> int:
        """When a member was added to a group that already existed, as an effect's `order`. Otherwise 0."""
        return next((entry.order for entry in self.entries(member) if entry.kind == "joined"), 0)

    def revived(self, member: int) -> int:
        """When, by the table's clock. Otherwise 0."""
        return next((entry.clock for entry in self.entries(member) if entry.kind == "revived"), 0)

    def add(self, entry: HpEntry, order: int, *, at: int | None = None) -> None:
        """As the latest, or else in its place `at` an earlier time."""
        latest = max((each.order for each in self.entries(entry.member)), default=0) if at is None else 0
        entry.clock, entry.order = self._ctx.table.state.clock if at is None else at, max(order, latest)
        self._insert(entry)
        self.shorten(entry.member)

    def add_tick(self, version: AppliedEffect, tick: Dealt) -> HpEntry:
        """Ticks with nothing else between them share an entry, so that a long poisoning doesn't fill the ledger."""
        effect, entries = version.effect, self.entries(version.member)
        place = bisect_right(entries, (tick.clock, True, 0), key=_PLACE)
        source = version.root, effect.key, effect.ongoing, version.known_to
        for entry in takewhile(lambda each: each.ticks, reversed(entries[:place])):
            if (entry.cause, entry.effect_key, entry.dose, entry.known_to) == source and len(entry.ticks) < _MOST_TICKS:
                entry.ticks.append(tick)
                self.add_up(entry)
                return entry
        entry = HpEntry(version.member, "damage", tick.amount, version.known_to, version.root, effect.key)
        entry.clock, entry.dose, entry.ticks = tick.clock, effect.ongoing, [tick]
        self._insert(entry)
        return entry

    def add_up(self, entry: HpEntry) -> None:
        """Store an entry whose ticks have changed."""
        entry.amount = sum(tick.amount for tick in entry.ticks)
        hit_points.update(self._ctx.db, entry)

    def shorten(self, member: int) -> None:
        if len(self.entries(member)) > min(MOST_ENTRIES, _MOST_IN_A_GROUP // self.character.count):
            self._fold(member)

    def set(self, member: int, total: int, known_to: KnownTo, order: int) -> None:
        """What its author doesn't know of still counts afterwards."""
        unseen = tuple(each.id for each in self.entries(member) if not asker_knows(self._ctx, each.known_to))
        self.add(HpEntry(member, "set", total, known_to, unseen=unseen, by_player=not self._ctx.is_gm), order)

    def correct(self, corrected: HpEntry) -> None:
        """Change what a roll did, in its old place among the entries."""
        for entry in self.entries(corrected.member):
            if entry.cause == corrected.cause and entry.effect_key is None:
                entry.kind, entry.amount = corrected.kind, corrected.amount
                hit_points.update(self._ctx.db, entry)

    def make_known(
        self, member: int, user_id: int, *, cause: str | None = None, effect: AppliedEffect | None = None
    ) -> None:
        """Reveal what a roll did, ticks included, or else what an effect has done since it began."""
        for entry in self.entries(member):
            is_its_tick = effect and (entry.effect_key, entry.cause) == (effect.effect.key, effect.root)
            if (cause and entry.cause == cause) or is_its_tick:
                entry.known_to = made_known(entry.known_to, user_id)
                hit_points.update(self._ctx.db, entry)

    def make_healing_known(self, member: int, user_id: int, order: int) -> None:
        for entry in (
            each for each in self.entries(member) if each.order == order and each.kind not in ("damage", "fall")
        ):
            entry.known_to = made_known(entry.known_to, user_id)
            hit_points.update(self._ctx.db, entry)

    def stand_up(self, member: int) -> None:
        """Take back a mark of being down."""
        entries = self.entries(member)
        hit_points.delete(self._ctx.db, [each for each in entries if each.kind == "down"])
        entries[:] = [each for each in entries if each.kind != "down"]

    def clear(self, member: int) -> None:
        hit_points.delete(self._ctx.db, self._entries.pop(member, ()))

    def _insert(self, entry: HpEntry) -> None:
        hit_points.add(self._ctx.db, self._ctx.table.id, self.character.id, entry)
        entries = self.entries(entry.member)
        entries.insert(place := bisect_right(entries, entry.place, key=_PLACE), entry)
        for later in entries[place + 1 :]:
            if later.by_player and not is_known(entry.known_to, self.character.owner_id):
                later.unseen += (entry.id,)
                hit_points.update(self._ctx.db, later)

    def _totals(self, entries: list[HpEntry]) -> HitPoints:
        maximum, true = self.maximum or 0, self._replay(entries, lambda entry: True)
        if self.character.is_npc:
            return HitPoints(maximum, self._seen_total(entries), true, true)
        if not any(is_hidden(entry.known_to) for entry in entries):
            return HitPoints(maximum, true, true, true)
        owner_id = self.character.owner_id
        table = self._replay(entries, lambda entry: not is_hidden(entry.known_to))
        return HitPoints(maximum, table, self._replay(entries, lambda entry: is_known(entry.known_to, owner_id)), true)

    def _seen_total(self, entries: Iterable[HpEntry]) -> int:
        """What decides an NPC's fall: the damage that the table saw, and whatever the GM gave back."""
        total = maximum = self.maximum or 0
        for entry in entries:
            changed = _after(entry, total, maximum, total)
            if changed > total or EVERYONE in entry.known_to:
                total = changed
        return total

    def _replay(self, entries: Iterable[HpEntry], is_read: Callable[[HpEntry], bool]) -> int:
        return [self.maximum or 0, *self._running(list(filter(is_read, entries)))][-1]

    def _running(self, read: list[HpEntry]) -> Iterator[int]:
        """The total after each. A `set` counts as a change from the total that its author saw.

        If a player sees 20 and sets 15, with 4 hidden damage, the true total is 11. So there is a running total for
        each set of entries that some author didn't know of.
        """
        maximum = total = self.maximum or 0
        if not any(map(_UNSEEN, read)):  # The usual case, which needs only one.
            for entry in read:
                yield (total := _after(entry, total, maximum, total))
            return
        totals = dict.fromkeys({_NONE, *(frozenset(entry.unseen) for entry in read)}, maximum)
        for entry in read:
            believed = totals[frozenset(entry.unseen)]
            for left_out, total in totals.items():
                if entry.id not in left_out:
                    totals[left_out] = _after(entry, total, maximum, believed if entry.unseen else total)
            yield totals[_NONE]

    def _fold(self, member: int) -> None:
        """Three entries then stand for the older half: one for each reader, each overriding the last."""
        entries = self.entries(member)
        old = [entry for entry in entries[: len(entries) // 2] if entry.kind not in ("down", "joined")]
        totals, owner_id = self._totals(old), self.character.owner_id
        last, order = old[-1], max(entry.order for entry in old)
        old.sort(key=attrgetter("id"))
        readers = (
            (totals.table, TABLE),
            (totals.owner, (owner_id,) if owner_id else GMS_ONLY),
            (totals.true, GMS_ONLY),
        )
        kept = [
            HpEntry(member, "set", total, known_to, id=entry.id, clock=last.clock, order=order)
            for entry, (total, known_to) in zip(old, readers, strict=False)
        ]
        hit_points.delete(self._ctx.db, old[len(kept) :])
        for entry in kept:
            hit_points.update(self._ctx.db, entry)
        folded = {entry.id for entry in old}
        later = [entry for entry in entries if entry.id not in folded]
        for entry in later:
            if not folded.isdisjoint(entry.unseen):
                entry.unseen = (kept[-1].id, *(each for each in entry.unseen if each not in folded))
                hit_points.update(self._ctx.db, entry)
        entries[:] = sorted([*kept, *later], key=_PLACE)


class Ledgers:
    """Keeps one ledger for each character."""

    def __init__(self, ctx: TableContext) -> None:
        self._ctx = ctx
        self._read: dict[int, Ledger] = {}

    def __getitem__(self, character: Character) -> Ledger:
        if character.id not in self._read:
            self._read[character.id] = Ledger(self._ctx, character)
        return self._read[character.id]


def _read_once(ctx: TableContext, character_id: int) -> dict[int, list[HpEntry]]:
    if character_id not in ctx.ledgers:
        read = ctx.ledgers[character_id] = hit_points.of(ctx.db, ctx.table.id, character_id)
        if ctx.writing and ctx.is_gm:  # A player changes few ledgers, and a refusal mustn't tell of hidden entries.
            ctx.budget.spend(steps=sum(8 + len(each.ticks) for own in read.values() for each in own) // 6)
    return ctx.ledgers[character_id]


def _after(entry: HpEntry, total: int, maximum: int, believed: int) -> int:
    if entry.kind == "damage":
        return total - entry.amount if total > entry.amount else 0
    if entry.kind == "fall":
        return total if maximum - total < entry.amount else 0
    change = {"heal": entry.amount, "raise": max(0, entry.amount - total), "set": entry.amount - believed}.get(
        entry.kind, 0
    )
    return min(max(0, total + change), maximum)
