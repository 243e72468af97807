"""What published games mean by their shorthand, whichever format it comes in."""

import re
from collections.abc import Container

from bot.game.transfer.readers import markup
from bot.game.transfer.readers.fields import Scanner
from bot.game.transfer.readers.labels import (
    ABILITIES,
    ANY_ABILITY,
    MODIFIER_SAVES,
    MONSTER_MARKS,
    OLD_SCHOOL_SAVES,
    SAVES,
    Labels,
    label_key,
)
from bot.game.transfer.records import Pair, Record
from bot.rules.abilities import modifier
from bot.rules.sheets.layout import BLANKS, CONDITION_IMMUNITIES, HP, HP_NAMES, IMMUNE, ON_EVERY_SHEET, Stats
from bot.rules.sheets.splitting import slashed
from bot.rules.sheets.stat import SWITCHES
from bot.text import clip, fold, normal, whole_number

FIVE_SAVES = re.compile(
    r"\b" + r"[,/| ]{0,3}".join(rf"[{c}]:? ?(\d\d?)" for c in ("D", "WR", "PH", "B", "S")) + r"\b", re.I
)
_FIVE_LETTERS = re.compile(r"\bD[| ]+W[| ]+P[| ]+B[| ]+S\b")
_HIT_POINTS_IN_BRACKETS = re.compile(r"\((\d+) ?hp\)|\(hp (\d+)\)", re.IGNORECASE)
_SIX_SCORES = re.compile(r"\bstats: ?\[(?=(?:\d+, ?){5}\d+\])")
_CASTING = re.compile(
    r"spell ?casting ability(?: is|:)? ({0})\b|using ({0}) as (?:the|its|their) spell ?casting ability".format(
        "|".join(ANY_ABILITY)
    ),
    re.IGNORECASE,
)
_SAVE_AGAINST = re.compile(r"\bSaves? (?:vs\.?|versus|against) ")
_MOST_HIT_POINTS = frozenset(name for stat in ON_EVERY_SHEET for name in stat.aliases if "max" in name)
_IMMUNITIES = frozenset(name for stat in ON_EVERY_SHEET if stat.name == IMMUNE for name in (IMMUNE, *stat.aliases))
_A_CONDITION = re.compile(
    rf"(?:^|(?<=[,;])) ?(?:and )?({'|'.join(CONDITION_IMMUNITIES.choices)})\.? ?(?:,|$|(?=;))", re.IGNORECASE
)
_TICK_COLUMN = re.compile(rf"({'|'.join(ANY_ABILITY)}) (?:save|(?:save )?prof(?:icient|iciency)?\??)")
_TICKS = SWITCHES | dict.fromkeys("1x✓✔☑●", True) | dict.fromkeys((*BLANKS, *"0✗☐○"), False)
_HIGHEST_MODIFIER = 7
_HIT_DICE = frozenset({"hd", "hit dice"})
_OF_A_PLAYER = frozenset({"class", "player", "level", "race", "proficiency bonus", "proficiency"})
_NPCS = re.compile(r"\b(?:npc|monster|enem(?:y|ie)|foe|villain|boss(?:e)?|minion|hostile|encounter|bestiary)s?\b")
_PLAYERS = re.compile(r"\b(?:pcs?|(?<!non.)players?|party|heroes)\b")


