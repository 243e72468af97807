import csv
import hashlib
import hmac
import io
import json
import zipfile

from PIL import Image

from bot.cli import main
from bot.game.history import exports


async def test_the_list_pages_and_filters(game):
    for number in range(10):
        await game.ann.ok("codex save", dc=10, against=f"Trap {number}.")
    await game.bob.ok("pool save", difficulty=10, against="Rock")
    page = await game.bob.ok("history list")
    assert ("Rock" in page, "Trap 0." in page, page.buttons) == (True, False, ["Older"])
    await game.bob.press(page, "Older")
    assert ("Rock" in page, "Trap 0." in page, page.buttons) == (False, True, ["Newer"])
    await game.bob.press(page, "Newer")
    assert "Rock" in page
    assert "Trap" not in await game.ann.ok("history list", who="tor")
    assert "Trap" not in await game.ann.ok("history list", ruleset="Pool")


async def test_exports_are_private_and_oldest_first(game):
    await game.ann.ok("character rename", new_name="=1+1")
    await game.gm.ok("codex save", who="=1+1", dc=10, bonus="1d4", damage="1d4-6", rolled="3 2 4", against="@x")
    await game.gm.ok("roll", dice="d6 luck")
    first, second = await game.ann.export()
    wanted = {"character": "=1+1", "against": "@x", "faces": [3, 2], "total": 5, "target": 10, "outcome": "Failure"}
    wanted |= {"ruleset": "codex", "success": False, "damage": 0, "secrecy": "open", "typed": True}
    assert first.items() >= wanted.items()
    assert second["ruleset"] == "roll"
    reply = await game.ann.ok("history export", format="csv")
    assert reply.private
    row = next(csv.DictReader(io.StringIO((await reply.file()).decode("utf-8-sig"))))
    assert (row["character"], row["against"], row["faces"], row["total"]) == ("'=1+1", "'@x", "3 2", "5")


async def test_an_export_too_large_for_a_message_is_zipped_and_whole(game, monkeypatch):
    monkeypatch.setattr(exports, "LARGEST_FILE", 20_000)
    await game.gm.ok("npc add", name="Rat", count=100)
    await game.gm.ok("codex save", who="Rat", dc=10)
    reply = await game.gm.ok("history export")
    archives = [zipfile.ZipFile(io.BytesIO(await seen.file())) for seen in (reply, *game.gm.followups)]
    rows = [row for archive in archives for row in json.loads(archive.read(archive.namelist()[0]))]
    assert [row["character"] for row in rows] == [f"Rat {number}" for number in range(1, 101)]


async def test_luck_counts_only_what_the_asker_can_see(game):
    game.dice.load(20, 1, 11, 20)
    for secrecy in ("open", "open", "open", "blind"):
        await game.ann.ok("codex save", dc=16, secrecy=secrecy)
    await game.gm.ok("codex save", who="Mira", dc=16, rolled="20")
    luck = await game.ann.ok("history luck", who="Mira")
    assert "1 success, 0.8 expected" in luck
    assert "d20: 3 throws, averaging 10.7" in luck
    assert Image.open(io.BytesIO(await luck.file())).size == (800, 480)
    assert "2 successes, 1.0 expected" in await game.gm.ok("history luck")


async def test_odds_for_one_and_for_a_group(game):
    await game.gm.ok("effect add", who="Mira", name="Ward", bonus="5")
    before = game.counts()
    odds = await game.ann.ok("codex odds", dc=16, damage="10")
    assert odds.private
    assert all(part in odds for part in ("50.0% to succeed", "d20 + Ward 5 vs DC 16", "damage: **7.5**"))
    assert (await odds.file()).startswith(b"\x89PNG")
    group = await game.gm.ok("codex odds", dc=16, who="party", damage="1d4-6")
    assert all(part in group for part in ("Anyone fails: 87.5%", "**Mira** 50.0% · 0.0 damage", "**Tor** 25.0%"))
    assert "too many dice" in await game.ann.ok("codex odds", dc=16, bonus="900d9000")
    assert "damage: **5050.0**" in await game.ann.ok("codex odds", dc=99, damage="100d100")
    assert game.counts() == before


