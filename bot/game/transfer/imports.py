"""Exporting and importing characters. An import is all or nothing."""

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.characters import lifecycle as characters
from bot.game.characters import sheets
from bot.game.context import TableContext
from bot.game.history.exports import File, Format
from bot.game.roster import picks as roster
from bot.game.transfer.character_files import Incoming, as_entry, write
from bot.rules.sheet import Sheet, Stats, entry
from bot.store import characters as stored
from bot.store.records import Character
from bot.text import fold


class Imported(Struct, frozen=True):
    created: list[str]
    updated: list[str]
    unchanged: list[str]


class WouldOverwriteError(UserError):
    def __init__(self, sheets: list[str]) -> None:
        super().__init__("That would overwrite existing sheets.")
        self.sheets = sheets


def export(ctx: TableContext, file_format: Format, who: str | None) -> File:
    """By default the user's own characters and, for a GM, the table's NPCs."""
    if who:
        chosen = list(dict.fromkeys(pick.character for pick in roster.pick(ctx, who)))
    else:
        chosen = stored.containing(ctx.db, ctx.table, "", npcs=False, owner_id=ctx.user_id)
        chosen += stored.npcs_of(ctx.db, ctx.table) if ctx.is_gm else []
    if not chosen:
        raise UserError("You have no characters here to export. Make one with /character create.")
    entries = [as_entry(each, stored.sheets(ctx.db, each.id)) for each in sorted(chosen, key=lambda c: fold(c.name))]
    return write(ctx.world, entries, file_format)


def apply(ctx: TableContext, incoming: list[Incoming], overwrite: bool) -> Imported:
    done, replaced = Imported([], [], []), []
    for each in incoming:
        character, is_new = _place(ctx, each)
        changes = False
        for ruleset, sheet in each.sheets.items():
            old, _ = stored.sheet(ctx.db, character.id, ruleset.name)
            new = sheet if each.has_gear else replace(old, stats=_respelt(sheet.stats, old.stats))
            if new != old:
                changes = True
                replaced += [f"{character.name} ({ruleset.name})"] if old != Sheet() else []
                sheets.save(ctx, ruleset, character, new)
        if each.npc_count is not None and each.npc_count != character.count:
            changes = True
            replaced.append(f"{character.name} (count)")
            characters.resize(ctx, character, each.npc_count)
        (done.created if is_new else done.updated if changes else done.unchanged).append(character.name)
    if replaced and not overwrite:
        raise WouldOverwriteError(replaced)
    return done


def _place(ctx: TableContext, incoming: Incoming) -> tuple[Character, bool]:
    is_npc = incoming.npc_count is not None
    if is_npc:
        ctx.require_gm("import NPCs")
    found = stored.named(ctx.db, ctx.table, fold(incoming.name), npcs=ctx.is_gm)
    # A row that doesn't say it is an NPC still means the GM's NPC, if that is the only one of the name.
    if existing := [each for each in found if each.is_npc == is_npc] or ([] if is_npc else found):
        return roster.editable(ctx, existing[0]), False
    character = characters.add(ctx, incoming.name, None if is_npc else ctx.user_id, incoming.npc_count or 1)
    if not is_npc and not roster.active(ctx):
        stored.set_active(ctx.db, ctx.table.id, ctx.user_id, character.id)
    return character, True


def _respelt(stats: Stats, old: Stats) -> Stats:
    """One column serves every sheet, whatever the letter case that each gave its entry."""
    return {(entry(old, name) or (name,))[0]: value for name, value in stats.items()}
