"""Percentile: four saves and Disbelieve, five outcomes, and item saves."""

from itertools import zip_longest

from bot.errors import MissingStatsError, UserError
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, FollowUp, Ruleset, Section, Shorthand
from bot.rules.sheets.layout import Layout, SheetLayout, Stat, Stats
from bot.rulesets.percentile.items import POTTERY_CRUSHED, ItemSave, PercentileGear, item_target
from bot.rulesets.percentile.saves import DISBELIEVE_PER_LEVEL, GRADED, KINDS, RESISTING, PercentileSave, sheet_terms
from bot.rulesets.percentile.tables import (
    ATTACKS,
    CRITICAL_ROWS,
    HIGHEST_STAT,
    ITEM_SAVES,
    base_save,
    critical_limit,
    grievous_limit,
)
from bot.text import fold, guess_or_choices, listing, without_save

# Short enough for three to fit a phone. The text above each table gives the full names.
_HEADINGS = {
    "crushing-blow": "blow",
    "disintegration": "ray",
    "magical-fire": "magical",
    "normal-fire": "normal",
    "lightning": "bolt",
    "electricity": "shock",
}
_STATS = {
    "CON": ("constitution",),
    "MA": ("magical aptitude", "magic aptitude"),
    "WP": ("willpower", "will power"),
    "Luck": ("lk",),
    "PER": ("perception",),
}
_USED_FOR = dict.fromkeys(("poison", "disease", "polymorph", "petrification"), "normal") | {"fear": "mental"}


def _what(text: str) -> Stats:
    """A kind of save, or the stat that gives it."""
    name = without_save(fold(text))
    single = {stats[0]: kind for kind, stats in KINDS.items() if len(stats) == 1}
    by_stat = {spelling: kind for stat, kind in single.items() for spelling in (fold(stat), *_STATS[stat])}
    if kind := name if name in KINDS else by_stat.get(name):
        return {"kind": kind}
    hint = f" For that, use {_USED_FOR[name]}." if name in _USED_FOR else guess_or_choices(text, KINDS)
    raise UserError(f"“{text}” isn't a kind of save.{hint}")


def _save_numbers(roller: Roller) -> list[Section]:
    rows: list[list[object]] = []
    wanting = []
    for kind in KINDS:
        try:
            terms = sheet_terms(roller, kind)
        except MissingStatsError as error:
            wanting.append(f"{kind.title()} needs {listing(error.stats)}.")
            continue
        save = sum(term.amount for term in terms if isinstance(term.amount, int))
        dice = "".join(f"+{term.amount.text}" for term in terms if not isinstance(term.amount, int))
        ranges = ["-", "-"] if kind == "disbelieve" or dice else [critical_limit(save), grievous_limit(save)]
        rows.append([kind.title(), f"{save}{dice}", *ranges])
    return [Section("Saves", "\n".join(wanting), [["", "Save", "Crit", "Griev"], *rows] if rows else ())]


def _reference(house: Stats) -> list[Section]:
    graded = ", ".join(f"{grade.name} {house[name]}%" for grade, name in GRADED.items())
    bases = [[f"{stat:>2}:{base_save(stat):>3} " for stat in range(first, first + 10)] for first in (6, 16, 26)]
    criticals = [
        [f"{low}–{above - 1}" if above else f"{low}+", grievous_limit(low) or "-", critical_limit(low)]
        for low, above in zip_longest(CRITICAL_ROWS, CRITICAL_ROWS[1:])
    ]
    return [
        Section(
            "The save",
            "Roll a d100 at or under the base for the stat + 2 × level + talent + gear. The stat is CON for Normal, "
            "MA for Magic, WP for Mental, or Luck. Half the save or less is a Success Plus, and 96+ always fails."
            " Disbelieve averages MA and PER, and simply succeeds or fails.",
        ),
        Section(
            "What a success does",
            "half: 50% effect, 25% on a critical, none on a grievous.\n"
            "negates: no effect; a critical earns +10 against that spell for the encounter, a grievous +25.\n"
            f"graded (house): {graded}, and none on a grievous.",
        ),
        Section("Actively resisting", RESISTING.note),
        Section("Base save by stat", "A stat of 1 to 5 gives 3.", list(zip(*bases, strict=True))),
        Section("Criticals", "Roll this or less.", [["Save", "Grievous", "Critical"], *criticals]),
        Section("Item saves", "Meet the number on a d20, adding power level − 1. A dash is unaffected."),
        *(_item_columns(list(ATTACKS)[first : first + 3], house) for first in (0, 3, 6)),
    ]


def _item_columns(attacks: list[str], house: Stats) -> Section:
    """Three columns at a time fit a phone."""
    rows = [[name, *(item_target(name, attack, house) or "-" for attack in attacks)] for name in ITEM_SAVES]
    return Section(
        ", ".join(attacks).replace("-", " ").capitalize(),
        "\n".join(
            f"{attack}{f' ({_HEADINGS[attack]})' if attack in _HEADINGS else ''}: {ATTACKS[attack]}"
            for attack in attacks
        ),
        [["", *(_HEADINGS.get(attack, attack) for attack in attacks)], *rows],
    )


PERCENTILE = Ruleset(
    name="percentile",
    description="Percentile saves: roll a d100 at or under your save",
    roll_types={SAVE: PercentileSave, "item": ItemSave},
    sheet=SheetLayout(
        (
            *(Stat(name, 1, HIGHEST_STAT, aliases=others, is_score=True) for name, others in _STATS.items()),
            Stat("level", 0, 999, aliases=("lvl", "overall level")),
            *(Stat(f"{kind} talent", default=0, aliases=(f"{kind} resistance", f"{kind} bonus")) for kind in KINDS),
        ),
        example="CON 14, MA 12, WP 15, level 3, hp 24",
    ),
    house=Layout(
        (
            *(Stat(name, 0, 100, share) for name, share in zip(GRADED.values(), (50, 25, 10), strict=True)),
            Stat(DISBELIEVE_PER_LEVEL, 0, 10, default=2),
            Stat(POTTERY_CRUSHED, 1, 20, default=8),
        ),
        example=f"{POTTERY_CRUSHED}: 18",
    ),
    gear=PercentileGear,
    follow_ups=[FollowUp("Items of those who failed", SAVE, "item", ("attack", "fall_feet"), for_failures=True)],
    derive=_save_numbers,
    reference=_reference,
    example="chance:60 against:Fireball damage:6d6",
    shorthand=Shorthand(("kind",), "chance", "what:magic", tuple(KINDS), _what),
)
