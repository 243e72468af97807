import csv
import hashlib
import hmac
import io
import json
import time
import zipfile

from PIL import Image

from bot.cli import main
from bot.game.history import aside, exports, fairness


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
    luck = await game.ann.ok("history luck", who="mir")
    assert "Luck: Mira" in luck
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


async def test_the_list_links_to_cards_and_gives_a_gm_their_buttons(game):
    await game.gm.ok("npc add", name="Rat", count=12)
    await game.gm.ok("codex save", who="Rat", dc=10, against="Gas")
    card = game.card
    await game.gm.ok("codex save", who="Mira", dc=10, against="Curse", secrecy="secret")
    page, link = await game.ann.ok("history list"), f"{game.guild.id}/{game.channel.id}/{card.stored.id}"
    assert (link in page, "Rat 12" in page, "Curse" in page) == (True, False, False)
    whole = await game.ann.press(page, page.buttons[0])
    assert (whole.private, "Rat 12" in whole, "DC" in whole, whole.buttons) == (True, True, False, [])
    for command in ("history list", "gm inbox"):
        page = await game.gm.ok(command)
        assert link in page
        assert f"@me/{game.gm.user.dm_channel.id}/{game.gm.dms[-1].stored.id}" in page
        copy = await game.gm.press(page, "1) Curse")
        assert "Reveal" in copy.buttons
    await game.gm.rule(copy, "Void")
    assert (await game.gm.last_roll())["ruling"] == "void"
    await game.admin.ok("gm remove", user=game.gm)
    assert (await game.gm.press(page, "1) Curse")).refused


async def test_the_original_of_an_amended_or_voided_save_is_there_for_whoever_saw_it(game):
    game.dice.load(5, 12)
    await game.gm.ok("codex call", dc=17, damage="1d8", against="Gas")
    call = game.card
    await game.ann.press(call, "Roll")
    await game.gm.ok("gm ruling", save=call.id, action="amend", target=11, damage="20")
    game.dice.load(3)
    private = await game.gm.ok("codex save", who="Mira", dc=19, secrecy="private", against="Dream")
    await game.gm.ok("gm ruling", save=private.id, action="void")
    mine, others = await game.ann.ok("history list"), await game.bob.ok("history list")
    assert all("At first: DC 17, 5 damage" in page and "at first" in page for page in (mine, others))
    assert (mine.text.count("at first"), others.text.count("at first"), "19" in others.text.split("<t:")[0]) == (
        2,
        1,
        False,
    )
    amended, voided = await game.ann.export()
    first = amended["earlier"][0]
    assert (first["target"], first["outcome"], first["damage"], first["damage_faces"]) == (17, "Failure", 5, [5])
    assert (amended["target"], amended["outcome"], amended["damage"]) == (11, "Success", 10)
    assert (voided["ruling"], voided["earlier"][0]["target"]) == ("void", 19)
    assert (await game.bob.last_roll())["earlier"] == []


async def test_exports_hold_what_a_save_led_to_as_each_reader_knows_it(game):
    await game.gm.ok("table settings", ruleset="d20")
    await game.bob.ok("sheet", stats="DEX 10, hp 30, resistant fire")
    await game.gm.ok("npc add", name="Imp", count=2, stats="DEX 10, hp 14, resistant fire acid")
    await game.ann.ok(
        "call", what="DEX", target=99, against="Fireball", damage="10 fire + 3 cold", inflicts="=Raw, 4 acid"
    )
    await (await game.gm.press(game.card, "Resolve")).submit(who="Tor, Imp")
    await game.bob.press(game.card, "Roll")
    await game.gm.ok("time round")
    fields = ("damage", "damage_types", "defences", "hit_points", "ticks", "conditions", "caster")
    for reader, imp in (
        (game.gm, (8, {"fire": 5, "cold": 3}, ["resistant"], 6, 2, ["=Raw"], "Mira")),
        (game.ann, (13, {"fire": 10, "cold": 3}, None, None, None, ["=Raw"], "Mira")),
    ):
        tor = (8, {"fire": 5, "cold": 3}, ["resistant"], 22, 4, ["=Raw"], "Mira")
        assert [tuple(map(row.get, fields)) for row in await reader.export()] == [tor, imp, imp]
    text = (await (await game.ann.ok("history export", format="csv")).file()).decode("utf-8-sig")
    release = "id,time,ruleset,character,item,save,against,faces,total,target,outcome,success,damage,chance,secrecy"
    assert text.startswith(f"{release},typed,ruling,")
    row = next(csv.DictReader(io.StringIO(text)))
    assert list(map(row.get, fields)) == ["8", "5 fire, 3 cold", "resistant", "22", "4", "'=Raw", "Mira"]


