"""A server with a GM and players, driven through real slash commands. Only this file knows simcord."""

import json
import random
import sqlite3
from collections import deque
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

import discord
import simcord

from bot.app import create_bot
from bot.config import Settings
from bot.dice.sources import Randomness


class LoadedDice(Randomness):
    """Seeded, with a queue of faces that go first."""

    def __init__(self, seed=0):
        super().__init__(random.Random(seed))
        self.queue = deque()

    def load(self, *faces):
        self.queue.extend(faces)

    def secret_face(self, sides):
        return self._loaded(sides) or super().secret_face(sides)

    def public_face(self, seed, count, interaction, index, sides):
        return self._loaded(sides) or super().public_face(seed, count, interaction, index, sides)

    def _loaded(self, sides):
        face = self.queue.popleft() if self.queue else None
        assert face is None or face <= sides, f"a d{sides} was thrown where the test expected a {face}"
        return face


class Seen:
    """A message as it is now, so one that is kept shows later edits."""

    def __init__(self, game, stored):
        self._game, self.stored = game, stored

    @property
    def private(self):
        return self.stored.is_ephemeral

    @property
    def text(self):
        parts = [self.stored.content]
        for embed in self.stored.embeds:
            parts += [embed.get("title"), embed.get("description")]
            parts += [text for field in embed.get("fields", ()) for text in (field["name"], field["value"])]
            parts.append(embed.get("footer", {}).get("text"))
        return "\n".join(part for part in parts if part)

    @property
    def buttons(self):
        return [button["label"] for row in self.stored.components for button in row["components"]]

    @property
    def id(self):
        """The save's id, from the footer."""
        footer = self.stored.embeds[-1]["footer"]["text"].split(" · ")
        return next(part for part in footer if "chance" not in part)

    @property
    def refused(self):
        return self.private and "⚠️" in self.stored.content

    @property
    def handle(self):
        return simcord.results.ResponseMessage(self._game.env, self.stored)

    async def file(self):
        return await self.handle.attachments[0].read()

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return f"<{'private' if self.private else 'public'} {self.text!r} {self.buttons}>"


@dataclass
class Form:
    person: "Person"
    shown: object
    in_dm: bool

    @property
    def inputs(self):
        return {label["component"]["custom_id"]: label["component"] for label in self.shown.modal["components"]}

    async def submit(self, **values):
        filled = {name: box["value"] for name, box in self.inputs.items() if box.get("value")}
        values = {name if name in self.inputs else name.replace("_", " "): value for name, value in values.items()}
        actor = self.person.user if self.in_dm else self.person.member
        return self.person.answer(await actor.submit_modal(self.shown, filled | values), self.in_dm)


class Person:
    def __init__(self, game, user, member):
        self.game, self.user, self.member, self.id = game, user, member, user.id
        self.followups = []

    async def do(self, command, /, *, where=None, **options):
        """Run a command and give its answer: a message, or a form."""
        options = {name: value.member if isinstance(value, Person) else value for name, value in options.items()}
        return self.answer(await self.member.slash(where or self.game.channel, command, **options))

    async def ok(self, command, /, **options):
        answer = await self.do(command, **options)
        assert isinstance(answer, Form) or not answer.refused, answer
        return answer

    async def refused(self, command, /, **options):
        """Run a command that must be refused in private, with nothing rolled or posted."""
        before = self.game.counts()
        answer = await self.do(command, **options)
        assert answer.refused, answer
        assert self.game.counts() == before
        return answer

    async def dm(self, command, /, **options):
        return self.answer(await self.user.slash(command, **options), in_dm=True)

    async def press(self, seen, label):
        in_dm = self.game.env.backend.channels[seen.stored.channel_id].guild_id is None
        actor = self.user if in_dm else self.member
        return self.answer(await actor.click(seen.handle, label=label), in_dm)

    async def rule(self, copy, label):
        """Press one of the rulings on a GM's copy, by way of Ruling… if it isn't on the card."""
        return await self.press(copy if label in copy.buttons else await self.press(copy, "Ruling…"), label)

    async def suggestions(self, command, option, typed="", *, in_dm=False, where=None):
        if in_dm:
            choices = await self.user.autocomplete(command, option, typed)
        else:
            choices = await self.member.autocomplete(where or self.game.channel, command, option, typed)
        return [choice["value"] for choice in choices]

    async def export(self, **options):
        return json.loads(await (await self.ok("history export", **options)).file())

    async def last_roll(self):
        return (await self.export())[-1]

    @property
    def dms(self):
        return self.game.messages(self.user.dm_channel)

    def answer(self, result, in_dm=False):
        assert result.acknowledged
        if result.modal:
            return Form(self, result, in_dm)
        self.followups = [Seen(self.game, message._message) for message in result.followups]
        return Seen(self.game, result.response._message)


