import re
from pathlib import Path

from bot.ui.ruleset_cog import RulesetCog


def characters_in(command):
    """As Discord counts them: names, descriptions and choices, all the way down."""
    own = sum(len(str(command.get(key, ""))) for key in ("name", "description", "value"))
    return own + sum(map(characters_in, [*command.get("options", []), *command.get("choices", [])]))


def nodes(command):
    yield command
    for option in command.get("options", []):
        yield from nodes(option)


async def test_the_synced_commands_fit_discords_limits(empty):
    (sync,) = [request for request in empty.env.http_requests if request.method == "PUT"]
    assert len(sync.json) <= 100
    for command in sync.json:
        assert characters_in(command) <= 7_500, command["name"]
        assert (command["contexts"], command["integration_types"]) == ([0, 1], [0])
        for node in nodes(command):
            assert re.fullmatch("[a-z0-9_-]{1,32}", node["name"])
            assert 1 <= len(node["description"]) <= 100
            assert not node["description"].endswith("…"), "discord.py has cut it short"
            assert max(len(node.get("options", [])), len(node.get("choices", []))) <= 25
            required = [option.get("required", False) for option in node.get("options", [])]
            assert required == sorted(required, reverse=True)


async def test_it_needs_only_the_guilds_intent(empty):
    assert [name for name, on in empty.bot.intents if on] == ["guilds"]


async def test_every_ruleset_is_a_cog_with_the_shared_commands(game):
    rulesets = [cog for cog in game.bot.cogs.values() if isinstance(cog, RulesetCog)]
    assert len(rulesets) == 6
    for cog in rulesets:
        (group,) = cog.get_app_commands()
        assert {"save", "call", "odds", "sheet", "rules"} <= {command.name for command in group.commands}
        page = await game.ann.ok(f"{group.name} rules")
        while "Next" in page.buttons:
            await game.ann.press(page, "Next")
        assert "###" in page


async def test_every_autocomplete_answers_in_a_server_and_in_dms(game):
    await game.gm.ok("codex save", who="party", dc=10, against="x" * 100)
    for command in game.bot.tree.walk_commands():
        for option in getattr(command, "parameters", ()):
            if option.autocomplete:
                for in_dm in (False, True):
                    found = await game.gm.suggestions(command.qualified_name, option.name, in_dm=in_dm)
                    assert len(found) <= 25
                    assert all(len(str(value)) <= 100 for value in found)


def test_shared_code_names_no_ruleset():
    root = Path(__file__).parents[2] / "bot"
    shared = [path for folder in ("dice", "rules", "store", "game", "ui") for path in (root / folder).rglob("*.py")]
    shared = [path for path in shared if "upgrade" not in path.parts]  # It converts what those rulesets once stored.
    # As a value or an import. These are ordinary words too: a mixed fraction, percentile dice.
    naming = re.compile(r"""["'/](percentile|skill|codex|mixed|pool)["']|\bcodex\b|bot\.rulesets""", re.IGNORECASE)
    assert len(shared) > 40
    assert [path.name for path in shared if naming.search(path.read_text())] == []
