"""Who is rolling, as a ruleset sees them."""

from msgspec import Struct

from bot.dice import parse_bonus
from bot.errors import MissingStatsError
from bot.rules.check import Term
from bot.rules.effects import Effect
from bot.rules.matching import Tags, counting
from bot.rules.sheets.layout import Gear, Stats, entry
from bot.text import did_you_mean, fold, listing, squashed, without_save


class Extra(Struct, frozen=True):
    """A named bonus from outside the sheet: an effect's, or one that was typed."""

    name: str
    bonus: str
    hidden: bool = False

    def terms(self) -> tuple[Term, ...]:
        """Its number or dice. A bonus that is only advantage has none."""
        dice = parse_bonus(self.bonus).dice
        return (Term.of(self.name, dice, self.hidden),) if dice else ()


class Roller(Struct, frozen=True):
    """`stats` and `house` include their defaults. `stats` is empty for someone with no character."""

    name: str
    ruleset: str
    house: Stats
    character_id: int | None = None
    stats: Stats = {}
    gear: tuple[Gear, ...] = ()
    effects: tuple[Effect, ...] = ()
    bonuses: tuple[Extra, ...] = ()
    part: str = ""
    has_spent: bool = False  # On a replay: the point that this roll costs has been paid already.
    hidden_keys: frozenset[str] = frozenset()  # The effects that the table doesn't know of.
    unseen_keys: frozenset[str] = frozenset()  # Those that must move the target, since the total will be seen.

    def need(self, *names: str) -> list[tuple[str, int]]:
        """The named entries as the sheet spells them. A missing one is an error, never a zero."""
        entries = []
        for name in names:
            if not (found := entry(self.stats, name)):
                missing = tuple(each for each in names if not entry(self.stats, each))
                numbers = (
                    other for other, value in self.stats.items() if other not in names and isinstance(value, int)
                )
                raise self.lacking(missing, did_you_mean(name, numbers))
            entries.append((found[0], int(found[1])))
        return entries

    def lacking(self, names: tuple[str, ...], hint: str = "") -> MissingStatsError:
        message = f"{self.name}'s sheet has no {listing(names, 'or')}.{hint or ' Fill it in, then roll.'}"
        error = MissingStatsError(message, names, self.name, self.ruleset, self.character_id)
        error.may_be_a_slip = bool(hint)
        return error

    def terms(self, *names: str) -> tuple[Term, ...]:
        return tuple(Term(name, value) for name, value in self.need(*names))

    def house_number(self, name: str) -> int:
        return int(self.house[name])

    def intact_gear(self) -> list[Gear]:
        lost = {effect.disables for effect in self.effects}
        return [gear for gear in self.gear if fold(gear.name) not in lost]

    def gear_terms(self, trait: str, value: str, or_any: bool = True) -> tuple[Term, ...]:
        """Bonuses of equipped gear that is for this value of the trait or, with `or_any`, that doesn't say."""
        if not self.gear:
            return ()
        unsaid, wanted = value if or_any else "", squashed(without_save(value))
        return tuple(
            term
            for gear in self.intact_gear()
            if gear.equipped and gear.bonus and squashed(without_save(str(gear.traits.get(trait, unsaid)))) == wanted
            for term in Extra(gear.name, gear.bonus).terms()
        )

    def is_hidden(self, effect: Effect) -> bool:
        return effect.key in self.hidden_keys

    def effects_on(self, tags: Tags) -> list[Effect]:
        return counting(self.effects, tags)

    def extras(self, tags: Tags) -> list[Extra]:
        """What every ruleset adds last: effects, and then typed bonuses."""
        seen = (effect for effect in self.effects_on(tags) if effect.key not in self.unseen_keys)
        return [*(Extra(e.name, e.bonus, self.is_hidden(e)) for e in seen if e.bonus), *self.bonuses]
