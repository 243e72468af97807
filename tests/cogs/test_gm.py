async def test_only_a_manager_or_a_gm_appoints_and_it_is_public(game):
    await game.ann.refused("gm add", user=game.ann)
    announcement = await game.gm.ok("gm add", user=game.ann)
    assert not announcement.private
    assert f"<@{game.ann.id}>" in await game.bob.ok("gm list")
    await game.gm.refused("gm add", role=game.guild.default_role)
    await game.gm.refused("gm add")


async def test_an_appointment_made_out_of_sight_is_announced_in_the_home_channel(game):
    backroom = game.guild.create_text_channel("backroom")
    await game.admin.ok("gm add", user=game.admin, where=backroom)
    assert f"<@{game.admin.id}> is now a GM" in game.public()[-1]


async def test_with_no_gm_hidden_saves_are_refused(empty):
    for secrecy in ("hidden-dc", "private", "blind", "secret"):
        await empty.ann.refused("codex save", dc=10, secrecy=secrecy)
    await empty.ann.ok("codex save", dc=10)


async def test_what_each_level_of_secrecy_shows(game):
    everything = ("Failure", "d20 7", "DC 19", "Gas")
    for secrecy, channel, owner in [
        ("open", everything, everything),
        ("hidden-dc", ("Failure", "d20 7", "Gas"), ("Failure", "d20 7", "Gas")),
        ("private", (), everything),
        ("blind", (), ()),
    ]:
        game.dice.load(7)
        reply = await game.ann.ok("codex save", dc=19, against="Gas", secrecy=secrecy)
        assert reply.private is (secrecy != "open")
        assert tuple(fact for fact in everything if fact in game.card) == channel
        assert tuple(fact for fact in everything if fact in game.card or fact in reply) == owner
        assert "Mira" in game.card
        if secrecy != "open":
            assert game.card.stored.interaction_metadata is None
            assert all(fact in game.gm.dms[-1] for fact in (*everything, "Test Server · main table"))
    assert len(game.gm.dms) == 3
    await game.ann.refused("codex save", dc=19, secrecy="secret")


async def test_a_private_save_rolled_by_the_gm_goes_to_its_owner(game):
    await game.gm.ok("codex save", who="party", dc=19, secrecy="private", rolled="7 20")
    assert "Failure" in game.ann.dms[0]
    assert "Success" not in game.ann.dms[0]
    assert "Success" in game.bob.dms[0]


async def test_a_secret_save_leaves_no_trace(game):
    public = len(game.public())
    await game.gm.ok("codex save", who="Mira", dc=10, secrecy="secret", against="Curse")
    assert len(game.public()) == public
    for person in (game.ann, game.admin):
        assert await person.export() == []
        assert await person.suggestions("codex save", "against") == []
        await person.refused("gm inbox")
    assert "Curse" in await game.gm.ok("gm inbox")


async def test_closed_dms_lose_nothing(game):
    game.close_dms(game.gm)
    await game.gm.ok("mixed save", who="Mira", need=11, against="Poison")
    assert [seen.private for seen in game.gm.followups] == [True]
    assert "/gm inbox" in game.gm.followups[0]
    await game.ann.ok("codex save", dc=10, secrecy="blind", against="Trap")
    assert game.ann.followups == []
    inbox = await game.gm.ok("gm inbox")
    assert "couldn't DM you" in game.gm.followups[0]
    assert "Poison" in inbox
    assert "Trap" in inbox
    assert not any("Trap" in seen or "Poison" in seen for seen in game.public())
    await game.gm.ok("gm list")
    assert game.gm.followups == []


async def test_a_dm_that_fails_for_a_moment_is_sent_later(game):
    game.env.inject_error("POST", f"/channels/{game.gm.user.dm_channel.id}/messages", status=503)
    await game.ann.ok("codex save", dc=10, secrecy="blind")
    await game.env.advance_time(31)
    assert len(game.gm.dms) == 1


