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


async def test_a_home_is_lent_to_a_table_that_takes_its_channel_and_given_back(game):
    async def home():
        return (await game.gm.ok("table settings", where=lobby)).text.split("Home channel: ")[1].splitlines()[0]

    category, lobby = game.guild.create_category("Campaign"), game.guild.create_text_channel("lobby")
    play, talk = (game.guild.create_text_channel(name, category=category) for name in ("play", "talk"))
    await game.gm.ok("table create", name="Tuesday")
    assert await home() == "not set"
    await game.gm.ok("table remove")
    assert await home() == game.channel.mention
    assert "Tuesday" in await game.gm.ok("table create")
    await game.gm.ok("table remove")

    await game.gm.ok("table settings", home=play)
    assert "has no home channel now" in await game.gm.ok("table create", category=True, where=talk)
    await game.gm.ok("table remove", where=talk)
    assert await home() == play.mention


async def test_a_reset_keeps_the_chart_and_the_table_hears_of_rules_changed_from_dms(game):
    await game.gm.ok("table settings", ruleset="codex")
    assert "**sealed**" in await game.gm.ok("table settings", chart="sealed")
    await game.gm.dm("table rules", ruleset="mixed", values="damage on success negates")
    assert "damage on success: negates" in game.public()[-1]
    await game.gm.dm("table rules", ruleset="mixed", reset=True)
    assert "now chart: sealed." in game.public()[-1]
    assert "uses the sealed chart" in await game.ann.ok("mixed rules")
    await (await game.gm.ok("table rules", ruleset="mixed")).submit(values="damage on success: half")
    assert "uses the written chart" in await game.ann.ok("mixed rules")


async def test_house_numbers_are_understood_or_refused(game):
    for typed in ("graded minus 20%", "Graded-Minus=\uff12\uff10", "graded_minus: +20"):
        assert "graded minus: 20." in await game.gm.ok("table rules", ruleset="percentile", values=typed)
    for ruleset, typed in [
        ("percentile", "graded minus"),
        ("percentile", "graded minus 1/2"),
        ("percentile", "graded minus 12.5"),
        ("percentile", "graded minus -5"),
        ("percentile", "graded minus 20 please"),
        ("percentile", "graded minus 20, graded minus 30"),
        ("percentile", "gradd minus 30"),
        ("percentile", "30"),
        ("percentile", ","),
        ("d20", "round seconds 1 minute"),
        ("d20", "round seconds 0"),
        ("d20", "graded minus 30"),
        ("mixed", "chart secret"),
        ("mixed", "damage on success none"),
        ("roll", "anything 1"),
    ]:
        assert (await game.gm.do("table rules", ruleset=ruleset, values=typed)).refused, typed
    assert "Success Minus 20%" in await game.ann.ok("percentile rules")


async def test_the_short_commands_follow_the_tables_ruleset(game):
    await game.ann.refused("table settings", ruleset="pool")
    for ruleset in ("pool", "codex"):
        assert f"Ruleset: **{ruleset}**" in await game.gm.ok("table settings", ruleset=ruleset)
        await game.ann.ok("save", target=10)
        assert (await game.ann.last_roll())["ruleset"] == ruleset


async def test_every_sitting_gm_hears_of_a_change_of_gms_wherever_home_is(game):
    role, nook = game.guild.create_role("GMs"), game.guild.create_text_channel("nook")
    co = game.join("co", roles=[role])
    await game.gm.ok("gm add", role=role)
    await co.ok("gm list")
    await game.admin.ok("table settings", home=nook, where=nook)
    await game.admin.ok("gm add", user=game.admin, where=nook)
    assert all(f"<@{game.admin.id}> is now a GM" in each.dms[-1] for each in (game.gm, co))
    await game.admin.ok("gm remove", user=game.gm, where=nook)
    assert all(f"<@{game.gm.id}> is no longer a GM" in each.dms[-1] for each in (game.gm, co))
    await game.admin.press(await game.admin.ok("privacy forget"), "Forget me")
    assert "is no longer a GM" in co.dms[-1]
    assert "erased their data" in co.dms[-1]
    await game.admin.ok("gm remove", role=role, where=nook)
    assert f"<@&{role.id}> is no longer a GM" in co.dms[-1]


async def test_the_list_of_gms_lets_a_client_show_their_names_and_drops_a_deleted_role(game):
    role = game.guild.create_role("Gone")
    await game.gm.ok("gm add", role=role)
    game.env.backend.delete_role(game.guild.id, role.id)
    await game.env.settle()
    listed = await game.ann.ok("gm list")
    assert str(role.id) not in listed
    assert f"<@{game.gm.id}>" in listed
    assert [user.id for user in listed.handle.message.mentions] == [game.gm.id]


