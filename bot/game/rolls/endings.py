"""The conditions that a repeat save is for, and that its success ends."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.game.effects.inheritance import has_newer_save
from bot.game.roster.standing import as_known, is_named, most_widely_known, table_knows
from bot.game.secrecy import policy
from bot.rules.effects import Effect
from bot.rules.resolution import Result
from bot.store.records import AppliedEffect, Roll, RollSet
from bot.text import listing


def repeated(roll_set: RollSet, roll: Roll) -> list[AppliedEffect]:
    """The conditions that asked for a save, but for any that are over. A posted card never names a hidden version."""
    found = []
    for key in roll.repeats:
        versions = [each for each in roll.effects if each.effect.key == key and is_named(each.effect)]
        if policy.is_posted(roll_set.secrecy):
            versions = list(filter(table_knows, versions))
        found.append(most_widely_known(versions, roll.clock, roll.owner_id, lambda effect: effect.repeat))
    return list(filter(None, found))


def end(
    roll: Roll, result: Result, conditions: list[AppliedEffect], present: Sequence[AppliedEffect]
) -> tuple[Result, list[Effect]]:
    """The endings that a repeat earns, and its result with what it says of them.

    A ruling may have taken back one of the `conditions` since the roll, and then it isn't `present`.
    """
    overtaken = [each.effect for each in conditions if has_newer_save(roll, each.effect.key)]
    at_stake = [each.effect for each in conditions if each.effect not in overtaken]
    notes = [f"{each.name} has landed again since, so this doesn't end it." for each in overtaken]
    if not at_stake:
        return replace(result, notes=tuple(notes)), []
    ends, names = bool(result.grade and result.grade.success), sorted(each.name for each in at_stake)
    note = f"No longer {listing(names, 'or')}." if ends else f"Still {listing(names)}."
    headline = "ends it" if ends else ""
    if {as_known(each) for each in present if each.effect.name}.isdisjoint(map(as_known, conditions)):
        note, headline = f"No longer {listing(names, 'or')} anyway.", ""
    result = replace(result, notes=(note, *notes, *result.notes), headline=headline)
    return result, [replace(each.ending(), spares_before=each.spares_before) for each in at_stake if ends]


def replaced_since(roll: Roll, conditions: list[AppliedEffect], present: list[AppliedEffect]) -> list[AppliedEffect]:
    """Those that shared a repeat's save until they landed again with another.

    A success ends them too, in case a ruling takes that later landing back.
    """
    saves = [(each.effect.repeat, each.known_to) for each in conditions]
    earlier = (each for each in present if each.order < roll.asked_at and each.effect.key not in roll.repeats)
    sharing = (each for each in earlier if is_named(each.effect) and (each.effect.repeat, each.known_to) in saves)
    return list({each.effect.key: each for each in sorted(sharing, key=lambda each: each.order)}.values())
