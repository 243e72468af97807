"""Cuts typed text into tokens, and gives each its plain spelling: `3W6` is `3d6`, and `drop lowest` is `dl1`."""

import re
from collections.abc import Sequence

from msgspec import Struct

from bot.errors import UserError
from bot.text import clip, normal

MAX_LENGTH = 300
JOINERS = (",", ";", "&", "and")
_COUNTING = "one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = {word: number for number, word in enumerate(_COUNTING.split(), start=1)}

_LETTER = r"[^\W\d_]"
_DIE_LETTER = r"[dw\u0434\u043a]"  # German has W, and Russian has two letters of its own.
_HOW_MANY = rf"(?:\d+|(?a:{'|'.join(NUMBER_WORDS)}))(?![\w-])"
_END = r"highest|lowest|best|worst"
# A count may stand apart from its die only at the start, since `d20+2 d6` could be missing a sign.
_TOKEN = re.compile(
    rf"""(\s*)(?:
      (?P<dice>     \d*d(?:\d+|%|f(?=k|d[hl]|[^a-z]|$)) )
    | (?P<sign>     [+-] )
    | (?P<respelt>  (?:^\d+\s+|\d*){_DIE_LETTER}(?:\d+|%) )
    | (?P<number>   \d++(?!(?:st|nd|rd|th)\b) )
    | (?P<step>     (?a:k[hl]?|d[hl]|r[or](?:<=|>=|=)?|m[ia])\d+ | (?<=[\d%f!])(?:k[hl]?|d[hl])(?![a-z])
                    | !(?:(?:<=|>=|=)?\d+)? )
    | (?P<times>    [*×/÷] )
    | (?P<tag>      \[[^\[\]]+\] )
    | (?P<worded>   (?:plus|minus)(?:(?!{_LETTER})|(?=d[\d%])) )
    | (?P<edge>     (?P<edge_bracket>\(\s*)? (?:(?:with|at)\s+|w/\s*)?
                    (?P<edge_word>(?:dis-?)?adv(?:antaged?)?|disad|dis) (?![\w']|\s+of\b|-(?!d[\d%f]){_LETTER})
                    \.? (?(edge_bracket)\s*\)) )
    | (?P<choice>   (?P<choice_bracket>\(\s*)? (?P<verb>keep|drop)(?:p?ing)?[\s-]+(?:the\s+)?
                    (?:(?P<before>{_HOW_MANY})\s+)? (?P<end>{_END})\b (?(before)|(?:\s+(?P<after>{_HOW_MANY}))?)
                    (?:\s+(?:die|dice)\b)? (?(choice_bracket)\s*\)) )
    | (?P<open>     \( )
    | (?P<close>    \) )
    | (?P<word>     \d+(?:st|nd|rd|th) | w/(?:o\b)? | <(?:[@\#]|a?:)[\w:&!]+>
                    | {_LETTER}+(?:['/-](?!{_DIE_LETTER}[\d%]|df\b){_LETTER}+)* )
    | (?P<other>    \S )
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_NEEDS_RESPELLING = frozenset(("respelt", "worded", "edge", "choice"))


class Token(Struct, frozen=True):
    """`kind` is dice, number, step, sign, times, open, close, tag, edge (adv or dis), word or other."""

    kind: str
    text: str
    spaced: bool
    source: str
    start: int
    end: int

    @property
    def typed(self) -> str:
        return self.source[self.start : self.end]

    @property
    def ends_value(self) -> bool:
        """Whether an operator could come next."""
        return self.kind in ("dice", "number", "step", "close", "tag", "edge")

    def refusal(self, reason: str, *, after: bool = False) -> UserError:
        """An error that marks this token's place in the text, or the place just after it."""
        place = self.end if after else self.start
        before, rest = self.source[:place], self.source[place:]
        return UserError(f"I can't roll “{clip(before[::-1], 30)[::-1]}▸{clip(rest, 30)}”. {reason}")


def plain(text: str, longest: int = MAX_LENGTH) -> str:
    """Normalised text, within its limit. Normalising can lengthen it, so it is measured before and after."""
    if len(text) > longest or len(text := normal(text).strip()) > longest:
        raise UserError(f"That is too long: the limit is {longest} characters.")
    return text


def scan(text: str, longest: int = MAX_LENGTH) -> list[Token]:
    """Every character but the spaces belongs to one token, so nothing typed can go unseen."""
    source = plain(text, longest)
    tokens = []
    for match in _TOKEN.finditer(source):
        kind = match.lastgroup or ""
        spelling, spaced = match[kind], bool(match[1])
        if kind in _NEEDS_RESPELLING:
            kind, spelling, spaced = _respelt(match)
        tokens.append(Token(kind, spelling, spaced, source, match.end(1), match.end()))
    return tokens


def spelling(tokens: Sequence[Token]) -> str:
    """Text that scans to these tokens."""
    return "".join([f" {token.text}" if token.spaced else token.text for token in tokens]).lstrip()


def _respelt(match: re.Match[str]) -> tuple[str, str, bool]:
    if dice := match["respelt"]:
        return "dice", re.sub(rf"\s*{_LETTER}", "d", dice), bool(match[1])
    if sign := match["worded"]:
        return "sign", "+" if sign[0] in "pP" else "-", bool(match[1])
    if edge := match["edge_word"]:
        return "edge", edge, True
    count = (match["before"] or match["after"] or "1").lower()
    end = "h" if match["end"][0] in "hHbB" else "l"
    return "step", f"{match['verb'][0].lower()}{end}{NUMBER_WORDS.get(count, count)}", True
