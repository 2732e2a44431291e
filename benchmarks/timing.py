"""Running one program and reading what it cost."""

import math
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DEFAULT_DROVE = Path(__file__).resolve().parents[1] / "build" / "drove"


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def cost_of(words: list[str]) -> Cost:
    """A whole command, whose standard output is thrown away."""
    began = time.perf_counter()
    # GNU time is small. A child of Python itself would report Python's memory as its own peak.
    timed = ["/usr/bin/time", "-f", "%M", *words]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    seconds = time.perf_counter() - began
    if done.returncode:
        raise SystemExit(done.stderr)
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


def cost_of_run(drove: Path, study: list[str], out: Path | None = None) -> Cost:
    """A whole `drove run` on the CPU, from start-up to the closed file."""
    with tempfile.TemporaryDirectory() as folder:
        how = ["--backend", "cpu", "--quiet", "--out", str(out or Path(folder, "out.h5"))]
        return cost_of([str(drove), "run", *study, *how])


def cache_line_ns(drove: Path) -> str:
    """How long a cache line takes to pass between two cores just now, by the program that is built beside `drove`."""
    return subprocess.check_output([drove.with_name("time_cache_line")], text=True).strip()


def mpirun(ranks: int) -> list[str]:
    """On this node, with each rank bound to a core while there are enough."""
    root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return ["mpirun", *root, "--oversubscribe", "--bind-to", "core:overload-allowed", "-np", str(ranks)]


def square(side: int) -> list[str]:
    return ["--set", f"grid_width={side}", "--set", f"grid_height={side}"]


def print_table(rows: list[list[str]]) -> None:
    """The first column is set left, and the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        cells = [cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)]
        print(first.ljust(widths[0]), *cells, sep="  ", flush=True)


def ratio_of_means(tops: list[float], bottoms: list[float]) -> tuple[float, float]:
    """With its standard error, for samples that come in pairs."""
    ratio = sum(tops) / sum(bottoms)
    misses = [top - ratio * bottom for top, bottom in zip(tops, bottoms, strict=True)]
    spread = statistics.stdev(misses) if len(misses) > 1 else math.nan
    return ratio, spread / math.sqrt(len(misses)) / statistics.mean(bottoms)
