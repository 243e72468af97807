import pytest


async def test_from_an_empty_server_to_a_stored_save_in_two_typed_commands(empty):
    guide = await empty.admin.ok("help")
    assert "is now a GM" in await empty.admin.press(guide, "I'm the GM")
    await (await empty.admin.press(guide, "Make a character")).submit(name="Mira")
    refusal = await empty.admin.refused("codex save", mechanic="Burn", dc=14)
    form = await empty.admin.press(refusal, "Fill in and roll")
    empty.dice.load(12)
    card = await form.submit(Constitution="14")
    assert not card.private
    assert "d20 12 + Constitution 2 = 14 vs DC 14" in card
    assert "Constitution **14**" in await empty.admin.ok("codex sheet")


async def test_the_form_opens_filled_in_and_keeps_what_was_typed_if_it_is_refused(game):
    sheet = await game.ann.ok("codex sheet", stats="STR 9, CON 14")
    form = await game.ann.press(sheet, "Edit")
    assert form.inputs["stats"]["value"].startswith("Strength: 9\nDexterity: \nConstitution: 14")
    refusal = await form.submit(stats="CON 15\nDEX 99")
    form = await game.ann.press(refusal, "Correct it")
    assert form.inputs["stats"]["value"] == "CON 15\nDEX 99"
    sheet = await form.submit(stats="CON 15\nDEX 19")
    assert "Dexterity **19**\nConstitution **15**" in sheet
    assert "Strength **" not in sheet


async def test_a_point_spent_while_the_form_is_open_stays_spent(game):
    form = await game.ann.press(await game.ann.ok("skill sheet", stats="hero points 2"), "Edit")
    await game.ann.ok("skill save", difficulty=10, hero_point=True)
    sheet = await form.submit(stats=form.inputs["stats"]["value"] + "\nswim 1")
    assert "hero points **1**" in sheet


async def test_a_card_says_when_the_sheet_has_changed_since_the_last_open_save(game):
    await game.ann.ok("pool sheet", stats="Grit 1")
    flags = []
    for stats in ("Grit 2", "Grit 2", "Grit 9", "Grit 9"):
        await game.ann.ok("pool sheet", stats=stats)
        flags.append("sheet changed" in await game.ann.ok("pool save", rating="Grit", difficulty=5))
    assert flags == [False, False, True, False]


async def test_an_exact_name_beats_a_prefix(game):
    await game.ann.ok("character create", name="Mirabel")
    assert "already" in await game.bob.refused("character create", name="mira")
    assert "Mira ·" in await game.gm.ok("codex save", who="MIRA", dc=10)
    assert "Mirabel ·" in await game.gm.ok("codex save", who="mirab", dc=10)
    assert "could be" in await game.gm.refused("codex save", who="mir", dc=10)
    assert "Did you mean Tor" in await game.gm.refused("codex save", who="Tro", dc=10)


@pytest.mark.parametrize(
    ("name", "typed", "shown"),
    [
        ("Zoë O’Hara", "zoe o'hara", "Zoë O’Hara"),
        ('"Lucky" Jim', "“lucky” jim", '"Lucky" Jim'),
        ("🔥 Ember", "ember", "🔥 Ember"),
        ("Smith, John", "smith, john", "Smith, John"),
        ("**a** _b_ ||c||", "**a** _b_ ||c||", r"\*\*a\*\* \_b\_ \|\|c\|\|"),
        ("[x](https://a.example)", "[x]", r"\[x\](https\://a.example)"),
        ("@everyone <@&1>", "@everyone", "@\u200beveryone \\<@&1>"),
        ("Robert'); DROP TABLE sheets;--", "robert", "Robert'); DROP TABLE sheets;--"),
        ("Unit x4", "unit x4", "Unit x4"),
    ],
)
async def test_awkward_names_are_kept_shown_as_text_and_found_again(game, name, typed, shown):
    await game.ann.ok("character create", name=name)
    card = await game.gm.ok("codex save", who=f"{typed}, Tor", dc=10, against=name)
    assert f"**{shown}**" in card
    assert not any([card.stored.mention_everyone, card.stored.ping_role_ids, card.stored.ping_user_ids])
    assert (await game.gm.export())[0]["character"] == name


@pytest.mark.parametrize("name", [" ", "\u200b\u200d", "\u3164\u2800", "party", "None", "x" * 51, ",,"])
async def test_names_that_cannot_be_used(game, name):
    await game.ann.refused("character create", name=name)


