"""Changing hit points by hand, listing them, and felling and raising NPCs."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec.structs import replace

from bot.dice import parse
from bot.errors import UserError
from bot.game import loose_dice, outbox
from bot.game.context import TableContext
from bot.game.effects import changes, healing
from bot.game.effects.bearers import EffectsByBearer
from bot.game.effects.defences import Defender
from bot.game.effects.standing import for_any_reader
from bot.game.notices import HitPointsChanged, HpView, Text
from bot.game.outbox import Replies
from bot.game.roster import who
from bot.game.roster.ledger import Ledger, Ledgers
from bot.game.roster.who import Pick, Picked
from bot.game.secrecy.knowledge import GMS_ONLY, TABLE, KnownTo
from bot.rules.check import Throw
from bot.rules.damage import Taken
from bot.rules.notation.damage import DamagePart, check_amounts, parse_damage
from bot.store import characters, hit_points, roll_sets
from bot.store.records import Character, HpEntry
from bot.text import fold, normal
from bot.text import listing as in_words

Change = Literal["damage", "heal", "set"]
_TITLES = {"damage": "Damage", "heal": "Healing", "set": "Hit points set"}
MOST_LISTED = 5_000
_IN_FULL = ("full", "all", "max")
_UNIT = re.compile(r"(?<=\d) ?(?:hp|hit points?)$", re.IGNORECASE)


def change(ctx: TableContext, kind: Change, whose: str | None, amount: str, *, hidden: bool = False) -> Replies:
    """Dice are rolled once for everyone. Damage that is given a type meets defences."""
    if hidden:
        ctx.require_gm("change hit points in secret")
    picked, ledgers = who.pick_some(ctx, whose, fallen=kind != "damage"), Ledgers(ctx)
    picks = [each for each in picked.picks if ledgers[each.character].maximum]
    lacking = list(dict.fromkeys(each.character.name for each in picked.picks if each not in picks))
    if not picks:
        raise UserError(f"{lacking[0]}'s sheet has no hp, so there is nothing to change. Add it, as in: hp 20.")
    passed_over = [each for each in picks if kind != "damage" and _is_fallen_in_a_group(ledgers, picked, each)]
    picks = [each for each in picks if each not in passed_over]
    down = f"Left out, down: {_listed(passed_over)}. Name them, or use /npc revive." if passed_over else ""
    may_raise = kind != "damage" and len(picked.picks) > 1
    dead = _the_dead(ctx, picks, hidden=hidden or picked.secret) if may_raise else []
    needs_leave = kind != "damage" and not (ctx.is_gm or may_raise) and ctx.table.has_any_gm
    if needs_leave and healing.is_dead(ctx, EffectsByBearer(ctx)[picks[0].bearer], (ctx.user_id,)):
        ctx.require_gm("bring back the dead")
    spared = f"Left out, dead: {_listed(dead)}. To bring someone back, name them alone." if dead else ""
    if not (picks := [each for each in picks if each not in dead]):
        raise UserError(f"{spared} {down}".strip())
    seen = [] if hidden or picked.secret else [each for each in picks if not each.character.is_npc]
    throws = _throws(ctx, kind, _UNIT.sub("", normal(amount).strip()), hidden=not seen)
    were_down = [each for each in picks if ledgers[each.character].is_down(each.member)]
    work = _Change(ctx, kind, ledgers, throws)
    secretly_dead = [] if ctx.is_gm else _dead_for_the_gm(ctx, picks)
    for pick in picks:
        work.apply(pick, TABLE if pick in seen else GMS_ONLY)
    public, for_gm = work.notice(seen, None), work.notice_for_gm(picks)
    for_gm = replace(for_gm, title=f"{for_gm.title}, hidden") if hidden or picked.secret else for_gm
    own = for_gm if ctx.is_gm else work.notice(picks, ctx.user_id)
    # The GM may have been asked about the dead first. So that this doesn't show, their answer is always private.
    if len(seen) == len(picks) and not (ctx.backstage or picked.names_npcs or may_raise):
        replies = outbox.announce(ctx, public) + (outbox.tell(ctx, own) if own != public else [])
    else:
        replies = outbox.announce_apart(ctx, own, public if seen else None)
    if for_gm.uncounted and not ctx.is_gm:
        outbox.tell_gms(ctx, for_gm)
    if back := [each for each in secretly_dead if each not in _dead_for_the_gm(ctx, picks)]:
        way_back = "To undo that, use /effect add with the name Dead and hidden:True."
        outbox.tell_gms(ctx, Text(f"{ctx.invoker.name} has raised {_listed(back)}, who was dead. {way_back}"))
    raised = [each for each in were_down if not ledgers[each.character].is_down(each.member)]
    if news := None if hidden or picked.secret else _news(_seen_by_table(ctx, raised), "back up"):
        outbox.owe(ctx, outbox.channel(ctx.public_channel()), news)
    without = f"Left out, with no hp: {in_words(lacking, most=6)}." if lacking else ""
    felled = [each for each in were_down if each not in raised]
    still = f"Still down, until /npc revive: {_listed(felled)}." if felled and kind == "heal" else ""
    return outbox.with_remark(replies, picked.left_out, without, spared, down, still)


class _Change:
    """One command's damage, healing or new total."""

    def __init__(self, ctx: TableContext, kind: Change, ledgers: Ledgers, throws: tuple[Throw, ...]) -> None:
        self._ctx, self._kind, self._ledgers, self._throws = ctx, kind, ledgers, throws
        self._effects = EffectsByBearer(ctx)
        self._taken: dict[Pick, tuple[Taken, ...]] = {}
        self._uncounted: dict[str, None] = {}

    def apply(self, pick: Pick, known_to: KnownTo) -> None:
        self._ctx.budget.spend(steps=40)
        ledger, present = self._ledgers[pick.character], self._effects[pick.bearer]
        order = changes.next_order(self._ctx, present)
        (self._hurt if self._kind == "damage" else self._restore)(pick, ledger, known_to, order)
        healing.follow_ledger(self._ctx, ledger, pick.member, present)

    def notice(self, picks: list[Pick], user_id: int | None, *, as_gm: bool = False) -> HitPointsChanged:
        totals = (
            view(self._ledgers[p.character], p, user_id, as_gm=as_gm, taken=self._taken.get(p, ())) for p in picks
        )
        return HitPointsChanged(self._ctx.table.id, _TITLES[self._kind], tuple(totals), self._throws)

    def notice_for_gm(self, picks: list[Pick]) -> HitPointsChanged:
        notice = self.notice(picks, None, as_gm=True)
        return replace(notice, offers_down=any_to_fell(self._ledgers, picks), uncounted=tuple(self._uncounted))

    def _hurt(self, pick: Pick, ledger: Ledger, known_to: KnownTo, order: int) -> None:
        taken = tuple(Taken("", max(0, each.total), max(0, each.total)) for each in self._throws)
        if any(each.name for each in self._throws):
            defender, present = Defender(self._ctx, pick.character), self._effects[pick.bearer]
            taken = defender.take(pick, self._throws, present, known_to)
            self._uncounted |= dict.fromkeys(defender.uncounted(pick, self._throws, present, known_to))
        self._taken[pick] = taken
        ledger.add(HpEntry(pick.member, "damage", sum(each.amount for each in taken), known_to), order)

    def _restore(self, pick: Pick, ledger: Ledger, known_to: KnownTo, order: int) -> None:
        maximum = ledger.maximum or 0
        amount = max(0, self._throws[0].total) if self._throws else maximum
        if amount and (totals := ledger.totals(pick.member)) and not totals.true:  # Damage felled it, if anything did.
            ledger.stand_up(pick.member)
        if self._kind == "heal":
            ledger.add(HpEntry(pick.member, "heal", amount, known_to), order)
        elif amount > maximum and not self._throws[0].faces:  # To refuse dice would be to have them rolled again.
            raise UserError(f"{pick.character.name} has {maximum} hp at most. To raise that, change hp on the sheet.")
        else:
            ledger.set(pick.member, min(amount, maximum), known_to, order)


