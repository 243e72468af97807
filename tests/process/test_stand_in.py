"""The stand-in itself: tests and benchmarks prove nothing unless its limits bite."""

import asyncio
import io
from types import SimpleNamespace

import aiohttp
import discord as library
import pytest
import yarl

from bench.payloads import BOT_ID, channel_id, guild_id, role_id
from bench.stand_in import TOKEN, Drop, Fault, Hold, StandIn, until

GUILD, ANN = guild_id(0), 200
CHANNEL = channel_id(GUILD)
MESSAGES = f"/channels/{CHANNEL}/messages"
VIEW, SEND = 1 << 10, 1 << 11


@pytest.fixture
def clock():
    return SimpleNamespace(now=0)


@pytest.fixture
async def discord(clock):
    """With Discord's limits, on a clock that only the test moves."""
    async with StandIn(3).listening() as stand_in:
        stand_in.conditions.imitate_discord()
        stand_in.conditions.clock = lambda: clock.now
        yield stand_in


@pytest.fixture
async def call(discord):
    """Makes a bare request, with none of discord.py's pacing or retries."""

    async def request(method, path, **body):
        async with session.request(method, discord.api_url + path, json=body) as response:
            return SimpleNamespace(status=response.status, headers=response.headers, **await response.json())

    async with aiohttp.ClientSession(headers={"Authorization": f"Bot {TOKEN}"}) as session:
        yield request


@pytest.fixture
async def bot(discord, monkeypatch):
    """A discord.py client that does nothing by itself."""
    monkeypatch.setattr(library.http.Route, "BASE", discord.api_url)
    monkeypatch.setattr(library.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(discord.gateway_url))
    async with library.Client(intents=library.Intents(guilds=True), guild_ready_timeout=0.01) as client:
        client.before_identify_hook = lambda *_, **__: asyncio.sleep(0)
        running = asyncio.create_task(client.start(TOKEN))
        await client.wait_until_ready()
        yield client
    await running


async def receive(bot, acting):
    """Gives the interaction as the bot sees it, and the user's wait for its answer."""
    arrival, waiting = bot.wait_for("interaction"), asyncio.create_task(acting)
    return await arrival, waiting


async def code_of(request):
    with pytest.raises(library.HTTPException) as refusal:
        await request
    return refusal.value.code


async def test_a_channel_takes_five_messages_and_five_edits_in_five_seconds(discord, call, clock):
    sent = [await call("POST", MESSAGES, content="Hi") for _ in range(5)]
    assert [each.headers["X-RateLimit-Remaining"] for each in sent] == list("43210")
    clock.now = 1.5
    sixth = await call("POST", MESSAGES, content="Hi")
    assert (sixth.status, sixth.retry_after, vars(sixth)["global"]) == (429, 3.5, False)
    assert [sixth.headers[name] for name in ("Retry-After", "X-RateLimit-Scope")] == ["4", "user"]
    edits = [await call("PATCH", f"{MESSAGES}/{sent[0].id}", content="Ho") for _ in range(6)]
    assert [each.status for each in edits] == [200] * 5 + [429]
    assert (await call("POST", f"/channels/{channel_id(GUILD, 1)}/messages", content="Hi")).status == 200
    clock.now = 5
    await call("POST", MESSAGES, content="Last")
    assert [each.payload["content"] for each in discord.messages.in_channel(CHANNEL)] == ["Ho", *["Hi"] * 4, "Last"]


async def test_the_fifty_first_request_in_a_second_is_refused_unless_it_is_an_interactions(discord, bot, call, clock):
    clock.now = 10
    *allowed, refused = [await call("GET", "/users/@me") for _ in range(51)]
    assert {each.status for each in allowed} == {200}
    assert (refused.status, refused.retry_after, refused.headers["X-RateLimit-Global"]) == (429, 1, "true")
    interaction, _ = await receive(bot, discord.command(GUILD, ANN, "roll"))
    await interaction.response.send_message("Rolled")
    await interaction.followup.send("Again")
    clock.now = 11
    await call("GET", "/users/@me")
    log = [(each.at, each.counted, each.limited_by) for each in discord.requests[-4:]]
    assert log == [(10, True, "global"), (10, False, None), (10, False, None), (11, True, None)]


async def test_an_interaction_takes_one_answer_in_three_seconds_and_edits_for_fifteen_minutes(
    discord, bot, call, clock
):
    prompt, _ = await receive(bot, discord.command(GUILD, ANN, "roll"))
    late, _ = await receive(bot, discord.command(GUILD, ANN, "roll"))
    clock.now = 2.9
    await prompt.response.send_message("Rolled")
    assert (await call("POST", f"/interactions/{prompt.id}/{prompt.token}/callback", type=4)).code == 40060
    clock.now = 3.1
    assert await code_of(late.response.send_message("Rolled")) == 10062
    assert await code_of(late.original_response()) == 10015
    clock.now = 899
    assert (await prompt.edit_original_response(content="Amended")).content == "Amended"
    clock.now = 901
    assert await code_of(prompt.edit_original_response(content="Void")) == 50027
    discord.conditions.answer_within = 0
    assert (await discord.command(GUILD, ANN, "roll")).expired


async def test_a_deferral_keeps_its_visibility_and_its_files_can_be_downloaded(discord, bot):
    interaction, waiting = await receive(bot, discord.command(GUILD, ANN, "export"))
    await interaction.response.defer(ephemeral=True)
    (message,) = discord.messages.in_channel(CHANNEL)
    assert (message.loading, waiting.done()) == (True, False)
    sent = await interaction.followup.send("Secret", file=library.File(io.BytesIO(bytes(2 << 20)), "out.zip"))
    assert (await waiting).original is message
    assert (sent.id, message.loading, message.ephemeral) == (message.id, False, True)
    assert await sent.attachments[0].read() == bytes(2 << 20)
    assert await code_of(bot.get_channel(CHANNEL).fetch_message(message.id)) == 10008


