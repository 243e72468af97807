from itertools import product

import pytest


def by_the_book(player, gm, need, modifier, sides=20):
    normal = player > gm or (player == gm and gm % 2 == 0)
    return player + modifier >= need if normal else player - modifier <= sides + 1 - need


async def all_pairs(game, **options):
    await game.gm.ok("npc add", name="Pair", count=100)
    pairs = list(product(range(1, 21), repeat=2))
    for first in range(0, 400, 100):
        rolled = " ".join(f"{player} {gm}" for player, gm in pairs[first : first + 100])
        await game.gm.ok("mixed save", who="Pair", rolled=rolled, **options)
    return dict(zip(pairs, [row["success"] for row in await game.gm.export()], strict=True))


@pytest.mark.parametrize(("need", "modifier", "successes"), [(11, 0, 300), (15, 0, 204), (17, 2, 204), (8, -3, 300)])
async def test_all_400_pairs_on_the_written_chart(game, need, modifier, successes):
    results = await all_pairs(game, need=need, bonus=str(modifier))
    assert results == {pair: by_the_book(*pair, need, modifier) for pair in results}
    assert sum(results.values()) == successes


async def test_on_the_sealed_chart_the_players_die_tells_nothing(game):
    await game.gm.ok("table settings", chart="sealed")
    results = await all_pairs(game, need=15)
    assert results == {(player, gm): (player + gm - 1) % 20 + 1 >= 15 for player, gm in results}
    assert {sum(results[player, gm] for gm in range(1, 21)) for player in range(1, 21)} == {6}


async def test_a_percentage_chance_is_rolled_on_d100(game):
    pairs = [(71, 5), (70, 5), (30, 90), (31, 90), (72, 72), (29, 29), (100, 100), (1, 1)]
    for player, gm in pairs:
        await game.gm.ok("mixed save", who="Mira", chance=30, rolled=f"{player} {gm}")
    assert [row["success"] for row in await game.gm.export()] == [by_the_book(*pair, 71, 0, 100) for pair in pairs]
    await game.gm.refused("mixed save", chance=30, die="d20")


async def test_the_result_reaches_the_gm_and_nobody_else(game):
    await game.ann.ok("mixed sheet", stats="Poison 15")
    reply = await game.gm.ok("mixed save", who="Mira", kind="poison", against="Nightshade", rolled="3 17")
    assert reply.private
    for copy in (reply, game.gm.dms[-1]):
        assert all(part in copy for part in ("Success", "GM's d20 17: reversed", "reads 18", "51.0%", "30.0%"))
    card = game.card
    assert card.text == f"Mira\n### 🎲 d20 3\nMixed chart: only the GM knows the outcome.\n{card.id} · typed in"
    assert card.stored.interaction_metadata is None
    assert game.ann.dms == game.admin.dms == []
    row = await game.ann.last_roll()
    assert row["faces"] == [3]
    assert [row[key] for key in ("against", "total", "target", "outcome", "success", "chance")] == [None] * 6
    assert "out of sight" in await game.bob.press(card, "What is this?")


async def test_the_gm_is_told_when_the_players_die_settles_it(game):
    for face, settled in [(1, True), (20, True), (7, True), (14, True), (15, False), (6, False)]:
        reply = await game.gm.ok("mixed save", who="Mira", need=15, rolled=f"{face} 10")
        assert ("settles" in reply) is settled


async def test_only_a_gm_starts_one(game):
    await game.ann.refused("mixed save", need=11)
    await game.admin.refused("mixed save", need=11)


async def test_in_a_call_the_gms_die_is_rolled_out_of_sight(game):
    await game.gm.ok("table settings", typed_dice=True)
    await game.gm.ok("mixed call", need=15)
    call = game.card
    game.dice.load(4, 19)
    await game.ann.press(call, "Roll")
    form = await game.bob.press(call, "Roll with…")
    assert (await form.submit(real_dice="16 1")).refused  # The GM's die isn't the player's to type.
    game.dice.load(2)
    await (await game.bob.press(call, "Roll with…")).submit(real_dice="16")
    assert [row["faces"] for row in await game.gm.export()] == [[4, 19], [16, 2]]
    assert [row["faces"] for row in await game.bob.export()] == [[4], [16]]
    assert len(game.gm.dms) == 1
    assert "2 saved" in game.gm.dms[0]


async def test_again_keeps_the_gms_die_out_of_sight(game):
    await game.gm.ok("mixed call", need=15, who="Mira")
    game.dice.load(4, 19)
    await game.ann.press(game.card, "Roll")
    await game.gm.press(game.gm.dms[0], "Again")
    game.dice.load(5, 18)
    await game.ann.press(game.card, "Roll")
    assert [row["faces"] for row in await game.gm.export()] == [[4, 19], [5, 18]]
    assert [row["faces"] for row in await game.ann.export()] == [[4], [5]]


