"""One change that has to reach something else: a waiting call, a count of death saves, or a list."""

import pytest

from tests.fights.steps import answer_next_round, effects, rule, save, totals


async def test_counting_a_hidden_effect_excuses_the_repeat_of_the_condition_that_it_averts(fight):
    await fight.gm.ok("effect add", who="Tor", name="Luck", bonus="5", hidden=True)
    await save(fight, "Tor", 10, inflicts="Poisoned, 2 poison, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card
    await fight.gm.press(fight.gm.dms[-1], "Reveal and amend")
    assert "Roll" not in repeat.buttons
    assert (await totals(fight.gm))["Tor"] == 30


async def test_voiding_a_late_answer_lets_the_repeat_that_it_overtook_end_the_condition(fight):
    await save(fight, "Tor", 1, inflicts="Held, save ends")
    await fight.gm.ok("call", what="WIS", target=19, who="Tor", inflicts="Held, save ends")
    second = fight.card
    await fight.gm.ok("time round")
    repeat = fight.card
    fight.dice.load(2, 15)
    await fight.bob.press(second, "Roll")
    await fight.bob.press(repeat, "Roll")
    assert await effects(fight.bob) == ["Held · save ends"]
    await rule(fight, second.id, "void")
    assert await effects(fight.bob) == []


async def test_a_player_lists_one_count_of_death_saves_and_the_gm_is_told_which_is_the_tables(fight):
    await fight.bob.ok("hp damage", amount="30")
    await save(fight, "Tor", 12, what="Dying", target=10, secrecy="private")
    await save(fight, "Tor", 3, what="Dying", target=10)
    assert await effects(fight.bob) == ["Dying · 1 success, 1 failure."]
    assert await effects(fight.ann) == ["Dying · 0 successes, 1 failure."]
    assert await effects(fight.gm) == [
        "Dying · 1 success, 1 failure. · hidden",
        "Dying · 0 successes, 1 failure. · only as the table knows it",
    ]


async def test_a_player_who_would_shorten_the_gms_effect_is_told_that_it_keeps_its_duration(fight):
    await fight.gm.ok("effect add", who="Tor", name="Bane", bonus="-1", duration="5 rounds")
    assert "keeps its own duration" in await fight.bob.ok("effect add", name="Bane", bonus="-1", duration="1 round")
    assert "keeps its own" not in await fight.bob.ok("effect add", name="Bane", bonus="-1", duration="9 rounds")
    assert await effects(fight.bob) == ["Bane · −1 · 9 rounds left"]


async def test_damage_that_was_given_an_element_can_be_amended_to_another_type(game):
    await game.ann.ok("skill sheet", stats="hp 40, armoured no")
    card = await game.gm.ok("skill save", who="Mira", difficulty=20, damage="10", element="fire", rolled="1 1")
    assert (await totals(game.gm))["Mira"] == 20
    await rule(game, card.id, "amend", damage="10 acid")
    assert (await totals(game.gm))["Mira"] == 30
    assert "Unarmoured" not in card


async def test_a_ruling_on_one_private_roll_changes_no_other_players_card(game):
    for player in (game.ann, game.bob):
        await player.ok("percentile sheet", stats="MA 12, level 3")
    first = await game.gm.ok("percentile save", who="party", kind="magic", secrecy="private")
    await rule(game, first.id, "amend", target=40)
    await game.gm.ok("preset add", name="Hex")
    again = await game.gm.ok("preset use", name="Hex")
    bobs = game.bob.dms[-1]
    before = bobs.text
    await rule(game, f"{again.id}-1", "amend", target=70)
    assert "40 stands in" in before
    assert bobs.text == before


async def raging_and_recovered(game, difficulty=14):
    """Tor fails a calm scene by 2 or 3, and then rolls 16, less 2 for rage. Gives the two cards."""
    await game.bob.ok("skill sheet", stats="mind 0")
    horror = await game.gm.ok("skill horror", scene="Pit", difficulty=difficulty, who="Tor", rolled="6 6")
    await game.gm.ok("skill fear", action="recover", who="Tor", rolled="8 8")
    return horror, game.card


async def listed(game):
    return sorted(line.partition(" · ")[0] for line in await effects(game.gm))


async def test_overturning_a_recovery_after_its_scene_has_turned_threatening_brings_no_rage_back(game):
    _, recovery = await raging_and_recovered(game)
    await game.gm.ok("skill fear", action="escalate")
    assert await listed(game) == ["Last failure", "Shaken"]
    await rule(game, recovery.id, "forfeit")
    assert await listed(game) == ["Aversion", "Last failure"]


async def test_a_recovery_counts_only_while_the_save_that_it_follows_stands(game):
    horror, recovery = await raging_and_recovered(game)
    await rule(game, horror.id, "void")
    assert "doesn't count" in recovery
    await rule(game, horror.id, "restore")
    assert "No longer raging" in recovery
    assert await listed(game) == ["Last failure", "Shaken"]
    await rule(game, horror.id, "succeed")
    await rule(game, recovery.id, "forfeit")
    assert await listed(game) == ["Hardened"]


async def test_a_recovery_that_the_gm_rolled_takes_an_amended_difficulty(game):
    horror, recovery = await raging_and_recovered(game, difficulty=15)
    assert "Still raging" in recovery
    await rule(game, horror.id, "amend", target=14)
    assert "= 14 vs 14" in recovery
    assert await listed(game) == ["Last failure", "Shaken"]


async def test_a_late_landing_gives_way_to_a_later_one_that_has_run_out(fight):
    first = await save(fight, "Tor", 12, inflicts="Poisoned, 10 rounds, 2 poison")
    await save(fight, "Tor", 2, inflicts="Poisoned, 1 round")
    for _ in range(3):
        await fight.gm.ok("time round")
    await rule(fight, first.id, "amend", target=13)
    assert ((await totals(fight.gm))["Tor"], await effects(fight.gm)) == (28, [])


async def test_a_player_is_told_of_an_effect_that_they_named_and_may_not_remove(fight):
    await fight.ann.ok("effect add", who="Mira", name="Bless", bonus="1d4")
    await fight.gm.ok("effect add", who="Tor", name="Bless", bonus="1d4")
    await fight.ann.ok("effect remove", who="Mira, Tor", name="Bless")
    assert "Only a GM can remove Tor's" in fight.ann.followups[0]


async def test_a_repeat_ends_nothing_once_the_only_save_that_allowed_it_is_void(fight):
    first = await save(fight, "Tor", 1, inflicts="Burning, save ends")
    await save(fight, "Tor", 1, inflicts="Burning, 9 rounds, 2 fire")
    await answer_next_round(fight, 20)
    await fight.gm.ok("time round")
    await rule(fight, first.id, "void")
    assert await effects(fight.gm) == ["Burning · 2 fire each round · 7 rounds left"]
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * 2
    await rule(fight, first.id, "restore")
    assert ((await totals(fight.gm))["Tor"], await effects(fight.gm)) == (28, [])


async def test_the_gm_is_warned_of_an_open_death_save_after_hidden_healing_and_can_set_it_aside(fight):
    await fight.bob.ok("hp set", amount="0")
    await fight.gm.ok("hp heal", who="Tor", amount="5", hidden=True)
    card = await save(fight, "Tor", 3, what="Dying", target=10)
    assert "no need to roll" in fight.gm.dms[-1]
    await fight.gm.press(fight.gm.dms[-1], "Reveal and amend")
    assert "doesn't count" in card
    assert "Reveal and amend" not in fight.gm.dms[-1].buttons
    assert ((await totals(fight.ann))["Tor"], await effects(fight.gm)) == (5, [])


async def test_a_condition_with_degrees_is_one_effect_and_goes_by_its_bare_name(fight):
    for degree in (1, 2):
        await save(fight, "Tor", 1, inflicts=f"Wounded {degree}")
    assert await effects(fight.gm) == ["Wounded 2"]
    await fight.gm.ok("effect remove", name="wounded")
    assert await effects(fight.gm) == []


async def test_voiding_and_restoring_a_third_success_keeps_the_count_that_began_after_it(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    cards = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=face) for face in ("12", "12", "12", "1")]
    await rule(fight, cards[2].id, "void")
    assert await effects(fight.gm) == ["Dying · 2 successes, 2 failures."]
    await rule(fight, cards[2].id, "restore")
    assert await effects(fight.gm) == ["Dying · 0 successes, 2 failures."]


