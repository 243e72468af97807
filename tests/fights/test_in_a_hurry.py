"""What people type without a look at the manual."""

import pytest

from tests.fights.steps import effects, rule, save, totals


@pytest.mark.parametrize(
    ("ruleset", "stats", "options"),
    [
        ("d20", "Death 12", {"rolled": "1"}),
        ("mixed", "poison 15", {"rolled": "9 4"}),
        ("pool", "Poison 0", {"target": 30}),
    ],
)
async def test_a_poison_saves_damage_is_poison(fight, ruleset, stats, options):
    await fight.gm.ok("table settings", ruleset=ruleset)
    await fight.bob.ok("sheet", stats=f"{stats}, hp 30, resist poison")
    await fight.gm.ok("save", what="poison", damage="10", who="Tor", **options)
    assert (await totals(fight.gm))["Tor"] == 25


@pytest.mark.parametrize(
    ("against", "what"), [("petrification", "turn to stone"), ("rods", "rod"), ("staff", "staves")]
)
async def test_an_old_school_ward_counts_under_each_name_of_its_save(fight, against, what):
    await fight.bob.ok("sheet", stats="Paralysis 14, Spells 14")
    await fight.bob.ok("effect add", name="Amulet", bonus="2", against=against)
    assert "Success" in await fight.gm.ok("save", what=what, who="Tor", rolled="12")


async def test_bleeding_is_physical(fight):
    await fight.bob.ok("sheet", stats="resistant physical 4")
    await save(fight, "Tor", 1, damage="10 bleed")
    assert (await totals(fight.gm))["Tor"] == 24


@pytest.mark.parametrize(
    ("what", "inflicts"), [("Freeze", "Freeze and Prone"), ("Burn", "Burn 2"), ("Sludge", "Sludged")]
)
async def test_a_mechanic_lasts_as_long_as_any_condition_that_names_it(fight, what, inflicts):
    await fight.gm.ok("table settings", ruleset="codex")
    await fight.bob.ok("sheet", stats="STR 10, CON 10")
    await save(fight, "Tor", 1, what=what, inflicts=f"{inflicts}, 1 round")
    await fight.gm.ok("time round")
    assert await effects(fight.gm) == []


async def test_a_change_to_a_hidden_effect_keeps_it_hidden_and_whole(fight):
    posted = len(fight.public())
    for change in ({"bonus": "-3", "ongoing": "1 fire", "hidden": True}, {"reminder": "Fangs grow"}, {"bonus": "-4"}):
        await fight.gm.ok("effect add", who="Tor", name="Curse", **change)
    (listed,) = await effects(fight.gm)
    assert ("−4" in listed, "1 fire" in listed, len(fight.public())) == (True, True, posted)
    await fight.gm.ok("effect add", who="Tor", name="Curse", bonus="-1", hidden=False)
    assert "Fangs grow" in await fight.gm.ok("effect list")


async def test_a_natural_20_adds_nothing_for_someone_on_their_feet(fight):
    await fight.gm.ok("hp set", who="Tor", amount="8")
    assert "8/30" in await fight.gm.ok("save", what="Dying", who="Tor", rolled="20")


@pytest.mark.parametrize(("person", "button"), [("bob", "Roll"), ("gm", "Roll the rest")])
async def test_someone_who_is_healed_while_a_death_call_waits_doesnt_roll(fight, person, button):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    await fight.gm.ok("call", what="Dying", who="Tor")
    call = fight.card
    await fight.gm.ok("hp heal", who="Tor", amount="5")
    await getattr(fight, person).press(call, button)
    assert ("Didn't roll" in call, await effects(fight.gm)) == (True, [])


async def test_two_hidden_targets_that_are_equal_get_a_call_each(fight):
    for who in ("Mira", "Tor"):
        await save(fight, who, 1, inflicts="Held, save ends", secrecy="hidden-dc")
    await fight.gm.ok("time round")
    assert ["1 waiting" in each for each in fight.public()[-2:]] == [True, True]


@pytest.mark.parametrize("levels", ["25% less damage; 50% less damage", "25% reduction", "50% resisted, 75% off"])
async def test_a_level_that_says_what_is_taken_off_is_refused(game, levels):
    assert "gets through" in await game.gm.refused("percentile save", chance=60, damage="20", levels=levels)


async def test_an_earned_bonus_counts_against_the_spell_however_it_is_called(game):
    await game.gm.ok("percentile save", chance=30, against="Sleep", who="Tor", rolled="4")
    assert "Success" in await game.gm.ok("percentile save", chance=30, against="Sleep spell", who="Tor", rolled="35")


