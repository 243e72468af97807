"""The three families of the d20 ruleset. Expected values are worked from each game's own rules."""

from fractions import Fraction
from itertools import product

import pytest

ROGUE = "STR 8, DEX 16, CON 14, WIS 11, proficiency 2, proficient DEX INT, hp 24"
WIZARD = "Fort +5, Ref +7, Will +9, hp 500"
FIGHTER = "Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16"
CF, F, S, CS = "Critical Failure", "Failure", "Success", "Critical Success"


@pytest.fixture
async def game(game):
    await game.gm.ok("table settings", ruleset="d20")
    return game


async def save(game, kind, rolled, **options):
    await game.gm.ok("d20 save", kind=kind, rolled=str(rolled), **{"who": "Mira", **options})
    return await game.gm.last_roll()


async def effects(game):
    return (await game.gm.ok("effect list")).text


# Fifth edition.


async def test_a_characters_ability_saves(game):
    assert "STR −1, DEX +5, CON +2, WIS +0" in await game.ann.ok("d20 sheet", stats=ROGUE)
    for kind, face, dc, total, outcome in [
        ("DEX", 10, 15, 15, S),
        ("dexterity save", 9, 15, 14, F),
        ("Strength saving throw", 10, 9, 9, S),
        ("con", 18, 10, 20, S),  # Ten over is no better, and ten under no worse.
        ("wis", 5, 15, 5, F),
        ("DEX", 1, 6, 6, S),
        ("DEX", 20, 26, 25, F),
    ]:
        row = await save(game, kind, face, dc=dc)
        assert (row["total"], row["outcome"]) == (total, outcome), kind
    assert "Intelligence" in await game.ann.refused("d20 save", kind="INT", dc=10)
    await game.bob.ok("d20 sheet", stats="DEX 16, proficient DEX")
    assert "proficiency" in await game.bob.refused("d20 save", kind="DEX", dc=10)
    assert "d20 9 + bonus 5 = 14" in await game.gm.ok("d20 save", kind="DEX", dc=10, bonus="5", rolled="9")
    await game.gm.refused("d20 save", kind="DEX", dc=10, bonus="adv")


async def test_a_monsters_listed_save_wins_over_its_score(game):
    stats = "STR 23, DEX 10, CON 30, INT 1, DEX save +4, proficiency 9, proficient DEX, hp 178, immune fire"
    await game.gm.ok("npc add", name="Dragon", stats=stats)
    for kind, modifier in {"STR": 6, "DEX": 4, "CON": 10, "INT": -5}.items():
        assert (await save(game, kind, 10, who="Dragon", dc=15))["total"] == 10 + modifier
    assert (await save(game, "DEX", 1, who="Dragon", dc=15, damage="9 fire + 4 cold"))["damage"] == 4
    await game.gm.refused("d20 sheet", who="Dragon", stats="STR 31")


async def test_damage_rounds_down_at_each_step(game):
    await game.ann.ok("d20 sheet", stats="DEX 10, resistant fire acid, vulnerable fire cold")
    # 27 is halved to 13 by the save, to 6 by resistance, and doubled by vulnerability.
    for damage, taken in {"27 fire": 12, "27 acid": 6, "27 cold": 26, "1 thunder": 0, "3 acid + 3 cold": 2}.items():
        assert (await save(game, "DEX", 10, dc=10, damage=damage))["damage"] == taken
    await game.gm.ok("effect add", who="Mira", name="Evasion", defence="evasion", against="DEX")
    for face, options, taken in [(10, {}, 0), (9, {}, 13), (9, {"on_success": "negates"}, 27)]:
        assert (await save(game, "DEX", face, dc=10, damage="27", **options))["damage"] == taken
    await game.ann.ok("d20 sheet", stats="STR 10")
    assert (await save(game, "STR", 10, dc=10, damage="27"))["damage"] == 13


