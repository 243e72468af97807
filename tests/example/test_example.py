from pathlib import Path

from tests.harness import running


async def test_it_gains_everything_with_no_other_edit(tmp_path):
    async with running(tmp_path, extra_cogs=["tests.example.cog"]) as game:
        await game.seat()
        await game.gm.ok("table settings", ruleset="triad")
        await game.ann.ok("sheet", stats="wits +4, hp 20, resistant fire")
        await game.gm.ok("effect add", who="Mira", name="Haste", bonus="1", against="wits")
        assert "50.0%" in await game.ann.ok("odds", what="Wits", target=16)
        await game.ann.refused("odds", what="luck", target=16)

        await game.gm.ok("call", what="wits", target=16, damage="9 fire", who="Mira", secrecy="blind")
        call = game.card
        game.dice.load(3, 1, 4, 4)
        await (await game.ann.press(call, "Roll with…")).submit(careful=True)
        assert "4d6kh3 (3, 4, 4; dropped 1) + wits 4 + Haste 1 = 16 vs 16" in game.gm.dms[0]
        assert (await game.ann.last_roll())["outcome"] is None

        await game.gm.ok("gm ruling", save=call.id, action="next-worst")
        await game.gm.ok("gm reveal", save=call.id)
        row = (await game.ann.export(ruleset="triad"))[0]
        assert (row["total"], row["damage"], row["earlier"][0]["damage"], row["hit_points"]) == (9, 4, 2, 16)
        assert b"Mira,triad,4" in await (await game.ann.ok("character export", format="csv")).file()


def test_it_is_short_and_the_manual_shows_it_as_it_is():
    here = Path(__file__).parent
    sources = [(here / name).read_text() for name in ("rules.py", "cog.py")]
    page = (here.parents[1] / "docs" / "adding-a-ruleset.md").read_text()
    assert sum(source.count("\n") for source in sources) <= 100
    assert all(source in page for source in sources)
