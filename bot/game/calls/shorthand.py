"""Turns the short commands' options into a request in the table's own ruleset."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import MissingOptionError, UserError
from bot.game.calls import presets, spells, starting
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import validation
from bot.game.rolls.request import Request, roll_types
from bot.game.roster import names
from bot.game.tables import settings
from bot.options import fields_of
from bot.rules.notation.damage import with_usual_type
from bot.rules.notation.damage_types import type_named_by
from bot.rules.plain import PLAIN
from bot.rules.roll_type import RollType
from bot.rules.ruleset import SAVE, Ruleset
from bot.rules.sheets.layout import Stats
from bot.store import characters
from bot.store.records import Preset, Secrecy
from bot.text import clip, fold, listing, misspelling_of

PRESET_MARK, KIND_MARK = " (preset)", " (not the preset)"
_SHEETS_SEARCHED = 40
_NEGATES = ("none", "nothing", "no damage", "no effect")
_ANY_TARGET = 10
_SAME = ("damage", "against", "bonus", "on_success", "inflicts")  # Every ruleset's save calls these the same.


class Short(Struct, frozen=True):
    """The options of /save, /call and /odds."""

    what: str | None = None
    target: int | None = None
    damage: str | None = None
    against: str | None = None
    bonus: str | None = None
    who: str | None = None
    on_success: str | None = None
    inflicts: str | None = None
    secrecy: Secrecy | None = None
    rolled: str | None = None
    deadline: int | None = None  # 0 drops a preset's.
    is_call: bool = False


def start(ctx: TableContext, short: Short) -> Replies:
    preset = _preset(ctx, short)
    if preset and preset.is_call and not (ctx.is_gm or short.is_call or short.rolled):
        choices = {"cast": "Cast it", "save": "Save against it"}
        short = replace(short, is_call=ctx.ask("spell", f"{preset.name} is a spell of yours.", choices) == "cast")
    request = _request(ctx, short, preset)
    with _in_short_words(request.ruleset):
        return starting.start(ctx, request)


def make_preset(ctx: TableContext, name: str, short: Short) -> presets.PresetView:
    """Unless it has both `what` and `target`, it changes the preset that has that name, if there is one."""
    old = presets.called(ctx, name)
    short = replace(short, is_call=True)
    model = _preset(ctx, short) if short.what else old
    if old and short.what and not model and short.target is None:
        model = _with_kind(ctx, old, short.what)
    is_a_change = model is not None and fold(model.name) == fold(name)
    if model and is_a_change and not short.deadline:
        short = replace(short, is_call=model.is_call)
    request = _request_from(ctx, short, model if is_a_change else model and presets.without_name(model))
    if model and not type_named_by(name):
        request = presets.with_type_of(request, model.name)
    with _in_short_words(request.ruleset):
        return presets.make(ctx, name, request)


def for_odds(ctx: TableContext, short: Short) -> Request:
    request = _request(ctx, short, _preset(ctx, short))
    if request.roll_type == SAVE:
        kinds = _kinds(request)
        with _in_short_words(request.ruleset):
            validation.validate(kinds)
    return request


def start_in_full(ctx: TableContext, request: Request) -> Replies:
    """For a ruleset's own commands."""
    return starting.start(ctx, with_alternatives(ctx, request))


def with_alternatives(ctx: TableContext, request: Request) -> Request:
    """Lets a ruleset's own option hold `STR or DEX` too, where the whole of that isn't one name."""
    for option, value in request.options.items():
        is_a_choice = option in request.ruleset.shorthand.options and " or " in str(value).lower()
        if is_a_choice and (pieces := _pieces(ctx, request.ruleset, str(value))) != [value]:
            rest = {name: each for name, each in request.options.items() if name != option}
            return replace(request, options=rest, alternatives=tuple({option: piece} for piece in pieces))
    return request


def meaning(ruleset: Ruleset, what: str) -> Stats:
    """The ruleset's own options that one `what` stands for."""
    shorthand = ruleset.shorthand
    return shorthand.read(what) if shorthand.read else {shorthand.options[0]: what}


def can_choose_between(ruleset: Ruleset, what: str) -> bool:
    """Whether the ruleset allows the alternatives in `what`, with a target or with none."""
    with suppress(UserError):
        meanings = tuple(meaning(ruleset, piece) for piece in starting.alternatives_in(what))
        request = Request(ruleset, SAVE, {}, alternatives=meanings)
        return _allows_a_target(request) or _is_valid(request)
    return False


