"""All that is kept about a user: handing it over, and forgetting it. From a DM, on every server."""

from collections.abc import Iterator

from msgspec import json
from msgspec.structs import replace

from bot.game.context import Invoker
from bot.game.history import exports
from bot.game.history.exports import File, Row
from bot.game.secrecy.views import Audience, exposure, view
from bot.game.transfer.character_files import as_entry
from bot.rules.effects import Effect
from bot.store import characters, effects, retention, tables
from bot.store import roll_sets as challenges
from bot.store.database import Db
from bot.store.records import RollSet

FORGOTTEN = "Someone"


def export(db: Db, visitor: Invoker) -> list[File]:
    """As a player sees it. A GM's hidden rolls belong to the table, and come from /history export."""
    user_id, guild_id = visitor.user_id, visitor.guild_id
    account = {
        "user_id": str(user_id),
        "characters": [
            {
                "server": str(guild),
                "deleted": deleted,
                "character": as_entry(each, characters.sheets(db, each.id)),
            }
            for guild, deleted, each in retention.characters_of(db, user_id, guild_id)
        ],
        "presets": retention.presets_of(db, user_id, guild_id),
        "gm_of_tables": [str(table_id) for table_id in retention.appointments_of(db, user_id, guild_id)],
    }
    return [
        File("your-data.json", json.format(json.encode(account))),
        *exports.json_files("your-rolls", _rolls(db, visitor)),
    ]


def to_anonymise(db: Db, visitor: Invoker) -> list[int]:
    return retention.challenges_of(db, visitor.user_id, visitor.guild_id)


def anonymise(db: Db, user_id: int, challenge_ids: list[int]) -> None:
    """The dice and outcomes stay, so that the table's history is whole."""
    own = {character.id for _, _, character in retention.characters_of(db, user_id, None)}
    for challenge_id in challenge_ids:
        if challenge := challenges.get(db, challenge_id):
            _anonymise(challenge, user_id)
            if challenge.source_id in own:
                options, name = challenge.options.items(), challenge.source_name
                challenge.options = {option: FORGOTTEN if value == name else value for option, value in options}
                challenge.source_name = FORGOTTEN
            challenges.update(db, challenge, exposure(challenge))


def erase(db: Db, visitor: Invoker) -> None:
    user_id, guild_id = visitor.user_id, visitor.guild_id
    retention.erase_user(db, user_id, guild_id)
    for table_id in retention.effects_known_to(db, user_id, guild_id):
        for borne in effects.at_table(db, table_id):
            borne.effect = _without(borne.effect, user_id)
            effects.update(db, borne)


def _rolls(db: Db, visitor: Invoker) -> Iterator[Row]:
    seeds: dict[int, exports.Seeds] = {}
    for challenge_id in to_anonymise(db, visitor):
        challenge = challenges.get(db, challenge_id)
        seen = challenge and view(challenge, Audience(visitor.user_id))
        if not seen:
            continue
        if seen.table_id not in seeds and (table := tables.get(db, seen.table_id)):
            seeds[table.id] = exports.Seeds(db, table)
        own = (roll for roll in seen.rolls if roll.result and roll.owner_id == visitor.user_id)
        yield from (exports.row_for(seen, roll, seeds[seen.table_id]) for roll in own)


def _anonymise(challenge: RollSet, user_id: int) -> None:
    if challenge.author_id == user_id:
        challenge.author_id = None
    for roll in challenge.rolls:
        roll.known_to = tuple(user for user in roll.known_to if user != user_id)
        roll.effects = tuple(_without(effect, user_id) for effect in roll.effects)
        if roll.missed:
            roll.missed = replace(roll.missed, effects=tuple(_without(e, user_id) for e in roll.missed.effects))
        if roll.owner_id == user_id:
            roll.name, roll.owner_id, roll.excused = FORGOTTEN, None, roll.excused or roll.waiting
            challenge.who = None


def _without(effect: Effect, user_id: int) -> Effect:
    return replace(effect, known_to=tuple(user for user in effect.known_to if user != user_id))
