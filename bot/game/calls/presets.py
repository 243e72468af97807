"""Saves and calls kept under a name. A GM's belong to the table; a player's are their own."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.calls import spells, starting
from bot.game.characters.sheets import stats_text
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import publishing, validation
from bot.game.rolls.request import Request, roll_types
from bot.game.rolls.resolver import Resolver
from bot.game.roster import names, who, who_text
from bot.game.secrecy import policy
from bot.options import Lookup, fields_of
from bot.rules.notation.damage import with_usual_type
from bot.rules.notation.damage_types import type_named_by
from bot.rules.notation.durations import Duration
from bot.rules.roll_type import Save
from bot.rules.ruleset import SAVE, Ruleset
from bot.rules.sheets.layout import Stats
from bot.store import characters, presets, roll_sets
from bot.store.records import Preset, RollSet, Secrecy
from bot.text import clip, fold, listing

MAX_PRESETS = 200
_NAME = "preset"


class PresetView(Struct, frozen=True):
    name: str
    command: str
    options: Stats


def keep(ctx: TableContext, name: str, reference: str | None) -> PresetView:
    """The asker's last save or call, or the one that they name."""
    earlier = _chosen(ctx, reference) if reference else next(started_by(ctx), None)
    if earlier is None:
        raise UserError("Give “what” and “target”, or make a save first and then keep it with /preset add.")
    ruleset = ctx.world.ruleset(earlier.ruleset)
    is_a_spell = not ctx.is_gm and (earlier.spell or spells.is_casting(ruleset, earlier.roll_type))
    labels = (
        each.name for each in fields_of(ruleset.roll_types[earlier.roll_type]) if each.option.lookup is Lookup.LABELS
    )
    named: Stats = dict.fromkeys(labels, name) if is_a_spell else {}
    preset = Preset(
        name,
        earlier.ruleset,
        earlier.roll_type,
        named | _options_to_keep(ctx, earlier),
        earlier.alternatives,
        None if earlier.spell else policy.to_keep(ctx, earlier.secrecy),
        earlier.is_call,
        earlier.who,
        None,  # The next fight has other targets.
        earlier.source_id,
        Resolver(ctx, earlier).lasting_amendment() if ctx.is_gm or earlier.spell else None,
        earlier.deadline_seconds if earlier.is_call else None,
    )
    return _add(ctx, preset)


def make(ctx: TableContext, name: str, request: Request) -> PresetView:
    """A call or a save that isn't made yet. One that is secret is a save."""
    kinds = roll_types(
        request.ruleset, request.roll_type, request.options, request.alternatives, bool(request.source_id)
    )
    validation.validate(kinds)
    is_call = request.is_call and (request.secrecy is None or policy.is_posted(request.secrecy))
    if not ctx.is_gm and request.is_call and request.secrecy and not policy.hides_nothing(request.secrecy):
        ctx.require_gm("keep a call with “secrecy”")
    if request.deadline and not is_call:
        raise UserError("A secret save is rolled at once, so it can't have a “deadline”.")
    casts = request.is_call and not ctx.is_gm
    is_named_for_a_spell = casts and isinstance(kinds[0], Save) and not kinds[0].label()
    named = who.read(ctx, request.who) if request.who and not casts else request.named
    preset = Preset(
        name,
        request.ruleset.name,
        request.roll_type,
        request.options | ({"against": name} if is_named_for_a_spell else {}),
        request.alternatives,
        request.secrecy,
        is_call,
        named or (who.THE_PARTY if ctx.is_gm and request.is_call else ()),
        request.who if casts else None,
        request.source_id,
        request.amended_target,
        request.deadline,
    )
    return _add(ctx, preset)


def use(ctx: TableContext, name: str, whose: str | None, secrecy: Secrecy | None, bonus: str | None) -> Replies:
    """What is given takes the place of the preset's own."""
    _, preset = _find(ctx, name, in_full=False)
    if fold(preset.name) not in (fold(name), names.key_of(ctx, name)) and _shows_an_unseen_npc(ctx, preset):
        raise UserError(f"Did you mean {preset.name}? It names an NPC that the table hasn't seen, so type all of it.")
    is_call = preset.is_call and (secrecy is None or policy.is_posted(secrecy))
    request = request_for(ctx, preset, whose, secrecy, is_call=is_call)
    if preset.is_call and ctx.is_gm and not request.named:  # Rolled in secret, it is still for the party.
        request = replace(request, named=who.THE_PARTY)
    request = replace(request, options=request.options | ({"bonus": bonus} if bonus else {}))
    return starting.start(ctx, with_name(request, preset))


