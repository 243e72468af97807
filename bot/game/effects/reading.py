"""Reads the options of /effect add, and says what the effect will count against."""

import re
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from bot.errors import UserError
from bot.game.context import TableContext
from bot.game.roster.standing import changes_saves
from bot.game.roster.who import Pick
from bot.game.secrecy import policy
from bot.rules.effects import Defence, Effect
from bot.rules.matching import entries, keyword, keywords, names_only_a_condition, split_amount
from bot.rules.notation.damage import damage_text, parse_damage
from bot.rules.notation.damage_types import PLAIN_TYPES, TYPES, known_type, type_named_by
from bot.rules.notation.inflicts import read_ongoing, refuse_degree_of_nothing
from bot.rules.roll_type import check_bonus
from bot.rules.ruleset import SAVE
from bot.store import characters, roll_sets
from bot.store.records import Exposure
from bot.text import fold, listing, misspelling_of, normal, without_save

_NOTATION = re.compile(r"(?:^|[\s(,:])([+-] ?\d*d?\d+|\d*d\d+|(?:dis)?advantage|adv|dis)(?![\w'])", re.IGNORECASE)
_DURATION = re.compile(r"\b\d+ ?(?:rounds?|minutes?|mins?|hours?|turns?|days?)\b", re.IGNORECASE)
_DEFENCE = re.compile(r"\b(?:resist|immun|vulnerab)", re.IGNORECASE)
_SAVE_ENDS = re.compile(r"\bsave ends\b", re.IGNORECASE)
_EXCEPTION = re.compile(r"^(?:not|non)[ -]|^(?:all|any|every)\w*\b.* (?:but|except|other than) |\bexcept\b")
_LEAD_IN = re.compile(  # As in `saving throws against being frightened`.
    r"(?:^|(?<=, )|(?<= or )|(?<= and ))(?:(?:(?:all )?sav(?:es?|ing throws?) )?(?:against|vs\.?|versus) )?(?:being )?",
    re.IGNORECASE,
)
_TWO_AT_ONCE = re.compile(r"\w (?:saves?|saving throws?) (?:against|vs\.?|versus) ", re.IGNORECASE)
_BEFORE_VERSUS = re.compile(r"(\w+) (?:against|vs\.?|versus) ", re.IGNORECASE)
_QUOTE = '"'
_EVERYTHING = ("all", "all saves", "any", "everything", "saves", "every save", "all damage", "damage", "saving throws")


class Wanted(Struct, frozen=True):
    """The options of /effect add."""

    name: str
    bonus: str | None = None
    against: str | None = None
    immune: bool | None = None
    defence: Defence | None = None
    ongoing: str | None = None
    duration: str | None = None
    hidden: bool | None = None
    reminder: str | None = None


def effect_of(ctx: TableContext, wanted: Wanted, picks: list[Pick]) -> Effect:
    """The effect, apart from its duration."""
    searchable = policy.searchable(ctx, Exposure.LABEL)
    labels = roll_sets.recent_labels(ctx.db, ctx.table.id, searchable) if wanted.against else []
    against = _read_against(ctx, wanted, labels)
    if wanted.immune and (wanted.bonus or wanted.defence or not against):
        raise UserError("An immunity needs “against”, to say what it stops, and takes no “bonus” or “defence”.")
    if wanted.bonus:
        _check_bonus(ctx, wanted.bonus, picks)
    if against and keyword(against) not in keywords(labels):
        _check_spelling(ctx, against, picks, labels)
    name = _checked_name(wanted)
    defence = wanted.defence
    if defence in ("resistant", "vulnerable") and not wanted.against:  # Fire Shield doesn't guard against everything.
        against = type_named_by(name)
        if against and (flat := re.search(r"\b\d{1,4}\b", name)) and not _DURATION.search(name):
            against += f" {flat[0]}"  # As in Resist fire 5.
    ongoing = wanted.ongoing and ongoing_damage(wanted.ongoing, name)
    return Effect(
        name, bonus=wanted.bonus, immune=bool(wanted.immune), defence=defence, against=against, ongoing=ongoing
    )


def ongoing_damage(text: str, name: str) -> str:
    """As it is stored: with its type, which the effect's name may give."""
    parts = parse_damage(read_ongoing(text))
    usual = type_named_by(name) or ""
    return damage_text(tuple(part if part.type else replace(part, type=usual) for part in parts))


def what_it_counts_against(ctx: TableContext, effect: Effect) -> str:
    if not changes_saves(effect):
        return ""
    if not effect.against:
        is_for_saves = effect.bonus or effect.defence == "evasion"
        return "It counts in every save." if is_for_saves else "It counts against all damage. In /hp, give that a type."
    kinds, types, saves, labels, states = _kinds(ctx), [], [], [], []
    own_kinds = keywords(ctx.ruleset.roll_types[SAVE].kinds if ctx.ruleset else ())
    for entry in entries(effect.against):
        name, amount = split_amount(entry.strip(_QUOTE))
        if effect.immune and names_only_a_condition(name):
            states.append(name)
            continue
        is_own_kind = keyword(name) in own_kinds and bool(effect.bonus or effect.immune or effect.defence == "evasion")
        if keyword(name) in own_kinds and without_save(name) != name:
            saves.append(f"{without_save(name)} saves")
            continue
        if damage_type := known_type(keyword(name)) or (amount is not None and name):
            types.append(f"{damage_type} damage" + (f" (by {amount})" if amount is not None else ""))
        if is_own_kind or (keyword(name) in kinds and not damage_type):
            saves.append(f"{without_save(name)} saves")
        is_only_a_kind = not damage_type and (is_own_kind or keyword(name) in kinds)
        if not is_only_a_kind and (not damage_type or effect.bonus or effect.immune):
            labels.append(f"“{name}”")
    named = [f"saves that name {listing(labels, 'or')}"] if labels else []
    but = "unless it deals another type of damage" if types and not saves else "with all of its damage"
    whole = f" Such a save is passed whole, {but}." * effect.immune
    counts = f"It counts against {listing(found)}.{whole}" if (found := [*types, *saves, *named]) else ""
    wards = f"It keeps {listing(states)} from landing. A save that does other harm is still rolled." if states else ""
    if not keywords(entries(effect.against)).isdisjoint(keywords(("spells", "magic"))):
        counts += " I can't tell that Hold Person is a spell: put your word in the save's “against” too."
    return f"{counts} {wards}".strip()


