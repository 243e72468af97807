"""Places where two features meet."""

import time

import pytest

from bot.game.calls import answers


async def roll(game, **options):
    await game.gm.ok("save", **{"who": "Mira", "rolled": "2"} | options)
    return await game.gm.last_roll()


async def test_new_damage_for_a_preset_keeps_its_type(fight):
    await fight.gm.ok("preset add", name="Blast", what="DEX", target=15, damage="8d6 fire")
    assert (await roll(fight, what="Blast", damage="10"))["damage"] == 5
    assert (await roll(fight, what="Blast", damage="10 cold"))["damage"] == 10


async def test_types_go_by_their_other_names_and_not_by_a_misleading_label(fight):
    await fight.ann.ok("sheet", stats="vulnerable positive")
    for options, taken in (
        ({"damage": "10 vitality"}, 20),
        ({"damage": "10 Ignis"}, 5),
        ({"damage": "10", "against": "Sacred Flame"}, 10),
        ({"damage": "10", "against": "Flame Blade"}, 5),
    ):
        assert (await roll(fight, what="DEX", target=15, **options))["damage"] == taken


async def test_the_worse_degree_of_a_condition_stands_and_its_penalty_follows(fight):
    await roll(fight, what="WIS", target=15, inflicts="Frightened 1, -1")
    await roll(fight, what="WIS", target=15, inflicts="Frightened 3, until the end of her next turn")
    await roll(fight, what="WIS", target=15, inflicts="Frightened 2, -2")
    assert "Already Frightened 3, which is worse." in fight.card
    assert (await roll(fight, what="WIS", target=15, rolled="10"))["total"] == 7
    await fight.gm.ok("time round")
    assert (await roll(fight, what="WIS", target=15, rolled="10"))["total"] == 10


async def test_a_ward_matches_a_condition_by_its_cause_or_its_result(fight):
    await fight.gm.ok("effect add", who="Mira", name="Ring", immune=True, against="paralysis, charmed")
    assert (await roll(fight, what="WIS", target=25, inflicts="Paralyzed"))["outcome"] == "Immune"
    assert (await roll(fight, what="WIS", target=25, against="Charm Person"))["outcome"] == "Immune"


async def test_a_ward_against_poison_is_not_one_against_every_death_save(fight):
    await fight.ann.ok("sheet", stats="Death 12, Reflex +3")
    await fight.gm.ok("effect add", who="Mira", name="Periapt", immune=True, against="poison")
    assert (await roll(fight, what="Death", against="Finger of Death"))["outcome"] == "Failure"
    assert (await roll(fight, what="poison"))["outcome"] == "Immune"
    assert (await roll(fight, what="basic Reflex", target=5))["total"] == 5


async def test_a_player_is_told_who_can_end_a_condition_on_someone_else(fight):
    await roll(fight, what="WIS", target=15, who="Goblin 1", inflicts="Held")
    assert "Only a GM" in await fight.ann.refused("effect remove", name="Held")
    await fight.ann.ok("effect add", name="Bless", bonus="1d4", who="Tor")
    await fight.ann.ok("effect remove", name="Bless")
    assert "Bless" not in await fight.bob.ok("effect list")


async def mages(game):
    await game.gm.ok("table settings", ruleset="skill")
    await game.ann.ok("sheet", stats="intelligence 2, elemental 4, dexterity 1, swim 2, hero points 1")
    await game.bob.ok("sheet", stats="dexterity 1")


async def test_a_casters_own_wards_and_odds_are_not_about_their_spell(game):
    await mages(game)
    await game.ann.ok("effect add", name="Fireproof", immune=True, against="fire")
    await game.ann.ok("effect add", name="Ward", bonus="5", against="fire")
    game.dice.load(4, 4)
    await game.ann.ok("skill cast", spell_level=3, school="elemental", spell="Fireball", damage="20")
    assert (await game.ann.last_roll())["total"] == 4 + 4 + 2 + 4
    await game.ann.ok("preset add", name="Fireball")
    assert "damage" not in await game.ann.ok("odds", what="Fireball")
    assert "the orcs" in await game.ann.ok("call", what="Fireball", who="the orcs")
    assert "Resolve" in game.card.buttons


