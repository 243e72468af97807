"""Places where two features meet."""

import time

from bot.game.calls import answers
from tests.fights.steps import roll


async def test_new_damage_for_a_preset_keeps_its_type(fight):
    await fight.gm.ok("preset add", name="Blast", what="DEX", target=15, damage="8d6 fire")
    assert (await roll(fight, what="Blast", damage="10"))["damage"] == 5
    assert (await roll(fight, what="Blast", damage="10 cold"))["damage"] == 10


async def test_a_player_is_told_who_can_end_a_condition_on_someone_else(fight):
    await roll(fight, what="WIS", target=15, who="Goblin 1", inflicts="Held")
    assert "Only a GM" in await fight.ann.refused("effect remove", name="Held")
    await fight.ann.ok("effect add", name="Bless", bonus="1d4", who="Tor")
    await fight.ann.ok("effect remove", name="Bless")
    assert "Bless" not in await fight.bob.ok("effect list")


async def test_an_npcs_destroyed_gear_saves_no_more(game):
    await game.gm.ok("npc add", name="Ogre")
    await game.gm.ok("percentile gear", name="Club", material="thin-wood", who="Ogre")
    await game.gm.ok("percentile item", attack="acid", who="Ogre", rolled="1")
    await game.gm.refused("percentile item", attack="acid", who="Ogre", rolled="20")


async def test_what_would_never_count_is_refused(game):
    await game.ann.ok("pool sheet", stats="Reflex 9, Grit 5")
    for rating in ("Reflex, Grit", "Ref"):
        await game.ann.refused("pool gear", name="Cloak", bonus="5", rating=rating)
    await game.ann.ok("pool gear", name="Cloak", bonus="5", rating="Reflex Save")
    assert "Reflex: d20 +9 + Cloak 5" in await game.ann.ok("pool sheet")
    await game.ann.ok("pool gear", name="Cloak", rating="all")
    assert "Grit: d20 +5 + Cloak 5" in await game.ann.ok("pool sheet")
    assert "d20+9" in await game.ann.refused("pool save", rating="Reflex", attack="+9")


async def test_a_member_of_a_group_can_be_the_source(game):
    await game.gm.ok("npc add", name="Goblin", count=3)
    await game.gm.ok("codex sheet", who="Goblin", stats="INT 12")
    await game.gm.ok("codex call", mechanic="Freeze", level=2, source="Goblin 1")
    assert "DC 11" in game.card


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


async def test_words_that_would_change_a_roll_are_not_a_label(game):
    for dice in (
        "1d6/2 round up",
        "1d6/2 (rounded up)",
        "2d6 at least 4",
        "d100 open ended",
        "2d6 fire, 3 cold",
        "d20 goblin-2",
        "+5",
    ):
        await game.ann.refused("roll", dice=dice)
    assert "round two" in await game.ann.ok("roll", dice="d20 round two")


async def test_a_gm_who_adds_a_group_again_hears_of_its_wounds(fight):
    await fight.gm.ok("hp damage", who="Goblin 2", amount="3")
    await fight.gm.ok("npc add", name="Goblin", count=3, stats="hp 12")
    assert "from before: Goblin 2." in fight.gm.followups[0]


async def test_a_gm_hears_when_every_player_has_something_else_than_was_called_for(game):
    await game.ann.ok("pool sheet", stats="Willpower 5")
    asked = await game.gm.ok("pool call", rating="will", difficulty=15, who="Mira")
    assert ("Did you mean Willpower?" in asked, asked.buttons) == (True, ["Call anyway", "Cancel"])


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


async def test_again_does_not_show_who_was_voided_in_a_blind_call(fight):
    copy = await fight.gm.ok("call", what="DEX", target=12, secrecy="blind")
    await fight.gm.press(copy, "Roll the rest")
    await fight.gm.ok("gm ruling", save=f"{copy.id}-1", action="void")
    await fight.gm.press(fight.gm.dms[-1], "Again")
    assert "2 waiting" in fight.card


async def test_amending_a_chance_asks_what_the_number_is(fight):
    copy = await fight.gm.ok("mixed save", chance=30, chart="sealed", who="Tor", rolled="50 1")
    question = await fight.gm.ok("gm ruling", save=copy.id, action="amend", target=40)
    assert "reads 51 vs 61" in await fight.gm.press(question, "A 40% chance")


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


async def test_a_presets_damage_takes_its_type_from_a_new_label(fight):
    await fight.gm.ok("preset add", name="Blast", what="DEX", target=15, damage="8d6", against="Fireball")
    assert (await roll(fight, what="Blast", damage="10"))["damage"] == 5
    assert (await roll(fight, what="Blast", damage="10", against="Cone of Cold"))["damage"] == 10
