"""Saves and calls kept under a name. A GM's belong to the table; a player's are their own."""

from bot.errors import UserError
from bot.game import history, roster, saves
from bot.game.publishing import Receipt
from bot.game.request import Request
from bot.game.resolver import Resolver
from bot.game.session import Session
from bot.store import challenges, presets
from bot.store.records import Challenge, Preset, Secrecy
from bot.text import fold

__all__ = ["Preset"]

MAX_PRESETS = 200


def add(session: Session, name: str, reference: str | None) -> Preset:
    challenge = _chosen(session, reference) if reference else next(history.started_by(session), None)
    if challenge is None:
        raise UserError("Make a save or a call first, and then keep it with /preset add.")
    shelf = presets.of(session.db, session.table, _owner(session))
    if any(fold(preset.name) == fold(name) for preset in shelf):
        raise UserError(f"There is already a preset called {name}. Choose another name, or remove that one.")
    if len(shelf) >= MAX_PRESETS:
        raise UserError(f"The limit is {MAX_PRESETS} presets. Remove one first.")
    # A ruling on a hidden save isn't the player's to know, so only a GM's preset takes the amendments.
    preset = Preset(
        name,
        challenge.ruleset,
        challenge.trial,
        challenge.amended_options if session.is_gm else challenge.options,
        challenge.secrecy,
        challenge.is_call,
        challenge.who,
        Resolver(session, challenge).lasting_amendment() if session.is_gm and challenge.target else None,
    )
    presets.save(session.db, session.table, _owner(session), preset)
    return preset


def use(session: Session, name: str, who: str | None) -> Receipt:
    _, preset = _find(session, name)
    ruleset = session.world.ruleset(preset.ruleset)
    request = Request(
        ruleset,
        ruleset.trial(preset.trial, preset.options),
        who or preset.who,
        _secrecy(session, preset),
        is_call=preset.is_call,
        amended_target=preset.amended_target,
        discreet=session.is_gm,
    )
    return saves.start(session, request)


def listed(session: Session) -> list[Preset]:
    return [preset for _, preset in _shelves(session)]


def remove(session: Session, name: str) -> Preset:
    owner_id, preset = _find(session, name)
    presets.delete(session.db, session.table, owner_id, preset.name)
    return preset


def _secrecy(session: Session, preset: Preset) -> Secrecy | None:
    """An open preset follows the defaults of where it is used, so that one used from DMs stays secret."""
    return None if preset.secrecy is Secrecy.OPEN or (session.in_dm and not preset.is_call) else preset.secrecy


def _owner(session: Session) -> int | None:
    return None if session.is_gm else session.user_id


def _shelves(session: Session) -> list[tuple[int | None, Preset]]:
    owners = dict.fromkeys((_owner(session), session.user_id))
    return [(owner, preset) for owner in owners for preset in presets.of(session.db, session.table, owner)]


def _find(session: Session, name: str) -> tuple[int | None, Preset]:
    shelves = _shelves(session)
    place = roster.best_match(roster.without_table(session, name), (preset.name for _, preset in shelves))
    if place is None:
        raise UserError(f"You have no preset called “{name}”. See /preset list.")
    return shelves[place]


def _chosen(session: Session, reference: str) -> Challenge:
    code = history.reference_in(reference).partition("-")[0]
    challenge = challenges.by_code(session.db, session.table.id, code)
    if not challenge or not (session.is_gm or (challenge.author_id == session.user_id and not challenge.by_gm)):
        raise history.unknown(code)
    return challenge
