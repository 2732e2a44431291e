# mypy: allow-subclassing-any
"""Conway's Life. Every tick costs the same."""

from typing import Any

from peers.mesa_models.library import DataCollector, FixedAgent, Model, OrthogonalMooreGrid
from peers.rules import Setting, first_life


class Site(FixedAgent):
    def __init__(self, model: "Life", cell: Any, is_alive: bool) -> None:
        super().__init__(model)
        self.cell = cell
        self.is_alive = self.will_live = is_alive
        self.neighbours: list[Site] = []

    def decide(self) -> None:
        living = sum([neighbour.is_alive for neighbour in self.neighbours])
        self.will_live = living == 3 or (self.is_alive and living == 2)

    def advance(self) -> None:
        self.is_alive = self.will_live


class Life(Model):
    def __init__(self, setting: Setting, seed: int) -> None:
        super().__init__(rng=seed)
        self.grid = OrthogonalMooreGrid((setting.size, setting.size), torus=True, random=self.random)
        first = first_life(setting, self.rng)
        sites = [Site(self, cell, bool(first[cell.coordinate])) for cell in self.grid.all_cells]
        for site in sites:
            site.neighbours = list(site.cell.neighborhood.agents)
        self.datacollector = DataCollector({"Alive": lambda model: sum([site.is_alive for site in model.agents])})
        self.datacollector.collect(self)

    def step(self) -> None:
        self.agents.do("decide")
        self.agents.do("advance")
        self.datacollector.collect(self)

    def series(self) -> list[float]:
        return list(self.datacollector.model_vars["Alive"])
