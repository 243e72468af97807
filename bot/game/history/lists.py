"""Looking back over a table's rolls, as the asker may see them."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bot.game import dispatch
from bot.game.context import TableContext
from bot.game.rolls import publishing
from bot.game.roster import names
from bot.game.secrecy import policy
from bot.game.secrecy.views import View, view
from bot.rules.check import Purpose
from bot.store import roll_sets
from bot.store.database import Db
from bot.store.records import Character, Exposure

PAGE = 8
LUCK_WINDOW = 2_000


class Query(Struct, frozen=True):
    who: str | None = None
    ruleset: str | None = None
    inbox: bool = False


class Search(Struct, frozen=True):
    """A query with its names looked up, and who is asking."""

    table_id: int
    only: roll_sets.Filter
    reader: policy.Audience
    member: int | None = None  # Of the group that is asked for.


class Page(Struct, frozen=True):
    entries: list[tuple[View, str | None]]  # Each with the address of its card.
    older: int | None  # Where the next page starts. It stays in the bot: it would show gaps.


class Luck(Struct, frozen=True):
    saves: int
    successes: int
    expected: float
    faces: dict[int, Counter[int]]  # By number of sides, the commonest die first.
    whose: str | None


def page(ctx: TableContext, query: Query, before: int | None = None) -> Page:
    if query.inbox:
        ctx.require_gm("read the inbox")
    some = list(islice(found(ctx.db, search_for(ctx, query), before=before), PAGE + 1))
    entries = [(seen, dispatch.link_to(ctx, roll_set_id)) for roll_set_id, seen in some[:PAGE]]
    return Page(entries, some[PAGE - 1][0] if len(some) > PAGE else None)


def one(ctx: TableContext, code: str) -> View:
    if seen := view(publishing.load(ctx, code), policy.asker(ctx)):
        return seen
    raise publishing.unknown(code)


def views(ctx: TableContext, query: Query) -> Iterator[View]:
    return (seen for _, seen in found(ctx.db, search_for(ctx, query)))


def luck(ctx: TableContext, query: Query) -> Luck:
    """Over the latest rolls that the bot threw. A save counts as first rolled, if its chance can be seen."""
    rolls = (roll for seen in views(ctx, query) for roll in seen.rolls if roll.result)
    saves = successes = 0
    expected = 0.0
    faces: dict[int, Counter[int]] = {}
    for roll in islice(rolls, LUCK_WINDOW):
        first = roll.earlier[0] if roll.earlier else roll.result
        if not first or any(throw.typed for throw in first.throws):
            continue
        if first.grade and first.chance is not None:
            saves, successes, expected = (saves + 1, successes + bool(first.grade.success), expected + first.chance)
        for throw in first.throws:
            if throw.purpose in (Purpose.MAIN, Purpose.PRELUDE, Purpose.SPARE):
                for sides, face in zip(throw.sides, throw.faces, strict=True):
                    faces.setdefault(sides, Counter())[face] += 1
    character, member = _whose(ctx, query)
    whose = f"{character.name} {member or ''}".rstrip() if character else None
    return Luck(saves, successes, expected, dict(sorted(faces.items(), key=lambda die: -die[1].total())), whose)


def search_for(ctx: TableContext, query: Query) -> Search:
    character, member = _whose(ctx, query)
    only = roll_sets.Filter(
        policy.searchable(ctx, Exposure.EXISTENCE),
        query.ruleset and ctx.world.ruleset(query.ruleset).name,
        character.id if character else None,
        inbox=query.inbox,
    )
    return Search(ctx.table.id, only, policy.asker(ctx), member)


def _whose(ctx: TableContext, query: Query) -> tuple[Character | None, int | None]:
    if not query.who:
        return None, None
    key = names.key_of(ctx, query.who)
    if not names.exact(ctx, key) and (group := names.group_with_member(ctx, key)):
        return group, int(key.split()[-1])
    return names.find(ctx, query.who, anyones=True), None


def found(
    db: Db, search: Search, *, before: int | None = None, oldest_first: bool = False
) -> Iterator[tuple[int, View]]:
    """Each with its roll set's id."""
    only = search.only
    for roll_set in roll_sets.search(db, search.table_id, only, before=before, oldest_first=oldest_first):
        seen = view(roll_set, search.reader)
        if seen and only.character_id:
            others = {roll_set.reference(roll) for roll in roll_set.rolls if search.member not in (None, roll.member)}
            own = (
                each for each in seen.rolls if each.character_id == only.character_id and each.reference not in others
            )
            seen = replace(seen, rolls=tuple(own))
        if seen and (seen.rolls or seen.spell) and only.ruleset in (None, seen.ruleset):
            yield roll_set.id, seen
