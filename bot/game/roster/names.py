"""Finds one character by name, among those that the asker may know of."""

import re
from collections.abc import Iterable

from bot.errors import NoCharacterError, UserError
from bot.game.context import TABLE_MARK, TableContext
from bot.store import characters
from bot.store.records import Character
from bot.text import clip, did_you_mean, fold, listing

KIND = re.compile(r"(.+) \((n?pc)\)")
_MEMBER = re.compile(r"(.+) ([1-9]\d{0,2})")
_PART_OF_A_GROUP = re.compile(r"(.+?) [#x]?([1-9]\d{0,2})(?:-\d+)?")
GROUP_SIZE = re.compile(r" \(all \d+\)")
MENTION = re.compile(r"<@!?(\d{1,19})>")


def active(ctx: TableContext) -> Character | None:
    if pinned := ctx.invoker.answers.character_id:
        character = characters.get(ctx.db, ctx.table, pinned)
        if character and character.owner_id == ctx.user_id:
            return character
    return active_of(ctx, ctx.user_id)


def active_of(ctx: TableContext, user_id: int) -> Character | None:
    return characters.active(ctx.db, ctx.table.id, user_id)


def find(ctx: TableContext, name: str | None, *, anyones: bool = False, in_full: bool = False) -> Character:
    """A character that the asker may act for or, with `anyones`, any that they may know of.

    With `in_full`, part of a name isn't enough: that is for whatever destroys or gives away.
    """
    if name is None:
        if character := active(ctx):
            return character
        raise NoCharacterError("You have no active character here. Make one, or pick one with /character use.")
    key = key_of(ctx, name)
    character = exact(ctx, key)
    if character is None:
        character = guess(ctx, key, anyones=anyones)
        if in_full:
            raise UserError(f"Did you mean {character.name}? For this, type the whole name.")
    return at_this_table(ctx, character) if anyones else editable(ctx, character)


def by_id(ctx: TableContext, character_id: int) -> Character:
    character = characters.get(ctx.db, ctx.table, character_id)
    if not character or (character.is_npc and not ctx.is_gm):
        raise UserError("That character is gone, or is only a GM's to see. /character restore brings one back.")
    return editable(ctx, character)


def editable(ctx: TableContext, character: Character) -> Character:
    if character.owner_id != ctx.user_id and not ctx.is_gm:
        raise UserError(f"{character.name} belongs to someone else. Ask them or the GM.")
    return at_this_table(ctx, character)


def at_this_table(ctx: TableContext, character: Character) -> Character:
    if character.owner_id in (None, ctx.user_id) or ctx.table.id in characters.places(ctx.db, character.id):
        return character
    raise UserError(f"{character.name} doesn't play at this table. Their player can bring them, with /character use.")


def matching(
    ctx: TableContext, typed: str, *, anyones: bool = False, deleted: bool = False, most: int = -1
) -> list[Character]:
    scope = {"npcs": ctx.is_gm, "others": ctx.is_gm or anyones, "deleted": deleted}
    return characters.containing(ctx.db, ctx.table, fold(typed), user_id=ctx.user_id, most=most, **scope)


def exact(ctx: TableContext, key: str) -> Character | None:
    """By a whole name, or by a mention of its player."""
    if mention := MENTION.fullmatch(key):
        if character := int(mention[1]) < 2**63 and characters.active(ctx.db, ctx.table.id, int(mention[1])):
            return character
        raise UserError("The player that you mentioned has no active character at this table.")
    found = characters.named(ctx.db, ctx.table, key, npcs=ctx.is_gm)
    if found:
        _refuse_clash(ctx, found[0], key)
    if not found and " " in key:  # Lists of monsters often have names such as giant-crab.
        found = characters.named(ctx.db, ctx.table, key.replace(" ", "-"), npcs=ctx.is_gm)
    if not found and (kind := KIND.fullmatch(key)):
        namesakes = characters.named(ctx.db, ctx.table, kind[1], npcs=ctx.is_gm)
        found = [character for character in namesakes if character.is_npc == (kind[2] == "npc")]
    if len(found) > 1:  # A player can't be refused a name for clashing with an NPC that they don't know of.
        found = [each for each in found if each.is_npc or ctx.table.id in characters.places(ctx.db, each.id)]
    if len(found) > 1:
        name = found[0].name
        raise UserError(f"A character and an NPC share that name. Say “{name} (PC)” or “{name} (NPC)”.")
    return found[0] if found else None


