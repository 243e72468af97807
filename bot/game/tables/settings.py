"""Tables, their settings and their house rules."""

import re

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import ChoiceError, UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.notices import Invitation, TableChanged, TableSummary, Text
from bot.game.outbox import Replies
from bot.game.secrecy import policy
from bot.game.tables.lookup import runs
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import Changes, Stats, changed, value_text
from bot.store import outbox as stored
from bot.store import tables
from bot.store.records import Secrecy, Table
from bot.text import fold

MAX_TABLES = 100
_ABOUT_THE_GM_CHANNEL = "Hidden results now go to the GMs' channel. Administrators can read any channel, that one too."


class Settings(Struct, frozen=True):
    """What to change. None leaves a setting as it is."""

    ruleset: str | None = None
    secrecy: Secrecy | None = None
    typed_dice: bool | None = None
    gm_only: bool | None = None
    home: tuple[int, int | None] | None = None  # A channel, and its category.
    gm_channel_id: int | None = None  # 0 goes back to DMs.
    house: Changes = {}  # The house values that rulesets offer as settings.


class Area(Struct, frozen=True):
    """A channel or a category."""

    id: int
    name: str
    channel_ids: frozenset[int]  # The channels and threads in it.


def summary(ctx: TableContext) -> TableSummary:
    table, state = ctx.table, ctx.table.state
    house = {
        stat.setting: str(ctx.house(ruleset)[stat.name])
        for ruleset in ctx.world.rulesets.values()
        for stat in ruleset.house.stats
        if stat.setting and (ctx.ruleset in (None, ruleset) or stat.name in state.house.get(ruleset.name, {}))
    }
    return TableSummary(
        table.id,
        table.guild_id,
        table.place,
        tuple(table.gm_users),
        tuple(table.gm_roles),
        ctx.ruleset.name if ctx.ruleset else None,
        state.secrecy.value,
        state.typed_dice,
        state.gm_only,
        state.home_id,
        table.gm_channel_id,
        house,
    )


def table_of_a_gm(ctx: TableContext, to: str) -> Table:
    """For a check that has to ask Discord before a unit of work can begin."""
    ctx.require_gm(to)
    return ctx.table


def ruleset_in_play(ctx: TableContext) -> Ruleset:
    """The table's own. If it has none the asker is asked, and the answer of someone with authority is kept."""
    rulesets = ctx.world.rulesets
    if ruleset := ctx.ruleset or (next(iter(rulesets.values())) if len(rulesets) == 1 else None):
        return ruleset
    choices = {name: name.capitalize() for name in rulesets}
    if not (ctx.has_authority and ctx.writing):
        return rulesets[ctx.ask("ruleset", "Which ruleset? A GM can choose for good, in /table settings.", choices)]
    question = ChoiceError("ruleset", "Which ruleset? It becomes this table's own.", choices)
    question.keep = _choose
    raise question


def _choose(ctx: TableContext, name: str) -> None:
    ctx.require_authority("choose the table's ruleset")
    ctx.table.state.ruleset = ctx.world.ruleset(name).name
    tables.save(ctx.db, ctx.table)


def open_for_players(ctx: TableContext, name: str) -> Replies:
    """Choose the table's ruleset, and invite players to join."""
    if ctx.has_authority and (played := ctx.table.state.ruleset) not in (None, name):
        ctx.ask("ruleset", f"This table plays {played}. Its sheets will be kept.", {"yes": f"Change to {name}"})
    _choose(ctx, name)
    return outbox.announce(ctx, Invitation(ctx.table.id, name))


