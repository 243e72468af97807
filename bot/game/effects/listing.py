"""Effects as each reader may see them."""

from collections.abc import Container, Iterable
from itertools import groupby

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.notices import EffectView
from bot.game.roster import names, who
from bot.game.roster.standing import for_any_reader, identity, is_named, standing, table_knows
from bot.game.roster.who import Pick
from bot.game.secrecy.knowledge import asker_knows, is_hidden
from bot.rules.matching import entries, keyword
from bot.rules.notation.inflicts import degree_of, without_degree
from bot.store import characters, effects
from bot.store.records import AppliedEffect
from bot.text import did_you_mean, fold, listing

_MOST_SET_ASIDE = 500
MOST_AT_ONCE = 6_000
_MOST_CHOICES = 12


def listed(ctx: TableContext, whose: str | None) -> list[EffectView]:
    applied = on(ctx, who.pick(ctx, whose, anyones=True, fallen=True).picks) if whose else at_table(ctx)
    return as_a_list(ctx, applied)


def as_a_list(ctx: TableContext, applied: list[AppliedEffect]) -> list[EffectView]:
    """For the asker's eyes alone, so a tally takes in all that they know of."""
    in_force = standing(
        applied, ctx.table.state.clock, lambda each: asker_knows(ctx, each.known_to), with_reminders=ctx.is_gm
    )
    believed = _as_listed(ctx, in_force, together=True)
    if not ctx.is_gm:
        return views(ctx, believed, for_gm=False)
    shown, true = known(ctx, applied), {each.id: each.effect for each in believed}
    return views(ctx, shown, for_gm=True, over_unseen={each.id for each in shown if true.get(each.id) != each.effect})


def at_table(ctx: TableContext) -> list[AppliedEffect]:
    found = effects.in_play(ctx.db, ctx.table.id, most=MOST_AT_ONCE + 1)
    if len(found) > MOST_AT_ONCE:
        raise UserError(
            f"This table is past the limit of {MOST_AT_ONCE:,} effects that I can read at once. "
            "Say whose in “who”, or remove the NPCs and effects that you are done with."
        )
    return found


def set_aside(ctx: TableContext) -> list[AppliedEffect]:
    """Those on deleted characters. What happens to the whole table must reach them too, since they may be restored."""
    return effects.set_aside(ctx.db, ctx.table.id, most=_MOST_SET_ASIDE)


def is_too_full(ctx: TableContext) -> bool:
    return effects.count_in_play(ctx.db, ctx.table.id) > MOST_AT_ONCE


def on(ctx: TableContext, picks: Iterable[Pick]) -> list[AppliedEffect]:
    found = []
    for character, group in groupby(picks, lambda pick: pick.character):
        members = {pick.member for pick in group}
        found += [each for each in effects.on_character(ctx.db, ctx.table.id, character.id) if each.member in members]
    return found


def known(ctx: TableContext, applied: list[AppliedEffect]) -> list[AppliedEffect]:
    """Those in force, as the asker knows. A GM also gets reminders that are due, and what players still believe."""
    clock = ctx.table.state.clock
    if not ctx.is_gm:
        return _as_listed(ctx, standing(applied, clock, lambda each: asker_knows(ctx, each.known_to)))
    ids = {each.id for each in (*standing(applied, clock, with_reminders=True), *for_any_reader(applied, clock))}
    return _as_listed(ctx, [each for each in applied if each.id in ids])


def _as_listed(ctx: TableContext, applied: list[AppliedEffect], *, together: bool = False) -> list[AppliedEffect]:
    """A ruleset may word an effect by the others beside it. A visible one draws on hidden ones only if `together`."""
    groups: dict[object, list[AppliedEffect]] = {}
    for each in sorted(applied, key=lambda each: (each.order, each.id)):
        groups.setdefault((each.bearer, each.ruleset), []).append(each)

    def worded(each: AppliedEffect) -> AppliedEffect:
        ruleset = ctx.world.rulesets.get(each.ruleset or "")
        if not ruleset or not ruleset.as_listed:
            return each
        takes_all = together or not table_knows(each)
        beside = [e.effect for e in groups[each.bearer, each.ruleset] if takes_all or table_knows(e)]
        return replace(each, effect=ruleset.as_listed(each.effect, beside))

    return list(map(worded, applied))


