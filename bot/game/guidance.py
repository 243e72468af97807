"""What /help needs to know of its reader, so that its examples work for them."""

from msgspec import Struct

from bot.game.context import TableContext
from bot.game.roster import names
from bot.rules.ruleset import Ruleset
from bot.store import characters


class Reader(Struct, frozen=True):
    table_id: int
    is_gm: bool
    table_has_gm: bool
    ruleset: Ruleset
    is_the_tables: bool  # If not, it is one that the reader has a sheet for, or any.
    has_character: bool
    own_entry: str | None  # For a ruleset whose saves people name themselves.
    may_start_saves: bool


def reader(ctx: TableContext) -> Reader:
    character, rulesets = names.active(ctx), ctx.world.rulesets
    sheets = characters.sheets(ctx.db, character.id) if character else {}
    ruleset = ctx.ruleset or next(rulesets[name] for name in (*sheets, *rulesets) if name in rulesets)
    stats = sheets[ruleset.name].stats if ruleset.name in sheets and not ruleset.shorthand.kinds else {}
    return Reader(
        ctx.table.id,
        ctx.is_gm,
        ctx.table.has_any_gm,
        ruleset,
        ctx.ruleset is not None,
        character is not None,
        next((name for name in stats if not ruleset.sheet.known(name)), None),
        not (ruleset.hidden_die or ctx.table.state.gm_only),
    )
