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
    assert (await empty.admin.ok("help")).buttons == ["Make a character"]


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
    stats = ", ".join(f"{'*' * 25} {chr(97 + n // 26)}{chr(97 + n % 26)} {n}" for n in range(100))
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
    assert (await game.ann.press(sheet, "Edit")).inputs["stats"]["value"] == "Grit: 3"
