"""All that is kept about a user: handing it over, and forgetting it. From a DM, on every server."""

import re
from collections.abc import Iterator

from msgspec import Struct, json
from msgspec.structs import replace

from bot.game.characters import hit_points
from bot.game.context import Invoker, TableContext, World
from bot.game.effects import listing
from bot.game.files import File
from bot.game.history import exports
from bot.game.history.exports import Row
from bot.game.roster.ledger import Ledger
from bot.game.roster.who import Pick
from bot.game.secrecy import policy
from bot.game.secrecy.knowledge import without
from bot.game.secrecy.policy import Audience
from bot.game.secrecy.views import view
from bot.game.transfer.character_files import as_entry
from bot.rules.sheets.layout import Stats
from bot.store import characters, effects, outbox, presets, retention, roll_sets, tables
from bot.store import hit_points as ledgers
from bot.store.database import Db
from bot.store.records import AppliedEffect, Character, Destination, Kind, Preset, Roll, RollSet

FORGOTTEN = "Someone"
_FREE_TEXT = ("against", "title", "spell", "scene", "item")


class Trace(Struct, frozen=True):
    """Where a user appears on one server."""

    user_id: int
    guild_id: int | None
    names: tuple[str, ...]  # Their characters'.
    roll_set_ids: list[int]

    def scrub(self, text: str) -> str:
        either = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{either})(?!\w)", FORGOTTEN, text, flags=re.IGNORECASE) if self.names else text

    def scrub_options(self, options: Stats) -> Stats:
        return {name: self.scrub(str(value)) if name in _FREE_TEXT else value for name, value in options.items()}


def export(db: Db, world: World, invoker: Invoker) -> list[File]:
    """As a player sees it. A GM's hidden rolls belong to the table, and come from /history export."""
    user_id, guild_id = invoker.user_id, invoker.guild_id
    account = {
        "user_id": str(user_id),
        "characters": [
            {
                "server": str(guild),
                "deleted": deleted,
                "character": as_entry(each.name, None, characters.sheets(db, each.id)),
                "tables": list(_at_tables(db, world, each)),
            }
            for guild, deleted, each in retention.characters_of(db, user_id, guild_id)
        ],
        "presets": retention.presets_of(db, user_id, guild_id),
        "gm_of_tables": [str(table_id) for table_id in retention.appointments_of(db, user_id, guild_id)],
    }
    return [
        File("your-data.json", json.format(json.encode(account))),
        *exports.json_files("your-rolls", _rolls(db, invoker)),
    ]


def traces(db: Db, user_id: int, guild_id: int | None) -> list[Trace]:
    """Names are looked for only on the servers where they were the user's."""
    names: dict[int, list[str]] = {}
    for guild, _, character in retention.characters_of(db, user_id, guild_id):
        names.setdefault(guild, []).append(character.name)
    found = [
        Trace(user_id, guild, tuple(own), retention.roll_sets_of(db, user_id, guild, own))
        for guild, own in names.items()
    ]
    done = {roll_set_id for trace in found for roll_set_id in trace.roll_set_ids}
    rest = (
        []
        if guild_id in names
        else [each for each in retention.roll_sets_of(db, user_id, guild_id) if each not in done]
    )
    return [*found, Trace(user_id, guild_id, (), rest)]


def anonymise(db: Db, world: World, trace: Trace, roll_set_ids: list[int], route: int) -> set[int]:
    """The dice and outcomes stay, so that the table's history is whole. Gives the recipients of cards to correct."""
    recipients = set()
    for roll_set in filter(None, (roll_sets.get(db, roll_set_id) for roll_set_id in roll_set_ids)):
        was_open = roll_set.is_open
        _anonymise(roll_set, trace)
        roll_sets.update(db, roll_set, policy.findable(roll_set))
        for kind in (Kind.PLAYER, Kind.GM):
            outbox.forget_card(db, roll_set.id, Destination(kind, trace.user_id))
        for destination in outbox.cards_of(db, roll_set.id) if was_open else ():
            outbox.owe(db, roll_set.table_id, destination, roll_set.id, None, route=route, now=int(world.clock()))
            recipients.add(destination.recipient)
    return recipients


