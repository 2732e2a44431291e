#!/usr/bin/env python3
"""Models that workers run, on two cores: Mesa's examples against its own batch_run, and functions that do nothing.

Each time is that of a whole command, with its start-up and imports.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of, cost_of_run, print_table

# The model, its factor with two levels, the steps of a run, and the replicates.
SWEEPS = {
    "short runs": ("BoltzmannWealth", "n", [45, 55], 40, 1000),
    "long runs": ("BoltzmannWealth", "n", [900, 1100], 200, 20),
    "short runs, no agent data": ("PdGrid", "width", [3, 4], 8, 1000),
    "long runs, no agent data": ("PdGrid", "width", [48, 52], 100, 20),
}
# batch_run makes one step more than max_steps. It is asked for the last row alone, which is its cheapest.
BATCH_RUN = """
import mesa, mesa.examples
mesa.batch_run(mesa.examples.{}, {{"{}": {}}}, max_steps={} - 1, iterations={}, number_processes=2,
               display_progress=False)
"""
TRIVIAL = {
    "Python": ("idle.py", "def simulate(x=1.0):\n    return {'y': x}\n", 200_000),
    "Python, with NumPy's generator": ("draw.py", "import numpy.random\ndef simulate(x=1.0):\n    return x\n", 200_000),
    "R": ("idle.R", "simulate <- function(x = 1) list(y = x)\n", 10_000),
}


def drove_seconds(drove: Path, folder: Path, spec: str) -> float:
    (folder / "spec.toml").write_text(spec)
    return cost_of_run(drove, [str(folder / "spec.toml"), "--threads", "2"]).seconds


def compare_sweep(options: argparse.Namespace, folder: Path, name: str) -> list[str]:
    model, factor, levels, steps, replicates = SWEEPS[name]
    replicates = max(round(replicates * options.scale), 1)
    spec = f"""
        model = "mesa.examples:{model}"
        worker = {{ python = "{options.python.absolute()}" }}
        run = {{ steps = {steps}, replicates = {replicates} }}
        seeds = {{ scheme = "independent" }}
        block = [{{ factors = [{{ param = "{factor}", values = {levels} }}] }}]
    """
    theirs = [str(options.python), "-c", BATCH_RUN.format(model, factor, levels, steps, replicates)]
    pairs = [(cost_of(theirs).seconds, drove_seconds(options.drove, folder, spec)) for _ in range(options.rounds)]
    ratios = [batch_run / drove for batch_run, drove in pairs]
    batch_run, drove = map(statistics.median, zip(*pairs, strict=True))
    spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    return [name, f"{2 * replicates:,}", f"{batch_run:.1f} s", f"{drove:.1f} s", spread]


def trivial_rate(options: argparse.Namespace, folder: Path, name: str) -> list[str]:
    file, source, runs = TRIVIAL[name]
    runs = max(round(runs * options.scale), 1)
    (folder / file).write_text(source)
    spec = f'model = "{file}:simulate"\nrun = {{ replicates = {runs} }}\n'
    spec += f'worker = {{ python = "{options.python.absolute()}" }}\n' * file.endswith(".py")
    rates = [runs / drove_seconds(options.drove, folder, spec) for _ in range(options.rounds)]
    return [name, f"{statistics.median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f})"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--python", type=Path, default=DEFAULT_DROVE.parent / "mesa/bin/python", help="with Mesa")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rates = [trivial_rate(options, Path(folder), name) for name in TRIVIAL]
        print_table([["function", "runs/s"], *rates])
        sweeps = [compare_sweep(options, Path(folder), name) for name in SWEEPS]
        print_table([["Mesa", "runs", "batch_run", "Drove", "times as fast"], *sweeps])


if __name__ == "__main__":
    main()
