#!/usr/bin/env python3
"""The time to take runs over against the time to do them, and how much `drove compact` saves."""

import argparse
import shlex
import shutil
import tempfile
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of, print_table

TINY = "ishigami --steps 0 --vary x1=-3:3 --vary x2=-3:3 --vary x3=-3:3"
GRID = "ishigami --steps 0"
SIR = "sir --set grid_width=32 --set grid_height=32 --steps 200 --vary infection_rate=0.1:0.5:0.1"
HOW = ["--backend", "cpu", "--threads", "1", "--quiet"]
EXAMPLE = Path(__file__).resolve().parents[1] / "jobs/examples/sir_sweep.toml"
TO_COMPACT = {
    "jobs/examples/sir_sweep.toml": shlex.quote(str(EXAMPLE)),
    "sir, 1,000 runs": f"{SIR} --reps 200",
    "forest_fire, which stops early": "forest_fire --vary density=0.5:0.7:0.05 --reps 40 --stop 'Burning <= 0'",
    "ising": "ising --set grid_width=32 --set grid_height=32 --vary temperature=1.5:3.5:0.5 --reps 20",
    "boids, with noisy reals": "boids --set num_agents=100 --steps 500 --reps 100",
    "ishigami, with random reals": f"{TINY} --sample random:100000",
}


def changes(configs: int) -> dict[str, tuple[str, str, str]]:
    """The old study, the new one, and how the second is given the first's runs."""
    sample = f"{TINY} --sample sobol:{configs}"
    levels = f"-3:3:{6 / (round(configs**0.5) - 1)}"
    return {
        "the same tiny runs": (sample, sample, "--reuse"),
        "factors reordered": (
            f"{GRID} --vary x1={levels} --vary x2={levels}",
            f"{GRID} --vary x2={levels} --vary x1={levels}",
            "--reuse",
        ),
        "two replicates, --reuse": (sample, f"{sample} --reps 2", "--reuse"),
        "two replicates, --resume": (sample, f"{sample} --reps 2", "--resume"),
        "sir, a new reducer": (f"{SIR} --reps 200", f"{SIR} --reps 200 --reduce Infected:sd", "--reuse"),
    }


def time_change(drove: Path, change: tuple[str, str, str], repeats: int) -> list[str]:
    before, after, option = change
    fresh, taken = [], []
    with tempfile.TemporaryDirectory() as folder:
        old, first, second = (Path(folder, f"{name}.h5") for name in ["old", "fresh", "taken"])
        cost_of([str(drove), "run", *before.split(), *HOW, "--out", str(old)])
        job = [str(drove), "run", *after.split(), *HOW]
        for _ in range(repeats):
            first.unlink(missing_ok=True)
            second.unlink(missing_ok=True)
            fresh.append(cost_of([*job, "--out", str(first)]).seconds)
            given = [option, str(old)] if option == "--reuse" else [option]
            if option == "--resume":
                shutil.copy(old, second)
            taken.append(cost_of([*job, "--out", str(second), *given]).seconds)
        cost_of([str(drove), "diff", str(first), str(second)])
    return [f"{min(fresh):.2f} s", f"{min(taken):.2f} s", f"{min(taken) / min(fresh):.2f}"]


def compact(drove: Path, study: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out.h5")
        cost_of([str(drove), "run", *study, "--backend", "cpu", "--quiet", "--out", str(path)])
        before = path.stat().st_size
        seconds = cost_of([str(drove), "compact", str(path)]).seconds
        after = path.stat().st_size
    return [f"{before / 2**20:.2f} MiB", f"{after / 2**20:.2f} MiB", f"{before / after:.1f}", f"{seconds:.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--configs", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3, help="of which the quickest counts")
    options = parser.parse_args()
    rows = [
        [name, *time_change(options.drove, each, options.repeats)] for name, each in changes(options.configs).items()
    ]
    print_table([["whole job, on one thread", "afresh", "with the old runs", "ratio"], *rows])
    print()
    rows = [[name, *compact(options.drove, shlex.split(study))] for name, study in TO_COMPACT.items()]
    print_table([["drove compact", "before", "after", "ratio", "time"], *rows])


if __name__ == "__main__":
    main()
