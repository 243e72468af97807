"""Plays at random, and keeps a story of the fight from which each reader's totals are worked out afresh."""

import random
from dataclasses import dataclass, field

import pytest

from tests.fights.steps import fallen, rule, save, totals

MOST = {"Mira": 40, "Tor": 30, "Goblin 1": 10}
OWNERS = {"Mira": "ann", "Tor": "bob"}
ALL = frozenset({"table", "ann", "bob", "gm"})


@dataclass
class Save:
    id: str
    who: str
    fire: int
    failed: bool
    poison: int
    ends_after: int
    known: set
    void: bool = False

    def damage(self):
        share = self.fire if self.failed else self.fire // 2
        return 0 if self.void else share // 2 if self.who == "Mira" else share

    def tick(self):
        return (self.poison // 2 if self.who == "Goblin 1" else self.poison) * (self.failed and not self.void)


@dataclass
class Event:
    who: str
    kind: str
    amount: object  # A number, or a function that gives it as things now stand.
    known: set  # A save's events share its set, so that revealing it reveals them.
    author_knew: list = field(default_factory=list)


def replay(who, events):
    total = MOST[who]
    for place, event in enumerate(events):
        amount = event.amount() if callable(event.amount) else event.amount
        if event.kind == "set":
            believed = replay(who, [e for e in events[:place] if any(e is known for known in event.author_knew)])
            total += amount - believed
        else:
            total += amount if event.kind == "heal" else -amount
        total = min(max(total, 0), MOST[who])
    return total


class Story:
    def __init__(self, game, seed):
        self.game, self.chance, self.round, self.saves, self.events = game, random.Random(seed), 0, [], []

    def known(self, who, reader):
        return [event for event in self.events if event.who == who and reader in event.known]

    def is_down(self, who):
        seen = [e for e in self.known(who, "gm") if "table" in e.known or e.kind == "heal"]
        return who not in OWNERS and not replay(who, seen)

    async def save(self):
        pick = self.chance.choice
        who = pick([name for name in MOST if not self.is_down(name)])
        secrecy = pick(["open", "hidden-dc", "private", "blind", "secret"])
        known = {"open": ALL, "hidden-dc": ALL, "private": {"gm", OWNERS.get(who)}}.get(secrecy, {"gm"})
        fire, failed, poison, rounds = pick(range(1, 12)), pick([True, True, False]), pick([1, 2, 3]), pick([1, 2, 4])
        options = {"damage": f"{fire} fire", "inflicts": f"Venom {len(self.saves)}, {rounds} rounds, {poison} poison"}
        card = await save(self.game, who, 1 if failed else 20, secrecy=secrecy, **options)
        self.saves.append(made := Save(card.id, who, fire, failed, poison, self.round + rounds, set(known)))
        self.events.append(Event(who, "damage", made.damage, made.known))

    async def next_round(self):
        await self.game.gm.ok("time round")
        self.round += 1
        ticking = [each for each in self.saves if self.round <= each.ends_after]
        self.events += [Event(each.who, "damage", each.tick, each.known) for each in ticking]

    async def by_hand(self):
        pick = self.chance.choice
        who, amount = pick(list(MOST)), pick(range(1, 30))
        author, kind = (pick(["gm", OWNERS[who]]), pick(["heal", "set", "damage"])) if who in OWNERS else ("gm", "heal")
        hidden = author == "gm" and pick([True, False])
        await getattr(self.game, author).ok(f"hp {kind}", who=who, amount=str(amount), hidden=hidden)
        known = {"gm"} if hidden or who not in OWNERS else ALL
        self.events.append(Event(who, kind, amount, known, self.known(who, author)))

    async def ruling(self):
        made = self.chance.choice(self.saves[-6:])
        action = (
            "restore" if made.void else self.chance.choice(["void", "amend", "succeed" if made.failed else "forfeit"])
        )
        if action == "amend":
            made.fire = self.chance.randrange(1, 12)
        await rule(self.game, made.id, action, **({"damage": f"{made.fire} fire"} if action == "amend" else {}))
        made.void, made.failed = action == "void", made.failed != (action in ("succeed", "forfeit"))

    async def reveal(self):
        made, reader = self.chance.choice(self.saves[-6:]), self.chance.choice([None, "ann", "bob"])
        if "table" not in made.known:
            await self.game.gm.ok("gm reveal", save=made.id, **({"user": getattr(self.game, reader)} if reader else {}))
            made.known |= {reader} if reader else ALL


@pytest.mark.parametrize("seed", range(3))
async def test_each_reader_sees_a_replay_of_what_they_know(fight, seed):
    story = Story(fight, seed)
    moves = [story.save, story.save, story.next_round, story.by_hand, story.by_hand, story.ruling, story.reveal]
    for step in range(50):
        move = story.chance.choice(moves) if step else story.save
        await move()
        for reader in "ann", "bob", "gm":
            names = MOST if reader == "gm" else OWNERS
            seen = await totals(getattr(fight, reader))
            assert {who: seen[who] for who in names} == {who: replay(who, story.known(who, reader)) for who in names}, (
                step,
                move,
                reader,
            )
        assert bool(await fallen(fight)) == story.is_down("Goblin 1"), step
