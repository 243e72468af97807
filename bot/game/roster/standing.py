"""Which effects are in force. Every list, roll and round asks this one function, so they can't disagree."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from msgspec.structs import replace

from bot.game.secrecy.knowledge import KnownTo, is_hidden, is_known
from bot.rules.effects import Effect
from bot.rules.notation.inflicts import severity
from bot.store.records import AppliedEffect, HpEntry

Identity = tuple[int, int, str | None, str]
Known = tuple[Identity, KnownTo]
NAMED = "named "
_AGE = attrgetter("order", "id")


def identity(applied: AppliedEffect) -> Identity:
    """Effects with the same identity are versions of one thing."""
    return applied.character_id, applied.member, applied.ruleset, applied.effect.key


def as_known(applied: AppliedEffect) -> Known:
    """Reports add up under this, so that what a hidden version did is never added to what a visible one did."""
    return identity(applied), applied.known_to


def has_run_out(effect: Effect, clock: int) -> bool:
    return effect.ends_at is not None and effect.ends_at <= clock


def as_it_was(applied: AppliedEffect, encounter: int) -> AppliedEffect:
    """During that encounter. One can end at the very time of a roll, yet after it, so the clock can't tell."""
    has_yet_to_end = applied.effect.ends_with is not None and applied.effect.ends_with >= encounter
    return replace(applied, effect=replace(applied.effect, ends_at=None)) if has_yet_to_end else applied


def standing(
    applied: Iterable[AppliedEffect],
    clock: int,
    knows: Callable[[AppliedEffect], bool] = lambda applied: True,
    *,
    with_reminders: bool = False,
) -> list[AppliedEffect]:
    """Of each effect, the latest version that the reader knows of, unless that has run out or is an ending.

    So a hidden version disturbs nothing that others see, and a ruling that takes one back restores the one before.
    """
    latest: dict[Identity, AppliedEffect] = {}
    for each in (versions := sorted(filter(knows, applied), key=_AGE)):
        rival = latest.get(key := identity(each))
        if not (rival and _stays_behind(each, rival, versions, clock)):
            latest.pop(key, None)  # The order mustn't depend on versions that are over.
            latest[key] = each
    return [
        each
        for each in latest.values()
        if each.effect.name and (not has_run_out(each.effect, clock) or (with_reminders and each.reminder))
    ]


def is_worse(old: Effect, new: Effect) -> bool:
    """For two versions of one condition: whether the first has a higher degree, or more persistent damage."""
    return severity(old.name, old.ongoing) > severity(new.name, new.ongoing)


def _stays_behind(new: AppliedEffect, rival: AppliedEffect, every: list[AppliedEffect], clock: int) -> bool:
    """Whether a version leaves the one before it in force. A save can't make a condition milder, though a GM can."""
    old, is_inflicted = rival.effect, new.cause and new.effect.name and is_named(new.effect)
    is_stronger = old.strength > new.effect.strength or (is_inflicted and is_worse(old, new.effect))
    is_spared = rival.order < new.effect.spares_before and not table_knows(rival)
    if (is_stronger or is_spared) and old.name and not has_run_out(old, clock):
        return True
    if is_inflicted and old.name and has_run_out(new.effect, clock) and is_worse(new.effect, old):
        return True  # A milder one that lasts longer comes back.
    if not is_inflicted or is_known_to_all(rival, new.known_to):
        return False
    # If it stays behind for those who saw it land, it does for all. Were it to act, they would learn of the rival.
    earlier = (each for each in every if identity(each) == identity(new) and _AGE(each) < _AGE(new))
    theirs = standing(earlier, clock, lambda each: is_known_to_all(each, new.known_to))
    return any(is_worse(each.effect, new.effect) for each in theirs)


