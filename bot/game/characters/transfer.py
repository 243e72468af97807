"""Exporting characters, and storing those that were read from a file."""

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.characters import lifecycle, sheets
from bot.game.context import TableContext
from bot.game.files import File, Format
from bot.game.roster import names, who
from bot.game.transfer.character_files import as_entry, write
from bot.game.transfer.readers.conventions import needed_over
from bot.game.transfer.records import Incoming
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import Changes, Sheet, changed, entry
from bot.store import characters
from bot.store.characters import Seat
from bot.store.records import Character
from bot.text import clip, fold, listing

# A GM who imports up to this many players' characters has brought the party.
_LARGEST_PARTY = 12


class Imported(Struct, frozen=True):
    created: list[str] = []
    updated: list[str] = []
    unchanged: list[str] = []
    refused: list[str] = []
    to_give: list[str] = []  # New characters that a GM holds, and that have joined the party.
    some_are_benched: bool = False


class Forecast(Struct, frozen=True):
    accepted: list[tuple[Incoming, bool]] = []  # Each with whether it updates a character that exists.
    refused: list[str] = []
    by_gm: bool = False


def export(ctx: TableContext, file_format: Format, whose: str | None) -> File:
    """By default the user's own characters and, for a GM, the table's NPCs."""
    if whose:
        chosen = list(dict.fromkeys(pick.character for pick in who.pick(ctx, whose, fallen=True).picks))
    else:
        chosen = [each for each in names.matching(ctx, "") if each.owner_id in (None, ctx.user_id)]
    if not chosen:
        raise UserError("You have no characters here to export. Make one with /character create.")
    entries = [
        as_entry(each.name, each.count if each.is_npc else None, characters.sheets(ctx.db, each.id))
        for each in sorted(chosen, key=lambda each: fold(each.name))
    ]
    return File(f"characters.{file_format}", write(list(ctx.world.rulesets.values()), entries, file_format))


def becomes_npc(incoming: Incoming, npcs: bool | None, *, by_gm: bool) -> bool:
    """Unless the `npcs` option says, a GM's monsters are NPCs."""
    return incoming.npc_count is not None or (incoming.is_monster and by_gm) if npcs is None else npcs


def foresee(ctx: TableContext, incoming: list[Incoming], npcs: bool | None) -> Forecast:
    _check_allowed(ctx, incoming, npcs)
    forecast = Forecast(by_gm=ctx.is_gm)
    for each in incoming:
        try:
            if not (existing := _existing(ctx, each, npcs)):
                each = _as_new(each)
                new = Character(0, each.name, *_owner_and_count(ctx, each, npcs))
                lifecycle.refuse_duplicate(ctx, new, has_namesake=each.has_namesake)
            shown = replace(each, is_monster=True) if existing and existing.is_npc else each
            forecast.accepted.append((shown, existing is not None))
        except UserError as refusal:
            forecast.refused.append(f"{each.name}: {refusal}")
    if not forecast.accepted:
        raise UserError(f"Nothing in that file can be imported. {' '.join(forecast.refused[:3])}")
    return forecast


def store(ctx: TableContext, incoming: list[Incoming], npcs: bool | None, foreseen: Forecast | None = None) -> Imported:
    """A character that can't be stored is named, and doesn't cost the rest. Overwriting is asked about first."""
    if foreseen and foreseen.by_gm != ctx.is_gm:
        raise UserError("Whether you are a GM has changed since the preview. Import the file again.")
    _check_allowed(ctx, incoming, npcs)
    done, overwritten, new_players = Imported(), list[str](), []
    headcount = lifecycle.Headcount()
    updates = {each.name for each, exists in (foreseen or Forecast()).accepted if exists}
    incoming = [each if each.name in updates else _as_new(each) for each in incoming]
    for each in incoming:
        try:
            if each.name in updates and not _existing(ctx, each, npcs):
                raise UserError("It has been renamed or deleted since the preview. Import the file again.")
            character, is_new = _place(ctx, each, npcs, headcount)
            changes = _update(ctx, character, each, overwritten, is_new=is_new)
        except UserError as refusal:
            kind = " (NPC)" * becomes_npc(each, npcs, by_gm=ctx.is_gm) * (each.name in done.created)
            done.refused.append(f"{each.name}{kind}: {refusal}")
            continue
        (done.created if is_new else done.updated if changes else done.unchanged).append(character.name)
        new_players += [character] if is_new and not character.is_npc else []
    if len(done.refused) == len(incoming):
        raise UserError(f"Nothing was imported. {' '.join(done.refused[:3])}")
    if overwritten:
        question = f"This would overwrite {listing([clip(each, 120) for each in overwritten], most=8)}."
        ctx.ask("overwrite", f"{question} Nothing has been imported yet.", {"yes": "Overwrite"})
    is_party = ctx.is_gm and 1 < len(new_players) <= _LARGEST_PARTY
    # A lone character among a GM's monsters is more likely their leader, whose hit points the party mustn't see.
    is_own = not names.active(ctx) and (not ctx.is_gm or len(incoming) == 1)
    for character in (seated := new_players if is_party else new_players[: int(is_own)]):
        # A GM who imports the party isn't playing its first member.
        characters.bring(ctx.db, ctx.table.id, character.id, Seat.ALSO if is_party else Seat.ACTIVE)
    is_benched = not ctx.is_gm and len(seated) < len(new_players)
    return replace(done, to_give=[each.name for each in seated if ctx.is_gm], some_are_benched=is_benched)


