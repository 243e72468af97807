import random
from collections import Counter
from fractions import Fraction

import pytest

from bot.dice import parse, roll
from bot.game.rolls.dice_source import as_throw
from bot.rules import odds
from bot.rules.check import Purpose, Term
from bot.rules.resolution import judge, throw_dice, value_of
from bot.rules.roll_type import assemble, damage_share
from bot.rules.roller import Roller
from bot.rulesets.codex import CODEX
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
}


def saver(ruleset, bonus):
    stats = ruleset.sheet.defaults | STATS | {"hero points": 1, "armoured": False}
    bonuses = (Term.read("bonus", bonus),) if bonus else ()
    return Roller("Mira", ruleset.name, ruleset.house.defaults, 1, stats, bonuses=bonuses)


def check_against_brute_force(ruleset, trial):
    who, target = saver(ruleset, trial.bonus), trial.target(None)
    setup = assemble(trial, who, target)

    def play(die):
        def source(term, role):
            return as_throw(term, role, roll(term.amount, die))

        thrown = throw_dice(setup, source)
        attack = target and value_of(target, Purpose.TARGET, source)
        damage = value_of(Term.read("", trial.damage), Purpose.DAMAGE, source)
        return judge(trial, who, setup, thrown, attack, damage)[0]

    by_grade, damage = Counter(), 0
    for result, chance in every_way(play):
        by_grade[result.grade] += chance
        damage += chance * result.damage
    assert odds.chances(setup) == by_grade
    taken = {grade: odds.expected_damage(parse(trial.damage), damage_share(trial, grade, who)) for grade in by_grade}
    assert sum(by_grade[grade] * taken[grade] for grade in by_grade) == damage


@pytest.mark.parametrize("ruleset", CHOICES, ids=lambda ruleset: ruleset.name)
@pytest.mark.parametrize("seed", range(6))
def test_odds_equal_a_count_over_all_faces(ruleset, seed):
    generator = random.Random(seed)
    choices = CHOICES[ruleset] | {"bonus": [None, "-2", "d3", "1-d2"], "damage": ["7", "d3-2", "d2*5/2"]}
    options = {name: generator.choice(values) for name, values in choices.items()}
    check_against_brute_force(ruleset, ruleset.trials["save"](**options))


def test_odds_at_the_edge_of_an_area():
    check_against_brute_force(SKILL, SKILL.trials["save"](kind="movement", difficulty=14, edge=True, damage="9"))


def test_odds_on_the_d100_chart():
    check_against_brute_force(MIXED, MIXED.trials["save"](chance=30, damage="9"))


def test_a_shared_attack_makes_failures_depend_on_each_other():
    trial = POOL.trials["save"](attack="d20")
    setup = assemble(trial, saver(POOL, None), trial.target(None))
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