async def test_advantage_and_disadvantage_from_every_source(game):
    await game.ann.ok("d20 sheet", stats="DEX 10, CON 10")
    for bonus, rolled, total in [("adv", "4 17", 17), ("dis", "4 17", 4), ("1d4 adv", "17 4 3", 20), ("adv dis", 4, 4)]:
        assert (await save(game, "DEX", rolled, dc=10, bonus=bonus))["total"] == total
    assert "advantage and disadvantage cancel" in game.card
    await game.gm.ok("effect add", who="Mira", name="Dodge", bonus="adv", against="DEX")
    await game.gm.ok("effect add", who="Mira", name="Haste", bonus="advantage", against="Dexterity save")
    assert (await save(game, "DEX", "4 17", dc=10))["total"] == 17
    assert "d20 17 (advantage; dropped 4)" in game.card
    assert (await save(game, "CON", 4, dc=10))["faces"] == [4]
    assert (await save(game, "DEX", 4, dc=10, bonus="dis"))["faces"] == [4]  # One cancels two.
    await save(game, "CON", 1, dc=10, inflicts="Cursed, dis")
    assert (await save(game, "CON", "17 4", dc=10))["total"] == 4

    await game.bob.ok("d20 sheet", stats="DEX 10")
    for choice, total in [("advantage", 17), ("disadvantage", 4)]:
        call = await game.gm.ok("d20 call", kind="DEX", dc=10, who="Tor")
        game.dice.load(4, 17)
        await (await game.bob.press(call, "Roll with…")).submit(advantage=[choice])
        assert (await game.gm.last_roll())["total"] == total


async def test_another_ruleset_says_that_an_effects_advantage_did_not_count(game):
    await game.gm.ok("effect add", who="Mira", name="Lucky", bonus="2 adv")
    card = await game.gm.ok("codex save", who="Mira", dc=10, rolled="9")
    assert "d20 9 + Lucky 2 = 11" in card
    assert "Lucky: This ruleset has no advantage" in card


async def test_rulings_on_a_roll_with_advantage(game):
    await game.ann.ok("d20 sheet", stats="DEX 10")
    code = (await save(game, "DEX", 4, dc=10))["id"]
    game.dice.load(17)
    for action, options, total in [
        ("amend", {"bonus": "adv"}, 17),
        ("amend", {"bonus": "dis"}, 4),
        ("next-worst", {}, 2),
        ("forfeit", {}, 1),
    ]:
        await game.gm.ok("gm ruling", save=code, action=action, **options)
        assert (await game.gm.last_roll())["total"] == total


async def test_players_see_only_the_die_that_an_npc_kept(game):
    await game.gm.ok("npc add", name="Imp", stats="WIS 12")
    for rolled in ("3 17", "17 3"):
        await save(game, "WIS", rolled, who="Imp", dc=10, bonus="adv")
        assert (await game.ann.last_roll())["faces"] == [17]
        assert "d20 17\n" in game.card
        assert "advantage" not in game.card


async def test_each_saver_uses_the_better_of_two_saves(game):
    await game.ann.ok("d20 sheet", stats="STR 8, DEX 16")
    await game.bob.ok("d20 sheet", stats=f"STR 18, DEX 12, {FIGHTER}")
    await game.gm.ok("save", what="STR or DEX", target=15, who="party", rolled="10 10")
    assert [row["total"] for row in await game.gm.export()] == [13, 14]
    assert "Death save\n" in await game.bob.ok("d20 save", kind="Death or Poison")
    assert "Strength or Dexterity" in await game.bob.refused("d20 save", kind="STR/DEX", dc=10)
    await game.bob.refused("d20 save", kind="Dying or DEX", dc=10)

    # With advantage, +1 meets 15 in 57.75% of throws, and +2 without it in 40%. A crowd chooses as one would.
    await game.gm.ok("npc add", name="Orc", count=40, stats=f"STR 14, DEX 12, {FIGHTER}")
    await game.gm.ok("effect add", who="Orc", name="Dodge", bonus="adv", against="DEX")
    await game.gm.ok("d20 save", kind="STR or DEX", dc=15, who="Orc")
    assert {row["total"] - max(row["faces"]) for row in (await game.gm.export())[-40:]} == {1}
    await game.gm.ok("d20 save", kind="Spells or Wands", who="Orc", bonus="3d100")
    assert {row["target"] for row in (await game.gm.export())[-40:]} == {13}