async def test_use_rename_delete_and_restore(game):
    await game.ann.ok("pool sheet", stats="Grit 3")
    await game.ann.ok("character create", name="Spare")
    await game.ann.ok("character use", name="mira")
    await game.ann.ok("character rename", new_name="Mirabel")
    await game.ann.ok("character delete", name="Mirabel")
    assert "Mirabel" not in await game.ann.ok("character list")
    await game.ann.refused("pool sheet")
    await game.bob.refused("character restore", name="Mirabel")
    await game.bob.ok("character create", name="Mirabel")
    await game.ann.refused("character restore")
    await game.bob.ok("character delete", name="Mirabel")
    assert await game.ann.suggestions("character restore", "name") == ["Mirabel"]
    await game.ann.ok("character restore", name="Mirabel")
    assert "Grit **3**" in await game.ann.ok("pool sheet")
    await game.ann.ok("character use", name="none")
    assert "Nobody is in the party" in await game.gm.refused("codex call", dc=10)


async def test_only_its_owner_and_the_gm_may_touch_a_character(game):
    for person in (game.bob, game.admin):
        await person.refused("pool sheet", who="Mira", stats="Grit 9")
        await person.refused("pool save", who="Mira", difficulty=5)
        await person.refused("character delete", name="Mira")
        await person.refused("character use", name="Mira")
    await game.gm.ok("pool sheet", who="Mira", stats="Grit 9")
    await game.gm.ok("character create", name="Gift", owner=game.bob)
    assert "Gift" in await game.bob.ok("character list")


async def test_autocomplete_gives_the_best_25_of_60(game):
    for number in range(60):
        await game.ann.ok("character create", name=f"{'Old ' * (number % 2)}Knight {number}")
    found = await game.ann.suggestions("pool save", "who", "kni")
    assert len(found) == 25
    assert all(name.startswith("Knight") for name in found)
    assert await game.bob.suggestions("pool save", "who") == ["Tor"]
    assert (await game.gm.suggestions("pool save", "who", "Mira, to"))[0] == "Mira, Tor"
    listed = await game.ann.ok("character list")
    assert "Page 2 of" in await game.ann.press(listed, "Next")


async def test_a_long_sheet_has_pages(game):
    stats = ", ".join(f'"{"*" * 25} {chr(97 + n // 26)}{chr(97 + n % 26)}" {n}' for n in range(100))
    sheet = await game.ann.ok("pool sheet", stats=stats)
    assert "Page 2 of" in await game.ann.press(sheet, "Next")
    assert len((await game.ann.press(sheet, "Edit")).inputs["stats"]["value"]) <= 4000
    assert "limit is 100" in await game.ann.refused("pool sheet", stats="One more 1")


async def test_one_server_never_sees_anothers_characters(game):
    other = await game.another_server()
    ann = other.join(game.ann.user)
    await other.admin.ok("gm add", user=ann)
    assert await ann.suggestions("pool save", "who", "m") == []
    await ann.refused("pool sheet", who="Mira")
    await ann.ok("character create", name="Mira")
    await ann.ok("pool sheet", stats="Grit 9")
    assert "Grit **9**" not in await game.ann.ok("pool sheet")


async def test_everything_survives_a_restart(game):
    sheet = await game.ann.ok("pool sheet", stats="Grit 3")
    await game.ann.ok("pool save", rating="Grit", difficulty=5, secrecy="blind")
    before = await game.gm.export()
    await game.restart()
    assert await game.gm.export() == before
    assert (await game.ann.press(sheet, "Edit")).inputs["stats"]["value"] == "hp: \nGrit: 3"


async def test_a_gm_touches_only_characters_that_were_brought_to_their_table(game):
    elsewhere, rival = game.guild.create_text_channel("other game"), game.join("rival")
    await game.admin.ok("table create", where=elsewhere)
    await game.admin.ok("gm add", user=rival, where=elsewhere)
    for command, options in {
        "character use": {"name": "Tor"},
        "character delete": {"name": "Tor"},
        "character rename": {"name": "Tor", "new_name": "Fool"},
        "character give": {"name": "Tor", "player": rival},
        "character export": {"who": "Tor"},
        "character import": {"file": ("c.csv", b"name,ruleset,CON\nTor,codex,3\n")},
        "codex sheet": {"who": "Tor", "stats": "CON 3"},
        "codex save": {"who": "Tor", "dc": 10},
        "effect add": {"who": "Tor", "name": "Curse", "bonus": "-5"},
    }.items():
        assert "doesn't play at this table" in await rival.refused(command, where=elsewhere, **options)
    assert await rival.suggestions("sheet", "who", where=elsewhere) == []
    await game.bob.ok("character use", name="Tor", where=elsewhere)
    await rival.ok("codex sheet", who="Tor", stats="CON 3", where=elsewhere)
    await game.bob.ok("character use", name="none", where=elsewhere)
    assert "another table" in await rival.refused("character delete", name="Tor", where=elsewhere)


