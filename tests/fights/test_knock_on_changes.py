"""One change that has to reach something else: a waiting call, a count of death saves, or a list."""

from tests.fights.steps import effects, rule, save, totals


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


async def test_a_maximum_that_puts_someone_back_on_their_feet_clears_their_death_saves(fight):
    await fight.bob.ok("hp damage", amount="30")
    await save(fight, "Tor", 3, what="Dying", target=10)
    await fight.bob.ok("sheet", stats="hp 40")
    assert ((await totals(fight.bob))["Tor"], await effects(fight.bob)) == (10, [])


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