def is_over(versions: list[AppliedEffect], clock: int) -> bool:
    """Whether an effect has ended for every reader."""
    if len(versions) == 1 and versions[0].effect.name and not has_run_out(versions[0].effect, clock):
        return False  # The usual case, which needs no sorting.
    known_alike = len({each.known_to for each in versions}) == 1
    return known_alike and not standing(versions, clock, with_reminders=True)


def without_superseded(applied: Iterable[AppliedEffect], clock: int) -> tuple[AppliedEffect, ...]:
    """Leaves out versions that stand for no reader, since all who know of them know that they were replaced."""
    every, latest = list(applied), dict[object, int]()
    if len(every) < 2:
        return tuple(every)
    for versions in by_identity(every):
        for each in () if is_over(versions, clock) else sorted(versions, key=_AGE):
            latest[
                as_known(each),
                each.effect.tells_margin and each.origin,
                each.effect.strength,
                bool(each.effect.spares_before),
                each.cause and each.effect.name and severity(each.effect.name, each.effect.ongoing),
                has_run_out(each.effect, clock),
            ] = each.id
    kept = set(latest.values())
    return tuple(each for each in every if each.id in kept)


def known_by(applied: Iterable[AppliedEffect], clock: int, user_id: int | None) -> list[AppliedEffect]:
    """Those in force as a player knows or, with no user, the table."""
    return standing(applied, clock, lambda each: is_known(each.known_to, user_id))


def for_any_reader(applied: Iterable[AppliedEffect], clock: int) -> Iterator[AppliedEffect]:
    """The versions in force for the table, for any player, or for the GM. One may come more than once."""
    for versions in by_identity(applied):
        for user_id in {user_id for each in versions for user_id in each.known_to} if len(versions) > 1 else ():
            yield from known_by(versions, clock, user_id)
        yield from standing(versions, clock)


def most_widely_known(
    versions: list[AppliedEffect], clock: int, owner_id: int | None, does: Callable[[Effect], object]
) -> AppliedEffect | None:
    """The version of one effect that acts. If a hidden version stopped a visible one, that would show."""
    return next((each for each in for_each_reader(versions, clock, owner_id) if does(each.effect)), None)


def for_each_reader(versions: list[AppliedEffect], clock: int, owner_id: int | None) -> list[AppliedEffect]:
    """The version in force for the table, for its bearer's player, and for the GM, in that order."""
    return [*known_by(versions, clock, None), *known_by(versions, clock, owner_id), *standing(versions, clock)]


def dealing(versions: list[AppliedEffect], clock: int, owner_id: int | None) -> list[AppliedEffect]:
    """The versions of one effect that deal damage in a round. Each adds only what it deals beyond those before it."""
    by_dose: dict[str | None, AppliedEffect] = {}
    for each in for_each_reader(versions, clock, owner_id):
        by_dose.setdefault(each.effect.ongoing, each)
    return [each for dose, each in by_dose.items() if dose]


def by_identity(applied: Iterable[AppliedEffect]) -> list[list[AppliedEffect]]:
    """The versions of each effect."""
    found: dict[Identity, list[AppliedEffect]] = {}
    for each in applied:
        found.setdefault(identity(each), []).append(each)
    return list(found.values())


def table_knows(applied: AppliedEffect | HpEntry) -> bool:
    return not is_hidden(applied.known_to)


def is_known_to_all(applied: AppliedEffect | HpEntry, readers: KnownTo) -> bool:
    return all(is_known(applied.known_to, user_id) for user_id in readers)


def is_news_to(applied: AppliedEffect, user_id: int | None) -> bool:
    """Whether it belongs in the table's report or, with a user, in the one that only that player gets."""
    return is_known(applied.known_to, user_id) and not (user_id and table_knows(applied))


def is_named(effect: Effect) -> bool:
    """Whether it is a condition or was added by hand. Those merge by name, and count in every ruleset."""
    return effect.key.startswith(NAMED)


def changes_saves(effect: Effect) -> bool:
    return bool(effect.bonus or effect.immune or effect.defence)
