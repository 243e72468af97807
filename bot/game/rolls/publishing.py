"""Stores a roll set together with the cards that it is owed."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.dispatch import audience_of
from bot.game.notices import Text
from bot.game.outbox import Replies, Reply
from bot.game.roster.names import now_called
from bot.game.secrecy import policy
from bot.game.secrecy.views import RollView, View, shows_more, view
from bot.store import outbox as stored
from bot.store import roll_sets
from bot.store.records import Destination, Kind, Roll, RollSet
from bot.text import clip, fold, listing, with_part


def load(ctx: TableContext, code: str) -> RollSet:
    roll_set = roll_sets.by_code(ctx.db, ctx.table.id, code)
    if roll_set is None:
        raise unknown(code)
    return roll_set


def unknown(code: str) -> UserError:
    return UserError(f"I can't find a save “{clip(code, 20)}” at this table. Pick one from the suggestions.")


def reference_in(ctx: TableContext, text: str) -> tuple[str, str]:
    """The code and the roll's number in what was typed. A pasted footer or suggestion holds it among other words."""
    words = [word.strip("#`").partition("-") for word in fold(text).replace("·", " ").split()] or [("", "", "")]
    known = (
        word for word in reversed(words[-20:]) if len(word[0]) == 8 and roll_sets.by_code(ctx.db, ctx.table.id, word[0])
    )
    code, _, number = next(known, words[0]) if len(words) > 1 else words[0]
    return code, number


def add(ctx: TableContext, roll_set: RollSet) -> None:
    """Store it, and send nothing."""
    roll_sets.add(ctx.db, roll_set, policy.findable(roll_set))


def post(ctx: TableContext, roll_set: RollSet) -> None:
    """Store it, and send all of its cards as plain messages."""
    add(ctx, roll_set)
    table = [outbox.channel(ctx.public_channel())] if policy.is_posted(roll_set.secrecy) else []
    for destination in (*table, *_private_destinations(ctx, roll_set, roll_set.rolls)):
        outbox.owe(ctx, destination, roll_set_id=roll_set.id)


def publish(ctx: TableContext, roll_set: RollSet, *, as_reply: bool) -> Replies:
    """Store it, and answer whoever asked. With `as_reply`, the answer is the table's card."""
    add(ctx, roll_set)
    public, private = view(roll_set, policy.CHANNEL), _private_destinations(ctx, roll_set, roll_set.rolls)
    if private:
        charge_for_cards(ctx, roll_set, private)
    if as_reply and public:
        reply = Reply(public, True, outbox.hold(ctx, outbox.channel(ctx.invoker.channel_id), roll_set_id=roll_set.id))
    else:
        if public:
            outbox.owe(ctx, outbox.channel(ctx.public_channel()), roll_set_id=roll_set.id)
        reply = _own_reply(ctx, roll_set, public)
    for destination in private:
        if not reply.owed or destination != reply.owed.destination:
            outbox.owe(ctx, destination, roll_set_id=roll_set.id)
    return [reply]