# Death saves.


async def test_death_saves_count_to_three(game):
    await game.ann.ok("d20 sheet", stats="hp 24")
    for faces, tally in [
        ((10, 9, 19, 2, 10), "3 successes, 2 failures. Stable."),
        ((9, 10, 9, 9), "1 success, 3 failures. Dead."),
        ((1, 15, 2), "1 success, 3 failures. Dead."),
        ((2, 2, 1), "0 successes, 3 failures. Dead."),
    ]:
        await game.gm.ok("hp set", who="Mira", amount="0")
        outcomes = [(await save(game, "Dying", face))["success"] for face in faces]
        assert outcomes == [face >= 10 for face in faces]
        assert tally in game.card
        assert tally.split()[-1].rstrip(".") in await effects(game)
        await game.gm.ok("hp heal", who="Mira", amount="1")
        assert "None." in await effects(game)


async def test_a_20_or_healing_clears_the_count(game):
    await game.ann.ok("d20 sheet", stats="hp 24")
    await game.gm.ok("hp set", who="Mira", amount="0")
    await save(game, "Dying", 1, bonus="20")
    assert "0 successes, 2 failures." in game.card
    twenty = await save(game, "Dying", 20, bonus="-20")
    assert "1/24" in await game.ann.ok("hp list")
    assert "None." in await effects(game)

    await game.gm.ok("gm ruling", save=twenty["id"], action="void")
    assert "0/24" in await game.ann.ok("hp list")
    await save(game, "Dying", 9, bonus="1")
    assert "1 success, 2 failures." in game.card
    await game.ann.ok("hp heal", amount="3")
    await save(game, "Dying", 9)
    assert "0 successes, 1 failure." in game.card


async def test_a_ruling_puts_the_count_right(game):
    await save(game, "Dying", 5)
    await save(game, "Dying", 5)
    fatal = await save(game, "Dying", 5)
    await game.gm.ok("gm ruling", save=fatal["id"], action="succeed")
    assert "1 success, 2 failures." in game.card
    assert "Dead" not in await effects(game)
    await save(game, "Dying", 5)
    await save(game, "Dying", 20)
    assert "Dead already" in game.card
    await game.gm.ok("effect remove", name="Dead")
    assert "None." in await effects(game)


async def test_a_ruling_on_an_earlier_death_save_decides_who_is_dead(game):
    first = await save(game, "Dying", 9)
    await save(game, "Dying", 2)
    await save(game, "Dying", 2)
    await game.gm.ok("gm ruling", save=first["id"], action="amend", bonus="2")
    assert (await game.ann.ok("effect list")).text.endswith("**Mira**\n• Dying · 1 success, 2 failures.")
    await game.gm.ok("gm ruling", save=first["id"], action="forfeit")
    assert (await game.ann.ok("effect list")).text.endswith("**Mira**\n• Dead · 0 successes, 3 failures.")


async def test_a_count_belongs_to_one_stay_at_no_hit_points(game):
    await game.ann.ok("d20 sheet", stats="DEX 10, hp 24")
    fall = await save(game, "DEX", 2, dc=15, damage="30")
    await save(game, "Dying", 5)
    await game.gm.ok("gm ruling", save=fall["id"], action="succeed")
    assert "None." in await effects(game)
    await save(game, "Dying", 5)
    await game.gm.ok("hp damage", who="Mira", amount="20")
    await save(game, "Dying", 5)
    assert "0 successes, 1 failure." in game.card


