"""Effects that people add, list, change and remove."""

from collections.abc import Callable, Iterable
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import parse_bonus
from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.effects import earned as earning
from bot.game.roster import picks as roster
from bot.game.roster.picks import Pick
from bot.rules.effects import EVERYONE, Effect, read_duration, standing
from bot.rules.ruleset import Ruleset
from bot.store import characters, effects
from bot.store.records import AppliedEffect, Character
from bot.text import fold

MAX_EFFECTS = 50


class EffectView(Struct, frozen=True):
    bearer: str
    effect: Effect
    seconds_left: int | None


class Change(Struct, frozen=True):
    """Something that happened to effects, as the table may hear of it and as the asker may."""

    public: list[EffectView]
    own: list[EffectView]
    channel_id: int | None  # For a plain message, when the command's reply can't be the public one.


def made_by_hand(
    name: str, bonus: str | None, against: str | None, immune: bool, duration: str | None, reminder: str | None
) -> Effect:
    if immune and (bonus or not against):
        raise UserError("An immunity needs “against”, to say what it stops, and takes no “bonus”.")
    if bonus:
        parse_bonus(bonus)
    effect = Effect(name, bonus=bonus, against=against and against.lstrip("@"), immune=immune, reminder=reminder)
    if duration and fold(duration).removeprefix("this ").removeprefix("the ") in ("encounter", "battle", "fight"):
        return replace(effect, after_encounter=0)
    return replace(effect, seconds=read_duration(duration)) if duration else effect


def add(ctx: TableContext, who: str | None, effect: Effect, hidden: bool = False) -> Change:
    """Adding an effect again renews it."""
    if hidden or effect.reminder:
        ctx.require_gm("add a hidden effect or a reminder")
    state, picks, added = ctx.table.state, roster.pick_some(ctx, who), []
    # A player's slot is apart from the GM's, so that they can't shed a curse by renewing it.
    slot = effect.slot or f"{'by gm' if ctx.is_gm else 'by owner'} {fold(effect.name)}"
    effect = replace(earning.timed(ctx, effect, state.clock, state.encounter), slot=slot)
    for character, group in groupby(picks, lambda pick: pick.character):
        known_to = () if hidden or character.is_npc else (EVERYONE,)
        borne = effects.on_character(ctx.db, ctx.table.id, character.id)
        for pick in group:
            peers = [e for e in borne if e.member == pick.member and not e.cause and e.effect.hidden == (not known_to)]
            renewed = [each for each in peers if each.effect.slot == slot]
            if len(peers) - len(renewed) >= MAX_EFFECTS:
                raise UserError(f"{pick.name} has reached the limit of {MAX_EFFECTS} effects. Remove one first.")
            effects.delete(ctx.db, renewed)
            added.append(
                AppliedEffect(
                    character.id, replace(effect, known_to=known_to, added_by_owner=not ctx.is_gm), pick.member
                )
            )
            effects.add(ctx.db, ctx.table.id, added[-1])
    return _change(ctx, added, discreet=any(e.effect.hidden or e.effect.reminder for e in added))


def listed(ctx: TableContext, who: str | None) -> list[EffectView]:
    if who is None:
        return _views(ctx, _visible(ctx, effects.at_table(ctx.db, ctx.table.id)))
    picks = roster.pick(ctx, who) if ctx.is_gm else [Pick(roster.find(ctx, who, anyones=True))]
    return _views(ctx, _visible(ctx, _borne_by(ctx, picks)))


def known_on(ctx: TableContext, character: Character) -> list[Effect]:
    return [each.effect for each in _visible(ctx, _borne_by(ctx, [Pick(character)]))]


def remove(ctx: TableContext, who: str | None, name: str) -> Change:
    chosen = _named(ctx, who, name)
    if not ctx.is_gm:
        chosen = [each for each in chosen if each.effect.added_by_owner]
        if not chosen:
            ctx.require_gm("remove that effect")
    _delete_with_superseded(ctx, chosen)
    return _change(ctx, chosen)


def reveal(ctx: TableContext, who: str | None, name: str, user_id: int | None) -> Change:
    ctx.require_gm("reveal an effect")
    chosen = [each for each in _named(ctx, who, name) if each.effect.hidden]
    if not chosen:
        raise UserError("That effect isn't hidden.")
    earning.make_known(ctx, chosen, user_id or EVERYONE)
    if user_id:
        own = _views(ctx, chosen)
        return Change([_for_players(seen) for seen in own], own, None)
    return _change(ctx, chosen)


def rewrite(
    ctx: TableContext, ruleset: Ruleset, who: str | None, rule: Callable[[Effect], list[Effect] | None]
) -> Change:
    """Replace each of a ruleset's effects with what `rule` makes of it, as hidden as it was."""
    ctx.require_gm("do that")
    state = ctx.table.state
    borne = _borne_by(ctx, roster.pick(ctx, who or roster.PARTY))
    shown = _visible(ctx, borne)
    reported = []
    for each in borne:
        old = each.effect
        successors = rule(old) if old.ruleset == ruleset.name else None
        if successors is None:
            continue
        effects.delete(ctx.db, [each])
        keeps = {
            "ruleset": old.ruleset,
            "known_to": old.known_to,
            "order": old.order,
            "origin": old.origin,
            "root": old.root,
        }
        timed = (earning.timed(ctx, effect, state.clock, state.encounter) for effect in successors)
        new = [replace(each, effect=replace(effect, **keeps)) for effect in timed]
        for successor in new:
            effects.add(ctx.db, ctx.table.id, successor)
        if each in shown:
            reported += new or [
                replace(each, effect=replace(old, note="Over.", bonus=None, ends_at=None, after_encounter=None))
            ]
    if not reported:
        raise UserError("Nobody there has a reaction that this would change. See /effect list.")
    return _change(ctx, reported)


