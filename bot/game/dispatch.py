"""The other end of the outbox: what an owed message may show when its turn comes, and noting how it went."""

import logging
from collections.abc import Callable
from enum import StrEnum

import msgspec
from msgspec import Struct

from bot.game import notices
from bot.game.context import TableContext, World
from bot.game.notices import GmChanged, Notice, TableChanged, Text
from bot.game.secrecy.policy import CHANNEL, GM, Audience
from bot.game.secrecy.views import View, view
from bot.store import outbox, roll_sets, tables
from bot.store.database import Db
from bot.store.outbox import GmCopy
from bot.store.records import Destination, Kind, Membership, Owed, Table

# Passed on, so that the UI needs no records from the store.
__all__ = ["Destination", "GmCopy", "Kind", "Membership", "Owed", "Table"]

log = logging.getLogger(__name__)


class Problem(StrEnum):
    """Why a message failed. The names are stored."""

    OWN_DM = "own dm"
    PLAYERS_DM = "player's dm"
    CHANNEL = "channel"
    GMS_CHANGED = "gms changed"
    SETTINGS_CHANGED = "settings changed"


_ADVICE = {
    Problem.GMS_CHANGED: (
        "Someone else has appointed or removed a GM here, and I couldn't DM you. Whoever is a GM, even for a moment, "
        "can read hidden saves. See /gm list."
    ),
    Problem.SETTINGS_CHANGED: (
        "Someone else has changed /table settings, /table rules or this table's channels, and I couldn't DM you."
    ),
    Problem.OWN_DM: "I couldn't DM you. Nothing is lost: see /gm inbox, and allow DMs from this server.",
    Problem.PLAYERS_DM: "I couldn't DM a player. What was meant for them is in their /history list or /effect list.",
    Problem.CHANNEL: (
        "I couldn't post or edit a card, so players haven't seen it. Check my permissions there, and the home "
        "channel in /table settings. In a private thread, mention me once to let me in. I'll then post it "
        "if I still can, and /history list has every roll."
    ),
}
_NEWS_FOR_GMS: dict[type, Problem] = {GmChanged: Problem.GMS_CHANGED, TableChanged: Problem.SETTINGS_CHANGED}


def audience_of(destination: Destination) -> Audience:
    if destination.kind is Kind.PLAYER:
        return Audience(destination.recipient)
    return CHANNEL if destination.kind is Kind.CHANNEL else GM


class Dispatch(Struct, frozen=True):
    """An owed message, with all that sending it needs."""

    owed: Owed
    table: Table
    content: View | Notice | None  # None if there is no longer anything to show.
    message_id: int | None  # The card's, if it has been posted there.
    dm_channel_id: int | None
    copy: GmCopy | None
    newest_id: int  # Whatever is learnt of the recipient from now on holds for all that is owed up to this.

    @property
    def is_a_players_hidden_save(self) -> bool:
        """On its way to a GM. Players know of such a message, so what comes of it tells them nothing."""
        seen = self.content
        return isinstance(seen, View) and seen.for_gm and seen.is_hidden and seen.unprompted

    def is_for(self, user_id: int, membership: Membership | None) -> bool:
        """Whether a user may still get it. `membership` is None for someone who has left the server."""
        if membership is None:
            return False
        return self.owed.destination.kind is Kind.PLAYER or self.table.has_gm(user_id, membership)


def next_for(db: Db, world: World, recipient: int, serves: Callable[[int], bool]) -> Dispatch | None:
    owed = outbox.next_for(db, recipient, world.run_id, serves)
    table = owed and tables.get(db, owed.table_id)
    if not owed or not table:
        return None
    to, roll_set_id = owed.destination, owed.roll_set_id or 0
    return Dispatch(
        owed,
        table,
        _content(db, owed),
        outbox.cards_of(db, roll_set_id).get(to) if roll_set_id else None,
        outbox.dm_channel(db, recipient),
        outbox.gm_copy(db, roll_set_id, recipient) if to.kind is Kind.GM_COPY else None,
        outbox.newest_id(db),
    )


def _content(db: Db, owed: Owed) -> View | Notice | None:
    try:
        if owed.notice:
            notice: Notice = notices.decode(owed.notice)
            return notice
        roll_set = roll_sets.get(db, owed.roll_set_id or 0)
        return view(roll_set, audience_of(owed.destination)) if roll_set else None
    except msgspec.DecodeError:  # It would fail the same way each time, and hold up all that follows.
        log.exception("An owed message couldn't be read")
        return None


