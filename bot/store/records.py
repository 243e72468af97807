"""What is stored.

The order of an `array_like` struct's fields is part of the file format, and so are the names of any other's. New
fields go last, with a default. Those that are read by the thousand have `gc=False`, which is safe while they form no
cycle, and spares every table the collector's pauses.
"""

from collections.abc import Container
from enum import IntEnum, StrEnum
from operator import attrgetter
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from bot.rules.check import Throw
from bot.rules.effects import Effect
from bot.rules.notation.inflicts import damage_of_each
from bot.rules.resolution import Result
from bot.rules.sheets.layout import Stats

EVERYONE = 0
"""Stands for the whole table in a list of user ids."""

_IS_WAITING = attrgetter("waiting")
_CLOCK_ALLOWANCE = 3_600  # Seconds by which the host's clock may be behind Discord's.


class Secrecy(StrEnum):
    OPEN = "open"
    HIDDEN_DC = "hidden-dc"
    PRIVATE = "private"
    BLIND = "blind"
    SECRET = "secret"
    DIE_ONLY = "die-only"  # Never chosen: a ruleset with a hidden die imposes it.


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
    round: int = 0  # Within the encounter.
    ruleset: str | None = None
    lent_home: tuple[int, int] | None = None  # A home that became part of another table, and that table.
    round_lengths: tuple[tuple[int, int], ...] = ()  # The latest few, each after the time from which it held.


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
    gm_channel_id: int | None = None
    is_leaving: bool = False  # Its server is thought to have removed the bot.
    gm_users: dict[int, int] = field(default_factory=dict)  # Each with the time of their appointment.
    gm_roles: dict[int, int] = field(default_factory=dict)
    role_holders: dict[int, int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.own_name or self.guild_name

    @property
    def place(self) -> str:
        return f"{self.guild_name} · {self.own_name or 'main table'}"

    @property
    def has_any_gm(self) -> bool:
        return bool(self.gm_users or self.gm_roles)

    @property
    def known_gms(self) -> list[int]:
        """The GMs by name, and those who have been seen with a GM role."""
        return list(self.gm_users | self.role_holders)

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


class Named(Struct, frozen=True, array_like=True):
    """One item of a `who`. Members count from 1."""

    kind: Literal["character", "party", "failed"]
    character_id: int = 0
    members: tuple[int, int] | None = None  # The first and last; all of them if None.
    count: int | None = None  # Only the first so many that are standing.
    excluded: bool = False


class AppliedEffect(Struct, array_like=True, gc=False):
    """An effect on a character, or on one member of a group."""

    character_id: int
    member: int
    effect: Effect
    known_to: tuple[int, ...] = (EVERYONE,)
    order: int = 0  # A later effect has a higher one.
    ruleset: str | None = None  # If set, it counts in that ruleset alone.
    cause: str | None = None  # The roll that earned it.
    root: str | None = None  # The roll that began it, if later ones carried it on.
    origin: Secrecy | None = None  # The secrecy of the roll that earned it.
    due_at: int | None = None  # When its save next comes round, by the table's clock.
    reminder: str | None = None
    player_id: int | None = None  # The player who added it, unless a GM or a roll did.
    by_gm: bool = True
    id: int = 0
    began: int = 0  # By the table's clock.
    at_zero: bool | None = None  # For one that healing ends: whether its bearer then had no hit points.
    encounter: int = 0  # In which it began.
    turn: int = 0  # The order of the turn that made it. Its own order is that of the version that it replaced.

    def came_before(self, order: int) -> bool:
        return max(self.order, self.turn) < order

    @property
    def place(self) -> tuple[int, bool, int]:
        """Where it began among the entries of its bearer's ledger."""
        return self.began, False, self.order

    @property
    def bearer(self) -> tuple[int, int]:
        return self.character_id, self.member


class Dealt(Struct, array_like=True, gc=False):
    """One round's damage from one version of an effect."""

    clock: int  # When the round began.
    full: int  # After defences.
    amount: int  # What counts: less what a better known version dealt, and 0 if a ruling has taken it back.


class HpEntry(Struct, array_like=True, gc=False):
    """One line of a ledger of hit points."""

    member: int
    # "raise" heals only up to its amount, and "joined" marks a member's addition to their group. "fall" leaves at 0
    # whoever has lost its amount, which is an earlier maximum.
    kind: Literal["damage", "heal", "raise", "set", "down", "revived", "joined", "fall"]
    amount: int
    known_to: tuple[int, ...]
    cause: str | None = None  # The roll that did it or, for ticks, that began their effect.
    effect_key: str | None = None  # Set for ticks.
    unseen: tuple[int, ...] = ()  # For a `set`: the entries that its author didn't know of.
    id: int = 0
    clock: int = 0
    order: int = 0  # As an effect's.
    by_player: bool = False  # For a `set`.
    dose: str | None = None  # For ticks: their effect's damage, as it is written.
    ticks: list[Dealt] = []

    @property
    def place(self) -> tuple[int, bool, int]:
        """Orders a ledger. A round's damage comes after all else at that time on the clock, since it moves that on."""
        return self.clock, bool(self.ticks), self.order


class HitPoints(Struct, frozen=True, array_like=True, gc=False):
    """A total as each reader knows it."""

    maximum: int
    table: int
    owner: int
    true: int

    @property
    def at_zero_unseen(self) -> bool:
        return self.true == 0 < self.table


class HiddenOutcome(Struct, frozen=True, array_like=True):
    """What hidden effects would have made of a roll in which they couldn't count."""

    effects: tuple[AppliedEffect, ...]
    result: Result


class Roll(Struct, array_like=True, gc=False):
    """One roller's place in a roll set, with all that a ruling needs to replay it."""

    number: str
    name: str
    character_id: int | None = None
    owner_id: int | None = None
    npc: bool = False
    member: int = 1
    in_group: bool = False
    in_party: bool = False
    part: str = ""
    repeats: tuple[str, ...] = ()  # The keys of the conditions that a success ends.

    # As things stood when it was rolled.
    sheet_id: int = 0  # 0 is an empty sheet.
    supplied: Stats = {}  # Stats that the GM gave for this roll alone.
    effects: tuple[AppliedEffect, ...] = ()
    sheet_changed: bool = False
    time: int = 0
    clock: int = 0
    encounter: int = 0
    order: int = 0  # For the effects that it earns.

    # What its player chose, and what the GM ruled.
    own_options: Stats = {}
    own_bonus: str | None = None
    amended_target: int | None = None
    amended_bonus: str | None = None
    amended_damage: tuple[Throw, ...] | None = None
    forfeit: int | None = None  # How many points better than the worst.
    ruled_a_success: bool = False
    excused: Literal["closed", "void"] | None = None

    # What came of it.
    result: Result | None = None
    earlier: tuple[Result, ...] = ()
    hidden_outcome: HiddenOutcome | None = None
    earned: tuple[Effect, ...] = ()
    spent: str | None = None
    hit_points: HitPoints | None = None
    fell: bool = False
    known_to: tuple[int, ...] = ()  # Those to whom it has been revealed.

    is_asked_for_a_reason: bool = False  # If that passes while the call waits, as by healing, it isn't rolled.
    is_needless: bool = False  # It was rolled only because the table doesn't know that the reason has passed.
    asked_at: int = 0  # For a repeat: its `order` when the round asked for it.

    @property
    def bearer(self) -> tuple[int | None, int]:
        return self.character_id, self.member

    @property
    def full_name(self) -> str:
        return f"{self.name} {self.member}" if self.in_group else self.name

    @property
    def is_void(self) -> bool:
        return self.excused == "void" or (self.result is not None and self.result.ruling == "void")

    @property
    def waiting(self) -> bool:
        return self.result is None and not self.excused


class Condition(Struct, frozen=True, array_like=True):
    """What a save inflicts, with its duration rolled."""

    name: str
    bonus: str | None = None
    ongoing: str | None = None
    save_ends: bool = False
    seconds: int | None = None
    until_encounter_ends: bool = False
    duration_dice: tuple[Throw, ...] = ()
    typed: bool = True  # False for one that the ruleset adds.
    others: tuple[str, ...] = ()  # Conditions that share its duration and its save.

    @property
    def has_details(self) -> bool:
        return bool(self.seconds or self.until_encounter_ends or self.bonus or self.ongoing or self.save_ends)

    def apart(self, without: Container[str] = ()) -> list["Condition"]:
        """One for each name. The bonus counts once, with the first. Damage that is no name's own still lands."""
        names = sorted((self.name, *self.others), key=lambda name: name in without)
        return [
            replace(self, name=name, bonus=self.bonus if name == self.name else None, ongoing=damage, others=())
            for name, damage in zip(names, damage_of_each(names, self.ongoing), strict=True)
            if name not in without
        ]


class Original(Struct, frozen=True, array_like=True):
    """What a whole roll set was before its first amendment."""

    target: Throw | None
    damage: tuple[Throw, ...]
    bonus: str | None


class Spell(Struct, frozen=True, array_like=True):
    """A player's call, which waits for a GM to choose who saves."""

    caster: str
    targets: str | None  # In the player's own words.
    target: str | None
    damage: str | None
    inflicts: str | None
    state: Literal["waiting", "resolved", "dismissed"] = "waiting"
    terms: tuple[str, ...] = ()  # Its other options, in words.


class Turn(Struct, array_like=True, frozen=True):
    """A GM's change to a topic, after some of its rolls. It is kept so that a ruling on one can replay it."""

    order: int
    clock: int
    encounter: int
    bearers: tuple[tuple[int, int], ...] | None  # Those whose effects it changed, if not everyone.
    was: Stats = {}  # The options that it replaced, which the rolls before it keep.


class RollSet(Struct, array_like=True):
    """One command's worth of rolls. Calls, presets, Again and rulings all replay one."""

    code: str
    table_id: int
    ruleset: str
    author_id: int | None
    label: str | None
    roll_type: str
    options: Stats  # As they were typed, less any character's name.
    secrecy: Secrecy
    subject: str
    time: int
    by_gm: bool = False
    is_call: bool = False
    is_save: bool = True
    is_repeat: bool = False  # A round asked for it.
    deals_damage: bool = False
    topic: str | None = None
    alternatives: tuple[Stats, ...] = ()  # Further options, of which each roller takes the best.
    recalled: Stats = {}  # Options that the table remembered, and that may be hidden from the author.
    amended: Stats = {}
    amended_target: int | None = None
    original: Original | None = None
    who: tuple[Named, ...] = ()
    house: Stats = {}
    round_seconds: int = 10
    source_id: int | None = None
    source_sheet_id: int = 0
    source_supplied: Stats = {}
    target: Throw | None = None
    damage: tuple[Throw, ...] = ()
    conditions: tuple[Condition, ...] = ()
    deadline: int | None = None  # In real time, until it has passed.
    deadline_seconds: int | None = None
    followed: dict[str, str] = {}  # The codes of what its buttons started, by button.
    spell: Spell | None = None
    rolls: list[Roll] = []
    id: int = 0
    turns: tuple[Turn, ...] = ()
    damage_tells_margin: bool = False
    circumstances: tuple[str, ...] = ()  # For a call's card.

    @property
    def current_options(self) -> Stats:
        return self.options | self.recalled | self.amended

    @property
    def is_open(self) -> bool:
        return self.spell.state == "waiting" if self.spell else any(map(_IS_WAITING, self.rolls))

    def drop_spent_deadline(self, now: int) -> None:
        """Before a finished call is reopened. Otherwise whoever is brought back would be rolled for at once."""
        if not self.is_open and self.deadline and self.deadline <= now:
            self.deadline = None

    def own_options_of(self, roll: Roll) -> Stats:
        """Those in which one roll differs from the rest."""
        if not self.turns:
            return roll.own_options
        return next((turn.was for turn in self.turns if turn.was and roll.order < turn.order), {}) | roll.own_options

    def amended_target_of(self, roll: Roll) -> int | None:
        """A ruling on one roll wins over one on them all."""
        return self.amended_target if roll.amended_target is None else roll.amended_target

    def reference(self, roll: Roll) -> str:
        """The id by which people name a roll."""
        return f"{self.code}-{roll.number or 1}" if len(self.rolls) > 1 else self.code

    def cause(self, roll: Roll) -> str:
        """The id under which a roll's effects and damage are kept. It stays the same if a latecomer is added."""
        return f"{self.code}-{roll.number}" if roll.number else self.code

    @staticmethod
    def code_in(cause: str | None) -> str:
        """The code of the roll set that a `cause` belongs to."""
        return (cause or "").partition("-")[0]


class Preset(Struct, frozen=True, omit_defaults=True):
    name: str
    ruleset: str
    roll_type: str
    options: Stats
    alternatives: tuple[Stats, ...] = ()
    secrecy: Secrecy | None = None
    is_call: bool = False
    who: tuple[Named, ...] = ()
    targets: str | None = None  # For a player's call, in their words.
    source_id: int | None = None
    amended_target: int | None = None
    deadline: int | None = None  # In seconds.


class Kind(IntEnum):
    """Where a message goes, which decides the view that it gets."""

    CHANNEL = 0  # The table's, by the channel's id.
    PLAYER = 1  # A DM, by the user's id.
    GM = 2  # A DM that is sent only while its user is a GM.
    GM_CHANNEL = 3  # By the channel's id.
    GM_COPY = 4  # A private reply, by the message's id.


class Destination(Struct, frozen=True):
    kind: Kind
    recipient: int


class Owed(Struct, frozen=True):
    """A row of the outbox."""

    id: int
    table_id: int
    destination: Destination
    roll_set_id: int | None
    notice: bytes | None
    version: int
    token: str | None
    since: int
    route: int
