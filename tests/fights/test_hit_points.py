from bot.game.roster import ledger
from tests.fights.steps import fallen, rule, save, totals


async def test_changing_hit_points_by_hand(fight):
    fight.dice.load(3, 4)
    assert "❤️ 31/40" in await fight.ann.ok("hp damage", amount="2d6+2")
    assert "❤️ 36/40" in await fight.ann.ok("hp heal", amount="5 hp")
    assert "❤️ 40/40" in await fight.ann.ok("hp heal", amount="50")
    assert "💔 0/40" in await fight.ann.ok("hp damage", amount="1000000")
    assert "❤️ 3/40" in await fight.ann.ok("hp heal", amount="3")
    assert "❤️ 12/40" in await fight.ann.ok("hp set", amount="12")
    for command, amount in [("damage", "-3"), ("heal", "3 fire"), ("set", "41"), ("set", "12/40"), ("set", "+3")]:
        await fight.ann.refused(f"hp {command}", amount=amount)
    for options in {"who": "Tor"}, {"who": "party"}, {"who": "Goblin"}, {"hidden": True}:
        await fight.ann.refused("hp heal", amount="1", **options)
    await fight.join("cat").ok("character create", name="Zed")
    await fight.gm.refused("hp damage", who="Zed", amount="1")
    await fight.gm.ok("hp damage", who="party", amount="2")
    assert "with no hp: Zed" in fight.gm.followups[0]
    assert await totals(fight.bob) == {"Mira": 10, "Tor": 28}


async def test_hit_points_are_the_table_rulesets_and_are_kept_for_each_table(fight):
    await fight.ann.ok("codex sheet", stats="hp 9")
    await save(fight, "Mira", 1, damage="5")
    assert "35/40" in await fight.ann.ok("hp list")
    elsewhere = fight.guild.create_text_channel("elsewhere")
    await fight.gm.ok("table settings", ruleset="codex")
    assert "4/9" in await fight.ann.ok("hp list")
    await fight.admin.ok("table create", where=elsewhere, name="Other")
    await fight.admin.ok("table settings", where=elsewhere, ruleset="d20")
    await fight.ann.ok("character use", where=elsewhere, name="Mira")
    assert "40/40" in await fight.ann.ok("hp list", where=elsewhere)


async def test_a_players_set_keeps_the_damage_that_they_dont_know_of(fight):
    secret = await save(fight, "Tor", 1, damage="7", secrecy="secret")
    await fight.bob.ok("hp set", amount="20")
    assert [(await totals(reader))["Tor"] for reader in (fight.bob, fight.gm)] == [20, 13]
    await rule(fight, secret.id, "amend", damage="9")
    await fight.gm.ok("gm reveal", save=secret.id)
    assert (await totals(fight.ann))["Tor"] == 11


async def test_totals_outlast_the_folding_of_a_long_ledger(fight, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_ENTRIES", 8)
    await save(fight, "Tor", 1, damage="5", secrecy="secret")
    await save(fight, "Tor", 1, damage="3", secrecy="private")
    for number in range(1, 13):
        await (fight.bob.ok("hp set", amount="21") if number == 5 else fight.bob.ok("hp damage", amount="1"))
        known = 27 - number if number < 5 else 21 - (number - 5)
        expected = [known + 3 * (number < 5), known, known - 5]
        assert [(await totals(reader))["Tor"] for reader in (fight.ann, fight.bob, fight.gm)] == expected


async def test_the_fallen_are_skipped_keep_their_numbers_and_can_get_up(fight):
    copy = await save(fight, "Goblin", 1, 20, 20, damage="10")
    assert await fallen(fight) == ["Goblin 1"]
    assert fight.card.text.count("down") == 1
    fight.dice.load(20, 1)
    await fight.gm.press(copy, "Again")
    assert [row["character"] for row in (await fight.gm.export())[-2:]] == ["Goblin 2", "Goblin 3"]
    assert await fallen(fight) == ["Goblin 1", "Goblin 2", "Goblin 3"]
    await fight.gm.refused("save", what="CON", target=12, who="Goblin")
    await rule(fight, f"{copy.id}-1", "succeed")
    await fight.gm.ok("hp heal", who="Goblin 2", amount="2")
    assert fight.public()[-1].text == "Goblin 2 is back up."
    await fight.gm.ok("npc revive", who="Goblin 3")
    assert await fallen(fight) == []
    assert list((await totals(fight.gm)).values())[2:] == [5, 2, 10]
    await fight.gm.ok("npc down", who="Goblin 2-3")
    assert fight.public()[-1].text == "Goblin 2 and Goblin 3 are down."
    await fight.ann.refused("npc down", who="Goblin 1")
    await fight.gm.refused("npc down", who="Mira")


async def test_hidden_damage_fells_nobody_until_the_gm_says(fight):
    await save(fight, "Goblin", 20, 20, 20)
    secret = await save(fight, "Goblin 1", 1, damage="10", secrecy="secret")
    await fight.gm.ok("effect add", who="Goblin 2", name="Bleeding", ongoing="10")
    await fight.gm.ok("time round")
    assert "Mark as down" in secret.buttons
    assert "Mark as down" in fight.gm.followups[0].buttons
    by_hand = await fight.gm.ok("hp damage", who="Goblin 3", amount="10")
    assert await fallen(fight) == []
    await fight.gm.ok("gm reveal", save=secret.id)
    assert "Down" in fight.card
    await fight.gm.ok("gm reveal", effect="Bleeding")
    assert "Down: Goblin 2" in fight.card
    await fight.gm.press(by_hand, "Mark as down")
    assert await fallen(fight) == ["Goblin 1", "Goblin 2", "Goblin 3"]


async def test_a_character_at_zero_is_marked_and_still_called(fight):
    assert "💔 0/30" in await save(fight, "Tor", 1, damage="99")
    assert "**Tor** waiting" in await fight.gm.ok("call", what="CON", target=12)


async def test_who_takes_ranges_exclusions_and_those_who_failed(fight):
    await save(fight, "party, -Tor, Goblin 2-3", 1, 20, 1, inflicts="Held, save ends")
    fight.dice.load(20)
    await fight.gm.ok("time round")  # Goblin 3's repeat succeeds, and isn't the last save.
    await fight.gm.ok("hp damage", who="failed", amount="1")
    assert list((await totals(fight.gm)).values()) == [39, 30, 10, 10, 9]
    await fight.ann.refused("hp damage", who="failed", amount="1")
    await save(fight, "Tor", 1, secrecy="blind")
    public = len(fight.public())
    await fight.gm.ok("hp damage", who="failed", amount="4")
    await fight.gm.ok("effect add", who="failed", name="Marked")
    assert len(fight.public()) == public
    assert [(await totals(reader))["Tor"] for reader in (fight.bob, fight.gm)] == [30, 26]
    assert "Marked" not in await fight.bob.ok("effect list")


async def test_a_sum_in_mixed_damage_is_set_apart(fight):
    assert "12 slashing, and 2 + 3 = 5 cold" in await fight.gm.ok(
        "hp damage", who="Tor", amount="12 slashing + 2 cold + 3"
    )
