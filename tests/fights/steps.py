"""What these tests do again and again."""

import re


async def save(game, who, *faces, **options):
    """The GM rolls against DC 12."""
    return await game.gm.ok(
        "save", **{"what": "CON", "target": 12, "who": who, "rolled": " ".join(map(str, faces)), **options}
    )


async def rule(game, reference, action, **options):
    return await game.gm.ok("gm ruling", save=reference, action=action, **options)


async def totals(reader):
    listed = await reader.ok("hp list")
    return {name: int(left) for name, left in re.findall(r"\*\*(.+)\*\* \S+ (\d+)/\d+", listed.text)}


async def fallen(game):
    return re.findall(r"\*\*(.+)\*\* .*down", (await game.gm.ok("hp list")).text)


async def effects(reader, **options):
    """The lines of /effect list, without their bearers."""
    return re.findall(r"(?m)^• (.*)", (await reader.ok("effect list", **options)).text)


async def pass_time(game, command, **options):
    asked = await game.gm.ok(command, **options)
    return await game.gm.press(asked, "Roll it all")


async def answer_next_round(game, face):
    """A round goes by, and Bob rolls the repeat save that it asks for. Gives its card."""
    await game.gm.ok("time round")
    repeat = game.card
    game.dice.load(face)
    await game.bob.press(repeat, "Roll")
    return repeat


async def roll(game, **options):
    """Mira rolls a 2. Gives the roll as it is exported."""
    await game.gm.ok("save", **{"who": "Mira", "rolled": "2"} | options)
    return await game.gm.last_roll()
