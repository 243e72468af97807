"""Conditions that land twice, groups that change, and time that passes in odd amounts."""

import pytest

from tests.fights.steps import answer_next_round, effects, pass_time, rule, save, totals


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
async def test_ticks_count_until_every_save_that_would_deal_them_is_void(fight, order):
    saves = [await save(fight, "Tor", 1, inflicts="Poisoned, 3 poison") for _ in range(2)]
    await fight.gm.ok("time round")
    for number, left in zip(order, (27, 30), strict=True):
        await rule(fight, saves[number].id, "void")
        assert (await totals(fight.gm))["Tor"] == left
    assert not any(row["ticks"] for row in await fight.gm.export())
    await rule(fight, saves[1].id, "restore")
    assert (await totals(fight.gm))["Tor"] == 27


async def test_a_void_leaves_the_ticks_that_the_earlier_condition_would_have_dealt(fight):
    await save(fight, "Tor", 1, inflicts="Poisoned, 2 poison")
    worse = await save(fight, "Tor", 1, inflicts="Poisoned, 5 poison")
    await fight.gm.ok("time round")
    await rule(fight, worse.id, "void")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * 2


@pytest.mark.parametrize(
    ("secrecy", "hidden", "expected"),
    [("secret", 5, [26, 26, 20]), ("private", 5, [26, 20, 20]), ("blind", 1, [26] * 3)],
)
async def test_a_hidden_condition_adds_what_it_deals_beyond_the_open_one(fight, secrecy, hidden, expected):
    await save(fight, "Tor", 1, inflicts="Poisoned, 2 poison")
    second = await save(fight, "Tor", 1, inflicts=f"Poisoned, {hidden} poison", secrecy=secrecy)
    for _ in range(2):
        await fight.gm.ok("time round")
    assert [(await totals(reader))["Tor"] for reader in (fight.ann, fight.bob, fight.gm)] == expected
    await rule(fight, second.id, "void")
    assert (await totals(fight.gm))["Tor"] == 26


async def test_a_ruling_leaves_alone_a_newcomer_who_has_a_cut_members_number(fight):
    copy = await save(fight, "Goblin", 1, 1, 1, damage="4", inflicts="Sick")
    await fight.gm.press(await fight.gm.ok("npc add", name="Goblin", count=2), "Drop them")
    await fight.gm.ok("npc add", name="Goblin", count=3)
    for action in ("void", "restore"):
        await rule(fight, copy.id, action)
    assert [len(await effects(fight.gm, who=f"Goblin {number}")) for number in (2, 3)] == [1, 0]
    own = await save(fight, "Goblin 3", 1, damage="3")
    assert list((await totals(fight.gm)).values())[2:] == [6, 6, 7]
    await rule(fight, own.id, "void")
    assert (await totals(fight.gm))["Goblin 3"] == 10


async def test_odd_seconds_add_up_to_rounds(fight):
    await fight.gm.ok("effect add", who="Tor", name="Burn", ongoing="3 fire")
    for _ in range(3):
        await pass_time(fight, "time pass", duration="10 seconds")
    assert (await totals(fight.gm))["Tor"] == 30 - 5 * 3


async def test_a_save_comes_round_even_if_rounds_have_become_shorter(fight):
    await fight.gm.ok("table settings", ruleset="codex")
    await fight.bob.ok("sheet", stats="CON 10")
    await save(fight, "Tor", 1, inflicts="Held, save ends")
    await fight.gm.ok("table settings", ruleset="d20")
    await fight.gm.ok("time round")
    assert "to end Held" in fight.card


@pytest.mark.parametrize("inflicts", ["Frightened 2", "Frightened and prone", "Prone and Frightened 1"])
async def test_an_effect_counts_against_each_thing_that_a_condition_names(fight, inflicts):
    await fight.gm.ok("effect add", who="Tor", name="Brave", bonus="2", against="fear")
    await save(fight, "Tor", 10, inflicts=inflicts)
    assert (await fight.gm.last_roll())["total"] == 12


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


async def test_a_death_call_that_nobody_needs_is_asked_about_first(fight):
    posted = len(fight.public())
    asked = await fight.gm.ok("call", what="Dying")
    assert len(fight.public()) == posted
    await fight.gm.press(asked, "Call anyway")
    assert "2 waiting" in fight.card


