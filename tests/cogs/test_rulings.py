import re


async def test_a_mistyped_difficulty_is_amended_and_history_keeps_the_original(game):
    card = await game.gm.ok("codex save", who="Mira", dc=41, bonus="1d4", damage="9", rolled="12 3")
    await game.gm.ok("gm ruling", save=card.id, action="amend", target=14)
    assert "✅ Success" in card
    assert "Amended by the GM. At first: Failure" in card
    row = await game.ann.last_roll()
    assert (row["faces"], row["target"], row["damage"], row["ruling"]) == ([12, 3], 14, 4, "amend")
    assert [(old["target"], old["outcome"]) for old in row["earlier"]] == [(41, "Failure")]
    await game.gm.ok("gm ruling", save=card.id, action="amend", bonus="-1")
    row = await game.ann.last_roll()
    assert (row["total"], row["target"], len(row["earlier"])) == (11, 14, 2)
    assert "vs DC 41" in await game.gm.ok("gm ruling", save=card.id, action="inspect")


async def test_a_save_on_the_wrong_character_is_voided(game):
    card = await game.gm.ok("percentile save", who="Tor", chance=60, against="Sleep", rolled="2")
    assert "Grievous" in await game.bob.ok("effect list")
    assert (await game.gm.suggestions("gm ruling", "save", "tor"))[0] == card.id
    await game.gm.ok("gm ruling", save=card.id.upper(), action="void")
    row = await game.bob.last_roll()
    assert (row["outcome"], row["success"], row["earlier"][0]["outcome"]) == ("Void", None, "Grievous Success")
    assert "Void" in card
    assert "None." in await game.bob.ok("effect list")
    await game.gm.refused("gm ruling", save=card.id, action="void")


async def test_forfeit_next_worst_and_reroll(game):
    for command, options, worst, next_worst in [
        ("codex save", {"dc": 10, "bonus": "2+1d4"}, 4, 5),
        ("codex save", {"dc": 10, "bonus": "-1d4"}, -3, -2),
        ("skill save", {"difficulty": 10}, 2, 3),
        ("percentile save", {"chance": 50}, 100, 99),
    ]:
        card = await game.ann.ok(command, **options)
        for action, total in [("forfeit", worst), ("next-worst", next_worst)]:
            await game.gm.ok("gm ruling", save=card.id, action=action)
            assert (await game.ann.last_roll())["total"] == total
    game.dice.load(25)
    await game.gm.ok("gm ruling", save=card.id, action="reroll")
    assert "Success Plus" in card


async def test_a_ruling_on_a_whole_call_reaches_those_yet_to_roll(game):
    await game.gm.ok("codex call", dc=41)
    call = game.card
    game.dice.load(15, 15)
    await game.ann.press(call, "Roll")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=14)
    await game.bob.press(call, "Roll")
    assert "2 saved" in call
    await game.gm.ok("gm ruling", save=f"{call.id}-2", action="forfeit")
    assert "1 saved · 1 failed" in call
    assert await game.gm.suggestions("gm ruling", "save") == [call.id, f"{call.id}-1", f"{call.id}-2"]


async def test_the_gms_copy_offers_every_ruling_as_a_button(game):
    copy = await game.gm.ok("codex save", who="Mira", dc=10, secrecy="blind", rolled="12")
    card, before = game.card, game.card.text
    assert copy.buttons == ["Reveal", "Amend", "Ruling…"]
    await (await game.gm.press(copy, "Amend")).submit(target="13")
    assert "Failure" in copy
    assert "Failure" in game.gm.dms[0]
    for label in ("Succeed", "Forfeit", "Next-worst", "Reroll", "Void", "Restore"):
        assert not (await game.gm.rule(copy, label)).refused
    assert "Before it was ruled forfeit" in await game.gm.rule(copy, "Inspect")
    assert (card.text, card.stored.edited_timestamp) == (before, None)
    assert (await game.ann.last_roll())["earlier"] == []
    assert len((await game.gm.last_roll())["earlier"]) == 7


