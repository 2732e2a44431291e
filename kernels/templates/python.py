"""A colony of cells that grows towards a limit. Put your own model in its place."""

from __future__ import annotations

import random


def simulate(growth: float = 0.5, limit: int = 500, *, seed: int, steps: int) -> dict[str, list[int] | int]:
    """Drove gives `seed` and `steps`. The other arguments are parameters, which a spec can set or vary."""
    generator = random.Random(seed)
    cells = [20]
    for _ in range(steps):
        chance = growth * (1 - cells[-1] / limit)
        cells.append(cells[-1] + sum(generator.random() < chance for _ in range(cells[-1])))
    # A list has a value for each tick from 0. A single number stands for the whole run.
    return {"Cells": cells, "Births": cells[-1] - cells[0]}
