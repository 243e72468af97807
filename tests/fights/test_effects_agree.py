"""Plays at random, and compares what a card says with what /effect list shows and what the next save uses."""

import random
import re

import pytest

from tests.fights.steps import effects, rule

# From the chapter, with the penalty that each brings.
REACTIONS = {"Stymied": -2, "Aversion": -4, "Mental shock": 0, "Obsession": 0}
REACTIONS |= dict.fromkeys(("Disgust", "Senseless rage", "Nausea", "Repulsion"), 0)
GRIPS = {"Mental shock": "Stunned", "Senseless rage": "Raging"}


def number(text):
    return int(text.replace("−", "-").replace(" ", ""))


def bonuses_listed(lines):
    found = []
    for line in lines:
        name, _, rest = line.partition(" · ")
        if REACTIONS.get(name):
            found.append((name, REACTIONS[name]))
        elif bonus := re.match(r"[+−]\d+(?= ·|$)", rest):
            found.append((name, number(bonus[0])))
    return sorted(found)


def bonuses_used(card):
    terms = re.findall(r"([+−]) ([A-Z][a-z]+(?: failure)?) (\d+)", card.text.partition("⚖️")[0])
    return sorted((name, number(sign + amount)) for sign, name, amount in terms)


def assert_listed(card, scene, lines):
    """A horror card's outcome is all that is listed for its scene, besides a month of revulsion."""
    text = card.text.partition("⚖️")[0]
    expected = {"Hardened"} if re.search("Never needs|Immune", text) else {"Last failure"}
    for reaction in (name for name in REACTIONS if f"{name}:" in text):
        names = {line.partition(" · ")[0] for line in lines if scene in line}
        assert names - {"Revulsion"} == {"Last failure", reaction, GRIPS.get(reaction, reaction)}
        assert f"Last failure · {re.search(r'−[0-9] on the next save.*', text)[0]}" in lines
    assert expected <= {line.partition(" · ")[0] for line in lines if scene in line}


class Evening:
    def __init__(self, game, seed):
        self.game, self.pick, self.cards, self.listed = game, random.Random(seed).choice, [], []
        self.scene = 0

    async def horror(self):
        scene = f"Scene{self.pick([self.scene, self.scene + 1])}x"
        faces = f"{self.pick(range(3, 9))} {self.pick(range(3, 9))}"
        options = {"difficulty": 15, "threatening": self.pick([True, False]), "rolled": faces}
        card = await self.game.gm.ok("skill horror", who="Mira", scene=scene, **options)
        if "Immune" in card:
            assert f"Hardened · Immune to {scene}." in self.listed
            self.scene += 1
            return
        carried = [("Last failure", number(e[15:17])) for e in self.listed if e.endswith(f"save against {scene}.")]
        assert bonuses_used(card) == sorted(bonuses_listed(self.listed) + carried)
        self.cards.append(card)
        assert_listed(card, scene, await effects(self.game.ann))
        if self.pick([True, False]):
            await rule(self.game, card.id, "amend", target=self.pick(range(10, 20)))
            assert_listed(card, scene, await effects(self.game.ann))

    async def add(self):
        options = {"bonus": self.pick(["1", "2", "-3", None]), "duration": self.pick(["1 round", "3 rounds", None])}
        options = {name: value for name, value in options.items() if value}
        author = self.pick([self.game.gm, self.game.ann])
        card = await author.do("effect add", who="Mira", name=self.pick(["Bless", "Hexed"]), **options)
        if not card.refused:
            assert re.search(r"• (.*)", card.text)[1] in await effects(self.game.ann)

    async def inflict(self):
        inflicts = self.pick(["Hexed, -1, 2 rounds", "Hexed, -2, save ends"])
        self.cards.append(
            await self.game.gm.ok("skill save", who="Mira", difficulty=18, bonus="-30", inflicts=inflicts)
        )
        assert ("Hexed", number(inflicts[7:9])) in bonuses_listed(await effects(self.game.ann))

    async def remove(self):
        name = self.pick(["Bless", "Hexed"])
        await self.game.gm.do("effect remove", who="Mira", name=name)
        assert not any(line.startswith(name) for line in await effects(self.game.ann))

    async def ruling(self):
        action = self.pick(["void", "restore", "succeed", "reroll", "forfeit"])
        await self.game.gm.do("gm ruling", save=self.pick(self.cards[-4:]).id, action=action)

    async def fear(self):
        await self.game.gm.do("skill fear", action=self.pick(["escalate", "recover", "recover", "remove"]), who="Mira")

    async def time(self):
        await self.game.gm.ok(self.pick(["time round", "time round", "time end-encounter"]))
        for call in [each for each in self.game.public()[-6:] if "Roll" in each.buttons]:
            await self.game.gm.press(call, "Roll the rest")


@pytest.mark.parametrize("seed", range(3))
async def test_a_card_the_list_and_the_next_save_agree(game, seed):
    await game.ann.ok("skill sheet", stats="mind 0")
    play = Evening(game, seed)
    moves = [play.horror, play.horror, play.add, play.inflict, play.remove, play.ruling, play.fear, play.time]
    for step in range(40):
        await (play.pick(moves) if step else play.horror)()
        play.listed = await effects(game.ann)
        bonuses = bonuses_listed(play.listed)
        card = await game.ann.ok("skill save", kind="mind", difficulty=10)
        assert bonuses_used(card) == bonuses, step
        assert len([name for name, _ in bonuses if name == "Hexed"]) <= 1, step
