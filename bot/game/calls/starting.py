"""Where every command that rolls or calls comes in. A player's call becomes a spell for the GM to resolve."""

import re

from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.calls import answers, pending
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import drafts, publishing, saves
from bot.game.rolls.request import Request, roll_types
from bot.game.rolls.resolver import Resolver
from bot.game.rolls.rollers import Rollers
from bot.game.roster import names, who
from bot.game.secrecy import policy
from bot.rules.notation.damage import damage_text
from bot.rules.notation.durations import duration_text
from bot.rules.ruleset import SAVE
from bot.rules.sheets.layout import value_text
from bot.store.records import Roll, RollSet, Spell
from bot.text import clip

MAX_ALTERNATIVES = 6
_MOST_CALLS_OFFERED = 4
_WHICH_CALL, _SEPARATE = "answers", "no"
_EITHER = re.compile(r",? or |/|, ?", re.IGNORECASE)


def start(ctx: TableContext, request: Request) -> Replies:
    if request.is_call and not ctx.is_gm and request.roll_type == SAVE:
        return _cast(ctx, request)
    if ctx.is_gm and not request.is_call and (answered := _answer_a_call(ctx, request)):
        return answered
    roll_set, replies = saves.start_set(ctx, request)
    is_needless = request.deadline and not roll_set.is_open
    return outbox.with_remark(replies, "Nobody is left to roll, so there is no deadline." if is_needless else "")


def alternatives_in(text: str) -> list[str]:
    """The pieces of `STR or DEX`. Without an `or`, the text is one name, whatever else it holds."""
    pieces = (
        list(dict.fromkeys(filter(None, map(str.strip, _EITHER.split(text))))) if " or " in text.lower() else [text]
    )
    if len(pieces) > MAX_ALTERNATIVES:
        raise UserError(f"That is too many to choose from: the limit is {MAX_ALTERNATIVES}.")
    return pieces


def with_alternatives(request: Request) -> Request:
    """Lets a ruleset's own option hold `STR or DEX` too, where the whole of that isn't a name that it knows."""
    shorthand = request.ruleset.shorthand
    for option, value in request.options.items():
        if isinstance(value, str) and " or " in value.lower() and shorthand.kinds and option in shorthand.options:
            rest = {name: each for name, each in request.options.items() if name != option}
            return replace(
                request, options=rest, alternatives=tuple({option: piece} for piece in alternatives_in(value))
            )
    return request


def _answer_a_call(ctx: TableContext, request: Request) -> Replies:
    """A GM's save for characters whom a call is waiting on may be meant as their answer. Empty if it isn't."""
    calls = _calls_it_could_answer(ctx, request)
    if ctx.invoker.answers.choices.get(_WHICH_CALL) not in (None, _SEPARATE, *calls):
        raise UserError("That call is no longer waiting for them, so nothing was rolled.")
    if not calls:
        return []
    waiting = answers.names_of([roll for _, rolls in calls.values() for roll in rolls])
    titles = {code: _title(roll_set) for code, (roll_set, _) in calls.items()}
    if len(calls) == 1:
        question = f"The call for {next(iter(titles.values()))} is waiting for {waiting}. Does this answer it?"
        buttons = dict.fromkeys(calls, "Answer the call")
    else:
        question = f"Several calls are waiting for {waiting}, the newest first. Does this answer one?"
        buttons = {code: f"Answer {clip(title, 60)} {code}" for code, title in titles.items()}
    question += " If so, nobody else rolls, and the call's own numbers and secrecy count, with your dice and bonus."
    if (code := ctx.ask(_WHICH_CALL, question, buttons | {_SEPARATE: "Separate save"})) == _SEPARATE:
        return []
    (roll_set, rolls), personal = calls[code], request.ruleset.roll_types[request.roll_type].personal
    own = {name: value for name, value in request.options.items() if name in personal}
    bonus = request.options.get("bonus")
    extra = None if bonus in (None, roll_set.current_options.get("bonus")) else str(bonus)
    return answers.roll_for(ctx, roll_set, rolls, own, extra, request.rolled)


