#!/usr/bin/env python3
"""The time and peak memory of the commands that read a results file, as the file grows a hundredfold."""

import argparse
import tempfile
from pathlib import Path

from timing import DEFAULT_DROVE, Cost, cost_of, print_table

STUDY = "ishigami --steps 0 --reps 2 --vary x1=-3:3 --vary x2=-3:3 --vary x3=-3:3 --quiet"
BLOCKS = 30_000


def costs(drove: Path, runs: int) -> dict[str, Cost]:
    study = [*STUDY.split(), "--sample", f"random:{runs // 2}"]
    with tempfile.TemporaryDirectory() as folder:
        first, second, merged, whole = (f"{folder}/{name}.h5" for name in ["first", "second", "merged", "whole"])
        cost_of([str(drove), "run", *study, "--shard", "0/2", "--out", first])
        cost_of([str(drove), "run", *study, "--shard", "1/2", "--out", second])
        lines = {
            "run": [*study, "--out", whole],
            "merge": [first, second, "--out", merged],
            "diff": [whole, merged],
            "show": [whole],
            "export": [whole],
            "plot": [whole, "--out", f"{folder}/report.html"],
        }
        return {command: cost_of([str(drove), command, *words]) for command, words in lines.items()}


def cost_of_plotting_blocks(drove: Path) -> Cost:
    blocks = (f'[[block]]\nfactors = [{{ param = "x1", values = [{at / BLOCKS}] }}]\n' for at in range(BLOCKS))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "spec.toml").write_text('model = "ishigami"\nrun = { steps = 0 }\n' + "".join(blocks))
        cost_of([str(drove), "run", f"{folder}/spec.toml", "--quiet", "--out", f"{folder}/blocks.h5"])
        return cost_of([str(drove), "plot", f"{folder}/blocks.h5", "--out", f"{folder}/report.html"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--runs", type=int, nargs="+", default=[100_000, 10_000_000])
    options = parser.parse_args()
    columns = [costs(options.drove, runs) for runs in options.runs]
    rows = [["command", *(f"{runs:,} runs" for runs in options.runs)]]
    for command in columns[0]:
        rows.append([command, *(f"{at[command].seconds:.1f} s, {at[command].peak_mib:.0f} MiB" for at in columns)])
    print_table(rows)
    print(f"plot of {BLOCKS:,} blocks: {cost_of_plotting_blocks(options.drove).seconds:.1f} s")


if __name__ == "__main__":
    main()
