"""Two saves that differ only in hidden facts look the same to a player."""

import pytest

from bot.game.secrecy import views as policy
from bot.game.secrecy.views import Secrecy, Visibility
from tests.secrecy.twins import differences, options_in, twin

TARGETS = ("difficulty", "dc", "level", "need", "chance")


async def saves_in_every_ruleset(witness, number, secrecy):
    """A save, a call, an NPC, a preset, rulings and a reveal, each with the twin's own hidden facts."""
    game, gm, do = witness.game, witness.game.gm, witness.do
    await do(gm, "npc add", name="Imp", count=2)
    await do(gm, "npc add", name=f"Unseen {number}")
    await do(gm, "effect add", who="Mira", name=f"Curse {number}", bonus=f"-{number + 1}d4", hidden=True)
    for who in ("Mira", "Tor", "Imp"):
        await do(gm, "codex sheet", who=who, stats="CON 12")
        await do(gm, "skill sheet", who=who, stats="dexterity 2")
    for name, ruleset in game.bot.world.rulesets.items():
        options = options_in(ruleset.example) | {"secrecy": secrecy, "damage": "2d6"}
        target = next(option for option in TARGETS if option in options)
        if secrecy != "open" or ruleset.veil:
            options[target] += number
        if secrecy not in ("open", "hidden-dc") or ruleset.veil:
            options["against"] = f"Hazard {number}"
        elif secrecy == "hidden-dc":  # The outcome is seen, so both twins must be sure to fail.
            options["bonus"] = "-200"
        save = await do(gm, f"{name} save", who="Mira, Imp", **options)
        assert not save.refused, save
        await do(gm, "preset add", name=f"{name} {number}")
        await do(gm, "preset use", name=f"{name} {number}", who="Mira")
        await do(gm, "gm ruling", save=save.id, action="reroll")
        if "against" in options and options["against"].startswith("Hazard"):
            await do(gm, "gm ruling", save=f"{save.id}-1", action=("forfeit", "void")[number])
        await do(gm, "gm reveal", save=save.id, user=gm)
        if secrecy != "secret":
            await do(gm, f"{name} call", who="party, Imp", **options)
            call = game.card
            witness.note(game.bob, await game.bob.press(call, "Roll with…"))
            await game.ann.press(call, "Roll")
            await gm.press(call, "Close")
            await do(
                gm, "gm ruling", save=f"{call.id}-{3 + number * (secrecy in ('private', 'blind'))}", action="forfeit"
            )
            copy = await gm.press(call, "GM tools")
            if "Again for those who failed" in copy.buttons:
                await gm.press(copy, "Again for those who failed")
    await do(gm, "time end-encounter")


async def what_onlookers_saw(folder, secrecy):
    records = []
    for number in (0, 1):
        async with twin(folder, number) as witness:
            await saves_in_every_ruleset(witness, number, secrecy)
            game = witness.game
            onlookers = [game.admin] if secrecy == "private" else [game.admin, game.ann, game.bob]
            for person in onlookers:
                await witness.snoop(person)
            records.append([line for person in onlookers for line in await witness.record(person)])
            assert "Curse" in await game.gm.ok("effect list")
    return records


@pytest.mark.parametrize("secrecy", ["open", "hidden-dc", "private", "blind", "secret"])
async def test_hidden_facts_change_nothing_that_a_player_sees(tmp_path, secrecy):
    first, second = await what_onlookers_saw(tmp_path, secrecy)
    assert len(first) > 40
    assert differences(first, second) == []


async def test_the_comparison_notices_a_planted_leak(tmp_path, monkeypatch):
    monkeypatch.setitem(policy._ROLES, Visibility.WHO, frozenset(policy.Purpose))
    first, second = await what_onlookers_saw(tmp_path, Secrecy.BLIND.value)
    assert differences(first, second) != []
