"""Hit points. They are kept as a ledger, and each reader's total is a replay of the entries that they know of."""

from collections.abc import Callable, Iterable, Mapping
from itertools import takewhile

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.secrecy.knowledge import GMS_ONLY, TABLE, KnownTo, asker_knows, is_hidden, is_known, made_known
from bot.rules.sheets.layout import HP
from bot.store import characters, hit_points
from bot.store.records import AppliedEffect, Character, HitPoints, HpEntry

# Once a ledger is this long, its older half is folded into its totals, and rulings on those saves no longer move them.
MOST_ENTRIES = 400
_MOST_IN_A_GROUP = 4_000  # Shared among its members, since all of their entries are read at once.
_NONE = frozenset[int]()


class Ledger:
    """One character's, at one table, with the entries of each member of a group kept apart."""

    def __init__(self, ctx: TableContext, character: Character) -> None:
        self._ctx, self.character = ctx, character
        self._entries = hit_points.of(ctx.db, ctx.table.id, character.id)
        if ctx.writing and ctx.is_gm:  # A player changes few ledgers, and a refusal mustn't tell of hidden entries.
            ctx.budget.spend(steps=sum(map(len, self._entries.values())) // 3)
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

    def is_down(self, member: int) -> bool:
        """Only NPCs fall."""
        if not self.character.is_npc or not (entries := self._entries.get(member)):
            return False
        return any(entry.kind == "down" for entry in entries) or (bool(self.maximum) and not self._seen_total(entries))

    def joined(self, member: int) -> int:
        """When a member was added to a group that already existed, as an effect's `order`. Otherwise 0."""
        return next((entry.amount for entry in self.entries(member) if entry.kind == "joined"), 0)

    def add(self, entry: HpEntry) -> None:
        entries = self.entries(entry.member)
        hit_points.add(self._ctx.db, self._ctx.table.id, self.character.id, entry)
        entries.append(entry)
        if len(entries) > min(MOST_ENTRIES, _MOST_IN_A_GROUP // self.character.count):
            self._fold(entry.member)

    def add_tick(self, tick: HpEntry) -> None:
        """Ticks with nothing else between them share an entry, so that a long poisoning doesn't fill the ledger."""
        for entry in takewhile(lambda each: each.effect_key, reversed(self.entries(tick.member))):
            if replace(entry, amount=tick.amount, id=tick.id) == tick:
                entry.amount += tick.amount
                return hit_points.update(self._ctx.db, entry)
        return self.add(tick)

    def set(self, member: int, total: int, known_to: KnownTo) -> None:
        """What its author doesn't know of still counts afterwards."""
        unseen = tuple(each.id for each in self.entries(member) if not asker_knows(self._ctx, each.known_to))
        self.add(HpEntry(member, "set", total, known_to, unseen=unseen))

    def correct(self, corrected: HpEntry) -> None:
        """Change what a roll did, in its old place among the entries."""
        for entry in self.entries(corrected.member):
            if entry.cause == corrected.cause and entry.effect_key is None:
                entry.kind, entry.amount = corrected.kind, corrected.amount
                hit_points.update(self._ctx.db, entry)

    def make_known(self, member: int, user_id: int, *, cause: str | None = None, effect_key: str | None = None) -> None:
        """Reveal what a roll did, ticks included, or else what an effect did."""
        for entry in self.entries(member):
            if (cause and entry.cause == cause) or (effect_key and entry.effect_key == effect_key):
                entry.known_to = made_known(entry.known_to, user_id)
                hit_points.update(self._ctx.db, entry)

    def count_ticks(self, member: int, cause: str, upheld_by: Mapping[str, str]) -> None:
        """After a ruling on a roll, the ticks that rest on it count only if some roll upholds their effect's key."""
        for entry in self.entries(member):
            if entry.effect_key and cause in (entry.cause, entry.heir):
                upholder = upheld_by.get(entry.effect_key)
                heir = None if upholder == entry.cause else upholder
                if upholder is not None and heir != entry.heir:
                    entry.heir = heir
                    hit_points.update(self._ctx.db, entry)
                self._count(entry, upholder is not None)

    def count_ticks_since(self, condition: AppliedEffect, clock: int, *, counted: bool) -> None:
        """For a ruling on the save that a condition asked for at that time."""
        for entry in self.entries(condition.member):
            is_its_own = (entry.cause, entry.effect_key) == (condition.root, condition.effect.key)
            if is_its_own and entry.known_to == condition.known_to and (entry.clock or 0) >= clock:
                self._count(entry, counted)

    def clear(self, member: int) -> None:
        hit_points.delete(self._ctx.db, self._entries.pop(member, ()))

    def _count(self, tick: HpEntry, counted: bool) -> None:
        if counted != (tick.kind == "damage"):
            tick.kind = "damage" if counted else "undone"
            hit_points.update(self._ctx.db, tick)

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
            total = max(total, changed) if is_hidden(entry.known_to) else changed
        return total

    def _replay(self, entries: Iterable[HpEntry], is_read: Callable[[HpEntry], bool]) -> int:
        """A `set` counts as a change from the total that its author saw.

        If a player sees 20 and sets 15, with 4 hidden damage, the true total is 11. So there is a running total for
        each set of entries that some author didn't know of.
        """
        maximum, read = self.maximum or 0, list(filter(is_read, entries))
        totals = dict.fromkeys({_NONE, *(frozenset(entry.unseen) for entry in read)}, maximum)
        for entry in read:
            believed = totals[frozenset(entry.unseen)]
            for left_out, total in totals.items():
                if entry.id not in left_out:
                    totals[left_out] = _after(entry, total, maximum, believed if entry.unseen else total)
        return totals[_NONE]

    def _fold(self, member: int) -> None:
        """Three entries then stand for the older half: one for each reader, each overriding the last."""
        entries = self.entries(member)
        old = [entry for entry in entries[: len(entries) // 2] if entry.kind not in ("down", "joined")]
        totals, owner_id = self._totals(old), self.character.owner_id
        readers = (
            (totals.table, TABLE),
            (totals.owner, (owner_id,) if owner_id else GMS_ONLY),
            (totals.true, GMS_ONLY),
        )
        kept = [
            HpEntry(member, "set", total, known_to, id=entry.id)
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
        entries[:] = [*kept, *later]


class Ledgers:
    """Reads each character's ledger once."""

    def __init__(self, ctx: TableContext) -> None:
        self._ctx = ctx
        self._read: dict[int, Ledger] = {}

    def __getitem__(self, character: Character) -> Ledger:
        if character.id not in self._read:
            self._read[character.id] = Ledger(self._ctx, character)
        return self._read[character.id]


def _after(entry: HpEntry, total: int, maximum: int, believed: int) -> int:
    if entry.kind == "damage":
        return total - entry.amount if total > entry.amount else 0
    change = {"heal": entry.amount, "set": entry.amount - believed}.get(entry.kind, 0)
    return min(max(0, total + change), maximum)