async def test_a_gm_hears_of_a_slip_before_the_players_are_called(game):
    await mages(game)
    assert "movement" in await game.gm.refused("call", what="movment", target=12)
    assert "/skill horror" in await game.gm.refused("call", what="horror", target=12)
    await game.gm.ok("skill call", kind="movement", school="elementl", difficulty=12)
    assert "Did you mean elemental?" in game.gm.followups[0]
    await game.gm.ok("save", what="swim", target=9, who="party", rolled="4 4 4 4", secrecy="secret")
    assert [each["total"] for each in (await game.gm.export())[-2:]] == [10, 8]


async def test_a_hero_point_is_kept_when_the_leap_escapes(game):
    await mages(game)
    options = {"kind": "movement", "edge": True, "hero_point": True, "difficulty": 12, "who": "Mira"}
    assert "Escaped" in await game.gm.ok("skill save", rolled="8 8", **options)
    assert "hero points **1**" in await game.ann.ok("sheet")


async def test_an_npcs_destroyed_gear_saves_no_more(game):
    await game.gm.ok("npc add", name="Ogre")
    await game.gm.ok("percentile gear", name="Club", material="thin-wood", who="Ogre")
    await game.gm.ok("percentile item", attack="acid", who="Ogre", rolled="1")
    await game.gm.refused("percentile item", attack="acid", who="Ogre", rolled="20")


async def test_what_would_never_count_is_refused(game):
    await game.ann.ok("pool sheet", stats="Reflex 9, Grit 5")
    for rating in ("Reflex, Grit", "Ref", "Reflex save"):
        await game.ann.refused("pool gear", name="Cloak", bonus="5", rating=rating)
    await game.ann.ok("pool gear", name="Cloak", bonus="5", rating="Reflex")
    await game.ann.ok("pool gear", name="Cloak", rating="all")
    assert "Grit: d20 +5 + Cloak 5" in await game.ann.ok("pool sheet")
    assert "d20+9" in await game.ann.refused("pool save", rating="Reflex", attack="+9")


async def test_a_member_of_a_group_can_be_the_source(game):
    await game.gm.ok("npc add", name="Goblin", count=3)
    await game.gm.ok("codex sheet", who="Goblin", stats="INT 12")
    await game.gm.ok("codex call", mechanic="Freeze", level=2, source="Goblin 1")
    assert "DC 11" in game.card