async def test_amending_the_type_and_the_flat_damage_at_once_keeps_the_dice(fight):
    card = await save(fight, "Tor", 2, 3, 3, damage="2d6+2 fire")
    await rule(fight, card.id, "amend", damage="2d6 cold")
    assert (await totals(fight.gm))["Tor"] == 30 - 6


@pytest.mark.parametrize("rulings", [[{"action": "void"}, {"action": "restore"}], [{"action": "amend", "target": 1}]])
async def test_a_condition_that_was_ruled_away_and_back_still_knows_of_its_repeats(fight, rulings):
    first = await save(fight, "Tor", 2, inflicts="Poisoned, 3 poison, save ends")
    await answer_next_round(fight, 14)
    await fight.gm.ok("time round")
    for options in (*rulings, {"action": "amend", "target": 15}):
        await rule(fight, first.id, **options)
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * 3


async def test_news_of_a_ruling_uses_a_characters_new_name(fight):
    card = await save(fight, "Tor", 2)
    await fight.bob.ok("character rename", new_name="Bron")
    await rule(fight, card.id, "succeed")
    assert "Bron now Success" in fight.public()[-1]


async def test_an_encounter_ends_for_a_character_who_is_put_aside(fight):
    await fight.gm.ok("effect add", who="Tor", name="Bless", bonus="2", duration="encounter")
    await fight.bob.ok("character delete", name="Tor")
    await fight.gm.ok("time end-encounter")
    await fight.bob.ok("character restore", name="Tor")
    assert await effects(fight.gm) == []


async def test_amending_a_target_keeps_the_save_that_was_chosen(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.bob.ok("sheet", stats="Wands 11, Spells 14")
    await game.gm.ok("effect add", who="Tor", name="Cloak", bonus="1", against="Spells")
    card = await game.gm.ok("save", what="Wands or Spells", who="Tor", rolled="10")
    assert "10 vs Wands 11" in await rule(game, card.id, "amend", target=11)
