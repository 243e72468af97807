"""What a command asks for."""

from msgspec import Struct

from bot.game.roster.picks import Pick
from bot.rules.roll_type import RollType
from bot.rules.ruleset import Ruleset
from bot.store.records import Secrecy


class Request(Struct, frozen=True):
    ruleset: Ruleset
    trial: RollType
    who: str | None = None
    secrecy: Secrecy | None = None
    rolled: str | None = None
    is_call: bool = False
    picks: list[Pick] | None = None  # In place of `who`, for a repeat.
    amended_target: int | None = None
    inherited: Secrecy = Secrecy.OPEN  # From an earlier save that this one would give away.
    discreet: bool = False  # The command's own options mustn't be seen.
