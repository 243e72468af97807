"""Which effects are in force. Every list, roll and round asks this one function, so they can't disagree."""

from collections.abc import Callable, Iterable

from bot.game.secrecy.knowledge import is_hidden
from bot.rules.effects import Effect
from bot.store.records import AppliedEffect
from bot.text import fold

Identity = tuple[int, int, str | None, str]
_NAMED = "named "


def identity(applied: AppliedEffect) -> Identity:
    """Effects with the same identity are versions of one thing."""
    return applied.character_id, applied.member, applied.ruleset, applied.effect.key


def has_run_out(effect: Effect, clock: int) -> bool:
    return effect.ends_at is not None and effect.ends_at <= clock


def standing(
    applied: Iterable[AppliedEffect],
    clock: int,
    is_known: Callable[[AppliedEffect], bool] = lambda applied: True,
    *,
    with_reminders: bool = False,
) -> list[AppliedEffect]:
    """Of each effect, the latest version that the reader knows of, unless that has run out or is an ending.

    So a hidden version disturbs nothing that others see, and a ruling that takes one back restores the one before.
    """
    latest: dict[Identity, AppliedEffect] = {}
    for each in sorted(filter(is_known, applied), key=lambda each: (each.order, each.id)):
        rival = latest.get(identity(each))
        if not rival or each.effect.strength >= rival.effect.strength or has_run_out(rival.effect, clock):
            latest[identity(each)] = each
    return [
        each
        for each in latest.values()
        if each.effect.name and (not has_run_out(each.effect, clock) or (with_reminders and each.reminder))
    ]


def table_knows(applied: AppliedEffect) -> bool:
    return not is_hidden(applied.known_to)


def is_named(effect: Effect) -> bool:
    """Whether it is a condition or was added by hand. Those merge by name, and count in every ruleset."""
    return effect.key.startswith(_NAMED)


def new_key(name: str, unique: object) -> str:
    return f"{_NAMED}{fold(name)} {unique}"


def namesake(in_force: Iterable[AppliedEffect], name: str) -> AppliedEffect | None:
    """The effect that a new one of this name merges with."""
    same = [each for each in in_force if is_named(each.effect) and fold(each.effect.name) == fold(name)]
    return max(same, key=lambda each: (table_knows(each), each.by_gm), default=None)
