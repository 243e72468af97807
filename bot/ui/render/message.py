"""A message as data, and its translation into discord.py's arguments."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import discord
from msgspec import Struct
from msgspec.structs import replace

from bot.game.files import File
from bot.ui.render.markdown import escape, size

GREEN, GOLD, RED, GREY, BLUE = 0x2E9E5B, 0xE0A526, 0xD9433B, 0x80848E, 0x5865F2
PREFIX = "sg"
PAGE_SIZE = 3_600
_LINES_ON_A_PAGE = 40


class Button(Struct, frozen=True):
    """All that a press needs is in its custom id, so it outlives a restart."""

    label: str
    verb: str
    table_id: int = 0
    argument: str = ""
    style: discord.ButtonStyle = discord.ButtonStyle.secondary
    url: str | None = None  # Makes it a link instead.


class Card(Struct, frozen=True):
    content: str = ""
    embeds: Sequence[discord.Embed] = ()
    rows: Sequence[Sequence[Button]] = ()
    files: Sequence[File] = ()
    mentions: Sequence[int] = ()  # The only users whom it may ping.

    @property
    def is_slow_to_send(self) -> bool:
        """Uploading it might take up the three seconds in which an interaction must be answered."""
        return bool(self.files) and sum(len(file.content) for file in self.files) > 250_000

    def placed(self, place: str) -> "Card":
        """With the server and table named, as every DM must."""
        return replace(self, content=f"-# {escape(place, 300)}\n{self.content}".strip())

    def to_send(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {"content": self.content or None, "embeds": self.embeds}
        if any(self.rows):
            arguments["view"] = self._components()
        if self.files:
            arguments["files"] = self._files()
        return arguments | self._mentions() if self.mentions else arguments

    def to_edit(self) -> dict[str, Any]:
        view = self._components() if any(self.rows) else None
        arguments = {"content": self.content or None, "embeds": self.embeds, "view": view, "attachments": self._files()}
        # An edit rebuilds a message's mentions, so without these those still waiting would lose their highlight.
        return arguments | self._mentions()

    def _mentions(self) -> dict[str, Any]:
        users = [discord.Object(user_id) for user_id in self.mentions]
        return {"allowed_mentions": discord.AllowedMentions(everyone=False, roles=False, users=users)} if users else {}

    def _files(self) -> list[discord.File]:
        return [discord.File(io.BytesIO(file.content), file.name) for file in self.files]

    def _components(self) -> discord.ui.View:
        view = discord.ui.View(timeout=None)
        for number, row in enumerate(row for row in self.rows if row):
            for button in row:
                custom_id = None if button.url else f"{PREFIX}:{button.verb}:{button.table_id}:{button.argument}"
                view.add_item(
                    discord.ui.Button(
                        label=button.label, style=button.style, custom_id=custom_id, url=button.url, row=number
                    )
                )
        # A stopped view isn't stored, so it can't time out or leak. Presses arrive by their custom id.
        view.stop()
        return view


def say(text: str, *buttons: Button) -> Card:
    """Plain words, which may quote a user's text."""
    return Card(escape(text, 1_650), rows=[buttons])


def in_rows(buttons: Sequence[Button], each: int = 5) -> list[Sequence[Button]]:
    return [buttons[first : first + each] for first in range(0, len(buttons), each)]


def embed(title: str, description: str = "", colour: int = BLUE, footer: str = "") -> discord.Embed:
    """The title is plain text, and the description is markdown."""
    made = discord.Embed(title=escape(title, 256) or None, description=description or None, colour=colour)
    return made.set_footer(text=footer) if footer else made


def pages(title: str, blocks: Iterable[str], empty: str = "") -> list[discord.Embed]:
    """Blocks of markdown, each of them within a page's size, packed onto as few pages as hold them."""
    texts = [""]
    for block in blocks:
        longer = f"{texts[-1]}\n{block}"
        if texts[-1] and (size(longer) > PAGE_SIZE or longer.count("\n") > _LINES_ON_A_PAGE):
            texts.append(block)
        else:
            texts[-1] = longer
    footers = [f"Page {number} of {len(texts)}" if len(texts) > 1 else "" for number in range(1, len(texts) + 1)]
    return [embed(title, text.strip() or empty, footer=footer) for text, footer in zip(texts, footers, strict=True)]
