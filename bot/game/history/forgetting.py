"""Forgetting a user: on one server or, from a DM, on every one.

It takes three steps, so that other tables needn't wait: `traces` only reads, `anonymise` rewrites a few roll sets at
a time, and `erase` deletes the rest.
"""

from collections.abc import Iterable, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from bot.game import notices
from bot.game.dispatch import audience_of
from bot.game.history.scrubbing import FORGOTTEN, Scrubber, spellings
from bot.game.notices import GmChanged, Text
from bot.game.secrecy import policy
from bot.game.secrecy.views import view
from bot.rules.notation.damage_types import known_type, type_named_by
from bot.rules.notation.durations import UNIT_NAMES
from bot.rules.ruleset import Ruleset
from bot.store import characters, effects, hit_points, outbox, presets, retention, roll_sets, tables
from bot.store.database import Db
from bot.store.records import Destination, Kind, Preset, Roll, RollSet
from bot.text import fold

_ON_EVERY_CARD = {"gm", "save", fold(FORGOTTEN)}
_GM_HAS_GONE = Text("One of this table's GMs has erased their data, and is no longer a GM. /gm list shows who is.")


class Trace(Struct, frozen=True):
    """Where a user appears on one server."""

    user_id: int
    guild_id: int
    character_ids: frozenset[int]
    names: frozenset[str]  # To take out of text.
    roll_set_ids: list[int]
    sheet_copy_ids: list[int]
    table_ids: frozenset[int]  # Where they played. At other tables, the same words mean something else.
    kept: frozenset[str]  # Others' names that hold one of theirs.
    secret_npcs: frozenset[str]  # The same for NPCs that players haven't met, which stay where only GMs read them.


class _Scrubbers:
    def __init__(self, trace: Trace) -> None:
        self._table_ids = trace.table_ids
        mark = min(trace.character_ids or trace.roll_set_ids, default=0)
        self._of_names, self._of_id = (
            Scrubber(trace.user_id, trace.names, mark, trace.kept),
            Scrubber(trace.user_id, ()),
        )
        self._for_gms = Scrubber(trace.user_id, trace.names, mark, trace.kept, trace.secret_npcs)

    def at(self, table_id: int | None, *, only_for_gms: bool = False) -> Scrubber:
        """None is for what belongs to no one table."""
        if table_id is not None and table_id not in self._table_ids:
            return self._of_id
        return self._for_gms if only_for_gms else self._of_names


def forget_at_once(db: Db, user_id: int, guild_id: int | None, now: int, rulesets: Iterable[Ruleset]) -> None:
    """All three steps, for when the bot isn't running."""
    found = traces(db, user_id, guild_id, rulesets)
    for trace in found:
        anonymise(db, trace, trace.roll_set_ids, now)
    erase(db, user_id, guild_id, found, now)


def traces(db: Db, user_id: int, guild_id: int | None, rulesets: Iterable[Ruleset]) -> list[Trace]:
    stats = {
        name for ruleset in rulesets for name in (*ruleset.shorthand.kinds, *(e.name for e in ruleset.sheet.stats))
    }
    by_server = retention.roll_sets_of(db, user_id, guild_id)
    found = []
    for server in by_server.keys() | retention.servers_that_know(db, user_id, guild_id):
        own = {each.id: each.name for _, _, each in retention.characters_of(db, user_id, server)}
        roll_set_ids = {*by_server.get(server, ()), *retention.appearances_of(db, user_id, server)}
        # A roll keeps the name that it was made under, which may be an earlier one, or the user's own.
        used, table_ids = set[str](), {table_id for each in own for table_id in characters.places(db, each)}
        for roll_set in filter(None, (roll_sets.get(db, each) for each in roll_set_ids)):
            used |= {roll.name for roll in roll_set.rolls if roll.owner_id == user_id or roll.character_id in own}
            table_ids.add(roll_set.table_id)
        theirs = {*own.values(), *used}
        kept, secret = _others_names(db, user_id, server, theirs)
        names = _personal(theirs, kept | stats)
        roll_set_ids |= retention.roll_sets_that_say(db, server, spellings(names))
        copy_ids = retention.sheet_copies_that_say(db, server, spellings(names))
        found.append(
            Trace(
                user_id,
                server,
                frozenset(own),
                names,
                sorted(roll_set_ids),
                copy_ids,
                frozenset(table_ids),
                kept,
                secret,
            )
        )
    return found


def anonymise(db: Db, trace: Trace, roll_set_ids: Sequence[int], now: int) -> set[int]:
    """The dice and outcomes stay, so that the table's history is whole. Gives the recipients of cards to correct."""
    recipients, scrubbers = set(), _Scrubbers(trace)
    for roll_set in filter(None, (roll_sets.get(db, roll_set_id) for roll_set_id in roll_set_ids)):
        scrub = scrubbers.at(roll_set.table_id, only_for_gms=not policy.is_posted(roll_set.secrecy))
        nameless = scrub(_without_rollers(db, roll_set, trace))
        roll_sets.update(db, nameless, policy.findable(nameless))
        for kind in (Kind.PLAYER, Kind.GM):
            outbox.forget_card(db, roll_set.id, Destination(kind, trace.user_id))
        # A card is edited only if it looks different, or the edit would tell of something hidden in it.
        for to in outbox.cards_of(db, roll_set.id) if roll_set.is_open else ():
            if view(nameless, audience_of(to)) != view(roll_set, audience_of(to)):
                outbox.owe(db, roll_set.table_id, to, roll_set.id, None, route=trace.guild_id, now=now)
                recipients.add(to.recipient)
    return recipients