class Game:
    """`admin` owns the server. `gm`, `ann` and `bob` are ordinary members."""

    def __init__(self, env, settings, dice, extra_cogs, name="Test Server"):
        self.env, self.settings, self.dice, self._extra_cogs = env, settings, dice, extra_cogs
        owner = env.create_user("admin")
        self.guild = env.create_guild(name, owner=owner)
        self.channel = self.guild.create_text_channel("table")
        self.admin = self.join(owner)
        self.gm, self.ann, self.bob = map(self.join, ("gm", "ann", "bob"))

    @property
    def bot(self):
        return self.env.bot

    def join(self, user, roles=()):
        user = self.env.create_user(user) if isinstance(user, str) else user
        return Person(self, user, self.guild.add_member(user, roles=roles))

    async def seat(self):
        """Appoint the GM, and give Ann and Bob the characters Mira and Tor."""
        await self.env.settle()
        await self.admin.ok("gm add", user=self.gm)
        await self.ann.ok("character create", name="Mira")
        await self.bob.ok("character create", name="Tor")

    async def another_server(self, name="Other Server"):
        other = Game(self.env, self.settings, self.dice, self._extra_cogs, name)
        await self.env.settle()
        return other

    def messages(self, channel=None):
        return [
            Seen(self, stored) for stored in self.env.backend.messages.get((channel or self.channel).id, {}).values()
        ]

    def public(self, channel=None):
        return [seen for seen in self.messages(channel) if not seen.private]

    @property
    def card(self):
        """The latest public card."""
        return [seen for seen in self.public() if seen.stored.embeds][-1]

    def counts(self):
        return len(self.public()), self.sql("SELECT count(*) FROM roll_sets")

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.settings.database)) as db, db:
            return db.execute(query, values).fetchall()

    def close_dms(self, person):
        path = f"/channels/{person.user.dm_channel.id}/messages"
        self.env.inject_error("POST", path, status=403, code=50007, times=None)

    def mute_channel(self):
        """A channel in which the bot can answer commands, but not post."""
        overwrites = {self.bot.user: discord.PermissionOverwrite(send_messages=False)}
        return self.guild.create_text_channel("muted", overwrites=overwrites)

    async def restart(self):
        old = self.bot
        await self.env.restart_bot(create_bot(self.settings, self.dice, self._extra_cogs))
        await stop(old)


async def stop(bot):
    await bot.sender.close(0)
    await bot.database.close()


@asynccontextmanager
async def running(folder, dice=None, extra_cogs=(), **config):
    settings = Settings(database=folder / "test.db", **{"requests_per_second": 100_000} | config)
    dice = dice or LoadedDice()
    # Not simcord.run, which must be left in the context it was entered in, and a fixture is not.
    env = simcord.Env(create_bot(settings, dice, extra_cogs), settle_timeout=20)
    await env.start()
    try:
        game = Game(env, settings, dice, extra_cogs)
        await env.settle()
        yield game
        env.raise_errors()
    finally:
        await env.shutdown()
        await stop(env.bot)
