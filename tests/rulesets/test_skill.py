import pytest


@pytest.fixture
async def game(game):
    await game.ann.ok("skill sheet", stats="dexterity 3, dodge 4, constitution 0, mind 0, hero points 2")
    return game


async def save(game, rolled, **options):
    await game.gm.ok("skill save", rolled=rolled, **{"who": "Mira", **options})
    return await game.gm.last_roll()


async def horror(game, margin, scene="Ghoul", **options):
    """A horror save for Mira that comes out at this margin, before any effects."""
    await game.gm.ok("skill horror", who="Mira", scene=scene, difficulty=8 - margin, rolled="4 4", **options)
    return await game.gm.last_roll()


async def test_troppus_needs_8_and_simeon_9_against_the_lightning_bolt(game):
    await game.bob.ok("skill sheet", stats="dexterity 1, dodge 2, electromagnetic 3")
    bolt = {"kind": "movement", "difficulty": 15, "school": "Electromagnetic"}
    for who, rolled, success in [
        ("Mira", "4 4", True),
        ("Mira", "3 4", False),
        ("Tor", "4 5", True),
        ("Tor", "4 4", False),
    ]:
        assert (await save(game, rolled, who=who, **bolt))["success"] is success
    assert "2d8 (4, 4) + dexterity 1 + dodge 2 + electromagnetic 3 = 14 vs 15" in game.card
    assert "67.2%" in await game.ann.ok("skill odds", **bolt)


async def test_snablets_fireball_and_the_call_for_its_save(game):
    await game.bob.ok("skill sheet", stats="intelligence 2, elemental +4, dexterity 0")
    game.dice.load(4, 5)
    card = await game.bob.ok("skill cast", spell_level=3, school="elemental", boost="save", damage="20")
    assert all(part in card for part in ("= 15 vs 13", "Good", "difficulty 14", "Deals **20** damage"))
    assert (await game.bob.press(card, "Call for the save")).refused
    await (await game.gm.press(card, "Call for the save")).submit(kind="movement")
    game.dice.load(4, 3)
    await game.ann.press(game.card, "Roll")
    row = await game.ann.last_roll()
    assert (row["total"], row["target"], row["damage"]) == (14, 14, 16)


async def test_boosted_damage_and_weak_castings(game):
    for rolled, boost, damage, difficulty in [
        ("8 8", {"boost": "damage"}, 32, 13),
        ("5 5", {"boost": "damage"}, 17, 13),
        ("5 5", {"boost": "save"}, 25, 11),
        ("2 2", {"boost": "save"}, 25, 8),
        ("8 8", {}, 25, 13),
    ]:
        card = await game.gm.ok("skill cast", spell_level=3, bonus="0", damage="25", rolled=rolled, **boost)
        assert f"**{damage}** damage" in card
        assert f"difficulty {difficulty} " in card
    card = await game.gm.ok("skill cast", spell_level=3, bonus="0", damage="25", rolled="1 2")
    assert "does nothing" in card
    assert (await game.gm.press(card, "Call for the save")).refused


async def test_boosted_damage_is_rounded_once(game):
    card = await game.gm.ok("skill cast", spell_level=0, bonus="0", damage="7", boost="damage", rolled="6 5")
    await (await game.gm.press(card, "Call for the save")).submit(who="Mira", kind="physical")
    game.dice.load(5, 5)
    await game.ann.press(game.card, "Roll")
    assert (await game.ann.last_roll())["damage"] == 6  # 80% of 7.7, where 80% of 7 would give 5.


async def test_every_margin_has_its_level_and_its_damage(game):
    bands = {-1: ("Failure", 100), 0: ("Marginal", 80), 1: ("Marginal", 80), 2: ("Good", 60), 3: ("Good", 60)}
    bands |= {4: ("Very Good", 40), 6: ("Very Good", 40), 7: ("Excellent", 20), 11: ("Excellent", 20)}
    for margin, expected in (bands | {12: ("Outstanding", 0)}).items():
        row = await save(game, "8 8", spell_level=6, bonus=str(margin), damage="100")
        assert (row["outcome"], row["damage"]) == expected


async def test_mind_control_weakens_with_the_margin(game):
    for margin, text in [(-1, "Full effect"), (1, "Weakened"), (2, "initiative"), (3, "initiative"), (4, "No effect")]:
        await save(game, "5 5", kind="mind", difficulty=10 - margin, on_success="control")
        assert text in game.card


