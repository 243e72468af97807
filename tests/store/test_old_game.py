"""A game that release 0.1.0 stored opens whole, and goes on as it would have."""

import json

import pytest
from msgspec.structs import replace

from bot.game.history.fairness import verify_file
from tests.harness import Seen
from tests.store.format_1 import SEEN, with_ids, write_database
from tests.store.format_1.story import carry_on

SAVES = SEEN["saves"]


@pytest.fixture
async def game(empty, tmp_path):
    """The old game on this server, with its cards posted again. `cards` has those by name."""
    game, people = empty, (empty.gm, empty.ann, empty.bob)
    places = [game.channel, *(person.user.dm_channel for person in people)]
    ids = dict(zip(SEEN["ids"], [game.guild.id, *(each.id for each in (*people, *places))], strict=True))
    posted = {}
    for old_id, channel_id, _, components in SEEN["messages"]:
        buttons = json.loads(with_ids(json.dumps(components), ids))
        posted[old_id] = game.env.backend.create_message(ids[channel_id], game.bot.user.id, "Old", components=buttons)
        ids[old_id] = posted[old_id].id
    game.cards = {name: Seen(game, posted[old_id]) for name, old_id in SEEN["cards"].items()}
    game.settings = replace(game.settings, database=write_database(tmp_path / "old.db", ids))
    await game.restart()
    return game


def as_before(row, old):
    """Without the columns that have been added since."""
    kept = {name: row[name] for name in old}
    return kept | {"earlier": list(map(as_before, row["earlier"], old["earlier"]))} if "earlier" in old else kept


async def test_everyone_exports_what_they_did_before_and_the_dice_verify(game):
    for name, before in SEEN["exports"].items():
        rows = await getattr(game, name).export()
        assert [as_before(row, old) for row, old in zip(rows, before, strict=True)] == before
    checked = verify_file(json.dumps(rows).encode(), [])
    assert checked.verified > 20
    assert not checked.wrong


async def test_old_buttons_rulings_presets_and_effects_do_what_the_release_does(game):
    steps = await carry_on(game, SAVES, game.cards)
    assert steps == SEEN["afterwards"]
