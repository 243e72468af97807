import asyncio
import shutil
import sys

import pytest
from playwright.async_api import async_playwright, expect

from bench.processes import ROOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
async def test_the_demo_plays_in_a_real_browser_at_a_phones_width():
    command = (sys.executable, "-m", "bot", "demo", "--no-browser")
    demo = await asyncio.create_subprocess_exec(*command, cwd=ROOT, stdout=asyncio.subprocess.PIPE)
    try:
        table_url, dms_url = [(await demo.stdout.readline()).decode().split()[-1] for _ in range(2)]
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=CHROMIUM)
            expect.set_options(timeout=30_000)
            page = await browser.new_page(viewport={"width": 390, "height": 844})
            timeline = page.locator("#channel-timeline")
            await page.goto(table_url)
            await expect(timeline).to_contain_text("4 waiting")
            await timeline.get_by_role("button", name="Roll the rest").first.click()
            await expect(timeline).to_contain_text("Everyone has rolled")
            await timeline.get_by_role("button", name="Again", exact=True).last.click()
            await expect(timeline).to_contain_text("4 waiting")

            await page.locator("#viewer-picker").select_option(label="Johnny")
            await expect(timeline).not_to_contain_text("GM's copy")
            await timeline.get_by_role("button", name="Roll", exact=True).click()
            await expect(timeline).to_contain_text("3 waiting")

            await page.goto(dms_url)
            await expect(timeline).to_contain_text("These are the GM's DMs")
            await browser.close()
    finally:
        demo.terminate()
        await demo.wait()
