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
    assert [row["target"] for row in await game.gm.export()] == [60, 75]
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
