"""A repeat save that meets a ruling or a secret."""

import pytest

from tests.fights.steps import answer_next_round, effects, pass_time, roll, rule, save, totals


async def test_a_ruling_on_a_repeat_puts_later_ticks_right(fight):
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Poisoned, 4 poison, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card.id
    fight.dice.load(2)
    await fight.gm.ok("time round")
    assert "22/30" in await fight.gm.ok("hp list", who="Tor")
    await fight.gm.ok("gm ruling", save=repeat, action="succeed")
    assert "26/30" in await fight.gm.ok("hp list", who="Tor")
    assert "Nothing is waiting" in await fight.bob.ok("pending")
    await fight.gm.ok("gm ruling", save=repeat, action="void")
    assert "22/30" in await fight.gm.ok("hp list", who="Tor")


async def test_a_ruling_on_a_second_dose_leaves_the_damage_of_the_first(fight):
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Poisoned, 3 poison, -1")
    second = await roll(fight, what="CON", target=20, who="Tor", inflicts="Poisoned, 3 poison")
    assert "It keeps its bonus from before." in fight.card
    await fight.gm.ok("time round")
    await fight.gm.ok("gm ruling", save=second["id"], action="succeed")
    assert "27/30" in await fight.gm.ok("hp list", who="Tor")


async def test_a_waiting_repeat_follows_an_amendment_and_a_removal(fight):
    first = await roll(fight, what="CON", target=15, who="Tor", inflicts="Held, save ends")
    await fight.gm.ok("time round")
    await fight.gm.ok("gm ruling", save=first["id"], action="amend", target=10)
    fight.dice.load(11)
    await fight.bob.press(fight.card, "Roll")
    assert (await fight.gm.last_roll())["success"]
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Held, save ends")
    await fight.gm.ok("time round")
    await fight.gm.ok("effect remove", name="Held")
    assert "Nothing is waiting" in await fight.bob.ok("pending")


async def test_a_secret_repeat_shows_its_owner_only_that_the_condition_ended(game):
    options = {"chance": 60, "who": "Mira", "against": "Sleep", "inflicts": "Asleep, save ends", "rolled": "99"}
    await game.gm.ok("percentile save", secrecy="private", **options)
    game.dice.load(1)
    await game.gm.ok("time round")
    assert "Grievous" in await game.gm.ok("effect list")
    assert "None." in await game.ann.ok("effect list")