async def test_odds_do_not_tell_a_player_a_scenes_hidden_difficulty(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Pit", difficulty=17, who="Mira", secrecy="hidden-dc", rolled="8 8")
    await game.ann.ok("skill horror", scene="Pit")
    await game.ann.ok("preset add", name="Pit")
    assert "17" not in await game.ann.refused("odds", what="Pit")


async def test_gear_that_is_dropped_while_a_call_waits_is_passed_over(game):
    for name, material in (("Cloak", "cloth"), ("Ring", "metal")):
        await game.ann.ok("percentile gear", name=name, material=material)
    await game.gm.ok("percentile item", attack="acid", who="Mira", rolled="19 19")
    await game.gm.ok("preset add", name="Acid")
    assert "Mira: Ring" in await game.gm.ok("odds", what="Acid")
    await game.gm.ok("call", what="Acid")
    await game.ann.ok("percentile gear", name="Cloak", remove=True)
    game.dice.load(19)
    await game.ann.press(game.card, "Roll")
    assert [each["outcome"] for each in (await game.gm.export())[-2:]] == ["No longer carried", "Success"]


async def test_a_call_that_crashes_at_its_deadline_holds_up_no_other(fight, monkeypatch, logged_errors):
    roll_all = answers.roll_all_waiting
    monkeypatch.setattr(
        answers, "roll_all_waiting", lambda ctx, call, dice: 1 / 0 if call.label else roll_all(ctx, call, dice)
    )
    broken = await fight.gm.ok("call", what="DEX", target=10, against="Trap", deadline="1h")
    sound = await fight.gm.ok("call", what="DEX", target=10, deadline="2h")
    fight.bot.world.clock = lambda: time.time() + 3 * 3_600
    await fight.env.advance_time(31)
    assert "2 waiting" in broken
    assert "waiting" not in sound
    assert logged_errors.pop().exc_info[0] is ZeroDivisionError


async def test_a_player_sees_and_can_undo_what_the_gm_set_for_everyone(game):
    await game.ann.ok("skill sheet", stats="dexterity 0, unarmoured")
    options = {"kind": "movement", "difficulty": 30, "damage": "10 fire", "who": "Mira"}
    await game.gm.ok("skill call", cover=50, response_spell=True, **options)
    form = await game.ann.press(game.card, "Roll with…")
    assert form.inputs["cover"]["value"] == "50"
    game.dice.load(4, 4)
    await form.submit(switches=[])
    result = await game.ann.last_roll()
    assert (result["total"], result["damage"]) == (4 + 4 + 5 // 2, 10 * 2)


async def test_words_that_would_change_a_roll_are_not_a_label(game):
    for dice in ("1d6/2 round up", "1d6/2 (rounded up)", "2d6 at least 4", "d100 open ended"):
        await game.ann.refused("roll", dice=dice)
    assert "round two" in await game.ann.ok("roll", dice="d20 round two")


async def left(game, who):
    return (await game.gm.ok("hp list", who=who)).text


async def test_a_20_on_the_first_death_save_gives_a_hit_point_and_clears_a_hidden_count(fight):
    await fight.gm.ok("hp damage", who="Mira", amount="40")
    await roll(fight, what="Dying", secrecy="secret")
    await roll(fight, what="Dying", rolled="20")
    assert "1/40" in await left(fight, "Mira")
    assert "None." in await fight.gm.ok("effect list")


async def test_a_ruling_on_a_repeat_puts_later_ticks_right(fight):
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Poisoned, 4 poison, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card.id
    fight.dice.load(2)
    await fight.gm.ok("time round")
    assert "22/30" in await left(fight, "Tor")
    await fight.gm.ok("gm ruling", save=repeat, action="succeed")
    assert "26/30" in await left(fight, "Tor")
    assert "Nothing is waiting" in await fight.bob.ok("pending")
    await fight.gm.ok("gm ruling", save=repeat, action="void")
    assert "22/30" in await left(fight, "Tor")


async def test_a_ruling_on_a_second_dose_leaves_the_damage_of_the_first(fight):
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Poisoned, 3 poison, -1")
    second = await roll(fight, what="CON", target=20, who="Tor", inflicts="Poisoned, 3 poison")
    assert "It keeps its bonus from before." in fight.card
    await fight.gm.ok("time round")
    await fight.gm.ok("gm ruling", save=second["id"], action="succeed")
    assert "27/30" in await left(fight, "Tor")


async def test_a_waiting_repeat_follows_an_amendment_and_a_removal(fight):
    first = await roll(fight, what="CON", target=15, who="Tor", inflicts="Held, save ends")
    await fight.gm.ok("time round")
    await fight.gm.ok("gm ruling", save=first["id"], action="amend", target=10)
    fight.dice.load(11)
    await fight.bob.press(fight.card, "Roll")
    assert (await fight.gm.last_roll())["success"]
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Held, save ends")
    await fight.gm.ok("time round")
    await fight.gm.ok("effect remove", name="Held")
    assert "Nothing is waiting" in await fight.bob.ok("pending")


async def test_of_a_flat_resistance_and_a_halving_only_the_stronger_counts(fight):
    await fight.bob.ok("sheet", stats="resistant fire 4, resistant cold 4")
    await fight.gm.ok("effect add", who="Tor", name="Ward", defence="resistant", against="fire")
    for damage, taken in (("20 fire", 10), ("6 fire", 2), ("6 cold", 2)):
        assert (await roll(fight, what="DEX", target=30, who="Tor", damage=damage))["damage"] == taken


async def test_a_gm_who_adds_a_group_again_hears_of_its_wounds(fight):
    await fight.gm.ok("hp damage", who="Goblin 2", amount="3")
    await fight.gm.ok("npc add", name="Goblin", count=3, stats="hp 12")
    assert "from before: Goblin 2." in fight.gm.followups[0]


async def test_a_call_for_death_saves_passes_over_those_on_their_feet(fight):
    await fight.gm.ok("hp set", who="Mira", amount="0")
    await fight.gm.ok("call", what="Dying")
    assert "Mira" in fight.card
    assert "Tor" not in fight.card


async def test_a_secret_repeat_shows_its_owner_only_that_the_condition_ended(game):
    options = {"chance": 60, "who": "Mira", "against": "Sleep", "inflicts": "Asleep, save ends", "rolled": "99"}
    await game.gm.ok("percentile save", secrecy="private", **options)
    game.dice.load(1)
    await game.gm.ok("time round")
    assert "Grievous" in await game.gm.ok("effect list")
    assert "None." in await game.ann.ok("effect list")


async def test_a_gms_list_marks_what_has_ended_in_secret(game):
    await game.ann.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Crypt", difficulty=14, threatening=True, who="Mira", rolled="5 5")
    await game.gm.ok("skill fear", action="recover", who="Mira", secrecy="secret", rolled="8 8")
    assert "as the table knows" in await game.gm.ok("effect list")
    assert "as the table knows" not in await game.ann.ok("effect list")


async def test_a_scene_that_a_player_was_shown_in_private_keeps_the_gms_difficulty(game):
    await game.bob.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", scene="Crypt", difficulty=14, who="Tor", secrecy="private", rolled="5 5")
    game.dice.load(4, 4)
    await game.bob.ok("skill horror", scene="Crypt", difficulty=3)
    result = await game.bob.last_roll()
    assert (result["total"], result["target"], result["secrecy"]) == (4 + 4 - 3, 14, "private")
    assert "Give a “difficulty”" in await game.ann.refused("skill horror", scene="Crypt")


async def test_a_ward_against_a_saves_damage_counts_in_its_repeats(fight):
    await fight.ann.ok("effect add", name="Antitoxin", bonus="5", against="poison")
    await roll(fight, what="CON", target=30, damage="4 poison", inflicts="Held, save ends", on_success="no damage")
    await fight.gm.ok("time round")
    fight.dice.load(10)
    await fight.ann.press(fight.card, "Roll")
    assert (await fight.ann.last_roll())["total"] == 15


async def test_a_gm_hears_when_every_player_has_something_else_than_was_called_for(game):
    await game.ann.ok("pool sheet", stats="Willpower 5")
    asked = await game.gm.ok("pool call", rating="will", difficulty=15, who="Mira")
    assert ("Did you mean Willpower?" in asked, asked.buttons) == (True, ["Call anyway", "Cancel"])


async def test_a_waiting_repeat_does_not_take_up_a_later_saves_hidden_target(fight):
    await roll(fight, what="CON", target=15, who="Tor", inflicts="Held, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card
    await fight.gm.ok("call", what="CON", target=277, who="Tor", inflicts="Held, save ends", secrecy="hidden-dc")
    await fight.bob.press(fight.card, "Roll")
    await fight.bob.press(repeat, "Roll")
    assert "DC 15" in repeat
    assert "277" not in repeat


async def test_a_sheets_condition_immunities_keep_off_the_condition_and_no_more(fight):
    await fight.bob.ok("sheet", stats="condition immunities poisoned, charmed")
    row = await roll(fight, who="Tor", what="CON", target=15, damage="6 poison", inflicts="Poisoned and Prone")
    assert (row["damage"], row["hit_points"]) == (6, 24)
    listed = await fight.bob.ok("effect list")
    assert ("Prone" in listed, "Poisoned" in listed) == (True, False)


async def test_persistent_damage_needs_no_name(fight):
    await roll(fight, who="Tor", what="DEX", target=15, inflicts="4 persistent fire damage")
    assert "26/30" in await fight.gm.ok("time round")
    await fight.gm.ok("effect remove", who="Tor", name="Persistent fire")


async def test_old_school_saves_know_magic_and_tell_stone_from_paralysis(fight):
    await fight.ann.ok("sheet", stats="Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16")
    await fight.gm.ok("effect add", who="Mira", name="Dwarf", bonus="4", against="magic")
    await fight.gm.ok("effect add", who="Mira", name="Elf", immune=True, against="paralysis")
    assert [(await roll(fight, what=kind))["total"] for kind in ("Wands", "Spells", "Breath")] == [6, 6, 2]
    assert (await roll(fight, what="petrification"))["outcome"] == "Failure"
    assert "Immune" in await fight.gm.ok("save", who="Mira", what="Paralysis")


async def test_players_see_that_a_condition_missed_an_npc_but_not_why(fight):
    await fight.gm.ok("npc add", name="Wight", stats="WIS 10, condition immunities Charmed")
    copy = await fight.gm.ok("save", who="Wight", what="WIS", target=15, inflicts="Charmed", rolled="2")
    assert any("Immune to Charmed" in each for each in (copy, *fight.gm.followups, *fight.gm.dms))
    assert "Not Charmed" in fight.card
    assert "mmun" not in fight.card.text + (await fight.ann.ok("history list")).text


@pytest.mark.parametrize("inflicts", ["Exhausted 2", "knocked prone", "has the Prone condition, 1 minute"])
async def test_a_condition_immunity_knows_the_stat_blocks_words(fight, inflicts):
    await fight.bob.ok("sheet", stats="condition immunities Exhaustion, Prone")
    assert not (await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts))["conditions"]


async def test_persistent_damage_may_have_its_amount_last(fight):
    await roll(fight, who="Tor", what="DEX", target=15, inflicts="persistent fire 5, 2 rounds")
    assert "25/30" in await fight.gm.ok("time round")
    await fight.gm.refused("save", who="Tor", what="DEX", target=15, inflicts="Prone and persistent fire 5")


async def test_a_condition_with_no_degree_leaves_a_worse_one_alone(fight):
    for inflicts in ("Exhaustion 3, -6 status", "Exhausted"):
        await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts)
    assert (await fight.bob.ok("effect list")).text.endswith("**\n• Exhaustion 3 · −6")
    assert "/effect remove" in await fight.gm.refused("effect add", who="Tor", name="Exhaustion 0")


async def test_a_ward_against_fire_is_no_help_against_what_only_has_fire_in_its_name(fight):
    await fight.gm.ok("effect add", who="Tor", name="Ward", immune=True, against="fire")
    for label, passes in (("Faerie Fire", False), ("Fire Giant's boulder", False), ("Wall of Fire", True)):
        assert (await roll(fight, who="Tor", what="DEX", target=15, against=label))["success"] is passes


async def test_a_gm_is_asked_before_players_learn_more_of_an_npc(fight):
    await fight.gm.ok("npc add", name="Butler", stats="WIS 10, hp 5")
    await roll(fight, who="Butler", what="WIS", target=15, inflicts="Frightened")
    question = await fight.gm.do("character rename", name="Butler", new_name="Vampire")
    assert "Vampire" not in await fight.ann.ok("effect list")
    await fight.gm.press(question, "Rename")
    assert "Vampire" in await fight.ann.ok("effect list")
    question = await fight.gm.do("character give", name="Vampire", player=fight.bob)
    assert "5/5" not in await fight.ann.ok("hp list")
    await fight.gm.press(question, "Give")
    assert "5/5" in await fight.ann.ok("hp list")


async def test_gms_hear_when_a_player_deletes_one_of_the_party(fight):
    await fight.bob.ok("character delete", name="Tor")
    assert "bob deleted Tor" in fight.gm.dms[-1]


async def test_a_greater_maximum_leaves_the_dying_at_zero_with_their_count(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    await fight.gm.ok("save", who="Tor", what="Dying", rolled="1")
    await fight.gm.ok("hp damage", who="Tor", amount="10")
    await fight.bob.ok("sheet", stats="hp 36")
    assert "0/36" in await fight.bob.ok("hp list", who="Tor")
    assert "3 failures. Dead" in await fight.gm.ok("save", who="Tor", what="Dying", rolled="2")
    assert "Only a GM" in await fight.bob.refused("hp heal", amount="1")


async def test_an_immunity_to_one_type_leaves_the_save_against_another(fight):
    await fight.gm.ok("effect add", who="Tor", name="Periapt", immune=True, against="poison")
    row = await roll(fight, who="Tor", what="CON", target=15, damage="7 piercing + 10 poison")
    assert (row["success"], row["damage"]) == (False, 7)
    row = await roll(fight, who="Tor", what="CON", target=15, damage="5 piercing", against="Poison dart")
    assert (row["success"], row["damage"]) == (False, 5)


async def test_lesser_persistent_damage_leaves_the_greater(fight):
    for inflicts in ("4 persistent fire", "1 persistent fire"):
        await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts)
    assert "26/30" in await fight.gm.ok("time round")


async def test_a_card_says_when_it_cuts_a_condition_short(fight):
    for inflicts in ("Poisoned, 1 hour", "Poisoned, 1 round"):
        await roll(fight, who="Tor", what="CON", target=15, inflicts=inflicts)
    assert "cuts short the Poisoned" in fight.card


async def test_a_bare_condition_leaves_a_hidden_poison_at_work(fight):
    await fight.gm.ok("effect add", who="Tor", name="Poisoned", ongoing="3 poison", hidden=True)
    await roll(fight, who="Tor", what="CON", target=15, inflicts="Poisoned, 1 round")
    for _ in range(2):
        await fight.gm.ok("time round")
    assert "24/30" in await fight.gm.ok("hp list", who="Tor")
    assert "Poisoned" not in await fight.bob.ok("effect list")


async def test_another_games_save_meets_the_defences_of_the_tables_sheet(fight):
    await fight.gm.ok("npc add", name="Wight", stats="hp 40, resistant poison")
    copy = await fight.gm.ok("mixed save", need=21, who="Wight", damage="10 poison")
    assert "35/40" in copy
    await fight.gm.ok("sheet", who="Wight", stats="resistant fire")
    await fight.gm.ok("gm ruling", save=copy.id, action="amend", damage="20")
    assert "30/40" in await fight.gm.ok("hp list", who="Wight")


async def test_the_dead_are_left_out_of_calls_and_rounds(fight):
    await roll(fight, who="Tor", what="CON", target=15, damage="30", inflicts="Poisoned, 2 poison, save ends")
    for _ in range(2):
        await fight.gm.ok("save", who="Tor", what="Dying", rolled="1")
    posted = len(fight.public())
    await fight.gm.ok("time round")
    await fight.gm.ok("call", what="DEX", target=10)
    assert "Mira" in fight.card
    assert not any("Tor" in each for each in fight.public()[posted:])


async def test_a_gm_marks_a_failure_stability_and_death_by_hand(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    await fight.gm.ok("save", who="Tor", what="Dying", rolled="5")
    await fight.bob.refused("effect add", name="Stable")
    await fight.gm.ok("npc add", name="Wight")
    assert "/npc down" in await fight.gm.refused("effect add", who="Wight", name="Dead")
    await fight.gm.ok("effect add", who="Tor", name="stable")
    assert "Stable" in fight.card
    assert "none of them needs" in await fight.gm.do("call", what="Dying")
    await fight.gm.ok("effect add", who="Tor", name="Failed death save")
    assert "0 successes, 1 failure" in fight.card
    assert "0 successes, 2 failures" in await fight.gm.ok("save", who="Tor", what="Dying", rolled="5")
    await fight.gm.ok("effect add", who="Tor", name="Dead")
    await fight.gm.ok("hp heal", who="party", amount="full")
    assert "0/30" in await fight.gm.ok("hp list", who="Tor")
    await fight.gm.ok("hp heal", who="Tor", amount="1")
    assert "Tor" not in await fight.gm.ok("effect list")


async def test_a_death_save_by_someone_on_their_feet_gets_a_warning(fight):
    card = await fight.gm.ok("save", who="Tor", what="Dying", rolled="5")
    assert any("Tor isn't at 0" in each for each in (card, *fight.gm.followups))


@pytest.mark.parametrize("against", ["being frightened", "saving throws against poison", "charm or being Frightened"])
async def test_an_effect_counts_against_what_the_books_words_name(fight, against):
    await fight.gm.ok("effect add", who="Tor", name="Brave", bonus="20", against=against)
    assert (await roll(fight, who="Tor", what="CON", target=15, damage="4 poison", inflicts="Frightened"))["success"]


async def test_words_that_would_be_misread_are_refused(fight):
    await fight.gm.refused("effect add", who="Tor", name="Cunning", bonus="adv", against="Int, Wis saves against magic")
    for inflicts in ("Exhaustion +1", "Paralyzed and concentration"):
        await fight.gm.refused("save", who="Tor", what="CON", target=15, inflicts=inflicts)


async def test_a_mechanic_needs_no_name_in_inflicts_and_seconds_count_as_rounds(fight):
    await fight.gm.ok("codex save", who="Tor", mechanic="Wet", inflicts="6 rounds")
    assert "Round 5" in await fight.gm.ok("time pass", duration="30 seconds")
    assert "Wet · 1 round left" in await fight.gm.ok("effect list")


async def test_again_does_not_show_who_was_voided_in_a_blind_call(fight):
    copy = await fight.gm.ok("call", what="DEX", target=12, secrecy="blind")
    await fight.gm.press(copy, "Roll the rest")
    await fight.gm.ok("gm ruling", save=f"{copy.id}-1", action="void")
    await fight.gm.press(fight.gm.dms[-1], "Again")
    assert "2 waiting" in fight.card


async def test_gms_hear_when_a_player_heals_someone_who_is_secretly_dead(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30", hidden=True)
    await fight.gm.ok("effect add", who="Tor", name="Dead", hidden=True)
    assert "30/30" in await fight.bob.ok("hp heal", amount="1")
    assert "bob has raised Tor" in fight.gm.dms[-1]


@pytest.mark.parametrize("ruleset", ["d20", "mixed"])
async def test_an_immunity_to_death_is_no_help_against_poison(fight, ruleset):
    await fight.bob.ok(f"{ruleset} sheet", stats="Death 12, Wands 13, Paralysis 14, Breath 15, Spells 16")
    await fight.gm.ok("effect add", who="Tor", name="Death Ward", immune=True, against="death")
    assert "100.0% to" not in await fight.gm.ok(f"{ruleset} odds", who="Tor", kind="poison")
    assert "100.0% to" in await fight.gm.ok(f"{ruleset} odds", who="Tor", kind="death")
    assert "55.0% to" in await fight.gm.ok("d20 odds", who="Tor", kind="Dying")


async def test_an_items_save_is_not_the_last_for_those_who_failed(fight):
    await fight.bob.ok("skill sheet", stats="mind 2")
    await roll(fight, who="Tor", what="DEX", target=15)
    await fight.gm.ok("skill save", who="Tor", item="Scroll", difficulty=10, rolled="8 8")
    assert (await roll(fight, who="failed", what="CON", target=15))["character"] == "Tor"


async def test_a_number_in_a_defences_name_is_its_amount(fight):
    await fight.gm.ok("effect add", who="Tor", name="Resist cold 5", defence="resistant")
    assert "15/30" in await fight.gm.ok("hp damage", who="Tor", amount="20 cold")
    await fight.gm.refused("effect add", who="Tor", name="Skin", defence="resistant", against="nonmagical slashing")


async def test_a_save_that_inflicts_death_kills_until_it_is_voided(fight):
    card = await fight.gm.ok("save", who="Tor", what="CON", target=15, inflicts="Dead", rolled="2")
    assert "Now Dead" in card
    await fight.gm.ok("call", what="DEX", target=10)
    assert "Tor" not in fight.card
    await fight.gm.ok("gm ruling", save=card.id, action="void")
    assert "Dead" not in await fight.gm.ok("effect list")


async def test_healing_raises_an_npc_that_was_marked_as_down_at_zero(fight):
    await fight.gm.ok("npc add", name="Wight", stats="hp 7")
    await fight.gm.press(await fight.gm.ok("hp damage", who="Wight", amount="7"), "Mark as down")
    healed = await fight.gm.ok("hp heal", who="Wight", amount="3")
    assert "3/7" in healed
    assert "down" not in healed


async def test_damage_each_round_goes_with_the_condition_that_lands(fight):
    await fight.bob.ok("sheet", stats="condition immunities Prone, Poisoned")
    await roll(fight, who="Tor", what="DEX", target=15, inflicts="Prone and Poisoned and Blinded, 3 acid + 5 poison")
    assert "27/30" in await fight.gm.ok("time round")


async def test_amending_a_chance_asks_what_the_number_is(fight):
    copy = await fight.gm.ok("mixed save", chance=30, chart="sealed", who="Tor", rolled="50 1")
    question = await fight.gm.ok("gm ruling", save=copy.id, action="amend", target=40)
    assert "reads 51 vs 61" in await fight.gm.press(question, "A 40% chance")


async def test_a_players_kept_casting_goes_by_its_presets_name(fight):
    await fight.ann.ok("skill sheet", stats="intelligence 9")
    await fight.ann.ok("skill cast", spell_level=1, damage="20")
    await fight.ann.ok("preset add", name="Fireball")
    card = await fight.ann.ok("preset use", name="Fireball")
    assert all(part in card for part in ("Casting Fireball", "fire damage"))


async def test_forgetting_a_namesake_leaves_the_gms_notes_on_a_secret_npc(fight):
    await fight.gm.ok("npc add", name="Lich")
    await fight.gm.ok("preset add", name="Lich gaze", what="WIS", target=20)
    await fight.gm.ok("effect add", who="Mira", name="Lich curse", hidden=True, reminder="The Lich sees her")
    await fight.bob.ok("character create", name="Lich")
    await fight.bob.ok("effect add", who="Mira", name="Lich luck")
    await fight.bob.press(await fight.bob.ok("privacy forget"), "Forget me")
    listed = (await fight.gm.ok("effect list")).text + (await fight.gm.ok("preset list")).text
    assert all(part in listed for part in ("Lich curse", "The Lich sees her", "Lich gaze", "Someone luck"))


async def test_a_gm_is_told_which_manager_removed_them(fight):
    await fight.admin.ok("gm remove", user=fight.gm)
    assert f"<@{fight.admin.id}> did that" in fight.gm.dms[-1]


async def test_an_npc_that_a_save_kills_is_left_out_until_it_is_revived(fight):
    await roll(fight, who="Goblin 1", what="CON", target=15, inflicts="Dead")
    await roll(fight, who="Goblin 2", what="CON", target=15, damage="10", inflicts="Burning, 4 fire")
    assert (
        "Goblin 1"
        not in (await fight.gm.ok("save", who="Goblin 1, Goblin 3, Tor", what="DEX", target=9)).stored.embeds[0][
            "description"
        ]
    )
    await fight.gm.ok("npc revive", who="Goblin")
    assert "Goblin" not in await fight.gm.ok("effect list")


async def test_a_mechanic_merges_with_its_other_name_and_leaves_a_longer_one_alone(fight):
    await fight.gm.ok("effect add", who="Tor", name="Burning", ongoing="4 fire", duration="3 days")
    await fight.bob.ok("codex sheet", stats="CON 10")
    await fight.gm.ok("codex save", who="Tor", mechanic="Burn", dc=30, bonus="0", rolled="2")
    await fight.gm.ok("time end-encounter")
    assert "26/30" in await fight.gm.ok("time round")
    await fight.gm.ok("codex save", who="Tor", mechanic="Burn", dc=30, bonus="0", rolled="2", inflicts="3 fire")
    assert "23/30" in await fight.gm.ok("time round")