async def test_a_forfeit_is_read_as_1(game):
    await game.gm.ok("mixed save", who="Mira", need=2, rolled="1 1")
    card, before = game.card, game.card.text
    for action, total, success in [("forfeit", 1, False), ("next-worst", 2, True)]:
        await game.gm.ok("gm ruling", save=card.id, action=action)
        row = await game.gm.last_roll()
        assert (row["total"], row["success"]) == (total, success)
    assert (card.text, card.stored.edited_timestamp) == (before, None)


async def test_odds_stand_beside_an_ordinary_saves(game):
    written = await game.ann.ok("mixed odds", need=15)
    assert "51.0% to succeed" in written
    assert "ordinary save would give **30.0%**" in written
    assert "30.0% to succeed" in await game.ann.ok("mixed odds", need=15, chart="sealed")


async def test_a_kind_finds_the_entry_that_lists_it(game):
    await game.ann.ok("mixed sheet", stats="Death/Poison 12, Rod or Staff 14, Spells 15, hp 9")
    for kind, needed in {"poison": 12, "Death": 12, "death or poison": 12, "staff": 14, "spells save": 15}.items():
        await game.gm.ok("mixed save", who="Mira", kind=kind)
        assert (await game.gm.last_roll())["target"] == needed
    for kind in ("breath", "hit points", "resistant"):
        await game.gm.refused("mixed save", who="Mira", kind=kind)


async def test_a_secrecy_that_the_chart_cannot_give_is_said_not_to_apply(game):
    for secrecy in ("open", "private", "hidden-dc", "blind"):
        assert f"This isn't {secrecy}" in await game.gm.ok("mixed save", who="Mira", need=11, secrecy=secrecy)


async def test_the_gms_copy_of_a_large_group_has_both_dice(game):
    await game.gm.ok("npc add", name="Guard", count=8)
    copy = await game.gm.ok("mixed save", who="Guard", need=11, rolled="3 17 " * 8)
    assert copy.text.count("17") >= 8
    assert "17" not in game.card.text.replace(game.card.id, "")


async def test_one_word_finds_a_save_however_each_sheet_spells_it(game):
    advanced = "Paralyzation/Poison/Death Magic 4, Rod/Staff/Wand 5, Petrification 6, Breath Weapon 7, Spell 8"
    await game.ann.ok("mixed sheet", stats=advanced)
    await game.bob.ok("mixed sheet", stats="Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16")
    kinds = {"poison": [4, 12], "death ray": [4, 12], "wand": [5, 13], "staves": [5, 16], "paralysis": [4, 14]}
    kinds |= {"petrify": [6, 14], "breath": [7, 15], "spells": [8, 16]}
    for kind in kinds:
        await game.gm.ok("mixed save", who="Mira, Tor", kind=kind)
    assert [row["target"] for row in await game.gm.export()] == [need for both in kinds.values() for need in both]
    await game.gm.refused("mixed save", who="Mira", kind="magic")


async def test_a_number_that_no_d20_reaches_is_taken_for_a_percentage_unless_the_die_is_named(game):
    assert "chance" in await game.gm.refused("mixed save", need=60, who="Tor")
    await game.gm.ok("mixed save", need=60, die="d100", who="Tor")


@pytest.mark.parametrize(("against", "kind"), [("spells", "Spell"), ("breath weapon", "breath"), ("Spell", "spells")])
async def test_an_effect_counts_however_the_same_save_is_spelt(game, against, kind):
    await game.bob.ok("mixed sheet", stats="Breath Weapon 16, Spell 16")
    await game.gm.ok("effect add", who="Tor", name="Cloak", bonus="2", against=against)
    await game.gm.ok("mixed save", kind=kind, who="Tor", rolled="14 2")
    assert (await game.gm.last_roll())["total"] == 16


@pytest.mark.parametrize("stats", ["Poison 14+, Wands 15+, hp 20 of 25", "Poison 14 + Wands 15; hp 20 out of 25"])
async def test_numbers_are_read_as_books_and_sheets_print_them(game, stats):
    await game.bob.press(await game.bob.ok("mixed sheet", stats=stats), "Import")
    sheet = await game.bob.ok("mixed sheet")
    assert all(each in sheet for each in ("Poison **14**", "Wands **15**", "hp **25**"))


@pytest.mark.parametrize(
    ("against", "kind", "counts"),
    [
        ("Death", "poison", True),
        ("Paralysis", "petrification", True),
        ("spells", "staves", True),
        ("poison", "death", False),
    ],
)
@pytest.mark.parametrize(
    "stats",
    [
        "Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16",
        "Death/Poison 12, Paralysis/Petrification 14, Rods/Staves or Spells 16",
    ],
)
async def test_an_effect_against_an_entry_counts_in_whatever_shares_it(game, stats, against, kind, counts):
    await game.ann.ok("mixed sheet", stats=stats)
    await game.gm.ok("effect add", who="Mira", name="Ward", bonus="4", against=against)
    assert ("Ward 4" in await game.gm.ok("mixed save", kind=kind, who="Mira")) == counts
