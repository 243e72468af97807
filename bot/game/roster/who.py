"""Reads `who` into ids, and turns those into the characters that they mean now."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.roster import names
from bot.game.roster.ledger import Ledgers
from bot.game.secrecy import policy
from bot.store import characters, roll_sets
from bot.store.records import Character, Named
from bot.text import listing, normal

MAX_ROLLS = 150
PARTY, FAILED = "party", "failed"
THE_PARTY = (Named("party"),)
_WORDS = {
    **dict.fromkeys((PARTY, "all", "everyone", "everybody", "players", "pcs"), Named("party")),
    **dict.fromkeys((FAILED, "those who failed"), Named("failed")),
}
_ARTICLES = re.compile(r"^(?:all (?:of )?)?(?:the )?")
_EXCLUDED = re.compile(r"(?:- ?|(?:not|except|but not|but|without) )(.+)")
_JOINED = re.compile(r" and | & |;| \+ | (?=- ?[^\d ]|(?:except|but|without) )|(?<=>) ?(?=<@)")
_MEMBERS = r"#?(?P<first>\d{1,9})(?: ?(?:-|to) ?(?P<last>\d{1,9}))?"
_MEMBERS_ALONE = re.compile(_MEMBERS)
# A member comes before a count, so that `Lynx 3` is the third Lynx and not three of Lyn.
_PARTS_OF_A_GROUP = (
    re.compile(rf"(?P<name>.+?) ?{_MEMBERS}"),
    re.compile(r"(?P<name>.+?) ?[x×] ?(?P<count>\d{1,9})"),
    re.compile(r"(?P<count>\d{1,9}) ?(?:[x×] )?(?P<name>\D.*)"),
)
_ROLL_SETS_SEARCHED = 300


class Pick(Struct, frozen=True):
    character: Character
    member: int = 1

    @property
    def name(self) -> str:
        return f"{self.character.name} {self.member}" if self.character.count > 1 else self.character.name

    @property
    def bearer(self) -> tuple[int, int]:
        return self.character.id, self.member


class Picked(Struct, frozen=True):
    picks: list[Pick]
    named: tuple[Named, ...] = ()
    secret: bool = False  # It says who failed a save whose outcome the table didn't see.
    names_npcs: bool = False  # So the options mustn't be seen.
    guessed: tuple[Character, ...] = ()  # NPCs that only part of a name found.
    left_out: str = ""


def members(character: Character) -> list[Pick]:
    return [Pick(character, member) for member in range(1, character.count + 1)]


def pick(ctx: TableContext, who: str | None, *, anyones: bool = False, fallen: bool = False) -> Picked:
    """By default the user's active character, and nobody if they have none. The fallen are skipped unless wanted."""
    if who is None:
        character = names.active(ctx)
        return Picked([Pick(character)] if character else [])
    reader = _Reader(ctx, anyones)
    return replace(expand(ctx, reader.read(who), anyones=anyones, fallen=fallen), guessed=tuple(reader.guessed))


def pick_some(ctx: TableContext, who: str | None, *, anyones: bool = False, fallen: bool = False) -> Picked:
    picked = pick(ctx, who, anyones=anyones, fallen=fallen)
    return picked if picked.picks else Picked([Pick(names.find(ctx, None))])


def pick_openly(ctx: TableContext, who: str | None, *, fallen: bool = False) -> Picked:
    """For whatever the table is bound to notice."""
    picked = pick_some(ctx, who, fallen=fallen)
    if picked.secret:
        raise UserError("The last save was hidden, so this would show who failed it. Name them instead.")
    refuse_unseen(ctx, picked.guessed)
    return picked


def read(ctx: TableContext, who: str) -> tuple[Named, ...]:
    """For keeping. Every NPC must be named in full, since it may be rolled for in public."""
    reader = _Reader(ctx, anyones=False)
    named = reader.read(who)
    refuse_unseen(ctx, reader.guessed)
    return named


def refuse_unseen(ctx: TableContext, guessed: Iterable[Character]) -> None:
    for npc in guessed:
        if not roll_sets.has_been_seen(ctx.db, ctx.table.id, npc.id):
            raise UserError(f"Did you mean {npc.name}? The table hasn't seen that NPC, so type its whole name.")


