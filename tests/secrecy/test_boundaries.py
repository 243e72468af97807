"""Just where each rule about who sees what begins and ends."""

import pytest

from bot.game.effects import changes


async def test_revealing_one_of_a_secret_group_shows_nothing_of_the_rest(game):
    copy = await game.gm.ok("pool save", difficulty=10, who="Mira, Tor", secrecy="secret")
    await game.gm.ok("gm reveal", save=f"{copy.id}-1")
    assert "Mira" in game.card
    assert "Tor" not in game.card
    assert [(row["id"], row["character"]) for row in await game.bob.export()] == [(copy.id, "Mira")]


async def test_a_save_is_secret_from_dms_and_a_call_is_at_most_blind(game):
    public = len(game.public())
    assert "secret" in await game.gm.dm("pool save", difficulty=10, who="Mira")
    assert len(game.public()) == public
    await game.gm.refused("pool call", difficulty=10, secrecy="secret")
    await game.gm.dm("pool call", difficulty=10)
    assert "Difficulty 10" in game.card
    await game.gm.ok("table settings", secrecy="secret")
    await game.gm.ok("pool call", difficulty=10)
    assert game.card.text.endswith(" · blind")
    assert "Roll" in game.card.buttons


@pytest.mark.parametrize("who", ["Mira", "Imp"])
async def test_the_mixed_chart_shows_a_die_even_for_the_immune(game, who):
    await game.gm.ok("npc add", name="Imp")
    await game.gm.ok("effect add", who=who, name="Ward", immune=True, against="Poison", hidden=True)
    game.dice.load(17, 4)
    assert "Immune" in await game.gm.ok("mixed save", need=12, against="Poison", who=who)
    assert "17" in game.card.stored.embeds[0]["description"]
    assert "Immune" not in game.card


async def test_of_an_npcs_open_save_the_table_sees_only_its_own_die(game):
    await game.gm.ok("npc add", name="Imp")
    await game.gm.ok("effect add", who="Imp", name="Charm", bonus="1d100")
    game.dice.load(7, 63)
    assert "63" in await game.gm.ok("pool save", difficulty=10, who="Imp")
    assert (await game.ann.last_roll())["faces"] == [7]


async def test_a_hidden_item_save_does_not_name_the_item(game):
    await game.gm.ok("npc add", name="Lich")
    for who, secrecy in (("Mira", "blind"), ("Lich", "open")):
        await game.gm.ok("percentile gear", who=who, name="Amulet", material="bone")
        assert "Amulet" in await game.gm.ok("percentile item", attack="acid", who=who, secrecy=secrecy)
        assert "Amulet" not in game.card


async def test_an_effect_removed_from_those_who_failed_in_secret_seems_to_go_on(game):
    await game.gm.ok("effect add", who="party", name="Bless", bonus="2")
    await game.gm.ok("pool save", difficulty=10, who="Mira, Tor", secrecy="blind", rolled="1 20")
    public = len(game.public())
    await game.gm.ok("effect remove", name="Bless", who="failed")
    assert len(game.public()) == public
    assert "Bless" in await game.ann.ok("effect list", who="Mira")
    assert "Bless" not in await game.gm.ok("pool save", difficulty=10, who="Mira", secrecy="secret")


async def test_the_gm_is_told_of_just_the_hidden_effects_that_would_have_mattered(game):
    await game.gm.ok("effect add", who="Mira", name="Luck", bonus="1", hidden=True)
    await game.gm.ok("gm reveal", effect="Luck", user=game.ann)
    await game.gm.ok("effect add", who="Mira", name="Hex", bonus="-9", hidden=True)
    await game.gm.ok("effect add", who="Mira", name="Tracked", hidden=True)
    await game.gm.ok("effect add", who="Mira", name="Cowed", bonus="-9", against="fear", hidden=True)
    game.dice.load(12)
    await game.ann.ok("pool save", difficulty=10, damage="4 fire", secrecy="private")
    assert "not counted: Hex." in game.gm.dms[-1]
    game.dice.load(12)
    card = await game.ann.ok("pool save", difficulty=10, damage="4 fire")
    assert card.id in await game.gm.ok("gm inbox")
    await game.gm.press(game.gm.dms[-1], "Reveal and amend")
    listed = await game.bob.ok("effect list")
    assert [name for name in ("Luck", "Hex", "Tracked", "Cowed") if name in listed] == ["Luck", "Hex"]


async def test_revealing_an_effect_tells_of_a_fall_only_if_its_damage_caused_one(game):
    await game.gm.ok("npc add", name="Imp", count=3)
    await game.gm.ok("pool sheet", who="Imp", stats="hp 5")
    for member, name, damage in ((1, "Itch", "1"), (2, "Rot", "9"), (3, "Ache", "1")):
        await game.gm.ok("effect add", who=f"Imp {member}", name=name, ongoing=damage)
    await game.gm.ok("time round")
    await game.gm.ok("npc down", who="Imp 3")
    for name, falls in (("Itch", False), ("Rot", True), ("Ache", False)):
        await game.gm.ok("gm reveal", effect=name)
        assert name in game.card
        assert ("Down" in game.card) == falls


