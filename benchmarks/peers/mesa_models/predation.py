# mypy: allow-subclassing-any
"""Wolves, sheep and grass on a bounded grid. The grass is a property layer, which regrows as a whole array."""

from typing import Any

from peers.mesa_models.library import CellAgent, Model, OrthogonalMooreGrid


class Animal(CellAgent):
    def __init__(self, model: "Predation", cell: Any, energy: float, breeding: float, gain: int) -> None:
        super().__init__(model)
        self.cell, self.energy, self.breeding, self.gain = cell, energy, breeding, gain

    def eat(self) -> bool:
        """Says whether there was food."""
        raise NotImplementedError

    def step(self) -> None:
        if self.cell is None:  # eaten earlier in this tick, and not yet collected as garbage
            return
        self.cell = self.cell.neighborhood.select_random_cell()
        self.energy -= 1
        if self.eat():
            self.energy += self.gain
        if self.energy < 0:
            self.remove()
        elif self.random.random() < self.breeding:
            self.energy /= 2
            type(self)(self.model, self.cell, self.energy, self.breeding, self.gain)


class Sheep(Animal):
    def eat(self) -> bool:
        if self.model.countdown[self.cell.coordinate]:
            return False
        self.model.countdown[self.cell.coordinate] = self.model.regrowth_time
        return True


class Wolf(Animal):
    def eat(self) -> bool:
        prey = [animal for animal in self.cell.agents if isinstance(animal, Sheep)]
        if prey:
            self.random.choice(prey).remove()
        return bool(prey)


class Predation(Model):
    def __init__(
        self,
        seed: int,
        world_width: int = 25,
        world_height: int = 25,
        num_sheep: int = 60,
        num_wolves: int = 40,
        sheep_breeding: float = 0.2,
        wolf_breeding: float = 0.1,
        regrowth_time: int = 20,
        sheep_gain: int = 5,
        wolf_gain: int = 13,
    ) -> None:
        super().__init__(rng=seed)
        shape, self.regrowth_time = (world_width, world_height), regrowth_time
        self.grid = OrthogonalMooreGrid(shape, torus=False, random=self.random)
        self.countdown = self.grid.create_property_layer("countdown", 0, int).data
        self.countdown[:] = self.rng.integers(1, regrowth_time + 1, shape) * (self.rng.random(shape) < 0.5)
        for species, count, breeding, gain in [
            (Sheep, num_sheep, sheep_breeding, sheep_gain),
            (Wolf, num_wolves, wolf_breeding, wolf_gain),
        ]:
            for cell in self.random.choices(self.grid.all_cells.cells, k=count):
                species(self, cell, self.random.randint(1, 2 * gain), breeding, gain)

    def step(self) -> None:
        self.agents.shuffle_do("step")
        self.countdown -= self.countdown > 0

    def measure(self) -> dict[str, float]:
        sheep, wolves = (len(self.agents_by_type.get(species, ())) for species in (Sheep, Wolf))
        return {"Sheep": sheep, "Wolves": wolves, "Grass": int((self.countdown == 0).sum())}
