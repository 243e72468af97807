"""Making, choosing, renaming, giving away and deleting characters and NPCs."""

import re

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.context import TableContext
from bot.game.effects import changes
from bot.game.notices import Text
from bot.game.roster import names, who
from bot.game.roster.ledger import Ledger
from bot.game.roster.naming import NONE, checked_name
from bot.game.roster.standing import known_by, standing
from bot.game.secrecy.knowledge import GMS_ONLY
from bot.store import characters, effects
from bot.store.characters import Seat
from bot.store.records import Character, HpEntry
from bot.text import fold, listing

__all__ = ["Character"]  # Passed on, so that cogs need nothing from the store.

MAX_CHARACTERS = 200
MAX_NPCS = 500
_DELETED_KEPT_FACTOR = 5

Headcount = dict[int | None, int]  # How many characters each owner has, with NPCs under None.


class Entry(Struct, frozen=True):
    character: Character
    in_party: bool
    rulesets: list[str]
    down: int


def create(ctx: TableContext, name: str, owner_id: int | None = None) -> Character:
    """A player's character, who becomes their active one at this table."""
    if owner_id not in (None, ctx.user_id):
        ctx.require_gm("make a character for someone else")
    character = add(ctx, name, owner_id or ctx.user_id)
    seat(ctx, character)
    tell_owner(ctx, character, f"made {character.name} your active character")
    return character


def add(
    ctx: TableContext,
    name: str,
    owner_id: int | None,
    count: int = 1,
    headcount: Headcount | None = None,
    *,
    has_namesake: bool = False,
) -> Character:
    """To add many, pass each the same `headcount`, so that those there are already are counted only once."""
    character = Character(ctx.world.randomness.identifier(), checked_name(name), owner_id, count)
    refuse_duplicate(ctx, character, has_namesake=has_namesake)
    _admit(ctx, character, headcount)
    return character


def seat(ctx: TableContext, character: Character, *, also: bool = False) -> None:
    """Put a character in the party: in place of their player's active one or, with `also`, beside them."""
    assert character.owner_id is not None
    current = characters.active(ctx.db, ctx.table.id, character.owner_id)
    if not also:
        characters.bench(ctx.db, ctx.table.id, character.owner_id, companions_too=False)
    place = Seat.ALSO if also and current not in (None, character) else Seat.ACTIVE
    characters.bring(ctx.db, ctx.table.id, character.id, place)


def npc_named(ctx: TableContext, name: str) -> Character | None:
    return next((each for each in characters.named(ctx.db, ctx.table, fold(name), npcs=True) if each.is_npc), None)


def add_npc(ctx: TableContext, name: str, count: int | None, *, may_exist: bool = False) -> tuple[Character, bool]:
    """Also changes the size of a group that exists. Says whether the NPC is new."""
    ctx.require_gm("add NPCs")
    npc = npc_named(ctx, name)
    if not npc and count is None and (counted := re.fullmatch(r"(.+) [x×] ?(\d{1,3})", name)):
        raise UserError(f"For a group, give the name {counted[1]} and the “count” {counted[2]}.")
    if npc and count not in (None, npc.count):
        _confirm_cut(ctx, npc, count or 1)
        return resize(ctx, npc, count or 1), False
    if npc and count and not may_exist:
        raise UserError(f"{npc.name} is here already, and numbers {count}. For fresh ones, use /npc revive.")
    return (npc, False) if npc and may_exist else (add(ctx, name, None, count or 1), True)


def _confirm_cut(ctx: TableContext, npc: Character, count: int) -> None:
    ledger, clock = Ledger(ctx, npc), ctx.table.state.clock
    marked = {each.member for each in standing(effects.on_character(ctx.db, ctx.table.id, npc.id), clock)}

    def is_hurt(member: int) -> bool:
        return (totals := ledger.totals(member)) is not None and totals.true < totals.maximum

    cut = (each for each in who.members(npc)[count:] if not ledger.is_down(each.member))
    if lost := [each.name for each in cut if each.member in marked or is_hurt(each.member)]:
        ctx.ask("cut", f"That drops {listing(lost, most=6)} for good, with wounds and effects.", {"yes": "Drop them"})