def expand(ctx: TableContext, named: tuple[Named, ...], *, anyones: bool = False, fallen: bool = False) -> Picked:
    picks: dict[Pick, None] = {}
    excluded: set[Pick] = set()
    ledgers, left_out = Ledgers(ctx), []
    secret = names_npcs = False
    for item in named:
        if item.kind == "failed":
            found, hidden = _failed(ctx)
            secret |= hidden
        else:
            found = _party(ctx, anyones) if item.kind == "party" else _of_character(ctx, item, anyones)
        if item.kind == "character" and not found:
            left_out.append("someone who has been deleted")
        names_npcs |= any(each.character.is_npc for each in found)
        if item.excluded:
            excluded.update(found[: item.count])
            continue
        standing = [each for each in found if fallen or not _is_down(ledgers, each)]
        if found and not standing:
            left_out.append(f"{found[0].name if len(found) == 1 else found[0].character.name} (down)")
        elif found and len(standing) < (item.count or 0):
            left_out.append(f"{(item.count or 0) - len(standing)} of {found[0].character.name} (down)")
        picks.update(dict.fromkeys(standing[: item.count]))
        check_size(len(picks))
    chosen = [each for each in picks if each not in excluded]
    remark = f"Left out: {listing(left_out)}." if left_out else ""
    if not chosen:
        raise UserError(f"That leaves nobody. {remark}".strip())
    if len(chosen) > 1 and not anyones:
        ctx.require_gm("name several at once")
    return Picked(chosen, named, secret, names_npcs, left_out=remark)


def standing(ctx: TableContext, picks: Iterable[Pick]) -> list[Pick]:
    ledgers = Ledgers(ctx)
    return [each for each in picks if not _is_down(ledgers, each)]


def describe(ctx: TableContext, named: Iterable[Named]) -> str:
    """As it would be typed, with the names that characters have now."""
    pieces = []
    for item in named:
        character = characters.get(ctx.db, ctx.table, item.character_id)
        text = item.kind if item.kind != "character" else character.name if character else "someone deleted"
        text += f" {'-'.join(map(str, dict.fromkeys(item.members)))}" if item.members else ""
        pieces.append(f"{'-' * item.excluded}{text}{f' x{item.count}' if item.count else ''}")
    return ", ".join(pieces)


def check_size(count: int) -> None:
    if count > MAX_ROLLS:
        raise UserError(f"That is too many at once: the limit is {MAX_ROLLS} rolls.")


class _Reader:
    def __init__(self, ctx: TableContext, anyones: bool) -> None:
        self._ctx, self._anyones = ctx, anyones
        self.guessed: list[Character] = []

    def read(self, who: str) -> tuple[Named, ...]:
        items: list[Named] = []
        for key in self._keys(names.key_of(self._ctx, who)):
            items.append((items and self._more_members(items[-1], key)) or self._item(key))
        named = tuple(dict.fromkeys(items))
        if not named:
            raise UserError("Name someone in “who”, or leave it out.")
        if all(item.excluded for item in named):
            raise UserError("Say whom to leave them out of, as in: party, -Tor.")
        self._refuse_slips(named)
        return named

    def _refuse_slips(self, named: tuple[Named, ...]) -> None:
        """Around an exclusion, a name that changes nothing is a slip, and someone would roll who shouldn't."""
        ctx, kinds = self._ctx, {item.kind for item in named if not item.excluded}
        first = next((place for place, item in enumerate(named) if item.excluded), None)
        if first is None or "failed" in kinds:
            return
        party = {each.id for each in characters.party(ctx.db, ctx.table.id) if "party" in kinds}
        included = party | {item.character_id for item in named if not item.excluded}
        for item in (item for item in named[first:] if item.kind == "character"):
            name = describe(ctx, [replace(item, excluded=False)])
            if item.excluded and item.character_id not in included:
                raise UserError(f"{name} isn't among those named, and so can't be left out.")
            if not item.excluded and item.character_id in party:
                raise UserError(f"{name} is in the party already. To leave them out, write -{name}.")

    def _keys(self, text: str) -> Iterator[str]:
        pieces = text.replace("、", ",").split(",")
        check_size(len(pieces))
        while pieces:
            # A name may hold commas, so the longest run of pieces that is one wins.
            runs = range(min(len(pieces), 6), 1, -1)
            length = next((n for n in runs if self._holds_one_name(",".join(pieces[:n]).strip())), 1)
            key = ",".join(pieces[:length]).strip()
            del pieces[:length]
            joined = _JOINED.split(key)
            check_size(len(joined))
            whole = len(joined) == 1 or names.matching(self._ctx, key, anyones=self._anyones, most=1)
            excluding = False
            for each in filter(None, [key] if whole else (each.strip().removeprefix("and ") for each in joined)):
                # `party except Tor and Mira` leaves out both.
                yield f"-{each}" if excluding and not each.startswith("-") else each
                excluding = excluding or (_EXCLUDED.fullmatch(each) is not None and not each.startswith("-"))

    def _holds_one_name(self, key: str) -> bool:
        """Whether this is a whole name, perhaps excluded or with its members."""
        name = excluded[1] if (excluded := _EXCLUDED.fullmatch(key)) else key
        stems = (part["name"].strip() for pattern in _PARTS_OF_A_GROUP if (part := pattern.fullmatch(name)))
        return any("," in each and names.exact(self._ctx, each) for each in (key, name, *stems))

    def _more_members(self, previous: Named, key: str) -> Named | None:
        """The `3` of `Goblin 1, 3`, and the `-2` of `Goblin, -2`."""
        excluded = _EXCLUDED.fullmatch(key)
        part = _MEMBERS_ALONE.fullmatch(excluded[1] if excluded else key)
        group = characters.get(self._ctx.db, self._ctx.table, previous.character_id) if part else None
        if not (part and group and group.count > 1) or names.exact(self._ctx, key):
            return None
        return replace(_part_of(group, part.groupdict(), key), excluded=bool(excluded) or previous.excluded)

    def _item(self, key: str) -> Named:
        ctx = self._ctx
        if character := names.exact(ctx, key):
            self._refuse_clash(character, key)
            return Named("character", character.id)
        if key in _WORDS:
            return _WORDS[key]
        if key == "me" and (character := names.active(ctx)):
            return Named("character", character.id)
        if excluded := _EXCLUDED.fullmatch(key):
            return replace(self._item(excluded[1]), excluded=True)
        bare = _ARTICLES.sub("", key)
        if bare != key and not names.matching(ctx, key, anyones=self._anyones, most=1):
            return self._item(bare)
        parts = [part for pattern in _PARTS_OF_A_GROUP if ctx.is_gm and (part := pattern.fullmatch(normal(key)))]
        for find in (self._whole_name, self._part_of_a_name):
            for part in parts:
                if group := find(part["name"].strip()):
                    return _part_of(group, part.groupdict(), key)
        character = self._whole_name(key) or self._guess(key)
        return Named("character", character.id)

    def _refuse_clash(self, character: Character, key: str) -> None:
        """A player may have given their character the name of a member of a group that they don't know of."""
        if group := names.group_with_member(self._ctx, key):
            raise UserError(f"That could be two. Say “{character.name} (PC)” or “{group.name} #{key.split()[-1]}”.")

    def _whole_name(self, key: str) -> Character | None:
        """A group answers to its plural too."""
        found = names.exact(self._ctx, key)
        if found or not key.endswith("s"):
            return found
        singulars = (names.exact(self._ctx, key.removesuffix(ending)) for ending in ("s", "es"))
        return next((group for group in singulars if group and group.count > 1), None)

    def _part_of_a_name(self, key: str) -> Character | None:
        return self._guess(key) if names.matching(self._ctx, key, most=1) else None

    def _guess(self, key: str) -> Character:
        character = names.guess(self._ctx, key, anyones=self._anyones)
        self.guessed += [character] if character.is_npc else []
        return character


