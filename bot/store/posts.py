"""The messages that show each challenge, and which of them are still owed."""

from collections.abc import Sequence

from msgspec import json

from bot.store.database import Db
from bot.store.records import Post


def of(db: Db, challenge_id: int) -> list[Post]:
    rows = db.execute(
        """SELECT challenge_id, user_id, as_gm, channel_id, message_id, wanted, shown
           FROM posts WHERE challenge_id = ? ORDER BY user_id""",
        (challenge_id,),
    )
    return [Post(*row) for row in rows]


def owe(db: Db, post: Post) -> None:
    """Ask for a message to be sent or, if it has been, brought up to date."""
    db.execute(
        """INSERT INTO posts (challenge_id, user_id, as_gm, channel_id, wanted) VALUES (?, ?, ?, ?, 1)
           ON CONFLICT DO UPDATE SET wanted = wanted + 1, as_gm = excluded.as_gm""",
        (post.challenge_id, post.user_id, post.as_gm, post.channel_id),
    )


def record(db: Db, replies: Sequence[Post]) -> None:
    """Note messages that were sent as commands' replies."""
    rows = [(post.challenge_id, post.user_id, post.as_gm, post.channel_id, post.message_id) for post in replies]
    db.execute(
        """INSERT OR IGNORE INTO posts (challenge_id, user_id, as_gm, channel_id, message_id)
           SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
                  json_extract(value, '$[3]'), json_extract(value, '$[4]') FROM json_each(?)""",
        (json.encode(rows).decode(),),
    )


def settle(db: Db, post: Post, tell_id: int | None = None) -> bool:
    """Note that the version in `post.wanted` was shown, or was given up on.

    If another version has come up meanwhile, the two edits may have landed in either order. One more is
    then owed, whichever of them is settled last, and this gives False.
    """
    rows = db.execute(
        """UPDATE posts SET channel_id = ?1, message_id = ?2, tell_id = ?3,
               shown = iif(wanted = ?4, wanted, shown), wanted = wanted + (wanted != ?4)
           WHERE challenge_id = ?5 AND user_id = ?6 RETURNING wanted = shown""",
        (post.channel_id, post.message_id, tell_id, post.wanted, post.challenge_id, post.user_id),
    )
    return all(current for (current,) in rows.fetchall())


def note_failure(db: Db, post: Post, tell_id: int | None) -> None:
    query = "UPDATE posts SET tell_id = ? WHERE challenge_id = ? AND user_id = ?"
    db.execute(query, (tell_id, post.challenge_id, post.user_id))


def owed(db: Db) -> list[tuple[int, int]]:
    """Each challenge with something owed, and its server."""
    return db.execute(
        """SELECT DISTINCT p.challenge_id, t.guild_id FROM posts p INDEXED BY posts_owed
           JOIN challenges c ON c.id = p.challenge_id JOIN tables t ON t.id = c.table_id WHERE wanted > shown"""
    ).fetchall()


_FAILED = "tell_id = ? AND (SELECT table_id FROM challenges WHERE id = challenge_id) = ?"


def has_failures(db: Db, gm_id: int, table_id: int) -> bool:
    return db.execute(f"SELECT 1 FROM posts WHERE {_FAILED}", (gm_id, table_id)).fetchone() is not None


def take_failures(db: Db, gm_id: int, table_id: int) -> list[int]:
    """Whose messages failed since this GM last heard."""
    query = f"UPDATE posts SET tell_id = NULL WHERE {_FAILED} RETURNING user_id"
    return [user_id for (user_id,) in db.execute(query, (gm_id, table_id)).fetchall()]
