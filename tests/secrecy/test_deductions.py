"""Ways in which one action could give another's secret away."""

import pytest

from bot.game.effects import adding, changes


@pytest.fixture
async def game(game):
    for player in (game.ann, game.bob):
        await player.ok("skill sheet", stats="mind 1")
        await player.ok("percentile gear", name="Cloak", material="cloth")
    return game


async def test_a_private_recovery_does_not_show_a_hidden_difficulty(game):
    await game.gm.ok(
        "skill horror", scene="Pit", difficulty=17, threatening=True, who="Mira", secrecy="hidden-dc", rolled="6 6"
    )
    await game.ann.ok("skill fear", action="recover", secrecy="private")
    assert [row["target"] for row in await game.ann.export()] == [None, None]


async def test_recovering_from_a_hidden_reaction_is_secret(game):
    await game.gm.ok(
        "skill horror", scene="Pit", difficulty=17, threatening=True, who="party", secrecy="blind", rolled="6 6 8 8"
    )
    public = len(game.public())
    assert "Mira" in await game.gm.ok("skill fear", action="recover", who="party")
    assert len(game.public()) == public


async def test_gear_destroyed_in_secret_neither_shows_nor_can_be_mended_by_its_owner(game):
    await game.gm.ok("percentile item", attack="acid", who="party", secrecy="secret", rolled="1 20")
    await game.gm.ok("percentile item", attack="cold", who="party", secrecy="blind", rolled="20 20")
    assert [(row["character"], row["ruleset"]) for row in await game.bob.export()] == [("Mira", None), ("Tor", None)]
    assert await game.bob.export(ruleset="percentile") == []
    await game.ann.ok("percentile gear", name="Cloak", remove=True)
    assert "Cloak destroyed" in await game.gm.ok("effect list")


async def test_an_item_save_shows_nothing_of_an_npc(game):
    for name in ("Assassin", "Lich"):
        await game.gm.ok("npc add", name=name)
    assert (await game.gm.ok("percentile item", attack="acid", who="Mira, Assassin")).private
    await game.gm.ok("percentile gear", who="Lich", name="Phylactery", material="bone")
    assert "Phylactery" in await game.gm.ok("percentile item", attack="acid", who="Lich")
    assert "Phylactery" not in game.card


async def test_editing_a_sheet_cannot_probe_a_blind_call(game):
    await game.gm.ok("skill call", kind="mind", difficulty=15, secrecy="blind")
    await game.ann.ok("skill sheet", stats="mind: none, hero points 1")
    assert not (await (await game.ann.press(game.card, "Roll with…")).submit(switches=["hero_point"])).refused


async def test_a_manager_cannot_move_the_table_out_of_sight_unannounced(game):
    backroom = game.guild.create_text_channel("backroom")
    await game.admin.ok("table create", where=game.guild.create_text_channel("other"))
    assert "A new table" in game.public()[-1]
    await game.admin.ok("table settings", home=backroom, where=backroom)
    assert f"<#{backroom.id}>" in game.public()[-1]


async def test_a_hidden_difficulty_does_not_show_in_the_help_from_an_edge(game):
    await game.ann.ok("skill sheet", stats="dexterity 2, constitution 1")
    options = {"kind": "physical", "difficulty": 9, "edge": True, "who": "Mira", "rolled": "6 7 2 2"}
    copy = await game.gm.ok("skill save", secrecy="hidden-dc", **options)
    assert "edge 2" in copy  # 6 + 7 + 2 beats 9 by 6.
    assert "Failure" in game.card
    assert not [word for word in ("edge 2", "+2", "vs 9", "= 7") if word in game.card]
    assert (await game.ann.last_roll())["total"] is None


@pytest.mark.parametrize(("cast", "call"), [("hidden-dc", "hidden-dc"), ("private", "blind"), ("secret", "blind")])
async def test_the_call_for_a_hidden_casting_hides_its_difficulty(game, cast, call):
    await game.bob.ok("skill sheet", stats="intelligence 3")
    copy = await game.gm.ok("skill cast", spell_level=7, who="Tor", secrecy=cast, rolled="8 8")
    await (await game.gm.press(copy, "Call for the save")).submit(kind="mind")
    await game.ann.press(game.card, "Roll")
    assert game.card.text.endswith(f" · {call}")
    assert "ifficulty" not in game.card
    assert {row["target"] for row in await game.ann.export()} == {None}


