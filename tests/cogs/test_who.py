"""Whom the words in `who` mean."""


async def savers(person, who):
    """The names of those who roll."""
    before = len(await person.export()) if person.game.counts()[1] != [(0,)] else 0
    await person.ok("pool save", difficulty=10, who=who)
    return ", ".join(row["character"] for row in (await person.export())[before:])


async def test_members_ranges_counts_mentions_and_exclusions(game):
    for name, count in (("Goblin", 4), ("Lynx", 4), ("Ogre", 1), ("Goblin Boss", 1), ("giant-crab", 1)):
        await game.gm.ok("npc add", name=name, count=count)
    await game.join("cy").ok("character create", name="Kit")
    ann, bob = f"<@{game.ann.id}>", f"<@!{game.bob.id}>"
    for who, expected in {
        "Lynx 3": "Lynx 3",
        "Giant Crab": "giant-crab",
        "lynx x3": "Lynx 1, Lynx 2, Lynx 3",
        "2 goblins and ogre": "Goblin 1, Goblin 2, Ogre",
        "Goblin 2\u20134": "Goblin 2, Goblin 3, Goblin 4",
        "Goblin 1, 3-4": "Goblin 1, Goblin 3, Goblin 4",
        "Goblin 1-3, -Goblin 2": "Goblin 1, Goblin 3",
        "the goblins except 2 and 3": "Goblin 1, Goblin 4",
        "Goblin Boss, Goblin #2": "Goblin Boss, Goblin 2",
        "Lynx (all 4), -1, Mira": "Lynx 2, Lynx 3, Lynx 4, Mira",
        "party, -Tor": "Kit, Mira",
        "everyone but Tor and Mira, Ogre": "Kit, Ogre",
        f"{ann} {bob}": "Mira, Tor",
        f"party, -{ann}": "Kit, Tor",
    }.items():
        assert await savers(game.gm, who) == expected, who
    assert "Mira ·" in await game.ann.ok("pool save", difficulty=10, who="me")
    for who, says in {
        "Goblin 5": "numbers 4",
        "Goblin 3-1": "Goblin 1-3",
        "Goblin 1, 9": "numbers 4",
        "-Tor": "leave them out of",
        "party, -Ogre": "Ogre isn't among those named",
        "party except Tor, Mira": "write -Mira",
        "party, -party": "nobody",
        f"<@{game.admin.id}>": "no active character",
    }.items():
        assert says in await game.gm.refused("pool save", difficulty=10, who=who)


async def test_the_fallen_are_skipped_and_a_count_that_falls_short_says_so(game):
    await game.gm.ok("npc add", name="Goblin", count=3)
    await game.gm.ok("npc down", who="Goblin 2")
    assert await savers(game.gm, "Goblin x2") == "Goblin 1, Goblin 3"
    assert "Left out: 1 of Goblin (down)" in await game.gm.ok("pool save", difficulty=10, who="Goblin x3")


async def test_part_of_a_name_never_makes_an_unseen_npc_public(game):
    await game.gm.ok("npc add", name="Miranda the Traitor")
    await game.gm.ok("codex sheet", who="Miranda", stats="INT 16")
    await game.ann.ok("character delete", name="Mira")
    assert "Mira has been deleted" in await game.gm.refused("codex save", dc=10, who="Mira")
    for command, options in {"codex save": {"dc": 10}, "codex call": {"dc": 10}, "npc down": {}}.items():
        assert "type its whole name" in await game.gm.refused(command, who="Miran", **options)
    await game.gm.do("codex call", level=1, source="Miran", who="Tor")
    await game.gm.do("effect add", name="Bless", bonus="1", who="Tor, Miran")
    await game.gm.ok("codex save", dc=10, who="Miran", secrecy="secret")
    assert not any("Miranda" in message for message in game.public())
    await game.gm.ok("codex save", dc=10, who="Miranda the Traitor")
    await game.gm.ok("codex save", dc=10, who="Miran")


async def test_no_two_rows_can_have_one_name(game):
    await game.gm.ok("npc add", name="Goblin", count=3)
    assert "has a member called that" in await game.gm.refused("npc add", name="goblin 2")
    await game.gm.ok("npc add", name="Goblin 4")
    await game.gm.refused("npc add", name="Goblin", count=4)
    await game.gm.refused("character rename", name="Goblin 4", new_name="Goblin 3")
    await game.gm.refused("npc add", name="Goblin (all 3)")
    await game.ann.ok("character create", name="Goblin 2")  # A refusal would tell her of the group.
    assert "could be two" in await game.gm.refused("pool save", difficulty=10, who="Goblin 2")
    assert await game.gm.suggestions("pool save", "who", "Goblin 2") == ["Goblin 2 (PC)"]
