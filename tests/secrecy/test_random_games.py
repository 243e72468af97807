"""Random games are played twice, with different hidden facts, while a player and a manager pry.

For a longer hunt, name other seeds: TWIN_SEEDS=100-199 pytest tests/secrecy/test_random_games.py -k further
"""

import os
import re

import pytest

from tests.secrecy.machine import LEVELS, Machine
from tests.secrecy.trials import OPEN_DICE, RULESETS
from tests.secrecy.twins import difference, twin

SEEDS = (0, 1, 2)

# Each must match some action that was accepted, written as: who, the command or button, its options, and the answer.
FEATURES = [
    *(rf"gm /{name} (save|call) .*'{level}'" for name in OPEN_DICE for level in LEVELS),
    *(rf"gm /{name} {verb} " for name in RULESETS for verb in ("save", "call")),
    *(rf"gm /(save|call) .*'{level}'" for level in ("hidden-dc", "blind")),
    *(rf"ann /(\w+ )?save .*'{level}'" for level in LEVELS[:4]),
    *(rf"gm /skill horror .*'{level}'" for level in ("open", "hidden-dc", "blind")),
    *(rf"gm /gm ruling .*'{action}'" for action in ("succeed", "forfeit", "reroll", "void", "restore")),
    *(rf"gm /gm ruling .*'amend', '{option}'" for option in ("damage", "target")),
    *(rf"gm form .*'{action}'" for action in ("add", "nudge", "excuse", "roll for")),
    *(rf"gm /effect add .*'hidden': True.*'{option}'" for option in ("bonus", "ongoing", "defence", "immune")),
    *(rf"{person} /hp {kind} " for person in ("gm", "ann") for kind in ("damage", "heal")),
    *(rf"gm {label} " for label in ("Again", "Again for those who failed", "Next round", "Roll it all", "Resolve")),
    *(rf"gm {label} " for label in ("Call for the save", "Items of those who failed", "Roll the rest", "Close")),
    *(rf"ann /{command} " for command in ("odds", "sheet", "pending", "effect add", "history export", "skill horror")),
    *(rf"gm /{command} " for command in ("preset use", "npc down", "npc revive", "time pass", "skill fear", "hp set")),
    r"gm /skill (save|call) .*'edge': True.*'hidden-dc'",
    r"gm /skill cast .*'(blind|private|secret)'",
    r"gm /mixed save .*'secret'",
    r"gm .*'kind': 'Dying'.*'secret'",
    r"gm .*'bonus': '[^']*(adv|dis)'",
    r"gm .*Critical Failure",
    r"gm .*(fire|poison) \((resists|vulnerable|immune)\)",
    r"gm .*'inflicts': '[^']*save ends.*'(blind|secret)'",
    r"gm .*'who': 'failed'",
    r"gm .*💀",
    r"gm Next round .*🩸",
    r"ann Roll .*to end .*hidden-dc",
    r"ann form ",
    r"ann /(\w+ )?call .*(casts|calls for a save)",
    r"gm /gm reveal .*'save': '[^']*'}",
    r"gm /gm reveal .*'user'",
    r"gm (/gm reveal .*'effect'|Reveal and amend)",
    r"gm Answer ",
    r"gm Fill in and roll ",
    r"gm /call .*\(preset\)",
    r"gm .*'deadline'",
    r"gm /table settings .*'gm_channel'",
    r"table .*The deadline has passed",
    r"gm's DMs .*not to the GMs' channel",
]


async def play_twins(folder, seed):
    """Gives all that happened in the two games, once it is sure that the onlookers saw the same of each."""
    records, truths, happened = [], [], []
    for number in (0, 1):
        async with twin(folder, number) as witness:
            game = witness.game
            records.append(await Machine(witness, seed, number).play())
            truths.append([row["faces"] for row in await game.gm.export()])
            happened += [f"{a.person} {a.name} {a.options} {a.answer}" for a in witness.actions if not a.refused]
            happened += [f"table {seen!r}" for seen in game.public()] + [f"gm's DMs {seen!r}" for seen in game.gm.dms]
    assert truths[0] != truths[1]
    assert (leak := difference(*records)) == "", f"seed {seed}\n{leak}"
    return happened


async def test_onlookers_see_the_same_of_twin_games_that_use_every_feature(tmp_path_factory):
    happened = [line for seed in SEEDS for line in await play_twins(tmp_path_factory.mktemp("twins"), seed)]
    unused = [feature for feature in FEATURES if not any(map(re.compile(feature).match, happened))]
    assert not unused, "\n".join(unused)


if further := os.environ.get("TWIN_SEEDS"):
    first, last = map(int, further.split("-"))

    @pytest.mark.parametrize("seed", range(first, last + 1))
    async def test_further_seeds(tmp_path, seed):
        await play_twins(tmp_path, seed)