async def test_a_ruling_reaches_what_a_later_landing_kept(fight):
    first = await save(fight, "Tor", 1, target=15, inflicts="Poisoned, -2, 3 poison, save ends")
    await save(fight, "Tor", 1, inflicts="Poisoned, 1 minute, -1")
    await rule(fight, first.id, "amend", target=13)
    await fight.gm.ok("time round")
    assert "DC 13" in fight.card
    await rule(fight, first.id, "void")
    (listed,) = await effects(fight.bob)
    assert ("−1" in listed, "poison each" in listed, "save" in listed.replace("saves", "")) == (True, False, False)
    assert (await totals(fight.gm))["Tor"] == 30
    await rule(fight, first.id, "restore")
    assert "3 poison" in (await effects(fight.bob))[0]
    assert (await totals(fight.gm))["Tor"] == 27


@pytest.mark.parametrize("hidden", [True, False])
async def test_a_reminder_outlasts_a_condition_that_replaces_its_effect(fight, hidden):
    await fight.gm.ok("effect add", who="Tor", name="Poisoned", hidden=hidden, duration="1h", reminder="Loses 2 CON")
    await save(fight, "Tor", 1, inflicts="Poisoned, 1 round")
    await fight.gm.ok("time round")
    assert "Loses 2 CON" in await fight.gm.ok("effect list")
    assert await effects(fight.bob) == []


async def test_a_mechanic_is_one_condition_under_any_of_its_names(fight):
    await fight.gm.ok("table settings", ruleset="codex")
    await fight.bob.ok("sheet", stats="STR 10, DEX 10, CON 10")
    for name in ("Ignis", "Burn"):
        assert "Now Burn" in await save(fight, "Tor", 1, what="Ignis", inflicts=f"{name}, 2 fire")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 28


async def test_a_reveal_gives_a_secret_npc_the_name_that_it_has_now(fight):
    await fight.gm.ok("npc add", name="Vampire", stats="CON 10")
    copy = await save(fight, "Vampire", 1, secrecy="secret")
    await fight.gm.ok("character rename", name="Vampire", new_name="Butler")
    await fight.gm.ok("gm reveal", save=copy.id)
    assert "Butler" in fight.card
    assert "Vampire" not in f"{fight.public()} {await fight.ann.export()}"


async def test_restoring_a_fall_restores_its_death_saves(fight):
    fall = await save(fight, "Tor", 1, damage="50")
    await fight.gm.ok("save", what="Dying", who="Tor", rolled="1")
    await rule(fight, fall.id, "void")
    assert await effects(fight.bob) == []
    await rule(fight, fall.id, "restore")
    assert "Dead" in await fight.gm.ok("save", what="Dying", who="Tor", rolled="5")


async def test_a_new_duration_for_a_hidden_effect_announces_nothing(fight):
    await fight.gm.ok("effect add", who="Tor", name="Curse", bonus="-2", hidden=True, duration="1h")
    posted = len(fight.public())
    assert "stays hidden" in await fight.gm.ok("effect add", who="Tor", name="Curse", duration="2h")
    (listed,) = await effects(fight.gm)
    assert ("−2" in listed, "2 hours" in listed, len(fight.public())) == (True, True, posted)


async def test_a_waiting_save_doesnt_end_a_condition_that_has_landed_again_with_its_own(fight):
    await save(fight, "Tor", 1, inflicts="Held, save ends")
    await fight.gm.ok("time round")
    call = fight.card
    await save(fight, "Tor", 1, what="WIS", target=20, inflicts="Held, save ends")
    fight.dice.load(15)
    await fight.bob.press(call, "Roll")
    assert len(await effects(fight.bob)) == 1
    await fight.gm.ok("time round")
    assert "DC 20" in fight.card


async def test_a_preset_named_like_a_kind_of_save_asks_which_is_meant(fight):
    await fight.gm.ok("preset add", name="Breath Weapon", what="DEX", target=15, damage="10 fire")
    await fight.gm.press(await fight.gm.ok("save", what="Breath Weapon", who="Tor", target=5), "The preset")
    assert (await fight.gm.last_roll())["target"] == 5


async def test_a_signed_count_is_not_taken_for_the_whole(fight):
    assert "looks like a change" in await fight.bob.refused("sheet", stats="hp +5")
    assert "looks like a change" in await fight.bob.refused("skill sheet", stats="hero points +1")


