"""Builds a large database: real saves, played once by the game and then copied over many servers."""

import random
from pathlib import Path

from msgspec.structs import replace

from bench.payloads import channel_id, guild_id
from bot.dice.sources import Randomness
from bot.game.characters import lifecycle as characters
from bot.game.characters import sheets
from bot.game.context import Invoker, TableContext, World, enter
from bot.game.effects import by_hand as effects
from bot.game.rolls import presets, saves
from bot.game.rolls.request import Request
from bot.game.secrecy.views import Secrecy, exposure
from bot.game.tables import gms
from bot.rules.effects import Effect
from bot.rulesets.codex import CODEX
from bot.rulesets.mixed import MIXED
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.pool import POOL
from bot.rulesets.skill import SKILL
from bot.store import files
from bot.store import roll_sets as challenges
from bot.store.database import Db
from bot.store.records import Membership

BIG = guild_id(0)
GMS, PLAYERS = range(100, 124), range(200, 224)
SHEETS = {
    CODEX: "STR 12, DEX 15, CON 14, INT 10",
    PERCENTILE: "CON 14, MA 12, WP 15, Luck 9, PER 11, level 3",
    SKILL: "dexterity 3, dodge 4, mind 2, intelligence 2, elemental 3",
    MIXED: "poison 12",
    POOL: "Reflex 13",
}
_TRIALS = [
    (CODEX, "save", {"mechanic": "Burn", "dc": 14, "damage": "8d6"}),
    (PERCENTILE, "save", {"kind": "magic", "against": "Fireball", "damage": "6d6"}),
    (SKILL, "save", {"kind": "movement", "difficulty": 15}),
    (MIXED, "save", {"kind": "poison"}),
    (SKILL, "cast", {"spell_level": 2}),
]


def player_on(number: int) -> int:
    return 10_000 + number


def populate(path: Path, total: int, servers: int) -> None:
    """The first server's table holds a tenth of the saves, and none of them is a pool save."""
    db, generator = files.prepare(path), random.Random(1)
    world = World(Randomness(generator), {ruleset.name: ruleset for ruleset in SHEETS})
    db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; BEGIN")
    heroes = {number: [_hero(_visit(db, world, number, player_on(number)))] for number in range(1, servers)}
    heroes[0] = [_hero(_visit(db, world, 0, player)) for player in PLAYERS]
    for gm in GMS:
        gms.appoint(_visit(db, world, 0, gm), gm, is_role=False)
    session = _visit(db, world, 0, GMS[0])
    _prepare_table(session)
    models = list(challenges.search(db, BIG, challenges.Filter()))
    for serial in range(total):
        number = 0 if serial % 10 == 0 else generator.randrange(1, servers)
        model, hero = generator.choice(models), generator.choice(heroes[number])
        roll = replace(model.rolls[0], character_id=hero.id, owner_id=hero.owner_id, name=hero.name)
        copy = replace(model, code=world.randomness.code(), table_id=guild_id(number), rolls=[roll])
        copy.author_id = hero.owner_id
        challenges.add(db, copy, exposure(copy))
    db.execute("DELETE FROM posts")
    db.commit()
    db.close()


def _visit(db: Db, world: World, number: int, user_id: int) -> TableContext:
    guild, channel = guild_id(number), channel_id(guild_id(number))
    visitor = Invoker(user_id, "", 1, guild, f"Server {number}", channel, memberships={guild: Membership()})
    visitor.manages_server = True
    return enter(db, world, visitor, writing=True)


def _hero(session: TableContext) -> characters.Character:
    hero = characters.create(session, f"Hero {session.user_id}")
    for ruleset, stats in SHEETS.items():
        sheets.set_stats(session, ruleset, None, stats)
    return hero


def _prepare_table(session: TableContext) -> None:
    characters.add_npc(session, "Goblin", 6)
    for ruleset, stats in SHEETS.items():
        sheets.set_stats(session, ruleset, "Goblin", stats)
    effects.add(session, "Hero 200, Hero 201", Effect("Bless", bonus="1d4"))
    for secrecy in (Secrecy.OPEN, Secrecy.OPEN, Secrecy.OPEN, Secrecy.BLIND, Secrecy.SECRET) * 4:
        for ruleset, name, options in _TRIALS:
            saves.start(session, Request(ruleset, ruleset.trials[name](**options), "Hero 202", secrecy))
    presets.add(session, "Trap", None)
