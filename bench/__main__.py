"""`make bench`, or `make bench ARGS=dice` for some parts only. It prints the tables of docs/performance.md."""

import argparse
import asyncio
import gc
import json
import shlex
import subprocess
import sys
import time
import traceback
from collections.abc import Awaitable
from statistics import median

import uvloop

from bench.costly import costly, files
from bench.delivery import delivery
from bench.load import REFERENCE_PYTHON, memory, throughput
from bench.mix import mix
from bench.processes import OUR_BOT, ROOT, RUN
from bench.report import table
from bench.scale import scale

_SECONDS_FOR_A_PART = 15 * 60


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


PARTS = {part.__name__: part for part in (delivery, costly, files, throughput, mix, scale, memory, dice)}
ON_ANY_VERSION = ("delivery", "files", "throughput", "memory")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all of them if left out")
    parser.add_argument("--program", type=shlex.split, help="the command for another version, such as saving-grace")
    arguments = parser.parse_args()
    available = ON_ANY_VERSION if arguments.program else PARTS
    if not set(arguments.parts) <= set(available):
        parser.error(f"the parts{' for --program' if arguments.program else ''} are {', '.join(available)}")
    program = (*arguments.program, *RUN) if arguments.program else OUR_BOT
    # The stand-in keeps every message. A full collection would walk them all, and look like a pause of the bot's.
    gc.set_threshold(*gc.get_threshold()[:2], 1 << 30)
    failed = []
    for name in arguments.parts or available:
        began = time.perf_counter()
        try:
            figures = uvloop.run(_in_good_time(PARTS[name](program) if name in ON_ANY_VERSION else PARTS[name]()))
        except Exception:  # The other parts are still worth having.
            figures = traceback.format_exc()
            failed.append(name)
        print(f"\n## {name} ({time.perf_counter() - began:.0f} s)\n\n{figures}", flush=True)
        gc.collect()
    sys.exit(f"These parts failed: {', '.join(failed)}" if failed else 0)


async def _in_good_time(measuring: Awaitable[str]) -> str:
    return await asyncio.wait_for(measuring, _SECONDS_FOR_A_PART)


main()
