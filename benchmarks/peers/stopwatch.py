"""The command line and clock of the Python peers. docs/internals/peer-comparison.md gives the interface."""

import argparse
import statistics
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from peers.rules import Setting


class Simulation(Protocol):
    def step(self) -> None:
        """Advance one tick, and record every stat."""

    def series(self) -> list[float]:
        """The stat that is reported, from tick 0."""


def parse(models: list[str]) -> tuple[str, Setting, int, int]:
    """Gives the model, its setting, the steps and the runs."""
    parser = argparse.ArgumentParser()
    parser.add_argument("model", choices=models)
    for name in ["size", "steps", "runs"]:
        parser.add_argument(name, type=int)
    parser.add_argument("more", nargs="*", metavar="WORLD_SIDE | NAME=VALUE")
    words = parser.parse_args()
    given: dict[str, Any] = {}
    for word in words.more:
        name, _, value = word.partition("=") if "=" in word else ("world_side", "=", word)
        given[name] = value if name == "initial" else int(value) if name == "world_side" else float(value)
    return words.model, Setting(words.size, **given), words.steps, words.runs


def time_runs(models: Mapping[str, Callable[[Setting, int], Simulation]]) -> None:
    """Each model is made from a setting and a seed."""
    model, setting, steps, runs = parse(list(models))
    start, stepping_s, finals = time.perf_counter(), 0.0, []
    for seed in range(runs):
        simulation = models[model](setting, seed)
        began = time.perf_counter()
        for _ in range(steps):
            simulation.step()
        stepping_s += time.perf_counter() - began
        finals.append(simulation.series()[steps])
    updates = (setting.size if setting.world_side else setting.size**2) * steps * runs
    print(updates / stepping_s, statistics.fmean(finals), time.perf_counter() - start)
    if setting.initial:
        print(*simulation.series(), sep="\n")
