"""Groups of NPCs that change, and NPCs that change hands."""

from tests.fights.steps import save, totals


async def test_a_gm_can_look_back_on_one_member_of_a_group(fight):
    await save(fight, "Goblin", 2, 15, 3)
    await save(fight, "Goblin 1", 4)
    luck = await fight.gm.ok("history luck", who="goblin 2")
    assert "Goblin 2" in luck
    listed = await fight.gm.ok("history list", who="Goblin 2")
    assert "Goblin 2" in listed
    assert "Goblin 1" not in listed
    assert "can't find" in await fight.bob.refused("history list", who="Goblin 2")


async def test_a_gm_is_asked_before_a_smaller_count_drops_the_wounded(fight):
    await save(fight, "Goblin 3", 2, damage="3")
    asked = await fight.gm.ok("npc add", name="Goblin", count=2)
    assert (await totals(fight.gm))["Goblin 3"] == 10 - 3
    await fight.gm.press(asked, "Drop them")
    assert "Goblin 3" not in await totals(fight.gm)


async def test_a_gm_who_gives_away_a_wounded_npc_is_told_what_its_player_does_not_know(fight):
    await fight.gm.ok("npc add", name="Wolf", stats="hp 20")
    await fight.gm.ok("hp damage", who="Wolf", amount="15")
    question = await fight.gm.ok("character give", name="Wolf", player=fight.bob.member)
    assert "20 hit points, and it has 5" in await fight.gm.press(question, "Give")


async def test_healing_a_group_leaves_its_fallen_down(fight):
    await save(fight, "Goblin", 2, 2, 20, damage="10")
    assert "Left out, down: Goblin 1 and Goblin 2" in await fight.gm.ok("hp heal", who="Goblin", amount="2")
    await fight.gm.ok("hp heal", who="Goblin 2", amount="2")
    assert list((await totals(fight.gm)).values())[2:] == [0, 2, 7]
