import re

from tests.fights.steps import effects, pass_time, save, totals


async def test_a_round_ticks_then_ends_durations_then_asks_for_saves(fight):
    await save(fight, "Mira", 1, inflicts="Burning, 1 round, 6 fire, save ends")
    await save(fight, "Tor", 1, against="Sting", damage="4 poison", inflicts="Sick, 2 poison, save ends")
    await fight.gm.ok("effect add", who="Tor", name="Hardy", bonus="1", against="Sick")
    card = await fight.gm.ok("time round")
    assert card.text.splitlines() == [
        *("Round 1", "🩸 Burning", "**Mira** takes **3** fire (resists) · ❤️ 37/40"),
        *("🩸 Sick", "**Tor** takes **2** poison · ❤️ 24/30", "⌛ Burning ends for **Mira**"),
    ]
    call = fight.card
    assert "Mira" not in call
    fight.dice.load(10)
    await fight.bob.press(call, "Roll")
    assert "Hardy 1 = 11 vs DC 12\nStill Sick." in call
    await fight.gm.press(card, "Next round")
    fight.dice.load(11)
    assert "**Tor** shakes off Sick" in await fight.gm.press(fight.public()[-2], "Next round")
    assert (await totals(fight.bob))["Tor"] == 30 - 4 - 2 - 2
    quiet = await fight.gm.ok("time round")
    assert (quiet.text, quiet.buttons) == ("⏱️ **Round 4**", ["Next round"])


async def test_two_taps_make_one_round_and_only_a_gm_can_tap(fight):
    await fight.gm.ok("effect add", who="Tor", name="Bleeding", ongoing="1")
    card = await fight.gm.ok("time round")
    assert (await fight.bob.press(card, "Next round")).refused
    assert "Round 2" in await fight.gm.press(card, "Next round")
    assert (await fight.gm.press(card, "Next round")).refused
    await fight.gm.ok("time end-encounter")
    assert "Round 1" in await fight.gm.ok("time round")
    assert (await fight.gm.press(card, "Next round")).refused
    assert (await totals(fight.bob))["Tor"] == 30 - 3


async def test_a_restart_in_mid_fight_loses_nothing(fight):
    await save(fight, "Goblin 1, Tor", 1, 1, damage="10", inflicts="Sick, 3 rounds, 2 poison, save ends")
    await save(fight, "Mira", 1, inflicts="Cursed, 1 necrotic", secrecy="secret")
    card = await fight.gm.ok("time round")
    call = fight.card
    before = [(await reader.ok(name)).text for reader in (fight.gm, fight.ann) for name in ("hp list", "effect list")]
    await fight.restart()
    after = [(await reader.ok(name)).text for reader in (fight.gm, fight.ann) for name in ("hp list", "effect list")]
    assert after == before
    fight.dice.load(1)
    await fight.bob.press(call, "Roll")
    assert "Round 2" in await fight.gm.press(card, "Next round")
    assert "**Tor** waiting" in fight.card
    assert list((await totals(fight.gm)).values()) == [38, 16, 0, 10, 10]


async def test_a_repeat_is_as_hidden_as_its_save(fight):
    await save(fight, "Mira", 1, inflicts="Held, save ends", secrecy="hidden-dc", target=17)
    await save(fight, "Tor", 1, inflicts="Sick, 2 poison, save ends", secrecy="private")
    public, dms = len(fight.public()), len(fight.bob.dms)
    fight.dice.load(12)
    await fight.gm.ok("time round")
    card, call = fight.public()[public:]
    assert card.text == "⏱️ **Round 1**"
    assert "Roll" in call.buttons
    assert not re.search(r"\b17\b|Tor", call.text)
    (told,) = fight.bob.dms[dms:]
    assert "❤️ 28/30" in told
    assert "shakes off Sick" in told
    assert (await totals(fight.ann))["Tor"] == 30


async def test_a_hidden_version_adds_nothing_to_the_tables_report(fight):
    await save(fight, "Goblin 1", 1, inflicts="Omen, 2 rounds, 1 fire, save ends")
    await fight.gm.ok("effect add", who="Goblin 1", name="Omen", ongoing="2 cold", duration="3 rounds")
    fight.dice.load(1, 1)
    await pass_time(fight, "time round", count=3)
    assert "Omen, 2 rounds\n**Goblin 1** takes **2** fire\n" in fight.card
    assert fight.card.text.endswith("doesn't shake off Omen\n⌛ Omen ends for **Goblin 1**")
    assert (await totals(fight.gm))["Goblin 1"] == 10 - 3 * 2


async def test_nobody_is_rolled_for_once_their_condition_is_over(fight):
    await save(fight, "Mira", 1, inflicts="Held, save ends")
    await save(fight, "Tor", 1, inflicts="Dazed, encounter, save ends")
    await fight.gm.ok("time round")
    calls = fight.public()[-2:]
    await fight.gm.ok("time end-encounter")
    assert ["Roll" in call.buttons for call in calls] == [True, False]
    await fight.gm.ok("effect remove", name="Held")
    await fight.gm.ok("time round")
    assert all("Didn't roll" in call for call in calls)


