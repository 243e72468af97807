"""Looking after calls that stay open for days: Manage…, deadlines, and what is still pending."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal

from bot.errors import UserError
from bot.game import outbox
from bot.game.calls import answers
from bot.game.context import Invoker, TableContext, World
from bot.game.notices import Text
from bot.game.outbox import Replies
from bot.game.rolls import drafts, publishing, saves
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.publishing import Revision
from bot.game.rolls.request import Place, Request
from bot.game.rolls.resolver import Resolver
from bot.game.roster import who
from bot.game.roster.who import Pick
from bot.game.secrecy import policy
from bot.game.secrecy.views import View, view
from bot.rules.notation.durations import DAY, MINUTE, parse_duration
from bot.rules.ruleset import SAVE
from bot.store import characters, roll_sets, tables
from bot.store.database import Db
from bot.store.records import Roll, RollSet
from bot.text import listing

Action = Literal["roll for", "add", "excuse", "nudge"]
LONGEST_DEADLINE = 60 * DAY
_MOST_PENDING = 25
_OPEN_CALLS_SEARCHED = 100


def read_deadline(text: str | None) -> int | None:
    if text is None:
        return None
    duration = parse_duration(text)
    if duration.dice or duration.until_encounter_ends or duration.seconds(1) != duration.seconds(2):
        raise UserError("A deadline is in real time, such as 24h or 3 days.")
    if not MINUTE <= duration.seconds(1) <= LONGEST_DEADLINE:
        raise UserError(f"A deadline runs from a minute to the limit of {LONGEST_DEADLINE // DAY} days.")
    return duration.seconds(1)


def absentees(ctx: TableContext, code: str) -> tuple[list[Pick], list[Pick]]:
    """Those whom a call waits for, and those of the party who could be added to it."""
    ctx.require_gm("manage a call")
    rolls = publishing.load(ctx, code).rolls
    found = ((roll, characters.get(ctx.db, ctx.table, roll.character_id or 0)) for roll in rolls if roll.waiting)
    asked = {roll.character_id for roll in rolls if not roll.excused}
    party = characters.party(ctx.db, ctx.table.id)
    return [Pick(each) for _, each in found if each], [Pick(each) for each in party if each.id not in asked]


def manage(ctx: TableContext, code: str, action: Action, ticked: Sequence[int], typed: str | None) -> Replies:
    """With nobody ticked or typed, it is for all who are waiting."""
    ctx.require_gm("manage a call")
    roll_set = publishing.load(ctx, code)
    picks = [Pick(each) for key in ticked if (each := characters.get(ctx.db, ctx.table, key))]
    if typed:
        picked = who.pick_openly(ctx, typed)
        who.refuse_unseen(ctx, picked.guessed)
        picks += picked.picks
    if action == "add":
        return _add(ctx, roll_set, list(dict.fromkeys(picks)))
    waiting = {(roll.character_id, roll.member): roll for roll in roll_set.rolls if roll.waiting}
    if strangers := [pick.name for pick in picks if pick.bearer not in waiting]:
        raise UserError(f"This call isn't waiting for {listing(strangers[:5], 'or')}.")
    rolls = [roll for bearer, roll in waiting.items() if not picks or bearer in {pick.bearer for pick in picks}]
    if not rolls:
        raise UserError("This call is over: nobody is left to roll.")
    if action == "roll for":
        return answers.roll_for(ctx, roll_set, rolls)
    revision = Revision(ctx, roll_set)
    if action == "nudge":
        revision.notify_table(_calling_on(rolls, "The GM is waiting for {} to roll."))
        return outbox.say("Nudged.")
    answers.excuse(rolls)
    return revision.commit()


def save_or_answer(ctx: TableContext, request: Request) -> Replies:
    """A GM's save for characters whom a call is waiting on may be meant as their answer to it."""
    could_answer = ctx.is_gm and request.roll_type == SAVE and request.secrecy is not policy.ALL_HIDDEN
    for roll_set in _open_calls(ctx) if could_answer and not request.is_call else ():
        if roll_set.spell:
            continue
        picked = who.expand(ctx, request.named) if request.named and not request.who else who.pick(ctx, request.who)
        waiting = {(roll.character_id, roll.member): roll for roll in roll_set.rolls if roll.waiting}
        if picked.secret or not picked.picks or any(pick.bearer not in waiting for pick in picked.picks):
            continue
        what = f"{roll_set.subject} vs {roll_set.label}" if roll_set.label else roll_set.subject
        question = (
            f"The call for a {what} is waiting for {listing([pick.name for pick in picked.picks[:5]])}. "
            "Does this answer it? If so, the call's own numbers count, with any dice and bonus that you gave."
        )
        if ctx.ask("answers", question, {roll_set.code: "Answer the call", "no": "Separate save"}) == "no":
            break
        bonus = request.options.get("bonus")
        own = None if bonus in (None, roll_set.options.get("bonus")) else str(bonus)
        return answers.roll_for(ctx, roll_set, [waiting[pick.bearer] for pick in picked.picks], {}, own, request.rolled)
    return saves.start(ctx, request)


