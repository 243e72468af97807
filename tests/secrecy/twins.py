"""Plays one game twice, with different hidden facts, and records all that a non-GM could have seen of each."""

import hashlib
import random
import re
import time
from collections import defaultdict
from contextlib import asynccontextmanager, contextmanager
from itertools import zip_longest
from typing import NamedTuple

from bot.dice.sources import Randomness
from tests.harness import Form, running

_START = int(time.time())


class TwinDice(Randomness):
    """Hidden dice differ between the twins. Dice that the channel sees are the same, if their count is."""

    def __init__(self, twin):
        super().__init__(random.Random(f"ids {twin}"))
        self._hidden, self._seeds = random.Random(f"hidden {twin}"), random.Random("seeds")
        self._shown, self._alike = random.Random("shown"), None

    @contextmanager
    def alike(self, luck):
        """For hidden dice that a player is meant to see. `luck` is from 0 up to 1, or None to leave them different."""
        self._alike = luck
        yield
        self._alike = None

    def secret_face(self, sides):
        return self._hidden.randint(1, sides) if self._alike is None else int(self._alike * sides) + 1

    def unproven_face(self, sides):
        return self._shown.randint(1, sides)

    def public_face(self, seed, count, interaction, index, sides):
        return super().public_face(seed, count, 0, index, sides)

    def seed(self):
        return self._seeds.randbytes(32).hex()


class Action(NamedTuple):
    person: str
    name: str  # A command with its slash, a button's label, or `form`.
    options: dict
    refused: bool
    answer: str


class Witness:
    """Acts for everyone, and after each action notes every message that was sent or edited."""

    def __init__(self, game):
        self.game, self.now, self.heading = game, _START, ""
        self.people = [game.admin, game.bob, game.ann]
        self.channels = [game.channel]
        self.actions = []
        self._typed, self._noticed, self._lines = {}, set(), defaultdict(list)
        game.bot.world.clock = lambda: self.now

    async def do(self, person, command, /, *, in_dm=False, **options):
        answer = await (person.dm if in_dm else person.do)(command, **options)
        typed = {name: getattr(value, "id", value) for name, value in options.items()}
        if not isinstance(answer, Form):  # A public reply's header shows what was typed.
            self._typed[answer.stored.id] = f"/{command} {typed}"
        return await self._note(person, f"/{command}", typed, answer)

    async def ok(self, person, command, /, **options):
        answer = await self.do(person, command, **options)
        assert not answer.refused, answer
        return answer

    async def press(self, person, seen, label):
        return await self._note(person, label, {}, await person.press(seen, label))

    async def submit(self, form, **values):
        return await self._note(form.person, "form", values, await form.submit(**values))

    async def let_pass(self, seconds):
        """Real time, with the chores that the bot does by itself."""
        self.now += seconds
        await self.game.bot.get_cog("Housekeeping").tidy()
        sender = self.game.bot.sender
        await sender.wait_for([each for (each,) in self.game.sql("SELECT DISTINCT recipient FROM outbox")], 20)
        await self._look()

    def watch(self, channel):
        """Note from now on what happens in another channel."""
        for seen in self.game.messages(channel):
            self._is_news(seen.stored)
        self.channels.append(channel)

    async def snoop(self, person, choose=list):
        """Look everywhere that a curious player could, or in the places that `choose` picks."""
        for command, options in choose(LOOKED_AT):
            await self.do(person, command, **options)
        for command, option in choose(COMPLETED):
            self._write(person, f"{command} {option}: {await person.suggestions(command, option)}")

    def record(self, *people):
        lines = [line for person in people for line in self._lines[person.id]]
        return _without_what_is_random(lines, [code for (code,) in self.game.sql("SELECT code FROM roll_sets")])

    async def _note(self, person, action, options, answer):
        is_form = isinstance(answer, Form)
        self.now += 0.005  # Effects are ordered by the millisecond, and cards show only seconds.
        self.actions.append(Action(person.user.name, action, options, not is_form and answer.refused, repr(answer)))
        if is_form:
            self._write(person, repr(answer.shown.modal))
        await self._look()
        return answer

    async def _look(self):
        places = [(channel, self.people) for channel in self.channels]
        for channel, people in (*places, *((person.user.dm_channel, [person]) for person in self.people)):
            for seen in self.game.messages(channel):
                message = seen.stored
                if (news := self._is_news(message)) and (readers := [p for p in people if message.visible_to(p.id)]):
                    files = [await attachment.read() for attachment in seen.handle.attachments]
                    line = (
                        f"{news} {message.id} in {channel.id} private={seen.private} {self._typed.get(message.id)} "
                        f"{message.content} {message.embeds} {message.components} {message.ping_user_ids} "
                        f"{[hashlib.sha256(each).hexdigest() if each[1:4] == b'PNG' else each for each in files]}"
                    )
                    for person in readers:
                        self._write(person, line)

    def _is_news(self, message):
        """Taking the mark off an edited message lets the next edit show, even one that changes nothing."""
        news = "sent" if message.id not in self._noticed else "edited" if message.edited_timestamp else None
        self._noticed.add(message.id)
        message.edited_timestamp = None
        return news

    def _write(self, person, line):
        self._lines[person.id].append(f"{self.heading}: {line}")


