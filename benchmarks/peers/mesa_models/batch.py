"""Runs of the SIR model through `batch_run`, in a process for each core that this one may use."""

import os
import statistics
import time
from typing import Any

from peers.mesa_models.library import batch_run
from peers.mesa_models.sir import Sir
from peers.rules import Setting
from peers.stopwatch import parse


class BatchedSir(Sir):
    def __init__(self, setting: Setting, last_tick: int, replicate: int, rng: None = None) -> None:
        """Only some versions of Mesa pass `rng`, so the replicate is the seed."""
        self.began, self.last_tick = time.monotonic(), last_tick
        super().__init__(setting, replicate)

    def reporters(self) -> dict[str, Any]:
        return {**super().reporters(), "began": "began"}

    def step(self) -> None:
        if self.steps <= self.last_tick:  # Mesa 3.3 takes one step more than `max_steps`
            super().step()


def main() -> None:
    _, setting, steps, runs = parse(["sir"])
    rows = batch_run(
        BatchedSir,
        {"setting": setting, "last_tick": steps, "replicate": range(runs)},
        number_processes=len(os.sched_getaffinity(0)),
        max_steps=steps,
        data_collection_period=1,
        display_progress=False,
    )
    # The clock starts with the first run, which leaves out the start of the processes and their imports.
    seconds = time.monotonic() - min(row["began"] for row in rows)
    infected = statistics.fmean(row["Infected"] for row in rows if row["Step"] == steps)
    print(setting.size**2 * steps * runs / seconds, infected, seconds)


if __name__ == "__main__":
    main()
