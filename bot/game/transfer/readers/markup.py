"""Markdown and HTML, reduced to the text of a stat block."""

import html
import re

from bot.text import normal

_LONGEST_OPTION = 6_000
_RULE = re.compile(r"\|(?: ?:?-+:? ?\|)+")
_QUOTED = re.compile(r"(?:^| )>")
_LINE_START = re.compile(r" (?=#{1,6} |[-*] \*\*|(?:---|___) (?!\|))|(?:(?<=---)|(?<=___)) (?![|-])")
_RULE_LINE = re.compile(r"^[ >]*+(?=[^\n]*-)[-:| ]++$\n?", re.MULTILINE)
_REPLACEMENTS = tuple(
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"<!--[^<>]{0,500}-->|^[ >]*+(?:```|\{\{|\}\}|:::).*$", ""),
        (r"</?(?:br|p|div|tr|li|h\d|table)\b[^<>]{0,200}>", "\n"),
        (r"</?t[dh]\b[^<>]{0,200}>", "|"),
        (r"</?[a-z][^<>]{0,200}>", ""),
        (r"\[\[(?:[^][|]{0,200}\|)?([^][]{1,200})\]\]|!?\[([^][]{0,200})\]\([^()]{0,300}\)", r"\1\2"),
        (r"^[ >]++|\\$|`|\\(?=[-+*_])", ""),
        (r"^[-*•] (?=\D)", ""),
        # Bold text starts a field, even where the line breaks have been lost.
        (r"(?<= )(?:\*\*|__)(?=\w)", "|"),
        (r"[*]+|(?<!\w)_+|_++(?!\w)", ""),
        (r"[\t·•]", "|"),
        (r"::", ":"),
        (r" {2,}", " "),
    )
)


def with_line_breaks(text: str) -> str:
    """Put back those of Markdown's line breaks that can be told, since a slash command's option loses them all."""
    if "\n" in text or len(text) > _LONGEST_OPTION:
        return text
    if len(_QUOTED.findall(text)) > 2:
        return _QUOTED.sub("\n", text)
    return _LINE_START.sub("\n", _with_table_rows(text))


def _with_table_rows(text: str) -> str:
    lines, position = [], 0
    while rule := _RULE.search(text, position):
        row = rf"\|(?:[^|]*\|){{{rule[0].count('|') - 1}}}"
        before = text[position : rule.start()].rsplit("|", rule[0].count("|"))
        lines += [before[0], "|".join(["", *before[1:]]), rule[0]]
        position = rule.end()
        while found := re.compile(rf" *({row})").match(text, position):
            if _RULE.match(text[found.end() : found.end() + 20].lstrip()):
                break  # That is the header of the next table.
            lines.append(found[1])
            position = found.end()
    return "\n".join([*lines, text[position:]]).strip()


def without_rules(text: str) -> str:
    return _RULE_LINE.sub("", text)


def plain_text(text: str) -> str:
    """Only headings keep their mark. A bar stands between the cells of a table, and before a field in bold."""
    text = without_rules(normal(html.unescape(text)))
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return text
