#!/usr/bin/env python3
"""Drove against a plain C baseline and the peers that are installed, in turns, on the same rules and the same cores.

The exit status is 1 if a peer disagrees with Drove or a program fails. A peer that is missing or too slow is a
reported skip. docs/internals/peer-comparison.md has the method.
"""

import argparse
import math
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import report
from peers.cases import FAMILIES, GROUPS, cases_named
from peers.checks import Verdict, all_checks, verdicts_on
from peers.contender import Contender, Cores, Failed, Missing
from peers.drove import Drove
from peers.gnu_parallel import GnuParallel
from peers.golly import Golly
from peers.programs import BatchRun, Mesa, NumPy, Outside, PlainC
from peers.turns import DROVES_TURN, Budget, Entry, enter, take_turns
from timing import DEFAULT_DROVE

# Each is made from a scratch folder and a Python.
PEERS: dict[str, Callable[[Path, str], Contender]] = {
    "c": lambda folder, _: PlainC(folder),
    "bgolly": lambda folder, _: Golly(folder),
    "numpy": lambda _, python: NumPy(python),
    "mesa": lambda _, python: Mesa(python),
    "batch_run": lambda _, python: BatchRun(python),
    "parallel": lambda folder, _: GnuParallel(folder),
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, cores = parser.add_argument, len(os.sched_getaffinity(0))
    names = ", ".join([*GROUPS, *FAMILIES])
    add("--cases", nargs="+", default=["all"], metavar="NAME[:SIZE,...]", help=f"from {names} (default: all)")
    add("--peers", nargs="*", default=list(PEERS), choices=PEERS, metavar="PEER", help=f"from {', '.join(PEERS)}")
    add("--baseline", action="append", default=[], metavar="PROGRAM", help="one more contender; may be repeated")
    add("--rounds", type=int, default=3, help="turns of each contender in a case (default: 3)")
    add("--seconds", type=float, default=1, help=f"of a peer's turn; Drove's is {DROVES_TURN} times it (default: 1)")
    add("--patience", type=float, default=30, metavar="SECONDS", help="skip a peer whose run is longer (default: 30)")
    add("--check-runs", type=int, default=400, metavar="RUNS", help="in a statistical check (default: 400)")
    add("--cores", type=int, default=cores, help="for the cases tiny and command (default: all)")
    add("--unconfined", action="store_true", help="do not hold the cases of one thread to one core")
    add("--csv", type=Path, metavar="FILE", help="write the timings there too")
    add("--drove", type=Path, default=DEFAULT_DROVE, metavar="PROGRAM")
    add("--isa", default="auto", help="Drove's instruction set")
    add("--python", help="for NumPy and Mesa (default: that of the environment mesa beside drove, or else this one)")
    options = parser.parse_args()
    try:
        options.cases = cases_named(options.cases)
    except ValueError as error:
        parser.error(str(error))
    for name, least in [("rounds", 1), ("seconds", 0), ("patience", 0), ("check_runs", 40), ("cores", 1)]:
        if not least <= getattr(options, name) < math.inf:
            parser.error(f"--{name.replace('_', '-')} must be a number from {least}")
    if options.cores > cores:
        parser.error(f"--cores is more than the {cores} that this process may use")
    for program in [options.drove.absolute(), *options.baseline, *filter(None, [options.python])]:
        if not shutil.which(program):
            parser.error(f"there is no program {program}")
    environment = options.drove.absolute().parent / "mesa/bin/python"
    options.python = options.python or str(environment if environment.exists() else sys.executable)
    return options


def gather_peers(options: argparse.Namespace, folder: Path) -> tuple[list[Contender], dict[str, str]]:
    """Those that are there, and why the others are not."""
    peers, missing = [], {}
    for name in dict.fromkeys(options.peers):
        try:
            peers.append(PEERS[name](folder, options.python))
        except Missing as error:
            missing[name] = str(error)
    for program in options.baseline:
        name = Path(program).name
        while name in ["drove", *PEERS, *(peer.name for peer in peers)]:
            name += "'"
        peers.append(Outside(program, name))
    return peers, missing


def check_rules(
    options: argparse.Namespace, folder: Path, drove: Drove, peers: list[Contender], cores: Cores
) -> list[Verdict]:
    families = {case.family for case in options.cases}
    checks = [check for check in all_checks(folder) if families.intersection(check.families)]
    return [verdict for check in checks for verdict in verdicts_on(check, drove, peers, options.check_runs, cores)]


def compare(options: argparse.Namespace, folder: Path) -> list[str]:
    """Gives what went wrong."""
    budget = Budget(options.rounds, options.seconds, options.patience)
    cores = Cores(sorted(os.sched_getaffinity(0))[: options.cores], not options.unconfined)
    drove = Drove(options.drove, options.isa, folder)
    peers, missing = gather_peers(options, folder)
    report.print_contenders([drove, *peers], missing)
    rows: list[report.Row] = [{"contender": name, "skip": reason} for name, reason in missing.items()]
    if options.csv:
        report.write_csv(options.csv, rows)

    verdicts = check_rules(options, folder, drove, peers, cores)
    report.print_verdicts(verdicts)
    dissent = [verdict for verdict in verdicts if not verdict.agrees]

    entries: list[Entry] = []
    for case in options.cases:
        ours = Entry(case, drove, DROVES_TURN * budget.turn_s)
        theirs = [enter(case, peer, budget, entries) for peer in peers if peer.takes(case.work)]
        for entry in theirs:
            if any(one.peer == entry.contender.name and case.family in one.check.families for one in dissent):
                entry.skip = "it did not pass the check of its rules"
        with cores.given_to(case.work):
            take_turns(ours, theirs, budget)
        entries += [ours, *theirs]
        new_rows = [report.row_of(entry, ours, cores) for entry in [ours, *theirs]]
        report.print_case(str(case), new_rows)
        rows += new_rows
        if options.csv:
            report.write_csv(options.csv, rows)
        sys.stdout.flush()
    disagreements = [f"{one.peer} disagrees with Drove on {one.check}: {one.finding}" for one in dissent]
    return disagreements + [f"{one.contender.name} failed on {one.case}: {one.fault}" for one in entries if one.fault]


def main() -> None:
    options = parse_options()
    for number in [signal.SIGTERM, signal.SIGHUP]:  # so that the running contender is ended too
        signal.signal(number, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="drove-compare-") as folder:
            faults = compare(options, Path(folder))
    except (Failed, OSError) as error:
        faults = [str(error)]
    except KeyboardInterrupt:
        faults = ["interrupted"]
    if faults:
        sys.exit("\n".join(f"compare.py: {fault}" for fault in faults))


if __name__ == "__main__":
    main()
