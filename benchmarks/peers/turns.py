"""Timing one case: the contenders take turns, so that a noisy machine slows them all."""

import math
import subprocess
from dataclasses import dataclass, field, replace

from peers.cases import Case, Workload
from peers.contender import Contender, Failed, Reading

FEWEST_TICKS = 4  # of a shortened run
DROVES_TURN = 3  # times a peer's, since only Drove is timed with its start-up


@dataclass(frozen=True)
class Budget:
    rounds: int
    turn_s: float
    patience_s: float  # the longest run of a peer that is worth starting


@dataclass
class Entry:
    """One contender in one case."""

    case: Case
    contender: Contender
    turn_s: float
    skip: str = ""
    fault: str = ""
    readings: list[Reading] = field(default_factory=list)  # one for each round that it took part in
    ticks: int = 0  # in a turn, over all its runs
    least_s: float = math.nan  # what the shortest turn that it may take costs

    @property
    def plan(self) -> tuple[Workload, int]:
        """The workload of a turn, and its runs."""
        work = self.case.work
        if self.ticks < work.steps:
            return replace(work, steps=self.ticks), 1
        return work, self.ticks // max(work.steps, 1)

    def full_turn(self, limit_s: float | None) -> Reading:
        """Starts from the least that keeps the cost of an update, and tries again with more while that is too short."""
        whole, is_first = max(self.case.work.steps, 1), not self.ticks
        if is_first:
            self.ticks = min(FEWEST_TICKS, whole) if self.case.work.model in self.contender.steady_models else whole
        reading = self.contender.run(*self.plan, limit_s if is_first else None)
        if is_first:
            self.least_s = reading.busy_s
        while reading.busy_s < 0.6 * self.turn_s:
            wanted = self.ticks * self.turn_s / max(reading.busy_s, 1e-4)
            self.ticks = math.ceil(wanted) if wanted < whole else whole * round(wanted / whole)
            reading = self.contender.run(*self.plan)
        return reading

    def take_turn(self, patience_s: float) -> None:
        if self.skip or self.fault or self.has_had_enough(patience_s):
            return
        try:
            self.readings.append(self.full_turn(None if self.contender.is_essential else 1.5 * patience_s))
            self.fault = self.case.fault_in(self.readings[-1].statistic)
        except subprocess.TimeoutExpired as late:
            self.skip, self.least_s = f"too slow at this size: stopped after {late.timeout:g} s", late.timeout
        except Failed as error:
            self.fault = str(error)

    def has_had_enough(self, patience_s: float) -> bool:
        """One whose single run overfills a turn sits out the later rounds, once it has used half the patience."""
        return self.least_s > self.turn_s and sum(reading.busy_s for reading in self.readings) > patience_s / 2

    def expected_s(self, work: Workload) -> float:
        """Its shortest turn at another size or length. NaN if it never ran."""
        power, known = 2 if work.model in self.contender.quadratic_models else 1, self.case.work
        return self.least_s * math.pow(work.members / known.members, power) * max(work.steps, 1) / max(known.steps, 1)


def enter(case: Case, peer: Contender, budget: Budget, earlier: list[Entry]) -> Entry:
    """A peer is skipped if its time on the nearest smaller case of the same rules says that it is too slow."""
    entry, work = Entry(case, peer, budget.turn_s), case.work
    smaller = [
        other
        for other in earlier
        if other.contender is peer
        and (other.case.work.model, other.case.work.params) == (work.model, work.params)
        and other.case.work.updates <= work.updates
    ]
    if smaller and not peer.is_essential:
        expected_s = max(smaller, key=lambda other: other.case.work.updates).expected_s(work)
        if expected_s > budget.patience_s:
            entry.skip = f"too slow at this size: a run is expected to take over {budget.patience_s:g} s"
            entry.least_s = expected_s
    return entry


def take_turns(ours: Entry, theirs: list[Entry], budget: Budget) -> None:
    for _ in range(budget.rounds):
        ours.take_turn(math.inf)
        for entry in theirs:
            entry.take_turn(budget.patience_s)