def own_entries(ctx: TableContext, ruleset: Ruleset) -> list[str]:
    """The names that people have added to the sheets that the asker may see, the party's first."""
    declared = {stat.name for stat in ruleset.sheet.stats}
    party = characters.party(ctx.db, ctx.table.id)[:_SHEETS_SEARCHED] if ctx.is_gm else []
    seen = dict.fromkeys([*party, *names.matching(ctx, "", most=_SHEETS_SEARCHED)])
    sheets = (characters.sheet(ctx.db, each.id, ruleset.name).sheet for each in seen)
    return list({fold(name): name for sheet in sheets for name in sheet.stats if name not in declared}.values())


def _with_kind(ctx: TableContext, preset: Preset, what: str) -> Preset | None:
    """The same preset for another kind of save, if its other options allow that."""
    ruleset = ctx.ruleset
    if not ruleset or (preset.ruleset, preset.roll_type) != (ruleset.name, SAVE):
        return None
    first, *rest = (meaning(ruleset, piece) for piece in _pieces(ctx, ruleset, what))
    options = {name: value for name, value in preset.options.items() if name not in ruleset.shorthand.options}
    changed = replace(preset, options=options if rest else options | first, alternatives=(first, *rest) if rest else ())
    request = Request(ruleset, SAVE, changed.options, alternatives=changed.alternatives, source_id=preset.source_id)
    return changed if _is_valid(request) else None


def _request(ctx: TableContext, short: Short, preset: Preset | None) -> Request:
    request = _request_from(ctx, short, preset)
    return presets.with_name(request, preset) if preset else request


def _request_from(ctx: TableContext, short: Short, preset: Preset | None) -> Request:
    if preset:
        request = _from_preset(ctx, preset, short)
        options: Stats = {}
        # A target that the preset works out some other way is overridden just as a ruling would.
        if short.target is not None and (option := _option_for_target(request)):
            request, options = replace(request, amended_target=None), {option: short.target}
        elif short.target is not None and spells.is_casting(request.ruleset, request.roll_type):
            raise UserError("A casting's level sets its own target and its save's. Leave out “target”.")
        elif short.target is not None and request.ruleset is PLAIN:
            raise UserError(f"{preset.name} is a plain roll, which has no target. Use /preset use.")
        elif short.target is not None:
            request = replace(request, amended_target=short.target)
    else:
        ruleset = settings.ruleset_in_play(ctx)
        meanings = [meaning(ruleset, piece) for piece in _pieces(ctx, ruleset, short.what)]
        request = Request(
            ruleset, SAVE, meanings[0] if len(meanings) == 1 else {}, who=short.who, secrecy=short.secrecy
        )
        request = replace(request, is_call=short.is_call, alternatives=tuple(meanings) if len(meanings) > 1 else ())
        options = request.options | ({} if short.target is None else {ruleset.shorthand.target: short.target})
        request = replace(request, alternatives=tuple(_accepted(request, each) for each in request.alternatives))
    same = {name: value for name in _SAME if (value := getattr(short, name)) is not None}
    if fold(short.on_success or "") in _NEGATES:
        same["on_success"] = "negates"
    if dropped := [name for name in ("damage", "against", "bonus") if fold(str(same.get(name, ""))) == "none"]:
        same = {name: value for name, value in same.items() if name not in dropped}
        request = replace(request, options={n: value for n, value in request.options.items() if n not in dropped})
    if short.damage and "damage" in same and preset:
        # A type that came only from the preset's label goes with that label.
        labelled = request.options | _accepted(request, {"against": same["against"]} if "against" in same else {})
        kept = roll_types(request.ruleset, request.roll_type, labelled, request.alternatives, has_source=False)
        same["damage"] = with_usual_type(short.damage, [part.type for part in kept[0].damage_parts()])
    options = request.options | _accepted(request, options | same)
    deadline = request.deadline if short.deadline is None else short.deadline or None
    request = replace(request, options=options, rolled=short.rolled, deadline=deadline)
    return _without_outdated(request, same) if preset else request


def _without_outdated(request: Request, given: Stats) -> Request:
    """Drops a preset's option that can't go with those given, such as `levels` once a save is no longer graded."""
    if request.roll_type != SAVE or not given or _is_valid(request):
        return request
    shorthand = request.ruleset.shorthand
    essential = {*_SAME, *shorthand.options, shorthand.target, *shorthand.other_targets}
    trials = (
        replace(request, options={name: value for name, value in request.options.items() if name != dropped})
        for dropped in request.options
        if dropped not in essential
    )
    return next(filter(_is_valid, trials), request)