async def test_hidden_death_saves_stay_out_of_a_public_count(game):
    await game.gm.ok("npc add", name="Squire")
    for who in ("Mira", "Squire"):
        await save(game, "Dying", 5, who=who)
        await save(game, "Dying", 1, who=who, secrecy="secret")
        assert (await game.gm.last_roll())["notes"][-1] == "0 successes, 3 failures. Dead."
        await save(game, "Dying", 15, who=who)
        assert "1 success, 1 failure." in game.card
        assert "Dead" not in game.card


async def test_an_npcs_death_saves_are_counted_too(game):
    await game.gm.ok("npc add", name="Squire", stats="hp 9")
    for _ in range(2):
        await game.gm.ok("hp set", who="Squire", amount="0")
        await save(game, "Dying", 5, who="Squire")
        await save(game, "Dying", 5, who="Squire")
        assert "0 successes, 2 failures." in game.card
        await game.gm.ok("hp heal", who="Squire", amount="1")


async def test_what_a_death_save_refuses(game):
    for options in ({"dc": 12}, {"damage": "5"}, {"inflicts": "Prone"}, {"on_success": "half"}):
        await game.ann.refused("d20 save", kind="Dying", **options)
    for kind in ("Death", "death save", "death saving throw"):
        assert "Fifth edition's" in (await game.ann.ok("d20 save", kind=kind)).buttons
    assert "no count is kept" in await game.gm.ok("d20 save", kind="Dying", rolled="5")


# Pathfinder 2e.


async def test_the_four_degrees_at_their_boundaries(game):
    await game.ann.ok("d20 sheet", stats=WIZARD)
    for face, dc, outcome, taken in [  # Reflex is +7.
        (13, 10, CS, 0),
        (12, 10, S, 5),
        (13, 20, S, 5),
        (12, 20, F, 11),
        (4, 20, F, 11),
        (3, 20, CF, 22),
        (20, 17, CS, 0),
        (20, 27, CS, 0),
        (20, 28, S, 5),
        (20, 36, S, 5),
        (20, 37, F, 11),
        (1, -2, S, 5),
        (1, -1, F, 11),
        (1, 8, F, 11),
        (1, 9, CF, 22),
        (1, 30, CF, 22),
    ]:
        row = await save(game, "Reflex", face, dc=dc, damage="11")
        assert (row["outcome"], row["damage"]) == (outcome, taken), (face, dc)
    assert (await save(game, "fort", 10, dc=15, damage="1"))["damage"] == 1
    assert (await save(game, "Will", "20 1", dc=10, bonus="dis"))["outcome"] == F  # The kept die is the natural one.
    await game.gm.ok("effect add", who="Mira", name="Evasion", defence="evasion")
    taken = [(await save(game, "Reflex", face, dc=20, damage="11"))["damage"] for face in (20, 13, 12, 3)]
    assert taken == [0, 0, 11, 11]


async def test_a_monsters_flat_defences(game):
    stats = "Fortitude +11, Reflex +6, Will +5, hp 500, resistant fire 5 cold 8, weakness cold 10 acid 3"
    await game.gm.ok("npc add", name="Troll", stats=stats)
    for face, damage, taken in [
        (9, "11 fire", 6),
        (10, "11 fire", 0),
        (1, "11 fire", 17),
        (9, "2 cold", 4),  # Weakness comes first: 2 + 10 − 8.
        (10, "11 acid", 8),
        (20, "11 acid", 0),
        (9, "0 acid", 0),
        (9, "4 fire + 4 fire + 1 acid", 7),
    ]:
        assert (await save(game, "Reflex", face, who="Troll", dc=16, damage=damage))["damage"] == taken, damage


# Old school.