async def test_on_a_group_a_button_asks_whose_roll(game):
    copy = await game.gm.ok("codex save", who="party", dc=10, secrecy="hidden-dc", rolled="12 12")
    await (await game.gm.rule(copy, "Void")).submit(whose=["2. Tor"])
    assert [row["outcome"] for row in await game.ann.export()] == ["Success", "Void"]
    form = await game.gm.rule(copy, "Restore")
    assert [option["label"] for option in form.inputs["whose"]["options"]] == ["All of them", "2. Tor"]


async def test_reveal_to_one_player_and_then_to_the_table(game):
    save = await game.gm.ok("codex save", who="Mira", dc=10, secrecy="secret", against="Curse")
    public = len(game.public())
    await game.gm.ok("gm reveal", save=save.id, user=game.bob)
    assert "Curse" in game.bob.dms[0]
    assert game.bob.dms[0].buttons == []
    assert (await game.bob.last_roll())["target"] == 10
    assert (await game.ann.export(), len(game.public())) == ([], public)
    question = await game.gm.press(save, "Reveal")
    assert len(game.public()) == public
    await game.gm.press(question, "Show everyone")
    assert "Curse" in game.card
    assert (await game.ann.last_roll())["target"] == 10


async def test_rulings_are_for_gms_and_their_options_must_fit(game):
    card = await game.ann.ok("codex save", dc=10)
    for person in (game.ann, game.admin):
        await person.refused("gm ruling", save=card.id, action="inspect")
        await person.refused("gm reveal", save=card.id)
        assert await person.suggestions("gm ruling", "save") == []
    await game.gm.refused("gm ruling", save=card.id, action="amend")
    await game.gm.refused("gm ruling", save=card.id, action="void", target=3)
    await game.gm.refused("gm ruling", save="nothing", action="void")
    await game.gm.refused("gm ruling", save=card.id, action="amend", bonus="1d0")


async def test_a_ruling_replays_the_sheet_and_the_house_rules_of_the_time(game):
    await game.ann.ok("skill sheet", stats="dexterity 2")
    card = await game.gm.ok("skill save", who="Mira", kind="movement", difficulty=20, damage="100", rolled="4 4")
    await game.ann.ok("skill sheet", stats="dexterity 9")
    await game.gm.ok("table rules", ruleset="skill", values="marginal damage 5")
    await game.gm.ok("gm ruling", save=card.id, action="amend", target=10)
    row = await game.ann.last_roll()
    assert (row["total"], row["damage"]) == (10, 80)


async def test_a_late_ruling_grants_no_effect_that_would_have_ended(game):
    card = await game.gm.ok("percentile save", who="Mira", chance=10, against="Sleep", rolled="5")
    await game.gm.ok("time end-encounter")
    await game.gm.ok("gm ruling", save=card.id, action="amend", target=90)
    assert "Grievous" in card
    assert "None." in await game.ann.ok("effect list")


async def test_a_void_roll_can_be_brought_back_and_pays_for_its_hero_point_again(game):
    await game.ann.ok("skill sheet", stats="hero points 1")
    card = await game.gm.ok("skill save", who="Mira", difficulty=10, hero_point=True, rolled="1 2 9")
    await game.gm.ok("gm ruling", save=card.id, action="void")
    await game.gm.ok("gm ruling", save=card.id, action="amend", target=10)
    assert (await game.ann.last_roll())["total"] == 12
    assert "hero points **0**" in await game.ann.ok("skill sheet")


async def test_an_amended_percentile_save_still_takes_bonuses(game):
    await game.gm.ok("effect add", who="party", name="Bless", bonus="10")
    await game.gm.ok("percentile call", chance=40)
    call = game.card
    await game.ann.press(call, "Roll")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=60)
    await (await game.bob.press(call, "Roll with…")).submit(bonus="5")
    assert [row["target"] for row in await game.gm.export()] == [60, 65]
    await game.gm.ok("gm ruling", save=f"{call.id}-1", action="amend", bonus="3")
    assert (await game.gm.export())[0]["target"] == 63


