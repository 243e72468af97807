"""From the invitation to a party's first call, with the sheets that people already have."""

import json

from tests.transfer.rulesets import scores
from tests.transfer.test_spreadsheets import workbook

BLOCK = """\
## Marsh Hag
*Medium fey, neutral evil*

**Armor Class** 14 (natural armor)
**Hit Points** 45 (7d8 + 14)

| STR | DEX | CON | INT | WIS | CHA |
|---|---|---|---|---|---|
| 16 (+3) | 12 (+1) | 15 (+2) | 11 (+0) | 13 (+1) | 9 (-1) |

**Saving Throws** Con +4
**Damage Resistances** cold
**Damage Immunities** poison
**Challenge** 2 (450 XP)
"""
HAG = scores(16, 12, 15, 11, 13, 9) | {"hp": 45, "Constitution save": 4, "resistant": "cold", "immune": "poison"}
PARTY = "Character,Class,STR,DEX,CON,Max HP,Resistances\n" + "\n".join(
    ["Mira,wizard,8,16,12,18,", "Tor,fighter,18,10,16,30,fire", "Kit,rogue,10,18,12,22,", "Odo,cleric,14,8,14,26,"]
)
MONSTERS = [
    {"name": name, "challenge_rating": 1, "hit_points": 30 + n, "strength": 12, "dexterity": 2 * n + 2}
    for n, name in enumerate(("Ooze", "Zombie", "Ogre", "Troll", "Orc", "Wolf", "Harpy", "Imp"))
]


async def d20_stats(person, who):
    (entry,) = json.loads(await (await person.ok("character export", who=who)).file())
    return entry["sheets"]["d20"]["stats"]


async def set_up(game):
    """The GM's first command. Gives the card with Join."""
    rulesets = await game.admin.press(await game.admin.ok("help"), "I'm the GM")
    return await game.admin.press(rulesets, "D20")


async def test_a_party_of_four_answers_a_call_after_two_commands_by_the_gm_and_none_by_a_player(empty):
    invitation = await set_up(empty)
    players = ann, bob, cy, di = empty.ann, empty.bob, empty.join("cy"), empty.join("di")
    await (await ann.press(invitation, "Join")).submit(name="Mira", stats="DEX 16, hp 20")
    await (await bob.press(invitation, "Join")).submit(name="Tor", stats=BLOCK)
    assert "has no place for" in bob.followups[0]
    refusal = await (await cy.press(invitation, "Join")).submit(name="Kit", stats="DEX +4")
    await (await cy.press(refusal, "Correct it")).submit(stats="DEX 18")
    await (await di.press(invitation, "Join")).submit(name="Odo")

    call = await empty.admin.ok("call", what="DEX", target=13, damage="10 cold")
    assert "4 waiting" in call
    empty.dice.load(10, 10, 10, 10)
    *_, lacking = [await player.press(call, "Roll") for player in players]
    await (await di.press(lacking, "Fill in and roll")).submit(Dexterity="8")
    assert "waiting" not in call
    rolls = {row["character"]: (row["total"], row["damage"]) for row in await empty.admin.export()}
    assert rolls == {"Mira": (13, 5), "Tor": (11, 5), "Kit": (14, 5), "Odo": (9, 10)}


async def test_a_party_and_eight_monsters_come_in_with_two_imports(empty):
    gm, invitation = empty.admin, await set_up(empty)
    for file in (("party.csv", PARTY.encode()), ("monsters.json", json.dumps(MONSTERS).encode())):
        assert "Created" in await gm.press(await gm.ok("character import", file=file), "Import")
    everyone = ", ".join(["party", *(monster["name"] for monster in MONSTERS)])
    await gm.ok("save", what="DEX", target=12, damage="12 fire", who=everyone, rolled="10 " * 12)
    rolls = await gm.export()
    assert [row["total"] for row in rolls] == [14, 13, 9, 10, *range(6, 14)]
    assert [row["damage"] for row in rolls] == [6, 6, 12, 6, *[12] * 6, 6, 6]
    hit_points = await gm.ok("hp list")
    assert all(total in hit_points for total in ("12/18", "24/30", "18/30", "31/37"))

    assert "/character give" in await (await empty.ann.press(invitation, "Join")).submit(name="Mira")
    await gm.ok("character give", name="Mira", player=empty.ann)
    assert "Mira · Dexterity save" in await empty.ann.ok("save", what="DEX", target=10)


async def test_a_stat_block_is_read_wherever_it_is_given(game):
    gm, one_line = game.gm, BLOCK.replace("\n", " ")
    await gm.ok("table settings", ruleset="d20")
    preview = await gm.ok("npc add", name="Coven", count=3, stats=one_line)
    assert "no place for Armor Class or Challenge" in preview
    assert "Coven" not in await gm.ok("npc list")
    assert "Coven ×3" in await gm.press(preview, "Import")
    await gm.press(await gm.ok("character import", file=("hag.md", BLOCK.encode())), "Import")
    assert "Marsh Hag" in await gm.ok("npc list")
    await game.ann.press(await game.ann.ok("sheet", stats=one_line), "Import")
    form = await game.bob.press(await game.bob.ok("sheet", stats="DEX 3, vulnerable fire"), "Edit")
    preview = await form.submit(stats=form.inputs["stats"]["value"].replace("vulnerable: fire", BLOCK))
    assert "vulnerable removed" in preview
    await game.bob.press(preview, "Import")
    for who in ("Coven", "Marsh Hag", "Mira", "Tor"):
        assert await d20_stats(gm, who) == HAG


async def test_a_pasted_table_gives_each_character_their_own_row(game):
    await game.gm.ok("table settings", ruleset="d20")
    one_line = "name,STR,max hp\nOld Tom,9,11\nTor,18,30\nKit,10,22".replace("\n", " ")
    await game.bob.press(await game.bob.ok("sheet", stats=one_line), "Import")
    assert await d20_stats(game.bob, "Tor") == {"Strength": 18, "hp": 30}
    await game.ann.press(await game.ann.ok("sheet", stats=PARTY), "Import")
    assert await d20_stats(game.ann, "Mira") == {"Strength": 8, "Dexterity": 16, "Constitution": 12, "hp": 18}
    assert "no place for AC" in await game.ann.ok("sheet", stats="AC 15, DEX 14")


async def test_npcs_and_ruleset_say_what_a_file_becomes(game):
    file = ("party.csv", b"name,STR,CON\nAda,12,14\n")
    assert "Only a GM" in await game.ann.refused("character import", file=file, npcs=True)
    assert "It has codex" in await game.gm.refused("character import", file=file, ruleset="gurps")
    await game.gm.press(await game.gm.ok("character import", file=file, npcs=True, ruleset="codex"), "Import")
    assert "**Ada** codex" in await game.gm.ok("npc list")
    await game.gm.press(await game.gm.ok("character import", file=("hag.md", BLOCK.encode()), npcs=False), "Import")
    assert "Marsh Hag" in await game.gm.ok("character list")
    assert "**Old Tom** " in await game.ann.ok("character import", file=("Old_Tom.txt", b"STR 16\nDEX 14"))


async def test_a_workbook_with_a_column_for_each_character(game):
    data = workbook(Party=[["Our heroes"], [], ["Stat", "Ada", "Bo"], ["STR", 16, 8.0], ["DEX", 9, 14], ["HP", 12, 7]])
    await game.gm.press(await game.gm.ok("character import", file=("party.xlsx", data)), "Import")
    assert await d20_stats(game.gm, "Bo") == {"Strength": 8, "Dexterity": 14, "hp": 7}
