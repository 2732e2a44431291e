#!/usr/bin/env python3
"""How near a sweep that only writes series comes to `dd` with fsync, on the same disk.

Drove's side is a whole `drove run` of `chain_load` with no work in its steps, on every core. The two take turns.
Series of up to 1 GiB read as NaN until their runs are done, so a size on each side of that is tried.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of, cost_of_run, print_table

MIB = 1 << 20
STEPS = 9999
BYTES_PER_RUN = 2 * 8 * (STEPS + 1)


def rates(drove: Path, folder: Path, mib: int) -> tuple[float, float]:
    """MiB a second: Drove's, and dd's."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        out = Path(scratch, "out")
        runs = max(1, mib * MIB // BYTES_PER_RUN)
        study = ["chain_load", "--set", "cost_us=0", "--steps", str(STEPS), "--reps", str(runs)]
        ours = runs * BYTES_PER_RUN / MIB / cost_of_run(drove, study, out).seconds
        out.unlink()
        return ours, mib / cost_of(["dd", "if=/dev/zero", f"of={out}", "bs=1M", f"count={mib}", "conv=fsync"]).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--folder", type=Path, default=Path(), help="on the disk to try (default: this one)")
    parser.add_argument("--mib", type=int, nargs="+", default=[512, 2048], help="sizes of the series")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rows = [["Series", "Drove, MiB/s", "dd, MiB/s", "ratio", "range"]]
    for mib in options.mib:
        pairs = [rates(options.drove, options.folder, mib) for _ in range(options.rounds)]
        ratios = [ours / theirs for ours, theirs in pairs]
        medians = [f"{statistics.median(side):.0f}" for side in zip(*pairs, strict=True)]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        rows.append([f"{mib} MiB", *medians, f"{statistics.median(ratios):.2f}", spread])
    print_table(rows)


if __name__ == "__main__":
    main()