async def test_again_keeps_an_amended_difficulty_but_rolls_an_attack_afresh(game):
    for options, target in [({"difficulty": 41}, 14), ({"attack": "d1+2"}, 3)]:
        copy = await game.gm.ok("pool save", who="party", secrecy="secret", **options)
        await game.gm.ok("gm ruling", save=copy.id, action="amend", target=14)
        await game.gm.ok("gm ruling", save=f"{copy.id}-2", action="void")
        await game.gm.press(copy, "Again")
        row = await game.gm.last_roll()
        assert (row["character"], row["target"]) == ("Mira", target)


async def test_a_card_in_an_archived_thread_is_posted_afresh(game):
    card = await game.ann.ok("codex save", dc=10)
    game.env.inject_error("PATCH", "/channels/*/messages/*", status=400, code=50083)
    await game.gm.ok("gm ruling", save=card.id, action="void")
    assert "Void" in game.card
    assert game.card.id == card.id


async def test_succeed_gives_each_rulesets_lowest_success(game):
    await game.ann.ok("d20 sheet", stats="DEX 10, Reflex 0, Breath 15")
    for command, options, outcome, damage in [
        ("codex save", {"dc": 30, "rolled": "1"}, "Success", 10),
        ("pool save", {"difficulty": 30, "rolled": "1"}, "Success", 10),
        ("mixed save", {"need": 30, "rolled": "9 8"}, "Success", 10),
        ("percentile save", {"chance": 50, "rolled": "99"}, "Success Minus", 10),
        ("skill save", {"difficulty": 30, "rolled": "1 1"}, "Marginal", 16),
        ("skill save", {"difficulty": 30, "no_save": True}, "Marginal", 16),
        ("d20 save", {"kind": "Reflex", "dc": 30, "rolled": "1"}, "Success", 10),
        ("d20 save", {"kind": "Breath", "rolled": "1"}, "Success", 10),
    ]:
        card = await game.gm.ok(command, who="Mira", damage="20", inflicts="Dazed", **options)
        await game.gm.ok("gm ruling", save=card.id, action="succeed")
        row = await game.gm.last_roll()
        assert (row["outcome"], row["damage"], row["ruling"]) == (outcome, damage, "succeed")
        await game.gm.refused("gm ruling", save=card.id, action="succeed")
    assert "None." in await game.ann.ok("effect list")


async def test_amended_damage_keeps_its_type_and_puts_hit_points_right(game):
    await game.ann.ok("d20 sheet", stats="hp 50, resistant fire")
    await game.bob.ok("d20 sheet", stats="hp 50")
    card = await game.gm.ok("d20 save", who="party", dc=10, damage="2d6 fire", rolled="1 20 6 6")
    for reference, damage, taken in [
        (card.id, "2d6 cold", [12, 6]),
        (card.id, "20 fire", [10, 10]),
        (card.id, "8", [4, 4]),
        (f"{card.id}-2", "30", [4, 15]),
        (card.id, "0", [0, 0]),
    ]:
        await game.gm.ok("gm ruling", save=reference, action="amend", damage=damage)
        assert [row["damage"] for row in await game.ann.export()] == taken
        assert re.findall(r"(\d+)/50", (await game.gm.ok("hp list")).text) == [str(50 - each) for each in taken]
    assert "At first: 12 damage" in card
    for wrong in ("lots", "2d6 fier", "fire"):
        await game.gm.refused("gm ruling", save=card.id, action="amend", damage=wrong)


