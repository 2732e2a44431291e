# mypy: allow-subclassing-any
"""Ants on a bounded grid. The trails are property layers, which evaporate as whole arrays."""

import numpy as np

from peers import rules
from peers.mesa_models.library import CellAgent, DataCollector, Model, OrthogonalMooreGrid
from peers.rules import Setting

STAY = (0, 0)


class Ant(CellAgent):
    def __init__(self, model: "Colony") -> None:
        super().__init__(model)
        self.cell = model.nest
        self.last_step = self.next_step = STAY
        self.is_laden, self.reward, self.deposit = False, rules.REWARD, 0.0

    def decide(self) -> None:
        laid, followed = self.model.trails[self.is_laden], self.model.trails[not self.is_laden]
        ways = self.model.ways[self.cell]
        strongest, best, counter, step = rules.CUT * laid.item(self.cell.coordinate), -1.0, 2, STAY
        for way, (place, cut) in ways.items():
            strongest = max(strongest, cut * laid.item(place))
            strength = followed.item(place)
            if strength > best:
                best, counter, step = strength, 2, way
            elif strength == best and self.random.random() * counter < 1:
                step = way
            counter += 1
        if best == 0 and self.last_step != STAY:
            whim = self.last_step if self.random.random() < rules.MOMENTUM else STAY
        else:
            whim = self.random.choice(rules.WAYS) if self.random.random() < rules.RANDOM_ACTION else STAY
        self.deposit, self.next_step = strongest + self.reward, whim if whim in ways else step

    def advance(self) -> None:
        laid, place = self.model.trails[self.is_laden], self.cell.coordinate
        laid[place] = max(laid.item(place), self.deposit)
        self.last_step, self.reward = self.next_step, 0.0
        if self.last_step != STAY:
            self.move_relative(self.last_step)
        if self.cell is (self.model.nest if self.is_laden else self.model.food):
            self.model.deliveries += self.is_laden
            self.model.laden += -1 if self.is_laden else 1
            self.is_laden, self.reward = not self.is_laden, rules.REWARD


class Colony(Model):
    def __init__(self, setting: Setting, seed: int) -> None:
        super().__init__(rng=seed)
        side = setting.world_side
        self.grid = OrthogonalMooreGrid((side, side), torus=False, random=self.random)
        self.trails = [self.grid.create_property_layer(name, 0.0, float).data for name in ["to_home", "to_food"]]
        self.nest, self.food = (self.grid[int(share * side), int(share * side)] for share in (rules.NEST, rules.FOOD))
        # The open ways from each cell, in the order of the scan. No trail ever lies on a blocked cell.
        is_open = rules.open_cells(side)
        self.ways = {
            cell: {
                way: (cell.connections[way].coordinate, cut)
                for way, cut in zip(rules.WAYS, rules.CUTS, strict=True)
                if way in cell.connections and is_open[cell.connections[way].coordinate]
            }
            for cell in self.grid.all_cells
        }
        Ant.create_agents(self, setting.size)
        self.laden, self.deliveries, self.pheromone = 0, 0, 0.0
        self.datacollector = DataCollector({name: name for name in ["laden", "deliveries", "pheromone"]})
        self.datacollector.collect(self)

    def step(self) -> None:
        self.agents.do("decide")
        self.agents.do("advance")
        for trail in self.trails:
            trail *= rules.EVAPORATION
            np.putmask(trail, trail < rules.FAINTEST, 0)
        self.pheromone = float(sum(trail.sum() for trail in self.trails))
        self.datacollector.collect(self)

    def series(self) -> list[float]:
        return list(self.datacollector.model_vars["pheromone"])
