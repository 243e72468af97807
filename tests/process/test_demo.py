import asyncio
import os
import re
import shutil
import socket
import sys
from typing import Literal

import aiohttp
import discord
import pytest
from discord import app_commands, ui
from playwright.async_api import async_playwright, expect

from bench.processes import ROOT
from bot.app import create_bot
from bot.demo import scene
from bot.demo.proxy import listening
from bot.demo.stage import Stage, staged
from bot.errors import HostError, UserError

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
GM, PLAYER = scene.PEOPLE[:2]

# Commands with every kind of option and answer that the page must handle, whatever the bot's own are.
probe = app_commands.Group(name="probe", description="For the tests")


class Form(ui.Modal, title="Form"):
    kind = ui.Label(text="Kind", component=ui.Select(options=[discord.SelectOption(label=x) for x in ("Fire", "Cold")]))
    half = ui.Label(text="Half", component=ui.Checkbox())

    async def on_submit(self, interaction):
        await interaction.response.send_message(f"Chose {self.kind.component.values[0]} {self.half.component.value}")


@probe.command()
async def form(interaction):
    await interaction.response.send_modal(Form())


@probe.command()
async def long(interaction):
    mentions = f"{interaction.user.mention} in <#{interaction.channel_id}> on <t:86400:D>"
    await interaction.response.send_message(embed=discord.Embed(title="The top", description=mentions + "\nline" * 60))


@probe.command()
async def tell(interaction, user: discord.User, text: app_commands.Range[str, 1, 200]):
    await user.send(text)
    await interaction.response.send_message(f"Told {user.name}")


@probe.command()
async def options(
    interaction,
    note: str = "",
    dc: app_commands.Range[int, 0, 99] = 0,
    hidden: bool = False,
    chart: Literal["written", "sealed"] = "written",
    file: discord.Attachment | None = None,
):
    await interaction.response.send_message(repr((note, dc, hidden, chart)))


@pytest.fixture
def demo(monkeypatch, tmp_path):
    def with_probes(settings, dice):
        bot = create_bot(settings, dice)
        bot.tree.add_command(probe)
        return bot

    monkeypatch.setattr("bot.demo.stage.create_bot", with_probes)
    return staged(tmp_path / "demo.db")


async def test_the_bot_accepts_the_whole_scene_and_its_suggestions(demo, monkeypatch):
    monkeypatch.setattr(Stage, "clear_channel", lambda self: None)
    async with demo as stage:
        await stage.play("\n".join(f"{GM} {line}" for line in re.findall(r"`(/\w.*?)`", scene.TRY_IT)))
        answers = {each.id: each for person in stage.people.values() for each in stage.channel.history(viewer=person)}
        assert len(answers) > len(re.findall(r"(?m)^\w+ /", scene.SETUP + scene.OPENING))
        assert not [answer.content for answer in answers.values() if "⚠️" in answer.content]


