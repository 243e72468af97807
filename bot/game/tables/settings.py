"""Tables, their settings and their house rules."""

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext, runs
from bot.rules.ruleset import Ruleset
from bot.rules.sheet import Changes, Stats, changed
from bot.store import tables
from bot.store.records import Secrecy, Table, TableState

MAX_TABLES = 100


class Summary(Struct, frozen=True):
    """What anyone at a table may know about it."""

    guild_id: int
    place: str
    state: TableState
    gm_users: tuple[int, ...]
    gm_roles: tuple[int, ...]
    house_settings: dict[str, str]

    @property
    def has_gm(self) -> bool:
        return bool(self.gm_users or self.gm_roles)


def summary(ctx: TableContext) -> Summary:
    table = ctx.table
    settings = {
        stat.setting: str(ctx.house(ruleset)[stat.name])
        for ruleset in ctx.world.rulesets.values()
        for stat in ruleset.house.stats
        if stat.setting
    }
    return Summary(table.guild_id, table.place, table.state, tuple(table.gm_users), tuple(table.gm_roles), settings)


def home_elsewhere(ctx: TableContext) -> int | None:
    """A change is announced in the home channel too, so that none is made where the players can't read it."""
    home_id = ctx.table.state.home_id
    return None if home_id == ctx.visitor.channel_id else home_id


def create(ctx: TableContext, place_id: int, name: str) -> tuple[Summary, bool, int | None]:
    """Make a channel or category a table of its own. Also gives whether a removed table came back instead, and
    the home of the table that it was taken from."""
    db, visitor, old = ctx.db, ctx.visitor, ctx.table
    earlier = tables.get(db, place_id)
    if earlier and not earlier.archived:
        raise UserError("That is a table already.")
    covering = earlier or tables.covering(db, None, visitor.category_id, old.guild_id)
    if not visitor.manages_server and not (covering and runs(visitor, covering)):
        raise UserError("Only the GM of what is there now, or someone with Manage Server, can do that. Ask them.")
    if len(tables.in_guild(db, old.guild_id)) >= MAX_TABLES:
        raise UserError(f"The limit is {MAX_TABLES} tables on a server. Remove one first.")
    announce_in = home_elsewhere(ctx)
    if old.state.home_id == place_id:
        old.state.home_id = None
        tables.save(db, old)
    table = earlier or Table(place_id, old.guild_id, old.guild_name, seed=ctx.world.randomness.seed())
    table.own_name, table.archived, table.state.home_id = name, False, table.state.home_id or visitor.channel_id
    tables.save(db, table)
    if not earlier and not visitor.manages_server:
        tables.add_gm(db, table.id, "user", ctx.user_id, ctx.world.clock())
    ctx.table = tables.get(db, place_id) or table
    return summary(ctx), earlier is not None, announce_in


def remove(ctx: TableContext) -> tuple[str, int | None]:
    """Everything in it is kept, and comes back with `create`."""
    ctx.require_authority("remove a table")
    if ctx.table.id == ctx.table.guild_id:
        raise UserError("This is the server's main table, which can't be removed.")
    ctx.table.archived = True
    tables.save(ctx.db, ctx.table)
    return ctx.table.name, home_elsewhere(ctx)


def configure(
    ctx: TableContext,
    secrecy: Secrecy | None,
    typed_dice: bool | None,
    gm_only: bool | None,
    home: tuple[int, int | None] | None,
    house: Changes,
) -> tuple[Summary, int | None]:
    """`home` is a channel and its category. `house` holds the house values that rulesets offer as settings."""
    ctx.require_authority("change a table's settings")
    table, announce_in = ctx.table, home_elsewhere(ctx)
    if home and (tables.covering(ctx.db, *home, table.guild_id) or table).id != table.id:
        raise UserError("That channel belongs to another table. Choose one of this table's.")
    given = {"secrecy": secrecy, "typed_dice": typed_dice, "gm_only": gm_only, "home_id": home and home[0]}
    table.state = replace(table.state, **{name: value for name, value in given.items() if value is not None})
    tables.save(ctx.db, table)
    for ruleset in ctx.world.rulesets.values():
        if own := {stat.name: house[stat.name] for stat in ruleset.house.stats if stat.setting and stat.name in house}:
            set_house(ctx, ruleset, own)
    return summary(ctx), announce_in


def house_to_edit(ctx: TableContext, ruleset: Ruleset) -> Stats:
    ctx.require_authority("change house rules")
    return ctx.house(ruleset)


def set_house(ctx: TableContext, ruleset: Ruleset, changes: Changes, reset: bool = False) -> Stats:
    """Gives the values that now differ from the defaults."""
    current, defaults = house_to_edit(ctx, ruleset), ruleset.house.defaults
    house = defaults | changed({} if reset else current, changes)
    ruleset.check_house(house)
    own = {name: value for name, value in house.items() if value != defaults[name]}
    ctx.table.state.house = ctx.table.state.house | {ruleset.name: own}
    tables.save(ctx.db, ctx.table)
    return own
