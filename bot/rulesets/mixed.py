"""Mixed chart: the GM's hidden die decides which way up the player's die is read."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec.structs import replace

from bot.dice import parse
from bot.errors import NoCharacterError, UserError
from bot.options import Lookup, Option
from bot.rules.check import Check, Purpose, Term, Throw, Thrower
from bot.rules.matching import Tags, entries, keywords
from bot.rules.named_saves import check_name, damage_type_of, entry_for, subject_of
from bot.rules.odds import QUICK, percent, success_chance
from bot.rules.roll_type import SimpleSave
from bot.rules.roller import Roller
from bot.rules.ruleset import SAVE, SIMPLE_HOUSE, Ruleset, Section, Shorthand
from bot.rules.setup import Consequences, Setup, Verdict
from bot.rules.sheets.layout import Layout, SheetLayout, Stat, entry
from bot.text import fold

DICE = {20: parse("d20"), 100: parse("d100")}
_HIGHEST_LIKELY_NEED = 30  # Effects can lift a d20 somewhat past 20.
_NO_PERCENT = (
    "A mixed sheet holds numbers needed. Give a percentage as “chance” in /mixed save, "
    "or write 101 less the percentage here and roll with die:d100."
)
SHEET = SheetLayout(others=Stat("number needed", 1, 999, no_percent=_NO_PERCENT), example="poison 12, spells 15, hp 24")
# Each book has its own words for the same saves.
_SPELLINGS = {
    r"^(?:saves? )?(?:vs\.?|versus|against) | (?:saves?|saving throws?)$": "",
    r"^(?:magic|dragon) | (?:magic|rays?|weapons?|attacks?)$": "",
    r"^staves$": "staff",
    r"^paraly\w+$": "paralysis",
    r"^petrif\w+$|^(?:turn to )?stone$": "petrification",
    r"(?<![is])s$": "",
}
_FORMS = ("{}", "{}s", "{} weapon", "{} weapons", "{} ray", "dragon {}", "magic {}s")  # And back again.
# What each of the five short names also stands for, on a sheet that has them all.
_FIVE_SAVES = {
    "death": "poison",
    "wands": "",
    "paralysis": "petrification/polymorph",
    "breath": "",
    "spells": "rod/staff",
}
EXPLANATION = Section(
    "Mixed chart",
    "You roll your die in the open, and the GM rolls another out of sight. Between them they decide how "
    "your die is read, so a high roll isn't sure to be good, nor a low one bad. Some poisons, curses and "
    "illusions don't show at once: you will learn how it went when your character does.",
)


class Chart(Check, frozen=True):
    sides: int
    sealed: bool

    is_one_of_few = True

    def read(self, player: int, gm: int) -> int:
        if self.sealed:
            return (player + gm - 1) % self.sides + 1
        return player if self._reads_normally(player, gm) else self.sides + 1 - player

    def throw(self, thrower: Thrower) -> int:
        die = Term("", self.dice)
        return self.read(thrower(die, Purpose.MAIN), thrower(die, Purpose.GM))

    def explain(self, throws: Sequence[Throw], reading: int | None) -> tuple[str, str]:
        player, gm = throws[0].total, throws[1].total
        way = "sealed chart" if self.sealed else "normal" if self._reads_normally(player, gm) else "reversed"
        way = way if reading == self.read(player, gm) else "overruled"
        return f"Player's {throws[0].shown}, GM's {throws[1].shown}: {way}", f"reads {reading}"

    def forfeit_reading(self, better_by: int) -> int:
        return 1 + better_by

    def ordinary(self) -> Check:
        return Check(self.dice)

    @staticmethod
    def _reads_normally(player: int, gm: int) -> bool:
        return player > gm or (player == gm and gm % 2 == 0)


class MixedSave(SimpleSave, frozen=True, kw_only=True):
    need: Annotated[int | None, Option("The number needed", (1, 999))] = None
    chance: Annotated[int | None, Option("Or a roll-under percentage", (0, 100))] = None
    kind: Annotated[str | None, Option("Or a number named on the sheet", lookup=Lookup.SHEET_ENTRIES)] = None
    die: Annotated[Literal["d20", "d100"] | None, Option("A d20 unless you say")] = None
    chart: Annotated[
        Literal["written", "sealed"] | None, Option("As the book has it, or with ordinary odds and no tells")
    ] = None

    def validate(self) -> None:
        self.at_most_one("need", "chance")
        if not self.kind:
            self.exactly_one("need", "chance", "kind")
        check_name(self.kind, SHEET, "a number needed. Name one such as poison")
        if self.chance is not None and self.die == "d20":
            raise UserError("A “chance” is rolled on a d100. Leave out “die”, or give “need” instead.")
        self._check_reach(self.need or 0)

    def _check_reach(self, need: int) -> None:
        if need > _HIGHEST_LIKELY_NEED and not (self.die or self.bonus):
            raise UserError(
                f"A d20 can't reach {need}. For a percentage, use “chance” in /mixed save or /mixed call. "
                "For a number needed, choose the “die” there."
            )

    def circumstances(self) -> list[str]:
        return [f"The {self.chart} chart"] if self.chart else []

    def subject(self) -> str:
        return subject_of(self.kind)

    def usual_damage_type(self) -> str | None:
        return super().usual_damage_type() or damage_type_of(self.kind)

    def keywords(self) -> list[str | None]:
        spellings = (form.format(save) for save in _saves_in(self.kind or "") for form in _FORMS)
        return [self.kind, *entries(self.kind or ""), *spellings]

    def tags_for(self, roller: Roller) -> Tags:
        """Where poison is saved against as Death, a bonus against Death counts in it, though an immunity doesn't."""
        tags = self.tags()
        if not self.kind or roller.character_id is None or (self.given("need", "chance") and entries(self.kind)[1:]):
            return tags
        name, wanted = _entry_meant(self.kind, roller), _saves_in(self.kind)
        short = (each for each in _short_names(wanted) if _saves_in(each) <= _saves_in(name))
        column = keywords([name, *short]) - tags.words
        return replace(tags, words=tags.words | column, riders=tags.riders | column)

    def target(self, source: Roller | None) -> Term | None:
        need = self.need if self.chance is None else 101 - self.chance
        return None if need is None else Term("", need)

    def meanings_of(self, target: int) -> dict[str, int]:
        is_in_doubt = self.chance is not None and 0 <= target <= 100
        return {f"A {target}% chance": 101 - target, f"{target} needed": target} if is_in_doubt else {}

    def prepare(self, roller: Roller) -> Setup:
        sides = 100 if self.die == "d100" or self.chance is not None else 20
        chart = Chart(DICE[sides], sides, (self.chart or roller.house["chart"]) == "sealed")
        if not self.kind or self.given("need", "chance"):  # A number that is given leaves `kind` as the save's name.
            return Setup(chart)
        if roller.character_id is None:
            raise NoCharacterError("“kind” is read from a sheet. Name a character in “who”, or give “need”.")
        ((name, need),) = roller.need(_entry_meant(self.kind, roller))
        self._check_reach(need)
        return Setup(chart, target=Term(name, need))

    def conclude(self, verdict: Verdict, roller: Roller) -> Consequences:
        setup, chart = verdict.setup, verdict.setup.check
        details = []
        if isinstance(chart, Chart) and verdict.reading is not None:
            ordinary = Setup(chart.ordinary(), setup.modifiers, setup.target)
            here, plain = success_chance(setup, QUICK), success_chance(ordinary, QUICK)
            if here is not None and plain is not None:
                name = "sealed" if chart.sealed else "written"
                details.append(f"The {name} chart gives {percent(here)}; an ordinary save, {percent(plain)}.")
            added = [throw for throw in verdict.throws if throw.purpose is Purpose.MODIFIER]
            lead = sum(throw.total for throw in added) - (verdict.target or 0)
            readings = {chart.read(verdict.throws[0].total, gm) for gm in range(1, chart.sides + 1)}
            is_settled = {chart.grade(reading, lead) for reading in readings} == {verdict.grade}
            if is_settled and not any(throw.faces for throw in added):
                details.append("The player's die settles this outcome, whatever the GM rolls.")
        return replace(super().conclude(verdict, roller), details=tuple(details))


