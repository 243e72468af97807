import asyncio
import sqlite3
import time
from contextlib import closing

import pytest
from discord import app_commands

from bot.errors import UserError
from bot.store import files
from bot.ui.interactions import context, limits, responder
from bot.ui.render.markdown import escape, size
from tests.harness import running


async def test_an_unexpected_error_is_logged_and_answered_with_a_reference(game, monkeypatch, logged_errors):
    await game.gm.ok("codex call", dc=10)
    monkeypatch.setattr("bot.game.rolls.resolver.judge", lambda *_, **__: 1 / 0)
    for answer in (await game.ann.refused("codex save", dc=10), await game.ann.press(game.card, "Roll")):
        record = logged_errors.pop(0)
        assert record.exc_info[0] is ZeroDivisionError
        assert f"Reference: {record.args[0]}" in answer


async def test_a_command_that_an_upgrade_removed_is_refused_in_private(tmp_path):
    # The harness raises, on the way out, whatever reached the tree's error handler.
    with pytest.RaisesGroup(app_commands.CommandNotFound):
        async with running(tmp_path) as game:
            game.bot.tree.get_command("codex").remove_command("save")
            assert "has just changed" in await game.ann.refused("codex save", dc=10)


def slow_down(monkeypatch):
    identify = context.identify

    async def slowly(*args):
        await asyncio.sleep(0.02)
        return await identify(*args)

    monkeypatch.setattr(responder, "DEFER_AFTER", 0.01)
    monkeypatch.setattr(context, "identify", slowly)


async def test_slow_work_is_deferred_at_the_right_visibility(game, monkeypatch):
    slow_down(monkeypatch)
    hidden = await game.gm.ok("codex save", who="Mira", dc=17, secrecy="blind")
    assert hidden.private
    assert "DC 17" in hidden
    assert not any("DC 17" in seen for seen in game.public())
    assert (await game.ann.ok("codex save", dc=13)).private
    card = game.card
    assert "DC 13" in card
    await game.gm.ok("gm ruling", save=card.id, action="void")
    assert "Void" in card
    await game.ann.refused("codex save")


async def test_a_slow_press_never_writes_over_the_public_card(game, monkeypatch):
    await game.gm.ok("codex call", dc=17, secrecy="private")
    call = game.card
    slow_down(monkeypatch)
    own = await game.ann.press(call, "Roll")
    assert own.private
    assert "17" in own
    assert "DC" not in call
    assert "1 rolled" in call


async def test_a_locked_database_gets_an_honest_answer_and_recovers(game, monkeypatch):
    monkeypatch.setattr(files, "BUSY_SECONDS", 0.05)
    await game.restart()
    with closing(sqlite3.connect(game.settings.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "busy, so nothing was rolled" in await game.ann.refused("codex save", dc=10)
        assert "Mira" in await game.ann.ok("character list")
    await game.ann.ok("codex save", dc=10)


async def test_a_full_disk_records_no_half_of_a_save_and_recovers(game):
    await game.gm.ok("npc add", name="Rat", count=100)
    await game.gm.ok("skill sheet", who="Rat", stats="hero points 100")
    await game.bot.database.write(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
    assert "disk is full" in await game.gm.refused("skill save", who="Rat", difficulty=9, hero_point=True)
    await game.bot.database.write(lambda db: db.execute("PRAGMA max_page_count = 99999").fetchall())
    await game.gm.ok("skill save", who="Rat", difficulty=9, hero_point=True)
    assert len(await game.gm.export()) == 100


async def test_one_user_cannot_starve_the_rest(game, monkeypatch):
    monkeypatch.setattr(limits, "COMMANDS_A_MINUTE", 4)
    answers = [await game.ann.do("roll", dice="d6") for _ in range(9)]
    assert "4 commands a minute" in answers[-1]
    await game.bob.ok("roll", dice="d6")


async def test_a_prompt_from_before_a_restart_says_so(game):
    refusal = await game.ann.refused("codex save", mechanic="Burn", dc=10)
    await game.restart()
    assert "expired" in await game.ann.press(refusal, "Fill in and roll")


async def test_text_past_its_limit_is_refused(game):
    assert "limit is 100" in await game.ann.refused("codex save", dc=10, against="x" * 101)
    assert "limit is 300" in await game.ann.refused("codex save", dc=10, bonus="9" * 5000)
    for rolled in ("21", "0", "3 4", "three", "1d20"):
        await game.gm.refused("codex save", dc=10, rolled=rolled)
    await game.gm.refused("skill save", difficulty=10, rolled="3")


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("spell_level _a_", r"spell_level \_a\_"),
        ("# big", r"\# big"),
        ("-# small", r"\-# small"),
        ("> quote", r"\> quote"),
        ("12. item", r"12\. item"),
        ("<t:1:R> `x` ~~y~~ \\", r"\<t:1:R> \`x\` \~\~y\~\~ \\"),
        ("[a](b) *c* [d](e)", r"\[a\](b) \*c\* \[d\](e)"),
    ],
)
def test_markup_is_escaped(text, escaped):
    assert escape(text) == escaped


@pytest.mark.parametrize("text", ["*" * 300, "🔥" * 300, "a" * 300])
def test_escaped_text_is_within_its_limit(text):
    assert 95 <= size(escape(text, 100)) <= 100


def test_heavy_work_counts_as_many_commands():
    limiter = limits.Limiter()
    limiter.charge(1, seconds=7)
    limiter.admit(2)
    with pytest.raises(UserError, match="a minute"):
        limiter.admit(1)


async def test_a_groups_gear_cannot_add_up_to_too_many_dice(game):
    await game.gm.ok("npc add", name="Rat", count=100)
    await game.gm.ok("pool sheet", who="Rat", stats="Grit 1")
    for number in range(5):
        await game.gm.ok("pool gear", who="Rat", name=f"Charm {number}", bonus="20d6")
    assert "limit is 10,000" in await game.gm.refused("pool save", who="Rat", rating="Grit", difficulty=10)


async def test_history_links_to_a_card_that_was_only_just_posted(game):
    await game.ann.ok("codex save", dc=10)
    assert str(game.card.stored.id) in await game.ann.ok("history list")


async def test_a_bonus_that_would_keep_other_servers_waiting_is_refused_at_once(game):
    await game.gm.ok("npc add", name="Goblin", count=100)
    began = time.process_time()
    assert "limit" in await game.gm.refused("codex save", who="Goblin", dc=9, bonus="+".join(["d5000rr>=2"] * 27))
    assert time.process_time() - began < 1


async def test_a_players_dm_of_a_call_has_no_buttons_and_a_gms_copy_keeps_its_words(game):
    await game.gm.ok("codex call", dc=12, secrecy="private")
    form = await game.gm.press(await game.gm.press(game.card, "GM tools"), "Manage…")
    await form.submit(action=["roll for"], who="Tor")
    assert (game.bob.dms[-1].buttons, "<@" in game.bob.dms[-1]) == ([], False)

    copy = await game.gm.dm("gm ruling", save=game.card.id, action="amend", target=11)
    await game.ann.press(game.card, "Roll")
    assert "Roll the rest" not in copy.buttons
    assert "Test Server" in copy
