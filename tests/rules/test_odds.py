import random
from collections import Counter
from fractions import Fraction

import pytest

from bot.dice import roll
from bot.game.rolls.odds import ExpectedDamage
from bot.rules import odds
from bot.rules.check import Purpose, Term
from bot.rules.effects import Effect
from bot.rules.resolution import Prepared, as_throw, judge, throw_dice, value_of
from bot.rules.roll_type import assemble
from bot.rules.roller import Extra, Roller
from bot.rulesets.codex import CODEX
from bot.rulesets.d20 import D20
from bot.rulesets.mixed import MIXED
from bot.rulesets.percentile import PERCENTILE
from bot.rulesets.pool import POOL
from bot.rulesets.skill import SKILL
from tests.brute_force import every_way

STATS = {"CON": 20, "MA": 12, "PER": 19, "level": 2, "dexterity": 3, "dodge": 2, "Strength": 7, "Reflex": 4}
CHOICES = {
    PERCENTILE: {"kind": ["normal", "disbelieve"], "chance": [None, 8, 97], "on_success": ["half", "negates"]},
    SKILL: {"kind": ["movement"], "difficulty": [9, 14, 22], "element": ["fire"], "hero_point": [None, True]},
    CODEX: {"mechanic": ["Freeze", "Wet"], "dc": [2, 12, 25]},
    MIXED: {"need": [3, 11, 15], "chart": ["written", "sealed"]},
    POOL: {"rating": ["Reflex"], "attack": ["14", "d6+9", "2d3*3"]},
    D20: {"kind": ["STR", "Reflex"], "dc": [4, 14, 27]},
}
DEFENCES = [{}, {"resistant": "fire"}, {"resistant": "fire 2", "vulnerable": "cold 3"}, {"immune": "cold"}]
EFFECTS = [(), (Effect("Nimble", defence="evasion"),), (Effect("Edge", bonus="adv"),), (Effect("Hex", bonus="dis -1"),)]


def prepare(ruleset, defences=None, effects=(), **options):
    kind = ruleset.roll_type("save", options)
    stats = ruleset.sheet.defaults | STATS | {"hero points": 1, "armoured": False} | (defences or {})
    bonuses = (Extra("bonus", kind.bonus),) if kind.bonus else ()
    roller = Roller("Mira", ruleset.name, ruleset.house.defaults, 1, stats, effects=effects, bonuses=bonuses)
    return Prepared(kind, roller, assemble(kind, roller, kind.target(None)), ruleset.damage)


def check_against_brute_force(prepared):
    setup, parts = prepared.setup, prepared.roll_type.damage_parts()

    def play(die):
        def source(term, purpose):
            return as_throw(term, purpose, roll(term.amount, die))

        thrown = throw_dice(setup, source)
        attack = setup.target and value_of(setup.target, Purpose.TARGET, source)
        damage = tuple(value_of(Term.of(part.type, part.dice), Purpose.DAMAGE, source) for part in parts)
        return judge(prepared, thrown, attack, damage, odds_budget=0)[0]

    by_grade, damage = Counter(), 0
    for result, chance in every_way(play):
        by_grade[result.grade] += chance
        damage += chance * result.damage
    assert odds.chances(setup) == by_grade
    assert ExpectedDamage(parts, prepared.damage_rules).of(prepared, by_grade) == damage


@pytest.mark.parametrize("ruleset", CHOICES, ids=lambda ruleset: ruleset.name)
@pytest.mark.parametrize("seed", range(4))
def test_odds_equal_a_count_over_all_faces(ruleset, seed):
    generator = random.Random(f"{ruleset.name} {seed}")
    damage = ["7 fire", "d3-2", "d2*5/2 fire + 1 cold"]
    choices = CHOICES[ruleset] | {"bonus": [None, "-2", "d3", "1-d2"], "damage": damage}
    options = {name: generator.choice(values) for name, values in choices.items()}
    check_against_brute_force(prepare(ruleset, generator.choice(DEFENCES), EFFECTS[seed], **options))


def test_odds_at_the_edge_of_an_area():
    check_against_brute_force(prepare(SKILL, kind="movement", difficulty=14, edge=True, damage="9"))


def test_odds_on_the_d100_chart():
    check_against_brute_force(prepare(MIXED, chance=30, damage="9"))


def test_a_shared_attack_makes_failures_depend_on_each_other():
    setup = prepare(POOL, attack="d20").setup
    both_meet_it = Fraction(sum((21 - attack) ** 2 for attack in range(1, 21)), 20**3)
    assert odds.chance_that_any_fails([setup, setup]) == 1 - both_meet_it


@pytest.mark.parametrize(
    ("chance", "text"),
    [
        (0, "0.0%"),
        (1, "100.0%"),
        (Fraction(1, 16), "6.3%"),
        (Fraction(1, 10**400), "<0.1%"),
        (1 - Fraction(1, 10**40), ">99.9%"),
    ],
)
def test_percentages_never_round_to_certainty(chance, text):
    assert odds.percent(chance) == odds.percent(odds.stored_chance(Fraction(chance))) == text
