"""Rulings on saves whose conditions have dealt damage, or landed again."""

import pytest

from tests.fights.steps import effects, rule, save, totals


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
async def test_ticks_count_until_every_save_that_would_deal_them_is_void(fight, order):
    saves = [await save(fight, "Tor", 1, inflicts="Poisoned, 3 poison") for _ in range(2)]
    await fight.gm.ok("time round")
    for number, left in zip(order, (27, 30), strict=True):
        await rule(fight, saves[number].id, "void")
        assert (await totals(fight.gm))["Tor"] == left
    assert not any(row["ticks"] for row in await fight.gm.export())
    await rule(fight, saves[1].id, "restore")
    assert (await totals(fight.gm))["Tor"] == 27


async def test_a_void_leaves_the_ticks_that_the_earlier_condition_would_have_dealt(fight):
    await save(fight, "Tor", 1, inflicts="Poisoned, 2 poison")
    worse = await save(fight, "Tor", 1, inflicts="Poisoned, 5 poison")
    await fight.gm.ok("time round")
    await rule(fight, worse.id, "void")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * 2


async def test_a_ruling_leaves_alone_a_newcomer_who_has_a_cut_members_number(fight):
    copy = await save(fight, "Goblin", 1, 1, 1, damage="4", inflicts="Sick")
    await fight.gm.press(await fight.gm.ok("npc add", name="Goblin", count=2), "Drop them")
    await fight.gm.ok("npc add", name="Goblin", count=3)
    for action in ("void", "restore"):
        await rule(fight, copy.id, action)
    assert [len(await effects(fight.gm, who=f"Goblin {number}")) for number in (2, 3)] == [1, 0]
    own = await save(fight, "Goblin 3", 1, damage="3")
    assert list((await totals(fight.gm)).values())[2:] == [6, 6, 7]
    await rule(fight, own.id, "void")
    assert (await totals(fight.gm))["Goblin 3"] == 10


async def test_a_ruling_reaches_what_a_later_landing_kept(fight):
    first = await save(fight, "Tor", 1, target=15, inflicts="Poisoned, -2, 3 poison, save ends")
    await save(fight, "Tor", 1, inflicts="Poisoned, 1 minute, -1")
    await rule(fight, first.id, "amend", target=13)
    await fight.gm.ok("time round")
    assert "DC 13" in fight.card
    await rule(fight, first.id, "void")
    (listed,) = await effects(fight.bob)
    assert ("−1" in listed, "poison each" in listed, "save" in listed.replace("saves", "")) == (True, False, False)
    assert (await totals(fight.gm))["Tor"] == 30
    await rule(fight, first.id, "restore")
    assert "3 poison" in (await effects(fight.bob))[0]
    assert (await totals(fight.gm))["Tor"] == 27


async def test_a_condition_that_a_ruling_adds_late_is_one_with_a_later_landing(fight):
    first = await save(fight, "Tor", 12, inflicts="Poisoned, 2 poison")
    await save(fight, "Tor", 1, inflicts="Poisoned, 3 poison")
    await rule(fight, first.id, "amend", target=13)
    await fight.gm.ok("time round")
    assert (len(await effects(fight.bob)), (await totals(fight.bob))["Tor"]) == (1, 27)


@pytest.mark.parametrize("secrecy", ["open", "blind"])
async def test_a_ruling_leaves_what_was_added_to_its_condition_by_hand(fight, secrecy):
    first = await save(fight, "Tor", 1, inflicts="Poisoned, -2", secrecy=secrecy)
    await fight.gm.ok("effect add", who="Tor", name="Poisoned", ongoing="3 poison", reminder="Dart")
    await fight.gm.ok("time round")
    both = await effects(fight.gm)
    await rule(fight, first.id, "void")
    (left,) = await effects(fight.gm)
    assert ("3 poison" in left, "−2" in left, "−2" in both[0]) == (True, False, True)
    assert (await totals(fight.gm))["Tor"] == 30 - 3
    await rule(fight, first.id, "restore")
    assert await effects(fight.gm) == both
    assert "Dart" in await fight.gm.ok("effect list")
    assert (await totals(fight.gm))["Tor"] == 30 - 3


