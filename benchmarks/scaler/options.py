"""The command line."""

import argparse
import math
import shutil
from pathlib import Path

from timing import DEFAULT_DROVE

from scaler.ready_made import DEFAULT, WORKLOADS

KINDS = ["strong", "weak"]
EXAMPLES = """\
examples:
  scaling.py                                              up to this machine's or allocation's cores
  scaling.py --workload python                            another ready-made study
  scaling.py --ranks 1,2,4 --threads 1,8 -- study.toml    a study of your own
  scaling.py --slurm --nodes 16 --partition big           as Slurm jobs

exit codes: 0 finished with the same results, 1 results differ, 2 bad usage, 3 some points failed, 75 some are pending
"""


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def counts(text: str) -> list[int]:
    return sorted({count(part) for part in text.split(",")})


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")
    return float(text)


def default_drove() -> str:
    return str(DEFAULT_DROVE) if DEFAULT_DROVE.exists() or not shutil.which("drove") else "drove"


def parse(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [OPTION...] [-- SPEC.toml|MODEL [DROVE OPTION...]]",
        description=description,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument_group("work").add_argument
    add("study", nargs="*", metavar="SPEC.toml|MODEL", help="as for drove run, in place of --workload")
    add("--workload", choices=list(WORKLOADS), help=f"a ready-made study (default: {DEFAULT})")
    add("--kind", choices=KINDS, help="only this kind of scaling (default: both)")
    add("--seconds", type=seconds, help="the length of a weak point, and of the widest strong one, if scaling is ideal")
    add("--replicates", type=count, metavar="N", help="of a strong point, in place of --seconds")
    add("--rounds", type=count, default=3, metavar="N", help="times that each point is run, in alternation (default 3)")

    add = parser.add_argument_group("layouts").add_argument
    add("--ranks", type=counts, metavar="N,N,...", help="each is run with each of --threads")
    add("--threads", type=counts, metavar="N,N,...", help="workers on each rank")
    add("--nodes", type=count, metavar="N", help="the most nodes to use")
    add("--cores-per-node", type=count, metavar="N", help="default: what this machine or Slurm says")
    add("--ranks-per-node", type=count, metavar="N", help="the most on one node (default: as many as fit)")
    add("--oversubscribe", action="store_true", help="run and label layouts that do not fit, which are else left out")

    add = parser.add_argument_group("programs").add_argument
    add("--drove", default=default_drove(), metavar="PATH", help="default: build/drove, or else the one on the PATH")
    add(
        "--launcher",
        default="mpirun",
        metavar="'WORDS'",
        help="mpirun (default) or srun with any further words, none, or a whole command with {ranks} in it",
    )

    add = parser.add_argument_group("Slurm jobs").add_argument
    add("--slurm", action="store_true", help="submit the points with sbatch, and wait for them")
    add("--partition", metavar="NAME")
    add("--account", metavar="NAME")
    add("--time", help="the limit of each job (default: from its expected length)")
    add("--sbatch", action="append", default=[], metavar="'WORDS'", help="more options, as in --sbatch='--qos=short'")
    add("--together", action="store_true", help="let jobs run at the same time, sharing the file system")
    add("--no-wait", action="store_true", help="submit and return; the same command collects the results later")

    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, default=Path("scaling-out"), metavar="FOLDER", help="default: scaling-out")
    add("--report", action="store_true", help="run and submit nothing, and report what --out holds so far")
    add("--overwrite", action="store_true", help="forget what --out holds, and start afresh")
    add("--keep", action="store_true", help="keep a results file of each size at the end")
    # What a Slurm job is started with.
    add("--trial", action="append", help=argparse.SUPPRESS)

    options = parser.parse_args()
    if options.seconds and options.replicates:
        parser.error("give --seconds or --replicates, not both")
    if options.study and options.workload:
        parser.error("give --workload or a study of your own, not both")
    if not options.study:
        options.workload = options.workload or DEFAULT
    if options.report and options.overwrite:
        parser.error("--overwrite would remove what --report is to report")
    for name in ["partition", "account", "time", "sbatch", "together", "no_wait"]:
        if getattr(options, name) and not options.slurm and not options.report:
            parser.error(f"--{name.replace('_', '-')} needs --slurm")
    return options
