"""What autocomplete offers. It skips Discord's checks, so each function here decides who may see what."""

from collections.abc import Callable, Iterable
from itertools import islice

from bot.errors import UserError
from bot.game.calls import presets, shorthand
from bot.game.context import TABLE_MARK, TableContext
from bot.game.effects import listing
from bot.game.history import lists
from bot.game.roster import names, who, who_text
from bot.game.roster.naming import NONE
from bot.game.secrecy import policy
from bot.game.secrecy.views import View, view
from bot.game.tables import gms
from bot.options import fields_of
from bot.rules.ruleset import SAVE, Ruleset
from bot.store import characters, roll_sets
from bot.store.records import Character, Exposure
from bot.text import clip, fold

MOST = 25
LONGEST = 100
_MOST_PRESETS = 10
Suggestions = list[tuple[str, str]]
"""What each shows, and what it enters."""


def best(typed: str, candidates: Iterable[str]) -> list[str]:
    """Names that hold what was typed, those that start with it first."""
    key = fold(typed)
    return sorted((name for name in candidates if key in fold(name)), key=lambda name: not fold(name).startswith(key))


def rollers(ctx: TableContext, typed: str, *, anyones: bool = False) -> Suggestions:
    def complete(last: str) -> Suggestions:
        words = [who_text.PARTY, *([who_text.FAILED] if ctx.is_gm else [])]
        found = _plain(_placed(ctx, word) for word in words if word.startswith(fold(last)))
        return found + _characters(ctx, names.matching(ctx, last, anyones=anyones, most=MOST))

    return _after_the_last_comma(ctx, typed, complete) if ctx.is_gm or anyones else editable(ctx, typed)


def npc_lists(ctx: TableContext, typed: str) -> Suggestions:
    def complete(last: str) -> Suggestions:
        return _characters(ctx, [each for each in names.matching(ctx, last) if each.is_npc][:MOST])

    return _after_the_last_comma(ctx, typed, complete)


def bearers(ctx: TableContext, typed: str) -> Suggestions:
    return rollers(ctx, typed, anyones=True)


def targets(ctx: TableContext, typed: str) -> Suggestions:
    """For a call. A player's targets are their own words, so they are offered only the characters that they know."""
    return rollers(ctx, typed, anyones=not ctx.is_gm)


def whats(ctx: TableContext, typed: str) -> Suggestions:
    """The asker's presets, and the kinds of save in the table's ruleset."""
    before, either, last = typed.rpartition(" or ")
    kinds = dict.fromkeys(
        before + either + kind
        for ruleset in ctx.rulesets
        for kind in best(last, ruleset.shorthand.kinds or shorthand.own_entries(ctx, ruleset))[:MOST]
        if not either or shorthand.can_choose_between(ruleset, before + either + kind)
    )
    kept = [] if either else best(last, (preset.name for preset in presets.every(ctx)))
    taken = set(map(fold, kept))
    return _plain(
        [
            *(_placed(ctx, name + shorthand.PRESET_MARK) for name in kept[:_MOST_PRESETS]),
            *(kind + shorthand.KIND_MARK if fold(kind) in taken else kind for kind in kinds),
        ]
    )


def on_success(ctx: TableContext, typed: str) -> Suggestions:
    saves = (each.roll_types[SAVE] for each in ctx.rulesets)
    choices = (
        choice for save in saves for field in fields_of(save) if field.name == "on_success" for choice in field.choices
    )
    return _plain(best(typed, dict.fromkeys(choices)))


def editable(ctx: TableContext, typed: str) -> Suggestions:
    return _characters(ctx, names.matching(ctx, typed, most=MOST))


def givable(ctx: TableContext, typed: str) -> Suggestions:
    return _characters(ctx, [each for each in names.matching(ctx, typed) if each.count == 1][:MOST])


def anyone(ctx: TableContext, typed: str) -> Suggestions:
    return _characters(ctx, names.matching(ctx, typed, anyones=True, most=MOST))


def playable(ctx: TableContext, typed: str) -> Suggestions:
    own = characters.containing(
        ctx.db, ctx.table, fold(typed), npcs=False, user_id=ctx.user_id, others=ctx.is_gm, most=MOST
    )
    return _characters(ctx, own) + _plain(best(typed, [NONE]))


def deleted(ctx: TableContext, typed: str) -> Suggestions:
    return _characters(ctx, names.matching(ctx, typed, deleted=True, most=MOST))


def npcs(ctx: TableContext, typed: str) -> Suggestions:
    found = characters.npcs_of(ctx.db, ctx.table) if ctx.is_gm else []
    return _named(ctx, typed, (npc.name for npc in found))


def rulesets(ctx: TableContext, typed: str) -> Suggestions:
    return _plain(best(typed, ctx.world.rulesets))


def own_tables(ctx: TableContext, typed: str) -> Suggestions:
    return _plain(best(typed, gms.labels(ctx.db, ctx.invoker)))


