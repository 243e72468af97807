"""Felling and raising NPCs by hand."""

from collections.abc import Iterable

from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.effects import changes, healing
from bot.game.notices import Text
from bot.game.outbox import Replies
from bot.game.roster import who
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.death import is_dead
from bot.game.roster.ledger import Ledger, Ledgers
from bot.game.roster.standing import for_any_reader
from bot.game.roster.who import Pick
from bot.game.secrecy.knowledge import GMS_ONLY, TABLE
from bot.store import characters, hit_points, roll_sets
from bot.store.records import HpEntry
from bot.text import listing as in_words


def any_to_fell(ledgers: Ledgers, picks: Iterable[Pick]) -> bool:
    return any(_at_zero_but_standing(ledgers[pick.character], pick) for pick in picks)


def fell(ctx: TableContext, whose: str | None) -> Replies:
    """With no names, every NPC that damage the table didn't see has left at 0."""
    ctx.require_gm("fell an NPC")
    ledgers = Ledgers(ctx)
    if whose:
        picks = _npcs(who.pick_openly(ctx, whose).picks)
    else:
        wounded = (characters.get(ctx.db, ctx.table, key) for key in hit_points.characters_at(ctx.db, ctx.table.id))
        picks = [p for each in wounded if each for p in who.members(each) if _at_zero_but_standing(ledgers[each], p)]
    if not picks:
        raise UserError("No NPC is at 0 and still standing.")
    if not whose and len({pick.character for pick in picks}) > 1:  # The card that was pressed may not show them all.
        ctx.ask("fell", f"{names_of(picks)} are at 0. To fell only some, use /npc down.", {"yes": "Fell them all"})
    for pick in picks:
        ledgers[pick.character].add(HpEntry(pick.member, "down", 0, TABLE), changes.next_order(ctx, ()))
    return _tell_of(ctx, picks, "down")


def revive(ctx: TableContext, whose: str) -> Replies:
    """Raise NPCs, with all their hit points and without the effects that saves left on them."""
    ctx.require_gm("revive an NPC")
    picks, ledgers = _npcs(who.pick_openly(ctx, whose, fallen=True).picks), Ledgers(ctx)
    effects = EffectsByBearer(ctx)
    raised = [
        pick
        for pick in picks
        if ledgers[pick.character].is_down(pick.member) or is_dead(ctx, effects[pick.bearer], TABLE)
    ]
    for pick in picks:
        ledger, present = ledgers[pick.character], effects[pick.bearer]
        left = {each.id: each for each in for_any_reader(present, ctx.table.state.clock)}
        for each in (each for each in left.values() if each.cause):
            changes.end(ctx, each, each.known_to, present)
        ledger.clear(pick.member)
        ledger.add(HpEntry(pick.member, "revived", 0, GMS_ONLY), changes.next_order(ctx, present))
        healing.follow_ledger(ctx, ledger, pick.member, present)
    healed = f"{names_of(picks)} {'has' if len(picks) == 1 else 'have'} full hit points."
    return outbox.with_remark(_tell_of(ctx, raised, "back up"), healed)


def _at_zero_but_standing(ledger: Ledger, pick: Pick) -> bool:
    totals = ledger.totals(pick.member) if pick.character.is_npc else None
    return totals is not None and not totals.true and not ledger.is_down(pick.member)


def _npcs(picks: list[Pick]) -> list[Pick]:
    if players := [pick.name for pick in picks if not pick.character.is_npc]:
        raise UserError(f"{players[0]} isn't an NPC. For a player's character, use /hp set.")
    return picks


def _tell_of(ctx: TableContext, picks: list[Pick], state: str) -> Replies:
    own = news_of(picks, state)
    return outbox.announce_apart(ctx, own, news_of(seen_by_table(ctx, picks), state)) if own else []


def seen_by_table(ctx: TableContext, picks: list[Pick]) -> list[Pick]:
    """The table hears only of NPCs that it has seen."""
    seen = {key for key in {p.character.id for p in picks} if roll_sets.has_been_seen(ctx.db, ctx.table.id, key)}
    return [pick for pick in picks if pick.character.id in seen]


def news_of(picks: list[Pick], state: str) -> Text | None:
    return Text(f"{names_of(picks)} {'is' if len(picks) == 1 else 'are'} {state}.") if picks else None


def names_of(picks: list[Pick]) -> str:
    return in_words([pick.name for pick in picks], most=12)