async def test_a_gm_who_is_removed_or_has_left_gets_nothing_more(game):
    leaver = game.join("leaver")
    await game.admin.ok("gm add", user=leaver)
    await game.admin.ok("gm add", user=game.admin)
    await game.gm.ok("codex call", dc=10, secrecy="blind")
    call, copy, before = game.card, game.gm.dms[-1], game.gm.dms[-1].text
    await game.admin.ok("gm remove", user=game.gm)
    game.guild.remove_member(leaver.member)
    await game.ann.press(call, "Roll")
    await game.ann.ok("codex save", dc=10, secrecy="blind")
    assert [seen.text for seen in game.gm.dms if seen.stored.embeds] == [before]
    assert not any(seen.stored.embeds for seen in leaver.dms)
    assert (await game.gm.press(copy, "Ruling…")).refused
    for person in (game.gm, leaver):
        assert (await person.dm("gm inbox")).refused
        assert await person.suggestions("gm ruling", "save", in_dm=True) == []
    assert (await game.gm.last_roll())["outcome"] is None
    assert (await game.admin.last_roll())["outcome"] is not None


async def test_a_role_makes_gms_in_the_server_and_in_dms(game):
    role = game.guild.create_role("Keepers")
    keeper = game.join("keeper", roles=[role])
    await game.admin.ok("gm add", role=role)
    await keeper.ok("gm list")  # Discord doesn't say who holds a role, so this is how the bot learns of them.
    assert "GM's copy" in await keeper.dm("codex save", who="Mira", dc=10)
    await game.ann.ok("codex save", dc=10, secrecy="blind", against="Trap")
    assert "Trap" in keeper.dms[-1]
    assert "Trap" in await keeper.ok("gm inbox")
    await game.admin.ok("gm remove", role=role)
    assert (await keeper.dm("gm inbox")).refused


async def test_from_dms_a_save_is_secret_unless_the_gm_says_otherwise(game):
    public = len(game.public())
    reply = await game.gm.dm("codex save", who="Mira", dc=10)
    assert "Test Server · main table" in reply
    assert (len(game.public()), len(game.gm.dms)) == (public, 1)
    await game.gm.rule(reply, "Reroll")
    assert "Rolled again" in reply
    await game.gm.dm("codex save", who="Mira", dc=10, secrecy="open")
    assert "DC 10" in game.card
    await game.gm.dm("codex call", dc=12)
    assert "Roll" in game.card.buttons


async def test_from_dms_who_picks_the_table(game):
    other = await game.another_server("Tuesday game")
    gm, ann = other.join(game.gm.user), other.join(game.ann.user)
    await other.admin.ok("gm add", user=gm)
    await ann.ok("character create", name="Mira")
    assert sorted(await game.gm.suggestions("codex save", "who", "mi", in_dm=True)) == [
        "Mira · Test Server",
        "Mira · Tuesday game",
    ]
    assert "Tuesday game" in await game.gm.dm("codex save", who="Mira · Tuesday game", dc=10)
    save = await game.gm.dm("codex save", who="Tor", dc=10)
    assert "Test Server" in save
    question = await game.gm.dm("codex save", who="Mira", dc=10)
    assert "Tuesday game · main table\nMira · Save" in await game.gm.press(question, "Tuesday game · main table")
    assert "Test Server" in await game.gm.dm("gm ruling", save=save.id, action="void")
    await game.gm.dm("gm table", name="tuesday")
    assert "Tuesday game" in await game.gm.dm("codex save", who="Mira", dc=10)
    await game.gm.ok("gm table")
    assert "Test Server" in await game.gm.dm("gm inbox")


async def test_anyone_can_roll_and_get_help_in_dms_and_nothing_else(game):
    game.dice.load(3, 4)
    assert "🎲 10" in await game.ann.dm("roll", dice="2d6+3 dragon fire")
    assert "/roll" in await game.ann.dm("help")
    assert "Mechanics" in await game.ann.dm("codex rules")
    assert (await game.ann.dm("codex save", dc=10)).refused


async def test_permissions_are_checked_before_rolling(game):
    muted = game.mute_channel()
    assert "Send Messages" in await game.gm.refused("mixed save", who="Mira", need=11, where=muted)
    await game.gm.refused("codex call", dc=11, secrecy="hidden-dc", where=muted)
    await game.gm.ok("codex save", dc=11, where=muted)
    await game.gm.ok("codex save", dc=11, secrecy="secret", where=muted)


