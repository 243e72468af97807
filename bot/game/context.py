"""Who is asking, at which table, and how much work they may cause."""

import secrets
import time
from collections.abc import Callable, Mapping

from msgspec import Struct, field

from bot.dice.sources import Randomness
from bot.errors import ChoiceError, NotInServerError, UserError
from bot.rules.plain import PLAIN
from bot.rules.ruleset import ROUND_SECONDS, USUAL_ROUND_SECONDS, Ruleset
from bot.rules.sheets.layout import Stats
from bot.store import tables
from bot.store.database import Db
from bot.store.records import HpEntry, Membership, Owed, Table
from bot.text import fold, listing

TABLE_MARK = " · "
"""Joins a name to its table in a GM's DMs: `Mira · Tuesday game`."""

MAX_DICE_AT_ONCE = 10_000
MAX_STEPS_AT_ONCE = 20_000


class World(Struct):
    """What every table shares."""

    randomness: Randomness
    rulesets: dict[str, Ruleset] = {}
    clock: Callable[[], float] = time.time
    run_id: int = field(default_factory=lambda: secrets.randbits(31))  # Tells this run of the bot from earlier ones.

    def ruleset(self, name: str) -> Ruleset:
        if found := PLAIN if name == PLAIN.name else self.rulesets.get(fold(name)):
            return found
        raise UserError(f"This bot has no ruleset called “{name}”. It has {listing(list(self.rulesets))}.")


class Answers(Struct, frozen=True):
    """What the bot had to ask for, when a request is made again."""

    choices: Mapping[str, str] = {}
    stats: Mapping[int, Stats] = {}  # By character, for one roll alone.
    character_id: int | None = None  # Who the request was about, should the active character have changed since.


NO_ANSWERS = Answers()


class Invoker(Struct, frozen=True):
    """What Discord says about an interaction, and the person behind it."""

    user_id: int
    name: str
    interaction_id: int = 0
    guild_id: int | None = None
    guild_name: str = ""
    channel_id: int | None = None
    parent_id: int | None = None  # The channel itself, unless it is a thread or a forum post.
    category_id: int | None = None
    memberships: Mapping[int, Membership] = {}  # By server. In a DM: those that they are confirmed to be in.
    manages_server: bool = False
    can_post: bool = True  # Whether the bot can send a plain message here.
    bot_is_member: bool = True
    token: str | None = None
    message_id: int | None = None  # The message whose button was pressed.
    table_id: int | None = None  # Set when a button names its table.
    hints: tuple[str, ...] = ()  # Options that may tell which table a DM means.
    answers: Answers = NO_ANSWERS


class Budget(Struct):
    """All of one command's work is charged here before it is done, since every other table waits for it."""

    dice: int = MAX_DICE_AT_ONCE
    steps: int = MAX_STEPS_AT_ONCE  # Of a few microseconds each.

    def spend(self, *, dice: int = 0, steps: int = 0) -> None:
        self.dice -= dice
        self.steps -= steps
        if self.dice < 0:
            raise UserError(f"That is too many dice: the limit is {MAX_DICE_AT_ONCE:,} throws for one command.")
        if self.steps < 0:
            raise UserError("That is past the limit of work for one command. Name fewer at once, or pass less time.")


class TableContext(Struct):
    """One unit of work at a table."""

    db: Db
    world: World
    invoker: Invoker
    table: Table
    is_gm: bool
    writing: bool = False
    backstage: bool = False  # In a GM's DMs or the GMs' channel, where the players see nothing.
    card_channel_id: int | None = None  # From backstage: where the table's messages go, if not to its home.
    budget: Budget = field(default_factory=Budget)
    ledgers: dict[int, dict[int, list[HpEntry]]] = {}  # The entries that this unit has read, by character and member.
    owed: list[Owed] = []  # What this unit has left for the sender.
    wake: set[int] = set()  # Other recipients for whom the sender now has work.

    @property
    def user_id(self) -> int:
        return self.invoker.user_id

    @property
    def in_dm(self) -> bool:
        return self.invoker.guild_id is None

    @property
    def now(self) -> int:
        return int(self.world.clock())

    @property
    def ruleset(self) -> Ruleset | None:
        """The table's own, if it has chosen one that this bot loads."""
        return self.world.rulesets.get(self.table.state.ruleset or "")

    @property
    def rulesets(self) -> list[Ruleset]:
        """The table's own or, until it has one, all that could be."""
        return [self.ruleset] if self.ruleset else list(self.world.rulesets.values())

    def house(self, ruleset: Ruleset) -> Stats:
        return ruleset.house.defaults | self.table.state.house.get(ruleset.name, {})

    def round_seconds(self) -> int:
        house = self.house(rulesets[0]) if len(rulesets := self.rulesets) == 1 else {}
        return int(house.get(ROUND_SECONDS, USUAL_ROUND_SECONDS))

    def ask(self, key: str, question: str, choices: dict[str, str]) -> str:
        """The user's answer. Until there is one, the unit of work ends here, and they are shown the choices."""
        if (answer := self.invoker.answers.choices.get(key)) in choices:
            return answer or ""
        raise ChoiceError(key, question, choices)

    def require_gm(self, to: str) -> None:
        if not self.is_gm:
            hint = (
                "Ask yours; /gm list shows who that is."
                if self.table.has_any_gm
                else "This table has none. Someone with Manage Server can press I'm the GM in /help, or use /gm add."
            )
            at = self.invoker
            here = at.table_id and at.guild_id and tables.covering(self.db, at.parent_id, at.category_id, at.guild_id)
            if here and here.id != self.table.id:
                hint = f"That card belongs to another table, {self.table.place}, which has its own."
            raise UserError(f"Only a GM can {to}. {hint}")

    @property
    def has_authority(self) -> bool:
        return self.is_gm or self.invoker.manages_server

    def require_authority(self, to: str) -> None:
        if not self.has_authority:
            raise UserError(f"Only a GM or someone with Manage Server can {to}. Ask one of them.")

    def public_channel(self) -> int:
        """Where a plain message to the table goes. It is checked before anything is stored."""
        channel_id = (self.card_channel_id or self.table.state.home_id) if self.backstage else self.invoker.channel_id
        if channel_id is None:
            raise UserError("This table has no home channel. Set one in the server, with /table settings.")
        if not self.invoker.bot_is_member:
            raise NotInServerError(
                "This server has my commands, but not me, so I can't post here and nothing was done. "
                "Someone with Manage Server can invite me."
            )
        if not self.backstage and not self.invoker.can_post:
            raise UserError(
                "I can't post here, so nothing was done. Give me View Channel, Send Messages "
                "(in threads too) and Embed Links, then try again."
            )
        return channel_id