def called(ctx: TableContext, name: str) -> Preset | None:
    """The preset with this whole name, if there is one."""
    return next((each for each in every(ctx) if fold(each.name) == fold(name)), None)


def request_for(
    ctx: TableContext, preset: Preset, whose: str | None, secrecy: Secrecy | None, *, is_call: bool
) -> Request:
    casts = is_call and not ctx.is_gm
    return Request(
        ctx.world.ruleset(preset.ruleset),
        preset.roll_type,
        preset.options,
        who=whose or (preset.targets if is_call else None),
        named=() if casts else preset.who,
        secrecy=secrecy or (None if casts else policy.for_preset(ctx, preset.secrecy, is_call=is_call)),
        is_call=is_call,
        deadline=preset.deadline if is_call else None,
        alternatives=preset.alternatives,
        source_id=preset.source_id,
        amended_target=preset.amended_target,
        discreet=ctx.is_gm,
    )


def every(ctx: TableContext) -> list[Preset]:
    return [preset for _, preset in _shelves(ctx)]


def listed(ctx: TableContext) -> list[PresetView]:
    return [_view(ctx, preset) for preset in every(ctx)]


def remove(ctx: TableContext, name: str) -> PresetView:
    owner_id, preset = _find(ctx, name, in_full=True)
    presets.delete(ctx.db, ctx.table, owner_id, preset.name)
    return _view(ctx, preset)


def started_by(ctx: TableContext) -> Iterator[RollSet]:
    """The user's own commands, newest first. Those made as a GM are lost to them once they aren't one."""
    found = roll_sets.search(ctx.db, ctx.table.id, roll_sets.Filter(author_id=ctx.user_id))
    return (each for each in found if not each.is_repeat and (ctx.is_gm or not each.by_gm))


def with_name(request: Request, preset: Preset) -> Request:
    """A preset's name stays off the card. Yet with no label, effects against it count, and Fireball deals fire."""
    kind = roll_types(request.ruleset, request.roll_type, request.options, request.alternatives, has_source=False)[0]
    named: Stats = {_NAME: preset.name} if isinstance(kind, Save) and not kind.label() else {}
    # A copy of a preset goes on counting as the first.
    return with_type_of(replace(request, options=named | request.options), preset.name)


def with_type_of(request: Request, name: str) -> Request:
    """Gives damage that has no type the one that a preset's name plainly names."""
    kind = roll_types(request.ruleset, request.roll_type, request.options, request.alternatives, has_source=False)[0]
    if not (damage := kind.damage_text()) or kind.usual_damage_type():
        return request
    return replace(request, options=request.options | {"damage": with_usual_type(damage, [type_named_by(name) or ""])})


def without_name(preset: Preset) -> Preset:
    """As the model for another, which goes by a name of its own."""
    own = [name for name, value in preset.options.items() if name == _NAME or (name, value) == ("against", preset.name)]
    return replace(preset, options={name: value for name, value in preset.options.items() if name not in own})


def _options_to_keep(ctx: TableContext, earlier: RollSet) -> Stats:
    """A ruling on a hidden save isn't the player's to know, so only a GM's preset takes the amendments."""
    options = earlier.options | (earlier.amended if ctx.is_gm else {})
    options = {name: value for name, value in options.items() if value != ""}  # Amended to none.
    personal = ctx.world.ruleset(earlier.ruleset).roll_types[earlier.roll_type].personal
    own = {name: value for name, value in options.items() if name in personal and value}
    if not (own and ctx.is_gm) or earlier.is_call:
        return options
    question = f"That save had {listing([name.replace('_', ' ') for name in own])}. Should whoever saves next?"
    keeps = ctx.ask("personal", question, {"no": "No, leave that out", "yes": "Yes, keep it"}) == "yes"
    return options if keeps else {name: value for name, value in options.items() if name not in own}


