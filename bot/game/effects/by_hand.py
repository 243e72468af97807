"""Effects that people add, change, reveal and remove."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from bot.dice import parse_bonus
from bot.errors import UserError
from bot.game import loose_dice, outbox
from bot.game.context import TableContext
from bot.game.effects import changes, listing
from bot.game.effects.bearers import EffectsByBearer
from bot.game.effects.reading import Wanted, effect_of, what_it_counts_against
from bot.game.effects.standing import (
    changes_saves,
    ever_called,
    identity,
    namesake,
    nearest_namesake,
    new_key,
    renewed,
    standing,
    table_knows,
)
from bot.game.notices import EffectsChanged
from bot.game.outbox import Replies
from bot.game.roster import who
from bot.game.roster.ledger import Ledgers
from bot.game.roster.who import Pick, Picked
from bot.game.secrecy.knowledge import GMS_ONLY, TABLE, asker_knows, is_hidden
from bot.rules.effects import Effect
from bot.rules.matching import entries, keywords
from bot.rules.notation.durations import parse_duration
from bot.rules.ruleset import Ruleset
from bot.store import characters
from bot.store.records import EVERYONE, AppliedEffect, Character, Destination, Kind
from bot.text import fold
from bot.text import listing as in_words

MAX_EFFECTS = 50


def add(ctx: TableContext, whose: str | None, wanted: Wanted) -> Replies:
    """Adding an effect again renews it. A player may put a visible one on anybody at the table."""
    if wanted.hidden or wanted.reminder:
        ctx.require_gm("add a hidden effect or a reminder")
    picked = who.pick_some(ctx, whose, anyones=True)
    stays_hidden = _only_renews_hidden(ctx, wanted, picked.picks)
    wanted = replace(wanted, hidden=True) if stays_hidden else wanted
    if wanted.ongoing and any(pick.character.owner_id != ctx.user_id for pick in picked.picks):
        ctx.require_gm("put damage on someone else's character")
    effect, working = effect_of(ctx, wanted, picked.picks), ""
    only_npcs = all(pick.character.is_npc for pick in picked.picks)
    if wanted.duration and (duration := parse_duration(wanted.duration)).until_encounter_ends:
        effect = replace(effect, after_encounter=0)
    elif wanted.duration:
        unseen = wanted.hidden or picked.secret or only_npcs
        seconds, working = loose_dice.seconds_of(ctx, duration, hidden=unseen)
        effect = replace(effect, seconds=seconds)
    added = _put_on(ctx, picked, effect, hidden=bool(wanted.hidden), reminder=wanted.reminder)
    if effect.against and not any(changes_saves(each.effect) for each in added):
        raise UserError("“against” limits a “bonus”, a “defence” or “immune”. Give one of those too.")
    if wanted.immune is False and any(each.effect.immune for each in added):
        raise UserError("To end an immunity, use /effect remove.")
    seen = next(filter(table_knows, added), added[0])
    is_unseen = effect.ongoing and not wanted.hidden and only_npcs
    advice = "An NPC's effects are hidden. For damage that the table sees, use “inflicts”." if is_unseen else ""
    if wanted.hidden is False and any(pick.character.is_npc for pick in picked.picks):
        advice = "An NPC's effects begin hidden, whatever “hidden” says. /gm reveal shows this one to the table."
    if (wanted.hidden or picked.secret) and changes_saves(effect) and not only_npcs:
        advice = "While it is hidden, that means blind, secret and mixed saves; of others, you are told."
    advice = "It stays hidden. /gm reveal shows it, and hidden:False adds an open one." if stays_hidden else advice
    remark = " ".join(filter(None, (what_it_counts_against(ctx, seen.effect), working, advice)))
    discreet = bool(wanted.reminder or wanted.hidden or picked.names_npcs or picked.secret)
    return outbox.with_remark(_report(ctx, "Effect added", added, remark=remark, discreet=discreet), picked.left_out)


def declare(ctx: TableContext, whose: str | None, ruleset: Ruleset, effect: Effect, title: str) -> Replies:
    """Put one of a ruleset's own effects on someone."""
    picked = who.pick_some(ctx, whose)
    return _report(
        ctx, title, _put_on(ctx, picked, effect, ruleset=ruleset), discreet=picked.names_npcs or picked.secret
    )


