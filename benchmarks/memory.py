#!/usr/bin/env python3
"""Peak memory of a sweep of tiny runs without series, as the number of runs grows."""

import argparse
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of_run, square

SHAPES = {"replicates": "--reps {}", "configs": "--sample lhs:{} --vary infection_rate=0:1"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=int, default=[10**5, 10**6])
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    options = parser.parse_args()
    study = ["sir", *square(8), "--steps", "5", "--series-every", "0", "--threads", "2"]
    for shape, growth in SHAPES.items():
        costs = [cost_of_run(options.drove, study + growth.format(runs).split()) for runs in options.runs]
        for runs, cost in zip(options.runs, costs, strict=True):
            print(
                f"{runs:>11,} {shape:<11}peak {cost.peak_mib:5.1f} MiB"
                f" ({cost.peak_mib / costs[0].peak_mib:.2f} of the first)  {runs / cost.seconds:9,.0f} runs/s"
            )


if __name__ == "__main__":
    main()