async def test_a_form_from_a_button_can_update_the_pressed_message(discord, bot):
    buttons = library.ui.View().add_item(library.ui.Button(label="Edit"))
    card = await bot.get_channel(CHANNEL).send("Before", view=buttons)
    interaction, pressing = await receive(bot, discord.press(GUILD, ANN, discord.posted[0], "Edit"))
    name = library.ui.TextInput(custom_id="name", default="Mira")
    tick = library.ui.Checkbox(custom_id="tick")
    pick = library.ui.Select(custom_id="pick", options=[library.SelectOption(label="Fire", value="f")])
    several = library.ui.CheckboxGroup(custom_id="several", options=[library.CheckboxGroupOption(label="Edge")])
    form = library.ui.Modal(title="Edit")
    for each in (name, tick, pick, several):
        form.add_item(library.ui.Label(text=each.custom_id, component=each))
    form.on_submit = lambda later: later.response.edit_message(content="After")
    await interaction.response.send_modal(form)
    answer = await discord.submit(await pressing, tick=True, pick="Fire", several=["Edge"])
    assert (name.value, tick.value, pick.values, several.values) == ("Mira", True, ["f"], ["Edge"])
    assert [version.body["content"] for version in answer.original.versions] == ["Before", "After"]
    assert (await card.fetch()).components[0].children[0].label == "Edit"


async def test_trouble_can_come_before_or_after_a_request_takes_effect(discord, call):
    discord.faults += [Fault(MESSAGES, code=50001, times=1), Fault(MESSAGES, 502, times=1, after=True)]
    discord.faults += [Drop(MESSAGES, times=1, after=True), hold := Hold(MESSAGES)]
    refused = await call("POST", MESSAGES, content="Refused")
    assert (refused.status, refused.code) == (403, 50001)
    assert (await call("POST", MESSAGES, content="Landed")).status == 502
    with pytest.raises(aiohttp.ClientConnectionError):
        await call("POST", MESSAGES, content="Dropped")
    sending = asyncio.create_task(call("POST", MESSAGES, content="Held"))
    await until(lambda: hold.held)
    assert [each["content"] for each in discord.posted] == ["Landed", "Dropped"]
    hold.release()
    assert (await sending).id == discord.posted[2]["id"]


async def test_an_enforced_nonce_stops_a_repeat_for_a_while(discord, call, clock):
    dm = int((await call("POST", "/users/@me/channels", recipient_id=ANN)).id)
    assert (await call("POST", f"/channels/{ANN}/messages", content="Lost")).code == 10003
    for clock.now, enforced in ((0, True), (1, True), (2, False), (3_600, True)):
        await call("POST", f"/channels/{dm}/messages", content="Hi", nonce="n", enforce_nonce=enforced)
    assert [message.sent_at for message in discord.dms_to(ANN)] == [0, 2, 3_600]


async def test_members_roles_and_overwrites_decide_what_the_bot_gets(discord, bot):
    guild, server, role = bot.get_guild(GUILD), discord.server(GUILD), role_id(GUILD, 1)
    server.set_roles(ANN, [role])
    assert [each.id for each in (await guild.fetch_member(ANN)).roles] == [GUILD, role]
    server.leave(ANN)
    assert await code_of(guild.fetch_member(ANN)) == 10007
    await discord.set_overwrite(CHANNEL, GUILD, deny=VIEW | SEND)
    assert await code_of(bot.fetch_channel(CHANNEL)) == 50001
    await discord.set_overwrite(CHANNEL, BOT_ID, allow=VIEW)
    channel = await bot.fetch_channel(CHANNEL)
    assert channel.permissions_for(guild.me).value & (VIEW | SEND) == VIEW
    assert await code_of(channel.send("Hi")) == 50013


async def test_a_server_without_the_bot_is_in_no_ready_but_still_has_the_commands(discord, bot):
    tree = library.app_commands.CommandTree(bot)
    tree.add_command(library.app_commands.Group(name="codex", description="Saves"))
    assert await tree.sync() == await tree.fetch_commands() != []
    discord.server(GUILD).leave(BOT_ID)
    ready = bot.wait_for("ready")
    await discord.invalidate_session()
    await ready
    others = [guild_id(1), guild_id(2)]
    assert [each.id for each in bot.guilds] == sorted([each.id async for each in bot.fetch_guilds()]) == others
    assert await code_of(bot.get_partial_messageable(CHANNEL).send("Hi")) == 50001

    @tree.command()
    async def roll(
        interaction: library.Interaction, file: library.Attachment, home: library.app_commands.AppCommandChannel
    ):
        await interaction.response.send_message(f"{await file.read()} in {home.id}")

    answer = await discord.command(GUILD, ANN, "roll", file=discord.attachment(b"d6"), home=CHANNEL)
    assert answer.message["content"] == f"b'd6' in {CHANNEL}"


async def test_the_bot_hears_of_admins_changes(discord, bot):
    role = role_id(GUILD, 1)
    changes = {
        "guild_remove": discord.remove_bot(GUILD),
        "guild_join": discord.add_bot(GUILD),
        "guild_role_update": discord.set_role_permissions(role, SEND),
        "guild_channel_update": discord.set_overwrite(CHANNEL, role, deny=VIEW),
    }
    for event, change in changes.items():
        await asyncio.gather(bot.wait_for(event, timeout=30), change)
    cached = bot.get_guild(GUILD).get_role(role)
    assert cached.permissions.value == SEND
    assert bot.get_channel(CHANNEL).overwrites_for(cached).view_channel is False