async def test_the_opening_fight_comes_to_the_numbers_worked_by_hand(demo, monkeypatch):
    rounds, names = scene.OPENING.split("\n\n"), ["Johnny", "Simeon", "Snablet", "Troppus"]
    monkeypatch.setattr(scene, "OPENING", "")
    after_each_round = [
        # 17 fire, or 8 for a save. Troppus fails and resists. Goblins have 15 hp, and the third saves on a tie.
        ([46 - 8, 40 - 8, 44 - 17, 58 - 8], [0, 7, 7, 0, 7, 7], set()),
        ([38, 32, 27, 50], [0, 7, 7, 0, 7, 7], {"Johnny", "Snablet"}),
        # Johnny's 16 + 1 - 2 ends his fear. The poison takes hold, and has yet to tick.
        ([38, 32, 27, 50], [0, 7, 7, 0, 7, 7], {"Snablet", "Simeon", "Goblin 2", "Goblin 5"}),
        ([38, 32 - 3, 27, 50], [0, 7 - 4, 7, 0, 7 - 2, 7], {"Snablet", "Simeon", "Goblin 2", "Goblin 5"}),
        # Snablet's 17 - 1 - 2 ends his.
        ([38, 29 - 1, 27, 50], [0, 3 - 3, 7, 0, 5 - 3, 7], {"Simeon", "Goblin 2", "Goblin 5"}),
        # The poison's last tick, and then 16 fire.
        ([38, 28 - 4 - 8, 27, 50 - 8], [0] * 6, set()),
        # The visitor's taps: 7 + 7 saves, and 12 + 1 doesn't.
        ([38 - 8, 16, 27 - 16, 42], [0] * 6, set()),
    ]
    async with demo as stage:

        async def listed(command):
            return (await stage.people[GM].slash(stage.channel, command)).response.embeds[0].description or ""

        steps = [*rounds, "Johnny [Roll] | 7\nGM [Roll the rest] | 12"]
        for step, (party, goblins, afflicted) in zip(steps, after_each_round, strict=True):
            await stage.play(step)
            totals = re.findall(r"\*\*(.+)\*\* \S+ (\d+)/\d+(.*down)?", await listed("hp list"))
            assert [(name, int(left), bool(down)) for name, left, down in totals] == [
                *((name, left, False) for name, left in zip(names, party, strict=True)),
                *((f"Goblin {number}", left, not left) for number, left in enumerate(goblins, start=1)),
                *((f"Orc {number}", 15, False) for number in (1, 2, 3)),
            ]
            assert set(re.findall(r"Goblin \d|" + "|".join(names), await listed("effect list"))) == afflicted
        await stage.play("GM /fairness rotate\nGM /roll dice:d20\nGM /fairness rotate")
        verdict = (await stage.people[GM].slash(stage.channel, "fairness verify")).response
        # The scripted dice claim no proof, and the first fair one has its own.
        assert re.fullmatch(r"1 die verified\.\n\d+ came from no seed.*", verdict.embeds[0].description)
    assert re.findall(r"/(\w+)", "".join(rounds)) == ["time", "call", "call", "call", "call"]


async def test_a_pasted_line_is_understood_or_refused_with_the_right_spelling(demo):
    understood = {
        "/probe options": {},
        "/probe options note:Fire: 2d6, no adc:3 dc:14": {"note": "Fire: 2d6, no adc:3", "dc": 14},
        " /Probe  options DC: 7\nhidden:true chart:Sealed ": {"dc": 7, "hidden": True, "chart": "sealed"},
        "/probe options note:a h\N{LATIN SMALL LETTER DOTLESS I}dden:b": {
            "note": "a h\N{LATIN SMALL LETTER DOTLESS I}dden:b"
        },
    }
    refused = {
        "/probe optoins dc:1": "Try /probe options",
        "/probe": "/probe tell",
        "/probe form now": "has no options",
        "/probe options 14": "note: dc: hidden:",
        "/probe options dc:1 dc:2": "dc: once",
        "/probe options note: dc:2": "note: once, with a value",
        "/probe options dc:1.5": "whole number",
        "/probe options dc:100": "at most 99",
        "/probe options hidden:maybe": "True, False",
        "/probe options chart:open": "written, sealed",
        "/probe options file:party.csv": "can't be pasted",
        "/probe tell text:hello": "needs user:",
        "/probe tell user:Nobody text:hello": f"{GM}, {PLAYER}",
        f"/probe tell user:{GM} text:{'a' * 201}": "at most 200 characters",
    }
    async with demo as stage:
        for line, values in understood.items():
            assert stage.parse(line) == ("probe options", values)
        player = stage.people[PLAYER]
        for spelling in f"@{PLAYER}", PLAYER.lower(), player.mention:
            assert stage.parse(f"/probe tell user:{spelling} text:hi")[1]["user"] is player
        for line, advice in refused.items():
            with pytest.raises(UserError, match=re.escape(advice)):
                stage.parse(line)


