"""A save that is typed for characters whom a call is waiting on may be meant as their answer to it."""

from bot.errors import UserError
from bot.game.calls import answers, pending
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls.request import Request, roll_types
from bot.game.rolls.resolver import Resolver
from bot.game.roster import who
from bot.game.secrecy import policy
from bot.rules.roll_type import RollType, quoted
from bot.rules.ruleset import SAVE
from bot.store.records import Roll, RollSet
from bot.text import clip, fold, versus

_MOST_CALLS_OFFERED = 4
_WHICH_CALL, _SEPARATE = "answers", "no"


def offer(ctx: TableContext, request: Request) -> Replies:
    """Ask whether it is, and if so roll it as one. Empty if the save is a separate one."""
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
    personal = request.ruleset.roll_types[request.roll_type].personal
    is_the_same = all(_is_the_same_save(ctx, request, call) for call, _ in calls.values())
    counted = ("bonus", "preset", *personal, *(request.ruleset.shorthand.options if is_the_same else ()))
    question += " If so, nobody else rolls, and it is the call's save in every way, with your bonus."
    if unused := [name for name in request.options if name not in counted]:
        question += f" Your {quoted(unused)} would not be used."
    question += " Then “rolled” is for only those savers' own dice." * bool(request.rolled)
    if (code := ctx.ask(_WHICH_CALL, question, buttons | {_SEPARATE: "Separate save"})) == _SEPARATE:
        return []
    roll_set, rolls = calls[code]
    own = {name: value for name, value in request.options.items() if name in personal}
    return answers.roll_for(ctx, roll_set, rolls, own, _own_bonus(ctx, request, roll_set, rolls[0]), request.rolled)


def _own_bonus(ctx: TableContext, request: Request, call: RollSet, roll: Roll) -> str | None:
    """One that equals the call's may have been copied from its card, by someone who can see it there."""
    bonus = str(request.options.get("bonus", ""))
    if not bonus or policy.visibility(call, roll, policy.asker(ctx)) < policy.Visibility.ALL:
        return bonus or None
    if bonus.lstrip("+") != str(call.current_options.get("bonus")).lstrip("+"):
        return bonus
    choices = {"same": "The same one", "own": "Add it too"}
    return (
        bonus
        if ctx.ask("bonus", f"The call has a bonus of {bonus} already. Is yours another?", choices) == "own"
        else None
    )


def _calls_it_could_answer(ctx: TableContext, request: Request) -> dict[str, tuple[RollSet, list[Roll]]]:
    """By their codes, each with the rolls that it would make. Calls for the same save go before any others."""
    if not policy.is_posted(policy.as_asked(ctx, request.ruleset, request.secrecy, is_call=False)):
        return {}
    calls = [each for each in pending.open_calls(ctx) if each.rolls and request.roll_type in (SAVE, each.roll_type)]
    calls = calls if ctx.is_gm else [each for each in calls if _is_plainly_meant(ctx, request, each)]
    if not calls:
        return {}
    picked = who.expand(ctx, request.named) if request.named and not request.who else who.pick(ctx, request.who)
    savers: dict[object, int] = {} if picked.secret else {pick.bearer: n for n, pick in enumerate(picked.picks)}
    # In the order of `who`, since that is the order of any faces that were typed.
    waiting = {
        each.code: sorted((r for r in each.rolls if r.waiting and r.bearer in savers), key=lambda r: savers[r.bearer])
        for each in calls
    }
    calls = [each for each in calls if waiting[each.code]]
    # In a fight a round's calls are nearly always waiting, so they aren't offered for some other save.
    calls = [each for each in calls if not (each.is_repeat and "damage" in request.options)]  # A repeat deals none.
    calls = [each for each in calls if _is_the_same_save(ctx, request, each)] or [c for c in calls if not c.is_repeat]
    return {each.code: (each, waiting[each.code]) for each in calls[:_MOST_CALLS_OFFERED]}


def _is_plainly_meant(ctx: TableContext, request: Request, call: RollSet) -> bool:
    """For a player's save. They are never asked about a blind call, since that would tell them what it is for."""
    if request.roll_type != SAVE or ctx.table.state.gm_only or policy.owner_is_blind(call.secrecy):
        return False
    if not (_both_name_their_kind(request, call) and _is_the_same_save(ctx, request, call)):
        return False
    label = _kinds(request)[0].label()
    return not (label and call.label) or fold(label) in fold(call.label) or fold(call.label) in fold(label)


def _kinds(request: Request) -> list[RollType]:
    return roll_types(request.ruleset, request.roll_type, request.options, request.alternatives, has_source=False)


def _both_name_their_kind(request: Request, call: RollSet) -> bool:
    naming = set(request.ruleset.shorthand.options)
    return all(each.alternatives or naming & each.options.keys() for each in (request, call))


def _is_the_same_save(ctx: TableContext, request: Request, call: RollSet) -> bool:
    """Or could be, since one of them doesn't say which kind of save it is."""
    if (call.ruleset, call.roll_type) != (request.ruleset.name, request.roll_type):
        return False
    if not _both_name_their_kind(request, call):
        return True
    typed = {kind.subject() for kind in _kinds(request)}
    return not typed.isdisjoint(kind.subject() for kind in Resolver(ctx, call).kinds)


def _title(call: RollSet) -> str:
    level = "" if policy.always_shows_a_die(call.secrecy) else f" ({call.secrecy})"
    return versus(call.subject, call.label) + level
