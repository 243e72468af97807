"""Effects that people add, and how those merge with the ones that are there."""

from collections.abc import Iterator

from msgspec.structs import replace

from bot.dice import parse_bonus
from bot.errors import UserError
from bot.game import loose_dice, outbox
from bot.game.context import TableContext
from bot.game.effects import changes, healing, listing
from bot.game.effects.merging import ever_called, namesake, nearest_namesake, new_key, renewed, with_gaps_noted
from bot.game.effects.reading import Wanted, effect_of, what_it_counts_against
from bot.game.effects.reports import report
from bot.game.outbox import Replies
from bot.game.roster import who
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.ledger import Ledgers
from bot.game.roster.standing import changes_saves, identity, standing, table_knows
from bot.game.roster.who import Pick, Picked
from bot.game.secrecy.knowledge import GMS_ONLY, TABLE, asker_knows
from bot.rules.effects import Effect
from bot.rules.matching import entries, keywords
from bot.rules.notation.durations import parse_duration
from bot.rules.notation.inflicts import degree_of
from bot.rules.ruleset import Ruleset
from bot.store.records import AppliedEffect
from bot.text import fold
from bot.text import listing as in_words

MAX_EFFECTS = 50


def add(ctx: TableContext, whose: str | None, wanted: Wanted) -> Replies:
    """Adding an effect again renews it. A player may put a visible one on anybody at the table."""
    if wanted.hidden or wanted.reminder:
        ctx.require_gm("add a hidden effect or a reminder")
    states = ctx.ruleset.states if ctx.ruleset else {}
    if ctx.ruleset and fold(wanted.name) in states:
        return _add_state(ctx, whose, ctx.ruleset, wanted)
    if near := next((each for each in states if " " in each and each in fold(wanted.name)), None):
        raise UserError(f"For that to count, add exactly “{near}”, once for each.")
    picked = who.pick_some(ctx, whose, anyones=True)
    present = EffectsByBearer(ctx)
    stays_hidden = _only_renews_hidden(ctx, wanted, picked.picks, present)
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
    added = _put_on(ctx, picked, present, with_gaps_noted(effect), hidden=bool(wanted.hidden), reminder=wanted.reminder)
    if effect.against and not any(changes_saves(each.effect) for each in added):
        raise UserError("“against” limits a “bonus”, a “defence” or “immune”. Give one of those too.")
    if wanted.immune is False and any(each.effect.immune for each in added):
        raise UserError("To end an immunity, use /effect remove.")
    seen = next(filter(table_knows, added), added[0])
    is_unseen = effect.ongoing and not wanted.hidden and only_npcs
    advice = "An NPC's effects are hidden. For damage that the table sees, use “inflicts”." if is_unseen else ""
    if wanted.hidden is False and any(pick.character.is_npc for pick in picked.picks):
        advice = "An NPC's effects begin hidden, whatever “hidden” says. /gm reveal shows this one to the table."
    if (wanted.hidden or picked.secret) and changes_saves(effect) and not only_npcs:  # There is no public card.
        working += " But while it is hidden, only blind, secret and mixed saves count it. Of others, you are told."
    advice = "It stays hidden. /gm reveal shows it, and hidden:False adds an open one." if stays_hidden else advice
    if wanted.duration and not all(_lasts_as_asked(ctx, each.effect, effect) for each in added):
        working += " One that was there already keeps its own duration, which a player can't shorten."
    remark = " ".join(filter(None, (what_it_counts_against(ctx, seen.effect), working.strip())))
    discreet = bool(wanted.reminder or wanted.hidden or picked.names_npcs or picked.secret)
    replies = report(ctx, "Effect added", added, remark=remark, discreet=discreet)
    return outbox.with_remark(replies, advice, *_surprises(ctx, picked.picks, added, present), picked.left_out)


def _surprises(
    ctx: TableContext, picks: list[Pick], added: list[AppliedEffect], present: EffectsByBearer
) -> Iterator[str]:
    """Where renewing an effect has done less than it seems to."""
    pairs = list(zip(picks, added, strict=True))
    bare = [pick.name for pick, each in pairs if not changes_saves(each.effect)]
    if 0 < len(bare) < len(pairs):
        yield f"It changes no saves for {in_words(bare, most=6)}, who had none to renew. Give its “bonus” or “defence”."
    for pick, each in (pair for pair in pairs if pair[0].character.is_npc):
        visible = standing(present[pick.bearer], ctx.table.state.clock, table_knows)
        if seen := namesake(visible, each.effect.name):
            yield f"The table still sees {seen.effect.name} as it was, until you use /gm reveal with this effect."
            return


def declare(ctx: TableContext, whose: str | None, ruleset: Ruleset, effect: Effect, title: str) -> Replies:
    """Put one of a ruleset's own effects on someone."""
    picked = who.pick_some(ctx, whose)
    return report(
        ctx,
        title,
        _put_on(ctx, picked, EffectsByBearer(ctx), effect, ruleset=ruleset),
        discreet=picked.names_npcs or picked.secret,
    )


