"""Reading `who`: names, lists, the party, and groups of NPCs."""

import re
from collections.abc import Iterable

from msgspec import Struct

from bot.errors import NoCharacterError, UserError
from bot.game.context import TABLE_MARK, TableContext
from bot.store import characters
from bot.store.records import Character
from bot.text import did_you_mean, fold, listing

MAX_ROLLS = 150
PARTY = "party"
_PART_OF_GROUP = re.compile(r"(.+?) ?(?:[x×] ?(?P<count>\d{1,9})|#?(?P<member>\d{1,9}))")
_KIND = re.compile(r"(.+) \((n?pc)\)")


class Pick(Struct, frozen=True):
    character: Character
    member: int = 0  # From 1 within a group.

    @property
    def name(self) -> str:
        return f"{self.character.name} {self.member}" if self.member else self.character.name


def members(character: Character, count: int | None = None) -> list[Pick]:
    if character.count == 1:
        return [Pick(character)]
    return [Pick(character, member) for member in range(1, (count or character.count) + 1)]


def active(ctx: TableContext) -> Character | None:
    return characters.active(ctx.db, ctx.table.id, ctx.user_id)


def pick(ctx: TableContext, who: str | None) -> list[Pick]:
    """By default the user's active character, and nobody if they have none."""
    if who is None:
        character = active(ctx)
        return [Pick(character)] if character else []
    pieces = without_table(ctx, who).split(",")
    check_size(len(pieces))
    picks: dict[Pick, None] = {}
    while pieces:
        # A name may hold commas, so the longest run of pieces that is one wins.
        runs = range(min(len(pieces), 6), 1, -1)
        length = next((n for n in runs if _exact(ctx, ",".join(pieces[:n]).strip())), 1)
        if key := ",".join(pieces[:length]).strip():
            picks.update(dict.fromkeys(_pick_one(ctx, key)))
            check_size(len(picks))
        del pieces[:length]
    if not picks:
        raise UserError("Name someone in “who”, or leave it out.")
    if len(picks) > 1:
        ctx.require_gm("name several at once")
    return list(picks)


def pick_some(ctx: TableContext, who: str | None) -> list[Pick]:
    return pick(ctx, who) or [Pick(find(ctx, None))]


def find(ctx: TableContext, name: str | None, *, anyones: bool = False) -> Character:
    """One character that the user may act for; with `anyones`, any that they may know of."""
    if name is None:
        if character := active(ctx):
            return character
        raise NoCharacterError("You have no active character here. Make one, or pick one with /character use.")
    key = without_table(ctx, name)
    character = _exact(ctx, key) or _guess(ctx, key, anyones=anyones)
    return character if anyones else editable(ctx, character)


def by_id(ctx: TableContext, character_id: int) -> Character:
    character = characters.get(ctx.db, ctx.table, character_id)
    if not character or (character.is_npc and not ctx.is_gm):
        raise UserError("That character is gone. /character restore may bring it back.")
    return editable(ctx, character)


def editable(ctx: TableContext, character: Character) -> Character:
    if character.owner_id != ctx.user_id and not ctx.is_gm:
        raise UserError(f"{character.name} belongs to someone else. Ask them or the GM.")
    return character


def matching(
    ctx: TableContext, typed: str, *, anyones: bool = False, deleted: bool = False, most: int = -1
) -> list[Character]:
    owner_id = None if ctx.is_gm or anyones else ctx.user_id
    return characters.containing(
        ctx.db, ctx.table, fold(typed), npcs=ctx.is_gm, owner_id=owner_id, deleted=deleted, most=most
    )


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


def check_size(count: int) -> None:
    if count > MAX_ROLLS:
        raise UserError(f"That is too many at once: the limit is {MAX_ROLLS} rolls.")


def without_table(ctx: TableContext, typed: str) -> str:
    """Folded, and without the table's name that suggestions carry in DMs."""
    key = fold(typed)
    if not ctx.in_dm:
        return key
    return re.sub(re.escape(TABLE_MARK + fold(ctx.table.name)) + r"(?=,|$| [x×] ?\d)", "", key)


def _pick_one(ctx: TableContext, key: str) -> list[Pick]:
    if key == PARTY:
        ctx.require_gm("name the whole party")
        if party := characters.party(ctx.db, ctx.table.id):
            return [Pick(character) for character in party]
        raise UserError("Nobody is in the party yet. Players join with /character create, or name someone in “who”.")
    if character := _exact(ctx, key):
        return members(editable(ctx, character))
    part = _PART_OF_GROUP.fullmatch(key) if ctx.is_gm else None
    if part and (_exact(ctx, part[1]) or matching(ctx, part[1], most=1)):
        group = _exact(ctx, part[1]) or _guess(ctx, part[1])
        number = int(part["count"] or part["member"])
        if not 1 <= number <= group.count:
            hint = " Change that with /npc add." if group.is_npc else ""
            raise UserError(f"{group.name} numbers {group.count}, so “{key}” can't be right.{hint}")
        return members(group, number) if part["count"] else [members(group)[number - 1]]
    return members(_guess(ctx, key))


def _exact(ctx: TableContext, key: str) -> Character | None:
    found = characters.named(ctx.db, ctx.table, key, npcs=ctx.is_gm)
    if not found and (kind := _KIND.fullmatch(key)):
        namesakes = characters.named(ctx.db, ctx.table, kind[1], npcs=ctx.is_gm)
        found = [character for character in namesakes if character.is_npc == (kind[2] == "npc")]
    if len(found) > 1:  # A player can't be refused a name for clashing with an NPC that they don't know of.
        name = found[0].name
        raise UserError(f"A character and an NPC share that name. Say “{name} (PC)” or “{name} (NPC)”.")
    return found[0] if found else None


def _guess(ctx: TableContext, key: str, *, anyones: bool = False) -> Character:
    candidates = matching(ctx, key, anyones=anyones, most=6)
    place = best_match(key, (character.name for character in candidates))
    if place is None:
        names = [character.name for character in matching(ctx, "", anyones=anyones, most=200)]
        raise UserError(f"I can't find “{key}”.{did_you_mean(key, names) or ' See /character list.'}")
    return _exact(ctx, fold(candidates[place].name)) or candidates[place]
