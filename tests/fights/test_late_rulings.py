"""A ruling leaves hit points as they would be had the save gone that way at the time."""

import random
from dataclasses import dataclass

import pytest

from tests.fights.steps import answer_next_round, effects, fallen, pass_time, rule, save, totals


@dataclass
class Dose:
    id: str
    round: int
    lasts: int
    damage: int
    is_hidden: bool
    failed: bool
    void: bool = False


def dealt(doses, rounds, *, with_hidden):
    """The latest landing replaces the earlier ones, and a hidden one adds only what it deals beyond the open one."""

    def in_round(number, known):
        landed = [each for each in known if each.failed and not each.void and each.round <= number]
        return landed[-1].damage if landed and number < landed[-1].round + landed[-1].lasts else 0

    seen = [each for each in doses if not each.is_hidden]
    return sum(max(in_round(n, seen), in_round(n, doses) * with_hidden) for n in range(rounds))


@pytest.mark.parametrize("seed", range(3))
async def test_doses_of_one_condition_are_counted_again_after_every_ruling(fight, seed):
    chance, doses, rounds, story = random.Random(seed), [], 0, []
    await fight.bob.ok("sheet", stats="hp 500")
    for step in range(24):
        move = chance.choice(["save", "round", "rule", "rule"] + ["save"] * (len(doses) < 3)) if step else "save"
        if move == "save" and len(doses) < 6:
            lasts, damage = chance.randint(1, 4), chance.randint(1, 9)
            is_hidden, failed = chance.random() < 0.25, chance.random() < 0.7
            inflicts, secrecy = f"Poisoned, {lasts} rounds, {damage} poison", "secret" if is_hidden else "open"
            card = await save(fight, "Tor", 1 if failed else 20, inflicts=inflicts, secrecy=secrecy)
            doses.append(Dose(card.id, rounds, lasts, damage, is_hidden, failed))
        elif move == "rule":
            dose = chance.choice(doses)
            move = "restore" if dose.void else chance.choice(["void", "succeed" if dose.failed else "forfeit"])
            await rule(fight, dose.id, move)
            dose.void, dose.failed = move == "void", dose.failed != (move in ("succeed", "forfeit"))
            move += f" {doses.index(dose)}"
        else:
            await fight.gm.ok("time round")
            rounds += 1
        story.append(move)
        for reader in fight.bob, fight.gm:
            expected = 500 - dealt(doses, rounds, with_hidden=reader is fight.gm)
            assert (await totals(reader))["Tor"] == expected, f"{story} {doses}"


async def test_back_damage_falls_before_later_healing_and_stops_at_a_removal(fight):
    first = await save(fight, "Tor", 20, inflicts="Poisoned, 3 poison")
    for _ in range(2):
        await fight.gm.ok("time round")
    await fight.gm.ok("hp heal", who="Tor", amount="4")
    await rule(fight, first.id, "forfeit")
    assert "28/30" in first
    await fight.gm.ok("effect remove", name="Poisoned")
    await fight.gm.ok("time round")
    for action, left in (("void", 30), ("restore", 28)):
        await rule(fight, first.id, action)
        assert ((await totals(fight.bob))["Tor"], await effects(fight.gm)) == (left, [])


async def test_back_damage_stops_at_the_first_save_that_might_have_ended_it(fight):
    first = await save(fight, "Tor", 20, inflicts="Poisoned, 3 poison, save ends")
    await fight.gm.ok("time round", count=3)
    await rule(fight, first.id, "forfeit")
    assert (await totals(fight.bob))["Tor"] == 27


async def test_dice_that_were_rolled_for_a_round_are_kept(fight):
    first = await save(fight, "Tor", 1, inflicts="Poisoned, 1d6 poison")
    fight.dice.load(5, 2)
    await pass_time(fight, "time round", count=2)
    await rule(fight, first.id, "void")
    fight.dice.load(1, 1)
    await rule(fight, first.id, "restore")
    assert (await totals(fight.bob))["Tor"] == 30 - 5 - 2


async def test_an_npc_that_a_ruling_raises_takes_the_rounds_that_it_missed(fight):
    await save(fight, "Goblin 1", 1, inflicts="Burning, 3 fire")
    blow = await save(fight, "Goblin 1", 1, damage="10")
    for _ in range(2):
        await fight.gm.ok("time round")
    await rule(fight, blow.id, "amend", damage="1")
    assert ((await totals(fight.gm))["Goblin 1"], await fallen(fight)) == (10 - 1 - 2 * 3, [])


async def test_a_revived_npc_owes_nothing_for_earlier_rounds(fight):
    first = await save(fight, "Goblin 1", 20, inflicts="Burning, 3 fire")
    await fight.gm.ok("time round")
    await fight.gm.ok("npc revive", who="Goblin 1")
    await rule(fight, first.id, "forfeit")
    assert (await totals(fight.gm))["Goblin 1"] == 10


