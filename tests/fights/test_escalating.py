"""A ruling on a save that was made before its scene turned threatening."""

import pytest

from tests.fights.steps import effects, rule


@pytest.fixture
async def pit(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    return game


async def horror(game, faces):
    return await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled=faces)


async def reactions(game):
    return [line.split(" · ")[0] for line in await effects(game.gm) if not line.startswith("Last failure")]


async def test_a_recovery_before_the_turn_stands_until_it_is_voided(pit):
    first = await horror(pit, "5 5")
    recovery = await pit.gm.ok("skill fear", action="recover", who="Mira", rolled="8 8")
    await pit.gm.ok("skill fear", action="escalate")
    await rule(pit, first.id, "amend", target=13)
    assert await reactions(pit) == ["Shaken"]
    await rule(pit, recovery.id, "void")
    assert await reactions(pit) == ["Aversion"]
    await rule(pit, recovery.id, "restore")
    assert await reactions(pit) == ["Shaken"]


@pytest.mark.parametrize("wait", ["11 minutes", "1 hour"])
async def test_a_reaction_that_was_over_is_not_escalated(pit, wait):
    first = await horror(pit, "4 4")
    await pit.gm.ok("time end-encounter")
    await pit.gm.ok("time pass", duration=wait)
    await pit.gm.ok("skill fear", action="escalate")
    assert await reactions(pit) == []
    await rule(pit, first.id, "amend", target=13)
    assert await reactions(pit) == []


async def test_an_escalated_reaction_keeps_its_own_beginning(pit):
    first = await horror(pit, "5 6")
    await pit.gm.ok("time end-encounter")
    await pit.gm.ok("time pass", duration="5 minutes")
    await pit.gm.ok("skill fear", action="escalate")
    await pit.gm.ok("time pass", duration="6 minutes")
    await rule(pit, first.id, "void")
    assert await reactions(pit) == []
    await rule(pit, first.id, "restore")
    assert await reactions(pit) == ["Stymied"]


async def test_shock_comes_round_three_rounds_after_the_turn(pit):
    first = await horror(pit, "4 4")
    await pit.gm.ok("time round", count=9)
    await pit.gm.ok("skill fear", action="escalate")
    await rule(pit, first.id, "amend", target=13)
    asked = []
    for _ in range(3):
        await pit.gm.ok("time round")
        asked.append("Roll" in pit.card.buttons)
    assert asked == [False, False, True]


async def test_a_ruling_that_changes_the_row_changes_the_escalated_reaction(pit):
    first = await horror(pit, "4 4")
    await pit.gm.ok("skill fear", action="escalate")
    assert await reactions(pit) == ["Mental shock", "Stunned"]
    await rule(pit, first.id, "amend", target=10)
    assert await reactions(pit) == ["Aversion"]
