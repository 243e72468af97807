"""A game that release 0.1.0 plays. Both that release and this one then carry it on, and must agree."""

MIRA = {
    "codex": "STR 12, DEX 15, CON 14, INT 16",
    "percentile": "CON 14, MA 12, WP 15, Luck 9, PER 11, level 3",
    "skill": "dexterity 3, dodge 4, mind 2, intelligence 2, elemental 3, hero points 3, armoured no, hp 4",
    "mixed": "poison 12, vulnerable 9",
    "pool": "Reflex 13, HP 20, Immune 5, Resistance 2",
}


async def play(game):
    """Gives the ids of saves and the messages that `carry_on` needs, by name."""
    gm, ann, bob, saves, cards = game.gm, game.ann, game.bob, {}, {}

    async def roll(name, person, command, **options):
        cards[f"{name} reply"] = await person.ok(command, **options)
        cards[name] = game.card
        saves[name] = game.sql("SELECT code FROM challenges ORDER BY id DESC")[0][0]

    cards["help"] = await game.admin.ok("help")
    await game.seat()
    await gm.ok("npc add", name="Goblin", count=3)
    await gm.ok("npc add", name="Ogre, the Elder")
    for ruleset, stats in MIRA.items():
        for who in ("Mira", "Tor", "Goblin", "Ogre"):
            await gm.ok(f"{ruleset} sheet", who=who, stats=stats)
    cards["sheet"] = await ann.ok("pool sheet")
    await ann.ok("pool gear", name="Cloak", bonus="d4kh1", rating="Reflex")
    await ann.ok("pool gear", name="Belt", bonus="2", rating="HP")
    await ann.ok("percentile gear", name="Flask", material="potion")
    await ann.ok("percentile gear", name="Ring", material="metal", bonus="5", kind="magic")
    await ann.ok("effect add", name="Bless", bonus="1d4 adv", against="Reflex", duration="1h")
    await gm.ok("effect add", who="Mira", name="Bless", bonus="1", against="Reflex")
    await gm.ok("effect add", who="Tor", name="Curse", bonus="-30", against="Trap", hidden=True)
    await gm.ok("effect add", who="Tor", name="Venom", duration="2h", hidden=True, reminder="Lose 2 CON")
    await gm.ok("effect add", who="Goblin 2", name="Slowed", bonus="-2", duration="encounter")
    await gm.ok("effect add", who="Ogre", name="Ward", immune=True, against="poison")

    await roll("plain", ann, "roll", dice="d20kh1  +  2d6kh3[+5] − 1")
    await roll("edge", bob, "roll", dice="d20+2 adv stealth")
    await roll("pool", ann, "pool save", rating="Reflex", attack="d20kh1+9", bonus="+1d6[adv]", damage="2d6[firs]")
    await roll("rating", ann, "pool save", rating="HP", difficulty=25)
    await ann.ok("preset add", name="Tough")
    await roll("cursed", gm, "pool save", who="Tor", rating="Immune", difficulty=12, against="Trap", rolled="15")
    await roll("source", gm, "codex save", who="Goblin x2, Ogre, the Elder", mechanic="Poisoned", level=3, source="mi")
    await gm.ok("preset add", name="Gas")
    await roll("burn", gm, "codex save", who="party", mechanic="burning", dc=14, damage="8d6", secrecy="hidden-dc")
    await gm.ok("gm ruling", save=saves["burn"], action="amend", target=9, bonus="1d4")
    await gm.ok("preset add", name="Flames")
    await roll("private", gm, "codex save", who="Tor", ability="DEX", dc=12, secrecy="private")
    await roll("secret", gm, "codex save", who="Goblin 3", ability="STR", dc=12, secrecy="secret", damage="7")
    await gm.ok("preset add", name="Lurker")
    await roll("mixed", gm, "mixed save", who="Mira", kind="vulnerable")
    await gm.ok("gm ruling", save=saves["mixed"], action="next-worst")
    await roll("void", bob, "codex save", dc=5)
    await gm.ok("gm ruling", save=saves["void"], action="void")
    await ann.ok("percentile resist")
    await roll("critical", gm, "percentile save", who="Mira", kind="magic", against="Hold Person", rolled="1")
    await roll(
        "graded",
        gm,
        "percentile save",
        who="party",
        chance=30,
        area=True,
        damage="6d6",
        levels="40%, slowed, 10%",
        secrecy="hidden-dc",
        rolled="90 20",
    )
    await roll("items", gm, "percentile item", who="Mira", attack="crushing-blow", rolled="1 20")
    await roll(
        "hero", ann, "skill save", kind="movement", difficulty=30, element="wildfire", damage="3d6", hero_point=True
    )
    await roll("leap", bob, "skill save", kind="dexterity + hp", difficulty=12, edge=True, element="lightening")
    await roll("cast", ann, "skill cast", spell_level=0, school="elemental", damage="4d6", boost="damage", spell="Jolt")
    await roll("shock", gm, "skill horror", who="Mira", scene="Pit", difficulty=10, threatening=True, rolled="2 2")
    await roll("recover", gm, "skill fear", action="recover", who="Mira", rolled="1 2")
    await roll("worse", gm, "skill horror", who="Tor", scene="Crypt", difficulty=30, threatening=True, rolled="1 2")
    await roll("milder", gm, "skill horror", who="Tor", scene="Crypt", difficulty=5, rolled="4 4")
    await roll("hardened", gm, "skill horror", who="Goblin 1", scene="Pit", rolled="8 8")
    await roll("closed", gm, "pool call", rating="Reflex", difficulty=25, who="party, Goblin")
    await bob.press(cards["closed"], "Roll")
    await gm.press(cards["closed"], "Close")
    await roll("open", gm, "skill call", kind="movement", difficulty=14, damage="2d6", who="party, Goblin 2")
    await roll("blind", gm, "mixed call", need=12, against="Spores")
    await roll("idle", gm, "pool call", difficulty=10)
    await gm.ok("gm reveal", save=saves["secret"], user=bob)
    await gm.ok("fairness rotate")

    cy = game.join("cy")
    await cy.ok("character create", name="Quill")
    await roll("forgotten", cy, "codex save", dc=10)
    await cy.press(await cy.ok("privacy forget"), "Forget me")
    cards["prompt"] = await ann.ok("privacy forget")
    await ann.ok("character rename", name="Mira", new_name="Mirabel")
    await bob.ok("character create", name="Spare")
    await bob.ok("character use", name="Tor")

    # Discord is down as this one's DM goes out, so it stays owed.
    game.env.inject_error("POST", f"/channels/{ann.user.dm_channel.id}/messages", status=503, times=1)
    await roll("owed", gm, "codex save", who="Mirabel", dc=11, against="Whisper", secrecy="private")
    cards["told"] = next(seen for seen in gm.dms if "Reveal and amend" in seen.buttons)
    return saves, cards


