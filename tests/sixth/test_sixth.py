from pathlib import Path

from tests.harness import running


async def test_it_gains_everything_with_no_other_edit(tmp_path):
    async with running(tmp_path, extra_cogs=["tests.sixth.cog"]) as game:
        await game.seat()
        await game.ann.ok("d20 sheet", stats="reflex +4")
        await game.gm.ok("effect add", who="Mira", name="Haste", bonus="1", against="reflex")
        assert "75.0%" in await game.ann.ok("d20 odds", dc=16, kind="reflex", mode="advantage")

        await game.gm.ok("d20 call", dc=16, kind="reflex", damage="9", who="Mira", secrecy="blind")
        call = game.card
        game.dice.load(3, 11)
        await (await game.ann.press(call, "Roll with…")).submit(mode=["advantage"])
        assert "2d20kh1 (11; dropped 3) + reflex 4 + Haste 1 = 16 vs DC 16" in game.gm.dms[0]
        assert (await game.ann.last_roll())["outcome"] is None

        await game.gm.ok("gm ruling", save=call.id, action="next-worst")
        await game.gm.ok("gm reveal", save=call.id)
        row = (await game.ann.export(ruleset="d20"))[0]
        assert (row["total"], row["damage"], row["earlier"][0]["damage"]) == (7, 9, 4)
        assert b"Mira,d20,4" in await (await game.ann.ok("character export", format="csv")).file()


def test_it_is_short_and_the_manual_shows_it_as_it_is():
    here = Path(__file__).parent
    sources = [(here / name).read_text() for name in ("rules.py", "cog.py")]
    page = (here.parents[1] / "docs" / "adding-a-ruleset.md").read_text()
    assert sum(source.count("\n") for source in sources) <= 100
    assert all(source in page for source in sources)
