"""A database from each format opens whole, and its game goes on."""

import sqlite3
from contextlib import closing
from pathlib import Path

from bot.game.characters import sheets
from bot.game.context import Invoker, World, enter
from bot.game.effects import by_hand as effects
from bot.game.history import exports
from bot.game.history import lists as history
from bot.game.rolls import calls, presets, rulings
from bot.game.roster import picks as roster
from bot.rulesets.codex import CODEX
from bot.rulesets.mixed import MIXED
from bot.rulesets.pool import POOL
from bot.rulesets.skill import SKILL
from bot.store import files
from bot.store.records import Membership
from tests.harness import LoadedDice


def test_format_1(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
        ((guild_id, gm_id),) = old.execute("SELECT table_id, id FROM gms")

    world = World(LoadedDice(1), {ruleset.name: ruleset for ruleset in (CODEX, MIXED, POOL, SKILL)})
    with closing(files.prepare(tmp_path / "old.db")) as db:
        visitor = Invoker(gm_id, "gm", 1, guild_id, channel_id=1, memberships={guild_id: Membership()})
        session = enter(db, world, visitor, writing=True)
        rows = list(exports.rows(session, history.Query()))
        assert [(row["character"], row["faces"], row["total"], row["target"], row["damage"]) for row in rows] == [
            ("Mira", [13, 2], 28, 28, None),
            ("Mira", [4, 4, 2], 12, 12, 7),
            ("Mira", [4, 4], 9, 10, None),
            ("Tor", [3, 17], 20, 15, None),
            ("Goblin 1", [5], 5, 10, None),
            ("Goblin 2", [15], 15, 10, None),
        ]
        assert rows[0]["proofs"][0]["seed"]
        assert rows[1]["earlier"][0]["target"] == 41
        assert [seen.effect.name for seen in effects.listed(session, "Mira")] == ["Curse", "Disgust", "Last failure"]
        mira = roster.find(session, "Mira").id
        assert sheets.show(session, POOL, mira).sheet.gear[0].bonus == "1d4"

        assert rulings.reveal_and_amend(session, rows[0]["id"]).view.rolls[0].result.total == 8
        rulings.rule(session, rows[1]["id"], "void")
        assert sheets.show(session, SKILL, mira).sheet.stats["hero points"] == 2
        assert not calls.roll_the_rest(session, rows[4]["id"].split("-")[0]).view.is_open
        assert presets.use(session, "Trap", None).view.label == "Gas"