async def test_hidden_effects_never_push_out_visible_ones(game, monkeypatch):
    monkeypatch.setattr(changes, "MAX_EARNED", 4)
    monkeypatch.setattr(adding, "MAX_EFFECTS", 2)
    failing = {"difficulty": 99, "who": "Mira"}
    await game.gm.ok("pool save", inflicts="Slowed, -1", **failing)
    await game.gm.ok("effect add", who="Mira", name="Bless", bonus="2")
    before = (await game.ann.ok("effect list")).text
    for _ in range(8):  # More versions of one effect than are kept, and more effects.
        await game.gm.ok("pool save", inflicts="Slowed, -5", secrecy="secret", **failing)
    for letter in "ABCDE":
        await game.gm.ok("pool save", inflicts=f"Curse {letter}", secrecy="secret", **failing)
    for name in ("Hex", "Jinx"):
        await game.gm.ok("effect add", who="Mira", name=name, hidden=True)
    assert (await game.ann.ok("effect list")).text == before
    await game.ann.ok("effect add", name="Haste")
    assert "Slowed 1" in await game.ann.ok("pool save", difficulty=10)


async def test_amending_a_call_keeps_what_each_player_added(game):
    await game.gm.ok("pool call", difficulty=15, bonus="1")
    game.dice.load(10, 10)
    await (await game.ann.press(game.card, "Roll with…")).submit(bonus="4")
    await game.bob.press(game.card, "Roll")
    await game.gm.ok("gm ruling", save=game.card.id, action="amend", bonus="2")
    assert [(row["total"], row["success"]) for row in await game.ann.export()] == [(16, True), (12, False)]


async def test_revealing_only_a_condition_keeps_its_save_hidden(game):
    options = {"difficulty": 99, "against": "Mummy rot", "inflicts": "Sick, save ends", "who": "Mira"}
    await game.gm.ok("pool save", secrecy="blind", **options)
    await game.gm.ok("gm reveal", effect="Sick")
    await game.gm.ok("time round")
    assert "Sick" in game.card
    assert not [seen for seen in game.public() if "Mummy" in seen or "Roll" in seen.buttons]


@pytest.mark.parametrize("secret_dice", ["8 8", "1 1", "5 5", "4 4"])
async def test_a_secret_horror_save_does_not_change_how_a_private_rage_goes_on(game, secret_dice):
    await game.ann.ok("skill sheet", stats="mind 0")
    horror = {"scene": "Pit", "who": "Mira"}
    await game.gm.ok("skill horror", **horror, difficulty=10, secrecy="private", rolled="4 4")
    await game.gm.ok("skill horror", **horror, difficulty=12, secrecy="secret", rolled=secret_dice)
    game.dice.load(1, 1)
    await game.gm.ok("time round")
    assert "Still raging" in await game.ann.ok("effect list")


async def test_a_ruling_on_a_secret_save_does_not_tidy_a_public_call(game):
    await game.bob.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=10, who="Tor", rolled="4 4")
    await game.gm.ok("time round")
    secret = await game.gm.ok("skill save", kind="mind", difficulty=10, who="Tor", secrecy="secret", rolled="3 3")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Tor", rolled="1 1")
    before = list(map(repr, game.public()))
    await game.gm.ok("gm ruling", save=secret.id, action="succeed")
    assert list(map(repr, game.public())) == before


async def test_a_boosted_castings_damage_dice_do_not_give_its_hidden_margin_away(game):
    await game.ann.ok("skill sheet", stats="intelligence 6")
    game.dice.load(6, 6, 5, 5, 5, 5)
    await game.gm.ok("skill cast", spell_level=2, who="Mira", damage="4d6", boost="damage", secrecy="hidden-dc")
    assert "Deals **32** damage" in game.card  # A margin of 6 makes 160% of 20.
    assert "4d6" not in game.card
    assert not (await game.ann.last_roll()).get("damage_faces")
    assert (await game.gm.last_roll())["damage_faces"]


async def test_a_player_cannot_find_a_presets_name_by_the_bonus_that_it_earned(game):
    await game.gm.ok("table settings", ruleset="percentile")
    await game.gm.ok("preset add", name="Vampire charm", target=50)
    await game.gm.ok("save", what="Vampire charm", who="Mira", rolled="1")
    assert "50.0%" in await game.ann.ok("odds", target=50, against="Vampire charm")
    assert "75.0%" in await game.gm.ok("odds", target=50, against="Vampire charm", who="Mira")