async def test_a_condition_that_a_ruling_adds_late_is_one_with_a_later_landing(fight):
    first = await save(fight, "Tor", 12, inflicts="Poisoned, 2 poison")
    await save(fight, "Tor", 1, inflicts="Poisoned, 3 poison")
    await rule(fight, first.id, "amend", target=13)
    await fight.gm.ok("time round")
    assert (len(await effects(fight.bob)), (await totals(fight.bob))["Tor"]) == (1, 27)


async def test_a_ruling_on_a_death_save_counts_earlier_rulings(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    saves = [await fight.gm.ok("save", what="Dying", who="Tor", rolled="12") for _ in range(2)]
    for each in saves:
        await rule(fight, each.id, "forfeit")
    assert "0 successes, 3 failures. Dead." in saves[1]


async def test_a_death_save_ruled_into_a_natural_20_clears_the_later_ones(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, _ = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=face) for face in ("5", "1")]
    fight.dice.load(20)
    await rule(fight, first.id, "reroll")
    assert (await effects(fight.gm), (await totals(fight.gm))["Tor"]) == ([], 1)


async def test_a_waiting_rounds_call_shows_an_amended_target(fight):
    first = await save(fight, "party", 1, 1, inflicts="Held, save ends")
    await fight.gm.ok("time round")
    call = fight.card
    await rule(fight, first.id, "amend", target=18)
    assert ("DC 18" in call, "DC 12" in call) == (True, False)


async def test_a_hidden_effect_that_is_due_or_that_only_some_have_is_not_announced_by_renewing_it(fight):
    await fight.gm.ok("effect add", who="Tor", name="Venom", ongoing="2", hidden=True, duration="1 round", reminder="x")
    await fight.gm.ok("time round")
    assert "Set “hidden”" in await fight.gm.refused("effect add", who="party", name="Venom", duration="1h")
    await fight.gm.ok("effect add", who="Tor", name="Venom", duration="1h")
    await fight.gm.ok("time round")
    assert (await effects(fight.bob), (await totals(fight.gm))["Tor"]) == ([], 26)


@pytest.mark.parametrize(("first", "believer"), [("open", "the table"), ("private", "a player")])
async def test_the_gm_can_see_and_end_what_goes_on_only_because_players_know_of_it(fight, first, believer):
    await save(fight, "Tor", 1, inflicts="Poisoned, 3 poison", secrecy=first)
    await save(fight, "Tor", 1, inflicts="Poisoned, 1 round", secrecy="blind")
    await fight.gm.ok("time round")
    (listed,) = await effects(fight.gm)
    assert f"only as {believer} knows it" in listed
    await fight.gm.ok("effect remove", name="Poisoned")
    await fight.gm.ok("time round")
    assert await effects(fight.gm) == await effects(fight.bob) == []
    assert (await totals(fight.gm))["Tor"] == (await totals(fight.bob))["Tor"] == 30 - 3


@pytest.mark.parametrize("to_one_player", [False, True])
@pytest.mark.parametrize("removed", [False, True])
async def test_a_reveal_does_not_restart_a_condition_that_is_over(fight, removed, to_one_player):
    first = await save(fight, "Tor", 1, inflicts="Poisoned, 3 poison", secrecy="blind")
    await fight.gm.ok("time round")
    if removed:
        await fight.gm.ok("effect remove", name="Poisoned")
    else:
        await save(fight, "Tor", 1, inflicts="Poisoned, 1 round", secrecy="blind")
    await fight.gm.ok("time round")
    await fight.gm.ok("gm reveal", save=first.id, **{"user": fight.bob} if to_one_player else {})
    await fight.gm.ok("time round")
    assert await effects(fight.gm) == await effects(fight.bob) == []
    assert (await totals(fight.gm))["Tor"] == (await totals(fight.bob))["Tor"] == 30 - 3


@pytest.mark.parametrize("secrecy", ["open", "blind"])
async def test_a_ruling_leaves_what_was_added_to_its_condition_by_hand(fight, secrecy):
    first = await save(fight, "Tor", 1, inflicts="Poisoned, -2", secrecy=secrecy)
    await fight.gm.ok("effect add", who="Tor", name="Poisoned", ongoing="3 poison", reminder="Dart")
    await fight.gm.ok("time round")
    both = await effects(fight.gm)
    await rule(fight, first.id, "void")
    (left,) = await effects(fight.gm)
    assert ("3 poison" in left, "−2" in left, "−2" in both[0]) == (True, False, True)
    assert (await totals(fight.gm))["Tor"] == 30 - 3
    await rule(fight, first.id, "restore")
    assert await effects(fight.gm) == both
    assert "Dart" in await fight.gm.ok("effect list")
    assert (await totals(fight.gm))["Tor"] == 30 - 3


