"""What a table remembers about a topic, such as a scene, from its earlier rolls."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.secrecy import policy
from bot.rules.roll_type import Memory, RollType, quoted
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import Stats
from bot.store import roll_sets
from bot.store.records import Exposure, RollSet, Secrecy, Turn
from bot.text import fold

_LOOKED_AT = 50
_MOST_TURNS = 8


class Recalled(Struct, frozen=True):
    options: Stats = {}
    secrecy: Secrecy = policy.NOTHING_HIDDEN  # Enough not to give the earlier roll away.
    remark: str = ""
    may_give_away: Secrecy = policy.NOTHING_HIDDEN  # That of a hidden target which a GM has typed again.


_NOTHING = Recalled()


def recall(ctx: TableContext, ruleset: Ruleset, kind: RollType) -> Recalled:
    """Players recall only topics that they have seen named. A GM's word outlasts a player's."""
    if not (topic := kind.topic()):
        return _NOTHING
    found = [each for each in _on_topic(ctx, ruleset, topic) if not all(roll.is_void for roll in each.rolls)]
    earlier = next((each for each in found if each.by_gm), found[0] if found else None)
    if earlier is None:
        _refuse_respelling(ctx, topic)
        return Recalled(kind.recall(None, ctx.is_gm))
    setter = next((each for each in found if each.by_gm == earlier.by_gm and _sets_the_target(each)), earlier)
    amended = _amended_target(setter)
    memory = Memory(ruleset.roll_type(earlier.roll_type, earlier.current_options), amended, earlier.by_gm)
    options, typed = kind.recall(memory, ctx.is_gm), kind.options()
    peers = [each for each in found if each.by_gm == earlier.by_gm]
    secrecy = _secrecy_of_the_target(peers) if amended is None else policy.for_recalling(setter)
    given = [name for name in options if name in typed]
    if ctx.is_gm:
        _refuse_turning_under_a_call(kind, (name for name in given if typed[name] is True), found)
        uses_it = any(name not in typed and not isinstance(value, bool) for name, value in options.items())
        remark = _news_for_gm(kind, memory, options, was_hidden=not policy.table_sees_outcome(earlier.secrecy))
        if uses_it:
            return Recalled(options, secrecy, remark)
        was = memory.roll_type.options()
        is_the_same = any(type(typed[name]) is int and typed[name] in (was.get(name), amended) for name in given)
        tells = is_the_same or policy.table_sees_outcome(secrecy)
        return Recalled(options, remark=remark, may_give_away=secrecy if tells else policy.NOTHING_HIDDEN)
    # Where the GM's numbers are hidden, saying whether the player's differed would let them find those out.
    unused = [name for name in given if typed[name] != options[name] or not policy.hides_nothing(secrecy)]

    return Recalled(
        options, secrecy, f"The GM has set {topic}, so their {quoted(unused)} counted, not yours." if unused else ""
    )


def remember(ctx: TableContext, ruleset: Ruleset, topic: str, switch: str, turn: Turn) -> RollType | None:
    """Turn a switch on for later rolls on a topic. Gives the kind of those rolls, or None if there is no such topic."""
    found = list(_on_topic(ctx, ruleset, topic))
    for roll_set in found:
        was: Stats = {} if roll_set.current_options.get(switch) else {switch: False}
        roll_set.turns = (*roll_set.turns, replace(turn, was=was))[:_MOST_TURNS]
        roll_set.recalled = roll_set.recalled | {switch: True}
        if roll_set.options.get(switch) is False:  # Or Again would take it for the GM's word, and turn it off.
            roll_set.options = roll_set.options | {switch: True}
        roll_sets.update(ctx.db, roll_set, policy.findable(roll_set))
    latest = next((each for each in found if not all(roll.is_void for roll in each.rolls)), None)
    return ruleset.roll_type(latest.roll_type, latest.current_options) if latest else None


def latest_topic(ctx: TableContext, ruleset: Ruleset, unless: str) -> str | None:
    """The newest topic with a roll that didn't have that switch on."""
    for topic in roll_sets.topics(ctx.db, ctx.table.id, policy.searchable(ctx, Exposure.LABEL), ""):
        if any(not each.current_options.get(unless) for each in _on_topic(ctx, ruleset, topic)):
            return topic
    return None


