"""The records of format 1, which stored them as JSON. Fields that aren't needed are left out."""

from msgspec import Raw, Struct

from bot.rules.check import Draw, Purpose
from bot.rules.resolution import Ruling
from bot.rules.sheets.layout import Stats
from bot.store.records import EVERYONE, Secrecy


class Throw(Struct):
    name: str
    total: int
    role: Purpose = Purpose.MODIFIER
    dice: str = ""
    shown: str = ""
    faces: tuple[int, ...] = ()
    sides: tuple[int, ...] = ()
    fraction: tuple[int, int] | None = None
    typed: bool = False
    draw: Draw | None = None


class Grade(Struct):
    name: str
    success: bool | None
    exceptional: bool = False


class Result(Struct):
    grade: Grade | None = None
    throws: tuple[Throw, ...] = ()
    prelude: str = ""
    opening: str = ""
    total: int | None = None
    target: Throw | None = None
    roll_under: bool = False
    total_tells_target: bool = False
    chance: float | None = None
    damage: int | None = None
    share: str = ""  # Such as `50%`.
    notes: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()
    ruling: Ruling | None = None


class Effect(Struct):
    """Of those that shared a `slot`, the highest `rank` stood, and then the newest."""

    name: str
    note: str = ""
    bonus: str | None = None
    immune: bool = False
    against: str | None = None  # A ruleset's own marks began with @.
    ruleset: str | None = None
    disables: str | None = None
    slot: str = ""
    rank: int = 0
    data: Stats = {}
    tells_margin: bool = False
    seconds: int | None = None
    after_encounter: int | None = None
    id: int = 0
    known_to: tuple[int, ...] = (EVERYONE,)
    ends_at: int | None = None
    order: int = 0
    root: str | None = None
    origin: Secrecy | None = None
    reminder: str | None = None
    added_by_owner: bool = False


class Borne(Struct):
    """An effect on a character. Members of a group counted from 1, and anyone else was member 0."""

    character_id: int
    effect: Effect
    member: int = 0
    cause: str | None = None


class Missed(Struct):
    effects: tuple[Effect, ...]
    result: Result


class Roll(Struct):
    number: str
    name: str  # With the member's number.
    character_id: int | None = None
    owner_id: int | None = None
    npc: bool = False
    member: int = 0
    part: str = ""
    sheet: Raw = Raw()
    effects: tuple[Effect, ...] = ()
    own_options: Stats = {}
    own_bonus: str | None = None
    amended_target: int | None = None
    amended_bonus: str | None = None
    forfeit: int | None = None
    result: Result | None = None
    earlier: tuple[Result, ...] = ()
    missed: Missed | None = None
    earned: tuple[Effect, ...] = ()
    spent: str | None = None
    excused: bool = False
    known_to: tuple[int, ...] = ()
    sheet_changed: bool = False
    time: int = 0
    clock: int = 0
    encounter: int = 0


class Challenge(Struct):
    """A roll set, with its rolls."""

    ruleset: str
    trial: str
    options: Stats
    secrecy: Secrecy
    subject: str
    time: int
    by_gm: bool = False
    is_call: bool = False
    topic: str | None = None
    damage_verb: str = "Takes"
    who: str | None = None
    house: Stats = {}
    source: Raw = Raw()
    source_id: int | None = None
    amended_target: int | None = None
    amended_bonus: str | None = None
    target: Throw | None = None
    damage: Throw | None = None
    rolls: list[Roll] = []


class Preset(Struct):
    name: str
    ruleset: str
    trial: str
    options: Stats
    secrecy: Secrecy
    is_call: bool = False
    who: str | None = None
    amended_target: int | None = None
