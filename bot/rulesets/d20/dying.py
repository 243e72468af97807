"""Counts death saves. Each leaves a mark, and all else is worked out from those, so a ruling on any puts it right."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from bot.rules.effects import Effect, State
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Verdict
from bot.rulesets.d20.checks import HIGHEST, LOWEST
from bot.text import fold, plural

DYING, STABLE, DEAD = "Dying", "Stable", "Dead"
DEATH_SAVE_DC = 10
_DECIDING = 3


class Tally(State, frozen=True, tag="death save"):
    successes: int = 0
    failures: int = 0
    restarts: bool = False  # Rolled by someone stable. One that a ruling leaves after the third success is moot.

    @property
    def fate(self) -> str:
        return DEAD if self.failures == _DECIDING else STABLE if self.successes == _DECIDING else DYING

    @property
    def text(self) -> str:
        return f"{plural(self.successes, 'success', 'successes')}, {plural(self.failures, 'failure')}."

    def plus(self, mark: "Tally") -> "Tally":
        if self.fate != DYING:
            return mark if self.fate == STABLE and mark.restarts else self
        return Tally(min(_DECIDING, self.successes + mark.successes), min(_DECIDING, self.failures + mark.failures))


def _marked(mark: Tally) -> Effect:
    return Effect(DYING, state=mark.stored(), ends_on_healing=True)


STATES = {
    **dict.fromkeys(("stable", "stabilised", "stabilized"), _marked(Tally(successes=_DECIDING))),
    "dead": _marked(Tally(failures=_DECIDING, restarts=True)),
    **dict.fromkeys(("failed death save", "death save failure"), _marked(Tally(failures=1, restarts=True))),
}


def count(verdict: Verdict, roller: Roller) -> Consequences:
    before = _tally(roller.effects)
    mark = Tally(successes=1) if verdict.grade.success else Tally(failures=1 + (verdict.reading == LOWEST))
    mark = replace(mark, restarts=before.fate == STABLE)
    marked = (_marked(mark),)
    if before.fate == DEAD:  # It is still marked, since a ruling on an earlier save may make it count.
        note = "Dead already, so this doesn't count. Healing clears that, as does /effect remove."
        return Consequences((note,), effects=marked, headline=DEAD)
    if verdict.reading == HIGHEST:
        cleared = tuple(effect.ending() for effect in roller.effects if effect.state_as(Tally))
        note = "Natural 20: back up, with at least 1 hit point."
        return Consequences((note,), effects=cleared, headline="back up", raises_to=1)
    notes = ["Natural 1: two failures."] * (mark.failures > 1)
    if roller.character_id is None:
        return Consequences((*notes, "With no character, no count is kept."))
    after = before.plus(mark)
    restart = "No longer Stable: a new count starts. " * (before.fate == STABLE)
    is_over = after.fate != DYING
    return Consequences(
        (*notes, f"{restart}{after.text}{f' {after.fate}.' * is_over}"),
        effects=marked,
        headline=after.fate if is_over else f"{after.successes}✓ {after.failures}✗",
    )


def inflicted(condition: str, roller: Roller) -> Effect | None:
    """The mark of that name. If it only adds to the count, its note says what that comes to."""
    mark = STATES.get(fold(condition))
    if not mark or _tally([mark]).fate != DYING:
        return mark
    after = _tally((*roller.effects, mark))
    return replace(mark, note=after.text + f" {DEAD}." * (after.fate == DEAD))


def fate_of(roller: Roller) -> str:
    return _tally(roller.effects).fate


def is_dead(effects: Sequence[Effect]) -> bool:
    return _tally(effects).fate == DEAD


def as_listed(effect: Effect, beside: Sequence[Effect]) -> Effect:
    """Every mark is listed as the whole count, so they read as one effect."""
    if not effect.state_as(Tally):
        return effect
    tally = _tally(beside)
    return replace(effect, name=tally.fate, note=tally.text)


def _tally(effects: Iterable[Effect]) -> Tally:
    tally = Tally()
    for effect in effects:
        if fold(effect.name) == fold(DEAD):  # As a plain condition, which is how an NPC has it.
            return Tally(failures=_DECIDING)
        tally = tally.plus(mark) if (mark := effect.state_as(Tally)) else tally
    return tally
