import io

import pytest
from PIL import Image

from bot.rulesets.percentile.tables import ATTACKS

# Typed from the chapter, apart from the code's own tables.
BASE_SAVES = {
    **dict.fromkeys(range(1, 6), 3),
    **{6: 5, 7: 9, 8: 11, 9: 15, 10: 17, 11: 21, 12: 23},
    **{stat: stat * 2 for stat in range(13, 18)},
    **{18: 37, 19: 39, 20: 43, 21: 45, 22: 49, 23: 51, 24: 55, 25: 57, 26: 62, 27: 67, 28: 71, 29: 73, 30: 75},
    **{31: 80, 32: 85, 33: 90, 34: 95, 35: 100},
}
# The lowest and highest save of each row, and its highest grievous and critical rolls.
CRITICALS = """
1 9 0 1, 10 16 1 2, 17 23 1 3, 24 28 1 4, 29 36 2 5, 37 43 2 6, 44 49 2 7, 50 56 3 8, 57 63 3 9, 64 69 3 10,
70 76 4 11, 77 83 4 12, 84 89 4 13, 90 96 5 14, 97 103 5 15, 104 109 5 16, 110 116 6 17, 117 123 6 18,
124 129 6 19, 130 400 7 20"""
ITEMS = """
bone       11 16 19  6  9  3  2  8  2
cloth      12  - 19  - 16 13  2 18  2
glass       5 20 19 14  7  4  6 17  2
leather    10  3 19  2  6  4  3 13  2
metal      13  7 17  3  6  2  2 12  2
oil        16  - 19  - 19 17  5 19 16
paper      16  7 19  - 19 19  2 19  2
potion     15  - 19  - 17  4 13 18 15
pottery     4  8 19 11  3  2  4  2  2
rock        3 17 18  8  3  2  2 14  2
rope       12  2 19  - 10  6  2 12  2
thick-wood  8 10 19  2  7  5  2  9  2
thin-wood   9 13 19  2 11  9  2 10  2"""
COLUMNS = "acid crushing-blow disintegration fall magical-fire normal-fire cold lightning electricity"


async def save(game, roll, **options):
    await game.gm.ok("percentile save", rolled=str(roll), **{"who": "Mira", **options})
    return await game.gm.last_roll()


async def test_every_row_of_the_stat_table(game):
    for stat in BASE_SAVES:
        await game.ann.ok("percentile sheet", stats=f"CON {stat}, level 0")
        await game.ann.ok("percentile save", kind="normal")
    assert [roll["target"] for roll in await game.ann.export()] == list(BASE_SAVES.values())


async def test_both_ends_of_every_row_of_the_critical_table(game):
    await game.gm.ok("npc add", name="Dummy", count=21)
    expected = []
    for row in CRITICALS.split(","):
        low, high, grievous, critical = map(int, row.split())
        for chance in (low, high):
            await game.gm.ok("percentile save", who="Dummy", chance=chance, rolled=" ".join(map(str, range(1, 22))))
            for roll in range(1, 22):
                ordinary = "Failure" if roll > chance else "Success Plus" if roll * 2 <= chance else "Success Minus"
                special = "Grievous Success" if roll <= grievous else "Critical Success"
                expected.append(special if roll <= critical else ordinary)
    assert [roll["outcome"] for roll in await game.gm.export()] == expected


async def test_the_bands_of_success_and_automatic_failure(game):
    for chance, roll, outcome in [
        (60, 61, "Failure"),
        (60, 60, "Success Minus"),
        (60, 31, "Success Minus"),
        (60, 30, "Success Plus"),
        (61, 31, "Success Minus"),
        (50, 25, "Success Plus"),
        (150, 95, "Success Minus"),
        (150, 96, "Failure"),
        (150, "00", "Failure"),
        (0, 1, "Failure"),
    ]:
        assert (await save(game, roll, chance=chance))["outcome"] == outcome, (chance, roll)


