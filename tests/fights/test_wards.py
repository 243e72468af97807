"""Which saves an immunity or a bonus counts in, and which conditions it keeps off."""

import pytest

from tests.fights.steps import roll, save


async def test_types_go_by_their_other_names_and_not_by_a_misleading_label(fight):
    await fight.ann.ok("sheet", stats="vulnerable positive")
    for options, taken in (
        ({"damage": "10 vitality"}, 20),
        ({"damage": "10 Ignis"}, 5),
        ({"damage": "10", "against": "Sacred Flame"}, 10),
        ({"damage": "10", "against": "Flame Blade"}, 5),
    ):
        assert (await roll(fight, what="DEX", target=15, **options))["damage"] == taken


async def test_a_ward_matches_a_condition_by_its_cause_or_its_result(fight):
    await fight.gm.ok("effect add", who="Mira", name="Ring", immune=True, against="paralysis, charmed")
    assert (await roll(fight, what="WIS", target=25, inflicts="Paralyzed"))["outcome"] == "Immune"
    assert (await roll(fight, what="WIS", target=25, against="Charm Person"))["outcome"] == "Immune"


async def test_a_ward_against_poison_is_not_one_against_every_death_save(fight):
    await fight.ann.ok("sheet", stats="Death 12, Reflex +3")
    await fight.gm.ok("effect add", who="Mira", name="Periapt", immune=True, against="poison")
    assert (await roll(fight, what="Death", against="Finger of Death"))["outcome"] == "Failure"
    assert (await roll(fight, what="poison"))["outcome"] == "Immune"
    assert (await roll(fight, what="basic Reflex", target=5))["total"] == 5


async def test_of_a_flat_resistance_and_a_halving_only_the_stronger_counts(fight):
    await fight.bob.ok("sheet", stats="resistant fire 4, resistant cold 4")
    await fight.gm.ok("effect add", who="Tor", name="Ward", defence="resistant", against="fire")
    for damage, taken in (("20 fire", 10), ("6 fire", 2), ("6 cold", 2)):
        assert (await roll(fight, what="DEX", target=30, who="Tor", damage=damage))["damage"] == taken


async def test_a_ward_against_a_saves_damage_counts_in_its_repeats(fight):
    await fight.ann.ok("effect add", name="Antitoxin", bonus="5", against="poison")
    await roll(fight, what="CON", target=30, damage="4 poison", inflicts="Held, save ends", on_success="no damage")
    await fight.gm.ok("time round")
    fight.dice.load(10)
    await fight.ann.press(fight.card, "Roll")
    assert (await fight.ann.last_roll())["total"] == 15


async def test_a_sheets_condition_immunities_keep_off_the_condition_and_no_more(fight):
    await fight.bob.ok("sheet", stats="condition immunities poisoned, charmed")
    row = await roll(fight, who="Tor", what="CON", target=15, damage="6 poison", inflicts="Poisoned and Prone")
    assert (row["damage"], row["hit_points"]) == (6, 24)
    listed = await fight.bob.ok("effect list")
    assert ("Prone" in listed, "Poisoned" in listed) == (True, False)


async def test_old_school_saves_know_magic_and_tell_stone_from_paralysis(fight):
    await fight.ann.ok("sheet", stats="Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16")
    await fight.gm.ok("effect add", who="Mira", name="Dwarf", bonus="4", against="magic")
    await fight.gm.ok("effect add", who="Mira", name="Elf", immune=True, against="paralysis")
    assert [(await roll(fight, what=kind))["total"] for kind in ("Wands", "Spells", "Breath")] == [6, 6, 2]
    assert (await roll(fight, what="petrification"))["outcome"] == "Failure"
    assert "Immune" in await fight.gm.ok("save", who="Mira", what="Paralysis")


async def test_players_see_that_a_condition_missed_an_npc_but_not_why(fight):
    await fight.gm.ok("npc add", name="Wight", stats="WIS 10, condition immunities Charmed")
    copy = await fight.gm.ok("save", who="Wight", what="WIS", target=15, inflicts="Charmed", rolled="2")
    assert any("Immune to Charmed" in each for each in (copy, *fight.gm.followups, *fight.gm.dms))
    assert "Not Charmed" in fight.card
    assert "mmun" not in fight.card.text + (await fight.ann.ok("history list")).text


@pytest.mark.parametrize("inflicts", ["Exhausted 2", "knocked prone", "has the Prone condition, 1 minute"])
async def test_a_condition_immunity_knows_the_stat_blocks_words(fight, inflicts):
    await fight.bob.ok("sheet", stats="condition immunities Exhaustion, Prone")
    assert not (await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts))["conditions"]


