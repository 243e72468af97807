"""Calls that stay open for days: Manage…, deadlines and /pending."""

import pytest

DAY = 86_400
START = 1_800_000_000


@pytest.fixture
async def game(game):
    game.bot.world.clock = lambda: START
    await game.gm.ok("table settings", ruleset="d20")
    return game


async def wait_until(game, seconds):
    game.bot.world.clock = lambda: START + seconds
    await game.env.advance_time(31)


async def manage(game, call, action, **answers):
    copy = await game.gm.press(call, "GM tools")
    return await (await game.gm.rule(copy, "Manage…")).submit(action=[action], **answers)


async def totals(game):
    return {row["character"]: row["total"] for row in await game.gm.export()}


async def test_a_call_that_takes_a_week(game):
    cy, di = game.join("cy"), game.join("di")
    await cy.ok("character create", name="Cy")
    call = await game.gm.ok("call", target=12, against="Rockfall", damage="10", deadline="7 days")
    assert f"<t:{START + 7 * DAY}:" in call

    await wait_until(game, DAY)
    game.dice.load(15)
    await game.ann.press(await game.ann.ok("pending"), "Roll")
    assert "Nothing is waiting" in await game.ann.ok("pending")
    assert "waiting for Cy and Tor" in await game.gm.ok("pending")

    await wait_until(game, 3 * DAY)
    await manage(game, call, "nudge", savers=["Tor"])
    assert game.public()[-1].stored.ping_user_ids == [game.bob.id]
    assert str(call.stored.id) in game.public()[-1]
    await manage(game, call, "excuse", savers=["Cy"])
    assert "excused" in await cy.press(call, "Roll")
    await di.ok("character create", name="Di")
    await manage(game, call, "add", savers=["Di"])
    assert game.public()[-1].stored.ping_user_ids == [di.id]
    game.dice.load(12)
    await di.press(call, "Roll")

    await wait_until(game, 7 * DAY - 1)
    assert "1 waiting" in call
    game.dice.load(4)
    for _ in range(2):
        await game.restart()
        await wait_until(game, 8 * DAY)
    assert [(row["character"], row["total"], row["damage"]) for row in await game.gm.export()] == [
        ("Mira", 15, 5),
        ("Tor", 4, 10),
        ("Di", 12, 5),
    ]
    assert [seen.stored.ping_user_ids for seen in game.public() if "deadline has passed" in seen] == [[game.gm.id]]
    assert ("<t:" in call, call.buttons, game.card.stored) == (False, ["GM tools"], call.stored)


async def test_a_deadline_is_real_time_and_can_be_moved_or_dropped(game):
    for text in ("3 rounds", "1d4 hours", "tomorrow", "24", "encounter", "5 seconds", "61 days"):
        assert "deadline" in await game.gm.refused("call", target=10, deadline=text)
    moved, dropped, closed = [await game.gm.ok("call", target=10, deadline="1h") for _ in range(3)]
    assert (await manage(game, moved, "set the deadline")).refused
    assert (await manage(game, moved, "excuse", deadline="2h")).refused
    await manage(game, moved, "set the deadline", deadline="3h")
    await manage(game, dropped, "set the deadline", deadline="None")
    await game.gm.press(closed, "Close")
    await wait_until(game, 2 * 3600)
    await manage(game, closed, "add", who="Tor")
    await wait_until(game, 3 * 3600 - 1)
    assert await totals(game) == {}
    await wait_until(game, 3 * 3600)
    assert ["waiting" in call for call in (moved, dropped, closed)] == [False, True, True]


async def test_a_deadline_rolls_whom_it_can_and_keeps_a_blind_call_blind(game):
    await game.ann.ok("sheet", stats="DEX 14")
    call = await game.gm.ok("call", what="DEX", target=10, deadline="1h")
    await game.gm.ok("call", target=17, against="Curse", secrecy="blind", deadline="2h")
    await wait_until(game, 3600)
    assert "rolled for Mira. I couldn't roll for Tor" in game.public()[-1]
    await (await game.bob.press(await game.bob.press(call, "Roll"), "Fill in and roll")).submit(Dexterity="10")
    assert "waiting" not in call
    await wait_until(game, 2 * 3600)
    assert "2 rolled" in game.card
    assert not any("Curse" in seen or "17" in seen.text.split() for seen in game.public())
    assert ("Curse" in game.gm.dms[-1], "waiting" in game.gm.dms[-1]) == (True, False)


