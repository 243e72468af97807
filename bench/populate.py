"""Builds a large database: real saves, played once by the game and then copied over many servers."""

import random
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from bench.mix import PLAYERS_SAVES, SHEETS
from bench.payloads import channel_id, guild_id
from bot.dice.sources import Randomness
from bot.game.calls import presets
from bot.game.characters import lifecycle, sheets
from bot.game.context import Invoker, TableContext, World
from bot.game.rolls import saves
from bot.game.rolls.request import Request
from bot.game.secrecy import policy
from bot.game.tables import gms
from bot.game.tables.lookup import enter
from bot.rulesets.codex import CODEX
from bot.rulesets.d20 import D20
from bot.rulesets.mixed import MIXED
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.pool import POOL
from bot.rulesets.skill import SKILL
from bot.store import files, roll_sets
from bot.store.database import Db
from bot.store.records import Character, Membership, Secrecy

BIG = guild_id(0)
GMS, PLAYERS = range(100, 124), range(200, 224)
_RULESETS = {ruleset.name: ruleset for ruleset in (CODEX, D20, MIXED, PERCENTILE, POOL, SKILL)}
_PLAYED = [
    *((name, "save", options) for name, options in PLAYERS_SAVES.items() if name != POOL.name),
    (MIXED.name, "save", {"kind": "poison"}),
    (SKILL.name, "cast", {"spell_level": 2}),
]


def player_on(number: int) -> int:
    return 10_000 + number


def populate(path: Path, total: int, servers: int) -> None:
    """The first server's table holds a tenth of the saves, and none of them is a pool save."""
    generator = random.Random(1)
    world = World(Randomness(generator), _RULESETS)
    with closing(files.prepare(path)) as db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; BEGIN")
        heroes = {number: [_hero(_visit(db, world, number, player_on(number)))] for number in range(1, servers)}
        heroes[0] = [_hero(_visit(db, world, 0, player)) for player in PLAYERS]
        for gm in GMS:
            gms.appoint(_visit(db, world, 0, gm), gm, is_role=False)
        _prepare_table(_visit(db, world, 0, GMS[0]))
        models = [(each, policy.findable(each)) for each in roll_sets.search(db, BIG, roll_sets.Filter())]
        for serial in range(total):
            number = 0 if serial % 10 == 0 else generator.randrange(1, servers)
            (model, findable), hero = generator.choice(models), generator.choice(heroes[number])
            roll = replace(model.rolls[0], character_id=hero.id, owner_id=hero.owner_id, name=hero.name)
            copy = replace(model, id=0, table_id=guild_id(number), author_id=hero.owner_id, rolls=[roll])
            while roll_sets.is_taken(db, copy.code):
                copy.code = world.randomness.code()
            roll_sets.add(db, copy, findable)
        db.execute("DELETE FROM outbox")
        db.commit()


def _visit(db: Db, world: World, number: int, user_id: int) -> TableContext:
    guild = guild_id(number)
    place = (guild, f"Server {number}", channel_id(guild))
    invoker = Invoker(user_id, "", 1, *place, memberships={guild: Membership()}, manages_server=True)
    return enter(db, world, invoker, writing=True)


def _hero(ctx: TableContext) -> Character:
    hero = lifecycle.create(ctx, f"Hero {ctx.user_id}")
    _fill_sheets(ctx, hero)
    return hero


def _fill_sheets(ctx: TableContext, character: Character) -> None:
    for name, stats in SHEETS.items():
        sheets.set_stats(ctx, _RULESETS[name], character, stats)


def _prepare_table(ctx: TableContext) -> None:
    _fill_sheets(ctx, lifecycle.add_npc(ctx, "Goblin", 6)[0])
    for secrecy in (Secrecy.OPEN, Secrecy.OPEN, Secrecy.OPEN, Secrecy.BLIND, Secrecy.SECRET) * 4:
        for name, roll_type, options in _PLAYED:
            saves.start(ctx, Request(_RULESETS[name], roll_type, options, who="Hero 202", secrecy=secrecy))
    presets.keep(ctx, "Trap", None)
