"""Who is asking, and at which table."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from msgspec import Struct

from bot.dice.sources import Randomness
from bot.errors import UserError, WhichTableError
from bot.rules.effects import Effect
from bot.rules.plain import PLAIN
from bot.rules.ruleset import Ruleset
from bot.rules.sheet import Stats
from bot.store import characters, posts, tables
from bot.store import roll_sets as challenges
from bot.store.database import Db
from bot.store.records import Membership, Table
from bot.text import fold, listing

TABLE_MARK = " · "
"""Joins a name to its table in a GM's DMs: `Mira · Tuesday game`."""

_MOST_SERVERS_PROBED = 10


@dataclass
class World:
    """What every table shares."""

    randomness: Randomness
    rulesets: dict[str, Ruleset] = field(default_factory=dict)
    clock: Callable[[], float] = time.time

    def ruleset(self, name: str) -> Ruleset:
        if found := PLAIN if name == PLAIN.name else self.rulesets.get(fold(name)):
            return found
        raise UserError(f"There is no ruleset called “{name}”. Choose {listing(list(self.rulesets), 'or')}.")


class Invoker(Struct):
    """What Discord says about the person behind an interaction."""

    user_id: int
    name: str
    interaction_id: int = 0
    guild_id: int | None = None
    guild_name: str = ""
    channel_id: int | None = None
    parent_id: int | None = None  # The channel itself, unless it is a thread or a forum post.
    category_id: int | None = None
    memberships: Mapping[int, Membership] = {}  # By server. In a DM: those that they are confirmed to be in.
    manages_server: bool = False
    can_post: bool = True  # Whether the bot can send a plain message here.
    table_id: int | None = None  # Set when a button names its table.
    hints: tuple[str, ...] = ()  # Options that may tell which table a DM means.


@dataclass(slots=True)
class TableContext:
    db: Db
    world: World
    visitor: Invoker
    table: Table
    is_gm: bool

    @property
    def user_id(self) -> int:
        return self.visitor.user_id

    @property
    def in_dm(self) -> bool:
        return self.visitor.guild_id is None

    def house(self, ruleset: Ruleset) -> Stats:
        return ruleset.house.defaults | self.table.state.house.get(ruleset.name, {})

    def knows_of(self, effect: Effect) -> bool:
        return self.is_gm or effect.is_known_to(self.user_id)

    def require_gm(self, to: str) -> None:
        if not self.is_gm:
            has_gm = self.table.gm_users or self.table.gm_roles
            hint = "Ask yours; /gm list shows who that is." if has_gm else "Appoint one with /gm add."
            raise UserError(f"Only a GM can {to}. {hint}")

    def require_authority(self, to: str) -> None:
        if not self.is_gm and not self.visitor.manages_server:
            raise UserError(f"Only a GM or someone with Manage Server can {to}. Ask one of them.")

    def public_channel(self) -> int:
        """Where a plain message to the table goes. It is checked before anything is rolled."""
        channel_id = self.table.state.home_id if self.in_dm else self.visitor.channel_id
        if channel_id is None:
            raise UserError("This table has no home channel. Set one in the server, with /table settings.")
        if not self.visitor.can_post:
            raise UserError(
                "I can't post here, so nothing was done. Give me View Channel, Send Messages "
                "(in threads too) and Embed Links, then try again."
            )
        return channel_id

    def has_news(self) -> bool:
        """Whether a message has failed that this GM hasn't been told about."""
        return self.is_gm and posts.has_failures(self.db, self.user_id, self.table.id)


def enter(db: Db, world: World, visitor: Invoker, *, writing: bool) -> TableContext:
    table = _table_for(db, visitor)
    if visitor.guild_id is None and not (table and runs(visitor, table)):
        raise UserError("In DMs that is for a table's GM. Use it in your server instead.")
    if table is None:  # Every server has a table from the start; it is stored when first written to.
        table = Table(visitor.guild_id or 0, visitor.guild_id or 0, visitor.guild_name)
    is_gm = runs(visitor, table)
    if writing:
        if not table.seed or visitor.guild_name not in ("", table.guild_name):
            table.seed = table.seed or world.randomness.seed()
            table.guild_name = visitor.guild_name or table.guild_name
            tables.save(db, table)
        if is_gm and visitor.user_id not in (*table.gm_users, *table.role_holders):
            tables.add_gm(db, table.id, "holder", visitor.user_id, world.clock())
            table.role_holders[visitor.user_id] = 0
    return TableContext(db, world, visitor, table, is_gm)


def servers_to_confirm(db: Db, user_id: int) -> set[int]:
    """A DM carries no roles, so Discord must be asked about each server where the user may be a GM."""
    return {table.guild_id for table in _candidates(db, user_id)}


def tables_run_by(db: Db, visitor: Invoker) -> list[Table]:
    return [table for table in _candidates(db, visitor.user_id) if runs(visitor, table)]


def _candidates(db: Db, user_id: int) -> list[Table]:
    return tables.possibly_run_by(db, user_id) or tables.run_by_roles(db, _MOST_SERVERS_PROBED)


def runs(visitor: Invoker, table: Table) -> bool:
    membership = visitor.memberships.get(table.guild_id)
    return membership is not None and table.has_gm(visitor.user_id, membership)


def _table_for(db: Db, visitor: Invoker) -> Table | None:
    if visitor.table_id and visitor.table_id != visitor.guild_id:
        table = tables.get(db, visitor.table_id)
        if not table or table.archived or visitor.guild_id not in (None, table.guild_id):
            raise UserError("That table has been removed. /table create brings it back.")
        return table
    if visitor.guild_id is None:
        return _table_meant(db, visitor)
    if visitor.table_id:
        return tables.get(db, visitor.table_id)
    return tables.covering(db, visitor.parent_id, visitor.category_id, visitor.guild_id)


def _table_meant(db: Db, visitor: Invoker) -> Table | None:
    """Narrow a GM's tables down by each clue in turn, from the most explicit."""
    remaining = tables_run_by(db, visitor)
    keys = [fold(hint) for hint in visitor.hints]
    pieces = [piece.strip() for key in keys for piece in (key, *key.split(","))]
    names = [piece.split(TABLE_MARK)[0] for piece in pieces]

    def in_play(table: Table) -> bool:
        known = [*characters.party(db, table.id), *characters.npcs_of(db, table)]
        return any(f"{name} ".startswith(f"{fold(character.name)} ") for name in names for character in known)

    clues: list[Callable[[Table], object]] = [
        lambda table: any(piece.endswith(TABLE_MARK + fold(table.name)) for piece in pieces),
        lambda table: any(challenges.by_code(db, table.id, name.split("-")[0]) for name in names),
        in_play,
        lambda table: any(characters.named(db, table, name, npcs=True) for name in names),
        lambda table: table.id == tables.chosen_by(db, visitor.user_id),
    ]
    for clue in clues:
        if len(remaining) > 1:
            remaining = [table for table in remaining if clue(table)] or remaining
    if len(remaining) > 1:
        raise WhichTableError({table.id: table.place for table in remaining})
    return remaining[0] if remaining else None
