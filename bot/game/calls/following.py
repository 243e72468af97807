"""Buttons that start one roll set from another: Again, a ruleset's follow-ups, and resolving a player's spell."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game import outbox
from bot.game.calls import answers, spells
from bot.game.context import TableContext
from bot.game.outbox import Replies, Reply
from bot.game.rolls import publishing, saves
from bot.game.rolls.publishing import Revision
from bot.game.rolls.request import Request, Slot
from bot.game.rolls.resolver import Resolver
from bot.game.roster import who
from bot.game.roster.who import Pick
from bot.game.secrecy import policy
from bot.game.secrecy.views import view
from bot.options import Field, fields_of
from bot.rules.notation.damage import with_type
from bot.rules.ruleset import FollowUp
from bot.rules.sheets.layout import Stats
from bot.store import characters
from bot.store.records import Named, RollSet, Secrecy
from bot.text import fold, listing

_MOST_TICKED = 25
_AGAIN, _FAILED, _FOLLOW_UP = "again", "failed", "follow-up"


class Question(Struct, frozen=True):
    """What a GM must be asked before one roll set can follow another."""

    title: str
    fields: tuple[Field, ...]
    suggested: dict[str, str]
    targets: dict[str, Named] | None  # To tick, by name. None if those who failed are the targets.
    words: str | None  # The caster's own, for the targets.


def again(ctx: TableContext, code: str, *, failures_only: bool) -> Replies:
    """The same save with fresh damage, for those who are still there."""
    earlier = _finished(ctx, code, "repeat a call")
    button = _FAILED if failures_only else _AGAIN
    if done := _already(ctx, earlier, button):
        return done
    resolver, secrecy = Resolver(ctx, earlier), policy.for_following(earlier, singles_out=failures_only)
    slots, left_out = _slots(ctx, earlier, failures_only=failures_only)
    is_call = earlier.is_call and policy.is_posted(secrecy)
    if resolver.target and not isinstance(resolver.target.amount, int):  # An attack is rolled afresh.
        slots = [replace(slot, amended_target=None) for slot in slots]
    request = Request(
        resolver.ruleset,
        earlier.roll_type,
        earlier.options | earlier.amended,
        slots,
        named=earlier.who,
        secrecy=secrecy,
        is_call=is_call,
        deadline=earlier.deadline_seconds if is_call else None,
        alternatives=earlier.alternatives,
        source_id=earlier.source_id,
        amended_target=resolver.lasting_amendment() if earlier.amended_target is not None else None,
    )
    return outbox.with_remark(_follow(ctx, earlier, button, request), left_out)


def question(ctx: TableContext, code: str) -> Question:
    earlier = _finished(ctx, code, "choose who saves")
    if earlier.spell:
        spells.check_unresolved(earlier)
        words = earlier.spell.targets
        return Question(earlier.label or earlier.subject, (), {}, _targets(ctx, words), words)
    if spells.started_by(ctx, earlier, _FOLLOW_UP):
        raise UserError("That has been done already. Manage… adds someone to a call, and voiding it frees this button.")
    follow_up, ruleset = _follow_up(ctx, earlier), ctx.world.ruleset(earlier.ruleset)
    fields = {field.name: field for field in fields_of(ruleset.roll_types[follow_up.roll_type])}
    asked = tuple(fields[name] for name in follow_up.asks)
    if follow_up.options:  # If there is nothing to follow, the GM hears so before filling in a form.
        _follow_up_request(ctx, earlier, {}, ())
    targets = None if follow_up.for_failures else _targets(ctx, earlier.label)
    return Question(follow_up.label, asked, dict(follow_up.suggests), targets, earlier.label)


def follow(
    ctx: TableContext, code: str, given: Stats, ticked: Sequence[Named], typed: str | None, secrecy: Secrecy | None
) -> Replies:
    """Start what `question` asked about."""
    earlier = _finished(ctx, code, "choose who saves")
    if done := _already(ctx, earlier, _FOLLOW_UP):
        return done
    named = (*ticked, *(who.read(ctx, typed) if typed else ()))
    if not named and (earlier.spell or not _follow_up(ctx, earlier).for_failures):
        raise UserError("Tick or type who saves.")
    if earlier.spell:
        return _follow(ctx, earlier, _FOLLOW_UP, spells.call_for(ctx, earlier, named, secrecy))
    return _follow(ctx, earlier, _FOLLOW_UP, _follow_up_request(ctx, earlier, given, named))


def _follow(ctx: TableContext, earlier: RollSet, button: str, request: Request) -> Replies:
    revision = Revision(ctx, earlier)
    ctx.card_channel_id = revision.table_card.recipient if revision.table_card else None
    started, replies = saves.start_set(ctx, request)
    earlier.followed = earlier.followed | {button: started.code}
    earlier.spell = earlier.spell and replace(earlier.spell, state="resolved")
    revision.store()
    return replies


def _already(ctx: TableContext, earlier: RollSet, button: str) -> Replies:
    """A second tap starts nothing, and shows what the first started."""
    later = spells.started_by(ctx, earlier, button)
    seen = later and view(later, policy.GM)
    return outbox.with_remark([Reply(seen)], "⚠️ That has been done already. Carry on from here.") if seen else []


def _follow_up_request(ctx: TableContext, earlier: RollSet, given: Stats, named: tuple[Named, ...]) -> Request:
    resolver, follow_up, options = Resolver(ctx, earlier), _follow_up(ctx, earlier), given
    secrecy = policy.for_following(earlier, singles_out=follow_up.for_failures, uses_numbers=bool(follow_up.options))
    if follow_up.options:
        roll = earlier.rolls[0]
        if len(earlier.rolls) > 1 or not roll.result or roll.result.total is None:
            raise UserError("That needs a single roll that still stands. Make the call with its own command.")
        options = follow_up.options(resolver.kind, roll.result, earlier.damage, resolver.rollers.house)
        if "damage" in options and not policy.hides_nothing(secrecy):  # Its working would give the margin away.
            options["damage"] = " + ".join(with_type(str(each.amount), each.type) for each in roll.result.taken)
        options |= given
    failed = _slots(ctx, earlier, failures_only=True)[0] if follow_up.for_failures else []
    return Request(
        resolver.ruleset,
        follow_up.roll_type,
        options,
        [Slot(slot.pick) for slot in failed] or None,
        named=named,
        secrecy=secrecy,
        is_call=not follow_up.for_failures,
    )


def _follow_up(ctx: TableContext, earlier: RollSet) -> FollowUp:
    return next(each for each in ctx.world.ruleset(earlier.ruleset).follow_ups if each.after == earlier.roll_type)


def _finished(ctx: TableContext, code: str, to: str) -> RollSet:
    ctx.require_gm(to)
    roll_set = publishing.load(ctx, code)
    if waiting := [roll.name for roll in roll_set.rolls if roll.waiting]:
        raise UserError(f"This call still waits for {listing(waiting[:5])}. Press Roll the rest or Close first.")
    return roll_set


def _slots(ctx: TableContext, earlier: RollSet, *, failures_only: bool) -> tuple[list[Slot], str]:
    """Without those whose roll is void, or who have since been felled, deleted, benched or cut from their group.

    The remark names the last three, whom the GM may not expect to be missing.
    """
    party, slots, gone = characters.party(ctx.db, ctx.table.id), {}, []
    # If the table couldn't see a roll voided, a new card without that saver would tell them.
    would_tell = policy.is_posted(earlier.secrecy) and not policy.table_sees_outcome(earlier.secrecy)
    for roll in earlier.rolls:
        if (roll.is_void and not (would_tell and roll.result)) or (
            failures_only and not (roll.result and roll.result.failed)
        ):
            continue
        character = answers.character_of(ctx, roll)
        if not character or roll.member > character.count or (roll.in_party and character not in party):
            gone.append(roll)
            continue
        pick = Pick(character, roll.member)
        slots[pick] = Slot(pick, roll.amended_target, roll.supplied)
    if standing := who.not_down(ctx, slots):
        return [slots[pick] for pick in standing], answers.left_out(gone)
    raise UserError("Nobody who failed is left." if failures_only else "None of those characters is left to roll for.")


def _targets(ctx: TableContext, words: str | None) -> dict[str, Named]:
    """Standing NPCs and the party. Those that the player's words mention come first, with a group's members."""
    said = fold(words or "")
    npcs = sorted(characters.npcs_of(ctx.db, ctx.table), key=lambda npc: fold(npc.name) not in said)[:_MOST_TICKED]
    groups = {npc: picks for npc in npcs if (picks := who.not_down(ctx, who.members(npc)))}
    party = characters.party(ctx.db, ctx.table.id)[: _MOST_TICKED // 3]
    room = _MOST_TICKED - len(party) - min(len(groups), _MOST_TICKED - len(party))
    targets: dict[str, Named] = {}
    for npc, picks in list(groups.items())[: _MOST_TICKED - len(party)]:
        targets[f"{npc.name} (all {len(picks)})" if npc.count > 1 else npc.name] = Named("character", npc.id)
        if 1 < len(picks) <= room:
            targets |= {pick.name: Named("character", npc.id, (pick.member, pick.member)) for pick in picks}
            room -= len(picks)
    targets |= {
        each.name if each.name not in targets else f"{each.name} (PC)": Named("character", each.id) for each in party
    }
    mentioned = {each.id for each in (*npcs, *party) if fold(each.name) in said}
    return dict(sorted(targets.items(), key=lambda item: item[1].character_id not in mentioned))
