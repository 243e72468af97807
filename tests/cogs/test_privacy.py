import json
import re

import pytest


def dump(game):
    tables = game.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")
    return repr([game.sql(f"SELECT * FROM {table}") for (table,) in tables])


def on_disk(game):
    """The database and its journal, in lower case."""
    return b"".join(path.read_bytes() for path in game.settings.database.parent.glob("test.db*")).lower()


async def play(game):
    await game.ann.ok("pool sheet", stats="Grit 4")
    await game.ann.ok("percentile save", chance=999, against="Sleep", secrecy="private")
    await game.ann.ok("preset add", name="Mine")
    await game.gm.ok("effect add", who="Tor", name="Mark", hidden=True)
    await game.gm.ok("gm reveal", effect="Mark", user=game.ann)
    await game.gm.ok("codex save", who="Mira, Tor", dc=10, secrecy="blind", against="Poison")
    await game.ann.ok("codex sheet", stats="INT 10")
    await game.gm.ok("codex save", who="Tor", level=1, source="Mira")
    await game.gm.ok("codex save", who="Mira", dc=10, secrecy="secret", against="Curse")


async def test_an_export_has_all_of_a_players_own_and_nothing_hidden(game):
    await play(game)
    account = json.loads(await (await game.ann.ok("privacy export")).file())
    rolls = json.loads(await game.ann.followups[0].file())
    assert account["characters"][0]["character"]["sheets"]["pool"] == {"stats": {"Grit": 4}}
    assert [preset["name"] for preset in account["presets"]] == ["Mine"]
    assert [(row["character"], row["against"]) for row in rolls] == [("Mira", "Sleep"), ("Mira", None)]


async def test_forgetting_erases_the_person_and_leaves_the_history_whole(game):
    await play(game)
    await game.gm.ok("codex call", dc=10)
    call, before = game.card, await game.gm.export()
    await game.ann.press(await game.ann.dm("privacy forget"), "Forget me")
    assert str(game.ann.id) not in dump(game)
    assert "Mira" not in dump(game)
    for row in before:
        row["character"] = row["character"].replace("Mira", "Someone")
    assert await game.gm.export() == before
    await game.bob.press(call, "Roll")
    await game.gm.ok("gm ruling", save=before[0]["id"], action="reroll")
    assert "Tor" in await game.bob.ok("character list")


async def forget(person):
    await person.press(await person.ok("privacy forget"), "Forget me")


async def test_a_forgotten_name_is_gone_from_presets_labels_effects_open_cards_and_the_disk(game):
    await game.ann.ok("roll", dice="d6")
    await game.ann.ok("character rename", new_name="Zoë")
    await game.gm.ok("table settings", ruleset="d20")
    for person in (game.ann, game.bob):
        await person.ok("sheet", stats="DEX 14, CON 12, hp 30")
    await game.gm.ok(
        "save", what="DEX", target=99, who="Tor", against="MIRA's trap", inflicts="Zoë's hex, 1 acid, save ends"
    )
    await game.gm.ok("preset add", name="Zoë trap")
    await game.gm.ok("preset add", name="Mira trap", what="CON", target=12, who="Zoë, Tor", against="zoë's gas")
    await game.ann.ok("effect add", who="Tor", name="Zoë's blessing", bonus="1d4")
    await game.gm.ok("effect add", who="Tor", name="Rot", ongoing="1", reminder="Zoë did it", hidden=True)
    await game.gm.ok("gm reveal", effect="Rot", user=game.ann)
    await game.bob.ok("skill sheet", stats="mind 1, intelligence 1, wisdom 1")
    await game.gm.ok("skill horror", who="Tor", scene="Zoë's corpse", difficulty=40, bonus="0")
    await game.gm.ok("time round")
    await game.ann.ok("call", what="DEX", target=14, against="Fireball", who="all but Zoë")
    spell = game.card
    await game.gm.ok("call", what="CON", target=12, against="Zoë's gas")
    call = game.card
    await game.gm.ok("table settings", home=game.mute_channel())
    await game.gm.dm("effect add", who="Zoë", name="Owed")

    await forget(game.ann)
    assert [name for name in ("mira", "zoë", "zoË", "zoe") if name.encode() in on_disk(game)] == []
    assert str(game.ann.id) not in dump(game)
    assert game.ann.id.to_bytes(8) not in on_disk(game)
    assert all("Zoë" not in card and "Someone" in card for card in (spell, call))
    assert f"<@{game.ann.id}>" not in call
    assert await game.gm.suggestions("preset use", "name") == ["Someone trap", "Someone trap 2"]
    await game.bob.press(call, "Roll")
    assert "Someone's blessing" in call
    await game.gm.ok("time round")
    await game.gm.ok("effect remove", name="Someone's blessing")
    await game.gm.ok("gm ruling", save=(await game.gm.export())[1]["id"], action="void")
    assert "hex" not in await game.gm.ok("effect list")


