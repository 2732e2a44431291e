#!/usr/bin/env python3
"""Cell updates per second of a whole one-thread `drove run`, with stats on every tick.

The yardstick is any program that takes `MODEL SIDE STEPS RUNS` and prints its own updates per second first.
The two take turns, so that a noisy machine slows both, and the ratio is the median over the rounds.
"""

import argparse
import statistics
import subprocess
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of_run, square

STEPS = 200
# Enough cell updates to last a few seconds.
UPDATES = {"sir": 1.5e10, "game_of_life": 1.2e11}


def drove_rate(drove: Path, model: str, side: int, isa: str) -> float:
    runs = max(1, round(UPDATES[model] / (side * side * STEPS)))
    study = [model, *square(side), "--steps", str(STEPS), "--reps", str(runs), "--threads", "1", "--isa", isa]
    return side * side * STEPS * runs / cost_of_run(drove, study).seconds


def yardstick_rate(yardstick: Path, model: str, side: int) -> float:
    runs = max(1, round(4e8 / (side * side * STEPS)))
    return float(subprocess.check_output([yardstick.resolve(), model, str(side), str(STEPS), str(runs)]).split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("yardstick", nargs="?", type=Path, help="without one, only Drove's rates are printed")
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--side", type=int, default=1024)
    parser.add_argument("--isa", default="auto")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for model in UPDATES:
        ours, theirs = [], []
        for _ in range(options.rounds):
            ours.append(drove_rate(options.drove, model, options.side, options.isa))
            if options.yardstick:
                theirs.append(yardstick_rate(options.yardstick, model, options.side))
        line = f"{model:<13}{options.side}²  drove {statistics.median(ours):.2e} cells/s"
        if theirs:
            ratios = [drove / yardstick for drove, yardstick in zip(ours, theirs, strict=True)]
            line += f"  yardstick {statistics.median(theirs):.2e}  ratio {statistics.median(ratios):.1f}"
            line += f" (from {min(ratios):.1f} to {max(ratios):.1f})"
        print(line, flush=True)


if __name__ == "__main__":
    main()
