"""Installs the bot in a clean environment outside the checkout, and has it answer a save.

`make installs` does so from a built wheel and from the checkout's git URL.
"""

import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.payloads import guild_id
from bench.processes import ROOT, RUN, bot_process
from bench.stand_in import StandIn


async def answers_a_save(requirement: str, folder: Path) -> bool:
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "-q", "--disable-pip-version-check", requirement], check=True)
    program = (str(folder / "venv/bin/saving-grace"), *RUN)
    async with StandIn(1).listening() as stand_in, bot_process(stand_in, folder / "game.db", program, folder=folder):
        answer = await stand_in.command(guild_id(0), 1, "pool save", bonus="13+1d4", difficulty=28)
    return "42.5% chance" in answer.text


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-m", "build", "--quiet", "--wheel", "--outdir", folder, ROOT], check=True)
        sources = {"wheel": str(next(folder.glob("*.whl"))), "git URL": f"git+{ROOT.as_uri()}"}
        for label, requirement in sources.items():
            if not asyncio.run(answers_a_save(requirement, folder / label.replace(" ", "-"))):
                print(f"Installed from the {label}, the bot gave the wrong answer.")
                return 1
            print(f"Installed from the {label}, the bot answers a save.")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
