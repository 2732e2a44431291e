"""The figures of each point, from its trials' readings. One table of columns gives the text, the CSV and the plots."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

from scaler.plan import Layout, Plan, Trial
from scaler.trials import Reading


@dataclass(frozen=True)
class Sample:
    """A point in one round, beside the base layout in that round."""

    own: Reading
    base: Reading | None
    workers: int
    widening: float  # its workers over the base's
    run_bytes: int

    def speedup(self, seconds: Callable[[Reading], float]) -> float | None:
        """A ratio of runs a second, which for a weak point is the scaled speed-up."""
        return self.own.runs / self.base.runs * seconds(self.base) / seconds(self.own) if self.base else None

    def efficiency(self, seconds: Callable[[Reading], float]) -> float | None:
        speedup = self.speedup(seconds)
        return speedup and speedup / self.widening


@dataclass(frozen=True)
class Column:
    name: str
    heading: str
    form: str
    of: Callable[[Sample], float | None]
    shows_range: bool = False


def command_s(reading: Reading) -> float:
    return reading.command_s


def work_s(reading: Reading) -> float:
    return reading.work_s


USUAL_COLUMNS = [
    Column("command_s", "command s", ".2f", lambda sample: sample.own.command_s, shows_range=True),
    Column("work_s", "work s", ".2f", lambda sample: sample.own.work_s),
    Column("startup_s", "start-up s", ".2f", lambda sample: sample.own.command_s - sample.own.work_s),
    Column("speedup", "speed-up", ".2f", lambda sample: sample.speedup(command_s), shows_range=True),
    Column("efficiency", "efficiency", ".1%", lambda sample: sample.efficiency(command_s)),
    Column("work_efficiency", "of work", ".1%", lambda sample: sample.efficiency(work_s)),
    Column("idle", "idle", ".1%", lambda sample: sample.own.idle),
    Column("commit_overhead", "commit", ".1%", lambda sample: sample.own.commit_overhead),
    Column("write_mb_s", "write MB/s", ".1f", lambda at: at.own.runs * at.run_bytes / at.own.commit_s / 1e6),
]
CHECKPOINT_COLUMNS = [
    Column("checkpoints", "checkpoints", ",.0f", lambda sample: sample.own.checkpoints),
    Column("checkpoint_overhead", "their time", ".2%", lambda at: at.own.checkpoint_s / at.workers / at.own.work_s),
]
COLUMNS = [*USUAL_COLUMNS, *CHECKPOINT_COLUMNS]


@dataclass(frozen=True)
class Spread:
    median: float
    min: float
    max: float


@dataclass(frozen=True)
class Point:
    kind: str
    layout: Layout
    runs: int
    rounds: int  # that are measured
    oversubscribed: bool
    figures: dict[str, Spread]  # by column, where there is one


def point_of(plan: Plan, kind: str, layout: Layout, readings: dict[Trial, Reading]) -> Point:
    base, trials = plan.layouts[0], plan.trials_of(kind, layout)
    widening = layout.workers / base.workers
    samples = [
        Sample(readings[trial], readings.get(beside), layout.workers, widening, plan.workload.run_bytes)
        for trial, beside in zip(trials, plan.trials_of(kind, base), strict=True)
        if trial in readings
    ]
    figures = {}
    for column in COLUMNS:
        if values := [value for sample in samples if (value := column.of(sample)) is not None]:
            figures[column.name] = Spread(statistics.median(values), min(values), max(values))
    runs = samples[0].own.runs if samples else plan.runs(trials[0])
    return Point(kind, layout, runs, len(samples), any(sample.own.oversubscribed for sample in samples), figures)
