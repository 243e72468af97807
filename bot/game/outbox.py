"""Stores a challenge together with the messages that it is owed, so that a crash loses neither."""

from collections.abc import Iterable

from msgspec import Struct

from bot.game.context import TableContext
from bot.game.secrecy.views import CHANNEL, GM, Audience, View, exposure, view
from bot.rules.effects import EVERYONE
from bot.store import posts, tables
from bot.store import roll_sets as challenges
from bot.store.database import Db
from bot.store.records import Membership, Post, Roll, RollSet, Secrecy, Table

__all__ = ["Post"]


class Notice(Struct, frozen=True):
    """A short public message that points at a card, since an edit alerts nobody."""

    text: str
    card: Post
    guild_id: int
    mention: int | None = None


class Receipt(Struct, frozen=True):
    """What a command or click came to."""

    challenge_id: int
    view: View | None  # For whoever asked, unless `post` says that the reply is the channel's.
    post: Post | None = None  # The post that the reply itself serves as, or can bring up to date.
    public_view: View | None = None
    owed: bool = False
    notice: Notice | None = None
    remark: str = ""


def audience(ctx: TableContext) -> Audience:
    return Audience(ctx.user_id, ctx.is_gm)


def publish(ctx: TableContext, challenge: RollSet, *, channel_id: int | None, as_reply: bool) -> Receipt:
    """Store a new challenge. With `as_reply`, the command's own reply is the public card."""
    while not challenges.add(ctx.db, challenge, exposure(challenge)):
        challenge.code = ctx.world.randomness.code()
    owed = _private_posts(ctx, challenge, challenge.rolls)
    reply = None
    if as_reply:
        reply = Post(challenge.id, EVERYONE, channel_id=channel_id)
    elif channel_id:
        owed.append(Post(challenge.id, EVERYONE, channel_id=channel_id))
    if ctx.in_dm:
        reply = Post(challenge.id, ctx.user_id, as_gm=True)
        owed = [post for post in owed if post.user_id != ctx.user_id]
    for post in owed:
        posts.owe(ctx.db, post)
    if as_reply:
        return Receipt(challenge.id, view(challenge, CHANNEL), reply, owed=bool(owed))
    own, public = view(challenge, audience(ctx)), view(challenge, CHANNEL)
    return Receipt(challenge.id, own, reply, public, bool(owed))


class Revision:
    """Made before a stored challenge is changed. A message is then edited only if its readers' view changed:
    even the time of an edit could tell a player something."""

    def __init__(self, ctx: TableContext, challenge: RollSet) -> None:
        self._session = ctx
        self._challenge = challenge
        self._before = {post: _view_for(post, challenge) for post in posts.of(ctx.db, challenge.id)}

    def commit(self, rolled: Iterable[Roll] = (), also: Iterable[Post] = ()) -> Receipt:
        ctx, challenge = self._session, self._challenge
        challenges.update(ctx.db, challenge, exposure(challenge))
        changed = [post for post, before in self._before.items() if _view_for(post, challenge) != before]
        existing = {post.user_id for post in self._before}
        fresh = _private_posts(ctx, challenge, list(rolled))
        for post in (*changed, *(post for post in fresh if post.user_id not in existing), *also):
            posts.owe(ctx.db, post)
        public = next((post for post in posts.of(ctx.db, challenge.id) if post.user_id == EVERYONE), None)
        return Receipt(challenge.id, view(challenge, audience(ctx)), public, view(challenge, CHANNEL), owed=True)


def calling_gm(ctx: TableContext, challenge: RollSet) -> list[int]:
    """The GM who started it, if there was one and they are still listed."""
    author, table = challenge.author_id, ctx.table
    return [author] if challenge.by_gm and author and author in (*table.gm_users, *table.role_holders) else []


def _view_for(post: Post, challenge: RollSet) -> View | None:
    return view(challenge, GM if post.as_gm else Audience(post.user_id or None))


def _private_posts(ctx: TableContext, challenge: RollSet, rolled: list[Roll]) -> list[Post]:
    owed: dict[int, Post] = {}
    if challenge.secrecy is Secrecy.PRIVATE:
        owners = {roll.owner_id for roll in rolled if roll.owner_id and roll.result} - {ctx.user_id}
        owed |= {owner: Post(challenge.id, owner) for owner in sorted(owners)}
    if (rolled and challenge.secrecy is not Secrecy.OPEN) or any(roll.missed for roll in rolled):
        gms = calling_gm(ctx, challenge) or ctx.table.gm_users
        owed |= {gm: Post(challenge.id, gm, as_gm=True) for gm in gms}
    return list(owed.values())


class Dispatch(Struct, frozen=True):
    """What is owed for one challenge. Who is still a GM, or still here, is decided as each is sent."""

    table: Table
    owed: list[Post]
    _challenge: RollSet

    @property
    def is_open(self) -> bool:
        return self._challenge.is_open

    def view_for(self, post: Post, membership: Membership | None) -> View | None:
        """`membership` is None for someone who has left the server."""
        if post.user_id == EVERYONE:
            return view(self._challenge, CHANNEL)
        if membership is None:
            return None
        is_gm = self.table.has_gm(post.user_id, membership)
        if post.as_gm and not is_gm:
            return None
        return view(self._challenge, Audience(post.user_id, is_gm))

    def who_to_tell(self, post: Post) -> int | None:
        """If this post fails."""
        if post.as_gm:
            return post.user_id
        return self._challenge.author_id if self._challenge.by_gm else next(iter(self.table.gm_users), None)


def dispatch(db: Db, challenge_id: int) -> Dispatch | None:
    challenge = challenges.get(db, challenge_id)
    table = challenge and tables.get(db, challenge.table_id)
    if not challenge or not table:
        return None
    return Dispatch(table, [post for post in posts.of(db, challenge_id) if post.wanted > post.shown], challenge)


def take_news(ctx: TableContext) -> str:
    """What a GM should hear about messages that failed."""
    failed = set(posts.take_failures(ctx.db, ctx.user_id, ctx.table.id))
    news = []
    if ctx.user_id in failed:
        news.append("I couldn't DM you. Nothing is lost: see /gm inbox, and allow DMs from this server.")
    if EVERYONE in failed:
        news.append(
            "I couldn't post or edit a card, so players may not have seen it. Check my permissions, and the home "
            "channel in /table settings. Nothing is lost: see /history list."
        )
    if failed - {EVERYONE, ctx.user_id}:
        news.append("I couldn't DM a player. They can see their result with /history list.")
    return " ".join(news)
