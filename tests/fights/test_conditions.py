from tests.fights.steps import answer_next_round, effects, rule, save, totals


async def total(game, who="Mira", **options):
    """Of a save whose d20 shows 10."""
    await save(game, who, 10, **options)
    return (await game.gm.last_roll())["total"]


async def test_a_condition_is_read_back_and_lands_on_those_who_fail(fight):
    inflicts = "Poisoned, 1d4 rounds, -2, 1d6 poison, save ends"
    await save(fight, "party, Goblin 1", 1, 20, 1, 3, inflicts=inflicts)
    assert "Poisoned, 3 rounds (d4 3), −2 to saves, 1d6 poison each round, save ends" in fight.card
    listed = await fight.bob.ok("effect list")
    assert "**Goblin 1, Mira**\n• Poisoned · −2 · 1d6 poison each round · save ends · 3 rounds left" in listed
    assert (await total(fight), await total(fight, "Tor")) == (8, 10)
    await fight.ann.refused("effect remove", name="Poisoned")
    await save(fight, "Tor", 1, inflicts="Sick, −1 to saves, 2 poison for 3 rounds")
    assert await effects(fight.bob, who="Tor") == ["Sick · −1 · 2 poison each round · 3 rounds left"]
    for unclear in "Poisoned, 3", "Poisoned, sav ends", "-2", "Poisoned, 0 poison":
        await fight.gm.refused("save", what="CON", target=12, who="Mira", inflicts=unclear)


async def test_a_condition_inflicted_again_is_one_effect_and_keeps_what_it_had(fight):
    await save(fight, "Tor", 1, inflicts="Poisoned, 2 rounds, -2, 3 poison")
    again = await save(fight, "Tor", 1, inflicts="poisoned, 5 rounds")
    assert await effects(fight.bob) == ["poisoned · −2 · 3 poison each round · 5 rounds left"]
    assert "Already" in await fight.bob.ok("save", what="CON", target=99, inflicts="Poisoned, 1 round")
    await rule(fight, again.id, "void")
    assert await effects(fight.bob) == ["Poisoned · −2 · 3 poison each round · 2 rounds left"]


async def test_a_condition_that_keeps_an_earlier_save_keeps_its_secrecy(fight):
    await save(fight, "Tor", 1, inflicts="Burning, save ends", secrecy="hidden-dc", target=17)
    again = await save(fight, "Tor", 1, inflicts="Burning, 1 fire", secrecy="hidden-dc")
    await fight.gm.ok("gm reveal", save=again.id)
    await save(fight, "Tor", 1, inflicts="Burning, 2 fire")
    await fight.gm.ok("time round")
    assert "to end Burning" in fight.card
    assert "DC" not in fight.card
    await save(fight, "Tor", 1, inflicts="Sick", secrecy="private")
    assert "Already" not in await fight.bob.ok("save", what="CON", target=99, inflicts="Sick")


async def test_a_player_may_remove_a_condition_from_their_own_save(fight):
    await fight.bob.ok("save", what="CON", target=99, inflicts="Prone")
    await fight.ann.refused("effect remove", name="Prone", who="Tor")
    await fight.bob.ok("effect remove", name="Prone")
    assert await effects(fight.bob) == []


async def test_rulings_take_back_a_condition_with_its_ticks_and_restore_them(fight):
    card = await save(fight, "Tor", 1, damage="10", inflicts="Poisoned, 3 poison, save ends")
    await fight.gm.ok("time round")
    steps = [("void", 30, False), ("restore", 17, True), ("succeed", 25, False), ("forfeit", 17, True)]
    for action, left, poisoned in steps:
        await rule(fight, card.id, action)
        assert ((await totals(fight.bob))["Tor"], bool(await effects(fight.bob))) == (left, poisoned), action
    await rule(fight, card.id, "amend", damage="4", target=15)
    await fight.gm.ok("time round")
    fight.dice.load(15)
    await fight.bob.press(fight.card, "Roll")
    for action in "void", "restore":
        await rule(fight, card.id, action)
    assert ((await totals(fight.bob))["Tor"], await effects(fight.bob)) == (30 - 4 - 3 - 3, [])