def listed(ctx: TableContext, whose: str | None) -> list[HpView]:
    """The party; for a GM, the NPCs too."""
    if whose:
        picks = who.pick(ctx, whose, anyones=True, fallen=True).picks
    else:
        npcs = characters.npcs_of(ctx.db, ctx.table) if ctx.is_gm else []
        picks = [pick for each in (*characters.party(ctx.db, ctx.table.id), *npcs) for pick in who.members(each)]
    if len(picks) > MOST_LISTED:
        raise UserError(f"That is past the limit of {MOST_LISTED:,} in a list. Name some in “who”.")
    ledgers = Ledgers(ctx)
    views = [view(ledgers[pick.character], pick, ctx.user_id, as_gm=ctx.is_gm) for pick in picks]
    present, reader = EffectsByBearer(ctx), GMS_ONLY if ctx.is_gm else (ctx.user_id,)
    return [
        replace(each, dead=not pick.character.is_npc and healing.is_dead(ctx, present[pick.bearer], reader))
        for pick, each in zip(picks, views, strict=True)
        if each.maximum or each.down
    ]


def view(ledger: Ledger, pick: Pick, user_id: int | None, *, as_gm: bool, taken: tuple[Taken, ...] = ()) -> HpView:
    """As a GM knows it, or a player or, with no user, the table."""
    down, totals = ledger.is_down(pick.member), ledger.totals(pick.member)
    if totals is None or (pick.character.is_npc and not as_gm):
        return HpView(pick.name, down=down, taken=taken)
    return HpView(
        pick.name, totals.true if as_gm else ledger.known_total(pick.member, user_id), totals.maximum, down, taken
    )


