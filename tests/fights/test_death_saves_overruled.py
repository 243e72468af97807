"""Rulings that reach a count of death saves."""

import pytest

from tests.fights.steps import effects, rule, save, totals


async def test_restoring_a_fall_restores_its_death_saves(fight):
    fall = await save(fight, "Tor", 1, damage="50")
    await fight.gm.ok("save", what="Dying", who="Tor", rolled="1")
    await rule(fight, fall.id, "void")
    assert await effects(fight.bob) == []
    await rule(fight, fall.id, "restore")
    assert "Dead" in await fight.gm.ok("save", what="Dying", who="Tor", rolled="5")


async def test_a_ruling_on_a_death_save_counts_earlier_rulings(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    saves = [await fight.gm.ok("save", what="Dying", who="Tor", rolled="12") for _ in range(2)]
    for each in saves:
        await rule(fight, each.id, "forfeit")
    assert "0 successes, 3 failures. Dead." in saves[1]


async def test_a_death_save_ruled_into_a_natural_20_clears_the_later_ones(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, _ = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=face) for face in ("5", "1")]
    fight.dice.load(20)
    await rule(fight, first.id, "reroll")
    assert (await effects(fight.gm), (await totals(fight.gm))["Tor"]) == ([], 1)


@pytest.mark.parametrize("secrecy", ["open", "blind"])
async def test_a_natural_20_counts_once_a_ruling_shows_that_its_roller_was_alive(fight, secrecy):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, *_ = [
        await fight.gm.ok("save", what="Dying", who="Tor", rolled=str(face), secrecy=secrecy) for face in (5, 1, 20)
    ]
    assert (await totals(fight.gm))["Tor"] == 0
    await rule(fight, first.id, "void")
    assert (await totals(fight.gm))["Tor"] == 1
    assert await effects(fight.gm) == []


async def test_a_natural_20_stops_counting_once_a_ruling_shows_that_its_roller_was_dead(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, *_ = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=str(face)) for face in (12, 1, 20)]
    for action, left, count in (("forfeit", 0, ["Dead"]), ("succeed", 1, []), ("forfeit", 0, ["Dead"])):
        await rule(fight, first.id, action)
        assert (await totals(fight.gm))["Tor"] == left
        assert [line.split(" · ")[0] for line in await effects(fight.gm)] == count


async def test_a_moot_death_save_shows_no_count_once_a_ruling_has_raised_its_roller(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    _, second, third = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=str(face)) for face in (1, 5, 15)]
    fight.dice.load(20)
    await rule(fight, second.id, "reroll")
    assert "doesn't count" in third
    assert (await totals(fight.gm))["Tor"] == 1


async def test_revealing_hidden_healing_to_amend_a_death_save_takes_one_press(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    await fight.gm.ok("save", what="Dying", who="Tor", rolled="1")
    await fight.gm.ok("hp heal", who="Tor", amount="3", hidden=True)
    await fight.gm.ok("call", what="Dying", who="Tor")
    call = fight.card
    fight.dice.load(2)
    await fight.bob.press(call, "Roll")
    await fight.gm.press(fight.gm.dms[-1], "Reveal and amend")
    assert "doesn't count" in call
    assert "Dead" not in await fight.bob.ok("effect list")
    assert (await totals(fight.bob))["Tor"] == 3


async def test_the_table_hears_when_a_ruling_on_a_fall_decides_a_death(fight):
    fall = await save(fight, "Tor", 1, damage="40")
    for face in "12":
        await fight.gm.ok("save", what="Dying", who="Tor", rolled=face)
    for action, news in (("succeed", "Tor is no longer dead."), ("forfeit", "Tor is dead.")):
        await rule(fight, fall.id, action)
        assert news in fight.public()[-1]


@pytest.mark.parametrize(("action", "left"), [("void", 50), ("succeed", 35), ("forfeit", 0)])
async def test_a_greater_maximum_keeps_someone_at_0_only_while_their_fall_stands(fight, action, left):
    fall = await save(fight, "Tor", 2, damage="30")
    await fight.gm.ok("save", what="Dying", who="Tor", rolled="12")
    for maximum in (40, 50):
        await fight.bob.ok("sheet", stats=f"hp {maximum}")
    assert (await totals(fight.gm))["Tor"] == 0
    await rule(fight, fall.id, action)
    assert (await totals(fight.gm))["Tor"] == left