async def test_manage_acts_on_those_who_fit_and_names_the_rest(game):
    await game.gm.ok("npc add", name="Ogre Mage", count=2)
    call = await game.gm.ok("call", target=10, damage="7", who="Mira")
    assert "GM tools" in call.buttons
    for action, who in [("add", ""), ("add", "Mira"), ("add", "ogre"), ("excuse", "Tor"), ("nudge", "Nobody")]:
        assert (await manage(game, call, action, who=who)).refused
    game.dice.load(3, 18)
    assert "has Mira already" in await manage(game, call, "add", who="party, Ogre Mage 2")
    assert "isn't waiting for Ogre Mage 2" in await manage(game, call, "roll for", who="Tor, Ogre Mage 2")
    assert await totals(game) == {"Tor": 18, "Ogre Mage 2": 3}

    await game.gm.ok("character give", name="Mira", player=game.bob)
    await manage(game, call, "nudge")
    assert game.public()[-1].stored.ping_user_ids == [game.bob.id]
    assert "Mira" in await game.bob.ok("pending")
    assert (await game.ann.press(call, "Roll")).refused
    assert len((await game.gm.press(call, "GM tools")).buttons) <= 5


async def test_the_rest_are_rolled_without_those_who_have_gone(game):
    cy = game.join("cy")
    await cy.ok("character create", name="Cy")
    first, second = await game.gm.ok("call", target=10), await game.gm.ok("call", target=10)
    await game.bob.ok("character delete", name="Tor")
    await game.gm.ok("character use", name="none", player=cy)
    await game.ann.ok("character create", name="Understudy")
    await game.gm.press(first, "Roll the rest")
    assert "Left out: Cy and Tor" in game.gm.followups[0]
    await manage(game, second, "roll for")
    assert [row["character"] for row in await game.gm.export()] == ["Mira", "Mira"]


async def test_a_gms_save_can_answer_a_waiting_call(game):
    await game.bob.ok("sheet", stats="DEX 14, WIS 10")
    call = await game.gm.ok("call", what="DEX", target=15, damage="10")
    question = await game.gm.ok("save", who="Tor", what="dex", target=5)
    assert question.private
    game.dice.load(6)
    assert "vs DC 5" in await game.gm.press(question, "Separate save")
    assert "Dexterity save (open) is waiting for Tor" in await game.gm.ok("save", who="Tor", what="WIS", target=5)
    assert "GM's copy" in await game.gm.ok("save", who="Tor", what="DEX", target=5, secrecy="secret")
    assert "2 waiting" in call

    question, stale = [await game.gm.ok("save", who="Tor", rolled="12", bonus="1") for _ in range(2)]
    await game.gm.press(question, "Answer the call")
    row = (await game.gm.export())[0]
    assert (row["character"], row["total"], row["target"], row["damage"]) == ("Tor", 15, 15, 5)
    assert "no longer waiting" in await game.gm.press(stale, "Answer the call")
    assert len(await game.gm.export()) == 3


async def test_a_gm_says_which_of_several_calls_a_save_answers(game):
    await game.ann.ok("skill sheet", stats="dexterity 0")
    await game.bob.ok("skill sheet", stats="dexterity 0")
    trap = await game.gm.ok("skill call", kind="movement", difficulty=12, against="Trap", who="Mira")
    gas = await game.gm.ok("skill call", kind="movement", difficulty=12, against="Gas")
    question = await game.gm.ok("skill save", who="party", cover=40, prepared=True, rolled="4 4")
    await game.gm.press(question, next(label for label in question.buttons if "Trap" in label))
    assert (await totals(game), "waiting" in trap, "2 waiting" in gas) == ({"Mira": 12}, False, True)


