# mypy: allow-subclassing-any
"""Schelling's segregation on a bounded grid, with one agent in a cell."""

from typing import Any

from peers.mesa_models.library import CellAgent, Model, OrthogonalMooreGrid


class Resident(CellAgent):
    def __init__(self, model: "Schelling", cell: Any, group: int) -> None:
        super().__init__(model)
        self.cell, self.group = cell, group

    def groups_around(self) -> list[int]:
        return [other.group for other in self.cell.get_neighborhood(radius=self.model.reach).agents]

    def step(self) -> None:
        if self.groups_around().count(self.group) < self.model.min_alike:
            self.cell = self.model.grid.select_random_empty_cell()


class Schelling(Model):
    def __init__(
        self,
        seed: int,
        world_width: int = 40,
        world_height: int = 40,
        num_agents: int = 1000,
        reach: int = 1,
        min_alike: int = 3,
    ) -> None:
        super().__init__(rng=seed)
        if num_agents >= world_width * world_height:
            raise SystemExit("there must be more cells than agents")
        self.reach, self.min_alike = reach, min_alike
        self.grid = OrthogonalMooreGrid((world_width, world_height), torus=False, capacity=1, random=self.random)
        for number, cell in enumerate(self.random.sample(self.grid.all_cells.cells, num_agents)):
            Resident(self, cell, number % 2)

    def step(self) -> None:
        self.agents.shuffle_do("step")

    def measure(self) -> dict[str, float]:
        pairs = like_pairs = unhappy = 0
        for resident in self.agents:
            groups = resident.groups_around()
            alike = groups.count(resident.group)
            pairs += len(groups)
            like_pairs += alike
            unhappy += alike < self.min_alike
        return {"Alike": like_pairs / max(pairs, 1), "Unhappy": unhappy / len(self.agents)}
