from bot.game.transfer.reading import read_file
from bot.rulesets.codex import CODEX
from bot.rulesets.d20 import D20
from bot.rulesets.mixed import MIXED
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.pool import POOL
from bot.rulesets.skill import SKILL

RULESETS = [PERCENTILE, SKILL, CODEX, MIXED, POOL, D20]
ABILITIES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")


def scores(*numbers):
    return dict(zip(ABILITIES, numbers, strict=True))


def read(data, **options):
    return read_file(data.encode() if isinstance(data, str) else data, RULESETS, **options)


def stats(reading, ruleset=D20):
    return {character.name: character.sheets[ruleset].stats for character in reading.characters}