async def test_a_codex_mechanic_is_a_condition_until_the_encounter_ends(game):
    await game.ann.ok("codex sheet", stats="CON 10")
    await game.gm.ok("codex save", who="Mira", mechanic="Burn", dc=12, rolled="1")
    await game.gm.ok("codex save", who="Mira", mechanic="Poisoned", dc=12, rolled="1", inflicts="Poisoned, 1 hour")
    await game.gm.ok("codex save", who="Mira", mechanic="Diseased", dc=12, rolled="20")
    assert "Roll" not in (await game.gm.ok("codex call", who="Mira", mechanic="Wet")).buttons
    lasting = "Poisoned · 1 hour left"
    assert await effects(game.bob) == ["Burn · until the encounter ends", lasting, "Wet · until the encounter ends"]
    await game.gm.ok("time end-encounter")
    assert await effects(game.bob) == [lasting]


async def test_conditions_that_saves_have_ended_dont_pile_up(fight):
    await save(fight, "Tor", 1, inflicts="Cursed")
    for _ in range(12):
        await save(fight, "Tor", 1, inflicts="Held, save ends")
        await fight.gm.ok("time round")
        fight.dice.load(20)
        await fight.bob.press(fight.card, "Roll")
    assert await effects(fight.bob) == ["Cursed"]
    assert fight.sql("SELECT count(*) FROM effects")[0][0] < 2 * 12 - 5


async def test_bless_counts_once_however_often_it_is_added(fight):
    await fight.ann.ok("effect add", name="Bless", bonus="1d4")
    await fight.gm.ok("effect add", who="party", name="bless", bonus="1d4", duration="2 rounds")
    await fight.gm.ok("effect add", who="party", name="Bless", duration="10 rounds")
    await fight.ann.ok("effect add", name="Bless", bonus="d4", duration="1 round")
    await fight.ann.refused("effect add", name="Bless", bonus="1")
    assert await effects(fight.bob, who="Mira") == ["Bless · +1d4 · 1 minute left"]
    card = await fight.gm.ok("save", what="CON", target=12, who="Mira", rolled="10 3")
    assert "Constitution 0 + Bless d4 3 = 13" in card


async def test_an_effect_merges_only_with_one_that_its_author_knows_of(fight):
    await fight.gm.ok("effect add", who="Mira", name="Luck", bonus="-3", hidden=True)
    await fight.ann.ok("effect add", name="Luck", bonus="1")
    assert (await total(fight), await total(fight, secrecy="secret")) == (11, 8)
    await fight.gm.ok("effect add", who="Tor", name="Luck", bonus="-3", hidden=True)
    await fight.gm.ok("gm reveal", effect="Luck", who="Tor", user=fight.bob)
    await fight.bob.refused("effect add", name="Luck", bonus="1")


async def test_against_matches_a_type_a_kind_the_cards_words_or_a_labels_whole_words(fight):
    rows = [
        ("Dexterity save", {"what": "DEX"}, {"what": "CON"}),
        ("dex", {"what": "Dexterity"}, {"against": "Index"}),
        ("poison", {"against": "Poison needle"}, {"against": "Needle"}),
        ("poison", {"damage": "1 poison"}, {"damage": "1 fire"}),
        ("fire, charm", {"against": "Fireball"}, {"against": "Charming smile"}),
        ("Frightened", {"inflicts": "Frightened"}, {"inflicts": "Prone"}),
    ]
    for against, counts, does_not in rows:
        await fight.gm.ok("effect add", who="Mira", name="Ward", bonus="2", against=against)
        assert (await total(fight, **counts), await total(fight, **does_not)) == (12, 10), against
    label = "A rolling boulder of tremendous size and weight"
    await total(fight, against=label)
    await fight.gm.ok("effect add", who="Mira", name="Ward", bonus="2", against=label)
    assert await total(fight, against=label) == 12


