"""What is stored. Field names here, and in the structs they hold, are part of the file format."""

from enum import IntEnum, StrEnum

from msgspec import Struct, field

from bot.rules.check import Throw
from bot.rules.effects import Effect
from bot.rules.resolution import Result
from bot.rules.sheet import Sheet, Stats

_CLOCK_ALLOWANCE = 3_600  # Seconds by which the host's clock may be behind Discord's.


class Secrecy(StrEnum):
    OPEN = "open"
    HIDDEN_DC = "hidden-dc"
    PRIVATE = "private"
    BLIND = "blind"
    SECRET = "secret"
    DIE_ONLY = "die-only"  # Never chosen: a ruleset with a veil imposes it.


class Exposure(IntEnum):
    """The most that searches made for a player may rely on."""

    NOTHING = 0
    EXISTENCE = 1
    LABEL = 2
    TARGET = 3


class TableState(Struct, omit_defaults=True):
    secrecy: Secrecy = Secrecy.OPEN
    typed_dice: bool = False
    gm_only: bool = False
    home_id: int | None = None
    house: dict[str, Stats] = field(default_factory=dict)
    clock: int = 0
    encounter: int = 0


class Membership(Struct, frozen=True):
    """What Discord says of someone's place in a server. It is never stored."""

    roles: frozenset[int] = frozenset()
    joined_at: float = 0


class Table(Struct):
    id: int
    guild_id: int
    guild_name: str
    own_name: str | None = None
    archived: bool = False
    state: TableState = field(default_factory=TableState)
    seed: str = ""
    seed_number: int = 1
    draws: int = 0
    gm_users: dict[int, int] = field(default_factory=dict)  # Each with the time of their appointment.
    gm_roles: dict[int, int] = field(default_factory=dict)
    role_holders: dict[int, int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.own_name or self.guild_name

    @property
    def place(self) -> str:
        return f"{self.guild_name} · {self.own_name or 'main table'}"

    def has_gm(self, user_id: int, membership: Membership) -> bool:
        """An appointment by name ends when its holder leaves the server, even if they come back."""
        since = self.gm_users.get(user_id)
        by_name = since is not None and membership.joined_at <= since + _CLOCK_ALLOWANCE
        return by_name or not membership.roles.isdisjoint(self.gm_roles)


class Character(Struct, frozen=True):
    id: int
    name: str
    owner_id: int | None
    count: int = 1

    @property
    def is_npc(self) -> bool:
        return self.owner_id is None


class HiddenOutcome(Struct, frozen=True):
    """What hidden effects would have made of a roll in which they couldn't count."""

    effects: tuple[Effect, ...]
    result: Result


class Roll(Struct, omit_defaults=True):
    """One saver's place in a challenge, with all that a ruling needs to replay it."""

    number: str
    name: str
    character_id: int | None = None
    owner_id: int | None = None
    npc: bool = False
    member: int = 0
    part: str = ""
    sheet: Sheet | None = None
    effects: tuple[Effect, ...] = ()
    own_options: Stats = field(default_factory=dict)
    own_bonus: str | None = None
    amended_target: int | None = None
    amended_bonus: str | None = None
    forfeit: int | None = None  # How many points better than the worst.
    result: Result | None = None
    earlier: tuple[Result, ...] = ()
    missed: HiddenOutcome | None = None
    earned: tuple[Effect, ...] = ()
    spent: str | None = None
    excused: bool = False
    known_to: tuple[int, ...] = ()
    sheet_changed: bool = False
    time: int = 0
    clock: int = 0
    encounter: int = 0

    @property
    def is_void(self) -> bool:
        return self.result is not None and self.result.ruling == "void"

    @property
    def waiting(self) -> bool:
        return self.result is None and not self.excused


class RollSet(Struct, omit_defaults=True):
    """One command's worth of rolls. Calls, presets, Again and rulings all replay one."""

    code: str
    table_id: int
    ruleset: str
    trial: str
    options: Stats
    secrecy: Secrecy
    subject: str
    time: int
    author_id: int | None
    by_gm: bool = False
    is_call: bool = False
    label: str | None = None
    topic: str | None = None
    damage_verb: str = "Takes"
    who: str | None = None
    house: Stats = field(default_factory=dict)
    source: Sheet | None = None
    source_name: str | None = None
    source_id: int | None = None
    source_is_npc: bool = False
    amended_target: int | None = None
    amended_bonus: str | None = None
    target: Throw | None = None
    damage: Throw | None = None
    rolls: list[Roll] = field(default_factory=list)
    id: int = 0

    @property
    def amended_options(self) -> Stats:
        return self.options if self.amended_bonus is None else self.options | {"bonus": self.amended_bonus}

    @property
    def is_open(self) -> bool:
        return any(roll.waiting for roll in self.rolls)

    def reference(self, roll: Roll) -> str:
        return f"{self.code}-{roll.number}" if roll.number else self.code


class Post(Struct, frozen=True):
    challenge_id: int
    user_id: int
    as_gm: bool = False
    channel_id: int | None = None
    message_id: int | None = None
    wanted: int = 0
    shown: int = 0


class AppliedEffect(Struct, omit_defaults=True):
    """An effect on a character, or on one member of a group."""

    character_id: int
    effect: Effect
    member: int = 0
    cause: str | None = None  # The reference of the roll that earned it.


class Preset(Struct, frozen=True, omit_defaults=True):
    name: str
    ruleset: str
    trial: str
    options: Stats
    secrecy: Secrecy
    is_call: bool = False
    who: str | None = None
    amended_target: int | None = None