async def test_kinds_and_sheet_entries(game):
    await game.ann.ok("skill sheet", stats="con 2, endurance 1, mind 5, mind control 1, per 1, spot 1, str 4, Swim 5")
    for kind, total in {"physical": 5, "Mind": 8, "sensory": 4, "strength + swim": 11, "strength+climb": 6}.items():
        assert (await save(game, "1 1", kind=kind, difficulty=10))["total"] == total
    assert (await save(game, "1 1", item="Wand", difficulty=10))["total"] == 8
    assert "Did you mean movement" in await game.ann.refused("skill save", kind="movment", difficulty=10)
    assert "Did you mean Swim" in await game.ann.refused("skill save", kind="str + swimm", difficulty=10)
    assert "intelligence" in await game.ann.refused("skill save", kind="intelligence + lore", difficulty=10)


async def test_cover(game):
    for cover, prepared, bonus in [
        (9, True, 0),
        (10, True, 1),
        (70, True, 7),
        (90, True, 9),
        (91, True, 10),
        (70, False, 3),
    ]:
        row = await save(game, "1 1", kind="physical", difficulty=10, cover=cover, prepared=prepared)
        assert row["total"] == 2 + bonus
    await game.ann.refused("skill save", kind="mind", difficulty=10, cover=50)
    assert await game.ann.suggestions("skill save", "cover", "") == [10, 20, 30, 40, 50, 60, 80, 95]


async def test_the_edge_of_an_area(game):
    edge = {"kind": "physical", "difficulty": 15, "edge": True, "damage": "10"}
    row = await save(game, "6 6 5 5", cover=20, prepared=True, **edge)  # The leap is 19: Very Good, for +2.
    assert (row["faces"], row["total"]) == ([6, 6, 5, 5], 14)
    assert (await save(game, "1 1 5 5", **edge))["total"] == 10  # A failed leap costs nothing.
    for rolled in ("8 8", "8 8 1 1"):
        row = await save(game, rolled, **edge)
        assert (row["outcome"], row["damage"]) == ("Escaped", 0)


async def test_only_mages_of_the_school_save_where_there_is_no_save(game):
    await game.bob.ok("skill sheet", stats="constitution 0, elemental 2")
    fire = {"kind": "physical", "difficulty": 10, "school": "elemental", "no_save": True, "damage": "10"}
    await game.gm.ok("skill save", who="party", rolled="4 4", **fire)
    assert [(row["outcome"], row["damage"]) for row in await game.gm.export()] == [("No save", 10), ("Marginal", 8)]


async def test_fire_and_cold_double_for_the_unarmoured_and_a_response_spell_halves(game):
    hit = {"difficulty": 10, "damage": "7"}
    assert (await save(game, "5 5", element="fire", **hit))["damage"] == 5
    assert "Armoured" in game.card
    await game.ann.ok("skill sheet", stats="armoured no")
    assert (await save(game, "5 5", element="Cold", **hit))["damage"] == 11
    assert "Unarmoured" in game.card
    assert (await save(game, "5 5", element="electricity", **hit))["damage"] == 5
    assert (await save(game, "5 5", element="fire", response_spell=True, **hit))["damage"] == 5
    assert (await save(game, "1 1", response_spell=True, **hit))["damage"] == 3


async def test_hero_points_are_spent_refused_and_refunded(game):
    assert (await save(game, "1 1 10", difficulty=10, hero_point=True))["total"] == 12
    await game.gm.refused("skill save", who="Mira", difficulty=10, hero_point=True, secrecy="secret")
    await game.gm.refused("skill save", who="Mira", difficulty=10, hero_point=True, rolled="1 1 11")
    card = await game.ann.ok("skill save", difficulty=10, hero_point=True)
    assert "sheet changed" not in card
    assert "no hero points" in await game.ann.refused("skill save", difficulty=10, hero_point=True)
    await game.gm.ok("gm ruling", save=card.id, action="void")
    assert "hero points **1**" in await game.ann.ok("skill sheet")


async def test_a_hero_point_and_its_save_both_stand_when_the_reply_fails(game):
    game.env.inject_error("POST", "/interactions/*/callback", status=404, code=10062)
    await game.ann.member.slash(game.channel, "skill save", difficulty=10, hero_point=True)
    assert "hero point d10" in game.card
    assert "hero points **1**" in await game.ann.ok("skill sheet")


