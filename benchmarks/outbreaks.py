#!/usr/bin/env python3
"""An outbreak on a contact network from a file, against plain C that walks only the edges of the infectious.

The model is outbreak.c. It is timed as it is, without UPDATED_IF, and without SENSED_IF either, and all three must give
the same digests. Each time is that of a whole command on one core, over its runs, with stats on every tick.
"""

import argparse
import csv
import random
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from timing import DEFAULT_DROVE, cost_of, cost_of_run, print_table

HERE = Path(__file__).resolve().parent
NODES, EDGES, STEPS, FIRST_CASES = 20_000, 128_000, 120, 100
# The chance of spread, and enough runs for a second or two.
CASES = {"small": (0.0142, 600), "large": (0.043, 200)}
# What each version lacks, and how many times fewer runs it makes.
VERSIONS = {"both conditions": ([], 1), "SENSED_IF alone": (["UPDATED"], 2), "neither": (["UPDATED", "SENSED"], 10)}


def write_edges(path: Path) -> None:
    draws, pairs = random.Random(1), set[tuple[int, ...]]()
    while len(pairs) < EDGES:
        pairs.add(tuple(sorted(draws.sample(range(NODES), 2))))
    path.write_text("from,to\n" + "".join(f"{low},{high}\n" for low, high in sorted(pairs)))


def write_model(drove: Path, path: Path, lacks: list[str]) -> None:
    source = (HERE / "outbreak.c").read_text()
    for condition in lacks:
        source = re.sub(rf"#define {condition}_IF .*\n", "", source)
    path.write_text(source)
    subprocess.run([drove, "models", path], stdout=subprocess.DEVNULL, check=True)  # compiles it


def time_case(drove: Path, folder: Path, name: str, rounds: int) -> list[list[str]]:
    spread, runs = CASES[name]
    peer = [str(word) for word in (folder / "peer", folder / "edges.csv", NODES, STEPS, runs, FIRST_CASES, spread)]
    settings = [f"--input=edges={folder}/edges.csv", f"--set=spread={spread}", f"--set=first_cases={FIRST_CASES}"]
    peer_s, own_s = [], {version: list[float]() for version in VERSIONS}
    for _ in range(rounds):
        peer_s.append(cost_of(peer).seconds / runs)
        for at, (version, (_, fewer)) in enumerate(VERSIONS.items()):
            study = [f"{folder}/model{at}.c", *settings, f"--steps={STEPS}", f"--reps={runs // fewer}", "--threads=1"]
            own_s[version].append(
                cost_of_run(drove, [*study, "--overwrite"], folder / f"{at}.h5").seconds / (runs // fewer)
            )

    reached = float(subprocess.check_output(peer)) / NODES
    rows = [[f"{name}, plain C", f"{reached:.1%}", f"{1e3 * statistics.median(peer_s):.2f}", "", ""]]
    digests: list[str] = []
    for at, version in enumerate(VERSIONS):
        table = list(
            csv.DictReader(subprocess.check_output([drove, "export", folder / f"{at}.h5"], text=True).splitlines())
        )
        digests = digests or [row["digest"] for row in table]
        if [row["digest"] for row in table] != digests[: len(table)]:
            raise SystemExit(f"the model with {version} gives other results")
        reached = statistics.mean(float(row["Recovered:final"]) for row in table) / NODES
        ratios = [own / other for own, other in zip(own_s[version], peer_s, strict=True)]
        figures = [f"{1e3 * statistics.median(own_s[version]):.2f}", f"{statistics.median(ratios):.2f}"]
        rows.append([f"{name}, {version}", f"{reached:.1%}", *figures, f"{min(ratios):.2f} to {max(ratios):.2f}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--drove", type=Path, default=DEFAULT_DROVE)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rows = [["Outbreak", "reaches", "ms a run", "times plain C's", "range"]]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_edges(folder / "edges.csv")
        subprocess.run(["cc", "-O2", "-o", folder / "peer", HERE / "peers/plain_c/network/outbreak.c"], check=True)
        for at, (lacks, _) in enumerate(VERSIONS.values()):
            write_model(options.drove, folder / f"model{at}.c", lacks)
        for name in CASES:
            rows += time_case(options.drove, folder, name, options.rounds)
    print_table(rows)


if __name__ == "__main__":
    main()
