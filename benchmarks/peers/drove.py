"""Drove's side: a whole `drove run` on the CPU, from start-up to the closed file."""

import csv
import json
import os
from dataclasses import replace
from pathlib import Path

from peers.cases import COMMAND, OTHER_STATISTICS, STATISTICS, Workload
from peers.contender import Contender, Reading, execute

GALLERY = Path(__file__).resolve().parents[2] / "jobs/examples/models"


def final_of(summary: dict[str, str], stat: str) -> tuple[float, float]:
    """The mean and sd over runs."""
    mean, sd = (float(summary[f"{stat}:final:{kind}"] or "nan") for kind in ["mean", "sd"])
    return mean, sd


class Drove(Contender):
    name = "drove"
    is_essential = True

    def __init__(self, program: Path, isa: str, folder: Path) -> None:
        self.program, self.isa, self.folder = program.absolute(), isa, folder
        self.version = f"{execute([self.program, '--version']).text.strip()}, --isa {isa}"
        self.warmed_up: set[Workload] = set()

    def takes(self, work: Workload) -> bool:
        return True

    def study(self, work: Workload, runs: int) -> list[str]:
        if work.model == "command":
            spec, argv = self.folder / "command.toml", json.dumps([*COMMAND, "{replicate}"])
            lines = ['model = "command"', "[command]", f"argv = {argv}", f'stats = ["{STATISTICS["command"]}"]']
            spec.write_text("\n".join([*lines, "[run]", f"steps = {work.steps}", f"replicates = {runs}", ""]))
            return [str(spec)]
        model = (
            [str(GALLERY / f"{work.model}.c"), f"--stats-every={work.steps}"] if work.is_sequential else [work.model]
        )
        params = [f"--set={name}={value}" for name, value in work.settings.items()]
        start = [f"--input=initial={work.initial}"] if work.initial else []
        return [*model, *params, *start, f"--steps={work.steps}", f"--reps={runs}"]

    def table(self, results: Path, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(execute([self.program, "export", results, "--table", name]).text.splitlines()))

    def run(self, work: Workload, runs: int, limit_s: float | None = None) -> Reading:
        if work.is_sequential and work not in self.warmed_up:  # compile the model's file into the cache
            self.timed_run(replace(work, steps=1), 1, None)
            self.warmed_up.add(work)
        return self.timed_run(work, runs, limit_s)

    def timed_run(self, work: Workload, runs: int, limit_s: float | None) -> Reading:
        results, stat = self.folder / "results.h5", STATISTICS[work.model]
        threads = len(os.sched_getaffinity(0)) if work.is_batch else 1
        how = [f"--threads={threads}", "--backend=cpu", f"--isa={self.isa}", "--quiet", f"--out={results}"]
        try:
            seconds = execute([self.program, "run", *self.study(work, runs), *how], limit_s).seconds
            (summary,) = self.table(results, "summary")
            series = [float(row[stat]) for row in self.table(results, "series")] if work.initial else []
        finally:
            results.unlink(missing_ok=True)
        mean, sd = final_of(summary, stat)
        others = {name: final_of(summary, name) for name in OTHER_STATISTICS.get(work.model, [])}
        return Reading(work.updates * runs / seconds, mean, seconds, series, sd, others)