async def test_a_hero_point_is_kept_if_its_save_cannot_be_stored(game, logged_errors):
    game.sql("CREATE TRIGGER fail BEFORE INSERT ON roll_sets BEGIN SELECT RAISE(ABORT, 'no'); END")
    await game.ann.refused("skill save", difficulty=10, hero_point=True)
    assert logged_errors.pop()
    assert "hero points **2**" in await game.ann.ok("skill sheet")


async def test_all_eight_reactions(game):
    rows = [(1, "Stymied", "Disgust"), (2, "Aversion", "Senseless rage"), (3, "Aversion", "Senseless rage")]
    rows += [(4, "Mental shock", "Nausea"), (5, "Mental shock", "Nausea"), (6, "Obsession", "Repulsion")]
    for failed_by, *reactions in rows:
        for threatening, reaction in zip((True, False), reactions, strict=True):
            await horror(game, -failed_by, f"Scene {failed_by} {threatening}", threatening=threatening)
            assert f"{reaction}:" in game.card
            assert reaction in await game.ann.refused("skill save", difficulty=10, hero_point=True)
            await game.gm.ok("skill fear", action="remove", who="Mira")
    await game.ann.ok("skill save", difficulty=10, hero_point=True)


async def test_a_failure_is_carried_to_the_next_save_against_that_scene(game):
    for failed_by, modifier in {1: -1, 2: -2, 3: -2, 4: -3, 5: -3, 7: -4, 9: -5, 10: -6, 30: -6}.items():
        await horror(game, -failed_by, f"Scene {failed_by}")
        await game.gm.ok("skill horror", who="Mira", scene=f"scene {failed_by}", rolled="4 4")
        row = await game.gm.last_roll()
        assert (row["total"], row["target"]) == (8 + modifier, 8 + failed_by)


async def test_success_gives_immunity_to_that_scene_alone(game):
    await horror(game, 0)
    await game.restart()
    await game.ann.ok("skill horror", scene="ghoul")
    row = await game.ann.last_roll()
    assert (row["outcome"], row["faces"]) == ("Immune", [])
    assert (await horror(game, -1, "Crypt"))["outcome"] == "Failure"
    assert "difficulty" in await game.ann.refused("skill horror", scene="Unheard of")
    assert await game.ann.suggestions("skill horror", "scene") == ["Crypt", "ghoul"]


async def test_a_reaction_lasts_until_ten_minutes_after_the_encounter(game):
    await horror(game, -1, threatening=True)
    await game.gm.ok("time pass", duration="2 hours")
    await game.gm.ok("time end-encounter")
    await game.gm.ok("time pass", duration="9m 50s")
    assert (await save(game, "4 4", difficulty=10))["total"] == 6
    assert "Stymied" in await game.gm.ok("time round")
    assert (await save(game, "4 4 1", difficulty=10, hero_point=True))["total"] == 9


async def test_a_reaction_hampers_casting_too(game):
    await game.ann.ok("skill sheet", stats="intelligence 0")
    await horror(game, -2, threatening=True)
    assert "Aversion 4 = 4 vs 11" in await game.gm.ok("skill cast", who="Mira", spell_level=1, rolled="4 4")


async def test_revulsion_lasts_a_month(game):
    await horror(game, -6)
    await game.gm.ok("time pass", duration="29 days")
    assert "Revulsion" in await game.ann.ok("effect list")
    assert "Revulsion" in await game.gm.ok("time pass", duration="1 day")


async def test_a_calm_reaction_becomes_the_threatening_one_in_its_row(game):
    await horror(game, -2)
    await game.gm.ok("skill fear", action="escalate")
    assert "Aversion" in game.card
    listed = await game.ann.ok("effect list")
    assert "Aversion" in listed
    assert "rage" not in listed.text.lower()
    await game.ann.refused("skill fear", action="remove")


async def test_recovering_from_rage_gets_easier(game):
    await horror(game, -2)
    for rolled, total in [("1 1", 0), ("1 1", 1), ("1 1", 2), ("5 5", 10)]:
        await game.gm.ok("skill fear", action="recover", who="Mira", rolled=rolled)
        row = await game.gm.last_roll()
        assert (row["total"], row["target"]) == (total, 10)
    assert "No longer raging" in game.card
    await game.ann.refused("skill fear", action="recover")


async def test_three_failed_recoveries_deepen_shock(game):
    await horror(game, -4, threatening=True)
    for wait in ("3 rounds", "3 rounds", "every hour"):
        assert wait in await game.gm.ok("skill fear", action="recover", who="Mira", rolled="1 1")


