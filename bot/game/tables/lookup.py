"""Finds the table that an interaction is about."""

from msgspec.structs import replace

from bot.errors import ChoiceError, UserError
from bot.game.context import TABLE_MARK, Invoker, TableContext, World
from bot.store import characters, outbox, roll_sets, tables
from bot.store.database import Db
from bot.store.records import Destination, Kind, Table
from bot.text import fold

WHICH_TABLE = "table"
_UNNAMED = "Your server"  # Discord tells a server's name only to a bot that is in it.


def enter(db: Db, world: World, invoker: Invoker, *, writing: bool) -> TableContext:
    """The context for a unit of work. One that writes also stores what the interaction shows of the table."""
    table = _table_for(db, invoker)
    if invoker.guild_id is None and not (table and runs(invoker, table)):
        raise UserError("In DMs that is only for whoever is a table's GM now. Players use commands in their server.")
    if table is None:  # Every server has a table from the start; it is stored when first written to.
        table = Table(invoker.guild_id or 0, invoker.guild_id or 0, invoker.guild_name or _UNNAMED)
    is_gm = runs(invoker, table)
    in_gm_channel = is_gm and table.gm_channel_id is not None and table.gm_channel_id == invoker.parent_id
    ctx = TableContext(db, world, invoker, table, is_gm, writing, invoker.guild_id is None or in_gm_channel)
    if writing:
        _take_note(ctx)
    return ctx


def has_something_to_note(ctx: TableContext) -> bool:
    """Whether even a command that only reads must be followed by a write."""
    return (ctx.table.is_leaving and not ctx.in_dm) or (ctx.is_gm and ctx.user_id not in ctx.table.known_gms)


def servers_to_confirm(db: Db, user_id: int) -> set[int]:
    """A DM carries no roles, so Discord must be asked about each server where the user may be a GM."""
    return {table.guild_id for table in tables.possibly_run_by(db, user_id)}


def tables_run_by(db: Db, invoker: Invoker) -> list[Table]:
    return [table for table in tables.possibly_run_by(db, invoker.user_id) if runs(invoker, table)]


def runs(invoker: Invoker, table: Table) -> bool:
    membership = invoker.memberships.get(table.guild_id)
    return membership is not None and table.has_gm(invoker.user_id, membership)


def _take_note(ctx: TableContext) -> None:
    db, table, invoker = ctx.db, ctx.table, ctx.invoker
    if not table.seed or table.is_leaving or invoker.guild_name not in ("", table.guild_name):
        table.seed = table.seed or ctx.world.randomness.seed()
        table.guild_name = invoker.guild_name or table.guild_name
        tables.save(db, table)
    if ctx.is_gm and invoker.user_id not in table.gm_users and invoker.user_id not in table.role_holders:
        tables.add_gm(db, table.id, "holder", invoker.user_id, ctx.now)
        table.role_holders[invoker.user_id] = 0
        # Discord doesn't list a role's holders, so hidden results may have been waiting for the first to show.
        outbox.redirect(db, table.id, Destination(Kind.GM, 0), Destination(Kind.GM, invoker.user_id))
        ctx.wake.add(invoker.user_id)
    elif not ctx.is_gm and invoker.user_id in table.role_holders:  # They have lost the role.
        tables.remove_gm(db, table.id, "holder", invoker.user_id)
        del table.role_holders[invoker.user_id]


def _table_for(db: Db, invoker: Invoker) -> Table | None:
    if invoker.guild_id is None and (chosen := invoker.answers.choices.get(WHICH_TABLE)):
        invoker = replace(invoker, table_id=int(chosen))
    if invoker.table_id:
        table = tables.get(db, invoker.table_id)
        if table and not table.archived and invoker.guild_id in (None, table.guild_id):
            return table
        if invoker.table_id != invoker.guild_id:
            raise UserError("That table has been removed. /table create brings it back.")
        return None
    if invoker.guild_id is None:
        return _table_meant(db, invoker)
    covering, backstage_of = tables.around(db, invoker.parent_id, invoker.category_id, invoker.guild_id)
    return next((table for table in backstage_of if runs(invoker, table)), covering)


def _table_meant(db: Db, invoker: Invoker) -> Table | None:
    """In a DM: the table that the options name, or else the chosen one, or else ask."""
    candidates = tables_run_by(db, invoker)
    if len(candidates) > 1:
        candidates = _named(db, candidates, invoker.hints) or candidates
    if len(candidates) > 1:
        chosen = tables.chosen_by(db, invoker.user_id)
        candidates = [table for table in candidates if table.id == chosen] or candidates
    if len(candidates) > 1:
        choices = {str(table.id): table.place for table in candidates}
        raise ChoiceError(WHICH_TABLE, "Which table is that for? /gm table chooses one for good.", choices)
    return candidates[0] if candidates else None


def _named(db: Db, candidates: list[Table], hints: tuple[str, ...]) -> list[Table]:
    """The tables that suggestions were picked from or, failing that, that hold a save or character of that name."""
    keys = [fold(hint) for hint in hints]
    marked = [table for table in candidates if any(TABLE_MARK + fold(table.name) in key for key in keys)]
    if marked:  # One table's name may be the start of another's.
        return [table for table in marked if len(table.name) == max(len(each.name) for each in marked)]

    def holds(table: Table, key: str) -> bool:
        found = characters.named(db, table, key, npcs=True)
        if any(each.is_npc or table.id in characters.places(db, each.id) for each in found):
            return True
        return roll_sets.by_code(db, table.id, key.rpartition(" ")[2].partition("-")[0]) is not None

    names = [piece.strip() for key in keys for piece in key.split(",")[:5]]
    return [table for table in candidates if any(holds(table, name) for name in names)]
