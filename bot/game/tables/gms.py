"""Appointing and removing GMs, and the table that a GM's DMs mean."""

from bot.errors import UserError
from bot.game.context import Invoker, TableContext, tables_run_by
from bot.game.roster.picks import best_match
from bot.game.tables.settings import home_elsewhere
from bot.store import tables
from bot.store.database import Db
from bot.text import listing

MAX_GMS = 25
_CHOSEN = "In DMs, your commands now mean {}, unless a name points to another table."


def appoint(ctx: TableContext, gm_id: int, is_role: bool) -> int | None:
    """Gives the channel in which this must be announced, besides the reply."""
    ctx.require_authority("appoint a GM")
    table = ctx.table
    if gm_id == table.guild_id:
        raise UserError("If everyone were a GM, nothing would be secret. Choose a person or a smaller role.")
    if len({*table.gm_users, *table.gm_roles, gm_id}) > MAX_GMS:
        raise UserError(f"The limit is {MAX_GMS} GMs and GM roles at a table. Remove one first.")
    tables.add_gm(ctx.db, table.id, "role" if is_role else "user", gm_id, ctx.world.clock())
    if table.state.home_id is None and not ctx.in_dm:
        table.state.home_id = ctx.visitor.channel_id
        tables.save(ctx.db, table)
    return _announce_in(ctx)


def dismiss(ctx: TableContext, gm_id: int, is_role: bool) -> int | None:
    ctx.require_authority("remove a GM")
    if not tables.remove_gm(ctx.db, ctx.table.id, "role" if is_role else "user", gm_id):
        raise UserError("They aren't listed as a GM here. /gm list shows who is, by name or by role.")
    for holder in ctx.table.role_holders if is_role and len(ctx.table.gm_roles) == 1 else ():
        tables.remove_gm(ctx.db, ctx.table.id, "holder", holder)
    return _announce_in(ctx)


def choose(db: Db, visitor: Invoker, name: str | None) -> str:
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


def choose_this(ctx: TableContext) -> str:
    ctx.require_gm("run this table from DMs")
    tables.choose(ctx.db, ctx.user_id, ctx.table.id)
    return _CHOSEN.format(ctx.table.place)


def labels(db: Db, visitor: Invoker) -> dict[str, int]:
    labelled: dict[str, int] = {}
    for table in tables_run_by(db, visitor):
        label = table.place[:75]
        labelled[f"{label} ({table.id})" if label in labelled else label] = table.id
    return labelled


def _announce_in(ctx: TableContext) -> int | None:
    return ctx.public_channel() if ctx.in_dm else home_elsewhere(ctx)