async def test_passing_time_asks_first_and_goes_as_rounds_would(fight):
    await fight.gm.ok("time pass", duration="3 seconds")
    await fight.gm.ok("effect add", who="Tor", name="Bleeding", ongoing="1", duration="2 rounds")
    await save(fight, "Mira", 1, inflicts="Sick, 2 poison, save ends")
    asked = await fight.gm.ok("time pass", duration="5 rounds")
    assert "Tor's Bleeding and Mira's Sick" in asked
    assert await totals(fight.ann) == {"Mira": 40, "Tor": 30}
    fight.dice.load(1, 1, 12)
    await fight.gm.press(asked, "Roll it all")
    assert "Round 5" in fight.card
    assert "shakes off Sick, in 3 saves" in fight.card
    assert await totals(fight.ann) == {"Mira": 40 - 3 * 2, "Tor": 30 - 2}


async def test_a_long_time_passes_within_the_budget_or_not_at_all(fight):
    await fight.gm.ok("effect add", who="Tor", name="Bleeding", ongoing="1")
    assert (await pass_time(fight, "time pass", duration="1 day")).refused
    assert (await totals(fight.bob))["Tor"] == 30
    assert "600 rounds\n**Tor** takes **600** damage" in await pass_time(fight, "time pass", duration="1 hour")


async def test_durations_are_rolled_and_shown(fight):
    fight.dice.load(3)
    card = await fight.gm.ok("effect add", who="Tor", name="Slow", duration="1d4 rounds")
    assert "3 rounds left\n1d4 rounds: rolled d4 3" in card
    assert "1 hour 30 minutes left" in await fight.gm.ok("effect add", who="Tor", name="Ward", duration="1.5 hours")
    assert "Time passes: 10 minutes" in await fight.gm.ok("time pass", duration="1 turn")
    fight.dice.load(1)
    assert "Time passes: 1 hour" in await fight.gm.ok("time pass", duration="1d6 hours")
    assert await effects(fight.bob) == ["Ward · 20 minutes left"]


async def test_a_long_round_is_cut_to_fit_a_phone(fight):
    await fight.gm.ok("npc add", name="Goblin", count=30)
    await save(fight, "Goblin", *[1] * 30, inflicts="Burning, 1 round, 1 fire")
    card = await fight.gm.ok("time round")
    assert len(card.text.splitlines()) <= 20
    assert card.buttons == ["Next round", "All hit points", "All effects"]


async def test_from_backstage_a_rounds_card_comes_before_its_calls(fight):
    await save(fight, "Tor", 1, inflicts="Held, save ends")
    await fight.gm.dm("time round")
    assert [seen.buttons[0] for seen in fight.public()[-2:]] == ["Next round", "Roll"]


async def test_shock_and_rage_come_round_at_the_chapters_intervals(game):
    for player in game.ann, game.bob:
        await player.ok("skill sheet", stats="mind 0")
    await game.gm.ok("skill horror", who="Mira", scene="Pit", difficulty=14, threatening=True, rolled="5 5")
    await game.gm.ok("skill horror", who="Tor", scene="Altar", difficulty=14, rolled="6 6")
    asked = {"Mira": [], "Tor": []}
    for number in range(1, 14):
        public = len(game.public())
        await game.gm.ok("time round")
        for call in game.public()[public + 1 :]:
            name, player, faces = ("Mira", game.ann, (1, 1)) if "Mira" in call else ("Tor", game.bob, (7, 7))
            asked[name].append(number)
            game.dice.load(*faces)
            await player.press(call, "Roll")
    # Tor's 14 meets the difficulty once the penalty has gone from −2 to 0.
    assert asked == {"Mira": [3, 6, 9], "Tor": [1, 2, 3]}
    assert "Roll it all" not in (await game.gm.ok("time pass", duration="59 minutes 10 seconds")).buttons
    game.dice.load(7, 7)
    assert "**Mira** shakes off Stunned" in await pass_time(game, "time pass", duration="10 seconds")


async def test_a_table_with_no_hit_points_or_conditions_sees_none_of_it(game):
    for player in game.ann, game.bob:
        await player.ok("codex sheet", stats="CON 10")
    await game.gm.ok("npc add", name="Ogre")
    await game.gm.ok("codex sheet", who="Ogre", stats="CON 10")
    card = await game.gm.ok("codex save", who="Mira", ability="CON", dc=12, damage="99", rolled="1")
    lines = ["### ❌ Failure", "d20 1 + Constitution 0 = 1 vs DC 12", "Takes **99** damage"]
    assert card.text.splitlines()[1:-1] == lines
    for _ in range(2):
        await game.gm.ok("codex save", who="party, Ogre", ability="CON", dc=12, damage="99", rolled="1 20 1")
    assert (await game.gm.ok("time round")).text == "⏱️ **Round 1**"
    assert not game.gm.followups
    assert not re.search(r"❤️|💔|💀|down|\bhp\b|Inflicts", "".join(seen.text for seen in game.messages()))
    assert game.sql("SELECT count(*) FROM hit_points") == game.sql("SELECT count(*) FROM effects") == [(0,)]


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
