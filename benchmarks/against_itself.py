#!/usr/bin/env python3
"""Drove against itself: small grids and large networks, a user's copy of a model, and one large run in tiles.

Each figure is a whole `drove run`, with stats on every tick. What is compared takes turns, so that a noisy machine
slows both, and a ratio is the median over the rounds. compare.py has boids and ants at several sizes.
"""

import argparse
import math
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from timing import DEFAULT_DROVE, cache_line_ns, cost_of_run, print_table, square

MODELS = Path(__file__).resolve().parents[1] / "kernels" / "models"


@dataclass(frozen=True)
class Workload:
    model: str
    count: int  # of agents or nodes, or else 0
    side: int
    steps: int
    updates: float  # enough for a few seconds

    def rate(self, drove: Path, threads: int = 1) -> float:
        per_run = (self.count or self.side**2) * self.steps
        runs = max(1, round(self.updates / per_run))
        sizes = {"num_agents": self.count, "world_width": self.side, "world_height": self.side}
        settings = [f"--set={name}={value}" for name, value in sizes.items()] if self.count else square(self.side)
        study = [self.model, *settings, f"--steps={self.steps}", f"--reps={runs}", f"--threads={threads}"]
        return per_run * runs / cost_of_run(drove, [*study, "--concurrent=1"]).seconds

    def at_equal_density(self, count: int) -> "Workload":
        return replace(self, count=count, side=round(self.side * math.sqrt(count / self.count)))


BOIDS = Workload("boids", 10_000, 450, 10, 1e7)
ANTS = Workload("ants", 2000, 200, 600, 6e7)
VIRUS = Workload("virus_network", 10_000, 1000, 200, 2e8)
GRAY_SCOTT = Workload("gray_scott", 0, 1024, 1000, 3e9)
SIR = Workload("sir", 0, 1024, 200, 1.5e10)
LIFE = Workload("game_of_life", 0, 1024, 200, 1.2e11)


def compare(title: str, first: Callable[[], float], second: Callable[[], float], rounds: int) -> list[str]:
    tops, bottoms = zip(*((first(), second()) for _ in range(rounds)), strict=True)
    ratios = [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
    rates = [f"{statistics.median(side):.2e}" for side in (tops, bottoms)]
    return [title, *rates, f"{statistics.median(ratios):.2f}", " ".join(f"{ratio:.2f}" for ratio in ratios)]


def by_size(drove: Path, rounds: int) -> list[list[str]]:
    grids = [
        compare(
            f"{work.model}, 64² over 1024²",
            partial(replace(work, side=64).rate, drove),
            partial(work.rate, drove),
            rounds,
        )
        for work in (SIR, LIFE)
    ]
    return grids + [
        compare(
            f"{VIRUS.model}, {count:,} over 10,000",
            partial(VIRUS.at_equal_density(count).rate, drove),
            partial(VIRUS.rate, drove),
            rounds,
        )
        for count in (100_000, 1_000_000)
    ]


def as_users_files(drove: Path, rounds: int) -> list[list[str]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for work in (SIR, BOIDS):
            copy = replace(work, model=shutil.copy(MODELS / f"{work.model}.c", folder))
            subprocess.run([drove, "models", copy.model], stdout=subprocess.DEVNULL, check=True)  # compiles it
            rows.append(compare(work.model, partial(copy.rate, drove), partial(work.rate, drove), rounds))
    return rows


def speed_up(work: Workload, drove: Path, rounds: int, threads: int) -> list[str]:
    latencies = []

    def threaded() -> float:
        before, rate = cache_line_ns(drove), work.rate(drove, threads)
        latencies.append(f"{before}-{cache_line_ns(drove)}")
        return rate

    return [*compare(work.model, threaded, partial(work.rate, drove), rounds), " ".join(latencies)]


def in_tiles(drove: Path, rounds: int, threads: int) -> list[list[str]]:
    large = [
        replace(BOIDS, steps=150).at_equal_density(100_000),
        replace(ANTS, steps=1200).at_equal_density(100_000),
        replace(VIRUS, steps=6000).at_equal_density(100_000),
        replace(GRAY_SCOTT, steps=8000),
    ]
    return [speed_up(work, drove, rounds, threads) for work in large]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--threads", type=int, default=2, help="for one run in tiles")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    drove, rounds = options.drove, options.rounds
    headings = ["updates/s", "against", "ratio", "each round"]
    print_table([["By size", *headings], *by_size(drove, rounds)])
    print_table([["A user's copy over the built-in", *headings], *as_users_files(drove, rounds)])
    headings = [f"{options.threads} threads over one", *headings, "ns for a cache line, before-after"]
    print_table([headings, *in_tiles(drove, rounds, options.threads)])


if __name__ == "__main__":
    main()