def remove(ctx: TableContext, whose: str | None, name: str) -> Replies:
    chosen, secret = _named(ctx, whose, name, in_full=True)
    if not ctx.is_gm:
        own = {
            each.id
            for each in characters.containing(ctx.db, ctx.table, "", npcs=False, user_id=ctx.user_id, others=False)
        }
        chosen = [e for e in chosen if e.player_id and (e.player_id == ctx.user_id or e.character_id in own)]
        if not chosen:
            ctx.require_gm("remove that effect")
    present = EffectsByBearer(ctx)
    for each in chosen:
        changes.end(ctx, each, GMS_ONLY if secret else each.known_to, present[each.bearer])
    ended = [replace(each, known_to=GMS_ONLY) for each in chosen] if secret else chosen
    return _report(ctx, "Effect removed", ended, in_force=False)


def reveal(ctx: TableContext, whose: str | None, name: str, user_id: int | None) -> Replies:
    """Make an effect known, with the damage that it has done, to the table or to one player."""
    ctx.require_gm("reveal an effect")
    chosen, _ = _named(ctx, whose, name, in_full=False, only_hidden=True)
    changes.make_known(ctx, chosen, user_id or EVERYONE)
    ledgers, fallen = Ledgers(ctx), []
    for each in chosen:
        if character := characters.get(ctx.db, ctx.table, each.character_id):
            ledger = ledgers[character]
            was_down = ledger.is_down(each.member)
            ledger.make_known(each.member, user_id or EVERYONE, effect=each)
            fallen += [Pick(character, each.member).name] if ledger.is_down(each.member) and not was_down else []
    if not user_id:
        return _report(ctx, "Revealed", chosen, remark=f"💀 Down: {in_words(fallen, most=12)}" if fallen else "")
    shown = EffectsChanged("Revealed to you", tuple(listing.views(ctx, chosen, for_gm=False)))
    outbox.owe(ctx, Destination(Kind.PLAYER, user_id), shown)
    return outbox.say("It is now in their /effect list, and I am sending it by DM.")


def rewrite(
    ctx: TableContext,
    ruleset: Ruleset,
    whose: str | None,
    rule: Callable[[Effect], Sequence[Effect] | None],
    title: str,
) -> Replies:
    """Replace each of a ruleset's effects with what `rule` makes of it, as hidden as it was. Empty if none changed."""
    ctx.require_gm("do that")
    present = listing.on(ctx, who.pick_openly(ctx, whose, fallen=True).picks) if whose else listing.at_table(ctx)
    shown = {each.id for each in listing.known(ctx, present)}
    reported, own = [], EffectsByBearer(ctx)
    for old in [each for each in present if each.ruleset == ruleset.name]:
        if (successors := rule(old.effect)) is None:
            continue
        changes.discard(ctx, [old], own[old.bearer])
        new = [replace(old, effect=effect, due_at=None) for effect in successors]
        is_removal = not any(effect.name for effect in successors)
        for each in new:
            if is_removal:
                changes.land_ending(ctx, old, each.effect, old.known_to, own[old.bearer])
            else:
                changes.land(ctx, each, own[old.bearer])
        if old.id in shown:
            over = replace(old, effect=Effect(old.effect.name, note="Over."))
            reported += [each for each in new if each.effect.name] or [over]
    return _report(ctx, title, reported) if reported else []


