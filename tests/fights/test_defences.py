import pytest

from tests.fights.steps import answer_next_round, effects, save, totals

# A failed save in each ruleset, and the least sheet that allows it.
FAILURES = {
    "codex": ("CON 10", {"what": "CON", "target": 12, "rolled": "1"}),
    "d20": ("CON 10", {"what": "CON", "target": 12, "rolled": "1"}),
    "mixed": ("poison 12", {"what": "poison", "rolled": "5 2"}),
    "percentile": ("level 1", {"target": 30, "rolled": "90"}),
    "pool": ("Grit 0", {"what": "Grit", "target": 12, "rolled": "1"}),
    "skill": ("constitution 0", {"what": "physical", "target": 12, "rolled": "1 1"}),
}
SUCCESSFUL_FACES = {"codex": [20], "d20": [20], "mixed": [19, 2], "percentile": [30], "pool": [20], "skill": [8, 8]}


async def taken(game, *faces, **options):
    await save(game, "Tor", *faces, **options)
    return (await game.gm.last_roll())["damage"]


async def test_every_ruleset_has_defences_hit_points_ticks_and_repeats(game):
    for ruleset, (stats, failure) in FAILURES.items():
        await game.gm.ok("table settings", ruleset=ruleset)
        await game.ann.ok("sheet", stats=f"{stats}, hp 50, resistant fire, vulnerable cold, immune acid")
        await game.gm.ok("hp set", who="Mira", amount="full")
        damage, inflicts = "11 fire + 3 cold + 9 acid", "Burning, 5 each round, save ends"
        card = await game.gm.ok("save", who="Mira", damage=damage, inflicts=inflicts, **failure)
        assert "5 fire (resists) + 6 cold (vulnerable) + 0 acid (immune)" in card, ruleset
        assert (await totals(game.gm))["Mira"] == 50 - 5 - 6, ruleset
        game.dice.load(*SUCCESSFUL_FACES[ruleset])
        await game.gm.ok("time round")
        await game.gm.ok("time round")
        assert (await totals(game.gm))["Mira"] == 39 - 5 // 2, ruleset
        assert await effects(game.gm) == [], ruleset


async def test_untyped_damage_takes_the_type_that_its_label_or_ruleset_names(fight):
    rows = [
        ({"against": "Fireball", "damage": "9"}, "**4** fire (resists)"),
        ({"against": "Cone of Cold", "damage": "9"}, "**9** cold"),
        ({"against": "Fireball", "damage": "9[cold]"}, "**9** cold"),
        ({"against": "Fire Giant's boulder", "damage": "9"}, "**9** damage"),
        ({"against": "Frost Drake's breath", "damage": "9"}, "**9** cold"),
        ({"against": "Firefly swarm", "damage": "9"}, "**9** damage"),
        ({"damage": "7 (2d6) fire damage", "rolled": "1 6 6"}, "**6** fire (resists)"),
    ]
    for options, expected in rows:
        assert expected in await save(fight, "Mira", 1, **options)
    assert "Did you mean fire" in await fight.gm.refused("save", what="CON", target=12, who="Mira", damage="2d6 fier")


async def test_an_effects_defence_covers_what_its_card_says(fight):
    rows = [
        ({"defence": "resistant"}, "all damage", 4 + 4),
        ({"defence": "resistant", "against": "fire"}, "fire damage", 4 + 9),
        ({"defence": "resistant", "against": "fire cold"}, "fire damage and cold damage", 4 + 4),
        ({"defence": "resistant", "against": "fire 2"}, "fire damage (by 2)", 7 + 9),
        ({"defence": "vulnerable", "against": "Frost"}, "cold damage", 9 + 18),
        ({"defence": "vulnerable", "against": "Dexterity save"}, "Dexterity saves", 9 + 9),
        ({"defence": "evasion", "against": "WIS CON saves"}, "WIS saves and CON saves", 4 + 4),
        ({"defence": "resistant", "against": "trap"}, "saves that name “trap”", 4 + 4),
    ]
    for options, meaning, damage in rows:
        assert f"It counts against {meaning}." in await fight.gm.ok("effect add", who="Tor", name="Ward", **options)
        assert await taken(fight, 1, against="Old trap", damage="9 fire + 9 cold") == damage, options


