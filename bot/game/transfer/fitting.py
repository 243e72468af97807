"""Choosing the ruleset for a file that doesn't name one."""

from collections import Counter
from collections.abc import Sequence

from bot.game.transfer.mapping import Mapper, is_numeric
from bot.game.transfer.readers.labels import is_incidental, label_key
from bot.game.transfer.records import Pair, Record
from bot.rules.ruleset import Ruleset
from bot.rules.sheets.layout import ON_EVERY_SHEET, Stat
from bot.text import clip

_SAMPLE = 2_000
_ENOUGH_TO_RECOGNISE = 3
_LOWEST_USUAL_SCORE = 8


def choose(records: list[Record], rulesets: Sequence[Ruleset], preferred: Ruleset | None) -> tuple[Ruleset, str]:
    """The preferred ruleset if it fits. Otherwise the best fit, with a sentence on why it was needed."""
    pairs = list(dict.fromkeys(pair for record in records for pair in record.pairs if not is_incidental(pair[0])))
    mappers = {ruleset: Mapper(ruleset.sheet) for ruleset in (*rulesets, *filter(None, [preferred]))}
    sample = pairs[:_SAMPLE]
    known_to = Counter(
        key for key in {label_key(label) for label, _ in sample} for ruleset in mappers if ruleset.sheet.known(key)
    )
    best = max(mappers, key=lambda ruleset: _fit(mappers[ruleset], sample, known_to, ruleset is preferred))
    if not preferred or best is preferred:
        return best, ""
    lack = _lack(mappers[preferred], mappers[best], pairs)
    if not lack:
        return preferred, ""
    return best, f"The {preferred.name} sheet can't hold {lack}, so {best.name} is used. To insist, give “ruleset”."


def _fit(mapper: Mapper, pairs: list[Pair], known_to: Counter[str], is_preferred: bool) -> tuple[float, ...]:
    """A sheet whose scores are all there fits best.

    Then one that recognises the labels beats one that takes any name, and a label that few know counts most.
    """
    layout = mapper.layout
    recognised: set[str] = set()
    filled: set[Stat] = set()
    taken = dropped = scores = 0
    for label, text in pairs:
        cell = mapper.cell(label, text)
        if cell.stat in ON_EVERY_SHEET:
            continue
        if cell.value is None or not cell.stat:
            dropped += not cell.stat and is_numeric(text)
            continue
        taken += 1
        filled.add(cell.stat)
        scores += cell.stat.is_score and int(cell.value) >= _LOWEST_USUAL_SCORE
        if cell.stat in layout.stats:
            recognised.add(label_key(label))
    is_recognised = len(recognised) >= (_ENOUGH_TO_RECOGNISE if dropped or layout.others else 1)
    weight = sum(1 / max(1, known_to[key]) for key in sorted(recognised)) if is_recognised else 0
    # Between equals, the roomiest sheet is the least likely to refuse what comes later.
    room = layout.others.high - layout.others.low if layout.others and taken else 0
    has_every_score = scores > 0 and filled >= {stat for stat in layout.stats if stat.is_score}
    tie_breaks = taken, is_preferred, len(recognised), room, len(layout.stats)
    return has_every_score, weight, scores if is_recognised else 0, *tie_breaks


def _lack(mapper: Mapper, rival: Mapper, pairs: list[Pair]) -> str:
    """Something that only the rival's sheet can hold, and that matters enough to leave the table's own ruleset."""
    declared = {
        label_key(label): bool(mapper.layout.known(label_key(label)))
        for label, _ in pairs
        if (stat := rival.layout.known(label_key(label))) and stat not in ON_EVERY_SHEET
    }
    # A table's own sheets have columns that no save uses, such as skills.
    is_our_game = 0 < len(declared) <= 2 * sum(declared.values())
    scores_lost = set()
    for label, text in pairs:
        theirs, ours = rival.cell(label, text), mapper.cell(label, text)
        if theirs.value is None or not theirs.stat:
            continue
        if ours.value is None or not ours.stat:
            if not is_our_game or (ours.error and theirs.stat.is_score):
                return f"{theirs.stat.name} {clip(text, 20)}"
        elif theirs.stat.is_score and not ours.stat.is_score:
            scores_lost.add(theirs.stat)
    # A game's whole set of scores would be wrong as numbers to add to a roll.
    if scores_lost and len(scores_lost) == sum(stat.is_score for stat in rival.layout.stats):
        return "ability scores"
    return ""