async def test_a_ward_against_fire_is_no_help_against_what_only_has_fire_in_its_name(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="fire")
    for label, passes in (("Faerie Fire", False), ("Fire Giant's boulder", False), ("Wall of Fire", True)):
        assert (await roll(fight, who="Tor", what="DEX", target=15, against=label))["success"] is passes


async def test_an_immunity_to_one_type_leaves_the_save_against_another(fight):
    await fight.gm.ok("effect add", who="Tor", name="Periapt", immune=True, against="poison")
    row = await roll(fight, who="Tor", what="CON", target=15, damage="7 piercing + 10 poison")
    assert (row["success"], row["damage"]) == (False, 7)
    row = await roll(fight, who="Tor", what="CON", target=15, damage="5 piercing", against="Poison dart")
    assert (row["success"], row["damage"]) == (False, 5)


async def test_another_games_save_meets_the_defences_of_the_tables_sheet(fight):
    await fight.gm.ok("npc add", name="Wight", stats="hp 40, resistant poison")
    copy = await fight.gm.ok("mixed save", need=21, who="Wight", damage="10 poison")
    assert "35/40" in copy
    await fight.gm.ok("sheet", who="Wight", stats="resistant fire")
    await fight.gm.ok("gm ruling", save=copy.id, action="amend", damage="20")
    assert "30/40" in await fight.gm.ok("hp list", who="Wight")


@pytest.mark.parametrize("against", ["being frightened", "saving throws against poison", "charm or being Frightened"])
async def test_an_effect_counts_against_what_the_books_words_name(fight, against):
    await fight.gm.ok("effect add", who="Tor", name="Brave", bonus="20", against=against)
    assert (await roll(fight, who="Tor", what="CON", target=15, damage="4 poison", inflicts="Frightened"))["success"]


async def test_words_that_would_be_misread_are_refused(fight):
    await fight.gm.refused("effect add", who="Tor", name="Cunning", bonus="adv", against="Int, Wis saves against magic")
    for inflicts in ("Exhaustion +1", "Paralyzed and concentration"):
        await fight.gm.refused("save", who="Tor", what="CON", target=15, inflicts=inflicts)


async def test_a_number_in_a_defences_name_is_its_amount(fight):
    await fight.gm.ok("effect add", who="Tor", name="Resist cold 5", defence="resistant")
    assert "15/30" in await fight.gm.ok("hp damage", who="Tor", amount="20 cold")
    await fight.gm.refused("effect add", who="Tor", name="Skin", defence="resistant", against="nonmagical slashing")


async def test_damage_each_round_goes_with_the_condition_that_lands(fight):
    await fight.bob.ok("sheet", stats="condition immunities Prone, Poisoned")
    await roll(fight, who="Tor", what="DEX", target=15, inflicts="Prone and Poisoned and Blinded, 3 acid + 5 poison")
    assert "27/30" in await fight.gm.ok("time round")


async def test_a_bonus_against_death_counts_against_poison_whatever_number_is_needed(game):
    await game.ann.ok("mixed sheet", stats="Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16")
    await game.gm.ok("effect add", who="Mira", name="Ring", bonus="2", against="Death")
    await game.gm.ok("mixed save", kind="poison", need=12, who="Mira", rolled="10 1")
    assert (await game.gm.last_roll())["success"]


async def test_a_card_says_which_condition_has_the_damage_of_one_that_is_kept_off(fight):
    await fight.bob.ok("sheet", stats="condition immunities Prone")
    await roll(fight, who="Tor", what="CON", target=15, inflicts="Prone and Blinded, 3 radiant")
    assert "Blinded deals 3 radiant each round" in fight.card


@pytest.mark.parametrize("inflicts", ["Frightened 2", "Frightened and prone", "Prone and Frightened 1"])
async def test_an_effect_counts_against_each_thing_that_a_condition_names(fight, inflicts):
    await fight.gm.ok("effect add", who="Tor", name="Brave", bonus="2", against="fear")
    await save(fight, "Tor", 10, inflicts=inflicts)
    assert (await fight.gm.last_roll())["total"] == 12


async def test_refusals_name_the_way_forward(fight):
    assert "numbers 3" in await fight.gm.refused("npc add", name="Goblin", count=3)
    assert "defence:evasion" in await fight.bob.refused("sheet", stats="resistant fire, evasion")