def _news_for_gm(kind: RollType, memory: Memory[RollType], options: Stats, *, was_hidden: bool) -> str:
    """What a GM's roll changes about its topic, and any switch that it carries over from a hidden roll."""
    typed, was, topic, news = kind.options(), memory.roll_type.options(), kind.topic(), []
    sets_numbers = memory.by_gm and memory.amended_target is None
    for name, value in options.items():
        if value is True and not was.get(name):
            news.append(f"{topic} is {name} from now on. {kind.turning_advice}")
        elif value is True and name not in typed and was_hidden:
            news.append(f"{topic} is still “{name}”, as in its last save, which was hidden.")
        elif sets_numbers and name in typed and type(was.get(name)) is int and was[name] != value:
            news.append(f"{topic}'s “{name}” was {was[name]}. This one now counts for everyone.")
    return " ".join(news)


def _refuse_turning_under_a_call(kind: RollType, switches: Iterable[str], earlier: list[RollSet]) -> None:
    """Those whom the call still waits for would roll as if nothing had changed."""
    for name in switches:
        if any(each.is_open and not each.current_options.get(name) for each in earlier):
            raise UserError(f"A call is still open in which {kind.topic()} isn't {name}. {kind.turning_advice}")


def _refuse_respelling(ctx: TableContext, topic: str) -> None:
    """Taken for a new topic, `the ghoul` would lose all that was earned against `Ghoul`."""
    bare = _bare(topic)
    for other in roll_sets.topics(ctx.db, ctx.table.id, policy.searchable(ctx, Exposure.LABEL), bare):
        if _bare(other) == bare and fold(other) != fold(topic):
            raise UserError(f"Did you mean {other}? If this is another, give it a name of its own.")


def _bare(topic: str) -> str:
    return re.sub(r"^(?:the|an?) ", "", fold(topic)).rstrip(".!")


def _secrecy_of_the_target(newest_first: list[RollSet]) -> Secrecy:
    """That of the most open roll since it was set. One in which players saw no target counts only if it changed it."""
    since = []
    for each, before in zip_longest(newest_first, newest_first[1:]):
        is_unseen = _is_open_for_npcs(each) or not policy.is_posted(each.secrecy)
        sets_it = not before or (_sets_the_target(each) and not (is_unseen and each.target == before.target))
        since += [policy.for_recalling(each)] if sets_it or not is_unseen else []
        if sets_it:
            break
    return policy.most_open(since)


def _is_open_for_npcs(roll_set: RollSet) -> bool:
    return policy.hides_nothing(roll_set.secrecy) and all(roll.npc for roll in roll_set.rolls)


def _amended_target(roll_set: RollSet) -> int | None:
    return roll_set.amended_target_of(roll_set.rolls[0]) if len(roll_set.rolls) == 1 else roll_set.amended_target


def _sets_the_target(roll_set: RollSet) -> bool:
    """False if it only recalled one, so that a later ruling on the roll that gave it still counts."""
    numbers = {name for name, value in roll_set.recalled.items() if not isinstance(value, bool)}
    return _amended_target(roll_set) is not None or not numbers or not numbers.isdisjoint(roll_set.options)


def _on_topic(ctx: TableContext, ruleset: Ruleset, topic: str) -> Iterator[RollSet]:
    only = roll_sets.Filter(policy.searchable(ctx, Exposure.EXISTENCE), ruleset.name, topic=topic)
    found = roll_sets.search(ctx.db, ctx.table.id, only)
    return islice((each for each in found if policy.sees_an_outcome(each, policy.asker(ctx))), _LOOKED_AT)