async def test_horror_as_a_call_and_a_ruling_that_takes_its_reaction_back(game):
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, threatening=True, call=True, who="Mira")
    call = game.card
    game.dice.load(5, 6)
    await game.ann.press(call, "Roll")
    assert "Stymied" in await game.ann.ok("effect list")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=11)
    listed = await game.ann.ok("effect list")
    assert "Stymied" not in listed
    assert "Immune to Pit" in listed


async def test_voiding_a_horror_save_ends_the_shock_that_failed_recoveries_carried_on(game):
    cause = await horror(game, -4, threatening=True)
    await game.gm.ok("skill fear", action="recover", who="party", rolled="1 1")
    await game.gm.ok("gm ruling", save=cause["id"], action="void")
    assert "None." in await game.gm.ok("effect list")
    assert "difficulty" in await game.gm.refused("skill horror", scene="Ghoul", who="Mira")


async def test_an_amendment_within_the_same_reaction_keeps_what_became_of_it(game):
    cause = await horror(game, -4)
    await game.gm.ok("skill fear", action="escalate")
    await game.gm.ok("gm ruling", save=cause["id"], action="amend", target=13)
    assert "Mental shock" in await game.ann.ok("effect list")
    await game.gm.ok("skill fear", action="remove")
    await game.gm.ok("gm ruling", save=cause["id"], action="amend", target=12)
    assert "Nausea" not in await game.ann.ok("effect list")


async def test_a_new_reaction_to_a_scene_replaces_the_earlier_one(game):
    await horror(game, -2, threatening=True)
    await horror(game, 5, threatening=True)  # With −4 and −2, this fails by 1.
    listed = await game.ann.ok("effect list")
    assert "Stymied" in listed
    assert "Aversion" not in listed


async def test_a_hidden_reaction_can_be_revealed_and_counted_after_a_hero_point(game):
    await horror(game, -1, threatening=True, secrecy="blind")
    await save(game, "2 2 4", kind="movement", difficulty=15, hero_point=True)
    await game.gm.press(game.gm.dms[-1], "Reveal and amend")
    assert (await game.ann.last_roll())["total"] == 13
    assert "hero points **1**" in await game.ann.ok("skill sheet")


async def test_kinds_and_elements_as_people_write_them(game):
    await game.ann.ok("skill sheet", stats="swim 2, perception 0, armour: none")
    assert (await save(game, "1 1", kind="swim", difficulty=10))["total"] == 4
    assert (await save(game, "1 1", element="magical fire", difficulty=10, damage="10"))["damage"] == 20
    for options in [
        {"kind": "str + strength"},
        {"kind": "perception + spot", "cover": 50},
        {"item": "sword", "cover": 50},
        {"school": "hero points"},
        {"bonus": "dis"},
    ]:
        await game.ann.refused("skill save", difficulty=10, **options)


async def test_a_groups_lines_say_who_was_unarmoured(game):
    await game.ann.ok("skill sheet", stats="armoured no")
    card = await game.gm.ok("skill save", who="party", difficulty=30, damage="10", element="fire")
    mira, tor = card.text.split("**Tor**")
    assert all(part in mira for part in ("**20** fire", "with no armour"))
    assert all(part in tor for part in ("**10** fire", "with armour"))


async def test_the_unarmoured_take_double_however_the_type_is_given(game):
    await game.ann.ok("skill sheet", stats="armoured no")
    for options, taken, shown in [
        ({"against": "Fireball", "damage": "20"}, 40, "fire"),
        ({"against": "Cone of Cold", "damage": "20"}, 40, "cold"),
        ({"damage": "20[fire]"}, 40, "fire"),
        ({"element": "freezing", "damage": "20"}, 40, "cold"),
        ({"element": "fire", "damage": "20 acid + 1d1"}, 22, "fire"),
        ({"against": "Fireball", "damage": "20 acid"}, 20, "acid"),
        ({"item": "Sword", "element": "fire", "damage": "20"}, 20, "fire"),
    ]:
        assert (await save(game, "1 1", difficulty=30, **options))["damage"] == taken
        assert shown in game.card
    await game.ann.ok("skill sheet", stats="vulnerable fire, resistant cold")
    assert (await save(game, "1 1", difficulty=30, damage="7 fire"))["damage"] == 14  # Two of a kind count once.
    assert (await save(game, "1 1", difficulty=2, damage="7 cold"))["damage"] == 5  # 80%, halved and doubled.
    await game.ann.ok("skill sheet", stats="armoured yes")
    await save(game, "1 1", difficulty=30, damage="7 fire")
    assert "Armoured, but vulnerable." in game.card