def named(ctx: TableContext, applied: list[AppliedEffect], name: str, *, in_full: bool) -> list[AppliedEffect]:
    key = names.key_of(ctx, name)
    # A whole name needs no look at other effects, except those that a ruleset may list under it.
    keys = {each.effect.key for each in applied if each.ruleset or fold(each.effect.name) == key}
    likely = known(ctx, [each for each in applied if each.effect.key in keys])
    if found := [each for each in likely if fold(each.effect.name) == key]:
        return found
    candidates = known(ctx, applied)
    every = [each.effect.name for each in candidates]
    bare = key if degree_of(key) else without_degree(key)
    if found := [e for e in candidates if without_degree(e.effect.name) == bare]:
        return found
    if len(parts := set(map(without_degree, entries(name)))) > 1:
        found = [each for each in candidates if without_degree(each.effect.name) in parts]
        if parts == {without_degree(each.effect.name) for each in found}:  # `Poisoned and Prone`
            return found
    place = (names.whole_match if in_full else names.best_match)(key, every)
    if place is None:
        synonyms = (f" Did you mean {each}?" for each in every if keyword(each) == keyword(name))
        hint = next(synonyms, "") or did_you_mean(name, every) or " See /effect list."
        raise UserError(f"I can't find an effect called “{name}”.{hint}")
    return [each for each in candidates if fold(each.effect.name) == fold(every[place])]


def narrowed_to_a_character(ctx: TableContext, found: list[AppliedEffect]) -> list[AppliedEffect]:
    """Where several characters have an effect, the asker chooses."""
    bearers = (characters.get(ctx.db, ctx.table, key) for key in dict.fromkeys(each.character_id for each in found))
    choices = {str(each.id): each.name + " (NPC)" * each.is_npc for each in bearers if each}
    answer = _choose(ctx, "bearer", f"Whose {_names(found)}?", choices)
    return [each for each in found if answer in ("", str(each.character_id))]


def narrowed_to_one_each(ctx: TableContext, found: list[AppliedEffect]) -> list[AppliedEffect]:
    """Where a bearer has several different effects of one name, the asker chooses."""
    if len({identity(each) for each in found}) == len({(e.bearer, without_degree(e.effect.name)) for e in found}):
        return found
    labels = [_description(each) for each in found]
    answer = _choose(ctx, "effect", f"Which {_names(found)}?", dict(zip(labels, labels, strict=True)))
    return [each for each in found if answer in ("", _description(each))]


def _names(found: list[AppliedEffect]) -> str:
    return listing(list(dict.fromkeys(each.effect.name for each in found)), "or", most=4)


def _choose(ctx: TableContext, key: str, question: str, choices: dict[str, str]) -> str:
    """One of the choices, or an empty answer for all of them."""
    if len(choices) < 2:
        return ""
    if len(choices) > _MOST_CHOICES:
        question += f" These are the latest {_MOST_CHOICES} of {len(choices)}."
    return ctx.ask(key, question, dict(list(choices.items())[-_MOST_CHOICES:]) | {"": "All of them"})


def views(
    ctx: TableContext, applied: Iterable[AppliedEffect], *, for_gm: bool, over_unseen: Container[int] = ()
) -> list[EffectView]:
    """In order of their bearers. The caller has chosen those that the reader knows of."""
    applied = list(applied)
    bearers = {key: characters.get(ctx.db, ctx.table, key) for key in {each.character_id for each in applied}}
    picks = [(Pick(character, each.member), each) for each in applied if (character := bearers[each.character_id])]
    picks.sort(key=lambda pair: (fold(pair[0].character.name), pair[0].member))
    found = [
        (replace(_view(ctx, pick.name, each, for_gm), over_unseen=each.id in over_unseen), each) for pick, each in picks
    ]
    # A ruleset's effects that read alike are listed once. Those with names of people's own are each their own.
    return list({(seen, is_named(each.effect) and each.id): seen for seen, each in found}.values())


def _view(ctx: TableContext, bearer: str, applied: AppliedEffect, for_gm: bool) -> EffectView:
    effect = applied.effect
    return EffectView(
        bearer,
        effect.name,
        effect.note,
        effect.bonus,
        effect.immune,
        effect.defence,
        effect.against,
        effect.ongoing,
        effect.repeat is not None and is_named(effect),
        None if effect.ends_at is None else effect.ends_at - ctx.table.state.clock,
        effect.after_encounter,
        ctx.round_seconds(),
        for_gm and is_hidden(applied.known_to),
        applied.reminder if for_gm else None,
    )


def _description(applied: AppliedEffect) -> str:
    effect = applied.effect
    does = " ".join(filter(None, (effect.bonus, effect.defence, effect.against, effect.ongoing)))
    return effect.note or f"{effect.name} {does}{'' if applied.by_gm else ' (the player’s)'}".strip()
