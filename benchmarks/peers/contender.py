"""What the comparison asks of Drove and of each peer, and how their programs are started."""

import contextlib
import math
import os
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from peers.cases import Workload


class Missing(Exception):
    """A peer is not installed. The message says how to install it."""


class Failed(Exception):
    """A program ended badly, or printed what cannot be read."""


@dataclass(frozen=True)
class Reading:
    rate: float  # updates a second
    statistic: float  # the mean over runs, at the last tick
    busy_s: float  # how long the runs took, with any set-up that the rate leaves out
    series: Sequence[float] = ()  # the statistic at every tick, of a run from an initial file
    sd: float = math.nan  # of the statistic over runs, which only Drove gives
    others: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # means and sds of more stats, by name


class Contender(ABC):
    name: str
    version: str
    is_essential = False  # never skipped for being slow
    steady_models: tuple[str, ...] = ()  # where every tick costs the same, so that fewer will do
    quadratic_models: tuple[str, ...] = ()  # where the cost grows with the square of the number of agents
    check_share = 1.0  # of the runs in a statistical check, which a slow peer cannot afford in full

    @abstractmethod
    def takes(self, work: Workload) -> bool: ...

    @abstractmethod
    def run(self, work: Workload, runs: int, limit_s: float | None = None) -> Reading:
        """Raises Failed, or subprocess.TimeoutExpired past the limit."""


@dataclass(frozen=True)
class Output:
    text: str
    seconds: float


def execute(words: Sequence[str | Path], limit_s: float | None = None, env: Mapping[str, str] | None = None) -> Output:
    """Run a program to its end. If that is cut short, whatever it has started ends with it."""
    began = time.perf_counter()
    try:
        child = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise Failed(f"cannot start {words[0]}: {error.strerror}") from error
    with child:
        try:
            text, complaints = child.communicate(timeout=limit_s)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            raise
    if child.returncode:
        last_words = "".join((complaints.strip() or text.strip()).splitlines()[-1:])
        raise Failed(f"{Path(words[0]).name} ended with status {child.returncode}: {last_words}")
    return Output(text, time.perf_counter() - began)


@dataclass(frozen=True)
class Cores:
    """Both sides of a case get the same ones: all of these for a batch, and else the last."""

    numbers: Sequence[int]
    confines_one_thread: bool = True

    def for_work(self, work: Workload) -> Sequence[int]:
        return self.numbers if work.is_batch else self.numbers[-1:]

    @contextlib.contextmanager
    def given_to(self, work: Workload) -> Iterator[None]:
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, self.for_work(work) if self.confines_one_thread else self.numbers)
        try:
            yield
        finally:
            os.sched_setaffinity(0, before)
