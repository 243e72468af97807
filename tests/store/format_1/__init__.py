"""A game as release 0.1.0 stored it, and what that release showed of it."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

SEEN = json.loads(Path(__file__).with_name("seen.json").read_text(encoding="utf-8"))


def with_ids(text, new_ids):
    return re.sub(r"\d{19}", lambda found: str(new_ids.get(int(found[0]), found[0])), text)


def write_database(path, new_ids=None):
    script = Path(__file__).with_name("game.sql").read_text(encoding="utf-8")
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(with_ids(script, new_ids or {}))
    return path