def wounds_of(ctx: TableContext, npc: Character) -> str:
    """A warning for a GM who adds an NPC again, and may take it for a fresh one."""
    ledger = Ledger(ctx, npc)
    views = [view(ledger, pick, None, as_gm=True) for pick in who.members(npc)]
    hurt = [each.bearer for each in views if each.down or each.left != each.maximum]
    return f"Still wounded or down from before: {in_words(hurt, most=6)}. /npc revive heals them." if hurt else ""


def unknown_to_its_player(ctx: TableContext, character: Character) -> str:
    """A warning for a GM who hands a character over."""
    totals = Ledger(ctx, character).totals(1) if ctx.is_gm else None
    if not totals or totals.owner == totals.true:
        return ""
    return f"They know of {totals.owner} hit points, and it has {totals.true}. To show them, use /hp set."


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
        ctx.ask("fell", f"{_listed(picks)} are at 0. To fell only some, use /npc down.", {"yes": "Fell them all"})
    for pick in picks:
        ledgers[pick.character].add(HpEntry(pick.member, "down", 0, TABLE), changes.next_order(ctx, ()))
    return _tell_of(ctx, picks, "down")


def revive(ctx: TableContext, whose: str) -> Replies:
    """Raise NPCs, with all their hit points and without the effects that saves left on them."""
    ctx.require_gm("revive an NPC")
    picks, ledgers = _npcs(who.pick_openly(ctx, whose, fallen=True).picks), Ledgers(ctx)
    raised = [pick for pick in picks if ledgers[pick.character].is_down(pick.member)]
    effects = EffectsByBearer(ctx)
    for pick in picks:
        ledger, present = ledgers[pick.character], effects[pick.bearer]
        left = {each.id: each for each in for_any_reader(present, ctx.table.state.clock)}
        for each in (each for each in left.values() if each.cause):
            changes.end(ctx, each, each.known_to, present)
        ledger.clear(pick.member)
        ledger.add(HpEntry(pick.member, "revived", 0, GMS_ONLY), changes.next_order(ctx, present))
        healing.follow_ledger(ctx, ledger, pick.member, present)
    healed = f"{_listed(picks)} {'has' if len(picks) == 1 else 'have'} full hit points."
    return outbox.with_remark(_tell_of(ctx, raised, "back up"), healed)