async def test_a_gm_gets_no_private_twin_of_a_card_that_shows_everything(game):
    await game.gm.ok("table settings", ruleset="pool")
    await game.gm.ok("preset add", name="Trap", target=17, who="Mira")
    answer = await game.gm.ok("preset use", name="Trap")
    assert answer.private
    assert "17" in game.card
    assert "Difficulty" not in answer


async def test_one_savers_amended_damage_shows_its_own_dice(game):
    card = await game.gm.ok("pool save", difficulty=99, damage="1d6", who="Mira, Tor")
    game.dice.load(3, 4)
    await game.gm.ok("gm ruling", save=f"{card.id}-1", action="amend", damage="2d4")
    assert "2d4 (3, 4)" in await game.gm.ok("gm ruling", save=f"{card.id}-1", action="inspect")


async def test_a_source_that_lacks_a_stat_is_named(game):
    await game.gm.ok("npc add", name="Imp")
    assert "Imp" in await game.gm.refused("codex call", ability="DEX", level=2, source="Imp")


async def test_an_effect_says_what_it_does_only_while_it_does_it(game):
    assert "in every save" in await game.ann.ok("effect add", name="Nimble", defence="evasion")
    assert "saves that name “poison”" in await game.ann.ok("effect add", name="Ward", immune=True, against="poison")
    assert "evasion" not in (await game.ann.ok("effect remove", name="Nimble")).text.lower()
    await game.ann.ok("skill sheet", stats="mind 1")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, threatening=True, who="Mira", rolled="3 4")
    listed = await game.ann.ok("effect list")
    assert "shock" in listed
    assert "save ends" not in listed  # Its own note says when the save comes.


async def test_a_condition_that_is_inflicted_over_and_over_keeps_few_versions(game):
    for _ in range(10):
        await game.gm.ok("pool save", difficulty=99, who="Mira", inflicts="Slowed")
    assert 2 <= game.sql("SELECT count(*) FROM effects")[0][0] <= 6


async def test_with_no_gm_only_open_saves_are_made(empty):
    await empty.ann.ok("pool save", difficulty=10, secrecy="open")
    for secrecy in ("hidden-dc", "private", "blind"):
        assert "needs a GM" in await empty.ann.refused("pool save", difficulty=10, secrecy=secrecy)


async def test_an_effect_revealed_to_one_player_shows_its_damage_to_nobody_else(game):
    await game.ann.ok("pool sheet", stats="hp 20")
    await game.gm.ok("effect add", who="Mira", name="Leeches", ongoing="3", hidden=True)
    await game.gm.ok("time round")
    await game.gm.ok("gm reveal", effect="Leech", user=game.ann)
    assert "17/20" in await game.ann.ok("hp list")
    assert "20/20" in await game.bob.ok("hp list")


async def test_a_gms_visible_effect_is_announced_and_replaces_their_hidden_one(game):
    await game.gm.ok("effect add", who="Mira", name="Bane", bonus="-5", hidden=True)
    assert not (await game.gm.ok("effect add", who="Mira", name="Bane", bonus="-1", hidden=False)).private
    assert "d20 10 − Bane 1 = 9" in await game.gm.ok(
        "pool save", difficulty=9, who="Mira", secrecy="secret", rolled="10"
    )


async def test_conditions_never_push_out_an_effect_that_was_added_by_hand(game, monkeypatch):
    monkeypatch.setattr(changes, "MAX_EARNED", 2)
    await game.ann.ok("effect add", name="Bless", bonus="2")
    for name in ("Slowed", "Dazed", "Sick"):
        await game.gm.ok("pool save", difficulty=99, who="Mira", inflicts=name)
    assert "Bless" in await game.ann.ok("effect list")


async def test_an_amendment_is_checked_and_the_first_damage_stays_on_the_card(game):
    card = await game.gm.ok("pool call", difficulty=10, damage="7")
    assert "no roll numbered 3" in await game.gm.refused("gm ruling", save=f"{card.id}-3", action="amend", target=5)
    await game.gm.refused("gm ruling", save=card.id, action="amend", bonus="adv")
    await game.gm.ok("gm ruling", save=card.id, action="amend", target=12)
    assert "7 damage" not in card
    await game.gm.ok("gm ruling", save=card.id, action="amend", damage="9")
    assert "At first: Difficulty 10, 7 damage" in card


async def test_a_player_who_saw_their_shock_in_private_sees_their_recovery(game):
    await game.ann.ok("skill sheet", stats="mind 1")
    await game.gm.ok(
        "skill horror", scene="Pit", difficulty=12, threatening=True, who="Mira", rolled="3 4", secrecy="private"
    )
    game.dice.load(8, 8)
    assert "No longer" in await game.ann.ok("skill fear", action="recover")
    assert "No longer" not in game.card


async def test_a_void_success_cannot_be_ruled_a_success(game):
    card = await game.gm.ok("pool save", difficulty=10, who="Mira", rolled="15")
    await game.gm.ok("gm ruling", save=card.id, action="void")
    await game.gm.refused("gm ruling", save=card.id, action="succeed")
    assert "Void" in card


async def test_the_effects_of_the_fallen_can_be_listed(game):
    await game.gm.ok("npc add", name="Imp")
    await game.gm.ok("effect add", who="Imp", name="Marked")
    await game.gm.ok("npc down", who="Imp")
    assert "Marked" in await game.gm.ok("effect list", who="Imp")