async def test_no_word_is_accepted_and_then_ignored(game):
    await game.ann.ok("skill sheet", stats="intelligence 1, Resistance 3, resistant acid")
    for options, says in [
        ({"element": "fier", "damage": "5"}, "Did you mean fire"),
        ({"element": "fire and cold", "damage": "5"}, "one type"),
        ({"element": "fire", "damage": "5 cold"}, "another type"),
        ({"kind": "resistant"}, "isn't an attribute"),
        ({"kind": "strength + hit points"}, "isn't an attribute"),
        ({"school": "armoured"}, "isn't an attribute"),
    ]:
        assert says in await game.ann.refused("skill save", difficulty=10, **options)
    await game.ann.refused("skill cast", spell_level=1, school="hero points")
    assert (await save(game, "1 1", kind="resistance", difficulty=10))["total"] == 5
    assert "No levels in xyzzy." in await game.ann.ok("skill save", difficulty=10, school="xyzzy")
    await game.ann.ok("skill save", difficulty=10, element="acid")
    assert "effects against acid" in game.ann.followups[0]


async def test_a_casting_can_call_for_mind_control_and_a_player_chooses_the_edge(game):
    cast = await game.gm.ok("skill cast", spell_level=2, bonus="0", spell="Hold Person", rolled="8 8")
    await (await game.gm.press(cast, "Call for the save")).submit(who="Mira", kind="mind", on_success=["control"])
    game.dice.load(6, 6)
    assert "a hold becomes a slow" in await game.ann.press(game.card, "Roll")

    await game.bob.ok("skill sheet", stats="constitution 0")
    call = await game.gm.ok("skill call", kind="physical", difficulty=15)
    game.dice.load(6, 6, 5, 5, 5, 5)
    await (await game.ann.press(call, "Roll with…")).submit(switches=["edge"])
    await game.bob.press(call, "Roll")
    assert [row["total"] for row in (await game.gm.export())[-2:]] == [12, 10]


async def test_a_later_reaction_counts_after_shock_or_nausea(game):
    await horror(game, -4, threatening=True)
    await game.gm.ok("skill fear", action="recover", who="Mira", rolled="8 8")
    listed = await game.ann.ok("effect list")
    assert "stunned" not in listed.text.lower()
    await game.ann.refused("skill save", difficulty=10, hero_point=True)
    await horror(game, 1, threatening=True)  # With the carried −3, this fails by 2.
    assert (await save(game, "4 4", difficulty=10))["total"] == 4

    await game.gm.ok("skill fear", action="remove")
    await horror(game, -4, "Pit")
    await horror(game, 1, "Pit", threatening=True)
    assert (await save(game, "4 4", difficulty=10))["total"] == 4
    assert "Nausea" not in await game.ann.ok("effect list")


async def test_escalating_changes_one_scene_for_good(game):
    await horror(game, -6, "Tomb")
    await horror(game, -1, "Well")
    await game.gm.ok("skill fear", action="escalate")
    listed = await game.ann.ok("effect list")
    assert all(name in listed for name in ("Repulsion", "Revulsion", "Stymied"))
    assert "Disgust" not in listed
    await game.bob.ok("skill sheet", stats="mind 0")
    assert "Stymied" in await game.gm.ok("skill horror", who="Tor", scene="Well", rolled="4 4")
    await game.gm.ok("skill fear", action="escalate", scene="tomb")
    assert "Obsession" in await game.ann.ok("effect list")
    await game.gm.refused("skill fear", action="escalate", scene="Nowhere")
    await game.gm.refused("skill fear", action="escalate", bonus="2")
    await game.ann.refused("skill fear", action="escalate", scene="Well")


async def test_an_immune_recovery_ends_shock_and_a_late_one_bars_hero_points_afresh(game):
    await horror(game, -4, threatening=True)
    await game.gm.ok("effect add", who="Mira", name="Fearless", immune=True, against="fear")
    assert "Immune" in await game.gm.ok("skill fear", action="recover", who="Mira")
    assert "stunned" not in (await game.ann.ok("effect list")).text.lower()
    await game.gm.ok("effect remove", who="Mira", name="Fearless")
    await game.gm.ok("skill fear", action="remove")

    await horror(game, -2, "Pit")
    await game.gm.ok("time end-encounter")
    game.dice.load(*[1] * 132)  # Mira fails a save in each of the 66 rounds.
    await game.gm.press(await game.gm.ok("time pass", duration="11 minutes"), "Roll it all")
    game.dice.queue.clear()
    await game.gm.ok("skill fear", action="recover", who="Mira", rolled="8 8")
    await game.gm.ok("time pass", duration="9 minutes")
    await game.ann.refused("skill save", difficulty=10, hero_point=True)
    await game.gm.ok("time pass", duration="1 minute")
    await game.ann.ok("skill save", difficulty=10, hero_point=True)