async def test_long_work_gives_the_same_answers_from_a_process_of_its_own(game, monkeypatch):
    async def answers():
        export = await (await game.ann.ok("history export", who="Mira")).file()
        await game.ann.ok("privacy export")
        own = await game.ann.followups[0].file()
        verdicts = [await game.ann.do("fairness verify", **each) for each in ({}, {"file": ("a.json", export[:-9])})]
        return export, own, [verdict.text for verdict in verdicts]

    for secrecy in ("open", "blind", "secret"):
        await game.gm.ok("codex save", who="party", dc=10, secrecy=secrecy)
    await game.gm.ok("fairness rotate")
    in_a_thread = await answers()
    assert "2 dice verified" in in_a_thread[2][0]
    monkeypatch.setattr(aside, "MOST_ROLLS_IN_A_THREAD", 0)
    monkeypatch.setattr(fairness, "LARGEST_FILE_IN_A_THREAD", 0)
    assert await answers() == in_a_thread


async def test_every_kind_of_open_roll_has_proofs_that_verify(game):
    await game.ann.ok("d20 sheet", stats="DEX 12, CON 10")
    await game.bob.ok("d20 sheet", stats="DEX 12, CON 10")
    await game.gm.ok("effect add", who="Mira", name="Bless", bonus="1d4")
    for command, options in [
        ("codex save", {"dc": 10}),
        ("percentile save", {"chance": 50, "damage": "2d6 fire + 1d4 cold"}),
        ("skill save", {"difficulty": 10}),
        ("pool save", {"attack": "d20+2"}),
        ("roll", {"dice": "4d6!kh3 + 2dF"}),
        ("d20 save", {"kind": "DEX", "dc": 10, "bonus": "adv"}),
        ("d20 save", {"kind": "DEX", "dc": 10, "bonus": "dis"}),
    ]:
        await game.ann.ok(command, **options)
    await game.gm.ok("gm ruling", save=game.card.id, action="reroll")
    await game.gm.ok(
        "d20 call", kind="CON", dc=99, damage="2d6", inflicts="Ill, 1d4+4 rounds, save ends", deadline="1h"
    )
    await game.ann.press(game.card, "Roll")
    game.bot.world.clock = lambda: time.time() + 4_000
    await game.env.advance_time(31)
    for _ in range(2):
        await game.gm.ok("time round")
    seed = await game.gm.ok("fairness rotate")
    rows = await game.bob.export()
    assert [(row["character"], row["repeat"]) for row in rows[7:]] == [
        (name, repeat) for repeat in (False, True) for name in ("Mira", "Tor")
    ]
    dice, counts = 0, set()
    for result in (each for row in rows for each in (row, *row["earlier"])):
        for name in ("faces", "attack_faces", "damage_faces", "duration_faces"):
            proofs = [proof for proof in result["proofs"] if proof["list"] == name]
            assert (result[name] or []) == [recompute(p, n) for p in proofs for n in range(len(p["sides"]))]
            assert all(proof["seed"] in seed for proof in proofs)
            dice, counts = dice + len(result[name] or []), counts | {proof["count"] for proof in proofs}
    assert (len(rows[5]["faces"]), len(rows[7]["duration_faces"])) == (3, 1)
    assert counts == set(range(1, len(counts) + 1))
    assert (await game.bob.ok("fairness verify")).text == f"Verification\n{dice} dice verified."


def test_a_proof_that_makes_no_sense_fails_and_any_seed_is_checked_by_the_documented_method():
    def verdict(seed="ab" * 32, **changes):
        proof = {"list": "faces", "start": 0, "sides": [20, 6], "count": 1, "interaction": "7", "index": 3}
        proof |= {"seed": seed, "hash": hashlib.sha256(seed.encode()).hexdigest()}
        row = {"id": "a", "faces": [recompute(proof, 0), recompute(proof, 1)], "proofs": [proof | changes]}
        checked = fairness.verify_file(json.dumps([row]).encode())
        return checked.verified, checked.wrong

    assert [verdict(seed) for seed in ("ab" * 32, "short", "long" * 30)] == [(2, 0)] * 3
    for changes in ({"sides": [0, 6]}, {"start": -2}, {"start": 9}, {"interaction": "x"}, {"hash": ""}, {"list": "id"}):
        assert verdict(**changes) == (0, 2), changes
    assert verdict(sides=[20, 6, 6]) == (2, 1)


async def test_an_export_has_the_condition_that_a_mechanic_leaves(game):
    await game.ann.ok("codex sheet", stats="CON 10")
    for face in ("1", "20"):
        await game.gm.ok("codex save", mechanic="Burn", dc=15, who="Mira", rolled=face)
    assert [row["conditions"] for row in await game.ann.export()] == [["Burn"], None]
