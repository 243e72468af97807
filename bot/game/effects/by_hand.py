"""Removing, revealing and rewriting the effects that are in force."""

from collections.abc import Callable

from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.effects import changes, listing, turns
from bot.game.effects.reports import report
from bot.game.notices import EffectsChanged
from bot.game.outbox import Replies
from bot.game.roster import who
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.ledger import Ledgers
from bot.game.roster.standing import as_known, identity, table_knows
from bot.game.roster.who import Pick
from bot.game.secrecy.knowledge import GMS_ONLY, is_hidden
from bot.rules.effects import Effect
from bot.rules.ruleset import Ruleset
from bot.store import characters
from bot.store.records import EVERYONE, AppliedEffect, Character, Destination, Kind, Turn
from bot.text import fold
from bot.text import listing as in_words


def remove(ctx: TableContext, whose: str | None, name: str) -> Replies:
    chosen, present, secret = _named(ctx, whose, name, in_full=True)
    barred = []
    if not ctx.is_gm:
        own = {
            each.id
            for each in characters.containing(ctx.db, ctx.table, "", npcs=False, user_id=ctx.user_id, others=False)
        }
        barred = [e for e in chosen if not e.player_id or (e.player_id != ctx.user_id and e.character_id not in own)]
        if not (chosen := [each for each in chosen if each not in barred]):
            ctx.require_gm("remove that effect")
    has_room = not listing.is_too_full(ctx)
    # Ending the version that the table knows ends the hidden ones with it.
    visible = {identity(each) for each in chosen if table_knows(each) and not secret}
    for each in (each for each in chosen if table_knows(each) or identity(each) not in visible):
        changes.end(ctx, each, GMS_ONLY if secret else each.known_to, present[each.bearer], keep=has_room)
    ended = [replace(each, known_to=GMS_ONLY) for each in chosen] if secret else chosen
    kept = in_words([f"{seen.bearer}'s" for seen in listing.views(ctx, barred, for_gm=False)], most=6)
    remark = f"Only a GM can remove {kept}." if kept else ""
    return outbox.with_remark(report(ctx, "Effect removed", ended, in_force=False), remark)


def reveal(ctx: TableContext, whose: str | None, name: str, user_id: int | None) -> Replies:
    """Make an effect known, with the damage that it has done, to the table or to one player."""
    ctx.require_gm("reveal an effect")
    chosen, _, _ = _named(ctx, whose, name, in_full=False, only_hidden=True)
    changes.make_known(ctx, chosen, user_id or EVERYONE)
    ledgers, fallen = Ledgers(ctx), []
    for each in chosen:
        if character := characters.get(ctx.db, ctx.table, each.character_id):
            ledger = ledgers[character]
            was_down = ledger.is_down(each.member)
            ledger.make_known(each.member, user_id or EVERYONE, effect=each)
            fallen += [Pick(character, each.member).name] if ledger.is_down(each.member) and not was_down else []
    if not user_id:
        return report(ctx, "Revealed", chosen, remark=f"💀 Down: {in_words(fallen, most=12)}" if fallen else "")
    shown = EffectsChanged("Revealed to you", tuple(listing.views(ctx, chosen, for_gm=False)))
    outbox.owe(ctx, Destination(Kind.PLAYER, user_id), shown)
    return outbox.say("It is now in their /effect list, and I am sending it by DM.")


def take_a_turn(ctx: TableContext, whose: str | None, remember: Callable[[Turn], turns.Rule], title: str) -> Replies:
    """`remember` stores the turn, and gives what it does to effects. Empty if it changes none."""
    picks, state = who.pick_openly(ctx, whose, fallen=True).picks if whose else None, ctx.table.state
    present = listing.at_table(ctx) if picks is None else listing.on(ctx, picks)
    everyones = present + (listing.set_aside(ctx) if picks is None else [])
    bearers = None if picks is None else tuple(pick.bearer for pick in picks)
    turn = Turn(changes.next_order(ctx, everyones), state.clock, state.encounter, bearers)
    rule, own, in_play, reported = remember(turn), EffectsByBearer(ctx), {each.bearer for each in present}, []
    for bearer in dict.fromkeys(each.bearer for each in everyones if rule(each.effect) is not None):
        if (new := turns.apply(ctx, turn, rule, own[bearer])) and bearer in in_play:
            reported += [each for each in listing.known(ctx, own[bearer]) if each in new]
    return report(ctx, title, reported) if reported else []


def end_each(ctx: TableContext, ruleset: Ruleset, whose: str, endings: turns.Rule, title: str) -> Replies:
    """End each of a ruleset's effects that has `endings`, as hidden as it was. Empty if there are none."""
    ctx.require_gm("do that")
    present = listing.on(ctx, who.pick_openly(ctx, whose, fallen=True).picks)
    shown = {each.id for each in listing.known(ctx, present)}
    reported, own = [], EffectsByBearer(ctx)
    for old in [each for each in present if each.ruleset == ruleset.name]:
        if (found := endings(old.effect)) is None:
            continue
        if not found:
            _cut_short(ctx, old, own[old.bearer])
        for ending in found:
            changes.land_ending(ctx, old, ending, old.known_to, own[old.bearer])
        if old.id in shown:
            reported.append(replace(old, effect=Effect(old.effect.name, note="Over.")))
    return report(ctx, title, reported) if reported else []


def _cut_short(ctx: TableContext, old: AppliedEffect, present: list[AppliedEffect]) -> None:
    """End an effect after all the saves that have carried it on, so that a ruling on one can't bring it back."""
    story = [each for each in present if as_known(each) == as_known(old) and each.root == old.root]
    if all(each.order <= old.order for each in story if each.effect.name):
        order = max((each.order for each in story), default=old.order) + 1
        changes.land(ctx, replace(old, effect=old.effect.ending(), cause=old.root, order=order, turn=0), present)


def mend_gear(ctx: TableContext, ruleset: Ruleset, character: Character, gear_key: str) -> None:
    """A piece that is taken off the sheet, or added anew, stops being marked destroyed."""
    present = EffectsByBearer(ctx)
    for each in listing.known(ctx, listing.on(ctx, who.members(character))):
        if (each.ruleset, each.effect.disables) == (ruleset.name, gear_key):
            changes.end(ctx, each, each.known_to, present[each.bearer])


def _named(
    ctx: TableContext, whose: str | None, name: str, *, in_full: bool, only_hidden: bool = False
) -> tuple[list[AppliedEffect], EffectsByBearer, bool]:
    """Those of that name, all that their bearers have, and whether `whose` holds a secret.

    A GM needn't say whose, and is asked if several characters have it.
    """
    picked = None if whose is None and ctx.is_gm else who.pick_some(ctx, whose, anyones=True, fallen=True)
    present = listing.on(ctx, picked.picks) if picked else listing.at_table(ctx)
    if picked and whose is None and all(fold(e.effect.name) != fold(name) for e in listing.known(ctx, present)):
        picked, present = None, listing.at_table(ctx)  # A player may mean one that they put on someone else.
    chosen = listing.named(ctx, present, name, in_full=in_full)
    if only_hidden and not (chosen := [each for each in chosen if is_hidden(each.known_to)]):
        raise UserError("That effect isn't hidden.")
    chosen = chosen if picked else listing.narrowed_to_a_character(ctx, chosen)
    return listing.narrowed_to_one_each(ctx, chosen), EffectsByBearer(ctx, present), bool(picked and picked.secret)
