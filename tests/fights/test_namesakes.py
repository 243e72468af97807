"""A condition that meets another of its name, or of its kind."""

import pytest

from tests.fights.steps import answer_next_round, effects, roll, rule, save, totals


async def test_the_worse_degree_of_a_condition_stands_and_its_penalty_follows(fight):
    await roll(fight, what="WIS", target=15, inflicts="Frightened 1, -1")
    await roll(fight, what="WIS", target=15, inflicts="Frightened 3, until the end of her next turn")
    await roll(fight, what="WIS", target=15, inflicts="Frightened 2, -2")
    assert "Already Frightened 3, which is worse." in fight.card
    assert (await roll(fight, what="WIS", target=15, rolled="10"))["total"] == 7
    await fight.gm.ok("time round")
    assert (await roll(fight, what="WIS", target=15, rolled="10"))["total"] == 8


async def test_persistent_damage_needs_no_name(fight):
    await roll(fight, who="Tor", what="DEX", target=15, inflicts="4 persistent fire damage")
    assert "26/30" in await fight.gm.ok("time round")
    await fight.gm.ok("effect remove", who="Tor", name="Persistent fire")


async def test_persistent_damage_may_have_its_amount_last(fight):
    await roll(fight, who="Tor", what="DEX", target=15, inflicts="persistent fire 5, 2 rounds")
    assert "25/30" in await fight.gm.ok("time round")


async def test_a_condition_with_no_degree_leaves_a_worse_one_alone(fight):
    for inflicts in ("Exhaustion 3, -6 status", "Exhausted"):
        await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts)
    assert (await fight.bob.ok("effect list")).text.endswith("**\n• Exhaustion 3 · −6")
    assert "/effect remove" in await fight.gm.refused("effect add", who="Tor", name="Exhaustion 0")


async def test_lesser_persistent_damage_leaves_the_greater(fight):
    for inflicts in ("4 persistent fire", "1 persistent fire"):
        await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts)
    assert "26/30" in await fight.gm.ok("time round")


async def test_a_card_says_when_it_cuts_a_condition_short(fight):
    for inflicts in ("Poisoned, 1 hour", "Poisoned, 1 round"):
        await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts)
    assert "cuts short the Poisoned" in fight.card


async def test_a_bare_condition_leaves_a_hidden_poison_at_work(fight):
    await fight.gm.ok("effect add", who="Tor", name="Poisoned", ongoing="3 poison", hidden=True)
    await roll(fight, who="Tor", what="CON", target=15, inflicts="Poisoned, 1 round")
    for _ in range(2):
        await fight.gm.ok("time round")
    assert "24/30" in await fight.gm.ok("hp list", who="Tor")
    assert "Poisoned" not in await fight.bob.ok("effect list")


async def test_a_mechanic_needs_no_name_in_inflicts_and_seconds_count_as_rounds(fight):
    await fight.gm.ok("codex save", who="Tor", mechanic="Wet", inflicts="6 rounds")
    assert "Round 5" in await fight.gm.ok("time pass", duration="30 seconds")
    assert "Wet · 1 round left" in await fight.gm.ok("effect list")


async def test_a_mechanic_merges_with_its_other_name_and_leaves_a_longer_one_alone(fight):
    await fight.gm.ok("effect add", who="Tor", name="Burning", ongoing="4 fire", duration="3 days")
    await fight.bob.ok("codex sheet", stats="CON 10")
    await fight.gm.ok("codex save", who="Tor", mechanic="Burn", dc=30, bonus="0", rolled="2")
    await fight.gm.ok("time end-encounter")
    assert "26/30" in await fight.gm.ok("time round")
    await fight.gm.ok("codex save", who="Tor", mechanic="Burn", dc=30, bonus="0", rolled="2", inflicts="3 fire")
    assert "23/30" in await fight.gm.ok("time round")


@pytest.mark.parametrize("ruling", [{"target": 10}, {"bonus": "20"}])
async def test_a_hidden_namesake_does_not_sway_what_a_ruling_does_to_a_repeat(fight, ruling):
    await fight.gm.ok("save", who="Mira", what="CON", target=15, inflicts="Poisoned", secrecy="secret", rolled="2")
    first = await fight.gm.ok(
        "save", who="party", what="CON", target=15, inflicts="Poisoned, save ends", rolled="11 11"
    )
    await fight.gm.ok("time round")
    repeat = fight.card
    fight.dice.load(11, 11)
    await fight.gm.press(repeat, "Roll the rest")
    await fight.gm.ok("gm ruling", save=first.id, action="amend", **ruling)
    assert repeat.text.count("No longer Poisoned anyway.") == 2


async def test_a_milder_condition_stands_once_the_worse_one_is_overruled(fight):
    worse = await save(fight, "Tor", 2, inflicts="5 persistent fire and Frightened 3")
    await save(fight, "Tor", 2, inflicts="Frightened 2 and 2 persistent fire, -2")
    assert "25/30" in await fight.gm.ok("time round")
    await rule(fight, worse.id, "succeed")
    assert (await totals(fight.bob))["Tor"] == 28
    assert sorted(await effects(fight.bob)) == ["Frightened 2 · −2", "Persistent fire · 2 fire each round"]


async def test_a_milder_degree_outlasts_a_worse_one(fight):
    await save(fight, "Tor", 2, inflicts="Frightened 3, -3, 1 round")
    await save(fight, "Tor", 2, inflicts="Frightened 1")
    assert (await roll(fight, who="Tor", what="WIS", target=5, rolled="10"))["total"] == 7
    await fight.gm.ok("time round")
    assert (await roll(fight, who="Tor", what="WIS", target=5, rolled="10"))["total"] == 9


