"""One pass through the commands, buttons and suggestions, leaving the table much as it found it."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable
from typing import Any

from bench.load import accepted
from bench.mix import PLAYERS_SAVES
from bench.payloads import Json, channel_id, guild_id
from bench.populate import BIG, GMS, PLAYERS, player_on
from bench.stand_in import Answer, StandIn

SAVES = {name: options for name, options in PLAYERS_SAVES.items() if name != "pool"} | {"mixed": {"kind": "poison"}}
SHORT = {"what": "Dexterity", "target": 14, "damage": "2d6 fire"}
_STAT_BLOCK = "Tiny fiend, lawful evil\nArmor Class 13\nHit Points 10 (3d4 + 3)\nSTR DEX CON\n6 (-2) 17 (+3) 13 (+1)\n"
COMPLETED = [
    ("codex save", "who"),
    ("codex save", "against"),
    ("codex save", "source"),
    ("codex save", "mechanic"),
    ("save", "what"),
    ("pool save", "rating"),
    ("pool gear", "name"),
    ("skill horror", "scene"),
    ("gm ruling", "save"),
    ("gm reveal", "effect"),
    ("gm table", "name"),
    ("preset add", "save"),
    ("preset use", "name"),
    ("effect remove", "name"),
    ("character use", "name"),
    ("character restore", "name"),
    ("npc remove", "name"),
    ("history list", "ruleset"),
]


def code_of(answer: Answer) -> str:
    return re.search(r"\b[2-9b-z]{8}\b(?= ·|$)", answer.body["embeds"][-1]["footer"]["text"])[0]


class Tour:
    def __init__(self, stand_in: StandIn) -> None:
        self.stand_in = stand_in
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._gm = self._player = self._round = 0

    async def once(self) -> None:
        """People take turns, so that nobody reaches the limit on commands a minute."""
        self._round += 1
        self._gm, self._player = GMS[self._round % len(GMS)], PLAYERS[self._round % len(PLAYERS)]
        for part in (self._table, self._saves, self._calls, self._spell, self._fight, self._characters, self._looking):
            await part()

    @property
    def _hero(self) -> str:
        return f"Hero {self._player}"

    async def _timed(self, label: str, asking: Awaitable[Answer]) -> Answer:
        answer = accepted(await asking)
        self.seconds[label.strip()].append(answer.seconds)
        return answer

    async def gm(self, command: str, /, note: str = "", **options: Any) -> Answer:
        return await self._timed(f"/{command} {note}", self.stand_in.command(BIG, self._gm, command, **options))

    async def player(self, command: str, /, note: str = "", **options: Any) -> Answer:
        return await self._timed(f"/{command} {note}", self.stand_in.command(BIG, self._player, command, **options))

    async def press(self, user: int, message: Json, label: str) -> Answer:
        return await self._timed(label, self.stand_in.press(BIG, user, message, label))

    async def fill_in(self, user: int, message: Json, label: str, /, **answers: Any) -> Answer:
        form = await self.press(user, message, label)
        return await self._timed(f"{label} submitted", self.stand_in.submit(form, **answers))

    async def _public_card(self, code: str) -> Json:
        async with asyncio.timeout(60):
            found = await self.stand_in.messages.wait_for(
                channel_id(BIG), lambda messages: [each for each in messages[-10:] if code in each.text]
            )
        return found[0].payload

    async def _saves(self) -> None:
        hero = self._hero
        for ruleset, options in SAVES.items():
            copy = await self.gm(f"{ruleset} save", who=hero, secrecy="blind", **options)
            await self.player(f"{ruleset} sheet")
            await self.player(f"{ruleset} rules")
        for label in ("Inspect", "Forfeit", "Succeed", "Reroll", "Void"):
            copy = await self.press(self._gm, (await self.press(self._gm, copy.message, "Ruling…")).message, label)
        await self.gm("gm reveal", save=code_of(await self.gm("save", "(blind)", who=hero, secrecy="blind", **SHORT)))
        card = await self.player("codex save", "(open)", **SAVES["codex"])
        await self.gm("gm ruling", save=code_of(card), action="amend", target=9)
        await self._timed("/codex save (DM)", self.stand_in.command(None, self._gm, "codex save", dc=9, who=hero))
        await self.player("save", **SHORT)
        await self.player("odds", **SHORT)
        await self.player("sheet")
        await self.player("percentile item", material="metal", attack="acid")
        await self.player("percentile resist")
        await self.player("skill cast", spell_level=3, school="elemental")
        await self.gm("skill horror", who=hero, scene="Pit", difficulty=99)
        await self.gm("skill fear", action="remove", who=hero)
        # On another server, so that the big table keeps a ruleset that it has never used.
        await self._timed("/pool save", self.stand_in.command(guild_id(1), player_on(1), "pool save", difficulty=28))
        await self.player("roll", dice="4d6dl1+2 luck")

    async def _calls(self) -> None:
        others = [f"Hero {PLAYERS[(self._round + step) % len(PLAYERS)]}" for step in (1, 2, 3)]
        copy = await self.gm("skill call", who=", ".join([self._hero, *others[:2], "Goblin"]), **SAVES["skill"])
        call = await self._public_card(code_of(copy))
        await self.player("pending")
        await self.gm("pending", "(GM)")
        await self.press(self._player, call, "Roll with…")
        await self.press(self._player, call, "Roll")
        tools = await self.press(self._gm, call, "GM tools")
        await self.fill_in(self._gm, tools.message, "Manage…", action="add", who=others[2])
        await self.press(self._gm, call, "Roll the rest")
        again = await self.press(self._gm, (await self.press(self._gm, call, "GM tools")).message, "Again")
        await self.press(self._gm, again.message, "Close")
        await self.press(self._gm, (await self.gm("call", deadline="24h", **SHORT)).message, "Close")
        for ruleset in ("codex", "d20", "mixed", "percentile"):
            copy = await self.gm(f"{ruleset} call", who="Goblin", bonus="-99", **SAVES[ruleset])
        await self.press(self._gm, copy.message, "Items of those who failed")
        await self.press(self._gm, copy.message, "Again for those who failed")

    async def _spell(self) -> None:
        spell = await self.player("call", "(a player's)", who="the goblins", **SHORT)
        await self.fill_in(self._gm, await self._public_card(code_of(spell)), "Resolve", who="Goblin")

    async def _fight(self) -> None:
        ogre = f"Ogre {self._round}"
        await self.gm("npc add", name=ogre, count=3, stats="DEX 8, hp 900, resistant fire")
        await self.gm("save", "(inflicts)", who=ogre, bonus="-99", inflicts="Sick, 1d6 poison, save ends", **SHORT)
        await self.press(self._gm, (await self.gm("time round")).message, "Next round")
        for action in ("damage", "heal", "set"):
            await self.gm(f"hp {action}", who=ogre, amount="2d6")
        await self.gm("hp list")
        await self.gm("npc down", who=ogre)
        await self.gm("npc revive", who=ogre)
        await self.gm("npc remove", name=ogre)
        await self.gm("time end-encounter")
        await self.gm("time pass", duration="1 hour")

    async def _characters(self) -> None:
        hero, spare = self._hero, f"Spare {self._round}"
        await self.player("character create", name=spare)
        await self.player("character rename", new_name=f"{spare}a")
        await self.player("character delete", name=f"{spare}a")
        await self.player("character restore", name=f"{spare}a")
        await self.player("character delete", name=f"{spare}a")
        await self.player("character use", name=hero)
        await self.player("character list")
        sheet = await self.player("pool sheet", "(set)", stats="Grit 3")
        await self.fill_in(self._player, sheet.message, "Edit", stats="Reflex 13")
        await self.player("percentile gear", name="Cloak", material="cloth")
        await self.player("pool gear", name="Charm", bonus="1d4")
        file = self.stand_in.attachment(f"name,ruleset,Reflex\n{hero},pool,13\n".encode())
        await self.player("character import", file=file)
        await self.player("character export")
        block = f"Name: Imp {self._round}\n{_STAT_BLOCK}"
        preview = await self.gm("character import", "(a stat block)", file=self.stand_in.attachment(block.encode()))
        await self.press(self._gm, preview.message, "Import")
        await self.gm("npc remove", name=f"Imp {self._round}")

    async def _table(self) -> None:
        await self.gm("table settings", ruleset="codex")
        await self.gm("effect add", who="Goblin", name="Haste", bonus="2")
        await self.gm("effect remove", who="Goblin", name="Haste")
        await self.gm("preset add", name="Last", **SHORT)
        await self.gm("preset use", name="Trap")
        await self.gm("preset remove", name="Last")
        for command in ("gm add", "gm remove"):  # Elsewhere, or the next would wait behind DMs to two dozen GMs.
            await self._timed(f"/{command}", self.stand_in.command(guild_id(2), player_on(2), command, user=999))
        await self.gm("table rules", ruleset="skill", values=f"good damage {55 + self._round % 2}")
        await self.player("privacy forget")
        for command in ("fairness rotate", "gm table"):
            await self.gm(command)

    async def _looking(self) -> None:
        for command in ("gm inbox", "gm list", "npc list", "preset list", "effect list", "fairness status", "help"):
            await self.gm(command)
        await self.press(self._player, (await self.player("history list")).message, "Older")
        await self.player("history list", "(by character)", who="Hero 205")
        await self.player("history list", "(by an unused ruleset)", ruleset="pool")
        await self.player("history list", "(by both)", who="Hero 205", ruleset="pool")
        for command, option in COMPLETED:
            await self._timed(f"/{command} {option}:…", self.stand_in.autocomplete(BIG, self._gm, command, option, ""))
