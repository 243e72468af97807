"""What autocomplete offers. It skips Discord's checks, so each function here decides who may see what."""

from collections.abc import Iterable
from itertools import islice

from bot.game.characters.lifecycle import NONE
from bot.game.context import TABLE_MARK, TableContext
from bot.game.effects import by_hand as effects
from bot.game.history import lists as history
from bot.game.outbox import audience
from bot.game.rolls import presets
from bot.game.roster import picks as roster
from bot.game.secrecy.views import View, view
from bot.game.tables import gms
from bot.rules.ruleset import Ruleset
from bot.store import characters
from bot.store import roll_sets as challenges
from bot.store.records import Character, Exposure
from bot.text import clip, fold

MOST = 25
Suggestions = list[tuple[str, str]]
"""What each shows, and what it enters."""


def best(typed: str, names: Iterable[str]) -> list[str]:
    """Names that hold what was typed, those that start with it first."""
    key = fold(typed)
    return sorted((name for name in names if key in fold(name)), key=lambda name: not fold(name).startswith(key))


def savers(ctx: TableContext, typed: str) -> Suggestions:
    """A GM can build up a list: only what follows the last comma is completed."""
    before, comma, last = typed.rpartition(",") if ctx.is_gm else ("", "", typed)
    lead = f"{before}, " if comma else ""
    party = [(_placed(ctx, roster.PARTY),) * 2] if ctx.is_gm and roster.PARTY.startswith(fold(last)) else []
    found = party + _characters(ctx, roster.matching(ctx, last, most=MOST))
    return [(lead + shown, lead + value) for shown, value in found]


def editable(ctx: TableContext, typed: str) -> Suggestions:
    return _characters(ctx, roster.matching(ctx, typed, most=MOST))


def anyone(ctx: TableContext, typed: str) -> Suggestions:
    return _characters(ctx, roster.matching(ctx, typed, anyones=True, most=MOST))


def playable(ctx: TableContext, typed: str) -> Suggestions:
    own = characters.containing(ctx.db, ctx.table, fold(typed), npcs=False, owner_id=ctx.user_id, most=MOST)
    return _characters(ctx, own) + _plain(best(typed, [NONE]))


def deleted(ctx: TableContext, typed: str) -> Suggestions:
    return _characters(ctx, roster.matching(ctx, typed, deleted=True, most=MOST))


def npcs(ctx: TableContext, typed: str) -> Suggestions:
    found = characters.npcs_of(ctx.db, ctx.table) if ctx.is_gm else []
    return _named(ctx, typed, (npc.name for npc in found))


def rulesets(ctx: TableContext, typed: str) -> Suggestions:
    return _plain(best(typed, ctx.world.rulesets))


def own_tables(ctx: TableContext, typed: str) -> Suggestions:
    return _plain(best(typed, gms.labels(ctx.db, ctx.visitor)))


def preset_names(ctx: TableContext, typed: str) -> Suggestions:
    return _named(ctx, typed, (preset.name for preset in presets.listed(ctx)))


def effect_names(ctx: TableContext, typed: str) -> Suggestions:
    return _named(ctx, typed, (seen.effect.name for seen in effects.listed(ctx, None)))


def labels(ctx: TableContext, typed: str) -> Suggestions:
    exposure = Exposure.NOTHING if ctx.is_gm else Exposure.LABEL
    return _plain(best(typed, challenges.recent_labels(ctx.db, ctx.table.id, exposure)))


def topics(ctx: TableContext, typed: str) -> Suggestions:
    exposure = Exposure.NOTHING if ctx.is_gm else Exposure.LABEL
    return _plain(challenges.topics(ctx.db, ctx.table.id, exposure, fold(typed)))


def sheet_entries(ctx: TableContext, typed: str, ruleset: Ruleset) -> Suggestions:
    """Names that people have added to sheets themselves."""
    sheets = (characters.sheet(ctx.db, each.id, ruleset.name)[0] for each in roster.matching(ctx, "", most=40))
    names = {fold(name): name for sheet in sheets for name in sheet.stats if not ruleset.sheet.known(name)}
    return _plain(best(typed, names.values()))


def gear(ctx: TableContext, typed: str, ruleset: Ruleset) -> Suggestions:
    sheets = (characters.sheet(ctx.db, each.id, ruleset.name)[0] for each in roster.matching(ctx, "", most=40))
    return _plain(best(typed, dict.fromkeys(piece.name for sheet in sheets for piece in sheet.gear)))


def rolls(ctx: TableContext, typed: str) -> Suggestions:
    """Newest first: each call or group as a whole, and then its rolls."""
    recent = islice(history.views(ctx, history.Query()), 2 * MOST) if ctx.is_gm else ()
    found = (pair for seen in recent for pair in _references(seen))
    words = fold(typed).split()
    return list(islice((pair for pair in found if all(word in fold(pair[0]) for word in words)), MOST))


def own_saves(ctx: TableContext, typed: str) -> Suggestions:
    recent = (view(challenge, audience(ctx)) for challenge in islice(history.started_by(ctx), MOST))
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


def _characters(ctx: TableContext, found: list[Character]) -> Suggestions:
    keys = [fold(character.name) for character in found]
    suggestions = []
    for character, key in zip(found, keys, strict=True):
        clash = len({each.is_npc for each, other in zip(found, keys, strict=True) if other == key}) > 1
        value = _placed(ctx, f"{character.name} ({'NPC' if character.is_npc else 'PC'})" if clash else character.name)
        suggestions.append((f"{value} (all {character.count})" if character.count > 1 else value, value))
    return suggestions


def _named(ctx: TableContext, typed: str, names: Iterable[str]) -> Suggestions:
    return _plain(_placed(ctx, name) for name in best(typed, dict.fromkeys(names)))


def _placed(ctx: TableContext, name: str) -> str:
    placed = f"{name}{TABLE_MARK}{ctx.table.name}"
    return placed if ctx.in_dm and len(placed) <= 100 else name


def _plain(names: Iterable[str]) -> Suggestions:
    return [(name, name) for name in names]
