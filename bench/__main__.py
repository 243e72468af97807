"""`make bench`, or `make bench ARGS=dice` for some parts only. It prints the tables of docs/performance.md."""

import json
import subprocess
import sys
from statistics import median

import uvloop

from bench.load import REFERENCE_PYTHON, memory, throughput
from bench.processes import ROOT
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


PARTS = {part.__name__: part for part in (throughput, dice, scale, memory)}

for name in sys.argv[1:] or PARTS:
    print(f"\n## {name}\n\n{uvloop.run(PARTS[name]())}", flush=True)
