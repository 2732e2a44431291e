"""The check that every point gave the same results."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from scaler.commands import Failure, call, counted, exported, failure_of
from scaler.folder import Folder, load, save
from scaler.plan import Plan, Trial


@dataclass(frozen=True)
class Verdict:
    differences: list[str]
    account: str  # of what was compared


def adopt(results: Path, reference: Path) -> bool:
    """Of jobs that end together, one succeeds."""
    try:
        reference.hardlink_to(results)
        results.unlink()
    except OSError:
        if reference.exists():
            return False
        results.rename(reference)  # This file system has no links.
    return True


def compare_with_its_size(plan: Plan, folder: Folder, trial: Trial) -> str | None:
    """The first file of a size becomes its reference. A later one is removed, unless it differs."""
    results, reference = folder.results(trial.name), folder.reference(trial.replicates)
    is_first = not any(folder.is_measured(other) for other in plan.trials() if other.replicates == trial.replicates)
    if is_first and adopt(results, reference):
        return None
    done = call([plan.drove, "diff", str(reference), str(results)])
    if done.returncode == 1 and done.stdout:
        return done.stdout.strip()
    if done.returncode:
        raise failure_of(done)
    results.unlink()
    return None


def shared_rows(lines: Iterator[str], replicates: int) -> Iterator[str]:
    """Without the run's id, which depends on the number of replicates."""
    for line in lines:
        row = line.partition(",")[2]
        replicate = row.split(",", 2)[1]
        if not replicate.isdigit() or int(replicate) < replicates:
            yield row


def describe(headings: str, rows: tuple[str | None, str | None], files: tuple[Path, Path]) -> str:
    names, *cells = (next(csv.reader([row])) if row else [] for row in (headings, *rows))
    place = dict(zip(names, cells[0] or cells[1], strict=False))
    where = ", ".join(f"{name} {place[name]}" for name in ["config", "replicate", "tick"] if name in place)
    for name, one, other in zip(names, *cells, strict=False):
        if one != other:
            return f"{name} at {where} is {one} in {files[0]} and {other} in {files[1]}"
    return f"the row for {where} is not whole in both {files[0]} and {files[1]}"


def compare_shared_runs(plan: Plan, smaller: Path, larger: Path, replicates: int) -> str | None:
    """Every run of the smaller file. Drove exports numbers exactly, so the same text is the same bits."""
    for table in ["runs", "series"] if plan.workload.has_series else ["runs"]:
        with exported(plan.drove, smaller, table) as ours, exported(plan.drove, larger, table) as theirs:
            headings, compared = "", -1
            for rows in zip_longest(shared_rows(ours, replicates), shared_rows(theirs, replicates)):
                headings = headings or rows[0]
                if rows[0] != rows[1]:
                    return describe(headings, rows, (smaller, larger))
                compared += 1
        if table == "runs" and compared != replicates * plan.workload.configs:
            raise Failure(f"{smaller} has {counted(compared, 'run')}, which is not what was planned")
    return None


def compare_sizes(plan: Plan, folder: Folder, smaller: int, larger: int) -> str | None:
    """The answer is saved, since it outlives the files."""
    note = folder.note(f"{smaller}reps-within-{larger}reps", "compared")
    if not note.exists():
        difference = compare_shared_runs(plan, folder.reference(smaller), folder.reference(larger), smaller)
        save(note, {"difference": difference})
    found: str | None = load(note)["difference"]
    return found


def judge(plan: Plan, folder: Folder, differences: dict[Trial, str | None]) -> Verdict:
    """`differences` has each trial that is measured, and how it compared with its own size."""
    found = [f"{trial.name}: {difference}" for trial, difference in differences.items() if difference]
    if len(differences) < 2:
        return Verdict(found, "nothing to compare, with fewer than two trials")
    *smaller, largest = sorted({trial.replicates for trial in differences})
    for size in smaller:
        if difference := compare_sizes(plan, folder, size, largest):
            names = " and ".join(dict.fromkeys(trial.layout.name for trial in differences if trial.replicates == size))
            found.append(f"{names} with {counted(size, 'replicate')}: {difference}")
    account = f"identical in all {counted(len(differences), 'trial')}"
    # The most replicates that two layouts have both done.
    reach = {trial.layout: trial.replicates for trial in sorted(differences, key=lambda trial: trial.replicates)}
    shared = sorted([0, *reach.values()])[-2] * plan.workload.configs
    if shared < (runs := largest * plan.workload.configs):
        account += f", but {runs - shared:,} of the {counted(runs, 'run')} were done on only one layout"
    return Verdict(found, account)
