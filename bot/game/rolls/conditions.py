"""The conditions that a failed save leaves."""

from msgspec.structs import replace

from bot.game.effects.merging import nearest_namesake, new_key, renewed, with_gaps_noted
from bot.game.roster.standing import is_named, is_worse, table_knows
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import is_hidden, is_known
from bot.rules.effects import Effect, Repeat
from bot.rules.notation.damage import parse_damage
from bot.rules.notation.damage_types import type_named_by
from bot.rules.notation.durations import HOUR
from bot.rules.notation.inflicts import degree_of
from bot.rules.resolution import Prepared, Result
from bot.rules.roll_type import RollType
from bot.store.records import AppliedEffect, Condition, Roll, RollSet
from bot.text import listing


def inflict(
    roll_set: RollSet, roll: Roll, prepared: Prepared, result: Result, earlier: list[AppliedEffect]
) -> tuple[Result, list[Effect]]:
    """The effects that land after those in `earlier`, and the result with what it says of them."""

    def author_knows(applied: AppliedEffect) -> bool:
        return roll_set.by_gm or is_known(applied.known_to, roll_set.author_id)

    warded, effects, landed, notes = prepared.warded_off(), list[Effect](), [], list[str]()
    conditions = [each for whole in roll_set.conditions for each in whole.apart(warded)]
    repeat = _repeat(roll_set, roll, prepared.roll_type, [each for each in conditions if each.save_ends])
    as_typed = {each.name: each.ongoing for whole in roll_set.conditions for each in whole.apart()} if warded else {}
    for condition in conditions:
        if warded and condition.ongoing and condition.ongoing != as_typed[condition.name]:
            notes.append(f"{condition.name} deals {condition.ongoing} each round.")
        # The ruleset's own effects on an NPC are hidden, and the table has seen this land.
        state = prepared.roll_type.state_called(condition.name, prepared.roller)
        if state and not (condition.has_details or roll.npc):
            notes += filter(None, [state.note])
            effects.append(state)
            landed.append(condition.name)
            continue
        old = nearest_namesake(earlier, roll.clock, condition.name, roll.owner_id, author_knows)
        # This save may be revealed some day, so what it says and does rests only on what the table knows.
        seen = old.effect if old and table_knows(old) else None
        if old and old.by_gm and not roll_set.by_gm:  # A player's own save can't weaken what a GM inflicted.
            if seen:
                notes.append(f"Already {seen.name}.")
                continue
            old = None
        fresh = new_key(condition.name, None if roll_set.by_gm else roll_set.cause(roll))
        own = (each.key for each in roll.earned if is_named(each) and each.name == condition.name)
        effect = with_gaps_noted(_effect(condition, old.effect.key if old else next(own, fresh), repeat))
        is_milder = seen is not None and is_worse(seen, effect)
        if seen and not (is_milder or is_worse(effect, seen)) and _cuts_short(condition, seen, roll.clock):
            if not condition.typed:  # Nobody asked for the ruleset's usual duration.
                notes.append(f"Already {seen.name}, for longer.")
                continue
            notes.append(f"This cuts short the {seen.name} from before.")
        spares_before = roll.order if _leaves_hidden_alone(condition, None if seen else old, roll_set, roll) else 0
        # Nothing passes on from a hidden effect, since revealing this save would then reveal that too.
        effects.append(replace(renewed(seen, effect) if seen else effect, spares_before=spares_before))
        if seen and is_milder:  # It lands behind the worse one, which may run out first, or be overruled.
            notes.append(f"Already {seen.name}, which is worse. The milder one waits behind it.")
            continue
        notes += _kept(effect, effects[-1], "It" if len(conditions) == 1 else effect.name)
        landed += [condition.name] if condition.typed else []
    return replace(result, conditions=tuple(landed), notes=(*result.notes, *notes)), effects


def _cuts_short(new: Condition, old: Effect, clock: int) -> bool:
    if new.until_encounter_ends:
        return old.after_encounter is None and (old.ends_at or clock + HOUR) >= clock + HOUR
    return new.seconds is not None and (old.ends_at is None or clock + new.seconds < old.ends_at)


def _leaves_hidden_alone(new: Condition, hidden: AppliedEffect | None, roll_set: RollSet, roll: Roll) -> bool:
    """A bare condition does if the table sees it land, and so does any that would undo what a GM has chosen."""
    if hidden and not new.typed and _cuts_short(new, hidden.effect, roll.clock):
        return True
    has_force = hidden is not None and not hidden.cause and bool(hidden.effect.ongoing or hidden.effect.bonus)
    return not (new.ongoing or new.bonus) and (has_force or not is_hidden(policy.who_saw(roll_set, roll)))


def _effect(condition: Condition, key: str, repeat: Repeat | None) -> Effect:
    return Effect(
        condition.name,
        key,
        bonus=condition.bonus,
        ongoing=condition.ongoing,
        repeat=repeat if condition.save_ends else None,
        seconds=condition.seconds,
        after_encounter=0 if condition.until_encounter_ends else None,
    )


def _repeat(roll_set: RollSet, roll: Roll, kind: RollType, conditions: list[Condition]) -> Repeat | None:
    """The one save that ends all of these: the same save at the same target, without its damage."""
    if not conditions:
        return None
    gone, names = ("damage", *kind.not_repeated), [each.name for each in conditions]
    options = {option: value for option, value in roll_set.current_options.items() if option not in gone}
    options |= {} if roll.amended_bonus is None else {"bonus": roll.amended_bonus}
    options["inflicts"] = " and ".join(names)  # A repeat inflicts nothing, but an effect against these counts in it.
    # So does one against the damage that came with them, even if nothing else names its type.
    each_round = (part.type for each in conditions if each.ongoing for part in parse_damage(each.ongoing))
    types = {*(each.name for each in roll_set.damage), *each_round} - {"", *map(type_named_by, names)}
    if types:
        options["came_with"] = ",".join(sorted(types))
    if (target := roll_set.amended_target_of(roll)) is None and roll_set.target:
        target = roll_set.target.total
    return Repeat(roll_set.ruleset, roll_set.roll_type, options, roll_set.alternatives, target, supplied=roll.supplied)


def _kept(inflicted: Effect, merged: Effect, subject: str) -> list[str]:
    """Says what a condition has kept of the one that it replaces."""
    parts = {"bonus": "its bonus", "ongoing": "its damage", "repeat": "its save to end it"}
    kept = [words for part, words in parts.items() if getattr(merged, part) and not getattr(inflicted, part)]
    if merged.bonus and not inflicted.bonus and degree_of(merged.name):  # It may have followed the degree.
        kept[0] = f"its bonus (now {merged.bonus})"
    return [f"{subject} keeps {listing(kept)} from before."] if kept else []