async def test_forgetting_a_gm_leaves_no_id_and_only_reaches_the_server_that_it_was_asked_on(game):
    other = await game.another_server()
    elsewhere = other.join(game.gm.user)
    await elsewhere.ok("character create", name="Stays")
    await game.ann.ok("codex save", dc=10, secrecy="blind")
    await game.gm.ok("codex save", who="Mira", dc=10, secrecy="secret")
    await game.gm.ok("gm table")
    await forget(game.gm)
    assert "Stays" in await elsewhere.ok("character list")
    await game.gm.press(await game.gm.dm("privacy forget"), "Forget me")
    assert game.gm.id.to_bytes(8) not in on_disk(game)
    assert [row["character"] for row in await game.ann.export()] == ["Mira"]


async def test_a_name_that_is_also_a_word_of_the_game_stays_where_the_rules_need_it(game):
    await game.bob.ok("pool sheet", stats="Will 3")
    for name in ("Will", "Fire"):
        await game.ann.ok("character create", name=name)
    await game.ann.ok("pool sheet", stats="Will 1")
    await game.gm.ok("pool save", who="Tor, Fire", rating="Will", bonus="0", difficulty=99, against="Fire trap")
    await forget(game.ann)
    assert [(row["character"], row["save"], row["against"]) for row in await game.gm.export()] == [
        (name, "Will save", "Fire trap") for name in ("Tor", "Someone")
    ]


async def test_a_character_that_was_given_away_is_forgotten_with_its_new_player_and_not_its_old(game):
    await game.ann.ok("codex save", dc=10)
    await game.gm.ok("codex call", dc=10, against="Mira's ghost")
    call, heir = game.card, game.join("heir")
    await game.ann.ok("character give", name="Mira", player=heir)
    await forget(game.ann)
    await heir.press(call, "Roll")
    assert [(row["character"], row["against"]) for row in await heir.export()] == [
        ("Someone", None),
        ("Mira", "Mira's ghost"),
    ]
    await heir.ok("character give", name="Mira", player=game.bob)
    await forget(game.bob)
    assert b"mira" not in on_disk(game)


