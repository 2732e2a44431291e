#!/usr/bin/env python3
"""SIMULATED jobs: the real coordinator on a virtual clock, against a greedy scheduler with no overhead.

Only rank 0's time for a beat is real. docs/reference/benchmarks.md has the costs that are assumed, and explains the
columns.
"""

import argparse
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import DEFAULT_DROVE, print_table, ratio_of_means

# For sigma above 1, where which rank gets the longest run is most of the outcome. Smaller ones take a tenth.
SEEDS = {64: 1000, 1024: 200, 16384: 30}
HEAD = ["ranks", "sigma", "seeds", "efficiency", "same luck", "until the last start", "commits", "beat, mean", "worst"]


def simulate(program: Path, *words: object) -> dict[str, float]:
    found: dict[str, float] = json.loads(subprocess.check_output([program, *map(str, words)]))
    return found


def row(jobs: list[dict[str, float]]) -> list[str]:
    def ratio(top: str, bottom: str) -> tuple[float, float]:
        return ratio_of_means([job[top] for job in jobs], [job[bottom] for job in jobs])

    efficiency, error = ratio("greedy_s", "job_s")
    return [
        str(len(jobs)),
        f"{100 * efficiency:.1f} ± {100 * error:.1f}%",
        f"{ratio('greedy_with_same_luck_s', 'job_s')[0]:.1%}",
        f"{ratio('greedy_last_start_s', 'last_start_s')[0]:.1%}",
        f"{ratio('commit_s', 'job_s')[0]:.1%}",
        f"{1e6 * ratio('coordinator_s', 'beats')[0]:,.0f} µs",
        f"{1e6 * max(job['worst_beat_s'] for job in jobs):,.0f} µs",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ranks", nargs="*", type=int, default=list(SEEDS))
    parser.add_argument("--program", type=Path, default=DEFAULT_DROVE.with_name("simulate_jobs"))
    parser.add_argument("--policy", default="async")
    parser.add_argument("--sigma", nargs="+", type=float, default=[0, 1, 2])
    parser.add_argument("--mean", default="50ms", help="a run's mean time on the fastest rank")
    parser.add_argument("--job", default="60s", help="about how long the runs fill the ranks for")
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    rows = [HEAD]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for ranks in options.ranks:
            for sigma in options.sigma:
                seeds = options.seeds or SEEDS.get(ranks, 30) // (1 if sigma > 1 else 10)
                words = [ranks, options.policy, options.mean, sigma, options.job]
                jobs = [pool.submit(simulate, options.program, *words, seed) for seed in range(seeds)]
                rows.append([f"{ranks:,}", f"{sigma:g}", *row([job.result() for job in jobs])])
    print(f"Simulated, policy {options.policy}")
    print_table(rows)


if __name__ == "__main__":
    main()
