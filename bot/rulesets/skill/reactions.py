"""The eight reactions to horror, and the effects that they leave."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.rules.effects import Effect, Repeat, State
from bot.rules.notation.durations import HOUR, MINUTE, MONTH
from bot.text import fold


class Reaction(Struct, frozen=True):
    name: str
    text: str
    penalty: str | None = None
    grip: str | None = None  # A state that lasts until it is saved against.
    aftermath: str | None = None  # What lingers for a month.


_REVULSION = "Revolted by any reminder of the scene"
THREATENING = (
    Reaction("Stymied", "Shaking: −2 to all actions.", penalty="-2"),
    Reaction("Aversion", "−4 to all actions, and keeps 30 ft away; −6 when cornered.", penalty="-4"),
    Reaction("Mental shock", "Stunned. A mind save every 3 rounds; hourly once three fail.", grip="Stunned"),
    Reaction(
        "Obsession",
        "Flees at any risk. Then a month of revulsion and half recovery.",
        aftermath=f"{_REVULSION}; regains half the usual stamina and power.",
    ),
)
CALM = (
    Reaction("Disgust", "Has to look away."),
    Reaction(
        "Senseless rage",
        "Attacks the scene twice as often. Once it is destroyed, a save each round at −2, −1, then 0.",
        grip="Raging",
    ),
    Reaction("Nausea", "Shakes and is sick. Can't look, nor stay in an enclosed space."),
    Reaction(
        "Repulsion",
        "Nausea, and runs at 4× speed for 2 rounds or until exhausted. Then a month of revulsion.",
        aftermath=f"{_REVULSION}.",
    ),
)
BARRED = "No hero points until 10 minutes after the encounter."
BAR_SECONDS = 10 * MINUTE
RECOVER = "recover"
_SHOCK_SAVES = 3
_WORSE_REVULSION = 1


class Fright(State, frozen=True, tag="fright"):
    """What one of a reaction's effects knows of the save that caused it."""

    part: Literal["reaction", "grip", "aftermath", "bar"]
    scene: str
    row: int
    threatening: bool
    difficulty: int
    failures: int = 0  # Saves to recover that have failed.

    @property
    def reaction(self) -> Reaction:
        return (THREATENING if self.threatening else CALM)[self.row]

    @property
    def bars_hero_points(self) -> bool:
        return self.part != "aftermath"

    @property
    def is_rage(self) -> bool:
        """The only grip of a calm scene is rage, and of a threatening one shock."""
        return self.part == "grip" and not self.threatening

    def key(self, part: str) -> str:
        return f"{part} {fold(self.scene)}"


def reaction_effects(fright: Fright) -> tuple[Effect, ...]:
    """They replace an earlier reaction to the scene, with its grip. An earlier month of revulsion stays."""
    reaction, scene = fright.reaction, fright.scene
    effects = [
        Effect(
            reaction.name,
            fright.key("reaction"),
            note=f"{scene}: {reaction.text} {BARRED}",
            bonus=reaction.penalty,
            state=fright.stored(),
            after_encounter=BAR_SECONDS,
        ),
        grip_effect(replace(fright, part="grip")) if reaction.grip else Effect("", fright.key("grip")),
    ]
    if reaction.aftermath:
        note, state = f"{scene}: {reaction.aftermath}", replace(fright, part="aftermath").stored()
        # Obsession's revulsion is the worse, so Repulsion's doesn't replace it.
        strength = _WORSE_REVULSION * fright.threatening
        effects.append(Effect("Revulsion", fright.key("aftermath"), strength, note, state=state, seconds=MONTH))
    return tuple(effects)


def grip_effect(fright: Fright) -> Effect:
    """Shock or rage, with the save that comes round again at the rulebook's interval."""
    repeat = Repeat("skill", RECOVER, {"scene": fright.scene})
    if not fright.is_rage:
        repeat = (
            replace(repeat, rounds=3) if fright.failures < _SHOCK_SAVES else replace(repeat, rounds=0, seconds=HOUR)
        )
    note = f"{fright.scene}: {next_save(fright)}"
    return Effect(fright.reaction.grip or "", fright.key("grip"), note=note, repeat=repeat, state=fright.stored())


def next_save(fright: Fright) -> str:
    if fright.is_rage:
        return "Still raging. Save again next round." if fright.failures else "A save each round, once it is destroyed."
    if fright.failures >= _SHOCK_SAVES:
        return "In deep shock. A save every hour."
    return "Still stunned. A save every 3 rounds." if fright.failures else "A save every 3 rounds."


def escalate(effect: Effect, scene: str) -> tuple[Effect, ...] | None:
    """What an effect becomes when that scene turns threatening; None if that doesn't change it."""
    fright = effect.state_as(Fright)
    if not fright or fright.threatening or fold(fright.scene) != fold(scene) or fright.part in ("aftermath", "bar"):
        return None
    return reaction_effects(replace(fright, part="reaction", threatening=True, failures=0))


def remove_fear(effect: Effect, scene: str | None) -> tuple[Effect, ...] | None:
    """For each reaction, or each to one scene, the end of all that a ruling could put in its place; otherwise None."""
    fright = effect.state_as(Fright)
    if not fright or fold(scene or fright.scene) != fold(fright.scene):
        return None
    parts = ("reaction", "grip", "aftermath") if effect.key == fright.key("reaction") else ()
    return tuple(Effect("", fright.key(part), _WORSE_REVULSION) for part in parts)
