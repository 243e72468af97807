import pytest

from bench.stand_in import StandIn


@pytest.fixture
async def discord():
    async with StandIn(servers=4).listening() as stand_in:
        yield stand_in


@pytest.fixture
def database(tmp_path):
    return tmp_path / "game.db"
