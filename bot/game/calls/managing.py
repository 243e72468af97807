"""**Manage…**: a GM rolls for, adds, excuses or nudges some of a call's savers, or moves its deadline."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.calls import answers, deadlines, pending
from bot.game.context import TableContext
from bot.game.notices import Text
from bot.game.outbox import Replies
from bot.game.rolls import drafts, publishing, saves
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.publishing import Revision
from bot.game.rolls.request import Slot
from bot.game.rolls.resolver import Resolver
from bot.game.roster import who, who_text
from bot.game.roster.who import Pick
from bot.store import characters
from bot.store.records import Character, Roll, RollSet
from bot.text import listing

Action = Literal["roll for", "add", "excuse", "nudge", "set the deadline"]
_MOST_PINGED = 50


def choices(ctx: TableContext, code: str) -> tuple[tuple[Action, ...], list[Pick]]:
    """What can be done, and to whom: those whom the call waits for, and then the rest of the party."""
    roll_set = _call(ctx, code)
    asked = {roll.character_id for roll in roll_set.rolls if not roll.excused}
    latecomers = (Pick(each) for each in characters.party(ctx.db, ctx.table.id) if each.id not in asked)
    if roll_set.is_repeat:
        return tuple(action for action in get_args(Action) if action != "add"), list(_waiting(ctx, roll_set))
    return get_args(Action) if roll_set.is_open else ("add",), [*_waiting(ctx, roll_set), *latecomers]


def manage(
    ctx: TableContext, code: str, action: Action, ticked: Sequence[int], typed: str | None, deadline: str | None
) -> Replies:
    """With nobody ticked or typed, it is for all who are waiting."""
    roll_set, picks = _call(ctx, code), _chosen(ctx, ticked, typed)
    if action == "add":
        return _add(ctx, roll_set, picks, deadline)
    answers.open_call(ctx, code, "manage a call")
    if deadline and action in ("roll for", "excuse"):
        raise UserError("To change the deadline, choose “set the deadline”.")
    if action == "set the deadline":
        if picks or not deadline:
            raise UserError("Give the deadline, such as 24h, and choose nobody: it is for the whole call.")
        revision = Revision(ctx, roll_set)
        _set_deadline(ctx, roll_set, deadline)
        return revision.commit()
    if action == "roll for" and not picks:
        return answers.roll_the_rest(ctx, code)
    waiting = _waiting(ctx, roll_set)
    strangers = listing([pick.name for pick in picks if pick not in waiting], "or", most=5)
    remark = f"This call isn't waiting for {strangers}." if strangers else ""
    chosen = {pick: roll for pick, roll in waiting.items() if pick in picks or not picks}
    if not chosen:
        raise UserError(remark or "Those whom this call waits for have been deleted. Press Close.")
    if action == "roll for":
        return outbox.with_remark(answers.roll_for(ctx, roll_set, list(chosen.values())), remark)
    revision = Revision(ctx, roll_set)
    if action == "excuse":
        answers.excuse(list(chosen.values()))
        return outbox.with_remark(revision.commit(), remark)
    _set_deadline(ctx, roll_set, deadline)
    revision.notify_table(_calling_on(list(chosen), "The GM is waiting for {} to roll."))
    return outbox.with_remark(revision.commit(), f"Nudged {_names(list(chosen))}.", remark)


def _call(ctx: TableContext, code: str) -> RollSet:
    ctx.require_gm("manage a call")
    return publishing.load(ctx, code)


def _waiting(ctx: TableContext, roll_set: RollSet) -> dict[Pick, Roll]:
    found = ((answers.character_of(ctx, roll), roll) for roll in roll_set.rolls if roll.waiting)
    return {Pick(character, roll.member): roll for character, roll in found if character}


def _chosen(ctx: TableContext, ticked: Sequence[int], typed: str | None) -> list[Pick]:
    picks = [Pick(character) for key in ticked if (character := characters.get(ctx.db, ctx.table, key))]
    if len(picks) < len(ticked):
        raise UserError("One of those characters has just been deleted. Press Manage… again.")
    if typed:
        picks += who.pick_openly(ctx, typed).picks
    return list(dict.fromkeys(picks))


def _set_deadline(ctx: TableContext, roll_set: RollSet, text: str | None) -> None:
    if text:
        seconds = deadlines.read(text) or None
        roll_set.deadline, roll_set.deadline_seconds = seconds and ctx.now + seconds, seconds


def _add(ctx: TableContext, roll_set: RollSet, picks: list[Pick], deadline: str | None) -> Replies:
    """NPCs roll at once, against the same damage. Someone who was excused is asked again."""
    if not picks:
        raise UserError("Tick or type whom to add.")
    if roll_set.is_repeat or roll_set.spell or not roll_set.is_call:
        raise UserError("Nobody can be added to that. Make a call for them instead.")
    present = {roll.bearer: roll for roll in roll_set.rolls}
    already = [pick for pick in picks if pick.bearer in present and not present[pick.bearer].excused]
    remark = f"This call has {_names(already)} already." if already else ""
    if already == picks:
        raise UserError(remark)
    revision, party, added = Revision(ctx, roll_set), characters.party(ctx.db, ctx.table.id), {}
    roll_set.drop_spent_deadline(ctx.now)
    for pick in (pick for pick in picks if pick not in already):
        if not (roll := present.get(pick.bearer)):
            roll = drafts.roll_for(Slot(pick))
            roll.number = str(len(roll_set.rolls) + 1)
            roll_set.rolls.append(roll)
        roll.excused, roll.in_party = None, pick.character in party
        added[pick] = roll
    who_text.check_size(len(roll_set.rolls))
    _set_deadline(ctx, roll_set, deadline)
    resolver, rolls = Resolver(ctx, roll_set), list(added.values())
    for roll in rolls:
        resolver.load(roll)
    saves.roll_those_due(resolver, rolls, DiceSource(ctx))
    replies = revision.commit(rolls)
    if asked := [pick for pick, roll in added.items() if roll.waiting]:
        revision.notify_table(_calling_on(asked, "The GM asks {} to roll too."))
    return outbox.with_remark(replies, remark)


def _calling_on(picks: Sequence[Pick], sentence: str) -> Text:
    players = dict.fromkeys(pick.character.owner_id for pick in picks if pick.character.owner_id)
    return Text(sentence.format(_names(picks)), tuple(players)[:_MOST_PINGED])


def _names(picks: Sequence[Pick]) -> str:
    return listing([pick.name for pick in picks], most=8)


def follow_rename(ctx: TableContext, old_name: str, character: Character) -> None:
    """A call that still waits for a character, or a spell of theirs that waits for the GM, takes their new name."""
    for call in list(pending.open_calls(ctx)):
        spell = call.spell if call.spell and call.spell.caster == old_name else None
        spell = spell if call.author_id == character.owner_id else None
        waiting = [roll for roll in call.rolls if roll.waiting and roll.character_id == character.id]
        if waiting or spell:
            revision = Revision(ctx, call)
            call.spell = spell and replace(spell, caster=character.name)
            for roll in waiting:
                roll.name = character.name
            revision.store()
