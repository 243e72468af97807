"""/help's examples work as printed, for whoever is reading."""

import re

import pytest

from tests.docs.test_manual import run
from tests.harness import Form

RULESETS = ("codex", "d20", "mixed", "percentile", "pool", "skill")


async def follow_help(person):
    """Run every example, in order. Gives the text."""
    guide = await person.ok("help")
    assert guide.private
    assert len(guide.text) < 1_000
    examples = re.findall(r"`(/.*?)`", guide.text)
    for example in examples:
        answer = await run(person, example)
        assert not isinstance(answer, Form)
        assert "Cancel" not in answer.buttons, example
    assert len(examples) > 4
    return guide.text


@pytest.mark.parametrize("ruleset", RULESETS)
async def test_the_examples_are_in_the_tables_ruleset(game, ruleset):
    await game.bob.ok("character use", name="none")
    await game.gm.ok("table settings", ruleset=ruleset)
    assert "/sheet stats:" in await follow_help(game.ann)
    assert "/sheet stats:" not in await game.ann.ok("help")
    assert "/call what:" in await follow_help(game.gm)


async def test_a_players_examples_use_what_their_sheet_has(game):
    for ruleset, stats, save in (
        ("d20", "Fort +5", "/save what:Fortitude target:15`"),
        ("d20", "Fort none, Wands 13", "/save what:Wands`"),
        ("pool", "Nerve 4", "/save what:Nerve target:"),
        ("percentile", "WP 15, level 2", "/save what:mental`"),
        ("codex", "WIS 12", "/save what:Wisdom target:"),
    ):
        await game.gm.ok("table settings", ruleset=ruleset)
        await game.ann.ok("sheet", stats=stats)
        assert save in await follow_help(game.ann)
    await game.gm.ok("table settings", gm_only=True)
    assert "/save" not in await follow_help(game.ann)


async def test_without_a_ruleset_the_examples_are_long_commands(game):
    await game.ann.ok("codex sheet", stats="WIS 12")
    assert "/codex save ability:Wisdom dc:" in await follow_help(game.ann)
    await game.gm.ok("npc add", name="Goblin", count=2)
    assert "Goblin" not in await follow_help(game.gm)


async def test_those_with_nobody_to_roll_for_are_given_a_button(empty):
    await empty.admin.ok("gm add", user=empty.gm)
    await empty.gm.ok("table settings", ruleset="d20")
    assert (await empty.ann.ok("help")).buttons == ["Join"]
    await follow_help(empty.gm)
    invitation = await empty.gm.press(await empty.gm.ok("help"), "Invite players")
    assert (invitation.private, invitation.buttons) == (False, ["Join"])
