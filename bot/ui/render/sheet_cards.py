"""Characters, sheets, gear, and a ruleset's look-up tables."""

from collections.abc import Iterable, Iterator, Sequence

import discord

from bot.game.characters.lifecycle import Character, Entry
from bot.game.characters.sheets import SheetView
from bot.rules.ruleset import Ruleset, Section
from bot.rules.sheets.layout import Gear, value_text
from bot.ui.render.markdown import escape, table
from bot.ui.render.message import Button, Card, in_rows, pages
from bot.ui.render.roll_text import signed_bonus

_SHORT_TABLE = 6


def character_pages(title: str, entries: list[Entry], empty: str) -> list[discord.Embed]:
    lines = []
    for entry in entries:
        character = entry.character
        facts = [
            f"×{character.count}" if character.count > 1 else "",
            f"<@{character.owner_id}>" if character.owner_id else "",
            "in the party" if entry.in_party else "",
            f"{entry.down} down" if entry.down else "",
            ", ".join(entry.rulesets) or "no sheet yet",
        ]
        lines.append(f"**{escape(character.name)}** {' · '.join(fact for fact in facts if fact)}")
    return pages(title, lines, empty)


def sheet_offer(text: str, rulesets: Sequence[Ruleset], table_id: int | None, character: Character) -> Card:
    """With a button for each of these rulesets, which opens that sheet's form."""
    buttons = [edit_button(each.name.capitalize(), table_id, each, character.id) for each in rulesets]
    return Card(escape(text), rows=in_rows(buttons, 3))


def edit_button(label: str, table_id: int | None, ruleset: Ruleset, character_id: int) -> Button:
    return Button(label, "edit", table_id or 0, f"{ruleset.name} {character_id}")


def sheet_pages(ruleset: Ruleset, seen: SheetView, *, brief: bool) -> list[discord.Embed]:
    """With `brief`, as after an edit, long look-up tables are left out."""
    stats = {name: value for name, value in ruleset.sheet.defaults.items() if value} | seen.sheet.stats
    order = [stat.name for stat in ruleset.sheet.stats]
    names = sorted(stats, key=lambda name: order.index(name) if name in order else len(order))
    blocks = [f"{escape(name)} **{escape(value_text(stats[name]))}**" for name in names]
    if not seen.sheet.stats:
        blocks = [f"Nothing here yet. Press **Edit**, and type something like: {ruleset.sheet.example}"]
    if seen.sheet.gear:
        blocks += ["### Gear", *_gear_lines(seen)]
    derived = (
        section_blocks(each for each in seen.derived if not brief or len(each.rows) <= _SHORT_TABLE)
        if seen.sheet.stats
        else ()
    )
    count = f" ×{seen.character.count}" if seen.character.count > 1 else ""
    return pages(f"{seen.character.name}{count} · {ruleset.name} sheet", [*blocks, *derived])


def gear_pages(ruleset: Ruleset, seen: SheetView) -> list[discord.Embed]:
    empty = f"Nothing yet. Add a piece with `/{ruleset.name} gear`, giving its name and its bonus."
    return pages(f"{seen.character.name} · gear", _gear_lines(seen), empty)


def section_blocks(sections: Iterable[Section]) -> Iterator[str]:
    """A section stays together unless it is too long for a page."""
    for section in sections:
        lines = [f"### {section.title}", *(escape(line, 1_000) for line in section.text.splitlines())]
        lines += [table(section.rows)] if section.rows else []
        whole = "\n".join(lines)
        yield from [whole] if len(whole) < 1_800 else lines


def _gear_lines(seen: SheetView) -> list[str]:
    return [_gear_line(piece, piece.name in seen.destroyed) for piece in seen.sheet.gear]


def _gear_line(piece: Gear, destroyed: bool) -> str:
    bonus = piece.bonus and signed_bonus(piece.bonus)
    traits = (f"{name.replace('_', ' ')}: {value}" for name, value in piece.traits.items())
    state = "destroyed" if destroyed else "equipped" if piece.equipped else "not equipped"
    return f"**{escape(piece.name)}** {escape(' · '.join(part for part in (bonus, *traits, state) if part))}"
