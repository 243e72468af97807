"""What /help needs to know of its reader, so that its examples work for them."""

import re
from collections.abc import Iterator

from msgspec import Struct

from bot.errors import UserError
from bot.game.calls import shorthand
from bot.game.context import TableContext
from bot.game.roster import names
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, Ruleset
from bot.rules.sheets.layout import Stats
from bot.store import characters
from bot.store.records import Character
from bot.text import fold

_PARTY_SAMPLED = 12
_MONSTERS = ("Goblin", "Kobold", "Bandit", "Brute", "Lurker", "Example")


class Reader(Struct, frozen=True):
    table_id: int
    is_gm: bool
    table_has_gm: bool
    ruleset: Ruleset
    is_the_tables: bool  # If not, it is one that the reader's savers have a sheet for, or any.
    has_savers: bool  # A player's character, or a GM's party.
    usual_save: str  # Options for a save that works with the ruleset's example of a sheet.
    own_save: str | None  # Options for one that works with the savers' sheets as they are.
    new_monster: str  # A name that a GM's example can add without changing an NPC that exists.
    may_start_saves: bool


def reader(ctx: TableContext) -> Reader:
    active, rulesets = names.active(ctx), ctx.world.rulesets
    savers = characters.party(ctx.db, ctx.table.id)[:_PARTY_SAMPLED] if ctx.is_gm else [active] if active else []
    played = (name for each in savers for name in characters.sheets(ctx.db, each.id))
    ruleset = ctx.ruleset or next(rulesets[name] for name in (*played, *rulesets) if name in rulesets)
    usual = dict(re.findall(r"(\w+):(.+?)(?= \w+:|$)", ruleset.shorthand.example))
    own = next(_saves_that_fit(ctx, ruleset, savers, usual), None)
    return Reader(
        ctx.table.id,
        ctx.is_gm,
        ctx.table.has_any_gm,
        ruleset,
        ctx.ruleset is not None,
        bool(savers),
        _typed(ctx, ruleset, usual),
        _typed(ctx, ruleset, own) if own else None,
        _unused_name(ctx),
        not (ruleset.hidden_die or ctx.table.state.gm_only),
    )


def _saves_that_fit(
    ctx: TableContext, ruleset: Ruleset, savers: list[Character], usual: dict[str, str]
) -> Iterator[dict[str, str]]:
    """The short commands' options for each save that reads the sheets, and finds all that it needs on them."""
    sheets = [stats for each in savers if (stats := characters.sheet(ctx.db, each.id, ruleset.name).sheet.stats)]
    own_entries = (name for stats in sheets[:1] for name in stats if not ruleset.sheet.known(name) and "`" not in name)
    for what in (usual["what"], *(ruleset.shorthand.kinds or own_entries)) if sheets else ():
        for short in (usual | {"what": what}, {"what": what}):
            options = _own_options(ruleset, short)
            if all(_can_roll(ctx, ruleset, options, stats) for stats in sheets) and not _can_roll(
                ctx, ruleset, options, {}
            ):
                yield short


def _can_roll(ctx: TableContext, ruleset: Ruleset, options: Stats, stats: Stats) -> bool:
    try:
        save = ruleset.roll_type(SAVE, options)
        save.validate()
        save.prepare(Roller("", ruleset.name, ctx.house(ruleset), 0, ruleset.sheet.defaults | stats))
    except UserError:
        return False
    return True


def _own_options(ruleset: Ruleset, short: dict[str, str]) -> Stats:
    target: Stats = {ruleset.shorthand.target: int(short["target"])} if "target" in short else {}
    return shorthand.meaning(ruleset, short["what"]) | target


def _typed(ctx: TableContext, ruleset: Ruleset, short: dict[str, str]) -> str:
    """For the short commands if the table has a ruleset, and otherwise for that ruleset's own."""
    options = short if ctx.ruleset else _own_options(ruleset, short)
    return " ".join(f"{name}:{value}" for name, value in options.items())


def _unused_name(ctx: TableContext) -> str:
    unused = (name for name in _MONSTERS if not characters.named(ctx.db, ctx.table, fold(name), npcs=ctx.is_gm))
    return next(unused, _MONSTERS[-1])
