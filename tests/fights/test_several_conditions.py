"""One save that inflicts several conditions, as in `Prone and Poisoned, save ends`."""

import pytest

from tests.fights.steps import answer_next_round, effects, pass_time, rule, save, totals

BOTH = "Prone and Poisoned, -2, 3 poison, save ends"


async def names(reader):
    return sorted(line.split(" · ")[0] for line in await effects(reader))


async def test_each_is_its_own_effect_and_the_damage_goes_with_the_one_that_names_it(fight):
    assert "Now Poisoned (−2 to saves, 3 poison each round) and Prone; both: save ends" in await save(
        fight, "Tor", 2, inflicts=BOTH
    )
    assert await names(fight.bob) == ["Poisoned", "Prone"]
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 3


async def test_one_of_them_landing_again_does_not_stack(fight):
    await save(fight, "Tor", 2, inflicts=BOTH)
    await save(fight, "Tor", 2, inflicts="Poisoned, -2, 3 poison")
    assert "No longer Poisoned or Prone." in await answer_next_round(fight, 14)  # 14 - 2 meets DC 12.
    assert (await totals(fight.gm))["Tor"] == 30 - 3
    assert await effects(fight.gm) == []


async def test_they_share_one_repeat_save(fight):
    await save(fight, "Tor", 2, inflicts=BOTH)
    posted = len(fight.public())
    repeat = await answer_next_round(fight, 13)
    assert len(fight.public()) == posted + 2  # The round's card, and one call.
    assert "to end Poisoned and Prone" in repeat
    assert "Still Poisoned and Prone." in repeat
    await rule(fight, repeat.id, "succeed")
    assert await effects(fight.gm) == []
    await rule(fight, repeat.id, "void")
    assert await names(fight.gm) == ["Poisoned", "Prone"]


async def test_conditions_from_two_saves_do_not_share_a_repeat(fight):
    await save(fight, "Goblin 1", 2, inflicts="Prone, save ends")
    await save(fight, "Goblin 1", 2, inflicts="Blinded, save ends")
    fight.dice.load(20, 1)
    await fight.gm.ok("time round")
    assert await names(fight.gm) == ["Blinded"]


async def test_one_can_be_removed_and_the_save_is_then_against_the_other_alone(fight):
    await fight.gm.ok("effect add", who="Tor", name="Hardy", bonus="+5", against="poison")
    await save(fight, "Tor", 2, inflicts=BOTH)
    await fight.gm.ok("effect remove", who="Tor", name="Poisoned")
    repeat = await answer_next_round(fight, 11)
    assert "to end Prone" in repeat
    assert "Still Prone." in repeat
    assert (await totals(fight.gm))["Tor"] == 30


async def test_they_can_be_removed_together(fight):
    await save(fight, "Tor", 2, inflicts=BOTH)
    await fight.gm.ok("effect remove", name="prone and poisoned")
    assert await effects(fight.gm) == []


async def test_one_that_lands_again_with_a_save_of_its_own_leaves_the_shared_one(fight):
    await save(fight, "Tor", 2, inflicts="Prone and Blinded, save ends")
    await fight.gm.ok("time round")
    waiting = fight.card
    await save(fight, "Tor", 2, inflicts="Blinded, save ends", what="WIS", target=18)
    fight.dice.load(12)
    await fight.bob.press(waiting, "Roll")
    assert "No longer Prone." in waiting
    assert "Blinded has landed again since" in waiting
    assert "Still Blinded." in await answer_next_round(fight, 17)


async def test_an_amended_target_reaches_the_shared_save(fight):
    first = await save(fight, "Tor", 2, inflicts="Prone and Blinded, save ends")
    repeat = await answer_next_round(fight, 10)
    await rule(fight, first.id, "amend", target=10)
    assert "No longer Blinded or Prone." in repeat
    assert await effects(fight.gm) == []


async def test_a_hidden_pair_is_saved_against_once_and_stays_hidden(fight):
    await save(fight, "Tor", 2, inflicts="Prone and Blinded, save ends", secrecy="secret")
    fight.dice.load(1, 20)
    await pass_time(fight, "time pass", duration="2 rounds")
    assert await effects(fight.gm) == []
    assert not any("Blinded" in each for each in fight.public())


