"""Every example in the manual and in /help works as printed."""

import re
from pathlib import Path

import pytest
from discord import AppCommandOptionType

from tests.docs.reference import PAGE, reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_EXAMPLES = re.compile(r"```discord\n(.*?)```", re.DOTALL)
_READ = {AppCommandOptionType.integer: int, AppCommandOptionType.boolean: {"True": True, "False": False}.get}


async def run(person, line):
    """As Discord reads a pasted command: a value runs up to the name of the next option."""
    game = person.game
    commands = {command.qualified_name: command for command in game.bot.tree.walk_commands()}
    name = max((name for name in commands if f"{line} ".startswith(f"/{name} ")), key=len)
    kinds = {option.name: option.type for option in commands[name].parameters}
    _, *pairs = re.split(rf" ({'|'.join(kinds) or '$^'}):", line)
    options = {key: _READ.get(kinds[key], str)(value) for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
    assert bool(options) == (line != f"/{name}"), line
    return await person.ok(name, **options)


@pytest.mark.parametrize("page", [page for page in PAGES if "```discord" in page.read_text()], ids=lambda p: p.name)
async def test_examples_work_as_printed(empty, page):
    await empty.admin.ok("gm add", user=empty.gm)
    if page.name == "gms.md":
        await run(empty.ann, "/character create name:Mira")
    person = empty.ann if page.name in ("players.md", "README.md") else empty.gm
    for line in "".join(_EXAMPLES.findall(page.read_text())).splitlines():
        if line.startswith("/"):
            answer = await run(person, line)
        else:
            assert line.strip() in answer.text.replace("**", "").replace("### ", "")


async def test_the_examples_in_help_work_as_printed(empty):
    await empty.admin.ok("gm add", user=empty.gm)
    for_players, for_gms = (await empty.ann.ok("help")).text.split("### GMs")
    for person, text in ((empty.ann, for_players), (empty.gm, for_gms)):
        lines = re.findall(r"`(/.*?)`", text)
        assert len(lines) > 4
        for line in lines:
            await run(person, line)


async def test_the_command_reference_is_current(empty):
    assert PAGE.read_text() == reference(empty.bot.tree), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