def _add(ctx: TableContext, preset: Preset) -> PresetView:
    shelf = presets.of(ctx.db, ctx.table, _owner(ctx))
    if old := next((each for each in shelf if fold(each.name) == fold(preset.name)), None):
        was, now = (clip(stats_text(_view(ctx, each).options), 800) for each in (old, preset))
        ctx.ask("replace", f"{old.name} is: {was}.\nIt would become: {now}.", {"yes": "Replace it"})
        presets.delete(ctx.db, ctx.table, _owner(ctx), old.name)
    elif len(shelf) >= MAX_PRESETS:
        raise UserError(f"The limit is {MAX_PRESETS} presets. Remove one first.")
    presets.save(ctx.db, ctx.table, _owner(ctx), preset)
    return _view(ctx, preset)


def _view(ctx: TableContext, preset: Preset) -> PresetView:
    source = characters.get(ctx.db, ctx.table, preset.source_id or 0)
    extra = {
        "the better of": " or ".join(str(value) for each in preset.alternatives for value in each.values()),
        "counts as": preset.options.get(_NAME) != preset.name and preset.options.get(_NAME),
        "source": source and (ctx.is_gm or not source.is_npc) and source.name,
        "who": preset.targets or who_text.describe(ctx, preset.who),
        "secrecy": preset.secrecy and not policy.always_shows_a_die(preset.secrecy) and preset.secrecy.value,
        "target": None if preset.amended_target is None else str(preset.amended_target),
        "call": preset.is_call and preset.roll_type != SAVE,
        "deadline": preset.deadline and Duration(preset.deadline).text,
    }
    verb = "call" if preset.is_call and preset.roll_type == SAVE else preset.roll_type
    command = " ".join(dict.fromkeys((preset.ruleset, verb)))  # A plain roll's ruleset is called roll too.
    ruleset = ctx.world.rulesets.get(preset.ruleset)
    unused = (_NAME, ruleset.shorthand.target if ruleset and preset.amended_target is not None else "")
    words = _short_words(ruleset, preset) if ruleset and preset.roll_type == SAVE else {}
    options = {words.get(n, n.replace("_", " ")): value for n, value in preset.options.items() if n not in unused}
    return PresetView(preset.name, command, options | {name: value for name, value in extra.items() if value})


def _short_words(ruleset: Ruleset, preset: Preset) -> dict[str, str]:
    """The options of /preset add that its ruleset's own stand for."""
    naming = [name for name in ruleset.shorthand.options if name in preset.options]
    return dict.fromkeys(naming[:1], "what") | {ruleset.shorthand.target: "target"}


def _shows_an_unseen_npc(ctx: TableContext, preset: Preset) -> bool:
    named = (characters.get(ctx.db, ctx.table, each.character_id) for each in preset.who if not each.excluded)
    npcs = (each for each in named if each and each.is_npc)
    return ctx.is_gm and not all(roll_sets.has_been_seen(ctx.db, ctx.table.id, npc.id) for npc in npcs)


def _owner(ctx: TableContext) -> int | None:
    return None if ctx.is_gm else ctx.user_id


def _shelves(ctx: TableContext) -> list[tuple[int | None, Preset]]:
    owners = dict.fromkeys((_owner(ctx), ctx.user_id))
    return [(owner, preset) for owner in owners for preset in presets.of(ctx.db, ctx.table, owner)]


def _find(ctx: TableContext, name: str, *, in_full: bool) -> tuple[int | None, Preset]:
    shelves = _shelves(ctx)
    kept = [each.name for _, each in shelves]
    key = name if fold(name) in map(fold, kept) else names.key_of(ctx, name)
    place = (names.whole_match if in_full else names.best_match)(key, kept)
    if place is None:
        raise UserError(f"You have no preset called “{name}”. See /preset list.")
    return shelves[place]


def _chosen(ctx: TableContext, reference: str) -> RollSet:
    code, _ = publishing.reference_in(ctx, reference)
    found = roll_sets.by_code(ctx.db, ctx.table.id, code)
    if not found or not (ctx.is_gm or (found.author_id == ctx.user_id and not found.by_gm)):
        raise publishing.unknown(reference) if ctx.is_gm else UserError("You can keep only a save that you started.")
    if found.is_repeat:
        raise UserError("A round asked for that save. Keep the one that began it instead.")
    return found