def pending(ctx: TableContext) -> list[View]:
    """Oldest first: the calls that wait for the asker's characters or, for a GM, for anyone."""

    def waits_on_asker(roll_set: RollSet) -> bool:
        return ctx.is_gm or any(roll.waiting and answers.is_own(ctx, roll) for roll in roll_set.rolls)

    found = list(islice(filter(waits_on_asker, _open_calls(ctx)), _MOST_PENDING))
    return [seen for roll_set in reversed(found) if (seen := view(roll_set, policy.asker(ctx)))]


def overdue(db: Db, world: World, serves: Callable[[int], bool]) -> list[int]:
    return [roll_set_id for roll_set_id, guild_id in roll_sets.past_deadline(db, world.clock()) if serves(guild_id)]


def meet_deadline(db: Db, world: World, roll_set_id: int) -> set[int]:
    """Roll the rest of a call whose time is up, and give the recipients who are then owed something.

    The deadline is cleared in the same transaction, so that it fires once however many processes notice it.
    """
    roll_set = roll_sets.get(db, roll_set_id)
    table = roll_set and tables.get(db, roll_set.table_id)
    if not roll_set or not table or roll_set.deadline is None or roll_set.deadline > world.clock():
        return set()
    ctx = TableContext(db, world, Invoker(0, "", guild_id=table.guild_id), table, is_gm=True, writing=True)
    revision, roll_set.deadline = Revision(ctx, roll_set), None
    rolled = answers.roll_all_waiting(ctx, roll_set, DiceSource(ctx))[0] if roll_set.ruleset in world.rulesets else []
    revision.store(rolled)
    caller, stuck = publishing.calling_gm(ctx, roll_set), [roll.name for roll in roll_set.rolls if roll.waiting]
    text = "The deadline has passed" + (f", so I rolled for {_names(rolled)}." if rolled else ".")
    text += f" I couldn't roll for {listing(stuck[:10])}." if stuck else ""
    revision.notify_table(Text(text, (caller,) if caller else ()))
    return {owed.destination.recipient for owed in ctx.owed}


def drop_deadline(db: Db, roll_set_id: int) -> None:
    """For a call that can't be rolled within one command's budget. It stays open for the GM."""
    if roll_set := roll_sets.get(db, roll_set_id):
        roll_set.deadline = None
        roll_sets.update(db, roll_set, policy.findable(roll_set))


def _open_calls(ctx: TableContext) -> Iterator[RollSet]:
    return islice(roll_sets.search(ctx.db, ctx.table.id, roll_sets.Filter(is_open=True)), _OPEN_CALLS_SEARCHED)


def _add(ctx: TableContext, roll_set: RollSet, picks: list[Pick]) -> Replies:
    if not picks:
        raise UserError("Tick or type whom to add.")
    if roll_set.is_repeat or roll_set.spell:
        raise UserError("Nobody can be added to that. Make a call for them instead.")
    present = {(roll.character_id, roll.member): roll for roll in roll_set.rolls}
    if already := [pick.name for pick in picks if pick.bearer in present and not present[pick.bearer].excused]:
        raise UserError(f"This call has {listing(already[:5])} already.")
    revision, party, added = Revision(ctx, roll_set), characters.party(ctx.db, ctx.table.id), []
    for pick in picks:
        if not (roll := present.get(pick.bearer)):
            roll = drafts.roll_for(Place(pick), party)
            roll.number = str(len(roll_set.rolls) + 1)
            roll_set.rolls.append(roll)
        roll.excused = None
        added.append(roll)
    who.check_size(len(roll_set.rolls))
    if roll_set.deadline and roll_set.deadline <= ctx.now:  # It passed while nobody was waiting.
        roll_set.deadline = None
    resolver = Resolver(ctx, roll_set)
    for roll in added:
        resolver.load(roll)
    saves.roll_those_due(resolver, added, DiceSource(ctx))
    replies = revision.commit(added)
    if waiting := [roll for roll in added if roll.waiting]:
        revision.notify_table(_calling_on(waiting, "The GM asks {} to roll too."))
    return replies


def _calling_on(rolls: Sequence[Roll], sentence: str) -> Text:
    return Text(
        sentence.format(_names(rolls)), tuple(dict.fromkeys(roll.owner_id for roll in rolls if roll.owner_id))[:50]
    )


def _names(rolls: Sequence[Roll]) -> str:
    return listing([roll.full_name for roll in rolls], most=8)