async def test_the_worse_degree_stands_however_many_milder_ones_follow(fight):
    for inflicts in ("Sickened 3, -3", *["Sickened 1"] * 9):
        await save(fight, "Tor", 2, inflicts=inflicts)
    await fight.gm.ok("effect add", who="Tor", name="Sickened")
    assert await effects(fight.bob) == ["Sickened 3 · −3"]
    await fight.gm.ok("effect add", who="Tor", name="Sickened 1")
    await save(fight, "Tor", 2, inflicts="Sickened 1")
    assert (await roll(fight, who="Tor", what="WIS", target=5, rolled="10"))["total"] == 9


async def test_persistent_damage_beside_a_condition_is_apart_from_it(fight):
    await save(fight, "Tor", 2, inflicts="Sickened 2")
    await save(fight, "Tor", 2, inflicts="Sickened 1 and 3 persistent acid")
    await save(fight, "Tor", 2, inflicts="Sickened 1, persistent bleed 4 and 1 persistent fire damage")
    assert "22/30" in await fight.gm.ok("time round")
    await fight.gm.ok("effect remove", who="Tor", name="persistent bleed")
    assert "18/30" in await fight.gm.ok("time round")


@pytest.mark.parametrize("secret", ["6 persistent fire", "2 persistent fire, 1 hour"])
async def test_a_revealed_save_lands_as_if_there_were_no_secret_namesake(fight, secret):
    await save(fight, "Tor", 2, inflicts=secret, secrecy="secret")
    blind = await save(fight, "Tor", 2, inflicts="2 persistent fire, 3 rounds", secrecy="blind")
    await fight.gm.ok("gm reveal", save=blind.id)
    assert not any("Already" in each or "cuts short" in each for each in fight.public())
    await fight.gm.ok("time round")
    assert (await totals(fight.bob))["Tor"] == 28


async def test_a_degree_that_is_lowered_in_secret_lets_no_milder_one_act_in_the_open(fight):
    await fight.gm.ok("effect add", who="Tor", name="Frightened 3")
    await fight.gm.ok("effect add", who="Tor", name="Frightened 1", hidden=True)
    await save(fight, "Tor", 2, inflicts="Frightened 2, 2 rounds, save ends")
    posted = len(fight.public())
    for _ in range(2):
        await fight.gm.ok("time round")
    assert not any("Frightened" in each for each in fight.public()[posted:])


async def test_a_secret_dose_adds_nothing_to_the_damage_that_a_ruling_shows(fight):
    await save(fight, "Tor", 2, inflicts="3 persistent fire, save ends")
    worse = await save(fight, "Tor", 2, inflicts="5 persistent fire, 1 round")
    await fight.gm.ok("time round")
    await save(fight, "Tor", 2, inflicts="2 persistent fire", secrecy="secret")
    await fight.gm.ok("time round")
    await rule(fight, worse.id, "succeed")
    assert (await totals(fight.bob))["Tor"] == 27


@pytest.mark.parametrize("name", ["3 persistent fire", "persistent bleed 3", "5 fire", "ongoing 5"])
async def test_damage_in_an_effects_name_is_refused(fight, name):
    assert "“ongoing”" in await fight.gm.refused("effect add", who="Tor", name=name)


async def test_a_save_that_ends_a_bare_condition_leaves_a_hidden_poison_at_work(fight):
    await fight.gm.ok("effect add", who="Tor", name="Poisoned", ongoing="3 poison", hidden=True)
    for _ in range(2):
        await save(fight, "Tor", 2, inflicts="Poisoned, save ends")
    await answer_next_round(fight, 20)
    await fight.gm.ok("time round")
    assert (await effects(fight.bob), (await totals(fight.gm))["Tor"]) == ([], 24)
    await save(fight, "Tor", 2, inflicts="Poisoned")
    await fight.gm.ok("effect remove", who="Tor", name="Poisoned")
    assert await effects(fight.gm) == []


async def test_a_lasting_degree_comes_back_after_a_short_and_worse_one(fight):
    for inflicts in ("Drained 1, -1", "Drained 2, 1 round"):
        card = await save(fight, "Tor", 2, inflicts=inflicts)
    assert "cuts short" not in card
    await fight.gm.ok("time round")
    assert await effects(fight.bob) == ["Drained 1 · −1"]


async def test_a_mechanics_usual_duration_does_not_cut_short_one_that_a_save_ends(fight):
    options = {"who": "Tor", "mechanic": "Poisoned", "dc": 30, "rolled": "2"}
    await fight.bob.ok("codex sheet", stats="CON 10")
    await fight.gm.ok("codex save", inflicts="Poisoned, save ends", **options)
    await fight.gm.ok("codex save", **options)
    await fight.gm.ok("time end-encounter")
    assert await effects(fight.bob) == ["Poisoned · save ends"]


async def test_a_bare_condition_leaves_a_secret_saves_poison_at_work(fight):
    await save(fight, "Tor", 2, inflicts="Poisoned, 8 hours, 3 poison", secrecy="secret")
    await save(fight, "Tor", 2, inflicts="Poisoned, 1 round")
    for _ in range(2):
        await fight.gm.ok("time round")
    assert ((await totals(fight.gm))["Tor"], await effects(fight.bob)) == (24, [])
