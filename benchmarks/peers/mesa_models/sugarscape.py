# mypy: allow-subclassing-any
"""Sugarscape under the rules G1, M and R[60,100] of Epstein and Axtell (1996), on a generated two-peak landscape."""

from typing import Any

import numpy as np

from peers.mesa_models.library import CellAgent, Model, OrthogonalVonNeumannGrid

SIDE = 50
PEAKS = [(15, 35), (35, 15)]
TERRACES = [5, 10, 15, 20]  # a cell has a unit of capacity for each of these radii that it lies within
WEALTH_BINS = range(0, 200, 20)  # their lower edges


class Forager(CellAgent):
    def __init__(self, model: "Sugarscape") -> None:
        super().__init__(model)
        self.cell = model.grid.select_random_empty_cell()
        self.vision, self.metabolism = self.random.randint(1, 6), self.random.randint(1, 4)
        self.wealth, self.lifespan, self.age = self.random.randint(5, 25), self.random.randint(60, 100), 0

    def best_cell(self) -> Any:
        """The one with most sugar, and then the nearest."""
        sugar = self.model.sugar
        merits = {self.cell: (sugar.item(self.cell.coordinate), 0)}
        for way in self.cell.connections:
            cell = self.cell
            for distance in range(1, self.vision + 1):
                cell = cell.connections[way]
                if cell.is_empty:
                    merits[cell] = (sugar.item(cell.coordinate), -distance)
        best = max(merits.values())
        return self.random.choice([cell for cell, merit in merits.items() if merit == best])

    def step(self) -> None:
        best = self.best_cell()
        if best is not self.cell:
            self.cell = best
        self.wealth += self.model.sugar.item(best.coordinate) - self.metabolism
        self.model.sugar[best.coordinate] = 0
        self.age += 1
        if self.wealth <= 0 or self.age >= self.lifespan:
            self.remove()
            Forager(self.model)


class Sugarscape(Model):
    def __init__(self, seed: int, num_agents: int = 250) -> None:
        super().__init__(rng=seed)
        if num_agents > SIDE**2:
            raise SystemExit("there must be a cell for each agent")
        self.grid = OrthogonalVonNeumannGrid((SIDE, SIDE), torus=True, capacity=1, random=self.random)
        x, y = np.indices((SIDE, SIDE))
        squared = np.min([(x - peak_x) ** 2 + (y - peak_y) ** 2 for peak_x, peak_y in PEAKS], axis=0)
        self.capacity = np.sum([squared < radius**2 for radius in TERRACES], axis=0)
        self.sugar = self.grid.create_property_layer("sugar", 0, int).data
        self.sugar[:] = self.capacity
        Forager.create_agents(self, num_agents)

    def step(self) -> None:
        self.agents.shuffle_do("step")
        self.sugar += self.sugar < self.capacity

    def measure(self) -> dict[str, float]:
        wealth = np.array(self.agents.get("wealth"))
        gini = np.abs(wealth[:, None] - wealth).mean() / (2 * wealth.mean())
        counts, _ = np.histogram(wealth, [*WEALTH_BINS, np.inf])
        bins = {f"Wealth[{edge}]": count for edge, count in zip(WEALTH_BINS, counts, strict=True)}
        return {"Gini": gini, "Mean_wealth": wealth.mean(), **bins}
