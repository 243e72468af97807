"""Files that the bot sends."""

from typing import Literal

from msgspec import Struct

Format = Literal["json", "csv"]


class File(Struct, frozen=True):
    name: str
    content: bytes