def note_shown(db: Db, owed: Owed, message_id: int | None) -> bool:
    """Strike off a message, and remember where a card is. False if the card is owed once more.

    That happens when it changed while it was being shown, since two edits may land in either order.
    """
    is_card = owed.notice is None and owed.roll_set_id is not None
    if is_card and message_id and owed.destination.kind is not Kind.GM_COPY:
        outbox.note_card(db, owed.roll_set_id or 0, owed.destination, message_id)
    if outbox.finish(db, owed) or not is_card or not tables.get(db, owed.table_id):
        return True
    again = outbox.owe(db, owed.table_id, owed.destination, owed.roll_set_id, None, route=owed.route, now=owed.since)
    outbox.release(db, again.id, keep_token=False)
    return False


def note_failure(db: Db, dispatch: Dispatch) -> None:
    """Leave word for the GMs, who hear it with their next command."""
    to, table = dispatch.owed.destination, dispatch.table
    if to.kind in (Kind.GM, Kind.PLAYER) and (missed := _NEWS_FOR_GMS.get(type(dispatch.content))):
        outbox.alert(db, table.id, to.recipient, missed)
    elif to.kind is Kind.GM:
        outbox.alert(db, table.id, to.recipient, Problem.OWN_DM)
    elif to.kind is Kind.CHANNEL or (to.kind is Kind.PLAYER and not isinstance(dispatch.content, Text)):
        for gm_id in table.known_gms:
            outbox.alert(db, table.id, gm_id, Problem.CHANNEL if to.kind is Kind.CHANNEL else Problem.PLAYERS_DM)


def note_gm_has_left(db: Db, owed: Owed) -> None:
    """So that players' hidden saves aren't accepted with nobody to see them."""
    for kind in ("user", "holder"):
        tables.remove_gm(db, owed.table_id, kind, owed.destination.recipient)


def send_by_dm_instead(db: Db, dispatch: Dispatch, reason: str) -> list[int]:
    """Pass what was owed to the GMs' channel to each GM, with the reason. Gives their ids."""
    owed, table = dispatch.owed, dispatch.table
    outbox.finish(db, owed)
    why = notices.encode(Text(f"This comes by DM, and not to the GMs' channel: {reason}"))
    for gm_id in table.known_gms or [0]:  # Under 0, it waits for the first holder of a GM role to show.
        to = Destination(Kind.GM, gm_id)
        if owed.notice or to not in outbox.cards_of(db, owed.roll_set_id or 0):
            outbox.owe(db, table.id, to, None, why, route=owed.route, now=owed.since)
        outbox.owe(db, table.id, to, owed.roll_set_id, owed.notice, route=owed.route, now=owed.since)
    return table.known_gms


def has_alerts(ctx: TableContext) -> bool:
    return outbox.has_alerts(ctx.db, ctx.table.id, ctx.user_id)


def take_alerts(ctx: TableContext) -> str:
    """What a GM should hear about messages that failed. One who has been removed hears only who else did what."""
    problems = map(Problem, outbox.take_alerts(ctx.db, ctx.table.id, ctx.user_id))
    return " ".join(_ADVICE[each] for each in problems if ctx.is_gm or each in _NEWS_FOR_GMS.values())


def link_to(ctx: TableContext, roll_set_id: int) -> str | None:
    """The address of the table's card or, failing that, of one that the asker has."""
    cards = {to: message_id for to, message_id in outbox.cards_of(ctx.db, roll_set_id).items() if message_id}
    for to in sorted(cards, key=lambda each: each.kind):
        if to.kind is Kind.CHANNEL or (ctx.is_gm and to.kind is Kind.GM_CHANNEL):
            return message_link(ctx.table.guild_id, to.recipient, cards[to])
        if to.recipient == ctx.user_id and (dm_channel_id := outbox.dm_channel(ctx.db, to.recipient)):
            return message_link(None, dm_channel_id, cards[to])
    return None


def message_link(guild_id: int | None, channel_id: int, message_id: int) -> str:
    return f"https://discord.com/channels/{guild_id or '@me'}/{channel_id}/{message_id}"