async def test_a_rating_is_found_with_or_without_its_spaces_and_the_word_rating(game):
    await game.ann.ok("pool sheet", stats="Will Power 5, reflex rating: 10")
    for rating, total in (("willpower", 6), ("Reflex", 11)):
        await game.gm.ok("pool save", rating=rating, difficulty=10, who="Mira", rolled="1")
        assert (await game.gm.last_roll())["total"] == total


async def test_a_mixed_d100_save_has_its_chance_and_a_d20_must_reach_the_sheets_number(game):
    assert "51.0%" in await game.gm.ok("mixed save", chance=30, who="Mira")
    await game.ann.ok("mixed sheet", stats="fear 40")
    assert "can't reach 40" in await game.gm.refused("mixed save", kind="fear", who="Mira")
    assert "settles" not in await game.gm.ok("mixed save", need=15, bonus="1d4", who="Mira", rolled="12 4 1")


async def test_what_would_be_kept_and_never_count_is_questioned(fight):
    assert "“bonus” too: +2" in await fight.ann.refused("pool gear", name="Ring +2")
    assert "number needed" in await fight.ann.refused("sheet", stats="Death +3")
    assert "“count” 3" in await fight.gm.refused("npc add", name="Wolf x3")
    assert "If +5 is a save" in await fight.ann.ok("sheet", stats="DEX 16 (+5)")
    assert "hp 25" in await fight.ann.ok("sheet", stats="AC 12\nSpeed 30\nDEX 16\nhp 20 (max 25)")
    await fight.gm.ok("npc add", name="Goblin", stats="hp 59")
    assert "had hp 10" in fight.gm.followups[0]


@pytest.mark.parametrize("what", ["Street Smarts", "streetsmarts", "street-smarts"])
async def test_a_ratings_gear_and_effects_count_however_it_is_spaced(game, what):
    await game.bob.ok("pool sheet", stats="Street Smarts 4")
    await game.bob.ok("pool gear", name="Hat", bonus="3", rating="Street Smarts")
    await game.bob.ok("effect add", name="Wit", bonus="2", against="Street Smarts")
    assert "= 14" in await game.gm.ok("pool save", rating=what, difficulty=12, who="Tor", rolled="5")
    assert "Did you mean" in await game.bob.refused("pool gear", name="Cap", bonus="1", rating="Street Smarts Rating")


@pytest.mark.parametrize(
    ("on_sheet", "school"), [("School of Fire", "fire"), ("Fire", "School of Fire"), ("Fire Magic", "fire school")]
)
async def test_a_school_is_found_by_any_of_its_names(game, on_sheet, school):
    await game.bob.ok("skill sheet", stats=f"dexterity 0, {on_sheet} 3")
    await game.gm.ok("skill save", kind="movement", difficulty=10, school=school, who="Tor", rolled="4 4")
    assert (await game.gm.last_roll())["total"] == 11


@pytest.mark.parametrize(("words", "taken"), [("eighth", 5), ("one-eighth", 5), ("two fifths", 16), ("zero", 0)])
async def test_a_share_in_words_counts(game, words, taken):
    await game.gm.ok("percentile save", chance=60, damage="40", levels=words, who="Tor", rolled="50")
    assert (await game.gm.last_roll())["damage"] == taken


async def test_a_secret_preset_cant_be_called_in_public(fight):
    await fight.gm.ok("preset add", name="Spy", what="WIS", target=13, secrecy="secret", who="Mira, Goblin 1")
    assert "can't be secret" in await fight.gm.refused("call", what="Spy")


async def test_a_gm_sees_that_a_sheet_changed_while_a_mixed_call_waited(game):
    await game.ann.ok("mixed sheet", stats="breath 15")
    await game.gm.ok("mixed call", kind="breath", who="Mira")
    await game.ann.ok("mixed sheet", stats="breath 2")
    await game.ann.press(game.card, "Roll")
    assert ("sheet changed" in game.gm.dms[-1], "sheet changed" in game.card) == (True, False)


async def test_a_presets_name_types_its_damage_and_only_a_players_is_shown(fight):
    await fight.gm.ok("preset add", name="Fireball trap", what="DEX", target=30, damage="10", inflicts="Prone")
    await fight.gm.ok("save", what="Fireball trap", who="Mira", inflicts="none")
    assert ((await totals(fight.gm))["Mira"], await effects(fight.gm), "trap" in fight.card) == (35, [], False)
    await fight.bob.ok("preset add", name="Fireball", what="DEX", target=14, damage="8d6")
    assert "Tor casts Fireball" in await fight.bob.ok("call", what="Fireball", who="the orcs")