async def test_a_duration_is_rolled_once_for_both(fight):
    await save(fight, "Tor", 2, 3, inflicts="Frightened 2 & Slowed 1, 1d4 rounds")
    assert await effects(fight.gm) == ["Frightened 2 · 3 rounds left", "Slowed 1 · 3 rounds left"]


@pytest.mark.parametrize(
    ("typed", "landed"),
    [
        ("blinded/deafened (save ends both)", ["blinded", "deafened"]),
        ("Blinded AND Deafened and Prone for 1 minute", ["Blinded", "Deafened", "Prone"]),
        ("Burning 5/round", ["Burning"]),
        ("Poisoned and 1d6 poison", ["Poisoned"]),
        ("Stunned for 1 hour and 30 minutes", ["Stunned"]),
        ("Fight or Flight", ["Fight or Flight"]),
    ],
)
async def test_only_names_are_taken_apart(fight, typed, landed):
    await save(fight, "Tor", 2, inflicts=typed)
    assert await names(fight.gm) == landed


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("Frightened 1 and frightened 2", "twice"),
        ("A and B and C and D and E", "limit is 4"),
        ("Blinded, Deafened and Prone", "write Blinded and Deafened and Prone"),
        ("Poisoned for 1 minute and Prone", "isn't just a name"),
    ],
)
async def test_what_is_unclear_is_refused(fight, typed, advice):
    assert advice in await fight.gm.refused("save", what="CON", target=12, who="Tor", inflicts=typed)


@pytest.mark.parametrize("inflicts", ["Prone and Bleeding, 3 bleed", "Prone and Burned, 3 fire"])
async def test_standing_up_does_not_stop_the_damage(fight, inflicts):
    await save(fight, "Tor", 2, inflicts=inflicts)
    await fight.gm.ok("effect remove", who="Tor", name="Prone")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 3


async def test_each_type_of_damage_goes_with_its_own_condition(fight):
    await save(fight, "Tor", 2, inflicts="Poisoned, 3 poison")
    card = await save(fight, "Tor", 2, inflicts="Burning and Poisoned, 2 fire + 3 poison + 1 cold")
    assert "Now Burning (2 fire + 1 cold each round) and Poisoned (3 poison each round)" in card
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 2 - 3 - 1


async def test_immunities_that_leave_a_save_no_harm_to_do_pass_it(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ring", immune=True, against="Paralyzed")
    assert "Failure" in await save(fight, "Tor", 2, inflicts="Paralyzed and Restrained")
    await fight.gm.ok("effect add", who="Tor", name="Oil", immune=True, against="Restrained")
    assert "no save needed" in await save(fight, "Tor", 2, inflicts="Paralyzed and Restrained")
    assert "Failure" in await save(fight, "Tor", 2, inflicts="Paralyzed and Restrained", damage="3")


async def test_a_round_reports_their_save_in_one_line(fight):
    await save(fight, "Tor", 2, inflicts="Prone and Blinded, save ends")
    await fight.gm.ok("time round")
    fight.dice.load(3)
    assert "doesn't shake off Prone and Blinded" in await fight.gm.ok("time round")


async def test_a_shared_success_counts_for_one_that_a_ruling_brings_back(fight):
    await save(fight, "Tor", 2, inflicts="Poisoned and Burning, 3 fire, save ends")
    second = await save(fight, "Tor", 2, what="DEX", inflicts="Burning, save ends")
    await fight.gm.ok("time round")
    calls = {
        kind: next(e for e in reversed(fight.public()) if f"{kind} save to end" in e)
        for kind in ("Constitution", "Dexterity")
    }
    fight.dice.load(15, 2)
    for call in calls.values():
        await fight.bob.press(call, "Roll")
    assert await names(fight.gm) == ["Burning"]
    await fight.gm.ok("time round")
    await rule(fight, second.id, "succeed")
    assert await effects(fight.gm) == []
    assert (await totals(fight.gm))["Tor"] == 30 - 3