def resize(ctx: TableContext, npc: Character, count: int) -> Character:
    """Members who are cut leave no effects or wounds for later ones to inherit."""
    resized = replace(npc, count=count)
    refuse_duplicate(ctx, resized, has_namesake=True)
    changes.discard(ctx, (e for e in effects.on_character(ctx.db, ctx.table.id, npc.id) if e.member > count))
    ledger = Ledger(ctx, npc)
    for member in range(count + 1, npc.count + 1):
        ledger.clear(member)
    for member in range(npc.count + 1, count + 1):
        ledger.add(HpEntry(member, "joined", 0, GMS_ONLY), changes.next_order(ctx, ()))
    characters.save(ctx.db, ctx.table, resized)
    return resized


def use(ctx: TableContext, name: str, player_id: int | None = None, *, also: bool = False) -> Character | None:
    """A GM may choose for a player, as when they are away."""
    character = None if fold(name) == NONE else names.find(ctx, name)
    player_id = player_id or (character.owner_id if character else None) or ctx.user_id
    if player_id != ctx.user_id:
        ctx.require_gm("choose for someone else")
    if character is None and also:
        raise UserError("“also” adds a character to the party. To sit out, leave it out.")
    if character is None:
        characters.bench(ctx.db, ctx.table.id, player_id, companions_too=True)
    elif character.owner_id != player_id:
        raise UserError(f"{character.name} isn't theirs to play. To roll for them, name them in “who”.")
    else:
        seat(ctx, character, also=also)
    return character


def rename(ctx: TableContext, name: str | None, new_name: str) -> tuple[Character, Character]:
    old = names.find(ctx, name, in_full=True)
    new = replace(old, name=checked_name(new_name))
    refuse_duplicate(ctx, new)
    if old.is_npc and known_by(effects.on_character(ctx.db, ctx.table.id, old.id), ctx.table.state.clock, None):
        question = f"{old.name} has a condition that players can see, so they will see the new name."
        ctx.ask("rename", question, {"yes": "Rename"})
    characters.save(ctx.db, ctx.table, new)
    tell_owner(ctx, old, f"renamed {old.name} to {new.name}")
    return old, new


def give(ctx: TableContext, name: str, player_id: int) -> Character:
    """Hand a character, or a lone NPC, to a player. It joins the party here."""
    old = names.find(ctx, name, in_full=True)
    if old.owner_id == player_id:
        raise UserError(f"{old.name} is theirs already.")
    if old.count > 1:
        raise UserError(f"{old.name} is a group. Only a lone NPC can become a player's character.")
    _refuse_if_played_elsewhere(ctx, old, benched_too=True)
    new = replace(old, owner_id=player_id)
    characters.leave_every_table(ctx.db, new.id)
    if old.is_npc:
        refuse_duplicate(ctx, new)
        shown = "Its player will see its sheet, and the table its hit points, apart from changes that were hidden."
        ctx.ask("give", f"{old.name} will stop being an NPC. {shown}", {"yes": "Give"})
    _admit(ctx, new)
    seat(ctx, new, also=True)
    tell_owner(ctx, old, f"gave {old.name} to another player")
    tell_owner(ctx, new, f"gave {new.name} to you")
    return new


def delete(ctx: TableContext, name: str, *, npc: bool = False) -> Character:
    character = _npc(ctx, name) if npc else names.find(ctx, name, in_full=True)
    _refuse_if_played_elsewhere(ctx, character)
    most = _limit(character) * _DELETED_KEPT_FACTOR
    if characters.count_like(ctx.db, ctx.table, character, deleted=True) >= most:
        raise UserError(f"The limit is {most:,} deleted characters. Rename this one and use it again instead.")
    if not ctx.is_gm and character in characters.party(ctx.db, ctx.table.id):  # No round reaches the deleted.
        outbox.tell_gms(ctx, Text(f"{ctx.invoker.name} deleted {character.name}, who was in the party."))
    characters.delete(ctx.db, character.id)
    tell_owner(ctx, character, f"deleted {character.name}. /character restore brings them back")
    return character


def restore(ctx: TableContext, name: str | None) -> Character:
    key = names.key_of(ctx, name or "")
    deleted = names.matching(ctx, key.removesuffix(" (pc)").removesuffix(" (npc)"), deleted=True, most=25)
    if kind := next((kind for kind in ("pc", "npc") if key.endswith(f" ({kind})")), None):
        key, deleted = key.rpartition(" ")[0], [each for each in deleted if each.is_npc == (kind == "npc")]
    place = names.best_match(key, (character.name for character in deleted)) if name else 0
    if place is None or not deleted:
        raise UserError("You have no deleted character by that name." if name else "Nothing of yours is deleted.")
    if not name and len(deleted) > 1:
        raise UserError("Several are deleted. Say which in “name”.")
    character = deleted[place]
    refuse_duplicate(ctx, character, restoring=True)
    _admit(ctx, character)
    if character.owner_id and not characters.active(ctx.db, ctx.table.id, character.owner_id):
        seat(ctx, character)
    tell_owner(ctx, character, f"restored {character.name}")
    return character