async def test_a_fraction_that_counts_is_shown(fight):
    await fight.gm.ok("pool sheet", who="Tor", stats="vulnerable cold")
    assert "**15** cold (vulnerable) · 7.5 rolled" in await fight.gm.ok(
        "pool save", difficulty=30, who="Tor", damage="15/2 cold"
    )


async def test_a_rating_answers_to_its_singular(game):
    await game.bob.ok("pool sheet", stats="Reflexes 10")
    await game.bob.ok("pool gear", name="Boots", bonus="2", rating="Reflexes")
    assert "= 13" in await game.gm.ok("pool save", rating="Reflex", difficulty=12, who="Tor", rolled="1")


async def test_a_share_of_speed_is_no_share_of_damage(game):
    await game.gm.ok("percentile save", chance=60, damage="20", levels="1/2 speed; 3/4 speed", who="Tor", rolled="25")
    assert (await game.gm.last_roll())["damage"] == 5


async def test_a_mechanic_can_be_made_to_leave_nothing(game):
    await game.bob.ok("codex sheet", stats="CON 10")
    await game.gm.ok("codex save", mechanic="Burn", dc=15, inflicts="none", who="Tor", rolled="2")
    assert await effects(game.gm) == []


async def test_a_label_that_is_given_wins_over_a_presets_name(fight):
    await fight.gm.ok("preset add", name="Fireball", what="DEX", target=30, damage="10")
    await fight.gm.ok("save", what="Fireball", who="Mira", damage="11", against="Cone of Cold")
    assert "**11** cold" in fight.card


async def test_a_ward_counts_against_the_damage_that_a_condition_deals(fight):
    await fight.bob.ok("effect add", name="Dwarf", bonus="2", against="poison")
    assert "Dwarf 2" in await save(fight, "Tor", 1, inflicts="Envenomed, 1 poison, save ends")
    await fight.gm.ok("time round")
    assert "Dwarf 2" in await fight.bob.press(fight.card, "Roll")


@pytest.mark.parametrize("what", ["CON or DEX", "DEX or CON"])
async def test_between_equal_saves_the_one_with_evasion_is_used(fight, what):
    await fight.bob.ok("effect add", name="Nimble", defence="evasion", against="DEX")
    await save(fight, "Tor", 1, what=what, damage="21")
    assert (await totals(fight.gm))["Tor"] == 20


async def test_a_1_beside_a_fraction_is_the_whole_and_a_share_of_something_unknown_is_questioned(game):
    await game.gm.ok("percentile save", chance=60, damage="40", levels="1; 1/2; 0", who="Tor", rolled="50")
    assert (await game.gm.last_roll())["damage"] == 40
    assert "a share of the damage?" in await game.gm.refused(
        "percentile save", chance=60, damage="40", levels="10% blind"
    )


async def test_cover_that_a_player_deletes_is_none(game):
    await game.ann.ok("skill sheet", stats="dexterity 0")
    await game.gm.ok("skill call", kind="movement", difficulty=15, cover=80, who="Mira")
    form = await game.ann.press(game.card, "Roll with…")
    game.dice.load(4, 4)
    await form.submit(cover="")
    assert (await game.ann.last_roll())["total"] == 8


async def test_a_groups_gear_is_destroyed_only_once_all_have_lost_it(game):
    await game.gm.ok("npc add", name="Orc", count=2)
    await game.gm.ok("percentile gear", who="Orc", name="Shield", material="thin-wood")
    for who, faces, is_destroyed in (("Orc", "1 20", False), ("Orc 2", "1", True)):
        await game.gm.ok("percentile item", attack="acid", who=who, rolled=faces)
        assert ("destroyed" in await game.gm.ok("percentile gear", who="Orc")) == is_destroyed


async def test_damage_of_two_types_is_not_amended_to_none(fight):
    await fight.bob.ok("sheet", stats="resistant fire")
    burn = await save(fight, "Tor", 1, damage="10 fire + 4 cold")
    assert "fire and cold" in await fight.gm.refused("gm ruling", save=burn.id, action="amend", damage="12 + 4")
    await fight.gm.ok("gm ruling", save=burn.id, action="amend", damage="12 fire + 4 cold")
    assert (await totals(fight.gm))["Tor"] == 30 - 6 - 4


