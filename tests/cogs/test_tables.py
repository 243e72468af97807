import discord


async def test_two_campaigns_on_one_server_share_nothing(game):
    second, keeper = game.guild.create_text_channel("thursday"), game.join("keeper")
    await game.ann.refused("table create", where=second)
    await game.admin.ok("table create", where=second)
    await game.admin.ok("gm add", user=keeper, where=second)
    await game.gm.ok("npc add", name="Dragon")
    await game.gm.ok("effect add", who="Mira", name="Bless", bonus="5")
    save = await game.gm.ok("codex save", who="Mira", dc=10, secrecy="blind")
    await game.gm.ok("preset add", name="Trap")
    await game.gm.refused("gm inbox", where=second)
    await keeper.refused("gm inbox")
    await keeper.refused("gm ruling", save=save.id, action="inspect", where=second)
    assert await keeper.export(where=second) == []
    for command in ("npc list", "effect list", "preset list"):
        assert "None" in await keeper.ok(command, where=second)
    assert "Nobody is in the party" in await keeper.refused("codex call", dc=10, where=second)
    await keeper.refused("codex save", who="Mira", dc=10, where=second)
    await keeper.refused("character delete", name="Mira", where=second)
    await game.ann.ok("character use", name="Mira", where=second)
    assert "Bless" not in await keeper.ok("codex save", who="Mira", dc=10, where=second)
    await game.gm.refused("table settings", home=second)


async def test_threads_forum_posts_and_voice_chats_follow_their_table(game):
    category = game.guild.create_category("Campaign")
    text = game.guild.create_text_channel("play", category=category)
    voice = game.guild.create_voice_channel("talk", category=category)
    forum = game.guild.create_forum_channel("logs")
    await game.env.settle()
    await game.admin.ok("table create", category=True, where=text)
    await game.bot.get_channel(text.id).create_thread(name="aside", type=discord.ChannelType.public_thread)
    await game.bot.get_channel(forum.id).create_thread(name="post", content="TableContext one")
    await game.env.settle()
    for place in (text, voice, text.threads[0], forum.threads[0]):
        await game.ann.ok("codex save", dc=10, where=place)
    assert len(await game.ann.export(where=text)) == 3
    assert len(await game.ann.export()) == 1
    await game.gm.ok("mixed save", who="Mira", need=9, where=forum.threads[0])
    assert "Mixed chart" in game.public(forum.threads[0])[-1]


async def test_a_removed_table_comes_back_whole(game):
    second = game.guild.create_text_channel("thursday")
    await game.gm.ok("table create", where=second)
    await game.gm.ok("codex save", dc=10, secrecy="secret", where=second)
    await game.gm.ok("table remove", where=second)
    assert await game.gm.export(where=second) == []
    await game.admin.ok("table create", where=second)
    assert len(await game.gm.export(where=second)) == 1
    assert await game.admin.export(where=second) == []
    await game.gm.refused("table remove")


async def test_settings(game):
    home = game.guild.create_text_channel("home")
    await game.ann.refused("table settings", typed_dice=True)
    await game.ann.refused("codex save", dc=10, rolled="20")
    await game.gm.ok("table settings", typed_dice=True, secrecy="hidden-dc", home=home)
    await game.ann.ok("codex save", dc=10, rolled="20")
    assert "typed in · unprompted · hidden-dc" in game.card
    await game.gm.dm("codex call", dc=10)
    call = game.public(home)[-1]
    await game.gm.ok("table settings", gm_only=True)
    await game.ann.refused("codex save", dc=10)
    await game.ann.ok("roll", dice="d20")
    assert not (await game.ann.press(call, "Roll")).refused
    assert "Only a GM starts saves: **yes**" in await game.bob.ok("table settings")


async def test_house_numbers_change_and_reset_and_earlier_saves_stand(game):
    async def target():
        await game.ann.ok("percentile item", material="pottery", attack="crushing-blow")
        return (await game.ann.last_roll())["target"]

    await target()
    form = await game.gm.ok("table rules", ruleset="percentile")
    await form.submit(values=form.inputs["values"]["value"].replace("blow: 8", "blow: 18"))
    await target()
    assert "graded plus" in await game.gm.refused(
        "table rules", ruleset="percentile", values="graded minus 9, graded plus 101"
    )
    assert "Success Minus 50%" in await game.ann.ok("percentile rules")
    await game.gm.refused("table rules", ruleset="skill", values="shock from 1")
    await game.ann.refused("table rules", ruleset="percentile", reset=True)
    await game.gm.ok("table rules", ruleset="percentile", reset=True)
    await target()
    assert [row["target"] for row in await game.ann.export()] == [8, 18, 8]


async def test_a_tables_own_gm_can_undo_its_removal(game):
    second, keeper = game.guild.create_text_channel("thursday"), game.join("keeper")
    await game.admin.ok("table create", where=second)
    await game.admin.ok("gm add", user=keeper, where=second)
    await keeper.ok("table remove", where=second)
    await game.gm.refused("table create", where=second)
    assert "back" in await keeper.ok("table create", where=second)
