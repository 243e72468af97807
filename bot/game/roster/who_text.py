"""Reads the text of `who` into ids, and writes those back as text."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.roster import names
from bot.store import characters
from bot.store.records import Character, Named
from bot.text import normal

MAX_ROLLS = 150
PARTY, FAILED = "party", "failed"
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


class WhoReader:
    """`guessed` collects the NPCs that only part of a name found."""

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
        if first is None:
            return
        party = {each.id for each in characters.party(ctx.db, ctx.table.id) if "party" in kinds}
        included = party | {item.character_id for item in named if not item.excluded}
        for item in (item for item in named[first:] if item.kind == "character"):
            name = describe(ctx, [replace(item, excluded=False)])
            if item.excluded and item.character_id not in included and "failed" not in kinds:
                raise UserError(f"{name} isn't among those named, and so can't be left out.")
            if not item.excluded and item.character_id in party:
                raise UserError(f"{name} is in the party already. To leave them out, write -{name}.")
            if not item.excluded and any(_may_cover(earlier, item) for earlier in named[:first]):
                raise UserError(f"To leave out {name}, write -{name}. To add them, name them before anyone left out.")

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


def _may_cover(earlier: Named, later: Named) -> bool:
    if earlier.kind == "failed":
        return True
    if earlier.character_id != later.character_id:
        return False
    if not (earlier.members and later.members):
        return True
    return earlier.members[0] <= later.members[1] and later.members[0] <= earlier.members[1]


def _part_of(group: Character, part: dict[str, str | None], key: str) -> Named:
    numbers = [int(number) for name in ("count", "first", "last") if (number := part.get(name))]
    if numbers[0] > numbers[-1]:
        raise UserError(f"Put the lower number first: {group.name} {numbers[-1]}-{numbers[0]}.")
    if not 1 <= numbers[0] <= numbers[-1] <= group.count:
        hint = " Change that with /npc add." if group.is_npc else ""
        raise UserError(f"{group.name} numbers {group.count}, so “{key}” can't be right.{hint}")
    if part.get("count"):
        return Named("character", group.id, count=numbers[0])
    return Named("character", group.id, (numbers[0], numbers[-1]))
