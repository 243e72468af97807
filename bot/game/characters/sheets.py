"""Reading and editing a character's sheet and gear."""

import re
from collections import Counter

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.characters import lifecycle
from bot.game.context import TableContext
from bot.game.effects import by_hand, healing, listing
from bot.game.notices import Text
from bot.game.roster import names, who
from bot.game.tables import settings
from bot.game.transfer.reading import Pasted, read_stats
from bot.options import Lookup, fields_of
from bot.rules.gear import MAX_GEAR, checked_gear
from bot.rules.roller import Roller
from bot.rules.ruleset import GearOptions, Ruleset, Section
from bot.rules.sheets.layout import HP, Changes, Gear, Sheet, Stats, changed, entry, value_text
from bot.rules.sheets.stat import ListStat
from bot.store import characters
from bot.store.records import Character
from bot.text import clip, did_you_mean, fold, without_save

_SIGNED = re.compile(r"(?<!\w)[+-]\d[\dd]*")


class SheetView(Struct, frozen=True):
    character: Character
    sheet: Sheet
    destroyed: list[str]
    derived: list[Section]


def show(ctx: TableContext, ruleset: Ruleset, character_id: int) -> SheetView:
    character = names.by_id(ctx, character_id)
    sheet = sheet_of(ctx, ruleset, character)
    known = [
        each for each in listing.known(ctx, listing.on(ctx, who.members(character))) if each.ruleset == ruleset.name
    ]
    # A group shares its sheet, so a piece is lost from that only once every member has lost it.
    losses = Counter(each.effect.disables for each in known)
    first = (each.effect for each in known if each.member == 1)
    effects = tuple(each for each in first if not each.disables or losses[each.disables] >= character.count)
    stats = ruleset.sheet.defaults | sheet.stats
    roller = Roller(character.name, ruleset.name, ctx.house(ruleset), character.id, stats, sheet.gear, effects)
    intact = roller.intact_gear()
    destroyed = [piece.name for piece in sheet.gear if piece not in intact]
    return SheetView(character, sheet, destroyed, list(ruleset.derive(roller)))


def set_stats(ctx: TableContext, ruleset: Ruleset, character: Character, text: str) -> Stats:
    """Gives the old values of the entries that it has replaced."""
    old = sheet_of(ctx, ruleset, character).stats
    pasted = read_stats(text, ruleset, old, character.name)
    kept = {name: old[name] for name in old if name not in pasted.changes}
    _preview(ctx, pasted, pasted.changes, character, kept)
    _change(ctx, ruleset, character, pasted.changes)
    return {name: value for name, value in old.items() if pasted.changes.get(name, value) != value}


def surprises(ctx: TableContext, ruleset: Ruleset, character: Character, replaced: Stats) -> str:
    """A warning if an edit has shortened a list, or changed a score that a written save overrides."""
    now = sheet_of(ctx, ruleset, character).stats
    lists = {
        name: old for name, old in replaced.items() if name in now and isinstance(ruleset.sheet.known(name), ListStat)
    }
    lost = {name: old for name, old in lists.items() if not {*str(old).split(", ")} <= {*str(now[name]).split(", ")}}
    warnings = [f"That replaces {stats_text(lost)}. To keep both, list them together."] * bool(lost)
    saves = [f"{name} save" for name in replaced if ruleset.sheet.known(f"{name} save") and name in now]
    if kept := {name: now[name] for name in saves if name in now and name not in replaced}:
        warnings.append(f"The sheet's {stats_text(kept)} still counts in place of the score. Change that too.")
    return " ".join(warnings)


