"""The simulated server that the demo plays in. Every use of simcord's private attributes is in this file."""

import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import discord
import simcord
from yarl import URL

from bot.app import create_bot
from bot.config import Settings
from bot.demo import lines, scene
from bot.demo.dice import ScriptedDice

# After a long pause, such as a laptop's sleep, the bot's timers would otherwise all run at once.
_MOST_SECONDS_A_STEP = 60


@dataclass
class Seat:
    """One person's view of one conversation: the table's channel, or their DMs."""

    viewer: simcord.MemberActor | simcord.UserHandle
    channel: simcord.ChannelHandle
    preview: simcord.Preview
    shown: dict[int, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """The secret that simcord asks of this seat's page."""
        return URL(self.preview.url).fragment

    def messages(self) -> dict[int, Any]:
        """When each message was last edited, by its id, oldest first."""
        return {message.id: message.edited_at for message in self.channel.history(viewer=self.viewer)}

    def unread(self) -> int:
        return len(self.messages().keys() - self.shown.keys())

    async def catch_up(self) -> None:
        """A preview shows what was done elsewhere only once it is refreshed."""
        if (messages := self.messages()) != self.shown:
            await self.preview.refresh()
            self.shown = messages


class Stage:
    """The server, its people and their seats."""

    def __init__(self, env: simcord.Env, tree: discord.app_commands.CommandTree[Any], dice: ScriptedDice) -> None:
        self._env, self._tree, self._dice, self._last_step = env, tree, dice, time.time()
        users = [env.create_user(name) for name in scene.PEOPLE]
        guild = env.create_guild(scene.SERVER, owner=users[0])
        self.channel = guild.create_text_channel(scene.CHANNEL)
        self.people = {user.name: guild.add_member(user) for user in users}
        self.seats: list[Seat] = []

    def parse(self, line: str) -> tuple[str, dict[str, Any]]:
        return lines.parse(line, self._tree, [*self.people.values(), self.channel])

    async def play(self, script: str) -> None:
        """Run lines such as `GM /npc add name:Goblin` and `Johnny [Roll] | 11` in the table's channel."""
        for step in filter(None, script.splitlines()):
            action, _, faces = step.partition(" | ")
            name, line = action.split(maxsplit=1)
            with self._dice.showing(map(int, faces.split())):
                if line.startswith("["):
                    await self._press(self.people[name], line.strip("[]"))
                else:
                    command, options = self.parse(line)
                    await self.people[name].slash(self.channel, command, **options)

    async def _press(self, person: simcord.MemberActor, label: str) -> None:
        """On the newest message that has such a button."""
        for message in reversed(self.channel.history(viewer=person)):
            rows = (row for row in message.components if isinstance(row, discord.ActionRow))
            if any(isinstance(each, discord.Button) and each.label == label for row in rows for each in row.children):
                await person.click(message, label=label)
                return
        raise LookupError(f"{person.name} sees no {label} button.")

    async def keep_time(self) -> None:
        """simcord's clock stands still unless it is moved, and then no rate limit or deadline would ever pass."""
        before, self._last_step = self._last_step, time.time()
        await self._env.advance_time(min(max(self._last_step - before, 0), _MOST_SECONDS_A_STEP))

    def clear_channel(self) -> None:
        # No public call deletes an ephemeral message.
        for message_id in list(self._env.backend.messages.get(self.channel.id, ())):
            self._env.backend.delete_message(self.channel.id, message_id)

    async def open_seats(self, stack: AsyncExitStack) -> None:
        for member in self.people.values():
            dms = member.user.dm_channel
            # In a DM, simcord's user picker offers only its recipients. Still only its owner can read it.
            others = [other.id for other in self.people.values() if other is not member]
            self._env.backend.get_channel(dms.id).recipient_ids += others
            for viewer, channel in (member, self.channel), (member.user, dms):
                self._env._preview = None  # A preview shows one conversation, and simcord would allow only one.
                preview = self._env.preview(channel, viewers=[viewer], layout="channel")
                self.seats.append(Seat(viewer, channel, await stack.enter_async_context(preview)))


@asynccontextmanager
async def staged(database: Path) -> AsyncIterator[Stage]:
    """The bot, running, at the opening scene."""
    dice = ScriptedDice()
    bot = create_bot(Settings(database=database), dice)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(bot.database.close)
        env = await stack.enter_async_context(simcord.run(bot, check_errors=False))
        bot.world.clock = lambda: env.now().timestamp()
        assert bot.user
        await bot.user.edit(username="Saving Grace")
        stage = Stage(env, bot.tree, dice)
        await env.settle()
        await stage.play(scene.SETUP)
        stage.clear_channel()
        await stage.play(scene.OPENING)
        try_it = discord.Embed(title="Try it", description=scene.TRY_IT)
        await bot.get_partial_messageable(stage.channel.id).send(embed=try_it)
        await stage.open_seats(stack)
        yield stage