def settled(record: Record, labels: Labels) -> Record:
    """Apply what stat blocks mean by their labels, to a record from any source."""
    marked = with_current_hp_marked([label for label, _ in record.pairs])
    keys = list(map(label_key, marked))
    has_five_letters = OLD_SCHOOL_SAVES.keys() <= set(keys)
    pairs: list[Pair] = []
    is_npc = None
    for key, label, (_, text) in zip(keys, marked, record.pairs, strict=True):
        if (side := _says_npc(key, text)) is not None:
            is_npc = side
            continue
        if key in (*SAVES, CONDITION_IMMUNITIES.name) and fold(normal(text)) in BLANKS:
            pairs += [("proficient" if key in SAVES else label, text)] * (fold(text) == "none")
        elif key in SAVES:
            saves, unread = _saves_in(text, labels)
            pairs += saves or [(label, text)]
            record.unread += unread if saves else []
        elif key in _IMMUNITIES:
            conditions, others = _conditions_apart(text)
            pairs += [(label, others)] * bool(others) + [(CONDITION_IMMUNITIES.name, conditions)] * bool(conditions)
        elif key == CONDITION_IMMUNITIES.name:
            conditions, others = _conditions_apart(text)
            pairs += [(label, conditions)] * bool(conditions)
            record.left_out += [f"An immunity to “{clip(others, 120)}” needs /effect add."] * bool(others)
        elif key != "creature":
            pairs.append((OLD_SCHOOL_SAVES.get(key, label) if has_five_letters else label, text))
    abilities = [pair for pair in pairs if label_key(pair[0]) in ANY_ABILITY]
    if abilities and len(MODIFIER_SAVES.intersection(keys)) > 2 and all(map(_is_modifier, abilities)):
        pairs = [pair for pair in pairs if label_key(pair[0]) not in ANY_ABILITY]
        record.left_out.append("The abilities are modifiers and not scores, and the saves include them.")
    record.pairs = _ticks_as_proficiencies(pairs)
    record.left_out += _doubtful_saves(record.pairs)
    has_hit_dice = any(label_key(label) in (HP, "hit points") and re.search(r"\(\d+d\d", text) for label, text in pairs)
    has_hit_dice |= not _HIT_DICE.isdisjoint(keys) and _OF_A_PLAYER.isdisjoint(keys)
    looks_it = record.is_monster or has_hit_dice or not MONSTER_MARKS.isdisjoint(keys)
    record.is_monster = looks_it if is_npc is None else is_npc
    record.is_marked_pc = is_npc is False
    return record


def _saves_in(cell: str, labels: Labels) -> tuple[list[Pair], list[str]]:
    """The saves that one cell lists, and any words in it that are none."""
    text = spelt_out(markup.plain_text(f"Saves {cell}"))
    read = [field for field in Scanner(text, labels).fields() if field.value]
    gaps = zip([len("Saves"), *(field.end for field in read)], [*(field.start for field in read), None], strict=True)
    unread = (text[start:end].strip(" \n:,;.-&/") for start, end in gaps)
    return [(field.label, field.value) for field in read], [each for each in unread if each not in ("", "and")]


def _ticks_as_proficiencies(pairs: list[Pair]) -> list[Pair]:
    """A column such as `DEX save` may hold a tick for proficiency, and not the save's number."""
    columns = {pair: found[1][:3] for pair in pairs if (found := _TICK_COLUMN.fullmatch(label_key(pair[0])))}
    if not columns or not all(fold(text) in _TICKS for _, text in columns):
        return pairs
    scores = _scores(pairs)
    numbers = [(int(text), scores.get(ability)) for (_, text), ability in columns.items() if fold(text) in ("0", "1")]
    # Ones and zeros are real saves, unless one is a number that its score can't give.
    impossible = [n for n, score in numbers if score and (n < modifier(score) or n == 0 != modifier(score))]
    are_saves = all(label_key(label).endswith(" save") for label, _ in columns)
    if numbers and are_saves and not (len(impossible) > 1 or (impossible and len(numbers) > 2)):
        return pairs
    ticked = ", ".join(ability for (_, text), ability in columns.items() if _TICKS[fold(text)])
    # A number that the sheet has for such a save would win over the tick.
    unwritten = [(label, "none") for label, _ in columns if label_key(label).endswith(" save")]
    return [*(pair for pair in pairs if pair not in columns), *unwritten, ("proficient", ticked or "none")]


def _doubtful_saves(pairs: list[Pair]) -> list[str]:
    """A lone 1 or 0 is read as the save itself, though it may have been meant as a tick."""
    ones = [(label_key(label), int(text)) for label, text in pairs if text in ("0", "1")]
    saves = [(key[:3], number) for key, number in ones if _TICK_COLUMN.fullmatch(key)]
    scores = _scores(pairs) if saves else {}
    return [
        f"{ability.upper()} save {number} is less than its score gives. If that is a tick, write yes or no."
        for ability, number in saves
        if ability in scores and number < modifier(scores[ability])
    ]