def join(ctx: TableContext, name: str, text: str | None) -> tuple[Ruleset, Character, str]:
    """Make a character, or bring back one of the user's own, with their stats in the table's ruleset.

    An empty sheet has nothing to lose, so it is filled with no preview. Whatever wasn't read is given last.
    """
    ruleset, found = settings.ruleset_in_play(ctx), characters.named(ctx.db, ctx.table, fold(name), npcs=False)
    if found and found[0].owner_id != ctx.user_id:
        raise UserError(
            f"Someone else has a character called {found[0].name}. Choose another name or, if that one is meant "
            "for you, ask them or the GM to use /character give."
        )
    if not found and (active := names.active(ctx)):
        question = f"A new character takes {active.name}'s place in the party. To fix a name, use /character rename."
        ctx.ask("replace", question, {"yes": "Make a new one"})
    party = characters.party(ctx.db, ctx.table.id)
    character = found[0] if found else lifecycle.create(ctx, name)
    lifecycle.seat(ctx, character)
    left_out = []
    if text and sheet_of(ctx, ruleset, character).stats:
        set_stats(ctx, ruleset, character, text)
    elif text:
        pasted = read_stats(text, ruleset, (), character.name)
        left_out = [clip(reason, 300) for reason in pasted.left_out]
        _change(ctx, ruleset, character, pasted.changes)
    if character not in party:
        outbox.owe(ctx, outbox.channel(ctx.invoker.channel_id), Text(f"{character.name} joins the party."))
    return ruleset, character, "\n".join(left_out)


def edit(ctx: TableContext, ruleset: Ruleset, character_id: int, opened: Stats, text: str) -> None:
    """Apply what was changed in the form, so that a point spent while it was open stays spent."""
    character, layout = names.by_id(ctx, character_id), ruleset.sheet
    was, box = layout.defaults | opened, {line.strip() for line in layout.write(opened).splitlines()}
    untouched = "\n".join(line for line in text.splitlines() if line.strip() in box)
    added = "\n".join(line for line in text.splitlines() if line.strip() not in box)
    # The lines that the box opened with give way to whatever is typed or pasted among them.
    pasted = read_stats(added, ruleset, opened, character.name)
    given = {name: value for name, value in pasted.changes.items() if value is not None or name in was}
    now = layout.read(untouched, opened) | given
    changes = {name: now.get(name) for name in (*was, *now) if now.get(name) != was.get(name)}
    _preview(ctx, pasted, pasted.changes | {name: changes[name] for name in opened if name in changes}, character, {})
    _change(ctx, ruleset, character, changes)


def fill_in(ctx: TableContext, ruleset_name: str, character_id: int, stats: Stats) -> None:
    _change(ctx, ctx.world.ruleset(ruleset_name), names.by_id(ctx, character_id), dict(stats))


def set_gear(ctx: TableContext, ruleset: Ruleset, whose: str | None, options: GearOptions, remove: bool) -> Character:
    """Add a piece, change the options given for one that exists, or remove it. With no name, only look."""
    character = names.find(ctx, whose)
    given: Stats = to_builtins(options)
    if options.name is None:
        if given or remove:
            raise UserError("Say which piece of gear in “name”.")
        return character
    sheet, key = sheet_of(ctx, ruleset, character), fold(options.name)
    pieces = {fold(piece.name): piece for piece in sheet.gear}
    if remove:
        if len(given) > 1:
            raise UserError("“remove” takes only the piece's “name”.")
        if not pieces.pop(key, None):
            hint = did_you_mean(options.name, (piece.name for piece in sheet.gear))
            raise UserError(f"{character.name} has no {options.name}.{hint}")
    else:
        if key not in pieces and given.keys() == {"name", "equipped"}:
            _refuse_near_miss(options.name, [piece.name for piece in sheet.gear])
        if key not in pieces and given.keys() == {"name"} and (signed := _SIGNED.search(options.name)):
            raise UserError(f"A name adds nothing to a roll. Give “bonus” too: {signed[0]}, or 0 if it has none.")
        pieces[key] = checked_gear(
            ruleset, given | {"name": pieces[key].name} if key in pieces else given, pieces.get(key)
        )
        _check_traits(ruleset, sheet, pieces[key])
    if given.keys() != {"name", "equipped"}:
        by_hand.mend_gear(ctx, ruleset, character, key)
    elif options.equipped and character.count == 1 and key in map(fold, show(ctx, ruleset, character.id).destroyed):
        raise UserError(f"{pieces[key].name} is destroyed. To replace it, give its name without “equipped”.")
    save(ctx, ruleset, character, replace(sheet, gear=tuple(pieces.values())))
    return character