async def test_each_kind_uses_its_own_stat_with_level_talent_gear_and_bonus(game):
    await game.ann.ok("percentile sheet", stats="CON 14, MA 20, WP 9, Luck 26, PER 11, level 3, magic resistance 5")
    await game.ann.ok("percentile gear", name="Ring of Protection", bonus="10")
    await game.ann.ok("percentile gear", name="Clover", bonus="7", kind="luck")
    await game.ann.ok("percentile gear", name="Spare amulet", bonus="50", equipped=False)
    wanted = {"normal": 28 + 6 + 10, "magic": 43 + 6 + 5 + 10, "mental": 15 + 6 + 10, "luck": 62 + 6 + 10 + 7}
    for kind, number in wanted.items():
        row = await save(game, 50, kind=kind, bonus="-1")
        assert (row["total"], row["target"]) == (50, number - 1)
    assert "Luck base 62 + level bonus 6 + Ring of Protection 10 + Clover 7 − bonus 1 = 84" in game.card
    assert "Magic      64" in await game.ann.ok("percentile sheet")


async def test_disbelieve_is_not_a_saving_throw(game):
    await game.ann.ok("percentile sheet", stats="MA 20, PER 11, level 3")  # An average of 15, for a base of 30.
    await game.ann.ok("percentile resist")
    row = await save(game, 1, kind="disbelieve", damage="10", against="Phantom")
    assert (row["target"], row["outcome"], row["damage"]) == (36, "Success", 0)
    assert "Still sees the illusion" in game.card
    row = await save(game, 99, kind="disbelieve", chance=99, damage="11", on_success="half")
    assert (row["outcome"], row["damage"]) == ("Success", 5)
    assert "Phantom" not in await game.ann.ok("effect list")


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ({}, [43, 21, 21, 10, 0]),
        ({"on_success": "negates"}, [43, 0, 0, 0, 0]),
        ({"on_success": "graded"}, [43, 21, 10, 4, 0]),
        ({"levels": "90%, 60, 30%"}, [43, 38, 25, 12, 0]),
        ({"levels": "75% damage, half, none"}, [43, 32, 21, 0, 0]),
        ({"levels": "75%/60%/slowed"}, [43, 32, 25, 4, 0]),
        ({"levels": "90/60/30"}, [43, 38, 25, 12, 0]),
    ],
)
async def test_damage_at_each_level_of_success(game, options, taken):
    rows = [await save(game, roll, chance=60, damage="43", **options) for roll in (61, 60, 30, 9, 3)]
    assert [row["damage"] for row in rows] == taken


async def test_a_graded_spell_has_its_own_words(game):
    await save(game, 20, chance=60, levels="held for a round; slowed, briefly; dazed")
    assert "slowed, briefly" in game.card
    await game.gm.refused("percentile save", chance=60, levels="a, b, c, d")
    await game.gm.refused("percentile save", chance=60, levels="150%")
    await game.gm.refused("percentile save", chance=60, levels="50%", on_success="half")


async def test_a_critical_earns_a_bonus_against_the_same_spell_until_the_encounter_ends(game):
    async def target(roll, against):
        return (await save(game, roll, chance=60, against=against))["target"]

    assert await target(9, "Hold Person") == 60
    assert await target(50, "hold person") == 70
    assert await target(50, "Sleep") == 60
    assert await target(1, "HOLD PERSON") == 70
    assert await target(13, "Hold Person") == 85  # Another critical: the higher bonus stands.
    assert await target(50, "Hold Person") == 85
    assert "Grievous save 25" in game.card
    await game.gm.ok("time pass", duration="1 hour")
    assert await target(50, "Hold Person") == 85
    await game.gm.ok("time end-encounter")
    assert await target(50, "Hold Person") == 60


async def test_resisting_helps_body_and_mind_against_single_targets_for_a_round(game):
    card = await game.ann.ok("percentile resist")
    assert not card.private
    assert all(price in card for price in ("no actions", "DEF 0", "melee attacks hit automatically", "ranged"))
    await game.ann.ok("percentile resist")
    for kind, area, target in [("normal", False, 60), ("magic", False, 60), ("mental", False, 60)]:
        assert (await save(game, 50, kind=kind, chance=40, area=area))["target"] == target
    assert (await save(game, 50, kind="luck", chance=40))["target"] == 40
    assert (await save(game, 50, kind="magic", chance=40, area=True))["target"] == 40
    await game.gm.ok("time round")
    assert (await save(game, 50, kind="magic", chance=40))["target"] == 40