def _throws(ctx: TableContext, kind: Change, amount: str, *, hidden: bool) -> tuple[Throw, ...]:
    """None at all stands for full hit points."""
    if kind != "damage" and fold(amount) in _IN_FULL:
        return ()
    if re.search(r"\btemp(?:orary)?\b", fold(amount)):
        raise UserError("Temporary hit points aren't tracked. An effect with a name such as “Temp hp” can note them.")
    if amount.startswith("-") or (kind == "set" and amount.startswith("+")):
        raise UserError("Give the amount without a sign. /hp damage takes points off, and /hp heal gives them back.")
    if kind == "set" and "/" in amount:
        raise UserError("Give only what is left, as in 12. The most is the sheet's hp.")
    parts = parse_damage(amount) if kind == "damage" else (DamagePart(parse(amount), ""),)
    check_amounts(parts)
    return tuple(loose_dice.throw(ctx, part.dice, part.type, hidden=hidden) for part in parts)


def _is_fallen_in_a_group(ledgers: Ledgers, picked: Picked, pick: Pick) -> bool:
    """A group's name means those who are standing, though one of the fallen can be named by number."""
    own = (each.members for each in picked.named if each.character_id == pick.character.id and not each.excluded)
    is_named = pick.character.count == 1 or any(span and span[0] <= pick.member <= span[1] for span in own)
    return not is_named and ledgers[pick.character].is_down(pick.member)


def _the_dead(ctx: TableContext, picks: list[Pick], *, hidden: bool) -> list[Pick]:
    """Those to leave out of a healing. If the table would learn of a death by that, the GM chooses."""
    present = EffectsByBearer(ctx)
    players = [each for each in picks if not each.character.is_npc]
    dead = _dead_for_the_gm(ctx, players)
    if hidden:
        return dead
    known = [each for each in players if healing.is_dead(ctx, present[each.bearer], TABLE)]
    if not (unknown := [each for each in dead if each not in known]):
        return known
    question = f"Dead, unknown to the table: {_listed(unknown)}. Players will see whom this leaves out."
    answer = ctx.ask("dead", question, {"yes": "Leave them dead", "no": "Bring them back"})
    return known + unknown if answer == "yes" else known


def _dead_for_the_gm(ctx: TableContext, picks: list[Pick]) -> list[Pick]:
    present = EffectsByBearer(ctx)
    return [each for each in picks if healing.is_dead(ctx, present[each.bearer], GMS_ONLY)]


def _at_zero_but_standing(ledger: Ledger, pick: Pick) -> bool:
    totals = ledger.totals(pick.member) if pick.character.is_npc else None
    return totals is not None and not totals.true and not ledger.is_down(pick.member)


def _npcs(picks: list[Pick]) -> list[Pick]:
    if players := [pick.name for pick in picks if not pick.character.is_npc]:
        raise UserError(f"{players[0]} isn't an NPC. For a player's character, use /hp set.")
    return picks


def _tell_of(ctx: TableContext, picks: list[Pick], state: str) -> Replies:
    own = _news(picks, state)
    return outbox.announce_apart(ctx, own, _news(_seen_by_table(ctx, picks), state)) if own else []


def _seen_by_table(ctx: TableContext, picks: list[Pick]) -> list[Pick]:
    """The table hears only of NPCs that it has seen."""
    seen = {key for key in {p.character.id for p in picks} if roll_sets.has_been_seen(ctx.db, ctx.table.id, key)}
    return [pick for pick in picks if pick.character.id in seen]


def _news(picks: list[Pick], state: str) -> Text | None:
    return Text(f"{_listed(picks)} {'is' if len(picks) == 1 else 'are'} {state}.") if picks else None


def _listed(picks: list[Pick]) -> str:
    return in_words([pick.name for pick in picks], most=12)
