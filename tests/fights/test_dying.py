"""Death saves, and what becomes of the dead."""

import pytest

from tests.fights.steps import effects, roll, save, totals


async def test_a_20_on_the_first_death_save_gives_a_hit_point_and_clears_a_hidden_count(fight):
    await fight.gm.ok("hp damage", who="Mira", amount="40")
    await roll(fight, what="Dying", secrecy="secret")
    await roll(fight, what="Dying", rolled="20")
    assert "1/40" in await fight.gm.ok("hp list", who="Mira")
    assert "None." in await fight.gm.ok("effect list")


async def test_a_call_for_death_saves_passes_over_those_on_their_feet(fight):
    await fight.gm.ok("hp set", who="Mira", amount="0")
    await fight.gm.ok("call", what="Dying")
    assert "Mira" in fight.card
    assert "Tor" not in fight.card


async def test_a_greater_maximum_leaves_the_dying_at_zero_with_their_count(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    await fight.gm.ok("save", who="Tor", what="Dying", rolled="1")
    await fight.gm.ok("hp damage", who="Tor", amount="10")
    await fight.bob.ok("sheet", stats="hp 36")
    assert "0/36" in await fight.bob.ok("hp list", who="Tor")
    assert "3 failures. Dead" in await fight.gm.ok("save", who="Tor", what="Dying", rolled="2")
    assert "Only a GM" in await fight.bob.refused("hp heal", amount="1")


async def test_the_dead_are_left_out_of_calls_and_rounds(fight):
    await roll(fight, who="Tor", what="CON", target=15, damage="30", inflicts="Poisoned, 2 poison, save ends")
    for _ in range(2):
        await fight.gm.ok("save", who="Tor", what="Dying", rolled="1")
    posted = len(fight.public())
    await fight.gm.ok("time round")
    await fight.gm.ok("call", what="DEX", target=10)
    assert "Mira" in fight.card
    assert not any("Tor" in each for each in fight.public()[posted:])


async def test_a_gm_marks_a_failure_stability_and_death_by_hand(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    await fight.gm.ok("save", who="Tor", what="Dying", rolled="5")
    await fight.bob.refused("effect add", name="Stable")
    await fight.gm.ok("npc add", name="Wight")
    assert "/npc down" in await fight.gm.refused("effect add", who="Wight", name="Dead")
    await fight.gm.ok("effect add", who="Tor", name="stable")
    assert "Stable" in fight.card
    assert "none of them needs" in await fight.gm.do("call", what="Dying")
    await fight.gm.ok("effect add", who="Tor", name="Failed death save")
    assert "0 successes, 1 failure" in fight.card
    assert "0 successes, 2 failures" in await fight.gm.ok("save", who="Tor", what="Dying", rolled="5")
    await fight.gm.ok("effect add", who="Tor", name="Dead")
    await fight.gm.ok("hp heal", who="party", amount="full")
    assert "0/30" in await fight.gm.ok("hp list", who="Tor")
    await fight.gm.ok("hp heal", who="Tor", amount="1")
    assert "Tor" not in await fight.gm.ok("effect list")


async def test_a_death_save_by_someone_on_their_feet_gets_a_warning(fight):
    card = await fight.gm.ok("save", who="Tor", what="Dying", rolled="5")
    assert any("Tor isn't at 0" in each for each in (card, *fight.gm.followups))


async def test_gms_hear_when_a_player_heals_someone_who_is_secretly_dead(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30", hidden=True)
    await fight.gm.ok("effect add", who="Tor", name="Dead", hidden=True)
    assert "30/30" in await fight.bob.ok("hp heal", amount="1")
    assert "bob has raised Tor" in fight.gm.dms[-1]


@pytest.mark.parametrize("ruleset", ["d20", "mixed"])
async def test_an_immunity_to_death_is_no_help_against_poison(fight, ruleset):
    await fight.bob.ok(f"{ruleset} sheet", stats="Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16")
    await fight.gm.ok("effect add", who="Tor", name="Death Ward", immune=True, against="death")
    assert "100.0% to" not in await fight.gm.ok(f"{ruleset} odds", who="Tor", kind="poison")
    assert "100.0% to" in await fight.gm.ok(f"{ruleset} odds", who="Tor", kind="death")
    assert "55.0% to" in await fight.gm.ok("d20 odds", who="Tor", kind="Dying")


async def test_a_save_that_inflicts_death_kills_until_it_is_voided(fight):
    card = await fight.gm.ok("save", who="Tor", what="CON", target=15, inflicts="Dead", rolled="2")
    assert "Now Dead" in card
    await fight.gm.ok("call", what="DEX", target=10)
    assert "Tor" not in fight.card
    await fight.gm.ok("gm ruling", save=card.id, action="void")
    assert "Dead" not in await fight.gm.ok("effect list")


async def test_healing_raises_an_npc_that_was_marked_as_down_at_zero(fight):
    await fight.gm.ok("npc add", name="Wight", stats="hp 7")
    await fight.gm.press(await fight.gm.ok("hp damage", who="Wight", amount="7"), "Mark as down")
    healed = await fight.gm.ok("hp heal", who="Wight", amount="3")
    assert "3/7" in healed
    assert "down" not in healed


async def test_an_npc_that_a_save_kills_is_left_out_until_it_is_revived(fight):
    await roll(fight, who="Goblin 1", what="CON", target=15, inflicts="Dead")
    await roll(fight, who="Goblin 2", what="CON", target=15, damage="10", inflicts="Burning, 4 fire")
    assert (
        "Goblin 1"
        not in (await fight.gm.ok("save", who="Goblin 1, Goblin 3, Tor", what="DEX", target=9)).stored.embeds[0][
            "description"
        ]
    )
    await fight.gm.ok("npc revive", who="Goblin")
    assert "Goblin" not in await fight.gm.ok("effect list")


async def test_a_ruling_on_a_20_brings_back_the_whole_of_a_long_count(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    for face in (5, 5, 12, 12, 12):
        await fight.gm.ok("save", who="Tor", what="Dying", rolled=str(face))
    for _ in range(2):
        await fight.gm.ok("effect add", who="Tor", name="Failed death save")
    twenty = await fight.gm.ok("save", who="Tor", what="Dying", rolled="20")
    await fight.gm.ok("gm ruling", save=twenty.id, action="forfeit")
    assert "Dead" in await fight.bob.ok("effect list")


async def test_the_table_hears_that_healing_has_cleared_a_death_that_a_ruling_gives(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    await fight.gm.ok("save", who="Tor", what="Dying", rolled="1")
    last = await fight.gm.ok("save", who="Tor", what="Dying", rolled="15")
    await fight.gm.ok("hp heal", who="Tor", amount="6")
    await fight.gm.ok("gm ruling", save=last.id, action="amend", bonus="-6")
    assert "count is now clear" in fight.public()[-1]


async def test_the_list_of_hit_points_marks_the_dead_that_its_reader_knows_of(fight):
    await fight.gm.ok("effect add", who="Tor", name="Dead", hidden=True)
    assert "30/30 · 💀 dead" in await fight.gm.ok("hp list")
    assert "dead" not in await fight.bob.ok("hp list")


async def test_a_ruling_on_a_death_puts_the_rounds_since_right(fight):
    await fight.gm.ok("effect add", who="Tor", name="Bleed", ongoing="3 bleed")
    await fight.gm.ok("time round")
    card = await fight.gm.ok("save", who="Tor", what="CON", target=15, inflicts="Dead", rolled="2")
    for _ in range(2):
        await fight.gm.ok("time round")
    for target, left in ((1, 21), (15, 27), (1, 21)):
        await fight.gm.ok("gm ruling", save=card.id, action="amend", target=target)
        assert f"{left}/30" in await fight.bob.ok("hp list", who="Tor")


async def test_a_card_that_inflicts_a_failed_death_save_gives_the_count(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    await fight.gm.ok("save", who="Tor", what="Dying", rolled="1")
    await roll(fight, who="Tor", what="DEX", target=15, inflicts="Failed death save")
    assert "3 failures. Dead." in fight.card


async def test_a_death_save_with_no_old_school_number_can_be_fifth_editions(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    fight.dice.load(11)
    await fight.bob.press(await fight.bob.ok("save", what="death save"), "Fifth edition's")
    assert "1 success, 0 failures" in fight.card


async def test_neither_a_fall_nor_a_ruling_on_one_undoes_an_outright_death(fight):
    blow = await fight.gm.ok("save", who="Tor", what="DEX", target=15, damage="30", rolled="2")
    await roll(fight, who="Tor", what="CON", target=15, inflicts="Dead")
    await fight.gm.ok("gm ruling", save=blow.id, action="succeed")
    assert "15/30 · 💀 dead" in await fight.bob.ok("hp list")
    await fight.gm.ok("hp set", who="Tor", amount="0")
    assert "0/30 · 💀 dead" in await fight.bob.ok("hp list")
    await fight.gm.ok("hp heal", who="Tor", amount="1")
    assert "dead" not in await fight.bob.ok("hp list")


async def test_reviving_a_group_clears_the_conditions_of_those_who_stand_too(fight):
    await roll(fight, who="Goblin 1", what="CON", target=15, inflicts="Burning, 3 fire")
    await fight.gm.ok("npc revive", who="Goblin")
    assert "Goblin" not in await fight.gm.ok("effect list")


async def test_a_death_call_that_nobody_needs_is_asked_about_first(fight):
    posted = len(fight.public())
    asked = await fight.gm.ok("call", what="Dying")
    assert len(fight.public()) == posted
    await fight.gm.press(asked, "Call anyway")
    assert "2 waiting" in fight.card


async def test_healing_the_party_leaves_the_dead_as_they_are(fight):
    await fight.gm.ok("hp set", who="party", amount="0")
    for face in (1, 2):
        await fight.gm.ok("d20 save", kind="Dying", who="Tor", rolled=str(face))
    await fight.gm.ok("hp heal", who="party", amount="5")
    assert await totals(fight.gm) == {"Mira": 5, "Tor": 0, "Goblin 1": 10, "Goblin 2": 10, "Goblin 3": 10}
    await fight.gm.ok("hp heal", who="Tor", amount="1")
    assert (await totals(fight.gm))["Tor"] == 1


@pytest.mark.parametrize(("choice", "left"), [("Leave them dead", 0), ("Bring them back", 5), (None, 0)])
async def test_healing_the_party_does_not_undo_a_hidden_death_unasked(fight, choice, left):
    await fight.gm.ok("hp set", who="party", amount="0")
    for face in (1, 2):
        await fight.gm.ok("d20 save", kind="Dying", who="Tor", rolled=str(face), secrecy="secret")
    answer = await fight.gm.ok("hp heal", who="party", amount="5", hidden=choice is None)
    if choice:
        await fight.gm.press(answer, choice)
    now = await totals(fight.gm)
    assert (now["Mira"], now["Tor"]) == (5, left)


async def test_a_greater_maximum_does_not_raise_the_dead(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    for face in (1, 2):
        await fight.gm.ok("d20 save", kind="Dying", who="Tor", rolled=str(face))
    await fight.bob.ok("sheet", stats="hp 35")
    assert (await totals(fight.ann))["Tor"] == 0
    assert (await effects(fight.gm))[0].startswith("Dead")


async def test_an_npc_that_a_save_killed_is_marked_until_the_table_hears_that_it_is_back(fight):
    assert "Dead" in await fight.gm.refused("save", what="CON", target=30, who="Goblin 1", inflicts="Death")
    await save(fight, "Goblin 1", 1, inflicts="Dead")
    assert "dead" in await fight.gm.ok("hp list")
    await fight.gm.ok("npc revive", who="Goblin 1")
    assert "Goblin 1 is back up" in fight.public()[-1]


async def test_a_failed_death_save_for_someone_on_their_feet_is_remarked_on(fight):
    assert "Not at 0: Tor" in await fight.gm.ok("effect add", who="Tor", name="Failed death save")


async def test_someone_healed_who_types_their_die_for_a_death_call_is_excused(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    await fight.gm.ok("call", what="Dying")
    call = fight.card
    await fight.gm.ok("hp heal", who="Tor", amount="4")
    await fight.gm.press(await fight.gm.ok("save", what="Dying", who="Tor", rolled="12"), "Answer the call")
    assert "didn't roll" in call.text.lower()