async def test_a_players_total_keeps_hidden_back_damage(fight):
    first = await save(fight, "Tor", 20, inflicts="Cursed, 3 necrotic", secrecy="secret")
    await fight.gm.ok("time round")
    await fight.bob.ok("hp set", amount="20")
    await rule(fight, first.id, "forfeit")
    assert [(await totals(reader))["Tor"] for reader in (fight.bob, fight.gm)] == [20, 17]


async def test_an_amended_target_reaches_the_repeats_that_were_rolled(fight):
    first = await save(fight, "Tor", 1, target=18, inflicts="Poisoned, 3 poison, save ends")
    repeat = await answer_next_round(fight, 14)
    await fight.gm.ok("time round")
    await rule(fight, first.id, "amend", target=13)
    assert "14 vs DC 13\n❤️ 27/30\nNo longer Poisoned" in repeat
    assert ((await totals(fight.bob))["Tor"], await effects(fight.gm)) == (27, [])
    assert "Nothing is waiting" in await fight.bob.ok("pending")


async def test_a_hidden_saves_amendment_leaves_the_tables_repeats_alone(fight):
    await save(fight, "Tor", 1, target=18, inflicts="Held, save ends")
    hidden = await save(fight, "Tor", 1, target=18, inflicts="Held, save ends", secrecy="secret")
    await fight.gm.ok("time round")
    fight.dice.load(14)
    await fight.bob.press(fight.card, "Roll")
    seen = str(fight.public())
    await rule(fight, hidden.id, "amend", target=13)
    assert str(fight.public()) == seen


async def test_a_restored_save_asks_again_for_this_rounds_repeat(fight):
    first = await save(fight, "Tor", 1, inflicts="Held, save ends")
    await fight.gm.ok("time round")
    for action, waits in (("void", False), ("restore", True)):
        await rule(fight, first.id, action)
        assert ("Roll" in fight.card.buttons) == waits


async def test_a_death_save_made_while_dead_counts_once_an_earlier_one_is_void(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    saves = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=face) for face in ("1", "5", "15")]
    await rule(fight, saves[0].id, "void")
    assert await effects(fight.bob) == ["Dying · 1 success, 1 failure."]


async def test_voiding_a_natural_20_brings_back_the_count_that_it_cleared(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    _, lucky = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=face) for face in ("1", "20")]
    await fight.gm.ok("time round")
    await rule(fight, lucky.id, "void")
    assert (await effects(fight.bob), (await totals(fight.bob))["Tor"]) == (["Dying · 0 successes, 2 failures."], 0)


async def test_a_ruling_shows_a_former_owner_the_total_that_they_know(fight):
    card = await fight.ann.ok("save", what="WIS", target=30, damage="5", secrecy="private")
    await fight.ann.ok("character give", name="Mira", player=fight.bob)
    await rule(fight, card.id, "amend", damage="8")
    assert "32/40" in await fight.ann.ok("history list")


async def dying(game, face):
    return await game.gm.ok("save", what="Dying", who="Tor", rolled=str(face))


