"""Whether a peer follows the same rules as Drove. The workloads are small, so that the slowest can do many runs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from peers.cases import FAMILIES, FAST_BREEDING, FLOCKING, MANY_SEEDS, QUEUE, SCHELLING, SLOW_EPIDEMIC, Workload
from peers.contender import Contender, Cores, Failed, Reading
from peers.starts import write_flock, write_soup

STANDARD_ERRORS = 4.5
# At the usual weights, the alignment of a few birds is mostly chance, and separation has no effect that can be seen.
STRONG_STEERING = (("match", 0.3), ("separation", 6), ("separate", 0.3))


@dataclass(frozen=True)
class Check:
    families: tuple[str, ...]  # that it vouches for
    work: Workload
    tolerance: float | None = None  # relative, where nothing is left to chance
    runs: int = 1  # likewise

    def __str__(self) -> str:
        return f"{self.families[0]}, {self.work}{', shared start' if self.work.initial else ''}"


@dataclass(frozen=True)
class Verdict:
    check: Check
    peer: str
    agrees: bool
    finding: str


def all_checks(folder: Path) -> list[Check]:
    life = Workload("game_of_life", 37, 60, initial=folder / "soup.txt")
    boids = Workload("boids", 200, 8, 200, initial=folder / "flock.csv")
    write_soup(folder / "soup.txt", life.size)
    write_flock(folder / "flock.csv", boids.size, boids.world_side)
    return [
        Check(("life",), life, tolerance=0),
        Check(("life",), Workload("game_of_life", 48, 2)),
        Check(("sir",), Workload("sir", 48, 25)),
        Check(("sir-alive",), Workload("sir", 48, 25, params=SLOW_EPIDEMIC + MANY_SEEDS)),
        # From this start, no pair comes so near the edge of a range that rounding decides whether it is inside.
        Check(("boids",), boids, tolerance=1e-6),
        Check(("boids",), Workload("boids", 150, 8, 150)),
        # The first is sensitive to the search for food, and the second, which varies less, to the trails.
        Check(("ants", "ants-long"), Workload("ants", 100, 200, 32)),
        Check(("ants", "ants-long"), Workload("ants", 200, 100, 16)),
        Check(("schelling", "schelling-scaling"), SCHELLING.resized(1280)),
        Check(("predation",), Workload("predation", 160, 15, 40, (("num_wolves", 80), *FAST_BREEDING))),
        Check(("flocking", "flocking-scaling"), Workload("flocking", 60, 20, 40, FLOCKING.params + STRONG_STEERING)),
        Check(("queue",), replace(QUEUE, steps=2000)),
        Check(("tiny",), FAMILIES["tiny"].work),
        Check(("command",), FAMILIES["command"].work, tolerance=0, runs=20),
    ]


def judge_values(ours: Reading, theirs: Reading, tolerance: float) -> tuple[bool, str]:
    """At every tick, for a run from a shared start."""
    expected, found = ours.series or [ours.statistic], theirs.series or [theirs.statistic]
    if len(expected) != len(found):
        return False, f"{len(found)} values against {len(expected)}"
    for tick, (our, their) in enumerate(zip(expected, found, strict=True)):
        if not abs(their - our) <= tolerance * abs(our):
            return False, f"{their:.8g} against {our:.8g} at tick {tick}"
    closeness = f"within {tolerance:g}" if tolerance else "equal"
    return True, f"{closeness} at every tick" if ours.series else closeness


def judge_means(ours: Reading, our_runs: int, theirs: Reading, their_runs: int) -> tuple[bool, str]:
    """Under the same rules both sides have the same spread, so Drove's serves for both.

    The finding is of the first stat that disagrees, or else of the one that is reported.
    """
    stats = [("", ours.statistic, ours.sd, theirs.statistic)]
    stats += [(f"{name} ", mean, sd, theirs.others[name][0]) for name, (mean, sd) in ours.others.items()]
    findings = []
    for label, our, sd, their in stats:
        allowed = STANDARD_ERRORS * sd * math.sqrt(1 / our_runs + 1 / their_runs)
        margin = float(f"{allowed:.2g}")
        findings.append(f"{label}{their:.4g} against {our:.4g} ± {margin:g}, over {their_runs} runs")
        if not abs(their - our) <= allowed:
            return False, findings[-1]
    return True, findings[0]


def verdicts_on(check: Check, drove: Contender, peers: list[Contender], runs: int, cores: Cores) -> Iterator[Verdict]:
    entrants = [peer for peer in peers if peer.takes(check.work)]
    if not entrants:
        return
    if check.tolerance is not None:
        runs = check.runs
    with cores.given_to(check.work):
        ours = drove.run(check.work, runs)
        for peer in entrants:
            try:
                if check.tolerance is None:
                    their_runs = math.ceil(runs * peer.check_share)
                    agrees, finding = judge_means(ours, runs, peer.run(check.work, their_runs), their_runs)
                else:
                    agrees, finding = judge_values(ours, peer.run(check.work, runs), check.tolerance)
            except Failed as error:
                agrees, finding = False, str(error)
            yield Verdict(check, peer.name, agrees, finding)