async def test_a_die_that_one_amendment_left_out_comes_back_with_the_next(fight):
    first = await save(fight, "Tor", 4, 19, bonus="adv")
    assert "Failure" in await rule(fight, first.id, "amend", bonus="2")
    assert "d20 19 (advantage; dropped 4)" in await rule(fight, first.id, "amend", bonus="2 adv")
    await rule(fight, first.id, "amend", bonus="2")
    fight.dice.load(5, 6)
    await rule(fight, first.id, "reroll")
    assert "d20 6 (advantage; dropped 5)" in await rule(fight, first.id, "amend", bonus="adv")


async def test_an_easy_open_save_does_not_end_a_hidden_version_with_a_harder_one(fight):
    await save(fight, "Tor", 1, inflicts="Poisoned, save ends")
    await save(fight, "Tor", 1, inflicts="Poisoned, 5 poison, save ends", target=20, secrecy="secret")
    await fight.gm.ok("time round")
    fight.dice.load(12)
    await fight.bob.press(fight.card, "Roll")
    assert await effects(fight.bob) == []
    for face, still in ((19, 1), (20, 0)):
        fight.dice.load(face)
        await fight.gm.ok("time round")
        assert len(await effects(fight.gm)) == still
    assert ((await totals(fight.gm))["Tor"], (await totals(fight.bob))["Tor"]) == (30 - 3 * 5, 30)


async def test_a_restore_asks_for_no_save_against_a_condition_that_has_ended(fight):
    first = await save(fight, "Tor", 1, inflicts="Poisoned, save ends", target=13)
    await fight.gm.ok("time round")
    fight.dice.load(12)
    await fight.bob.press(fight.card, "Roll")
    await fight.gm.ok("time round")
    await rule(fight, first.id, "amend", target=12)
    await rule(fight, first.id, "void")
    await rule(fight, first.id, "restore")
    assert not [seen for seen in fight.public() if "now to roll" in seen]


async def test_rounds_that_a_ruling_deals_meet_the_defences_of_the_time(fight):
    first = await save(fight, "Mira", 19, inflicts="Burning, 6 fire")
    await fight.gm.ok("time round")
    await fight.ann.ok("sheet", stats="resistant none, immune fire")
    await rule(fight, first.id, "amend", target=20)
    assert (await totals(fight.gm))["Mira"] == 40 - 6 // 2


@pytest.mark.parametrize(("before", "after"), [(3, 0), (0, 3), (2, 2)])
async def test_a_ruling_counts_the_rounds_that_went_by_whatever_their_length(fight, before, after):
    first = await save(fight, "Tor", 19, inflicts="Burning, 2 fire")
    for _ in range(before):
        await fight.gm.ok("time round")
    await fight.gm.ok("table rules", ruleset="d20", values="round seconds 10")
    for _ in range(after):
        await fight.gm.ok("time round")
    await rule(fight, first.id, "amend", target=20)
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * (before + after)


@pytest.mark.parametrize("secrecy", ["open", "blind"])
async def test_a_natural_20_counts_once_a_ruling_shows_that_its_roller_was_alive(fight, secrecy):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, *_ = [
        await fight.gm.ok("save", what="Dying", who="Tor", rolled=str(face), secrecy=secrecy) for face in (5, 1, 20)
    ]
    assert (await totals(fight.gm))["Tor"] == 0
    await rule(fight, first.id, "void")
    assert (await totals(fight.gm))["Tor"] == 1
    assert await effects(fight.gm) == []


@pytest.mark.parametrize("edit", [{"bonus": "1"}, {"defence": "vulnerable", "against": "fire"}])
@pytest.mark.parametrize("removed", [False, True])
async def test_rounds_that_a_ruling_deals_meet_a_ward_as_it_then_was(fight, edit, removed):
    first = await save(fight, "Tor", 19, inflicts="Burn, 10 fire")
    await fight.gm.ok("effect add", who="Tor", name="Ward", defence="resistant", against="fire")
    await fight.gm.ok("time round")
    await fight.gm.ok("effect add", who="Tor", name="Ward", **edit)
    if removed:
        await fight.gm.ok("effect remove", name="Ward")
    assert len(await effects(fight.gm)) == (not removed)
    await rule(fight, first.id, "forfeit")
    assert (await totals(fight.gm))["Tor"] == 30 - 10 // 2


