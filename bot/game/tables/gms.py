"""Appointing and removing GMs, and the table that a GM's DMs mean."""

from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.context import Invoker, TableContext
from bot.game.notices import GmChanged, Invitation
from bot.game.outbox import Replies
from bot.game.roster.names import best_match
from bot.game.tables.lookup import tables_run_by
from bot.store import tables
from bot.store.database import Db
from bot.text import listing

MAX_GMS = 25
_CHOSEN = "In DMs, your commands now mean {}, unless a name points to another table."


def appoint(ctx: TableContext, gm_id: int, is_role: bool) -> Replies:
    """If the table has no ruleset yet, the announcement offers them."""
    ctx.require_authority("appoint a GM")
    table = ctx.table
    if gm_id == table.guild_id:
        raise UserError("If everyone were a GM, nothing would be secret. Choose a person or a smaller role.")
    if len({*table.gm_users, *table.gm_roles, gm_id}) > MAX_GMS:
        raise UserError(f"The limit is {MAX_GMS} GMs and GM roles at a table. Remove one first.")
    is_first = not table.has_any_gm
    tables.add_gm(ctx.db, table.id, "role" if is_role else "user", gm_id, ctx.now)
    membership = ctx.invoker.memberships.get(table.guild_id)
    if is_role and membership and gm_id in membership.roles:
        tables.add_gm(ctx.db, table.id, "holder", ctx.user_id, ctx.now)
    if (
        table.state.home_id is None
        and not ctx.backstage
        and not tables.with_gm_channel(ctx.db, ctx.invoker.parent_id or 0)
    ):
        table.state.home_id = ctx.invoker.channel_id
        tables.save(ctx.db, table)
    offers = tuple(ctx.world.rulesets) if is_first and not ctx.ruleset else ()
    replies = _announce(ctx, GmChanged(table.id, gm_id, is_role, True, offers=offers))
    return replies + (outbox.announce(ctx, Invitation(table.id, ctx.ruleset.name)) if is_first and ctx.ruleset else [])


def dismiss(ctx: TableContext, gm_id: int, is_role: bool, roles_held: frozenset[int] = frozenset()) -> Replies:
    ctx.require_authority("remove a GM")
    table = ctx.table
    if not tables.remove_gm(ctx.db, table.id, "role" if is_role else "user", gm_id):
        raise UserError("They aren't listed as a GM here. /gm list shows who is, by name or by role.")
    kept_role = min(roles_held.intersection(table.gm_roles), default=None)
    if kept_role:
        tables.add_gm(ctx.db, table.id, "holder", gm_id, ctx.now)
    return _announce(ctx, GmChanged(table.id, gm_id, is_role, False, kept_role))


def choose(db: Db, invoker: Invoker, name: str | None) -> str:
    """Pick the table that a GM's DMs mean by default or, with no name, say which it is."""
    labelled = labels(db, invoker)
    if not labelled:
        raise UserError("You aren't a GM of any table that I know of. Use a command in its server first.")
    if name is not None:
        place = best_match(name, labelled)
        if place is None:
            raise UserError(f"You run no table called “{name}”. Pick one from the suggestions.")
        tables.choose(db, invoker.user_id, list(labelled.values())[place])
    chosen = tables.chosen_by(db, invoker.user_id)
    label = next((label for label, table_id in labelled.items() if table_id == chosen), None)
    return _CHOSEN.format(label) if label else f"Choose one in “name”: {listing(list(labelled), 'or')}."


def choose_this(ctx: TableContext) -> str:
    ctx.require_gm("run this table from DMs")
    tables.choose(ctx.db, ctx.user_id, ctx.table.id)
    return _CHOSEN.format(ctx.table.place)


def labels(db: Db, invoker: Invoker) -> dict[str, int]:
    labelled: dict[str, int] = {}
    for table in tables_run_by(db, invoker):
        label = table.place[:75]
        labelled[f"{label} ({table.id})" if label in labelled else label] = table.id
    return labelled


def _announce(ctx: TableContext, notice: GmChanged) -> Replies:
    """Every sitting GM is told by DM, even one who has just been removed: a manager may have moved the home."""
    for gm_id in ctx.table.known_gms:
        outbox.tell_player(ctx, gm_id, notice if ctx.is_gm else replace(notice, author_id=ctx.user_id))
    return outbox.announce(ctx, notice, also_in=[ctx.table.state.home_id])