def _entry_meant(kind: str, roller: Roller) -> str:
    """The entry of that name, or else the only one that is the same save in other words."""
    name, wanted = entry_for(kind, roller), _saves_in(kind)
    if entry(roller.stats, name) or not wanted:
        return name
    saves = {other: _saves_in(other) for other in roller.stats if not SHEET.known(other)}
    found = [other for other in saves if wanted <= saves[other]]
    if not found and _FIVE_SAVES.keys() <= set(map(fold, saves)):
        found = _short_names(wanted)
    return found[0] if len(found) == 1 else name


def _short_names(saves: set[str]) -> list[str]:
    return [short for short, also in _FIVE_SAVES.items() if saves <= _saves_in(f"{short}/{also}")]


def _saves_in(name: str) -> set[str]:
    saves = set(entries(fold(name)))
    for pattern, spelling in _SPELLINGS.items():
        saves = {re.sub(pattern, spelling, save) for save in saves}
    return saves


_CHART = Stat("chart", default="written", choices=("written", "sealed"), setting="The default mixed chart")

MIXED = Ruleset(
    name="mixed",
    description="Mixed chart saves: the GM's hidden die keeps the outcome secret",
    roll_types={SAVE: MixedSave},
    sheet=SHEET,
    house=Layout((_CHART, *SIMPLE_HOUSE.stats), example="chart: sealed"),
    hidden_die=EXPLANATION,
    example="need:15 against:Poison",
    shorthand=Shorthand(("kind",), "need", "what:poison", other_targets=("chance",)),
    reference=lambda house: [
        EXPLANATION,
        Section(
            "The written chart",
            "Reversed, a d20 counts as 21 less its face, and a d100 as 101 less. Add the modifier to the "
            "reading and meet the number needed. This chart favours the player, and some faces give the "
            "outcome away.",
            [
                ["Player's die", "Read"],
                ["above the GM's", "normally"],
                ["tied, even", "normally"],
                ["tied, odd", "reversed"],
                ["below the GM's", "reversed"],
            ],
        ),
        Section(
            "The sealed chart (house)",
            "Add the two dice, and wrap round past the top face. The odds are an ordinary save's, and the "
            f"player's die tells nothing. This table uses the {house['chart']} chart by default.",
        ),
        Section(
            "The GM's prerogative",
            "Only a GM starts a mixed save. With /gm ruling, the GM can inspect any roll, declare it "
            "forfeit or one point better than that, or have it rolled again.",
        ),
    ],
)