async def carry_on(game, saves, cards):
    """Gives, for each step, the rolls that it made or changed. Every new die shows 3."""
    gm, ann, bob, steps = game.gm, game.ann, game.bob, {}
    game.dice.load(*[3] * 2_000)
    before = await gm.export()

    async def step(name, action):
        nonlocal before
        answer = await action
        assert not answer.refused, (name, answer)
        rows = await gm.export()
        # Names are left out: a call now follows a renaming, and a Rating called HP has had to be renamed.
        facts = ("item", "against", "faces", "total", "target", "outcome", "damage", "secrecy")
        steps[name] = [[row[fact] for fact in facts] for row in rows if row not in before]
        before = rows

    async def through_form(person, card, label, **values):
        return await (await person.press(cards[card], label)).submit(**values)

    await step("Roll", bob.press(cards["open"], "Roll"))
    await step("Roll with", through_form(ann, "open", "Roll with…", bonus="2"))
    await step("Roll the rest", gm.press(cards["blind"], "Roll the rest"))
    await step("Close", gm.press(cards["idle"], "Close"))
    await step("Reveal and amend", gm.press(cards["told"], "Reveal and amend"))
    await step("Reroll", gm.press(cards["private reply"], "Reroll"))
    await step("Amend", through_form(gm, "secret reply", "Amend", target="2"))
    await step("Items", through_form(gm, "graded reply", "Items of those who failed", attack=["acid"]))
    for name in ("burn", "source"):
        await step(f"Again {name}", gm.press(cards[f"{name} reply"], "Again"))
    await step("Again for failures", gm.press(cards["graded reply"], "Again for those who failed"))
    for name in ("plain", "edge", "pool", "rating", "burn", "mixed", "void", "graded", "items", "hero", "leap", "cast"):
        await step(f"amend {name}", gm.do("gm ruling", save=saves[name], action="amend", bonus="+1d8"))
    await step("amend attack", gm.do("gm ruling", save=saves["pool"], action="amend", target=3))
    await step("amend shock", gm.do("gm ruling", save=saves["shock"], action="amend", bonus="0"))
    await step("void hero", gm.do("gm ruling", save=saves["hero"], action="void"))
    await step("forfeit source", gm.do("gm ruling", save=f"{saves['source']}-2", action="forfeit"))
    await step("gear and effects", ann.do("pool save", rating="Reflex", difficulty=20))
    await step("own preset", ann.do("preset use", name="Tough"))
    await step("group preset", gm.do("preset use", name="Lurker"))
    await step("amended preset", gm.do("preset use", name="Flames"))
    await step("earned bonus", ann.do("percentile save", kind="magic", against="hold person"))
    await step("recovery", gm.do("skill fear", action="recover", who="Mirabel"))
    await step("worst reaction", gm.do("skill save", who="Tor", kind="movement", difficulty=10))
    await step("last failure", gm.do("skill horror", who="Mirabel, Goblin 1", scene="pit"))
    await step("members", gm.do("codex save", who="Goblin", dc=10))
    await step("encounter", gm.do("time end-encounter"))
    await step("ended", gm.do("pool save", who="Mirabel, Goblin 2, Spare", difficulty=10, against="Reflex"))
    await step("Again closed", gm.press(cards["closed reply"], "Again"))
    return steps
