"""Time that passes while a call still waits."""

import pytest

MOVES = [
    ("1 round", "time round", {}),
    ("1 minute", "time round", {"count": 10}),
    ("1 hour", "time pass", {"duration": "2h"}),
    ("encounter", "time end-encounter", {}),
]


async def call_under(game, duration, **more):
    await game.gm.ok("effect add", who="Mira", name="Guard", bonus="5", duration=duration, **more)
    await game.gm.ok("call", what="DEX", target=12)
    return game.card


@pytest.mark.parametrize(("duration", "command", "options"), MOVES)
async def test_whoever_would_lose_an_effect_can_be_rolled_for_first(fight, duration, command, options):
    call = await call_under(fight, duration)
    asked = await fight.gm.ok(command, **options)
    assert asked.private
    assert "Mira's Guard" in asked
    fight.dice.load(8)
    await fight.gm.press(asked, "Roll for them first")
    assert [(row["character"], row["total"]) for row in await fight.gm.export()] == [("Mira", 13)]
    assert "1 waiting" in call
    assert "Guard" not in await fight.gm.ok("effect list")


async def test_going_on_leaves_the_call_waiting(fight):
    call = await call_under(fight, "1 round")
    await fight.gm.press(await fight.gm.ok("time round"), "Go on")
    fight.dice.load(8)
    await fight.ann.press(call, "Roll")
    assert (await fight.gm.last_roll())["total"] == 8


@pytest.mark.parametrize(("duration", "more"), [("2 rounds", {}), ("1 round", {"hidden": True})])
async def test_an_effect_that_lasts_or_is_hidden_raises_no_question(fight, duration, more):
    await call_under(fight, duration, **more)
    card = await fight.gm.ok("time round")
    assert (card.private, card.buttons) == (False, ["Next round"])
