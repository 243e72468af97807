"""Two saves that differ only in hidden facts look the same to a player."""

import shlex
from functools import partial

import pytest

from bot.game.secrecy import views
from tests.secrecy.twins import leak_in

TARGETS = ("difficulty", "dc", "level", "need", "chance")


def options_in(example):
    pairs = (word.split(":", 1) for word in shlex.split(example))
    return {name: int(value) if value.isdigit() and name != "bonus" else value for name, value in pairs}


async def saves_in_every_ruleset(witness, number, secrecy):
    """A save, a call, an NPC, a preset, rulings and a reveal, each with the twin's own hidden facts.

    It uses each ruleset's own example, so a ruleset that is added is covered too.
    """
    game, gm, do, ok = witness.game, witness.game.gm, witness.do, witness.ok
    await ok(gm, "npc add", name="Imp", count=2)
    await ok(gm, "npc add", name=f"Unseen {number}")
    await ok(gm, "effect add", who="Mira", name=f"Curse {number}", bonus=f"-{number + 1}d4", hidden=True)
    for who in ("Mira", "Tor", "Imp"):
        await ok(gm, "codex sheet", who=who, stats="CON 12")
        await ok(gm, "d20 sheet", who=who, stats="DEX 12")
        await ok(gm, "skill sheet", who=who, stats="dexterity 2")
    for name, ruleset in game.bot.world.rulesets.items():
        options = options_in(ruleset.example) | {"secrecy": secrecy, "damage": "2d6"}
        target = next(option for option in TARGETS if option in options)
        hides_outcome = secrecy not in ("open", "hidden-dc") or ruleset.hidden_die
        options[target] += number if secrecy != "open" or ruleset.hidden_die else 0
        if hides_outcome:
            options["against"] = f"Hazard {number}"
        else:  # The outcome is seen, so both twins must be sure to fail.
            options["bonus"] = "-200"
        save = await ok(gm, f"{name} save", who="Mira, Imp", **options)
        await ok(gm, "preset add", name=f"{name} {number}")
        await ok(gm, "preset use", name=f"{name} {number}", who="Mira")
        await ok(gm, "gm ruling", save=save.id, action="reroll")
        if hides_outcome:
            await ok(gm, "gm ruling", save=f"{save.id}-1", action=("forfeit", "void")[number])
        await do(gm, "gm reveal", save=save.id, user=gm)
        if secrecy != "secret":
            await ok(gm, f"{name} call", who="party, Imp", **options)
            call = game.card
            await witness.press(game.bob, call, "Roll with…")
            await witness.press(game.ann, call, "Roll")
            await witness.press(gm, call, "Close")
            await ok(gm, "gm ruling", save=f"{call.id}-{3 + number * bool(hides_outcome)}", action="forfeit")
            copy = await witness.press(gm, call, "GM tools")
            if "Again for those who failed" in copy.buttons:
                await witness.press(gm, copy, "Again for those who failed")
            if "Close" in game.card.buttons:
                await witness.press(gm, game.card, "Close")
    await ok(gm, "time end-encounter")
    assert "Curse" in await ok(gm, "effect list")
    return [game.admin] if secrecy == "private" else None


@pytest.mark.parametrize("secrecy", ["open", "hidden-dc", "private", "blind", "secret"])
async def test_hidden_facts_change_nothing_that_a_player_sees(tmp_path, secrecy):
    assert await leak_in(tmp_path, partial(saves_in_every_ruleset, secrecy=secrecy)) == ""


async def test_the_comparison_notices_a_planted_leak(tmp_path, monkeypatch):
    async def blind_save(witness, _):
        await witness.ok(witness.game.gm, "pool save", difficulty=12, who="party", secrecy="blind")

    monkeypatch.setattr(views, "_cut", lambda result, *_: result)
    assert await leak_in(tmp_path, blind_save)


@pytest.mark.parametrize("by_hand", [False, True])
async def test_which_namesake_an_effect_replaces_shows_nothing_of_a_hidden_one(tmp_path, by_hand):
    async def script(witness, number):
        game, failing = witness.game, {"difficulty": 99, "who": "Mira"}
        if number:
            await witness.ok(game.gm, "pool save", inflicts="Poisoned, -5", secrecy="secret", **failing)
        with game.dice.alike(0.5):
            await witness.ok(game.ann, "pool save", inflicts="Poisoned, -2", secrecy="private", **failing)
        if by_hand:
            await witness.ok(game.gm, "effect add", who="Mira", name="Poisoned", bonus="-1")
        else:
            await witness.ok(game.gm, "pool save", inflicts="Poisoned, -1", **failing)

    assert await leak_in(tmp_path, script) == ""


async def test_the_order_in_which_effects_end_shows_nothing_of_a_hidden_tick(tmp_path):
    async def script(witness, number):
        gm = witness.game.gm
        for name, duration in (("Bless", "3 rounds"), ("Haste", "2 rounds")):
            await witness.ok(gm, "effect add", who="Mira", name=name, duration=duration)
        if number:
            await witness.ok(gm, "effect add", who="Tor", name="Leeches", ongoing="1", hidden=True)
        asked = await witness.ok(gm, "time round", count=3)
        if number:
            await witness.press(gm, asked, "Roll it all")

    assert await leak_in(tmp_path, script) == ""
