"""One sheet for three families of game: fifth edition, Pathfinder 2e and old school."""

from bot.rules.abilities import ABILITIES
from bot.rules.sheets.layout import CONDITION_IMMUNITIES, SheetLayout
from bot.rules.sheets.stat import ListStat, Stat

PROFICIENCY = "proficiency"
PROFICIENT = "proficient"
_PATHFINDER_ALIASES = {"Fortitude": ("Fort",), "Reflex": ("Ref",), "Will": ()}
_OLD_SCHOOL_ALIASES = {
    "Death": ("Poison", "Death/Poison", "Poison/Death", "Death or Poison", "Poison or Death", "Death Ray",
              "Death Ray or Poison", "Death Magic", "Paralyzation/Poison/Death"),
    "Wands": ("Wand", "Magic Wands", "Magic Wand", "Rod/Staff/Wand"),
    "Paralysis": ("Petrification", "Petrify", "Paralyzation", "Paralysis/Petrify", "Paralysis/Petrification",
                  "Paralysis or Petrify", "Paralysis or Petrification", "Turn to Stone", "Paralysis or Turn to Stone",
                  "Polymorph"),
    "Breath": ("Dragon Breath", "Breath Attacks", "Breath Attack", "Breath Weapon", "Breath Weapons"),
    "Spells": ("Spell", "Rods", "Rod", "Staves", "Staff", "Spells/Rods/Staves", "Rods/Staves/Spells",
               "Rods Staves or Spells", "Spells Rods or Staves"),
}  # fmt: skip
PATHFINDER_SAVES = tuple(_PATHFINDER_ALIASES)
OLD_SCHOOL_SAVES = tuple(_OLD_SCHOOL_ALIASES)
_FIFTH_EDITION = "fifth edition"


def save_entry(ability: str) -> str:
    """The entry that holds an ability's whole save, which wins over its score and proficiency."""
    return f"{ability} save"


def _as_saves(*names: str) -> tuple[str, ...]:
    return tuple(form.format(name) for name in names for form in ("{} save", "{} saving throw", "save {}"))


SHEET = SheetLayout(
    (
        *(Stat(name, 1, 30, aliases=(name[:3].upper(),), is_score=True, group=_FIFTH_EDITION) for name in ABILITIES),
        Stat(PROFICIENCY, 0, 20, aliases=("proficiency bonus", "prof", "prof bonus", "PB"), group=_FIFTH_EDITION),
        ListStat(
            PROFICIENT,
            aliases=(
                "proficient saves",
                "save profs",
                "save prof",
                "save proficiency",
                "save proficiencies",
                "saving throw proficiencies",
            ),
            choices=ABILITIES,
            group=_FIFTH_EDITION,
        ),
        *(Stat(save_entry(name), -99, 99, aliases=_as_saves(name, name[:3]), group=name) for name in ABILITIES),
        *(
            Stat(name, -99, 99, aliases=(*aliases, *_as_saves(name, *aliases)), group="Pathfinder")
            for name, aliases in _PATHFINDER_ALIASES.items()
        ),
        *(
            Stat(
                name,
                1,
                30,
                aliases=(*aliases, *_as_saves(name), f"save vs {name}"),
                group="old school",
                no_percent="Give the number needed on a d20.",
            )
            for name, aliases in _OLD_SCHOOL_ALIASES.items()
        ),
        CONDITION_IMMUNITIES,
    ),
    example="DEX 16, CON 14, proficiency 2, proficient DEX CON, hp 24",
)
