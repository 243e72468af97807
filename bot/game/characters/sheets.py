"""Reading and editing a character's sheet and gear."""

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from bot.dice import parse_bonus
from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.effects import by_hand as effects
from bot.game.roster import picks as roster
from bot.options import Lookup, fields_of
from bot.rules.roller import Roller
from bot.rules.ruleset import GearOptions, Ruleset, Section
from bot.rules.sheet import Changes, Gear, Sheet, Stats, changed, entry
from bot.store import characters
from bot.store.records import Character
from bot.text import did_you_mean, fold

MAX_GEAR = 50


class SheetView(Struct, frozen=True):
    character: Character
    sheet: Sheet
    destroyed: list[str]
    derived: list[Section]


def show(ctx: TableContext, ruleset: Ruleset, character_id: int) -> SheetView:
    character = roster.by_id(ctx, character_id)
    sheet = _sheet(ctx, ruleset, character)
    known = tuple(effect for effect in effects.known_on(ctx, character) if effect.ruleset == ruleset.name)
    stats = ruleset.sheet.defaults | sheet.stats
    saver = Roller(character.name, ruleset.name, ctx.house(ruleset), character.id, stats, sheet.gear, known)
    intact = saver.intact_gear()
    destroyed = [piece.name for piece in sheet.gear if piece not in intact]
    return SheetView(character, sheet, destroyed, list(ruleset.derive(saver)))


def set_stats(ctx: TableContext, ruleset: Ruleset, who: str | None, stats: str) -> Character:
    character = roster.find(ctx, who)
    _change(ctx, ruleset, character, ruleset.sheet.read(stats, _sheet(ctx, ruleset, character).stats))
    return character


def edit(ctx: TableContext, ruleset: Ruleset, character_id: int, opened: Stats, text: str) -> None:
    """Apply what was changed in the form, so that a point spent while it was open stays spent."""
    character = roster.by_id(ctx, character_id)
    was, now = ruleset.sheet.defaults | opened, ruleset.sheet.read(text, opened)
    changes = {name: now.get(name) for name in (*was, *now) if now.get(name) != was.get(name)}
    _change(ctx, ruleset, character, changes)


def fill_in(ctx: TableContext, ruleset_name: str, character_id: int, values: dict[str, str]) -> None:
    ruleset, character = ctx.world.ruleset(ruleset_name), roster.by_id(ctx, character_id)
    stats = _sheet(ctx, ruleset, character).stats
    _change(ctx, ruleset, character, ruleset.sheet.read_pairs(values.items(), (*stats, *values)))


def set_gear(ctx: TableContext, ruleset: Ruleset, who: str | None, options: GearOptions, remove: bool) -> Character:
    """Add a piece, change the options given for one that exists, or remove it. With no name, only look."""
    character = roster.find(ctx, who)
    given: Stats = to_builtins(options)
    if options.name is None:
        if given or remove:
            raise UserError("Say which piece of gear in “name”.")
        return character
    sheet = _sheet(ctx, ruleset, character)
    pieces = {fold(piece.name): piece for piece in sheet.gear}
    key = fold(options.name)
    if remove:
        if len(given) > 1:
            raise UserError("“remove” takes only the piece's “name”.")
        if not pieces.pop(key, None):
            names = [piece.name for piece in sheet.gear]
            raise UserError(f"{character.name} has no {options.name}.{did_you_mean(options.name, names)}")
        effects.forget_loss(ctx, ruleset, character, key)
    else:
        pieces[key] = checked_gear(
            ruleset, given | {"name": pieces[key].name} if key in pieces else given, pieces.get(key)
        )
        _check_traits(ruleset, sheet, pieces[key])
    save(ctx, ruleset, character, replace(sheet, gear=tuple(pieces.values())))
    return character


def checked_gear(ruleset: Ruleset, given: Stats, old: Gear | None = None) -> Gear:
    """A piece of gear from its options, over those that it had."""
    if ruleset.gear is None:
        raise UserError(f"The {ruleset.name} ruleset has no gear.")
    options = ruleset.gear(**(gear_options(old) if old else {}) | given).settled(given)  # type: ignore[arg-type]
    values: Stats = to_builtins(options)
    if options.bonus:
        parse_bonus(options.bonus)
    traits = {name: value for name, value in values.items() if name not in GearOptions.__struct_fields__}
    return Gear(
        options.name or "", None if options.bonus == "0" else options.bonus, options.equipped is not False, traits
    )


def gear_options(gear: Gear) -> Stats:
    return {
        "name": gear.name,
        "equipped": gear.equipped,
        **({"bonus": gear.bonus} if gear.bonus else {}),
        **gear.traits,
    }


def save(ctx: TableContext, ruleset: Ruleset, character: Character, sheet: Sheet) -> None:
    if len(sheet.gear) > MAX_GEAR:
        raise UserError(f"The limit is {MAX_GEAR} pieces of gear on a sheet. Remove one first.")
    characters.save_sheet(ctx.db, character.id, ruleset.name, sheet)


def _check_traits(ruleset: Ruleset, sheet: Sheet, gear: Gear) -> None:
    """Gear for a mistyped entry would silently never count."""
    for field in fields_of(ruleset.gear) if ruleset.gear else ():
        value = str(gear.traits.get(field.name, "")) if field.option.lookup is Lookup.SHEET_ENTRIES else ""
        if value and not entry(sheet.stats, value) and (hint := did_you_mean(value, sheet.stats, cutoff=0.8)):
            raise UserError(f"The sheet has no {value}.{hint} If not, add it to the sheet first.")


def _sheet(ctx: TableContext, ruleset: Ruleset, character: Character) -> Sheet:
    return characters.sheet(ctx.db, character.id, ruleset.name)[0]


def _change(ctx: TableContext, ruleset: Ruleset, character: Character, changes: Changes) -> None:
    sheet = _sheet(ctx, ruleset, character)
    save(ctx, ruleset, character, replace(sheet, stats=changed(sheet.stats, changes)))
