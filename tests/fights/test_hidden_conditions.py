"""Conditions and effects that only some readers know of."""

import pytest

from tests.fights.steps import effects, rule, save, totals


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


@pytest.mark.parametrize("hidden", [True, False])
async def test_a_reminder_outlasts_a_condition_that_replaces_its_effect(fight, hidden):
    await fight.gm.ok("effect add", who="Tor", name="Poisoned", hidden=hidden, duration="1h", reminder="Loses 2 CON")
    await save(fight, "Tor", 1, inflicts="Poisoned, 1 round")
    await fight.gm.ok("time round")
    assert "Loses 2 CON" in await fight.gm.ok("effect list")
    assert await effects(fight.bob) == []


async def test_a_reveal_gives_a_secret_npc_the_name_that_it_has_now(fight):
    await fight.gm.ok("npc add", name="Vampire", stats="CON 10")
    copy = await save(fight, "Vampire", 1, secrecy="secret")
    await fight.gm.ok("character rename", name="Vampire", new_name="Butler")
    await fight.gm.ok("gm reveal", save=copy.id)
    assert "Butler" in fight.card
    assert "Vampire" not in f"{fight.public()} {await fight.ann.export()}"


async def test_a_new_duration_for_a_hidden_effect_announces_nothing(fight):
    await fight.gm.ok("effect add", who="Tor", name="Curse", bonus="-2", hidden=True, duration="1h")
    posted = len(fight.public())
    assert "stays hidden" in await fight.gm.ok("effect add", who="Tor", name="Curse", duration="2h")
    (listed,) = await effects(fight.gm)
    assert ("−2" in listed, "2 hours" in listed, len(fight.public())) == (True, True, posted)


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


async def test_advice_about_an_npcs_effect_is_kept_off_the_tables_card(fight):
    answer = await fight.gm.ok("effect add", who="Mira, Goblin 1", name="Bless", bonus="1", hidden=False)
    assert "NPC" in answer
    assert "Bless" in fight.card
    assert "NPC" not in fight.card


async def test_an_encounters_end_names_what_the_table_knows_to_go_on(fight):
    await save(fight, "Tor", 2, inflicts="Burning, 2 fire, save ends")
    await save(fight, "Mira", 2, inflicts="Cursed, 1 necrotic", secrecy="secret")
    assert "Still acting in rounds to come: Tor's Burning." in await fight.gm.ok("time end-encounter")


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
