"""Turns a `who` into the characters, and members of groups, that it means now."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.roster import names
from bot.game.roster.bearers import EffectsByBearer
from bot.game.roster.death import is_dead
from bot.game.roster.ledger import Ledgers
from bot.game.roster.who_text import WhoReader, check_size
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import TABLE
from bot.store import characters, roll_sets
from bot.store.records import Character, Named
from bot.text import listing

THE_PARTY = (Named("party"),)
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
    reader = WhoReader(ctx, anyones)
    return replace(expand(ctx, reader.read(who), anyones=anyones, fallen=fallen), guessed=tuple(reader.guessed))


def pick_some(ctx: TableContext, who: str | None, *, anyones: bool = False, fallen: bool = False) -> Picked:
    picked = pick(ctx, who, anyones=anyones, fallen=fallen)
    if not picked.picks and ctx.is_gm and not names.active(ctx):
        raise UserError("Say who this is for: give “who” a name, or party.")
    return picked if picked.picks else Picked([Pick(names.find(ctx, None))])


def pick_openly(ctx: TableContext, who: str | None, *, fallen: bool = False) -> Picked:
    """For whatever the table is bound to notice."""
    picked = pick_some(ctx, who, fallen=fallen)
    refuse_secret(picked)
    refuse_unseen(ctx, picked.guessed)
    return picked


def refuse_secret(picked: Picked) -> None:
    if picked.secret:
        raise UserError("The last save was hidden, so this would show who failed it. Name them instead.")


def read(ctx: TableContext, who: str) -> tuple[Named, ...]:
    """For keeping. Every NPC must be named in full, since it may be rolled for in public."""
    reader = WhoReader(ctx, anyones=False)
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
    ledgers, effects, left_out = Ledgers(ctx), EffectsByBearer(ctx), []
    secret = names_npcs = False
    for item in named:
        if item.kind == "failed":
            found, hidden = _failed(ctx)
            secret |= hidden
        else:
            found = _party(ctx, anyones) if item.kind == "party" else _of_character(ctx, item, anyones)
        if item.kind == "character" and not found and not item.excluded:
            left_out.append("someone who has been deleted")
        elif found and item.members and item.members[1] > found[-1].member and not item.excluded:
            left_out.append(f"those after {found[-1].name} (no longer in the group)")
        names_npcs |= any(each.character.is_npc for each in found)
        if item.excluded:
            excluded.update(found[: item.count])
            continue
        standing = [each for each in found if fallen or not _is_down(ledgers, each)]
        if item.count and not fallen:  # Or the dead would take places that were meant for the living.
            standing = [each for each in standing if not is_dead(ctx, effects[each.bearer], TABLE)]
        if found and not standing:
            left_out.append(f"{found[0].name if len(found) == 1 else found[0].character.name} (down)")
        elif found and len(standing) < (item.count or 0):
            left_out.append(f"{(item.count or 0) - len(standing)} of {found[0].character.name} (down)")
        picks.update(dict.fromkeys(standing[: item.count]))
        check_size(len(picks))
    chosen = [each for each in picks if each not in excluded]
    remark = f"Left out: {listing(left_out)}." if left_out else ""
    if not chosen:
        raise UserError(f"That leaves nobody. {remark}{' Name others in “who”.' * bool(remark)}".strip())
    if len(chosen) > 1 and not anyones:
        ctx.require_gm("name several at once")
    return Picked(chosen, named, secret, names_npcs, left_out=remark)


def not_down(ctx: TableContext, picks: Iterable[Pick]) -> list[Pick]:
    ledgers = Ledgers(ctx)
    return [each for each in picks if not _is_down(ledgers, each)]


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