def erase(db: Db, user_id: int, guild_id: int | None, found: Sequence[Trace], now: int) -> set[int]:
    """Gives the GMs who are to hear that one of them has gone."""
    for trace in found:
        scrubbers = _Scrubbers(trace)
        _scrub_presets(db, trace.guild_id, scrubbers)
        retention.rewrite_sheet_copies(db, trace.sheet_copy_ids, scrubbers.at(None))
        for table_id in retention.tables_of(db, trace.guild_id):
            _scrub_table(db, table_id, user_id, scrubbers)
    ran = retention.appointments_of(db, user_id, guild_id)
    retention.erase_user(db, user_id, guild_id, now)
    others = [(table, gm_id) for table_id in ran if (table := tables.get(db, table_id)) for gm_id in table.known_gms]
    for table, gm_id in others:
        to = Destination(Kind.GM, gm_id)
        outbox.owe(db, table.id, to, None, notices.encode(_GM_HAS_GONE), route=table.guild_id, now=now)
    return {gm_id for _, gm_id in others}


def _others_names(db: Db, user_id: int, guild_id: int, names: set[str]) -> tuple[frozenset[str], frozenset[str]]:
    """The stats, characters and NPCs whose names are, or hold, one of these, with the unmet NPCs apart."""
    keys = set(map(fold, names))

    def holds_one(name: str) -> bool:
        return any(key in fold(name) for key in keys)

    found = set(filter(holds_one, retention.words_in_use(db, user_id, guild_id)))
    secret = set[str]()  # If one of these stayed where players read, that would tell of it.
    for table in filter(None, (tables.get(db, each) for each in retention.tables_of(db, guild_id))):
        for npc in (npc for npc in characters.npcs_of(db, table) if holds_one(npc.name)):
            (found if roll_sets.has_been_seen(db, table.id, npc.id) else secret).add(npc.name)
    return frozenset(found), frozenset(secret)


def _personal(names: set[str], others: frozenset[str]) -> frozenset[str]:
    """Those that mean nothing else on the server. The rules need a word such as Fire or Will wherever it stands."""
    taken = {*map(fold, others), *_ON_EVERY_CARD}
    taken |= {"", "save ends", "encounter", *UNIT_NAMES, *(unit.removesuffix("s") for unit in UNIT_NAMES)}
    names_a_type = {name for name in names if known_type(name) or (name.isalpha() and type_named_by(name))}
    return frozenset(name for name in names - names_a_type if fold(name) not in taken)


def _without_rollers(db: Db, roll_set: RollSet, trace: Trace) -> RollSet:
    def nameless(roll: Roll) -> Roll:
        is_own = roll.character_id in trace.character_ids
        if not is_own and roll.owner_id != trace.user_id:
            return roll
        if roll.waiting and not is_own and (heir := retention.owner_of(db, roll.character_id)):
            return replace(roll, owner_id=heir)  # It was given away while the call waited.
        return replace(roll, name=FORGOTTEN, excused="closed" if roll.waiting else roll.excused)

    spell = roll_set.spell
    if spell and roll_set.author_id == trace.user_id:
        spell = replace(spell, caster=FORGOTTEN)
    return replace(roll_set, spell=spell, rolls=list(map(nameless, roll_set.rolls)))


def _scrub_presets(db: Db, guild_id: int, scrubbers: _Scrubbers) -> None:
    taken = retention.preset_keys(db, guild_id)

    def scrubbed(preset: Preset, table_id: int | None) -> Preset:
        changed = scrubbers.at(table_id, only_for_gms=table_id is not None)(preset)
        if changed.name == preset.name:
            return changed
        numbered = (f"{changed.name} {number}" if number > 1 else changed.name for number in count(1))
        name = next(each for each in numbered if fold(each) not in taken)
        taken.add(fold(name))
        return replace(changed, name=name)

    presets.rewrite_all(db, guild_id, scrubbed)


def _scrub_table(db: Db, table_id: int, user_id: int, scrubbers: _Scrubbers) -> None:
    scrub = scrubbers.at(table_id)
    for applied in effects.at_table(db, table_id):
        if (scrubbed := scrubbers.at(table_id, only_for_gms=not applied.known_to)(applied)) != applied:
            effects.update(db, scrubbed)
    for character_id in hit_points.characters_at(db, table_id):
        for entry in (each for own in hit_points.of(db, table_id, character_id).values() for each in own):
            if (entry.effect_key or user_id in entry.known_to) and (changed := scrub(entry)) != entry:
                hit_points.update(db, changed)
    for owed_id, body in retention.notices_owed(db, table_id):
        notice = notices.decode(body)
        is_about_them = isinstance(notice, GmChanged) and notice.gm_id == user_id
        retention.rewrite_notice(db, owed_id, notices.encode(_GM_HAS_GONE if is_about_them else scrub(notice)))
