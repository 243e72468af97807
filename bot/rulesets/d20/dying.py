"""Counts death saves. Each leaves a mark of its own, so a ruling on one puts the count right."""

from bot.rules.effects import Effect, State
from bot.rules.roller import Roller
from bot.rules.setup import Consequences, Verdict
from bot.rulesets.d20.checks import HIGHEST, LOWEST
from bot.text import plural

DYING = "Dying"
DEATH_SAVE_DC = 10
_DECIDING = 3
_FATE = "fate"


class Mark(State, frozen=True, tag="death save"):
    successes: int = 0
    failures: int = 0


def count(verdict: Verdict, roller: Roller) -> Consequences:
    marks = {effect.key: mark for effect in roller.effects if (mark := effect.state_as(Mark))}
    cleared = tuple(Effect("", key) for key in marks)
    if verdict.reading == HIGHEST:
        note = "Natural 20: back up, with 1 hit point."
        return Consequences((note,), effects=(*cleared, Effect("", _FATE)), headline="back up", heals=1)
    new = Mark(successes=1) if verdict.grade.success else Mark(failures=1 + (verdict.reading == LOWEST))
    successes = sum(mark.successes for mark in (*marks.values(), new))
    failures = min(_DECIDING, sum(mark.failures for mark in (*marks.values(), new)))
    tally = f"{plural(successes, 'success', 'successes')}, {plural(failures, 'failure')}."
    notes: tuple[str, ...] = ("Natural 1: two failures.", tally) if new.failures > 1 else (tally,)
    if roller.character_id is None:
        return Consequences((*notes[:-1], "With no character, no count is kept."))
    if earlier := next((effect for effect in roller.effects if effect.key == _FATE), None):
        notes = (f"No longer {earlier.name}: a new count starts.", *notes)
    if _DECIDING in (successes, failures):
        fate = Effect("Stable" if successes == _DECIDING else "Dead", _FATE, ends_on_healing=True)
        return Consequences((*notes[:-1], f"{tally} {fate.name}."), effects=(*cleared, fate), headline=fate.name)
    name = (
        "Death save made" if new.successes else "Death save failed twice" if new.failures > 1 else "Death save failed"
    )
    left = Effect(name, state=new.stored(), ends_on_healing=True)
    return Consequences(notes, effects=(left, Effect("", _FATE)), headline=f"{successes}✓ {failures}✗")
