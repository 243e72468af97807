"""Saves and calls kept under a name. A GM's belong to the table; a player's are their own."""

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.history import lists as history
from bot.game.outbox import Receipt
from bot.game.rolls import saves
from bot.game.rolls.request import Request
from bot.game.rolls.resolver import Resolver
from bot.game.roster import picks as roster
from bot.store import presets
from bot.store import roll_sets as challenges
from bot.store.records import Preset, RollSet, Secrecy
from bot.text import fold

__all__ = ["Preset"]

MAX_PRESETS = 200


def add(ctx: TableContext, name: str, reference: str | None) -> Preset:
    challenge = _chosen(ctx, reference) if reference else next(history.started_by(ctx), None)
    if challenge is None:
        raise UserError("Make a save or a call first, and then keep it with /preset add.")
    shelf = presets.of(ctx.db, ctx.table, _owner(ctx))
    if any(fold(preset.name) == fold(name) for preset in shelf):
        raise UserError(f"There is already a preset called {name}. Choose another name, or remove that one.")
    if len(shelf) >= MAX_PRESETS:
        raise UserError(f"The limit is {MAX_PRESETS} presets. Remove one first.")
    # A ruling on a hidden save isn't the player's to know, so only a GM's preset takes the amendments.
    preset = Preset(
        name,
        challenge.ruleset,
        challenge.trial,
        challenge.amended_options if ctx.is_gm else challenge.options,
        challenge.secrecy,
        challenge.is_call,
        challenge.who,
        Resolver(ctx, challenge).lasting_amendment() if ctx.is_gm and challenge.target else None,
    )
    presets.save(ctx.db, ctx.table, _owner(ctx), preset)
    return preset


def use(ctx: TableContext, name: str, who: str | None) -> Receipt:
    _, preset = _find(ctx, name)
    ruleset = ctx.world.ruleset(preset.ruleset)
    request = Request(
        ruleset,
        ruleset.trial(preset.trial, preset.options),
        who or preset.who,
        _secrecy(ctx, preset),
        is_call=preset.is_call,
        amended_target=preset.amended_target,
        discreet=ctx.is_gm,
    )
    return saves.start(ctx, request)


def listed(ctx: TableContext) -> list[Preset]:
    return [preset for _, preset in _shelves(ctx)]


def remove(ctx: TableContext, name: str) -> Preset:
    owner_id, preset = _find(ctx, name)
    presets.delete(ctx.db, ctx.table, owner_id, preset.name)
    return preset


def _secrecy(ctx: TableContext, preset: Preset) -> Secrecy | None:
    """An open preset follows the defaults of where it is used, so that one used from DMs stays secret."""
    return None if preset.secrecy is Secrecy.OPEN or (ctx.in_dm and not preset.is_call) else preset.secrecy


def _owner(ctx: TableContext) -> int | None:
    return None if ctx.is_gm else ctx.user_id


def _shelves(ctx: TableContext) -> list[tuple[int | None, Preset]]:
    owners = dict.fromkeys((_owner(ctx), ctx.user_id))
    return [(owner, preset) for owner in owners for preset in presets.of(ctx.db, ctx.table, owner)]


def _find(ctx: TableContext, name: str) -> tuple[int | None, Preset]:
    shelves = _shelves(ctx)
    place = roster.best_match(roster.without_table(ctx, name), (preset.name for _, preset in shelves))
    if place is None:
        raise UserError(f"You have no preset called “{name}”. See /preset list.")
    return shelves[place]


def _chosen(ctx: TableContext, reference: str) -> RollSet:
    code = history.reference_in(reference).partition("-")[0]
    challenge = challenges.by_code(ctx.db, ctx.table.id, code)
    if not challenge or not (ctx.is_gm or (challenge.author_id == ctx.user_id and not challenge.by_gm)):
        raise history.unknown(code)
    return challenge
