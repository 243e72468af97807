"""Every example in the manual works as printed. A line that isn't a command is part of the answer before it."""

import re
from pathlib import Path

import pytest
from discord import AppCommandOptionType

from tests.docs.reference import PAGE, reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOR_PLAYERS = ("README.md", "players.md")
AT_A_D20_TABLE = (*FOR_PLAYERS, "gms.md", "calls.md", "fights.md")
RELEASED = (Path(__file__).parent / "manual_0.1.0.txt").read_text(encoding="utf-8").split("\n== ")[1:]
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


async def play(person, examples):
    for line in examples.splitlines():
        if line.startswith("/"):
            answer = await run(person, line)
        else:
            assert line.strip() in answer.text.replace("**", "").replace("### ", "")


def examples_in(page):
    return _EXAMPLES.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)], ids=lambda page: page.name)
async def test_examples_work_as_printed(empty, page):
    await empty.admin.ok("gm add", user=empty.gm)
    if page.name in AT_A_D20_TABLE:
        await empty.gm.ok("table settings", ruleset="d20")
        for player, name in ((empty.ann, "Mira"), (empty.bob, "Tor")):
            await player.ok("character create", name=name)
            await player.ok("sheet", stats="STR 12, DEX 12, CON 12, WIS 12, hp 30")
        await play(empty.gm, examples_in(ROOT / "docs" / "gms.md")[0] if page.name != "gms.md" else "")
    if page.name == "README.md":
        await empty.admin.ok("gm add", user=empty.ann)
    await play(empty.ann if page.name in FOR_PLAYERS else empty.gm, "".join(examples_in(page)))


@pytest.mark.parametrize("section", RELEASED, ids=lambda section: section.split()[0])
async def test_the_examples_of_the_last_release_still_work(empty, section):
    page, _, examples = section.partition("\n")
    await empty.admin.ok("gm add", user=empty.gm)
    if page == "gms.md":
        await empty.ann.ok("character create", name="Mira")
    await play(empty.ann if page in FOR_PLAYERS else empty.gm, examples)


async def test_the_command_reference_is_current(empty):
    assert PAGE.read_text(encoding="utf-8") == reference(empty.bot.tree), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
