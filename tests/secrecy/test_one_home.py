"""Only bot/game/secrecy decides anything by a level of secrecy. Other code may pass one along, and ask it questions."""

import ast
from pathlib import Path

import pytest

from bot.store.records import Secrecy

ROOT = Path(__file__).parents[2]
CONSTANTS = {"NOTHING_HIDDEN", "ALL_HIDDEN"}
# The upgrade translates what an older format meant by each level.
EXEMPT = ("bot/game/secrecy/", "bot/store/upgrade/")


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def names_a_member(node):
    return isinstance(node, ast.Attribute) and name_of(node.value) == "Secrecy" and node.attr in Secrecy.__members__


def branches(source):
    """The lines that compare with a level, match on one, or look something up by one."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare | ast.Match):
            cases = [case.pattern for case in getattr(node, "cases", ())]
            sides = [node.subject, *cases] if cases else [node.left, *node.comparators]
            parts = [part for side in sides if not isinstance(side, ast.Call) for part in ast.walk(side)]
            holders = sum(name_of(part).endswith(("secrecy", "origin")) for part in parts)
            words = any(isinstance(part, ast.Constant) and part.value in tuple(Secrecy) for part in parts)
            if holders > 1 or (holders and words) or any(names_a_member(p) or name_of(p) in CONSTANTS for p in parts):
                found.add(node.lineno)
        elif isinstance(node, ast.Subscript) and name_of(node.slice).endswith("secrecy"):
            found.add(node.lineno)
    return sorted(found)


def test_no_other_code_branches_on_a_level():
    files = [path for folder in ("bot", "cogs") for path in (ROOT / folder).rglob("*.py")]
    sources = {path.relative_to(ROOT).as_posix(): path.read_text() for path in files}
    others = {name: source for name, source in sources.items() if not name.startswith(EXEMPT)}
    assert len(others) > 100
    assert [f"{name}:{line}" for name, source in others.items() for line in branches(source)] == []
    naming = {name for name, source in others.items() if any(map(names_a_member, ast.walk(ast.parse(source))))}
    assert naming <= {"bot/store/records.py"}  # For a new table's default.


@pytest.mark.parametrize(
    "source",
    [
        "level is Secrecy.BLIND",
        "asked in (None, policy.ALL_HIDDEN)",
        "seen.secrecy == 'private'",
        "first.secrecy != secrecy",
        "ICONS[roll_set.secrecy]",
        "match secrecy:\n case 'blind': pass",
    ],
)
def test_each_way_of_branching_is_noticed(source):
    assert branches(source) == [1]
    assert branches("request.secrecy is None or policy.is_posted(request.secrecy)") == []