def _calls_it_could_answer(ctx: TableContext, request: Request) -> dict[str, tuple[RollSet, list[Roll]]]:
    """By their codes, each with the rolls that it would make. Calls for the same save go before any others."""
    if request.secrecy and not policy.is_posted(request.secrecy):
        return {}
    calls = [each for each in pending.open_calls(ctx) if each.rolls and request.roll_type in (SAVE, each.roll_type)]
    if not calls:
        return {}
    picked = who.expand(ctx, request.named) if request.named and not request.who else who.pick(ctx, request.who)
    savers = set() if picked.secret else {pick.bearer for pick in picked.picks}
    waiting = {
        each.code: [r for r in each.rolls if r.waiting and (r.character_id, r.member) in savers] for each in calls
    }
    calls = [each for each in calls if waiting[each.code]]
    # In a fight a round's calls are nearly always waiting, so they aren't offered for some other save.
    calls = [each for each in calls if _is_the_same_save(ctx, request, each)] or [c for c in calls if not c.is_repeat]
    return {each.code: (each, waiting[each.code]) for each in calls[:_MOST_CALLS_OFFERED]}


def _is_the_same_save(ctx: TableContext, request: Request, call: RollSet) -> bool:
    """Or could be, since one of them doesn't say which kind of save it is."""
    if (call.ruleset, call.roll_type) != (request.ruleset.name, request.roll_type):
        return False
    both: tuple[Request | RollSet, ...] = (request, call)
    if any(
        not each.alternatives and each.options.keys().isdisjoint(request.ruleset.shorthand.options) for each in both
    ):
        return True
    typed = roll_types(request.ruleset, request.roll_type, request.options, request.alternatives, has_source=False)
    return not {kind.subject() for kind in typed}.isdisjoint(kind.subject() for kind in Resolver(ctx, call).kinds)


def _title(call: RollSet) -> str:
    return f"{call.subject}{f' vs {call.label}' if call.label else ''} ({call.secrecy})"


def _cast(ctx: TableContext, request: Request) -> Replies:
    """The targets stay the player's own words, so that nothing tells them which NPCs exist."""
    ruleset = request.ruleset
    if ruleset.hidden_die or ctx.table.state.gm_only or not ctx.table.has_any_gm:
        ctx.require_gm("call for saves here")
    if request.secrecy and not policy.hides_nothing(request.secrecy):
        raise UserError("What you cast is public, and the GM chooses the secrecy of the saves. Leave out “secrecy”.")
    caster = names.active(ctx)
    options, source = drafts.take_source(ctx, request)
    if source and source.owner_id != ctx.user_id:
        raise UserError(f"{source.name} belongs to someone else. Leave out “source”, to use your own sheet.")
    if not source and roll_types(ruleset, SAVE, options, request.alternatives, has_source=False)[0].wants_source():
        source = names.find(ctx, None)
    kinds = roll_types(ruleset, SAVE, options, request.alternatives, has_source=bool(source))
    drafts.validate(kinds)
    rollers = Rollers(ctx, ruleset, ctx.table.state.house.get(ruleset.name, {}))
    roll_set = drafts.new_set(ctx, request, kinds, options, policy.NOTHING_HIDDEN, source, rollers)
    with saves.offering_to_fill_in(ctx, roll_set):
        target = Resolver(ctx, roll_set, rollers, kinds).target
    amount = target and (str(target.amount) if isinstance(target.amount, int) else target.amount.text)
    amount = amount if request.amended_target is None else str(request.amended_target)
    spell = Spell(
        (source or caster or ctx.invoker).name,
        request.who,
        f"{(target and target.name) or 'difficulty'} {amount}" if amount else None,
        damage_text(parts) if (parts := kinds[0].damage_parts()) else None,
        str(options["inflicts"]) if "inflicts" in options else None,
        terms=_terms(ctx, replace(request, options=options), has_target=bool(target)),
    )
    return publishing.publish(ctx, replace(roll_set, spell=spell), as_reply=True)


def _terms(ctx: TableContext, request: Request, *, has_target: bool) -> tuple[str, ...]:
    """Every option that a spell's card has no other place for, so that the GM knows what they are resolving."""
    shorthand = request.ruleset.shorthand
    shown = {"against", "damage", "inflicts", "bonus", *shorthand.options, *[shorthand.target] * has_target}
    terms = [f"{name.replace('_', ' ')}: {value_text(v)}" for name, v in request.options.items() if name not in shown]
    return (
        *terms,
        *([f"deadline: {duration_text(request.deadline, ctx.round_seconds())}"] if request.deadline else []),
    )