def preset_names(ctx: TableContext, typed: str) -> Suggestions:
    return _named(ctx, typed, (preset.name for preset in presets.every(ctx)))


def effect_names(ctx: TableContext, typed: str) -> Suggestions:
    return _named(ctx, typed, (seen.name for seen in listing.listed(ctx, None)))


def labels(ctx: TableContext, typed: str) -> Suggestions:
    exposure = policy.searchable(ctx, Exposure.LABEL)
    return _plain(best(typed, roll_sets.recent_labels(ctx.db, ctx.table.id, exposure)))


def topics(ctx: TableContext, typed: str) -> Suggestions:
    exposure = policy.searchable(ctx, Exposure.LABEL)
    return _plain(roll_sets.topics(ctx.db, ctx.table.id, exposure, fold(typed)))


def sheet_entries(ctx: TableContext, typed: str, ruleset: Ruleset) -> Suggestions:
    return _plain(best(typed, shorthand.own_entries(ctx, ruleset)))


def gear(ctx: TableContext, typed: str, ruleset: Ruleset) -> Suggestions:
    sheets = (characters.sheet(ctx.db, each.id, ruleset.name).sheet for each in names.matching(ctx, "", most=40))
    return _plain(best(typed, dict.fromkeys(piece.name for sheet in sheets for piece in sheet.gear)))


def rolls(ctx: TableContext, typed: str) -> Suggestions:
    """Newest first: each call or group as a whole, and then its rolls."""
    recent = islice(lists.views(ctx, lists.Query()), 2 * MOST) if ctx.is_gm else ()
    found = (pair for seen in recent for pair in _references(seen))
    words = fold(typed).split()
    return list(islice((pair for pair in found if all(word in fold(pair[0]) for word in words)), MOST))


def own_saves(ctx: TableContext, typed: str) -> Suggestions:
    recent = (view(roll_set, policy.asker(ctx)) for roll_set in islice(presets.started_by(ctx), MOST))
    return [pair for seen in recent if seen for pair in _references(seen)[:1] if fold(typed) in fold(pair[0])]


def _references(seen: View) -> Suggestions:
    what = clip(seen.label or seen.subject or "Hidden roll", 25)
    found = (
        [(f"{f'All {len(seen.rolls)}' if seen.rolls else 'Spell'} · {what} · {seen.code}", seen.code)]
        if len(seen.rolls) != 1
        else []
    )
    for roll in seen.rolls:
        grade = roll.result and roll.result.grade
        outcome = grade.name if grade else "rolled" if roll.result else "not rolled"
        name = clip(f"{roll.name} {roll.part}".strip(), 30)
        found.append((f"{name} · {what} · {outcome} · {roll.reference}", roll.reference))
    return found


def _after_the_last_comma(ctx: TableContext, typed: str, complete: Callable[[str], Suggestions]) -> Suggestions:
    """So that a list can be built up, one name at a time."""
    before, comma, last = typed.rpartition(",")
    lead = f"{before}, " if comma else ""
    try:
        picks = who.pick(ctx, before, anyones=True, fallen=True).picks if comma else []
    except UserError:  # In DMs, the list may be another table's. Or its comma is part of a name.
        return complete(typed)
    if lead and last.strip().startswith("-"):
        named = dict.fromkeys(pick.character for pick in picks)
        key, lead = fold(last.strip()[1:]), f"{lead}-"
        found = _characters(ctx, [each for each in named if key in fold(each.name)][:MOST])
    else:
        found = complete(last)
    return [(lead + (shown if len(lead + shown) <= LONGEST else value), lead + value) for shown, value in found]


def _characters(ctx: TableContext, found: list[Character]) -> Suggestions:
    """What is shown may be sent in place of the value, so it must never be cut."""
    suggestions = []
    for character in found:
        key = fold(character.name)
        others = (*found, *characters.named(ctx.db, ctx.table, key, npcs=ctx.is_gm))
        has_namesake = any(each.is_npc != character.is_npc and fold(each.name) == key for each in others)
        kind = f" ({'NPC' if character.is_npc else 'PC'})" if has_namesake or names.group_with_member(ctx, key) else ""
        value = _placed(ctx, character.name + kind)
        shown = f"{value} (all {character.count})"
        suggestions.append((shown if character.count > 1 and len(shown) <= LONGEST else value, value))
    return suggestions


def _named(ctx: TableContext, typed: str, candidates: Iterable[str]) -> Suggestions:
    return _plain(_placed(ctx, name) for name in best(typed, dict.fromkeys(candidates)))


def _placed(ctx: TableContext, name: str) -> str:
    placed = f"{name}{TABLE_MARK}{ctx.table.name}"
    return placed if ctx.in_dm and len(placed) <= LONGEST else name


def _plain(candidates: Iterable[str]) -> Suggestions:
    return [(name, name) for name in candidates]
