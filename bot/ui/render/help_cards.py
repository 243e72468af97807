"""/help, for a new server, a player and a GM."""

from bot.game.context import World
from bot.game.guidance import Reader
from bot.ui.render.message import Button, Card, embed, in_rows
from bot.ui.render.table_cards import I_AM_THE_GM, MAKE_A_CHARACTER, join_button, ruleset_buttons

_NEW_SERVER = """\
I roll saving throws, and keep track of what they lead to.
**The GM** presses **I'm the GM**, which needs Manage Server, and picks the game.
**Players** then press **Join**.
After that the GM calls for a save with one command, and each player answers with one tap."""

_ANY_DICE = "Any dice: `/roll dice:2d6+3 dragon fire`"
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
        invite = Button("Invite players", "ruleset", reader.table_id, reader.ruleset.name)
        buttons = [invite] if reader.is_the_tables else ruleset_buttons(reader.table_id, tuple(world.rulesets))
        return Card(embeds=[embed("Saving Grace, for GMs", "\n\n".join(_for_a_gm(reader)))], rows=in_rows(buttons, 3))
    start = [] if reader.has_savers else [join_button(reader.table_id) if reader.is_the_tables else MAKE_A_CHARACTER]
    return Card(embeds=[embed("Saving Grace, for players", "\n\n".join(_for_a_player(reader)))], rows=[start])


def _for_a_player(reader: Reader) -> list[str]:
    lines = ["When the GM calls for a save, press **Roll**. If your sheet lacks something, I'll ask for it."]
    if not reader.has_savers:
        return [*lines, "First, press the button below.", _ANY_DICE]
    save, stats = reader.own_save or reader.usual_save, f"stats:{reader.ruleset.sheet.example}"
    lines += [
        f"Your stats: {_example(reader, 'sheet')}"
        if reader.own_save
        else f"Your stats, with your own numbers: {_example(reader, 'sheet', stats)}",
        f"Your chances: {_example(reader, 'odds', save)}",
    ]
    ruleset = reader.ruleset
    castings = "".join(f" or **/{ruleset.name} {each.after}**" for each in ruleset.follow_ups if not each.for_failures)
    if reader.may_start_saves:
        spell = f"{save} damage:8d6 against:Fireball who:the goblins"
        lines += [
            f"Save unprompted: {_example(reader, 'save', save)}",
            f"Cast at something: {_example(reader, 'call', spell)}{castings}. **/preset add** keeps a spell.",
        ]
    return [
        *lines,
        "A blessing: `/effect add name:Bless bonus:1d4 duration:1 minute`",
        _ANY_DICE,
        "Also `/pending`, `/hp list` and `/history list`.",
    ]


def _for_a_gm(reader: Reader) -> list[str]:
    if not (reader.is_the_tables or reader.own_save):
        return ["Pick your table's game below. Players can then join, and **/help** will show its commands."]
    name, save, stats = reader.new_monster, reader.usual_save, f"stats:{reader.ruleset.sheet.example}"
    monsters = f"`/npc add name:{name} count:6 {stats}`"
    if not reader.is_the_tables:
        monsters = f"`/npc add name:{name} count:6` and {_example(reader, 'sheet', f'who:{name} {stats}')}"
    call = f"{reader.own_save or save} damage:8d6 fire"
    lasting = f"{save} who:{name} 1-3 inflicts:Bleeding, 1d6 bleed, save ends"
    return [
        *([] if reader.is_the_tables else ["Pick your table's game below, and the commands get shorter."]),
        f"Ask the party: {_example(reader, 'call', call)}"
        if reader.has_savers
        else "Nobody has joined yet. Once they have, **/call** asks the party for a save.",
        f"Monsters: {monsters}",
        f"A lasting condition: {_example(reader, 'save', lasting)}",
        "Tick it, and ask for the next saves: `/time round`",
        "Afterwards: `/time end-encounter`, then **/hp heal** and **/effect remove**.",
        f"Unseen: {_example(reader, 'save', f'{save} who:{name} secrecy:secret')}",
        "Hidden results come to your DMs and to `/gm inbox`. **Ruling…** on your copy puts a mistake right.",
        f"Also `/pending`, `/hp list`, `/table settings`, `/{reader.ruleset.name} rules`, **/preset add** and "
        "**/character import**.",
    ]


def _example(reader: Reader, command: str, options: str = "") -> str:
    """With the short command if the table has a ruleset, and otherwise with that ruleset's own."""
    words = ("" if reader.is_the_tables else reader.ruleset.name, command, options)
    return f"`/{' '.join(filter(None, words))}`"