async def test_every_cell_of_the_item_table(game):
    assert COLUMNS.split() == list(ATTACKS)
    expected = []
    for material, *cells in map(str.split, ITEMS.strip().splitlines()):
        for attack, cell in zip(COLUMNS.split(), cells, strict=True):
            game.dice.load(*([] if cell == "-" else [int(cell)]))
            await game.ann.ok("percentile item", material=material, attack=attack)
            expected.append((None, "Unaffected", []) if cell == "-" else (int(cell), "Success", [int(cell)]))
    assert [(row["target"], row["outcome"], row["faces"]) for row in await game.ann.export()] == expected


async def test_item_modifiers(game):
    for options, total in [
        ({"attack": "acid"}, 10),
        ({"attack": "acid", "power_level": 5}, 14),
        ({"attack": "fall", "fall_feet": 5}, None),
        ({"attack": "fall", "fall_feet": 9}, 10),
        ({"attack": "fall", "fall_feet": 10}, 9),
        ({"attack": "fall", "fall_feet": 34, "soft_landing": True}, 10),
        ({"attack": "cold", "gradual": True, "bonus": "1"}, 13),
    ]:
        await game.gm.ok("percentile item", material="metal", rolled="10", **options)
        assert (await game.gm.last_roll())["total"] == total, options
    await game.gm.refused("percentile item", material="metal", attack="acid", gradual=True)
    await game.gm.refused("percentile item", material="metal", attack="cold", fall_feet=20)


async def test_a_liquid_and_its_container_save_apart(game):
    card = await game.gm.ok("percentile item", material="potion", attack="acid", rolled="15")
    assert "spoiled" in card
    assert "container saves by itself" in card
    await game.gm.ok("percentile item", material="oil", container="pottery", attack="fall", rolled="10")
    assert [(row["item"], row["outcome"]) for row in (await game.gm.export())[-2:]] == [
        ("oil", "Unaffected"),
        ("oil (pottery container)", "Failure"),
    ]


async def test_gear_destroyed_in_the_open_stops_counting_until_a_ruling_restores_it(game):
    await game.ann.ok("percentile sheet", stats="CON 15, level 0")
    await game.ann.ok("percentile gear", name="Cloak", bonus="10", material="cloth", power_level=3)
    await game.ann.ok("percentile gear", name="Sword", material="metal")
    card = await game.gm.ok("percentile item", who="Mira", attack="magical-fire", rolled="13 6")
    assert [(row["total"], row["success"]) for row in await game.gm.export()] == [(15, False), (6, True)]
    assert "destroyed" in await game.ann.ok("percentile gear")
    assert (await save(game, 50, kind="normal"))["target"] == 30
    await game.gm.ok("gm ruling", save=card.id, action="void")
    assert (await save(game, 50, kind="normal"))["target"] == 40


async def test_items_of_those_who_failed(game):
    for player in (game.ann, game.bob):
        await player.ok("percentile gear", name="Map", material="paper")
    call = await game.gm.ok("percentile call", chance=50, against="Fireball")
    game.dice.load(90, 20)
    await game.gm.press(call, "Roll the rest")
    form = await game.gm.press(await game.gm.press(call, "GM tools"), "Items of those who failed")
    game.dice.load(18)
    await form.submit(attack=["magical-fire"])
    assert "Mira: Map" in game.card
    assert [(row["character"], row["item"], row["success"]) for row in await game.bob.export()][2:] == [
        ("Mira", "Map", False)
    ]


async def test_a_save_needs_a_kind_or_a_chance_and_every_stat_that_it_uses(game):
    assert "“kind” or “chance”" in await game.ann.refused("percentile save", bonus="40")
    await game.ann.ok("percentile sheet", stats="CON 14")
    assert "level" in await game.ann.refused("percentile save", kind="normal")
    assert "1 to 35" in await game.ann.refused("percentile sheet", stats="MA 36")


async def test_cursed_gear_and_gear_that_stops_being_a_liquid(game):
    await game.ann.ok("percentile gear", name="Flask", bonus="-5", material="potion", container="pottery")
    assert "Normal 25" in " ".join((await game.ann.ok("percentile sheet", stats="CON 15, level 0")).text.split())
    assert "container" not in await game.ann.ok("percentile gear", name="Flask", material="metal")
    await game.ann.refused("percentile gear", name="Flask", container="glass")


