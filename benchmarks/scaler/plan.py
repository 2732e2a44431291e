"""What is to be run. It is settled once and saved, so that jobs and later commands agree on it."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Layout:
    ranks: int
    threads: int
    nodes: int

    @property
    def workers(self) -> int:
        return self.ranks * self.threads

    @property
    def ranks_per_node(self) -> int:
        return math.ceil(self.ranks / self.nodes)

    @property
    def name(self) -> str:
        return f"{self.ranks}x{self.threads}"


@dataclass(frozen=True)
class Trial:
    """One `drove run`. A strong and a weak point that are the same command share their trials."""

    layout: Layout
    replicates: int
    round: int

    @property
    def name(self) -> str:
        return f"{self.layout.name}-{self.replicates}reps-round{self.round}"


@dataclass(frozen=True)
class Workload:
    name: str | None  # if it is ready-made
    title: str
    words: list[str]  # of `drove run`, without the spec or the replicates
    spec: str | None  # as Drove spells it out
    folder: str  # that paths among the words are relative to
    configs: int
    has_series: bool
    run_bytes: int
    run_s: float | None  # on one core, unless none finished in the probe


@dataclass(frozen=True)
class Plan:
    request: dict[str, Any]  # the options that it answers
    drove: str
    drove_hash: str
    launcher: list[str]
    job_name: str | None  # under Slurm
    cores_per_node: int
    workload: Workload
    kinds: list[str]
    layouts: list[Layout]  # the narrowest first, which is the base
    left_out: list[Layout]
    replicates: int  # of a strong point, and of the widest weak one
    rounds: int

    def trials_of(self, kind: str, layout: Layout) -> list[Trial]:
        workers = layout.workers if kind == "weak" else self.layouts[-1].workers
        replicates = self.replicates * workers // self.layouts[-1].workers
        return [Trial(layout, replicates, number) for number in range(1, self.rounds + 1)]

    def trials(self) -> list[Trial]:
        """Round by round, so that a machine that drifts does so under every point."""
        every = (trial for layout in self.layouts for kind in self.kinds for trial in self.trials_of(kind, layout))
        return sorted(dict.fromkeys(every), key=lambda trial: trial.round)

    def runs(self, trial: Trial) -> int:
        return self.workload.configs * trial.replicates

    def expected_s(self, trials: list[Trial]) -> float | None:
        run_s = self.workload.run_s
        return run_s and run_s * sum(self.runs(trial) / trial.layout.workers for trial in trials)


def plan_from(saved: dict[str, Any]) -> Plan:
    layouts = {key: [Layout(**layout) for layout in saved[key]] for key in ["layouts", "left_out"]}
    return Plan(**{**saved, **layouts, "workload": Workload(**saved["workload"])})
