"""SIR on a torus. It draws for the cells that may change, and not for the whole grid."""

import numpy as np

from peers.numpy_models.torus import BlockCounter
from peers.rules import Array, Setting, first_infected


class Sir:
    def __init__(self, setting: Setting, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.infected = first_infected(setting, self.rng)
        self.susceptible = ~self.infected
        self.exposed = np.empty_like(self.infected)
        self.counter = BlockCounter(setting.size)
        self.infection = (1 - (1 - setting.infection_rate) ** np.arange(9)).astype(np.float32)
        self.recovery = setting.recovery_rate
        self.history: list[tuple[float, ...]] = []
        self.measure()

    def step(self) -> None:
        counts = self.counter.count(self.infected)
        np.not_equal(counts, 0, out=self.exposed)
        self.exposed &= self.susceptible
        exposed = np.flatnonzero(self.exposed)
        caught = exposed[self.rng.random(exposed.size, np.float32) < self.infection.take(counts.take(exposed))]
        self.infected.put(self.recovering(), False)
        self.infected.put(caught, True)
        self.susceptible.put(caught, False)
        self.measure()

    def recovering(self) -> Array:
        """Each infected cell is among these with the chance of recovery. Other cells may be too."""
        cells, infected = self.infected.size, self.history[-1][0]
        if infected > 4 * cells * self.recovery:  # a pick costs several draws
            return self.rng.choice(cells, self.rng.binomial(cells, self.recovery), replace=False, shuffle=False)
        candidates = np.flatnonzero(self.infected)
        return candidates[self.rng.random(candidates.size, np.float32) < self.recovery]

    def measure(self) -> None:
        infected, susceptible = int(np.count_nonzero(self.infected)), int(np.count_nonzero(self.susceptible))
        self.history.append((infected, susceptible, self.infected.size - infected - susceptible))

    def series(self) -> list[float]:
        return [stats[0] for stats in self.history]