async def test_a_gms_list_marks_what_has_ended_in_secret(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Crypt", difficulty=14, threatening=True, who="Mira", rolled="5 5")
    await game.gm.ok("skill fear", action="recover", who="Mira", secrecy="secret", rolled="8 8")
    assert "as the table knows" in await game.gm.ok("effect list")
    assert "as the table knows" not in await game.ann.ok("effect list")


async def test_a_waiting_repeat_does_not_take_up_a_later_saves_hidden_target(fight):
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Held, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card
    await fight.gm.ok("call", what="CON", target=277, who="Tor", inflicts="Held, save ends", secrecy="hidden-dc")
    await fight.bob.press(fight.card, "Roll")
    await fight.bob.press(repeat, "Roll")
    assert "DC 15" in repeat
    assert "277" not in repeat


async def test_a_type_of_damage_is_no_name_for_a_spell_that_a_repeat_could_earn_a_bonus_against(game):
    await game.gm.ok("percentile save", who="Mira", chance=50, damage="4 fire", inflicts="Sick, save ends", rolled="90")
    await game.gm.ok("time round")
    game.dice.load(1)
    await game.ann.press(game.card, "Roll")
    assert "None." in await game.ann.ok("effect list")


async def test_a_save_with_damage_is_no_answer_to_a_repeat(fight):
    await roll(fight, who="Tor", what="CON", target=13, inflicts="Stunned, save ends")
    await fight.gm.ok("time round")
    assert (await roll(fight, who="Tor", what="CON", target=20, damage="9 acid"))["damage"] == 9


async def test_a_waiting_save_doesnt_end_a_condition_that_has_landed_again_with_its_own(fight):
    await save(fight, "Tor", 1, inflicts="Held, save ends")
    await fight.gm.ok("time round")
    call = fight.card
    await save(fight, "Tor", 1, what="WIS", target=20, inflicts="Held, save ends")
    fight.dice.load(15)
    await fight.bob.press(call, "Roll")
    assert len(await effects(fight.bob)) == 1
    await fight.gm.ok("time round")
    assert "DC 20" in fight.card


async def test_a_waiting_rounds_call_shows_an_amended_target(fight):
    first = await save(fight, "party", 1, 1, inflicts="Held, save ends")
    await fight.gm.ok("time round")
    call = fight.card
    await rule(fight, first.id, "amend", target=18)
    assert ("DC 18" in call, "DC 12" in call) == (True, False)


async def test_a_restore_asks_for_no_save_against_a_condition_that_has_ended(fight):
    first = await save(fight, "Tor", 1, inflicts="Poisoned, save ends", target=13)
    await fight.gm.ok("time round")
    fight.dice.load(12)
    await fight.bob.press(fight.card, "Roll")
    await fight.gm.ok("time round")
    await rule(fight, first.id, "amend", target=12)
    await rule(fight, first.id, "void")
    await rule(fight, first.id, "restore")
    assert not [seen for seen in fight.public() if "now to roll" in seen]


async def test_a_waiting_repeat_shows_an_amended_bonus(fight):
    first = await save(fight, "Tor", 1, inflicts="Slowed, save ends", bonus="-5")
    await fight.gm.ok("time round")
    call = fight.card
    await rule(fight, first.id, "amend", bonus="2")
    assert "Bonus +2" in call


@pytest.mark.parametrize(
    ("face", "action", "burns"), [(2, "succeed", False), (2, "void", False), (19, "forfeit", True)]
)
async def test_a_repeat_ends_its_condition_only_if_no_second_landing_stands(fight, face, action, burns):
    await save(fight, "Tor", 2, inflicts="Burning, 2 fire, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card
    second = await save(fight, "Tor", face, what="DEX", inflicts="Burning, 2 fire, save ends")
    fight.dice.load(19)
    await fight.bob.press(repeat, "Roll")
    await fight.gm.ok("time round")
    await rule(fight, second.id, action)
    assert len(await effects(fight.gm)) == burns
    assert (await totals(fight.gm))["Tor"] == 30 - 2 - 2 * burns


async def test_the_gm_hears_when_a_ruling_overturns_a_repeat_that_had_no_card(fight):
    first = await save(fight, "Tor", 2, inflicts="Held, save ends")
    fight.dice.load(2, 19)
    await pass_time(fight, "time round", count=2)
    assert "changes the outcome of a repeat save" in await rule(fight, first.id, "amend", target=25)


async def test_a_waiting_repeat_does_not_end_a_condition_from_an_older_call_that_is_answered_later(fight):
    await save(fight, "Tor", 2, inflicts="Poisoned, save ends")
    await fight.gm.ok("call", what="CON", target=18, who="Tor", inflicts="Poisoned, 3 poison, save ends")
    bite = fight.card
    await fight.gm.ok("time round")
    fight.dice.load(2, 13)
    await fight.bob.press(bite, "Roll")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 3
    assert "DC 18" in fight.card


async def test_the_repeat_of_an_overruled_dose_does_not_end_the_first(fight):
    await save(fight, "Tor", 2, inflicts="Poisoned, 2 poison, 10 rounds")
    second = await save(fight, "Tor", 2, inflicts="Poisoned, save ends")
    await fight.gm.ok("time round")
    fight.dice.load(19)
    await fight.bob.press(fight.card, "Roll")
    await fight.gm.ok("time round")
    await rule(fight, second.id, "void")
    assert await effects(fight.gm) == ["Poisoned · 2 poison each round · 8 rounds left"]
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * 2
    await rule(fight, second.id, "restore")
    assert await effects(fight.gm) == []
    assert (await totals(fight.gm))["Tor"] == 30 - 2


async def test_a_repeat_that_is_judged_again_does_not_say_that_a_lifted_condition_stays(fight):
    first = await save(fight, "Tor", 9, inflicts="Prone, save ends")
    repeat = await answer_next_round(fight, 3)
    await rule(fight, first.id, "succeed")
    await rule(fight, repeat.id, "forfeit")
    assert "No longer Prone anyway." in repeat


async def test_a_repeat_against_what_never_landed_is_no_news(fight):
    first = await save(fight, "Tor", 11, inflicts="Sick, save ends")
    await answer_next_round(fight, 11)
    await rule(fight, first.id, "amend", target=11)
    assert await effects(fight.gm) == []
    assert not any("in the repeat save" in each for each in fight.public())