def _as_new(incoming: Incoming) -> Incoming:
    """In doubt it is an NPC, since a foe that joined the party would show its hit points."""
    return replace(incoming, is_monster=True) if incoming.may_be_a_foe else incoming


def _check_allowed(ctx: TableContext, incoming: list[Incoming], npcs: bool | None) -> None:
    if any(becomes_npc(each, npcs, by_gm=ctx.is_gm) for each in incoming):
        ctx.require_gm("import NPCs")


def _existing(ctx: TableContext, incoming: Incoming, npcs: bool | None) -> Character | None:
    is_npc = becomes_npc(incoming, npcs, by_gm=ctx.is_gm)
    found = characters.named(ctx.db, ctx.table, fold(incoming.name), npcs=ctx.is_gm)
    # A row that doesn't say it is an NPC still means the GM's NPC, if that is the only one of the name.
    is_either = not (is_npc or npcs is False or incoming.has_namesake)
    if is_either and len(found) > 1:
        raise UserError("A character and an NPC share that name. Say which this is with “npcs”.")
    existing = [each for each in found if each.is_npc == is_npc] or (found if is_either else [])
    return names.editable(ctx, existing[0]) if existing else None


def _place(
    ctx: TableContext, incoming: Incoming, npcs: bool | None, headcount: lifecycle.Headcount
) -> tuple[Character, bool]:
    if existing := _existing(ctx, incoming, npcs):
        return existing, False
    return lifecycle.add(
        ctx, incoming.name, *_owner_and_count(ctx, incoming, npcs), headcount, has_namesake=incoming.has_namesake
    ), True


def _owner_and_count(ctx: TableContext, incoming: Incoming, npcs: bool | None) -> tuple[int | None, int]:
    return (None, incoming.npc_count or 1) if becomes_npc(incoming, npcs, by_gm=ctx.is_gm) else (ctx.user_id, 1)


def _update(
    ctx: TableContext, character: Character, incoming: Incoming, overwritten: list[str], *, is_new: bool
) -> bool:
    """Whether anything changed. What is replaced or erased is added to `overwritten`."""
    # Whatever can be refused comes first, so that a character is imported whole or not at all.
    old = {each: Sheet() if is_new else sheets.sheet_of(ctx, each, character) for each in incoming.sheets}
    new = {r: sheet if incoming.complete else _merged(old[r], r, incoming) for r, sheet in incoming.sheets.items()}
    if resizes := character.is_npc and incoming.npc_count not in (None, character.count):
        lifecycle.resize(ctx, character, incoming.npc_count or 1)
        overwritten.append(f"{character.name} (count)")
    whose = "the NPC " if character.is_npc else "" if character.owner_id == ctx.user_id else "a player's "
    named = f"{whose}{character.name}"
    for ruleset, sheet in new.items():
        lost = [name for name, value in old[ruleset].stats.items() if sheet.stats.get(name) != value]
        lost += [piece.name for piece in old[ruleset].gear if piece not in sheet.gear]
        overwritten += [f"{named} ({ruleset.name}: {listing(lost, most=5)})"] if lost else []
        if is_new and sheet != old[ruleset]:  # It has no owner to tell, and no hit points to follow.
            characters.save_sheet(ctx.db, character.id, ruleset.name, sheet)
        elif sheet != old[ruleset]:
            sheets.save(ctx, ruleset, character, sheet)
    return resizes or new != old


def _merged(old: Sheet, ruleset: Ruleset, incoming: Incoming) -> Sheet:
    """Entries that the file lacks stay, and one column serves every sheet, whatever its own spelling."""
    cleared: Changes = dict.fromkeys(incoming.cleared.get(ruleset, ()))
    stats = cleared | incoming.sheets[ruleset].stats | needed_over(old.stats, incoming.plain_saves)
    respelt = {(entry(old.stats, name) or (name,))[0]: value for name, value in stats.items()}
    return replace(old, stats=changed(old.stats, dict(respelt)))
