"""A repeat save that meets a ruling or a secret."""

from tests.fights.steps import roll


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
