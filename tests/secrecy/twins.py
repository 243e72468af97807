"""Plays one game twice, with different hidden facts, and records all that a non-GM could have seen of each."""

import hashlib
import random
import re
import shlex
from contextlib import asynccontextmanager
from itertools import zip_longest

from bot.dice.sources import Randomness
from tests.harness import Form, running


class TwinDice(Randomness):
    """Hidden dice differ between the twins. Dice that the channel sees are the same, if their count is."""

    def __init__(self, twin):
        super().__init__(random.Random(f"ids {twin}"))
        self._hidden, self._seeds = random.Random(f"hidden {twin}"), random.Random("seeds")
        self._shown = random.Random("shown")

    def secret_face(self, sides):
        return self._hidden.randint(1, sides)

    def unproven_face(self, sides):
        return self._shown.randint(1, sides)

    def public_face(self, seed, count, interaction, index, sides):
        return super().public_face(seed, count, 0, index, sides)

    def seed(self):
        return self._seeds.randbytes(32).hex()


class Witness:
    """Runs commands for everyone, keeping what was typed, since a public reply's header shows it."""

    def __init__(self, game):
        self.game, self._typed, self._extras = game, {}, []

    async def do(self, person, command, **options):
        answer = await person.do(command, **options)
        if not isinstance(answer, Form):
            typed = {name: getattr(value, "id", value) for name, value in options.items()}
            self._typed[answer.stored.id] = f"/{command} {typed}"
        return answer

    async def snoop(self, person):
        """Look everywhere that a curious player could."""
        for command in ("history list", "history luck", "effect list", "preset list", "character list", "npc list"):
            await self.do(person, command)
        for command in ("gm inbox", "fairness status", "table settings", "privacy export", "character export"):
            await self.do(person, command)
        for ruleset in ("percentile", "skill"):
            await self.do(person, f"{ruleset} sheet")
        await self.do(person, "skill odds", difficulty=12, against="Poison")
        for file_format in ("json", "csv"):
            await self.do(person, "history export", format=file_format)
        for command, option in COMPLETED:
            self.note(person, await person.suggestions(command, option))

    def note(self, person, seen):
        self._extras.append((person.id, repr(seen.shown.modal if isinstance(seen, Form) else seen)))

    async def record(self, person):
        lines = []
        for seen in (*self.game.messages(), *person.dms):
            message = seen.stored
            if message.visible_to(person.id):
                files = [await attachment.read() for attachment in seen.handle.attachments]
                lines.append(
                    f"{message.content} {message.embeds} {message.components} {message.ping_user_ids} "
                    f"edited={bool(message.edited_timestamp)} typed={self._typed.get(message.id)} "
                    f"{[hashlib.sha256(file).hexdigest() if file[1:4] == b'PNG' else file.decode() for file in files]}"
                )
        lines += [extra for person_id, extra in self._extras if person_id == person.id]
        return _without_what_is_random(lines, [code for (code,) in self.game.sql("SELECT code FROM roll_sets")])


COMPLETED = [
    ("skill save", "who"),
    ("skill save", "against"),
    ("skill save", "school"),
    ("skill horror", "scene"),
    ("codex save", "source"),
    ("percentile gear", "name"),
    ("gm ruling", "save"),
    ("preset add", "save"),
    ("preset use", "name"),
    ("effect remove", "name"),
    ("character restore", "name"),
    ("history list", "who"),
]


def _without_what_is_random(lines, codes):
    """Ids are numbered as they appear, so the twins must still agree on which are the same."""
    names = {}
    pattern = re.compile("|".join([*codes, r"\b[0-9a-f]{32}\b", r"\b[0-9a-f]{16}\b", r"\b\d{15,}\b"]))
    timeless = (re.sub(r"<t:\d+:R>|\d{4}-\d\d-\d\dT[\d:+]+", "TIME", line) for line in lines)
    return [pattern.sub(lambda found: f"#{names.setdefault(found[0], len(names))}", line) for line in timeless]


@asynccontextmanager
async def twin(folder, number):
    (folder / str(number)).mkdir()
    async with running(folder / str(number), TwinDice(number), ["tests.example.cog"]) as game:
        await game.seat()
        yield Witness(game)


def differences(first, second):
    """The first few places where two records part, with a little of what surrounds each."""
    found = []
    for one, other in zip_longest(first, second, fillvalue=""):
        if one != other:
            at = max(0, next(n for n, (a, b) in enumerate(zip_longest(one, other)) if a != b) - 120)
            found.append((one[at : at + 300], other[at : at + 300]))
    return found[:3]


def options_in(example):
    pairs = (word.split(":", 1) for word in shlex.split(example))
    return {name: int(value) if value.isdigit() and name != "bonus" else value for name, value in pairs}