async def test_the_five_old_school_saves(game):
    await game.ann.ok("d20 sheet", stats=FIGHTER)
    await game.gm.ok("npc add", name="Ogre", stats="poison 10, wands 11, petrification 12, breath 13, spells 14")
    names = {"Death": 12, "save vs. poison": 12, "wand": 13, "Paralysis": 14, "petrification": 14, "Breath": 15}
    for kind, needed in (names | {"Spells": 16, "rods": 16, "staves": 16}).items():
        await game.gm.ok("d20 save", kind=kind, who="Mira, Ogre", rolled=f"{needed} {needed - 3}", damage="9")
        rows = (await game.gm.export())[-2:]
        assert [(row["target"], row["damage"]) for row in rows] == [(needed, 4), (needed - 2, 9)]
    assert (await save(game, "Death", 1, bonus="11"))["outcome"] == S
    assert (await save(game, "Spells", 20, bonus="-5"))["outcome"] == F
    assert "dc" in await game.ann.refused("d20 save", kind="Breath", dc=12)
    assert "Did you mean Breath" in await game.ann.refused("d20 save", kind="breth")
    await game.gm.refused("d20 save", kind="Breath", bonus="2")


async def test_a_round_is_6_seconds_unless_the_table_says(game):
    for rounds in (10, 6):
        await game.gm.ok("effect add", who="Mira", name="Bless", bonus="1d4", duration="1 minute")
        await game.gm.ok("time pass", duration=f"{rounds - 1} rounds")
        assert "Bless" in await effects(game)
        assert "Bless" in await game.gm.ok("time round")
        await game.gm.ok("table rules", ruleset="d20", values="round seconds: 10")


# Odds.


def degree(face, total, dc):
    step = 3 if total >= dc + 10 else 2 if total >= dc else 0 if total <= dc - 10 else 1
    return min(3, step + 1) if face == 20 else max(0, step - 1) if face == 1 else step


def tenths(value):
    return f"{int(value * 10 + Fraction(1, 2)) / 10:.1f}"


async def test_odds_equal_a_count_by_the_book(game):
    await game.ann.ok("d20 sheet", stats=f"{WIZARD}, DEX 16, resistant fire 3, vulnerable fire 1")
    await game.gm.ok("effect add", who="Mira", name="Bless", bonus="1d4")
    for bonus, keep, evades in [("adv", max, False), ("dis", min, False), ("adv", max, True)]:
        if evades:
            await game.gm.ok("effect add", who="Mira", name="Evasion", defence="evasion")
        cases = list(product(range(1, 21), range(1, 21), range(1, 5)))
        degrees = [degree(keep(one, two), keep(one, two) + 7 + bless, 18) for one, two, bless in cases]
        chances = [Fraction(degrees.count(step), len(cases)) for step in range(4)]
        expected = 0
        for (step, chance), rolled in product(enumerate(chances), range(1, 9)):
            saved = ((rolled, rolled, 0, 0) if evades else (2 * rolled, rolled, max(1, rolled // 2), 0))[step]
            expected += chance * (max(0, saved + 1 - 3) if saved else 0) / 8
        card = await game.ann.ok("d20 odds", kind="Reflex", dc=18, bonus=bonus, damage="1d8 fire")
        for name, chance in zip((CF, F, S, CS), chances, strict=True):
            assert f"\n{name}: **{tenths(100 * chance)}%**" in card
        assert f"Expected damage: **{tenths(expected)}**" in card
    await game.bob.ok("d20 sheet", stats=FIGHTER)
    assert "51.0% to succeed" in await game.bob.ok("odds", what="Breath", bonus="adv")  # 1 − 0.7².
    assert "55.0% to succeed" in await game.bob.ok("odds", what="Dying")
    assert "5.0% to succeed" in await game.bob.ok("odds", what="Dying", bonus="-30")


async def test_a_sheet_says_when_its_scores_have_outgrown_a_listed_save(game):
    assert "give more" not in await game.ann.ok("d20 sheet", stats="DEX 16, DEX save +5")
    assert "give more for DEX" in await game.ann.ok("d20 sheet", stats="DEX 20, proficiency 3, proficient DEX")
    assert "DEX +8" in await game.ann.ok("d20 sheet", stats="DEX save: none")