async def test_a_restored_condition_keeps_what_it_took_from_one_that_the_encounter_ended(fight):
    await save(fight, "Tor", 1, inflicts="Goo, encounter, -2, 5 fire")
    second = await save(fight, "Tor", 1, inflicts="Goo, 4 rounds")
    await fight.gm.ok("time end-encounter")
    await rule(fight, second.id, "void")
    await rule(fight, second.id, "restore")
    assert await effects(fight.gm) == ["Goo · −2 · 5 fire each round · 4 rounds left"]


async def test_a_natural_20_stops_counting_once_a_ruling_shows_that_its_roller_was_dead(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    first, *_ = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=str(face)) for face in (12, 1, 20)]
    for action, left, count in (("forfeit", 0, ["Dead"]), ("succeed", 1, []), ("forfeit", 0, ["Dead"])):
        await rule(fight, first.id, action)
        assert (await totals(fight.gm))["Tor"] == left
        assert [line.split(" · ")[0] for line in await effects(fight.gm)] == count


async def test_a_waiting_repeat_shows_an_amended_bonus(fight):
    first = await save(fight, "Tor", 1, inflicts="Slowed, save ends", bonus="-5")
    await fight.gm.ok("time round")
    call = fight.card
    await rule(fight, first.id, "amend", bonus="2")
    assert "Bonus +2" in call


@pytest.mark.parametrize(
    ("face", "action", "burns"), [(2, "succeed", False), (2, "void", False), (19, "forfeit", True)]
)
async def test_a_repeat_ends_its_condition_only_if_no_second_landing_stands(fight, face, action, burns):
    await save(fight, "Tor", 2, inflicts="Burning, 2 fire, save ends")
    await fight.gm.ok("time round")
    repeat = fight.card
    second = await save(fight, "Tor", face, what="DEX", inflicts="Burning, 2 fire, save ends")
    fight.dice.load(19)
    await fight.bob.press(repeat, "Roll")
    await fight.gm.ok("time round")
    await rule(fight, second.id, action)
    assert len(await effects(fight.gm)) == burns
    assert (await totals(fight.gm))["Tor"] == 30 - 2 - 2 * burns


async def test_the_gm_hears_when_a_ruling_overturns_a_repeat_that_had_no_card(fight):
    first = await save(fight, "Tor", 2, inflicts="Held, save ends")
    fight.dice.load(2, 19)
    await pass_time(fight, "time round", count=2)
    assert "changes the outcome of a repeat save" in await rule(fight, first.id, "amend", target=25)


async def test_a_name_that_would_read_as_leaving_someone_out_is_refused(fight):
    assert "means something else" in await fight.ann.refused("character create", name="-Tor")


@pytest.mark.parametrize(
    ("amended", "fresh", "taken"), [("2d6+3", (), 14), ("2d6*2", (), 22), ("3d6", (1, 1, 1), 3), ("2d8", (1, 1), 2)]
)
async def test_amended_damage_keeps_its_faces_if_its_dice_are_the_same(fight, amended, fresh, taken):
    first = await save(fight, "Tor", 1, 5, 6, damage="2d6 fire")
    fight.dice.load(*fresh)
    await rule(fight, first.id, "amend", damage=amended)
    assert (await totals(fight.gm))["Tor"] == 30 - taken


