"""`make bench`, or `make bench ARGS=dice` for some parts only. It prints the tables of docs/performance.md."""

import argparse
import gc
import json
import shlex
import subprocess
import sys
from statistics import median

import uvloop

from bench.delivery import delivery
from bench.load import REFERENCE_PYTHON, memory, throughput
from bench.mix import mix
from bench.processes import OUR_BOT, ROOT, RUN
from bench.report import table
from bench.scale import scale


async def dice() -> str:
    script = ROOT / "bench" / "dice_timing.py"
    commands = ((REFERENCE_PYTHON, script, "d20"), (sys.executable, script))
    rounds = [[json.loads(subprocess.check_output(command)) for command in commands] for _ in range(5)]
    rows = [
        [
            name,
            *(f"{median(each[side][name] for each in rounds):.1f} µs" for side in (0, 1)),
            f"{median(theirs[name] / ours[name] for theirs, ours in rounds):.2f}×",
        ]
        for name in rounds[0][0]
    ]
    return table(["Expressions", "d20", "Saving Grace", "Speed against d20"], rows)


ON_ANY_VERSION = {part.__name__: part for part in (throughput, mix, delivery, memory)}
ON_THIS_CHECKOUT = {part.__name__: part for part in (dice, scale)}


def main() -> None:
    parts = ON_ANY_VERSION | ON_THIS_CHECKOUT
    parser = argparse.ArgumentParser(prog="python -m bench")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all of them if left out")
    parser.add_argument("--program", type=shlex.split, help="the command for another version, such as saving-grace")
    arguments = parser.parse_args()
    available = ON_ANY_VERSION if arguments.program else parts
    if not set(arguments.parts) <= set(available):
        parser.error(f"the parts{' for --program' if arguments.program else ''} are {', '.join(available)}")
    program = (*arguments.program, *RUN) if arguments.program else OUR_BOT
    # The stand-in keeps every message. A full collection would walk them all, and look like a pause of the bot's.
    gc.set_threshold(*gc.get_threshold()[:2], 1 << 30)
    for name in arguments.parts or available:
        measuring = parts[name](program) if name in ON_ANY_VERSION else parts[name]()
        print(f"\n## {name}\n\n{uvloop.run(measuring)}", flush=True)
        gc.collect()


main()
