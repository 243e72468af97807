"""Every message other than a roll set's card, as facts. They wait in the outbox, so their names are stored."""

from msgspec import Struct, json

from bot.rules.check import Throw
from bot.rules.damage import Taken
from bot.rules.effects import Defence


class EffectView(Struct, frozen=True, omit_defaults=True):
    """An effect as a reader may see it."""

    bearer: str
    name: str
    note: str = ""
    bonus: str | None = None
    immune: bool = False
    defence: Defence | None = None
    against: str | None = None
    ongoing: str | None = None
    save_ends: bool = False
    seconds_left: int | None = None
    after_encounter: int | None = None
    round_seconds: int = 10
    hidden: bool = False
    reminder: str | None = None
    over_unseen: bool = False  # For a GM: something hidden has ended or replaced it, and its readers don't know.


class HpView(Struct, frozen=True, omit_defaults=True):
    bearer: str
    left: int | None = None  # None if the reader may not know, or there is no `hp` on the sheet.
    maximum: int | None = None
    down: bool = False
    taken: tuple[Taken, ...] = ()
    dead: bool = False


class Tick(Struct, frozen=True):
    """What one effect did to its bearer, over one round or several."""

    effect: str
    on: HpView
    times: int = 1


class Repeated(Struct, frozen=True):
    """The saves against one effect that were rolled as time passed."""

    bearer: str
    effect: str
    rolled: int  # 0 if the reader may not know.
    succeeded: bool


class TableSummary(Struct, frozen=True):
    """What anyone at a table may know about it."""

    table_id: int
    guild_id: int
    place: str
    gm_users: tuple[int, ...]
    gm_roles: tuple[int, ...]
    ruleset: str | None
    secrecy: str
    typed_dice: bool
    gm_only: bool
    home_id: int | None
    gm_channel_id: int | None
    house_settings: dict[str, str]

    @property
    def has_gm(self) -> bool:
        return bool(self.gm_users or self.gm_roles)


class _Notice(Struct, frozen=True, omit_defaults=True):
    pass


class Text(_Notice, frozen=True, tag="text"):
    """Plain words. One that is owed for a roll set links to its card, since an edit alerts nobody."""

    text: str
    mentions: tuple[int, ...] = ()


class GmChanged(_Notice, frozen=True, tag="gm changed"):
    table_id: int
    gm_id: int
    is_role: bool
    added: bool
    kept_role: int | None = None  # A role through which someone who was removed is still a GM.
    offers: tuple[str, ...] = ()  # The rulesets to choose from, if the table has none.
    author_id: int | None = None  # For the GMs' own copies: someone who made the change without being one.


class TableChanged(_Notice, frozen=True, tag="table changed"):
    title: str
    summary: TableSummary
    remark: str = ""


class Invitation(_Notice, frozen=True, tag="invitation"):
    """Asks players to join."""

    table_id: int
    ruleset: str


class EffectsChanged(_Notice, frozen=True, tag="effects changed"):
    title: str
    effects: tuple[EffectView, ...]
    in_force: bool = True
    remark: str = ""


class HitPointsChanged(_Notice, frozen=True, tag="hit points changed"):
    table_id: int
    title: str
    totals: tuple[HpView, ...]
    thrown: tuple[Throw, ...] = ()
    offers_down: bool = False  # An NPC is at 0 but still stands.
    uncounted: tuple[str, ...] = ()  # For a GM: hidden defences that would have changed damage in the open.


class TimePassed(_Notice, frozen=True, tag="time passed"):
    table_id: int
    title: str
    ticks: tuple[Tick, ...] = ()
    ended: tuple[EffectView, ...] = ()
    repeated: tuple[Repeated, ...] = ()
    next_round: str | None = None  # What **Next round** must still find on the table's clock.
    working: str = ""
    offers_down: bool = False
    uncounted: tuple[str, ...] = ()  # For a GM: hidden defences that would have changed damage in the open.


class SeedStatus(_Notice, frozen=True, tag="seed status"):
    title: str
    hash: str
    rolls: int
    revealed: str | None  # The seed before this one.


Notice = Text | GmChanged | TableChanged | Invitation | EffectsChanged | HitPointsChanged | TimePassed | SeedStatus

encode = json.encode
decode = json.Decoder(Notice).decode
