"""What piles up over a long game mustn't make each command slower without end."""

from bot.game.characters import hp_views
from bot.game.effects import listing
from tests.fights.steps import rule, save, totals


async def test_a_large_group_keeps_a_short_ledger_and_its_latest_rulings_still_count(fight):
    await fight.gm.ok("npc add", name="Rat", count=100, stats="CON 10, hp 90")
    for _ in range(25):
        await fight.gm.ok("hp damage", who="Rat 1", amount="1")
    bite = await save(fight, "Rat 1", 1, damage="8")
    for _ in range(19):
        await fight.gm.ok("hp damage", who="Rat 1", amount="1")
    assert fight.sql("SELECT count(*) FROM hit_points")[0][0] <= 40
    assert (await totals(fight.gm))["Rat 1"] == 90 - 25 - 8 - 19
    await rule(fight, bite.id, "void")
    assert (await totals(fight.gm))["Rat 1"] == 90 - 25 - 19


async def test_a_groups_rolls_share_a_limit_on_rulings_and_can_still_be_voided(fight):
    await fight.gm.ok("npc add", name="Rat", count=100, stats="CON 10")
    copy = await fight.gm.ok("save", what="CON", target=12, who="Rat")
    for _ in range(3):
        await rule(fight, copy.id, "reroll")
    assert "300 rulings" in await fight.gm.refused("gm ruling", save=f"{copy.id}-1", action="reroll")
    await rule(fight, copy.id, "void")
    assert {row["outcome"] for row in await fight.gm.export()} == {"Void"}


async def test_a_round_settles_its_own_call_under_any_pile_of_others(fight):
    await fight.gm.ok("npc add", name="Rat", count=100, stats="CON 10")
    await save(fight, "Mira", 1, inflicts="Sick, save ends")
    await fight.gm.ok("time round")
    for _ in range(21):
        await fight.gm.ok("call", what="CON", target=12, who="Rat, Tor")
    assert "older" in (await fight.gm.ok("pending")).text.lower()
    fight.dice.load(20)
    await fight.gm.ok("time round")
    assert "Sick" not in await fight.gm.ok("effect list")


async def test_a_private_save_for_too_many_players_is_refused_whole(fight):
    await fight.gm.ok("npc add", name="Rat", count=100, stats="CON 10")
    for number in range(15):
        player = fight.join(f"player{number}")
        await player.ok("character create", name=f"Hero{number}")
        await player.ok("sheet", stats="CON 10")
    everyone = {"what": "CON", "target": 12, "who": "party, Rat"}
    assert "Name fewer" in await fight.gm.refused("save", secrecy="private", **everyone)
    await fight.gm.ok("save", secrecy="blind", **everyone)


async def test_a_table_too_full_to_list_can_be_read_in_parts_and_cleared(fight, monkeypatch):
    monkeypatch.setattr(listing, "MOST_AT_ONCE", 3)
    monkeypatch.setattr(hp_views, "MOST_LISTED", 4)
    await fight.gm.ok("effect add", who="Goblin, Tor", name="Bless", bonus="1")
    for command in ("effect list", "hp list"):
        assert "“who”" in await fight.gm.refused(command)
        assert "Goblin" in await fight.gm.ok(command, who="Goblin")
    await fight.gm.ok("effect remove", who="Goblin", name="Bless")
    assert "Tor" in await fight.gm.ok("effect list")
