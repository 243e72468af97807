"""Stores messages as owed, in the transaction that causes them, so that no crash or outage can lose one.

An interaction's reply is the cheapest way to send a message. A reply that serves as an owed message holds it, and
the sender takes over only if the reply fails.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from bot.game import notices
from bot.game.context import TableContext
from bot.game.notices import Notice, Text
from bot.game.secrecy.views import View
from bot.store import outbox
from bot.store.records import Destination, Kind, Owed


class Reply(Struct, frozen=True):
    """One message in answer to an interaction."""

    content: View | Notice
    public: bool = False
    owed: Owed | None = None  # The owed message that it serves as.
    in_place: bool = False  # It replaces the message whose button was pressed.
    brief: bool = False  # The channel's card shows as much, so only its buttons are wanted.
    remark: str = ""


Replies = list[Reply]


def owe(ctx: TableContext, to: Destination, notice: Notice | None = None, roll_set_id: int | None = None) -> None:
    """Have the sender send a notice or, without one, a roll set's card."""
    ctx.owed.append(_store(ctx, to, notice, roll_set_id, None))


def hold(ctx: TableContext, to: Destination, notice: Notice | None = None, roll_set_id: int | None = None) -> Owed:
    """As `owe`, for a message that the reply will show."""
    return _store(ctx, to, notice, roll_set_id, outbox.Hold(ctx.world.run_id, ctx.invoker.token))


def channel(channel_id: int | None) -> Destination:
    return Destination(Kind.CHANNEL, channel_id or 0)


def asker(ctx: TableContext) -> Destination:
    return Destination(Kind.GM if ctx.is_gm else Kind.PLAYER, ctx.user_id)


def say(text: str) -> Replies:
    """A private answer that loses nothing if it fails."""
    return [Reply(Text(text))]


def tell(ctx: TableContext, notice: Notice) -> Replies:
    """A private answer, which comes by DM if the reply fails."""
    return [Reply(notice, owed=hold(ctx, asker(ctx), notice))]


def announce(ctx: TableContext, notice: Notice, *, also_in: Iterable[int | None] = ()) -> Replies:
    """News for the table: the reply itself or, from backstage, a message in the home channel."""
    here = ctx.invoker.channel_id
    for channel_id in {*also_in, ctx.table.state.home_id if ctx.backstage else None} - {None, here}:
        owe(ctx, channel(channel_id), notice)
    return (
        [Reply(notice, remark=_told(ctx))] if ctx.backstage else [Reply(notice, True, hold(ctx, channel(here), notice))]
    )


def announce_apart(ctx: TableContext, own: Notice, public: Notice | None) -> Replies:
    """A private answer, and a plain message for the table, which doesn't show what was typed."""
    if public is None:
        return tell(ctx, own)
    owe(ctx, channel(ctx.public_channel()), public)
    if own != public:
        return with_remark(tell(ctx, own), _told(ctx))
    return with_remark([Reply(own)], _told(ctx)) if ctx.backstage else say("Posted.")


def _told(ctx: TableContext) -> str:
    """Saves from backstage are secret, so a GM may not expect other things to be posted."""
    return "The table is told too." if ctx.backstage and ctx.table.state.home_id else ""


def tell_gms(ctx: TableContext, notice: Notice) -> None:
    """By DM, to all but the asker."""
    for gm_id in ctx.table.known_gms:
        if gm_id != ctx.user_id:
            owe(ctx, Destination(Kind.GM, gm_id), notice)


def tell_player(ctx: TableContext, user_id: int | None, notice: Notice) -> None:
    """By DM, unless they are the asker."""
    if user_id and user_id != ctx.user_id:
        owe(ctx, Destination(Kind.PLAYER, user_id), notice)


def with_remark(replies: Replies, *remarks: str) -> Replies:
    """Adds private words: to the first reply if that is private, and otherwise after it."""
    remark = " ".join(filter(None, remarks))
    if not remark:
        return replies
    if not replies or replies[0].public:
        return [*replies, *say(remark)]
    return [replace(replies[0], remark=f"{replies[0].remark} {remark}".strip()), *replies[1:]]


def mark_follow_ups(ctx: TableContext, replies: Replies) -> Replies:
    """A token finds only an interaction's first answer, so it mustn't be taken as proof that later ones arrived."""
    for reply in replies[1:]:
        if reply.owed:
            outbox.forget_token(ctx.db, reply.owed.id)
    return replies


def _store(
    ctx: TableContext, to: Destination, notice: Notice | None, roll_set_id: int | None, held: outbox.Hold | None
) -> Owed:
    body, route = notices.encode(notice) if notice else None, ctx.invoker.guild_id or 0
    return outbox.owe(ctx.db, ctx.table.id, to, roll_set_id, body, route=route, now=ctx.now, hold=held)