def _read_against(ctx: TableContext, wanted: Wanted, labels: list[str]) -> str | None:
    """With commas put between types or abilities that had only spaces, as a sheet may have them."""
    if not wanted.against or fold(wanted.against) in _EVERYTHING:
        return None
    if _QUOTE in normal(wanted.against) or keyword(wanted.against) in keywords(labels):
        return wanted.against
    if _EXCEPTION.search(fold(wanted.against)):
        raise UserError("“against” takes no exceptions. List what it does count against, with commas between.")
    if re.search(r"\bnon-? ?magic", fold(wanted.against)):
        raise UserError("I can't tell magical damage from other damage. Name only the types.")
    against = _LEAD_IN.sub("", wanted.against)
    if _TWO_AT_ONCE.search(against) or any(keyword(word) in _kinds(ctx) for word in _BEFORE_VERSUS.findall(against)):
        raise UserError("An effect can't ask for a kind of save and a danger at once. Give “against” just one of them.")
    is_flat = any(split_amount(entry)[1] is not None for entry in entries(against))
    if is_flat and (wanted.bonus or wanted.defence not in ("resistant", "vulnerable")):
        raise UserError("A number after a type is a flat “defence”, resistant or vulnerable. Give a “bonus” apart.")
    words = keyword(against).split()
    scores = (stat for ruleset in ctx.world.rulesets.values() for stat in ruleset.sheet.stats if stat.is_score)
    abilities = keywords(name for stat in scores for name in (stat.name, *stat.aliases))
    if len(words) > 1 and (abilities.issuperset(words) or PLAIN_TYPES.issuperset(words)):
        return ", ".join(word for word in normal(against).split() if fold(word) in words)
    return against


def _checked_name(wanted: Wanted) -> str:
    name = normal(wanted.name)
    if len(name) > 2 and name[0] == name[-1] == '"':
        return wanted.name[1:-1].strip()
    refuse_degree_of_nothing(name)
    insist = f'If it is only a name, put it in quotes: "{wanted.name}".'
    if (found := _NOTATION.search(name)) and not (wanted.bonus or wanted.ongoing):
        raise UserError(f"A name does nothing by itself. Give {found[1]} as “bonus”, or as “ongoing” damage. {insist}")
    if _holds_damage(name) and not (wanted.bonus or wanted.ongoing or wanted.defence or wanted.immune):
        raise UserError(f"A name does nothing by itself. Give its damage each round as “ongoing”. {insist}")
    if (found := _DURATION.search(name)) and not wanted.duration:
        raise UserError(f"A name does nothing by itself. Give {found[0]} as “duration”. {insist}")
    if _SAVE_ENDS.search(name):
        raise UserError(f"A name does nothing by itself. “save ends” goes in a save's “inflicts”. {insist}")
    if _DEFENCE.search(name) and type_named_by(name) and not (wanted.defence or wanted.immune or wanted.bonus):
        raise UserError(f"A name does nothing by itself. Give a “defence”, or “immune”. {insist}")
    return wanted.name


def _holds_damage(name: str) -> bool:
    """As `5 fire` and `persistent bleed 3` do."""
    words = re.findall(r"\w+", fold(name))
    is_lasting = not {"persistent", "ongoing"}.isdisjoint(words) and any(map(str.isdecimal, words))
    return is_lasting or any(one.isdecimal() and (known_type(two) or two == "damage") for one, two in pairwise(words))


def _check_bonus(ctx: TableContext, bonus: str, picks: list[Pick]) -> None:
    """Advantage is refused where the bearer is unlikely ever to roll with it."""
    played = {name for pick in picks for name in characters.sheets(ctx.db, pick.character.id)}
    likely = [each for each in ctx.rulesets if ctx.ruleset or not played or each.name in played]
    check_bonus(bonus, any(each.has_advantage for each in likely), lasting=True)


def _check_spelling(ctx: TableContext, against: str, picks: list[Pick], labels: list[str]) -> None:
    own = {pick.character.id for pick in picks if ctx.is_gm or pick.character.owner_id == ctx.user_id}
    stats = [name for each in own for sheet in characters.sheets(ctx.db, each).values() for name in sheet.stats]
    known = {*TYPES, *_kinds(ctx), *keywords([*labels, *stats, *(word for label in labels for word in label.split())])}
    for entry, _ in map(split_amount, entries(against)[:10]):
        if (
            '"' not in entry
            and keyword(entry) not in known
            and (guess := misspelling_of(keyword(entry), sorted(known)))
        ):
            raise UserError(f'Did you mean {guess}? If “{entry}” is right, put it in quotes: "{entry}".')


def _kinds(ctx: TableContext) -> frozenset[str]:
    rulesets = ctx.world.rulesets.values()
    stats = (name for ruleset in rulesets for stat in ruleset.sheet.stats for name in (stat.name, *stat.aliases))
    return keywords([*stats, *(kind.partition(" (")[0] for ruleset in rulesets for kind in ruleset.shorthand.kinds)])
