"""Who knows of an effect or a change of hit points. GMs know of everything."""

from bot.game.context import TableContext
from bot.store.records import EVERYONE

KnownTo = tuple[int, ...]

TABLE: KnownTo = (EVERYONE,)
GMS_ONLY: KnownTo = ()


def is_hidden(known_to: KnownTo) -> bool:
    return EVERYONE not in known_to


def is_known(known_to: KnownTo, user_id: int | None) -> bool:
    """Whether a player knows of it or, with no user, the whole table."""
    return EVERYONE in known_to or user_id in known_to


def reader_knows(reader: KnownTo, known_to: KnownTo) -> bool:
    """`reader` is the table, one player, or the GMs."""
    return not reader or is_known(known_to, reader[0])


def asker_knows(ctx: TableContext, known_to: KnownTo) -> bool:
    return ctx.is_gm or is_known(known_to, ctx.user_id)


def made_known(known_to: KnownTo, user_id: int) -> KnownTo:
    return known_to if is_known(known_to, user_id) else (*known_to, user_id)
