"""Where every command that rolls or calls comes in."""

import re

from bot.errors import UserError
from bot.game import outbox
from bot.game.calls import spells, typed_answers
from bot.game.context import TableContext
from bot.game.outbox import Replies
from bot.game.rolls import saves
from bot.game.rolls.request import Request
from bot.rules.ruleset import SAVE

MAX_ALTERNATIVES = 6
_EITHER = re.compile(r",? or |/|, ?", re.IGNORECASE)


def start(ctx: TableContext, request: Request) -> Replies:
    if request.is_call and not ctx.is_gm and request.roll_type == SAVE:
        return spells.cast(ctx, request)
    if not request.is_call and (answered := typed_answers.offer(ctx, request)):
        return answered
    roll_set, replies = saves.start_set(ctx, spells.aimed(ctx, request))
    is_needless = request.deadline and not roll_set.is_open
    return outbox.with_remark(replies, "Nobody is left to roll, so there is no deadline." if is_needless else "")


def alternatives_in(text: str) -> list[str]:
    """The pieces of `STR or DEX`. Without an `or`, the text is one name, whatever else it holds."""
    text = re.sub(r"(?i) or die!?$", "", text)  # As in the old books' save vs. poison or die.
    pieces = (
        list(dict.fromkeys(filter(None, map(str.strip, _EITHER.split(text))))) if " or " in text.lower() else [text]
    )
    if len(pieces) > MAX_ALTERNATIVES:
        raise UserError(f"That is too many to choose from: the limit is {MAX_ALTERNATIVES}.")
    return pieces