def forget_loss(ctx: TableContext, ruleset: Ruleset, character: Character, gear_key: str) -> None:
    """A piece that is taken off the sheet stops being marked destroyed, so a new one can have its name."""
    borne = _visible(ctx, _borne_by(ctx, roster.members(character)))
    _delete_with_superseded(
        ctx, [e for e in borne if (e.effect.ruleset, e.effect.disables) == (ruleset.name, gear_key)]
    )


def _delete_with_superseded(ctx: TableContext, chosen: list[AppliedEffect]) -> None:
    """Or one of those would take its place."""

    def slot(borne: AppliedEffect) -> object:
        return borne.character_id, borne.member, borne.effect.slot, borne.effect.known_to

    slots = set(map(slot, chosen))
    effects.delete(ctx.db, (e for e in effects.at_table(ctx.db, ctx.table.id) if slot(e) in slots))


def _change(ctx: TableContext, borne: list[AppliedEffect], *, discreet: bool = True) -> Change:
    """A GM is answered in private even when nothing hidden was touched: otherwise the form would tell."""
    own = _views(ctx, borne)
    public = [_for_players(seen) for seen in own if not seen.effect.hidden]
    discreet = ctx.in_dm or (discreet and ctx.is_gm)
    return Change(public, own, ctx.public_channel() if public and discreet else None)


def for_the_table(ctx: TableContext, borne: list[AppliedEffect]) -> list[EffectView]:
    return [_for_players(seen) for seen in _views(ctx, _standing(borne, lambda effect: not effect.hidden))]


def for_the_gm(ctx: TableContext, borne: list[AppliedEffect]) -> list[EffectView]:
    return _views(ctx, _standing(borne, lambda effect: True))


def _named(ctx: TableContext, who: str | None, name: str) -> list[AppliedEffect]:
    everyone = who is None and ctx.is_gm
    borne = effects.at_table(ctx.db, ctx.table.id) if everyone else _borne_by(ctx, roster.pick_some(ctx, who))
    visible = _visible(ctx, borne)
    place = roster.best_match(roster.without_table(ctx, name), (each.effect.name for each in visible))
    if place is None:
        raise UserError(f"I can't find an effect called “{name}”. See /effect list.")
    chosen = [each for each in visible if fold(each.effect.name) == fold(visible[place].effect.name)]
    if everyone and len({each.character_id for each in chosen}) > 1:
        raise UserError(f"Several characters have {visible[place].effect.name}. Say which in “who”, or say party.")
    return chosen


def _borne_by(ctx: TableContext, picks: Iterable[Pick]) -> list[AppliedEffect]:
    found = []
    for character, group in groupby(picks, lambda pick: pick.character):
        members = {pick.member for pick in group}
        found += [e for e in effects.on_character(ctx.db, ctx.table.id, character.id) if e.member in members]
    return found


def _visible(ctx: TableContext, borne: list[AppliedEffect]) -> list[AppliedEffect]:
    """For a GM this includes reminders that have come due, and what players still believe to be in force."""
    clock = ctx.table.state.clock
    if not ctx.is_gm:
        return _standing(borne, lambda effect: ctx.knows_of(effect) and earning.in_force(effect, clock))
    shown = [*_standing(borne, lambda effect: True), *_standing(borne, lambda effect: not effect.hidden)]
    ids = {each.effect.id for each in shown}
    return [each for each in borne if each.effect.id in ids]


def _standing(borne: Iterable[AppliedEffect], counts: Callable[[Effect], bool]) -> list[AppliedEffect]:
    by_bearer: dict[tuple[int, int], list[AppliedEffect]] = {}
    for each in borne:
        if counts(each.effect):
            by_bearer.setdefault((each.character_id, each.member), []).append(each)
    kept = []
    for group in by_bearer.values():
        winners = {effect.id for effect in standing(each.effect for each in group)}
        kept += [each for each in group if each.effect.id in winners]
    return kept


def _views(ctx: TableContext, borne: list[AppliedEffect]) -> list[EffectView]:
    bearers = {key: characters.get(ctx.db, ctx.table, key) for key in {each.character_id for each in borne}}
    views = []
    for each in borne:
        if character := bearers[each.character_id]:
            ends_at = each.effect.ends_at
            left = None if ends_at is None else ends_at - ctx.table.state.clock
            seen = EffectView(Pick(character, each.member).name, each.effect, left)
            views.append(seen if ctx.is_gm else _for_players(seen))
    return sorted(views, key=lambda seen: (fold(seen.bearer.rstrip("0123456789")), len(seen.bearer), seen.bearer))


def _for_players(seen: EffectView) -> EffectView:
    return replace(seen, effect=replace(seen.effect, reminder=None, known_to=(EVERYONE,)))