async def test_an_export_has_hit_points_ticks_conditions_and_spells_as_their_player_knows_them(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.ann.ok("sheet", stats="DEX 10, hp 30, resistant fire")
    await game.gm.ok("save", what="DEX", target=99, who="Mira", damage="8 fire", inflicts="Burning, 2 acid")
    await game.gm.ok("save", what="DEX", target=99, who="Mira", damage="7", inflicts="Hexed, 1 cold", secrecy="secret")
    for _ in range(2):
        await game.gm.ok("time round")
    await game.ann.ok("call", what="DEX", target=14, against="Fireball", damage="8d6", who="the goblins")
    await game.ann.ok("preset add", name="Slow", what="DEX", target=14, deadline="24h")
    account = json.loads(await (await game.ann.ok("privacy export")).file())
    (row,) = json.loads(await game.ann.followups[0].file())
    (at_table,) = account["characters"][0]["tables"]
    assert at_table["hit_points"] == 22
    assert at_table["hit_point_changes"] == [{"kind": "damage", "amount": 4}, {"kind": "ticks", "amount": 4}]
    assert [effect["name"] for effect in at_table["effects"]] == ["Burning"]
    assert [(each["against"], each["targets"]) for each in account["spells"]] == [("Fireball", "the goblins")]
    assert account["presets"][0]["deadline"] == 86_400
    assert (row["damage_types"], row["conditions"], row["ticks"]) == ({"fire": 4}, ["Burning"], 4)


async def test_effects_that_are_named_after_the_forgotten_stay_apart(game):
    await game.ann.ok("character create", name="Pip")
    await game.gm.ok("npc add", name="Orc")
    for name, bonus in (("Mira", "1"), ("Pip", "2"), ("Tor", "4")):
        await game.gm.ok("effect add", who="Orc", name=f"{name}'s aura", bonus=bonus)
    await forget(game.ann)
    await forget(game.bob)
    assert "= 17 vs" in await game.gm.ok("d20 save", who="Orc", dc=10, rolled="10")
    assert not re.search(r"(?i)mira|pip", dump(game))


@pytest.mark.parametrize(("secrecy", "against"), [("open", "goblin"), ("secret", "Someone")])
async def test_a_forgotten_name_stays_if_an_npc_that_the_table_has_met_shares_it(game, secrecy, against):
    await game.gm.ok("npc add", name="Goblin")
    await game.gm.ok("d20 save", who="Goblin", dc=10, secrecy=secrecy)
    await game.bob.ok("character create", name="Goblin")
    await game.gm.ok("effect add", who="Mira", name="Slayer", bonus="2", against="goblin")
    await forget(game.bob)
    assert f"against {against}" in await game.ann.ok("effect list")


async def test_another_players_character_keeps_a_name_that_holds_the_forgotten_one(game):
    await game.bob.ok("character create", name="Mira's Cat")
    await game.gm.ok("table settings", ruleset="d20")
    await game.gm.ok("preset add", name="Mira's Cat bites Mira", what="DEX", target=10)
    await forget(game.ann)
    assert "Mira's Cat bites Someone" in await game.gm.ok("preset list")


async def test_a_ruling_shows_no_stale_hit_points_for_the_forgotten(game):
    await game.ann.ok("d20 sheet", stats="hp 30")
    first = await game.gm.ok("d20 save", who="Mira", dc=15, damage="10", rolled="3")
    await forget(game.ann)
    assert "/30" not in await game.gm.ok("gm ruling", save=first.id, action="succeed")


async def test_a_forgotten_name_stays_where_it_is_a_save_that_no_sheet_has_yet(game):
    await game.ann.ok("character create", name="Will")
    await game.gm.ok("effect add", who="Tor", name="Iron", bonus="2", against="Will")
    await forget(game.ann)
    assert "against Will" in await game.bob.ok("effect list")


async def test_a_forgotten_name_leaves_the_tags_of_dice_too(game):
    await game.ann.ok("roll", dice="d20+1d4[for Mira]")
    await game.bob.ok("effect add", name="Help", bonus="1d4[Mira]")
    await game.ann.press(await game.ann.ok("privacy forget"), "Forget me")
    assert "Mira" not in str(await game.bob.export())
    assert "Someone" in await game.bob.ok("codex save", dc=10)


async def test_a_forgotten_players_open_save_has_nothing_to_reveal(game):
    card = await game.ann.ok("pool save", difficulty=10)
    await game.ann.press(await game.ann.ok("privacy forget"), "Forget me")
    assert "Reveal" not in (await game.gm.ok("gm ruling", save=card.id, action="inspect")).buttons
