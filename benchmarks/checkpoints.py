#!/usr/bin/env python3
"""What checkpoints cost, and what shared beginnings gain, each as a ratio of whole commands that take turns.

A long run is timed with checkpoints and with none. Those times are noisy, so the time for which a checkpoint is being
written is measured too, by watching for its draft. Scenarios are timed against the same with independent seeds, which
share nothing. Tiny runs are timed against --before, which is a build of Drove that has no checkpoints.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of, cost_of_run, mpirun, print_table, square

LONG_RUNS = {
    "sir, 4096²": ["sir", *square(4096), "--set", "recovery_rate=0.0001", "--set", "infection_rate=0.001"],
    "gray_scott, 2048²": ["gray_scott", *square(2048)],
}
TINY_RUNS = ["chain_load", "--set", "cost_us=0", "--steps", "1", "--series-every", "0", "--reps", "1000000"]
SCENARIOS = """model = "gray_scott"
[set]
grid_width = {side}
grid_height = {side}
[run]
steps = 1000
[seeds]
scheme = "{seeds}"
[[action]]
name = "change"
tick = 900
set = {{ feed = 0.03 }}
[[block]]
factors = [{{ action = "change", set = "feed", values = {levels} }}]
"""


def spread(numbers: list[float], digits: int = 3) -> str:
    return f"{statistics.median(numbers):.{digits}f} ({min(numbers):.{digits}f} to {max(numbers):.{digits}f})"


def ratios(top: Callable[[], float], bottom: Callable[[], float], rounds: int) -> str:
    return spread([top() / bottom() for _ in range(rounds)])


def time_long_run(drove: Path, folder: Path, study: list[str], every: str) -> tuple[float, float]:
    """Its seconds, and those of them in which a checkpoint was being written."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        out, draft = Path(scratch, "out.h5"), Path(scratch, "out.h5.checkpoints", "0-0.partial")
        how = ["--save-every", every, "--threads", "1", "--backend", "cpu", "--quiet", "--out", str(out)]
        began = looked = time.perf_counter()
        writing = 0.0
        with subprocess.Popen([str(drove), "run", *study, *how]) as job:
            while job.poll() is None:
                time.sleep(0.001)
                now = time.perf_counter()
                writing, looked = writing + (now - looked) * draft.exists(), now
        if job.returncode:
            raise SystemExit(job.returncode)
        return looked - began, writing


def print_long_runs(options: argparse.Namespace) -> None:
    rows = [["Long run", "--save-every", "time, against no checkpoints", "% of the time spent writing"]]
    for name, model in LONG_RUNS.items():
        time_of = partial(time_long_run, options.drove, options.folder)
        short, longer = (time_of([*model, "--steps", str(steps)], "9h")[0] for steps in (1, 501))
        steps = math.ceil(options.seconds * 500 / max(longer - short, 1e-3))
        study = [*model, "--steps", str(steps), "--series-every", "0"]
        rounds = [{every: time_of(study, every) for every in ("9h", "30s", "0")} for _ in range(options.rounds)]
        for every in ("30s", "0"):
            slowdown = spread([each[every][0] / each["9h"][0] for each in rounds])
            rows.append([name, every, slowdown, spread([100 * each[every][1] / each[every][0] for each in rounds], 2)])
    print_table(rows)


def time_scenarios(drove: Path, side: int, seeds: str, ranks: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        spec, levels = Path(scratch, "study.toml"), [0.02 + at / 1000 for at in range(32)]
        spec.write_text(SCENARIOS.format(side=side, seeds=seeds, levels=levels))
        how = ["--threads", "1", "--backend", "cpu", "--quiet", "--out", str(Path(scratch, "out.h5"))]
        return cost_of([*(mpirun(ranks) if ranks > 1 else []), str(drove), "run", str(spec), *how]).seconds


def print_scenarios(options: argparse.Namespace) -> None:
    rows = [["32 scenarios that part at tick 900 of 1,000", "time, against whole runs"]]
    for ranks in options.ranks:
        shared, whole = (partial(time_scenarios, options.drove, options.side, seeds, ranks) for seeds in SEEDS)
        rows.append([f"ranks: {ranks}", ratios(shared, whole, options.rounds)])
    print_table(rows)


def time_tiny_runs(drove: Path) -> float:
    return cost_of_run(drove, TINY_RUNS).seconds


def print_tiny_runs(options: argparse.Namespace) -> None:
    if not options.before:
        print("Give --before to time tiny runs.")
        return
    now, before = partial(time_tiny_runs, options.drove), partial(time_tiny_runs, options.before)
    print_table([["Tiny runs", "time, against --before"], ["a million", ratios(now, before, 3 * options.rounds)]])


SEEDS = ("common", "independent")
PARTS = {"long": print_long_runs, "scenarios": print_scenarios, "tiny": print_tiny_runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--before", type=Path, help="another build of drove, for the tiny runs")
    parser.add_argument("--folder", type=Path, default=Path(), help="on the disk to try (default: this one)")
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--seconds", type=float, default=35, help="of a long run")
    parser.add_argument("--side", type=int, default=1024, help="of the scenarios' grid")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2], help="for the scenarios")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
