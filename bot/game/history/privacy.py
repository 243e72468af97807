"""Handing over all that is kept about a user: on one server or, from a DM, on every one."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from msgspec import json, structs

from bot.game.characters import hp_views
from bot.game.context import Invoker, TableContext, World
from bot.game.effects import listing
from bot.game.files import File
from bot.game.history import aside, exports
from bot.game.history.rows import Row, RowMaker, timestamp
from bot.game.roster.ledger import Ledger
from bot.game.roster.who import Pick
from bot.game.secrecy.knowledge import is_known
from bot.game.secrecy.policy import Audience
from bot.game.secrecy.views import View, view
from bot.game.transfer.character_files import as_entry
from bot.store import characters, retention, roll_sets, tables
from bot.store.database import Db
from bot.store.records import Character, HpEntry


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
        "spells": list(map(_spell, _views(db, user_id, retention.spells_of(db, user_id, guild_id)))),
        "gm_of_tables": [str(table_id) for table_id in retention.appointments_of(db, user_id, guild_id)],
    }
    ids = sorted(each for own in retention.roll_sets_of(db, user_id, guild_id).values() for each in own)
    rolls = aside.read(db, partial(_roll_files, user_id=user_id, roll_set_ids=ids), rolls=len(ids))
    return [File("your-data.json", json.format(json.encode(account))), *rolls]


def _at_tables(db: Db, world: World, character: Character) -> Iterator[dict[str, object]]:
    owner_id, pick = character.owner_id, Pick(character)
    for table in filter(None, (tables.get(db, table_id) for table_id in characters.places(db, character.id))):
        ctx = TableContext(db, world, Invoker(owner_id or 0, ""), table, is_gm=False)
        ledger = Ledger(ctx, character)
        yield {
            "table": str(table.id),
            "hit_points": hp_views.view(ledger, pick, owner_id, as_gm=False).left,
            "hit_point_changes": list(_changes(ledger.entries(pick.member), owner_id)),
            "effects": listing.as_a_list(ctx, listing.on(ctx, [pick])),
        }


def _changes(entries: list[HpEntry], owner_id: int | None) -> Iterator[dict[str, object]]:
    """Each run of ticks is added up, since a break in one would show where a hidden entry lies."""
    known = (entry for entry in entries if is_known(entry.known_to, owner_id))
    for are_ticks, run in groupby(known, lambda entry: bool(entry.effect_key)):
        if are_ticks:
            yield {"kind": "ticks", "amount": sum(entry.amount for entry in run)}
        else:
            for entry in run:
                yield {"kind": entry.kind, "amount": entry.amount}


def _spell(seen: View) -> dict[str, object]:
    facts = {"id": seen.code, "time": timestamp(seen.time), "save": seen.subject, "against": seen.label}
    return {**facts, **(structs.asdict(seen.spell) if seen.spell else {})}


def _roll_files(db: Db, user_id: int, roll_set_ids: list[int]) -> list[File]:
    def rows() -> Iterator[Row]:
        makers: dict[int, RowMaker] = {}
        for seen in _views(db, user_id, roll_set_ids):
            if seen.table_id not in makers:
                makers[seen.table_id] = RowMaker(db, seen.table_id, Audience(user_id))
            own = tuple(roll for roll in seen.rolls if roll.owner_id == user_id)
            yield from makers[seen.table_id].rows([structs.replace(seen, rolls=own)])

    return exports.json_files("your-rolls", rows())


def _views(db: Db, user_id: int, roll_set_ids: list[int]) -> Iterator[View]:
    found = filter(None, (roll_sets.get(db, roll_set_id) for roll_set_id in roll_set_ids))
    return filter(None, (view(roll_set, Audience(user_id)) for roll_set in found))
