"""Who is rolling, as a ruleset sees them."""

from collections.abc import Collection

from msgspec import Struct

from bot.errors import MissingStatsError
from bot.rules.check import Term
from bot.rules.effects import Effect
from bot.rules.sheet import Gear, Stats, entry, entry_key
from bot.text import did_you_mean, fold, listing


class Roller(Struct, frozen=True):
    """`stats` and `house` include their defaults. `stats` is empty for someone with no character."""

    name: str
    ruleset: str
    house: Stats
    character_id: int | None = None
    stats: Stats = {}
    gear: tuple[Gear, ...] = ()
    effects: tuple[Effect, ...] = ()
    bonuses: tuple[Term, ...] = ()
    part: str = ""
    has_spent: bool = False  # On a replay: the point that this roll costs has been paid already.

    def need(self, *names: str) -> list[tuple[str, int]]:
        """The named entries as the sheet spells them. A missing one is an error, never a zero."""
        entries = [entry(self.stats, name) for name in names]
        if missing := tuple(name for name, found in zip(names, entries, strict=True) if not found):
            others = [other for other in self.stats if other not in names]
            hint = did_you_mean(missing[0], others) or " Fill it in, then roll."
            message = f"{self.name}'s sheet has no {listing(missing, 'or')}.{hint}"
            raise MissingStatsError(message, missing, self.name, self.ruleset, self.character_id)
        return [(found[0], int(found[1])) for found in entries if found]

    def terms(self, *names: str) -> tuple[Term, ...]:
        return tuple(Term(name, value) for name, value in self.need(*names))

    def house_number(self, name: str) -> int:
        return int(self.house[name])

    def intact_gear(self) -> list[Gear]:
        lost = {effect.disables for effect in self.effects}
        return [gear for gear in self.gear if fold(gear.name) not in lost]

    def gear_terms(self, trait: str, value: str, or_any: bool = True) -> tuple[Term, ...]:
        """Bonuses of equipped gear that is for this value of the trait, or that doesn't say."""
        if not self.gear:
            return ()
        unsaid = value if or_any else ""
        return tuple(
            Term.read(gear.name, gear.bonus)
            for gear in self.intact_gear()
            if gear.equipped and gear.bonus and entry_key(str(gear.traits.get(trait, unsaid))) == entry_key(value)
        )

    def effects_on(self, tags: Collection[str]) -> list[Effect]:
        return [effect for effect in self.effects if _applies(effect.against or ANY_SAVE, tags)]

    def extra_terms(self, tags: Collection[str]) -> tuple[Term, ...]:
        """What every ruleset adds last: effects, and then typed bonuses."""
        effects = self.effects_on(tags)
        return (*(Term.read(e.name, e.bonus, e.hidden) for e in effects if e.bonus), *self.bonuses)


ANY_SAVE = "@save"
"""The tag that an effect matches when it names nothing in particular."""


def _applies(against: str, tags: Collection[str]) -> bool:
    """People may list several things, with commas; a ruleset's own tag is matched whole."""
    parts = [] if against.startswith("@") else against.split(",")
    return any(fold(part) in tags for part in (against, *parts))