async def test_a_dm_means_the_table_named_or_else_the_one_chosen_or_else_asks(game):
    async def counts():
        return [len(await game.gm.export(where=where)) for where in (game.channel, second)]

    second = game.guild.create_text_channel("thursday")
    await game.gm.ok("table create", where=second)
    await game.gm.ok("npc add", name="Imp", where=second)
    await game.ann.ok("character use", name="Mira", where=second)
    await game.gm.dm("codex save", who="Imp", dc=10)
    await game.gm.dm("codex save", who="Tor", dc=10)
    assert await counts() == [1, 1]
    assert "Mira · thursday" in await game.gm.suggestions("codex save", "who", "Mir", in_dm=True)
    await game.gm.dm("codex save", who="Mira · thursday", dc=10)
    question = await game.gm.dm("codex save", who="Mira", dc=10)
    assert await counts() == [1, 2]
    await game.gm.press(question, "Test Server · main table")
    assert await counts() == [2, 2]
    await game.gm.dm("gm table", name="thurs")
    await game.gm.dm("codex save", who="Mira", dc=10)
    await game.gm.dm("codex save", who="Tor", dc=10)
    assert await counts() == [3, 3]
    await game.admin.ok("gm remove", user=game.gm, where=second)
    assert "can't find" in await game.gm.dm("codex save", who="Imp", dc=10)


async def test_a_strangers_dm_asks_discord_nothing(game):
    await game.gm.ok("gm add", role=game.guild.create_role("GMs"))
    before = len(game.env.http_requests)
    for command in ("gm inbox", "table settings", "history list", "gm table", "fairness status"):
        assert "⚠️" in await game.ann.dm(command)
    assert await game.ann.suggestions("codex save", "who", in_dm=True) == []
    assert not [request for request in game.env.http_requests[before:] if "/guilds/" in request.path]


async def test_a_home_where_the_bot_cant_post_comes_with_advice(game):
    await game.gm.ok("table settings", home=game.mute_channel())
    assert "Send Messages" in game.gm.followups[0]


async def test_a_gm_with_closed_dms_hears_at_their_next_command_what_a_manager_did(game):
    await game.admin.ok("table settings", secrecy="open")
    assert "Settings changed" in game.gm.dms[-1]
    game.close_dms(game.gm)
    await game.admin.ok("table settings", secrecy="blind")
    for command in ("gm add", "gm remove"):
        await game.admin.ok(command, user=game.admin)
    await game.gm.ok("gm inbox")
    assert ("appointed or removed a GM" in game.gm.followups[0], "/table settings" in game.gm.followups[0]) == (
        True,
        True,
    )


async def test_a_gm_hears_of_house_rules_that_a_manager_changes(game):
    await game.admin.ok("table rules", ruleset="d20", values="round seconds 10")
    assert "round seconds: 10" in game.gm.dms[-1]


async def test_a_new_tables_card_appoints_to_that_table_wherever_it_is_posted(game):
    other = game.guild.create_text_channel("other")
    await game.admin.ok("table create", name="Tuesday", where=other)
    await game.admin.press(game.card, "I'm the GM")
    assert str(game.admin.id) not in await game.admin.ok("gm list")
    assert str(game.admin.id) in await game.admin.ok("gm list", where=other)


async def test_a_gm_with_closed_dms_hears_that_a_manager_changed_the_house_rules(game):
    game.close_dms(game.gm)
    await game.admin.ok("table rules", ruleset="d20", values="round seconds 10")
    await game.gm.ok("gm list")
    assert "/table rules" in game.gm.followups[0]


async def test_a_card_from_before_its_channel_became_a_table_says_whose_it_is(game):
    play = game.guild.create_text_channel("play")
    await game.env.settle()
    card = await game.gm.ok("time round", where=play)
    await game.admin.ok("table create", where=play)
    await game.admin.ok("gm add", user=game.ann, where=play)
    assert "belongs to another table, Test Server · main table" in await game.ann.press(card, "Next round")


async def test_a_manager_can_make_saves_more_secret_but_not_less(game):
    await game.admin.ok("table settings", secrecy="hidden-dc")
    for level in ("open", "private"):
        assert "less secret" in await game.admin.refused("table settings", secrecy=level)
    assert "open" in await game.gm.ok("table settings", secrecy="open")


async def test_a_manager_cannot_remove_a_table_whose_saves_are_hidden(game):
    await game.gm.ok("table create", name="Side")
    await game.gm.ok("table settings", secrecy="blind")
    assert "saves are hidden" in await game.admin.refused("table remove")
    assert "no longer a table" in await game.gm.ok("table remove")
