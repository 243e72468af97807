"""Skill: 2d8 saves graded by margin, with casting and horror."""

from itertools import zip_longest

from bot.errors import MissingStatsError
from bot.rules.damage import DamageRules
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, FollowUp, Ruleset, Section, Shorthand
from bot.rules.sheets.layout import Stats
from bot.rulesets.skill.casting import Cast, save_against
from bot.rulesets.skill.horror import Horror, Recovery
from bot.rulesets.skill.levels import (
    CASTING_FAILS,
    CONTROL_BANDS,
    DAMAGE_TAKEN,
    HORROR_BANDS,
    HOUSE,
    KINDS,
    LEVELS,
    SHEET,
    check_house,
    level_modifier,
)
from bot.rulesets.skill.reactions import CALM, RECOVER, THREATENING
from bot.rulesets.skill.saves import COVERS, SkillSave, vulnerabilities
from bot.text import listing, signed


def _saves(roller: Roller) -> list[Section]:
    lines = []
    for kind, names in KINDS.items():
        try:
            lines.append(f"{kind.title()}: 2d8 {signed(sum(value for _, value in roller.need(*names)))}")
        except MissingStatsError as error:
            lines.append(f"{kind.title()} needs {listing(error.stats)}.")
    return [Section("Saves", "\n".join(lines))]


def _reference(house: Stats) -> list[Section]:
    levels = [
        [
            f"{low}–{above - 1}" if above else f"{low}+",
            LEVELS[low].name,
            signed(level_modifier(low)),
            f"{house[DAMAGE_TAKEN[LEVELS[low]]]}%",
        ]
        for low, above in zip_longest(LEVELS, list(LEVELS)[1:])
    ]
    starts = [1, *(house[name] for name in HORROR_BANDS)]
    return [
        Section(
            "The save",
            "Roll 2d8, add an attribute, a skill and any levels in the spell's school, and meet the difficulty: "
            "10 + the spell's level unless the GM says otherwise.\n"
            + "\n".join(f"{kind}: {' + '.join(names)}" for kind, names in KINDS.items()),
        ),
        Section(
            "Levels of success",
            "Damage taken is house. A failure's modifier is −1 when it is by 1, −2 by 2 or 3, and so on to −6. "
            f"Mind control is weakened by any success, costs only initiative from a margin of "
            f"{house[CONTROL_BANDS[0]]}, and does nothing from {house[CONTROL_BANDS[1]]}.",
            [["By", "Level", "Mod", "Dmg"], *levels],
        ),
        Section(
            "Cover",
            "+1 for each full 10%, and +10 above 90%. It is halved unless you were prepared, and never helps "
            "mind or sensory saves.\n" + "\n".join(COVERS),
        ),
        Section(
            "Edges, mages and armour",
            "At an area's edge, a movement save comes first: its modifier, if positive, helps the save proper, "
            "and a critical escapes. Mages of the school save even where others can't. Fire and cold do double "
            "damage to the unarmoured, and a response spell halves damage. A hero point adds 1d10.",
        ),
        Section(
            "Casting",
            "2d8 + intelligence + school against 10 + level. Boosting the save adds the casting's modifier to "
            "its difficulty; boosting damage adds 10% for each point of margin. "
            f"A casting that fails by {house[CASTING_FAILS]} or more does nothing.",
        ),
        *(
            Section(
                f"Horror: {name} scenes",
                "\n".join(
                    f"Failed by {start}+, {reaction.name}: {reaction.text}"
                    for start, reaction in zip(starts, reactions, strict=True)
                ),
            )
            for name, reactions in (("threatening", THREATENING), ("calm", CALM))
        ),
    ]


SKILL = Ruleset(
    name="skill",
    description="Skill saves: 2d8 + an attribute + a skill",
    roll_types={SAVE: SkillSave, "cast": Cast, "horror": Horror, RECOVER: Recovery},
    sheet=SHEET,
    house=HOUSE,
    check_house=check_house,
    follow_ups=[
        FollowUp(
            "Call for the save",
            "cast",
            SAVE,
            ("kind", "element", "on_success", "edge", "no_save"),
            suggests={"kind": "movement"},
            options=save_against,
        )
    ],
    damage=DamageRules(vulnerabilities=vulnerabilities),
    shorthand=Shorthand(("kind",), "difficulty", "what:movement target:15", tuple(KINDS)),
    derive=_saves,
    reference=_reference,
    example="kind:movement bonus:7 difficulty:15 damage:6d6",
)
