# mypy: allow-subclassing-any
"""SIR on a torus. The model keeps its counts as people change, so the stats need no pass of their own."""

from typing import Any

from peers.mesa_models.library import DataCollector, FixedAgent, Model, OrthogonalMooreGrid
from peers.rules import Setting, first_infected

SUSCEPTIBLE, INFECTED, RECOVERED = range(3)


class Person(FixedAgent):
    def __init__(self, model: "Sir", cell: Any, state: int) -> None:
        super().__init__(model)
        self.cell = cell
        self.state = self.next_state = state
        self.neighbours: list[Person] = []
        model.counts[state] += 1

    def decide(self) -> None:
        if self.state == SUSCEPTIBLE:
            infected = [neighbour.state for neighbour in self.neighbours].count(INFECTED)
            if infected and self.random.random() < 1 - (1 - self.model.setting.infection_rate) ** infected:
                self.next_state = INFECTED
        elif self.state == INFECTED and self.random.random() < self.model.setting.recovery_rate:
            self.next_state = RECOVERED

    def advance(self) -> None:
        if self.next_state != self.state:
            self.model.counts[self.state] -= 1
            self.model.counts[self.next_state] += 1
            self.state = self.next_state


class Sir(Model):
    def __init__(self, setting: Setting, seed: int) -> None:
        super().__init__(rng=seed)
        self.setting, self.counts = setting, [0, 0, 0]
        self.grid = OrthogonalMooreGrid((setting.size, setting.size), torus=True, random=self.random)
        first = first_infected(setting, self.rng)
        people = [
            Person(self, cell, INFECTED if first[cell.coordinate] else SUSCEPTIBLE) for cell in self.grid.all_cells
        ]
        for person in people:
            person.neighbours = list(person.cell.neighborhood.agents)
        self.datacollector = DataCollector(self.reporters())
        self.datacollector.collect(self)

    def reporters(self) -> dict[str, Any]:
        return {
            "Susceptible": lambda model: model.counts[SUSCEPTIBLE],
            "Infected": lambda model: model.counts[INFECTED],
            "Recovered": lambda model: model.counts[RECOVERED],
        }

    def step(self) -> None:
        self.agents.do("decide")
        self.agents.do("advance")
        self.datacollector.collect(self)

    def series(self) -> list[float]:
        return list(self.datacollector.model_vars["Infected"])
