#!/usr/bin/env python3
"""What a job costs beside its runs: start-up alone, and on two ranks trivial runs, the MPI thread's CPU, and waits."""

import argparse
import json
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of, mpirun, square

TRIVIAL_RUNS = 4_000_000


def job_words(drove: Path, out: Path, line: str) -> list[str]:
    return [*mpirun(2), str(drove), "run", *line.split(), "--threads", "1", "--quiet", "--overwrite", "--out", str(out)]


@contextmanager
def running(words: list[str]) -> Iterator[int]:
    """Gives the launcher's process id."""
    with subprocess.Popen(words, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as job:
        try:
            yield job.pid
        finally:
            job.send_signal(signal.SIGUSR2)


def print_start_up(drove: Path, out: Path) -> None:
    """With the default back end, which asks OpenCL for its devices."""
    seconds = []
    for _ in range(21):
        out.unlink(missing_ok=True)
        seconds.append(cost_of([str(drove), "run", "sir", *square(64), "--steps", "100", "--out", str(out)]).seconds)
    print(f"one small run without mpirun: {statistics.median(seconds):.2f} s, and {max(seconds):.2f} s at worst")


def print_throughput(drove: Path, out: Path) -> None:
    rates = []
    for _ in range(3):
        out.unlink(missing_ok=True)
        began = time.perf_counter()
        subprocess.run(job_words(drove, out, f"chain_load --set cost_us=0 --steps 1 --reps {TRIVIAL_RUNS}"), check=True)
        rates.append(TRIVIAL_RUNS / (time.perf_counter() - began))
    print(f"{statistics.median(rates):,.0f} trivial runs a second, over the whole command")


def main_thread_seconds(launcher: int) -> list[float]:
    lists = Path(f"/proc/{launcher}/task").glob("*/children")
    ranks = [child for children in lists for child in children.read_text().split()]
    return [int(Path(f"/proc/{rank}/task/{rank}/schedstat").read_text().split()[0]) / 1e9 for rank in ranks]


def print_cpu(drove: Path, out: Path) -> None:
    for title, cost_us in {"an hour": 3.6e9, "1 s": 1e6, "10 ms": 1e4}.items():
        with running(job_words(drove, out, f"chain_load --set cost_us={cost_us} --steps 1 --reps 10000")) as launcher:
            time.sleep(2)
            before = main_thread_seconds(launcher)
            time.sleep(5)
            shares = [(after - first) / 5 for first, after in zip(before, main_thread_seconds(launcher), strict=True)]
        print(f"runs of {title}: the busier MPI thread uses {max(shares):.1%} of a core")


def print_waits(drove: Path, out: Path, policy: str) -> None:
    """The first run takes an hour. A result waits at most from one commit's start until the next one's end."""
    costs, trace = out.with_name("costs.csv"), out.with_name("trace.json")
    costs.write_text("cost_us\n3.6e9\n" + "2e4\n" * 10000)
    line = f"chain_load --design {costs} --steps 1 --save-every 1 --time-limit 8 --policy {policy} --trace {trace}"
    subprocess.run(job_words(drove, out, line), check=False, capture_output=True)
    events = json.loads(trace.read_text())["traceEvents"]
    commits = [event for event in events if event["name"] == "commit" and event["pid"] == 0]
    first = min((event for event in events if event["name"] == "beat"), key=lambda event: float(event["ts"]))
    longest = max(later["ts"] + later["dur"] - earlier["ts"] for earlier, later in pairwise([first, *commits]))
    print(f"{policy} beside a straggler, with --save-every 1: no result waited over {longest / 1e6:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.h5")
        print_start_up(options.drove, out)
        print_throughput(options.drove, out)
        print_cpu(options.drove, out)
        for policy in ["async", "cadence", "sync"]:
            print_waits(options.drove, out, policy)


if __name__ == "__main__":
    main()