def create(ctx: TableContext, place: Area, name: str | None) -> Replies:
    """Make a channel or category a table of its own, or bring back one that was removed."""
    db, invoker, guild_id = ctx.db, ctx.invoker, ctx.table.guild_id
    earlier = tables.get(db, place.id)
    if earlier and not earlier.archived:
        raise UserError("That is a table already.")
    if tables.with_gm_channel(db, invoker.parent_id or 0):
        raise UserError("This is a GMs' channel, so it can't be a table's home. Use this in another channel.")
    if place.id != invoker.parent_id and ctx.table.id == invoker.parent_id:
        raise UserError("This channel is a table of its own. Use this in another channel of the category.")
    if not invoker.manages_server and not runs(invoker, earlier or ctx.table):
        whose = "the table that was removed from here" if earlier else "what is there now"
        raise UserError(f"Only the GM of {whose}, or someone with Manage Server, can do that. Ask them.")
    if len(tables.in_guild(db, guild_id)) >= MAX_TABLES:
        raise UserError(f"The limit is {MAX_TABLES} tables on a server. Remove one first.")
    old, old_home = ctx.table, ctx.table.state.home_id
    if old_home and old_home in place.channel_ids:
        old.state.home_id, old.state.lent_home = None, (old_home, place.id)
        tables.save(db, old)
    table = earlier or Table(place.id, guild_id, old.guild_name, place.name, seed=ctx.world.randomness.seed())
    table.own_name, table.archived = name or table.own_name, False
    table.state.home_id = table.state.home_id or invoker.channel_id
    tables.save(db, table)
    _tell_gms(ctx, f"{invoker.name} has made {table.name} a table of its own, with its own GMs.")
    if not earlier and not invoker.manages_server:
        tables.add_gm(db, table.id, "user", ctx.user_id, ctx.now)
    ctx.table = tables.get(db, place.id) or table
    remark = f"{old.name} has no home channel now. Set one in its /table settings." * (old.state.home_id != old_home)
    if place.id == invoker.parent_id != invoker.channel_id:
        remark = f"It takes in all of #{place.name}, since a thread follows its channel. {remark}".strip()
    notice = TableChanged("This table is back" if earlier else "A new table", summary(ctx), remark)
    return outbox.announce(ctx, notice, also_in=[old_home])


def remove(ctx: TableContext) -> Replies:
    """Everything in it is kept, and comes back with `create`."""
    ctx.require_authority("remove a table")
    table = ctx.table
    if table.id == table.guild_id:
        raise UserError("This is the server's main table, which can't be removed.")
    if not policy.hides_nothing(table.state.secrecy):
        ctx.require_gm("remove a table whose saves are hidden")  # Another's settings might post their next one.
    table.archived = True
    tables.save(ctx.db, table)
    for other in tables.in_guild(ctx.db, table.guild_id):
        if (lent := other.state.lent_home) and lent[1] == table.id:
            other.state.home_id, other.state.lent_home = other.state.home_id or lent[0], None
            tables.save(ctx.db, other)
    unsafe = " Saves made in its GMs' channel are no longer secret." if table.gm_channel_id else ""
    notice = Text(
        f"{table.name} is no longer a table, so saves there follow another's settings, its secrecy too.{unsafe} "
        "/table create in the same place brings it back, whole."
    )
    _tell_gms(ctx, notice.text)
    return outbox.announce(ctx, notice, also_in=[table.state.home_id])


