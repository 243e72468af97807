"""Making, choosing, renaming and deleting characters and NPCs."""

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.roster import picks as roster
from bot.store import characters, effects
from bot.store.records import Character
from bot.text import fold, tidy

__all__ = ["Character"]

MAX_NAME = 50
MAX_CHARACTERS = 200
MAX_NPCS = 500
MAX_GROUP = 100
_DELETED_KEPT_FACTOR = 5
NONE = "none"


class Entry(Struct, frozen=True):
    character: Character
    active: bool
    rulesets: list[str]


def create(ctx: TableContext, name: str, owner_id: int | None = None) -> Character:
    if owner_id not in (None, ctx.user_id):
        ctx.require_gm("make a character for someone else")
    character = add(ctx, name, owner_id or ctx.user_id)
    characters.set_active(ctx.db, ctx.table.id, owner_id or ctx.user_id, character.id)
    return character


def add(ctx: TableContext, name: str, owner_id: int | None, count: int = 1) -> Character:
    character = Character(ctx.world.randomness.identifier(), checked_name(name), owner_id, count)
    _admit(ctx, character)
    return character


def add_npc(ctx: TableContext, name: str, count: int | None) -> tuple[Character, bool]:
    """Also changes the size of a group that exists. Says whether the NPC is new."""
    ctx.require_gm("add NPCs")
    found = characters.named(ctx.db, ctx.table, fold(name), npcs=True)
    npc = next((character for character in found if character.is_npc), None)
    if npc is None or count is None or count == npc.count:
        return add(ctx, name, None, count or 1), True
    return resize(ctx, npc, count), False


def resize(ctx: TableContext, npc: Character, count: int) -> Character:
    """A lone NPC is member 0 and a group counts from 1, so the first one's effects move with the change."""
    for borne in effects.on_character(ctx.db, ctx.table.id, npc.id):
        if borne.member > count:
            effects.delete(ctx.db, [borne])
        elif borne.member <= 1:
            effects.update(ctx.db, replace(borne, member=int(count > 1)))
    npc = replace(npc, count=count)
    characters.save(ctx.db, ctx.table, npc)
    return npc


def use(ctx: TableContext, name: str, player_id: int | None = None) -> Character | None:
    """A GM may choose for a player, as when they are away."""
    character = None if fold(name) == NONE else roster.find(ctx, name)
    player_id = player_id or (character.owner_id if character else None) or ctx.user_id
    if player_id != ctx.user_id:
        ctx.require_gm("choose for someone else")
    if character and character.owner_id != player_id:
        raise UserError(f"{character.name} isn't theirs to play. To roll for them, name them in “who”.")
    characters.set_active(ctx.db, ctx.table.id, player_id, character.id if character else None)
    return character


def rename(ctx: TableContext, name: str | None, new_name: str) -> tuple[Character, Character]:
    old = _own_or_at_this_table(ctx, name)
    new = replace(old, name=checked_name(new_name))
    _refuse_duplicate(ctx, new)
    characters.save(ctx.db, ctx.table, new)
    return old, new


def delete(ctx: TableContext, name: str, *, npc: bool = False) -> Character:
    character = _npc(ctx, name) if npc else _own_or_at_this_table(ctx, name)
    most = _limit(character) * _DELETED_KEPT_FACTOR
    if characters.count_like(ctx.db, ctx.table, character, deleted=True) >= most:
        raise UserError(f"The limit is {most:,} deleted characters. Rename this one and use it again instead.")
    characters.delete(ctx.db, character.id)
    return character


def restore(ctx: TableContext, name: str | None) -> Character:
    key = roster.without_table(ctx, name or "")
    deleted = roster.matching(ctx, key, deleted=True, most=25)
    place = roster.best_match(key, (character.name for character in deleted)) if name else 0
    if place is None or not deleted:
        raise UserError("You have no deleted character by that name." if name else "Nothing of yours is deleted.")
    if not name and len(deleted) > 1:
        raise UserError("Several are deleted. Say which in “name”.")
    character = deleted[place]
    _admit(ctx, character)
    if character.owner_id and not characters.active(ctx.db, ctx.table.id, character.owner_id):
        characters.set_active(ctx.db, ctx.table.id, character.owner_id, character.id)
    return character


def listed(ctx: TableContext, *, npcs: bool) -> list[Entry]:
    """A player's own characters; for a GM, the party as well."""
    if npcs:
        ctx.require_gm("list NPCs")
    party = characters.party(ctx.db, ctx.table.id)
    if npcs:
        shown = characters.npcs_of(ctx.db, ctx.table)
    else:
        own = characters.containing(ctx.db, ctx.table, "", npcs=False, owner_id=ctx.user_id)
        shown = list(dict.fromkeys([*own, *(party if ctx.is_gm else ())]))
    return [Entry(each, each in party, list(characters.sheets(ctx.db, each.id))) for each in shown]


def checked_name(name: str) -> str:
    name = tidy(name)
    if not name:
        raise UserError("A name needs something that can be seen.")
    if len(name) > MAX_NAME:
        raise UserError(f"That name is too long: the limit is {MAX_NAME} characters.")
    if fold(name) in (roster.PARTY, NONE) or not fold(name).strip(", "):
        raise UserError(f"“{name}” means something else in commands. Choose another name.")
    return name


def _own_or_at_this_table(ctx: TableContext, name: str | None) -> Character:
    character = roster.find(ctx, name)
    playing_at = characters.tables_played_at(ctx.db, character.id)
    if character.owner_id != ctx.user_id and playing_at and ctx.table.id not in playing_at:
        raise UserError(f"{character.name} plays at another table. Ask their player, or that table's GM.")
    return character


def _npc(ctx: TableContext, name: str) -> Character:
    ctx.require_gm("remove NPCs")
    npcs = characters.npcs_of(ctx.db, ctx.table)
    place = roster.best_match(roster.without_table(ctx, name), (each.name for each in npcs))
    if place is None:
        raise UserError(f"There is no NPC called “{name}”. See /npc list.")
    return npcs[place]


def _admit(ctx: TableContext, character: Character) -> None:
    _refuse_duplicate(ctx, character)
    if characters.count_like(ctx.db, ctx.table, character, deleted=False) >= _limit(character):
        whose = "NPCs at a table" if character.is_npc else "characters for each player"
        raise UserError(f"The limit is {_limit(character)} {whose}. Delete one first.")
    characters.save(ctx.db, ctx.table, character)


def _limit(character: Character) -> int:
    return MAX_NPCS if character.is_npc else MAX_CHARACTERS


def _refuse_duplicate(ctx: TableContext, character: Character) -> None:
    # NPCs are looked at only for a GM: to a player, a refusal would show that one exists.
    for other in characters.named(ctx.db, ctx.table, fold(character.name), npcs=ctx.is_gm):
        if other.id != character.id:
            raise UserError(
                f"There is already a character called {other.name}. Choose another name, or rename that one."
            )