async def test_rulings_on_a_natural_20_follow_the_falls_on_either_side_of_it(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    await dying(fight, 5)
    lucky = await dying(fight, 20)
    await fight.gm.ok("hp damage", who="Tor", amount="3")
    await dying(fight, 5)
    for action, options, failures in (
        ("amend", {"bonus": "1"}, "1 failure"),
        ("void", {}, "2 failures"),
        ("restore", {}, "1 failure"),
    ):
        await rule(fight, lucky.id, action, **options)
        assert await effects(fight.bob) == [f"Dying · 0 successes, {failures}."]


@pytest.mark.parametrize(("change", "amount", "left"), [("damage", "9", 0), ("heal", "5", 6)])
async def test_a_late_natural_20_gives_its_point_at_the_time_of_the_save(fight, change, amount, left):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first = await dying(fight, 5)
    await fight.gm.ok(f"hp {change}", who="Tor", amount=amount)
    fight.dice.load(20)
    await rule(fight, first.id, "reroll")
    assert (await totals(fight.bob))["Tor"] == left


@pytest.mark.parametrize("ending", ["runs out", "is removed", "is renewed"])
async def test_back_damage_meets_the_defences_of_its_own_round(fight, ending):
    first = await save(fight, "Tor", 20, inflicts="Burning, 4 fire")
    await fight.gm.ok("time round")
    lasts = "2 rounds" if ending == "runs out" else "1h"
    await fight.bob.ok("effect add", name="Ward", defence="resistant", against="fire", duration=lasts)
    for _ in range(2):
        await fight.gm.ok("time round")
    if ending != "runs out":
        await fight.bob.ok("effect remove" if ending == "is removed" else "effect add", name="Ward")
    await fight.gm.ok("time round")
    await rule(fight, first.id, "forfeit")
    assert (await totals(fight.bob))["Tor"] == 30 - 4 - 2 - 2 - (2 if ending == "is renewed" else 4)


async def test_saves_after_what_becomes_a_third_success_are_moot(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, *_ = [await dying(fight, face) for face in (9, 12, 12, 4, 3)]
    await rule(fight, first.id, "amend", bonus="1")
    assert await effects(fight.bob) == ["Stable · 3 successes, 0 failures."]
    assert "a new count starts. 0 successes, 1 failure." in await dying(fight, 5)


@pytest.mark.parametrize("removal", [("skill fear", {"action": "remove"}), ("effect remove", {"name": "Aversion"})])
async def test_a_ruling_doesnt_bring_back_fear_that_was_removed(game, removal):
    await game.bob.ok("skill sheet", stats="mind 0")
    first = await game.gm.ok("skill horror", scene="Ooze", difficulty=14, threatening=True, who="Tor", rolled="6 6")
    await game.gm.ok(removal[0], who="Tor", **removal[1])
    await game.gm.ok("time round")
    for action, options in (("amend", {"target": 13}), ("void", {}), ("restore", {})):
        await rule(game, first.id, action, **options)
        assert "Stymied" not in await game.gm.ok("effect list")
    assert "Stymied" in await game.gm.ok("skill horror", scene="Ooze", who="Tor", rolled="7 6")
    assert "Stymied" in await game.gm.ok("effect list")


async def test_the_table_hears_the_count_after_a_ruling_on_an_earlier_death_save(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, _ = [await dying(fight, face) for face in (2, 1)]
    await rule(fight, first.id, "succeed")
    assert "Tor's count is now Dying: 1 success, 2 failures." in fight.public()[-1]


async def test_a_repeat_takes_the_target_that_spares_its_bearer_altogether(fight):
    first = await save(fight, "Tor", 9, target=18, inflicts="Held, save ends")
    repeat = await answer_next_round(fight, 14)
    await rule(fight, first.id, "amend", target=8)
    assert ("14 vs DC 8" in repeat, await effects(fight.gm)) == (True, [])


async def test_a_reroll_that_escapes_refunds_the_hero_point(game):
    await game.bob.ok("skill sheet", stats="dexterity 0, hero points 3")
    options = {"kind": "movement", "difficulty": 15, "edge": True, "hero_point": True}
    first = await game.gm.ok("skill save", who="Tor", rolled="1 1 2 2 3", **options)
    game.dice.load(8, 8)
    await rule(game, first.id, "reroll")
    assert "hero points **3**" in await game.bob.ok("skill sheet")


async def test_a_card_shows_the_hit_points_that_its_amended_repeats_leave(fight):
    first = await save(fight, "Goblin 1", 2, target=13, damage="5", inflicts="Burning, 3 fire, save ends")
    fight.dice.load(12)
    for _ in range(2):
        await fight.gm.ok("time round")
    await rule(fight, first.id, "amend", target=11)
    assert ("2/10" in first, "Down" in first, await fallen(fight)) == (True, False, [])


async def test_a_waiting_repeat_shows_the_new_target_when_that_frees_one_of_its_savers(fight):
    first = await save(fight, "party", 12, 2, target=13, inflicts="Held, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card
    await rule(fight, first.id, "amend", target=11)
    assert ("DC 11" in repeat, "1 waiting" in repeat) == (True, True)


async def test_a_void_saves_repeat_cannot_end_the_condition_that_it_had_replaced(fight):
    await save(fight, "Tor", 2, target=18, inflicts="Burning, save ends")
    second = await save(fight, "Tor", 2, what="DEX", target=5, inflicts="Burning, save ends")
    await fight.gm.ok("time round")
    call = fight.card
    await rule(fight, second.id, "void")
    assert "Roll" not in call.buttons
    assert "Still Burning" in await answer_next_round(fight, 17)


async def test_an_amended_bonus_reaches_repeats_even_while_their_condition_is_lifted(fight):
    first = await save(fight, "Tor", 9, inflicts="Burning, 5 fire, save ends")
    await answer_next_round(fight, 10)
    await rule(fight, first.id, "amend", bonus="3")
    await rule(fight, first.id, "forfeit")
    await fight.gm.ok("time round")
    assert await effects(fight.gm) == []
    assert (await totals(fight.gm))["Tor"] == 30 - 5


async def test_a_lifted_conditions_amended_repeat_does_not_end_the_one_before_it(fight):
    await save(fight, "Tor", 2, inflicts="Burning, save ends")
    second = await save(fight, "Tor", 11, inflicts="Burning, save ends")
    await answer_next_round(fight, 3)
    await rule(fight, second.id, "amend", bonus="30")
    assert await effects(fight.gm) == ["Burning · save ends"]


async def test_an_amended_target_reaches_a_repeat_that_a_later_landing_had_kept(fight):
    first = await save(fight, "Tor", 2, inflicts="Burning, save ends")
    await save(fight, "Tor", 2, what="DEX", inflicts="Burning, 2 fire")
    repeat = await answer_next_round(fight, 9)
    await rule(fight, first.id, "amend", target=9)
    assert "No longer Burning." in repeat
    assert await effects(fight.gm) == []
