"""Tables, their settings, house rules and GMs."""

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.roster import best_match
from bot.game.session import Session, Visitor, tables_run_by
from bot.rules.ruleset import Ruleset
from bot.rules.sheet import Changes, Stats, changed
from bot.store import tables
from bot.store.database import Db
from bot.store.records import Secrecy, Table, TableState
from bot.text import listing

MAX_TABLES = 100
MAX_GMS = 25
_CHOSEN = "In DMs, your commands now mean {}, unless a name points to another table."


class Summary(Struct, frozen=True):
    """What anyone at a table may know about it."""

    place: str
    state: TableState
    gm_users: tuple[int, ...]
    gm_roles: tuple[int, ...]
    house_settings: dict[str, str]

    @property
    def has_gm(self) -> bool:
        return bool(self.gm_users or self.gm_roles)


def summary(session: Session) -> Summary:
    table = session.table
    settings = {
        stat.setting: str(session.house(ruleset)[stat.name])
        for ruleset in session.world.rulesets.values()
        for stat in ruleset.house.stats
        if stat.setting
    }
    return Summary(table.place, table.state, table.gm_users, table.gm_roles, settings)


def create(session: Session, place_id: int, name: str, home_id: int | None) -> tuple[Summary, bool]:
    """Make a channel or category a table of its own. Says whether a removed table came back instead."""
    session.require_authority("create a table")
    db, guild_id = session.db, session.table.guild_id
    earlier = tables.get(db, place_id)
    if earlier and not earlier.archived:
        raise UserError("That is a table already.")
    if len(tables.in_guild(db, guild_id)) >= MAX_TABLES:
        raise UserError(f"The limit is {MAX_TABLES} tables on a server. Remove one first.")
    if not session.visitor.manages_server:
        # Otherwise one campaign's GM could carve a table out of another's, or take over a removed one.
        covering = tables.covering(db, None, session.visitor.category_id, guild_id)
        here = place_id in (session.visitor.parent_id, session.visitor.category_id)
        roles = session.visitor.roles[guild_id]
        if not here or not all(t.has_gm(session.user_id, roles) for t in (earlier, covering) if t):
            raise UserError("You aren't the GM of what is there now. Ask someone with Manage Server.")
    table = earlier or Table(place_id, guild_id, session.table.guild_name, seed=session.world.randomness.seed())
    table.own_name, table.archived, table.state.home_id = name, False, table.state.home_id or home_id
    tables.save(db, table)
    if not earlier and not session.visitor.manages_server:
        tables.add_gm(db, table.id, "user", session.user_id)
    session.table = tables.get(db, place_id) or table
    return summary(session), earlier is not None


def remove(session: Session) -> str:
    """Everything in it is kept, and comes back with `create`."""
    session.require_authority("remove a table")
    if session.table.id == session.table.guild_id:
        raise UserError("This is the server's main table, which can't be removed.")
    session.table.archived = True
    tables.save(session.db, session.table)
    return session.table.name


def configure(
    session: Session,
    secrecy: Secrecy | None,
    typed_dice: bool | None,
    gm_only: bool | None,
    home_id: int | None,
    house: dict[Ruleset, Changes],
) -> Summary:
    session.require_authority("change a table's settings")
    given = {"secrecy": secrecy, "typed_dice": typed_dice, "gm_only": gm_only, "home_id": home_id}
    table = session.table
    table.state = replace(table.state, **{name: value for name, value in given.items() if value is not None})
    tables.save(session.db, table)
    for ruleset, changes in house.items():
        if changes:
            set_house(session, ruleset, changes)
    return summary(session)


def house_to_edit(session: Session, ruleset: Ruleset) -> Stats:
    session.require_authority("change house rules")
    return session.house(ruleset)


def set_house(session: Session, ruleset: Ruleset, changes: Changes, reset: bool = False) -> Stats:
    """Gives the values that now differ from the defaults."""
    current, defaults = house_to_edit(session, ruleset), ruleset.house.defaults
    house = defaults | changed({} if reset else current, changes)
    ruleset.check_house(house)
    own = {name: value for name, value in house.items() if value != defaults[name]}
    session.table.state.house = session.table.state.house | {ruleset.name: own}
    tables.save(session.db, session.table)
    return own


def appoint(session: Session, gm_id: int, is_role: bool) -> list[int]:
    """Gives the channels in which this must be announced, besides the reply."""
    session.require_authority("appoint a GM")
    table = session.table
    if gm_id == table.guild_id:
        raise UserError("If everyone were a GM, nothing would be secret. Choose a person or a smaller role.")
    if len(table.gm_users) + len(table.gm_roles) >= MAX_GMS:
        raise UserError(f"The limit is {MAX_GMS} GMs and GM roles at a table. Remove one first.")
    if not tables.add_gm(session.db, table.id, "role" if is_role else "user", gm_id):
        raise UserError("They are a GM here already.")
    if table.state.home_id is None:
        table.state.home_id = session.visitor.channel_id if not session.in_dm else None
        tables.save(session.db, table)
    return _also_announce_in(session)


def dismiss(session: Session, gm_id: int, is_role: bool) -> list[int]:
    session.require_authority("remove a GM")
    if not tables.remove_gm(session.db, session.table.id, "role" if is_role else "user", gm_id):
        raise UserError("They aren't listed as a GM here. /gm list shows who is, by name or by role.")
    return _also_announce_in(session)


def choose(db: Db, visitor: Visitor, name: str | None) -> str:
    """Pick the table that a GM's DMs mean by default or, with no name, say which it is."""
    labelled = labels(db, visitor)
    if not labelled:
        raise UserError("You aren't a GM of any table that I know of. Use a command in its server first.")
    if name is not None:
        place = best_match(name, labelled)
        if place is None:
            raise UserError(f"You run no table called “{name}”. Pick one from the suggestions.")
        tables.choose(db, visitor.user_id, list(labelled.values())[place])
    chosen = tables.chosen_by(db, visitor.user_id)
    label = next((label for label, table_id in labelled.items() if table_id == chosen), None)
    return _CHOSEN.format(label) if label else f"Choose one in “name”: {listing(list(labelled), 'or')}."


def choose_this(session: Session) -> str:
    session.require_gm("run this table from DMs")
    tables.choose(session.db, session.user_id, session.table.id)
    return _CHOSEN.format(session.table.place)


def labels(db: Db, visitor: Visitor) -> dict[str, int]:
    labelled: dict[str, int] = {}
    for table in tables_run_by(db, visitor):
        label = table.place[:75]
        labelled[f"{label} ({table.id})" if label in labelled else label] = table.id
    return labelled


def _also_announce_in(session: Session) -> list[int]:
    """The home channel too, so that nobody is appointed from a channel that the players can't read."""
    home_id = session.public_channel() if session.in_dm else session.table.state.home_id
    return [home_id] if home_id and home_id != session.visitor.channel_id else []