async def test_a_call_shows_what_it_was_before_a_ruling_and_the_table_is_told(game):
    call = await game.gm.ok("codex call", dc=41, damage="8")
    copy = await game.gm.press(call, "GM tools")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=18)
    assert all("At first: DC 41" in seen for seen in (call, copy, await game.bob.ok("history list")))
    assert game.public()[-1].stored is call.stored

    game.dice.load(15, 15)
    await game.gm.press(call, "Roll the rest")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=14)
    assert "Mira now Success (4 damage)" in game.public()[-1]
    await game.gm.ok("gm ruling", save=f"{call.id}-2", action="void")
    assert "Tor now Void" in game.public()[-1]
    for seen in (call, copy, await game.bob.ok("history list")):
        assert ("DC 41" in seen, seen.text.count("at first Failure, 8 damage")) == (True, 2)


async def test_a_copy_whose_token_has_lapsed_acts_on_the_present(game):
    call = await game.gm.ok("codex call", dc=41)
    copy = await game.gm.press(call, "GM tools")
    later = game.bot.world.clock() + 20 * 60
    game.bot.world.clock = lambda: later
    await game.env.advance_time(20 * 60)
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=14)
    assert "DC 14" not in copy
    game.dice.load(14, 14)
    assert "2 saved" in await game.gm.press(copy, "Roll the rest")


async def test_a_waiting_saver_is_voided_and_brought_back(game):
    call = await game.gm.ok("codex call", dc=10)
    await game.ann.press(call, "Roll")
    for undo in ("restore", "reroll"):
        await game.gm.ok("gm ruling", save=f"{call.id}-2", action="void")
        assert "**Tor** Void" in call
        await game.gm.ok("gm ruling", save=f"{call.id}-2", action=undo)
    await game.gm.ok("gm ruling", save=f"{call.id}-2", action="amend", target=3)
    assert "amended" in call
    game.dice.load(4)
    await game.bob.press(call, "Roll")
    assert (await game.bob.last_roll())["success"]
    assert "vs 3" in call or "vs DC 3" in call

    call = await game.gm.ok("codex call", dc=10)
    await game.gm.ok("gm ruling", save=f"{call.id}-2", action="void")
    assert "voided" in await game.bob.press(call, "Roll")


async def test_revealing_one_of_a_secret_party_save_asks_who_will_see_it(game):
    copy = await game.gm.ok("codex save", who="party", dc=10, secrecy="secret")
    public = len(game.public())

    async def reveal(whose):
        return await (await game.gm.rule(copy, "Reveal")).submit(whose=[whose])

    question = await reveal("2. Tor")
    assert question.buttons == ["Show everyone", "Show only Tor's player", "Cancel"]
    await game.gm.press(question, "Show only Tor's player")
    assert (len(game.public()), await game.ann.export()) == (public, [])
    assert ("Tor" in game.bob.dms[0], "Mira" in game.bob.dms[0]) == (True, False)
    await game.gm.ok("gm reveal", save=f"{copy.id}-1", user=game.bob)
    assert ["Mira" in seen for seen in game.bob.dms] == [False, True]

    await game.gm.press(await reveal("1. Mira"), "Show everyone")
    assert "Tor" not in game.card
    await game.gm.ok("gm reveal", save=copy.id)
    assert "revealed the roll for Tor" in game.public()[-1]
    await game.gm.refused("gm reveal", save=copy.id)


async def test_a_reveal_tells_the_truth_about_its_dm(game):
    copy = await game.gm.ok("codex save", who="Mira", dc=10, secrecy="secret")
    game.close_dms(game.ann)
    await game.gm.ok("gm reveal", save=copy.id, user=game.ann)
    assert "couldn't DM" in game.gm.followups[0]
    assert (await game.ann.last_roll())["target"] == 10
    game.guild.remove_member(game.bob.member)
    assert "nothing was shown" in await game.gm.dm("gm reveal", save=copy.id, user=game.bob.user)
    assert game.bob.dms == []