def mend_gear(ctx: TableContext, ruleset: Ruleset, character: Character, gear_key: str) -> None:
    """A piece that is taken off the sheet, or added anew, stops being marked destroyed."""
    present = EffectsByBearer(ctx)
    for each in listing.known(ctx, listing.on(ctx, who.members(character))):
        if (each.ruleset, each.effect.disables) == (ruleset.name, gear_key):
            changes.end(ctx, each, each.known_to, present[each.bearer])


def _only_renews_hidden(ctx: TableContext, wanted: Wanted, picks: list[Pick]) -> bool:
    """A change to what the table doesn't know of mustn't announce it."""
    if not ctx.is_gm or wanted.hidden is not None:
        return False
    present, clock = EffectsByBearer(ctx), ctx.table.state.clock
    players = [pick for pick in picks if not pick.character.is_npc]
    hiding = [
        pick.name
        for pick in players
        if namesake(standing(present[pick.bearer], clock, with_reminders=True), wanted.name)
        and not namesake(standing(present[pick.bearer], clock, table_knows), wanted.name)
    ]
    if 0 < len(hiding) < len(players):
        raise UserError(f"{hiding[0]}'s {wanted.name} is hidden, and the others have none that is. Set “hidden”.")
    return bool(hiding)


def _put_on(
    ctx: TableContext,
    picked: Picked,
    effect: Effect,
    *,
    hidden: bool = False,
    reminder: str | None = None,
    ruleset: Ruleset | None = None,
) -> list[AppliedEffect]:
    added, present = [], EffectsByBearer(ctx)
    order = changes.next_order(ctx, (each for pick in picked.picks for each in present[pick.bearer]))
    for pick in picked.picks:
        own, known_to = present[pick.bearer], GMS_ONLY if hidden or picked.secret or pick.character.is_npc else TABLE
        ctx.budget.spend(steps=20 + len(own))
        new = AppliedEffect(*pick.bearer, effect, known_to, order, ruleset.name if ruleset else None, reminder=reminder)
        new = new if ctx.is_gm else replace(new, player_id=ctx.user_id, by_gm=False)
        new = new if effect.key else _merged(ctx, pick, new, own)
        peers = [each for each in own if each.effect.name and not each.cause and table_knows(each) == table_knows(new)]
        replaced = [each for each in peers if each.effect.key == new.effect.key and identity(each) == identity(new)]
        if len({*map(identity, peers), identity(new)}) > MAX_EFFECTS:
            raise UserError(f"{pick.name} has reached the limit of {MAX_EFFECTS} effects. Remove one first.")
        if not new.reminder:
            changes.set_reminder_apart(ctx, new, own)
        clock = ctx.table.state.clock
        same = [each for each in standing(replaced, clock) if _mechanics(each.effect) == _mechanics(new.effect)]
        changes.discard(ctx, same, own)
        changes.retire(ctx, [each for each in replaced if each not in same], new.known_to, own)
        changes.land(ctx, new, own)
        if same:
            changes.backdate(ctx, new, same[0].began)
        added.append(new)
    return added


def _merged(ctx: TableContext, pick: Pick, new: AppliedEffect, present: list[AppliedEffect]) -> AppliedEffect:
    """A new effect takes the place of one of its name, if whoever adds it knows of that."""
    clock, effect, present = ctx.table.state.clock, new.effect, ever_called(present, new.effect.name)
    # Nothing passes from a hidden effect to a visible one.
    is_visible = table_knows(new)
    in_force = standing(present, clock, table_knows) if is_visible else standing(present, clock, with_reminders=True)
    old = namesake(in_force, effect.name)
    if old is None:
        owner_id = pick.character.owner_id
        hidden = nearest_namesake(present, clock, effect.name, owner_id, lambda each: asker_knows(ctx, each.known_to))
        if hidden and hidden.by_gm and not ctx.is_gm:
            raise _only_a_gms(pick, hidden.effect)
        own_key = new_key(effect.name, None if is_visible and ctx.is_gm and not hidden else new.order)
        key = hidden.effect.key if hidden and changes_saves(effect) else own_key
        return replace(new, effect=replace(effect, key=key))
    name = old.effect.name if fold(old.effect.name) == fold(effect.name) else effect.name
    if not effect.against and (bool(effect.bonus), bool(effect.defence)) == (
        bool(old.effect.bonus),
        bool(old.effect.defence),
    ):
        effect = replace(effect, against=old.effect.against)
    effect = replace(renewed(old.effect, effect), name=name)
    new = replace(new, effect=effect, reminder=new.reminder or old.reminder)
    new.due_at, new.origin, new.root = old.due_at, old.origin, old.root
    may_change = old.player_id and ctx.user_id in (old.player_id, pick.character.owner_id)
    return new if ctx.is_gm or may_change else _no_weaker(ctx, pick, new, old)


