#!/usr/bin/env python3
"""How busy a search and adaptive replicates keep a job, beside a sweep in which no run waits for another.

Runs sleep for a lognormal time, so that a small machine can stand in for one with many cores.
Use is the time slept over the lanes' time, from the first beat to the end of the last commit.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path

from timing import DEFAULT_DROVE, mpirun, print_table, ratio_of_means

RANKS = 2
SLEEPER = """
model = {model}
seeds = {{ scheme = "independent", root = {seed} }}
run = {{ steps = 0, replicates = {replicates} }}
set = {{ mean_s = {mean_s}, sigma = {sigma} }}
"""
FACTORS = '[{ param = "x", range = { min = 0, max = 1 } }]'


def studies(lanes: int, runs: int) -> dict[str, tuple[int, str]]:
    """The replicates and the rest of the spec."""

    def block(samples: int) -> str:
        return f'[[block]]\ndesign = "random"\nsamples = {samples}\nfactors = {FACTORS}'

    def search(batch: int, lookahead: int) -> str:
        return (
            f'[search]\nalgorithm = "genetic"\nmax_evaluations = {runs}\nbatch_size = {batch}\n'
            f'lookahead = {lookahead}\nobjective = {{ column = "Noise:final" }}\nspace = {FACTORS}'
        )

    found = {"sweep": (1, block(runs))}
    for batch in (lanes, 2 * lanes):
        found |= {f"batches of {batch}, lookahead {ahead}": (1, search(batch, ahead)) for ahead in range(3)}
    rule = '[adaptive]\ncolumn = "Noise:final"\nhalf_width = {}\n'
    found["adaptive, 16 configs"] = (runs, rule.format(1.96 * (16 / runs) ** 0.5) + block(16))
    found["adaptive, 1 config"] = (2 * runs, rule.format(1.96 / runs**0.5))
    return found


def seconds_of(drove: Path, spec: str, lanes: int) -> tuple[float, float]:
    """What the runs that were kept slept for, and what the lanes had."""
    with tempfile.TemporaryDirectory() as folder:
        study, out = Path(folder, "study.toml"), Path(folder, "out.h5")
        study.write_text(spec)
        how = ["--threads", str(lanes // RANKS), "--no-pin", "--quiet", "--out", str(out)]
        subprocess.run([*mpirun(RANKS), drove, "run", study, *how], check=True, stderr=subprocess.DEVNULL)
        rows = csv.DictReader(subprocess.check_output([drove, "export", out], text=True).splitlines())
        shown = json.loads(subprocess.check_output([drove, "show", out, "--json"]))
    return sum(float(row["Slept:final"] or 0) for row in rows), lanes * float(shown["ranks"][0]["wall_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--lanes", type=int, default=32)
    parser.add_argument("--runs", type=int, default=1280)
    parser.add_argument("--mean-s", type=float, default=0.25)
    parser.add_argument("--sigma", type=float, default=0.5)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    model = json.dumps(str(Path(__file__).resolve().with_name("sleeper.c")))
    rows, baseline = [["study", "use", "of the sweep's"]], None
    for name, (replicates, rest) in studies(options.lanes, options.runs).items():
        head = {"model": model, "replicates": replicates, "mean_s": options.mean_s, "sigma": options.sigma}
        trials = [
            seconds_of(options.drove, SLEEPER.format(seed=seed, **head) + rest, options.lanes)
            for seed in range(options.seeds)
        ]
        use, error = ratio_of_means([trial[0] for trial in trials], [trial[1] for trial in trials])
        baseline = baseline or use
        rows.append([name, f"{100 * use:.1f} ± {100 * error:.1f}%", f"{use / baseline:.2f}"])
    print_table(rows)


if __name__ == "__main__":
    main()