async def test_the_inbox_links_to_each_card_and_opens_its_buttons(game):
    await game.gm.ok("codex call", dc=10, secrecy="blind", against="Gas")
    call = game.card
    await game.gm.ok("codex save", who="Mira", dc=10, secrecy="secret", against="Curse", rolled="1")
    inbox = await game.gm.ok("gm inbox")
    assert all(f"/{seen.stored.channel_id}/{seen.stored.id})" in inbox for seen in (call, game.gm.dms[-1]))
    await game.gm.press(await game.gm.press(inbox, "2) Gas"), "Close")
    assert "waiting" not in call
    await game.gm.rule(await game.gm.press(inbox, "1) Curse"), "Succeed")
    assert (await game.gm.last_roll())["success"]


async def test_a_ruling_reaches_an_npc_that_has_since_become_a_group(game):
    await game.gm.ok("npc add", name="Ogre")
    await game.gm.ok("codex save", who="Ogre", dc=5, against="Gas", inflicts="Sick, -2", rolled="10")
    await game.gm.ok("npc add", name="Ogre", count=2)
    (save,) = await game.gm.suggestions("gm ruling", "save", "ogre")
    await game.gm.ok("gm ruling", save=f"Ogre · Gas · Success · {save}", action="amend", target=15)
    await game.gm.ok("codex save", who="Ogre", dc=5, rolled="10 10")
    assert [row["total"] for row in (await game.gm.export())[1:]] == [8, 10]
    await game.gm.ok("effect remove", who="Ogre 1", name="Sick")


async def test_again_says_that_it_keeps_an_amended_roll_under_target(game):
    for player in (game.ann, game.bob):
        await player.ok("percentile sheet", stats="CON 14, MA 12, WP 15, Luck 9, PER 11, level 3")
    copy = await game.gm.ok("percentile save", kind="magic", who="party")
    await game.gm.press(await game.gm.ok("gm ruling", save=copy.id, action="amend", target=70), "Again")
    assert game.card.id != copy.id
    assert "The GM's 70 stands in" in game.card


async def test_the_gm_is_told_when_a_new_bonus_replaces_a_players_own(game):
    await game.gm.ok("pool call", difficulty=20, who="Tor")
    await (await game.bob.press(game.card, "Roll with…")).submit(bonus="3")
    assert "player's own 3" in await game.gm.ok("gm ruling", save=game.card.id, action="amend", bonus="1")


async def test_a_single_save_from_a_preset_says_that_it_keeps_an_amended_target(game):
    await game.bob.ok("percentile sheet", stats="CON 10, level 1")
    card = await game.gm.ok("percentile save", kind="normal", who="Tor")
    await game.gm.ok("gm ruling", save=card.id, action="amend", target=70)
    await game.gm.ok("preset add", name="Gas")
    await game.gm.ok("preset use", name="Gas")
    assert "The GM's 70 stands in" in game.card


async def test_an_amended_bonus_keeps_the_faces_of_its_dice(game):
    card = await game.gm.ok("pool save", who="Mira", difficulty=16, bonus="1d4", rolled="11 4")
    game.dice.load(1)
    await game.gm.ok("gm ruling", save=card.id, action="amend", bonus="1d4+1")
    row = await game.ann.last_roll()
    assert (row["faces"], row["total"]) == ([11, 4], 16)


async def test_an_amended_save_number_is_the_same_for_those_who_roll_later(game):
    call = await game.gm.ok("percentile call", chance=30, bonus="-10")
    game.dice.load(55, 55)
    await game.ann.press(call, "Roll")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=60)
    await game.bob.press(call, "Roll")
    assert [(row["target"], row["success"]) for row in await game.gm.export()] == [(60, True)] * 2


async def test_a_lone_savers_card_says_that_it_was_amended_before_the_roll(game):
    await game.gm.ok("percentile call", chance=30, who="Mira")
    call = game.card
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=40)
    await game.ann.press(call, "Roll")
    assert "amended by the GM to 40" in call
