"""Drove's side: a whole `drove run` on the CPU, from start-up to the closed file, with stats on every tick."""

import csv
import json
import os
from pathlib import Path

from timing import square

from peers.cases import COMMAND, STATISTICS, Workload
from peers.contender import Contender, Reading, execute


class Drove(Contender):
    name = "drove"
    is_essential = True

    def __init__(self, program: Path, isa: str, folder: Path) -> None:
        self.program, self.isa, self.folder = program.absolute(), isa, folder
        self.version = f"{execute([self.program, '--version']).text.strip()}, --isa {isa}"

    def takes(self, work: Workload) -> bool:
        return True

    def study(self, work: Workload, runs: int) -> list[str]:
        if work.model == "command":
            spec, argv = self.folder / "command.toml", json.dumps([*COMMAND, "{replicate}"])
            lines = ['model = "command"', "[command]", f"argv = {argv}", f'stats = ["{STATISTICS["command"]}"]']
            spec.write_text("\n".join([*lines, "[run]", f"steps = {work.steps}", f"replicates = {runs}", ""]))
            return [str(spec)]
        world = {"num_agents": work.size, "world_width": work.world_side, "world_height": work.world_side}
        sizes = [f"--set={name}={value}" for name, value in world.items()] if work.world_side else square(work.size)
        params = [f"--set={name}={value}" for name, value in work.params]
        start = [f"--input=initial={work.initial}"] if work.initial else []
        return [work.model, *sizes, *params, *start, f"--steps={work.steps}", f"--reps={runs}"]

    def table(self, results: Path, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(execute([self.program, "export", results, "--table", name]).text.splitlines()))

    def run(self, work: Workload, runs: int, limit_s: float | None = None) -> Reading:
        results, stat = self.folder / "results.h5", STATISTICS[work.model]
        threads = len(os.sched_getaffinity(0)) if work.is_batch else 1
        how = [f"--threads={threads}", "--backend=cpu", f"--isa={self.isa}", "--quiet", f"--out={results}"]
        try:
            seconds = execute([self.program, "run", *self.study(work, runs), *how], limit_s).seconds
            (summary,) = self.table(results, "summary")
            series = [float(row[stat]) for row in self.table(results, "series")] if work.initial else []
        finally:
            results.unlink(missing_ok=True)
        mean, sd = (float(summary[f"{stat}:final:{kind}"] or "nan") for kind in ["mean", "sd"])
        return Reading(work.updates * runs / seconds, mean, seconds, series, sd)
