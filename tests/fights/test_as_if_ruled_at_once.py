"""Plays one random story for two characters. Tor's saves are overruled later, and Mira's go that way at once."""

import random
from collections import namedtuple
from itertools import pairwise

import pytest

from tests.fights.steps import effects, rule, totals

Save = namedtuple("Save", "number command options first last")  # `first` and `last` are bonuses; None is void.
Ruling = namedtuple("Ruling", "number bonus")
Each = namedtuple("Each", "person command options")  # Done once for each of the two.
Time = namedtuple("Time", "command options")
SUCCEEDS, FAILS = "+150", "+0"
# With these bands, no penalty can move a failure against difficulty 100 out of the row that its bonus aims at.
BANDS = "aversion from 25, shock from 50, obsession from 75"
ROWS = ("+88", "+65", "+40", FAILS)


def condition_step(pick, secrecies):
    """Whether something done by hand merges with a hidden effect is settled at the time, so those aren't mixed."""
    lasts, deals = pick([None, None, "1 round", "2 rounds", "9 rounds", "encounter"]), pick([None, "2 fire", "5 fire"])
    effect = {"name": "Burning", "duration": lasts, "ongoing": deals, "hidden": secrecies == ["secret"]}
    effect |= pick([{}, {}, {"bonus": "-1"}])
    names = pick(["Burning", "Burning", "Prone and Burning"])
    inflicts = ", ".join(filter(None, (names, lasts, deals, pick([None, None, "-2"]))))
    options = {"what": "CON", "target": 100, "inflicts": inflicts, "rolled": "10", "damage": pick([None, "4"])}
    options["secrecy"] = pick(secrecies)
    by_hand = [*[Each("gm", "effect add", effect)] * 2, Each("gm", "effect remove", {"name": "Burning"})]
    save = Save(0, "save", options, pick([SUCCEEDS, FAILS]), pick([SUCCEEDS, FAILS, FAILS, None]))
    return pick(
        [
            *[save] * 5,
            *[Time("time round", {})] * 4,
            Time("time round", {"count": 3}),
            Time("time end-encounter", {}),
            *by_hand * (len(secrecies) == 1),
            Each("gm", "hp heal", {"amount": "6"}),
        ]
    )


def degree_step(pick, secrecies):
    name = pick(["Sickened 1", "Sickened 2", "Sickened 3", "2 persistent fire", "5 persistent fire"])
    inflicts = ", ".join(filter(None, (name, pick([None, None, "1 round", "2 rounds", "encounter"]))))
    options = {"what": "CON", "target": 100, "inflicts": inflicts, "rolled": "10", "secrecy": pick(secrecies)}
    save = Save(0, "save", options, pick([SUCCEEDS, FAILS]), pick([SUCCEEDS, FAILS, FAILS, None]))
    by_hand = [Each("gm", "effect add", {"name": "Sickened 1"}), Each("gm", "effect remove", {"name": "Sickened"})]
    return pick([*[save] * 8, *[Time("time round", {})] * 3, *by_hand * (secrecies == ["open"])])


def horror_step(pick, secrecies):
    """A recovery is as secret as the reaction that it meets at the time, so a story keeps to one secrecy."""
    options = {"difficulty": 100, "rolled": "1 1", "secrecy": secrecies[-1]}
    outcomes = [SUCCEEDS, *ROWS, *[ROWS[1]] * 4]
    horror = Save(0, "skill horror", options, pick(outcomes), pick([*outcomes, None]))
    options = {"action": "recover", "rolled": "1 1"}
    recovery = Save(0, "skill fear", options, pick([SUCCEEDS, FAILS]), pick([SUCCEEDS, FAILS, None]))
    return pick(
        [
            *[horror, recovery, recovery] * 2,
            *[Each("gm", "skill fear", {"action": "escalate"})] * 2,
            Each("gm", "skill fear", {"action": "remove"}),
            Time("time round", {}),
            Time("time end-encounter", {}),
        ]
    )


