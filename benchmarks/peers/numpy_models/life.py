"""Conway's Life. Every tick costs the same."""

import numpy as np

from peers.numpy_models.torus import BlockCounter
from peers.rules import Setting, first_life


class Life:
    def __init__(self, setting: Setting, seed: int) -> None:
        self.alive = first_life(setting, np.random.default_rng(seed))
        self.counter = BlockCounter(setting.size)
        self.history = [np.count_nonzero(self.alive)]

    def step(self) -> None:
        cells = self.alive.view(np.uint8)
        neighbours = self.counter.count(self.alive)
        neighbours -= cells
        neighbours |= cells  # now 3 for 3 neighbours, or for 2 and itself alive
        np.equal(neighbours, 3, out=self.alive)
        self.history.append(np.count_nonzero(self.alive))

    def series(self) -> list[float]:
        return [float(alive) for alive in self.history]