async def test_pending_pages_through_calls_and_hides_what_the_card_does(game):
    await game.gm.ok("call", target=11, against="Trap", who="Tor")
    await game.gm.ok("call", target=17, against="Curse", secrecy="blind")
    await game.gm.ok("call", target=13, against="Gas", who="Mira")
    page = await game.ann.ok("pending")
    assert page.private
    assert not any(hidden in page for hidden in ("Trap", "Curse", "DC 17"))
    assert page.buttons == ["Roll", "Roll with…", "Next"]
    await game.ann.press(await game.ann.press(page, "Next"), "Roll")
    page = await game.gm.dm("pending")
    assert ("Curse: waiting for Mira and Tor" in page, "Gas" in page) == (True, False)
    await game.gm.press(page, "Roll the rest")
    assert list(await totals(game)) == ["Tor", "Mira"]


async def test_a_form_rolls_only_for_the_character_that_it_was_opened_for(game):
    await game.ann.ok("character create", name="Owl")
    await game.ann.ok("character use", name="Mira")
    await game.ann.ok("character use", name="Owl", also=True)
    call = await game.gm.ok("call", target=10)
    form, second_form = await game.ann.press(call, "Roll with…"), await game.ann.press(call, "Roll with…")
    game.dice.load(3, 9)
    await form.submit(advantage=["advantage"], bonus="2")
    assert "already rolled" in await second_form.submit(bonus="2")
    assert await totals(game) == {"Mira": 11}


async def test_a_rounds_call_is_offered_only_for_its_own_save(game):
    await game.bob.ok("sheet", stats="DEX 14, WIS 10")
    await game.gm.ok("save", who="Tor", what="WIS", target=15, inflicts="Afraid, save ends", rolled="1")
    await game.gm.ok("time round")
    assert "Dexterity 2" in await game.gm.ok("save", who="Tor", what="DEX", target=5)
    await game.gm.press(await game.gm.ok("save", who="Tor", what="WIS", rolled="15"), "Answer the call")
    assert "None." in await game.bob.ok("effect list")


async def test_what_follows_a_call_from_a_gms_dms_goes_where_the_call_was(game):
    scene = game.guild.create_text_channel("scene")
    await game.gm.ok("call", target=10, secrecy="blind", where=scene)
    public, copy = len(game.public()), game.gm.dms[-1]
    await game.gm.press(copy, "Roll the rest")
    await game.gm.press(copy, "Again")
    assert (["Roll" in seen.buttons for seen in game.public(scene)], len(game.public())) == ([False, True], public)


async def test_a_deadline_that_is_too_much_work_leaves_the_call_to_its_gm(game):
    for name in "ABCDEFGHI":
        await game.join(name).ok("character create", name=f"Hero {name}")
    call = await game.gm.ok("call", target=10, bonus="1000d2", deadline="1h")
    await wait_until(game, 3600)
    assert ("couldn't roll" in game.public()[-1], "<t:" in call, "11 waiting" in call) == (True, False, True)
    await manage(game, call, "roll for", who="Mira, Tor")
    assert "9 waiting" in call


async def test_the_dice_of_a_deadline_and_of_amended_damage_can_be_verified(game):
    call = await game.gm.ok("call", target=10, damage="2d6", deadline="1h")
    await wait_until(game, 3600)
    await game.gm.ok("gm ruling", save=call.id, action="amend", damage="3d6")
    await game.gm.ok("fairness rotate")
    proved = [[len(proof["sides"]) for proof in row["proofs"]] for row in await game.ann.export()]
    assert all({1, 3} <= set(sizes) for sizes in proved), proved
    verdict = await game.ann.ok("fairness verify")
    assert ("verified" in verdict, "failed" in verdict) == (True, False)


async def test_a_deadlines_notice_names_whoever_sat_out(game):
    await game.gm.ok("pool call", difficulty=10, deadline="in 2 hours")
    await game.ann.ok("character use", name="none")
    await wait_until(game, DAY)
    assert "rolled for Tor. Left out: Mira." in game.public()[-1]