async def test_removing_a_gm_who_keeps_a_gm_role_says_so(game):
    role = game.guild.create_role("Keepers")
    keeper = game.join("keeper", roles=[role])
    await game.admin.ok("gm add", role=role)
    await game.admin.ok("gm add", user=keeper)
    assert f"still a GM through <@&{role.id}>" in await game.admin.ok("gm remove", user=keeper)


async def test_a_gm_who_left_is_not_one_on_coming_back(game):
    game.bot.world.clock = lambda: game.env.now().timestamp()
    await game.admin.ok("gm add", user=game.gm)
    game.guild.remove_member(game.gm.member)
    game.env.backend.advance_clock(2 * 3600)
    back = game.join(game.gm.user)
    await back.refused("gm inbox")
    await game.admin.ok("gm add", user=back)
    await back.ok("gm inbox")


async def test_a_call_whose_gm_was_removed_goes_to_those_who_remain(game):
    await game.gm.ok("codex call", dc=10, secrecy="blind", who="Mira")
    call = game.card
    await game.admin.ok("gm add", user=game.admin)
    await game.admin.ok("gm remove", user=game.gm)
    public, later = len(game.public()), game.bot.world.clock() + 3600
    game.bot.world.clock = lambda: later
    await game.ann.press(call, "Roll")
    assert "DC 10" in game.admin.dms[-1]
    assert [seen.stored.ping_user_ids for seen in game.public()[public:]] == [[]]


async def test_a_dm_that_was_opened_too_fast_is_sent_later(game):
    game.env.inject_error("POST", "/users/@me/channels", status=400, code=40003)
    await game.ann.ok("codex save", dc=10, secrecy="blind")
    await game.env.advance_time(31)
    assert len(game.gm.dms) == 1


async def test_a_gm_can_bench_an_absent_player_and_bring_them_back(game):
    await game.ann.refused("character use", name="none", player=game.bob)
    await game.gm.ok("character use", name="none", player=game.bob)
    assert "Tor" not in await game.gm.ok("codex call", dc=10)
    await game.gm.ok("character use", name="Tor")
    assert "Tor" in await game.gm.ok("codex call", dc=10)


async def test_a_gm_by_role_gets_a_players_hidden_saves_like_any_other(empty):
    game, role = empty, empty.guild.create_role("Keepers")
    keeper = game.join("keeper", roles=[role])
    await game.admin.ok("gm add", role=role)
    await game.ann.ok("character create", name="Mira")
    await game.ann.ok("codex save", dc=10, secrecy="blind", against="Trap")
    await keeper.ok("effect add", who="Mira", name="Curse", bonus="-5", hidden=True)
    assert any("Trap" in seen for seen in keeper.dms)
    game.dice.load(12)
    card = await game.ann.ok("codex save", dc=10)
    await keeper.press(keeper.dms[-1], "Reveal and amend")
    assert "❌ Failure" in card


async def test_filling_in_for_a_secret_save_leaves_no_trace(game):
    await game.ann.ok("codex sheet", stats="STR 10")
    await game.ann.ok("codex save", ability="STR", dc=10)
    sheet = (await game.ann.ok("codex sheet")).text
    refusal = await game.gm.refused("codex save", who="Mira", ability="WIS", dc=10, secrecy="secret", rolled="7")
    copy = await (await game.gm.press(refusal, "Fill in and roll")).submit(Wisdom="16")
    assert "= 10" in copy
    game.dice.load(1)
    assert "= 4" in await game.gm.rule(copy, "Reroll")
    assert (await game.ann.ok("codex sheet")).text == sheet
    assert "sheet changed" not in await game.ann.ok("codex save", ability="STR", dc=10)
    assert game.ann.dms == []


async def test_hidden_saves_are_refused_once_the_only_gm_is_found_to_have_left(game):
    game.guild.remove_member(game.gm.member)
    await game.ann.ok("codex save", dc=10, secrecy="blind")
    assert "this table has none" in await game.ann.refused("codex save", dc=10, secrecy="blind")


async def test_a_removed_gm_with_closed_dms_still_hears_of_it(game):
    await game.gm.ok("roll", dice="d20", secrecy="secret")
    game.close_dms(game.gm)
    await game.admin.ok("gm remove", user=game.gm)
    await game.gm.ok("roll", dice="d6")
    assert "appointed or removed a GM" in game.gm.followups[0]