def erase(db: Db, found: list[Trace], now: int) -> None:
    """The characters go last, since they are how the rest is found."""
    user_id, guild_id = found[-1].user_id, found[-1].guild_id
    for trace in found[:-1]:

        def scrubbed(preset: Preset, trace: Trace = trace) -> Preset:
            targets = preset.targets and trace.scrub(preset.targets)
            return replace(
                preset, name=trace.scrub(preset.name), options=trace.scrub_options(preset.options), targets=targets
            )

        presets.rewrite_all(db, trace.guild_id or 0, scrubbed)
    for table_id in retention.tables_that_mention(db, user_id, guild_id):
        for applied in effects.at_table(db, table_id):
            effects.update(db, _without(applied, user_id))
        for character_id in ledgers.characters_at(db, table_id):
            for entry in (each for own in ledgers.of(db, table_id, character_id).values() for each in own):
                ledgers.update(db, replace(entry, known_to=without(entry.known_to, user_id)))
    retention.erase_user(db, user_id, guild_id, now)


def _at_tables(db: Db, world: World, character: Character) -> Iterator[dict[str, object]]:
    for table in filter(None, (tables.get(db, table_id) for table_id in characters.places(db, character.id))):
        ctx, pick = TableContext(db, world, Invoker(character.owner_id or 0, ""), table, is_gm=False), Pick(character)
        yield {
            "table": str(table.id),
            "hit_points": hit_points.view(Ledger(ctx, character), pick, character.owner_id, as_gm=False).left,
            "effects": listing.views(ctx, listing.known(ctx, listing.on(ctx, [pick])), for_gm=False),
        }


def _rolls(db: Db, invoker: Invoker) -> Iterator[Row]:
    seeds: dict[int, exports.Seeds] = {}
    for roll_set_id in retention.roll_sets_of(db, invoker.user_id, invoker.guild_id):
        roll_set = roll_sets.get(db, roll_set_id)
        seen = roll_set and view(roll_set, Audience(invoker.user_id))
        if not seen:
            continue
        if seen.table_id not in seeds and (table := tables.get(db, seen.table_id)):
            seeds[table.id] = exports.Seeds(db, table)
        own = (roll for roll in seen.rolls if roll.result and roll.owner_id == invoker.user_id)
        yield from (exports.row_for(seen, roll, seeds[seen.table_id]) for roll in own)


def _anonymise(roll_set: RollSet, trace: Trace) -> None:
    is_theirs = roll_set.author_id == trace.user_id
    if spell := roll_set.spell:
        targets = spell.targets and trace.scrub(spell.targets)
        roll_set.spell = replace(spell, caster=FORGOTTEN if is_theirs else spell.caster, targets=targets)
    if is_theirs:
        roll_set.author_id = None
    for roll in roll_set.rolls:
        if roll.owner_id == trace.user_id:
            # The name that it was rolled under may be an earlier one, or the user's own.
            trace = replace(trace, names=(*trace.names, roll.name)) if roll.name != FORGOTTEN else trace
            roll.name, roll.owner_id = FORGOTTEN, None
            roll.excused = "closed" if roll.waiting else roll.excused
    for roll in roll_set.rolls:
        _anonymise_roll(roll, trace)
    options = trace.scrub_options(roll_set.options)
    if options != roll_set.options:
        roll_set.options, roll_set.subject = options, trace.scrub(roll_set.subject)
        roll_set.label = roll_set.label and trace.scrub(roll_set.label)
        roll_set.topic = roll_set.topic and trace.scrub(roll_set.topic)


def _anonymise_roll(roll: Roll, trace: Trace) -> None:
    roll.known_to = without(roll.known_to, trace.user_id)
    roll.effects = tuple(_without(each, trace.user_id) for each in roll.effects)
    if hidden := roll.hidden_outcome:
        roll.hidden_outcome = replace(hidden, effects=tuple(_without(each, trace.user_id) for each in hidden.effects))
    results = [
        replace(each, notes=tuple(map(trace.scrub, each.notes)), details=tuple(map(trace.scrub, each.details)))
        for each in (*roll.earlier, roll.result)
        if each
    ]
    roll.earlier, roll.result = tuple(results[:-1]), results[-1] if results else None


def _without(applied: AppliedEffect, user_id: int) -> AppliedEffect:
    player_id = None if applied.player_id == user_id else applied.player_id
    return replace(applied, known_to=without(applied.known_to, user_id), player_id=player_id)
