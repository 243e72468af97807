"""What healing ends, such as a death save's mark, belongs to one stay at 0 hit points.

Its endings are worked out from the ledger whenever that changes, so a ruling on any save puts them right.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.death import are_fatal, is_dead, known
from bot.game.roster.ledger import Ledger, Step
from bot.game.secrecy.knowledge import GMS_ONLY, TABLE, KnownTo, reader_knows
from bot.store import characters, tables
from bot.store.records import AppliedEffect, Character, HpEntry

_CAUSE = "healing"


def follow_ledger(ctx: TableContext, ledger: Ledger, member: int, present: list[AppliedEffect]) -> None:
    """End, for each reader, whatever came before the last healing or fall that they know of."""
    marks = [each for each in present if each.effect.ends_on_healing]
    if not marks or not ledger.maximum:
        return
    readers = _readers(ledger)
    steps = {reader: ledger.steps(member, reader) for reader in readers}
    wanted = []
    for mark in marks:
        knowing = [reader for reader in readers if reader_knows(reader, mark.known_to)]
        if mark.at_zero is None:
            changes.note_at_zero(ctx, mark, not _total_at(mark, steps[knowing[0]], ledger.maximum))
        is_death = are_fatal(ctx, [mark.effect])
        for reader in knowing:
            if (order := _ended_at(mark, steps[reader], ledger.maximum, is_death=is_death)) is not None:
                known_to = mark.known_to if reader is knowing[0] else reader
                wanted.append(AppliedEffect(*mark.bearer, mark.effect.ending(), known_to, order, mark.ruleset, _CAUSE))
                break
    made = [each for each in present if each.cause == _CAUSE]
    if [replace(each, id=0, began=0, encounter=0) for each in made] != wanted:
        changes.discard(ctx, made, present)
        for ending in wanted:
            if any(each.effect.key == ending.effect.key for each in present):  # Landing one may forget the oldest.
                changes.land(ctx, ending, present)


def follow_maximum(ctx: TableContext, character: Character, old: int, new: int) -> None:
    """A sheet's `hp` has changed, and with it the totals at every table where the character plays."""
    for table_id in {ctx.table.id, *characters.places(ctx.db, character.id)}:
        table = ctx.table if table_id == ctx.table.id else tables.get(ctx.db, table_id)
        there = ctx if table in (None, ctx.table) else replace(ctx, table=table, ledgers={})
        ledger, present = Ledger(there, character), EffectsByBearer(there)
        for member in range(1, character.count + 1):
            if old < new == ledger.maximum:
                _keep_the_dying_at_zero(there, ledger, present[character.id, member], old)
            follow_ledger(there, ledger, member, present[character.id, member])


def signs_of_death(ctx: TableContext, present: list[AppliedEffect]) -> list[AppliedEffect]:
    """The versions of those effects that have a say in whether their bearer is dead."""
    states = {name for ruleset in ctx.world.rulesets.values() for name in ruleset.states}
    keys = {each.effect.key for each in present if each.effect.ends_on_healing or each.effect.name.lower() in states}
    return [each for each in present if each.effect.key in keys]


def known_dead(ctx: TableContext, present: list[AppliedEffect]) -> set[tuple[int, int]]:
    """Of the bearers of these effects, those whom the table has seen die."""
    own: dict[tuple[int, int], list[AppliedEffect]] = {each.bearer: [] for each in signs_of_death(ctx, present)}
    for each in present:
        own.get(each.bearer, []).append(each)
    return {bearer for bearer, effects in own.items() if is_dead(ctx, effects, TABLE)}


def _readers(ledger: Ledger) -> list[KnownTo]:
    """From the one who knows least."""
    owner_id = ledger.character.owner_id
    return [TABLE, *([(owner_id,)] if owner_id else []), GMS_ONLY]


def _keep_the_dying_at_zero(ctx: TableContext, ledger: Ledger, present: list[AppliedEffect], old_maximum: int) -> None:
    """A greater maximum would undo their fall, and with it the saves that they have made since."""
    for reader in _readers(ledger):
        if first := next((each for each in known(ctx, present, reader) if each.effect.ends_on_healing), None):
            if first.at_zero:
                ledger.add(HpEntry(first.member, "fall", old_maximum, reader), first.order, at=first.began)
            return


def reveal(ledger: Ledger, revealed: Iterable[AppliedEffect], user_id: int) -> None:
    """These endings follow from the ledger, so they stay known only if the healing behind them is."""
    for each in revealed:
        if each.cause == _CAUSE:
            ledger.make_healing_known(each.member, user_id, each.order)


def reveal_recovery(ledger: Ledger, member: int, user_id: int) -> None:
    """Make known the latest healing, and no more of it than it takes to leave someone above 0."""
    for step in reversed(ledger.steps(member, GMS_ONLY)):
        if step.after > step.before and not ledger.known_total(member, user_id):
            ledger.make_healing_known(member, user_id, step.entry.order)


def _total_at(mark: AppliedEffect, steps: list[Step], maximum: int) -> int:
    return next((step.after for step in reversed(steps) if step.entry.place <= mark.place), maximum)


def _ended_at(mark: AppliedEffect, steps: list[Step], maximum: int, *, is_death: bool) -> int | None:
    """The order of whatever ended it, which is its own if a ruling has undone the fall that it followed.

    An outright death owes nothing to a fall, so only healing ends that.
    """
    if not is_death and mark.at_zero and _total_at(mark, steps, maximum):
        return mark.order
    later = (step for step in steps if step.entry.place > mark.place and (step.after or not is_death))
    return next((max(mark.order, step.entry.order) for step in later if _starts_afresh(step)), None)


def _starts_afresh(step: Step) -> bool:
    entry = step.entry
    is_healing = entry.kind == "revived" or (entry.kind in ("heal", "raise", "set") and entry.amount > 0)
    return is_healing or step.before > 0 == step.after
