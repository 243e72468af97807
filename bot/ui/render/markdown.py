"""Users' text as Discord should show it: as text, and within its limits."""

import re
from collections.abc import Sequence

# discord.py's escape_markdown misses mentions, timestamps, lists and some masked links. An underscore
# inside a word is left alone, since it can neither open nor close italics there.
_MARKUP = re.compile(
    r"""[\\*~|`<\[\]]
    | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9])
    | :(?=//)
    | ^[#>] | ^[+-](?=[ #])
    | (?<=\d)(?:(?<=^\d)|(?<=^\d\d)|(?<=^\d{3})|(?<=^\d{4}))\.(?=[ ])""",
    re.MULTILINE | re.VERBOSE,
)
_is_plain = re.compile(r"(?:[A-Za-z][A-Za-z0-9 .,+=()%'·−]*| [=0-9A-Za-z −]*)?").fullmatch
_MASS_MENTION = re.compile("@(?=everyone|here)")


def escape(text: str, limit: int = 4_000) -> str:
    """Shortened, if need be, so that it is within the limit once escaped."""
    if len(text) <= limit and _is_plain(text):
        return text
    escaped = _escaped(text)
    while (excess := size(escaped) - limit) > 0 and len(text) > 1:
        text = text[: max(0, len(text) - 1 - max(1, excess // 2))] + "…"
        escaped = _escaped(text)
    return escaped


def size(text: str) -> int:
    """In UTF-16 units, which is the larger of the two ways that Discord's limits might be counted."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def table(rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns in a code block. For a ruleset's own figures, never for users' text."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (" ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells)
    return "```\n" + "\n".join(lines) + "\n```"


def _escaped(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", text)
    return _MASS_MENTION.sub("@\u200b", escaped) if "@" in escaped else escaped
