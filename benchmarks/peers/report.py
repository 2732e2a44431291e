"""The comparison as text and as CSV."""

import csv
import math
import os
import platform
import re
import statistics
from pathlib import Path
from typing import Any

from timing import print_table

from peers.checks import Verdict
from peers.contender import Contender, Cores
from peers.turns import Entry

COLUMNS = [
    *["case", "size", "world_side", "steps", "cores", "contender", "rounds", "runs", "ticks", "statistic"],
    *["unit", "rate", "ratio", "ratio_min", "ratio_max", "skip", "fault", "version", "machine"],
]
Row = dict[str, Any]


def machine() -> str:
    processor = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    name = processor[1] if processor else platform.machine()
    return f"{name}, {os.cpu_count()} logical cores, {platform.system()} {platform.release()}"


def row_of(entry: Entry, ours: Entry, cores: Cores) -> Row:
    """The ratio is Drove's rate over this contender's, round by round."""
    work, peer = entry.case.work, entry.contender
    row: Row = {"case": entry.case.family, "size": work.size, "world_side": work.world_side or "", "steps": work.steps}
    row |= {"cores": len(cores.for_work(work)), "contender": peer.name, "skip": entry.skip, "fault": entry.fault}
    row |= {"version": peer.version, "machine": machine()}
    if entry.fault or not entry.readings:
        return row
    done, runs = entry.plan
    rate = statistics.median(reading.rate for reading in entry.readings)
    row |= {"rounds": len(entry.readings), "runs": runs, "ticks": done.steps, "statistic": entry.readings[-1].statistic}
    row |= {"unit": f"{work.unit}/s", "rate": rate / work.updates if work.unit == "runs" else rate}
    if entry is not ours and not ours.fault:
        ratios = [our.rate / their.rate for our, their in zip(ours.readings, entry.readings, strict=False)]
        row |= {"ratio": statistics.median(ratios), "ratio_min": min(ratios), "ratio_max": max(ratios)}
    return row


def write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)


def three_figures(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def print_contenders(contenders: list[Contender], missing: dict[str, str]) -> None:
    print(f"{'machine':<12}{machine()}")
    for contender in contenders:
        print(f"{contender.name:<12}{contender.version}")
    for name, reason in missing.items():
        print(f"{name:<12}skipped: {reason}")


def print_verdicts(verdicts: list[Verdict]) -> None:
    rows = [[str(one.check), one.peer, one.finding, "agrees" if one.agrees else "DISAGREES"] for one in verdicts]
    if rows:
        print()
        print_table([["Same rules", "peer", "its statistic, and Drove's", "verdict"], *rows])


def print_case(title: str, rows: list[Row]) -> None:
    """The columns have fixed widths, since each case is printed as it ends."""
    line = "  {:<12}{:>9}{:>12}{:>20}{:>8}{:>20}{:>12}".format
    print(f"\n{title}, on {rows[0]['cores']} core{'s' * (rows[0]['cores'] > 1)}")
    print(line("", rows[0].get("unit", ""), "Drove/peer", "range", "rounds", "runs x ticks", "statistic"))
    for row in rows:
        if "rate" not in row:
            print(f"  {row['contender']:<12}", f"FAILED: {row['fault']}" if row["fault"] else f"skipped: {row['skip']}")
            continue
        ratio, low, high = (
            three_figures(row[key]) if key in row else "" for key in ["ratio", "ratio_min", "ratio_max"]
        )
        spread = f"{low} to {high}" if ratio and row["rounds"] > 1 else ""
        amount = f"{row['runs']:,} x {row['ticks']:,}"
        print(
            line(
                row["contender"], f"{row['rate']:.2e}", ratio, spread, row["rounds"], amount, f"{row['statistic']:.5g}"
            )
        )