def configure(ctx: TableContext, wanted: Settings) -> Replies:
    """A change is announced at home too, so that none is made where the players can't read it."""
    ctx.require_authority("change a table's settings")
    table, old_home = ctx.table, ctx.table.state.home_id
    if wanted.home and (tables.covering(ctx.db, *wanted.home, table.guild_id) or table).id != table.id:
        raise UserError("That channel belongs to another table. Choose one of this table's.")
    if wanted.secrecy and policy.stricter(table.state.secrecy, wanted.secrecy) != wanted.secrecy:
        ctx.require_gm("make saves less secret")  # Or the GM's next one might be posted before they had heard.
    given = {
        "ruleset": wanted.ruleset and ctx.world.ruleset(wanted.ruleset).name,
        "secrecy": wanted.secrecy,
        "typed_dice": wanted.typed_dice,
        "gm_only": wanted.gm_only,
        "home_id": wanted.home and wanted.home[0],
    }
    table.state = replace(table.state, **{name: value for name, value in given.items() if value is not None})
    if wanted.gm_channel_id is not None:
        _set_gm_channel(ctx, wanted.gm_channel_id or None)
    tables.save(ctx.db, table)
    if wanted.home and old_home:
        stored.redirect(ctx.db, table.id, outbox.channel(old_home), outbox.channel(wanted.home[0]))
        ctx.wake.add(wanted.home[0])
    if table.state.home_id and tables.with_gm_channel(ctx.db, table.state.home_id):
        raise UserError(
            "One channel can't be both the GMs' channel and a home channel, where players' cards go. "
            "Choose another, or give “home” too."
        )
    for ruleset in ctx.world.rulesets.values():
        if own := {stat.name: wanted.house[stat.name] for stat in ruleset.house.stats if stat.name in wanted.house}:
            _set_house(ctx, ruleset, own, reset=False)
    notice = TableChanged("Settings changed", summary(ctx), _ABOUT_THE_GM_CHANNEL if wanted.gm_channel_id else "")
    if not ctx.is_gm:  # A manager may first have moved the home to where nobody else reads.
        outbox.tell_gms(ctx, notice)
    return outbox.announce(ctx, notice, also_in=[old_home])


def house_to_edit(ctx: TableContext, ruleset: Ruleset) -> Stats:
    ctx.require_authority("change house rules")
    return ctx.house(ruleset)


def read_house(ruleset: Ruleset, text: str) -> Changes:
    changes = ruleset.house.read(text)
    if text and not changes:
        raise UserError(f"Give a name and a value, as in: {ruleset.house.example}")
    # On a sheet it takes an entry away, but here it could as well mean no damage, or 0.
    if None in changes.values() and re.search(r"\bnone\b", fold(text)):
        raise UserError("“none” could mean two things. Give a value, such as negates or 0, or else “default”.")
    return changes


def change_house(ctx: TableContext, ruleset: Ruleset, changes: Changes, *, reset: bool = False) -> Replies:
    own = _set_house(ctx, ruleset, changes, reset=reset)
    listed = "; ".join(f"{name}: {value_text(value)}" for name, value in own.items()) or "the defaults"
    notice = Text(f"House rules for {ruleset.name} are now {listed}. Earlier saves stand.")
    if not ctx.is_gm:
        _tell_gms(ctx, notice.text)
    return outbox.announce(ctx, notice, also_in=[ctx.table.state.home_id])


def _tell_gms(ctx: TableContext, news: str) -> None:
    """A GM whose DMs are closed hears of a notice of this kind at their next command."""
    outbox.tell_gms(ctx, TableChanged("Your table has changed", summary(ctx), news))


def _set_house(ctx: TableContext, ruleset: Ruleset, changes: Changes, *, reset: bool) -> Stats:
    """Gives the values that now differ from the defaults. A reset keeps those that are also settings."""
    current, defaults = house_to_edit(ctx, ruleset), ruleset.house.defaults
    kept = {stat.name: current[stat.name] for stat in ruleset.house.stats if stat.setting or not reset}
    house = defaults | changed(kept, changes)
    ruleset.check_house(house)
    own = {name: value for name, value in house.items() if value != defaults[name]}
    ctx.table.state.house = ctx.table.state.house | {ruleset.name: own}
    tables.save(ctx.db, ctx.table)
    return own


def _set_gm_channel(ctx: TableContext, channel_id: int | None) -> None:
    ctx.require_gm("choose the GMs' channel")
    for other in tables.in_guild(ctx.db, ctx.table.guild_id) if channel_id else ():
        if other.id != ctx.table.id and channel_id in (other.id, other.gm_channel_id, other.state.home_id):
            raise UserError("Another table uses that channel. Choose one that only this table's GMs can see.")
    ctx.table.gm_channel_id = channel_id