def sheet_of(ctx: TableContext, ruleset: Ruleset, character: Character) -> Sheet:
    return characters.sheet(ctx.db, character.id, ruleset.name).sheet


def save(ctx: TableContext, ruleset: Ruleset, character: Character, sheet: Sheet) -> None:
    if len(sheet.gear) > MAX_GEAR:
        raise UserError(f"The limit is {MAX_GEAR} pieces of gear on a sheet. Remove one first.")
    old = sheet_of(ctx, ruleset, character)
    if character.owner_id not in (None, ctx.user_id) and sheet != old:
        lifecycle.tell_owner(
            ctx, character, f"changed {character.name}'s {ruleset.name} sheet: {_difference(old, sheet)}"
        )
    characters.save_sheet(ctx.db, character.id, ruleset.name, sheet)
    if HP in old.stats and old.stats[HP] != sheet.stats.get(HP):
        healing.follow_maximum(ctx, character, int(old.stats[HP]), int(sheet.stats.get(HP, 0)))


def stats_text(stats: Changes | Stats) -> str:
    return ", ".join(f"{name} {'removed' if value is None else value_text(value)}" for name, value in stats.items())


def _preview(ctx: TableContext, pasted: Pasted, changes: Changes, character: Character, kept: Stats) -> None:
    """Unless the text was a plain list, nothing is stored until the user has seen how it was read."""
    if pasted.needs_preview:
        source = f" of {pasted.name}" if pasted.name and fold(pasted.name) != fold(character.name) else ""
        read = f"For {character.name}, I read these stats{source}: {clip(stats_text(changes), 800)}."
        reasons = [clip(reason, 300) for reason in pasted.left_out]
        reasons += [f"These stay from before: {clip(stats_text(kept), 300)}."] if kept else []
        ctx.ask("preview", "\n".join([read, *reasons, "Nothing is stored until you press Import."]), {"yes": "Import"})


def _difference(old: Sheet, new: Sheet) -> str:
    stats = {
        name: new.stats.get(name) for name in (*old.stats, *new.stats) if old.stats.get(name) != new.stats.get(name)
    }
    gear = dict.fromkeys(piece.name for piece in (*old.gear, *new.gear) if (piece in old.gear) != (piece in new.gear))
    return clip(", ".join(filter(None, (stats_text(stats), *gear))), 600)


def _refuse_near_miss(name: str, gear: list[str]) -> None:
    """Taking off a piece by part of its name would add an empty one, and leave the real one on."""
    longer = (f" Did you mean {each}?" for each in gear if fold(name) in fold(each))
    if hint := next(longer, "") or did_you_mean(name, gear, cutoff=0.7):
        raise UserError(f"There is no gear called {name}.{hint} To add it, leave out “equipped” at first.")


def _check_traits(ruleset: Ruleset, sheet: Sheet, gear: Gear) -> None:
    """Gear for a mistyped entry would silently never count."""
    for field in fields_of(ruleset.gear) if ruleset.gear else ():
        value = str(gear.traits.get(field.name, "")) if field.option.lookup is Lookup.SHEET_ENTRIES else ""
        if not value or entry(sheet.stats, value) or entry(sheet.stats, without_save(value)):
            continue
        if re.search(r"[/&+]", value):
            raise UserError(f"The sheet has no {value}. Gear helps one entry, or all: for two, add two pieces.")
        longer = (f" Did you mean {name}?" for name in sheet.stats if _overlap(fold(name), fold(value)))
        if hint := did_you_mean(value, sheet.stats, cutoff=0.8) or next(longer, ""):
            raise UserError(f"The sheet has no {value}.{hint} If not, add it to the sheet first.")


def _overlap(name: str, typed: str) -> bool:
    is_a_word = typed in re.split(r"[ /]", name) or name in typed.split()
    return is_a_word or name.startswith(typed) or typed.startswith(name)


def _change(ctx: TableContext, ruleset: Ruleset, character: Character, changes: Changes) -> None:
    sheet = sheet_of(ctx, ruleset, character)
    save(ctx, ruleset, character, replace(sheet, stats=changed(sheet.stats, changes)))