def _refuse_clash(ctx: TableContext, character: Character, key: str) -> None:
    """A player may have given their character a name that to the GM means part of a group."""
    part = _PART_OF_A_GROUP.fullmatch(key) if ctx.is_gm and not character.is_npc else None
    if part and (group := group_with_member(ctx, f"{part[1]} {part[2]}")):
        member = f"“{group.name} #{part[2]}”" if _MEMBER.fullmatch(key) else "rename the group"
        raise UserError(f"That could be two. Say “{character.name} (PC)” or {member}.")


def group_with_member(ctx: TableContext, key: str) -> Character | None:
    """The group that has a member of this name, as Goblin has `goblin 2`. A player is never told of one."""
    member = _MEMBER.fullmatch(key)
    found = characters.named(ctx.db, ctx.table, member[1], npcs=True) if member and ctx.is_gm else ()
    return next((each for each in found if member and each.count >= max(2, int(member[2]))), None)


def guess(ctx: TableContext, key: str, *, anyones: bool = False) -> Character:
    """The only character of whose name this is part."""
    gone = matching(ctx, key, anyones=anyones, deleted=True, most=1)
    if gone and fold(gone[0].name) == key:
        raise UserError(f"{gone[0].name} has been deleted. /character restore brings them back.")
    candidates = matching(ctx, key, anyones=anyones, most=6)
    place = best_match(key, (character.name for character in candidates))
    if place is None and (group := group_with_member(ctx, key)):
        raise UserError(f"That is for the whole group, whose members share a sheet. Name {group.name}.")
    if place is None:
        names = [character.name for character in matching(ctx, "", anyones=anyones, most=200)]
        advice = " See /character list" + (" and /npc list." if ctx.is_gm else ". Only a GM can name an NPC.")
        raise UserError(f"I can't find “{clip(key, 60)}”.{did_you_mean(key, names) or advice}")
    return exact(ctx, fold(candidates[place].name)) or candidates[place]


def best_match(typed: str, candidates: Iterable[str]) -> int | None:
    """The place of the name that `typed` means: exact, or else the only one that it starts or is part of."""
    key, names = fold(typed), list(candidates)
    for fits in (str.__eq__, str.startswith, str.__contains__):
        places = [place for place, name in enumerate(names) if fits(fold(name), key)]
        if len({fold(names[place]) for place in places}) > 1:
            options = listing([names[place] for place in places[:5]], "or")
            raise UserError(f"“{typed}” could be {options}. Type more of the name.")
        if places:
            return places[0]
    return None


def whole_match(typed: str, candidates: Iterable[str]) -> int | None:
    """As `best_match`, but part of a name gets a question, since something is about to be destroyed."""
    names = list(candidates)
    place = best_match(typed, names)
    if place is not None and fold(names[place]) != fold(typed):
        raise UserError(f"Did you mean {names[place]}? For this, type the whole name.")
    return place


def key_of(ctx: TableContext, typed: str) -> str:
    """Folded, and without what suggestions add to a name: a group's size and, in DMs, the table."""
    key = GROUP_SIZE.sub("", fold(typed))
    return key.replace(TABLE_MARK + fold(ctx.table.name), "") if TABLE_MARK in key else key


def now_called(ctx: TableContext, character_id: int | None, then: str) -> str:
    """For news of an old roll. An NPC keeps the name that it had, since its new one may be a secret."""
    character = characters.get(ctx.db, ctx.table, character_id or 0)
    return character.name if character and not character.is_npc else then
