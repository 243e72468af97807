"""Effects: slots become keys, marks become scopes, and a horror reaction's data becomes its state."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.rules.effects import Effect, Repeat
from bot.store.records import AppliedEffect
from bot.store.upgrade import old, spelling

_ROUND, _HOUR = 10, 3_600
_BY_HAND = ("by gm ", "by owner ")


def applied(borne: Sequence[old.Borne], owner_id: int | None, clock: int) -> tuple[AppliedEffect, ...]:
    """Effects that are on one character together."""
    converted = [_applied(each, owner_id, clock) for each in borne]
    # The worst reaction to a scene used to stand, and now the latest does. So a milder one moves back in time.
    reactions = [
        (each.effect.rank, new) for each, new in zip(borne, converted, strict=True) if _part(each.effect) == "reaction"
    ]
    for rank, new in sorted(reactions, key=lambda pair: -pair[0]):
        rivals = (
            e for worse, e in reactions if worse > rank and (e.member, e.effect.key) == (new.member, new.effect.key)
        )
        new.order = min([new.order, *(rival.order - 1 for rival in rivals)])
    return tuple(converted)


def earned(effects: Sequence[old.Effect]) -> tuple[Effect, ...]:
    """An effect that tells a margin now has a plainer twin. Unless that counts as earned, a ruling puts it on top."""
    converted = [_effect(each) for each in effects]
    twins = [replace(each, bonus=None, tells_margin=False) for each in converted if each.tells_margin]
    return (*twins, *converted)


def _applied(borne: old.Borne, owner_id: int | None, clock: int) -> AppliedEffect:
    was, effect = borne.effect, replace(_effect(borne.effect), seconds=None)
    return AppliedEffect(
        borne.character_id,
        borne.member or 1,
        effect,
        was.known_to,
        was.order,
        was.ruleset,
        borne.cause,
        was.root,
        was.origin,
        due_at=clock + effect.repeat.rounds * _ROUND + effect.repeat.seconds if effect.repeat else None,
        reminder=was.reminder,
        player_id=owner_id if was.added_by_owner else None,
        by_gm=not was.added_by_owner,
        id=was.id,
    )


def _effect(was: old.Effect) -> Effect:
    against, key = was.against or "", was.slot.removeprefix("@")
    if was.slot.startswith(_BY_HAND):
        _, author, name = was.slot.split(" ", 2)
        key = f"named {name} {author}"
    renamed = [new for piece in against.split(",") if (new := spelling.entry(piece)) != piece]
    effect = Effect(
        was.name,
        key,
        was.rank,
        was.note,
        was.bonus and spelling.bonus(was.bonus),
        was.immune,
        against=None if against.startswith("@") else was.against and ", ".join([against, *renamed]),
        scope=against[1:] if against.startswith("@") else None,
        disables=was.disables,
        state=was.data,
        tells_margin=was.tells_margin,
        seconds=was.seconds,
        after_encounter=was.after_encounter,
        ends_at=was.ends_at,
    )
    return _frightened(effect, was) if _part(was) else effect


def _part(was: old.Effect) -> str | None:
    """Which of a horror reaction's effects it is."""
    return was.slot.split()[0] if "row" in was.data else None


def _frightened(effect: Effect, was: old.Effect) -> Effect:
    part, data = _part(was) or "", was.data
    facts = {name: data[name] for name in ("scene", "row", "threatening", "difficulty")}
    failures, repeat = int(data.get("failures", 0)), None
    if part == "grip":  # Rage allows a save each round. Shock allows one every three, and hourly once three fail.
        rounds = 1 if not data["threatening"] else 3 if failures < 3 else 0
        repeat = Repeat("skill", "recover", {"scene": data["scene"]}, rounds=rounds, seconds=0 if rounds else _HOUR)
    return replace(
        effect,
        strength=int(part == "aftermath" and bool(data["threatening"])),
        state={"type": "fright", "part": part, **facts, "failures": failures},
        repeat=repeat,
    )
