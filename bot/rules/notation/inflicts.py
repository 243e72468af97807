"""Reads the condition that a failed save leaves: `Poisoned, 1d4 rounds, -2, 1d6 poison, save ends`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress

from msgspec import Struct
from msgspec.structs import replace

from bot.dice import check_lasting, parse_bonus
from bot.dice.expression import bounds
from bot.dice.tokens import plain, scan
from bot.errors import UserError
from bot.rules.notation.damage import check_amounts, damage_text, parse_damage
from bot.rules.notation.damage_types import TYPES, known_type, type_of_condition
from bot.rules.notation.durations import UNIT_NAMES, Duration, mentions_time, parse_duration
from bot.text import clip, did_you_mean, fold, normal, tidy, whole_number

LONGEST_NAME = 50
_MOST_NAMES, _LONGEST_NAMES = 4, 150

_EXAMPLE = "Give a name, and then the rest with commas between: Poisoned, 1d4 rounds, -2, 1d6 poison, save ends."
_COMMA = re.compile(r"[,;](?![^()\[\]]*[)\]])")  # Outside brackets.
_AND = re.compile(r"(?: and | & |(?<=[^\W\d]{2}) ?/ ?)(?=[^\d\s])", re.I)  # Not the stroke of `5/round`.
# Frightened 2 and Frightened 1 are degrees of one condition. In other names, a number tells effects apart.
_WITH_DEGREES = "clumsy doomed drained dying enfeebled exhaustion frightened sickened slowed stunned stupefied wounded"
_VALUED = re.compile(rf"({'|'.join(_WITH_DEGREES.split())}|exhausted)(?: (?:level )?(\d+))?")
_SAME = {"exhausted": "exhaustion", "burning": "burn", "frozen": "freeze"}
_SAME |= dict.fromkeys(("paralyzed", "paralysed"), "paralyze")
_SAME |= {"ignis": "burn", "glacies": "freeze", "fulgur": "paralyze", "terra": "sludge", "aqua": "wet"}
_DELAY = re.compile(rf"(?i)\b(?:in|after|within) (?:d?\d[\dd+]*|an?|one) (?:{'?|'.join(UNIT_NAMES)}?)\b")
_TAKES = re.compile(r"(?i)(?:^|,? and |, ?)(?:takes?|suffers?) (?=d?\d)")
_ANOTHER_NAME = re.compile(r"(?i)(?:and )?([a-z]{3,}ed|prone|unconscious|asleep) ")
DELAY_ADVICE = "A condition lands at once. For one that comes later, use /effect add with “duration” and “reminder”."
_DEGREE_IN_BRACKETS = re.compile(rf"\b({'|'.join(_WITH_DEGREES.split())}) ?\((\d)\)", re.I)
_TO_SAVES = re.compile(r"(?: status| circumstance)?(?: penalty)?(?: (?:to|on) (?:all )?sav(?:es|ing throws))?$", re.I)
_TO_SOMETHING = re.compile(r" (?:to|on|against) [a-z]", re.I)
_SAVE_ENDS = re.compile(r"(?:a )?saves?[ -]ends?(?: both| all)?|until (?:they |a )?save[sd]?")
_EACH_ROUND = re.compile(r"\b(?:ongoing|persistent)\b|(?:\b(?:each|per|every) |/ ?)round$", re.I)
_PERSISTENT = re.compile(  # Pathfinder's has no name: `2d6 persistent fire`, or `persistent fire 5`.
    r"(?:^|[,;] ?(?:and )?| and | plus )(?:(?P<before>d?\d[\dd+ ]*?) )?persistent (?P<type>[a-z]{3,20})(?<!damage)"
    r"(?: damage)?(?(before)| (?P<after>d?\d[\dd+ ]*?))(?= ?[,;(]|\.?$| and | plus | for )",
    re.I,
)
_VERBS = re.compile(  # As stat blocks put it: `is knocked prone`, `has the Poisoned condition`.
    r"(?:^|(?<= and ))(?:(?:is|be|becomes?|falls?|knocked|has the|gains the) )+"
    r"([a-z]+ed|prone|unconscious|asleep)(?: condition)?\b",
    re.I,
)
# Where something other than the name may begin, when its comma was left out.
_DETAIL_START = re.compile(r"(?<= )(?:[-+(\d]|d\d|(?:for|until|till|saves?|ongoing|persistent|with)\b)", re.I)
# What a name can't hold, since it would be shown and never count. `Frightened 2` holds none of it.
_DETAIL = re.compile(
    rf"""[-+(]\ ?\d                                             # A bonus, or an amount in brackets.
    | \d(?!\d|(?:st|nd|rd|th)\b)[\ ./]?[\w%\[]                  # A number with more after it.
    | \b(?:for|dc|(?:ongoing|persistent)(?:\ [a-z]+)*)\ ?\d
    | \b(?:until|till|ends|saves?\ (?:to\ )?end|encounter|(?:this|the)\ (?:fight|combat|battle))\b
    | \b(?:{"|".join(UNIT_NAMES)})\b
    | \b(?:an?|one|next|each|per|every)\ (?:{"|".join(unit[:-1] for unit in UNIT_NAMES)})\b""",
    re.VERBOSE,
)


class Inflicts(Struct, frozen=True):
    """A condition. `bonus` is text for `parse_bonus`, and `ongoing`, its damage each round, for `parse_damage`."""

    name: str
    duration: Duration | None = None
    bonus: str | None = None
    ongoing: str | None = None
    save_ends: bool = False
    others: tuple[str, ...] = ()  # Conditions that share its duration and its save. See `damage_of_each`.

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.others


@lru_cache(maxsize=512)
def parse_inflicts(text: str) -> Inflicts:
    """One or more names, and then any of a duration, a signed bonus, damage each round and `save ends`."""
    if re.search(r"(?i)(?:[,(] ?| and )concentration\b", text):
        raise UserError("Concentration isn't tracked. Leave it out, and use /effect remove when it breaks.")
    if _DELAY.search(text):
        raise UserError(DELAY_ADVICE)
    if re.search(r"(?i)\blevels? of exhaustion", text):
        raise UserError("Levels don't add up by themselves. Give the new one, as in Exhaustion 2.")
    if (takes := _TAKES.search(text)) and not any(map(_EACH_ROUND.search, _COMMA.split(text[takes.end() :])[:1])):
        raise UserError("Damage that is dealt once goes in “damage”. For the other kind, write: 1d6 fire each round.")
    text = _TAKES.sub(", ", text)
    names, rest = list[str](), _VERBS.sub(lambda found: found[1].title(), tidy(text))
    rest = _DEGREE_IN_BRACKETS.sub(r"\1 \2", rest)
    doses = [(fold(each["type"]), each["before"] or each["after"]) for each in _PERSISTENT.finditer(rest)]
    rest = _PERSISTENT.sub(lambda each: "" if each.start() else f"Persistent {fold(each['type'])}", rest)
    while (joint := _AND.search(rest)) and (name := _only_a_name(rest[: joint.start()])):
        names, rest = [*names, name], rest[joint.end() :]
    line = tidy(plain(rest))
    head = _COMMA.split(line)[0]
    last = _with_details(_named(head, rest), line[len(head) :])
    names.append(last.name)
    for kind, _ in doses:  # It is a condition of its own, unless another stands for its type, as Burning does.
        names += [f"Persistent {kind}"] * (known_type(kind) not in map(type_of_condition, names))
    if doses:
        every = (*(f"{amount} {kind}" for kind, amount in doses), *filter(None, [last.ongoing]))
        last = replace(last, ongoing=read_ongoing(" + ".join(every)))
    return _joined(names, last) if len(names) > 1 else last


@lru_cache(maxsize=2048)
def without_degree(name: str) -> str:
    """The name under which conditions merge."""
    bare = valued[1] if (valued := _VALUED.fullmatch(fold(name))) else fold(name)
    return _SAME.get(bare, bare)


def degree_of(name: str) -> int:
    """The 2 of `Frightened 2`, or 0 for a name with no degree."""
    return int(valued[2] or 0) if (valued := _VALUED.fullmatch(fold(name))) else 0


def is_persistent(name: str) -> bool:
    """Whether it is Pathfinder's damage each round, of which only the greater of two counts."""
    return fold(name).startswith("persistent ")


@lru_cache(maxsize=512)
def severity(name: str, ongoing: str | None) -> float:
    """Of two versions of one condition, the worse has the greater."""
    if is_persistent(name) and ongoing:
        return float(sum(sum(bounds(part.dice.root)) for part in parse_damage(ongoing)))
    return max(1, degree_of(name))


def refuse_degree_of_nothing(name: str) -> None:
    if _VALUED.fullmatch(fold(name)) and name[-1].isdecimal() and not degree_of(name):
        raise UserError(f"{name} is no condition at all. To end one, use /effect remove.")


def damage_of_each(names: Sequence[str], ongoing: str | None) -> list[str | None]:
    """Each part of the damage belongs to the first condition that stands for its type, or else to the very first."""
    if len(names) == 1:
        return [ongoing]
    types, parts = list(map(type_of_condition, names)), parse_damage(ongoing) if ongoing else ()
    places = [types.index(part.type) if part.type in types else 0 for part in parts]
    return [damage_text(compress(parts, (at == place for at in places))) or None for place in range(len(names))]


def _only_a_name(typed: str) -> str | None:
    with suppress(UserError):
        return None if _COMMA.search(name := tidy(plain(typed))) else _name(name, typed)
    return None


def _joined(names: list[str], details: Inflicts) -> Inflicts:
    """The one that takes the bonus comes first: the one whose degree it is, or else one that stands for the damage."""
    if len(names) > _MOST_NAMES or sum(map(len, names)) > _LONGEST_NAMES:
        raise UserError(
            f"The limit is {_MOST_NAMES} conditions for one save, and {_LONGEST_NAMES} characters of names."
        )
    if len(set(map(without_degree, names))) < len(names):
        raise UserError("That names one condition twice.")
    types = {part.type for part in parse_damage(details.ongoing)} if details.ongoing else set()
    takers = [name for name in names if not is_persistent(name)] or names
    penalty = -(whole_number(details.bonus or "") or 0)
    takers = [name for name in takers if penalty and degree_of(name) == penalty] or takers
    first = next((name for name in takers if (kind := type_of_condition(name)) and types & {kind, ""}), takers[0])
    return replace(details, name=first, others=tuple(name for name in names if name != first))


def _named(head: str, typed: str) -> Inflicts:
    """What comes before the first comma: the name, and perhaps a detail, as in `Poisoned for 1 minute`."""
    if (step := re.fullmatch(r"(\w+) ?\+ ?\d+", head)) and _VALUED.fullmatch(fold(step[1])):
        raise UserError(f"Give the new degree, as in {step[1]} 2. A bonus goes after a comma.")
    for detail in _DETAIL_START.finditer(head):
        with suppress(UserError):
            name = _name(head[: detail.start()].rstrip(" :.-").removesuffix(" and"), typed)
            return _with_details(Inflicts(name), head[detail.start() :])
    return Inflicts(_name(head.strip(), typed))


def _name(name: str, typed: str) -> str:
    """The name in the characters that were typed, once it is known to be only a name."""
    if len(name) > LONGEST_NAME:
        raise UserError(f"That name is too long: the limit is {LONGEST_NAME} characters. {_EXAMPLE}")
    kinds = {token.kind for token in scan(name)}
    if not kinds & {"word", "other"} or kinds & {"dice", "edge"} or _DETAIL.search(fold(name)):
        raise UserError(f"“{name}” isn't just a name. {_EXAMPLE}" if name else _EXAMPLE)
    refuse_degree_of_nothing(name)
    typed = tidy(typed)
    beginnings = (typed[:length] for length in range(LONGEST_NAME, 0, -1))
    return next((beginning for beginning in beginnings if normal(beginning) == name), name)


def _with_details(condition: Inflicts, details: str) -> Inflicts:
    for piece in filter(None, (each.strip().removesuffix(".").strip() for each in _COMMA.split(details))):
        bracketed = re.fullmatch(r"\(([^()]*)\)", piece)
        condition = _with_details(condition, bracketed[1]) if bracketed else _with_detail(condition, piece)
    return condition


def _with_detail(condition: Inflicts, piece: str) -> Inflicts:
    if _SAVE_ENDS.fullmatch(fold(piece)):
        _refuse_repeat(condition.save_ends, piece, "Say save ends once.")
        return replace(condition, save_ends=True)
    if (both := piece.partition(" for "))[2]:  # `1d6 poison for 3 rounds`
        return _with_detail(_with_detail(condition, both[0]), f"for {both[2]}")
    tokens = scan(piece)
    each_round = _EACH_ROUND.search(piece)
    if not each_round and (tokens[0].kind == "sign" or any(token.kind == "edge" for token in tokens)):
        return replace(condition, bonus=_bonus(condition.bonus, _TO_SAVES.sub("", piece)))
    if each_round or any(t.kind == "tag" or known_type(t.text) or fold(t.text) == "damage" for t in tokens):
        _refuse_repeat(condition.ongoing, piece, "Join damage with +: 1d6 fire + 1d6 cold.")
        return replace(condition, ongoing=read_ongoing(piece))
    if mentions_time(piece):
        if other := _ANOTHER_NAME.match(piece):
            raise UserError(
                f"One save's conditions share a duration, as in: {condition.name} and {other[1]}, 1 minute."
            )
        duration = parse_duration(piece)
        _refuse_repeat(condition.duration, piece, "Give one duration, with no comma in it: 1 hour 30 minutes.")
        return replace(condition, duration=duration)
    if not any(token.kind in ("word", "other") for token in tokens):
        raise _unclear(piece)
    guess = did_you_mean(piece.lstrip("0123456789d+ "), (*TYPES, *UNIT_NAMES, "save ends"), cutoff=0.7)
    if not guess and _AND.sub("", piece.removeprefix("and ")).isalpha():
        guess = f" If it is a second condition, write {condition.name} and {clip(piece.removeprefix('and '), 40)}."
    raise UserError(f"I can't read “{clip(piece, 40)}”.{guess} {_EXAMPLE}")


def _bonus(earlier: str | None, piece: str) -> str:
    """`-2` and `disadvantage` may be apart, and make one bonus."""
    if re.search(r"(?i)\b(?:attack|check|ac)s?\b", piece):
        raise UserError(f"Only saves are rolled here, so leave out “{clip(piece, 40)}”, and apply that yourself.")
    if _TO_SOMETHING.search(piece):
        raise UserError(f"A condition's bonus counts in every save. For “{clip(piece, 40)}”, use /effect add.")
    dice = parse_bonus(piece).dice
    if dice and dice.text[0] not in "+-":
        raise _unclear(dice.text)
    _refuse_repeat(dice and earlier and parse_bonus(earlier).dice, piece, "Give one bonus: -1d4-2.")
    bonus = f"{earlier}, {piece}" if earlier else piece
    parse_bonus(bonus, lasting=True)
    return bonus


def read_ongoing(piece: str) -> str:
    """Damage each round, with or without words that say so, as text for `parse_damage`."""
    damage = _EACH_ROUND.sub(" ", piece).strip()
    if not damage or damage[0] in "+-" or re.search(r"\b(each|per|every|rounds?|turns?)\b", fold(damage)):
        raise UserError(f"I can't read “{clip(piece, 40)}”. Write damage each round as 1d6 fire, and a bonus as -2.")
    parts = parse_damage(damage)
    check_lasting(part.dice for part in parts)
    check_amounts(parts)
    if all(bounds(part.dice.root)[1] < 1 for part in parts):
        raise UserError(f"“{clip(piece, 40)}” would never do any damage.")
    return damage_text(parts)


def _refuse_repeat(earlier: object, piece: str, advice: str) -> None:
    if earlier:
        raise UserError(f"“{clip(piece, 40)}” is the second of its kind. {advice}")


def _unclear(amount: str) -> UserError:
    amount = clip(amount, 20)
    return UserError(
        f"What is “{amount}”? Write +{amount} or -{amount} for a bonus, {amount} rounds for a duration, "
        f"or {amount} each round for damage."
    )
