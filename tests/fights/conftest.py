import pytest


@pytest.fixture
async def fight(game):
    """A d20 table at which every save is a bare die. Mira resists fire, and three goblins resist poison."""
    scores = "DEX 10, CON 10, WIS 10"
    await game.gm.ok("table settings", ruleset="d20")
    await game.ann.ok("sheet", stats=f"{scores}, hp 40, resistant fire")
    await game.bob.ok("sheet", stats=f"{scores}, hp 30")
    await game.gm.ok("npc add", name="Goblin", count=3, stats=f"{scores}, hp 10, resistant poison")
    return game
