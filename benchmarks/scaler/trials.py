"""Running one trial, and reading what it cost from its results file."""

import json
import shlex
import time
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from scaler.commands import Failure, call, counted, failure_of, hash_of, json_of
from scaler.folder import Folder, load, save
from scaler.launcher import launch_words
from scaler.plan import Plan, Trial
from scaler.ready_made import WITH_CHECKPOINTS
from scaler.sameness import compare_with_its_size
from scaler.workload import study_words


@dataclass(frozen=True)
class Reading:
    command_s: float
    work_s: float
    idle: float
    commits: int
    commit_s: float
    commit_overhead: float
    checkpoints: int
    checkpoint_s: float  # summed over workers
    runs: int
    not_ok: int
    file_bytes: int
    oversubscribed: bool
    version: str
    started: str
    hosts: str
    difference: str | None


def reading_of(folder: Folder, trial: Trial) -> Reading | None:
    saved = load(folder.note(trial.name, "json"))
    return Reading(**saved) if saved else None


def cpus_in(text: str) -> list[int]:
    """From a list like 0-3,8."""
    ends = [part.split("-") for part in text.split(",") if part.replace("-", "").isdigit()]
    return [cpu for pair in ends for cpu in range(int(pair[0]), int(pair[-1]) + 1)]


def is_oversubscribed(ranks: list[Any]) -> bool:
    """Whether workers share a core, or ranks a CPU, as `drove devices` finds them placed."""
    users = Counter((rank["host"], cpu) for rank in ranks for cpu in cpus_in(rank["cpus"]))
    return any(rank["workers"] > rank["cores"] for rank in ranks) or max(users.values(), default=0) > 1


def checkpoints_of(plan: Plan, printed: str) -> tuple[int, float]:
    """How many were written, and their seconds, which only the job's last event tells."""
    ends = [json.loads(line) for line in printed.splitlines() if line.startswith('{"event": "end"')]
    if not ends or "checkpoints_written" not in ends[-1]:
        raise Failure(
            "Drove did not report its checkpoints; build it from this checkout, and leave its output as it is"
        )
    written = ends[-1]["checkpoints_written"]
    if not written and plan.workload.name == WITH_CHECKPOINTS:
        raise Failure("no checkpoint was written; the trial's log has any warning")
    return written, ends[-1]["checkpoint_seconds"]


def measure(plan: Plan, folder: Folder, trial: Trial) -> Reading:
    if hash_of(plan.drove) != plan.drove_hash:
        raise Failure(f"{plan.drove} has changed since the benchmark began")
    layout, results = trial.layout, folder.results(trial.name)
    drove, threads = [*launch_words(plan, layout), plan.drove], ["--threads", str(layout.threads)]
    # This also brings the program and its libraries into every node's cache.
    placed = json_of([*drove, "devices", "--json", "--backend", "cpu", *threads])
    if len(placed) != layout.ranks:
        raise Failure(f"the launcher started a job of {counted(len(placed), 'rank')}, and not {layout.ranks}")
    study, *further = study_words(plan.workload, folder, trial.replicates)
    backend = [] if any(word.startswith(("--backend", "--device")) for word in further) else ["--backend", "cpu"]
    words = [*drove, "run", study, *further, *backend, *threads, "--progress", "json", "--out", str(results)]
    results.unlink(missing_ok=True)
    began = time.perf_counter()
    done = call(words, plan.workload.folder)
    command_s = time.perf_counter() - began
    folder.note(trial.name, "log").write_text(f"{shlex.join(words)}\n{done.stdout}{done.stderr}")
    if done.returncode not in (0, 3):
        raise failure_of(done)
    shown = json_of([plan.drove, "show", str(results), "--json", "--rows", "1"])
    ranks, statuses, job = shown["ranks"], shown["status"], shown["jobs"][0]
    if not shown["finished"] or not statuses["ok"]:
        why = "".join(f": {note['note']}" for note in shown["notes"][:1])
        raise Failure(f"no run was ok{why}" if shown["finished"] else "Drove stopped before the last run")
    runs = shown["done"] - statuses["not_needed"]
    checkpoints, checkpoint_s = checkpoints_of(plan, done.stdout)
    return Reading(
        command_s=command_s,
        work_s=max(rank["wall_s"] for rank in ranks),
        idle=sum(rank["idle_s"] for rank in ranks) / sum(rank["wall_s"] for rank in ranks),
        commits=shown["commits"],
        commit_s=shown["commit_s"],
        commit_overhead=shown["commit_overhead"],
        checkpoints=checkpoints,
        checkpoint_s=checkpoint_s,
        runs=runs,
        not_ok=runs - statuses["ok"],
        file_bytes=results.stat().st_size,
        oversubscribed=is_oversubscribed(placed),
        version=job["version"],
        started=job["started"],
        hosts=job["hosts"],
        difference=compare_with_its_size(plan, folder, trial),
    )


def run_trial(plan: Plan, folder: Folder, trial: Trial) -> str:
    """Saves its reading, or why it failed. Returns a word on how it went."""
    failed = folder.note(trial.name, "failed")
    failed.unlink(missing_ok=True)
    try:
        reading = measure(plan, folder, trial)
    except (Failure, KeyboardInterrupt) as cause:
        folder.results(trial.name).unlink(missing_ok=True)
        if isinstance(cause, KeyboardInterrupt):
            raise
        save(failed, str(cause))
        return f"failed: {cause}"
    save(folder.note(trial.name, "json"), asdict(reading))
    return f"{reading.command_s:.2f} s{', with other results' if reading.difference else ''}"
