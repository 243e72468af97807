"""A seeded state machine plays random games twice, with different hidden facts, while two people pry."""

import random

import pytest

from tests.harness import Form
from tests.secrecy.twins import differences, twin

STEPS = 45
SPELLS, SCENES = ("Sleep", "Poison"), ("Pit", "Ghoul")


class Machine:
    """`shared` makes the same choices in both twins, and `hidden` makes different ones."""

    def __init__(self, witness, seed, number):
        self.witness, self.game, self.do = witness, witness.game, witness.do
        self.gm, self.ann = self.game.gm, self.game.ann
        self.shared, self.hidden = random.Random(seed), random.Random(f"{seed} {number}")
        self.blind_saves, self.open_saves = [], []

    async def set_up(self):
        await self.do(self.gm, "table settings", typed_dice=True)
        await self.do(self.gm, "npc add", name="Imp", count=2)
        for who in ("Mira", "Tor", "Imp"):
            await self.do(self.gm, "skill sheet", who=who, stats="mind 1, dexterity 2, intelligence 1, hero points 9")
            await self.do(self.gm, "percentile sheet", who=who, stats="CON 30, WP 35, level 9")
            await self.do(self.gm, "percentile gear", who=who, name="Cloak", bonus="1d4", material="cloth")
            await self.do(self.gm, "percentile gear", who=who, name="Flask", material="potion")

    def trial(self, chooser, name=None):
        difficulty, spell = chooser.randint(6, 18), chooser.choice(SPELLS)
        trials = {
            "percentile save": {"kind": chooser.choice(["normal", "mental"]), "against": spell, "bonus": "60"},
            "percentile item": {"attack": chooser.choice(["acid", "lightning", "fall"])},
            "skill save": {"kind": chooser.choice(["mind", "movement"]), "difficulty": difficulty, "against": spell},
            "skill horror": {"scene": chooser.choice(SCENES), "difficulty": difficulty},
            "skill cast": {"spell_level": difficulty // 3, "boost": "save"},
        }
        name = name or chooser.choice(list(trials))
        return name, trials[name]

    def blind_trial(self):
        """The ruleset of a blind save isn't secret, but which of its trials it was is."""
        kinds = self.shared.choice(
            [["percentile save", "percentile item"], ["skill save", "skill horror", "skill cast"]]
        )
        return self.trial(self.hidden, self.hidden.choice(kinds))

    async def secret_saves(self):
        for _ in range(self.hidden.randint(0, 2)):
            command, options = self.trial(self.hidden)
            await self.do(
                self.gm, command, who=self.hidden.choice(["Mira", "party", "Imp"]), secrecy="secret", **options
            )

    async def blind_save(self):
        command, options = self.blind_trial()
        options |= {"material": "metal"} if command == "percentile item" else {}
        self.blind_saves.append((await self.do(self.gm, command, who="Mira", secrecy="blind", **options)).id)

    async def blind_call(self):
        command, options = self.trial(self.hidden, self.hidden.choice(["skill save", "skill horror"]))
        options |= {"call": True} if command == "skill horror" else {}
        self.blind_saves.append(
            (await self.do(self.gm, command.replace("save", "call"), secrecy="blind", **options)).id
        )

    async def veiled_call(self):
        chart = self.hidden.choice(["written", "sealed"])
        await self.do(
            self.gm, "mixed call", need=self.hidden.randint(2, 20), chart=chart, against=self.hidden.choice(SPELLS)
        )

    async def open_save(self):
        command, options = self.trial(self.shared)
        if command in ("skill save", "skill horror") and self.shared.random() < 0.5:
            options["hero_point"] = True
        answer = await self.do(self.ann, command, **options)
        self.open_saves += [] if answer.refused else [answer.id]

    async def players_own_blind_save(self):
        command, options = self.trial(self.shared, self.shared.choice(["skill horror", "percentile save"]))
        rolled = "3 4" if command == "skill horror" else "40"
        await self.do(self.ann, command, secrecy="blind", rolled=rolled, **options)

    async def probe(self):
        await self.do(self.ann, "skill horror", scene=self.shared.choice(SCENES))
        await self.do(self.ann, "skill fear", action="recover", secrecy=self.shared.choice(["open", "blind"]))
        await self.do(self.ann, "effect remove", name="Omen")
        await self.do(self.ann, "character create", name="Shade")
        await self.do(self.ann, "character use", name="Mira")

    async def hidden_preparations(self):
        effect = self.hidden.choice([{"bonus": "-3"}, {"bonus": "2d4"}, {"immune": True, "against": "Poison, mind"}])
        await self.do(
            self.gm,
            "effect add",
            who="Mira",
            name="Omen",
            hidden=True,
            duration=f"{self.hidden.randint(1, 3)} rounds",
            **effect,
        )
        if self.hidden.random() < 0.5:
            await self.do(self.gm, "npc add", name="Shade")
            await self.do(self.gm, "preset add", name="Ambush")

    async def ruling(self):
        if self.blind_saves:
            action = self.hidden.choice(["forfeit", "next-worst", "reroll", "inspect"])
            await self.do(self.gm, "gm ruling", save=self.shared.choice(self.blind_saves), action=action)
        if self.open_saves:
            action = self.shared.choice(["forfeit", "reroll", "void"])
            await self.do(self.gm, "gm ruling", save=self.shared.choice(self.open_saves), action=action)

    async def time_passes(self):
        command, options = self.shared.choice(
            [("time round", {}), ("time end-encounter", {}), ("time pass", {"duration": "1h"})]
        )
        await self.do(self.gm, command, **options)

    async def fear(self):
        await self.do(self.gm, "skill fear", action=self.shared.choice(["escalate", "remove"]))

    async def press_old_buttons(self):
        """Any button on any message that they can see, however old."""
        person = self.shared.choice([self.ann, self.game.admin])
        cards = [seen for seen in self.game.public() if seen.buttons]
        for seen in self.shared.sample(cards, min(2, len(cards))):
            answer = await person.press(seen, self.shared.choice(seen.buttons))
            if isinstance(answer, Form):
                self.witness.note(person, answer)
                await answer.submit(**({"switches": ["hero_point"]} if "switches" in answer.inputs else {}))

    async def play(self):
        await self.set_up()
        moves = [self.secret_saves, self.blind_save, self.blind_call, self.veiled_call, self.players_own_blind_save]
        moves += [self.probe, self.hidden_preparations, self.ruling, self.time_passes, self.fear]
        moves += [self.open_save, self.press_old_buttons] * 3
        for _ in range(STEPS):
            await self.shared.choice(moves)()
        for person in (self.ann, self.game.admin):
            await self.witness.snoop(person)
        return [line for person in (self.ann, self.game.admin) for line in await self.witness.record(person)]


@pytest.mark.parametrize("seed", range(2, 6))
async def test_a_player_and_a_manager_see_the_same_in_both_games(tmp_path, seed):
    records, truths = [], []
    for number in (0, 1):
        async with twin(tmp_path, number) as witness:
            records.append(await Machine(witness, seed, number).play())
            truths.append([row["faces"] for row in await witness.game.gm.export()])
    assert truths[0] != truths[1]
    assert differences(*records) == []