def story(seed, step, length=9):
    chance = random.Random(seed)
    secrecies = chance.choice([["open"], ["open"], ["secret"], ["open", "open", "secret", "private"]])
    steps = [step(chance.choice, secrecies) for _ in range(length)]
    steps = [each._replace(number=n) if isinstance(each, Save) else each for n, each in enumerate(steps)]
    for save in [each for each in steps if isinstance(each, Save)]:
        place, detour = steps.index(save), chance.choice([[], [], [], [None], [SUCCEEDS], [FAILS]])
        for before, bonus in pairwise([save.first, *detour, save.last]):
            if bonus != before:
                steps.insert(place := chance.randint(place + 1, len(steps)), Ruling(save.number, bonus))
    return steps


class Pair:
    def __init__(self, game, ruleset):
        self.game, self.ruleset, self.made, self.is_comparable = game, ruleset, {}, True

    async def play(self, steps):
        """Gives what each reader then knows of Tor, and of Mira."""
        game = self.game
        await game.gm.ok("table settings", ruleset=self.ruleset)
        await game.gm.ok("table rules", ruleset="skill", values=BANDS)
        for player in (game.ann, game.bob):
            await player.ok("sheet", stats="CON 10, hp 300" if self.ruleset == "d20" else "mind 0")
        await game.gm.ok("npc add", name="Witness", stats="CON 10" if self.ruleset == "d20" else "mind 0")
        for scene in ("Tor", "Mira") * (self.ruleset == "skill"):  # Or a scene would go when its only save is void.
            await game.gm.ok("skill horror", who="Witness", scene=scene, difficulty=100, bonus=SUCCEEDS)
        for step in steps:
            await getattr(self, type(step).__name__.lower())(step)
        return [await self.known(name, owner) for name, owner in (("Tor", game.bob), ("Mira", game.ann))]

    async def run(self, person, command, name, options, **more):
        scene = {"scene": name} if command.startswith("skill") else {}
        given = {key: value for key, value in (options | more | scene).items() if value is not None}
        return await getattr(self.game, person).do(command, who=name, **given)

    async def roll(self, name, step, bonus):
        answer = await self.run("gm", step.command, name, step.options, bonus=bonus)
        if "Separate save" in answer.buttons:
            answer = await self.game.gm.press(answer, "Separate save")
        return self.game.card if answer.text.endswith("Posted.") else answer

    async def save(self, step):
        card = await self.roll("Tor", step, step.first)
        if card.refused:  # A ruling can't make a save that there was no reason to make at the time.
            return
        self.made[step.number] = card.id
        twin = "" if step.last is None else await self.roll("Mira", step, step.last)
        self.is_comparable &= "Immune" not in card and "Immune" not in twin

    async def ruling(self, step):
        if step.number in self.made:
            reference, bonus = self.made[step.number], step.bonus
            await (rule(self.game, reference, "amend", bonus=bonus) if bonus else rule(self.game, reference, "void"))

    async def each(self, step):
        if not (await self.run(step.person, step.command, "Tor", step.options)).refused:
            await self.run(step.person, step.command, "Mira", step.options)

    async def time(self, step):
        if "Roll it all" in (answer := await self.game.gm.ok(step.command, **step.options)).buttons:
            await self.game.gm.press(answer, "Roll it all")

    async def known(self, name, owner):
        known = []
        for reader in (self.game.admin, owner, self.game.gm):
            lines = [line.replace(name, "") for line in await effects(reader, who=name)]
            if self.ruleset == "skill":  # How many saves have failed depends on how many were asked for.
                lines = [line.partition(" · ")[0] for line in lines]
            known.append(((await totals(reader)).get(name), sorted(lines)))
        return known


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("ruleset", "step"), [("d20", condition_step), ("d20", degree_step), ("skill", horror_step)])
async def test_a_late_ruling_comes_to_the_same_as_one_made_at_once(game, ruleset, step, seed):
    pair = Pair(game, ruleset)
    ruled_late, at_once = await pair.play(story(seed, step))
    assert ruled_late == at_once or not pair.is_comparable