def listed(ctx: TableContext, *, npcs: bool) -> list[Entry]:
    """A player's own characters; for a GM, all that have been brought to the table as well."""
    if npcs:
        ctx.require_gm("list NPCs")
    party = characters.party(ctx.db, ctx.table.id)
    shown = characters.npcs_of(ctx.db, ctx.table) if npcs else [e for e in names.matching(ctx, "") if not e.is_npc]
    return [
        Entry(
            each,
            each in party,
            list(characters.sheets(ctx.db, each.id)),
            each.count - len(who.not_down(ctx, who.members(each))),
        )
        for each in shown
    ]


def tell_owner(ctx: TableContext, character: Character, what: str) -> None:
    """A player hears when someone else makes, changes, gives or deletes their character."""
    outbox.tell_player(ctx, character.owner_id, Text(f"{ctx.invoker.name} {what}."))


def _refuse_if_played_elsewhere(ctx: TableContext, character: Character, *, benched_too: bool = False) -> None:
    playing_at = [key for key, place in characters.places(ctx.db, character.id).items() if place or benched_too]
    if character.owner_id != ctx.user_id and any(table_id != ctx.table.id for table_id in playing_at):
        raise UserError(f"{character.name} plays at another table, so only their player can do that.")


def _npc(ctx: TableContext, name: str) -> Character:
    ctx.require_gm("remove NPCs")
    npcs = characters.npcs_of(ctx.db, ctx.table)
    place = names.whole_match(names.key_of(ctx, name), (each.name for each in npcs))
    if place is None and (group := names.group_with_member(ctx, names.key_of(ctx, name))):
        raise UserError(f"That removes all of {group.name}. For one of them, use /npc down.")
    if place is None:
        raise UserError(f"There is no NPC called “{name}”. See /npc list.")
    return npcs[place]


def _admit(ctx: TableContext, character: Character, headcount: Headcount | None = None) -> None:
    headcount = {} if headcount is None else headcount
    held = headcount.get(character.owner_id) or characters.count_like(ctx.db, ctx.table, character, deleted=False)
    headcount[character.owner_id] = min(held + 1, _limit(character))
    if held >= _limit(character):
        whose = "NPCs at a table" if character.is_npc else "characters for each player"
        raise UserError(f"The limit is {_limit(character)} {whose}. Delete one first.")
    characters.save(ctx.db, ctx.table, character)
    if character.owner_id:
        characters.bring(ctx.db, ctx.table.id, character.id)


def _limit(character: Character) -> int:
    return MAX_NPCS if character.is_npc else MAX_CHARACTERS


def refuse_duplicate(
    ctx: TableContext, character: Character, *, restoring: bool = False, has_namesake: bool = False
) -> None:
    """NPCs are looked at only for a GM: to a player, a refusal would show that one exists.

    So a character and an NPC can come to share a name, and `has_namesake` lets such a pair be imported.
    """
    key = fold(character.name)
    others = characters.named(ctx.db, ctx.table, key, npcs=ctx.is_gm)
    others = [each for each in others if each.is_npc == character.is_npc or not has_namesake]
    if character.is_npc:  # Another table's characters are no concern of this one's GM.
        others = [each for each in others if each.is_npc or ctx.table.id in characters.places(ctx.db, each.id)]
    if "," in key and all(characters.named(ctx.db, ctx.table, each.strip(), npcs=False) for each in key.split(",")):
        raise UserError("That would be read as a list of other characters. Choose another name.")
    if (group := names.group_with_member(ctx, key)) and group.id != character.id:
        raise UserError(f"The group {group.name} has a member called that. Choose another name.")
    if character.count > 1:
        others += characters.named_as_members(ctx.db, ctx.table, key, character.count)
    for other in others:
        if other.id != character.id:
            way_out = "Have that one renamed first" if restoring else "Choose another name, or have that one renamed"
            way_out += " or deleted" * (other.owner_id == ctx.user_id and not restoring)
            raise UserError(f"There is already a character called {other.name}. {way_out}.")