def _part_of(group: Character, part: dict[str, str | None], key: str) -> Named:
    numbers = [int(number) for name in ("count", "first", "last") if (number := part.get(name))]
    if not 1 <= numbers[0] <= numbers[-1] <= group.count:
        hint = " Change that with /npc add." if group.is_npc else ""
        raise UserError(f"{group.name} numbers {group.count}, so “{key}” can't be right.{hint}")
    if part.get("count"):
        return Named("character", group.id, count=numbers[0])
    return Named("character", group.id, (numbers[0], numbers[-1]))


def _is_down(ledgers: Ledgers, each: Pick) -> bool:
    return each.character.is_npc and ledgers[each.character].is_down(each.member)


def _of_character(ctx: TableContext, item: Named, anyones: bool) -> list[Pick]:
    character = characters.get(ctx.db, ctx.table, item.character_id)
    if not character or (character.is_npc and not ctx.is_gm):
        return []
    first, last = item.members or (1, character.count)
    return members((names.at_this_table if anyones else names.editable)(ctx, character))[first - 1 : last]


def _party(ctx: TableContext, anyones: bool) -> list[Pick]:
    if not anyones:
        ctx.require_gm("name the whole party")
    if party := characters.party(ctx.db, ctx.table.id):
        return [Pick(character) for character in party]
    raise UserError(
        "Nobody is in the party yet. Players press Join or use /character create; or name someone in “who”."
    )


def _failed(ctx: TableContext) -> tuple[list[Pick], bool]:
    """Those who failed the table's last save or call, and whether its outcome was hidden."""
    ctx.require_gm("name those who failed")
    recent = islice(roll_sets.search(ctx.db, ctx.table.id, roll_sets.Filter()), _ROLL_SETS_SEARCHED)
    last = next((each for each in recent if each.is_save and each.rolls and not each.is_repeat), None)
    if last is None:
        raise UserError("There is no recent save at this table for anyone to have failed.")
    picks = []
    for roll in last.rolls:
        character = characters.get(ctx.db, ctx.table, roll.character_id or 0)
        if character and roll.result and roll.result.failed and roll.member <= character.count:
            picks.append(Pick(character, roll.member))
    if not picks:
        raise UserError(f"Nobody failed the last save{', so far' if last.is_open else ''}.")
    return picks, not policy.table_sees_outcome(last.secrecy)