def _add_state(ctx: TableContext, whose: str | None, ruleset: Ruleset, wanted: Wanted) -> Replies:
    """Such as Stable, which the ruleset counts along with the marks of its own saves."""
    ctx.require_gm(f"give someone “{wanted.name}”")
    if wanted != Wanted(wanted.name, hidden=wanted.hidden):
        raise UserError(f"“{wanted.name}” has rules of its own, and takes only “who” and “hidden”.")
    picked = who.pick_some(ctx, whose)
    effect = replace(ruleset.states[fold(wanted.name)], key=f"by hand {ctx.invoker.interaction_id}")
    is_death = ruleset.is_dead is not None and ruleset.is_dead([effect])
    if is_death and any(pick.character.is_npc for pick in picked.picks):
        raise UserError("For an NPC, use /npc down.")
    present, ledgers = EffectsByBearer(ctx), Ledgers(ctx)
    added = _put_on(ctx, picked, present, effect, hidden=bool(wanted.hidden), ruleset=ruleset)
    for pick in picked.picks:
        healing.follow_ledger(ctx, ledgers[pick.character], pick.member, present[pick.bearer])
    marks = (e for pick in picked.picks for e in listing.known(ctx, present[pick.bearer]))  # Worded as a whole count.
    replies = report(ctx, "Effect added", (e for e in marks if e.id in {each.id for each in added}))
    up = [pick.name for pick in picked.picks if (left := ledgers[pick.character].totals(pick.member)) and left.true]
    slip = f"Not at 0: {in_words(up, most=6)}. If that was a slip, use /effect remove."
    return outbox.with_remark(replies, slip if up and not is_death else "")


def _only_renews_hidden(ctx: TableContext, wanted: Wanted, picks: list[Pick], present: EffectsByBearer) -> bool:
    """A change to what the table doesn't know of mustn't announce it."""
    if not ctx.is_gm or wanted.hidden is not None:
        return False
    clock = ctx.table.state.clock
    players = [pick for pick in picks if not pick.character.is_npc]
    hiding = [
        pick.name
        for pick in players
        if namesake(standing(present[pick.bearer], clock, with_reminders=True), wanted.name)
        and not namesake(standing(present[pick.bearer], clock, table_knows), wanted.name)
    ]
    if 0 < len(hiding) < len(players):
        raise UserError(f"{hiding[0]}'s effect of that name is hidden, and the others have none that is. Set “hidden”.")
    return bool(hiding)


def _put_on(
    ctx: TableContext,
    picked: Picked,
    present: EffectsByBearer,
    effect: Effect,
    *,
    hidden: bool = False,
    reminder: str | None = None,
    ruleset: Ruleset | None = None,
) -> list[AppliedEffect]:
    added = []
    order = changes.next_order(ctx, (each for pick in picked.picks for each in present[pick.bearer]))
    for pick in picked.picks:
        own, known_to = present[pick.bearer], GMS_ONLY if hidden or picked.secret or pick.character.is_npc else TABLE
        ctx.budget.spend(steps=20 + len(own))
        new = AppliedEffect(*pick.bearer, effect, known_to, order, ruleset.name if ruleset else None, reminder=reminder)
        new = new if ctx.is_gm else replace(new, player_id=ctx.user_id, by_gm=False)
        new = new if effect.key else _merged(ctx, pick, new, own)
        _check_room(ctx, pick, new, own)
        changes.take_over_reminder(ctx, new, own)
        changes.land(ctx, new, own)
        added.append(new)
    return added


def _check_room(ctx: TableContext, pick: Pick, new: AppliedEffect, present: list[AppliedEffect]) -> None:
    """Hidden effects are counted apart, so that a refusal tells a player nothing."""
    if len(present) < MAX_EFFECTS:
        return
    peers = (each for each in present if not each.cause and table_knows(each) == table_knows(new))
    if len({*map(identity, standing(peers, ctx.table.state.clock, with_reminders=True)), identity(new)}) > MAX_EFFECTS:
        raise UserError(f"{pick.name} has reached the limit of {MAX_EFFECTS} effects. Remove one first.")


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
        spares_before = new.order if is_visible and not changes_saves(effect) else 0
        is_shared = ctx.is_gm or not spares_before
        key = hidden.effect.key if hidden and is_shared else new_key(effect.name, None if ctx.is_gm else new.order)
        return replace(new, effect=replace(effect, key=key, spares_before=spares_before))
    keeps_its_degree = degree_of(old.effect.name) and not degree_of(effect.name)
    name = old.effect.name if keeps_its_degree or fold(old.effect.name) == fold(effect.name) else effect.name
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


def _lasts_as_asked(ctx: TableContext, landed: Effect, asked: Effect) -> bool:
    ends_at = None if asked.seconds is None else ctx.table.state.clock + asked.seconds
    return (landed.ends_at, landed.after_encounter) == (ends_at, asked.after_encounter)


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
