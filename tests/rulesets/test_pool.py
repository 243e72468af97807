import pytest


@pytest.fixture
async def game(game):
    await game.ann.ok("pool sheet", stats="Reflex +13, Grit 2")
    await game.ann.ok("pool gear", name="Alacrity Charm", bonus="1d4", rating="Reflex")
    return game


async def test_johnny_swerves_just_in_time(game):
    game.dice.load(13, 2)
    card = await game.ann.ok("pool save", rating="reflex", difficulty=28, against="Voidroo")
    assert not card.private
    assert card.text.splitlines()[:3] == [
        "Mira · Reflex save vs Voidroo",
        "### ✅ Success",
        "d20 13 + Reflex 13 + Alacrity Charm d4 2 = 28 vs 28",
    ]
    assert f"42.5% chance · {card.id} · unprompted" in card


async def test_gear_counts_only_when_equipped_and_for_its_rating(game):
    assert "Charm" not in await game.ann.ok("pool save", rating="Grit", difficulty=10)
    await game.ann.ok("pool gear", name="alacrity charm", equipped=False)
    assert "30.0%" in await game.ann.ok("pool odds", rating="Reflex", difficulty=28)
    await game.ann.ok("pool gear", name="Boots", bonus="2", rating="reflex")
    assert "40.0%" in await game.ann.ok("pool odds", rating="Reflex", difficulty=28)
    assert "Boots" not in await game.ann.ok("pool gear", name="Boots", remove=True)
    assert "Did you mean Reflex" in await game.ann.refused("pool gear", name="Hat", bonus="1", rating="Reflx")


async def test_an_attack_is_rolled_once_for_all_its_targets(game):
    await game.bob.ok("pool sheet", stats="Grit 0")
    await game.gm.ok("pool save", who="party", rating="Grit", attack="d20+5", damage="2d6", rolled="13 14 10 3 4")
    assert [(row["target"], row["success"], row["damage"]) for row in await game.gm.export()] == [
        (15, True, 3),
        (15, False, 7),
    ]


async def test_bonus_stands_in_for_someone_with_no_character(game):
    card = await game.gm.ok("pool save", rating="Reflex", bonus="13+1d4", difficulty=28, rolled="13 2")
    assert "d20 13 + bonus (13 + d4 2) = 28 vs 28" in card
    assert "typed in" in card
    refusal = await game.gm.refused("pool save", rating="Reflex", difficulty=28)
    assert refusal.buttons == ["Make a character"]


async def test_a_missing_rating_is_named_and_never_zero(game):
    assert "Did you mean Reflex" in await game.ann.refused("pool save", rating="Reflx", difficulty=10)
    await game.ann.refused("pool save", rating="Reflex")
    await game.ann.refused("pool save", difficulty=5, attack="d20")


async def test_gear_counts_however_its_rating_is_spelt(game):
    await game.ann.ok("pool sheet", stats="Will-power 5")
    await game.ann.ok("pool gear", name="Icon", bonus="3", rating="Will-power")
    assert "Icon 3" in await game.ann.ok("pool save", rating="will power", difficulty=10)


async def test_ratings_as_people_write_them(game):
    card = await game.ann.ok("pool save", rating="reflex save", difficulty=10)
    assert all(part in card for part in ("· Reflex save\n", "Reflex 13", "Alacrity Charm"))
    assert "Reflex or Grit" in await game.ann.refused("pool save", rating="Reflex/Grit", difficulty=10)
    assert (await game.ann.refused("pool save", rating="Reflx", difficulty=10)).buttons == []
    await game.ann.refused("pool save", rating="hit points", difficulty=10)
    await game.ann.refused("pool gear", name="Belt", bonus="5", rating="hp")


async def test_damage_is_never_below_0(game):
    card = await game.gm.ok("pool save", difficulty=1, damage="1d4-6", rolled="10 3")
    assert "Takes **0** damage · 50% of 0" in card
    assert "Expected damage: **0.0**" in await game.gm.ok("pool odds", difficulty=10, damage="1d4-6")


async def test_odds_count_defences_and_effects_as_the_save_does(game):
    await game.ann.ok("pool sheet", stats="resistant fire, vulnerable cold, immune acid")
    hit = {"who": "Mira", "rating": "Grit", "difficulty": 13, "damage": "7 fire + 7 cold + 7 acid"}

    async def figures():
        taken = []
        for rolled in ("11", "10"):
            await game.gm.ok("pool save", rolled=rolled, **hit)
            taken.append((await game.gm.last_roll())["damage"])
        assert f"Expected damage: **{sum(taken) / 2}**" in await game.ann.ok("pool odds", **hit)
        return taken

    assert await figures() == [1 + 7, 3 + 14]  # Rounded once for each type, so half of 7 doubles back to 7.
    await game.gm.ok("effect add", who="Mira", name="Ward", defence="resistant", against="fire")
    assert await figures() == [1 + 7, 3 + 14]
    await game.gm.ok("effect add", who="Mira", name="Nimble", defence="evasion")
    assert await figures() == [0, 1 + 7]
    await game.gm.ok("effect add", who="Mira", name="Sanctuary", immune=True, against="Grit")
    assert await figures() == [0, 0]


async def test_taking_off_gear_by_part_of_its_name_adds_no_empty_piece(game):
    await game.bob.ok("pool gear", name="Alacrity Charm", bonus="1d4")
    for name in ("Charm", "Alacrity Chram"):
        assert "Did you mean Alacrity Charm?" in await game.bob.refused("pool gear", name=name, equipped=False)


async def test_entries_that_run_on_are_parted_or_refused(game):
    assert "Grit **5**" in await game.bob.ok("pool sheet", stats="Reflex 13 Grit 5 Luck none")
    await game.bob.refused("pool sheet", stats="Reflex 13 Grit 5 Luck: none")


async def test_gear_for_no_rating_in_particular_helps_every_one(game):
    await game.ann.ok("pool sheet", stats="Reflex 13")
    await game.ann.ok("pool gear", name="Charm", bonus="2", rating="none")
    assert "+ Charm 2 =" in await game.ann.ok("pool save", rating="Reflex", difficulty=20)


async def test_a_rating_with_and_without_the_word_save_is_one_entry(game):
    await game.ann.ok("pool sheet", stats="Reflex 3")
    await game.ann.ok("pool sheet", stats="Reflex Save 14")
    await game.gm.ok("pool save", rating="Reflex", difficulty=20, who="Mira", rolled="5 1")
    assert (await game.ann.last_roll())["total"] == 20


async def test_a_call_for_either_rating_uses_the_better_one(game):
    await game.bob.ok("pool sheet", stats="Reflex 2, Grit 6")
    await game.gm.ok("pool call", rating="Reflex or Grit", difficulty=10, who="Tor")
    game.dice.load(4)
    await game.bob.press(game.card, "Roll")
    assert "d20 4 + Grit 6 = 10" in game.card
