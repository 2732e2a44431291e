"""GNU parallel on the trivial program, with a job for each core. It is timed from the start of its first job."""

import os
import shutil
import statistics
import time
from pathlib import Path

from peers.cases import COMMAND, Workload
from peers.contender import Contender, Failed, Missing, Reading, execute


class GnuParallel(Contender):
    name = "parallel"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # It starts a shell for each job, and sh starts sooner than most login shells.
        self.env = {"PARALLEL_HOME": str(folder), "PARALLEL_SHELL": "/bin/sh"}
        try:
            self.version = execute(["parallel", "--version"], env=self.env).text.partition("\n")[0]
        except Failed:
            self.version = ""
        if not self.version.startswith("GNU parallel"):  # moreutils has another of this name
            raise Missing("there is no GNU parallel: apt install parallel")

    def takes(self, work: Workload) -> bool:
        return work.model == "command"

    def run(self, work: Workload, runs: int, limit_s: float | None = None) -> Reading:
        numbers, log = self.folder / "numbers", self.folder / "jobs.log"
        numbers.write_text("".join(f"{run}\n" for run in range(runs)))
        # The full path keeps the shell from using a built-in in place of the program.
        command = [shutil.which(COMMAND[0]) or COMMAND[0], *COMMAND[1:]]
        how = [
            "--plain",
            "--quote",
            f"--jobs={len(os.sched_getaffinity(0))}",
            f"--joblog={log}",
            f"--arg-file={numbers}",
        ]
        text = execute(["parallel", *how, *command], limit_s, self.env).text
        ended = time.time()
        seconds = ended - min(float(line.split("\t")[2]) for line in log.read_text().splitlines()[1:])
        values = [float(line) for line in text.splitlines()[1::2]]
        return Reading(len(values) / seconds, statistics.fmean(values), seconds)
