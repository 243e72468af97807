"""After an edit or a paste, Discord may send the name that a suggestion shows in place of its value."""

import random
import re
import sqlite3
from contextlib import closing

from tests.harness import Person

TYPED = {"who": ("", "o", "Goblin, t", "Ogre (NPC), Goblin, party, -o"), "what": ("", "b", "STR or de")}
TRIED_OF_EACH_OPTION = 1
# Refusals that show the words to have been understood.
NOT_ALLOWED_NOW = re.compile(
    "Only a GM|belongs to someone else|has seen all of that|isn't hidden|no recent save|no home channel|Nobody there"
    "|find an effect called “Odd curse”|already a character called Ogre|isn't an NPC|no preset called “Breath”"
)
STATS = {
    "codex": "STR 12, DEX 12, CON 12, INT 12, WIS 12, CHA 12",
    "d20": "STR 12, DEX 12, CON 12, INT 12, WIS 12, CHA 12, Fort 1, Ref 1, Will 1, Death 9, Wands 9, Paralysis 9, "
    "Breath 9, Spells 9, hp 900",
    "mixed": "Death or Poison 12, spells 12",
    "percentile": "CON 12, MA 12, WP 12, Luck 12, PER 12, level 1",
    "pool": "Grit 3, Fight or Flight 2",
    "skill": "dexterity 1, constitution 1, mind 1, perception 1, intelligence 1, elemental 2",
}
TARGETS = {
    "codex": "dc",
    "d20": "dc",
    "mixed": "need",
    "percentile": "chance",
    "pool": "difficulty",
    "skill": "difficulty",
}
NO_TARGET = ("Dying", "Death", "Wands", "Paralysis", "Breath", "Spells", "Wet", "Corrode", "Broken", "Helpful")
LONG_NAME = "The Honourable Company of Goblin Sappers, Reserve"


async def furnish(game):
    gm, ann = game.gm, game.ann
    await game.admin.ok("table create", name="Tuesday, at Bob's")
    await game.admin.ok("gm add", user=gm)
    await gm.ok("table settings", ruleset="d20")
    await ann.ok("character create", name="Gone")
    await ann.ok("character delete", name="Gone")
    for name, count in (("Goblin", 3), (LONG_NAME, 2), ("Ogre", 1), ("Old guard", 2)):
        await gm.ok("npc add", name=name, count=count)
    await gm.ok("npc remove", name="Old guard")
    await game.bob.ok("character create", name="Ogre")
    await game.bob.ok("character create", name="Goblin 2")
    await game.bob.ok("character use", name="Tor")
    await ann.ok("character use", name="Mira")
    for ruleset, stats in STATS.items():
        for who in ("Mira", "Tor", "Goblin", LONG_NAME, "Ogre (PC)", "Ogre (NPC)", "Goblin 2 (PC)"):
            await gm.ok(f"{ruleset} sheet", who=who, stats=stats)
    await ann.ok("pool gear", name="Lucky charm", bonus="1")
    await ann.ok("percentile gear", name="Old cloak", material="cloth")
    await gm.ok("effect add", who="Mira", name="Odd curse", bonus="-1", hidden=True)
    await gm.ok("skill horror", who="Mira", scene="The old well", difficulty=20, rolled="1 1")
    await ann.ok("save", what="DEX", target=5, against="A rolling boulder of quite tremendous size")
    await ann.ok("preset add", name="Dodge")
    await gm.ok("preset add", name="Breath", what="DEX", target=15)
    await gm.ok("save", what="DEX", target=40, who="party, Goblin 1", against="Cone of Cold", secrecy="hidden-dc")


def other_options(game, command, option, value):
    """What a command needs besides the option that is being tried."""
    group, _, name = command.rpartition(" ")
    if name in ("save", "call", "odds") or (command == "preset add" and option != "save"):
        target = (
            {} if str(value).startswith(NO_TARGET) and "(preset)" not in value else {TARGETS.get(group, "target"): 10}
        )
        extra = {"source": {"level": 1}, "on_success": {"damage": "4"}, "element": {"damage": "4"}}.get(option, {})
        extra |= {"kind": "movement"} if group == "skill" else {}
        return (
            {"who": "Mira"}
            | ({} if option == "source" else target)
            | extra
            | ({"name": "New"} if name == "add" else {})
        )
    return (
        {
            "character give": {"player": game.admin},
            "character import": {"file": ("a.csv", b"name,hp\nNew,9\n")},
            "character rename": {"new_name": "New"},
            "effect add": {"name": "Bless", "bonus": "1", "who": "Mira"},
            "effect remove": {"name": "Odd curse"},
            "gm ruling": {"action": "void"},
            "gm reveal": {"effect": "Odd curse"} if option == "who" else {},
            "hp damage": {"amount": "1"},
            "hp heal": {"amount": "1"},
            "hp set": {"amount": "1"},
            "percentile item": {"attack": "acid", "material": "cloth"},
            "preset add": {"name": "New"},
            "preset use": {"name": "Breath" if option == "who" else value},
            "skill cast": {"spell_level": 1, "school": "elemental", "who": "Mira"},
            "skill fear": {"action": "remove", "who": "Mira"},
            "skill horror": {"scene": "A crypt", "difficulty": 9, "who": "Mira"}
            | ({"call": True} if option == "deadline" else {}),
        }.get(command, {})
        | ({"who": "Mira"} if name == "gear" else {})
        | ({"name": "Lucky charm"} if (name, option) == ("gear", "rating") else {})
    )


def copy_database(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


async def suggested(person, in_dm, command, option, typed):
    if in_dm:
        return await person.user.autocomplete(command, option, typed)
    return await person.member.autocomplete(person.game.channel, command, option, typed)


async def test_what_a_suggestion_shows_is_accepted_and_means_the_same_as_its_value(game, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.ui.interactions.limits.COMMANDS_A_MINUTE", 10**9)
    await furnish(game)
    chance, saved, tried = random.Random(1), tmp_path / "saved.db", set()
    copy_database(game.settings.database, saved)
    monkeypatch.setattr(game.dice, "public_face", lambda *arguments: 1)

    async def answer(person, in_dm, command, options):
        """The answer's text. The game is then put back as it was."""
        game.dice.__init__()
        options = {name: each.user if in_dm and isinstance(each, Person) else each for name, each in options.items()}
        seen = await (person.dm if in_dm else person.do)(command, **options)
        copy_database(saved, game.settings.database)
        return getattr(seen, "text", "a form")

    commands = [each for each in game.bot.tree.walk_commands() if hasattr(each, "parameters")]
    options = [
        (each.qualified_name, option.name) for each in commands for option in each.parameters if option.autocomplete
    ]
    for command, option in options:
        for person, in_dm in ((game.gm, False), chance.choice([(game.ann, False), (game.gm, True)])):
            typed = chance.choice(TYPED.get(option, [""]))
            choices = await suggested(person, in_dm, command, option, typed)
            choices = choices or await suggested(person, in_dm, command, option, "")
            chance.shuffle(choices)
            choices.sort(key=lambda choice: choice["name"] == choice["value"])
            for choice in choices[:TRIED_OF_EACH_OPTION]:
                name, value = choice["name"], choice["value"]
                others = other_options(game, command, option, value)
                meant = await answer(person, in_dm, command, others | {option: value})
                assert "⚠️" not in meant or NOT_ALLOWED_NOW.search(meant), (command, option, value, meant)
                if name != value and isinstance(value, str):  # Discord sends no text for a number.
                    assert await answer(person, in_dm, command, others | {option: name}) == meant, (command, name)
                tried.add((command, option))
    assert tried == set(options)