async def test_a_percentile_save_goes_by_its_stats_full_name(game):
    await game.gm.ok("table settings", ruleset="percentile")
    await game.ann.ok("sheet", stats="WP 14, level 3")
    assert "Mental" in await game.ann.ok("save", what="willpower")


async def test_a_school_that_is_also_a_danger_says_which_was_rolled(game):
    await game.ann.ok("skill sheet", stats="Fire Magic 3")
    await game.ann.ok("skill save", kind="fire", difficulty=14)
    assert "use physical" in game.ann.followups[-1]


@pytest.mark.parametrize("stats", ["dex 3 dodge 4 mind: 2", "Attributes: dex 3, mind 2\nSkills: Dodge 4"])
async def test_a_stray_colon_or_heading_changes_no_number(game, stats):
    await game.ann.ok("skill sheet", stats=stats)
    game.dice.load(4, 4)
    await game.ann.ok("skill save", kind="movement", difficulty=14)
    assert (await game.ann.last_roll())["total"] == 8 + 3 + 4


@pytest.mark.parametrize(("what", "option"), [("poison +2", "bonus"), ("DEX -1", "bonus"), ("DEX 15", "dc")])
async def test_a_number_beside_a_saves_name_is_pointed_to_its_option(fight, what, option):
    assert f"the number as “{option}”" in await fight.ann.refused("d20 save", kind=what, dc=12)


async def test_revealing_a_call_that_still_waits_says_that_the_rest_stay_hidden(fight):
    await fight.gm.ok("call", what="DEX", target=12, secrecy="blind")
    call = fight.card
    await fight.ann.press(call, "Roll")
    assert "still to come stay hidden" in await fight.gm.ok("gm reveal", save=call.id)
    await fight.bob.press(call, "Roll")
    assert "still to come" not in await fight.gm.ok("gm reveal", save=call.id)


async def test_a_large_card_says_that_its_mechanic_lands(fight):
    await fight.gm.ok("codex sheet", who="Goblin", stats="CON 10")
    await fight.gm.ok("codex save", who="Goblin", mechanic="Burn", dc=14)
    assert "Inflicts Burn" in fight.card


async def test_rolling_the_rest_says_once_who_lacks_a_stat(fight):
    await fight.gm.ok("call", what="STR", target=12, who="party")
    call = fight.card
    await fight.ann.ok("sheet", stats="STR 10")
    await fight.gm.press(call, "Roll the rest")
    assert "A stat is missing for Tor." in fight.gm.followups[0]
    assert "Fill in and roll" in (await fight.gm.press(call, "Roll the rest")).buttons


async def test_joining_twice_asks_before_it_replaces_a_character(fight):
    await fight.gm.press(await fight.gm.ok("help"), "Invite players")
    asked = await (await fight.ann.press(fight.card, "Join")).submit(name="Mirra", stats="DEX 16, hp 9")
    assert "takes Mira's place" in asked
    assert await totals(fight.bob) == {"Mira": 40, "Tor": 30}
    await fight.ann.press(asked, "Make a new one")
    assert await totals(fight.bob) == {"Mirra": 9, "Tor": 30}