async def test_two_defences_of_a_kind_count_once_and_evasion_needs_a_save_that_lessens_damage(fight):
    for name in "Ward", "Ring":
        await fight.gm.ok("effect add", who="Tor", name=name, defence="resistant", against="fire")
    assert await taken(fight, 1, damage="23 fire") == 11
    assert await taken(fight, 20, damage="23 fire") == 5
    await fight.gm.ok("effect add", who="Tor", name="Evasion", defence="evasion")
    assert await taken(fight, 20, damage="23 cold") == 0
    assert await taken(fight, 1, damage="23 cold") == 11
    assert await taken(fight, 1, damage="23 cold", on_success="negates") == 23


async def test_defences_meet_damage_that_allows_no_save(fight):
    await fight.gm.ok("effect add", who="Tor", name="Amulet", immune=True, against="fire")
    await fight.gm.ok("effect add", who="party", name="Burning", ongoing="7 per round")
    card = await fight.gm.ok("time round")
    assert "**Mira** takes **3** fire (resists) · ❤️ 37/40" in card
    assert "**Tor** takes **0** fire (immune) · ❤️ 30/30" in card
    await fight.gm.ok("hp damage", who="party", amount="4 fire + 2 cold")
    assert await totals(fight.ann) == {"Mira": 37 - 2 - 2, "Tor": 30 - 2}


async def test_players_see_an_npcs_damage_before_its_defences(fight):
    own = await save(fight, "Goblin 1", 1, damage="9 poison", inflicts="Sick, 4 poison")
    assert "**4** poison (resists)" in own
    assert "**9** poison" in fight.card
    assert "**Goblin 1** takes **4** poison" in await fight.gm.ok("time round")
    assert "**2** poison (resists) · ❤️ 4/10" in fight.gm.followups[0]
    assert not any("resists" in seen or "/10" in seen for seen in fight.public())


async def test_a_hidden_defence_doesnt_count_in_the_open_until_one_tap_reveals_it(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", defence="resistant", against="cold", hidden=True)
    await fight.gm.ok("effect add", who="Tor", name="Chill", ongoing="6 cold")
    await fight.bob.ok("hp damage", amount="2 cold")
    assert fight.gm.dms[-1].buttons == ["Reveal Ward"]
    assert "**6** cold · ❤️ 22/30" in await fight.gm.ok("time round")
    await fight.gm.press(fight.gm.followups[0], "Reveal Ward")
    assert "**3** cold (resists) · ❤️ 19/30" in await fight.gm.ok("time round")


@pytest.mark.parametrize(
    ("against", "kind", "damage", "left"),
    [
        ("physical", "physical", "20 fire", 80),
        ("physical", "movement", "20 slashing + 20 fire", 70),
        ("physical saves", "physical", "20 fire", 90),
        ("physical saves", "movement", "20 slashing", 80),
    ],
)
async def test_resisting_physical_damage_is_not_resisting_in_physical_saves(game, against, kind, damage, left):
    await game.ann.ok("skill sheet", stats="dexterity 0, constitution 0, hp 100")
    await game.ann.ok("effect add", name="Stoneskin", defence="resistant", against=against)
    card = await game.gm.ok("skill save", who="Mira", kind=kind, difficulty=30, damage=damage)
    assert f"{left}/100" in card


async def test_a_bonus_against_physical_damage_counts_against_a_blade(fight):
    await fight.bob.ok("effect add", name="Hardy", bonus="3", against="physical")
    assert "Hardy 3" in await fight.bob.ok("save", what="DEX", target=10, damage="10 slashing")
    assert "Hardy" not in await fight.bob.ok("save", what="DEX", target=10, damage="10 fire")


@pytest.mark.parametrize(
    ("against", "inflicts", "left"),
    [("fear", "Frightened 2", []), ("Poisoned", "Poisoned", []), ("fire", "Branded, 2 fire", ["Branded"])],
)
async def test_an_immunity_to_a_saves_condition_does_not_stop_its_damage(fight, against, inflicts, left):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against=against)
    await save(fight, "Tor", 2, damage="8 psychic", inflicts=inflicts)
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 8
    assert [line.split(" · ")[0] for line in await effects(fight.gm)] == ["Ward", *left]


async def test_a_gm_is_told_of_a_hidden_immunity_to_a_condition(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="fear", hidden=True)
    await save(fight, "Tor", 2, damage="8 psychic", inflicts="Frightened")
    copy = fight.gm.dms[-1]
    assert "Immune to Frightened" in copy
    assert "Immune" not in fight.card
    await fight.gm.press(copy, "Reveal and amend")
    assert "Frightened" not in await fight.bob.ok("effect list")


