"""/help, for a new server, a player and a GM."""

import re

from bot.game.context import World
from bot.game.guidance import Reader
from bot.ui.render.message import Card, embed, in_rows
from bot.ui.render.table_cards import I_AM_THE_GM, MAKE_A_CHARACTER, join_button, ruleset_buttons

_NEW_SERVER = """\
I roll saving throws, and keep track of what they lead to.
**The GM** presses **I'm the GM**, which needs Manage Server, and picks the game.
**Players** then press **Join**.
After that the GM calls for a save with one command, and each player answers with one tap."""

_POISON = "{save} who:Goblin 1-3 inflicts:Poisoned, 1d6 poison, save ends"
_IN_DMS = """\
Here, anyone can roll: `/roll dice:2d6+3 dragon fire`
A GM can use every command here too, and saves are then secret.
For the rest, use **/help** in your server."""


def help_card(reader: Reader | None, world: World) -> Card:
    if reader is None:
        return Card(embeds=[embed("Saving Grace", _IN_DMS)])
    if not reader.table_has_gm:
        return Card(embeds=[embed("Saving Grace", _NEW_SERVER)], rows=[[I_AM_THE_GM, MAKE_A_CHARACTER]])
    if reader.is_gm:
        rows = [] if reader.is_the_tables else in_rows(ruleset_buttons(reader.table_id, tuple(world.rulesets)), 3)
        return Card(embeds=[embed("Saving Grace, for GMs", "\n".join(_for_a_gm(reader)))], rows=rows)
    start = [] if reader.has_character else [join_button(reader.table_id) if reader.is_the_tables else MAKE_A_CHARACTER]
    return Card(embeds=[embed("Saving Grace, for players", "\n".join(_for_a_player(reader)))], rows=[start])


def _for_a_player(reader: Reader) -> list[str]:
    lines = ["When the GM calls for a save, press **Roll**. If your sheet lacks something, I'll ask for it."]
    if not reader.has_character:
        return [*lines, "First, press the button below.", "Any dice: `/roll dice:2d6+3 dragon fire`"]
    lines += [f"Your stats: {_example(reader, 'sheet', '')}", f"Your chances: {_example(reader, 'odds')}"]
    if reader.may_start_saves:
        lines.append(f"Save unprompted: {_example(reader, 'save')}")
        lines.append(
            f"Cast at something: {_example(reader, 'call', '{save} damage:8d6 against:Fireball who:the goblins')}"
        )
    return [
        *lines,
        "A blessing: `/effect add name:Bless bonus:1d4 duration:1 minute`",
        "Any dice: `/roll dice:2d6+3 dragon fire`",
        "Also `/pending`, `/hp list` and `/history list`.",
    ]


def _for_a_gm(reader: Reader) -> list[str]:
    stats = reader.ruleset.sheet.example
    monsters = f"`/npc add name:Goblin count:6 stats:{stats}`"
    if not reader.is_the_tables:
        monsters = f"`/npc add name:Goblin count:6` and {_example(reader, 'sheet', f'who:Goblin stats:{stats}')}"
    return [
        *([] if reader.is_the_tables else ["Pick your table's game below, and the commands get shorter."]),
        f"Ask the party: {_example(reader, 'call', '{save} damage:8d6 fire')}",
        f"Monsters: {monsters}",
        f"A lasting poison: {_example(reader, 'save', _POISON)}",
        "Tick it, and ask for the next saves: `/time round`",
        f"Unseen: {_example(reader, 'save', '{save} who:Goblin secrecy:secret')}",
        "Hidden results come to your DMs and to `/gm inbox`. **Ruling…** on your copy puts a mistake right.",
        f"Also `/pending`, `/hp list`, `/table settings` and `/{reader.ruleset.name} rules`.",
    ]


def _example(reader: Reader, command: str, options: str = "{save}") -> str:
    """With the short command if the table has a ruleset, and otherwise with that ruleset's own."""
    shorthand = reader.ruleset.shorthand
    save = shorthand.example
    if reader.own_entry and not reader.is_gm:
        save = re.sub(r"what:\S+", lambda _: f"what:{(reader.own_entry or '').replace('`', '')}", save)
    if not reader.is_the_tables:
        command = f"{reader.ruleset.name} {command}"
        save = save.replace("what:", f"{shorthand.options[0]}:").replace("target:", f"{shorthand.target}:")
    return f"`/{command} {options.replace('{save}', save)}".strip() + "`"