async def test_shares_in_levels_are_read_or_refused(game):
    for levels, taken in {"1/2": 50, "3/4, 1/4": 75, "takes no damage": 0, "negates": 0, "a quarter": 25}.items():
        assert (await save(game, 60, chance=60, damage="100", levels=levels))["damage"] == taken
    for levels in ("0.5", "2d6", "10 damage", "slowed and 50%"):
        await game.gm.refused("percentile save", chance=60, damage="100", levels=levels)


async def test_what_counts_on_a_bare_chance_and_on_disbelieve(game):
    await game.ann.ok("percentile resist")
    assert (await save(game, 50, chance=40))["target"] == 60
    await game.gm.ok("effect add", who="Mira", name="Bless", bonus="10")
    await save(game, 1, chance=40, against="Phantom")  # It earns +25.
    assert (await save(game, 50, kind="disbelieve", chance=40, against="Phantom"))["target"] == 40
    await game.gm.ok("effect add", who="Mira", name="True sight", bonus="5", against="Disbelieve")
    assert (await save(game, 50, kind="disbelieve", chance=40))["target"] == 45
    assert "45.0%" in await game.ann.ok("percentile odds", kind="disbelieve", chance=40)
    assert "95.0%" in await game.ann.ok("percentile odds", chance=40, against="phantom")


async def test_an_amended_save_number_is_the_one_that_again_uses(game):
    await game.gm.ok("effect add", who="Mira", name="Bless", bonus="10")
    call = await game.gm.ok("percentile call", chance=40, who="Mira")
    await game.ann.press(call, "Roll")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=60)
    await game.gm.press(await game.gm.press(call, "GM tools"), "Again")
    await game.ann.press(game.card, "Roll")
    assert [row["target"] for row in await game.gm.export()] == [60, 60]


async def test_gear_with_no_material_is_named_and_a_destroyed_piece_can_be_replaced(game):
    await game.ann.ok("percentile gear", name="Boots", bonus="2")
    assert "Boots" in await game.gm.refused("percentile item", who="Mira", attack="acid")
    await game.ann.ok("percentile gear", name="Cloak", bonus="2", material="cloth")
    await game.gm.ok("percentile item", who="Mira", attack="acid", rolled="1")
    assert "Boots" in game.gm.followups[0]
    assert "destroyed" not in await game.ann.ok("percentile gear", name="Cloak", bonus="2", material="cloth")
    assert "Cloak" in await game.gm.ok("percentile item", who="Mira", attack="acid", rolled="20")


async def test_the_odds_chart_marks_the_save_and_the_tables_have_whole_headings(game):
    for chance in (57, 0, 130):
        chart = Image.open(io.BytesIO(await (await game.ann.ok("percentile odds", chance=chance)).file()))
        colours = {colour for _, colour in chart.getcolors(100_000)}
        assert (0xF0, 0xB2, 0x32) in colours
    page, headings = await game.ann.ok("percentile rules"), []
    for _ in range(3):
        page = await game.ann.press(page, "Next")
        headings += [line.split() for line in page.text.splitlines()]
    assert all(row in headings for row in (["acid", "blow", "ray"], ["fall", "magical", "normal"]))


async def test_immunity_to_magic_saves_is_no_help_in_a_luck_save_against_magic(game):
    await game.ann.ok("percentile sheet", stats="CON 14, MA 12, WP 15, Luck 9, PER 11, level 3")
    await game.gm.ok("effect add", who="Mira", name="Ward", against="Magic saves", immune=True)
    for kind, is_immune in (("luck", False), ("magic", True)):
        await game.gm.ok("percentile save", kind=kind, against="Magic missile", who="Mira")
        assert ((await game.gm.last_roll())["outcome"] == "Immune") == is_immune


@pytest.mark.parametrize("stats", ["CON 22 MA 20 Level 4 HP: 30", "CON: 22 HP: 30 MA: 20 Level 4"])
async def test_one_line_may_have_colons_after_only_some_labels(game, stats):
    sheet = await game.bob.ok("percentile sheet", stats=stats)
    assert all(f"**{number}**" in sheet for number in (22, 20, 4, 30))