async def test_an_immunity_to_being_poisoned_is_none_to_poison(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="Poisoned")
    assert "Immune" in await save(fight, "Tor", 2, inflicts="Poisoned, 2 poison")
    await save(fight, "Tor", 2, damage="10 poison", inflicts="Poisoned")
    await fight.gm.ok("hp damage", who="Tor", amount="6 poison")
    assert (await totals(fight.gm))["Tor"] == 30 - 10 - 6
    assert len(await effects(fight.gm)) == 1


@pytest.mark.parametrize("damage", [{}, {"damage": "4"}])
async def test_an_immunity_to_one_of_two_conditions_leaves_the_other(fight, damage):
    await fight.gm.ok("effect add", who="Tor", name="Free", immune=True, against="Restrained")
    card = await save(fight, "Tor", 2, inflicts="Prone and Restrained, save ends", **damage)
    assert "Immune to Restrained" in card
    assert "Now Prone, save ends" in card
    assert "No longer Prone." in await answer_next_round(fight, 20)
    assert len(await effects(fight.gm)) == 1


async def test_an_immunity_to_a_conditions_damage_stops_only_that(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ring", immune=True, against="fire")
    assert "Now Stunned" in await save(fight, "Tor", 2, inflicts="Stunned, 3 fire + 4 cold")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 4


async def test_counting_a_hidden_immunity_to_a_condition_reveals_no_other_effect(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="fear", hidden=True)
    await fight.gm.ok("effect add", who="Tor", name="Doom", hidden=True)
    await save(fight, "Tor", 2, damage="8 psychic", inflicts="Frightened")
    await fight.gm.press(fight.gm.dms[-1], "Reveal and amend")
    assert [line.split(" · ")[0] for line in await effects(fight.bob)] == ["Ward"]


@pytest.mark.parametrize(("label", "passes"), [("Poisoned dart", True), ("Poison gas", False)])
async def test_an_immunity_to_a_condition_counts_where_a_label_has_that_word(fight, label, passes):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="Poisoned")
    assert ("Immune" in await save(fight, "Tor", 2, against=label)) == passes


async def test_a_label_that_names_a_condition_does_not_stop_damage(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="Poisoned")
    await save(fight, "Tor", 2, against="Poisoned dart", damage="7 piercing")
    assert (await totals(fight.gm))["Tor"] == 30 - 7


async def test_a_sheet_does_not_take_a_condition_for_a_type_of_damage(fight):
    assert "/effect add" in await fight.bob.refused("sheet", stats="immune poisoned")


async def test_an_immunity_to_a_condition_is_not_one_to_the_kind_of_save_with_its_name(fight):
    await fight.bob.ok("sheet", stats="Paralysis 14")
    await fight.gm.ok("effect add", who="Tor", name="Elf", immune=True, against="Paralyzed")
    for what, options, is_spared in [
        ("Paralysis", {}, True),
        ("Paralysis", {"damage": "3"}, False),
        ("petrification", {}, False),
        ("Paralysis", {"inflicts": "Petrified"}, False),
    ]:
        card = await fight.gm.ok("save", what=what, who="Tor", rolled="2", **options)
        assert ("no save needed" in card) == is_spared


async def test_a_codex_card_does_not_say_that_what_was_kept_off_takes_effect(fight):
    await fight.gm.ok("table settings", ruleset="codex")
    await fight.bob.ok("sheet", stats="CON 10, STR 10")
    await fight.gm.ok("effect add", who="Tor", name="Free", immune=True, against="Paralyzed, Wet")
    card = await save(fight, "Tor", 2, what="Paralyze", damage="10")
    assert "Immune to Paralyze." in card
    assert "takes effect" not in card
    assert "Immune to Wet." in await save(fight, "Tor", 2, what="STR", damage="1", inflicts="Aqua")
    assert (await totals(fight.gm))["Tor"] == 30 - 10 - 1


@pytest.mark.parametrize("condition", ["Exhaustion", "Confused", "Off-guard"])
async def test_an_immunity_to_any_condition_leaves_the_damage(fight, condition):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against=condition)
    await save(fight, "Tor", 2, against=condition, damage="10 cold", inflicts=condition)
    assert (await totals(fight.gm))["Tor"] == 30 - 10
    assert len(await effects(fight.gm)) == 1


async def test_an_immunity_to_a_tables_own_type_counts_though_it_reads_like_a_condition(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="cursed")
    await save(fight, "Tor", 2, damage="10[cursed]")
    await fight.gm.ok("hp damage", who="Tor", amount="5[cursed]")
    assert (await totals(fight.gm))["Tor"] == 30
