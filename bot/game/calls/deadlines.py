"""A call's deadline, in real time. When it passes, the rest are rolled."""

import re
from collections.abc import Callable

from bot.errors import UserError
from bot.game.calls import answers
from bot.game.context import Invoker, TableContext, World
from bot.game.notices import Text
from bot.game.rolls import publishing
from bot.game.rolls.dice_source import DiceSource
from bot.game.rolls.publishing import Revision
from bot.rules.notation.durations import DAY, MINUTE, parse_duration
from bot.store import roll_sets, tables
from bot.store.database import Db
from bot.text import fold

LONGEST = 60 * DAY
NO_DEADLINE = "none"
_MOST_PINGED = 8
_DAYS_AND_HOURS = re.compile(r"^(\d+d)(?=\d+h$)")  # Elsewhere, 1d12h could be dice.
_HOW = "A deadline is a length of real time, such as 24h or 3 days."


def read(text: str | None) -> int | None:
    """In seconds from now, or 0 for `none`."""
    if text is None:
        return None
    if fold(text) == NO_DEADLINE:
        return 0
    try:
        duration = parse_duration(_DAYS_AND_HOURS.sub(r"\1 ", fold(text).removeprefix("in ")))
    except UserError:  # Its hint would suggest rounds and dice.
        raise UserError(_HOW) from None
    if duration.dice or duration.until_encounter_ends or duration.seconds(1) != duration.seconds(2):
        raise UserError(_HOW)
    if not MINUTE <= duration.seconds(1) <= LONGEST:
        raise UserError(f"A deadline runs from a minute to the limit of {LONGEST // DAY} days.")
    return duration.seconds(1)


def overdue(db: Db, world: World, serves: Callable[[int], bool]) -> list[int]:
    return [roll_set_id for roll_set_id, guild_id in roll_sets.past_deadline(db, world.clock()) if serves(guild_id)]


def meet(db: Db, world: World, roll_set_id: int, *, rolling: bool = True) -> set[int]:
    """Roll the rest of a call whose time is up, and give the recipients who are then owed something.

    The deadline is cleared in the same transaction, so that it fires once however many processes notice it.
    If rolling is refused, as being too much work, a second try without `rolling` leaves the call to its GM.
    """
    roll_set = roll_sets.get(db, roll_set_id)
    table = roll_set and tables.get(db, roll_set.table_id)
    if not roll_set or not table or not roll_set.is_open or not roll_set.deadline or roll_set.deadline > world.clock():
        return set()
    ctx = TableContext(db, world, Invoker(0, "", guild_id=table.guild_id), table, is_gm=True, writing=True)
    revision = Revision(ctx, roll_set)
    roll_set.deadline = None
    waiting = [roll for roll in roll_set.rolls if roll.waiting]
    can_roll = rolling and roll_set.ruleset in world.rulesets
    rolled = answers.roll_all_waiting(ctx, roll_set, DiceSource(ctx))[0] if can_roll else []
    revision.store(rolled)
    caller, stuck = publishing.calling_gm(ctx, roll_set), [roll for roll in roll_set.rolls if roll.waiting]
    text = "The deadline has passed" + (f", so I rolled for {answers.names_of(rolled)}." if rolled else ".")
    text += f" I couldn't roll for {answers.names_of(stuck)}. Press Roll to see why." if stuck else ""
    text = f"{text} {answers.left_out([roll for roll in waiting if roll.excused])}".rstrip()
    pinged = dict.fromkeys(filter(None, (caller, *(roll.owner_id for roll in stuck[:_MOST_PINGED]))))
    revision.notify_table(Text(text, tuple(pinged)))
    return {owed.destination.recipient for owed in ctx.owed}
