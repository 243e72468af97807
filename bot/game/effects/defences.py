"""Defences against damage that allows no save: each round's, and what is dealt by hand."""

from collections.abc import Sequence

from bot.game import loose_dice
from bot.game.context import TableContext
from bot.game.roster.standing import standing
from bot.game.roster.who import Pick
from bot.game.secrecy.knowledge import GMS_ONLY, KnownTo, is_hidden, is_known
from bot.rules.check import Throw
from bot.rules.damage import DamageRules, Share, Taken, take_all
from bot.rules.matching import Tags, defends
from bot.rules.notation.damage import parse_damage
from bot.rules.roller import Roller
from bot.rules.sheets.layout import HP, IMMUNE, RESISTANT, VULNERABLE, Sheet, Stats
from bot.store import characters
from bot.store.records import AppliedEffect, Character

DEFENCES = (RESISTANT, IMMUNE, VULNERABLE)


class Defender:
    """A character's defences. With no save to name a ruleset, they come from the sheet that matters most."""

    def __init__(self, ctx: TableContext, character: Character, earlier: dict[str, Sheet] | None = None) -> None:
        """Any `earlier` sheets, by ruleset, count in place of the present ones."""
        self._ctx = ctx
        sheets = {
            name: each.stats for name, each in (characters.sheets(ctx.db, character.id) | (earlier or {})).items()
        }

        def weight(name: str) -> tuple[bool, ...]:
            defended = not sheets[name].keys().isdisjoint(DEFENCES)
            defended |= any(self._rules_of(name).vulnerabilities(sheets[name]))
            return name == ctx.table.state.ruleset, defended, HP in sheets[name]

        chosen = max(sheets, key=weight, default=ctx.table.state.ruleset or "")
        self._stats: Stats = sheets.get(chosen, {})
        self._rules = self._rules_of(chosen)

    @property
    def listed(self) -> Stats:
        return {name: self._stats[name] for name in DEFENCES if name in self._stats}

    def tick(
        self, pick: Pick, version: AppliedEffect, present: Sequence[AppliedEffect], clock: int
    ) -> tuple[list[Throw], tuple[Taken, ...]]:
        """Roll an effect's damage for the round that begins at that time, and say what is taken of it."""
        self._ctx.budget.spend(steps=10 + len(present) // 4)
        parts, hidden = parse_damage(version.effect.ongoing or ""), is_hidden(version.known_to)
        throws = [loose_dice.throw(self._ctx, part.dice, part.type, hidden=hidden) for part in parts]
        return throws, self.take(pick, throws, present, version.known_to, version.effect.name, clock)

    def take(
        self,
        pick: Pick,
        throws: Sequence[Throw],
        present: Sequence[AppliedEffect],
        seen_by: KnownTo,
        label: str = "",
        clock: int | None = None,
    ) -> tuple[Taken, ...]:
        """An effect counts only if all who see the damage know of it. Nobody sees an NPC's after its defences."""
        reader = seen_by[0] if is_hidden(seen_by) and len(seen_by) == 1 else None

        def counts(applied: AppliedEffect) -> bool:
            return pick.character.is_npc or not seen_by or is_known(applied.known_to, reader)

        clock = self._ctx.table.state.clock if clock is None else clock
        effects = tuple(each.effect for each in standing(present, clock, counts))
        roller = Roller(pick.name, "", {}, pick.character.id, self._stats, effects=effects)
        return take_all(throws, Share(), roller, Tags(label=label), self._rules)

    def uncounted(
        self, pick: Pick, throws: Sequence[Throw], present: Sequence[AppliedEffect], seen_by: KnownTo, label: str = ""
    ) -> list[str]:
        """The names of hidden effects that would have changed the damage, had they counted."""
        hidden = [e.effect for e in present if (e.effect.defence or e.effect.immune) and is_hidden(e.known_to)]
        if not hidden or len({self.take(pick, throws, present, who, label) for who in (seen_by, GMS_ONLY)}) == 1:
            return []
        return [each.name for each in hidden if any(defends(each, Tags(label=label), part.name) for part in throws)]

    def _rules_of(self, name: str) -> DamageRules:
        ruleset = self._ctx.world.rulesets.get(name)
        return ruleset.damage if ruleset else DamageRules()