class Revision:
    """Made before a stored roll set is changed. A card is then edited only if its readers' view has changed,
    since even the time of an edit could tell a player something."""

    def __init__(self, ctx: TableContext, roll_set: RollSet) -> None:
        self._ctx, self._set = ctx, roll_set
        self._cards = stored.cards_of(ctx.db, roll_set.id)
        self._before = self._views(cache(partial(view, roll_set)))
        self._view_after = cache(partial(view, roll_set))  # Not called until the change is complete.

    @property
    def table_card(self) -> Destination | None:
        return next((each for each in self._cards if each.kind is Kind.CHANNEL), None)

    def notify_table(self, notice: Text) -> None:
        """A short message that links to the table's card."""
        if card := self.table_card:
            outbox.owe(self._ctx, card, notice, self._set.id)

    def store(self, rolled: Iterable[Roll] = (), *, but: Destination | None = None) -> list[Destination]:
        """Owe each card that has changed, apart from one that the reply will show. Gives all that have."""
        ctx, roll_set = self._ctx, self._set
        roll_sets.update(ctx.db, roll_set, policy.findable(roll_set))
        after = self._views(self._view_after)
        changed = [destination for destination, seen in after.items() if seen != self._before[destination]]
        fresh = [each for each in _private_destinations(ctx, roll_set, list(rolled)) if each not in self._cards]
        if any(each.kind is Kind.PLAYER for each in fresh):
            charge_for_cards(ctx, roll_set, [*self._cards, *fresh])
        for destination in (*changed, *fresh):
            if destination != but:
                outbox.owe(ctx, destination, roll_set_id=roll_set.id)
        return changed

    def commit(self, rolled: Iterable[Roll] = ()) -> Replies:
        """As `store`, with an answer. Replies aren't rate-limited, so a card that was pressed is edited by one."""
        ctx, roll_set, rolled = self._ctx, self._set, list(rolled)
        own, public = self._view_after(policy.asker(ctx)), self._view_after(policy.CHANNEL)
        assert own is not None
        pressed = next(
            (to for to, message_id in self._cards.items() if message_id and message_id == ctx.invoker.message_id), None
        )
        if pressed and pressed.kind is Kind.CHANNEL:
            shown = public if ctx.is_gm or own == public else None
        else:  # The GMs' channel is checked before every edit, so that one is left to the sender.
            shown = own if pressed and pressed.kind is not Kind.GM_CHANNEL else None
        changed = self.store(rolled, but=pressed if shown else None)
        if shown and pressed in changed:
            assert pressed is not None
            return [
                Reply(shown, pressed.kind is Kind.CHANNEL, outbox.hold(ctx, pressed, roll_set_id=roll_set.id), True)
            ]
        if rolled and not ctx.is_gm and shows_more(own, public):  # No other message would show them their result.
            return [Reply(own, owed=outbox.hold(ctx, outbox.asker(ctx), roll_set_id=roll_set.id), in_place=True)]
        return [Reply(own, in_place=True)]

    def tell_of_new_outcomes(self) -> None:
        """Wherever players have seen an outcome that is now another."""
        for destination, after in self._views(self._view_after).items():
            before = self._before[destination]
            if destination.kind in (Kind.CHANNEL, Kind.PLAYER) and before and after:
                was = {roll.reference: _outcome(before, roll) for roll in before.rolls}
                news = [
                    f"{with_part(now_called(self._ctx, r.character_id, r.name), r.part)} now {_outcome(after, r)}"
                    for r in after.rolls
                    if was.get(r.reference, _outcome(after, r)) != _outcome(after, r)
                ]
                if news:
                    text = f"⚖️ The GM has ruled: {listing(news, most=4)}{' in the repeat save' * after.is_repeat}."
                    outbox.owe(self._ctx, destination, Text(text), self._set.id)

    def _views(self, view_for: Callable[[policy.Audience], View | None]) -> dict[Destination, View | None]:
        return {destination: view_for(audience_of(destination)) for destination in self._cards}


def charge_for_cards(ctx: TableContext, roll_set: RollSet, destinations: Iterable[Destination]) -> None:
    """Each player's own card lists every roll, and is built again at every change, so the two multiply."""
    players = sum(each.kind is Kind.PLAYER for each in destinations)
    ctx.budget.spend(steps=24 * players * len(roll_set.rolls))


def calling_gm(ctx: TableContext, roll_set: RollSet) -> int | None:
    """The GM who started it, if there was one and they are still listed."""
    return roll_set.author_id if roll_set.by_gm and roll_set.author_id in ctx.table.known_gms else None


def _own_reply(ctx: TableContext, roll_set: RollSet, public: View | None) -> Reply:
    own = view(roll_set, policy.asker(ctx))
    assert own is not None
    more = shows_more(own, public)
    if ctx.in_dm or (more and not ctx.is_gm):
        return Reply(own, owed=outbox.hold(ctx, outbox.asker(ctx), roll_set_id=roll_set.id))
    return Reply(own, brief=not more) if ctx.is_gm else Reply(Text("Rolled."))


def _private_destinations(ctx: TableContext, roll_set: RollSet, rolled: Sequence[Roll]) -> list[Destination]:
    found = []
    if policy.goes_to_owner(roll_set.secrecy):
        owners = {roll.owner_id for roll in rolled if roll.owner_id and roll.result} - {ctx.user_id}
        found += [Destination(Kind.PLAYER, owner) for owner in sorted(owners)]
    concerned = bool(rolled) and not policy.hides_nothing(roll_set.secrecy)
    for roll in filter(policy.concerns_gm, rolled):  # A GM who rolls for NPCs has their copy as the reply.
        concerned = concerned or not (roll.npc and ctx.is_gm and not roll_set.is_repeat)
    if concerned:
        if channel_id := ctx.table.gm_channel_id:
            return [*found, Destination(Kind.GM_CHANNEL, channel_id)]
        caller = calling_gm(ctx, roll_set)
        # With no GM known yet, it waits under 0 for the first holder of a GM role to show.
        found += [Destination(Kind.GM, gm_id) for gm_id in ([caller] if caller else ctx.table.known_gms or [0])]
    return found


def _outcome(seen: View, roll: RollView) -> str:
    result = roll.result
    if roll.voided_unrolled or not result or not result.grade:
        return "Void" if roll.voided_unrolled else "to roll" if roll.waiting else "out"
    name = str(result.total) if result.grade.success is None and result.total is not None else result.grade.name
    damage = "" if result.damage is None else f"{'deals ' * seen.deals_damage}{result.damage} damage"
    more = ", ".join(filter(None, (result.headline, damage)))
    return f"{name} ({more})" if more else name