LOOKED_AT = [
    *((f"{group} list", {}) for group in ("history", "effect", "preset", "character", "npc", "hp", "gm")),
    *((command, {}) for command in ("history luck", "gm inbox", "fairness status", "table settings", "pending")),
    *((command, {}) for command in ("privacy export", "character export", "percentile sheet", "skill sheet", "help")),
    *(("history export", {"format": each}) for each in ("json", "csv")),
    *((f"{group} list", {"who": who}) for group in ("history", "effect", "hp") for who in ("Imp", "Tor", "Shade")),
    ("history list", {"ruleset": "skill"}),
    ("history luck", {"ruleset": "d20"}),
    ("d20 sheet", {}),
    ("d20 sheet", {"who": "Imp"}),
    ("skill odds", {"difficulty": 12, "against": "Poison"}),
    ("d20 odds", {"kind": "DEX", "dc": 12, "damage": "2d6 fire"}),
    ("codex odds", {"mechanic": "Burn", "level": 2, "source": "Imp"}),
]
COMPLETED = [
    *(("save", option) for option in ("what", "who", "against")),
    ("call", "who"),
    ("skill save", "school"),
    ("skill horror", "scene"),
    ("codex save", "source"),
    ("pool save", "rating"),
    ("percentile gear", "name"),
    ("gm ruling", "save"),
    ("gm reveal", "effect"),
    ("preset add", "save"),
    ("preset use", "name"),
    ("effect add", "who"),
    ("effect remove", "name"),
    ("npc down", "who"),
    ("character restore", "name"),
    ("history list", "who"),
]


def _without_what_is_random(lines, codes):
    """Ids are numbered as they appear, so the twins must still agree on which are the same."""
    names = {}
    pattern = re.compile("|".join([*codes, r"\b[0-9a-f]{32}\b", r"\b[0-9a-f]{16}\b", r"\b\d{15,}\b"]))
    return [pattern.sub(lambda found: f"#{names.setdefault(found[0], len(names))}", line) for line in lines]


@asynccontextmanager
async def twin(folder, number):
    (folder / str(number)).mkdir()
    async with running(folder / str(number), TwinDice(number), ["tests.example.cog"]) as game:
        witness = Witness(game)
        await game.seat()
        yield witness


def difference(first, second):
    """The first place where two records part, with a little of what surrounds it. Empty if there is none."""
    for one, other in zip_longest(first, second, fillvalue=""):
        if one != other:
            at = max(0, next(n for n, (a, b) in enumerate(zip_longest(one, other)) if a != b) - 200)
            return "\n".join(f"{line[:200]} … {line[at : at + 600]}" for line in (one, other))
    return ""


async def leak_in(folder, script):
    """Play `script(witness, number)` as each twin, and compare what was seen by the people that it gives."""
    records = []
    for number in (0, 1):
        async with twin(folder, number) as witness:
            people = await script(witness, number) or witness.people
            await witness.snoop(people[-1])
            records.append(witness.record(*people))
    return difference(*records)