def _scores(pairs: list[Pair]) -> dict[str, int]:
    """By each ability's first three letters."""
    return {key[:3]: number for key, number in _numbers(pairs).items() if key in ANY_ABILITY and number is not None}


def _numbers(pairs: list[Pair]) -> dict[str, int | None]:
    return {label_key(label): whole_number(text.partition("(")[0]) for label, text in reversed(pairs)}


def _conditions_apart(text: str) -> tuple[str, str]:
    """The conditions in a list of immunities, and the rest of it."""
    text = re.sub(r"(?i)\bparalysed\b", "paralyzed", normal(text))
    return ", ".join(_A_CONDITION.findall(text)), _A_CONDITION.sub("", text).strip(" ,;")


def _says_npc(key: str, text: str) -> bool | None:
    """For a column such as `NPC` with yes or no, or `Type` with PC or NPC. None for any other."""
    if key.removeprefix("is ").rstrip("?") == "npc" and whole_number(text) in (None, 0, 1):
        return SWITCHES.get(fold(text), fold(text) not in (*BLANKS, "pc", "✗", "☐"))  # Any other mark is a tick.
    return names_npcs(text) if key in ("type", "kind", "side", "role", "pc/npc") else None


def names_npcs(text: str) -> bool | None:
    """For words such as `Session 3 villains` or `The party`. None if they say neither, or both."""
    npcs, players = (bool(each.search(fold(text))) for each in (_NPCS, _PLAYERS))
    return None if npcs == players else npcs


def with_current_hp_marked(labels: list[str]) -> list[str]:
    """Beside a maximum, plain hit points are those that are left."""
    keys = list(map(label_key, labels))
    if _MOST_HIT_POINTS.isdisjoint(keys):
        return labels
    return ["current HP" if key in HP_NAMES else label for key, label in zip(keys, labels, strict=True)]


def _is_modifier(pair: Pair) -> bool:
    return pair[1].startswith("+") or (whole_number(pair[1].partition("(")[0]) or 0) <= _HIGHEST_MODIFIER


def without_plain_saves(record: Record) -> Record:
    """A table of abilities repeats each modifier as a save, and those would outlast a change of score."""
    numbers, scores = _numbers(record.pairs), _scores(record.pairs)
    plain = {
        key
        for key, number in numbers.items()
        if key.endswith(" save") and key[:3] in scores and number == modifier(scores[key[:3]])
    }
    if not any(label_key(label) == "proficient" and fold(text) != "none" for label, text in record.pairs):
        record.plain_saves = [pair for pair in record.pairs if label_key(pair[0]) in plain]
        record.pairs = [pair for pair in record.pairs if label_key(pair[0]) not in plain]
    return record


def needed_over(existing: Container[str], plain_saves: Stats) -> Stats:
    """The plain saves without which a sheet's older entries would give another number."""
    return {name: value for name, value in plain_saves.items() if name in existing or "proficient" in existing}


def spelt_out(text: str) -> str:
    """Give shorthand its labels: `D12 W13 P14 B15 S16`, `HD 1 (4hp)` and `stats: [8, 14, 10, 10, 8, 8]`."""
    saves = OLD_SCHOOL_SAVES.values()
    text = FIVE_SAVES.sub(
        lambda match: "".join(f"|{a} {b}" for a, b in zip(saves, match.groups(), strict=True)) + "|", text
    )
    text = _FIVE_LETTERS.sub("|".join(saves), slashed(_SAVE_AGAINST.sub("|", text)))
    text = _CASTING.sub(r"|Spellcasting ability: \1\2|", text)
    text = _HIT_POINTS_IN_BRACKETS.sub(r"|HP \1\2|", text)
    return _SIX_SCORES.sub("|" + "|".join(ABILITIES) + "|", text)