async def test_a_moot_death_save_shows_no_count_once_a_ruling_has_raised_its_roller(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    _, second, third = [await fight.gm.ok("save", what="Dying", who="Tor", rolled=str(face)) for face in (1, 5, 15)]
    fight.dice.load(20)
    await rule(fight, second.id, "reroll")
    assert "doesn't count" in third
    assert (await totals(fight.gm))["Tor"] == 1


async def test_a_waiting_repeat_does_not_end_a_condition_from_an_older_call_that_is_answered_later(fight):
    await save(fight, "Tor", 2, inflicts="Poisoned, save ends")
    await fight.gm.ok("call", what="CON", target=18, who="Tor", inflicts="Poisoned, 3 poison, save ends")
    bite = fight.card
    await fight.gm.ok("time round")
    fight.dice.load(2, 13)
    await fight.bob.press(bite, "Roll")
    await fight.gm.ok("time round")
    assert (await totals(fight.gm))["Tor"] == 30 - 3
    assert "DC 18" in fight.card


async def test_the_repeat_of_an_overruled_dose_does_not_end_the_first(fight):
    await save(fight, "Tor", 2, inflicts="Poisoned, 2 poison, 10 rounds")
    second = await save(fight, "Tor", 2, inflicts="Poisoned, save ends")
    await fight.gm.ok("time round")
    fight.dice.load(19)
    await fight.bob.press(fight.card, "Roll")
    await fight.gm.ok("time round")
    await rule(fight, second.id, "void")
    assert await effects(fight.gm) == ["Poisoned · 2 poison each round · 8 rounds left"]
    assert (await totals(fight.gm))["Tor"] == 30 - 2 * 2
    await rule(fight, second.id, "restore")
    assert await effects(fight.gm) == []
    assert (await totals(fight.gm))["Tor"] == 30 - 2


async def test_revealing_hidden_healing_to_amend_a_death_save_takes_one_press(fight):
    await fight.gm.ok("hp set", who="Tor", amount="0")
    await fight.gm.ok("save", what="Dying", who="Tor", rolled="1")
    await fight.gm.ok("hp heal", who="Tor", amount="3", hidden=True)
    await fight.gm.ok("call", what="Dying", who="Tor")
    call = fight.card
    fight.dice.load(2)
    await fight.bob.press(call, "Roll")
    await fight.gm.press(fight.gm.dms[-1], "Reveal and amend")
    assert "doesn't count" in call
    assert "Dead" not in await fight.bob.ok("effect list")
    assert (await totals(fight.bob))["Tor"] == 3


async def test_a_repeat_that_is_judged_again_does_not_say_that_a_lifted_condition_stays(fight):
    first = await save(fight, "Tor", 9, inflicts="Prone, save ends")
    repeat = await answer_next_round(fight, 3)
    await rule(fight, first.id, "succeed")
    await rule(fight, repeat.id, "forfeit")
    assert "No longer Prone anyway." in repeat


async def test_healing_the_party_leaves_the_dead_as_they_are(fight):
    await fight.gm.ok("hp set", who="party", amount="0")
    for face in (1, 2):
        await fight.gm.ok("d20 save", kind="Dying", who="Tor", rolled=str(face))
    await fight.gm.ok("hp heal", who="party", amount="5")
    assert await totals(fight.gm) == {"Mira": 5, "Tor": 0, "Goblin 1": 10, "Goblin 2": 10, "Goblin 3": 10}
    await fight.gm.ok("hp heal", who="Tor", amount="1")
    assert (await totals(fight.gm))["Tor"] == 1


async def test_a_gm_can_look_back_on_one_member_of_a_group(fight):
    await save(fight, "Goblin", 2, 15, 3)
    await save(fight, "Goblin 1", 4)
    luck = await fight.gm.ok("history luck", who="goblin 2")
    assert "Goblin 2" in luck
    listed = await fight.gm.ok("history list", who="Goblin 2")
    assert "Goblin 2" in listed
    assert "Goblin 1" not in listed
    assert "can't find" in await fight.bob.refused("history list", who="Goblin 2")


async def test_advice_about_an_npcs_effect_is_kept_off_the_tables_card(fight):
    answer = await fight.gm.ok("effect add", who="Mira, Goblin 1", name="Bless", bonus="1", hidden=False)
    assert "NPC" in answer
    assert "Bless" in fight.card
    assert "NPC" not in fight.card


async def test_a_repeat_against_what_never_landed_is_no_news(fight):
    first = await save(fight, "Tor", 11, inflicts="Sick, save ends")
    await answer_next_round(fight, 11)
    await rule(fight, first.id, "amend", target=11)
    assert await effects(fight.gm) == []
    assert not any("in the repeat save" in each for each in fight.public())


async def test_a_preset_does_not_miss_someone_whom_it_left_out(fight):
    await fight.gm.ok("preset add", name="Pit", what="DEX", target=12, who="party, -Tor")
    await fight.bob.ok("character delete", name="Tor")
    assert "deleted" not in await fight.gm.ok("preset use", name="Pit")


async def test_an_encounters_end_names_what_the_table_knows_to_go_on(fight):
    await save(fight, "Tor", 2, inflicts="Burning, 2 fire, save ends")
    await save(fight, "Mira", 2, inflicts="Cursed, 1 necrotic", secrecy="secret")
    assert "Still going: Tor's Burning." in await fight.gm.ok("time end-encounter")


@pytest.mark.parametrize(("choice", "left"), [("Leave them dead", 0), ("Bring them back", 5), (None, 0)])
async def test_healing_the_party_does_not_undo_a_hidden_death_unasked(fight, choice, left):
    await fight.gm.ok("hp set", who="party", amount="0")
    for face in (1, 2):
        await fight.gm.ok("d20 save", kind="Dying", who="Tor", rolled=str(face), secrecy="secret")
    answer = await fight.gm.ok("hp heal", who="party", amount="5", hidden=choice is None)
    if choice:
        await fight.gm.press(answer, choice)
    now = await totals(fight.gm)
    assert (now["Mira"], now["Tor"]) == (5, left)


async def test_a_gm_is_asked_before_a_smaller_count_drops_the_wounded(fight):
    await save(fight, "Goblin 3", 2, damage="3")
    asked = await fight.gm.ok("npc add", name="Goblin", count=2)
    assert (await totals(fight.gm))["Goblin 3"] == 10 - 3
    await fight.gm.press(asked, "Drop them")
    assert "Goblin 3" not in await totals(fight.gm)


async def test_a_greater_maximum_does_not_raise_the_dead(fight):
    await fight.gm.ok("hp damage", who="Tor", amount="30")
    for face in (1, 2):
        await fight.gm.ok("d20 save", kind="Dying", who="Tor", rolled=str(face))
    await fight.bob.ok("sheet", stats="hp 35")
    assert (await totals(fight.ann))["Tor"] == 0
    assert (await effects(fight.gm))[0].startswith("Dead")


async def test_a_player_hears_when_a_condition_that_only_they_know_of_is_removed(fight):
    await save(fight, "Tor", 2, inflicts="Sick", secrecy="private")
    posted = len(fight.public())
    await fight.gm.ok("effect remove", who="Tor", name="Sick")
    assert "Effect removed" in fight.bob.dms[-1]
    assert len(fight.public()) == posted


async def test_one_saver_can_be_revealed_by_name(fight):
    copy = await save(fight, "party", 2, 3, secrecy="secret")
    assert "Nobody in" in await fight.gm.refused("gm reveal", save=copy.id, who="Goblin")
    await fight.gm.ok("gm reveal", save=copy.id, who="Tor")
    assert ("Tor" in fight.card, "Mira" in fight.card) == (True, False)


async def test_a_gm_who_gives_away_a_wounded_npc_is_told_what_its_player_does_not_know(fight):
    await fight.gm.ok("npc add", name="Wolf", stats="hp 20")
    await fight.gm.ok("hp damage", who="Wolf", amount="15")
    question = await fight.gm.ok("character give", name="Wolf", player=fight.bob.member)
    assert "20 hit points, and it has 5" in await fight.gm.press(question, "Give")


async def test_refusals_name_the_way_forward(fight):
    assert "numbers 3" in await fight.gm.refused("npc add", name="Goblin", count=3)
    assert "defence:evasion" in await fight.bob.refused("sheet", stats="resistant fire, evasion")


@pytest.mark.parametrize(("answer", "outcome"), [("Yes, skip those", "Failure"), ("No", "Success")])
async def test_a_face_typed_for_someone_immune_does_not_pass_unasked_to_the_next(fight, answer, outcome):
    await fight.gm.ok("effect add", who="Mira", name="Ring", immune=True, against="Paralyzed")
    asked = await save(fight, "Mira, Tor", 18, 2, inflicts="Paralyzed, 1d4 rounds")
    await fight.gm.press(asked, answer)
    assert (await fight.gm.last_roll())["outcome"] == outcome


async def test_healing_a_group_leaves_its_fallen_down(fight):
    await save(fight, "Goblin", 2, 2, 20, damage="10")
    assert "Left out, down: Goblin 1 and Goblin 2" in await fight.gm.ok("hp heal", who="Goblin", amount="2")
    await fight.gm.ok("hp heal", who="Goblin 2", amount="2")
    assert list((await totals(fight.gm)).values())[2:] == [0, 2, 7]