def _from_preset(ctx: TableContext, preset: Preset, short: Short) -> Request:
    """To call a casting is to cast it, and `who` is then the words for its targets."""
    if fold(short.who or "") == "none":
        preset, short = replace(preset, who=(), targets=None), replace(short, who=None)
    if short.is_call and spells.is_casting(ctx.world.ruleset(preset.ruleset), preset.roll_type):
        request = presets.request_for(ctx, preset, None, short.secrecy, is_call=False)
        return replace(request, label=short.who and clip(short.who, spells.LONGEST_LABEL))
    is_call = short.is_call and (ctx.is_gm or preset.roll_type == SAVE)
    return presets.request_for(ctx, preset, short.who, short.secrecy, is_call=is_call)


@contextmanager
def _in_short_words(ruleset: Ruleset) -> Iterator[None]:
    """A ruleset's errors name its own options, and the short commands don't have those."""
    shorthand = ruleset.shorthand
    words = dict.fromkeys(shorthand.options, "“what”") | {shorthand.target: "“target”"}
    try:
        yield
    except MissingOptionError as error:
        if needs := sorted({words[name] for name in error.options if name in words}, reverse=True):
            raise UserError(f"This needs {listing(needs, 'or')}, as in: {shorthand.example}") from None
        raise
    except UserError as error:
        for name, word in words.items():
            error.args = (str(error).replace(f"“{name}”", word),)
        raise


def _preset(ctx: TableContext, short: Short) -> Preset | None:
    key = names.key_of(ctx, short.what or "")
    kept = {fold(each.name): each for each in presets.every(ctx)} if key else {}
    if key not in kept and key.endswith(PRESET_MARK):
        name = key.removesuffix(PRESET_MARK)
        if name not in kept:
            raise UserError(f"You have no preset called “{name}”. See /preset list.")
        return kept[name]
    if key in kept:
        question, choices = f"Which {kept[key].name}?", {"preset": "The preset", "kind": "The kind of save"}
        return None if _is_a_kind(ctx, key) and ctx.ask("preset", question, choices) == "kind" else kept[key]
    longer = next((name for name in kept if name.startswith(key)), None)
    meant = misspelling_of(key, kept) or longer if short.target is None and not key.endswith(KIND_MARK) else None
    if meant and not _is_a_kind(ctx, key):
        raise UserError(f"Did you mean the preset {kept[meant].name}?")
    return None


def _is_a_kind(ctx: TableContext, key: str) -> bool:
    ruleset = ctx.ruleset
    kinds = (*ruleset.shorthand.kinds, *own_entries(ctx, ruleset)) if ruleset else ()
    is_a_stat = ruleset is not None and ruleset.sheet.known(key) is not None
    return is_a_stat or any(fold(kind.partition(" (")[0]) == key for kind in kinds)


def _option_for_target(request: Request) -> str | None:
    """The option that already gives the target, or else the usual one, if the others allow it."""
    shorthand = request.ruleset.shorthand
    if given := [name for name in (shorthand.target, *shorthand.other_targets) if name in request.options]:
        return given[0]
    return shorthand.target if request.roll_type == SAVE and _allows_a_target(request) else None


def _allows_a_target(request: Request) -> bool:
    return _is_valid(replace(request, options=request.options | {request.ruleset.shorthand.target: _ANY_TARGET}))


def _is_valid(request: Request) -> bool:
    try:
        validation.validate(_kinds(request))
    except UserError:
        return False
    return True


def _kinds(request: Request) -> list[RollType]:
    return roll_types(request.ruleset, SAVE, request.options, request.alternatives, bool(request.source_id))


def _pieces(ctx: TableContext, ruleset: Ruleset, what: str | None) -> list[str]:
    """The alternatives in `what`. An entry's own name may hold an `or`."""
    if not what:
        return []
    what = what.removesuffix(KIND_MARK)
    pieces = starting.alternatives_in(what)
    if not pieces:
        raise UserError("Name a kind of save in “what”, or leave it out.")
    is_one_name = len(pieces) > 1 and (ruleset.sheet.known(what) or fold(what) in map(fold, own_entries(ctx, ruleset)))
    return [what] if is_one_name else pieces


def _accepted(request: Request, options: Stats) -> Stats:
    """Held to the ruleset's own ranges and choices."""
    fields = {field.name: field for field in fields_of(request.ruleset.roll_types[request.roll_type])}
    if unknown := [name for name in options if name not in fields]:
        raise UserError(f"That roll takes no “{unknown[0]}”. Leave it out.")
    with _in_short_words(request.ruleset):
        return {name: fields[name].accept(value) for name, value in options.items()}
