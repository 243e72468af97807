import gc
import logging

import pytest
from hypothesis import HealthCheck, settings

from bot.ui.delivery import sender
from bot.ui.interactions import responder
from tests.harness import running

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Each test builds a whole bot, and collecting as often as Python likes to would take much of the run.
gc.set_threshold(50_000, 10, 10)


def pytest_collection_modifyitems(items):
    """The longest test goes first, or the other processes would end up waiting for it."""
    items.sort(key=lambda item: item.path.name != "test_random_games.py")


def pytest_sessionfinish():
    """Sweeping up after hundreds of bots takes longer than a process is given to exit."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _steady_surroundings(monkeypatch):
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    # So that a busy machine doesn't turn an ordinary reply into a deferred one.
    monkeypatch.setattr(responder, "DEFER_AFTER", 15)
    monkeypatch.setattr(sender, "QUICK_RETRY", 0.001)


@pytest.fixture(autouse=True)
def logged_errors():
    """Crashes in buttons and autocomplete are only logged, so a logged error fails the test unless it is taken."""
    records = []
    handler = logging.Handler(logging.ERROR)
    handler.emit = records.append
    logging.getLogger().addHandler(handler)
    yield records
    logging.getLogger().removeHandler(handler)
    assert not records, [logging.Formatter().format(record) for record in records]


@pytest.fixture
async def empty(tmp_path):
    """A server that has only just invited the bot."""
    async with running(tmp_path) as game:
        yield game


@pytest.fixture
async def game(empty):
    await empty.seat()
    return empty
