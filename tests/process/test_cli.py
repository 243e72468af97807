import asyncio
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from bench.processes import ROOT, write_config
from bench.stand_in import TOKEN, Fault
from bot.cli import main
from bot.config import load_settings


async def saving_grace(*arguments, folder=ROOT):
    command, environment = [sys.executable, "-m", "bot", *arguments], os.environ | {"PYTHONPATH": str(ROOT)}
    return await asyncio.to_thread(
        subprocess.run, command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60
    )


async def test_check_prints_an_invite_with_exactly_the_permissions_needed(discord, database):
    result = await saving_grace("check", "--config", write_config(discord, database))
    invite = parse_qs(urlsplit(result.stdout.split()[-1]).query)
    view, send, embed, attach, send_in_threads = (1 << bit for bit in (10, 11, 14, 15, 38))
    assert invite["permissions"] == [str(view | send | embed | attach | send_in_threads)]
    assert invite["scope"] == ["bot applications.commands"]
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("verb", ["run", "check"])
async def test_a_refused_token_gets_one_sentence(discord, database, verb):
    config = write_config(discord, database)
    config.write_text(config.read_text().replace(TOKEN, "wrong"))
    result = await saving_grace(verb, "--config", config)
    assert result.returncode == 2
    assert result.stderr == "Discord refused the token, so copy a new one from the developer portal.\n"


async def test_an_outage_at_start_is_worth_a_restart(discord, database):
    discord.faults.append(Fault("users/@me", 503))
    result = await saving_grace("run", "--config", write_config(discord, database))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)


async def test_another_projects_cogs_are_neither_run_nor_mistaken_for_ours(discord, database, tmp_path):
    (tmp_path / "cogs").mkdir()
    (tmp_path / "cogs" / "__init__.py").write_text("raise SystemExit(99)")
    result = await saving_grace("run", "--config", write_config(discord, database), folder=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "another project's cogs" in result.stderr


@pytest.mark.parametrize("verb", ["run", "check"])
async def test_an_unknown_ruleset_gets_one_sentence(discord, database, verb):
    config = write_config(discord, database)
    config.write_text(config.read_text() + '\nrulesets = ["Pool", "poker"]')
    result = await saving_grace(verb, "--config", config)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "no ruleset called poker" in result.stderr


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "no bot token"),
        ("token = secret-token", "isn't valid TOML"),
        ("token = ['secret-token']", "`token`"),
        ("tokn = 'secret-token'", "there is no setting `tokn`"),
        ("database = 3", "`database`"),
        ("shard_count = 0", "`shard_count`"),
        ("shard_ids = [1]", "shard_ids"),
        ("api_url = 'nowhere'", "`api_url`"),
        ("requests_per_second = 0", "`requests_per_second`"),
        ("rulesets = []", "`rulesets`"),
        ("rulesets = 'pool'", "`rulesets`"),
        (None, "can't be read"),
    ],
)
def test_a_bad_config_gets_one_sentence(tmp_path, capsys, text, says):
    config = tmp_path / "config.toml"
    if text is not None:
        config.write_text(text)
    assert main(["run", "--config", str(config)]) == 2
    error = capsys.readouterr().err
    assert says in error
    assert error.count("\n") == 1
    assert "secret-token" not in error


def test_the_database_does_not_depend_on_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", " from-the-environment\n")
    (tmp_path / "config.toml").write_text("\ufefftoken = 'from-the-file'\r\ndatabase = 'data/game.db'\r\n")
    settings = load_settings(tmp_path / "config.toml")
    assert (settings.required_token(), settings.database) == ("from-the-environment", tmp_path / "data" / "game.db")
    assert load_settings().database.is_absolute()
    assert load_settings(Path(ROOT, "config.example.toml")).shard_count == 1