async def test_a_scenes_difficulty_is_the_gms(game):
    await game.gm.ok("skill horror", scene="Ghoul", difficulty=20, bonus="0")
    game.dice.load(4, 4, 4, 4)
    await game.ann.ok("skill horror", scene="Ghoul", difficulty=2)
    assert (await game.ann.last_roll())["target"] == 20
    await game.ann.ok("skill horror", scene="Crypt", difficulty=2)  # She gets there first, and succeeds.
    assert (await horror(game, -1, "Crypt"))["outcome"] == "Failure"


async def test_a_carried_modifier_counts_unseen_against_a_hidden_difficulty(game):
    await horror(game, -2, secrecy="hidden-dc")
    for rolled, success in [("5 6", False), ("5 6", True)]:  # 11 against 10, less 2 and then less 1.
        await game.gm.ok("skill horror", who="Mira", scene="Ghoul", rolled=rolled)
        assert (await game.gm.last_roll())["success"] is success
        assert "= 11\n" in game.card
        assert "Last failure" not in game.card


async def test_an_amendment_after_an_escalation_leaves_only_the_new_reaction(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    copy = await game.gm.ok("skill horror", scene="Pit", difficulty=14, who="Mira", rolled="5 5")
    await game.gm.ok("skill fear", action="escalate")
    await game.gm.ok("gm ruling", save=copy.id, action="amend", target=11)
    listed = await game.gm.ok("effect list")
    assert ("Stymied" in listed, "Stunned" in listed) == (True, False)


@pytest.mark.parametrize("written", ["Dodge (Dex) 6", "dodge of +6", "dodge skill at +6", "dodge lvl 6"])
async def test_a_skill_is_read_as_a_book_prints_it(game, written):
    await game.ann.ok("skill sheet", stats=f"dex 3, {written}")
    await game.gm.ok("skill save", kind="movement", difficulty=13, who="Mira", rolled="4 4")
    assert (await game.gm.last_roll())["total"] == 17


@pytest.mark.parametrize("against", ["mind", "Mind saves"])
async def test_an_effect_for_one_kind_of_save_ignores_that_word_in_anothers_label(game, against):
    await game.ann.ok("skill sheet", stats="dex 0, dodge 0, mind 0, mind control 0")
    await game.gm.ok("effect add", who="Mira", name="Calm", bonus="2", against=against)
    for kind, total in (("movement", 8), ("mind", 10)):
        await game.gm.ok("skill save", kind=kind, difficulty=13, who="Mira", rolled="4 4", against="Mind flayer's net")
        assert (await game.gm.last_roll())["total"] == total


@pytest.mark.parametrize("ending", ["Armour none", "Armour: none", "armoured no"])
async def test_a_word_at_the_end_of_a_list_without_commas_costs_no_entry(game, ending):
    await game.ann.ok("skill sheet", stats=f"Dexterity 3 Dodge 6 {ending}")
    await game.gm.ok("skill save", kind="movement", difficulty=30, damage="5 fire", who="Mira", rolled="4 4")
    roll = await game.gm.last_roll()
    assert (roll["total"], roll["damage"]) == (17, 10)


async def test_a_sum_spells_out_a_kind_and_refuses_numbers_and_slips(game):
    await game.ann.ok("skill sheet", stats="dex 3, dodge 4, Storm magic 5")
    options = {"difficulty": 15, "who": "Mira", "rolled": "4 4"}
    await game.gm.ok("skill save", kind="movement + storm", **options)
    assert (await game.gm.last_roll())["total"] == 20
    assert "“bonus”" in await game.gm.refused("skill save", kind="movement +2", **options)
    assert "Did you mean dodge?" in await game.gm.refused("skill save", kind="dex + dogde", **options)


@pytest.mark.parametrize(("second", "difficulty"), [({}, 12), ({"threatening": True}, 12), ({"difficulty": 15}, 15)])
async def test_a_scene_follows_a_ruling_on_the_last_save_that_gave_its_difficulty(game, second, difficulty):
    await game.gm.ok("npc add", name="Guard", count=3)
    await game.gm.ok("skill sheet", who="Guard", stats="mind 0")
    first = await game.gm.ok("skill horror", scene="Well", difficulty=15, who="Guard 1", rolled="7 7")
    await game.gm.ok("skill horror", scene="Well", who="Guard 2", rolled="1 1", **second)
    await game.gm.ok("gm ruling", save=first.id, action="amend", target=12)
    assert f"= 12 vs {difficulty}" in await game.gm.ok("skill horror", scene="Well", who="Guard 3", rolled="6 6")


async def test_a_recovery_that_is_ruled_a_success_ends_rage_despite_later_failures(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled="5 5")
    first = await game.gm.ok("skill fear", action="recover", who="Mira", rolled="5 5")
    await game.gm.ok("skill fear", action="recover", who="Mira", rolled="1 1")
    await game.gm.ok("gm ruling", save=first.id, action="succeed")
    assert "Raging" not in await game.ann.ok("effect list")
    await game.gm.ok("gm ruling", save=first.id, action="void")
    assert "Raging" in await game.ann.ok("effect list")


async def test_a_failure_at_a_players_own_difficulty_carries_once_to_the_gms(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    game.dice.load(5, 5)
    await game.ann.ok("skill horror", scene="Altar", difficulty=12)
    assert "= 12 vs 13" in await game.gm.ok("skill horror", scene="Altar", difficulty=13, who="Mira", rolled="7 7")
    assert (await game.ann.ok("effect list")).text.count("Last failure") == 1


@pytest.mark.parametrize(("damage", "shown"), [("20", "38"), ("10 fire + 20 cold", "19 fire + 38 cold")])
async def test_the_call_after_a_hidden_casting_does_not_show_its_margin(game, damage, shown):
    options = {"spell_level": 1, "bonus": "6", "boost": "damage", "damage": damage, "secrecy": "hidden-dc"}
    card = await game.gm.ok("skill cast", **options, rolled="7 7")
    await (await game.gm.press(card, "Call for the save")).submit(who="Mira", kind="mind")
    assert f"Damage {shown}\n" in game.card


async def test_evasion_counts_once_no_save_is_ruled_a_success(game):
    await game.ann.ok("skill sheet", stats="dexterity 0")
    await game.gm.ok("effect add", who="Mira", name="Nimble", defence="evasion")
    card = await game.gm.ok("skill save", kind="movement", no_save=True, difficulty=30, damage="20", who="Mira")
    assert (await game.gm.last_roll())["damage"] == 20
    await game.gm.ok("gm ruling", save=card.id, action="succeed")
    assert (await game.gm.last_roll())["damage"] == 0


async def test_a_players_own_recovery_excuses_them_from_the_rounds_call(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled="5 5")
    await game.gm.ok("time round")
    call = game.card
    game.dice.load(8, 8)
    await game.ann.ok("skill fear", action="recover")
    assert "Roll" not in call.buttons


async def test_recoveries_that_rounds_asked_for_follow_an_amended_difficulty(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    horror = await game.gm.ok("skill horror", scene="Pit", difficulty=13, who="Mira", rolled="5 5")
    for faces in ((1, 1), (6, 7)):  # The second is at −1, so it comes to 12.
        await game.gm.ok("time round")
        game.dice.load(*faces)
        await game.ann.press(recovery := game.card, "Roll")
    for target, is_raging in ((12, False), (13, True)):
        await game.gm.ok("gm ruling", save=horror.id, action="amend", target=target)
        assert f"= 12 vs {target}" in recovery
        assert ("Raging" in await game.ann.ok("effect list")) == is_raging


async def test_a_blind_horror_save_does_not_shed_the_penalty_of_one_that_the_table_saw(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    for secrecy in ("hidden-dc", "blind"):
        await game.gm.ok("skill horror", scene="Altar", difficulty=12, who="Mira", secrecy=secrecy, rolled="1 1")
    assert "Failure" in await game.gm.ok("skill horror", scene="Altar", who="Mira", rolled="7 7")


@pytest.mark.parametrize(("target", "reaction", "is_raging"), [(13, "Senseless rage", True), (14, "Nausea", False)])
async def test_an_amendment_that_undoes_a_recovery_leaves_the_reaction_that_it_gives(game, target, reaction, is_raging):
    await game.ann.ok("skill sheet", stats="mind 0")
    horror = await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled="5 5")
    await game.gm.ok("time round")
    game.dice.load(7, 7)
    await game.ann.press(game.card, "Roll")
    await game.gm.ok("gm ruling", save=horror.id, action="amend", target=target)
    listed = await game.ann.ok("effect list")
    assert (reaction in listed, "Raging" in listed) == (True, is_raging)
    if is_raging:
        assert "= 12 vs 13" in await game.gm.ok("skill fear", action="recover", who="Mira", rolled="7 6")


async def test_a_horror_save_ruled_a_success_hardens_despite_a_later_failure(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    first = await game.gm.ok("skill horror", scene="Idol", difficulty=12, who="Mira", rolled="5 6")
    await game.gm.ok("skill horror", scene="Idol", who="Mira", rolled="5 5")
    await game.gm.ok("gm ruling", save=first.id, action="succeed")
    assert "Hardened: no save needed" in await game.gm.ok("skill horror", scene="Idol", who="Mira")
    await game.gm.ok("effect remove", name="Hardened")
    assert "Failure" in await game.gm.ok("skill horror", scene="Idol", who="Mira", rolled="1 1")
    assert "Last failure" in await game.ann.ok("effect list")


async def test_shock_is_not_said_to_end_while_it_goes_on(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=20, threatening=True, who="Mira", rolled="8 8")
    await game.gm.ok("time end-encounter")
    await game.gm.press(await game.gm.ok("time pass", duration="11 minutes"), "Roll it all")
    assert ("doesn't shake off Stunned" in game.card, "ends for" in game.card) == (True, False)


async def test_escalating_reaches_a_character_who_is_put_aside(game):
    await horror(game, -2)
    await game.ann.ok("character delete", name="Mira")
    assert "Mira" not in await game.gm.ok("skill fear", action="escalate")
    await game.ann.ok("character restore", name="Mira")
    listed = await game.gm.ok("effect list")
    assert "Aversion" in listed
    assert "rage" not in listed.text.lower()


@pytest.mark.parametrize(("for_the_npc", "is_shown"), [(12, True), (13, False)])
async def test_an_npcs_save_hides_a_scenes_difficulty_only_by_changing_it(game, for_the_npc, is_shown):
    await game.gm.ok("npc add", name="Orc")
    await game.gm.ok("skill sheet", who="Orc", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled="5 6")
    await game.gm.ok("skill horror", scene="Pit", difficulty=for_the_npc, who="Orc", rolled="8 8")
    await game.gm.ok("skill horror", scene="Pit", who="Mira", rolled="5 5")
    assert (f"vs {for_the_npc}" in game.card) == is_shown


@pytest.mark.parametrize("retyped", [{}, {"difficulty": 12}])
async def test_a_secret_save_against_a_known_scene_leaves_no_trace_on_the_next(game, retyped):
    await game.bob.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled="5 6")
    await game.gm.ok("skill horror", scene="Pit", who="Tor", secrecy="secret", **retyped)
    await game.gm.ok("skill horror", scene="Pit", who="Mira", call=True)
    assert "Difficulty 12" in game.card


async def test_again_does_not_calm_a_scene_that_has_been_escalated(game):
    await game.gm.ok("skill horror", scene="Pit", difficulty=14, threatening=False, who="Mira", call=True)
    call = game.card
    game.dice.load(6, 7)
    await game.ann.press(call, "Roll")
    await game.gm.ok("skill fear", action="escalate")
    await game.gm.press(await game.gm.press(call, "GM tools"), "Again for those who failed")
    again = game.card
    game.dice.load(7, 8)
    await game.ann.press(again, "Roll")
    assert "Aversion" in again


async def test_a_kinds_skill_means_that_kind(game):
    await game.ann.ok("skill sheet", stats="dexterity 3, dodge 4")
    await game.gm.ok("skill save", kind="dodge", difficulty=15, who="Mira", rolled="4 4")
    assert (await game.ann.last_roll())["total"] == 15


async def test_a_scene_spelt_with_an_article_is_not_taken_for_a_new_one(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Ghoul", difficulty=10, who="Mira", rolled="8 8")
    await game.gm.ok("skill horror", scene="Lich", difficulty=10, who="Mira", secrecy="secret")
    assert "Did you mean Ghoul?" in await game.gm.refused("skill horror", scene="the ghoul", difficulty=10, who="Mira")
    await game.gm.ok("skill horror", scene="The ghoul king", difficulty=10, who="Mira")
    await game.ann.ok("skill horror", scene="The lich", difficulty=10)
