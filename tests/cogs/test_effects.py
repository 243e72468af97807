async def total(game, **options):
    await game.gm.ok("codex save", **{"who": "Mira", "dc": 12, "rolled": "10", **options})
    return (await game.gm.last_roll())["total"]


async def test_an_effect_is_named_on_cards_survives_a_restart_and_ends_on_time(game):
    await game.gm.ok("effect add", who="party", name="Bless", bonus="1d4", duration="3 rounds")
    await game.restart()
    await game.gm.ok("time round", count=2)
    assert await total(game, rolled="10 3") == 13
    assert "Bless d4 3" in game.card
    assert "1 round left" in await game.bob.ok("effect list")
    assert "Bless" in await game.gm.ok("time round")
    assert await total(game) == 10


async def test_against_matches_a_label_a_kind_or_a_mechanic(game):
    await game.ann.ok("codex sheet", stats="CON 10, STR 10")
    await game.gm.ok("effect add", who="Mira", name="Ward", bonus="2", against="ignis, Hold Person")
    await game.gm.ok("effect add", who="Mira", name="Antidote", immune=True, against="poison")
    assert await total(game, mechanic="Burn") == await total(game, against="hold person") == 12
    assert await total(game, mechanic="Freeze") == 10
    await total(game, mechanic="Poisoned", damage="9")
    row = await game.gm.last_roll()
    assert (row["outcome"], row["damage"], row["faces"]) == ("Immune", 0, [])
    await game.gm.refused("effect add", who="Mira", name="All", immune=True)


async def test_players_manage_only_the_effects_that_they_added(game):
    await game.gm.ok("effect add", who="Mira", name="Curse", bonus="-2")
    assert "yours to change" in await game.ann.refused("effect add", name="Curse", bonus="1")
    await game.ann.refused("effect remove", name="Curse")
    await game.ann.ok("effect add", name="Charm", bonus="1")
    assert await total(game) == 10 - 2 + 1
    await game.bob.refused("effect remove", name="Charm", who="Mira")
    await game.ann.ok("effect remove", name="Charm")
    await game.ann.refused("effect add", name="Sly", hidden=True)
    assert not (await game.ann.ok("effect add", name="Bane", who="Tor", bonus="-4")).private
    assert await total(game, who="Tor") == 10 - 4
    await game.ann.refused("time round")
    await game.gm.ok("effect remove", name="curse")
    assert await total(game) == 10


async def test_a_slow_poison_reminds_only_the_gm(game):
    public = len(game.public())
    added = await game.gm.ok("effect add", who="Mira", name="Venom", duration="1h", hidden=True, reminder="Lose 2 CON")
    assert added.private
    assert len(game.public()) == public
    assert await game.ann.suggestions("effect remove", "name") == []
    assert "Venom" not in await game.gm.ok("time pass", duration="60 minutes")
    assert [(seen.private, "Lose 2 CON" in seen) for seen in game.gm.followups] == [(True, True)]
    assert "due" in await game.gm.ok("effect list")
    await game.gm.ok("effect remove", name="Venom")
    assert not any("Venom" in seen for seen in game.public())


async def test_a_visible_effects_reminder_stays_private(game):
    assert (await game.gm.ok("effect add", who="Mira", name="Itch", reminder="Lycanthropy")).private
    assert "Itch" in game.card
    assert "Lycanthropy" not in game.card
    assert "Lycanthropy" not in await game.ann.ok("effect list")


async def test_a_hidden_effect_counts_only_out_of_sight_until_it_is_revealed(game):
    await game.gm.ok("effect add", who="Mira", name="Curse", bonus="-3", hidden=True)
    await game.gm.ok("effect add", who="Mira", name="Plot", hidden=True)
    for secrecy, counted in [("open", 10), ("hidden-dc", 10), ("private", 10), ("blind", 7), ("secret", 7)]:
        assert await total(game, secrecy=secrecy) == counted
    dms = len(game.gm.dms)
    game.dice.load(13)
    card = await game.ann.ok("codex save", dc=12)
    (told,) = game.gm.dms[dms:]
    assert "Curse. That would make it **Failure**" in told
    await game.gm.press(told, "Reveal and amend")
    assert "d20 13 − Curse 3 = 10" in card
    listed = await game.ann.ok("effect list")
    assert "Curse" in listed
    assert "Plot" not in listed


async def test_revealing_an_effect_to_its_bearer_and_then_to_the_table(game):
    await game.gm.ok("effect add", who="Mira", name="Curse", bonus="-3", hidden=True)
    await game.gm.ok("gm reveal", effect="Curse", user=game.ann)
    assert "Curse" in game.ann.dms[0]
    assert "Curse" not in await game.bob.ok("effect list")
    assert (await total(game), await total(game, secrecy="private")) == (10, 7)
    await game.gm.ok("gm reveal", effect="Curse", who="Mira")
    assert await total(game) == 7


async def test_a_hidden_reaction_bars_no_hero_point_until_it_is_revealed(game):
    await game.ann.ok("skill sheet", stats="mind 0, hero points 1")
    save = await game.gm.ok("skill horror", who="Mira", scene="Pit", difficulty=3, rolled="1 1", secrecy="blind")
    await game.ann.ok("skill save", difficulty=10, hero_point=True)
    assert "hero points **0**" in await game.ann.ok("skill sheet")
    assert "difficulty" in await game.ann.refused("skill horror", scene="Pit")
    await game.gm.ok("gm reveal", save=save.id)
    assert "Disgust" in await game.ann.ok("effect list")


async def test_a_hidden_difficulty_stays_hidden_when_it_is_remembered(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", who="Mira", scene="Pit", difficulty=14, rolled="6 6", secrecy="hidden-dc")
    await game.ann.ok("skill fear", action="recover")
    await game.gm.ok("skill horror", who="Mira", scene="Pit")
    assert [row["target"] for row in await game.ann.export()] == [None] * 3
    # The first failure's −2 counts on the hidden side of the second.
    assert [row["target"] for row in await game.gm.export()] == [14, 14, 14 + 2]