async def test_a_die_that_one_amendment_left_out_comes_back_with_the_next(fight):
    first = await save(fight, "Tor", 4, 19, bonus="adv")
    assert "Failure" in await rule(fight, first.id, "amend", bonus="2")
    assert "d20 19 (advantage; dropped 4)" in await rule(fight, first.id, "amend", bonus="2 adv")
    await rule(fight, first.id, "amend", bonus="2")
    fight.dice.load(5, 6)
    await rule(fight, first.id, "reroll")
    assert "d20 6 (advantage; dropped 5)" in await rule(fight, first.id, "amend", bonus="adv")


async def test_rounds_that_a_ruling_deals_meet_the_defences_of_the_time(fight):
    first = await save(fight, "Mira", 19, inflicts="Burning, 6 fire")
    await fight.gm.ok("time round")
    await fight.ann.ok("sheet", stats="resistant none, immune fire")
    await rule(fight, first.id, "amend", target=20)
    assert (await totals(fight.gm))["Mira"] == 40 - 6 // 2


@pytest.mark.parametrize(("before", "after"), [(3, 0), (0, 3), (2, 2)])
async def test_a_ruling_counts_the_rounds_that_went_by_whatever_their_length(fight, before, after):
    first = await save(fight, "Tor", 19, inflicts="Burning, 2 fire")
    for _ in range(before):
        await fight.gm.ok("time round")
    await fight.gm.ok("table rules", ruleset="d20", values="round seconds 10")
    for _ in range(after):
        await fight.gm.ok("time round")
    await rule(fight, first.id, "amend", target=20)
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * (before + after)


@pytest.mark.parametrize("edit", [{"bonus": "1"}, {"defence": "vulnerable", "against": "fire"}])
@pytest.mark.parametrize("removed", [False, True])
async def test_rounds_that_a_ruling_deals_meet_a_ward_as_it_then_was(fight, edit, removed):
    first = await save(fight, "Tor", 19, inflicts="Burn, 10 fire")
    await fight.gm.ok("effect add", who="Tor", name="Ward", defence="resistant", against="fire")
    await fight.gm.ok("time round")
    await fight.gm.ok("effect add", who="Tor", name="Ward", **edit)
    if removed:
        await fight.gm.ok("effect remove", name="Ward")
    assert len(await effects(fight.gm)) == (not removed)
    await rule(fight, first.id, "forfeit")
    assert (await totals(fight.gm))["Tor"] == 30 - 10 // 2


async def test_a_restored_condition_keeps_what_it_took_from_one_that_the_encounter_ended(fight):
    await save(fight, "Tor", 1, inflicts="Goo, encounter, -2, 5 fire")
    second = await save(fight, "Tor", 1, inflicts="Goo, 4 rounds")
    await fight.gm.ok("time end-encounter")
    await rule(fight, second.id, "void")
    await rule(fight, second.id, "restore")
    assert await effects(fight.gm) == ["Goo · −2 · 5 fire each round · 4 rounds left"]


@pytest.mark.parametrize(
    ("amended", "fresh", "taken"), [("2d6+3", (), 14), ("2d6*2", (), 22), ("3d6", (1, 1, 1), 3), ("2d8", (1, 1), 2)]
)
async def test_amended_damage_keeps_its_faces_if_its_dice_are_the_same(fight, amended, fresh, taken):
    first = await save(fight, "Tor", 1, 5, 6, damage="2d6 fire")
    fight.dice.load(*fresh)
    await rule(fight, first.id, "amend", damage=amended)
    assert (await totals(fight.gm))["Tor"] == 30 - taken
