"""What a reader finds, and what that becomes once it is mapped onto a ruleset's sheet."""

from msgspec import Struct, field

from bot.errors import UserError
from bot.game.roster.naming import MAX_GROUP, MAX_NAME
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import Sheet, Stat, Stats
from bot.text import clip, fold, tidy

MAX_FILE = 2_000_000
MAX_IMPORTED = 700
RULESET = "ruleset"
NPC_COUNT = Stat("npc count", 1, MAX_GROUP)

Pair = tuple[str, str]
"""A label and its value, as the source has them."""


class Record(Struct):
    """One character's labels and values, before any ruleset is chosen."""

    name: str
    pairs: list[Pair]
    place: str = ""  # Where to find it in the file, such as `Row 4`.
    is_monster: bool = False
    is_marked_pc: bool = False  # The file says that it is a player's.
    flaw: str = ""  # Why none of it can be trusted.
    left_out: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # Text that is neither a name nor a label with its value.
    plain_saves: list[Pair] = field(default_factory=list)  # Those that are just their ability's modifier.

    @property
    def title(self) -> str:
        name = clip(tidy(self.name), MAX_NAME)
        return f"{self.place} ({name})" if self.place and name else self.place or name


class Incoming(Struct):
    name: str
    npc_count: int | None = None
    is_monster: bool = False
    sheets: dict[Ruleset, Sheet] = field(default_factory=dict)
    complete: bool = False  # Each sheet is whole, with its gear. Otherwise it holds only entries to merge.
    has_namesake: bool = False  # The file has both a character and an NPC of this name.
    plain_saves: Stats = field(default_factory=dict)
    cleared: dict[Ruleset, list[str]] = field(default_factory=dict)  # Entries to take off a sheet that is updated.
    may_be_a_foe: bool = False  # The file marks others as the players', or has little but monsters.


def is_own_table(records: list[Record]) -> bool:
    return any(fold(label) == RULESET for record in records for label, _ in record.pairs)


def check_count(count: int) -> None:
    if count > MAX_IMPORTED:
        raise UserError(f"That is too many characters: the limit is {MAX_IMPORTED} in a file. Import it in parts.")