async def test_an_effect_that_would_do_nothing_gets_a_hint(fight):
    rows = [
        ({"name": "Bless +1d4"}, "“bonus”"),
        ({"name": "Bless 3 rounds"}, "“duration”"),
        ({"name": "Held (save ends)"}, "“inflicts”"),
        ({"name": "Resistant to fire"}, "“defence”"),
        ({"bonus": "2", "against": "posion"}, "Did you mean poison?"),
        ({"bonus": "2", "against": "fire, Dexterty"}, "Did you mean dexterity?"),
        ({"bonus": "2", "against": "fire 5"}, "flat"),
        ({"defence": "resistant", "against": "all but psychic"}, "no exceptions"),
        ({"against": "fire"}, "Give one of those"),
        ({"ongoing": "-5"}, "damage each round"),
        ({"ongoing": "1d4-4"}, "never do any damage"),
        ({"duration": "save ends"}, "“inflicts”"),
        ({"duration": "3"}, "its unit"),
    ]
    for options, hint in rows:
        assert hint in await fight.gm.refused("effect add", **{"who": "Mira", "name": "Ward", **options}), options
    await fight.gm.ok("table settings", ruleset="codex")
    assert "no advantage" in await fight.gm.refused("effect add", who="Mira", name="Lucky", bonus="adv")
    await fight.gm.ok("effect add", who="Mira", name='"Sword +1"')
    assert await effects(fight.gm) == ["Sword +1"]


async def test_removing_one_of_several_effects_of_a_name_is_a_choice(game):
    for player in game.ann, game.bob:
        await player.ok("skill sheet", stats="mind 0")
    for scene in "Pit", "Altar":
        await game.gm.ok("skill horror", who="party", scene=scene, difficulty=4, rolled="8 8 8 8")
    asked = await game.gm.ok("effect remove", name="Hardened")
    await game.gm.press(await game.gm.press(asked, "Mira"), "Immune to Pit.")
    assert await effects(game.gm, who="Mira") == ["Hardened · Immune to Altar."]
    assert len(await effects(game.gm, who="Tor")) == 2
    await game.gm.refused("effect remove", name="Harden", who="Mira")


async def test_a_lone_npc_that_grows_into_a_group_is_its_first_member(fight):
    await fight.gm.ok("npc add", name="Ogre", stats="CON 10, hp 30")
    card = await save(fight, "Ogre", 15, damage="8", inflicts="Dazed, -2")
    await fight.gm.ok("npc add", name="Ogre", count=2)
    await rule(fight, card.id, "amend", target=20)
    assert (await total(fight, "Ogre 1"), await total(fight, "Ogre 2")) == (8, 10)
    assert [(await totals(fight.gm))[name] for name in ("Ogre 1", "Ogre 2")] == [22, 30]
    await fight.gm.ok("effect remove", who="Ogre 1", name="Dazed")
    assert await total(fight, "Ogre 1") == 10


async def test_a_repeat_says_what_a_natural_1_did(game):
    await game.bob.ok("d20 sheet", stats="Fort 5")
    await game.gm.ok("d20 save", kind="Fort", dc=5, who="Tor", inflicts="Sick, save ends", rolled="1")
    assert "one step worse" in await answer_next_round(game, 1)


async def test_a_mechanic_is_one_condition_under_any_of_its_names(fight):
    await fight.gm.ok("table settings", ruleset="codex")
    await fight.bob.ok("sheet", stats="STR 10, DEX 10, CON 10")
    for name in ("Ignis", "Burn"):
        assert "Now Burn" in await save(fight, "Tor", 1, what="Ignis", inflicts=f"{name}, 2 fire")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 28