async def test_a_bonus_die_at_either_end_acts_as_that_flat_bonus(game):
    for command, options, main_dice in [
        ("percentile save", {"chance": 48}, "50"),
        ("skill save", {"difficulty": 10}, "4 4"),
        ("mixed save", {"need": 10}, "13 14"),
        ("pool save", {"difficulty": 10}, "8"),
    ]:
        for face in "14":
            await game.gm.ok(command, bonus="1d4", rolled=f"{main_dice} {face}", **options)
            await game.gm.ok(command, bonus=face, rolled=main_dice, **options)
            with_die, flat = (await game.gm.export())[-2:]
            assert (with_die["outcome"], with_die["success"]) == (flat["outcome"], face == "4")


async def test_roll_shows_how_the_dice_were_read(game):
    game.dice.load(3, 4)
    card = await game.ann.ok("roll", dice="2D6+3 dragon fire")
    assert card.text.splitlines()[:3] == ["Mira · dragon fire", "### 🎲 10", "2d6 (3, 4) + 3 = 10"]
    assert "480 more" in await game.ann.ok("roll", dice="500d100")
    assert "▸" in await game.ann.refused("roll", dice="1d6 2")
    await game.ann.ok("roll", dice="d20 stealth", secrecy="blind")
    assert "stealth" not in game.card


def recompute(proof, offset):
    """The method as docs/fairness.md gives it."""
    sides = proof["sides"][offset]
    message = f"{proof['count']}:{proof['interaction']}:{proof['index'] + offset}:0"
    number = int(hmac.new(proof["seed"].encode(), message.encode(), "sha256").hexdigest()[:16], 16)
    assert number < 2**64 - 2**64 % sides
    return number % sides + 1


async def test_open_dice_can_be_verified_and_an_altered_face_cannot(game, tmp_path, capsys):
    status = await game.ann.ok("fairness status")
    await game.ann.ok("pool save", attack="d20+2", bonus="2d4!", damage="4d6dl1")
    await game.gm.ok("mixed save", who="Mira", need=10)
    assert "can't be checked until" in await game.ann.ok("fairness verify")
    await game.ann.refused("fairness rotate")
    await game.gm.ok("fairness rotate")
    rows = await game.ann.export()
    for row in rows:
        for proof in row["proofs"]:
            assert hashlib.sha256(proof["seed"].encode()).hexdigest() in status
            faces = row[proof["list"]][proof["start"] :][: len(proof["sides"])]
            assert faces == [recompute(proof, offset) for offset in range(len(faces))]
    assert "failed" not in await game.ann.ok("fairness verify")

    file = tmp_path / "history.json"
    file.write_text(json.dumps(rows))
    assert main(["verify", str(file)]) == 0
    for name in ("faces", "attack_faces", "damage_faces"):
        altered = json.loads(json.dumps(rows))
        altered[0][name][0] = altered[0][name][0] % 4 + 1
        file.write_text(json.dumps(altered))
        assert main(["verify", str(file)]) == 1
        assert rows[0]["id"] in capsys.readouterr().out
    assert "failed" in await game.bob.ok("fairness verify", file=("history.json", file.read_bytes()))
    await game.bob.refused("fairness verify", file=("history.json", b"{"))


async def test_hidden_dice_touch_neither_the_seed_nor_its_count(game):
    await game.gm.ok("npc add", name="Imp")
    await game.ann.ok("codex save", dc=10)
    for secrecy in ("private", "blind", "secret"):
        await game.gm.ok("codex save", who="Mira", dc=10, damage="d6", secrecy=secrecy)
    await game.gm.ok("mixed save", who="Mira", need=10, bonus="d4")
    await game.gm.ok("pool save", who="Imp", attack="d20", bonus="d4")
    await game.gm.ok("pool save", who="Mira", attack="d20", secrecy="hidden-dc")
    drawn = [[(p["count"], p["index"], p["sides"]) for p in row["proofs"]] for row in await game.gm.export()]
    assert drawn == [[(1, 0, [20])], [], [], [], [(2, 0, [20])], [(3, 0, [20])], [(4, 0, [20])]]
