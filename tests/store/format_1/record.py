"""Writes game.sql and seen.json. It needs release 0.1.0, so run it from a checkout of that:

PYTHONPATH=. python path/to/record.py
"""

import asyncio
import json
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from story import carry_on, play

from tests.harness import running

HERE = Path(__file__).parent


def dump(path):
    def as_text(blob):
        return "CAST('{}' AS BLOB)".format(bytes.fromhex(blob[1]).decode().replace("'", "''"))

    with closing(sqlite3.connect(path)) as db:
        lines = [re.sub("X'([0-9A-F]+)'", as_text, line) for line in db.iterdump()]
        ((application, version),) = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
    pragmas = f"PRAGMA application_id = {application}; PRAGMA user_version = {version}; PRAGMA journal_mode = WAL;"
    return "\n".join(["-- The game in story.py, as release 0.1.0 stored it. Made by record.py.", *lines, pragmas, ""])


async def record(folder):
    async with running(folder) as game:
        saves, cards = await play(game)
        (HERE / "game.sql").write_text(dump(game.settings.database), encoding="utf-8")
        people = {"gm": game.gm, "ann": game.ann, "bob": game.bob}
        places = [game.channel, *(person.user.dm_channel for person in people.values())]
        kept = {seen.stored.id for seen in cards.values()}
        seen = {
            "ids": [game.guild.id, *(person.id for person in people.values()), *(place.id for place in places)],
            "saves": saves,
            "cards": {name: card.stored.id for name, card in cards.items()},
            "messages": [
                [message.stored.id, message.stored.channel_id, message.private, message.stored.components]
                for place in places
                for message in game.messages(place)
                if message.stored.id in kept or game.sql("SELECT 1 FROM posts WHERE message_id = ?", message.stored.id)
            ],
            "exports": {name: await person.export() for name, person in people.items()},
        }
        seen = json.loads(json.dumps(seen))  # A copy, since the messages are about to be edited.
        seen["afterwards"] = await carry_on(game, saves, cards)
    lines = (f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in seen.items())
    (HERE / "seen.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(record(Path(temporary)))