async def test_an_owner_hears_of_what_others_do_to_their_character(game):
    await game.bob.ok("codex sheet", stats="CON 10")
    await game.gm.ok("codex sheet", who="Tor", stats="CON 10")
    assert game.bob.dms == []
    await game.gm.ok("codex sheet", who="Tor", stats="CON 3")
    await game.gm.ok("pool gear", who="Tor", name="Millstone", bonus="-2")
    await game.gm.ok("character rename", name="Tor", new_name="Thor")
    await game.gm.ok("character delete", name="Thor")
    await game.gm.ok("character restore", name="Thor")
    news = ["Constitution 3", "Millstone", "renamed Tor to Thor", "deleted Thor", "restored Thor"]
    assert all(says in message for says, message in zip(news, game.bob.dms, strict=True))


async def test_nothing_is_destroyed_or_given_away_on_part_of_a_name(game):
    await game.gm.ok("npc add", name="Goblin", count=3)
    assert "Did you mean Mira" in await game.ann.refused("character delete", name="Mir")
    assert "Did you mean Mira" in await game.ann.refused("character give", name="ira", player=game.bob)
    assert "Did you mean Goblin" in await game.gm.refused("npc remove", name="gob")
    await game.gm.refused("npc remove", name="Goblin 2")


async def test_a_character_is_given_with_their_sheet_and_their_place_in_a_call(game):
    await game.ann.ok("pool sheet", stats="Grit 3")
    call = await game.gm.ok("pool call", rating="Grit", difficulty=10, who="Mira")
    await game.bob.refused("character give", name="Mira", player=game.bob)
    await game.ann.ok("character give", name="Mira", player=game.bob)
    assert "gave Mira to you" in game.bob.dms[-1]
    await game.ann.refused("pool sheet", who="Mira")
    assert (await game.ann.press(call, "Roll")).refused
    game.dice.load(7)
    assert "d20 7 + Grit 3 = 10" in await game.bob.press(call, "Roll")
    assert "Tor · pool sheet" in await game.bob.ok("pool sheet")
    await game.gm.ok("npc add", name="Wolves", count=3)
    assert "is a group" in await game.gm.refused("character give", name="Wolves", player=game.ann)
    await game.gm.ok("npc add", name="Squire")
    await game.gm.press(await game.gm.ok("character give", name="Squire", player=game.ann), "Give")
    assert "Squire · pool sheet" in await game.ann.ok("pool sheet")


async def test_a_familiar_is_in_the_party_beside_the_active_character(game):
    await game.ann.ok("character create", name="Owl")
    await game.ann.ok("character use", name="Mira")
    assert "Owl" not in await game.gm.ok("pool call", difficulty=10)
    await game.ann.ok("character use", name="Owl", also=True)
    assert "Mira · pool sheet" in await game.ann.ok("pool sheet")
    call = await game.gm.ok("pool call", difficulty=10)
    assert "3 waiting" in call
    await game.ann.press(call, "Roll")
    assert "1 waiting" in call
    await game.ann.ok("character use", name="none")
    assert "Owl" not in await game.gm.ok("pool save", difficulty=10, who="party")


async def test_a_modifier_or_a_misspelling_never_reaches_a_sheet(game):
    assert "the score itself" in await game.ann.refused("codex sheet", stats="CON +2")
    form = await game.ann.press(await game.ann.refused("codex save", mechanic="Burn", dc=14), "Fill in and roll")
    assert "the score itself" in await form.submit(Constitution="+2")
    assert "Constitution **16**" in await game.ann.ok("codex sheet", stats="CON 16 (+3)")
    await game.ann.ok("pool sheet", stats="Reflex 13")
    assert "Did you mean Reflex" in await game.ann.refused("pool sheet", stats="Reflx 14")
    refusal = await game.ann.refused("pool save", rating="Reflx", difficulty=10)
    assert "Did you mean Reflex" in refusal
    assert refusal.buttons == []
    for stats in ("Reflex-13", "spells 1 5"):
        await game.ann.refused("pool sheet", stats=stats)
    assert (await game.ann.ok("pool sheet", stats="**Skills** Stealth +6")).buttons == ["Import", "Cancel"]
    sheet = await game.ann.ok("pool sheet", stats="Grit 13. Charm 12; 力量\uff1a13\uff0c敏捷\uff1a12")
    assert "sheet\nReflex **13**\nGrit **13**\nCharm **12**\n力量 **13**\n敏捷 **12**\n#" in sheet


async def test_the_lines_that_the_edit_box_opens_with_give_way_to_what_is_added(game):
    sheet = await game.ann.ok("codex sheet", stats="STR 9, WIS 7")
    form = await game.ann.press(sheet, "Edit")
    sheet = await form.submit(stats=form.inputs["stats"]["value"] + "\nSTR 18, DEX 12")
    assert "Strength **18**\nDexterity **12**\nWisdom **7**" in sheet


async def test_the_table_of_dcs_is_shown_on_a_look_and_not_after_an_edit(game):
    assert "```" not in await game.ann.ok("codex sheet", stats="STR 18, DEX 12, INT 16")
    assert "```" in await game.ann.ok("codex sheet")