def _no_weaker(ctx: TableContext, pick: Pick, new: AppliedEffect, old: AppliedEffect) -> AppliedEffect:
    """A player can make an effect last longer, but it stays whose it was."""
    effect, was = new.effect, old.effect
    if _mechanics(effect) != _mechanics(was):
        raise _only_a_gms(pick, was)
    if (
        was.ends_at is None
        or effect.after_encounter is not None
        or (effect.seconds or 0) < was.ends_at - ctx.table.state.clock
    ):
        effect = was
    return replace(new, effect=effect, player_id=old.player_id, by_gm=old.by_gm)


def _only_a_gms(pick: Pick, effect: Effect) -> UserError:
    return UserError(f"{pick.name} already has {effect.name}, which isn't yours to change. Give yours another name.")


def _mechanics(effect: Effect) -> tuple[object, ...]:
    """What an effect does, however it was spelt."""
    bonus = parse_bonus(effect.bonus) if effect.bonus else None
    adds = bonus and (bonus.dice and bonus.dice.root, bonus.advantage, bonus.disadvantage)
    return (
        fold(effect.name),
        adds,
        effect.immune,
        effect.defence,
        keywords(entries(effect.against or "")),
        effect.ongoing,
    )


def _named(
    ctx: TableContext, whose: str | None, name: str, *, in_full: bool, only_hidden: bool = False
) -> tuple[list[AppliedEffect], bool]:
    """Also says whether `whose` holds a secret. A GM needn't say whose, and is asked if several characters have it."""
    picked = None if whose is None and ctx.is_gm else who.pick_some(ctx, whose, anyones=True, fallen=True)
    present = listing.on(ctx, picked.picks) if picked else listing.at_table(ctx)
    if picked and whose is None and all(fold(e.effect.name) != fold(name) for e in listing.known(ctx, present)):
        picked, present = None, listing.at_table(ctx)  # A player may mean one that they put on someone else.
    chosen = listing.named(ctx, present, name, in_full=in_full)
    if only_hidden and not (chosen := [each for each in chosen if is_hidden(each.known_to)]):
        raise UserError("That effect isn't hidden.")
    chosen = chosen if picked else listing.narrowed_to_a_character(ctx, chosen)
    return listing.narrowed_to_one_each(ctx, chosen), bool(picked and picked.secret)


def _report(
    ctx: TableContext,
    title: str,
    applied: Iterable[AppliedEffect],
    *,
    in_force: bool = True,
    remark: str = "",
    discreet: bool = True,
) -> Replies:
    """With `discreet`, a GM is answered in private even if nothing hidden was touched, or the form would tell."""
    applied = list(applied)
    visible = tuple(listing.views(ctx, filter(table_knows, applied), for_gm=False))
    public = EffectsChanged(title, visible, in_force, remark) if visible else None
    if public and not ctx.backstage and not (discreet and ctx.is_gm):
        return outbox.announce(ctx, public)
    own = EffectsChanged(title, tuple(listing.views(ctx, applied, for_gm=ctx.is_gm)), in_force, remark)
    return outbox.announce_apart(ctx, own, public)
