"""Writes docs/commands.md from the command tree: `make docs`."""

import asyncio
import tempfile
from pathlib import Path

from discord import app_commands

from tests.harness import running

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
_INTRO = """\
# Commands

`make docs` writes this page from the command tree, and a test keeps it current. Options in **bold** are required.
"""
_KINDS = {"string": "text", "integer": "number", "boolean": "True or False", "attachment": "file"}


def reference(tree):
    lines = [_INTRO]
    for top in sorted(tree.get_commands(), key=lambda command: command.name):
        is_group = isinstance(top, app_commands.Group)
        lines.append(f"## /{top.name}\n\n{top.description}.\n")
        described = {}
        for command in top.commands if is_group else [top]:
            if is_group:
                lines.append(f"### /{command.qualified_name}\n\n{command.description}.\n")
            rows = [_row(option) for option in command.parameters]
            earlier = next((name for name, seen in described.items() if len(rows) > 5 and set(rows) <= seen), None)
            if earlier:
                absent = sorted(row.split("|")[1].strip() for row in described[earlier] - set(rows))
                lines.append(f"The options of `/{earlier}`, without {' or '.join(absent)}.\n")
            elif rows:
                described[command.qualified_name] = set(rows)
                lines.append("\n".join(["| Option | Takes | Meaning |", "| --- | --- | --- |", *rows, ""]))
    return "\n".join(lines)


def _row(option):
    takes = ", ".join(f"`{choice.value}`" for choice in option.choices) or _KINDS.get(
        option.type.name, option.type.name
    )
    takes = f"{option.min_value:,} to {option.max_value:,}" if option.max_value else takes
    name = f"**`{option.name}`**" if option.required else f"`{option.name}`"
    return f"| {name} | {takes} | {option.description} |"


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with running(Path(folder)) as game:
            PAGE.write_text(reference(game.bot.tree), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
