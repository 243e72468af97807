"""Looking back over a table's rolls, as the asker may see them."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game import roster
from bot.game.publishing import audience
from bot.game.secrecy import RollView, View, view
from bot.game.session import Session
from bot.rules.check import Role
from bot.store import challenges
from bot.store.records import Challenge, Exposure
from bot.text import clip, fold

PAGE = 8
LUCK_WINDOW = 2_000


class Query(Struct, frozen=True):
    who: str | None = None
    ruleset: str | None = None
    inbox: bool = False


class Page(Struct, frozen=True):
    views: list[View]
    older: int | None  # Where the next page starts. It stays in the bot: it would show gaps.


class Luck(Struct, frozen=True):
    saves: int
    successes: int
    expected: float
    faces: dict[int, Counter[int]]  # By number of sides, the commonest die first.


def reference_in(text: str) -> str:
    """The id at the start of what was typed or pasted."""
    return (fold(text).lstrip("#").split() or [""])[0]


def load(session: Session, code: str) -> Challenge:
    challenge = challenges.by_code(session.db, session.table.id, code)
    if challenge is None:
        raise unknown(code)
    return challenge


def unknown(code: str) -> UserError:
    return UserError(f"I can't find a save “{clip(code, 20)}” at this table. Pick one from the suggestions.")


def page(session: Session, query: Query, before: int | None = None) -> Page:
    if query.inbox:
        session.require_gm("read the inbox")
    found = list(islice(_search(session, query, before=before), PAGE + 1))
    return Page([seen for _, seen in found[:PAGE]], found[PAGE - 1][0] if len(found) > PAGE else None)


def views(session: Session, query: Query, *, oldest_first: bool = False) -> Iterator[View]:
    return (seen for _, seen in _search(session, query, oldest_first=oldest_first))


def started_by(session: Session) -> Iterator[Challenge]:
    """The user's own commands, newest first. Those made as a GM are lost to them once they aren't one."""
    only = challenges.Filter(author_id=session.user_id)
    found = challenges.search(session.db, session.table.id, only)
    return (challenge for challenge in found if session.is_gm or not challenge.by_gm)


def luck(session: Session, query: Query) -> Luck:
    """Over the latest rolls that the bot threw. A save counts as first rolled, if its chance can be seen."""
    rolls: Iterator[RollView] = (roll for seen in views(session, query) for roll in seen.rolls if roll.result)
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
            if throw.role in (Role.MAIN, Role.PRELUDE):
                for sides, face in zip(throw.sides, throw.faces, strict=True):
                    faces.setdefault(sides, Counter())[face] += 1
    return Luck(saves, successes, expected, dict(sorted(faces.items(), key=lambda die: -die[1].total())))


def _search(
    session: Session, query: Query, *, before: int | None = None, oldest_first: bool = False
) -> Iterator[tuple[int, View]]:
    character = roster.find(session, query.who, anyones=True) if query.who else None
    only = challenges.Filter(
        Exposure.NOTHING if session.is_gm else Exposure.EXISTENCE,
        query.ruleset and session.world.ruleset(query.ruleset).name,
        character.id if character else None,
        inbox=query.inbox,
    )
    asker = audience(session)
    for challenge in challenges.search(session.db, session.table.id, only, before=before, oldest_first=oldest_first):
        seen = view(challenge, asker)
        if seen and character:
            seen = replace(seen, rolls=tuple(roll for roll in seen.rolls if roll.character_id == character.id))
        if seen and seen.rolls and only.ruleset in (None, seen.ruleset):
            yield challenge.id, seen
