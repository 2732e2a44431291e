"""Trials as Slurm jobs. A job is one layout in one round, and saves its own readings, so nothing need wait for it."""

import argparse
import math
import shlex
import sys
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from scaler.commands import Failure, output_of
from scaler.folder import Folder, load, save
from scaler.launcher import slurm_shape, split_words
from scaler.plan import Plan, Trial

SCRIPT = Path(__file__).resolve().parents[1] / "scaling.py"
# The estimate is from one core of the machine that submits.
TIME_FACTOR, SPARE_MINUTES = 4, 10
LONGEST_PAUSE_S, SQUEUE_TRIES = 30, 10


def queued(plan: Plan) -> dict[str, str]:
    """The state of each of our jobs that has not ended, by id."""
    if not plan.job_name:
        return {}
    lines = output_of(["squeue", "--noheader", "--all", f"--name={plan.job_name}", "--format=%i %T (%r)"]).splitlines()
    return {job: state.removesuffix(" (None)") for job, _, state in (line.partition(" ") for line in lines)}


def still_queued(plan: Plan, folder: Folder) -> dict[str, str]:
    """A benchmark that is finished needs no Slurm."""
    return {} if all(map(folder.is_measured, plan.trials())) else queued(plan)


def job_of(folder: Folder, trial: Trial) -> str | None:
    job: str | None = load(folder.note(trial.name, "job"))
    return job


def sbatch_words(plan: Plan, folder: Folder, trials: list[Trial], options: argparse.Namespace) -> list[str]:
    """The user's options come late, so that they count. Jobs of one name that are singletons run one at a time."""
    expected_s = plan.expected_s(trials)
    limit = options.time or (expected_s and SPARE_MINUTES + math.ceil(TIME_FACTOR * expected_s / 60))
    named = {"partition": options.partition, "account": options.account, "time": limit}
    task = [sys.executable, "-B", str(SCRIPT), f"--out={folder.path}", *(f"--trial={trial.name}" for trial in trials)]
    further = [word for text in options.sbatch for word in split_words("--sbatch", text)]
    return [
        *["sbatch", "--parsable", *slurm_shape(plan, trials[0].layout)],
        *([] if any(word.startswith(("--oversubscribe", "--exclusive")) for word in further) else ["--exclusive"]),
        *([] if options.together else ["--dependency=singleton"]),
        *(f"--{name}={value}" for name, value in named.items() if value),
        *further,
        f"--job-name={plan.job_name}",
        f"--output={str(folder.notes).replace('%', '%%')}/slurm-%j.log",
        f"--wrap=exec {shlex.join(task)}",
    ]


def submit(plan: Plan, folder: Folder, options: argparse.Namespace) -> Iterator[str]:
    """Every trial that is neither measured nor in the queue. Yields a line about each job."""
    queue = queued(plan)
    due = [trial for trial in plan.trials() if job_of(folder, trial) not in queue and not folder.is_measured(trial)]
    for (layout, number), group in groupby(due, lambda trial: (trial.layout, trial.round)):
        trials = list(group)
        for trial in trials:
            folder.note(trial.name, "failed").unlink(missing_ok=True)
        try:
            job = output_of(sbatch_words(plan, folder, trials, options)).split()[-1].partition(";")[0]
            suffix, value, outcome = "job", job, f"job {job}"
        except Failure as failure:
            suffix, value, outcome = "failed", str(failure), f"not submitted: {failure}"
        for trial in trials:
            save(folder.note(trial.name, suffix), value)
        yield f"{layout.name}, round {number}: {outcome}"


def wait(plan: Plan) -> Iterator[int]:
    """Yields the number of jobs left when it changes. A busy controller may not answer every time."""
    pause_s, left, misses = 0.25, None, 0
    while left != 0:
        time.sleep(pause_s)
        pause_s = min(1.15 * pause_s, LONGEST_PAUSE_S)
        try:
            now, misses = len(queued(plan)), 0
        except Failure:
            misses += 1
            if misses == SQUEUE_TRIES:
                raise
            continue
        if now != left:
            yield now
        left = now


def last_words(folder: Folder, job: str) -> str:
    """Why a job that has left the queue gave no reading. Slurm writes its own reasons into the log."""
    log = folder.note(f"slurm-{job}", "log")
    if not log.exists():
        return f"job {job} left the queue without starting"
    lines = log.read_text(errors="replace").splitlines()
    reason = [line for line in lines if "***" in line] or lines or ["its log is empty"]
    return f"job {job} ended early: {reason[-1]}"
