"""One pass through the commands, buttons and suggestions, leaving the table much as it found it."""

import re
from collections import defaultdict
from collections.abc import Awaitable
from typing import Any

from bench.payloads import Json, guild_id
from bench.populate import BIG, GMS, PLAYERS, player_on
from bench.stand_in import Answer, StandIn, until

SAVES = {
    "codex": {"mechanic": "Burn", "dc": 14, "damage": "8d6"},
    "percentile": {"kind": "magic", "against": "Sleep"},
    "skill": {"kind": "movement", "difficulty": 15, "damage": "6d6"},
    "mixed": {"kind": "poison"},
}
COMPLETED = [
    ("codex save", "who"),
    ("codex save", "against"),
    ("codex save", "source"),
    ("codex save", "mechanic"),
    ("pool save", "rating"),
    ("pool gear", "name"),
    ("skill horror", "scene"),
    ("gm ruling", "save"),
    ("gm table", "name"),
    ("preset add", "save"),
    ("preset use", "name"),
    ("effect remove", "name"),
    ("character use", "name"),
    ("character restore", "name"),
    ("npc remove", "name"),
    ("history list", "ruleset"),
]


class Tour:
    def __init__(self, stand_in: StandIn) -> None:
        self.stand_in = stand_in
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._gm = self._player = self._round = 0

    async def once(self) -> None:
        """People take turns, so that nobody reaches the limit on commands a minute."""
        self._round += 1
        self._gm, self._player = GMS[self._round % len(GMS)], PLAYERS[self._round % len(PLAYERS)]
        for part in (self._saves, self._call, self._characters, self._table, self._looking):
            await part()

    async def _timed(self, label: str, asking: Awaitable[Answer]) -> Answer:
        answer = await asking
        if "⚠️" in (answer.body.get("content") or ""):
            raise RuntimeError(f"{label} was refused: {answer.text}")
        self.seconds[label].append(answer.seconds)
        return answer

    async def gm(self, command: str, /, note: str = "", **options: Any) -> Answer:
        return await self._timed(f"/{command} {note}", self.stand_in.command(BIG, self._gm, command, **options))

    async def player(self, command: str, /, note: str = "", **options: Any) -> Answer:
        return await self._timed(f"/{command} {note}", self.stand_in.command(BIG, self._player, command, **options))

    async def press(self, user: int, message: Json, label: str) -> Answer:
        return await self._timed(label, self.stand_in.press(BIG, user, message, label))

    async def _saves(self) -> None:
        hero = f"Hero {self._player}"
        for ruleset, options in SAVES.items():
            copy = await self.gm(f"{ruleset} save", who=hero, secrecy="blind", **options)
            await self.player(f"{ruleset} sheet")
            await self.player(f"{ruleset} rules")
        for label in ("Inspect", "Forfeit", "Next-worst", "Reroll", "Reveal", "Void"):
            await self.press(self._gm, copy.message, label)
        card = await self.player("codex save", "(open)", **SAVES["codex"])
        save = re.search(r"chance · (\w+)", card.text)[1]
        await self.gm("gm ruling", save=save, action="amend", target=9)
        await self.gm("gm reveal", save=save, user=self._player)
        await self._timed("/codex save (DM)", self.stand_in.command(None, self._gm, "codex save", dc=9, who=hero))
        await self.player("percentile item", material="metal", attack="acid")
        await self.player("percentile resist")
        await self.player("skill cast", spell_level=3, school="elemental")
        await self.gm("skill horror", who=hero, scene="Pit", difficulty=99)
        await self.gm("skill fear", action="remove", who=hero)
        # On another server, so that the big table keeps a ruleset that it has never used.
        await self._timed("/pool save", self.stand_in.command(guild_id(1), player_on(1), "pool save", difficulty=28))
        await self.player("roll", dice="4d6dl1+2 luck")

    async def _call(self) -> None:
        posted = self.stand_in.posted
        who = f"Hero {self._player}, Hero {PLAYERS[self._player % 2 - 2]}, Hero {PLAYERS[self._player % 2]}, Goblin"
        before = len(posted)
        await self.gm("skill call", who=who, **SAVES["skill"])
        await until(lambda: any("Roll with" in str(message) for message in posted[before:]))
        call = dict(next(message for message in posted[before:] if "Roll with" in str(message)))
        await self.press(self._player, call, "Roll with…")
        await self.press(self._player, call, "Roll")
        copy = await self.press(self._gm, call, "Roll the rest")
        await self.press(self._gm, (await self.press(self._gm, copy.message, "Again")).message, "Close")
        await self.press(self._gm, (await self.press(self._gm, copy.message, "Inspect")).message, "Amend")
        for ruleset in ("codex", "mixed", "percentile"):
            copy = await self.gm(f"{ruleset} call", who="Goblin", bonus="-99", **SAVES[ruleset])
        await self.press(self._gm, copy.message, "Items of those who failed")
        await self.press(self._gm, copy.message, "Again for those who failed")

    async def _characters(self) -> None:
        hero, spare = f"Hero {self._player}", f"Spare {self._round}"
        await self.player("character create", name=spare)
        await self.player("character rename", new_name=f"{spare}a")
        await self.player("character delete", name=f"{spare}a")
        await self.player("character restore", name=f"{spare}a")
        await self.player("character delete", name=f"{spare}a")
        await self.player("character use", name=hero)
        await self.player("character list")
        sheet = await self.player("pool sheet", "(set)", stats="Grit 3")
        await self._timed(
            "Edit, submitted",
            self.stand_in.submit(await self.press(self._player, sheet.message, "Edit"), stats="Reflex 13"),
        )
        await self.player("percentile gear", name="Cloak", material="cloth")
        await self.player("pool gear", name="Charm", bonus="1d4")
        file = self.stand_in.attachment(f"name,ruleset,Reflex\n{hero},pool,13\n".encode())
        await self.player("character import", file=file)

    async def _table(self) -> None:
        await self.gm("npc add", name=f"Imp {self._round}")
        await self.gm("npc remove", name=f"Imp {self._round}")
        await self.gm("effect add", who="Goblin", name="Haste", bonus="2")
        await self.gm("effect remove", who="Goblin", name="Haste")
        await self.gm("preset add", name="Last")
        await self.gm("preset use", name="Trap")
        await self.gm("preset remove", name="Last")
        await self.gm("gm add", user=999)
        await self.gm("gm remove", user=999)
        await self.gm("table settings", typed_dice=False)
        await self.gm("table rules", ruleset="skill", values="good damage 55")
        await self.gm("table create")
        await self.gm("table remove")
        await self.player("privacy forget")
        await self.gm("time pass", duration="1 hour")
        for command in ("time round", "time end-encounter", "fairness rotate", "gm table"):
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
