"""One random fight is played twice, and the second time hidden conditions of the same names are mixed into it."""

import random
import re
from collections import namedtuple

import pytest

Step = namedtuple("Step", "is_hidden command options of_step", defaults=[None])
FAMILIES = (("Sickened 1", "Sickened 2", "Sickened 3"), ("2 persistent fire", "5 persistent fire"), ("Poisoned",))
# Every die that the bot throws shows 10, so a repeat succeeds against the lower target and fails against the higher.
TARGETS = (8, 15, 15)
RULINGS = (
    *({"action": action} for action in ("succeed", "void", "restore")),
    *({"action": "amend", "target": target} for target in (1, 8, 15)),
)


def story(seed, length=14):
    chance, steps = random.Random(seed), []
    pick, names = chance.choice, chance.choice(FAMILIES)
    deals = [None] if "fire" in names[0] else [None, "2 poison", "5 poison"]
    # A blind save counts the bonuses that the GM knows of, and a reveal shows them, so a story has one or the other.
    bonuses = pick([[None], [None, "-1"]])
    for _ in range(length):
        is_hidden, lasts = chance.random() < 0.4, pick([None, None, "1 round", "2 rounds", "encounter"])
        parts = (pick(names), lasts, pick(deals), pick(bonuses), pick([None, "save ends"]))
        save = {"what": "CON", "who": "Mira", "target": pick(TARGETS), "rolled": pick(["2", "2", "12"])}
        save |= {"inflicts": ", ".join(filter(None, parts))}
        save["secrecy"] = "secret" if is_hidden else pick(["open", "open", "open", "hidden-dc", "private", "blind"])
        name = "Persistent fire" if "fire" in names[0] else pick(names)
        effect = {"who": "Mira", "name": name, "hidden": is_hidden, "duration": lasts, "ongoing": pick(deals)}
        choices = [*[Step(is_hidden, "save", save)] * 5, Step(is_hidden, "effect add", effect)]
        choices += [*[Step(False, "time round", {})] * 3, Step(False, "time end-encounter", {})]
        if saves := [place for place, each in enumerate(steps) if each.command == "save"]:
            earlier = steps[place := pick(saves)]
            choices += [Step(earlier.is_hidden, "gm ruling", pick(RULINGS), place)] * 3
            if earlier is steps[-1] and earlier.options["secrecy"] == "blind" and not any(bonuses):
                choices = [Step(False, "gm reveal", {}, place)]
        steps.append(pick(choices))
    return steps


async def seen_of(game, steps, *, with_hidden):
    """All that Ann, whose character it is, has been shown."""
    await game.gm.ok("table settings", ruleset="d20")
    await game.ann.ok("sheet", stats="CON 10, hp 300")
    ids, asked = {}, []
    for place, step in enumerate(steps):
        if with_hidden or not step.is_hidden:
            options = step.options | {"save": ids.get(step.of_step)}
            answer = await game.gm.do(step.command, **{k: v for k, v in options.items() if v is not None})
            if "Separate save" in answer.buttons:
                await game.gm.press(answer, "Separate save")
            if step.command == "save":
                ids[place] = (await game.gm.last_roll())["id"]
        asked += [await game.ann.ok("effect list")]
    asked += [await game.ann.ok("hp list")]
    varying = "|".join([r"https\S+", r"<[@#]\d+>", *(code for (code,) in game.sql("SELECT code FROM roll_sets"))])
    return [re.sub(varying, "", each.text) for each in (*game.public(), *game.ann.dms, *asked)]


# Each of the last three brings out a leak that is too rare for the first few to meet.
@pytest.mark.parametrize("seed", [*range(5), 278, 403, 1099])
async def test_hidden_namesakes_change_nothing_that_a_player_sees(game, monkeypatch, seed):
    monkeypatch.setattr(game.dice, "_loaded", lambda sides: min(10, sides))
    other = await game.another_server(game.guild.name)
    await other.seat()
    steps = story(seed)
    assert await seen_of(game, steps, with_hidden=True) == await seen_of(other, steps, with_hidden=False)