async def test_renewing_a_ward_keeps_what_it_is_against(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", defence="resistant", against="cold")
    await fight.gm.ok("effect add", who="Tor", name="Ward", defence="resistant", duration="10 minutes")
    await fight.gm.ok("hp damage", who="Tor", amount="10 fire")
    assert (await totals(fight.gm))["Tor"] == 30 - 10


async def test_turning_immune_off_is_not_ignored(fight):
    await fight.gm.ok("effect add", who="Tor", name="Amulet", immune=True, against="poison")
    assert "/effect remove" in await fight.gm.refused("effect add", who="Tor", name="Amulet", immune=False)


async def test_a_death_save_for_the_party_leaves_out_those_on_their_feet(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    await fight.gm.ok("save", what="Dying", who="party")
    assert [row["character"] for row in await fight.gm.export()] == ["Tor"]


@pytest.mark.parametrize("secrecy", ["private", "blind", "secret"])
async def test_hidden_death_saves_stop_counting_for_the_stable_and_the_risen(fight, secrecy):
    await fight.gm.ok("hp set", who="party", amount="0")
    for faces in ("20 10", "1 10", "5 10", "5 5"):
        await fight.gm.ok("save", what="Dying", who="party", secrecy=secrecy, rolled=faces)
    listed = await fight.gm.ok("effect list")
    assert ("Mira" in listed, "Stable" in listed) == (False, True)
    assert (await totals(fight.gm))["Mira"] == 1


async def test_a_round_does_not_say_that_a_condition_which_landed_again_is_shaken_off(fight):
    options = {"who": "Tor", "target": 12, "inflicts": "Bleeding, save ends", "rolled": "1"}
    await fight.gm.ok("save", what="CON", **options)
    await fight.gm.ok("time round")
    await fight.gm.ok("save", what="DEX", **options)
    fight.dice.load(19)
    assert "shakes off" not in await fight.gm.ok("time round")


async def test_a_pasted_sheet_with_other_entries_still_says_that_wounds_are_not_kept(fight):
    assert "/hp set" in await fight.ann.ok("sheet", stats="DEX 16, HP 18/24, AC 15")


async def test_a_waiting_call_follows_a_rename(fight):
    await fight.gm.ok("call", what="DEX", target=10)
    await fight.ann.ok("character rename", new_name="Zed")
    assert "**Zed** waiting" in fight.card
    assert "Mira" not in await fight.gm.ok("pending")


async def test_two_defences_add_up_among_entries_that_the_sheet_has_no_place_for(fight):
    preview = await fight.bob.ok("sheet", stats="Fort +8, hp 30, AC 18, resistant fire, resistant cold")
    await fight.bob.press(preview, "Import")
    await fight.gm.ok("hp damage", who="Tor", amount="10 fire + 10 cold")
    assert (await totals(fight.gm))["Tor"] == 30 - 5 - 5


@pytest.mark.parametrize("stray", ["secret:true", "secresy:secret", "hidden:True", "damge:2d6", "dmg:2d6"])
async def test_a_misspelt_option_that_a_paste_has_put_in_the_label_is_refused(fight, stray):
    refusal = await fight.gm.refused("save", what="DEX", target=15, who="Tor", against=f"Trap {stray}")
    assert "Did you mean the option" in refusal
    await fight.gm.ok("save", what="DEX", target=15, who="Tor", against="Power word: secret, at 3:15")


async def test_a_name_or_a_filler_in_front_of_a_stat_is_no_part_of_it(game):
    asked = await game.ann.ok("skill sheet", stats="Mira dodge is 4 dex 3")
    assert "Movement: 2d8 +7" in await game.ann.press(asked, "Import")
    assert "won't count as constitution" in await game.ann.ok("skill sheet", stats="Orc Warrior Con 2")


async def test_a_list_that_loses_an_item_and_wounds_in_words_are_remarked_on(fight):
    await fight.ann.ok("sheet", stats="resistant poison")
    assert "replaces resistant fire" in fight.ann.followups[0]
    await fight.ann.ok("sheet", stats="resistant poison, cold")
    assert not fight.ann.followups
    assert "/hp set" in await fight.ann.ok("sheet", stats="hp 12 of 30")


async def test_an_npcs_horror_save_leaves_a_public_scene_public(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("npc add", name="Orc")
    await game.gm.ok("skill sheet", who="Orc", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=12, who="Mira", rolled="5 6")
    await game.gm.ok("skill horror", scene="Pit", who="Orc")
    await game.gm.ok("skill horror", scene="Pit", who="Mira", rolled="5 6")
    assert "vs 12" in game.card


@pytest.mark.parametrize(("amount", "dice"), [("2-12", "2d6"), ("3–18", "3d6"), ("2 - 7", "1d6+1"), ("1-6", "1d6")])
async def test_a_range_is_refused_with_dice_that_fit_it(fight, amount, dice):
    for command, options in [
        ("call", {"what": "CON", "target": 12, "damage": f"{amount} fire + 1d4 cold"}),
        ("hp damage", {"who": "Tor", "amount": amount}),
        ("hp heal", {"who": "Tor", "amount": amount}),
        ("effect add", {"who": "Tor", "name": "Bleeding", "ongoing": amount}),
    ]:
        assert f"such as {dice}." in await fight.gm.refused(command, **options)


@pytest.mark.parametrize(
    "who", ["Goblin except Goblin 1, Goblin 3", "party, Goblin 1-3 except Tor, Goblin 2", "failed except Mira, Tor"]
)
async def test_a_name_after_an_exclusion_is_refused_if_it_may_have_been_meant_as_one(fight, who):
    await save(fight, "party", 1, 1)
    assert "write -" in await fight.gm.refused("save", what="CON", target=12, who=who)


async def test_a_preset_named_like_a_kind_of_save_asks_which_is_meant(fight):
    await fight.gm.ok("preset add", name="Breath Weapon", what="DEX", target=15, damage="10 fire")
    await fight.gm.press(await fight.gm.ok("save", what="Breath Weapon", who="Tor", target=5), "The preset")
    assert (await fight.gm.last_roll())["target"] == 5


async def test_a_signed_count_is_not_taken_for_the_whole(fight):
    assert "looks like a change" in await fight.bob.refused("sheet", stats="hp +5")
    assert "looks like a change" in await fight.bob.refused("skill sheet", stats="hero points +1")


async def test_a_name_that_would_read_as_leaving_someone_out_is_refused(fight):
    assert "means something else" in await fight.ann.refused("character create", name="-Tor")


async def test_a_preset_does_not_miss_someone_whom_it_left_out(fight):
    await fight.gm.ok("preset add", name="Pit", what="DEX", target=12, who="party, -Tor")
    await fight.bob.ok("character delete", name="Tor")
    assert "deleted" not in await fight.gm.ok("preset use", name="Pit")


@pytest.mark.parametrize(("answer", "outcome"), [("Yes, skip those", "Failure"), ("No", "Success")])
async def test_a_face_typed_for_someone_immune_does_not_pass_unasked_to_the_next(fight, answer, outcome):
    await fight.gm.ok("effect add", who="Mira", name="Ring", immune=True, against="Paralyzed")
    asked = await save(fight, "Mira, Tor", 18, 2, inflicts="Paralyzed, 1d4 rounds")
    await fight.gm.press(asked, answer)
    assert (await fight.gm.last_roll())["outcome"] == outcome


async def test_a_pasted_sheet_can_say_that_a_defence_is_gone_and_that_a_level_is_new(fight):
    await fight.ann.ok("sheet", stats="proficient DEX, proficiency 2")
    preview = await fight.ann.ok("sheet", stats="**Level** 5 **DEX** 14 **Damage Resistances** none")
    sheet = await fight.ann.press(preview, "Import")
    assert "DEX +5" in sheet
    assert "fire" not in sheet
    assert "DEX +6" in await fight.ann.press(await fight.ann.ok("sheet", stats="level 9"), "Import")
    assert "as “proficiency”" in await fight.bob.refused("sheet", stats="level 9")


async def test_a_new_score_says_that_a_written_save_still_counts(fight):
    await fight.ann.ok("sheet", stats="DEX save +7")
    await fight.ann.ok("sheet", stats="DEX 20")
    assert "Dexterity save 7 still counts" in fight.ann.followups[0]
    await fight.ann.ok("sheet", stats="DEX 18, DEX save +6")
    assert not fight.ann.followups


async def test_roll_takes_a_preset_of_plain_dice_and_refuses_what_only_looks_like_dice(fight):
    await fight.ann.ok("roll", dice="1d8+3 slashing")
    await fight.ann.ok("preset add", name="Sword")
    fight.dice.load(6)
    await fight.ann.ok("roll", dice="sword")
    assert (await fight.ann.last_roll())["total"] == 9
    await fight.bob.refused("roll", dice="sword")
    assert "d20" in await fight.ann.refused("roll", dice="20")
    await fight.ann.refused("roll", dice="2d6+3 crit")


@pytest.mark.parametrize("kind", ["dex + dodge - 2", "dex + dodge DC 15", "dodge-2 + dex", "dex + dodge at advantage"])
async def test_more_than_a_name_in_a_sum_is_not_taken_for_an_untrained_skill(game, kind):
    await game.ann.ok("skill sheet", stats="dex 3, dodge 4")
    assert "only names" in await game.ann.refused("skill save", kind=kind, difficulty=10)


@pytest.mark.parametrize(
    ("inflicts", "hint"),
    [
        ("death in 1 turn", "lands at once"),
        ("Paralyzed after 1d4 rounds", "lands at once"),
        ("Dead, 1 turn", "lands at once"),
        ("1 level of exhaustion", "Exhaustion 2"),
        ("Blinded 1 round, Deafened 1 minute", "Blinded and Deafened"),
    ],
)
async def test_a_condition_that_cannot_be_kept_as_typed_is_refused_with_a_way_that_works(fight, inflicts, hint):
    assert hint in await fight.gm.refused("save", what="CON", target=12, who="Tor", inflicts=inflicts)


@pytest.mark.parametrize(("first", "second"), [("Exhaustion 1", "Exhaustion level 2"), ("Burning", "Ignis")])
async def test_two_spellings_of_a_condition_are_one(fight, first, second):
    await save(fight, "Tor", 1, inflicts=first)
    await fight.gm.ok("effect add", who="Tor", name=second)
    assert await effects(fight.gm) == [second]


async def test_a_penalty_goes_with_the_condition_whose_degree_it_is(fight):
    await save(fight, "Tor", 1, inflicts="Sickened 1 and Frightened 2, -2")
    assert sorted(await effects(fight.gm)) == ["Frightened 2 · −2", "Sickened 1"]


async def test_a_renewal_says_whom_it_does_less_for(fight):
    await fight.gm.ok("effect add", name="Bless", bonus="1d4", who="Mira")
    await fight.gm.ok("effect add", name="Bless", who="Mira, Tor")
    assert "no saves for Tor" in fight.gm.followups[0]
    await save(fight, "Goblin 1", 1, inflicts="Frightened 2")
    assert "still sees Frightened 2" in await fight.gm.ok("effect add", name="Frightened 1", who="Goblin 1")


async def test_damage_can_be_amended_to_none(fight):
    copy = await save(fight, "Tor", 1, damage="4 fire + 3 cold")
    await rule(fight, copy.id, "amend", damage="none")
    assert (await totals(fight.gm))["Tor"] == 30


async def test_a_presets_kind_of_save_can_be_changed_alone(fight):
    await fight.gm.ok("preset add", name="Trap", what="DEX", target=15, damage="6 fire")
    await fight.gm.press(await fight.gm.ok("preset add", name="Trap", what="CON"), "Replace it")
    await fight.gm.ok("save", what="Trap", who="Tor", rolled="14")
    row = await fight.gm.last_roll()
    assert (row["save"], row["target"], row["damage"]) == ("Constitution save", 15, 6)


async def test_a_name_may_hold_a_word_that_elsewhere_means_a_delay(fight):
    await save(fight, "Tor", 1, inflicts="Trapped in a web for 3 rounds")
    assert await effects(fight.gm) == ["Trapped in a web · 3 rounds left"]


async def test_a_label_that_asks_for_secrecy_posts_nothing(fight):
    assert "secrecy" in await fight.ann.refused("roll", dice="d20+7 in secret")
    assert not (await fight.ann.ok("roll", dice="d20+7 secret door")).private


async def test_marks_beside_a_pasted_sheets_numbers_are_not_dropped_in_silence(fight):
    preview = await fight.ann.ok("sheet", stats="Level 5 rogue\nStr 8 (-1)\nDex 18 (+4)*\nhp 30 (+5 temp)")
    assert "after a score isn't read" in preview
    assert "isn't tracked" in preview


async def test_ones_and_zeros_that_no_score_could_give_are_ticks(fight):
    file = ("party.csv", b"Name,Level,DEX,DEX save,CON,CON save\nDee,5,16,1,14,0\n")
    await fight.ann.press(await fight.ann.ok("character import", file=file), "Import")
    assert "DEX +6, CON +2" in await fight.ann.ok("sheet", who="Dee")


async def test_a_changed_preset_keeps_a_label_that_is_also_its_name(fight):
    await fight.gm.ok("preset add", name="Web", what="DEX", target=15, against="Web")
    kept = await fight.gm.press(await fight.gm.ok("preset add", name="Web", target=16), "Replace it")
    assert all(part in kept for part in ("what DEX", "target 16", "against Web"))


async def test_a_preset_says_that_some_of_its_members_have_gone(fight):
    await fight.gm.ok("preset add", name="Trap", what="DEX", target=10, who="Goblin 2-3")
    await fight.gm.ok("npc add", name="Goblin", count=2)
    assert "those after Goblin 2" in await fight.gm.ok("preset use", name="Trap")


async def test_a_basic_save_halves_whatever_the_house_rule_is(fight):
    await fight.gm.ok("table rules", ruleset="d20", values="damage on success negates")
    await fight.bob.ok("sheet", stats="Ref +10")
    await save(fight, "Tor", 6, what="basic Reflex", damage="9")
    assert (await totals(fight.gm))["Tor"] == 26


@pytest.mark.parametrize("rating", ["Reflex/Fort", "Reflex & Fort", "Fortitude", "poison"])
async def test_gear_that_would_help_no_rating_is_refused(game, rating):
    await game.ann.ok("pool sheet", stats="Reflex 5, Fort 2, Death/Poison 3")
    assert "The sheet has no" in await game.ann.refused("pool gear", name="Charm", bonus="4", rating=rating)


async def test_a_percentage_is_not_taken_for_a_score(game):
    assert "not a percentage" in await game.ann.refused("percentile sheet", stats="Luck 30%")


async def test_presets_of_dice_work_from_dms_where_a_plain_roll_is_not_kept(fight):
    await fight.gm.ok("roll", dice="2d6 ambush")
    await fight.gm.dm("roll", dice="1d4")
    assert "isn't recorded" in await fight.gm.dm("preset add", name="Wander")
    assert "2d6" in await fight.gm.dm("roll", dice="wander")
    await fight.ann.ok("preset add", name="Fireball", what="DEX", target=14)
    assert "/call" in await fight.ann.refused("roll", dice="Fireball")


async def test_what_no_save_could_use_is_refused(fight):
    await fight.gm.refused("effect add", who="Mira", name="Gnome", bonus="adv", against="INT, WIS, CHA vs magic")
    refusal = await fight.gm.refused("save", what="CON", target=9, who="Tor", inflicts="Sick, dis on attack rolls")
    assert "Only saves" in refusal


async def test_hit_points_before_their_label_are_read_beside_a_class(fight):
    await fight.bob.press(await fight.bob.ok("sheet", stats="Level 5 rogue, dex 18, 33 hp"), "Import")
    assert (await totals(fight.gm))["Tor"] == 33


@pytest.mark.parametrize("inflicts", ["charmed by the vampire", "magically charmed", "Charmed (vampire), 1 minute"])
async def test_a_condition_with_its_source_still_meets_an_immunity(fight, inflicts):
    await fight.bob.ok("sheet", stats="condition immunities charmed")
    await save(fight, "Tor", 1, inflicts=inflicts)
    assert await effects(fight.gm) == []


async def test_damage_among_conditions_must_say_that_it_comes_each_round(fight):
    for inflicts, hint in (("knocked prone and takes 2d6 bludgeoning", "dealt once"), ("stunned 1 turn", "a round")):
        assert hint in await fight.gm.refused("save", what="CON", target=12, who="Tor", inflicts=inflicts)
    await save(fight, "Tor", 1, inflicts="Poisoned and takes 2 poison each round")
    assert await effects(fight.gm) == ["Poisoned · 2 poison each round"]


async def test_a_save_whose_damage_is_amended_to_none_is_one_that_never_had_any(game):
    await game.ann.ok("percentile sheet", stats="MA 20, level 4, hp 30")
    copy = await game.gm.ok("percentile save", kind="magic", against="Slow", damage="10", who="Mira", rolled="5")
    await rule(game, copy.id, "amend", damage="none")
    assert "+10 against Slow" in await game.gm.ok("effect list")
    assert (await totals(game.gm))["Mira"] == 30


async def test_a_lone_1_that_is_less_than_its_score_gives_is_questioned(fight):
    file = ("party.csv", b"Name,DEX,DEX save,HP\nXi,14,1,20\n")
    assert "If that is a tick" in await fight.ann.ok("character import", file=file)


@pytest.mark.parametrize("levels", ["Critical: stunned", "Failure: held; Minus: slowed", "on a plus = dazed", "double"])
async def test_a_level_that_is_named_out_of_its_place_is_refused(game, levels):
    assert "“levels”" in await game.gm.refused("percentile save", chance=50, levels=levels)


async def test_a_file_with_ticks_or_a_level_puts_an_older_sheet_right(fight):
    await fight.bob.ok("sheet", stats="CON save +1")
    for text, shown in ((b"Level,CON,CON save\nTor,5,16,yes", "CON +6"), (b"Level,CON\nTor,9,16", "CON +7")):
        preview = await fight.bob.ok("character import", file=("t.csv", b"Name," + text))
        await fight.bob.press(await fight.bob.press(preview, "Import"), "Overwrite")
        assert shown in await fight.bob.ok("sheet")


async def test_a_count_of_a_group_passes_over_those_whom_a_save_killed(fight):
    await fight.gm.ok("npc add", name="Imp", count=3, stats="CON 10, hp 7")
    await fight.gm.ok("save", what="con", target=15, who="Imp 1", inflicts="Dead", rolled="2")
    said = await fight.gm.ok("hp damage", who="Imp x2", amount="5")
    assert "Imp 3" in said
    assert "Imp 1" not in said
