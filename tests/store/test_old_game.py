"""A game that release 0.1.0 stored opens whole, and goes on as it would have."""

import json
import time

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
    # The release hid the Pit's difficulty once an NPC had rolled against it, though the table had seen it already.
    shown = [[*row[:-1], "open"] for row in SEEN["afterwards"]["last failure"]]
    assert steps == SEEN["afterwards"] | {"last failure": shown}


async def test_what_was_owed_is_sent_and_posted_cards_are_still_corrected(game):
    assert "Whisper" in game.ann.dms[-1]
    assert sum("Whisper" in seen for seen in game.ann.dms) == 1
    await game.gm.ok("gm ruling", save=SAVES["rating"], action="amend", target=1)
    assert "Success" in game.cards["rating"]
    await game.gm.ok("gm ruling", save=SAVES["private"], action="void")
    assert ["Void" in seen for seen in game.bob.dms[:2]] == [True, False]


async def test_the_other_old_buttons_work(game):
    gm, ann, cards = game.gm, game.ann, game.cards
    assert "Again" in (await gm.press(cards["closed"], "GM tools")).buttons
    assert "Mixed chart" in await ann.press(cards["mixed"], "What is this?")
    assert "Goblin 3" in await gm.press(cards["secret reply"], "Inspect")
    assert not (await gm.press(cards["secret reply"], "Reveal")).refused
    assert "kind" in (await gm.press(cards["cast"], "Call for the save")).inputs
    assert "name" in (await game.admin.press(cards["help"], "Make a character")).inputs
    assert not (await game.admin.press(cards["help"], "I'm the GM")).refused
    assert "expired" in await ann.press(cards["prompt"], "Forget me")


async def test_entries_named_like_hit_points_or_defences_stay_entries(game):
    saved = await (await game.ann.press(game.cards["sheet"], "Edit")).submit()
    assert not saved.refused
    sheet = await game.ann.ok("pool sheet")
    for pool in ("own HP: d20 +20 + Belt 2", "own Immune: d20 +5", "Resistance: d20 +2", "Reflex: d20 +13 + Cloak d4"):
        assert pool in sheet
    await game.ann.ok("pool save", rating="own Immune", difficulty=99, damage="50 fire")
    row = await game.gm.last_roll()
    assert (row["damage"], row["hit_points"]) == (50, None)


async def test_effects_keep_their_secrets_their_owners_and_their_saves(game):
    gm, ann = game.gm, game.ann
    every = await gm.ok("effect list")
    assert all(word in every for word in ["Curse", "Lose 2 CON", "Goblin 2", "Flask destroyed"])
    theirs = await game.bob.ok("effect list")
    assert "Obsession" in theirs
    assert not any(word in theirs for word in ("Curse", "Venom", "Goblin", "Stymied"))
    assert "hero points" in await ann.refused("skill save", kind="mind", difficulty=10, hero_point=True)
    await ann.refused("effect remove", name="Stunned")
    asked = await ann.ok("effect remove", name="Bless")
    assert not (await ann.press(asked, asked.buttons[0])).refused
    assert "2d4" not in await ann.ok("effect list")
    for due in (False, False, True):
        if "Go on" in (answer := await gm.ok("time round")).buttons:  # The old game left a call waiting.
            await gm.press(answer, "Go on")
        assert any("Save to recover" in seen and "Roll" in seen.buttons for seen in game.public()) == due


async def test_presets_follow_their_characters_and_the_tables_secrecy(game):
    gm = game.gm
    await gm.ok("character rename", name="Goblin", new_name="Imp")
    await gm.ok("table settings", secrecy="blind")
    await gm.ok("preset use", name="Gas")
    rows = (await gm.export())[-3:]
    # 8 + level 3 + the modifier of Intelligence 16. The ogre is immune.
    assert [(row["character"], row["target"], row["secrecy"]) for row in rows] == [
        ("Imp 1", 14, "blind"),
        ("Imp 2", 14, "blind"),
        ("Ogre, the Elder", None, "blind"),
    ]


async def test_old_results_read_as_they_did(game):
    for name, says in [
        ("hero", "Takes **16** fire damage · 200% of 8"),
        ("burn", "Before it was amended: Failure, d20 7 + Constitution 2 = 9 vs DC 14, 25 damage"),
        ("cast", "Deals **18** damage · 130% of 14"),
        ("cursed", "Hidden, so not counted: Curse"),
        ("source", "**Goblin 2**"),
    ]:
        assert says in await game.gm.ok("gm ruling", save=SAVES[name], action="inspect")


async def test_what_is_stored_for_rulesets_that_are_not_loaded_is_kept(game):
    async def restart(rulesets):
        game.settings = replace(game.settings, rulesets=rulesets)
        await game.restart()

    gm, ann = game.gm, game.ann
    await gm.ok("table settings", ruleset="skill")
    await gm.ok("skill call", difficulty=99, inflicts="Dazed, 1d4 fire, save ends", who="Tor, Goblin 1", deadline="1h")
    sheets, rolls = game.sql("SELECT * FROM sheets"), await gm.export()
    await restart(["d20"])
    assert not {"skill", "pool"} & {command.name for command in game.bot.tree.get_commands()}
    assert await gm.export() == rolls
    for command in ("help", "history list", "effect list", "preset list", "character export", "pending", "hp list"):
        await gm.ok(command)
    await ann.ok("privacy export")
    await gm.ok("time round")
    await gm.ok("gm reveal", save=SAVES["secret"])
    assert "no ruleset called “skill”" in await ann.press(game.cards["open"], "Roll")
    assert "no ruleset called “codex”" in await gm.refused("preset use", name="Gas")
    game.bot.world.clock = lambda: time.time() + 7_200
    await game.env.advance_time(70)

    await restart(None)
    assert game.sql("SELECT * FROM sheets") == sheets
    assert "Skill" in (await gm.ok("table settings")).text.title()
    assert not (await ann.press(game.cards["open"], "Roll")).refused
