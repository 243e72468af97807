"""d20: the saves of fifth edition, Pathfinder 2e and the old-school games."""

from contextlib import suppress

from msgspec.structs import replace

from bot.errors import MissingStatsError
from bot.rules.abilities import ABILITIES
from bot.rules.damage import DamageRules
from bot.rules.roller import Roller
from bot.rules.ruleset import ROUND_SECONDS, SAVE, SIMPLE_HOUSE, Ruleset, Section, Shorthand
from bot.rules.sheets.layout import Layout, Stat, Stats
from bot.rulesets.d20 import dying
from bot.rulesets.d20.saves import KINDS, D20Save, ability_terms
from bot.rulesets.d20.sheet import PROFICIENCY, PROFICIENT, SHEET, save_entry
from bot.text import listing, signed


def _saves(roller: Roller) -> list[Section]:
    saves, outgrown = [], []
    for ability in ABILITIES:
        name = ability[:3].upper()
        with suppress(MissingStatsError):
            total = _total(roller, ability)
            saves.append(f"{name} {signed(total)}")
            if save_entry(ability) in roller.stats:
                unlisted = {entry: value for entry, value in roller.stats.items() if entry != save_entry(ability)}
                outgrown += [name] * (_total(replace(roller, stats=unlisted), ability) > total)
    if outgrown:
        saves.append(f"but the scores give more for {listing(outgrown)}: to use those, set {outgrown[0]} save: none")
    if PROFICIENT in roller.stats and PROFICIENCY not in roller.stats:
        saves.append("proficient saves need a bonus, such as proficiency 2")
    return [Section("Saves", ", ".join(saves))] if saves else []


def _total(roller: Roller, ability: str) -> int:
    return sum(term.amount for term in ability_terms(roller, ability) if isinstance(term.amount, int))


def _reference(house: Stats) -> list[Section]:
    return [
        Section(
            "Fifth edition: an ability",
            "Roll a d20, add the ability's modifier and any proficiency, and meet the DC. "
            "A natural 1 or 20 means nothing. A save that the sheet lists, such as DEX save +6, is used as it stands.",
        ),
        Section(
            "Fifth edition: Dying",
            "A d20 against 10. Three successes make you stable, and three failures kill. "
            "A 1 is two failures, and a 20 gives 1 hit point. Healing clears the count.",
        ),
        Section(
            "Pathfinder 2e: Fortitude, Reflex, Will",
            "A natural 20 is one step better, and a natural 1 one step worse.",
            [
                ["Margin", "Degree", "Damage"],
                ["10 over", "critical", "none"],
                ["0 to 9", "success", "half"],
                ["under", "failure", "full"],
                ["10 under", "critical", "double"],
            ],
        ),
        Section(
            "Old school: Death, Wands, Paralysis, Breath, Spells",
            "Roll a d20, and meet the number on your sheet. Poison is Death, petrification is Paralysis, "
            "and rods and staves are Spells.",
        ),
        Section(
            "In all three",
            "A bonus may hold adv or dis, and any of each cancel. Damage rounds down at each step. "
            "A defence with a number, such as resistant fire 5, is flat, and a weakness comes first. "
            f"A round is {house[ROUND_SECONDS]} seconds.",
        ),
    ]


D20 = Ruleset(
    name="d20",
    description="d20 saves: fifth edition, Pathfinder 2e and old school",
    roll_types={SAVE: D20Save},
    sheet=SHEET,
    house=Layout((Stat(ROUND_SECONDS, 1, 600, default=6), *SIMPLE_HOUSE.stats), example=f"{ROUND_SECONDS}: 10"),
    damage=DamageRules(rounds_each_step=True),
    derive=_saves,
    as_listed=dying.as_listed,
    is_dead=dying.is_dead,
    states=dying.STATES,
    reference=_reference,
    example="kind:DEX bonus:5 dc:15",
    shorthand=Shorthand(("kind",), "dc", "what:DEX target:15", KINDS),
)
