"""What a character may be called, and how large a group may be."""

import re

from bot.errors import UserError
from bot.game.roster import names, who_text
from bot.text import fold, tidy

MAX_NAME = 50
MAX_GROUP = 100
NONE = "none"
_PARTY_WITHOUT = re.compile(rf"{who_text.PARTY}(?:,| -| except | but | without )")


def checked_name(name: str) -> str:
    """The name as it is stored. One that a command would read as something else is refused."""
    name, key = tidy(name), fold(tidy(name))
    if not 0 < len(name) <= MAX_NAME:
        raise UserError(f"That needs a name that can be seen, up to the limit of {MAX_NAME} characters.")
    is_notation = (
        names.MENTION.fullmatch(key)
        or names.GROUP_SIZE.search(key)
        or not key.strip(", ")
        or re.match(r"- ?[^\W\d]", key)
    )
    if (
        is_notation
        or names.KIND.fullmatch(key)
        or _PARTY_WITHOUT.match(key)
        or key in (who_text.PARTY, who_text.FAILED, NONE)
    ):
        raise UserError(f"“{name}” means something else in commands. Choose another name.")
    return name
