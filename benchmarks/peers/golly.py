"""Golly's bgolly, with QuickLife on a torus. It is timed by its own clock, which leaves out reading the pattern."""

import re
import shutil
import statistics
from pathlib import Path

from peers.cases import Workload
from peers.contender import Contender, Failed, Missing, Reading, execute
from peers.starts import soup

# With --benchmark, each generation has a line of the time and the population.
POPULATION = re.compile(r"^(\S+) pop ([\d,]+)$", re.MULTILINE)


class Golly(Contender):
    name = "bgolly"
    check_share = 0.25

    def __init__(self, folder: Path) -> None:
        if not shutil.which("bgolly"):
            raise Missing("there is no bgolly: apt install golly")
        self.pattern, self.log = folder / "soup.rle", folder / "bgolly.log"
        banner = re.search(r"bgolly \S+", self.play([b"000"] * 3, 0, None)[0])
        self.version = banner[0] if banner else "bgolly"

    def takes(self, work: Workload) -> bool:
        return work.model == "game_of_life"

    def play(self, rows: list[bytes], steps: int, limit_s: float | None) -> tuple[str, float]:
        header = "x = {0}, y = {0}, rule = B3/S23:T{0},{0}\n".format(len(rows)).encode()
        self.pattern.write_bytes(header + b"$\n".join(rows).translate(bytes.maketrans(b"01", b"bo")) + b"!\n")
        words = ["bgolly", "--benchmark", "--stepsize", "1", "--generation", str(steps), str(self.pattern)]
        # It flushes every line. Through a pipe, each would wake this process on the core that they share.
        seconds = execute(["sh", "-c", 'exec "$@" >"$0"', self.log, *words], limit_s).seconds
        return self.log.read_text(), seconds

    def run(self, work: Workload, runs: int, limit_s: float | None = None) -> Reading:
        stepping_s, busy_s, finals, series = 0.0, 0.0, [], []
        for seed in range(runs):
            rows = work.initial.read_bytes().split() if work.initial else soup(work.size, seed)
            log, seconds = self.play(rows, work.steps, limit_s)
            ticks = POPULATION.findall(log)
            if len(ticks) != work.steps + 1:
                raise Failed(f"it printed {len(ticks)} populations for {work.steps} generations")
            series = [float(population.replace(",", "")) for _, population in ticks]
            stepping_s += float(ticks[-1][0]) - float(ticks[0][0])
            busy_s += seconds
            finals.append(series[-1])
        return Reading(
            work.updates * runs / stepping_s, statistics.fmean(finals), busy_s, series if work.initial else ()
        )