async def test_a_port_in_use_is_explained(demo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        async with demo as stage:
            with pytest.raises(HostError, match="Leave out --port"):
                async with listening(stage, taken.getsockname()[1]):
                    pass


async def test_the_command_serves_on_loopback_to_whoever_has_its_address(tmp_path):
    command = (sys.executable, "-m", "bot", "demo", "--no-browser")
    env = os.environ | {"TMPDIR": str(tmp_path)}
    process = await asyncio.create_subprocess_exec(*command, cwd=ROOT, env=env, stdout=asyncio.subprocess.PIPE)
    try:
        origin, key = (await process.stdout.readline()).decode().split()[-1].split("/#")
        assert origin.startswith("http://127.0.0.1:")
        async with aiohttp.ClientSession(origin) as session:
            for given, status in (key, 200), ("wrong", 401):
                async with session.get("/demo/seats", headers={"X-Simcord-Capability": given}) as reply:
                    assert reply.status == status
    finally:
        process.terminate()
        await process.wait()


class Visitor:
    def __init__(self, page):
        self.page = page
        self.composer = page.locator("#channel-composer-input")
        self.timeline = page.locator("#channel-timeline")
        self.newest = page.locator(".channel-message").last

    async def ready(self):
        await self.page.wait_for_function("() => window.simcordPreview?.ready")

    async def go(self, action):
        async with self.page.expect_event("load"):
            await action
        await self.ready()

    async def paste(self, line):
        await self.ready()
        await self.page.evaluate("line => navigator.clipboard.writeText(line)", line)
        await self.composer.clear()
        await self.composer.press("ControlOrMeta+v")
        await self.composer.press("Enter")

    async def sees(self, text):
        await expect(self.timeline.get_by_text(text).last).to_be_in_viewport()


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
async def test_a_newcomer_can_play_in_a_real_browser_at_a_phones_width(demo):
    expect.set_options(timeout=30_000)
    async with demo as stage, listening(stage, 0) as url, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        page = await browser.new_page(viewport={"width": 390, "height": 844}, permissions=["clipboard-write"])
        visitor = Visitor(page)
        await page.goto(url)
        await visitor.sees("Try it")

        # A long answer is shown from its top, with names in place of ids, and the next one below it.
        await visitor.paste("/probe long")
        await visitor.sees("The top")
        await expect(visitor.newest).to_contain_text(f"@{GM} in #{scene.CHANNEL} on January 2, 1970")
        long_answer = stage.channel.last_message
        await visitor.paste("/probe options dc:lots")
        await expect(page.locator("#demo-notice")).to_contain_text("dc: is a whole number")
        await visitor.paste("/probe options note:Dragon fire dc:14 hidden:True")
        await visitor.sees("('Dragon fire', 14, True, 'written')")
        await expect(page.locator("#demo-notice")).to_be_hidden()

        await visitor.paste("/probe form")
        await page.get_by_role("combobox", name="Kind").click()
        await page.get_by_role("option", name="Cold").click()
        await page.get_by_label("Half").check()
        await page.get_by_role("button", name="Submit").click()
        await visitor.sees("Chose Cold True")
        await visitor.go(page.reload())
        await visitor.sees("Chose Cold True")

        # The GM picks a player from their own DMs.
        await visitor.go(page.locator("#demo-dms").click())
        await visitor.composer.fill("/probe tell")
        await page.get_by_role("option", name="/probe tell").click()
        await page.locator(".command-suggestion", has_text=PLAYER).click()
        await page.get_by_label("text, required").fill(f"Look at {long_answer.jump_url}")
        await visitor.ready()
        await page.keyboard.press("Enter")
        await visitor.sees(f"Told {PLAYER}")

        await visitor.go(page.locator("#demo-viewer").select_option(label=PLAYER))
        await expect(visitor.timeline).not_to_contain_text("Told")
        await visitor.go(visitor.newest.get_by_role("link", name=f"#{scene.CHANNEL}").click())
        await visitor.sees("The top")

        # A line runs as whoever is viewing, and what happens elsewhere arrives unasked.
        await visitor.paste("/roll 2d6+3 dragon fire")
        await visitor.sees(f"{PLAYER} used /roll")
        await visitor.paste(f"/probe tell user:@{PLAYER} text:Psst")
        await expect(page.locator("#demo-dms")).to_have_attribute("data-unread", "1")
        await stage.channel.last_message.edit(content="Edited since")
        await visitor.sees("Edited since")
        await browser.close()
