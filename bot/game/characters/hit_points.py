"""Changing hit points by hand."""

import re
from typing import Literal

from msgspec.structs import replace

from bot.dice import parse
from bot.errors import UserError
from bot.game import loose_dice, outbox
from bot.game.characters.falling import any_to_fell, names_of, news_of, seen_by_table
from bot.game.characters.hp_views import view
from bot.game.context import TableContext
from bot.game.effects import changes, healing
from bot.game.effects.defences import Defender
from bot.game.notices import HitPointsChanged, Text
from bot.game.outbox import Replies
from bot.game.roster import who
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.death import is_dead
from bot.game.roster.ledger import Ledger, Ledgers
from bot.game.roster.who import Pick, Picked
from bot.game.secrecy.knowledge import GMS_ONLY, TABLE, KnownTo
from bot.rules.check import Throw
from bot.rules.damage import Taken
from bot.rules.notation.damage import DamagePart, check_amounts, parse_damage
from bot.store.records import HpEntry
from bot.text import fold, normal
from bot.text import listing as in_words

Change = Literal["damage", "heal", "set"]
_TITLES = {"damage": "Damage", "heal": "Healing", "set": "Hit points set"}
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
    down = f"Left out, down: {names_of(passed_over)}. Name them, or use /npc revive." if passed_over else ""
    may_raise = kind != "damage" and len(picked.picks) > 1
    dead = _the_dead(ctx, picks, hidden=hidden or picked.secret) if may_raise else []
    needs_leave = kind != "damage" and not (ctx.is_gm or may_raise) and ctx.table.has_any_gm
    if needs_leave and is_dead(ctx, EffectsByBearer(ctx)[picks[0].bearer], (ctx.user_id,)):
        ctx.require_gm("bring back the dead")
    spared = f"Left out, dead: {names_of(dead)}. To bring someone back, name them alone." if dead else ""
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
        outbox.tell_gms(ctx, Text(f"{ctx.invoker.name} has raised {names_of(back)}, who was dead. {way_back}"))
    raised = [each for each in were_down if not ledgers[each.character].is_down(each.member)]
    if news := None if hidden or picked.secret else news_of(seen_by_table(ctx, raised), "back up"):
        outbox.owe(ctx, outbox.channel(ctx.public_channel()), news)
    without = f"Left out, with no hp: {in_words(lacking, most=6)}." if lacking else ""
    felled = [each for each in were_down if each not in raised]
    still = f"Still down, until /npc revive: {names_of(felled)}." if felled and kind == "heal" else ""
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
    known = [each for each in players if is_dead(ctx, present[each.bearer], TABLE)]
    if not (unknown := [each for each in dead if each not in known]):
        return known
    question = f"Dead, unknown to the table: {names_of(unknown)}. Players will see whom this leaves out."
    answer = ctx.ask("dead", question, {"yes": "Leave them dead", "no": "Bring them back"})
    return known + unknown if answer == "yes" else known


def _dead_for_the_gm(ctx: TableContext, picks: list[Pick]) -> list[Pick]:
    present = EffectsByBearer(ctx)
    return [each for each in picks if is_dead(ctx, present[each.bearer], GMS_ONLY)]
