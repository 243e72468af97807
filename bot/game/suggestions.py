"""What autocomplete offers. It skips Discord's checks, so each function here decides who may see what."""

from collections.abc import Iterable
from itertools import islice

from bot.game import effects, gms, history, presets, roster
from bot.game.characters import NONE
from bot.game.publishing import audience
from bot.game.secrecy import View, view
from bot.game.session import TABLE_MARK, Session
from bot.rules.ruleset import Ruleset
from bot.store import challenges, characters
from bot.store.records import Character, Exposure
from bot.text import clip, fold

MOST = 25
Suggestions = list[tuple[str, str]]
"""What each shows, and what it enters."""


def best(typed: str, names: Iterable[str]) -> list[str]:
    """Names that hold what was typed, those that start with it first."""
    key = fold(typed)
    return sorted((name for name in names if key in fold(name)), key=lambda name: not fold(name).startswith(key))


def savers(session: Session, typed: str) -> Suggestions:
    """A GM can build up a list: only what follows the last comma is completed."""
    before, comma, last = typed.rpartition(",") if session.is_gm else ("", "", typed)
    lead = f"{before}, " if comma else ""
    party = [(_placed(session, roster.PARTY),) * 2] if session.is_gm and roster.PARTY.startswith(fold(last)) else []
    found = party + _characters(session, roster.matching(session, last, most=MOST))
    return [(lead + shown, lead + value) for shown, value in found]


def editable(session: Session, typed: str) -> Suggestions:
    return _characters(session, roster.matching(session, typed, most=MOST))


def anyone(session: Session, typed: str) -> Suggestions:
    return _characters(session, roster.matching(session, typed, anyones=True, most=MOST))


def playable(session: Session, typed: str) -> Suggestions:
    own = characters.containing(session.db, session.table, fold(typed), npcs=False, owner_id=session.user_id, most=MOST)
    return _characters(session, own) + _plain(best(typed, [NONE]))


def deleted(session: Session, typed: str) -> Suggestions:
    return _characters(session, roster.matching(session, typed, deleted=True, most=MOST))


def npcs(session: Session, typed: str) -> Suggestions:
    found = characters.npcs_of(session.db, session.table) if session.is_gm else []
    return _named(session, typed, (npc.name for npc in found))


def rulesets(session: Session, typed: str) -> Suggestions:
    return _plain(best(typed, session.world.rulesets))


def own_tables(session: Session, typed: str) -> Suggestions:
    return _plain(best(typed, gms.labels(session.db, session.visitor)))


def preset_names(session: Session, typed: str) -> Suggestions:
    return _named(session, typed, (preset.name for preset in presets.listed(session)))


def effect_names(session: Session, typed: str) -> Suggestions:
    return _named(session, typed, (seen.effect.name for seen in effects.listed(session, None)))


def labels(session: Session, typed: str) -> Suggestions:
    exposure = Exposure.NOTHING if session.is_gm else Exposure.LABEL
    return _plain(best(typed, challenges.recent_labels(session.db, session.table.id, exposure)))


def topics(session: Session, typed: str) -> Suggestions:
    exposure = Exposure.NOTHING if session.is_gm else Exposure.LABEL
    return _plain(challenges.topics(session.db, session.table.id, exposure, fold(typed)))


def sheet_entries(session: Session, typed: str, ruleset: Ruleset) -> Suggestions:
    """Names that people have added to sheets themselves."""
    sheets = (characters.sheet(session.db, each.id, ruleset.name)[0] for each in roster.matching(session, "", most=40))
    names = {fold(name): name for sheet in sheets for name in sheet.stats if not ruleset.sheet.known(name)}
    return _plain(best(typed, names.values()))


def gear(session: Session, typed: str, ruleset: Ruleset) -> Suggestions:
    sheets = (characters.sheet(session.db, each.id, ruleset.name)[0] for each in roster.matching(session, "", most=40))
    return _plain(best(typed, dict.fromkeys(piece.name for sheet in sheets for piece in sheet.gear)))


def rolls(session: Session, typed: str) -> Suggestions:
    """Newest first: each call or group as a whole, and then its rolls."""
    recent = islice(history.views(session, history.Query()), 2 * MOST) if session.is_gm else ()
    found = (pair for seen in recent for pair in _references(seen))
    words = fold(typed).split()
    return list(islice((pair for pair in found if all(word in fold(pair[0]) for word in words)), MOST))


def own_saves(session: Session, typed: str) -> Suggestions:
    recent = (view(challenge, audience(session)) for challenge in islice(history.started_by(session), MOST))
    return [pair for seen in recent if seen for pair in _references(seen)[:1] if fold(typed) in fold(pair[0])]


def _references(seen: View) -> Suggestions:
    what = clip(seen.label or seen.subject or "Hidden roll", 25)
    found = [(f"All {len(seen.rolls)} · {what} · {seen.code}", seen.code)] if len(seen.rolls) > 1 else []
    for roll in seen.rolls:
        grade = roll.result and roll.result.grade
        outcome = grade.name if grade else "rolled" if roll.result else "not rolled"
        name = clip(f"{roll.name} {roll.part}".strip(), 30)
        found.append((f"{name} · {what} · {outcome} · {roll.reference}", roll.reference))
    return found


def _characters(session: Session, found: list[Character]) -> Suggestions:
    keys = [fold(character.name) for character in found]
    suggestions = []
    for character, key in zip(found, keys, strict=True):
        clash = len({each.is_npc for each, other in zip(found, keys, strict=True) if other == key}) > 1
        value = _placed(
            session, f"{character.name} ({'NPC' if character.is_npc else 'PC'})" if clash else character.name
        )
        suggestions.append((f"{value} (all {character.count})" if character.count > 1 else value, value))
    return suggestions


def _named(session: Session, typed: str, names: Iterable[str]) -> Suggestions:
    return _plain(_placed(session, name) for name in best(typed, dict.fromkeys(names)))


def _placed(session: Session, name: str) -> str:
    placed = f"{name}{TABLE_MARK}{session.table.name}"
    return placed if session.in_dm and len(placed) <= 100 else name


def _plain(names: Iterable[str]) -> Suggestions:
    return [(name, name) for name in names]