@pytest.mark.parametrize(("against", "taken"), [({}, 20), ({"against": "illusion"}, 10)])
async def test_evasion_counts_in_disbelieve_only_if_it_names_it(game, against, taken):
    await game.ann.ok("percentile sheet", stats="MA 10, PER 10, level 1")
    await game.gm.ok("effect add", who="Mira", name="Evade", defence="evasion", **against)
    await game.gm.ok("percentile save", who="Mira", kind="disbelieve", damage="20", on_success="half", rolled="99")
    assert (await game.gm.last_roll())["damage"] == taken


async def test_a_repeat_save_says_what_it_earned(game):
    await game.gm.ok(
        "percentile save", who="Mira", chance=60, against="Sleep", inflicts="Asleep, save ends", rolled="90"
    )
    await game.gm.ok("time round")
    game.dice.load(1)
    await game.ann.press(call := game.card, "Roll")
    assert "No longer Asleep.\n+25 against Sleep" in call


async def test_a_repeat_does_not_call_the_sheets_part_the_amended_target(game):
    await game.ann.ok("percentile resist")
    first = await game.gm.ok("percentile save", who="Mira", chance=30, inflicts="Held, save ends", rolled="90")
    await game.gm.ok("gm ruling", save=first.id, action="amend", target=60)
    await game.gm.ok("time round")
    # 20 of the 60 came from resisting, which is over.
    assert "The GM's 40 stands in for the sheet's number" in game.card


@pytest.mark.parametrize(("face", "taken"), [(50, 20), (90, 20), (25, 0)])
async def test_evasion_needs_a_success_that_reduces_the_damage(game, face, taken):
    await game.gm.ok("effect add", who="Mira", name="Evade", defence="evasion")
    await game.gm.ok("percentile save", who="Mira", chance=60, levels="100%; 50%; 0%", damage="20", rolled=str(face))
    assert (await game.gm.last_roll())["damage"] == taken


async def test_a_decimal_comma_in_levels_is_a_point(game):
    assert "percentage" in await game.gm.refused("percentile save", chance=51, levels="0,75; 0,5", damage="40")
    await game.gm.ok("percentile save", chance=51, levels="12,5%; 5%", damage="40", rolled="50")
    assert (await game.gm.last_roll())["damage"] == 5


async def test_an_amended_target_is_the_whole_save_even_beside_an_amended_bonus(game):
    card = await game.gm.ok("percentile save", chance=30, rolled="65")
    game.dice.load(3)
    await game.gm.ok("gm ruling", save=card.id, action="amend", target=60, bonus="10+1d4")
    roll = await game.gm.last_roll()
    assert (roll["target"], roll["success"]) == (60, False)


@pytest.mark.parametrize(("answer", "targets"), [("Yes, so no +20", [40, 40]), ("No, it targets each", [60, 40])])
async def test_the_gm_is_asked_whether_a_save_for_several_is_an_area_effect(game, answer, targets):
    await game.ann.ok("percentile resist")
    await game.gm.press(await game.gm.ok("percentile save", who="Mira, Tor", chance=40), answer)
    assert [row["target"] for row in await game.gm.export()] == targets


async def test_words_in_levels_are_not_taken_for_a_share_of_the_damage(game):
    save = {"chance": 30, "damage": "40", "rolled": "20"}
    await game.gm.refused("percentile save", levels="no effect on movement; dazed; fine", **save)
    assert "**20**" in await game.gm.ok("percentile save", levels="-10% to hit; slowed 1/2 round", **save)
    await game.gm.refused("percentile save", levels="-10% to damage", **save)
    assert "**40**" in await game.gm.ok("percentile save", levels="normal; half; none", **save)
    assert "**0**" in await game.gm.ok("percentile save", levels="no harm", **save)


async def test_levels_may_be_labelled_with_their_names(game):
    levels = "Success Minus: 75%; Plus: 50%; crit: 25%"
    await game.gm.ok("percentile save", chance=60, damage="40", who="Tor", levels=levels, rolled="50")
    assert (await game.gm.last_roll())["damage"] == 30


async def test_a_better_success_takes_no_more_than_the_one_level_given(game):
    for face in (50, 20, 8):
        await game.gm.ok("percentile save", chance=60, damage="40", who="Tor", levels="20%", rolled=str(face))
    assert [row["damage"] for row in await game.gm.export()][-3:] == [8, 8, 4]
